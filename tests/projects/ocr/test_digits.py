import numpy as np
import pytest

from projects.ocr import lines, reading
from tests.till_photos import Look, photo

OUTLINE = np.array([[0, 0], [200, 0], [200, 48], [0, 48]], np.float32)


def texts(image):
    return [word.text for word in reading.recognise(image)]


def words_from(*readings):
    """Of a recogniser that gives these steps in turn. `_` is an empty step, and `?` makes the one before doubtful."""
    waiting = list(readings)

    def recogniser(strip):
        scores = []
        for step in waiting.pop(0):
            if step == "?":
                scores[-1] *= 0.7
            else:
                scores.append(np.eye(len(recogniser.alphabet))[recogniser.alphabet.index(step.strip("_"))])
        return np.array(scores)

    recogniser.alphabet = ["", *"0123456789., "]
    found = lines.words_of(lines.read_line(recogniser, np.zeros((48, 200, 3), np.uint8), OUTLINE))
    assert not waiting
    return {text: confidence for text, _, confidence in found}


@pytest.mark.parametrize(("font", "width"), [("helv", 0.45), ("helv", 0.55), ("hebo", 0.45), ("hebo", 0.55)])
def test_narrow_print_keeps_its_repeated_digits(font, width):
    amounts = {"TOTAL": "100.000", "CASH": "200.000", "CHANGE": "88.000", "TAX": "11.000"}
    image, _ = photo(
        [f"{caption:<10}{amount:>17}" for caption, amount in amounts.items()], Look(font, 28, width, 0.025)
    )
    assert texts(image)[1::2] == list(amounts.values())


def test_a_clear_amount_is_read_once():
    assert words_from("_1_6_,_5_0_0_") == {"16,500": 1}


def test_an_amount_without_room_between_its_digits_is_read_again():
    assert list(words_from("16,0_0", "_1_6_,_5_0_0_", "16,0_0")) == ["16,500"]


def test_a_second_reading_does_not_simply_replace_the_first():
    found = words_from("_3_7_,_8?_5_9_", "_3_7_,_0_5_9_", "_3_7_,_8?_5_9_")
    assert list(found) == ["37,859"]


def test_an_amount_whose_readings_disagree_is_doubtful():
    assert words_from("_2_5?_,_4_0_", "_2_5_._4_0_") == {"25.40": 1}
    assert words_from("_2_5?_,_4_0_", "_2_8_,_4_0_", "_2_8_,_4_0_")["28,40"] < 0.7
    assert max(words_from("_2_5?_,_4_0_", "_2_8_,_4_0_", "_2_6_,_4_0_").values()) < 0.4


def test_a_gap_parts_a_count_from_its_price():
    assert list(words_from("_2__________2_7_,_0_0_0_")) == ["2", "27,000"]

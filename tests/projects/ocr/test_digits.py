import numpy as np
import pytest
from PIL import ImageDraw

from projects.ocr import detector, finding, lines, lone_digits, reading
from projects.ocr.recogniser import steps_of
from tests.till_photos import Look, photo

GOODS = ("Green tea", "Rye bread", "Apple pie", "Still water")
OUTLINE = np.array([[0, 0], [200, 0], [200, 48], [0, 48]], np.float32)


def texts(image):
    return [word.text for word in reading.read_picture(image).words]


def words_from(*readings):
    """Of a recogniser that gives these steps in turn. `_` is an empty step, and `?` makes the one before doubtful."""
    waiting, alphabet = list(readings), ["", *"0123456789., "]

    def recogniser(strip):
        scores = []
        for step in waiting.pop(0):
            if step == "?":
                scores[-1] *= 0.7
            else:
                scores.append(np.eye(len(alphabet))[alphabet.index(step.strip("_"))])
        return steps_of(np.array(scores), alphabet)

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


@pytest.mark.parametrize("look", [Look("helv", 26, 0.7, 0.04, 170, noise=2), Look("cour", 18, 0.7, 0.04, 170, noise=2)])
def test_a_lone_one_is_found(look):
    rows = ["CORNER SHOP", "-", f"1    {'Green tea':<23}4.50", "-", f"{'TOTAL':<28}4.50", f"{'Count':<31}1", "'", "|"]
    image, words = photo(rows, look)
    assert texts(image) == [word.text for word in words]


@pytest.mark.parametrize("font", ["helv", "hebo"])
def test_a_column_of_counts_is_not_one_number(font):
    rows = [f"{name:<17}{count}{'4.50':>14}" for name, count in zip(GOODS, "2317", strict=True)]
    image, _ = photo(rows, Look(font, 26, blur=0.03, spacing=1))
    assert list(filter(str.isdecimal, texts(image))) == list("2317")
    assert [word.text for word in reading.read_region(image).words if word.text.isdecimal()] == list("2317")


def test_rules_specks_and_bar_codes_are_no_digits():
    rows = [f"{name:<28}4.50" for name in GOODS]
    image, words = photo([*rows, "'", "|", "-"], Look("helv", 32, blur=0.02, spacing=1.5))
    pixels = np.asarray(image)
    found = finding.page_lines(pixels)
    draw, middle = ImageDraw.Draw(image), image.width // 2
    first, second, third, _ = (word.box.centre[1] * image.height for word in words if word.text == "4.50")
    draw.line((middle - 60, 0, middle - 60, image.height), "black", 2)
    draw.line((middle, first - 14, middle, first + 14), "black", 2)
    draw.ellipse((middle, second - 4, middle + 4, second + 4), "black")
    for left in range(middle, middle + 100, 9):
        draw.rectangle((left, third - 12, left + 4, third + 12), "black")
    assert len(lone_digits.with_lone_digits(np.asarray(image), found)) == len(found)


@pytest.mark.parametrize(("bend", "stem"), [(0, 40), (25, 0)])
def test_a_line_that_bends_or_touches_a_column_is_kept(bend, stem):
    likelihood = np.zeros((120, 400), np.float32)
    for x in range(40, 360):
        top = 30 + bend * max(0, x - 200) // 160
        likelihood[top : top + 8, x] = 1
    likelihood[30 : 30 + stem, 30:40] = 0.6
    ((_, size, _),) = detector._cores(likelihood)
    assert max(size) == pytest.approx(320, abs=5)

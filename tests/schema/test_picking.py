"""Layout, picking and locating, on pages set in a monospaced grid."""

import re

import pytest

from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.normalise import normalise
from schema.page.layout import reading_order, rows, slope
from schema.page.locate import locate
from schema.page.picking import pick, word_at, words_in
from schema.page.searching import search
from schema.words import PageWords, Word

SCHEMA = Schema()
TEXT = FieldDef(name="name")
CODE = FieldDef(name="order", kind="code")
DATE = FieldDef(name="date", kind="date")
TOTAL = FieldDef(name="total", kind="money", not_captions=("sub total",))
RECEIPT = """\
Larkfield Home & Garden       Date 23 Sept 2026
12 Mill Lane,                 Order:#LK-0042
Upper Norton (East)           Name:John Smith
Tea                 2         1 234,56
Sub Total                     9.00
Total:$9.00                   paid in full
Cash                          RM 19.00"""


def cell(line, start, end, tilt=0.0):
    top = 0.2 + line * 0.03 + tilt * (start + end) / 2 * 0.012
    return Box(0.1 + start * 0.012, top, 0.1 + end * 0.012, top + 0.02)


def page_of(text=RECEIPT, tilt=0.0, turn=0):
    words = []
    for number, line in enumerate(text.splitlines()):
        for word in re.finditer(r"\S+", line):
            run = number * 10 + len(re.findall("  +", line[: word.start()]))
            words.append(Word(word[0], cell(number, *word.span(), tilt).turned(-turn), run))
    return PageWords(1, tuple(words), turn=turn)


def click(field, line, column, turn=0):
    page = page_of(turn=turn)
    point = cell(line, column, column + 1).turned(-turn).centre
    return pick(SCHEMA, field, page, [word_at(page, *point)], point)


def drag(field, box):
    page = page_of()
    return pick(SCHEMA, field, page, words_in(page, box))


@pytest.mark.parametrize("tilt", [0.0, 0.04, -0.12])
@pytest.mark.parametrize("turn", [0, 90, 180])
def test_rows_survive_skew_and_turns(tilt, turn):
    page = page_of(tilt=tilt, turn=turn)
    assert slope(page) == pytest.approx(tilt, abs=0.005)
    assert [row.text for row in rows(page)] == [" ".join(line.split()) for line in RECEIPT.splitlines()]
    assert [len(row.segments) for row in rows(page)] == [2, 2, 2, 3, 2, 2, 2]


def test_right_to_left_text_is_read_from_the_right():
    assert reading_order(page_of("עולם שלום")) == [1, 0]


@pytest.mark.parametrize(
    ("shown", "read"),
    [
        ("ישראל 12 הרצל רחוב", "רחוב הרצל 12 ישראל"),
        ("ريال 1 234,50 الإجمالي", "الإجمالي 1 234,50 ريال"),
        ("חדש Apple iPhone 15 מכשיר", "מכשיר Apple iPhone 15 חדש"),
        ("Sold to אור חברת in March", "Sold to חברת אור in March"),
        ("90.00     2     ירוק תה", "תה ירוק 2 90.00"),
        ("Espresso     Lavazza Oro קפה\nלתשלום הכולל הסכום זהו", "קפה Lavazza Oro Espresso זהו הסכום הכולל לתשלום"),
    ],
)
def test_a_drag_gives_words_of_either_direction_as_they_are_read(shown, read):
    page = page_of(shown)
    assert pick(SCHEMA, TEXT, page, words_in(page, Box(0, 0, 1, 1))).value == read


def test_a_footnotes_mark_is_no_part_of_an_amount():
    page = page_of("Total $19 ¹")
    assert pick(SCHEMA, TOTAL, page, words_in(page, Box(0, 0, 1, 1))).value == "19.00"
    assert pick(SCHEMA, TOTAL, page, [1, 2]).value == pick(SCHEMA, TOTAL, page, [1]).value == "19.00"


def test_a_page_without_words():
    page = PageWords(1, ())
    assert word_at(page, 0.5, 0.5) is None
    assert not pick(SCHEMA, TOTAL, page, words_in(page, Box(0, 0, 1, 1))).fits
    assert search(SCHEMA, TEXT, [page], "a") == locate(SCHEMA, TEXT, [page], normalise(SCHEMA, TEXT, "Larkfield")) == []


def test_a_click_may_just_miss():
    assert word_at(page_of(), 0.095, 0.21) == 0
    assert word_at(page_of(), 0.05, 0.21) is None


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_click_boxes_just_the_amount(turn):
    found = click(TOTAL, 5, 1, turn)
    assert (found.value, found.printed) == ("9.00", "9.00")
    assert found.places[0].box == pytest.approx(cell(5, 7, 11).turned(-turn))


@pytest.mark.parametrize(
    ("field", "line", "column", "value"),
    [
        (DATE, 0, 35, "2026-09-23"),
        (TOTAL, 3, 30, "1234.56"),
        (TOTAL, 3, 20, "2.00"),
        (TOTAL, 6, 30, "19.00"),
        (CODE, 1, 31, "LK-0042"),
        (TEXT, 2, 37, "John"),
        (TEXT, 2, 31, "Name:John"),
    ],
)
def test_a_click_takes_the_whole_value(field, line, column, value):
    assert click(field, line, column).value == value


def test_a_click_on_the_wrong_word_does_not_fit():
    assert not click(TOTAL, 3, 0).fits


def test_a_drag_gives_a_box_a_line():
    found = drag(TEXT, Box.union([cell(1, 0, 1), cell(2, 0, 19)]).padded(0.01, 0.014))
    assert found.value == "12 Mill Lane, Upper Norton (East)"
    assert len(found.places) == 2


def test_a_stroke_through_a_row_takes_its_amount():
    assert drag(TOTAL, Box(0.7, 0.3, 0.05, 0.301)).value == "1234.56"


def completions(field, typed):
    return [match.completion for match in search(SCHEMA, field, [page_of()], typed)]


def test_search_completes_typed_values():
    pages = [page_of()]
    assert [found.printed for found in completions(DATE, "2026-09")] == ["23 Sept 2026"]
    assert [found.value for found in completions(CODE, "lk")][:1] == ["LK-0042"]
    totals = completions(TOTAL, "9")
    assert [found.value for found in totals] == ["9.00", "9.00", "19.00"]
    assert totals[0].places[0].box == pytest.approx(cell(5, 7, 11))
    assert len(search(SCHEMA, TOTAL, pages, "9", limit=1)) == 1


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("lark", ["Larkfield Home & Garden", "Larkfield"]),
        ("joh", ["John Smith", "John"]),
        ("mill lane upp", ["12 Mill Lane, Upper Norton (East)", "Mill Lane, Upper"]),
        ("  ", []),
    ],
)
def test_search_completes_text(typed, values):
    assert [found.value for found in completions(TEXT, typed)] == values


def test_locate_prefers_the_captioned_printing():
    best, other = locate(SCHEMA, TOTAL, [page_of()], normalise(SCHEMA, TOTAL, "RM9"))
    assert best.places[0].box == pytest.approx(cell(5, 7, 11))
    assert 1 >= best.score > other.score > 0


def test_locate_follows_misread_text_down_its_column():
    best = locate(SCHEMA, TEXT, [page_of()], normalise(SCHEMA, TEXT, "12 MlLL LANE UPPERN0RTON (EAST)"))[0]
    assert best.printed == "12 Mill Lane, Upper Norton (East)"
    assert len(best.places) == 2


@pytest.mark.parametrize(
    ("field", "value"), [(TOTAL, "234.56"), (CODE, "LK-0043"), (TEXT, "Maple Hardware"), (TEXT, "")]
)
def test_locate_finds_nothing_that_is_not_there(field, value):
    assert locate(SCHEMA, field, [page_of()], normalise(SCHEMA, field, value)) == []


@pytest.mark.parametrize("tilt", [0.09, -0.07])
def test_a_sloping_receipt_with_few_long_lines_keeps_amounts_beside_their_captions(tilt):
    def word(text, left, row, line, off=0.0):
        top = 0.3 + 0.04 * row + tilt * left + off
        return Word(text, Box(left, top, left + 0.1, top + 0.025), line)

    printed = [("Tea", "24.000"), ("Subtotal", "24.000"), ("TOTAL", "26.400"), ("CASH", "50.000"), ("CHANGE", "23.600")]
    words = [word("Iced", 0.05, -1, 0), word("green", 0.17, -1, 0, off=0.002)]
    for row, (caption, amount) in enumerate(printed):
        words += [word(caption, 0.05, row, 2 * row + 1), word(amount, 0.7, row, 2 * row + 2)]
    assert [row.text for row in rows(PageWords(1, tuple(words)))] == ["Iced green", *map(" ".join, printed)]

import numpy as np
import pymupdf
import pytest

from projects.pages.layer import contents
from schema.page.flows import page_flow
from tests.projects.pages.layer.pdfs import HEADING, blank_page, draw, invoice, reopened, seen, texts


def words_of(operators):
    page = blank_page()
    draw(page, f"BT /helv 10 Tf 20 200 Td {operators} ET")
    return texts(seen(page))


@pytest.mark.parametrize("spacing", [1, 1.6, 3, 6, 10])
def test_letters_set_apart_are_joined(spacing):
    line = "Total due to us $264.50"
    assert words_of(f"{spacing} Tc ({line}) Tj") == line.split()
    without_spaces = " -280 ".join(f"({word})" for word in line.split())
    assert words_of(f"{spacing} Tc [{without_spaces}] TJ") == line.split()


@pytest.mark.parametrize(
    ("operators", "expected"),
    [
        ("(T O T A L   D U E   2 6 4 . 5 0) Tj", "TOTAL DUE 264.50"),
        ("(Total: ) Tj 3 Tc (264.50) Tj", "Total: 264.50"),
        ("(No. ) Tj 3 Tc (20417) Tj", "No. 20417"),
        ("(27.00) Tj 25.02 0 Td (\\)) Tj -28.35 0 Td (\\() Tj", "(27.00)"),
        ("(2 x 5 = 10, a b c, 1 2 3 4) Tj", "2 x 5 = 10, a b c, 1 2 3 4"),
        ("(1) Tj 9.5 0 Td (0) Tj 9.5 0 Td (2) Tj 9.5 0 Td (4) Tj", "1 0 2 4"),
        ("(S) Tj 30 0 Td (M) Tj 30 0 Td (L) Tj 30 0 Td (X) Tj", "S M L X"),
        ("(Y) Tj 15 0 Td (N) Tj 15 0 Td (Y) Tj 15 0 Td (Y) Tj", "Y N Y Y"),
    ],
)
def test_what_touches_is_joined_but_cells_and_short_words_stay_apart(operators, expected):
    assert words_of(operators) == expected.split()


@pytest.mark.parametrize(
    ("number", "raised", "expected"),
    [
        ("$19", "99", "$19.99"),
        ("19.", "99", "19.99"),
        ("$1,299", "00", "$1,299.00"),
        ("1.299", "95", "1.299,95"),
        ("$19", "1", "$19 ¹"),
        ("264.50", "12", "264.50 ¹²"),
        ("2024", "12", "2024 ¹²"),
        ("14", "th", "14th"),
        ("m", "2", "m2"),
    ],
)
def test_raised_digits_are_cents_or_a_footnotes_mark(number, raised, expected):
    assert words_of(f"({number}) Tj /helv 6 Tf 3.5 Ts ({raised}) Tj") == expected.split()


def test_digits_as_wide_as_chinese_characters_are_one_number():
    page = blank_page()
    page.insert_text((40, 200), "合計 1,200円", fontname="japan")
    assert texts(seen(page)) == ["合計", "1,200円"]


def test_cents_join_their_amount_whenever_they_are_drawn():
    page = blank_page()
    page.insert_text((40 + pymupdf.get_text_length("$19", fontsize=30) + 3, 188), "99", fontsize=12)
    page.insert_text((40, 100), "Total")
    page.insert_text((40, 200), "$19", fontsize=30)
    assert texts(seen(page)) == ["Total", "$19.99"]


def set_by_hand(shown, backwards):
    """The glyphs as they lie from left to right, drawn from the left or from the right."""
    page, x, placed = blank_page(), 20, []
    for character in shown:
        fonts = (pymupdf.Font("helv"), *(pymupdf.Font(script=script) for script in (5, 6)))
        font = next(font for font in fonts if font.has_glyph(ord(character)))
        placed.append((x, character, font))
        x += font.text_length(character, 11)
    for x, character, font in placed[::-1] if backwards else placed:
        writer = pymupdf.TextWriter(page.rect)
        writer.append((x, 200), character, font, 11)
        writer.write_text(page)
    return page


LINES = {
    "סך הכל 1,234.50 שקל": ["שקל"[::-1], "1,234.50", "הכל"[::-1], "סך"[::-1]],
    "מכשיר Apple iPhone 15 חדש": ["חדש"[::-1], "Apple", "iPhone", "15", "מכשיר"[::-1]],
    "Sold to חברת אור in March": ["Sold", "to", "אור"[::-1], "חברת"[::-1], "in", "March"],
    "שולם ב-14/03/2025, תודה": ["תודה"[::-1], ",14/03/2025-" + "ב", "שולם"[::-1]],
    "יתרה -76.20 (כולל מס)": ["(" + "מס"[::-1], "כולל"[::-1] + ")", "-76.20", "יתרה"[::-1]],
    "سلام ١٢٣٤٫٥٠": ["١٢٣٤٫٥٠", "\ufee1\ufefc\ufeb3"],
}


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("line", LINES)
def test_right_to_left_text_is_as_read_however_it_is_stored(line, backwards):
    found = seen(set_by_hand(" ".join(LINES[line]), backwards))
    assert (texts(found), found.unread) == (line.split(), ())
    assert page_flow(found).text == line


def test_a_space_over_a_letter_parts_nothing():
    page = set_by_hand("שלום"[::-1], backwards=False)
    page.insert_text((25, 200), " ")
    assert texts(seen(page)) == ["שלום"]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_boxes_lie_on_the_ink_of_a_turned_and_scaled_page(rotation):
    page = invoice()
    page.set_cropbox(pymupdf.Rect(20, 50, 300, 400))
    page.set_rotation(rotation)
    page.parent.xref_set_key(page.xref, "UserUnit", "2")
    found = seen(page)
    ink = np.asarray(reopened(page).get_pixmap().pil_image().convert("L")) < 128
    for word in found.words:
        left, top, right, bottom = np.multiply(word.box, ink.shape[::-1] * 2).round().astype(int)
        assert ink[top:bottom, left:right].mean() > 0.1
        ink[top - 1 : bottom + 1, left - 1 : right + 1] = False
    assert (texts(found), found.turn, ink.any()) == (HEADING, -rotation % 360, False)


def test_glyphs_are_the_same_if_they_cannot_be_copied(monkeypatch):
    copied = seen(invoice())
    monkeypatch.setattr(contents, "_items_can_be_copied", lambda: False)
    assert seen(invoice()) == copied

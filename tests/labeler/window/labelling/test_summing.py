"""Shift+click on a further amount."""

import pytest

from schema.schema_file import parse_schema
from tests.labeler.window.person import SHIFT, make_project, write_pdf

SCHEMA = parse_schema("""
field = [{ name = "tax", kind = "money", add_up = true }, { name = "total", kind = "money" }, { name = "shop" }]
""")
TAXES = ["Net 100.00", "State tax 6.25", "City tax 1.50", "Levy 0.75", "Total 108.50", "Card 108.50"]


@pytest.fixture
def opened(person, tmp_path):
    return lambda *pages: person.open(make_project(tmp_path / "p", [write_pdf(tmp_path / "a.pdf", *pages)], SCHEMA))


def said(ada):
    return ada.window.statusBar().line.text()


def label(ada, name="tax"):
    saved = ada.saved(name)
    return saved.state, saved.value, [place.printing for place in saved.places]


def click_nth(ada, text, number, modifier=SHIFT):
    word = [word for word in ada.label_editor.words.words if word.text == text][number]
    ada.click_at(ada.point(*word.box.centre), modifier)


def test_further_tax_lines_add_up_come_out_again_and_can_be_undone(opened):
    ada = opened(TAXES)
    ada.click("6.25")
    ada.click("1.50", SHIFT)
    assert label(ada) == ("inferred", "7.75", [0, 0]) and "6.25 + 1.50 = 7.75" in said(ada)
    ada.click("Levy", SHIFT)
    assert label(ada) == ("inferred", "8.50", [0, 0, 0]) and not ada.saved("tax").checked
    assert [mark.badge for mark in ada.view.canvas.marks] == ["1", "1", "1"]
    ada.click("1.50", SHIFT)
    assert label(ada) == ("inferred", "7.00", [0, 0])
    ada.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert label(ada) == ("found", "6.25", [0])


def test_a_drag_adds_an_amount_a_line_and_a_plain_click_replaces_the_sum(opened):
    ada = opened(TAXES)
    ada.click("6.25")
    ada.drag(ada.point(*ada.word("City").box[:2]), ada.point(0.9, ada.word("Levy").box.bottom), SHIFT)
    assert label(ada) == ("inferred", "8.50", [0, 0, 0])
    ada.press("1")
    ada.click("100.00")
    assert label(ada) == ("found", "100.00", [0])


def test_amounts_are_read_in_the_documents_locale_and_on_any_page(opened):
    ada = opened(["Rechnung", "Summe 9.999,00 EUR", "MwSt 19% 1.204,50"], ["MwSt 7% 0,70"])
    ada.click("1.204,50")
    ada.press("PgDown")
    ada.wait_for_words()
    ada.click("0,70", SHIFT)
    assert label(ada) == ("inferred", "1205.20", [0, 0])


@pytest.mark.parametrize(
    ("lines", "is_added"),
    [
        (["Net 50.00", "CGST 4.50", "SGST 4.50", "Total 59.00"], True),
        (["CGST 4.50", "SGST 4.50"], True),
        (["Net 50.00", "VAT 4.50", "Rate A 4.50", "To pay 54.50"], False),
        (["VAT 4.50", "Total VAT 4.50"], False),
    ],
)
def test_an_equal_amount_goes_by_the_page_and_another_click_says_otherwise(opened, lines, is_added):
    added, again = ("inferred", "9.00", [0, 0]), ("found", "4.50", [0, 1])
    ada = opened(lines)
    ada.click("4.50")
    for expected in (added, again, added) if is_added else (again, added, again):
        click_nth(ada, "4.50", 1)
        assert label(ada) == expected and "Shift+click it again" in said(ada)


def test_a_total_that_is_printed_again_is_never_doubled(opened):
    ada = opened(TAXES)
    ada.press("2")
    ada.click("108.50")
    for _ in range(2):
        click_nth(ada, "108.50", 1)
        assert label(ada, "total") == ("found", "108.50", [0, 1])


def test_a_typed_inferred_value_only_gains_the_box(opened):
    ada = opened(TAXES)
    ada.click("6.25")
    ada.press("1", "I")
    ada.click("1.50", SHIFT)
    assert label(ada) == ("inferred", "6.25", [0, 0])


@pytest.mark.parametrize(("line", "word", "why"), [("Tax 2.00 USD", "2.00", "currency"), ("Fee 1.459", "1.459", "two")])
def test_what_cannot_be_added_is_refused_with_the_reason(opened, line, word, why):
    ada = opened(["Tax 3 EUR", line])
    ada.drag_over("3", "EUR")
    ada.click(word, SHIFT)
    assert label(ada) == ("found", "3.00", [0]) and why in said(ada)

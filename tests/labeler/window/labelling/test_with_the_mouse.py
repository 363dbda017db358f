"""A person who knows no key can label, choose and finish, and sees every value whole."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from schema.labels import Label, Row, Slot, TableLabel
from schema.schema_file import parse_schema
from tests.labeler.window.dialog_driver import click
from tests.labeler.window.person import LEFT, make_project, write_pdf

SCHEMA = """
field = [
  { name = "shop_address" },
  { name = "paid_by", kind = "choice", choices = ["Visa", "Cash", "Gift & go"] },
  { name = "country", kind = "choice", choices = %s },
]
table = [{ name = "items", column = [%s] }]
"""
COUNTRIES = [f"Country number {number}" for number in range(40)] + ["Zambia"]
ADDRESS = "Unit 4, The Old Maltings, 118 Lower Harbour Approach Road, Saint Agnes-on-Sea, Cornwall TR5 0XX, England"


def open_with(person, tmp_path, columns=("name", "price")):
    schema = parse_schema(SCHEMA % (COUNTRIES, ", ".join(f'{{ name = "{each}" }}' for each in columns)))
    files = [write_pdf(tmp_path / f"{name}.pdf", [f"{name} Street", "Paid by Visa"]) for name in ("High", "Low")]
    return person.open(make_project(tmp_path / "project", files, schema))


@pytest.fixture
def ada(person, tmp_path):
    return open_with(person, tmp_path)


def store(ada, **entries):
    ada.project.labels.save(ada.label_editor.document.id, entries, "Bo")
    ada.window.session.refresh()
    QApplication.processEvents()


def test_a_document_is_labelled_and_finished_by_clicks(ada):
    finish = ada.view.side.finish
    ada.drag_over("High", "Street")
    click(ada.view.card.choices, "Cash")
    assert (finish.progress.text(), finish.is_next_step) == ("1 of 3 checked", False)
    click(ada.view.card, "Not printed")
    click(finish, "Finish document")
    assert ada.label_editor.document.name == "Low"
    assert [ada.saved(name, "High").checked for name in ("shop_address", "paid_by", "country")] == [True] * 3
    assert ada.saved("paid_by", "High").value == "Cash"


def test_a_choice_that_comes_with_a_box_waits_for_a_look(ada):
    ada.press("2")
    click(ada.view.card.choices, "Visa")
    label = ada.saved("paid_by")
    assert (label.value, len(label.places), label.checked) == ("Visa", 1, False)
    assert [button.text() for button in ada.view.card.choices.buttons if button.isChecked()] == ["Visa"]
    click(ada.view.card, "Check")
    assert ada.saved("paid_by").checked


def test_many_choices_are_in_a_list_that_takes_first_letters(ada):
    ada.press("3")
    assert ada.view.card.choices.more.text() == "All 41…"
    ada.press("V")
    menu = QApplication.activePopupWidget()
    QTest.keyClicks(menu, "z")
    QTest.keyClick(menu, Qt.Key.Key_Return)
    assert ada.saved("country").value == "Zambia"


def test_a_right_click_offers_what_fits_the_field_under_it(ada):
    fields = ada.view.fields
    offered = ada.right_click(fields.viewport(), fields.row_rect(1).center())
    assert "Pick one of its choices…" in offered
    assert "Take the check back" not in offered
    ada.pick("Absent: cut off")
    assert ada.saved("paid_by").reason == "cut_off"
    QTest.mouseClick(ada.tab.header.undo, LEFT)
    assert ada.saved("paid_by") is None


def test_a_right_click_on_the_page_offers_the_page_or_the_box_under_it(ada):
    viewport = ada.view.canvas.viewport()
    ada.drag_over("High", "Street")
    assert "Turn the page right" in ada.right_click(viewport, ada.point(0.5, 0.8))
    ada.pick("Fit the width")
    ada.right_click(viewport, ada.point(*ada.word("Street").box.centre))
    ada.pick("Clear the label")
    assert ada.saved("shop_address") is None


def test_a_long_value_is_whole_in_its_box_and_in_the_list(ada):
    box, fields = ada.view.card.value, ada.view.fields
    one_line = box.height()
    store(ada, shop_address=Label(value=ADDRESS))
    assert box.text() == ADDRESS
    assert box.viewport().height() >= box.document().size().height() > one_line
    room = fields.lines[0].value_rect
    needed = fields.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, ADDRESS)
    assert room.contains(needed)
    assert fields.rowHeight(0) > needed.height()


def test_the_current_row_unfolds(ada):
    row = Row(cells={"name": Label(value=ADDRESS), "price": Label(value="4")})
    store(ada, items=TableLabel(rows=(row,)))
    grid = ada.view.rows.grid
    folded = grid.rowHeight(0)
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(grid.model().index(0, 1)).center())
    assert ada.label_editor.slot == Slot("items", row.id, "price")
    assert grid.rowHeight(0) >= grid.sizeHintForRow(0) > folded
    ada.press("1")
    assert grid.rowHeight(0) == folded


def test_a_wide_table_lies_across_the_window(person, tmp_path):
    ada = open_with(person, tmp_path, [f"column_{number}" for number in range(9)])
    grid = ada.view.rows.grid
    assert grid.width() > 2 * ada.view.side.width()
    assert not grid.horizontalScrollBar().isVisible()


def test_enter_checks_no_text_that_is_none_of_the_choices(ada):
    ada.press("2", "E")
    ada.type("Latte")
    ada.press("Return")
    assert ada.saved("paid_by") is None
    ada.press("Shift+Return")
    assert ada.saved("paid_by").value == "Latte"


def test_choices_and_a_note_move_neither_the_buttons_nor_the_list(ada):
    def places():
        QApplication.processEvents()
        return [each.mapToGlobal(QPoint()) for each in (ada.view.card.buttons["accept"], ada.view.fields)]

    before = places()
    ada.press("2")
    ada.wait(lambda: places() == before)
    ada.window.session.act(lambda who: ada.project.notes.start(1, "note", "See the back", who, Slot("shop_address")))
    ada.press("1")
    assert ada.view.side.notes.isVisible()
    ada.wait(lambda: places() == before)


def test_finishing_the_last_document_says_what_can_come_next(ada):
    for name in ("Low", "Low"):
        assert not ada.tab.done.isVisible()
        ada.wait_for_words()
        ada.press("N", "N", "N", "Ctrl+Return")
        assert ada.label_editor.document.name == name
    assert ada.tab.done.text.text() == "✓ Nothing is left to label: 2 documents checked."
    click(ada.tab.done, "Review them")
    assert ada.window.workspace.current_tab == "Review"
    ada.press("Ctrl+1", "Ctrl+Z")
    assert not ada.tab.done.isVisible()

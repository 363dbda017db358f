import pytest
from PySide6.QtTest import QTest

from labeler.window.by_field.tab import ByFieldTab
from labeler.window.extra_fields.dialog import ExtraFieldDialog
from labeler.window.labelling.dialogs.locale_dialog import LocaleDialog
from schema.labels import Label, Row, Slot, TableLabel
from schema.schema_file import parse_schema
from tests.labeler.window.dialog_driver import shown
from tests.labeler.window.person import LEFT, make_project, write_pdf

SCHEMA = parse_schema("""
field = [
  { name = "date", kind = "date", captions = ["date", "datum"] },
  { name = "due", kind = "date" },
  { name = "price", kind = "money", captions = ["price", "preis"] },
]
[[table]]
name = "items"
column = [{ name = "what" }, { name = "litres", kind = "number" }, { name = "each", kind = "money" }]
""")
AMERICAN = ["Bay Fuel", "San Francisco, CA 94103", "(415) 555-0134", "Date 05/12/2019", "Price 1.459", "Total $20.50"]
GERMAN = ["Tankstelle Nord GmbH", "10115 Berlin", "Datum 05.12.2019", "Preis 1,459", "Summe 20,50 EUR", "MwSt 3,27"]
UNSETTLED = ["Kiosk", "Date 05/12/2019", "Due 06/01/2020", "Price 1.459"]
DAY_OR_MONTH = Label(value="05/12/2019", two_ways=True, origin="imported")


@pytest.fixture
def opened(person, tmp_path):
    def open_on(lines, suggestions="off", **labels):
        person.open(make_project(tmp_path / "project", [write_pdf(tmp_path / "a.pdf", lines)], SCHEMA, suggestions))
        if labels:
            person.project.labels.save(person.label_editor.document.id, labels, "Grace")
            person.window.session.refresh()
        return person

    return open_on


def offered(view):
    return [button.text() for button in view.readings.buttons if button.isVisible()]


def state(ada, name):
    return ada.saved(name).value, ada.saved(name).checked


def typed(ada, number, text, *keys):
    ada.press(number, "E")
    ada.type(text)
    ada.press("Return", *keys)


@pytest.mark.parametrize(
    ("lines", "header", "date"),
    [
        (AMERICAN, "English (United States) · month first · decimal point · USD", "2019-05-12"),
        (GERMAN, "German (Germany) · day first · decimal comma · EUR", "2019-12-05"),
    ],
)
def test_a_document_is_picked_in_its_own_locale_without_a_warning(opened, lines, header, date):
    ada = opened(lines)
    ada.wait(lambda: "unclear" not in ada.tab.header.locale_line.text())
    assert ada.tab.header.locale_line.text() == f"Locale: {header}"
    ada.click("2019")
    ada.press("3")
    ada.click("459")
    assert ada.label_editor.warnings == {}
    ada.press("Ctrl+Return")
    assert (state(ada, "date"), state(ada, "price")) == ((date, True), ("1.459", True))


def test_no_key_checks_a_two_way_pick_until_a_reading_is_chosen(opened):
    ada = opened(UNSETTLED)
    assert "date order unclear · decimal mark unclear" in ada.tab.header.locale_line.text()
    ada.click("2019")
    assert offered(ada.view.card) == ["L: 5 December 2019", "P: 12 May 2019"]
    ada.press("Return", "Shift+V", "Ctrl+Return")
    assert (state(ada, "date"), ada.label_editor.slot.name) == (("05/12/2019", False), "date")
    ada.wait_for_words()
    ada.press("P")
    assert (state(ada, "date"), ada.saved("date").place_checked) == (("2019-05-12", True), True)
    ada.click("2020")
    assert offered(ada.view.card) == ["L: 1 June 2020", "P: 6 January 2020"]
    QTest.mouseClick(ada.view.card.readings.buttons[0], LEFT)
    assert (state(ada, "due"), ada.label_editor.warnings) == (("2020-06-01", True), {})


def test_a_two_way_suggestion_shows_no_confidence_and_setting_the_locale_settles_it(opened, qtbot):
    ada = opened(UNSETTLED, "learned")
    ada.wait(lambda: ada.label_editor.shown and ada.view.seen.glance_is_over)
    ada.press("Return")
    assert (ada.saved("date"), len(offered(ada.view.card))) == (None, 2)
    assert "sure" not in ada.view.card.note.text()
    QTest.mouseClick(ada.tab.header.locale_line, LEFT)
    dialog = shown(qtbot, ada.window, LocaleDialog)
    QTest.keyClicks(dialog.focusWidget(), "en-US\r")
    ada.wait(lambda: ada.label_editor.shown and ada.label_editor.shown.value == "2019-05-12")
    assert ada.tab.header.locale_line.text().startswith("Locale set: English (United States)")
    assert offered(ada.view.card) == []


@pytest.mark.parametrize("label", [DAY_OR_MONTH, Label(value="2019-12-05", printed="05/12/2019", origin="accepted")])
def test_a_stored_label_is_offered_in_the_documents_reading_first(opened, label):
    ada = opened(AMERICAN, date=label)
    ada.press("Return")
    assert (ada.saved("date"), offered(ada.view.card)) == (label, ["L: 12 May 2019", "P: 5 December 2019"])
    ada.press("L")
    assert state(ada, "date") == ("2019-05-12", True)


def test_the_other_reading_of_a_settled_date_is_one_key_away(opened):
    ada = opened(AMERICAN)
    ada.click("2019")
    ada.press("1")
    assert "P: 5 December 2019 instead" in " ".join(ada.view.card.note.text().split())
    ada.press("P")
    assert state(ada, "date") == ("2019-12-05", True)
    assert "12 May 2019 in this document's locale" in ada.label_editor.warnings[Slot("date")]


def test_a_typed_point_among_decimal_commas_is_settled_by_the_print_or_asked(opened):
    ada = opened(GERMAN)
    typed(ada, "3", "1.459")
    assert (state(ada, "price"), ada.saved("price").printed) == (("1.459", True), "1,459")
    ada.press("3", "E", "End", "Backspace")
    ada.type("8")
    ada.press("Return")
    assert state(ada, "price") == ("1.458", True)
    typed(ada, "3", "1.458")
    assert state(ada, "price") == ("1.458", True)
    typed(ada, "3", "2.500")
    assert (ada.saved("price").checked, offered(ada.view.card)) == (False, ["L: 2500.00", "P: 2.50"])
    ada.press("P")
    assert state(ada, "price") == ("2.50", True)


def test_a_row_is_checked_once_each_of_its_cells_is_chosen(opened):
    cells = {"what": Label(value="Diesel")}
    cells |= {"litres": Label(value="41.375", two_ways=True), "each": Label(value="1.459", two_ways=True)}
    ada = opened(UNSETTLED, items=TableLabel(rows=(Row(id="r", cells=cells),)))
    ada.press("Ctrl+Return")
    assert not ada.saved("items").checks
    ada.label_editor.select(Slot("items", "r", "what"))
    for key in ("Return", "L"):
        ada.wait_for_words()
        ada.press(key)
        assert not ada.saved("items").rows[0].cells["what"].checked
    assert offered(ada.view.card) == ["L: 1.459 (about 1)", "P: 1459.00"]
    ada.wait_for_words()
    ada.press("L")
    (row,) = ada.saved("items").rows
    assert (row.checked, [cell.value for cell in row.cells.values()]) == (True, ["Diesel", "41.375", "1.459"])


def test_check_by_field_waits_for_a_choice_also_of_what_is_typed(opened):
    ada = opened(UNSETTLED)
    ada.click("2019")
    ada.press("Ctrl+2")
    tab = ada.window.findChild(ByFieldTab)
    ada.wait(lambda: tab.grid.tile and tab.grid.tile.shown)
    ada.press("Return", "Shift+V", "Ctrl+Return", "E", "Return")
    assert state_of_a(ada) == ("05/12/2019", False)
    ada.press("E")
    ada.type("05/11/2019")
    ada.press("Return")
    assert (state_of_a(ada), offered(tab)) == (("05/11/2019", False), ["L: 5 November 2019", "P: 11 May 2019"])
    ada.wait(lambda: tab.grid.tile.shown)
    ada.press("P")
    assert state_of_a(ada) == ("2019-05-11", True)


def state_of_a(ada):
    label = ada.saved("date", "a")
    return label.value, label.checked


def test_a_test_that_reads_two_ways_is_saved_only_with_a_reading(opened, qtbot):
    ada = opened(UNSETTLED)
    ada.press("T")
    ada.click("2020")
    dialog = shown(qtbot, ada.window, ExtraFieldDialog)
    ada.wait(lambda: not dialog.busy)
    QTest.keyClicks(dialog.name, "Pay by\r")
    assert (ada.saved("Pay by"), offered(dialog)) == (None, ["L: 6 January 2020", "P: 1 June 2020"])
    QTest.keyClicks(dialog.focusWidget(), "p")
    assert (state(ada, "Pay by"), ada.saved("Pay by").printed) == (("2020-06-01", True), "06/01/2020")

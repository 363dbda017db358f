from unittest.mock import Mock

import pytest
from PySide6.QtTest import QTest

from projects.editing.suggestions import Suggestion, Suggestions
from projects.project import Project
from projects.review.second_check import reject
from projects.store.queries.by_field import FieldOrColumn
from schema.geometry import Box
from schema.labels import ExtraField, Label, Place, Row, TableLabel
from schema.schema_file import parse_schema
from tests.labeler.window.person import LEFT, make_project, write_pdf

SCHEMA = parse_schema("""
field = [{ name = "total", kind = "money", absent = ["not_printed"] }, { name = "shop" }]
table = [{ name = "items", column = [{ name = "amount", kind = "money" }] }]
sum = [{ total = "total", parts = ["items.amount"] }]
""")
PLACE = Place(page=1, box=Box(0.1, 0.075, 0.2, 0.11))
TOTAL = Label(value="9.00", places=(PLACE,))


class Checker:
    """Ada in the tab, over documents d0, d1… with these labels. Suggestions come when a test gives them."""

    def __init__(self, person, folder, labels, pages=1):
        self.person, self.press = person, person.press
        files = [write_pdf(folder / f"d{at}.pdf", *[["9.00", f"No. {at}"]] * pages) for at in range(len(labels))]
        with Project.open(make_project(folder / "project", files, SCHEMA)) as project:
            for at, entries in enumerate(labels):
                project.labels.save(project.documents.named(f"d{at}").id, entries, "importer")
        assert person.window.open_project(folder / "project")
        person.wait_for_words()
        self.asked = {}
        person.window.session.suggester.request = lambda document, then, **_: (
            self.asked.update({document.name: then}) or Mock(document=document)
        )
        self.press("Ctrl+2")
        self.tab = person.window.workspace.tab("Check by field")
        self.grid = self.tab.grid

    def look(self):
        self.person.wait(lambda: self.grid.tiles and all(tile.shown for tile in self.grid.tiles.values()))
        self.person.wait(lambda: self.tab.page.seen)
        return self

    def saved(self, at, name="total"):
        return self.person.saved(name, f"d{at}")

    def checks(self, at):
        return self.saved(at).checked, self.saved(at).place_checked


@pytest.fixture
def checker(person, tmp_path):
    return lambda *labels, **more: Checker(person, tmp_path, labels, **more)


def test_enter_checks_the_places_that_were_shown_and_undo_goes_back(checker):
    twice = TOTAL.moved((PLACE, PLACE.but(printing=1)))
    ada = checker(*({"total": label} for label in (TOTAL, twice, TOTAL.moved(()), Label.absent(), TOTAL))).look()
    for _ in range(4):
        ada.look().press("Return")
    assert list(map(ada.checks, range(5))) == [(True, True), *[(True, False)] * 3, (False, False)]
    ada.press("Ctrl+Z")
    assert (ada.grid.index, ada.checks(3)) == (3, (False, False))
    ada.press("F5")
    assert [tile.item.document.name for tile in ada.grid.tiles.values()] == ["d1", "d3", "d4"]


def test_only_tiles_that_are_drawn_and_in_view_are_checked(checker):
    ada = checker(*[{"total": TOTAL}] * 12)
    ada.press("Return", "N", "Ctrl+Return")
    assert ada.saved(0) == TOTAL
    ada.press("Ctrl+=", "Ctrl+=")
    in_view = len(ada.look().grid.tiles)
    ada.grid.verticalScrollBar().setValue(2)
    ada.look().press("Return")
    assert (ada.saved(0), ada.grid.first) == (TOTAL, 0)
    ada.look().press("Ctrl+Return", "Ctrl+Return")
    assert [ada.saved(at).checked for at in range(12)] == [True] * in_view + [False] * (12 - in_view)
    assert ada.grid.index == in_view


def test_the_screen_key_leaves_what_was_not_shown_in_full(checker):
    labels = (TOTAL, TOTAL.but(value="long " * 60), Label.absent())
    ada = checker(*({"total": label} for label in labels), pages=2).look()
    ada.press("Ctrl+Return")
    assert ([ada.saved(at).checked for at in range(3)], ada.grid.index) == ([True, False, False], 1)
    ada.press("Right", "]")
    assert "Page 2 of 2" in ada.tab.notes.text()


def test_the_screen_key_leaves_a_rejected_label(checker):
    ada = checker({"total": TOTAL}, {"total": TOTAL})
    session = ada.person.window.session
    session.act(lambda _: reject(session.project, session.editor, 2, "total", TOTAL, "the subtotal", "Bo"))
    ada.look().press("F5")
    ada.look().press("Ctrl+Return")
    assert [ada.saved(at).checked for at in range(2)] == [True, False]
    assert ada.grid.item.warnings[0] == "Rejected by Bo: “the subtotal”"


def test_a_label_with_no_box_is_not_checked_from_a_thumbnail(checker):
    ada = checker({"total": TOTAL}, {"total": Label.absent()}).look()
    ada.press("Ctrl+Return", "Return")
    assert (ada.saved(0).checked, ada.saved(1).checked) == (True, False)
    ada.look().press("Return")
    assert ada.saved(1).checked


def test_correcting_marking_absent_and_opening(checker):
    ada = checker(*[{"total": TOTAL}] * 3).look()
    ada.press("E")
    ada.person.type("none")
    ada.press("Esc", "E")
    assert ada.saved(0) == TOTAL
    ada.person.type("8,5")
    ada.press("Return", "C")
    assert (ada.saved(0).value, ada.saved(0).places, ada.checks(0)) == ("8.50", (PLACE,), (True, False))
    assert ada.saved(1) == TOTAL
    ada.press("N", "O")
    assert (ada.saved(1).reason, ada.saved(1).checked) == ("not_printed", True)
    assert (ada.person.tab.isVisible(), ada.person.label_editor.document.name) == (True, "d2")
    ada.person.wait_for_words()
    ada.press("Ctrl+2")
    assert ada.grid.item.document.name == "d2"
    QTest.mouseClick(ada.grid.tiles[ada.tab.listing.spots[0]], LEFT)
    ada.person.wait(lambda: ada.tab.notes.text() == "⚠ Its box reads “9.00”.")


def test_a_suggestion_is_stored_only_once_it_was_seen_and_accepted(checker):
    ada = checker({}, {}).look()
    ada.press("Return", "Ctrl+Return")
    suggestion = Suggestion(label=TOTAL.but(origin="accepted", source="learned"), confidence=0.4)
    for name in ("d0", "d1"):
        ada.asked[name](Suggestions(fields={"total": (suggestion,)}))
    ada.press("Return")
    assert ada.saved(0) is None
    assert ada.grid.tile.accessibleName() == "d0: 9.00, ? doubtful"
    ada.look().press("Return")
    assert (ada.saved(0).source, ada.checks(0), ada.saved(1)) == ("learned", (True, True), None)


def test_a_column_is_checked_cell_by_cell(checker):
    items = TableLabel(rows=tuple(Row(cells={"amount": TOTAL}) for _ in range(3)))
    ada = checker({"total": TOTAL, "items": items})
    ada.press("A")
    assert ada.tab.listing.target == FieldOrColumn("items", "amount")
    assert "27.00, but Total is 9.00" in ada.tab.notes.text()
    ada.look().press("Right", "Return")
    assert [row.checked for row in ada.saved(0, "items").rows] == [False, True, False]
    ada.press("Ctrl+Return", "F5")
    assert all(row.checked for row in ada.saved(0, "items").rows)
    assert not ada.saved(0, "items").checked  # nobody has said that these are all the rows
    assert ada.tab.empty.title.text() == "Nothing is left to check in Items › Amount"
    ada.press("D")
    assert ada.grid.hasFocus()
    assert ada.grid.item.stored == TOTAL


def test_the_list_grows_by_stretches_and_follows_changes_made_elsewhere(checker, monkeypatch):
    monkeypatch.setattr("labeler.window.by_field.listing.STRETCH", 2)
    ada = checker(*[{"total": TOTAL}] * 5)
    assert ada.tab.count.text() == "1 of 2 so far"
    assert ada.look().tab.count.text() == "1 of 5"
    with Project.open(ada.person.project.folder) as other:
        other.labels.save(ada.grid.item.document.id, {"total": TOTAL.but(value="7.00")}, "bob")
        other.documents.remove(other.documents.named("d1").id)
    ada.person.window.session.refresh()
    ada.press("Return")
    assert (ada.grid.item.label.value, ada.checks(0)) == ("7.00", (False, False))
    ada.press("Right", "Return")
    assert ada.grid.item.document.name == "d2"


def test_checking_the_screen_is_one_step_to_undo_and_redo(checker):
    ada = checker(*[{"total": TOTAL}] * 3).look()
    ada.press("Return")
    ada.look().press("Ctrl+Return", "Ctrl+Z")
    assert [ada.saved(at).checked for at in range(3)] == [True, False, False]
    ada.press("Ctrl+Shift+Z")
    assert all(ada.saved(at).checked for at in range(3))


def test_extra_fields_are_checked_together_and_stay_extra(checker):
    tip, note = TOTAL.but(test=ExtraField(number=1, kind="money")), TOTAL.but(test=ExtraField(number=2))
    ada = checker({"tip": tip, "note": note}, {"total": TOTAL}, {"fee": tip})
    ada.press("A")
    assert (ada.tab.field.currentText(), ada.tab.listing.spots) == (
        "Extra fields",
        [(1, "tip"), (1, "note"), (3, "fee")],
    )
    assert ada.grid.accessibleDescription().startswith("d0 · Tip: 9.00")
    ada.look().press("Ctrl+Return")
    assert ada.saved(0, "tip").settled and ada.saved(0, "note").settled
    ada.look().press("End", "E")
    ada.person.type("$4.5")
    ada.press("Return")
    assert (ada.saved(2, "fee").value, ada.saved(2, "fee").test) == ("4.50", tip.test)
    ada.look().press("N")
    assert (ada.saved(2, "fee").state, ada.saved(2, "fee").test) == ("absent", tip.test)

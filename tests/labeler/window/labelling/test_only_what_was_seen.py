from unittest.mock import Mock

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from labeler.window.editor import seen
from projects.editing.suggestions import Suggestion, Suggestions
from projects.project import Project
from schema.labels import Label, Place, Row, TableLabel
from schema.schema_file import parse_schema
from tests.labeler.window.person import make_project, receipt_lines, write_pdf

SCHEMA = parse_schema("""
field = [{ name = "shop" }, { name = "order" }]
table = [{ name = "items", column = [{ name = "what" }] }]
""")


def on(page, value="x", top=0.1):
    return Label(value=value, places=(Place(page=page, box=(0.1, top, 0.3, top + 0.03)),))


def suggesting(value):
    return Suggestions(fields={"shop": (Suggestion(label=on(1, value)),)})


@pytest.fixture
def opened(person, tmp_path, monkeypatch):
    """Two documents of two pages with these labels. A glance lasts until the test ends it with `look`."""
    monkeypatch.setattr(seen, "GLANCE_MS", 10**7)

    def open(**labels):
        files = [write_pdf(tmp_path / f"r{n}.pdf", receipt_lines(n), ["Order: AB-1234"]) for n in (1, 2)]
        with Project.open(make_project(tmp_path / "project", files, SCHEMA)) as project:
            for document_id in (1, 2):
                project.labels.save(document_id, labels, "importer")
        return person.open(tmp_path / "project")

    return open


def look(ada):
    ada.view.seen._glance.stop()
    ada.wait_for_words()


def answers_by_hand(ada):
    """The requests for suggestions, by document, for the test to answer."""
    asked, suggester, words = {}, ada.window.session.suggester, ada.window.session.words
    ada.wait(lambda: len(words.of_document(ada.label_editor.document)) == 2)  # a page that came later would ask again
    suggester.request = lambda document, then, **_: asked.update({document.name: then}) or Mock()
    suggester.teach_soon = lambda: None
    suggester.choose_source("learned")
    return asked


@pytest.mark.parametrize("key", [Qt.Key.Key_Return, Qt.Key.Key_N, Qt.Key.Key_Delete])
def test_a_key_held_down_edits_nothing(opened, key):
    ada = opened(shop=on(1))
    canvas = ada.view.canvas
    QTest.simulateEvent(canvas, True, key, Qt.KeyboardModifier.NoModifier, "", True)
    assert ada.saved("shop") == on(1)
    look(ada)
    QTest.simulateEvent(canvas, True, key, Qt.KeyboardModifier.NoModifier, "", False)
    assert ada.saved("shop") != on(1)


def test_a_repeat_that_comes_unmarked_checks_nothing(opened):
    ada = opened(shop=on(1))
    QTest.simulateEvent(ada.view.canvas, True, Qt.Key.Key_Return, Qt.KeyboardModifier.NoModifier, "", True)
    ada.press("Return")
    assert not ada.saved("shop").checked


def test_a_suggestion_that_arrives_just_before_enter_is_not_accepted(opened):
    ada = opened()
    answers_by_hand(ada)["r1"](suggesting("Corner"))
    ada.press("Return")
    assert ada.saved("shop") is None and "only just" in ada.window.status.line.text()
    look(ada)
    ada.press("Return")
    assert ada.saved("shop").value == "Corner"


def test_the_next_document_opens_with_suggestions_that_fresher_ones_replace(opened):
    ada = opened()
    asked = answers_by_hand(ada)
    asked["r1"](Suggestions())
    ada.wait(lambda: "r2" in asked)
    asked.pop("r2")(suggesting("Early"))
    ada.press("D")
    assert ada.label_editor.shown.value == "Early"
    look(ada)
    asked["r2"](suggesting("Taught since"))
    ada.press("Return")
    assert (ada.label_editor.shown.value, ada.saved("shop")) == ("Taught since", None)


def test_nothing_is_checked_before_its_page_is_there(opened):
    ada = opened(shop=on(2))
    ada.window.session.pictures.request = lambda *_, **__: None
    ada.press("D", "Return", "Ctrl+Return")
    assert not ada.saved("shop", "r2").checked


def test_finishing_stops_at_what_was_never_in_view_and_not_twice_in_a_row(opened):
    rows = tuple(Row(cells={"what": on(page, top=0.5)}) for page in (1, 2))
    ada = opened(shop=on(1), order=on(2), items=TableLabel(rows=rows))
    ada.press("Ctrl+Return")
    assert ada.saved("shop").checked and not ada.saved("order").checked
    assert [row.checked for row in ada.saved("items").rows] == [True, False] and not ada.saved("items").checks
    assert (ada.label_editor.slot.name, ada.label_editor.page) == ("order", 2)
    look(ada)
    ada.press("Ctrl+Return")
    assert ada.saved("items", "r1").checked and ada.label_editor.document.name == "r2"
    ada.wait(lambda: ada.view.canvas.painted)
    ada.press("Ctrl+Return")
    assert not ada.saved("shop").checked


def test_typed_text_never_lands_in_another_field(opened):
    ada = opened()
    ada.press("E")
    ada.type("Elsewhere")
    ada.window.session.write(lambda project: project.schemas.change(SCHEMA.but(fields=SCHEMA.fields[1:]), "Grace"))
    ada.press("D")
    assert ada.saved("order", "r1") is None


def test_undo_goes_to_the_row_that_it_changes(opened):
    rows = tuple(Row(cells={"what": on(page)}) for page in (1, 2))
    ada = opened(items=TableLabel(rows=rows))
    ada.press("3", "Up", "Up", "X", "1", "Ctrl+Z")
    assert (ada.label_editor.slot.row, ada.label_editor.page) == (rows[1].id, 2)


def test_the_view_and_the_learner_are_ready_when_a_project_opens_again(opened):
    ada = opened()
    ada.press("N", "N", "Shift+F", "W")
    folder = ada.project.folder
    ada.project.database.set_setting("suggestions", "learned")
    assert ada.window.open_project(folder)
    assert ada.view.canvas.fit_width and ada.view.canvas.shows_words
    assert "Learning…" in ada.tab.header.sources.toolTip()
    ada.wait(lambda: "Learned from 1 document" in ada.tab.header.sources.toolTip())


def test_a_long_name_gets_a_line_of_its_own(opened):
    ada = opened()
    long = SCHEMA.fields[1].but(name="Appraisal fee · Borrower-Paid · At Closing")
    ada.window.session.write(lambda project: project.schemas.change(SCHEMA.but(fields=(*SCHEMA.fields, long)), "Ada"))
    heights = [ada.view.fields.row_rect(row).height() for row in range(4)]
    assert heights[0] == heights[1] == heights[3] < heights[2]

"""Asking, skipping and guidelines in the Label tab, and answering under Review."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu

from labeler.window.notes.strip import NotesStrip
from projects.project import Project
from projects.store.notes.guidelines import GENERAL
from projects.teams.merging import merge
from projects.teams.packages.splitting import split
from schema.labels import Label, Slot
from tests.labeler.window.dialog_driver import answering, click, shown
from tests.labeler.window.person import LEFT, make_project, receipt_lines, write_pdf


@pytest.fixture
def ada(person, tmp_path):
    files = [write_pdf(tmp_path / f"r{number}.pdf", receipt_lines(number)) for number in (1, 2, 3)]
    return person.open(make_project(tmp_path / "project", files))


def lines(ada):
    strip = ada.view.findChild(NotesStrip)
    assert strip.isVisible() == bool(strip.shown)
    return [line.accessibleName() for line in strip.shown]


def write(ada, key, text, *keys):
    ada.press(key)
    shown(ada.qtbot, ada.window)
    ada.type(text)
    ada.press(*keys)
    ada.return_to_window()


def questions(ada):
    ada.window.workspace.show_tab("Review")
    return ada.window.workspace.tab("Review").show_view("Questions")


def listed(view):
    return [tuple(view.texts(each)) for each in view.lines.items]


def test_a_question_on_an_empty_field_reaches_review_and_its_answer_comes_back(ada):
    assert lines(ada) == []
    write(ada, "Q", "<b>Logo</b> or footer?", "Return")
    assert (lines(ada), ada.saved("shop")) == (["Ada: <b>Logo</b> or footer?"], None)
    ada.press("Down")
    assert lines(ada) == []

    ada.window.preferences.name = "Bo"
    view, tab = questions(ada), ada.window.workspace.tab("Review")
    assert (listed(view), tab.bar.tabText(1)) == ([("r1", "Shop", "Question")], "Questions (1)")
    ada.press("Return")
    ada.type("do a logo")  # each of these letters is a key outside the box
    ada.press("Return")
    assert (listed(view), view.box.text) == ([("r1", "Shop", "Answered")], "")
    ada.press("Ctrl+Return")
    assert (listed(view), tab.bar.tabText(1)) == ([], "Questions")
    click(view, "Show the resolved")
    view.setFocus()
    ada.press("O")
    assert lines(ada) == ["Ada: <b>Logo</b> or footer? Bo: do a logo"]


def test_a_reply_that_is_not_sent_stays_with_its_thread(ada):
    for key in (1, 2):
        ada.window.session.write(lambda project, key=key: project.notes.start(key, "note", "Faint", "Bo"))
    view = questions(ada)
    ada.press("Return")
    ada.type("Half")
    ada.window.session.write(lambda project: project.documents.set_tags(3, ["new"]))
    ada.type(" of it")
    ada.press("Esc", "Down")
    assert view.box.text == ""
    ada.press("Up")
    assert view.box.text == "Half of it"


def test_a_note_can_be_deleted_by_its_writer(ada):
    write(ada, "Q", "Oops", "Return")
    ada.press("Q")
    dialog = shown(ada.qtbot, ada.window)
    with answering("Delete"):
        click(dialog.conversation, "")
    dialog.reject()
    assert lines(ada) == []


def test_a_skipped_document_is_passed_over_keeps_its_labels_and_can_be_taken_up(ada):
    ada.click("Corner")
    write(ada, "Shift+Q", "", "Down", "Down", "Return")
    assert ada.label_editor.document.name == "r2"
    assert ada.saved("shop", "r1").value
    ada.press("Shift+D", "Shift+D")
    assert ada.label_editor.document.name == "r2"
    ada.choose(ada.tab.documents.status, "Skipped")
    assert (list(ada.tab.documents.rows.ids), ada.label_editor.document.name) == ([1], "r1")
    assert lines(ada)[0].startswith("Skipped by Ada: A duplicate")

    view = questions(ada)
    assert listed(view) == [("r1", "A duplicate", "Skipped")]
    click(view, "Leave skipped")
    assert (listed(view), ada.project.documents.skipped_count()) == ([], 1)
    ada.window.workspace.show_tab("Label")
    ada.press("Shift+Q")
    assert (lines(ada), ada.project.documents.get(1).progress.status) == ([], "started")


def test_the_list_filters_by_notes_and_offers_a_documents_actions(ada):
    ada.window.session.write(lambda project: project.notes.start(2, "note", "Faint", "Bo"))
    rows = ada.tab.documents.rows
    assert ["has a note" in rows.describe(row) for row in range(3)] == [False, True, False]
    rows.customContextMenuRequested.emit(rows.row_rect(2).center())
    menu = QApplication.activePopupWidget()
    assert isinstance(menu, QMenu) and ada.label_editor.document.name == "r3"
    assert {"menu_skip", "menu_history", "menu_remove_document"} <= {each.objectName() for each in menu.actions()}
    menu.close()
    ada.choose(ada.tab.documents.status, "With notes")
    assert (list(rows.ids), lines(ada)) == ([2], ["Whole document · Bo: Faint"])


def test_guidelines_are_written_in_the_window_and_the_closest_is_shown(ada):
    ada.press("Shift+G")
    dialog = shown(ada.qtbot, ada.window)
    ada.type("As printed")
    QTest.mouseClick(dialog.list.viewport(), LEFT, pos=dialog.list.visualItemRect(dialog.list.item(2)).center())
    QTest.keyClicks(dialog.text, "The day of the sale. " * 30)
    with answering("Cancel"):
        QTest.keyClick(dialog, Qt.Key.Key_Escape)
    click(dialog, "Save")
    ada.return_to_window()
    assert lines(ada) == ["As printed"]
    ada.press("Down")
    (line,) = ada.view.findChild(NotesStrip).shown
    ada.wait(lambda: len(line.lines) == 3 and line.lines[-1].endswith("…"))
    assert ada.project.guidelines.all().keys() == {GENERAL, Slot("date")}


def test_replies_go_back_to_a_package_by_a_file(ada, tmp_path, monkeypatch):
    split(ada.project, tmp_path / "out", ["bo"])
    with Project.open(tmp_path / "out" / "bo") as package:
        package.notes.start(1, "question", "Logo?", "Bo", Slot("shop"))
    merge(ada.project.whole, [tmp_path / "out"])
    ada.window.session.refresh()
    file = tmp_path / "replies.json"
    for name in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(file), ""))
    view = questions(ada)
    ada.press("Return")
    ada.type("Yes")
    ada.press("Ctrl+Return")
    with answering("Save…") as asked:
        click(view, "Save replies…")
    assert "What will leave" in asked[0]
    ada.wait(lambda: file.exists() and not ada.window.session.jobs)

    ada.window.open_project(tmp_path / "out" / "bo")
    click(questions(ada), "Load replies…")
    ada.wait(lambda: not ada.window.session.jobs)
    ada.window.workspace.show_tab("Label")
    assert lines(ada) == ["Bo: Logo? Ada: Yes"]


def test_the_start_page_leads_to_what_is_most_pressing(ada):
    ada.window.workspace.show_tab("Review")
    tab = ada.window.workspace.tab("Review")
    start = tab.view

    def first():
        return [title for title, entry in start.entries.items() if entry.button.property("primary")]

    assert first() == []
    ada.window.session.write(
        lambda project: project.labels.save(1, {"shop": Label(value="A").checked_by("Ada")}, "Ada")
    )
    assert first() == ["Suspects"]
    ada.window.session.write(lambda project: project.notes.skip(2, "Torn", "Bo"))
    assert (first(), start.entries["Questions"].waiting.text()) == (["Questions"], "1 waiting")
    ada.press("Space")
    assert tab.place() == {"view": "Questions"}

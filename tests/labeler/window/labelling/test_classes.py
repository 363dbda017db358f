import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from labeler.window.labelling.dialogs.class_dialog import ClassDialog
from labeler.window.project.adding import AddDialog, add_paths
from projects.store.database import setting_keys
from tests.labeler.window import dialog_driver
from tests.labeler.window.person import CTRL, LEFT
from tests.projects.travel import label, travel_project, write_pdfs


@pytest.fixture
def said():
    return []


@pytest.fixture
def ada(person, tmp_path, said):
    with travel_project(tmp_path, "hotel", "train", "hotel") as project:
        project.database.set_setting(setting_keys.SUGGESTIONS, "off")
    person.open(project.folder)
    person.window.session.said.connect(said.append)
    return person


def choose_class(person, letters, key="K"):
    person.press(key)
    dialog = dialog_driver.shown(person.qtbot, person.window, ClassDialog)
    QTest.keyClicks(dialog.classes, letters)
    QTest.keyClick(dialog.classes, Qt.Key.Key_Return)
    person.return_to_window()


def lines(person):
    return [slot.name for slot in person.label_editor.labels.lines]


def classes(person):
    return [document.class_name for document in person.project.documents]


def test_a_document_asks_for_its_class_and_then_shows_just_its_fields(ada, said):
    assert (ada.label_editor.slot.name, lines(ada)) == ("class", ["class", "total"])
    ada.click("Guest")
    assert said[-1] == "The class is not picked from the page. Press K to choose it."
    ada.press("N")
    ada.press("Ctrl+Return")
    assert (ada.label_editor.document.id, ada.saved("class")) == (1, None)
    assert said[-1] == "The document has no class yet. Press K to choose one."
    choose_class(ada, "h", key="E")
    assert (ada.label_editor.slot.name, lines(ada)) == ("total", ["class", "total", "nights", "charges"])
    assert [check.by for check in ada.saved("class").checks] == ["Ada"]
    assert ada.tab.documents.rows.describe(0) == "hotel-1, Hotel, Digital PDF, 0 of 3 checked"


def test_another_class_keeps_the_labels_and_undo_brings_them_back(ada, said):
    choose_class(ada, "h")
    ada.press("3", "N")
    choose_class(ada, "t")
    assert lines(ada) == ["class", "total", "seat"]
    assert said[-1] == "Not in this class, and kept in case you change it back: Nights."
    ada.press("Ctrl+Z")
    assert "nights" in lines(ada)
    assert ada.saved("nights").reason == "not_printed"


def test_selected_documents_get_a_class_in_one_step_and_the_list_filters_by_it(ada):
    documents = ada.tab.documents
    rows = documents.rows
    QTest.mouseClick(rows.viewport(), LEFT, CTRL, rows.visualRect(rows.model().index(2, 0)).center())
    choose_class(ada, "h")
    assert (classes(ada), lines(ada)[2]) == (["hotel", None, "hotel"], "nights")
    ada.press("Ctrl+Z")
    assert classes(ada) == [None, None, None]
    ada.press("Ctrl+Shift+Z")
    ada.choose(documents.group, "Class: Hotel")
    assert list(rows.ids) == [1, 3]
    ada.choose(documents.group, "No class")
    assert list(rows.ids) == [2]


def test_added_documents_get_the_class_that_is_chosen(ada, tmp_path):
    add_paths(ada.window, write_pdfs(tmp_path, "train"))
    dialog = dialog_driver.shown(ada.qtbot, ada.window, AddDialog)
    dialog_driver.choose(dialog.classes, "Train")
    dialog_driver.click(dialog, "Add")
    ada.wait(lambda: len(classes(ada)) == 4)
    assert (classes(ada)[3], ada.saved("class", "train-1").checks[0].by) == ("train", "Ada")


def test_the_class_is_suggested_and_then_its_fields_are(person, tmp_path):
    with travel_project(tmp_path, "train", "train", "hotel") as project:
        label(project, 2, "train")
        label(project, 3, "hotel")
    editor = person.open(project.folder).label_editor
    person.wait(lambda: editor.shown and person.view.seen.glance_is_over)
    assert (editor.shown.value, person.saved("class"), lines(person)) == ("train", None, ["class", "total"])
    person.press("Return")
    assert (person.saved("class").value, person.saved("class").origin) == ("train", "accepted")
    person.wait(lambda: "seat" in editor.labels.suggestions.fields)
    assert "nights" not in editor.labels.suggestions.fields

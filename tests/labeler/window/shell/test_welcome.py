"""The welcome screen, the menus and the status bar's hints."""

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QPushButton

from labeler.window.kit.forms import FormDialog
from labeler.window.project.actions import PROJECT_ACTIONS
from labeler.window.shell.keycaps import caps_of
from labeler.window.shell.keys_dialog import KeysDialog
from labeler.window.shell.welcome import RecentButton
from projects.project import Project
from tests.labeler.window.dialog_driver import click, shown
from tests.labeler.window.person import LEFT, PLAIN, make_project, receipt_lines, write_pdf


@pytest.fixture
def folder(tmp_path):
    return make_project(tmp_path / "R&D <b>", [write_pdf(tmp_path / "r.pdf", receipt_lines(1))])


def test_a_recent_project_shows_its_progress_opens_and_is_forgotten(person, folder):
    window = person.open(folder).window
    person.press("Ctrl+W")
    (recent,) = window.centralWidget().findChildren(RecentButton)
    assert recent.progress == "0 of 1 checked"
    QTest.mouseClick(recent, LEFT)
    assert window.session.project.folder == folder
    window.close_project()
    buttons = window.centralWidget().findChildren(QPushButton)
    QTest.mouseClick(next(each for each in buttons if each.accessibleName() == "Forget R&D <b>"), LEFT)
    assert not window.centralWidget().findChildren(RecentButton)
    assert not window.preferences.recent and Project.exists(folder)


def test_the_drop_area_lights_up_and_takes_a_chosen_folder(person, folder, monkeypatch):
    area, files = person.window.centralWidget().drop_area, QMimeData()
    files.setUrls([QUrl.fromLocalFile(folder)])
    QApplication.sendEvent(person.window, QDragEnterEvent(QPointF(9, 9), Qt.DropAction.CopyAction, files, LEFT, PLAIN))
    assert area.is_lit
    QApplication.sendEvent(person.window, QDragLeaveEvent())
    assert not area.is_lit
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    QTest.mouseClick(area, LEFT)
    assert person.project.folder == folder


@pytest.mark.parametrize(
    "caption, title", [("Label documents…", "New project"), ("Evaluate my JSON…", "Evaluate my JSON")]
)
def test_each_way_in_opens_its_dialog(person, qtbot, caption, title):
    click(person.window, caption)
    assert shown(qtbot, person.window, FormDialog).windowTitle() == title


def test_the_file_menu_is_short_and_what_needs_no_project_is_offered_without_one(person, folder):
    person.open(folder).window.close_project()
    offered = set()
    for menu in person.window.menus.menus.values():
        if menu.menuAction().isVisible():
            menu.aboutToShow.emit()
            entries = (entry for each in (menu, *menu.findChildren(QMenu)) for entry in each.actions())
            offered |= {entry.objectName() for entry in entries if entry.isEnabled()}
    assert {f"menu_{action.id}" for action in PROJECT_ACTIONS if action.enabled is None} <= offered
    assert sum(not entry.isSeparator() for entry in person.window.menus.menus["File"].actions()) <= 11


def test_the_list_of_keys_is_searched(person, qtbot, folder):
    person.open(folder).press("F1")
    keys = shown(qtbot, person.window, KeysDialog)
    person.type("project tab")
    assert keys.listed == {"Project tab": "Ctrl+5"}


@pytest.mark.parametrize(
    "keys, caps",
    [("Ctrl+Enter", ["Ctrl+Enter"]), ("J, K", ["J", "K"]), ("↑ ↓", ["↑", "↓"]), (",", [","]), ("Click a number", [])],
)
def test_keys_become_keycaps_and_words_stay_words(keys, caps):
    assert caps_of(keys) == caps

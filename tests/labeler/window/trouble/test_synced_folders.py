"""A sync tool changes the project's folder under the window."""

import shutil
import sqlite3
import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from labeler.window.project import backups as keeping
from labeler.window.project.backups_dialog import BackupsDialog
from labeler.window.shell import failures
from projects.project import Project
from projects.store.database.files import require_sqlite
from schema.labels import Label
from tests.labeler.window.dialog_driver import answering, click, shown
from tests.labeler.window.trouble.looking import enter, listed, message
from tests.projects.safety.harm import SWAPS, other_copy


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(keeping, "_WATCH_MS", 20)


@pytest.fixture
def theirs(folder):
    other = other_copy(folder)
    with Project.open(other.parent) as project:
        project.labels.save(1, {"total": Label(value="6.00")}, "Bo")
    return other


def restore_the_kept_work(person):
    person.window.trigger("show_backups")
    dialog = shown(person.qtbot, person.window, BackupsDialog)
    (row,) = dialog.list.findItems("Work that another copy lacks", Qt.MatchFlag.MatchExactly, 1)
    QTest.mouseClick(dialog.list.viewport(), Qt.MouseButton.LeftButton, pos=dialog.list.visualItemRect(row).center())
    with person.qtbot.waitSignal(dialog.accepted, timeout=30_000), answering("Restore"):
        click(dialog, "Restore")


@pytest.mark.parametrize("swap", SWAPS)
def test_a_swap_is_told_and_the_work_can_be_had_back(person, folder, theirs, swap):
    person.open(folder)
    enter(person, 3, "5.00")
    SWAPS[swap](theirs, folder / "project.db")
    told = message(person)
    assert "opened again" in told and "That work is kept as the backup" in told
    assert "6.00" in listed(person, 3)
    restore_the_kept_work(person)
    assert person.saved("total").value == "5.00" and person.saved("total").checks


def test_a_swap_just_after_closing_is_told_on_opening(person, folder, theirs, monkeypatch):
    monkeypatch.setattr(keeping, "_CLOSING_SECONDS", 60)
    person.open(folder)
    enter(person, 3, "5.00")
    person.window.close_project()
    shutil.copyfile(theirs, folder / "project.db")
    person.window.open_project(folder)
    assert "lacks some of its work" in message(person)
    restore_the_kept_work(person)
    assert person.saved("total").value == "5.00"


def test_a_conflicted_copy_is_named_as_it_arrives(person, folder, theirs):
    person.open(folder)
    shutil.copyfile(theirs, folder / "project (conflicted copy).db")
    assert "project (conflicted copy).db in project is another copy" in message(person)


@pytest.mark.qt_no_exception_capture
def test_a_file_that_is_ruined_under_the_window_loses_no_label(person, folder, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    failures.install(person.window)
    person.open(folder)
    enter(person, 3, "4.00")
    person.window.close_project()
    person.open(folder)
    enter(person, 3, "5.00")
    (folder / "project.db").write_bytes(b"half a download")
    person.wait(lambda: person.window.session is None)
    for box in person.window.findChildren(QMessageBox):
        box.close()
    dialog = shown(person.qtbot, person.window, BackupsDialog)
    with person.qtbot.waitSignal(dialog.accepted, timeout=30_000), answering("Restore"):
        click(dialog, "Restore")
    assert person.saved("total").value == "5.00"


def test_an_old_sqlite_is_named_and_no_backup_is_offered(person, folder, monkeypatch):
    person.open(folder)
    enter(person, 3, "5.00")
    person.window.close_project()
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    require_sqlite.cache_clear()
    assert not person.window.open_project(folder)
    assert "needs SQLite 3.35" in message(person) and not person.window.findChildren(BackupsDialog)

import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from labeler.window.kit.forms import ReportDialog
from labeler.window.project import backups as keeping
from labeler.window.project.backups_dialog import BackupsDialog
from labeler.window.shell import failures
from projects.project import Project
from projects.safety.log import log_path
from projects.safety.restoring import restore
from projects.store.database import backups
from projects.store.database.files import FORMAT_VERSION
from schema.errors import Refusal
from tests.labeler.window.dialog_driver import answering, click, shown
from tests.projects.released.keeping import unpacked
from tests.projects.safety.harm import edit, scribble, sql, vendor


@pytest.fixture
def folder(tmp_path):
    folder = unpacked(FORMAT_VERSION, tmp_path / "project")
    with Project.open(folder) as project:
        project.database.set_setting("suggestions", "off")
    return folder


def messages(window):
    return [box for box in window.findChildren(QMessageBox) if box.isVisible()]


def test_the_window_backs_up_by_itself_in_another_thread(qtbot, window, folder, monkeypatch):
    monkeypatch.setattr(keeping, "FIRST_MS", 10)
    monkeypatch.setattr(keeping, "EVERY_MS", 50)
    threads, take = set(), backups.take
    monkeypatch.setattr(backups, "take", lambda *given: threads.add(threading.current_thread()) or take(*given))
    window.open_project(folder)
    qtbot.waitUntil(lambda: bool(backups.listed(folder)), timeout=30_000)
    first = backups.listed(folder)[0]
    edit(window.session.project, "later")
    qtbot.waitUntil(lambda: backups.listed(folder)[0] != first, timeout=30_000)
    assert threading.main_thread() not in threads


def test_backing_up_and_restoring(qtbot, window, folder):
    window.open_project(folder)
    window.trigger("show_backups")
    dialog = shown(qtbot, window, BackupsDialog)
    click(dialog, "Restore")
    assert dialog.message.text() == "Choose a backup."
    with qtbot.waitSignal(dialog.accepted, timeout=30_000):
        click(dialog, "Back up now")
    edit(window.session.project, "later")
    dialog = shown(qtbot, window, BackupsDialog)
    assert [dialog.list.currentItem().text(column) for column in range(1, 6)] == ["Asked for", "3", "1", "12", "2"]
    with answering("Cancel"):
        click(dialog, "Restore")
    assert vendor(folder) == "later"
    with qtbot.waitSignal(dialog.accepted, timeout=30_000), answering("Restore"):
        click(dialog, "Restore")
    assert vendor(folder) == "Kiosque" and backups.listed(folder)[0].reason == "before-restore"
    edit(window.session.project, "and work goes on")


def test_a_restore_that_fails_leaves_the_project_open(qtbot, window, folder):
    scribble(backups.back_up(folder).path, "labels")
    window.open_project(folder)
    window.trigger("show_backups")
    dialog = shown(qtbot, window, BackupsDialog)
    with answering("Restore"):
        click(dialog, "Restore")
    qtbot.waitUntil(lambda: "is damaged" in dialog.message.text(), timeout=30_000)
    click(dialog, "Close")
    assert window.session.project.folder == folder


def test_a_window_follows_a_restore_made_elsewhere(qtbot, window, folder):
    backup = backups.back_up(folder)
    window.open_project(folder)
    before = window.session
    edit(before.project, "later")
    restore(folder, backup)
    assert "opened again" in shown(qtbot, window, QMessageBox).text()
    assert window.session not in (before, None)
    edit(window.session.project, "and work goes on")


def test_a_project_that_will_not_open_offers_its_backups(qtbot, window, folder):
    backups.back_up(folder)
    scribble(folder / "project.db")
    assert not window.open_project(folder)
    dialog = shown(qtbot, window, BackupsDialog)
    with qtbot.waitSignal(dialog.accepted, timeout=30_000), answering("Restore"):
        click(dialog, "Restore")
    assert window.session.project.labels.get(2).fields["vendor"].value == "Kiosque"


def test_checking_and_repairing(qtbot, window, folder):
    sql(folder, "DELETE FROM search")
    window.open_project(folder)
    window.trigger("check_project")
    dialog = shown(qtbot, window, ReportDialog)
    assert dialog.summary.text() == "The project has 1 problem." and "invoice" in dialog.details.toPlainText()
    click(dialog, "Repair")
    assert shown(qtbot, window, ReportDialog).summary.text() == "Repaired 1 problem. The project is sound."


@pytest.fixture
def hooked(window, monkeypatch):
    def install():
        for module in (sys, threading):
            monkeypatch.setattr(module, "excepthook", module.excepthook)
        failures.install(window)

    return install


@pytest.mark.qt_no_exception_capture
def test_an_error_in_painting_shows_and_is_logged_once(qtbot, window, hooked):
    class Broken(QWidget):
        painted = 0

        def paintEvent(self, event):
            self.painted += 1
            raise ValueError(f"paint {self.painted} with sk-abcdefghijklmnopqrst")

    hooked()
    window.setCentralWidget(broken := Broken())
    (timer := QTimer(broken, interval=1, timeout=broken.update)).start()
    qtbot.waitUntil(lambda: broken.painted > 10, timeout=30_000)
    (box,) = messages(window)
    assert "ValueError: paint 1 with [key hidden]" in box.text() and "paintEvent" in box.detailedText()
    click(box, "OK")
    painted = broken.painted
    qtbot.waitUntil(lambda: broken.painted > painted + 10, timeout=30_000)
    timer.stop()
    broken.hide()
    assert not messages(window)
    window.trigger("open_log")
    assert shown(qtbot, window, ReportDialog).details.toPlainText().count("Traceback") == 1


@pytest.mark.qt_no_exception_capture
def test_errors_in_threads_show_and_a_refusal_is_not_logged(qtbot, window, hooked):
    def refuse():
        raise Refusal("Not this way.")

    hooked()
    QTimer.singleShot(0, refuse)
    box = shown(qtbot, window, QMessageBox)
    assert box.text() == "Not this way." and not log_path().exists()
    with qtbot.waitSignal(box.destroyed):
        click(box, "OK")
    threading.Thread(target=lambda: 1 / 0).start()
    assert "ZeroDivisionError" in shown(qtbot, window, QMessageBox).text()
    assert "a background thread" in log_path().read_text("utf-8")


@pytest.mark.qt_no_exception_capture
def test_damage_that_shows_only_later_leads_to_the_backups(qtbot, window, hooked, folder):
    backups.back_up(folder)
    scribble(folder / "project.db", "labels")
    hooked()
    QTimer.singleShot(0, lambda: window.open_project(folder))
    click(shown(qtbot, window, QMessageBox), "Backups…")
    dialog = shown(qtbot, window, BackupsDialog)
    with qtbot.waitSignal(dialog.accepted, timeout=30_000), answering("Restore"):
        click(dialog, "Restore")
    assert window.workspace and vendor(folder) == "Kiosque"

"""Dialogs say what will leave before they write it."""

import pytest
from PySide6.QtCore import Qt

from labeler import api
from labeler.window.kit.forms import FormDialog, ReportDialog
from projects.privacy.contents import Disclosure
from projects.project import Project
from tests.labeler.window.dialog_driver import choose, click, retype, shown
from tests.labeler.window.project.test_frozen_dialogs import opened, result_of
from tests.projects.privacy import planted
from tests.projects.teams.team import label, put


@pytest.fixture
def folder(window, tmp_path):
    window.open_project(folder := planted.project(tmp_path))
    return folder


def test_the_list_follows_the_format_and_the_choices(qtbot, window, folder, tmp_path):
    window.trigger("export_set")
    dialog = shown(qtbot, window, FormDialog)
    choose(dialog.format, "Donut")
    assert dialog.leaving.isVisible() and "1 locked PDF here: statement" in dialog.leaving.lines.text()
    choose(dialog.format, "Spreadsheet (CSV)")
    assert dialog.leaving.lines.text() == f"• {Disclosure.NAMES.value}\n• {Disclosure.CHECKED.value}"
    click(dialog, "Cancel")

    dialog = opened(qtbot, window, "Freeze a test set…")
    assert (
        Disclosure.CHECKERS.value in dialog.leaving.lines.text()
        and Disclosure.HISTORY.value not in dialog.leaving.lines.text()
    )
    choose(dialog.checkers, "As numbers")
    click(dialog, "Include every earlier value, and review comments")
    assert (
        Disclosure.NUMBERS.value in dialog.leaving.lines.text()
        and Disclosure.HISTORY.value in dialog.leaving.lines.text()
    )
    retype(dialog.out.line, tmp_path / "v1")
    result_of(qtbot, window, dialog, "Freeze")
    assert planted.leaks(tmp_path / "v1", planted.SECOND_THOUGHTS) and not planted.leaks(tmp_path / "v1", [b"Brandt"])


def test_a_package_goes_out_and_comes_back_as_one_file(qtbot, window, folder, tmp_path):
    window.trigger("split_project")
    dialog = shown(qtbot, window, FormDialog)
    retype(dialog.people, "bob")
    qtbot.keyClick(dialog.everything, Qt.Key.Key_Space)
    assert "unlocked copies" in dialog.leaving.lines.text()
    result_of(qtbot, window, dialog, "Split")

    window.trigger("open_package")
    dialog = shown(qtbot, window, FormDialog)
    retype(dialog.file.line, tmp_path / "project-packages" / "bob.zip")
    click(dialog, "Open")
    qtbot.waitUntil(lambda: window.session.project.name == "bob", timeout=60_000)
    put(window.session.project, "bob", vendor="Larkfield")

    window.trigger("pack_work")
    dialog = shown(qtbot, window, FormDialog)
    retype(dialog.out.line, tmp_path / "done.zip")
    assert Disclosure.HISTORY.value in dialog.leaving.lines.text()
    with qtbot.waitSignal(dialog.accepted, timeout=60_000):
        click(dialog, "Pack")

    window.open_project(folder)
    window.trigger("merge_packages")
    dialog = shown(qtbot, window, FormDialog)
    retype(dialog.folder.line, tmp_path / "done.zip")
    click(dialog, "Merge")
    click(shown(qtbot, window, ReportDialog), "Close")
    with Project.open(folder) as project:
        assert label(project, "vendor") == ("Larkfield", ["bob"])
    assert api.doctor(folder)["findings"] == []

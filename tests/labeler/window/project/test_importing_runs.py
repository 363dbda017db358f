from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox

from labeler.window.kit.forms import FormDialog
from labeler.window.project.mapping_table import OURS
from labeler.window.shell.main_window import MainWindow
from projects.formats.answers.mapping import remembered
from tests.labeler.window.dialog_driver import click, retype, shown
from tests.projects.formats.answers.sample import expense, project_of, saved, textract, values


def test_a_mapping_is_previewed_edited_and_remembered(qtbot, tmp_path):
    project_of(tmp_path / "project", "sroie", ["a"]).close()
    response = textract(expense("TOTAL", "9.00"), expense("RECEIVER_NAME", "<b>Shop"))
    folder = saved(tmp_path / "aws", {"a.json": response, "z.json": response})
    window = MainWindow()
    window.preferences.name = "ann"
    qtbot.addWidget(window)
    window.show()
    window.open_project(tmp_path / "project")
    window.trigger("import_run")
    dialog = shown(qtbot, window, FormDialog)
    table = dialog.table
    retype(dialog.source.line, folder)
    qtbot.waitUntil(table.isVisible)
    assert dialog.format.currentData() == "textract"
    assert "1 of 2 documents" in dialog.matches.text()
    assert "Company, Date, Address" in dialog.gaps.text()
    assert [table.item(1, column).text() for column in range(3)] == ["RECEIVER_NAME", "<b>Shop", "2"]

    cell = table.visualItemRect(table.item(1, OURS)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    choices = table.findChild(QComboBox).view()
    qtbot.waitUntil(choices.isVisible)
    QTest.keyClick(choices, Qt.Key.Key_Down)
    QTest.keyClick(choices, Qt.Key.Key_Return)
    assert "Company" not in dialog.gaps.text()

    with qtbot.waitSignal(dialog.accepted, timeout=60_000):
        click(dialog, "Import")
    project = window.session.project
    assert values(project.runs.reading(project.runs.get("aws").id, 1).fields) == {"total": "9.00", "company": "<b>Shop"}
    assert remembered(project, "textract") == {"RECEIVER_NAME": "company"}


def test_several_systems_go_in_at_once_with_their_root_ready_chosen(qtbot, tmp_path):
    project_of(tmp_path / "project", "sroie", ["a"]).close()
    for system, total in (("quick", "9.00"), ("slow", "8.00")):
        saved(tmp_path / "results" / system, {"a.json": {"time_sec": 2, "data": {"total": total}}})
    window = MainWindow()
    window.preferences.name = "ann"
    qtbot.addWidget(window)
    window.show()
    window.open_project(tmp_path / "project")
    window.trigger("import_run")
    dialog = shown(qtbot, window, FormDialog)
    assert not dialog.json.root.isVisible()
    retype(dialog.source.line, tmp_path / "results")
    qtbot.waitUntil(dialog.json.root.isVisible)
    assert (dialog.format.currentData(), dialog.json.root.text()) == ("json", "data")
    assert "slow: 1 document, with the values under data" in dialog.matches.text()

    retype(dialog.json.root, "result")
    click(dialog, "Import")
    qtbot.waitUntil(lambda: "has a member result. The values are under data." in dialog.message.text())
    retype(dialog.json.root, "data")
    with qtbot.waitSignal(dialog.accepted, timeout=60_000):
        click(dialog, "Import")
    runs = window.session.project.runs
    assert {run.name: values(runs.reading(run.id, 1).fields) for run in runs} == {
        "quick": {"total": "9.00"},
        "slow": {"total": "8.00"},
    }

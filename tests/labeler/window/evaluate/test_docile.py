import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from labeler.window.kit.forms import FormDialog
from labeler.window.shell.main_window import MainWindow
from projects.formats.answers.importing import import_run
from projects.formats.exporting import export_set
from tests.evaluation.metrics.docile.sample import PREDICTIONS, docile_project
from tests.labeler.window.dialog_driver import click, retype, shown
from tests.projects.formats.answers.sample import saved


@pytest.fixture
def window(qtbot, tmp_path):
    with docile_project(tmp_path) as project:
        import_run(project, saved(tmp_path / "run", {"kile.json": {"doc-a": PREDICTIONS}}), "run", format="docile")
    window = MainWindow()
    window.preferences.name = "ann"
    qtbot.addWidget(window)
    window.resize(1366, 740)
    window.show()
    window.open_project(tmp_path / "project")
    return window


def test_figures_and_points_lead_to_their_cases(qtbot, window):
    window.workspace.show_tab("Evaluate")
    view = window.evaluate.views.show_tab("DocILE")
    table = view.table

    def kile():
        return [table.item(0, column).text() for column in (1, 2, 5, 6, 7)] if table.rowCount() else None

    qtbot.waitUntil(lambda: kile() == ["0.750", "0.667", "2", "1", "1"], timeout=30_000)
    with qtbot.waitSignal(view.listed) as listed:
        cell = table.visualItemRect(table.item(0, 6)).center()
        QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    assert [case.read for case in listed.args[1]] == ["ABC"]
    assert window.evaluate.item.read == "ABC"

    with qtbot.waitSignal(view.relisted, timeout=30_000) as relisted:
        QTest.keyClick(view.same_text, Qt.Key.Key_Space)
    assert [case.read for case in relisted.args[0]] == ["ABC", "l2"]
    with qtbot.waitSignal(view.listed) as listed:
        QTest.mouseClick(view.plot, Qt.MouseButton.LeftButton, pos=view.plot.position("KILE", 1).toPoint())
    assert [case.read for case in listed.args[1]] == ["ABC", "ABCD"]

    QTest.keyClick(view.rule, Qt.Key.Key_End)
    qtbot.waitUntil(lambda: kile()[2] == "0", timeout=30_000)


def test_tagged_words_are_recognised_and_merged_by_the_chosen_margin(qtbot, window, tmp_path):
    project, file = window.session.project, tmp_path / "tags.jsonl"
    export_set(project, file, "tagged")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"tags": ["O", "iban", "iban"]}))
    window.trigger("import_run")
    dialog = shown(qtbot, window, FormDialog)
    assert not dialog.margin.isVisible()
    retype(dialog.source.line, file)
    qtbot.waitUntil(dialog.margin.isVisible)
    dialog.margin.selectAll()
    QTest.keyClicks(dialog.margin, "200")
    with qtbot.waitSignal(dialog.accepted, timeout=60_000):
        click(dialog, "Import")
    assert project.runs.reading(project.runs.get("tags").id, 1).fields["iban"].value == "12 34"

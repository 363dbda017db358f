from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest

from labeler.window.kit.forms import FormDialog
from labeler.window.shell.main_window import MainWindow
from tests.evaluation.reports.sample import RUN, data_of, make_sample
from tests.labeler.window.dialog_driver import choose, click, retype, shown


def test_a_report_on_the_ticked_runs_is_cancelled_and_then_written(qtbot, tmp_path):
    make_sample(tmp_path).close()
    window = MainWindow()
    window.preferences.name = "ann"
    qtbot.addWidget(window)
    window.show()
    window.open_project(tmp_path / "project")
    for title in ("File", "Evaluate"):
        menu = next(each.menu() for each in window.menuBar().actions() if each.text().replace("&", "") == title)
        menu.aboutToShow.emit()
        entry = next(each for each in menu.findChildren(QAction) if each.text() == "Export a report…")
    entry.trigger()
    dialog = shown(qtbot, window, FormDialog)
    retype(dialog.out.line, tmp_path / "mine.md")
    assert dialog.format.currentData() == "markdown"
    choose(dialog.format, "Web page, with cases and crops")
    assert dialog.out.path == tmp_path / "mine.html"
    dialog.runs.setCurrentRow(0)
    QTest.keyClick(dialog.runs, Qt.Key.Key_Space)

    click(dialog, "Export")
    click(dialog, "Cancel")
    qtbot.waitUntil(lambda: dialog.message.text() == "Stopped.", timeout=60_000)
    assert not dialog.out.path.exists()

    with qtbot.waitSignal(dialog.accepted, timeout=60_000):
        click(dialog, "Export")
    assert {each["run"] for each in data_of((tmp_path / "mine.html").read_text(encoding="utf-8"))["lists"]} == {RUN}

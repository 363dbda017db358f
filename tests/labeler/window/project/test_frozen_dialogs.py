from evaluation.testsets.freezing import freeze
from labeler.window.kit.forms import FormDialog, ReportDialog
from labeler.window.shell.main_window import MainWindow
from schema.labels import Label
from tests.evaluation.reports.sample import make_sample
from tests.labeler.window.dialog_driver import answering, choose, click, retype, shown
from tests.projects.safety.harm import contents


def opened(qtbot, window, title):
    next(each for each in window.actions() if each.text() == title).trigger()
    return shown(qtbot, window, FormDialog)


def result_of(qtbot, window, dialog, verb):
    with qtbot.waitSignal(dialog.accepted, timeout=60_000):
        click(dialog, verb)
    result = shown(qtbot, window, ReportDialog)
    text = f"{result.summary.text()}\n{result.details.toPlainText()}"
    click(result, "Close")
    return text


def test_freezing_verifying_comparing_and_scoring(qtbot, tmp_path):
    with make_sample(tmp_path) as project:
        freeze(project, tmp_path / "v1", "v1")
        project.labels.save(1, {"total": Label(value="18.00").checked_by("Bo")}, "Bo")
    window = MainWindow()
    window.preferences.name = "ann"
    qtbot.addWidget(window)
    window.show()
    window.open_project(tmp_path / "project")

    dialog = opened(qtbot, window, "Freeze a test set…")
    retype(dialog.split, "train=0.7")
    click(dialog, "Freeze")
    qtbot.waitUntil(lambda: "two or more splits" in dialog.message.text(), timeout=60_000)
    retype(dialog.split, "train=0.7,test=0.3")
    assert "train 2 (67%; asked 70%)" in result_of(qtbot, window, dialog, "Freeze")
    assert '"19.00" → "18.00"' in result_of(qtbot, window, opened(qtbot, window, "Compare two test sets…"), "Compare")

    dialog = opened(qtbot, window, "Score against a test set…")
    retype(dialog.split, "train")
    choose(dialog.what, "Every run, compared")
    assert "Test set: v2, split train (2 documents" in result_of(qtbot, window, dialog, "Score")

    dialog = opened(qtbot, window, "Score against a test set…")
    retype(dialog.split, "train")
    click(dialog, "Score")
    panel = window.evaluate
    view = panel.views.view
    qtbot.waitUntil(lambda: "Against v2" in view.cited.text(), timeout=60_000)
    assert panel.isVisible() and view.split.currentData() == "train"
    choose(view.version, view.version.itemText(1))
    qtbot.waitUntil(lambda: "Against v1" in view.cited.text(), timeout=60_000)
    assert ("19.00", "18.00") in [(each.true, each.read) for each in panel.listing.items]

    (tmp_path / "project-v2" / "index.html").write_text("another page")
    assert "changed: index.html" in result_of(qtbot, window, opened(qtbot, window, "Verify a test set…"), "Verify")
    choose(view.version, view.version.itemText(0))
    qtbot.waitUntil(lambda: "changed: index.html" in view.hint.text.text(), timeout=60_000)
    assert not panel.listing.items


def test_a_set_is_moved_aside_by_freezing_and_never_written_in(qtbot, window, tmp_path):
    with make_sample(tmp_path) as project:
        freeze(project, tmp_path / "set", "v1")
        project.labels.save(1, {"total": Label(value="18.00").checked_by("Bo")}, "Bo")
    before = contents(tmp_path / "set")
    window.open_project(tmp_path / "project")

    window.trigger("export_set")
    dialog = shown(qtbot, window, FormDialog)
    retype(dialog.out.line, tmp_path / "set" / "manifest.json")
    click(dialog, "Export")
    assert "inside the test set" in dialog.message.text()
    click(dialog, "Cancel")

    dialog = opened(qtbot, window, "Freeze a test set…")
    retype(dialog.out.line, tmp_path / "set")
    with qtbot.waitSignal(dialog.accepted, timeout=60_000), answering("Freeze") as asked:
        click(dialog, "Freeze")
    assert "move it aside" in asked[0] and "set-v1" in shown(qtbot, window, ReportDialog).details.toPlainText()
    assert contents(tmp_path / "set-v1") == before

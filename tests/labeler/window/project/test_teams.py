import json

from click.testing import CliRunner

from labeler import api
from labeler.cli import main
from labeler.window.kit.forms import FormDialog, ReportDialog
from labeler.window.shell.main_window import MainWindow
from projects.project import Project
from tests.labeler.window.dialog_driver import click, retype, shown
from tests.labeler.window.person import make_project, receipt_lines, write_pdf
from tests.projects.teams.team import conflicts, label, make, put


def disagree(folder):
    for who, total in (("ann", "1.00"), ("bob", "2.00")):
        with Project.open(folder / who) as package:
            put(package, who, total=total)


def test_split_preview_merge_and_go_on_to_review(qtbot, tmp_path):
    window = MainWindow()
    qtbot.addWidget(window)
    window.show()
    window.open_project(make_project(tmp_path / "p", [write_pdf(tmp_path / "a.pdf", receipt_lines(1))]))
    project = window.session.project
    window.trigger("split_project")
    dialog = shown(qtbot, window, FormDialog)
    retype(dialog.people, "ann, bob")
    click(dialog, "Write each package as one zip file, which is safe to send or sync")
    click(dialog, "Split")
    click(shown(qtbot, window, ReportDialog), "Close")
    disagree(tmp_path / "p-packages")

    window.trigger("merge_packages")
    click(shown(qtbot, window, FormDialog), "Preview")
    preview = shown(qtbot, window, ReportDialog)
    assert "1.00 or, from bob, 2.00" in preview.details.toPlainText() and label(project) is None
    click(preview, "Merge now")
    click(shown(qtbot, window, ReportDialog), "Settle in Review")
    assert len(conflicts(project)) == 1
    view = window.workspace.tab("Review").view
    assert view.isVisible() and type(view).__name__ == "DisagreementsView"


def test_the_commands_and_the_api(tmp_path):
    def run(*words):
        return CliRunner().invoke(main, list(map(str, words)))

    folder, out = make(tmp_path).folder, tmp_path / "out"
    assert run("split", folder, out).exit_code == run("split", folder, out, "--for", "a", "--overlap", 5).exit_code == 2
    assert run("split", folder, out, "--for", "ann", "bob", "--overlap", "100%").exit_code == 0
    disagree(out)
    merged = json.loads(run("merge", folder, out / "ann", out / "bob", "--json").stdout)
    assert merged["conflicts"] == [{"document": "d0", "field": "total", "values": ["1.00", "2.00"]}]
    assert api.merge(folder, out)["conflicts"] == merged["conflicts"]
    assert api.split(folder, tmp_path / "again", 1)["documents"] == 1
    assert run("merge", folder, tmp_path / "nowhere").exit_code == 1

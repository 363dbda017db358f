"""One drop of a schema, gold, documents and answers."""

import json

import pytest
from PySide6.QtCore import Qt

from labeler.window.kit.forms import FormDialog
from labeler.window.project.adding import NewProjectDialog
from labeler.window.project.importing_runs import ImportRunDialog
from projects.project import Project
from schema.fields import Schema
from tests.labeler.window.dialog_driver import answering, choose, click, drop, retype, shown
from tests.labeler.window.person import write_pdf

SCHEMA = {"type": "object", "properties": {"shop": {"type": "string"}, "tip": {"type": "number"}}}


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "bills"
    files = {"bill.json": SCHEMA, "labels/a.json": {"shop": "Corner Bakery"}, "labels/b.json": {"shop": "Mill"}}
    files |= {f"results/{run}/{name}.json": {"shop": "Mill"} for run in ("gpt", "old", "zed") for name in "ab"}
    for name, given in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(json.dumps(given))
    (root / "scans").mkdir()
    for name in "abc":
        write_pdf(root / "scans" / f"{name}.pdf", ["Corner Bakery", f"This is the bill that is called {name}"])
    return root


def previewed(qtbot, window, words):
    dialog = shown(qtbot, window, FormDialog)
    qtbot.waitUntil(lambda: not dialog.preview.summary.text().startswith(("Reading", "Choose")), timeout=60_000)
    assert words in dialog.preview.summary.text()
    return dialog


def test_a_folder_becomes_a_project_with_its_gold_documents_and_runs(qtbot, window, folder, tmp_path):
    (folder / "bill.json").rename(folder / "schema.json")
    drop(window, folder)
    dialog = previewed(qtbot, window, "Labels: 4 new")
    retype(dialog.folder.line, tmp_path / "project")
    retype(dialog.checked_by, "Ann")
    dialog.answers.setCurrentRow(1)
    qtbot.keyClick(dialog.answers, Qt.Key.Key_Space)
    click(dialog, "Import")
    qtbot.waitUntil(lambda: window.session is not None, timeout=60_000)
    project = window.session.project
    assert [document.name for document in project.documents] == ["a", "b", "c"]
    assert project.labels.get(1).fields["shop"].places
    assert sorted(project.runs.names()) == ["gpt", "zed"]


def test_gold_that_nobody_checked_asks_first_and_a_refused_run_gets_its_dialog(qtbot, window, folder, tmp_path):
    (folder / "bill.json").rename(folder / "schema.json")
    for name in "ab":
        (folder / "results" / "old" / f"{name}.json").write_text("{")
        (folder / "results" / "zed" / f"{name}.json").write_text('{"data": {"shop": "Mill"}}')
    drop(window, folder)
    dialog = previewed(qtbot, window, "Labels: 4 new")
    retype(dialog.folder.line, tmp_path / "project")
    with answering("Cancel") as asked:
        click(dialog, "Import")
    assert "Checked by" in asked[0] and not (tmp_path / "project").exists()
    with answering("Import unchecked"):
        click(dialog, "Import")
    assert shown(qtbot, window, ImportRunDialog).source.path.name == "old"
    project = window.session.project
    assert sorted(project.runs.names()) == ["gpt", "zed"]
    assert project.runs.readings(project.runs.get("zed").id)[2].fields["shop"].value == "Mill"


def test_loose_files_go_into_the_open_project_without_their_neighbours(qtbot, window, folder, tmp_path):
    Project.create(tmp_path / "project", Schema()).close()
    window.open_project(tmp_path / "project")
    drop(window, folder / "bill.json", folder / "labels" / "a.json", folder / "scans" / "a.pdf")
    click(previewed(qtbot, window, "Documents: 1 new"), "Import")
    qtbot.waitUntil(lambda: not window.session.jobs, timeout=60_000)
    assert window.session.project.labels.get(1).fields["tip"].state == "absent"
    assert len(window.session.project.documents.ids()) == 1


def test_documents_with_a_stray_json_file_are_just_documents(qtbot, window, folder):
    (folder / "scans" / "a.json").write_text('{"scanner": "desk"}')
    drop(window, folder / "scans")
    assert isinstance(shown(qtbot, window, FormDialog), NewProjectDialog)


@pytest.mark.parametrize("action", ["evaluate_json", "import_set"])
def test_a_typed_folder_is_taken_as_a_dropped_one_and_ends_in_the_evaluate_tab(qtbot, window, folder, tmp_path, action):
    (folder / "bill.json").rename(folder / "schema.json")
    window.trigger(action)
    dialog = shown(qtbot, window, FormDialog)
    assert dialog.source.line.hasFocus()
    retype(dialog.folder.line, tmp_path / "project")
    retype(dialog.checked_by, "Ann")
    retype(dialog.source.line, folder)
    qtbot.waitUntil(lambda: "Labels: 4 new" in dialog.preview.summary.text(), timeout=60_000)
    assert dialog.answers.isVisible()
    click(dialog, "Import")
    qtbot.waitUntil(lambda: window.session is not None, timeout=60_000)
    assert window.session.project.name == "project"
    assert sorted(window.session.project.runs.names()) == ["gpt", "old", "zed"]
    assert window.workspace.current_tab == "Evaluate"


def test_a_chosen_format_is_never_guessed_away(qtbot, window, folder):
    window.trigger("import_set")
    dialog = shown(qtbot, window, FormDialog)
    choose(dialog.format, "FUNSD forms")
    retype(dialog.source.line, folder)
    qtbot.waitUntil(lambda: dialog.preview.refusal, timeout=60_000)
    assert dialog.format.currentText() == "FUNSD forms" and not dialog.answers.isVisible()

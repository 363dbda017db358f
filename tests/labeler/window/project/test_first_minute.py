"""From a folder that is chosen in a dialog to a project."""

import json

import pytest
from PySide6.QtWidgets import QFileDialog

from labeler.window.kit.forms import ReportDialog
from labeler.window.project.adding import AddDialog, PasswordDialog
from labeler.window.project.importing import DroppedSetDialog
from labeler.window.project.new_project import NewProjectDialog
from projects.project import Project
from schema.schema_file import load_schema
from tests.labeler.window.dialog_driver import click, retype, shown
from tests.labeler.window.person import write_pdf
from tests.projects.test_splitting import LOCKED, entangled_pdf

SCHEMA = {"type": "object", "properties": {"shop": {"type": "string"}}}


def write(root, files):
    for name, given in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        write_pdf(path, [f"This is {name}"]) if given is None else path.write_text(json.dumps(given))
    return root


def new_project(person, folder):
    person.window.trigger("new_project")
    dialog = shown(person.qtbot, person.window, NewProjectDialog)
    retype(dialog.location.line, folder.parent)
    retype(dialog.documents.line, folder)
    return dialog


def added(person, count):
    window = person.window
    person.wait(lambda: window.session and not window.session.jobs and len(person.project.documents.ids()) == count)
    return list(person.project.documents)


def test_a_folder_of_receipts_needs_one_click_and_its_table_is_no_failure(person, tmp_path):
    click(new_project(person, write(tmp_path / "receipts", {"a.pdf": None, "truth.csv": 1})), "Create")
    added(person, 1)
    assert (person.project.name, person.project.schema.name) == ("receipts-labels", "receipt")
    assert not person.window.findChildren(ReportDialog)


def test_sub_folders_and_a_schema_in_the_folder_are_offered(person, tmp_path):
    folder = write(
        tmp_path / "in", {"hotel/a.pdf": None, "hotel/b.pdf": None, "taxi/c.pdf": None, "schema.json": SCHEMA}
    )
    dialog = new_project(person, folder)
    click(dialog, "Create")  # too early to have seen the offer
    person.wait(lambda: not dialog.is_looking)
    assert dialog.folders.lines.items == [("hotel", 2, "the tag: hotel"), ("taxi", 1, "the tag: taxi")]
    assert dialog.schema.preview.text() == "1 field: Shop"
    dialog.folders.buttons["classes"].click()
    assert dialog.folders.lines.items[1] == ("taxi", 1, "a new class: Taxi")
    click(dialog, "Create")
    assert [document.class_name for document in added(person, 3)] == ["hotel", "hotel", "taxi"]


@pytest.mark.parametrize("chosen", [".", "documents", "labels", "schemas", "results"])
def test_any_folder_of_a_labelled_set_leads_to_its_import(person, tmp_path, chosen):
    files = {"documents/a.pdf": None, "schemas/a.json": SCHEMA, "labels/a.json": {}, "results/gpt/a.json": {}}
    dialog = new_project(person, write(tmp_path / "bench", files) / chosen)
    person.wait(lambda: not dialog.is_looking)
    assert not dialog.name.isVisible()
    click(dialog, "Continue…")
    shown(person.qtbot, person.window, DroppedSetDialog).reject()


def test_a_locked_file_keeps_the_tag_of_its_folder(person, tmp_path, monkeypatch):
    folder = write(tmp_path / "in", {"march/a.pdf": None})
    entangled_pdf(folder / "march" / "b.pdf", **LOCKED)
    Project.create(tmp_path / "project", load_schema("receipt")).close()
    person.window.open_project(tmp_path / "project")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    person.window.trigger("add_folder")
    click(shown(person.qtbot, person.window, AddDialog), "Add")
    dialog = shown(person.qtbot, person.window, PasswordDialog)
    retype(dialog.password, "a")
    click(dialog, "Unlock")
    assert [document.tags for document in added(person, 2)] == [("march",), ("march",)]

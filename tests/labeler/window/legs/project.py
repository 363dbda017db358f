"""The tour's legs through the project's own dialogs, and a window with little in it."""

from functools import partial

import pymupdf

from labeler.window.kit.waiting import Waiting
from labeler.window.project.actions import PROJECT_ACTIONS
from labeler.window.project.adding import add_paths
from labeler.window.shell.workspace import TABS
from projects.formats.exporting import export_set
from projects.project import Project
from schema.schema_file import load_schema
from tests.labeler.window.dialog_driver import click
from tests.projects.formats.answers.sample import expense, saved, textract

_SYSTEM_DIALOGS = {"open_project", "add_files", "add_folder"}


def files(tour):
    further = {
        "import_set": partial(_preview_a_set, tour),
        "import_run": partial(_preview_a_run, tour),
        "verify_set": lambda dialog: tour.dialog("Verified", lambda: click(dialog, "Verify")),
        "score_against_set": partial(_score_every_run, tour),
    }
    for action in PROJECT_ACTIONS:
        if action.top_menu in ("File", "Project") and action.id not in {*_SYSTEM_DIALOGS, "edit_schema"}:
            tour.dialog(action.title.removesuffix("…"), action.id, further.get(action.id))


def _score_every_run(tour, dialog):
    dialog.what.setCurrentText("Every run, compared")
    tour.dialog("Scores", lambda: click(dialog, "Score"))


def _preview_a_set(tour, dialog):
    export_set(tour.person.project, sheet := tour.scratch / "labels.csv", "csv")
    dialog.source.line.setText(str(sheet))
    tour.person.wait(dialog.preview.columns.isVisible)
    tour.see("Import labels: preview", dialog)


def _preview_a_run(tour, dialog):
    response = textract(expense("TOTAL", "9.00"), expense("RECEIVER_NAME", "Corner Bakery"))
    answers = saved(tour.scratch / "answers", {f"{tour.person.label_editor.document.name}.json": response})
    dialog.source.line.setText(str(answers))
    tour.person.wait(dialog.table.isVisible)
    tour.see("Import a run's answers: preview", dialog)


def outcomes(tour):
    def split(dialog):
        dialog.people.setText("ann, bob")
        tour.dialog("Split: done", lambda: click(dialog, "Split"))

    def merge(dialog):
        dialog.folder.line.setText(str(packages))
        tour.dialog("Merge: done", lambda: click(dialog, "Merge"))

    folder = tour.person.project.folder
    packages = folder.with_name(f"{folder.name}-packages")
    tour.dialog("Split", "split_project", split)
    tour.dialog("Merge", "merge_packages", merge)
    tour.dialog("Backups", "show_backups", lambda each: tour.dialog("Backed up", lambda: click(each, "Back up now")))
    tour.act("tab_Project")
    tour.see("Project")
    tour.dialog("Waiting", Waiting(tour.window, "Saving the schema", lambda _: None).open)


def empty(tour):
    Project.create(folder := tour.scratch / "empty", load_schema("receipt")).close()
    tour.window.open_project(folder)
    for title in TABS:
        tour.act(f"tab_{title}")
        tour.see(f"Empty: {title}")
        if title == "Review":
            tour.tabs("Empty", tour.window.workspace.tab(title).bar, skip=1)
    tour.act("tab_Evaluate")
    tour.dialog("Empty: Setups", "evaluate.setups")
    with pymupdf.open() as pdf:
        pdf.new_page()
        pdf.save(locked := tour.scratch / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="a")
    tour.dialog("Locked PDF", lambda: add_paths(tour.window, [locked]))


def welcome(tour):
    tour.act("close_project")
    tour.see("Welcome")
    tour.dialog("Manual", "manual", partial(_search_the_manual, tour))


def _search_the_manual(tour, viewer):
    viewer.search.setText("line items")
    viewer.results.setCurrentRow(0)
    tour.see("Manual: search", viewer)

"""The demo project: made empty at once, then filled with generated receipts, their truth and two real runs."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from evaluation.runs.running import resume_run, run_reader
from labeler.demo.catalogue import PLANS, DemoDocument
from labeler.demo.generator import Receipt, make_receipt
from projects.adding import NewFile, add_new_files
from projects.project import Project
from projects.store.database import setting_keys
from projects.system.progress import Monitor
from projects.system.workers import Workers
from schema.documents import Document
from schema.errors import Refusal
from schema.labels import Truth
from schema.runs import Setup
from schema.schema_file import load_schema

CHECKER = "generator"
READERS = ("text", "ocr")
_MAKING = "Making the demo's receipts"


def make_demo(folder: str | Path) -> Project:
    """Creates the demo with no documents yet, or reopens an earlier one as it was left."""
    if not Project.exists(folder):
        project = Project.create(folder, load_schema("receipt").but(date_order="MDY"))
        project.database.set_setting(setting_keys.DEMO, 1)
        return project
    project = Project.open(folder)
    if not is_demo(project):
        project.close()
        raise Refusal(f"{project.folder} holds a project that is not the demo. Choose another folder.")
    return project


def is_demo(project: Project) -> bool:
    return bool(project.database.setting(setting_keys.DEMO))


def finish_demo(project: Project, monitor: Monitor | None = None) -> None:
    """Does whatever is still missing. Safe to repeat, and to cancel."""
    monitor = monitor or Monitor()
    add_receipts(project, monitor)
    for name in READERS:
        run = project.runs.named(name)
        if run is None and project.documents.counts().documents:
            run_reader(project, Setup(reader=name), name, all_documents=True, monitor=monitor)
        elif run and run.state == "incomplete":
            resume_run(project, name, monitor)


def add_receipts(project: Project, monitor: Monitor | None = None) -> None:
    """Adds, in order, the receipts that were never added. One that a person has removed stays away."""
    monitor = monitor or Monitor()
    missing = [
        number
        for number, plan in enumerate(PLANS)
        if not project.database.setting(setting_keys.demo_document(plan.name))
    ]
    if not missing:
        return
    with TemporaryDirectory(prefix="truthdesk-demo-", ignore_cleanup_errors=True) as folder, Workers() as workers:
        for number, task in workers.map(partial(make_receipt, folder=folder), missing, monitor, _MAKING):
            _add(project, PLANS[number], task.result())
    monitor.report(len(PLANS), len(PLANS), _MAKING)


def _add(project: Project, plan: DemoDocument, receipt: Receipt) -> None:
    file = NewFile(receipt.file, tags=receipt.tags, type=receipt.type)
    # A monitor of its own, so that cancelling leaves no document without its labels.
    report = add_new_files(project, [file], Monitor())
    if document := report.documents.get(receipt.file):
        with project.database.transaction():
            if plan.labelled:
                _label(project, document, Truth.model_validate(receipt.truth))
            project.database.set_setting(setting_keys.demo_document(plan.name), 1)
    if report.failed:
        path, reason = report.failed[0]
        raise Refusal(f"The demo's {path.name} could not be added: {reason}")


def _label(project: Project, document: Document, truth: Truth) -> None:
    """Labels a receipt, but for what a person got to first: a label that they touched, or a field that they removed."""
    untouched = set(project.schema.names) - {event.name for event in project.labels.history(document.id)}
    changes = {name: entry.checked_by(CHECKER) for name, entry in truth.entries.items() if name in untouched}
    project.labels.save(document.id, changes, CHECKER, "generate")

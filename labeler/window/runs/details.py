"""A run's whole record. It doesn't keep the person from the window."""

from typing import cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from evaluation.runs.repeats import RepeatChange
from evaluation.runs.run_summary import export_requests
from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.jobs import Job
from labeler.window.kit.widgets import Hint, Text, button
from labeler.window.look.sizes import GAP
from labeler.window.project.exporting import ExportDialog
from labeler.window.runs import pages, record_text
from labeler.window.runs.pages import RequestsPage, RunRecord
from labeler.window.session.host import Host
from labeler.window.session.session import Session
from projects.privacy.contents import Disclosure
from projects.project import Project
from schema.errors import Refusal


class RunDetails(Dialog):
    change_picked = Signal(RepeatChange)

    def __init__(self, parent: QWidget, session: Session, name: str) -> None:
        super().__init__(parent)
        self.resize(900, 640)
        self._session, self._name = session, name
        self._window = cast(Host, parent.window())
        self.record: RunRecord | None = None
        self.requests: RequestsPage | None = None
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setAccessibleName("Details")
        self.notes = Text("Loading…", "muted", wrap=True)
        buttons = Buttons(self)
        self._refresh = button("Refresh", self.load, "Catch up with a run that is still reading")
        self._export = button("Export requests…", self.export, "As JSON Lines, with the raw replies")
        buttons.add(self._refresh, self._export)
        self.lay_out(f"Details of the run “{name}”", "", self.notes, self.tabs, buttons, stretch=self.tabs)
        self.tabs.setFocus()
        self.finished.connect(self.deleteLater)
        self.load()

    def load(self) -> None:
        project, name = self._session.project, self._name
        self._refresh.setEnabled(False)
        job = Job("Details", lambda _: RunRecord.load(project, name), self)
        job.succeeded.connect(self._show)
        job.failed.connect(self._failed)
        job.ended.connect(lambda: self._refresh.setEnabled(True))
        job.start()

    def _failed(self, error: Exception) -> None:
        self.notes.say(str(error), "bad")
        self.notes.show()
        if not isinstance(error, Refusal):
            raise error

    def _show(self, record: RunRecord) -> None:
        self.record = record
        summary = record.summary
        current = self.tabs.currentIndex()
        self.notes.say("\n".join(f"⚠ {note}" for note in summary.notes), "warning")
        self.notes.setVisible(bool(summary.notes))
        self._export.setEnabled(bool(record.requests))
        while page := self.tabs.widget(0):
            self.tabs.removeTab(0)
            page.deleteLater()
        self._add_tabs(record)
        for page in filter(None, map(self.tabs.widget, range(self.tabs.count()))):
            page.setContentsMargins(0, GAP, 0, 0)
        self.tabs.setCurrentIndex(current)

    def _add_tabs(self, record: RunRecord) -> None:
        summary = record.summary
        self.tabs.addTab(pages.facts_page("Setup and versions", record_text.run_facts(summary)), "Setup and versions")
        if summary.prompt:
            self.tabs.addTab(pages.plain_text("Prompt", record_text.prompt_text(summary)), "Prompt")
        self.requests = RequestsPage(self._session.project, record) if record.requests else None
        none = Hint("No requests", "This run has read nothing yet, or its answers were imported.")
        self.tabs.addTab(self.requests or none, f"Requests ({len(record.requests):,})")
        failed = len({name for names in summary.errors.values() for name in names})
        self.tabs.addTab(pages.errors_page(record, self._show_request), f"Errors ({failed:,})")
        if summary.unfinished:
            self.tabs.addTab(pages.unfinished_page(record), f"Unfinished ({len(summary.unfinished):,})")
        if summary.repeats:
            self.tabs.addTab(pages.repeats_page(record, self.change_picked.emit), "Repeats")
        if summary.sweeps:
            self.tabs.addTab(pages.sweeps_page(record), "Sweeps")

    def _show_request(self, name: str) -> None:
        if self.requests and (document := self._session.project.documents.named(name)):
            self.requests.go_to(document.id)
            self.tabs.setCurrentWidget(self.requests)

    def export(self) -> None:
        ExportRequestsDialog(self._window, self._session.project, self._name).open()


class ExportRequestsDialog(ExportDialog):
    def __init__(self, window: Host, project: Project, name: str) -> None:
        super().__init__(window, project, "Export requests", about="Each request and its raw reply, as JSON Lines.")
        self._name = name
        self.leaving.list((Disclosure.NAMES, Disclosure.ANSWERS))
        self.add("Write to", self.out)
        self.suggest(f"{name}-requests", ".jsonl")

    def submit(self) -> None:
        self.write(lambda _: export_requests(self._project, self._name), f"the requests of {self._name}")

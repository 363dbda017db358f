"""Choosing among stored runs, and starting, finishing, cancelling and deleting one."""

from collections.abc import Callable
from itertools import count

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QHBoxLayout, QProgressBar, QWidget

from evaluation.readers.registry import READERS
from evaluation.running import resume_run, run_reader
from labeler.window.jobs import Job
from labeler.window.session import Session
from labeler.window.widgets import Text, button, confirm
from projects.progress import Monitor
from schema.runs import Run, Setup


class RunBar(QWidget):
    changed = Signal()
    """Another run was chosen, or one has moved on."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.run: Run | None = None
        self.job: Job | None = None
        self._wanted: str | None = None
        """The run that the person chose or started. Until then, the newest is shown."""
        self._has_unread = False
        self.runs, self.readers = QComboBox(), QComboBox()
        self.runs.setAccessibleName("Stored run")
        self.runs.setPlaceholderText("none yet")
        self.runs.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.runs.setMinimumContentsLength(16)
        self.runs.activated.connect(self._choose)
        self.readers.setAccessibleName("Reader")
        for number, reader in enumerate(READERS.values()):
            self.readers.addItem(reader.name)
            self.readers.setItemData(number, reader.description, Qt.ItemDataRole.ToolTipRole)
        self.readers.setCurrentText("ocr")  # it reads every type of document
        self.every = QCheckBox("All documents")
        self.every.setToolTip("Also read the documents that have no checked label yet")
        self.start_button = button("Run reader", self.start, "Ctrl+R")
        self.finish_button = button("Finish", self.finish, "Read the documents that this run has not read")
        self.delete_button = button("Delete", self.delete, "Delete this run and its answers")
        self.cancel_button = button("Cancel", self.cancel, "Stop, and keep what has been read")
        self.progress = QProgressBar()
        self.progress.setAccessibleName("Progress of the run")
        self.progress.setFormat("%v of %m read")
        self._idle: tuple[QWidget, ...] = (Text("Reader", "muted"), self.readers, self.every, self.start_button)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        widget: QWidget
        for widget in (Text("Run", "muted"), self.runs, self.finish_button, self.delete_button):
            row.addWidget(widget)
        row.addStretch()
        for widget in (*self._idle, self.progress, self.cancel_button):
            row.addWidget(widget)
        session.job_started.connect(self._follow)
        for job in session.jobs:
            job.ended.connect(self._show_controls)
        self._show_controls()

    def reload(self) -> None:
        runs = list(self._session.project.runs)
        self.run = next((run for run in runs if run.name == self._wanted), runs[-1] if runs else None)
        if [run.name for run in runs] != [self.runs.itemData(at) for at in range(self.runs.count())]:
            self.runs.clear()
            for run in runs:
                self.runs.addItem("", run.name)
        for at, run in enumerate(runs):
            unfinished = "" if run.state == "complete" else f" ({run.finished} of {run.planned} read)"
            self.runs.setItemText(at, run.name + unfinished)
        if not self.runs.view().isVisible():
            self.runs.setCurrentIndex(runs.index(self.run) if self.run else -1)
        self._show_controls()

    def set_unread(self, has_unread: bool) -> None:
        self._has_unread = has_unread
        self._show_controls()

    @property
    def can_finish(self) -> bool:
        """Other work may be reading for this run, and a command stored in a project is never started from here."""
        run = self.run
        if run is None or self._session.jobs or run.setup.reader not in READERS:
            return False
        return run.state == "incomplete" or self._has_unread

    @property
    def can_delete(self) -> bool:
        return self.run is not None and (self.run.state == "complete" or not self._session.jobs)

    def _show_controls(self) -> None:
        for widget in self._idle:
            widget.setVisible(self.job is None)
        self.progress.setVisible(self.job is not None)
        self.cancel_button.setVisible(self.job is not None)
        self.finish_button.setVisible(self.can_finish)
        self.delete_button.setEnabled(self.can_delete)
        self.runs.setEnabled(self.run is not None)

    def _follow(self, job: Job) -> None:
        job.ended.connect(self._show_controls)
        self._show_controls()

    def _choose(self, at: int) -> None:
        self._wanted = self.runs.itemData(at)
        self.changed.emit()

    def start(self) -> None:
        project, reader, every = self._session.project, self.readers.currentText(), self.every.isChecked()
        names = (reader if number == 1 else f"{reader}-{number}" for number in count(1))
        name = next(name for name in names if project.runs.named(name) is None)
        setup = Setup(reader=reader)
        self._work(name, lambda monitor: run_reader(project, setup, name, all_documents=every, monitor=monitor))

    def finish(self) -> None:
        if self.run:
            project, name = self._session.project, self.run.name
            self._work(name, lambda monitor: resume_run(project, name, monitor))

    def _work(self, name: str, work: Callable[[Monitor], object]) -> None:
        self._wanted = name
        self.progress.setRange(0, 0)
        self.job = self._session.start(f"Run {name}", work)
        self.job.progressed.connect(self._progressed)
        self.job.ended.connect(self._ended)
        self._show_controls()

    def _progressed(self, done: int, total: int, doing: str) -> None:
        self.progress.setRange(0, total)
        self.progress.setValue(done)
        self.changed.emit()

    def _ended(self) -> None:
        self.job = None
        self._show_controls()
        self.changed.emit()

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()

    def delete(self) -> None:
        run = self.run
        if run and confirm(self, f"Delete the run {run.name} and its answers? Labels are not touched.", "Delete"):
            self._session.project.runs.delete(run.name)
            self._session.refresh()

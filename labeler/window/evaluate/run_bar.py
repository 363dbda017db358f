"""Choosing among stored runs, and starting, finishing, cancelling and deleting one."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QMenu, QProgressBar, QSizePolicy, QWidget

from evaluation.readers.registry import READERS
from evaluation.runs.repeats import RepeatChange
from evaluation.runs.running import resume_run, run_reader
from evaluation.runs.setups import checked, setup_named
from labeler.window.evaluate.run_facts import RunFacts
from labeler.window.kit.choice import NameDropDown
from labeler.window.kit.jobs import Job
from labeler.window.kit.layouts import Pane
from labeler.window.kit.widgets import Text, button, confirm, menu_button
from labeler.window.look.icons import icon
from labeler.window.look.sizes import GAP, WIDE
from labeler.window.runs.notice import Ids, approved
from labeler.window.runs.options_dialog import NewRunDialog, RunOptions
from labeler.window.session.host import Host
from labeler.window.session.session import Session
from labeler.window.setups.dialog import SetupsDialog
from labeler.window.setups.draft import free_name
from labeler.window.setups.reader_choice import USUAL_READER, needs_setup, not_installed
from projects.store.documents import Filter
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.runs import Run, Setup
from schema.text import clean
from schema.wording import listed


class RunBar(Pane):
    changed = Signal()
    """Another run or repeat was chosen, or a run has moved on."""
    case_wanted = Signal(int, str)
    """With a document's id and a field's name."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.run: Run | None = None
        self.job: Job | None = None
        self.wanted: str | None = None
        """The run that the person chose or started. Until then, the newest is shown."""
        self._has_unread = False
        self._reading = ""
        self.runs = NameDropDown("Run", 24)
        self.repeats = QComboBox()
        self.reader = USUAL_READER
        """The reader or setup that was run last, which the key runs again."""
        self.facts = RunFacts(session)
        self.runs.setPlaceholderText("none yet")
        self.runs.activated.connect(self._choose)
        self.repeats.setAccessibleName("Repeat that the matrix shows")
        self.repeats.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.repeats.activated.connect(self.changed)
        self.finish_button = button("Finish", self.finish, "Read the documents that this run has not read", icon="play")
        self.retry_button = button("Retry the failed", self.retry, "Read only the documents that ended in an error")
        self.cancel_button = button("Cancel", self.cancel, "Stop, and keep what has been read")
        self.more_menu, self.new_menu = QMenu(self), QMenu(self)
        """The panel fills both with its actions."""
        self.more_button = menu_button("This run", self.more_menu, "Its details, exports, and deleting it")
        self.new_button = menu_button("New run", self.new_menu, "Run a reader, or import a system's answers")
        self.new_button.setIcon(icon("plus", on_accent=True))
        self.new_button.setProperty("primary", True)
        self._caption = Text("Run", bold=True)
        self.comparing = Text(bold=True)
        self.comparing.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.comparing.setMinimumHeight(self.runs.sizeHint().height())  # so that the bar keeps its height
        self._compared: list[str] = []
        self.report_button = button(
            "Export a report…", self._report, "These runs' scores in one file", icon="file-output"
        )
        self.progress = QProgressBar()
        self.progress.setAccessibleName("Progress of the run")
        self.progress.setTextVisible(False)
        self.progress.setFixedSize(140, GAP)
        self.doing = Text("", "muted")
        self._lay_out()
        session.job_started.connect(self._follow)
        for job in session.jobs:
            job.ended.connect(self._show_controls)
        self._show_controls()

    def _lay_out(self) -> None:
        self._busy: tuple[QWidget, ...] = (self.doing, self.progress, self.cancel_button)
        row = QHBoxLayout(self)
        row.setContentsMargins(WIDE, GAP, WIDE, GAP)
        row.setSpacing(GAP)
        chosen = (self._caption, self.runs, self.repeats, self.more_button, self.facts)
        buttons = (self.report_button, self.finish_button, self.retry_button)
        for widget in (*chosen, self.comparing, *buttons, *self._busy, self.new_button):
            row.addWidget(widget, 1 if widget in (self.facts, self.comparing) else 0)

    def show_compared(self, names: list[str]) -> None:
        """Names these runs in place of the chosen one, which then has no bearing on what is shown."""
        self._compared = names
        which = listed([f"“{clean(name)}”" for name in names]) if len(names) <= 2 else f"{len(names):,} runs"
        self.comparing.setText(f"Comparing {which}" if names else "")
        self._show_controls()

    def _report(self) -> None:
        cast(Host, self.window()).trigger("export_report")

    @property
    def repeat(self) -> int:
        """The repeat that the matrix shows."""
        return max(self.repeats.currentIndex(), 0) + 1

    def reload(self) -> None:
        runs = list(self._session.project.runs)
        earlier = self.run
        newest = runs[-1] if runs else None
        self.run = next((run for run in runs if run.name == self.wanted), newest)
        self._fill_runs([run.name for run in runs])
        if _started(self.run) != _started(earlier):
            self._fill_repeats()
        self.facts.is_reading = bool(self.job and self.run and self.run.name == self._reading)
        self.facts.show_run(self.run)
        self._show_controls()

    def _fill_runs(self, names: list[str]) -> None:
        if names != [self.runs.itemText(at) for at in range(self.runs.count())]:
            self.runs.clear()
            self.runs.addItems(names)
        if not self.runs.view().isVisible():
            self.runs.setCurrentIndex(names.index(self.run.name) if self.run else -1)

    def _fill_repeats(self) -> None:
        self.repeats.clear()
        if self.run:
            self.repeats.addItems([f"Repeat {at + 1}" for at in range(self.run.repeats)])

    def set_unread(self, has_unread: bool) -> None:
        self._has_unread = has_unread
        self._show_controls()

    @property
    def _can_resume(self) -> bool:
        """Whether more can be read: no other work may be reading for this run, and an imported run has no reader."""
        return self.run is not None and not self._session.jobs and self.run.setup.reader in READERS

    @property
    def can_finish(self) -> bool:
        return bool(self._can_resume and self.run and (self.run.state == "incomplete" or self._has_unread))

    @property
    def can_retry(self) -> bool:
        """Whether it has errors to read again. Those of a sweep are part of what it measured, and stay."""
        run = self.run
        return bool(self._can_resume and run and (run.errors or (run.later_errors and run.repeats > 1)))

    @property
    def can_delete(self) -> bool:
        return self.run is not None and not self.job and (self.run.state == "complete" or not self._session.jobs)

    def _show_controls(self) -> None:
        for widget in self._busy:
            widget.setVisible(self.job is not None)
        self.new_button.setVisible(self.job is None)
        is_one = len(self._compared) < 2
        for widget in (self._caption, self.runs, self.more_button, self.facts):
            widget.setVisible(is_one)
        for widget in (self.comparing, self.report_button):
            widget.setVisible(not is_one)
        self.finish_button.setVisible(is_one and self.can_finish)
        self.retry_button.setVisible(is_one and self.can_retry)
        self.repeats.setVisible(is_one and self.repeats.count() > 1)
        for widget in (self.runs, self.more_button):
            widget.setEnabled(self.run is not None)

    def _follow(self, job: Job) -> None:
        job.ended.connect(self._show_controls)
        self._show_controls()

    def _choose(self, at: int) -> None:
        self.wanted = self.runs.itemText(at)
        self.changed.emit()

    def edit_setups(self) -> None:
        dialog = SetupsDialog(self.window(), self._session, self.reader)

        def take() -> None:
            if dialog.draft:
                self.reader = dialog.draft.name.strip()

        dialog.accepted.connect(take)
        dialog.open()

    def ask_and_start(self) -> None:
        dialog = NewRunDialog(self, self._session, self.reader)
        if dialog.exec() and dialog.options:
            self.reader = dialog.reader
            self._start(dialog.options)

    def start(self) -> None:
        """Runs the last reader again, and asks only if that can't be done."""
        project = self._session.project
        if needs_setup(project, self.reader) or not_installed(project, self.reader):
            self.ask_and_start()
        else:
            self._start(RunOptions(free_name(self.reader, project.runs.names())))

    def _start(self, options: RunOptions) -> None:
        project = self._session.project.whole
        setup = setup_named(project, self.reader)
        wanted = Filter(with_checked_labels=not options.all_documents)
        if self._may_run(setup, lambda: project.documents.ids(wanted), options.passes):
            self._work(options.name, lambda monitor: run_reader(project, setup, **asdict(options), monitor=monitor))

    def finish(self) -> None:
        project = self._session.project.whole
        run = self.run
        if run is None:
            return

        def ids() -> list[int]:
            planned = {*project.runs.unfinished(run.id), *project.runs.readings(run.id)}
            new = set(project.documents.ids(Filter(with_checked_labels=True))) - planned
            return sorted(new.union(*(project.runs.unfinished(run.id, each) for each in run.rounds)))

        if self._may_run(run.setup, ids, len(run.rounds)):
            self._work(run.name, lambda monitor: resume_run(project, run.name, monitor))

    def retry(self) -> None:
        project = self._session.project.whole
        run = self.run
        if run is None:
            return

        def ids() -> list[int]:
            return sorted({each for round in run.rounds[: run.repeats] for each in project.runs.errors(run.id, round)})

        if self._may_run(run.setup, ids, run.repeats):
            self._work(run.name, lambda monitor: resume_run(project, run.name, monitor, failed=True))

    def _may_run(self, setup: Setup, ids: Ids, passes: int) -> bool:
        try:
            return approved(self, self._session.project, checked(setup), ids, passes)
        except Refusal as refusal:
            self._session.refused.emit(str(refusal))
            return False

    def _work(self, name: str, work: Callable[[Monitor], object]) -> None:
        self.wanted = self._reading = name
        self.progress.setRange(0, 0)
        self.doing.setText("Starting…")
        self.job = self._session.start(f"Run {name}", work)
        self.job.progressed.connect(self._progressed)
        self.job.ended.connect(self._ended)
        self._show_controls()
        self.changed.emit()

    def _progressed(self, done: int, total: int, doing: str) -> None:
        self.progress.setRange(0, total)
        self.progress.setValue(done)
        self.doing.setText(f"{doing or 'Reading'}: {done:,} of {total:,}")
        self.changed.emit()

    def _ended(self) -> None:
        self.job = None
        self.facts.is_reading = False
        self.facts.show_run(self.run, has_read=True)
        self._show_controls()
        self.changed.emit()

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()

    def show_details(self) -> None:
        from labeler.window.runs.details import RunDetails

        if self.run:
            details = RunDetails(self, self._session, self.run.name)
            details.change_picked.connect(partial(self._pick_change, self.run.name))
            details.show()

    def _pick_change(self, name: str, change: RepeatChange) -> None:
        self.wanted = name
        self.changed.emit()
        self.case_wanted.emit(change.document_id, change.field)

    def delete(self) -> None:
        run = self.run
        if run and confirm(self, f"Delete the run “{run.name}” and its answers? Labels are not touched.", "Delete"):
            self._session.write(lambda project: project.runs.delete(run.name))


def _started(run: Run | None) -> str | None:
    return run.started if run else None

"""An open project as every view of the window shares it."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer, Signal

from labeler.window.kit.jobs import AT_ONCE, Job
from labeler.window.kit.preferences import Preferences
from labeler.window.session.pictures import Pictures
from labeler.window.session.read_ahead import ReadAhead
from labeler.window.session.suggester import Suggester
from labeler.window.session.words import Words
from projects.covered import CoveredProject
from projects.editing.batch_editor import BatchEditor
from projects.editing.editor import Editor, Step
from projects.project import Project
from projects.review.blind import Pending
from projects.system.progress import Monitor
from schema.documents import Document
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Changes, Place, Truth
from schema.nesting.titles import title_of

_POLL_MS = 1000


@dataclass(frozen=True)
class Remark:
    """Something to show on the page beside the truth, such as a reader's answer."""

    text: str
    places: tuple[Place, ...] = ()
    bad: bool = True
    ours: bool = False
    """We found the places, as the reader gave none."""


class Session(QObject):
    """An open project. Views edit through it and follow its signals, so none needs to know another."""

    labels_changed = Signal(list)
    """With the ids of the documents. Also for changes made by jobs, commands and other windows."""
    documents_changed = Signal()
    schema_changed = Signal()
    runs_changed = Signal()
    job_started = Signal(Job)
    said = Signal(str)
    """A line for the status bar."""
    refused = Signal(str)
    """Something was not done, and the person must know."""
    stepped = Signal(Step)
    """An edit was undone or redone."""
    person_changed = Signal()
    cover_changed = Signal(bool)
    """Other documents are covered now. With whether any of them is newly so."""
    closing = Signal()
    """The last edit is saved, and the project is still open."""
    open_requested = Signal(int, object)
    """Asks for a document, by id, and one of its fields, by name or as a `Slot`, in the Label tab."""

    def __init__(self, project: Project, ask_name: Callable[[], str | None], parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = project = CoveredProject(project)
        """Without the labels of the person's blind sample, so that no view can show one."""
        self.pending = Pending(project)
        project.cover(self.pending.of(Preferences().name))
        self.schema = project.schema
        self.editor = BatchEditor(project)
        self.undoer: Editor = self.editor
        """Whose steps Undo and Redo take. Blind labelling has its own while it is shown."""
        self.pictures = Pictures(project, self)
        self.words = Words(project, self)
        self.suggester = Suggester(project, self.words, self)
        self.suggester.failed.connect(self.said)
        self.labels_changed.connect(self.suggester.teach_soon)
        self.read_ahead = ReadAhead(project, self)
        self.read_ahead.changed.connect(self.refresh)
        self.read_ahead.stopped.connect(self.said)
        self.jobs: list[Job] = []
        self.who = ask_name
        """The name that edits and checks go under, asked for if need be. None if the person won't give one."""
        self._revision = project.database.revision
        self._last_event = project.whole.labels.last_event
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self.refresh)
        self._poll.start()

    @property
    def is_small(self) -> bool:
        """Whether the window's own thread may go through all its documents."""
        return self.project.documents.counts().documents <= AT_ONCE

    def schema_for(self, document: Document | None, truth: Truth) -> Schema:
        """Returns the schema of a document's class in its locale: the one to read its page and typed text with."""
        schema = truth.own_schema(self.schema)
        return schema.in_locale(self.words.locale(document)) if document else schema

    def edit(self, document_id: int, seen: Truth, make: Callable[[str], Changes], action: str) -> bool:
        """Saves, as one undo step, the changes that `make` gives for the person's name. False if nothing was saved."""
        return self._edit(lambda who: self.editor.apply(document_id, seen, make(who), who, action))

    def act(self, write: Callable[[str], object]) -> bool:
        """Runs a write that takes the person's name, and tells the views. False if nothing was saved."""
        done = self._edit(write)
        self.refresh()
        return done

    def write(self, change: Callable[[Project], object]) -> bool:
        """Makes a change to anything but labels. False if it was refused."""
        try:
            change(self.project)
        except Refusal as refusal:
            self.refused.emit(str(refusal))
            self.refresh()
            return False
        self.refresh()
        return True

    def undo(self) -> None:
        if self.undoer.can_undo:
            self._edit(lambda who: self._announce_step(self.undoer.undo(who), "Undone"))

    def redo(self) -> None:
        if self.undoer.can_redo:
            self._edit(lambda who: self._announce_step(self.undoer.redo(who), "Redone"))

    def _announce_step(self, step: Step, verb: str) -> None:
        self.stepped.emit(step)
        self.said.emit(f"{verb}: {step.action} ({', '.join(map(title_of, step.after))})")

    def _edit(self, write: Callable[[str], object]) -> bool:
        if not (who := self.who()):
            return False
        mark = self.project.whole.labels.last_event
        try:
            write(who)
        except Refusal as refusal:
            self.refresh()
            self.refused.emit(str(refusal))
            return False
        if self.project.database.revision == self._revision + 1 and self.project.whole.labels.last_event != mark:
            self._revision += 1  # only this edit, so there is nothing else to look for
        self._follow_sample()
        self._announce_labels()
        return True

    def refresh(self) -> None:
        """Tells the views of whatever has changed in the database. Call it after writing to the project directly."""
        if self.project.database.is_replaced:  # its ids may mean other documents, and it is about to be opened again
            return
        if (revision := self.project.database.revision) == self._revision:
            self._follow_sample()  # another window may have changed the name
            return
        self._revision = revision
        if (schema := self.project.schema) != self.schema:
            self.schema = schema
            self.editor.forget()
            self.schema_changed.emit()
        self._follow_sample()
        self.documents_changed.emit()
        self._announce_labels()
        self.runs_changed.emit()

    def change_person(self) -> None:
        """Tells the views that the preferences have another name."""
        self._follow_sample()
        self.person_changed.emit()

    def _follow_sample(self) -> None:
        before, now = self.project.covered, self.pending.of(Preferences().name)
        if now != before:
            self.project.cover(now)
            self.cover_changed.emit(not now <= before)
            self.documents_changed.emit()
            self.suggester.start_over()

    def _announce_labels(self) -> None:
        mark, self._last_event = self._last_event, self.project.whole.labels.last_event
        if mark != self._last_event:
            self.labels_changed.emit(self.project.whole.labels.changed_since(mark))

    def start(self, title: str, work: Callable[[Monitor], object], then: Callable[..., object] | None = None) -> Job:
        """Runs long work in a thread, with progress and Cancel in the status bar. `then` gets its result."""
        job = Job(title, work, self)
        job.succeeded.connect(self.refresh)
        if then:
            job.succeeded.connect(then)
        job.failed.connect(self._job_failed)
        job.ended.connect(lambda: self._job_ended(job))
        self.jobs.append(job)
        self.job_started.emit(job)
        job.start()
        return job

    def _job_failed(self, error: Exception) -> None:
        if not isinstance(error, Refusal):
            raise error
        self.refused.emit(str(error))

    def _job_ended(self, job: Job) -> None:
        self.jobs.remove(job)
        self.refresh()

    def close(self) -> None:
        self._poll.stop()
        self.closing.emit()
        self.blockSignals(True)
        for job in self.jobs:
            job.blockSignals(True)
            job.cancel()
        for job in self.jobs:
            job.wait(3)
        self.read_ahead.close()
        self.suggester.close()
        self.pictures.close()
        self.words.close()
        self.project.close()

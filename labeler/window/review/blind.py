"""Labelling a random sample with the ordinary page and keys, but with no labels, suggestions or warnings."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSpinBox, QStackedWidget, QWidget

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.kit.actions import Action, bind
from labeler.window.kit.jobs import JobsInTurn
from labeler.window.kit.layouts import fill, row
from labeler.window.kit.preferences import Preferences
from labeler.window.kit.waiting import wait_for
from labeler.window.kit.widgets import Hint, Text, button
from labeler.window.labelling.document_actions import BLIND_ACTIONS
from labeler.window.labelling.document_view import DocumentView
from labeler.window.session.session import Session
from projects.editing.editor import Editor, Step
from projects.review import blind
from projects.review.blind import BlindDrafts, Draw, SamplePlan
from projects.system.progress import Cancelled
from schema.documents import Document
from schema.labels import Changes, Slot, Truth
from schema.wording import plural

USUAL_SIZE = 30
_EXPLAINED = (
    "You label a random sample of the documents that others have checked, without seeing their labels or any"
    " suggestion. That shows how often the labels are wrong. Choose a size, then Draw the sample."
)

ACTIONS = (
    Action("next_document", "Next document of the sample", "Go", lambda view: view.step(1), ("D",)),
    Action("previous_document", "Previous document of the sample", "Go", lambda view: view.step(-1), ("A",)),
)


class BlindLabelEditor(LabelEditor):
    """Edits the person's drafts, and never reads the project's labels."""

    finish_verb = "hand in"

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(session, parent)
        self.work_for("")
        session.schema_changed.connect(lambda: self.editor.forget())

    def work_for(self, who: str) -> None:
        self.who = who
        self._drafts = BlindDrafts(self.session.project, who)
        self.editor = Editor(self.session.project, self._drafts)

    def _stored(self, document: Document) -> Truth:
        return self._drafts.get(document.id)

    def _store(self, document: Document, make: Callable[[str], Changes], action: str) -> bool:
        seen = self.labels.truth
        # The session then tells every editor to reload.
        return self.session.act(lambda _: self.editor.apply(document.id, seen, make(self.who), self.who, action))

    def _rejected(self) -> dict[Slot, str]:
        return {}

    def _find_warnings(self) -> dict[Slot, str]:
        return {}


class BlindView(QWidget):
    hints_changed = Signal()
    actions_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.done: list[int] = []
        self.to_do: list[int] = []
        self.eligible: int | None = None
        """How many documents the sample is drawn from, once they are counted."""
        self._counting = JobsInTurn(self)
        self.label_editor = BlindLabelEditor(session, self)
        self.view = DocumentView(session, BLIND_ACTIONS, label_editor=self.label_editor)
        self.progress = Text()
        self.hint = Hint("", "")
        self._body = QStackedWidget()
        self.size_box = QSpinBox(minimum=1, maximum=100_000)
        self.seed_box = QSpinBox(maximum=999_999)
        for box, name in ((self.size_box, "Documents in the sample"), (self.seed_box, "Seed")):
            box.setAccessibleName(name)
        self.draw = button("Draw the sample", self._draw, "A larger size adds to the sample. Nothing is lost.")
        self.draw.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._body.addWidget(self.hint)
        self._body.addWidget(self.view)
        bar = row(self.progress, None, Text("Documents"), self.size_box, Text("Seed"), self.seed_box, self.draw)
        fill(self, bar, self._body, stretch=self._body)
        bind(ACTIONS, self)
        self.view.hints_changed.connect(self.hints_changed)
        self._body.currentChanged.connect(self.actions_changed)
        self.label_editor.finished.connect(self._hand_in)
        session.person_changed.connect(self._start_if_shown)
        session.stepped.connect(self._show_step)

    @property
    def key_hints(self) -> str:
        if self.label_editor.document is None:
            return ""
        if self.label_editor.slot and not self.label_editor.labels.first_open(self.label_editor.labels.slots):
            return "Enter: hand in, which can't be undone     A, D: other documents of the sample     ?: keys"
        return self.view.key_hints

    def showEvent(self, event: QShowEvent) -> None:
        self._start_if_shown()

    def hideEvent(self, event: QHideEvent) -> None:
        self._session.undoer = self._session.editor

    def _start_if_shown(self) -> None:
        if not self.isVisible():
            return
        if (who := Preferences().name) != self.label_editor.who:
            self.view.clear()
            self.label_editor.work_for(who)
            self.eligible = None
        self._session.undoer = self.label_editor.editor
        plan = blind.plan_of(self._session.project, who)
        self.size_box.setValue(plan.size or USUAL_SIZE)
        self.seed_box.setValue(plan.seed)
        self._follow_sample()

    def _draw(self) -> None:
        plan = SamplePlan(self.size_box.value(), self.seed_box.value())
        session = self._session

        def draw(who: str) -> None:
            session.pending.adopt(wait_for(self, "Drawing the sample", lambda: Draw(session.project.whole, who, plan)))

        with suppress(Cancelled):
            if session.act(draw):
                self._start_if_shown()

    def _follow_sample(self) -> None:
        draw = self._session.pending.draw(self.label_editor.who)
        self.done, self.to_do = draw.done, draw.to_do
        if not self.to_do:
            self.view.clear()
        elif not (self.label_editor.document and self.label_editor.document.id in self.to_do):
            self._open(self.to_do[0])
        self._body.setCurrentWidget(self.view if self.to_do else self.hint)
        self.setFocusProxy(self.view if self.to_do else self.draw)
        self.setFocus()
        self._count()
        self._counting.run(lambda _: draw.count_eligible(), self._counted, at_once=self._session.is_small)

    def _counted(self, eligible: int) -> None:
        self.eligible = eligible
        self._count()

    def _explain(self) -> None:
        if self.done:
            title = "The sample is done"
            text = "Settle what differs under Disagreements, then see Agreement."
        elif self.eligible != 0:
            title = "Label a sample blind"
            text = _EXPLAINED
        else:
            title = "Nothing for you to label blind"
            text = "It takes documents that someone else has checked, and that you have neither edited nor checked."
        self.hint.say(title, text)

    def _count(self) -> None:
        done, size = len(self.done), len(self.done) + len(self.to_do)
        name = f" Now: {self.label_editor.document.name}" if self.label_editor.document else ""
        drawn = f"{done:,} of {size:,} handed in" if size else ""
        if self.eligible is None:
            self.progress.say(f"{drawn or 'Counting the documents that you may label blind'}.{name}")
        else:
            source = f"{plural(self.eligible, 'document')} that you may label blind"
            self.progress.say(f"{drawn}, from {source}.{name}" if size else f"{source}.")
        self._explain()

    def _open(self, document_id: int) -> None:
        self.view.open(document_id)
        later = self.to_do[self.to_do.index(document_id) + 1 :]
        self.label_editor.look_ahead(self._session.project.documents.many(later[:5]))
        self._count()

    def step(self, by: int) -> None:
        document, to_do = self.label_editor.document, self.to_do
        if document and document.id in to_do:
            self._open(to_do[(to_do.index(document.id) + by) % len(to_do)])

    def _hand_in(self) -> None:
        if (document := self.label_editor.document) is None:
            return

        def hand_in(_: str) -> None:
            blind.hand_in(self._session.project, document.id, self.label_editor.who, self._session.pending)
            self.label_editor.editor.forget()
            # How it compared would colour the next document's labels.
            self._session.said.emit(f"Handed in {document.name}.")

        self._session.act(hand_in)
        self._follow_sample()
        self.label_editor.target_changed.emit()

    def _show_step(self, step: Step) -> None:
        if self.isVisible() and step.document_id in self.to_do:
            if not (self.label_editor.document and self.label_editor.document.id == step.document_id):
                self._open(step.document_id)
            self.label_editor.reload()
            self.label_editor.select_change(step)

"""Labelling a random sample with the ordinary page and keys, but with no labels, suggestions or warnings."""

from collections.abc import Callable
from contextlib import suppress
from typing import cast

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QSpinBox, QStackedWidget, QWidget

from labeler.window.by_field.task_bar import NothingToJudge, TaskBar
from labeler.window.editor.label_editor import LabelEditor
from labeler.window.kit.actions import Action, bind, bound_action
from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.jobs import JobsInTurn
from labeler.window.kit.layouts import fill, row
from labeler.window.kit.preferences import Preferences
from labeler.window.kit.waiting import wait_for
from labeler.window.kit.widgets import Text, button, confirm, tool_button
from labeler.window.labelling.document_actions import BLIND_ACTIONS
from labeler.window.labelling.document_view import DocumentView
from labeler.window.review.next_steps import change_person, go_to
from labeler.window.session.session import Session
from projects.editing.editor import Editor, Step
from projects.review import blind
from projects.review.blind import BlindDrafts, Draw, SamplePlan
from projects.system.progress import Cancelled
from schema.documents import Document
from schema.labels import Changes, Slot, Truth
from schema.wording import plural

USUAL_SIZE = 30
_ENLARGED_BY = 10
_EXPLAINED = (
    "You label a random sample of the documents that others have checked, without seeing their labels or any"
    " suggestion. That shows how often the labels are wrong. Until you hand a document in, every tab"
    " hides its labels from you."
)

ACTIONS = (
    Action(
        "next_document", "Next document of the sample", "Go", lambda view: view.step(1), ("D",), icon="chevron-right"
    ),
    Action(
        "previous_document",
        "Previous document of the sample",
        "Go",
        lambda view: view.step(-1),
        ("A",),
        icon="chevron-left",
    ),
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
    view_wanted = Signal(str)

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
        self.bar = TaskBar("Label this document without seeing its labels")
        self.progress = self.bar.count
        self.hint = NothingToJudge("eye-off")
        self._body = QStackedWidget()
        self._body.addWidget(self.hint)
        self._body.addWidget(self.view)
        bind(ACTIONS, self)
        self._lay_out()
        self.view.hints_changed.connect(self.hints_changed)
        self._body.currentChanged.connect(self.actions_changed)
        self.label_editor.finished.connect(self._hand_in)
        session.person_changed.connect(self._start_if_shown)
        session.stepped.connect(self._show_step)

    def _lay_out(self) -> None:
        self.size_box = QSpinBox(minimum=1, maximum=100_000)
        self.size_box.setAccessibleName("Documents in the sample")
        self.seed_box = QSpinBox(maximum=999_999)
        self.seed_box.setAccessibleName("Number of the draw")
        self.seed_box.setToolTip("Another number draws other documents, and the same number the same ones.")
        self._plan = row(Text("Documents"), self.size_box, Text("Draw no."), self.seed_box)
        tip = "A larger size adds to the sample. Nothing is lost."
        self.draw = button("Draw the sample", self._draw, primary=True)
        self._enlarge, redraw = (
            button("Enlarge the sample", self._draw, tip),
            button("Change the sample…", self._change, tip),
        )
        end = button("End the sample…", self._end, "Stops with the documents that you have handed in")
        for each in (self.draw, self._enlarge, redraw, end):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._drawing = row(None, self._plan, self.draw, self._enlarge, None)
        self.hint.column.insertWidget(self.hint.column.count() - 1, self._drawing)
        steps = (
            tool_button("", bound_action(self, name), flat=True) for name in ("previous_document", "next_document")
        )
        self.bar.lead_with(*steps)
        self.bar.add(redraw, end)
        fill(self, self.bar, self._body, stretch=self._body).setSpacing(0)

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
        self._adopt(SamplePlan(self.size_box.value(), self.seed_box.value()))

    def _change(self) -> None:
        """Asks with the boxes that drew the sample, which return to their place afterwards."""
        dialog, home = Dialog(self), cast(QBoxLayout, self._drawing.layout())
        about = "A larger number of documents adds to the sample. What you have labelled is kept."
        dialog.lay_out("Change the sample", about, self._plan, Buttons(dialog, "Change the sample"))
        is_changed = dialog.exec()
        home.insertWidget(1, self._plan)
        dialog.deleteLater()
        if is_changed:
            self._draw()
        else:
            self._start_if_shown()

    def _end(self) -> None:
        question = (
            f"End the sample, with {plural(len(self.to_do), 'document')} not handed in? Their labels will show again,"
            " so they may no longer be blind to you if you draw them later."
        )
        if confirm(self, question, "End the sample"):
            self._adopt(SamplePlan(len(self.done), self.seed_box.value()))

    def _adopt(self, plan: SamplePlan) -> None:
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
            if self.done:  # so that Enlarge adds some
                self.size_box.setValue(len(self.done) + _ENLARGED_BY)
        elif not (self.label_editor.document and self.label_editor.document.id in self.to_do):
            self._open(self.to_do[0])
        self._body.setCurrentWidget(self.view if self.to_do else self.hint)
        self.bar.setVisible(bool(self.to_do))
        self.setFocusProxy(self.view if self.to_do else self.hint)
        self.setFocus()
        self._count()
        self._counting.run(lambda _: draw.count_eligible(), self._counted, at_once=self._session.is_small)

    def _counted(self, eligible: int) -> None:
        self.eligible = eligible
        if eligible and not (self.done or self.to_do):
            self.size_box.setValue(min(self.size_box.value(), eligible))
        self._count()

    def _explain(self) -> None:
        who = self.label_editor.who
        can_draw = self.eligible != 0 or not who
        if self.done:
            text = f"You handed in {plural(len(self.done), 'document')}. Next, settle the labels that differ."
            steps = go_to(self, "Disagreements"), go_to(self, "Agreement")
            self.hint.explain("The sample is done", text, *steps, done=True)
        elif can_draw:
            among = f" There are {self.eligible:,} to draw from." if self.eligible and self.eligible > 1 else ""
            self.hint.explain("Label a sample blind", _EXPLAINED + among)
        else:
            text = f"You are {who}. It takes documents that someone else has checked, and that you have not worked on."
            self.hint.explain("Nothing for you to label blind", text, change_person(self, who))
        self.draw.setVisible(not self.done)
        self._enlarge.setVisible(bool(self.done))
        self._drawing.setVisible(can_draw)

    def _count(self) -> None:
        done, size = len(self.done), len(self.done) + len(self.to_do)
        name = f" Now: {self.label_editor.document.name}" if self.label_editor.document else ""
        drawn = f"{done:,} of {size:,} handed in" if size else ""
        if self.eligible is None:
            self.progress.setText(f"{drawn or 'Counting the documents that you may label blind'}.{name}")
        else:
            source = f"{plural(self.eligible, 'document')} that you may label blind"
            self.progress.setText(f"{drawn}, from {source}.{name}" if size else f"{source}.")
        self.bar.show_progress(done, size)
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

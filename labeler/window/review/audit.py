"""The Suspects view: the labels that are most likely to be wrong, to keep or correct."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QSplitter,
    QStackedWidget,
    QToolButton,
    QWidget,
)

from labeler.window.by_field.task_bar import NothingToJudge, TaskBar, offer_on_right_click
from labeler.window.editor.looks import absence_rule, provenance, value_text
from labeler.window.editor.value_box import ValueBox
from labeler.window.kit.actions import Action, bind, bound_action
from labeler.window.kit.details import Details, breakable
from labeler.window.kit.jobs import Job
from labeler.window.kit.layouts import Pane, fill, row
from labeler.window.kit.widgets import Text, announce, set_primary, tool_button
from labeler.window.look.sizes import WIDE
from labeler.window.notes.label_notes import LabelNotes
from labeler.window.review.audit_list import SuspectList, SuspectState, suspect_title
from labeler.window.review.next_steps import go_to
from labeler.window.review.suspect_page import SuspectPage
from labeler.window.session.session import Session
from projects.editing.editor import Step
from projects.review.audit import mending
from projects.review.audit.evidence.clues import label_at
from projects.review.audit.ranking import Audit, audit_project
from projects.review.audit.suspects import Suspect
from projects.store.kept import KeptLabels
from schema.errors import Refusal
from schema.labels import Changes, Truth
from schema.normalise import normalise

_MOST_UNASKED = 5000
"""In a project of more documents, the audit waits to be asked for."""
_QUESTION = "Is this label right?"


def _is_not_typing(view: "AuditView") -> bool:
    return bool(view.list.suspects) and not view.typing


def _action(id: str, title: str, menu: str, run: Callable[["AuditView"], object], *keys: str, icon: str = "") -> Action:
    return Action(f"audit_{id}", title, menu, run, keys, 0, _is_not_typing, icon)


_VERDICTS = (
    _action("keep", "Keep the label, or take that back", "Review", lambda v: v.keep(), "K", icon="check"),
    _action("mend", "Take the suggestion", "Review", lambda v: v.mend(), "M", icon="sparkles"),
    _action("absent", "Mark as not printed", "Review", lambda v: v.mark_absent(), "N", icon="ban"),
)
_OTHER_ACTIONS = (
    _action("type", "Type the value", "Review", lambda v: v.start_typing(), "E", "F2", icon="pencil"),
    _action("open", "Open in the Label tab", "Review", lambda v: v.open_page(), "O", icon="external-link"),
    _action("next", "Next suspect", "Go", lambda v: v.move_by(1), "Down", "D"),
    _action("previous", "Previous suspect", "Go", lambda v: v.move_by(-1), "Up", "A"),
    _action("next_screen", "Next screen", "Go", lambda v: v.move_by(v.list.rows), "PgDown"),
    _action("previous_screen", "Previous screen", "Go", lambda v: v.move_by(-v.list.rows), "PgUp"),
    _action("first", "First suspect", "Go", lambda v: v.list.select(0), "Home"),
    _action("last", "Last suspect", "Go", lambda v: v.list.select(len(v.list.suspects)), "End"),
    Action("audit_stop", "Stop typing", "Review", lambda v: v.stop_typing(), ("Esc",), 1, lambda v: bool(v.typing)),
    Action(
        "audit_again", "Look for suspect labels again", "Review", lambda v: v.audit(), ("F5",), 1, icon="refresh-cw"
    ),
)


class AuditView(QWidget):
    hints_changed = Signal()
    view_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._kept = KeptLabels(session.project.database)
        self._say = session.said.emit
        self._job: Job | None = None
        self._revision = -1
        """Of the database, when the last audit began."""
        self._just_kept: list[Suspect] = []
        """Since the last edit. Undo takes these back first."""
        self.result: Audit | None = None
        self.typing: Suspect | None = None
        self.list: SuspectList = SuspectList(session, self._state_of)
        self._settled: set[int] = set()
        """The places in the list of those that were kept or corrected since it was made."""
        self.empty = NothingToJudge("search-check")
        splitter = QSplitter(childrenCollapsible=False)
        splitter.setObjectName("suspects_splitter")
        splitter.addWidget(self.list)
        splitter.addWidget(self._side())
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([840, 510])
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(splitter)
        bind(_VERDICTS, self, repeat=False)  # a key held down has looked at nothing
        bind(_OTHER_ACTIONS, self)
        fill(self, self._bar(), self._stack, stretch=self._stack).setSpacing(0)
        offer_on_right_click(
            self.list, self, ("audit_keep", "audit_mend", "audit_type", "audit_absent"), ("audit_open",)
        )
        self.setFocusProxy(self.empty)
        self.list.changed.connect(self._show_current)
        self.list.double_clicked.connect(self.open_page)
        session.labels_changed.connect(self._labels_changed)
        session.schema_changed.connect(self._schema_changed)
        session.stepped.connect(self._show_step)

    def _bar(self) -> TaskBar:
        self.bar = TaskBar(_QUESTION)
        self.count, self.show_kept = self.bar.count, QCheckBox("Show those kept")
        self.show_kept.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.show_kept.toggled.connect(lambda: self._relist())

        def answer(caption: str, name: str, *, primary: bool = False) -> QToolButton:
            return tool_button(caption, bound_action(self, f"audit_{name}"), primary=primary)

        self._mend, self._again = (
            answer("Take the suggestion", "mend", primary=True),
            answer("Look again", "again", primary=True),
        )
        self._keep = answer("Keep it", "keep")
        self._answers = row(
            answer("Open", "open"),
            answer("Not printed", "absent"),
            answer("Type", "type"),
            self._mend,
            self._keep,
            self._again,
        )
        self.bar.add(self.show_kept, tool_button("", bound_action(self, "audit_again"), flat=True), self._answers)
        return self.bar

    def _side(self) -> QWidget:
        self.page, self.box = SuspectPage(self._session), ValueBox()
        self.box.returnPressed.connect(self._take_typed)
        self.value, self.proposal = Text(wrap=True, size="large"), Text(tone="suggested", wrap=True, size="large")
        self.details, self.notes = Text(wrap=True), LabelNotes(self._session)
        self._title, self._origin = Text(bold=True, wrap=True), Text(tone="muted", wrap=True, size="small")
        side = Pane()
        words = Details(self._title, self.value, self._origin, self.proposal, self.details, self.notes, least_lines=7)
        fill(side, self.box, words, self.page, stretch=self.page).setContentsMargins(WIDE, WIDE, WIDE, WIDE)
        self.box.hide()
        return side

    @property
    def key_hints(self) -> str:
        if self.typing:
            return "Enter: save and check the value     Esc: leave it as it was"
        if (suspect := self._current) is None:
            return ""
        state = self._state_of(suspect)
        mend = "M: take the suggestion     " if state.proposal else "M: use the reading     " if state.reading else ""
        return f"K: keep     {mend}E: type     N: not printed     O: open     ?: keys"

    def showEvent(self, event: QShowEvent) -> None:
        if event.spontaneous():
            return
        if self._is_big:
            self._show_list()
        elif self._revision != self._session.project.database.revision:
            self.audit()

    @property
    def _is_big(self) -> bool:
        return self._session.project.documents.counts().documents > _MOST_UNASKED

    def audit(self) -> None:
        if self._job:
            return
        self._revision = self._session.project.database.revision
        work = partial(audit_project, self._session.project)
        self._job = self._session.start("Looking for suspect labels", work, self._audited)
        self._job.ended.connect(self._ended)
        self._show_list()

    def _audited(self, result: Audit) -> None:
        self.result = result
        self._relist()

    def _ended(self) -> None:
        self._job = None
        self._show_list()

    def _schema_changed(self) -> None:
        self.result = None
        self._relist()
        if self.isVisible() and not self._is_big:
            self.audit()

    def _relist(self) -> None:
        before = self._current
        found = self.result.suspects(kept=True) if self.result else []
        if not self.show_kept.isChecked():
            is_kept = self._kept.lookup()
            found = [each for each in found if not is_kept(each.document.id, each.slot, each.label)]
        self.list.suspects = found
        self._settled.clear()
        at = self._index_of(before) if before else None
        self.list.select(at if at is not None else self._first_open_after(before))
        self._show_list()

    def _index_of(self, suspect: Suspect) -> int | None:
        spot = suspect.document.id, suspect.slot
        return next((at for at, each in enumerate(self.list.suspects) if (each.document.id, each.slot) == spot), None)

    def _first_open_after(self, gone: Suspect | None) -> int:
        return sum(each.score > gone.score for each in self.list.suspects) if gone else 0

    def _show_list(self) -> None:
        had_focus, listed = self.hasFocus(), bool(self.list.suspects)
        self._stack.setCurrentIndex(listed)
        self.setFocusProxy(self.list if listed else self.empty)
        if had_focus:
            self.setFocus()
        self._explain()
        self._show_current()

    def _explain(self) -> None:
        explain, look = self.empty.explain, ("Look for suspect labels", self.audit)
        if self._job:
            explain("Looking for suspect labels…", "Pages that were never read take a second or so each.")
        elif self.result is None and self._is_big:
            explain("Press F5 to look for suspect labels", "The first time, it reads every labelled page.", look)
        elif self.result is None:
            explain("The search was stopped", "It goes on from where it was.", look)
        elif self._session.project.covered:
            explain("No label outside your blind sample looks wrong", "Hand in the sample under Blind to see the rest.")
        elif not self.result.totals.labels:
            explain("There are no labels to look at yet", "Make some in the Label tab, or import a labelled set.")
        else:
            text = (
                "Each field and table cell was held against its page, its document's sums and the other documents."
                " That can miss a mistake: a second person finds more, and so does running another reader in the"
                " Evaluate tab."
            )
            explain("No label looks wrong", text, go_to(self, "Second check"), done=True)

    @property
    def _current(self) -> Suspect | None:
        return self.list.suspects[self.list.index] if self.list.suspects else None

    def _state_of(self, suspect: Suspect) -> SuspectState:
        label = label_at(self._session.project.labels.get(suspect.document.id), suspect.slot)
        return SuspectState(
            suspect, label, label is not None and self._kept.has(suspect.document.id, suspect.slot, label)
        )

    def _show_current(self) -> None:
        suspect = self._current
        if self.typing and not (suspect and self._index_of(self.typing) == self.list.index):
            self.stop_typing()
        self.count.setText(self._count_text())
        self._answers.setVisible(suspect is not None)
        self.bar.question.setVisible(suspect is not None)
        self.hints_changed.emit()
        self._show_progress()
        if suspect is None:
            self.page.show_page(None)
            return
        state = self._state_of(suspect)
        self.page.show_state(state)
        self.value.setText(breakable(value_text(state.label)))
        self.proposal.setText(breakable(state.proposal))
        self.proposal.setVisible(bool(state.proposal))
        self._offer_answers(state)
        self._title.setText(breakable(suspect_title(suspect)))
        self._origin.setText(provenance(state.label) if state.label else "")
        reasons = () if state.changed else suspect.titled_reasons
        self.details.setText(breakable("\n".join(f"• {reason}" for reason in reasons)))
        self.notes.show_notes(suspect.document.id, suspect.slot.name)
        announce(self.list, self.list.card)

    def _offer_answers(self, state: SuspectState) -> None:
        """Makes the likelier answer the primary one. A reading that is no suggestion is only offered to type over."""
        is_open = self._again.isHidden()
        self._mend.setText("Take the suggestion" if state.proposal else "Use the reading…")
        self._mend.setVisible(is_open)
        self._mend.setEnabled(bool(state.proposal or state.reading))
        set_primary(self._mend, bool(state.proposal))
        set_primary(self._keep, is_open and not state.proposal)

    def _show_progress(self) -> None:
        listed = self.list.suspects
        self.bar.show_progress(len(self._settled), len(listed))
        is_through = bool(listed) and len(self._settled) == len(listed)
        self.bar.question.setText("You have been through them all" if is_through else _QUESTION)
        self._again.setVisible(is_through)

    def _count_text(self) -> str:
        parts = []
        if self.result:
            if listed := len(self.list.suspects):
                parts.append(f"Suspect {self.list.index + 1:,} of {listed:,}.")
            if self.result.totals.unread:
                parts.append(f"Documents that could not be read: {len(self.result.totals.unread):,}.")
        if self._job:
            parts.append("Looking again…")
        return " ".join(parts)

    def _labels_changed(self) -> None:
        self._just_kept.clear()
        if self.isVisible():
            self.list.select(self.list.index)

    def _show_step(self, step: Step) -> None:
        def is_touched(each: Suspect) -> bool:
            before, after = (label_at(Truth().changed(side), each.slot) for side in (step.before, step.after))
            return each.document.id == step.document_id and before != after

        for at, suspect in enumerate(self.list.suspects):
            if is_touched(suspect):
                self._count_in(at, self._state_of(suspect).changed)
                self.list.select(at)
                return

    def _count_in(self, at: int, is_settled: bool) -> None:
        self._settled = self._settled | {at} if is_settled else self._settled - {at}

    def move_by(self, by: int) -> None:
        self.list.select(self.list.index + by)

    def _move_on(self) -> None:
        is_last = self.list.index == len(self.list.suspects) - 1
        self._say("That was the last. F5 lists what is left." if is_last else "")
        self._count_in(self.list.index, True)
        self.move_by(1)

    def _shown(self) -> SuspectState | None:
        """Returns the current suspect, if the person has had it before their eyes."""
        if (suspect := self._current) is None:
            return None
        if self.list.card is None:
            self.move_by(0)
            self._say("The current suspect was out of view, so nothing was changed. Here it is.")
        elif not self.list.card.seen or not (self.list.card.crop.places or self.page.painted):
            self._say("Its picture isn't there yet, so nothing was changed. O opens the page.")
        elif (state := self._state_of(suspect)).label is None:
            self._say("That label was removed. F5 lists what is left.")
        else:
            return state
        return None

    def keep(self) -> None:
        state = self._shown()
        if state is None or state.label is None:
            return
        suspect, label = state.suspect, state.label
        if state.kept and not state.changed:
            self._take_back(suspect)
            return
        self._session.write(lambda _: self._kept.add(suspect.document.id, suspect.slot, label))
        self._just_kept.append(suspect)
        self._move_on()

    def _take_back(self, suspect: Suspect) -> None:
        self._session.write(lambda _: self._kept.remove(suspect.document.id, suspect.slot))
        self._just_kept = [each for each in self._just_kept if each is not suspect]
        if self._index_of(suspect) is None:
            self._relist()
        at = self._index_of(suspect) or 0
        self._count_in(at, False)
        self.list.select(at)
        self._say(f"No longer kept: {suspect_title(suspect)}")

    def event(self, event: QEvent) -> bool:
        """Lets Undo take back a keep. Keeping edits no label, so the session's undo would reach past it."""
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Undo) and self._just_kept:
            if event.type() == QEvent.Type.KeyPress:
                self._take_back(self._just_kept[-1])
            event.accept()
            return True
        return super().event(event)

    def mend(self) -> None:
        if not (state := self._shown()):
            return
        if state.proposal and state.suspect.proposed:
            self._save(state, state.suspect.proposed.value)
        else:
            self.start_typing(state.reading)

    def mark_absent(self) -> None:
        if not (state := self._shown()):
            return
        if "not_printed" in (field := state.suspect.field).absent:
            self._save(state, None)
        else:
            self._say(f"{absence_rule(field)} O opens the page.")

    def start_typing(self, text: str = "") -> None:
        if (state := self._shown()) and state.label:
            self.typing = state.suspect
            self.box.setText(text or state.label.value or "")
            self._answers.setEnabled(False)
            self.box.show()
            self.box.setFocus()
            self.box.selectAll()
            self.hints_changed.emit()

    def stop_typing(self) -> None:
        if self.box.hasFocus():
            self.list.setFocus()
        self.typing = None
        self._answers.setEnabled(True)
        self.box.hide()
        self.hints_changed.emit()

    def _take_typed(self) -> None:
        if not (state := self._shown()):
            return
        if normalise(self._session.schema, state.suspect.field, self.box.text()).text:
            self._save(state, self.box.text())
        else:
            self._say("Type the value, or press Esc and then N if it is not printed.")

    def _save(self, state: SuspectState, text: str | None) -> None:
        suspect, session = state.suspect, self._session
        truth = session.project.labels.get(suspect.document.id)
        if state.label is None or label_at(truth, suspect.slot) != state.label:
            return
        try:
            label = mending.mended(session.schema, suspect._replace(label=state.label), text)
        except Refusal as refusal:
            self._say(str(refusal))
            return

        # A value may have been wrong because its box was, so a mend vouches for the value alone.
        def made(who: str) -> Changes:
            return mending.changes(session.schema, truth, suspect.slot, label.checked_by(who, place=False))

        if session.edit(suspect.document.id, truth, made, "mend"):
            session.write(lambda _: self._kept.add(suspect.document.id, suspect.slot, label))
            self.stop_typing()
            self._move_on()

    def open_page(self) -> None:
        if suspect := self._current:
            self._session.open_requested.emit(suspect.document.id, suspect.slot)

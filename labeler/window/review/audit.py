"""The Suspects view: the labels that are most likely to be wrong, to keep or mend."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QSplitter, QStackedWidget, QVBoxLayout, QWidget

from labeler.window.by_field.excerpt import Excerpt
from labeler.window.canvas.crop import first_page
from labeler.window.editor.looks import provenance
from labeler.window.kit.actions import Action, bind, bound_action
from labeler.window.kit.jobs import Job
from labeler.window.kit.widgets import Hint, Text, announce, tool_button
from labeler.window.review.audit_list import SuspectList, SuspectState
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
_BUTTONS = {"Keep": "keep", "Mend": "mend", "Type": "type", "Open": "open", "Audit again": "again"}


def _is_not_typing(view: "AuditView") -> bool:
    return bool(view.list.suspects) and not view.typing


def _action(id: str, title: str, menu: str, run: Callable[["AuditView"], object], *keys: str) -> Action:
    return Action(f"audit_{id}", title, menu, run, keys, 0, _is_not_typing)


_VERDICTS = (
    _action("keep", "Keep the label, or take that back", "Review", lambda v: v.keep(), "K"),
    _action("mend", "Mend: take the proposal", "Review", lambda v: v.mend(), "M"),
    _action("absent", "Mend: not printed", "Review", lambda v: v.mark_absent(), "N"),
)
_OTHER_ACTIONS = (
    _action("type", "Mend: type the value", "Review", lambda v: v.start_typing(), "E", "F2"),
    _action("open", "Open in the Label tab", "Review", lambda v: v.open_page(), "O"),
    _action("next", "Next suspect", "Go", lambda v: v.move_by(1), "Down", "D"),
    _action("previous", "Previous suspect", "Go", lambda v: v.move_by(-1), "Up", "A"),
    _action("next_screen", "Next screen", "Go", lambda v: v.move_by(v.list.rows), "PgDown"),
    _action("previous_screen", "Previous screen", "Go", lambda v: v.move_by(-v.list.rows), "PgUp"),
    _action("first", "First suspect", "Go", lambda v: v.list.select(0), "Home"),
    _action("last", "Last suspect", "Go", lambda v: v.list.select(len(v.list.suspects)), "End"),
    Action("audit_stop", "Stop typing", "Review", lambda v: v.stop_typing(), ("Esc",), 1, lambda v: bool(v.typing)),
    Action("audit_again", "Audit again", "Review", lambda v: v.audit(), ("F5",), 1),
)


class AuditView(QWidget):
    hints_changed = Signal()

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
        self.list: SuspectList = SuspectList(session.pictures, self._state_of)
        self.empty = Hint("", "")
        self.empty.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.setObjectName("suspects_splitter")
        splitter.addWidget(self.list)
        splitter.addWidget(self._side())
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([980, 370])
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(splitter)
        bind(_VERDICTS, self, repeat=False)  # a key held down has looked at nothing
        bind(_OTHER_ACTIONS, self)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(self._bar())
        column.addWidget(self._stack, 1)
        self.setFocusProxy(self.empty)
        self.list.changed.connect(self._show_current)
        self.list.double_clicked.connect(self.open_page)
        session.labels_changed.connect(self._labels_changed)
        session.schema_changed.connect(self._schema_changed)
        session.stepped.connect(self._show_step)

    def _bar(self) -> QHBoxLayout:
        self.count, self.show_kept = Text(tone="muted"), QCheckBox("Show kept labels")
        self.show_kept.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.show_kept.toggled.connect(lambda: self._relist())
        bar = QHBoxLayout()
        bar.addWidget(self.count, 1)
        bar.addWidget(self.show_kept)
        for caption, name in _BUTTONS.items():
            bar.addWidget(tool_button(caption, bound_action(self, f"audit_{name}")))
        return bar

    def _side(self) -> QWidget:
        self.page, self.box = Excerpt(self._session.pictures), QLineEdit()
        self.page.setAccessibleName("The current suspect's page")
        self.box.setAccessibleName("Value")
        self.box.returnPressed.connect(self._take_typed)
        self.details = Text(wrap=True)
        self.details.setMinimumWidth(200)
        side = QWidget()
        column = QVBoxLayout(side)
        column.setContentsMargins(4, 2, 0, 4)
        column.addWidget(self.page, 1)
        column.addWidget(self.details)
        column.addWidget(self.box)
        self.box.hide()
        return side

    @property
    def key_hints(self) -> str:
        if self.typing:
            return "Enter: save and check the value     Esc: leave it as it was"
        return "K: keep     M: mend as proposed     E: type     N: not printed     O: open     ?: keys"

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
        self._job = self._session.start("Auditing the labels", work, self._audited)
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
        self.empty.say(*self._why_empty())
        self.empty.setAccessibleName(self.empty.title.text())
        self._show_current()

    def _why_empty(self) -> tuple[str, str]:
        if self._job:
            return "Auditing the labels…", "Pages that were never read take a second or so each."
        if self.result is None and self._is_big:
            return "Press F5 to audit the labels", "The first time, it reads every labelled page."
        if self.result is None:
            return "The audit was stopped", "Press F5 to go on with it."
        if self._session.project.covered:
            return "No label outside your blind sample looks wrong", "Hand in the sample under Blind to see the rest."
        if not self.result.totals.labels:
            return "There are no labels to audit yet", "Make some in the Label tab, or import a labelled set."
        return "No label looks wrong", "That is no proof. Run another reader in the Evaluate tab, and press F5."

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
        if suspect is None:
            self.page.clear()
            return
        state = self._state_of(suspect)
        places = state.places + state.proposed_elsewhere
        self.page.show_page(suspect.document, first_page(places), places, state.look, whole=True)
        said = [] if state.changed else list(suspect.reasons)
        said.append(state.proposal)
        if state.label:
            said.append(provenance(state.label))
        self.details.setText("\n".join(filter(None, said)))
        announce(self.list, self.list.card)

    def _count_text(self) -> str:
        parts = []
        if self.result:
            listed = len(self.list.suspects)
            at = f"Suspect {self.list.index + 1:,} of {listed:,}" if listed else "No suspects"
            parts.append(f"{at}, among {self.result.totals.labels:,} labels.")
            if self.result.totals.unread:
                parts.append(f"Documents that could not be read: {len(self.result.totals.unread):,}.")
        if self._job:
            parts.append("Auditing…")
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
                self.list.select(at)
                return

    def move_by(self, by: int) -> None:
        self.list.select(self.list.index + by)

    def _move_on(self) -> None:
        is_last = self.list.index == len(self.list.suspects) - 1
        self._say("That was the last. F5 lists what is left." if is_last else "")
        self.move_by(1)

    def _shown(self) -> SuspectState | None:
        """Returns the current suspect, if the person has had it before their eyes."""
        if (suspect := self._current) is None:
            return None
        if self.list.card is None:
            self.move_by(0)
            self._say("The current suspect was out of view, so nothing was changed. Here it is.")
        elif not self.list.card.seen:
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
        self.list.select(self._index_of(suspect) or 0)
        self._say(f"No longer kept: {suspect.document.name}, {suspect.title}")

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
            self.start_typing()

    def mark_absent(self) -> None:
        if not (state := self._shown()):
            return
        if "not_printed" in (field := state.suspect.field).absent:
            self._save(state, None)
        else:
            self._say(f"By the schema, {field.name} may not be absent as not printed. O opens the page.")

    def start_typing(self) -> None:
        if (state := self._shown()) and state.label:
            self.typing = state.suspect
            self.box.setText(state.label.value or "")
            self.box.show()
            self.box.setFocus()
            self.box.selectAll()
            self.hints_changed.emit()

    def stop_typing(self) -> None:
        if self.box.hasFocus():
            self.list.setFocus()
        self.typing = None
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

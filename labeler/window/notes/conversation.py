"""All that was said in some threads, and the box to write in."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QWidget

from labeler.window.kit.details import breakable
from labeler.window.kit.layouts import Rule, Scrolling, column, row
from labeler.window.kit.preferences import Preferences
from labeler.window.kit.widgets import Text, button, confirm
from labeler.window.look.sizes import GAP, WIDE
from labeler.window.notes.wording import when
from labeler.window.session.session import Session
from projects.store.notes.note import Note, Thread
from schema.labels import person

_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class NoteBox(QPlainTextEdit):
    """Enter sends, and Shift+Enter starts a line."""

    sent = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setTabChangesFocus(True)
        self.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 2 * GAP)

    @property
    def text(self) -> str:
        return self.toPlainText().strip()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and event.key() in _ENTER:
            event.setAccepted(not event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in _ENTER:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        else:
            self.sent.emit()


class Conversation(Scrolling):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)
        bar = self.verticalScrollBar()
        bar.rangeChanged.connect(lambda _, end: bar.setValue(end))  # the last word is what is answered

    def show_threads(self, threads: Sequence[Thread]) -> None:
        parts: list[QWidget] = []
        for thread in threads:
            if parts:
                parts.append(Rule())
            parts += map(self._entry, thread.said)
            if ending := _ending(thread):
                parts.append(Text(ending, "muted", size="small"))
        if old := self.takeWidget():
            old.deleteLater()  # one of its buttons may be at work
        holder = column(*parts, None, spacing=WIDE)
        self.setWidget(holder)
        holder.setAutoFillBackground(False)

    def _entry(self, note: Note) -> QWidget:
        text = Text(breakable(note.text), wrap=True)
        text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        head: list[QWidget | None] = [Text(note.who[:40], bold=True), Text(when(note), "muted", size="small"), None]
        if note.kind != "skip" and person(note.who) == person(Preferences().name):
            erase = button("", partial(self._erase, note), "Delete what you wrote", icon="trash-2")
            erase.setAccessibleName("Delete what you wrote")
            erase.setFlat(True)
            head.append(erase)
        return column(row(*head), text, spacing=0)

    def _erase(self, note: Note) -> None:
        if confirm(self, "Delete what you wrote? It can't be brought back.", "Delete"):
            self._session.write(lambda project: project.notes.erase(note))


def _ending(thread: Thread) -> str:
    if resumed := next((note for note in thread.later if note.kind == "resume"), None):
        return f"Taken up again by {resumed.who}"
    if thread.is_open:
        return ""
    return f"{'Left skipped' if thread.skips else 'Resolved'} by {thread.said[-1].resolved_by}"

"""Above the page: the text to find, and how often it has been found."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QAction, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QSizePolicy, QToolButton

from labeler.window.kit.layouts import Pane
from labeler.window.kit.widgets import Text, tool_button
from labeler.window.look.icons import icon
from labeler.window.look.sizes import GAP, TIGHT
from labeler.window.pages.finder import Finder
from schema.wording import plural

_BOX_WIDTH = 260
_KEY = Qt.Key
_STEPS = {_KEY.Key_Return: 1, _KEY.Key_Enter: 1, _KEY.Key_Down: 1, _KEY.Key_Up: -1}
_LEAVING = (_KEY.Key_Tab, _KEY.Key_Backtab)


class FindBox(QLineEdit):
    """Keeps Enter, Esc, Tab and the arrows for itself: on the page they would check a label or leave it."""

    stepped = Signal(int)
    escaped = Signal()
    left = Signal()
    unfocused = Signal()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.unfocused.emit()

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.key() not in (*_STEPS, *_LEAVING, _KEY.Key_Escape):
            return super().event(event)
        if event.type() == QEvent.Type.KeyPress:
            self._act_on(event)
        event.accept()
        return True

    def _act_on(self, event: QKeyEvent) -> None:
        if event.key() == _KEY.Key_Escape:
            self.escaped.emit()
        elif event.key() in _LEAVING:
            self.left.emit()
        else:
            goes_back = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self.stepped.emit(-1 if goes_back else _STEPS[_KEY(event.key())])


class FindBar(Pane):
    def __init__(self, finder: Finder, action: Callable[[str], QAction]) -> None:
        super().__init__()
        self._finder = finder
        self.box = FindBox(placeholderText="Find in this document")
        self.box.setAccessibleName("Find in this document")
        self.box.setMaximumWidth(_BOX_WIDTH)
        self.box.addAction(icon("search", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        self.count = Text()
        self.count.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._steps = [tool_button("", action(name), flat=True) for name in ("find_previous", "find_next")]
        self.closer = QToolButton(autoRaise=True)
        self.closer.setIcon(icon("x"))
        self.closer.setAccessibleName("Stop finding")
        self.closer.setToolTip("Stop finding (Esc)")
        self.closer.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(GAP, TIGHT, GAP, TIGHT)
        layout.setSpacing(TIGHT)
        layout.addWidget(self.box, 1)
        for step in self._steps:
            layout.addWidget(step)
        layout.addWidget(self.count, 1)
        layout.addWidget(self.closer)
        self.box.textEdited.connect(finder.find)
        self.box.stepped.connect(finder.step)
        self.box.unfocused.connect(finder.stay)
        finder.changed.connect(self._refresh)

    def _refresh(self) -> None:
        finder = self._finder
        for step in self._steps:
            step.setEnabled(bool(finder.hits))
        parts = (_found(finder), _left_out(finder)) if finder.text else ()
        self.count.say(" · ".join(filter(None, parts)), None if finder.hits else "muted")
        self.count.explain_on_hover()


def _found(finder: Finder) -> str:
    if finder.number:
        return f"{finder.number:,} of {finder.count:,}"
    if finder.hits:
        return f"{finder.count:,} found"
    if finder.is_searching:
        return "Searching…"
    return "Not found so far" if finder.unread else "Not found"


def _left_out(finder: Finder) -> str:
    if finder.unread:
        return f"{plural(len(finder.unread), 'page')} still to read"
    return f"{plural(len(finder.unreadable), 'page')} could not be read in full" if finder.unreadable else ""

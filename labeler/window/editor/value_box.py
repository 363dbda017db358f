"""The box that a value is typed in."""

from PySide6.QtCore import QEvent, QMimeData, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit, QWidget

_KEY = Qt.Key
_ENTER = (_KEY.Key_Return, _KEY.Key_Enter)
_LEFT_TO_THE_VIEW = (*_ENTER, _KEY.Key_Up, _KEY.Key_Down, _KEY.Key_Tab, _KEY.Key_Backtab)
_MOST_LINES = 8


class ValueBox(QTextEdit):
    """Takes keys as a one-line box does, but wraps and grows, since a check is of the whole value."""

    typed = Signal(str, bool)
    """With whether some of the old value was kept."""
    textEdited = Signal(str)
    returnPressed = Signal()
    completion_wanted = Signal()
    focus_changed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("Value")
        self.setAcceptRichText(False)
        self.setTabChangesFocus(True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.is_mending = False
        """Some of the value that it showed is still there."""
        self._known = ""
        """The text as it was last shown or reported."""
        self.textChanged.connect(self._changed)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self._fit()

    def text(self) -> str:
        return self.document().toRawText().replace("\u2029", "\n")

    def setText(self, text: str) -> None:
        self._known = text
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)

    def isModified(self) -> bool:
        return self.document().isModified()

    def setModified(self, modified: bool) -> None:
        self.document().setModified(modified)

    def show_value(self, value: str) -> None:
        if value != self.text():
            self.setText(value)
            self.moveCursor(QTextCursor.MoveOperation.Start)
        self.is_mending = bool(value)

    def _changed(self) -> None:
        if (text := self.text()) != self._known:
            self._report(text)

    def _report(self, text: str) -> None:
        self._known = text
        self.is_mending &= bool(text)
        self.textEdited.emit(text)
        self.typed.emit(text, self.is_mending)

    def _fit(self) -> None:
        margins = 2 * round(self.document().documentMargin())
        line = self.fontMetrics().lineSpacing()
        needed = max(round(self.document().size().height()), line + margins)
        most = _MOST_LINES * line + margins
        policies = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policies.ScrollBarAlwaysOn if needed > most else policies.ScrollBarAlwaysOff)
        self.setFixedHeight(min(needed, most) + 2 * self.frameWidth())

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(" ".join(source.text().splitlines()))

    def event(self, event: QEvent) -> bool:
        is_offer = event.type() == QEvent.Type.ShortcutOverride
        if is_offer and isinstance(event, QKeyEvent) and event.key() in _LEFT_TO_THE_VIEW:
            event.ignore()
            return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ENTER:
            self.returnPressed.emit()
            event.ignore()  # for a dialog's default button
            return
        cursor = self.textCursor()
        is_at_end = cursor.atEnd() and not cursor.hasSelection()
        if event.key() == _KEY.Key_Right and is_at_end and not event.isAutoRepeat():
            self.completion_wanted.emit()
        replaces_all = cursor.selectionEnd() - cursor.selectionStart() == self.document().characterCount() - 1
        if event.text() and replaces_all:
            self.is_mending = False
        retypes = replaces_all and event.text() == self._known != ""
        super().keyPressEvent(event)
        if retypes:  # a value of one character is unchanged, and yet typed
            self._report(self.text())

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.moveCursor(QTextCursor.MoveOperation.Start)
        self.focus_changed.emit()

"""The box that a value is typed in."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget


class ValueBox(QLineEdit):
    typed = Signal(str, bool)
    """With whether some of the old value was kept."""
    completion_wanted = Signal()
    focus_changed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("Value")
        self.is_mending = False
        """Some of the value that it showed is still there."""
        self.textEdited.connect(self._edited)

    def _edited(self, text: str) -> None:
        self.is_mending &= bool(text)
        self.typed.emit(text, self.is_mending)

    def show_value(self, value: str) -> None:
        if value != self.text():
            self.setText(value)
            self.setCursorPosition(0)
        self.is_mending = bool(value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_at_end = self.cursorPosition() == len(self.text()) and not self.hasSelectedText()
        if event.key() == Qt.Key.Key_Right and is_at_end and not event.isAutoRepeat():
            self.completion_wanted.emit()
        if event.text() and self.selectedText() == self.text():
            self.is_mending = False
        super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.focus_changed.emit()

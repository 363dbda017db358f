"""Offers the two readings of a date or an amount, with the same keys and words in every view."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QToolButton, QWidget

from schema.normalise import Value
from schema.values.readings import in_words

READING_KEYS = ("L", "P")
FIRST_READING = "Check the first reading of a date or amount"
OTHER_READING = "Check its other reading"
ONE_READING = "That can be read in only one way."


def choice_hints(readings: Sequence[Value]) -> list[str]:
    return [f"{key}: {in_words(reading)}" for key, reading in zip(READING_KEYS, readings, strict=False)]


def choice_request(name: str, readings: Sequence[Value]) -> str:
    """Says why nothing was checked, and what to press."""
    return f"{name} reads two ways. {', or '.join(choice_hints(readings))}."


def other_reading_hint(readings: Sequence[Value]) -> str:
    """Returns the key that switches a value to its other reading. Its own reading comes first."""
    return f"{choice_hints(readings)[1]} instead." if readings else ""


class ReadingButtons(QWidget):
    chosen = Signal(int)
    """With the reading's index."""

    def __init__(self) -> None:
        super().__init__()
        self.buttons = [QToolButton() for _ in READING_KEYS]
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for index, button in enumerate(self.buttons):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            button.clicked.connect(lambda _=False, index=index: self.chosen.emit(index))
            row.addWidget(button)
        self.hide()

    def offer(self, readings: Sequence[Value]) -> None:
        """Shows a button for each reading, or hides if there are none."""
        hints = choice_hints(readings)
        for button, hint in zip(self.buttons, hints, strict=False):
            button.setText(hint)
        self.setAccessibleName(", or ".join(hints))
        self.setVisible(bool(readings))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Chooses a reading by its key. It has the focus only in a dialog, where the keys are no view's actions."""
        if (key := event.text().upper()) in READING_KEYS:
            self.chosen.emit(READING_KEYS.index(key))
        else:
            super().keyPressEvent(event)

"""A numbered step of drawing a table, which says whether it is done and what to do."""

from typing import Literal

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from labeler.window.kit.layouts import fill
from labeler.window.kit.widgets import Text
from labeler.window.look.painting import chip
from labeler.window.look.sizes import GAP, font

State = Literal["done", "current", "later"]


class Step(QWidget):
    def __init__(self, number: int, title: str) -> None:
        super().__init__()
        self._number = number
        self._state: State = "later"
        self._title, self._advice = Text(title, bold=True), Text(tone="muted", wrap=True)
        self._side = self.fontMetrics().height() + 2
        fill(self, self._title, self._advice).setContentsMargins(self._side + GAP, GAP, 0, 0)

    def show_state(self, state: State, advice: str) -> None:
        self._state = state
        self._title.say(self._title.text(), "muted" if state == "later" else None)
        self._advice.setText(advice)
        self._advice.setVisible(bool(advice))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font("small", bold=True))
            rect = QRectF(0, GAP - 1, self._side, self._side)
            chip(
                painter,
                rect,
                str(self._number),
                "muted" if self._state == "later" else "open",
                solid=self._state == "current",
            )

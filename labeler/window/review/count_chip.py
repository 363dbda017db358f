"""How many things wait for the person."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel

from labeler.window.look.painting import chip
from labeler.window.look.sizes import WIDE, font


class CountChip(QLabel):
    def __init__(self) -> None:
        super().__init__()
        self.setFont(font("small", bold=True))
        self.say("")

    def say(self, text: str) -> None:
        """With no text, it draws nothing."""
        self.setText(text)
        metrics = self.fontMetrics()
        self.setFixedSize(metrics.horizontalAdvance(text) + WIDE if text else 0, metrics.height() + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            chip(painter, QRectF(self.rect()), self.text(), "open")

"""Shapes that views paint alike."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from labeler.window.look.sizes import RADIUS
from labeler.window.look.theme import Tone, colour, surface


def fill(painter: QPainter, rect: QRectF, shade: QColor, radius: float = RADIUS) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(shade)
    painter.drawRoundedRect(rect, radius, radius)


def ring(
    painter: QPainter, rect: QRectF, shade: QColor, width: float, radius: float = RADIUS, dotted: bool = False
) -> None:
    painter.setPen(QPen(shade, width, Qt.PenStyle.DotLine if dotted else Qt.PenStyle.SolidLine))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(rect, radius, radius)


def chip(painter: QPainter, rect: QRectF, text: str, tone: Tone, *, solid: bool = False) -> None:
    """Paints a short text in a pill, in the painter's font."""
    fill(painter, rect, colour(tone, 255 if solid else 30), rect.height() / 2)
    painter.setPen(surface("on_tone") if solid else colour(tone))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)

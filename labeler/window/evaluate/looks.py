"""How outcomes look: each has a sign as well as a colour."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from evaluation.scoring.cases import CaseOutcome
from labeler.window.kit.theme import Tone, colour, is_dark

_LOOKS: dict[CaseOutcome, tuple[str, Tone]] = {
    "correct": ("✓", "good"),
    "correct_absent": ("✓", "good"),
    "complete": ("✓", "good"),
    "missing": ("−", "warning"),
    "wrong": ("×", "bad"),
    "incomplete": ("×", "bad"),
    "invented": ("+", "suggested"),
    "error": ("!", "bad"),
}
_LEFT_OUT: tuple[str, Tone] = ("○", "muted")
_AMBER_AT = 0.75


def sign(standing: CaseOutcome) -> str:
    return _LOOKS.get(standing, _LEFT_OUT)[0]


def tone(standing: CaseOutcome) -> Tone:
    return _LOOKS.get(standing, _LEFT_OUT)[1]


def heat(share: float) -> QColor:
    """Green only when nothing failed, so that one failure in a thousand still shows; then amber, down to red."""
    if share >= 1:
        hue, strength = 142.0, 0.22
    elif share >= _AMBER_AT:
        hue, strength = 38 + 22 * (share - _AMBER_AT) / (1 - _AMBER_AT), 0.30
    else:
        hue, strength = 38 * (share / _AMBER_AT) ** 2, 0.42 - 0.12 * share / _AMBER_AT
    return QColor.fromHsvF(hue / 360, 0.85, 0.72 if share >= 1 else 0.95, strength * (0.9 if is_dark() else 1))


def sized(font: QFont, scale: float = 1, *, bold: bool = False) -> QFont:
    result = QFont(font)
    result.setPointSizeF(font.pointSizeF() * scale)
    result.setBold(bold)
    return result


def fill(painter: QPainter, rect: QRectF, shade: QColor, radius: float = 4) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(shade)
    painter.drawRoundedRect(rect, radius, radius)


def ring(painter: QPainter, rect: QRectF, shade: QColor, width: float, radius: float = 4, dotted: bool = False) -> None:
    painter.setPen(QPen(shade, width, Qt.PenStyle.DotLine if dotted else Qt.PenStyle.SolidLine))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(rect, radius, radius)


def pill(painter: QPainter, rect: QRectF, text: str, standing: CaseOutcome) -> None:
    fill(painter, rect, colour(tone(standing)), rect.height() / 2)
    painter.setPen(QColor("#17181a" if is_dark() else "#ffffff"))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)

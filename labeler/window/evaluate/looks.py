"""How outcomes look: each has a sign as well as a colour."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from evaluation.scoring.cases import Case, CaseOutcome
from labeler.window.look.painting import fill
from labeler.window.look.theme import Tone, colour, is_dark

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
_LIKE: dict[str, CaseOutcome] = {"missing": "missing", "invented": "invented", "extra": "invented", "error": "error"}
"""The outcome that a metric's failing verdict looks like. Any other looks wrong."""
_AMBER_AT = 0.75


def sign(outcome: CaseOutcome) -> str:
    return _LOOKS.get(outcome, _LEFT_OUT)[0]


def tone(outcome: CaseOutcome) -> Tone:
    return _LOOKS.get(outcome, _LEFT_OUT)[1]


def outcome_of(case: Case) -> CaseOutcome:
    """Returns the outcome whose sign and colour the case takes."""
    if case.outcome:
        return case.outcome
    return _LIKE.get(case.verdict, "wrong") if case.failed else "correct"


def heat(share: float) -> QColor:
    """Returns a share's colour: amber down to red, and green only for all, so that one failure in many still shows."""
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


def pill(painter: QPainter, rect: QRectF, text: str, outcome: CaseOutcome) -> None:
    fill(painter, rect, colour(tone(outcome)), rect.height() / 2)
    painter.setPen(QColor("#17181a" if is_dark() else "#ffffff"))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)

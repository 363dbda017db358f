"""How outcomes look: each has a sign as well as a colour."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from evaluation.scoring.cases import Case, CaseOutcome
from evaluation.scoring.figures import failure_shade
from labeler.window.look.painting import fill
from labeler.window.look.theme import Tone, colour, surface

_LOOKS: dict[CaseOutcome, tuple[str, Tone]] = {
    "correct": ("✓", "good"),
    "correct_absent": ("✓", "good"),
    "complete": ("✓", "good"),
    "missing": ("−", "bad"),
    "wrong": ("×", "bad"),
    "incomplete": ("×", "bad"),
    "invented": ("+", "bad"),
    "error": ("!", "bad"),
}
_LEFT_OUT: tuple[str, Tone] = ("○", "muted")
_LIKE: dict[str, CaseOutcome] = {"missing": "missing", "invented": "invented", "extra": "invented", "error": "error"}
"""The outcome that a metric's failing verdict looks like. Any other looks wrong."""
_ALL_RIGHT_SHADE = 0.1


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
    """Returns the tint behind a share that went well: green only for all, and else red by how much failed."""
    tint = colour("good" if share >= 1 else "bad")
    tint.setAlphaF(failure_shade(share) or _ALL_RIGHT_SHADE)
    return tint


def pill(painter: QPainter, rect: QRectF, text: str, outcome: CaseOutcome) -> None:
    """Paints a count on the panel's own colour, so that it can be read on any tint."""
    fill(painter, rect, surface("panel"), rect.height() / 2)
    painter.setPen(colour(tone(outcome)))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)


def is_cut(rect: QRectF, viewport: QWidget) -> bool:
    """Returns whether a number there would lose digits to a side of the view, and so read as another."""
    return rect.width() <= viewport.width() and (rect.left() < 0 or rect.right() > viewport.width())


def paint_cut(painter: QPainter, rect: QRectF, viewport: QWidget) -> None:
    painter.setPen(colour("muted"))
    painter.drawText(rect.intersected(QRectF(viewport.rect())), Qt.AlignmentFlag.AlignCenter, "…")

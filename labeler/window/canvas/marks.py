"""The boxes drawn over a page, and where their badges go."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen

from labeler.window.theme import Tone, colour
from schema.geometry import Box

BADGE = 17
HANDLE = 5
GAP = 2
"""Pixels between a box and the line drawn round it, so that the line stays off the ink."""
_LONGEST_BADGE = 150


@dataclass(frozen=True)
class Mark:
    box: Box
    tone: Tone
    line: Qt.PenStyle = Qt.PenStyle.SolidLine
    badge: str = ""
    key: Hashable = None
    """What a click on it selects. A mark without one lets clicks through."""
    index: int = 0
    """Which of its label's places it is."""
    current: bool = False
    movable: bool = False
    outer: bool = False
    """Drawn further out, so that it shows beside a label's box at the same place."""


def outline(rect: QRectF) -> QRectF:
    return rect.adjusted(-GAP, -GAP, GAP, GAP)


def badge_size(text: str, metrics: QFontMetricsF) -> QSizeF:
    return QSizeF(min(_LONGEST_BADGE, max(BADGE, metrics.horizontalAdvance(text) + 8)), BADGE)


def place_badges(
    boxes: Sequence[QRectF], sizes: Sequence[QSizeF | None], words: Sequence[QRectF], room: QRectF
) -> list[QRectF | None]:
    """Each badge goes to the nearest spot that hides no marked value and no badge, and if it can, no word."""
    taken = [outline(box) for box in boxes]
    badges: list[QRectF | None] = []
    for box, size in zip(list(taken), sizes, strict=True):
        if size is None:
            badges.append(None)
            continue
        band = QRectF(room.left(), box.top() - 2 * BADGE, room.width(), box.height() + 4 * BADGE)
        beside = [rect for rect in taken if rect.top() < band.bottom() and rect.bottom() > band.top()]
        badges.append(_best_spot(box, size, beside, list(filter(band.intersects, words)), room))
        taken.append(badges[-1] or box)
    return badges


def _best_spot(box: QRectF, size: QSizeF, taken: list[QRectF], words: list[QRectF], room: QRectF) -> QRectF:
    width, height = size.width(), size.height()
    level = box.top() + (min(box.height(), 2 * height) - height) / 2
    spots = [
        (0.0, box.left() - width - 1, level),
        (0.5, box.right() + 1, level),
        (1.0, box.left(), box.top() - height - 1),
        (1.2, box.right() - width, box.top() - height - 1),
        (1.4, box.left(), box.bottom() + 1),
    ]
    for step in range(1, 24):
        away = step * (BADGE + 1)
        spots += [(1.0 + step, box.left() - width - 1 - away, level), (1.1 + step, box.right() + 1 + away, level)]
    best, least = QRectF(), float("inf")
    for distance, x, y in spots:
        if distance >= least:
            continue
        spot = QRectF(QPointF(x, y), size)
        hidden = sum(_area(spot.intersected(word)) for word in words if spot.intersects(word)) / BADGE**2
        cost = distance + 60 * hidden + 100 * (not room.contains(spot)) + 1000 * any(map(spot.intersects, taken))
        if cost < least:
            best, least = spot, cost
    return best


def _area(rect: QRectF) -> float:
    return rect.width() * rect.height()


def paint_marks(painter: QPainter, marks: Iterable[tuple[Mark, QRectF]]) -> None:
    """Boxes of one value share an outline, so that no line runs through its text."""
    for _, group in groupby(marks, key=lambda each: (each[0].key, each[0].tone, each[0].line, each[0].current)):
        together = list(group)
        mark, path = together[0][0], QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        for _, rect in together:
            path.addRect(outline(outline(outline(rect))) if mark.outer else outline(rect))
        path = path.simplified()
        width = 2.0 if mark.current else 1.2
        painter.strokePath(path, QPen(QColor(255, 255, 255, 170), width + 1.2))  # keeps it visible on dark print
        if not mark.outer:
            painter.fillPath(path, colour(mark.tone, 28 if mark.current else 12, on_paper=True))
        painter.strokePath(path, QPen(colour(mark.tone, on_paper=True), width, mark.line))
        if mark.movable and len(together) == 1:
            _paint_handles(painter, mark, outline(outline(together[0][1])))


def _paint_handles(painter: QPainter, mark: Mark, around: QRectF) -> None:
    painter.setPen(QPen(colour(mark.tone, on_paper=True), 1))
    painter.setBrush(QColor("white"))
    for corner in (around.topLeft(), around.topRight(), around.bottomLeft(), around.bottomRight()):
        painter.drawRect(QRectF(corner.x() - HANDLE / 2, corner.y() - HANDLE / 2, HANDLE, HANDLE))


def paint_badge(painter: QPainter, mark: Mark, rect: QRectF, badge: QRectF) -> None:
    """Filled where the line is solid, hollow where it is broken, so that state doesn't rest on colour."""
    ink, filled = colour(mark.tone, on_paper=True), mark.line == Qt.PenStyle.SolidLine
    rect = outline(rect)
    if not rect.adjusted(-4, -4, 4, 4).intersects(badge):
        painter.setPen(QPen(colour(mark.tone, 110, on_paper=True), 1, Qt.PenStyle.DotLine))
        start, end = (badge.right(), rect.left()) if badge.left() < rect.left() else (badge.left(), rect.right())
        painter.drawLine(QPointF(start, badge.center().y()), QPointF(end, badge.center().y()))
    painter.setPen(QPen(ink, 1.2))
    painter.setBrush(ink if filled else QColor("white"))
    painter.drawRoundedRect(badge, BADGE / 2, BADGE / 2)
    painter.setPen(QColor("white") if filled else ink)
    text = QFontMetricsF(painter.font()).elidedText(mark.badge, Qt.TextElideMode.ElideRight, badge.width() - 6)
    painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)

"""The boxes drawn over a page, and where their badges go."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPen

from labeler.window.look.theme import Tone, colour
from schema.geometry import Box
from schema.page.badges import Spot, best_spot, level_with

BADGE = 17
HANDLE = 5
GAP = 2
"""Pixels between a box and the line drawn round it, so that the line stays off the ink."""
_LONGEST_BADGE = 150
_RINGS = 24
_FURTHEST = 1000
_BAND = 32

Edges = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""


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
    boxes: Sequence[QRectF], sizes: Sequence[QSizeF | None], words: Iterable[Edges], room: QRectF
) -> list[QRectF | None]:
    """Returns for each badge the nearest spot that hides no marked value, no badge and, if it can, no word."""
    around, origin = [outline(box) for box in boxes], room.left() - _FURTHEST
    taken = _Cover(map(_edges, around), origin, grown=0)
    printed = _Cover(words, origin, grown=-1)
    badges: list[QRectF | None] = []
    for box, size in zip(around, sizes, strict=True):
        badges.append(badge := None if size is None else _best_spot(box, size, taken, printed, room))
        if badge:
            taken.add(_edges(badge))
    return badges


def _edges(rect: QRectF) -> Edges:
    return rect.left(), rect.top(), rect.right(), rect.bottom()


class _Cover:
    """Which columns of pixels some rectangles cover, as bits, so that trying a spot is one `&` on any page."""

    def __init__(self, rects: Iterable[Edges], origin: float, grown: int) -> None:
        self._rects, self._origin, self._grown = list(rects), origin, grown
        self._bands: dict[int, list[tuple[float, float, int]]] = {}

    def columns(self, left: float, right: float) -> int:
        """Returns a bit for every column of pixels that the stretch touches."""
        first = max(0, int(left - self._origin))
        return ((1 << max(1, int(right - self._origin) + 1 - first)) - 1) << first

    def add(self, rect: Edges) -> None:
        self._rects.append(rect)
        for band in range(int((rect[1] - BADGE) // _BAND), int(rect[3] // _BAND) + 1):
            if band in self._bands:
                self._bands[band].append(self._entry(*rect))

    def _entry(self, left: float, top: float, right: float, bottom: float) -> tuple[float, float, int]:
        return top - self._grown, bottom + self._grown, self.columns(left - self._grown, right + self._grown)

    def _band(self, band: int) -> list[tuple[float, float, int]]:
        """Returns the rectangles near a band. They are listed on demand, since most of a page is near no badge."""
        if band not in self._bands:
            high, low = band * _BAND, (band + 1) * _BAND + BADGE
            self._bands[band] = [self._entry(*rect) for rect in self._rects if rect[1] < low and rect[3] >= high]
        return self._bands[band]

    def in_line(self, y: float) -> int:
        """Returns the columns that are covered level with a badge whose top is at `y`."""
        covered = 0
        for top, bottom, columns in self._band(int(y // _BAND)):
            if top < y + BADGE and bottom > y:
                covered |= columns
        return covered


def _best_spot(box: QRectF, size: QSizeF, taken: _Cover, words: _Cover, room: QRectF) -> QRectF:
    width = size.width()
    left, top, right, bottom = room.left(), room.top(), room.right() - width, room.bottom() - BADGE
    lines: dict[float, tuple[int, int]] = {}

    def hiding(x: float, y: float) -> float:
        if y not in lines:
            lines[y] = taken.in_line(y), words.in_line(y)
        values, others = lines[y]
        spot = taken.columns(x, x + width)
        cost = 1000.0 if spot & values else 0.0
        if not (left <= x <= right and top <= y <= bottom):
            cost += 100
        if hidden := (spot & others).bit_count():  # however small, that word may be the next to be picked
            cost += _RINGS + 60 * hidden / width
        return cost

    return QRectF(QPointF(*best_spot(_spots(box, width, BADGE), hiding)), size)


def _spots(box: QRectF, width: float, height: float) -> Iterable[Spot]:
    """Yields spots with their distances, nearest first: touching the box, then in rings, widest along its line."""
    left, right, above, below = box.left() - width - 1, box.right() + 1, box.top() - height - 1, box.bottom() + 1
    level, pitch = level_with(box.top(), box.height(), height), BADGE + 1
    yield from ((0.0, left, level), (0.5, right, level), (1.0, box.left(), above))
    yield from ((1.2, box.right() - width, above), (1.4, box.left(), below))
    for ring in range(1, _RINGS):
        for row in (0, -1, 1, -2, 2):
            if (step := ring - 2 * abs(row)) >= 0:
                yield 1.0 + ring, left - step * pitch, level + row * pitch
                yield 1.0 + ring, right + step * pitch, level + row * pitch
        if ring % 2 == 0 and ring <= 10:
            yield 1.0 + ring, box.left(), above - ring / 2 * pitch
            yield 1.0 + ring, box.left(), below + ring / 2 * pitch


def paint_marks(painter: QPainter, marks: Iterable[tuple[Mark, QRectF]]) -> None:
    """Paints the marks. Boxes of one value share an outline, so that no line runs through its text."""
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
    """Paints a badge: filled where the line is solid and hollow where it is broken, so that colour isn't needed."""
    ink, filled = colour(mark.tone, on_paper=True), mark.line == Qt.PenStyle.SolidLine
    rect = outline(rect)
    if not rect.adjusted(-4, -4, 4, 4).intersects(badge):
        painter.setPen(QPen(colour(mark.tone, 110, on_paper=True), 1, Qt.PenStyle.DotLine))
        painter.drawPolyline(_leader(rect, badge))
    painter.setPen(QPen(ink, 1.2))
    painter.setBrush(ink if filled else QColor("white"))
    painter.drawRoundedRect(badge, BADGE / 2, BADGE / 2)
    painter.setPen(QColor("white") if filled else ink)
    text = QFontMetricsF(painter.font()).elidedText(mark.badge, Qt.TextElideMode.ElideMiddle, badge.width() - 6)
    painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, text)


def _leader(box: QRectF, badge: QRectF) -> list[QPointF]:
    """Returns the line from a box to its badge. It follows the box's edge, so that it strikes out no value."""
    end = badge.center()
    if box.left() <= badge.left() < box.right():
        x = box.left()
        return [QPointF(x, box.top() if end.y() < box.top() else box.bottom()), QPointF(x, end.y())]
    y = box.top() if box.height() > 2 * BADGE or badge.bottom() < box.bottom() - BADGE / 2 else box.bottom()
    return [QPointF(box.left() if end.x() < box.left() else box.right(), y), QPointF(end.x(), y), end]

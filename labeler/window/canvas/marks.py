"""The boxes drawn over a page, and their badges. They are fine and pale, but for the current one."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import groupby, product

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPainterPath, QPen

from labeler.window.canvas.badges import TALLEST
from labeler.window.canvas.page_view import PAPER
from labeler.window.look.painting import fill, ring
from labeler.window.look.theme import Tone, colour
from schema.geometry import Box

HANDLE = 5
GAP = 2
"""Pixels between a box and the line drawn round it, so that the line stays off the ink."""
_LONGEST_BADGE = 280
_BADGE_PADDING = 7
_TINY = 9
"""A line round print that is lower than this would blur it, so a tint stands in."""
_DARK = 110
_HALO = 200
"""The opacity of the paper that is laid under a strong line on dark paper."""
_NEAR = 14
"""A badge that is further from its box gets a line to it."""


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
    row: tuple[str, str] | None = None
    """The table and the row that it is a cell of. A row's badge stands in the margin."""
    in_current_row: bool = False

    @property
    def stands_out(self) -> bool:
        return self.current or self.in_current_row


def outline(rect: QRectF) -> QRectF:
    return rect.adjusted(-GAP, -GAP, GAP, GAP)


def reach(mark: Mark) -> float:
    """Returns how far to the side of its box a mark's line runs."""
    return 3 * GAP if mark.outer else GAP


def badge_width(text: str, metrics: QFontMetricsF, view_width: float) -> float:
    return min(_LONGEST_BADGE, view_width // 2, max(TALLEST, round(metrics.horizontalAdvance(text)) + _BADGE_PADDING))


def paint_marks(
    painter: QPainter, marks: Iterable[tuple[Mark, QRectF]], picture: tuple[Box, QImage] | None = None
) -> None:
    """Paints the marks. Boxes of one value share an outline, so that no line runs through its text.

    `picture` is what lies under them, after the part of the page that it shows.
    """
    for _, group in groupby(marks, key=lambda each: (each[0].key, each[0].tone, each[0].line, each[0].current)):
        together = list(group)
        mark, path = together[0][0], QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        for _, rect in together:
            path.addRect(_drawn_round(mark, rect))
        on_dark = picture is not None and (mark.current or mark.key is None) and _is_dark_round(mark.box, *picture)
        _paint_outline(painter, mark, path.simplified(), is_tiny=together[0][1].height() < _TINY, on_dark=on_dark)
        if mark.movable and len(together) == 1:
            _paint_handles(painter, mark, outline(outline(together[0][1])))


def _paint_outline(painter: QPainter, mark: Mark, path: QPainterPath, *, is_tiny: bool, on_dark: bool) -> None:
    width, strength, tint = _weight(mark)
    if is_tiny and mark.key is not None and not mark.current:
        painter.fillPath(path, colour(mark.tone, 2 * tint + 8, on_paper=True))
        return
    if not mark.outer:
        painter.fillPath(path, colour(mark.tone, tint, on_paper=True))
    is_strong = mark.current or mark.key is None
    if on_dark or not is_strong:
        backing = QColor(PAPER)  # keeps it visible on dark paper
        backing.setAlpha(_HALO if is_strong else strength // 2)
        painter.strokePath(path, QPen(backing, width + 2 * is_strong))
    else:  # so that a digit under the line stays as dark as it was
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)
    is_current_value = mark.current and mark.key is not None
    pen = QPen(
        colour(mark.tone, strength, on_paper=True), width, Qt.PenStyle.SolidLine if is_current_value else mark.line
    )
    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    painter.strokePath(path, pen)
    painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)


def _is_dark_round(box: Box, clip: Box, picture: QImage) -> bool:
    """Returns whether the paper round a box is dark, as a banner is. A neighbour's ink touches only part of it."""
    lightness = []
    for x, y in product((box.left, box.centre[0], box.right), (box.top, box.bottom)):
        across = (x - clip.left) / (clip.width or 1) * picture.width()
        down = (y - clip.top) / (clip.height or 1) * picture.height() + (GAP if y > box.top else -GAP)
        if picture.valid(int(across), int(down)):
            lightness.append(picture.pixelColor(int(across), int(down)).lightness())
    return bool(lightness) and max(lightness) < _DARK


def _weight(mark: Mark) -> tuple[int, int, int]:
    """Returns the width of a mark's line, and the opacities of that line and of what it surrounds."""
    if mark.current:
        return 2, 255, 26
    if mark.in_current_row or mark.key is None:
        return 1, 255, 22
    return (1, 120, 16) if mark.row else (1, 200, 18)


def _drawn_round(mark: Mark, rect: QRectF) -> QRectF:
    """Returns where a mark's line runs: on whole pixels, and for a quiet one close by, off the next line's print."""
    if mark.outer:
        rect = outline(outline(outline(rect)))
    elif mark.current:
        rect = outline(rect)
    else:
        above = min(GAP, rect.height() / 12)
        rect = rect.adjusted(-GAP, -above, GAP, above)
    inset = _weight(mark)[0] % 2 / 2
    left, top, right, bottom = map(round, (rect.left(), rect.top(), rect.right(), rect.bottom()))
    return QRectF(QPointF(left + inset, top + inset), QPointF(right - inset, bottom - inset))


def _paint_handles(painter: QPainter, mark: Mark, around: QRectF) -> None:
    painter.setPen(QPen(colour(mark.tone, on_paper=True), 1))
    painter.setBrush(PAPER)
    for corner in (around.topLeft(), around.topRight(), around.bottomLeft(), around.bottomRight()):
        painter.drawEllipse(corner, HANDLE / 2, HANDLE / 2)


def paint_badge(painter: QPainter, mark: Mark, rect: QRectF, badge: QRectF) -> None:
    """Paints a badge: solid if it is current, else tinted where its line is whole and hollow where that is broken."""
    ink = colour(mark.tone, on_paper=True)
    badge, radius = QRectF(badge.toRect()), 3 if mark.row else badge.height() / 2
    if not mark.row and not rect.adjusted(-_NEAR, -_NEAR, _NEAR, _NEAR).intersects(badge):
        painter.setPen(QPen(colour(mark.tone, 130, on_paper=True), 1, Qt.PenStyle.DotLine))
        painter.drawPolyline(_leader(outline(rect), badge))
    if mark.stands_out:
        fill(painter, badge.adjusted(-1, -1, 1, 1), PAPER, radius + 1)
    fill(painter, badge, ink if mark.stands_out else PAPER, radius)
    if mark.line == Qt.PenStyle.SolidLine:
        fill(painter, badge, colour(mark.tone, 40, on_paper=True), radius)
    else:
        ring(painter, badge.adjusted(0.5, 0.5, -0.5, -0.5), colour(mark.tone, 120, on_paper=True), 1, radius)
    painter.setPen(PAPER if mark.stands_out else ink)
    metrics = QFontMetricsF(painter.font())
    text = metrics.elidedText(mark.badge, Qt.TextElideMode.ElideMiddle, badge.width() - _BADGE_PADDING + 2)
    painter.drawText(badge.center() + QPointF(-metrics.horizontalAdvance(text), metrics.capHeight()) / 2, text)


def _leader(box: QRectF, badge: QRectF) -> list[QPointF]:
    """Returns the line from a box to its badge. It follows the box's edge, so that it strikes out no print."""
    end = badge.center()
    if box.left() <= end.x() < box.right():
        return [QPointF(end.x(), box.top() if end.y() < box.top() else box.bottom()), end]
    y = box.top() if box.height() > 2 * TALLEST or end.y() < box.top() else box.bottom()
    start, near = (box.left(), badge.right()) if end.x() < box.left() else (box.right(), badge.left())
    return [QPointF(start, y), QPointF(near, y), end]

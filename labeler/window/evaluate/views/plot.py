"""A small line plot whose points can be chosen with the mouse or the arrow keys."""

import math
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from labeler.window.kit.widgets import announce
from labeler.window.look.sizes import GAP, TIGHT, font
from labeler.window.look.theme import colour, surface

Point = tuple[float, float]

_STYLE = Qt.PenStyle
_DASHES = (_STYLE.DashLine, _STYLE.DotLine, _STYLE.DashDotLine, _STYLE.SolidLine, _STYLE.DashDotDotLine)
_NAMES_SHARE = 0.28
"""Of the width, the most that the curves' names take."""
_SAMPLE = 20
_REACH = 24
"""How many pixels from a point a click still chooses it."""
_MOST_DOTS = 80
_ALIGN = Qt.AlignmentFlag
_MOVES: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Down: (0, 1),
    Qt.Key.Key_Up: (0, -1),
}
"""How far each arrow key moves along a curve, and across the curves."""


class Plot(QWidget):
    """Curves on axes that start at 0. An axis whose values all lie within 1 shows per cent, unless it holds counts."""

    point_chosen = Signal(str, int)
    """The curve's name, and the point's index in it."""

    def __init__(self, x_title: str, y_title: str, *, x_counts: bool = False, y_counts: bool = False) -> None:
        super().__init__()
        self._titles, self._counts = (x_title, y_title), (x_counts, y_counts)
        self._curves: dict[str, list[Point]] = {}
        self._chosen = ""
        self._ends = (1.0, 1.0)
        self._marked: tuple[str, int] | None = None
        self.empty_text = "Nothing to plot."
        self.setAccessibleName(f"Plot of {y_title} against {x_title}. Arrows move between points, and Enter chooses.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(220, 150)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_curves(self, curves: Mapping[str, Sequence[Point]], chosen: str = "") -> None:
        """Shows the `chosen` curve in the accent, or else the first."""
        self._curves = {name: list(points) for name, points in curves.items() if points}
        self._chosen = chosen if chosen in self._curves else next(iter(self._curves), "")
        points = [point for curve in self._curves.values() for point in curve]
        largest_x = max((x for x, _ in points), default=1)
        largest_y = max((y for _, y in points), default=1)
        self._ends = _axis_end(largest_x, self._counts[0]), _axis_end(largest_y, self._counts[1])
        self._marked = None
        self.update()

    def position(self, name: str, index: int) -> QPointF:
        return self._at(self._curves[name][index], self._frame())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font("small"))
            frame = self._frame()
            self._paint_axes(painter, frame)
            if not self._curves:
                painter.drawText(frame, _ALIGN.AlignCenter | Qt.TextFlag.TextWordWrap, self.empty_text)
            for name in sorted(self._curves, key=lambda name: name == self._chosen):
                self._paint_curve(painter, self._pen(name), [self._at(point, frame) for point in self._curves[name]])
            self._paint_names(painter, frame)
            if self._marked:
                self._paint_mark(painter, frame, *self._marked)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._marked = self._nearest(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if self._marked else Qt.CursorShape.ArrowCursor)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        if self._marked and event.button() == Qt.MouseButton.LeftButton:
            self.point_chosen.emit(*self._marked)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        names = list(self._curves)
        key = event.key()
        if names and key in _MOVES:
            along, across = _MOVES[key]
            name, index = self._marked or (names[0], -along)
            name = names[(names.index(name) + across) % len(names)]
            self._marked = name, max(0, min(index + along, len(self._curves[name]) - 1))
            point = self._curves[name][self._marked[1]]
            announce(self, ", ".join((name, *(self._axis_text(axis, point) for axis in (0, 1)))))
            self.update()
        elif self._marked and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.point_chosen.emit(*self._marked)
        else:
            super().keyPressEvent(event)

    def _frame(self) -> QRectF:
        line = self.fontMetrics().height()
        left = line + self.fontMetrics().horizontalAdvance(self._tick(1, self._ends[1])) + 10
        return QRectF(self.rect()).adjusted(left, line + GAP, -max(20, self._names_width()), -2 * line - 6)

    def _at(self, point: Point, frame: QRectF) -> QPointF:
        x, y = point[0] / self._ends[0], point[1] / self._ends[1]
        return QPointF(frame.left() + x * frame.width(), frame.bottom() - y * frame.height())

    def _nearest(self, position: QPointF) -> tuple[str, int] | None:
        frame = self._frame()
        distances = (
            (math.dist((spot.x(), spot.y()), (position.x(), position.y())), name, index)
            for name, points in self._curves.items()
            for index, spot in enumerate(self._at(point, frame) for point in points)
        )
        distance, name, index = min(distances, default=(math.inf, "", 0))
        return (name, index) if distance <= _REACH else None

    def _tick(self, axis: int, value: float) -> str:
        if self._counts[axis] or self._ends[axis] > 1:
            return f"{value:g}"
        return f"{round(value * 100, 1):g}%"

    def _axis_text(self, axis: int, point: Point | None) -> str:
        """Returns the axis's title with the marked point's value, which covers no curve there."""
        return f"{self._titles[axis]}: {self._tick(axis, point[axis])}" if point else self._titles[axis]

    def _paint_axes(self, painter: QPainter, frame: QRectF) -> None:
        line = self.fontMetrics().height()
        palette = self.palette()
        painter.fillRect(frame, palette.base())
        is_crowded = frame.width() < 6 * self.fontMetrics().horizontalAdvance(self._tick(0, self._ends[0]))
        for share in (step / 5 for step in range(6)):
            x, y = frame.left() + share * frame.width(), frame.bottom() - share * frame.height()
            painter.setPen(QPen(palette.mid(), 0.6))
            painter.drawLine(QPointF(x, frame.top()), QPointF(x, frame.bottom()))
            painter.drawLine(QPointF(frame.left(), y), QPointF(frame.right(), y))
            painter.setPen(colour("muted"))
            below = QRectF(x - 30, frame.bottom() + 3, 60, line)
            beside = QRectF(0, y - line, frame.left() - 5, 2 * line)
            if share in (0, 1) or not is_crowded:
                painter.drawText(below, _ALIGN.AlignCenter, self._tick(0, share * self._ends[0]))
            painter.drawText(beside, _ALIGN.AlignRight | _ALIGN.AlignVCenter, self._tick(1, share * self._ends[1]))
        painter.setPen(palette.text().color())
        point = self._curves[self._marked[0]][self._marked[1]] if self._marked else None
        across, up = (self._axis_text(axis, point) for axis in (0, 1))
        painter.drawText(QRectF(0, self.height() - line, self.width(), line), _ALIGN.AlignCenter, across)
        painter.rotate(-90)
        painter.drawText(QRectF(-self.height(), 0, self.height(), line), _ALIGN.AlignCenter, up)
        painter.resetTransform()

    def _paint_curve(self, painter: QPainter, pen: QPen, spots: list[QPointF]) -> None:
        painter.setPen(pen)
        painter.drawPolyline(spots)
        if len(spots) <= _MOST_DOTS:
            painter.setPen(pen.color())
            painter.setBrush(pen.color())
            for spot in spots:
                painter.drawEllipse(spot, 1.6, 1.6)

    def _pen(self, name: str) -> QPen:
        """The chosen curve has the accent. The others are grey, since every tone means something else."""
        if name == self._chosen:
            return QPen(surface("accent"), 2.2)
        others = [each for each in self._curves if each != self._chosen]
        return QPen(colour("muted"), 1.5, _DASHES[others.index(name) % len(_DASHES)])

    def _names_width(self) -> int:
        if len(self._curves) < 2:
            return 0
        widest = max(QFontMetrics(font("small")).horizontalAdvance(name) for name in self._curves)
        return min(widest + _SAMPLE + 2 * GAP, int(self.width() * _NAMES_SHARE))

    def _paint_names(self, painter: QPainter, frame: QRectF) -> None:
        """Paints each name beside the frame, as level with its curve's end as the others allow, with its dashes."""
        line = painter.fontMetrics().height()
        if len(self._curves) == 1:  # it needs no room beside the frame
            painter.setPen(surface("text"))
            title = painter.fontMetrics().elidedText(self._chosen, Qt.TextElideMode.ElideMiddle, int(frame.width()))
            painter.drawText(QRectF(frame.left(), 0, frame.width(), line + GAP), _ALIGN.AlignVCenter, title)
            return
        ends = sorted((self._at(points[-1], frame).y(), name) for name, points in self._curves.items())
        left, lowest = frame.right() + GAP, frame.top() - line
        room = self.width() - left - _SAMPLE - TIGHT
        for at, (end, name) in enumerate(ends):
            lowest = max(lowest + line, min(end, frame.bottom() - line * (len(ends) - 1 - at)))
            painter.setPen(self._pen(name))
            painter.drawLine(QPointF(left, lowest), QPointF(left + _SAMPLE, lowest))
            painter.setPen(surface("text") if name == self._chosen else colour("muted"))
            text = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, int(room))
            painter.drawText(QRectF(left + _SAMPLE + TIGHT, lowest - line / 2, room, line), _ALIGN.AlignVCenter, text)

    def _paint_mark(self, painter: QPainter, frame: QRectF, name: str, index: int) -> None:
        spot = self._at(self._curves[name][index], frame)
        painter.setPen(QPen(colour("muted"), 1, Qt.PenStyle.DotLine))
        painter.drawPolyline([QPointF(frame.left(), spot.y()), spot, QPointF(spot.x(), frame.bottom())])
        painter.setPen(QPen(self.palette().text(), 1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(spot, 5, 5)


def _axis_end(largest: float, counts: bool) -> float:
    """Returns a round number that five even steps reach."""
    if largest <= 0:
        return 5.0 if counts else 1.0
    size = 10.0 ** math.floor(math.log10(largest))
    end = next(size * times for times in (1, 2, 5, 10) if size * times >= largest)
    return max(end, 5.0) if counts else end

"""The page with its grid, and the gestures on it."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QLineF, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from labeler.window.canvas.canvas import DRAG_PIXELS
from labeler.window.canvas.fitting import turned_size
from labeler.window.canvas.page_view import PageView
from labeler.window.grids.columns import letter
from labeler.window.grids.grid_editor import GridEditor
from labeler.window.look.sizes import font
from labeler.window.look.theme import Tone, colour
from projects.editing import grid_edits
from projects.editing.grid_edits import Axis, Divider, column_names, dividers
from schema.geometry import Box, Grid, Merge
from schema.nesting.headings import column_headings
from schema.nesting.titles import title_of
from schema.page.grid_cells import Cell, cell_at, cell_box, extent, extent_box, outline, shape, upright_point

GRIP_PIXELS = 4
SMALLEST_REGION = 12
TAG_HEIGHT = 18
_AXES: tuple[Axis, ...] = ("xs", "ys")
_ARROWS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}


@dataclass
class _Drag:
    start: QPointF
    """On the page."""
    pressed: QPointF
    last: QPointF
    """Both in the viewport."""
    pans: bool = False
    divider: Divider | None = None
    cell: Cell | None = None
    moved: bool = False


def _ink(tone: Tone, alpha: int = 255) -> QColor:
    return colour(tone, alpha, on_paper=True)


class GridCanvas(PageView):
    menu_wanted = Signal(QPoint)
    """With the point of the screen."""

    def __init__(self, grid_editor: GridEditor) -> None:
        super().__init__(grid_editor.label_editor.session.pictures)
        self.setAccessibleName("Page with the table's grid")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewport().setMouseTracking(True)
        page = grid_editor.document.pages[grid_editor.page - 1]
        width, height = turned_size(page)
        self.fit_width = height < 2 * width  # a till roll at full width would show only a few lines
        self._grid_editor = grid_editor
        self._drag: _Drag | None = None
        self._pointer: QPointF | None = None

    def _line(self, grid: Grid, axis: Axis, at: float) -> QLineF:
        box = Box(at, grid.ys[0], at, grid.ys[-1]) if axis == "xs" else Box(grid.xs[0], at, grid.xs[-1], at)
        box = box.turned(-grid.turn)
        return self.transform.map(QLineF(*box))

    def _position(self, grid: Grid, axis: Axis, point: QPointF) -> float:
        on_page = self.to_page(point)
        return upright_point(grid, on_page.x(), on_page.y())[_AXES.index(axis)]

    def _cell_at(self, point: QPointF) -> Cell | None:
        grid, on_page = self._grid_editor.grid, self.to_page(point)
        return cell_at(grid, on_page.x(), on_page.y()) if grid else None

    def _divider_at(self, point: QPointF) -> Divider | None:
        if not (grid := self._grid_editor.grid):
            return None
        cell = self._cell_at(point)
        own = extent(grid, *cell) if cell else Merge(0, 0, 0, 0)
        hidden = {"xs": range(own.column + 1, own.column + own.columns), "ys": range(own.row + 1, own.row + own.rows)}
        near = []
        for axis in _AXES:
            for number, at in enumerate(dividers(grid, axis)):
                line = self._line(grid, axis, at)
                rect = QRectF(line.p1(), line.p2()).normalized()
                x, y = point.x(), point.y()
                away = max(rect.left() - x, x - rect.right(), rect.top() - y, y - rect.bottom())
                if away <= GRIP_PIXELS and number not in hidden[axis]:
                    near.append((away, Divider(axis, number)))
        return min(near)[1] if near else None

    def _offer_at(self, point: QPointF) -> Box | None:
        return next((box for box in self._grid_editor.offers if self.rect_for(box).contains(point)), None)

    def _shown_grid(self) -> Grid | None:
        """Returns the grid to draw, with the divider that is being dragged where the pointer is."""
        grid, drag = self._grid_editor.grid, self._drag
        if grid and drag and drag.divider and drag.moved and drag.divider == self._grid_editor.divider:
            return grid_edits.moved(grid, drag.divider, self._position(grid, drag.divider.axis, drag.last))
        return grid

    def _dragged_region(self) -> QRectF | None:
        drag = self._drag
        if drag and drag.moved and not (drag.pans or drag.divider or drag.cell) and self._grid_editor.tool not in _AXES:
            return QRectF(self.transform.map(drag.start), drag.last).normalized()
        return None

    def paint_over(self, painter: QPainter) -> None:
        painter.setFont(font("small", bold=True))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for box in self._grid_editor.offers:
            rect = self.rect_for(box).adjusted(-2, -2, 2, 2)
            self._paint_region(painter, rect, "suggested")
            tag = QRectF(rect.left(), rect.top() - TAG_HEIGHT, 170, TAG_HEIGHT)
            self._paint_tag(painter, tag, "Table? Click to use it", "suggested")
        if grid := self._shown_grid():
            self._paint_grid(painter, grid)
            self._paint_tags(painter, grid)
            self._paint_selection(painter, grid)
        if region := self._dragged_region():
            self._paint_region(painter, region, "open")

    def _paint_region(self, painter: QPainter, rect: QRectF, tone: Tone) -> None:
        painter.setPen(QPen(_ink(tone), 2, Qt.PenStyle.DashLine))
        painter.setBrush(_ink(tone, 20))
        painter.drawRect(rect)

    def _paint_tag(self, painter: QPainter, rect: QRectF, text: str, tone: Tone) -> None:
        painter.fillRect(rect, _ink(tone))
        painter.setPen(QColor("white"))
        fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(rect.width()) - 2)
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, fitted if len(fitted) > 1 else text[0])

    def _paint_grid(self, painter: QPainter, grid: Grid) -> None:
        rows, columns = shape(grid)
        for row in grid.header_rows:
            painter.fillRect(self.rect_for(extent_box(grid, Merge(row, 0, 1, columns))), _ink("muted", 60))
        for column, name in enumerate(column_names(grid)):
            if name is None:
                hatching = QBrush(_ink("muted", 90), Qt.BrushStyle.BDiagPattern)
                painter.fillRect(self.rect_for(extent_box(grid, Merge(0, column, rows, 1))), hatching)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(_ink("open"), 1))
        boxes = {cell_box(grid, row, column) for row in range(rows) for column in range(columns)}
        painter.drawRects([self.rect_for(box) for box in boxes])
        painter.setPen(QPen(_ink("open"), 2))
        painter.drawRect(self.rect_for(outline(grid)))

    def _paint_tags(self, painter: QPainter, grid: Grid) -> None:
        """Paints names over the columns and H beside the header rows, on whichever side that is on the screen."""
        rows, columns = shape(grid)
        whole = self.rect_for(outline(grid))
        lying = bool((self.shape.turn - grid.turn) % 180)

        def beside(cells: Merge, above: bool) -> QRectF:
            rect = self.rect_for(extent_box(grid, cells))
            if above:
                return QRectF(rect.left() + 1, whole.top() - TAG_HEIGHT - 2, rect.width() - 1, TAG_HEIGHT)
            return QRectF(whole.left() - TAG_HEIGHT - 2, rect.top() + 1, TAG_HEIGHT, rect.height() - 1)

        table = self._grid_editor.draft.known_table
        headings = column_headings(table) if table else {}
        for column, name in enumerate(column_names(grid)):
            heading = title_of(headings.get(name, name)) if name else "left out"
            text = letter(column) if lying else f"{letter(column)} {heading}"
            self._paint_tag(painter, beside(Merge(0, column, rows, 1), not lying), text, "open" if name else "muted")
        for row in grid.header_rows:
            self._paint_tag(painter, beside(Merge(row, 0, 1, columns), lying), "H", "muted")

    def _paint_selection(self, painter: QPainter, grid: Grid) -> None:
        grid_editor = self._grid_editor
        painter.setPen(QPen(_ink("open"), 4))
        if cells := grid_editor.cells:
            painter.setBrush(_ink("open", 50))
            painter.drawRect(self.rect_for(extent_box(grid, cells)))
        if divider := grid_editor.divider:
            painter.drawLine(self._line(grid, divider.axis, dividers(grid, divider.axis)[divider.number]))
        if (axis := grid_editor.divider_tool) and self._pointer is not None:
            painter.setPen(QPen(_ink("open"), 2, Qt.PenStyle.DashLine))
            painter.drawLine(self._line(grid, axis, self._position(grid, axis, self._pointer)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        grid_editor, point = self._grid_editor, event.position()
        if self._drag:
            return
        self._drag = drag = _Drag(self.to_page(point), point, point, pans=event.button() != Qt.MouseButton.LeftButton)
        if drag.pans or grid_editor.tool != "select":
            return
        extends = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if not extends and (divider := self._divider_at(point)):
            drag.divider = divider
            grid_editor.select(divider=divider)
        elif cell := self._cell_at(point):
            drag.cell = grid_editor.corners[0] if extends and grid_editor.corners else cell
            grid_editor.select((drag.cell, cell))
        else:
            grid_editor.select()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = point = event.position()
        if drag := self._drag:
            if drag.pans:
                self.scroll_by(drag.last - point)
            elif drag.cell and (cell := self._cell_at(point)):
                self._grid_editor.select((drag.cell, cell))
            elif not self.viewport().rect().contains(point.toPoint()):
                self.scroll_by(QPointF(0, max(0, point.y() - self.viewport().height()) + min(0, point.y())))
            drag.moved |= (point - drag.pressed).manhattanLength() >= DRAG_PIXELS
            drag.last = point
        else:
            self.viewport().setCursor(self._cursor_at(point))
        self.viewport().update()

    def _cursor_at(self, point: QPointF) -> Qt.CursorShape:
        grid = self._grid_editor.grid
        if self._grid_editor.tool != "select":
            return Qt.CursorShape.CrossCursor
        if grid and (divider := self._divider_at(point)):
            stands = (divider.axis == "xs") != bool((self.shape.turn - grid.turn) % 180)
            return Qt.CursorShape.SplitHCursor if stands else Qt.CursorShape.SplitVCursor
        if self._offer_at(point):
            return Qt.CursorShape.PointingHandCursor
        return Qt.CursorShape.ArrowCursor if self._cell_at(point) else Qt.CursorShape.CrossCursor

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag = self._drag
        if not drag or event.buttons():
            return
        drag.last = event.position()
        grid, region = self._shown_grid(), self._dragged_region()
        self._drag = None
        if not drag.pans:
            self._finish(drag, grid, region)
            self.viewport().update()
        elif not drag.moved and event.button() == Qt.MouseButton.RightButton:
            self._point_at(drag.last)
            self.menu_wanted.emit(event.globalPosition().toPoint())

    def _point_at(self, point: QPointF) -> None:
        """Selects what was right-clicked, unless that is among the selected cells."""
        grid_editor = self._grid_editor
        grid, cells = grid_editor.grid, grid_editor.cells
        if grid and cells and self.rect_for(extent_box(grid, cells)).contains(point):
            return
        if divider := self._divider_at(point):
            grid_editor.select(divider=divider)
        else:
            cell = self._cell_at(point)
            grid_editor.select((cell, cell) if cell else None)

    def _finish(self, drag: _Drag, grid: Grid | None, region: QRectF | None) -> None:
        """Does what a click or a drag asks for. `grid` and `region` are as they were shown at its end."""
        grid_editor, axis = self._grid_editor, self._grid_editor.divider_tool
        if grid and axis:
            grid_editor.add_divider(axis, self._position(grid, axis, drag.last))
        elif grid and drag.divider and drag.moved:
            grid_editor.edit(grid)
        elif region and min(region.width(), region.height()) >= SMALLEST_REGION:
            if (box := self.box_for(region)).area:
                grid_editor.draw(box)
        elif offer := self._offer_at(drag.last):
            grid_editor.draw(offer)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Nudges the selected divider by a pixel, or moves among the cells, for an arrow key."""
        grid_editor, arrow = self._grid_editor, _ARROWS.get(Qt.Key(event.key()))
        if not (arrow and (grid := grid_editor.grid)):
            super().keyPressEvent(event)
        elif divider := grid_editor.divider:
            at = self._line(grid, divider.axis, dividers(grid, divider.axis)[divider.number]).center()
            to = self._position(grid, divider.axis, at + QPointF(arrow[1], arrow[0]))
            grid_editor.edit(grid_edits.moved(grid, divider, to))
        else:
            grid_editor.step(*arrow, extends=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
            if grid_editor.corners:
                self.reveal(cell_box(grid, *grid_editor.corners[1]))

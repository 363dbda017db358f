"""The matrix as a heat map, in which every figure can be clicked or reached with the arrow keys."""

import math

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QPointF,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from evaluation.scoring.cases import Selection
from evaluation.scoring.figures import MARKS, Figure, Matrix, MatrixCell, MatrixRow
from evaluation.scoring.intervals import percent
from labeler.window.evaluate import arranging, looks
from labeler.window.evaluate.matrix_model import MatrixHeader, MatrixModel
from labeler.window.kit.list_model import Index
from labeler.window.look import painting
from labeler.window.look.sizes import GAP, TIGHT, font
from labeler.window.look.theme import colour, surface

_GAP = 3
_WIDEST_TITLE = 150
"""Where the figures need the rest."""
_WIDEST_COLUMN = 190
_LEAST_LINES = 8


class _Painter(QStyledItemDelegate):
    def __init__(self, view: "MatrixView") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._view.paint_cell(painter, index)
        painter.restore()


class MatrixView(QTableView):
    chosen = Signal(object)
    """With the figure."""

    def __init__(self, *, folds: bool = False) -> None:
        """One that `folds` takes all the height that it gets, and shows the start of every section within it."""
        super().__init__()
        self.cells = MatrixModel(self)
        self._folds = folds
        self._whole = Matrix([], [])
        self._unfolded: set[str] = set()
        self._with_shares = False
        self._corner: QWidget | None = None
        self._listed: Selection | None = None
        self._part = 0
        """Which of the current cell's figures the keyboard is on."""
        self._hovered: Figure | None = None
        self.setHorizontalHeader(MatrixHeader(Qt.Orientation.Horizontal, self.cells))
        self.setVerticalHeader(MatrixHeader(Qt.Orientation.Vertical, self.cells))
        self.setModel(self.cells)
        self.setItemDelegate(_Painter(self))
        self.setAccessibleName("Matrix")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setCornerButtonEnabled(False)
        for child in self.children():
            if child.inherits("QTableCornerButton"):
                child.setProperty("maximumSize", QSize(0, 0))
        self.viewport().setAutoFillBackground(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalScrollBar().rangeChanged.connect(self._limit_height)
        self.verticalHeader().setSectionsClickable(True)
        self.verticalHeader().sectionClicked.connect(self._choose_row)

    def show_matrix(self, matrix: Matrix, listed: Selection | None, *, with_shares: bool = False) -> None:
        """Shows the matrix. `with_shares` puts the per cent before each ratio of the first column."""
        self._whole, self._listed, self._with_shares = matrix, listed, with_shares
        self._fit()
        self.viewport().update()

    def set_corner(self, widget: QWidget) -> None:
        """Puts a control over the rows' titles."""
        self._corner = widget
        widget.setParent(self)

    def sizeHint(self) -> QSize:
        """Asks for a few lines only. Its rows scroll, so that its headings and the warnings under it stay in view."""
        return QSize(600, min(self.maximumHeight(), _LEAST_LINES * self.fontMetrics().height()))

    def _limit_height(self) -> None:
        if self._folds:
            return
        bar = self.horizontalScrollBar()
        height = self.horizontalHeader().height() + self.verticalHeader().length()
        self.setMaximumHeight(height + (bar.sizeHint().height() if bar.maximum() else 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        line = self.fontMetrics().height() + 6
        self.horizontalHeader().setFixedHeight(line)
        if not self._folds:
            self._lay_out(self._whole, line)
            return
        room = self.height() - line
        rows = room // line
        first = self._lay_out(arranging.folded(self._whole, rows, self._unfolded), line)
        if first > room and not self._unfolded:  # some rows take two lines
            self._lay_out(arranging.folded(self._whole, rows - math.ceil((first - room) / line), ()), line)

    def _lay_out(self, matrix: Matrix, line: int) -> int:
        """Shows these rows, and returns their height."""
        self.cells.show_matrix(matrix)
        if not matrix.rows:
            return 0
        needs = [self._needs(column) for column in range(len(matrix.columns))]
        scroll_bar = self.verticalScrollBar()
        room = self.width() - (scroll_bar.width() if scroll_bar.isVisible() else 0)
        side = self._titles_width(room - sum(flat for flat, _ in needs))
        self.verticalHeader().setFixedWidth(side)
        if self._corner:
            self._corner.setGeometry(0, 0, min(side, self._corner.sizeHint().width()), line)
        widths = self._column_widths(needs, room - side)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        for number, row in enumerate(matrix.rows):
            two_lines = any(self._is_stacked(row, at, width) for at, width in enumerate(widths))
            self.setRowHeight(number, line + (self._mark_height() if two_lines else 0))
        self._limit_height()
        return self.verticalHeader().length()

    @property
    def whole_width(self) -> int:
        """The least width at which every column is in view."""
        columns = range(len(self.cells.matrix.columns)) if self.cells.matrix.rows else ()
        figures = sum(self._needs(column)[0] for column in columns)
        return _WIDEST_TITLE + figures + self.verticalScrollBar().sizeHint().width()

    def _titles_width(self, spare: int) -> int:
        bold = QFontMetrics(font(bold=True))
        wanted = [bold.horizontalAdvance(self.cells.row_heading(at)) + GAP for at in range(self.cells.rowCount())]
        if self._corner:
            wanted.append(self._corner.sizeHint().width())
        return min(max(wanted) + TIGHT, max(_WIDEST_TITLE, spare))

    def _column_widths(self, needs: list[tuple[int, int]], room: int) -> list[int]:
        """Returns widths that fill the room. Marks go under their ratios in as few columns as that takes."""
        widths = [flat for flat, _ in needs]
        for column in sorted(range(len(needs)), key=lambda at: needs[at][1] - needs[at][0]):
            if sum(widths) > room:
                widths[column] = max(needs[column][1], widths[column] - (sum(widths) - room))
        for _ in range(room - sum(widths)):  # the narrowest first, so that columns come out as even as they can
            if min(widths) >= _WIDEST_COLUMN:
                break
            widths[widths.index(min(widths))] += 1
        return widths

    def _needs(self, column: int) -> tuple[int, int]:
        """Returns a column's width with its marks beside their ratio, and with them under it."""
        sizes = [self._widths(row, column) for row in self.cells.matrix.rows if row.cells[column]]
        title = QFontMetrics(font("small")).horizontalAdvance(self.cells.headings[column])
        flat = max([title, *(sum(widths) for widths in sizes)])
        stacked = max([title, *(max(widths[0], sum(widths[1:])) for widths in sizes)])
        return flat + _GAP, stacked + _GAP

    def _is_stacked(self, row: MatrixRow, column: int, width: float) -> bool:
        return len(row.cells[column]) > 1 and sum(self._widths(row, column)) + _GAP > width

    def _mark_height(self) -> int:
        return QFontMetrics(font("small")).height()

    def _main_text(self, row: MatrixRow, column: int) -> str:
        main = row.cells[column][0]
        return _mark_text(main) if main.outcome in MARKS else main.text.replace("-", "–")

    def _share_width(self, column: int) -> int:
        """Returns the room for a per cent, which is the same in every row, even in one that has none."""
        return QFontMetrics(font(bold=True)).horizontalAdvance(">99%") + GAP if self._has_share(column) else 0

    def _has_share(self, column: int) -> bool:
        return self._with_shares and column == 0

    def _widths(self, row: MatrixRow, column: int) -> list[int]:
        """Returns the width of each of a cell's figures, with the gap after it."""
        main, marks = QFontMetrics(font(bold=row.summary)), QFontMetrics(font("small", bold=True))
        widths = [marks.horizontalAdvance(_mark_text(mark)) + 5 + _GAP for mark in row.cells[column][1:]]
        return [main.horizontalAdvance(self._main_text(row, column)) + 2 * _GAP + self._share_width(column), *widths]

    def figure_rects(self, index: Index) -> list[QRectF]:
        """Returns where each of a cell's figures is drawn."""
        cell = self.cells.figures(index)
        if not cell:
            return []
        box = QRectF(self.visualRect(index))
        row = self.cells.matrix.rows[index.row()]
        height = self._mark_height()
        main, *marks = self._widths(row, index.column())
        if self._is_stacked(row, index.column(), box.width()):
            left = box.center().x() - (sum(marks) - _GAP) / 2
            top = box.bottom() - height - 3
            rects = [QRectF(box.left(), box.top() + 2, box.width(), top - box.top() - 2)]
        else:
            is_flush = self._has_share(index.column())  # so that the shares stand under each other
            left = (box.left() if is_flush else box.center().x() - (main + sum(marks)) / 2) + main
            top = box.center().y() - height / 2
            rects = [QRectF(left - main, box.top(), main, box.height())]
        for width in marks:
            rects.append(QRectF(left, top, width - _GAP, height))
            left += width
        return rects

    def paint_cell(self, painter: QPainter, index: Index) -> None:
        cell = self.cells.figures(index)
        box = QRectF(self.visualRect(index)).adjusted(1, 1, -1, -1)
        has_focus = self.hasFocus() and index == self.currentIndex()
        if cell:
            rects = self.figure_rects(index)
            self._paint_background(painter, box, cell[0])
            if looks.is_cut(rects[0].united(rects[-1]).intersected(box), self.viewport()):
                looks.paint_cut(painter, box, self.viewport())
                return
            self._paint_figures(painter, self.cells.matrix.rows[index.row()], index.column(), rects)
            focused = min(self._part, len(cell) - 1) if has_focus else None
            self._paint_rings(painter, cell, [box, *rects[1:]], focused)
        elif has_focus:
            painting.ring(painter, box, self.palette().text().color(), 1, dotted=True)

    def _paint_background(self, painter: QPainter, box: QRectF, main: Figure) -> None:
        if main.share is not None:
            painting.fill(painter, box, looks.heat(main.share), TIGHT)
        else:
            painting.fill(painter, box, surface("stripe"), TIGHT)

    def _paint_figures(self, painter: QPainter, row: MatrixRow, column: int, rects: list[QRectF]) -> None:
        main, *marks = row.cells[column]
        painter.setFont(font(bold=row.summary))
        painter.setPen(colour("muted") if main.text in ("0", "-") else surface("text"))
        if main.outcome in MARKS and main.share is None:
            painter.setPen(colour("bad"))
        if share := self._share_width(column):
            room = QRectF(rects[0].left(), rects[0].top(), share - _GAP, rects[0].height())
            painter.drawText(room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, _percent(main))
        alignment = Qt.AlignmentFlag.AlignVCenter if share else Qt.AlignmentFlag.AlignCenter
        painter.drawText(rects[0].adjusted(share and share + _GAP, 0, 0, 0), alignment, self._main_text(row, column))
        painter.setFont(font("small", bold=True))
        for mark, rect in zip(marks, rects[1:], strict=True):
            looks.pill(painter, rect, _mark_text(mark), mark.outcome or "error")

    def _paint_rings(self, painter: QPainter, cell: MatrixCell, rects: list[QRectF], focused: int | None) -> None:
        """Rings the figures that have the focus, are listed, or are under the mouse."""
        for part, (figure, rect) in enumerate(zip(cell, rects, strict=True)):
            around = rect.adjusted(-1.5, -1.5, 1.5, 1.5) if part else rect.adjusted(0.5, 0.5, -0.5, -0.5)
            radius = around.height() / 2 if part else 4
            if part == focused:
                painting.ring(painter, around, self.palette().text().color(), 2, radius, dotted=True)
            elif figure.selection == self._listed:
                painting.ring(painter, around, colour("open"), 2, radius)
            elif figure == self._hovered:
                painting.ring(painter, around, colour("open"), 1, radius)

    def _part_at(self, point: QPointF) -> tuple[QModelIndex, int]:
        index = self.indexAt(point.toPoint())
        marks = enumerate(self.figure_rects(index)[1:], 1)
        return index, next((part for part, rect in marks if rect.adjusted(-1, -2, 2, 2).contains(point)), 0)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index, part = self._part_at(event.position())
        cell = self.cells.figures(index)
        self._hovered = cell[part] if cell else None
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if cell else Qt.CursorShape.ArrowCursor)
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index, part = self._part_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and index.isValid():
            self.setCurrentIndex(index)
            self._part = part
            self._choose()

    def _choose(self) -> None:
        index = self.currentIndex()
        if cell := self.cells.figures(index):
            self.chosen.emit(cell[min(self._part, len(cell) - 1)])
        elif index.isValid() and self.cells.items[index.row()].note == arranging.FOLD:
            self._fold(index.row())

    def _choose_row(self, row: int) -> None:
        self.setCurrentIndex(self.cells.index(row, 0))
        self._part = 0
        self._choose()

    def _fold(self, row: int) -> None:
        """Shows or hides the rest of the section that ends at this row."""
        head = max(at for at in range(row + 1) if self.cells.items[at].summary or at == 0)
        title = self.cells.items[head].title
        self._unfolded ^= {title}
        self._fit()
        self.setCurrentIndex(self.cells.index(row if title in self._unfolded else head, 0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Moves or chooses. Left and Right stop at each mark within a cell."""
        before = self.currentIndex()
        key = event.key()
        last = max(0, len(self.cells.figures(before)) - 1)
        self._part = min(self._part, last)
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose()
        elif key == Qt.Key.Key_Right and self._part < last:
            self._part += 1
        elif key == Qt.Key.Key_Left and self._part > 0:
            self._part -= 1
        else:
            super().keyPressEvent(event)
            now = self.currentIndex()
            if now != before:
                self._part = max(0, len(self.cells.figures(now)) - 1) if key == Qt.Key.Key_Left else 0
        self.viewport().update()


def _percent(ratio: Figure) -> str:
    """Returns nothing for a ratio that would say 100% beside invented values."""
    part, _, whole = ratio.text.partition("/")
    if not (part.isdigit() and whole.isdigit()) or (part == whole and ratio.share != 1):
        return ""
    return percent(int(part) / int(whole))


def _mark_text(mark: Figure) -> str:
    return looks.sign(mark.outcome or "error") + mark.text

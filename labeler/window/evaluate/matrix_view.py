"""The matrix as a heat map, in which every figure can be clicked or reached with the arrow keys."""

from typing import Any

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QObject,
    QPointF,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QSizePolicy, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from evaluation.scoring.cases import Selection
from evaluation.scoring.figures import Figure, Matrix, MatrixCell, MatrixRow
from labeler.window.evaluate import looks
from labeler.window.kit.list_model import Index, ListModel, Role
from labeler.window.kit.widgets import tooltip
from labeler.window.look import painting
from labeler.window.look.theme import colour

_GAP = 3
_WIDEST_TITLE = 150
_LEAST_LINES = 8


class MatrixModel(ListModel[MatrixRow]):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, [])
        self.matrix = Matrix([], [])

    def show_matrix(self, matrix: Matrix) -> None:
        """Shows the matrix. If it has the same rows and columns as the last, the current cell stays."""
        has_same_titles = _titles(matrix) == _titles(self.matrix)
        self.matrix = matrix
        if has_same_titles:
            self.items = matrix.rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(matrix.rows) - 1, len(matrix.columns) - 1))
        else:
            self.replace(matrix.rows, matrix.columns)

    def figures(self, index: Index) -> MatrixCell:
        return self.items[index.row()].cells[index.column()] if index.isValid() else ()

    def cell(self, item: MatrixRow, column: int, role: int) -> Any:
        if role not in (Role.AccessibleTextRole, Role.ToolTipRole) or not item.cells[column]:
            return None
        words = _in_words(item.cells[column])
        return tooltip(words) if role == Role.ToolTipRole else words

    def row_heading(self, row: int) -> str:
        return self.items[row].title

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        count = self.columnCount() if orientation == Qt.Orientation.Horizontal else self.rowCount()
        if section >= count:  # a header can ask while the matrix is being replaced
            return None
        if role == Role.ToolTipRole:
            return tooltip(super().headerData(section, orientation))
        return super().headerData(section, orientation, role)


def _titles(matrix: Matrix) -> tuple[list[str], list[str]]:
    return matrix.columns, [row.title for row in matrix.rows]


def _in_words(cell: MatrixCell) -> str:
    figures = ", ".join(figure.in_full for figure in cell if figure.text != "-")
    return f"{cell[0].title}: {figures or 'no printed values'}"


class _Header(QHeaderView):
    """A flat header, so that the colour is in the cells."""

    def __init__(self, orientation: Qt.Orientation, cells: MatrixModel) -> None:
        super().__init__(orientation)
        self._cells = cells
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setMinimumSectionSize(10)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        across = self.orientation() == Qt.Orientation.Horizontal
        painter.fillRect(rect, self.palette().window())
        painter.setFont(looks.sized(self.font(), bold=not across and self._cells.matrix.rows[section].summary))
        painter.setPen(colour("muted") if across else self.palette().windowText().color())
        title = self._cells.headerData(section, self.orientation())
        title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, rect.width() - 2)
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter if across else Qt.AlignmentFlag.AlignVCenter, title)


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

    def __init__(self) -> None:
        super().__init__()
        self.cells = MatrixModel(self)
        self._listed: Selection | None = None
        self._part = 0
        """Which of the current cell's figures the keyboard is on."""
        self._hovered: Figure | None = None
        self._stacked = False
        """Marks go under their ratio where the columns are too narrow for one line."""
        self.setHorizontalHeader(_Header(Qt.Orientation.Horizontal, self.cells))
        self.setVerticalHeader(_Header(Qt.Orientation.Vertical, self.cells))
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
        self.horizontalScrollBar().rangeChanged.connect(self._limit_height)

    def show_matrix(self, matrix: Matrix, listed: Selection | None) -> None:
        self._listed = listed
        self.cells.show_matrix(matrix)
        self._fit()
        self.viewport().update()

    def sizeHint(self) -> QSize:
        """Asks for a few lines only. Its rows scroll, so that its headings and the warnings under it stay in view."""
        return QSize(600, min(self.maximumHeight(), _LEAST_LINES * self.fontMetrics().height()))

    def _limit_height(self) -> None:
        bar = self.horizontalScrollBar()
        height = self.horizontalHeader().height() + self.verticalHeader().length()
        self.setMaximumHeight(height + (bar.sizeHint().height() if bar.maximum() else 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        matrix = self.cells.matrix
        bold = QFontMetrics(self._main_font(True))
        if not matrix.rows:
            return
        titles = min(_WIDEST_TITLE, max(bold.horizontalAdvance(row.title) for row in matrix.rows) + 4)
        self.verticalHeader().setFixedWidth(titles)
        self.horizontalHeader().setFixedHeight(bold.height() + 6)
        scroll_bar = self.verticalScrollBar()
        widths = self._column_widths(self.width() - titles - (scroll_bar.width() if scroll_bar.isVisible() else 0))
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        for number, row in enumerate(matrix.rows):
            two_lines = any(self._is_stacked(cell, widths[at], row.summary) for at, cell in enumerate(row.cells))
            self.setRowHeight(number, bold.height() + (self._mark_height() + 6 if two_lines else 9))
        self._limit_height()

    def _column_widths(self, room: int) -> list[int]:
        """Returns widths that fill the room, and notes whether marks have to go under their ratios for that."""
        needs = [self._needs(column) for column in range(len(self.cells.matrix.columns))]
        self._stacked = sum(flat for flat, _ in needs) > room
        widths = [stacked if self._stacked else flat for flat, stacked in needs]
        for _ in range(room - sum(widths)):  # the narrowest first, so that columns come out as even as they can
            widths[widths.index(min(widths))] += 1
        return widths

    def _needs(self, column: int) -> tuple[int, int]:
        """Returns a column's width with its marks beside their ratio, and with them under it."""
        matrix = self.cells.matrix
        sizes = [self._widths(row.cells[column], row.summary) for row in matrix.rows if row.cells[column]]
        title = self.fontMetrics().horizontalAdvance(matrix.columns[column])
        flat = max([title, *(sum(widths) for widths in sizes)])
        stacked = max([title, *(max(widths[0], sum(widths[1:])) for widths in sizes)])
        return flat + 2 * _GAP, stacked + 2 * _GAP

    def _is_stacked(self, cell: MatrixCell, width: float, summary: bool) -> bool:
        return self._stacked and len(cell) > 1 and sum(self._widths(cell, summary)) + 2 * _GAP > width

    def _main_font(self, summary: bool) -> QFont:
        return looks.sized(self.font(), bold=summary)

    def _mark_font(self) -> QFont:
        return looks.sized(self.font(), 0.85, bold=True)

    def _mark_height(self) -> int:
        return QFontMetrics(self._mark_font()).height() + 2

    def _widths(self, cell: MatrixCell, summary: bool) -> list[int]:
        """Returns the width of each of a cell's figures, with the gap after it."""
        main = QFontMetrics(self._main_font(summary))
        marks = QFontMetrics(self._mark_font())
        widths = [marks.horizontalAdvance(_mark_text(mark)) + 7 + _GAP for mark in cell[1:]]
        return [main.horizontalAdvance(_main_text(cell[0])) + 2 * _GAP, *widths]

    def figure_rects(self, index: Index) -> list[QRectF]:
        """Returns where each of a cell's figures is drawn."""
        cell = self.cells.figures(index)
        if not cell:
            return []
        box = QRectF(self.visualRect(index))
        summary = self.cells.matrix.rows[index.row()].summary
        height = self._mark_height()
        main, *marks = self._widths(cell, summary)
        if self._is_stacked(cell, box.width(), summary):
            left = box.center().x() - (sum(marks) - _GAP) / 2
            top = box.bottom() - height - 3
            rects = [QRectF(box.left(), box.top() + 2, box.width(), top - box.top() - 2)]
        else:
            left = box.center().x() - (main + sum(marks)) / 2 + main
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
            self._paint_figures(painter, cell, rects, self.cells.matrix.rows[index.row()].summary)
            focused = min(self._part, len(cell) - 1) if has_focus else None
            self._paint_rings(painter, cell, [box, *rects[1:]], focused)
        elif has_focus:
            painting.ring(painter, box, self.palette().text().color(), 1, dotted=True)

    def _paint_background(self, painter: QPainter, box: QRectF, main: Figure) -> None:
        painting.fill(painter, box, self.palette().base().color())
        if main.share is not None:
            painting.fill(painter, box, looks.heat(main.share))
        elif main.outcome:
            painting.fill(painter, box, colour(looks.tone(main.outcome), 45))
        if main.interval:  # on a scale from 0 at the cell's left to 1 at its right
            scale = box.adjusted(3, box.height() - 2.5, -3, -0.5)
            low, high = main.interval.low, main.interval.high
            line = scale.adjusted(low * scale.width() - 1, 0, (high - 1) * scale.width() + 1, 0)
            painting.fill(painter, scale, colour("muted", 35), 1)
            painting.fill(painter, line, colour("muted", 190), 1)

    def _paint_figures(self, painter: QPainter, cell: MatrixCell, rects: list[QRectF], summary: bool) -> None:
        main, *marks = cell
        painter.setFont(self._main_font(summary))
        painter.setPen(colour("muted") if main.text in ("0", "-") else self.palette().text().color())
        painter.drawText(rects[0], Qt.AlignmentFlag.AlignCenter, _main_text(main))
        painter.setFont(self._mark_font())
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
        if cell := self.cells.figures(self.currentIndex()):
            self.chosen.emit(cell[min(self._part, len(cell) - 1)])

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


def _main_text(figure: Figure) -> str:
    return figure.text.replace("-", "–") + figure.small_mark


def _mark_text(mark: Figure) -> str:
    return looks.sign(mark.outcome or "error") + mark.text

"""A matrix with one figure in each cell, as a table of links. Each can be chosen with the mouse or the keys."""

from typing import Literal

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from evaluation.scoring.cases import Selection
from evaluation.scoring.figures import Figure, Matrix, MatrixRow
from evaluation.scoring.intervals import Share
from labeler.window.evaluate import looks
from labeler.window.kit.list_model import Index
from labeler.window.kit.widgets import tooltip
from labeler.window.look import painting
from labeler.window.look.theme import colour
from schema.text import clean

_PAD = 6
_LONGEST = 500
_WIDEST_TITLE = 170
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter

ColumnLayout = Literal["even", "fitted", "numbers"]
"""The figures' columns are equally wide, or each as wide as it needs, or that and aligned right beside wide titles."""


class FigureTable(QTableWidget):
    """Its first column has the rows' titles. `MatrixView` takes the same matrices, and paints them as a heat map."""

    chosen = Signal(object)
    """With the figure."""
    title_chosen = Signal(int)
    """With the row."""

    def __init__(self, name: str, columns: ColumnLayout = "even") -> None:
        super().__init__()
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.column_layout = columns
        self.figures: list[list[Figure]] = []
        """By row and column, with each row's title as its first."""
        self.listed: Selection | None = None
        self.setAccessibleName(name)
        self.setItemDelegate(_Painter(self))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.horizontalHeader().setDefaultAlignment(_RIGHT if columns == "numbers" else _LEFT)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setMinimumHeight(self.rows_height(2))
        self._rows_shown = 0
        self.horizontalScrollBar().rangeChanged.connect(self._fit_height)
        self.cellClicked.connect(self._choose)
        self.cellEntered.connect(self._point)

    def rows_height(self, rows: int) -> int:
        header = self.fontMetrics().height() + 8
        self.horizontalHeader().setFixedHeight(header)
        return header + rows * self.verticalHeader().defaultSectionSize() + 2 * self.frameWidth()

    def keep_to_rows(self, rows: int) -> None:
        self._rows_shown = rows
        self._fit_height()

    def _fit_height(self) -> None:
        if self._rows_shown:
            bar = self.horizontalScrollBar()
            self.setFixedHeight(self.rows_height(self._rows_shown) + (bar.sizeHint().height() if bar.maximum() else 0))

    def sizeHint(self) -> QSize:
        """Asks for no room that would make the whole view scroll. It takes what is left."""
        return QSize(200, self.minimumHeight())

    def show_matrix(self, matrix: Matrix) -> None:
        self.figures = [_row_figures(row) for row in matrix.rows]
        self.setRowCount(len(matrix.rows))
        self.setColumnCount(len(matrix.columns) + 1 if matrix.columns else 0)
        self.setHorizontalHeaderLabels([clean(each) for each in (matrix.corner, *matrix.columns)])
        for row, figures in enumerate(self.figures):
            for column, figure in enumerate(figures):
                self.setItem(row, column, _item(figure))
        if matrix.columns:
            self._fit_columns()

    def _fit_columns(self) -> None:
        header = self.horizontalHeader()
        stretched, fitted = QHeaderView.ResizeMode.Stretch, QHeaderView.ResizeMode.ResizeToContents
        is_even = self.column_layout == "even"
        has_wide_titles = self.column_layout == "numbers"
        header.setSectionResizeMode(stretched if is_even else fitted)
        header.setMinimumSectionSize(90 if is_even else 40)
        header.setSectionResizeMode(0, stretched if has_wide_titles else fitted)
        header.setStretchLastSection(not has_wide_titles)
        self.model().setHeaderData(0, Qt.Orientation.Horizontal, _LEFT, Qt.ItemDataRole.TextAlignmentRole)

    def mark(self, listed: Selection | None) -> None:
        """Rings the figure whose cases are listed."""
        self.listed = listed
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._choose(self.currentRow(), self.currentColumn())
        else:
            super().keyPressEvent(event)

    def _choose(self, row: int, column: int) -> None:
        figure = self.figures[row][column]
        if figure.selection:
            self.chosen.emit(figure)
        elif column == 0:
            self.title_chosen.emit(row)

    def _point(self, row: int, column: int) -> None:
        is_link = self.figures[row][column].selection is not None
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_link else Qt.CursorShape.ArrowCursor)


class _Painter(QStyledItemDelegate):
    def __init__(self, table: FigureTable) -> None:
        super().__init__(table)
        self._table = table

    def _figure(self, index: Index) -> Figure:
        return self._table.figures[index.row()][index.column()]

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        figure = self._figure(index)
        font = self._table.font()
        width = QFontMetrics(looks.sized(font, bold=figure.strong)).horizontalAdvance(_text(figure)) + 2 * _PAD + 2
        if figure.interval:
            width += QFontMetrics(looks.sized(font, 0.88)).horizontalAdvance(_aside(figure)) + _PAD
        return QSize(width if index.column() else min(width + _PAD, _WIDEST_TITLE), 0)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        figure = self._figure(index)
        whole = QRectF(option.rect).adjusted(1, 1, -1, -1)
        inside = whole.adjusted(_PAD - 1, 0, 1 - _PAD, 0)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if figure.outcome and looks.tone(figure.outcome) not in ("good", "muted"):
            painting.fill(painter, whole, colour(looks.tone(figure.outcome), 30))
        if figure.interval:
            _paint_interval(painter, QRectF(inside.left(), inside.bottom() - 4, inside.width(), 3), figure.interval)
            inside.adjust(0, 0, 0, -4)
        if figure.selection and figure.selection == self._table.listed:
            painting.ring(painter, whole, colour("open"), 1.5)
        elif option.state & QStyle.StateFlag.State_HasFocus:
            painting.ring(painter, whole, colour("open"), 1, dotted=True)
        self._paint_texts(painter, inside, figure, is_title=index.column() == 0)
        painter.restore()

    def _paint_texts(self, painter: QPainter, room: QRectF, figure: Figure, *, is_title: bool) -> None:
        """Paints the figure and then, smaller, its share and interval."""
        table = self._table
        elision = Qt.TextElideMode.ElideMiddle if is_title else Qt.TextElideMode.ElideRight
        alignment = _RIGHT if table.column_layout == "numbers" and not is_title else _LEFT
        tone = looks.tone(figure.outcome) if figure.outcome else "open"
        painter.setFont(looks.sized(table.font(), bold=figure.strong))
        painter.setPen(colour(tone) if figure.selection else table.palette().text().color())
        for text in (_text(figure), _aside(figure)):
            shown = painter.fontMetrics().elidedText(text, elision, int(room.width()) + 1)
            painter.drawText(room, alignment, shown)
            room.setLeft(room.left() + painter.fontMetrics().horizontalAdvance(shown) + _PAD)
            painter.setFont(looks.sized(table.font(), 0.88))
            painter.setPen(colour("muted"))


def _paint_interval(painter: QPainter, track: QRectF, share: Share) -> None:
    """Paints the share and its interval on a track that runs from none to all."""
    left, width = track.left(), track.width()
    painting.fill(painter, track.adjusted(0, 1, 0, -1), colour("muted", 60), 0)
    span = QRectF(left + share.low * width, track.top(), (share.high - share.low) * width, track.height())
    painting.fill(painter, span, colour("open", 130), 1)
    painting.fill(painter, QRectF(left + (share.value or 0) * width - 1, track.top() - 1, 2, 5), colour("open"), 0)


def _row_figures(row: MatrixRow) -> list[Figure]:
    return [Figure(row.title, row.note, strong=row.summary), *(cell[0] for cell in row.cells)]


def _item(figure: Figure) -> QTableWidgetItem:
    """Returns what a tooltip and a screen reader tell of the figure."""
    item = QTableWidgetItem(f"{_text(figure)} {_aside(figure)}".strip())
    item.setToolTip(tooltip(item.text()[:_LONGEST], figure.caption[:_LONGEST]))
    item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, figure.caption)
    return item


def _text(figure: Figure) -> str:
    text = clean(figure.text[:_LONGEST])
    return f"{looks.sign(figure.outcome)} {text}" if figure.outcome else text


def _aside(figure: Figure) -> str:
    return figure.interval.text + figure.small_mark if figure.interval else ""

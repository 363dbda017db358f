"""A grid of a comparison's figures, each of which can be chosen with the mouse or the keys."""

from html import escape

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

from evaluation.comparing.behind import Wanted
from evaluation.comparing.grids import ComparisonCell, ComparisonGrid
from evaluation.scoring.intervals import Share
from labeler.window.evaluate import looks
from labeler.window.kit.list_model import Index
from labeler.window.kit.theme import colour
from schema.text import clean

_PAD, _LONGEST, _WIDEST_TITLE = 6, 500, 170
_LINE = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class CompareGrid(QTableWidget):
    chosen = Signal(object)
    """With a `Wanted`."""

    def __init__(self, name: str, *, even: bool = True) -> None:
        """With `even`, the columns after the first are equally wide."""
        super().__init__()
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.grid, self._even = ComparisonGrid([], []), even
        self.listed: Wanted | None = None
        self.setAccessibleName(name)
        self.setItemDelegate(_Painter(self))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.horizontalHeader().setDefaultAlignment(_LINE)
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
        """It takes the room that is left, and asks for none that would make the whole view scroll."""
        return QSize(200, self.minimumHeight())

    def show_grid(self, grid: ComparisonGrid) -> None:
        self.grid, header = grid, self.horizontalHeader()
        self.setRowCount(len(grid.rows))
        self.setColumnCount(len(grid.columns))
        self.setHorizontalHeaderLabels([clean(each) for each in grid.columns])
        for row, cells in enumerate(grid.rows):
            for column, cell in enumerate(cells):
                item = QTableWidgetItem(f"{_text(cell)} {_aside(cell)}".strip())
                item.setToolTip(
                    "".join(f"<p>{escape(each[:_LONGEST])}</p>" for each in (item.text(), cell.tip) if each)
                )
                item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, cell.tip)
                self.setItem(row, column, item)
        modes = QHeaderView.ResizeMode
        header.setSectionResizeMode(modes.Stretch if self._even else modes.ResizeToContents)
        header.setMinimumSectionSize(90 if self._even else 40)
        header.setSectionResizeMode(0, modes.ResizeToContents)
        header.setStretchLastSection(True)

    def mark(self, listed: Wanted | None) -> None:
        self.listed = listed
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self._choose(self.currentRow(), self.currentColumn())
        else:
            super().keyPressEvent(event)

    def _choose(self, row: int, column: int) -> None:
        if wanted := self.grid.rows[row][column].wanted:
            self.chosen.emit(wanted)

    def _point(self, row: int, column: int) -> None:
        shapes = Qt.CursorShape
        self.viewport().setCursor(
            shapes.PointingHandCursor if self.grid.rows[row][column].wanted else shapes.ArrowCursor
        )


class _Painter(QStyledItemDelegate):
    def __init__(self, table: CompareGrid) -> None:
        super().__init__(table)
        self._table = table

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        cell, font = self._table.grid.rows[index.row()][index.column()], self._table.font()
        width = QFontMetrics(looks.sized(font, bold=cell.strong)).horizontalAdvance(_text(cell)) + 2 * _PAD + 2
        if cell.share:
            width += QFontMetrics(looks.sized(font, 0.88)).horizontalAdvance(_aside(cell)) + _PAD
        return QSize(width if index.column() else min(width + _PAD, _WIDEST_TITLE), 0)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, whole = self._table, QRectF(option.rect).adjusted(1, 1, -1, -1)
        cell, inside = table.grid.rows[index.row()][index.column()], whole.adjusted(_PAD - 1, 0, 1 - _PAD, 0)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        tone = looks.tone(cell.standing) if cell.standing else None
        if tone and tone not in ("good", "muted"):
            looks.fill(painter, whole, colour(tone, 30))
        if cell.share:
            _paint_interval(painter, QRectF(inside.left(), inside.bottom() - 4, inside.width(), 3), cell.share)
            inside.adjust(0, 0, 0, -4)
        if cell.wanted and cell.wanted == table.listed:
            looks.ring(painter, whole, colour("open"), 1.5)
        elif option.state & QStyle.StateFlag.State_HasFocus:
            looks.ring(painter, whole, colour("open"), 1, dotted=True)
        painter.setFont(looks.sized(table.font(), bold=cell.strong))
        painter.setPen(colour(tone or "open") if cell.wanted else table.palette().text().color())
        for text in (_text(cell), _aside(cell)):
            lost = Qt.TextElideMode.ElideRight if index.column() else Qt.TextElideMode.ElideMiddle
            shown = painter.fontMetrics().elidedText(text, lost, int(inside.width()) + 1)
            painter.drawText(inside, _LINE, shown)
            inside.setLeft(inside.left() + painter.fontMetrics().horizontalAdvance(shown) + _PAD)
            painter.setFont(looks.sized(table.font(), 0.88))
            painter.setPen(colour("muted"))
        painter.restore()


def _paint_interval(painter: QPainter, track: QRectF, share: Share) -> None:
    """The track runs from none to all."""
    left, width = track.left(), track.width()
    looks.fill(painter, track.adjusted(0, 1, 0, -1), colour("muted", 60), 0)
    span = QRectF(left + share.low * width, track.top(), (share.high - share.low) * width, track.height())
    looks.fill(painter, span, colour("open", 130), 1)
    looks.fill(painter, QRectF(left + (share.value or 0) * width - 1, track.top() - 1, 2, 5), colour("open"), 0)


def _text(cell: ComparisonCell) -> str:
    text = clean(cell.text[:_LONGEST])
    return f"{looks.sign(cell.standing)} {text}" if cell.standing else text


def _aside(cell: ComparisonCell) -> str:
    return cell.share.text + "*" * cell.share.small if cell.share else ""

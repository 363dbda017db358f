"""A list that paints only its visible rows, so that its length costs nothing."""

from typing import Any

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from labeler.window.kit.list_model import Index, ListModel, Role
from labeler.window.kit.widgets import tooltip
from labeler.window.look.theme import Tone, colour, surface


class RowList(QTableView):
    """A list whose subclasses paint and describe a row. It leaves the focus with the page, where the keys are."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.count = 0
        self.current: int | None = None
        self._rows = _RowNumbers(self)
        self.setModel(self._rows)
        self.setItemDelegate(_Painter(self))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setShowGrid(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 11)

    def show_rows(self, count: int, current: int | None) -> None:
        if count != self.count:
            position = self.verticalScrollBar().value()
            self.count = count
            self._rows.replace(range(count))
            self.verticalScrollBar().setValue(position)
        self.move_to(current)
        self.viewport().update()

    def move_to(self, row: int | None) -> None:
        """Paints only the rows that it leaves and reaches."""
        if row == self.current:
            return
        left, self.current = self.current, row
        if row is not None:
            self.setCurrentIndex(self._rows.index(row, 0))
            self.scrollTo(self._rows.index(row, 0))
        for each in (left, row):
            self.update_row(each)

    def update_row(self, row: int | None) -> None:
        if row is not None:
            self.viewport().update(self.row_rect(row))

    @property
    def full_height(self) -> int:
        return self.verticalHeader().length() + 2

    @property
    def row_height(self) -> int:
        return self.verticalHeader().defaultSectionSize()

    def row_rect(self, row: int) -> QRect:
        return self.visualRect(self._rows.index(row, 0))

    def describe(self, row: int) -> str:
        raise NotImplementedError

    def paint_row(self, painter: QPainter, rect: QRect, row: int) -> None:
        raise NotImplementedError

    def draw_text(
        self, painter: QPainter, rect: QRect, text: str, tone: Tone | None, *, right: bool = False, ends: bool = False
    ) -> None:
        """Draws one line of text. If it is too long it loses its end, or with `ends` its middle."""
        painter.setPen(colour(tone) if tone else self.palette().text().color())
        side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
        elide = Qt.TextElideMode.ElideMiddle if ends else Qt.TextElideMode.ElideRight
        shown = self.fontMetrics().elidedText(text, elide, rect.width())
        painter.drawText(rect, side | Qt.AlignmentFlag.AlignVCenter, shown)


class _RowNumbers(ListModel[int]):
    def __init__(self, view: RowList) -> None:
        super().__init__(view, [""])
        self._view = view

    def cell(self, item: int, column: int, role: int) -> Any:
        if role == Role.AccessibleTextRole:
            return self._view.describe(item)
        if role == Role.ToolTipRole:
            return tooltip(self._view.describe(item))
        return None


class _Painter(QStyledItemDelegate):
    def __init__(self, view: RowList) -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        rect = option.rect
        painter.save()
        if index.row() == self._view.current:
            painter.fillRect(rect, surface("current"))
            painter.fillRect(QRect(rect.left(), rect.top(), 3, rect.height()), colour("open"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._view.paint_row(painter, rect, index.row())
        painter.restore()

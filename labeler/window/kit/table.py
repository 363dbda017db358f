"""A read-only table that words only the rows in view, so that its length costs nothing."""

from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from labeler.window.kit.rows import Index
from schema.text import clean

_ROLE = Qt.ItemDataRole
_LONGEST_SHOWN, _WIDEST, _ROWS_MEASURED = 500, 280, 50
Columns = Mapping[str, Callable[[Any], object]]


class ReadOnlyTable(QTableView):
    moved = Signal(object)
    """With the item that has become the current one."""
    picked = Signal(object)
    """With the item that was clicked, or that Enter was pressed on."""

    def __init__(self, name: str, columns: Columns, items: Sequence[Any]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.items = items
        self.setModel(_Model(self, columns, items))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        header.setResizeContentsPrecision(_ROWS_MEASURED)
        for column in range(len(columns) - 1):
            width = max(self.sizeHintForColumn(column), header.sectionSizeHint(column))
            self.setColumnWidth(column, min(width + 12, _WIDEST))
        self.selectionModel().currentRowChanged.connect(lambda index, _: self.moved.emit(items[index.row()]))
        self.clicked.connect(lambda index: self.picked.emit(items[index.row()]))

    def fit_rows(self, at_most: int = 7) -> "ReadOnlyTable":
        rows = min(len(self.items), at_most) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows + 2 * self.frameWidth())
        return self

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.picked.emit(self.items[self.currentIndex().row()])
        else:
            super().keyPressEvent(event)


class _Model(QAbstractTableModel):
    def __init__(self, parent: ReadOnlyTable, columns: Columns, items: Sequence[Any]) -> None:
        super().__init__(parent)
        self._titles, self._cells, self._items = list(columns), list(columns.values()), items

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._items)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        return self._titles[section] if role == _ROLE.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role not in (_ROLE.DisplayRole, _ROLE.ToolTipRole):
            return None
        value = self._cells[index.column()](self._items[index.row()])
        text = "" if value is None else clean(str(value)[:_LONGEST_SHOWN])
        return text if role == _ROLE.DisplayRole else f"<p>{escape(text)}</p>" if text else None

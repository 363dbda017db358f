"""A read-only table that words only the rows in view, so that its length costs nothing."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from labeler.window.kit.list_model import ListModel

_WIDEST = 280
_ROWS_MEASURED = 50
Columns = Mapping[str, Callable[[Any], object]]


class ListTable(QTableView):
    """A table that looks like a list: no grid, no row numbers, and one whole row selected."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setResizeContentsPrecision(_ROWS_MEASURED)


class ReadOnlyTable(ListTable):
    moved = Signal(object)
    """With the item that has become the current one."""
    picked = Signal(object)
    """With the item that was clicked, or that Enter was pressed on."""

    def __init__(self, name: str, columns: Columns, items: Sequence[Any]) -> None:
        super().__init__(name)
        self.items = items
        self.setModel(_ColumnsModel(self, columns, items))
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setStretchLastSection(True)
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


class _ColumnsModel(ListModel[Any]):
    def __init__(self, parent: ReadOnlyTable, columns: Columns, items: Sequence[Any]) -> None:
        super().__init__(parent, list(columns), items)
        self._values = list(columns.values())

    def text(self, item: Any, column: int) -> str:
        value = self._values[column](item)
        return "" if value is None else str(value)

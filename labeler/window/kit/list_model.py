"""The one read-only model: a row for each item of a list."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from labeler.window.kit.widgets import tooltip
from schema.text import clean

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
Item = TypeVar("Item")
_LONGEST_SHOWN = 500


class ListModel(QAbstractTableModel, Generic[Item]):
    """Words only the rows in view, so its length costs nothing. A subclass gives `text`, or `cell` for other roles."""

    def __init__(self, parent: QObject, headings: Sequence[str], items: Sequence[Item] = ()) -> None:
        super().__init__(parent)
        self.headings = headings
        self.items = items

    def replace(self, items: Sequence[Item], headings: Sequence[str] | None = None) -> None:
        self.beginResetModel()
        self.items = items
        if headings is not None:
            self.headings = headings
        self.endResetModel()

    def text(self, item: Item, column: int) -> str:
        raise NotImplementedError

    def cell(self, item: Item, column: int, role: int) -> Any:
        """Returns Qt's data for a cell: its `text` on one line and cut short, to show and as a tooltip."""
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        text = clean(self.text(item, column)[:_LONGEST_SHOWN])
        if role == Role.DisplayRole:
            return text
        return tooltip(text) or None

    def row_heading(self, row: int) -> str | None:
        return None

    def heading_tooltip(self, column: int) -> str | None:
        return None

    def rowCount(self, parent: Index | None = None) -> int:
        has_parent = parent is not None and parent.isValid()  # a tree view asks for each row's children
        return 0 if has_parent else len(self.items)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headings)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        return self.cell(self.items[index.row()], index.column(), role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.ToolTipRole and orientation == Qt.Orientation.Horizontal:
            return self.heading_tooltip(section)
        if role != Role.DisplayRole:
            return None
        return self.headings[section] if orientation == Qt.Orientation.Horizontal else self.row_heading(section)

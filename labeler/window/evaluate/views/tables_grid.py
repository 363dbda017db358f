"""One document's table with its failing cells marked, the true value over what was read."""

from html import escape
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from evaluation.scoring.row_pairing import RowPair, ScoredCell
from evaluation.scoring.tables import LOOKS, Compared
from labeler.window.evaluate import looks
from labeler.window.evaluate.matrix_view import Index
from labeler.window.kit.theme import colour
from schema.text import clean

_ROLE = Qt.ItemDataRole
_NARROWEST = 44
_LONGEST = 200


def _texts(cell: ScoredCell) -> tuple[str, str]:
    true, read = (cell.label and cell.label.value) or "", cell.answer.value or ""
    return clean(true[:_LONGEST]), clean(read[:_LONGEST])


class GridModel(QAbstractTableModel):
    compared: Compared | None = None
    columns: tuple[str, ...] = ()
    """Those that hold something in this document."""

    def show_table(self, compared: Compared | None) -> None:
        self.beginResetModel()
        self.compared = compared
        used = {name for pair in self.pairs for name in pair.cells}
        self.columns = tuple(each.name for each in compared.table.columns if each.name in used) if compared else ()
        self.endResetModel()

    @property
    def pairs(self) -> list[RowPair]:
        return self.compared.pairs if self.compared else []

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.pairs)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        pair, column = self.pairs[index.row()], self.columns[index.column()]
        if (cell := pair.cells.get(column)) is None:
            return None
        (true, read), look = _texts(cell), LOOKS[cell.verdict]
        if role == _ROLE.DisplayRole:
            return true if cell.verdict == "match" else f"{true or '(none)'}\n{looks.sign(look)} {read or 'missing'}"
        if role == _ROLE.BackgroundRole and cell.verdict != "match":
            return colour(looks.tone(look), 55)
        words = f"{column}, {pair.title}: {cell.verdict}. True: {true or 'none'}. Read: {read or 'none'}."
        return {_ROLE.AccessibleTextRole: words, _ROLE.ToolTipRole: f"<p>{escape(words)}</p>"}.get(_ROLE(role))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        if role != _ROLE.DisplayRole or section >= len(self.columns if across else self.pairs):
            return None
        return self.columns[section] if across else str(self.pairs[section].true_number or "+")


class GridView(QTableView):
    chosen = Signal(object, str)
    """With the pair of rows and the column."""

    def __init__(self) -> None:
        super().__init__()
        self.cells = GridModel(self)
        self.setModel(self.cells)
        self.setAccessibleName("The document's table, true over read")
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setCornerButtonEnabled(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.clicked.connect(self._choose)

    def show_table(self, compared: Compared | None) -> None:
        if compared == self.cells.compared:
            return
        self.cells.show_table(compared)
        line = self.fontMetrics().lineSpacing()
        for row, pair in enumerate(self.cells.pairs):
            self.setRowHeight(row, line * (1 if pair.verdict == "whole" else 2) + 6)
        self._fit()
        failing = (row for row, pair in enumerate(self.cells.pairs) if pair.verdict != "whole")
        self.scrollTo(self.cells.index(next(failing, 0), 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """The widest column gives way first, and takes what is left over."""
        header, columns = self.horizontalHeader(), range(len(self.cells.columns))
        widths = [max(self.sizeHintForColumn(each), header.sectionSizeHint(each)) for each in columns]
        if not widths:
            return
        spare = self.viewport().width() - sum(widths)
        widths[widths.index(max(widths))] += max(0, spare)
        for _ in range(-spare):
            widths[widths.index(max(widths))] -= 1
        for column, width in enumerate(widths):
            self.setColumnWidth(column, max(width, _NARROWEST))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            pair, column = self.cells.pairs[index.row()], self.cells.columns[index.column()]
            if column in pair.cells:
                self.chosen.emit(pair, column)

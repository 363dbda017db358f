"""One document's table with its failing cells marked, the true value over what was read."""

from typing import Any, cast

from PySide6.QtCore import QModelIndex, QObject, QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from evaluation.metrics.titles import verdict_words
from evaluation.scoring.cases import CaseOutcome
from evaluation.scoring.table_cases import Compared
from evaluation.scoring.tables import LOOKS
from labeler.window.editor.looks import column_tooltip
from labeler.window.evaluate import looks
from labeler.window.kit.list_model import Index, ListModel, Role
from labeler.window.kit.widgets import tooltip
from labeler.window.look.theme import colour, surface
from projects.pairing.row_pairing import RowPair, ScoredCell
from schema.fields import FieldDef
from schema.labels import Slot
from schema.nesting.headings import column_headings, columns_by_level
from schema.nesting.numbering import heads_objects
from schema.nesting.outline import lists_above
from schema.nesting.titles import title_of
from schema.text import clean

_NARROWEST = 80
"""A column with longer texts is not squeezed below this. The grid scrolls instead."""
_LONGEST = 200


def _texts(cell: ScoredCell) -> tuple[str, str]:
    """Returns the true value and the one that was read, each on one line."""
    true = cell.label.value if cell.label else None
    return clean((true or "")[:_LONGEST]), clean((cell.answer.value or "")[:_LONGEST])


def _shown(cell: ScoredCell) -> str:
    true, read = _texts(cell)
    if cell.verdict == "match":
        return f"{true} ≈ {read}" if cell.loose else true
    return f"{true or '(none)'}\n{looks.sign(_outcome(cell))} {read or 'missing'}"


def _outcome(cell: ScoredCell) -> CaseOutcome:
    return LOOKS.get(cell.verdict, "undecided")


class GridModel(ListModel[RowPair]):
    """Its headings are the columns that hold something in this document."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, [])
        self.compared: Compared | None = None
        self.columns: list[FieldDef] = []

    def show_table(self, compared: Compared | None) -> None:
        self.compared = compared
        if compared is None:
            self.replace([], [])
            return
        used = {name for pair in compared.pairs for name in pair.cells}
        self.columns = [column for column in columns_by_level(compared.table) if column.name in used]
        headings = column_headings(compared.table)
        self.replace(compared.pairs, [title_of(headings[column.name]) for column in self.columns])

    def heading_tooltip(self, column: int) -> str:
        return column_tooltip(self.columns[column])

    def cell(self, item: RowPair, column: int, role: int) -> Any:
        name = self.columns[column].name
        cell = item.cells.get(name)
        if role == Role.BackgroundRole:
            return self._background(item, cell)
        if cell is None:
            return None
        if role == Role.DisplayRole:
            return _shown(cell)
        if role not in (Role.AccessibleTextRole, Role.ToolTipRole):
            return None
        true, read = _texts(cell)
        verdict = "loose match" if cell.loose else cell.verdict
        words = (
            f"{title_of(name)}, {item.title}: {verdict_words(verdict)}. True: {true or 'none'}. Read: {read or 'none'}."
        )
        return tooltip(words) if role == Role.ToolTipRole else words

    def _background(self, pair: RowPair, cell: ScoredCell | None) -> QColor | None:
        if cell and cell.verdict != "match":
            return colour(looks.tone(_outcome(cell)), 40)
        return surface("hover") if self.compared and heads_objects(self.compared.table, pair.within) else None

    def row_heading(self, row: int) -> str:
        pair = self.items[row]
        depth = len(lists_above(self.compared.table, pair.within)) if self.compared else 0
        return "  " * depth + (pair.outline_number or str(pair.true_number or "+"))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        count = self.columnCount() if orientation == Qt.Orientation.Horizontal else self.rowCount()
        return super().headerData(section, orientation, role) if section < count else None


class _WithinView(QStyledItemDelegate):
    """Ends a value in "…" where the view's side cuts its cell, so that 33 never reads as 3."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        within = QStyleOptionViewItem(option)
        width = cast(QTableView, self.parent()).viewport().width()
        within.rect = option.rect.intersected(QRect(0, option.rect.top(), width, option.rect.height()))
        super().paint(painter, within, index)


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
        self.setItemDelegate(_WithinView(self))
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalScrollBar().valueChanged.connect(lambda: self.viewport().update())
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
        for row, pair in enumerate(self.cells.items):
            self.setRowHeight(row, line * (1 if pair.verdict == "whole" else 2) + 6)
        self._fit()
        failing = (row for row, pair in enumerate(self.cells.items) if pair.verdict != "whole")
        row = next(failing, 0)
        wrong = self.cells.items[row].failing_columns if self.cells.items else []
        column = next((at for at, each in enumerate(self.cells.columns) if each.name in wrong), 0)
        self.scrollTo(self.cells.index(row, column))

    def reveal(self, slot: Slot) -> None:
        """Scrolls to a true row's cell."""
        names = [column.name for column in self.cells.columns]
        for row, pair in enumerate(self.cells.items):
            if pair.true and pair.true.id == slot.row and slot.column in pair.cells:
                self.scrollTo(self.cells.index(row, names.index(slot.column)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """Fits the columns to the width. The widest gives way first, and takes what is left over."""
        header = self.horizontalHeader()
        columns = range(len(self.cells.headings))
        widths = [max(self.sizeHintForColumn(each), header.sectionSizeHint(each)) for each in columns]
        if not widths:
            return
        texts = {at for at, each in enumerate(self.cells.columns) if each.kind == "text"}
        least = [min(width, _NARROWEST) if at in texts else width for at, width in enumerate(widths)]
        spare = self.viewport().width() - sum(widths)
        widths[widths.index(max(widths))] += max(0, spare)
        for _ in range(-spare):
            widths[widths.index(max(widths))] -= 1
        for column, width in enumerate(widths):
            self.setColumnWidth(column, max(width, least[column]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._choose(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            pair = self.cells.items[index.row()]
            column = self.cells.columns[index.column()].name
            if column in pair.cells:
                self.chosen.emit(pair, column)

"""The rows that the table will have once the grids are applied."""

from html import escape
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QTableView

from labeler.window.kit.theme import colour
from projects.editing.grid_rows import GridLine, GridResult
from schema.fields import Schema, TableDef
from schema.values.stored import value_of

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROLE = Qt.ItemDataRole
_STANDINGS = {"drawn": "", "kept": " kept", "differs": " kept ≠", "outside": " kept, outside"}
_WIDEST_COLUMN = 220


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count} rows"


def kept_note(outcome: GridResult) -> str:
    """What becomes of a person's earlier work."""
    standings = [line.standing for line in outcome.lines if line.standing != "drawn"]
    parts = [f"Keeping {_rows(len(standings))} already labelled or checked."] if standings else []
    if differing := standings.count("differs"):
        parts.append(f"The grid reads {differing} of them differently (≠).")
    if outside := standings.count("outside"):
        parts.append(f"The grid doesn't cover {outside} of them.")
    if outcome.left_out:
        parts.append(f"Leaving out {_rows(outcome.left_out)} removed earlier.")
    return " ".join(parts)


def summary(schema: Schema, table: TableDef, outcome: GridResult) -> str:
    cells = [(field, row.cells.get(field.name)) for row in outcome.label.rows for field in table.columns]
    misfits = sum(not value_of(field, cell).fits for field, cell in cells if cell and cell.value)
    pages = len(outcome.label.grids)
    text = _rows(len(outcome.lines)) + (f" from {pages} pages" if pages > 1 else "")
    return text + (f" · ⚠ {misfits} of the wrong kind" if misfits else "")


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.schema = Schema()
        self.table: TableDef | None = None
        self.lines: list[GridLine] = []

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return len(self.lines)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return len(self.table.columns) if self.table else 0

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        if role != _ROLE.DisplayRole or not self.table:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self.table.columns[section].name
        return f"{section + 1}{_STANDINGS[self.lines[section].standing]}"

    def data(self, index: _Index, role: int = _ROLE.DisplayRole) -> Any:
        assert self.table
        field = self.table.columns[index.column()]
        cell = self.lines[index.row()].row.cells.get(field.name)
        if not (cell and cell.value):
            return None
        value = value_of(field, cell)
        is_clear = value.fits and not value.ambiguous
        if role == _ROLE.DisplayRole:
            return cell.value if is_clear else f"⚠ {cell.value}"
        if role == _ROLE.ToolTipRole:
            return f"<p>{escape(cell.printed or cell.value)}</p><p>{escape(value.note or '')}</p>"
        if role == _ROLE.ForegroundRole and not is_clear:
            return colour("warning")
        if role == _ROLE.TextAlignmentRole and field.kind in ("money", "number"):
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None


class RowsPreview(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self.rows = _Rows(self)
        self.setModel(self.rows)
        self.setAccessibleName("Rows that the grid gives")
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setResizeContentsPrecision(40)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)

    def show_rows(self, schema: Schema, table: TableDef | None, lines: list[GridLine]) -> None:
        scrolled = self.verticalScrollBar().value()
        self.rows.beginResetModel()
        self.rows.schema, self.rows.table, self.rows.lines = schema, table, lines
        self.rows.endResetModel()
        self.resizeColumnsToContents()
        for column in range(self.rows.columnCount()):
            self.setColumnWidth(column, min(self.columnWidth(column), _WIDEST_COLUMN))
        self.verticalScrollBar().setValue(scrolled)

    def point_at(self, page: int, row: int | None) -> None:
        """Highlights what one of a grid's rows gives."""
        self.clearSelection()
        for at, line in enumerate(self.rows.lines):
            if line.drawn and (line.drawn.page, line.drawn.number) == (page, row):
                self.selectRow(at)

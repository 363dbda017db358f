"""The rows that the table will have once the grids are applied."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTableView

from labeler.window.editor.looks import cell_alignment, column_tooltip
from labeler.window.kit.list_model import ListModel, Role
from labeler.window.kit.widgets import tooltip
from labeler.window.look.theme import colour
from projects.editing.grid_rows import GridLine, GridResult
from schema.fields import FieldDef, TableDef
from schema.nesting.headings import column_headings, columns_by_level
from schema.nesting.numbering import row_numbers
from schema.nesting.titles import title_of
from schema.values.stored import value_of
from schema.wording import plural

_STANDINGS = {"drawn": "", "kept": " kept", "differs": " kept ≠", "outside": " kept, outside"}
_WIDEST_COLUMN = 220


def kept_note(outcome: GridResult) -> str:
    """Says what becomes of a person's earlier work."""
    standings = [line.standing for line in outcome.lines if line.standing != "drawn"]
    parts = [f"Keeping {plural(len(standings), 'row')} already labelled or checked."] if standings else []
    if differing := standings.count("differs"):
        parts.append(f"The grid reads {differing} of them differently (≠).")
    if outcome.label.grids and (outside := standings.count("outside")):
        parts.append(f"The grid doesn't cover {outside} of them.")
    if outcome.left_out:
        parts.append(f"Leaving out {plural(outcome.left_out, 'row')} removed earlier.")
    return " ".join(parts)


def summary(table: TableDef, outcome: GridResult) -> str:
    cells = [(field, row.cells.get(field.name)) for row in outcome.label.rows for field in table.columns]
    misfits = sum(not value_of(field, cell).fits for field, cell in cells if cell and cell.value)
    pages = len(outcome.label.grids)
    text = plural(len(outcome.lines), "row") + (f" from {pages} pages" if pages > 1 else "")
    return text + (f" · ⚠ {plural(misfits, 'cell')} not fitting the column's kind" if misfits else "")


class _Rows(ListModel[GridLine]):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent, ())
        self.fields: Sequence[FieldDef] = ()
        self.numbers: Sequence[str] = ()

    def heading_tooltip(self, column: int) -> str:
        return column_tooltip(self.fields[column])

    def row_heading(self, row: int) -> str:
        return f"{self.numbers[row]}{_STANDINGS[self.items[row].standing]}"

    def cell(self, item: GridLine, column: int, role: int) -> Any:
        field = self.fields[column]
        label = item.row.cells.get(field.name)
        if not (label and label.value):
            return None
        if role == Role.TextAlignmentRole:
            return cell_alignment(field)
        value = value_of(field, label)
        if role == Role.ToolTipRole:
            return tooltip(label.printed or label.value, value.note)
        is_clear = value.fits and not value.ambiguous
        return _cell_look(label.value, is_clear).get(role)


def _cell_look(text: str, is_clear: bool) -> dict[int, Any]:
    if is_clear:
        return {Role.DisplayRole: text}
    return {Role.DisplayRole: f"⚠ {text}", Role.ForegroundRole: colour("warning")}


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
        self.setShowGrid(False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setResizeContentsPrecision(40)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)

    def show_rows(self, table: TableDef | None, lines: list[GridLine]) -> None:
        scrolled = self.verticalScrollBar().value()
        self.rows.fields = columns_by_level(table) if table else ()
        self.rows.numbers = row_numbers(table, [line.row for line in lines]) if table else ()
        headings = column_headings(table) if table else {}
        self.rows.replace(lines if table else [], [title_of(headings[field.name]) for field in self.rows.fields])
        self._fit_columns()
        self.verticalScrollBar().setValue(scrolled)

    def _fit_columns(self) -> None:
        """Gives the widest column the room that the others leave, so that the amounts at the end are in view."""
        self.resizeColumnsToContents()
        widths = [min(self.columnWidth(column), _WIDEST_COLUMN) for column in range(self.rows.columnCount())]
        if widths:
            left = self.viewport().width() - (sum(widths) - max(widths))
            widths[widths.index(max(widths))] = max(left, min(max(widths), _WIDEST_COLUMN // 2))
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def point_at(self, page: int, row: int | None) -> None:
        """Highlights what one of a grid's rows gives."""
        self.clearSelection()
        for at, line in enumerate(self.rows.items):
            if line.drawn and (line.drawn.page, line.drawn.number) == (page, row):
                self.selectRow(at)

"""How each cell of a table's rows reads and looks."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.looks import cell_alignment, column_tooltip, slot_look, slot_text, value_text
from labeler.window.kit.list_model import Index, ListModel, Role
from labeler.window.kit.widgets import tooltip
from labeler.window.look.sizes import font
from labeler.window.look.theme import colour, surface
from projects.editing.document_labels import DocumentLabels
from projects.editing.table_labels import TableLabels
from schema.labels import Row, Slot
from schema.nesting.headings import column_headings
from schema.nesting.numbering import heads_objects
from schema.nesting.titles import title_of

_LONGEST_IN_HEADING = 9
_TO_DO = "to do"
_WHY_TO_DO = "This column came after the row was labelled. Fill the cell, or press N if it is empty."


def cell_text(labels: DocumentLabels, slot: Slot) -> str:
    """Returns the text that the cell's column must have room for."""
    if slot.column in labels.tables[slot.name].row(slot.row).unlabelled:
        return _TO_DO
    text = slot_text(labels, slot)
    return f"⚠ {text}" if labels.to_choose(slot) else text


class TableCells(ListModel[Row]):
    def __init__(self, editor: LabelEditor) -> None:
        super().__init__(editor, ())
        self._editor = editor
        self.table: TableLabels | None = None

    def show_table(self, table: TableLabels | None) -> None:
        self.table = table
        if table:
            headings = column_headings(table.definition)
            self.replace(table.rows, [title_of(headings[column.name]) for column in table.columns])
        else:
            self.replace((), ())

    def slot(self, index: Index) -> Slot:
        return self._slot(self.items[index.row()], index.column())

    def _slot(self, row: Row, column: int) -> Slot:
        assert self.table
        return Slot(self.table.definition.name, row.id, self.table.columns[column].name)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole and orientation == Qt.Orientation.Horizontal and self.table:
            return cell_alignment(self.table.columns[section]) or Qt.AlignmentFlag.AlignVCenter
        return super().headerData(section, orientation, role)

    def heading_tooltip(self, column: int) -> str | None:
        return column_tooltip(self.table.columns[column]) if self.table else None

    def cell(self, item: Row, column: int, role: int) -> Any:
        slot = self._slot(item, column)
        is_unlabelled = slot.column in item.unlabelled
        match role:
            case Role.DisplayRole:
                return _TO_DO if is_unlabelled else self._text(slot)
            case Role.ToolTipRole:
                return _WHY_TO_DO if is_unlabelled else self._tooltip(slot)
            case Role.ForegroundRole:
                return colour("open") if is_unlabelled else self._ink(slot)
            case Role.BackgroundRole:
                return self._background(slot)
            case Role.FontRole:
                return self._font(slot)
            case Role.TextAlignmentRole:
                return cell_alignment(self._editor.labels.field(slot))
        return None

    def _text(self, slot: Slot) -> str:
        text = slot_text(self._editor.labels, slot) or self._prompt(slot)
        return f"⚠ {text}" if self._editor.warnings.get(slot) else text

    def _prompt(self, slot: Slot) -> str:
        """Returns what the blank row of a plain list or an outline would add, for its first cell."""
        table = self.table
        if not (table and slot.row == table.blank.id and slot == self._editor.labels.first_cell(slot.name)):
            return ""
        if table.is_plain:
            return "Click or drag on the page to add a value" if self._editor.table is table else "Add a value"
        return "new" if table.definition.lists else ""

    def _tooltip(self, slot: Slot) -> str | None:
        text = slot_text(self._editor.labels, slot)
        return tooltip(text, self._editor.warnings.get(slot, "")) if text else None

    def _ink(self, slot: Slot) -> QColor | None:
        labels = self._editor.labels
        if slot in self._editor.warnings:
            return colour("warning")
        if self._prompt(slot):
            return colour("muted")
        return colour(slot_look(labels, slot).tone) if labels.is_open(slot) else None

    def _background(self, slot: Slot) -> QColor | None:
        assert self.table
        if slot == self._editor.slot:
            return colour("open", 64)
        if not self.table.is_own(slot.row, slot.column):
            return colour("muted", 60 if self._is_parent(slot.row) else 24)
        if self._editor.is_in_current_row(slot):
            return surface("current")
        return colour("muted", 60) if self._is_parent(slot.row) else None

    def _is_parent(self, row_id: str) -> bool:
        """Whether the row heads others, or could: its item has a list of objects."""
        table = self.table
        if not (table and table.definition.lists and (item := table.outline.main_item(table.indices[row_id]))):
            return False
        return heads_objects(table.definition, item.list_name)

    def _font(self, slot: Slot) -> QFont | None:
        is_suggested, is_parent = self._editor.labels.suggestion(slot) is not None, self._is_parent(slot.row)
        if not (is_suggested or is_parent):
            return None
        styled = font(bold=is_parent)
        styled.setItalic(is_suggested)
        return styled

    def row_heading(self, row: int) -> str:
        assert self.table
        shown = self.items[row]
        number = self.table.number(shown.id)
        number = "  " * number.count(".") + number
        if not shown.cells:
            return f"{number} +" if self.table.definition.lists else "+"
        if self.table.definition.lists and (self._is_parent(shown.id) or len(shown.cells) == 1):
            # Its own column is often scrolled out of view.
            value = value_text(next(iter(shown.cells.values())))
            short = value if len(value) <= _LONGEST_IN_HEADING else f"{value[: _LONGEST_IN_HEADING - 1]}…"
            number += f" · {short}"
        if shown.id in self.table.proposed:
            return f"{number} ?"
        return f"{number} ○" if self.table.row_is_open(shown.id) else f"{number} ✓"

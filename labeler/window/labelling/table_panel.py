"""A table's rows, under the fields."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QColor, QFont
from PySide6.QtWidgets import QFrame, QHBoxLayout, QHeaderView, QSizePolicy, QTableView, QVBoxLayout, QWidget

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.looks import cell_alignment, slot_look, slot_text
from labeler.window.kit.list_model import Index, ListModel, Role
from labeler.window.kit.theme import colour
from labeler.window.kit.widgets import Text, tool_button, tooltip
from projects.editing.document_labels import DocumentLabels
from projects.editing.table_labels import TableLabels
from schema.labels import Row, Slot
from schema.per_row import per_row

_WIDEST_COLUMN = 150
_TO_DO = "to do"
_WHY_TO_DO = "This column came after the row was labelled. Fill the cell, or press N if it is empty."


def _cell_text(labels: DocumentLabels, slot: Slot) -> str:
    """Returns the text that the cell's column must have room for."""
    if slot.column in labels.tables[slot.name].row(slot.row).unlabelled:
        return _TO_DO
    text = slot_text(labels, slot)
    return f"⚠ {text}" if labels.to_choose(slot) else text


class _Cells(ListModel[Row]):
    def __init__(self, editor: LabelEditor) -> None:
        super().__init__(editor, ())
        self._editor = editor
        self.table: TableLabels | None = None

    def show_table(self, table: TableLabels | None) -> None:
        self.table = table
        if table:
            self.replace(table.rows, [column.name for column in table.definition.columns])
        else:
            self.replace((), ())

    def slot(self, index: Index) -> Slot:
        return self._slot(self.items[index.row()], index.column())

    def _slot(self, row: Row, column: int) -> Slot:
        assert self.table
        return Slot(self.table.definition.name, row.id, self.headings[column])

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
        text = slot_text(self._editor.labels, slot)
        return f"⚠ {text}" if self._editor.warnings.get(slot) else text

    def _tooltip(self, slot: Slot) -> str | None:
        text = slot_text(self._editor.labels, slot)
        return tooltip(text, self._editor.warnings.get(slot, "")) if text else None

    def _ink(self, slot: Slot) -> QColor | None:
        labels = self._editor.labels
        if slot in self._editor.warnings:
            return colour("warning")
        return colour(slot_look(labels, slot).tone) if labels.is_open(slot) else None

    def _background(self, slot: Slot) -> QColor | None:
        if not self._editor.is_in_current_row(slot):
            return None
        return colour("open", 75 if slot == self._editor.slot else 28)

    def _font(self, slot: Slot) -> QFont | None:
        if not self._editor.labels.suggestion(slot):
            return None
        font = QFont()
        font.setItalic(True)
        return font

    def row_heading(self, row: int) -> str:
        assert self.table
        shown = self.items[row]
        if not shown.cells:
            return "+"
        if shown.id in self.table.proposed:
            return f"{row + 1} ?"
        return f"{row + 1} ○" if self.table.row_is_open(shown.id) else f"{row + 1} ✓"


class TablePanel(QWidget):
    """Shows the table that the person is in, or was in last."""

    def __init__(self, editor: LabelEditor, action: Callable[[str], QAction]) -> None:
        super().__init__()
        self._editor, self._cells = editor, _Cells(editor)
        self.table_name = ""
        self.title, self.grid = Text(bold=True), QTableView()
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        grid = self.grid
        grid.setModel(self._cells)
        grid.setAccessibleName("Rows")
        grid.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        grid.setSelectionMode(QTableView.SelectionMode.NoSelection)
        grid.setFrameShape(QFrame.Shape.NoFrame)
        grid.setWordWrap(False)
        grid.setCornerButtonEnabled(False)
        grid.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        grid.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        grid.horizontalHeader().setMaximumSectionSize(_WIDEST_COLUMN * 3)
        grid.viewport().installEventFilter(self)
        grid.clicked.connect(lambda index: editor.select(self._cells.slot(index)))
        heading = QHBoxLayout()
        heading.setContentsMargins(10, 2, 6, 2)
        heading.setSpacing(0)
        heading.addWidget(self.title, 1)
        for caption, name in (("Draw grid", "draw_grid"), ("Delete row", "delete_row"), ("No more rows", "no_rows")):
            heading.addWidget(tool_button(caption, action(name), flat=True))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(heading)
        column.addWidget(grid)

    def refresh(self) -> None:
        editor, cells = self._editor, self._cells
        tables = editor.labels.tables if editor.document else {}
        table = editor.table or tables.get(self.table_name) or next(iter(tables.values()), None)
        self.table_name = table.definition.name if table else ""
        self.setVisible(table is not None)
        self.title.say(self.table_name)
        if table is not cells.table:
            position = self.grid.verticalScrollBar().value()
            cells.show_table(table)
            self._fit_columns()
            self.grid.verticalScrollBar().setValue(position)
        if table and (slot := editor.slot) and slot.row:
            names = [column.name for column in table.definition.columns]
            self.grid.scrollTo(cells.index(table.numbers[table.row(slot.row).id] - 1, names.index(slot.column)))
        self.grid.viewport().update()

    def _fit_columns(self) -> None:
        """Sizes the columns to their texts. The first text column takes the room that the others leave."""
        if not (table := self._cells.table) or table.definition.name not in self._editor.labels.tables:
            return
        advance, columns = self.fontMetrics().horizontalAdvance, table.definition.columns
        labels, name = self._editor.labels, table.definition.name

        def texts_of(row: Row) -> list[str]:
            return [_cell_text(labels, Slot(name, row.id, each.name)) for each in columns]

        values = zip(*per_row(table.rows[:40], texts_of, labels.schema, name, labels.readings.chosen), strict=True)
        widths = [
            min(_WIDEST_COLUMN, max(min(advance(column.name), 66), *map(advance, texts)) + 14)
            for column, texts in zip(columns, values, strict=True)
        ]
        spare = self.grid.viewport().width() - sum(widths)
        wide = next((at for at, column in enumerate(columns) if column.kind == "text"), 0)
        widths[wide] = max(min(widths[wide], 100), widths[wide] + spare)
        for at, width in enumerate(widths):
            self.grid.setColumnWidth(at, width)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit_columns()
        return False

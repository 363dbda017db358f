"""A table's rows, under the fields."""

from collections.abc import Callable
from html import escape
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QObject, Qt
from PySide6.QtGui import QAction, QFont
from PySide6.QtWidgets import QFrame, QHBoxLayout, QHeaderView, QSizePolicy, QTableView, QVBoxLayout, QWidget

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.looks import slot_look, slot_text
from labeler.window.kit.list_model import Index
from labeler.window.kit.theme import colour
from labeler.window.kit.widgets import Text, tool_button
from projects.editing.document_labels import DocumentLabels
from projects.editing.table_labels import TableLabels
from schema.labels import Row, Slot
from schema.per_row import per_row

_ROLE = Qt.ItemDataRole
_WIDEST_COLUMN = 150
_UNLABELLED = {
    _ROLE.DisplayRole: "to do",
    _ROLE.ToolTipRole: "This column came after the row was labelled. Fill the cell, or press N if it is empty.",
}


def _cell_text(labels: DocumentLabels, slot: Slot) -> str:
    """What its column must have room for."""
    if slot.column in labels.tables[slot.name].row(slot.row).unlabelled:
        return _UNLABELLED[_ROLE.DisplayRole]
    return "⚠ " * bool(labels.to_choose(slot)) + slot_text(labels, slot)


class _Cells(QAbstractTableModel):
    def __init__(self, editor: LabelEditor) -> None:
        super().__init__(editor)
        self._editor = editor
        self.table: TableLabels | None = None

    def slot(self, index: Index) -> Slot:
        assert self.table
        definition = self.table.definition
        return Slot(definition.name, self.table.rows[index.row()].id, definition.columns[index.column()].name)

    def rowCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.table.rows) if self.table else 0

    def columnCount(self, parent: Index = QModelIndex()) -> int:  # noqa: B008
        return len(self.table.definition.columns) if self.table else 0

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        editor, slot = self._editor, self.slot(index)
        assert self.table
        if role in _UNLABELLED and slot.column in self.table.rows[index.row()].unlabelled:
            return _UNLABELLED[_ROLE(role)]
        if role == _ROLE.ForegroundRole and slot.column in self.table.rows[index.row()].unlabelled:
            return colour("open")
        if role in (_ROLE.DisplayRole, _ROLE.ToolTipRole):
            text, warning = slot_text(editor.labels, slot), editor.warnings.get(slot, "")
            if role == _ROLE.ToolTipRole:
                return f"<p>{escape(text)}</p><p>{escape(warning)}</p>" if text else None
            return f"⚠ {text}" if warning else text
        if role == _ROLE.ForegroundRole and (slot in editor.warnings or editor.labels.is_open(slot)):
            return colour("warning" if slot in editor.warnings else slot_look(editor.labels, slot).tone)
        if role == _ROLE.BackgroundRole and editor.slot and slot[:2] == editor.slot[:2]:
            return colour("open", 75 if slot == editor.slot else 28)
        if role == _ROLE.FontRole and editor.labels.suggestion(slot):
            font = QFont()
            font.setItalic(True)
            return font
        if (
            role == _ROLE.TextAlignmentRole
            and (field := editor.labels.field(slot))
            and field.kind in ("money", "number")
        ):
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        if role != _ROLE.DisplayRole or not (table := self.table):
            return None
        if orientation == Qt.Orientation.Horizontal:
            return table.definition.columns[section].name
        row = table.rows[section]
        sign = "?" if row.id in table.proposed else "○" if table.row_is_open(row.id) else "✓"
        return f"{section + 1} {sign}" if row.cells else "+"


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
            cells.beginResetModel()
            cells.table = table
            cells.endResetModel()
            self._fit_columns()
            self.grid.verticalScrollBar().setValue(position)
        if table and (slot := editor.slot) and slot.row:
            names = [column.name for column in table.definition.columns]
            self.grid.scrollTo(cells.index(table.numbers[table.row(slot.row).id] - 1, names.index(slot.column)))
        self.grid.viewport().update()

    def _fit_columns(self) -> None:
        """Text columns take the room that the others leave."""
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

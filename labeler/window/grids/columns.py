"""Says, for each of the grid's columns, which of the table's it is."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from labeler.window.grids.grid_editor import GridEditor
from labeler.window.kit.layouts import Scrolling
from labeler.window.kit.widgets import Line
from projects.editing.grid_columns import printed_columns
from projects.editing.grid_edits import column_names
from schema.fields import KINDS, FieldDef, TableDef
from schema.nesting.headings import column_headings, columns_by_level
from schema.nesting.titles import title_of

_TALLEST = 220
_LONGEST_NAME = 300


def letter(column: int) -> str:
    """Returns a column's letter: A to Z, then AA, as in a spreadsheet."""
    before, last = divmod(column, 26)
    start = letter(before - 1) if before else ""
    return start + chr(ord("A") + last)


class ColumnLine:
    """The controls for one column. A known table's column is chosen; a new table's is given a name and a kind."""

    def __init__(self, grid_editor: GridEditor, column: int, layout: QGridLayout) -> None:
        self._grid_editor, self._column = grid_editor, column
        self.header = Line()
        self.choice = QComboBox()
        self.name = QLineEdit()
        self.kind = QComboBox()
        self.choice.setAccessibleName(f"What column {letter(column)} holds")
        self.choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.name.setAccessibleName(f"Name of column {letter(column)}")
        self.name.setPlaceholderText("left out")
        self.name.setMaxLength(_LONGEST_NAME)
        self.kind.setAccessibleName(f"Kind of column {letter(column)}")
        self.kind.addItems([kind for kind in KINDS if kind != "choice"])
        self.widgets: tuple[QWidget, ...] = (self.header, self.choice, self.name, self.kind)
        for widget, place in zip(self.widgets, (0, 1, 1, 2), strict=True):
            layout.addWidget(widget, column, place)
        self.choice.activated.connect(lambda: self._named(self.choice.currentData()))
        self.name.editingFinished.connect(self.take_typed_name)
        self.kind.activated.connect(self._kind_chosen)

    def take_typed_name(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self._named(self.name.text().strip() or None)

    def _named(self, name: str | None) -> None:
        if (grid := self._grid_editor.grid) and self._column < len(column_names(grid)):
            self._grid_editor.change(lambda draft: draft.name_column(grid.page, self._column, name))

    def _kind_chosen(self) -> None:
        kind = next(kind for kind in KINDS if kind == self.kind.currentText())
        self._grid_editor.change(lambda draft: draft.choose_kind(self.name.text(), kind))

    def show(self, printed: str, name: str | None, table: TableDef | None) -> None:
        is_new = self._grid_editor.draft.known_table is None
        self.header.say(f"{letter(self._column)}   {printed}", None if name else "muted")
        self.header.explain_on_hover()
        for widget, visible in zip(self.widgets, (True, not is_new, is_new, is_new), strict=True):
            widget.setVisible(visible)
        if is_new:
            self._show_new(name or "", table.column(name) if table and name else None)
        elif table:
            self._show_choice(name, table)

    def _show_new(self, name: str, field: FieldDef | None) -> None:
        if not self.name.isModified() and self.name.text() != name:
            self.name.setText(name)
            self.name.setCursorPosition(0)
        self.kind.setEnabled(field is not None)
        self.kind.setCurrentText(field.kind if field else "text")

    def _show_choice(self, name: str | None, table: TableDef) -> None:
        headings = column_headings(table)
        names = [None, *(column.name for column in columns_by_level(table))]
        if names != [self.choice.itemData(at) for at in range(self.choice.count())]:
            self.choice.clear()
            for each in names:
                self.choice.addItem(title_of(headings[each]) if each else "Leave out", each)
        self.choice.setCurrentIndex(names.index(name))


class Columns(Scrolling):
    def __init__(self, grid_editor: GridEditor) -> None:
        super().__init__()
        self._grid_editor = grid_editor
        self.lines: list[ColumnLine] = []
        self._holder = QWidget()
        self._layout = QGridLayout(self._holder)
        self._layout.setContentsMargins(0, 0, 4, 0)
        self._layout.setVerticalSpacing(3)
        for column in (0, 1):
            self._layout.setColumnStretch(column, 1)
        self.setWidget(self._holder)
        self._holder.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def refresh(self, table: TableDef | None) -> None:
        grid, words = self._grid_editor.grid, self._grid_editor.words
        columns = list(zip(printed_columns(grid, words), column_names(grid), strict=True)) if grid and words else []
        while len(self.lines) < len(columns):
            self.lines.append(ColumnLine(self._grid_editor, len(self.lines), self._layout))
        for line, (printed, name) in zip(self.lines, columns, strict=False):
            line.show(printed.header or ", ".join(printed.cells[:3]), name, table)
        for line in self.lines[len(columns) :]:
            for widget in line.widgets:
                widget.hide()
        self.setVisible(bool(columns))
        self.setFixedHeight(min(self._layout.sizeHint().height(), _TALLEST))

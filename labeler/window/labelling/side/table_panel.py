"""A table's rows, under the fields."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QMenu,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from labeler.window.editor import row_edits
from labeler.window.editor.label_editor import LabelEditor
from labeler.window.kit.actions import nearest_actions
from labeler.window.kit.layouts import Pane, Rule
from labeler.window.kit.list_model import Index
from labeler.window.kit.widgets import Line, tool_button
from labeler.window.labelling.side.table_cells import TableCells, cell_text
from labeler.window.look.sizes import GAP, WIDE, font
from projects.editing.table_labels import TableLabels
from schema.labels import Row, Slot
from schema.nesting.headings import group_and_name, list_heading
from schema.nesting.numbering import lists_from
from schema.nesting.titles import title_of
from schema.per_row import per_row

_WIDEST_HEADING = 90
_NARROWEST_TEXT = 100
_CELL_MARGINS = 10
_CAPTIONS = {
    "drop_rows": ("Drop suggested", "Drop suggested"),
    "add_row": ("Add row", "Add"),
    "delete_row": ("Delete row", "Remove"),
}
"""Of each action's button: in a table, and in a plain list."""


def _shared_out(room: int, needs: list[int], is_text: list[bool]) -> list[int]:
    """Returns the columns' widths. Texts give way, the longest first, since they can wrap and an amount can't."""
    texts = [at for at, text in enumerate(is_text) if text] or list(range(len(needs)))
    widths = list(needs)
    left = room - sum(need for at, need in enumerate(needs) if at not in texts)
    by_need = sorted(texts, key=lambda at: (needs[at], -at))
    for done, at in enumerate(by_need):
        share = left // (len(by_need) - done)
        widths[at] = min(needs[at], max(share, _NARROWEST_TEXT))
        left -= widths[at]
    widths[by_need[-1]] += max(left, 0)
    return widths


class TablePanel(Pane):
    """Shows the table that the person is in, or was in last."""

    def __init__(self, editor: LabelEditor, view: QWidget) -> None:
        """`view` has the actions."""
        super().__init__()
        self._editor, self._cells = editor, TableCells(editor)
        self.table_name = ""
        self._tall_rows: list[int] = []
        self.title, self.grid = Line(bold=True), QTableView()
        grid = self.grid
        grid.setModel(self._cells)
        grid.setAccessibleName("Rows")
        grid.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        grid.setSelectionMode(QTableView.SelectionMode.NoSelection)
        grid.setFrameShape(QFrame.Shape.NoFrame)
        grid.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        grid.setMinimumHeight(3 * self.fontMetrics().height())
        grid.horizontalHeader().setFont(font("small"))
        grid.verticalHeader().setFont(font("small"))
        grid.setCornerButtonEnabled(False)
        grid.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        grid.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        grid.viewport().installEventFilter(self)
        grid.clicked.connect(self.select_at)
        editor.opened.connect(grid.scrollToTop)
        heading = QHBoxLayout()
        heading.setContentsMargins(WIDE, 1, GAP, 0)
        heading.setSpacing(0)
        heading.addWidget(self.title, 1)
        self.add = QToolButton(autoRaise=True, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.add.setText("Add")
        self.add.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.add.setMenu(QMenu(self.add))
        self.add.menu().aboutToShow.connect(self._list_levels)
        heading.addWidget(self.add)
        actions = {each.objectName(): each for each in nearest_actions(view, _CAPTIONS)}
        self.buttons = {name: tool_button(_CAPTIONS[name][0], each, flat=True) for name, each in actions.items()}
        for button in self.buttons.values():
            button.setFont(font("small"))
            heading.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(Rule())
        column.addLayout(heading)
        column.addWidget(grid)

    def _list_levels(self) -> None:
        """Offers a new item in each of the outline's lists."""
        self.add.menu().clear()
        if table := self._cells.table:
            for name in lists_from(table.definition):
                title = f"To {title_of(list_heading(table.definition, name))}".replace("&", "&&")
                self.add.menu().addAction(title, partial(row_edits.add_item, self._editor, self.table_name, name))

    def _suit(self, table: TableLabels) -> None:
        """Takes away what makes it look like a spreadsheet, for a plain list."""
        self.add.setVisible(bool(table.definition.lists))
        self.buttons["add_row"].setVisible(not table.definition.lists)
        self.grid.horizontalHeader().setVisible(not table.is_plain)
        self.grid.setShowGrid(not table.is_plain)
        for name, button in self.buttons.items():
            button.setText(_CAPTIONS[name][table.is_plain])
        if "drop_rows" in self.buttons:
            self.buttons["drop_rows"].setVisible(bool(table.proposed))

    def refresh(self) -> None:
        editor, cells = self._editor, self._cells
        tables = editor.labels.tables if editor.document else {}
        table = editor.table or tables.get(self.table_name) or next(iter(tables.values()), None)
        self.table_name = table.definition.name if table else ""
        self.setVisible(table is not None)
        self.title.say(title_of(group_and_name(table.definition)[1]) if table else "")
        if table is not cells.table:
            if table:
                self._suit(table)
            position = self.grid.verticalScrollBar().value()
            cells.show_table(table)
            self._fit_columns()
            self.grid.verticalScrollBar().setValue(position)
        self.buttons["delete_row"].setEnabled(bool(editor.slot and editor.slot.row))
        self._unfold_current_row()
        if table and (slot := editor.slot) and slot.name == self.table_name:
            self._scroll_to(table, slot)
        self.grid.viewport().update()

    @property
    def full_height(self) -> int:
        """The height that shows every row."""
        return self.height() - self.grid.viewport().height() + self.grid.verticalHeader().length() + 2

    def select_at(self, index: Index) -> None:
        self._editor.select(self._cells.slot(index))

    def _unfold_current_row(self) -> None:
        """Gives the rows that Enter would check the height to show their values whole."""
        grid, table, slot = self.grid, self._cells.table, self._editor.slot
        usual = grid.verticalHeader().defaultSectionSize()
        for at in self._tall_rows:
            grid.setRowHeight(at, usual)
        self._tall_rows = []
        if not (table and slot and slot.row and table is self._editor.table):
            return
        for row in table.checked_together(slot.row):
            at = table.indices[row.id]
            needed = max(self._height_of(at, column) for column in range(len(table.columns)))
            if needed > usual:
                grid.setRowHeight(at, needed)
                self._tall_rows.append(at)

    def _height_of(self, row: int, column: int) -> int:
        text = self._cells.index(row, column).data() or ""
        room = self.grid.columnWidth(column) - _CELL_MARGINS
        return self.fontMetrics().boundingRect(0, 0, room, 0, Qt.TextFlag.TextWordWrap, text).height() + 6

    def _scroll_to(self, table: TableLabels, slot: Slot) -> None:
        if not slot.row:
            if not table.definition.keeps_order or table.proposed:
                return
            slot = self._editor.labels.first_cell(slot.name)  # where the next click goes
        names = [column.name for column in table.columns]
        self.grid.scrollTo(self._cells.index(table.indices[table.row(slot.row).id], names.index(slot.column)))

    def _fit_columns(self) -> None:
        """Sizes the columns to the texts of the first rows."""
        if not (table := self._cells.table) or table.definition.name not in self._editor.labels.tables:
            return
        advance, columns = self.fontMetrics().horizontalAdvance, table.columns
        labels, name = self._editor.labels, table.definition.name

        def texts_of(row: Row) -> list[str]:
            return [cell_text(labels, Slot(name, row.id, each.name)) for each in columns]

        values = zip(*per_row(table.rows[:40], texts_of, labels.schema, name, labels.readings.chosen), strict=True)
        small = self.grid.horizontalHeader().fontMetrics().horizontalAdvance
        needs = [
            max(min(small(heading), _WIDEST_HEADING), *map(advance, texts)) + _CELL_MARGINS + 4
            for heading, texts in zip(self._cells.headings, values, strict=True)
        ]
        is_text = [column.kind == "text" for column in columns]
        for at, width in enumerate(_shared_out(self.grid.viewport().width(), needs, is_text)):
            self.grid.setColumnWidth(at, width)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit_columns()
            self._unfold_current_row()
        return False

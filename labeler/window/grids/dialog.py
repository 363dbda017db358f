"""Drawing a table: the page with its grid, beside the rows that the grid gives."""

from PySide6.QtCore import QModelIndex, QPoint, Qt
from PySide6.QtGui import QAction, QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QProgressBar,
    QSizePolicy,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.grids.columns import Columns
from labeler.window.grids.grid_actions import GRID_ACTIONS
from labeler.window.grids.grid_canvas import GridCanvas
from labeler.window.grids.grid_editor import GridEditor
from labeler.window.grids.preview import RowsPreview, kept_note, summary
from labeler.window.grids.steps import Step
from labeler.window.kit.actions import Action, bind, bound_action, context_menu
from labeler.window.kit.dialog import Dialog
from labeler.window.kit.layouts import Pane, Rule, column, fill, row
from labeler.window.kit.widgets import Text, button, confirm, tool_button
from labeler.window.look.sizes import APART, GAP, TIGHT, WIDE
from projects.editing.grid_rows import GridResult
from schema.errors import Refusal
from schema.fields import TableDef
from schema.geometry import Grid
from schema.nesting.titles import title_of
from schema.page.grid_cells import outline, shape

_TOOLS = (
    {"region": "New grid", "remove_grid": ""},
    {"ys": "Add row line", "xs": "Add column line", "remove": "Remove line"},
    {"header": "Header row", "heading": "Parent row", "merge": "Merge", "split": "Split"},
    {"undo": "", "redo": "", "continue": "Continue on next page"},
)
_MENU = (("header", "heading", "merge", "split", "remove"), ("ys", "xs"), ("take_found", "region", "remove_grid"))
_STEPS = ("Outline the table", "Say what each column holds", "Look over the rows, then Apply")
_TOOL_HINTS = {
    "region": "Drag round the table     Esc: never mind",
    "ys": "Click wherever a row should end. Outside the grid, that adds a row     Esc: done",
    "xs": "Click wherever a column should end. Outside the grid, that adds a column     Esc: done",
}
_DIALOG_ACTIONS = (
    Action("zoom_out", "Zoom out", "Grid", lambda d: d.canvas.zoom(0.8), ("-", "Ctrl+-"), icon="zoom-out"),
    Action("zoom_in", "Zoom in", "Grid", lambda d: d.canvas.zoom(1.25), ("+", "=", "Ctrl++"), icon="zoom-in"),
    Action("fit", "Fit the page's width, or the whole page", "Grid", lambda d: d.toggle_fit(), ("F",), icon="maximize"),
    Action(
        "apply", "Store the rows", "Grid", lambda d: d.apply(), ("Ctrl+Return", "Ctrl+Enter"), 0, lambda d: d.can_apply
    ),
)


class GridDialog(Dialog):
    def __init__(self, label_editor: LabelEditor, table: str | None, parent: QWidget | None) -> None:
        """Draws on the editor's open document. With no table, it adds one to the schema."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._label_editor = label_editor
        self.grid_editor = grid_editor = GridEditor(label_editor, table, self)
        self.setWindowTitle(f"Draw a table · {grid_editor.document.name}")
        bind(GRID_ACTIONS, self, target=grid_editor)
        bind(_DIALOG_ACTIONS, self)
        self.canvas = GridCanvas(grid_editor)
        self.columns = Columns(grid_editor)
        self.preview = RowsPreview()
        self.tables, self.new_name = QComboBox(), QLineEdit()
        self.replace = QCheckBox("Replace them with what the grid reads")
        self.kept = Text(wrap=True)
        self.hints = Text(keys=True)
        self._page = Text()
        self._steps = [Step(number, title) for number, title in enumerate(_STEPS, 1)]
        self._progress = QProgressBar(maximum=0, textVisible=False)
        self._apply = button("Apply", self.apply, "Store the rows (Ctrl+Enter)", primary=True)
        self._buttons: dict[str, QToolButton] = {}
        self._outcome: GridResult | None = None
        self._shown: tuple[int, bool] | None = None
        self._lay_out()
        self._list_tables()
        self.tables.activated.connect(self._table_chosen)
        self.new_name.textEdited.connect(self._renamed)
        self.replace.clicked.connect(self._replace_toggled)
        self.preview.clicked.connect(self._row_clicked)
        self.canvas.menu_wanted.connect(self._open_menu)
        grid_editor.changed.connect(self._refresh)
        grid_editor.pointed.connect(self._refresh_controls)
        self.finished.connect(grid_editor.close)
        self.finished.connect(lambda: self.canvas.show_page(None))  # a late picture must not reach a deleted canvas
        self._refresh()
        self.resize((parent.window().size() if parent else self.screen().availableSize()) * 0.96)
        self.canvas.setFocus()

    def action(self, name: str) -> QAction:
        return bound_action(self, name)

    def _button(self, name: str, caption: str, *, flat: bool = True) -> QToolButton:
        result = self._buttons[name] = tool_button(caption, self.action(name), flat=flat)
        result.setCheckable(name in _TOOL_HINTS)
        return result

    def _lay_out(self) -> None:
        tools = Pane()
        line = QHBoxLayout(tools)
        line.setContentsMargins(GAP, TIGHT, GAP, TIGHT)
        line.setSpacing(TIGHT)
        for group in _TOOLS:
            if line.count():
                line.addWidget(Rule(upright=True))
            for name, caption in group.items():
                line.addWidget(self._button(name, caption))
        line.addStretch()

        zooming = [self._button(name, "") for name in ("zoom_out", "zoom_in", "fit")]
        paging = row(self._button("previous_page", ""), self._page, self._button("next_page", ""), None, *zooming)
        paging.setContentsMargins(TIGHT, 0, TIGHT, 0)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(column(self.canvas, paging, stretch=self.canvas, spacing=0))
        splitter.addWidget(self._side())
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([800, 480])

        self.hints.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._progress.setAccessibleName("Drawing a grid")
        self._progress.setFixedSize(4 * APART, GAP)
        foot = Pane()
        closing = row(self._progress, self.hints, button("Cancel", self.reject), self._apply, stretch=self.hints)
        fill(foot, closing).setContentsMargins(WIDE, GAP, WIDE, GAP)
        fill(self, tools, Rule(), splitter, Rule(), foot, stretch=splitter).setSpacing(0)

    def _side(self) -> QWidget:
        self.tables.setAccessibleName("Table")
        self.tables.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.new_name.setAccessibleName("Name of the new table")
        self.new_name.setPlaceholderText("The new table's name")
        self.new_name.setMaxLength(300)
        choice = QHBoxLayout()
        choice.addWidget(Text("Table"))
        choice.addWidget(self.tables, 1)
        choice.addWidget(self.new_name, 1)
        outlining, naming, looking = self._steps
        holder = Pane()
        side = QVBoxLayout(holder)
        side.setContentsMargins(WIDE, WIDE, WIDE, WIDE)
        side.addLayout(choice)
        side.addWidget(outlining)
        side.addWidget(
            self._button("take_found", "Use the table found", flat=False), alignment=Qt.AlignmentFlag.AlignLeft
        )
        for widget in (naming, self.columns, looking, self.preview, self.kept, self.replace):
            side.addWidget(widget, 100 if widget is self.preview else 0)
        side.addStretch(1)
        return holder

    def _list_tables(self) -> None:
        draft = self.grid_editor.draft
        self.tables.clear()
        for table in draft.schema.tables:
            self.tables.addItem(title_of(table.name), table.name)
        self.tables.addItem("New table…", None)
        known = draft.known_table
        self.tables.setCurrentIndex(self.tables.findData(known.name) if known else self.tables.count() - 1)
        self.new_name.setVisible(known is None)
        self.new_name.setText(draft.new_name)

    def _table_chosen(self) -> None:
        name, draft = self.tables.currentData(), self.grid_editor.draft
        if name == (draft.known_table and draft.known_table.name):
            return
        stored = self._label_editor.labels.truth.tables.get(name)
        loses = draft.changed and stored and stored.grids
        if not loses or confirm(
            self, f"{title_of(name)} has a grid of its own. Discard the one that you drew?", "Discard"
        ):
            self.grid_editor.choose_table(name)
        self._list_tables()

    def _renamed(self, name: str) -> None:
        self.grid_editor.draft.new_name = name
        self.grid_editor.say("")

    def _replace_toggled(self, replaces: bool) -> None:
        self.grid_editor.draft.replaces = replaces
        self._refresh()

    def _row_clicked(self, index: QModelIndex) -> None:
        if drawn := self.preview.rows.items[index.row()].drawn:
            self.grid_editor.show_page(drawn.page)
            last = shape(self.grid_editor.draft.grids[drawn.page])[1] - 1
            self.grid_editor.select(((drawn.number, 0), (drawn.number, last)))
            self.canvas.reveal(next(iter(drawn.cells.values())).places[0].box)
            self.canvas.setFocus()

    def _open_menu(self, at: QPoint) -> None:
        context_menu(self, at, *(map(self.action, group) for group in _MENU))

    def toggle_fit(self) -> None:
        self.canvas.fit_width = not self.canvas.fit_width
        self.canvas.fit()

    def _refresh(self) -> None:
        grid_editor, draft = self.grid_editor, self.grid_editor.draft
        table, outcome = draft.table, draft.outcome()
        self._outcome = outcome
        lines = outcome.lines if outcome else []
        self.canvas.show_page(grid_editor.document, grid_editor.page)
        self._page.say(f"Page {grid_editor.page} of {len(grid_editor.document.pages)}")
        self.columns.refresh(table)
        self.preview.show_rows(table, lines)
        self.preview.setVisible(bool(lines))
        self._show_steps(table, outcome)
        has_own = bool(outcome and outcome.own_rows)
        if outcome and has_own:
            replacing = "⚠ Rows already labelled make way for the grid's. A cell that stays the same keeps its checks."
            self.kept.say(replacing if draft.replaces else kept_note(outcome), "warning" if draft.replaces else None)
        self.kept.setVisible(has_own)
        self.replace.setVisible(has_own)
        self.replace.setChecked(draft.replaces)
        self._bring_into_view()
        self._refresh_controls()

    def _show_steps(self, table: TableDef | None, outcome: GridResult | None) -> None:
        outlining, naming, looking = self._steps
        draft, has_rows = self.grid_editor.draft, bool(outcome and outcome.lines)
        if draft.grids:
            outlining.show_state("done", "Drag a line to move it, or add lines with the buttons above.")
        else:
            outlining.show_state("current", "Drag round the table on the page, and a grid is drawn for you.")
        if not draft.grids:
            naming.show_state("later", "")
        elif draft.unread:
            naming.show_state("current", self._why_unread(draft.unread[0]))
        elif not has_rows:
            naming.show_state("current", "There are no rows yet. A row needs words in a column that isn't left out.")
        else:
            naming.show_state(
                "done", "" if draft.known_table else "The new table gets these columns, in every document."
            )
        if table and outcome and has_rows:
            looking.show_state("current" if draft.grids else "later", summary(table, outcome))
        else:
            looking.show_state("later", "")

    def _why_unread(self, page: int) -> str:
        failure = self._label_editor.session.words.failure(self.grid_editor.document, page)
        return f"Page {page} can't be read. {failure}" if failure else "Reading the words…"

    def _bring_into_view(self) -> None:
        """Scrolls to the table, once for each page, when there is first something to see on it."""
        grid_editor = self.grid_editor
        box = outline(grid_editor.grid) if grid_editor.grid else next(iter(grid_editor.offers), None)
        if self.isVisible() and self._shown != (grid_editor.page, bool(box)):
            self._shown = (grid_editor.page, bool(box))
            rect = self.canvas.rect_for(box) if box else None
            if rect and (rect.top() < 0 or rect.bottom() > self.canvas.viewport().height()):
                bar = self.canvas.verticalScrollBar()
                bar.setValue(bar.value() + round(rect.top()) - 70)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._bring_into_view()

    def _refresh_controls(self) -> None:
        grid_editor = self.grid_editor
        for action in GRID_ACTIONS:
            if own := self._buttons.get(action.id):
                own.setEnabled(action.is_enabled(grid_editor))
                own.setChecked(grid_editor.tool == action.id)
        self._buttons["take_found"].setVisible(bool(grid_editor.offers))
        table = grid_editor.draft.known_table
        self._buttons["heading"].setVisible(bool(table and table.lists))
        self._buttons["continue"].setVisible(len(grid_editor.document.pages) > 1)
        self._apply.setEnabled(self.can_apply)
        self._apply.setText("Apply" if grid_editor.draft.known_table else "Add table and apply")
        self._progress.setVisible(grid_editor.busy)
        if grid_editor.notice:
            self.hints.say(f"⚠ {grid_editor.notice}", "warning")
        else:
            self.hints.say(self._hint(grid_editor.grid), "muted")
        self.hints.explain_on_hover()
        self.preview.point_at(grid_editor.page, grid_editor.corners[1][0] if grid_editor.corners else None)
        self.canvas.viewport().update()

    def _hint(self, grid: Grid | None) -> str:
        grid_editor = self.grid_editor
        if grid_editor.busy:
            return "Drawing a grid…     Esc: stop"
        if grid_editor.tool in _TOOL_HINTS:
            return _TOOL_HINTS[grid_editor.tool]
        if grid_editor.offers:
            return "Click a table that was found, or drag round one     T: the first one found"
        if not grid:
            is_searched = grid_editor.page in grid_editor.found
            return "Drag round the table" if is_searched else "Drag round the table     Looking for tables…"
        if grid_editor.divider:
            return "Drag or arrows: move the line     Del: remove it     Esc: done"
        if grid_editor.cells:
            return (
                "H: header row     M: merge     S: split     Del: join the rows     Shift+click or arrows: more cells"
            )
        return "Drag a line, or click one     Click or drag: select cells     R, C: add lines     Ctrl+Enter: apply"

    @property
    def can_apply(self) -> bool:
        draft, outcome = self.grid_editor.draft, self._outcome
        return bool(outcome and not self.grid_editor.busy and (outcome.lines or (draft.stored and draft.changed)))

    def apply(self) -> None:
        for line in self.columns.lines:
            line.take_typed_name()
        draft = self.grid_editor.draft
        if not (table := draft.table) or not (draft.known_table or self._add_to_schema(table)):
            return
        # Another window may have changed the rows meanwhile.
        draft.stored = self._label_editor.labels.truth.tables.get(table.name)
        if not (outcome := draft.outcome()):
            return
        # A table without rows would say that the document has none, which nobody has said.
        label = outcome.label if outcome.lines or outcome.label.checks else None
        if self._label_editor.edit(lambda _: {table.name: label}, "draw table"):
            told = f"{title_of(table.name)}: {summary(table, outcome)}. {kept_note(outcome)}"
            self._label_editor.session.said.emit(told.strip())
            self._go_to_rows(table.name)
            self.accept()

    def _go_to_rows(self, name: str) -> None:
        """Selects the table's first open cell, since checking the rows comes next."""
        labels = self._label_editor.labels
        if first := next((slot for slot in labels.slots if slot.name == name and labels.is_open(slot)), None):
            self._label_editor.select(first)

    def _add_to_schema(self, table: TableDef) -> bool:
        draft, session = self.grid_editor.draft, self._label_editor.session
        schema = session.project.schema
        draft.schema = schema.in_locale(draft.schema.locale)
        try:
            if not draft.new_name.strip():
                raise Refusal("Give the new table a name.")
            if not draft.is_free(table.name) or table.name in self._label_editor.labels.truth.entries:
                raise Refusal(f"The name {table.name} is taken. Give the new table another.")
            if not (who := session.who()):
                return False
            if class_name := self._label_editor.class_name:
                table = table.but(classes=(class_name,))
            session.project.schemas.change(schema.but(tables=(*schema.tables, table)), who)
        except Refusal as refusal:
            self.grid_editor.say(str(refusal))
            self.new_name.setFocus()
            return False
        session.refresh()
        draft.schema, draft.known_table = self._label_editor.labels.schema, table
        self._list_tables()
        self._refresh()
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        grid_editor = self.grid_editor
        if event.key() == Qt.Key.Key_Escape and (
            grid_editor.busy or grid_editor.tool != "select" or grid_editor.cells or grid_editor.divider
        ):
            grid_editor.stop()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.canvas.setFocus()
        else:
            super().keyPressEvent(event)

    def reject(self) -> None:
        if not self.grid_editor.draft.changed or confirm(self, "Discard your changes to the grid?", "Discard"):
            super().reject()

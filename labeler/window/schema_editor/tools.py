"""What can be done to the parts of a schema, as a toolbar and a context menu."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from labeler.window.kit.actions import Action, bound_action, can_run
from labeler.window.kit.layouts import Pane, Rule
from labeler.window.kit.widgets import tool_button
from labeler.window.look.sizes import GAP, TIGHT
from labeler.window.schema_editor.draft import table_of


def _is_in_table(editor: Any) -> bool:
    return table_of(editor.part) is not None


def _is_removable(editor: Any) -> bool:
    return editor.part is not editor.draft.root


ADDING = (
    Action("add_field", "Add field", "Schema", lambda e: e.added(e.draft.add_field(e.part)), icon="plus"),
    Action("add_table", "Add table", "Schema", lambda e: e.added(e.draft.add_table(e.part)), icon="table-2"),
    Action("add_column", "Add column", "Schema", lambda e: e.add_column(), enabled=_is_in_table, icon="columns-3"),
    Action("add_group", "Add group", "Schema", lambda e: e.added(e.draft.add_group(e.part)), icon="folder"),
    Action("add_list", "Add list", "Schema", lambda e: e.added(e.draft.add_list(e.part)), icon="list"),
)
ARRANGING = (
    Action(
        "up",
        "Move up",
        "Schema",
        lambda e: e.move_part(-1),
        enabled=lambda e: e.draft.can_move(e.part, -1),
        icon="arrow-up",
    ),
    Action(
        "down",
        "Move down",
        "Schema",
        lambda e: e.move_part(1),
        enabled=lambda e: e.draft.can_move(e.part, 1),
        icon="arrow-down",
    ),
    Action("remove", "Remove", "Schema", lambda e: e.remove_part(), enabled=_is_removable, icon="trash-2"),
)
SECTIONS = (
    Action("sums", "Sums", "Schema", lambda e: e.show_sums(), icon="sigma"),
    Action("classes", "Classes", "Schema", lambda e: e.show_classes(), icon="tags"),
)
_TIPS = {
    "add_field": "One value a document, such as its total",
    "add_table": "Rows with the same columns, such as line items",
    "add_column": "A column of the chosen table",
    "add_group": "Fields under one name, such as a seller's name and address",
    "add_list": "Several values under one name. In a table, each row has such a list.",
    "sums": "Amounts that should add up",
    "classes": "Kinds of document with fields of their own",
}


class SchemaTools(Pane):
    def __init__(self, editor: QWidget) -> None:
        """The actions are bound to `editor`."""
        super().__init__()
        self._editor = editor
        self._buttons: dict[str, QToolButton] = {}
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(GAP, TIGHT, GAP, TIGHT)
        self._row.setSpacing(TIGHT)
        self._add(ADDING)
        self._row.addWidget(Rule(upright=True))
        self._add(ARRANGING)
        self._row.addStretch()
        self._add(SECTIONS)

    def _add(self, actions: tuple[Action, ...]) -> None:
        for action in actions:
            made = tool_button(action.title, bound_action(self._editor, action.id), flat=True)
            made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # they have no keys
            made.setToolTip(_TIPS.get(action.id, action.title))
            if actions is ARRANGING:
                made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
            self._buttons[action.id] = made
            self._row.addWidget(made)

    def refresh(self) -> None:
        for name, each in self._buttons.items():
            each.setEnabled(can_run(bound_action(self._editor, name)))

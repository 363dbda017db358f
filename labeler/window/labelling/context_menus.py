"""What a right click offers: on a value, on a table's cell, and on the page."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from labeler.window.kit.actions import context_menu, nearest_actions
from schema.labels import Slot

_Groups = Sequence[Sequence[str]]
_FIELD: _Groups = (
    ("accept", "type", "choices", "runner_up"),
    ("not_printed", "cut_off", "unreadable", "inferred"),
    ("box_only", "zoom_to_field", "accepted", "edit_extra_field"),
    ("note", "history"),
    ("uncheck", "clear"),
)
_CELL: _Groups = (
    ("accept", "type", "choices", "box_only", "zoom_to_field", "note"),
    ("add_row", "add_outer", "move_up", "move_down", "no_rows"),
    ("clear", "delete_row", "drop_rows"),
)
_TABLE: _Groups = (("accept", "no_rows"), ("add_row", "draw_grid", "drop_rows"), ("note", "history"), ("clear",))
_PAGE: _Groups = (
    ("add_extra_field", "draw_grid", "afresh", "find"),
    ("fit", "fit_width", "turn_right", "turn_left"),
    ("show_words", "words_from", "locale", "split_document"),
)


def open_menu(view: QWidget, at: QPoint, slot: Slot | None, *, is_table: bool = False) -> None:
    """Opens the menu of the view's current slot, or with None that of its page."""
    if slot is None:
        groups = _PAGE
    elif slot.row:
        groups = _CELL
    else:
        groups = _TABLE if is_table else _FIELD
    context_menu(view, at, *(nearest_actions(view, ids) for ids in groups))

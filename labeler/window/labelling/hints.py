"""The keys that matter at this moment, for the status bar."""

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.reading_buttons import choice_hints
from projects.editing.summing import adds_up
from projects.editing.table_labels import TableLabels
from schema.labels import Slot

_MODES = {
    "box": ("Drag a box for this value", "Shift+drag: one more box", "Esc: never mind"),
    "afresh": ("Drag round the value, which OCR then reads from the picture", "Esc: never mind"),
    "extra_field": ("Click the extra field's value or checkbox, or drag round it", "Esc: never mind"),
    "cell": ("Drag round the cell or form field that the value sits in", "Esc: never mind"),
}
_TYPING = ("Enter: store what you typed", "→: complete it", "↑ ↓: other matches", "Alt+Enter: inferred", "Esc: stop")
_CLASS = ("K: choose the class", "A, D: previous, next document", "?: keys")
_NO_FIELD = ("T: extra field", "G: draw a table's grid", "A, D: previous, next document", "?: keys")


def key_hints(editor: LabelEditor, *, typing: bool) -> str:
    if typing:
        hints: tuple[str, ...] = _TYPING
    elif editor.mode in _MODES:
        hints = _MODES[editor.mode]
    elif editor.is_at_class and editor.labels.first_open(editor.labels.slots):
        hints = ("Enter: accept", *_CLASS) if editor.shown else _CLASS
    else:
        hints = _slot_hints(editor, editor.slot) if editor.slot else _NO_FIELD
    return "     ".join(hints)


def _slot_hints(editor: LabelEditor, slot: Slot) -> tuple[str, ...]:
    labels = editor.labels
    finish = f"Ctrl+Enter: {editor.finish_verb}"
    if readings := labels.to_choose(slot):
        return *choice_hints(readings), "E: type", "Ctrl+L: set the locale", "?: keys"
    if editor.table and slot.row:
        return _row_hints(editor.table, slot)
    if not labels.first_open(labels.slots):
        return "Enter: next document", "A, D: previous, next", "T: extra field", "?: keys"
    if editor.table:
        return *_table_hints(editor.table), finish, "?: keys"
    picking = ["Click or drag: pick"]
    if editor.field and adds_up(editor.field):
        picking.append("Shift+click: add another line")
    if labels.suggestion(slot):
        return "Enter: accept", "S: next suggestion", *picking, "E: type", "N: not printed", "?: keys"
    if editor.field and editor.field.choices:
        return "V: choices", "Click or drag: pick", "E: type", "Enter: check", "N: not printed", finish, "?: keys"
    if editor.field and editor.field.kind == "checkbox":
        return "Click the checkbox", "Y: tick or untick", "Enter: check", finish, "?: keys"
    return *picking, "E: type", "Enter: check", "N: not printed", finish, "?: keys"


def _row_hints(table: TableLabels, slot: Slot) -> tuple[str, ...]:
    if table.is_plain and table.row(slot.row).cells:
        return "Click or drag: replace this value", "E: type", "Enter: check", "X: remove", "+: add a value"
    if table.is_plain:
        return _table_hints(table)
    if table.definition.lists:
        return "Enter: check the row", "Click: pick", "N: empty", "+: add an item", "O: next parent", "X: delete"
    return "Enter: check the row", "Click: pick this cell", "Arrows: cells", "N: empty", "X: delete the row", "G: grid"


def _table_hints(table: TableLabels) -> tuple[str, ...]:
    if table.is_plain:
        done = "Enter: that's all" if table.stored else "N: there are none"
        return "Click or drag: add a value", "Shift+click: add words", "E: type one", done
    if not table.stored:
        return "Click or E: begin the first row", "N: no rows", "G: draw a grid"
    if table.definition.lists:
        return "Click: next row", "O: next parent", "Enter: these are all the rows", "G: draw a grid"
    return "Enter: these are all the rows", "Click or E: next row", "G: draw a grid"

"""What can be done in a `DocumentView`: to one field, as in the Evaluate tab, blind, or in the Label tab."""

from collections.abc import Callable
from typing import Any

from labeler.window.editor import row_edits
from labeler.window.editor.reading_buttons import FIRST_READING, OTHER_READING, READING_KEYS
from labeler.window.kit.actions import Action
from labeler.window.labelling.dialogs.accepted_dialog import edit_accepted
from labeler.window.labelling.document_view import DocumentView

ZOOM_STEP = 1.3


def _is_open(view: DocumentView) -> bool:
    return view.label_editor.document is not None


def _has_classes(view: DocumentView) -> bool:
    return _is_open(view) and bool(view.label_editor.labels.schema.class_field)


def _has_field(view: DocumentView) -> bool:
    return view.label_editor.document is not None and view.label_editor.slot is not None


def _has_label(view: DocumentView) -> bool:
    return view.label_editor.label is not None


def _is_checkbox(view: DocumentView) -> bool:
    return view.label_editor.field is not None and view.label_editor.field.kind == "checkbox"


def _has_choices(view: DocumentView) -> bool:
    return not view.card.choices.isHidden()


def _is_extra_field(view: DocumentView) -> bool:
    return view.label_editor.label is not None and view.label_editor.label.test is not None


def _in_row(view: DocumentView) -> bool:
    return view.label_editor.slot is not None and bool(view.label_editor.slot.row)


def _has_table(view: DocumentView) -> bool:
    return view.rows is not None and bool(view.rows.table_name)


def _has_suggested_rows(view: DocumentView) -> bool:
    table = view.label_editor.labels.tables.get(view.rows.table_name) if view.rows else None
    return table is not None and bool(table.proposed)


def _has_outline(view: DocumentView) -> bool:
    table = view.label_editor.labels.tables.get(view.rows.table_name) if view.rows else None
    return table is not None and bool(table.definition.lists)


def _not_typing(view: DocumentView) -> bool:
    return _is_open(view) and not view.card.value.hasFocus()


def _label(
    id: str,
    title: str,
    run: Callable[[DocumentView], object],
    *keys: str,
    group: int,
    enabled: Callable[[DocumentView], bool] = _has_field,
    icon: str = "",
) -> Action:
    return Action(id, title, "Label", run, keys, group, enabled, icon)


def _table(
    id: str,
    title: str,
    run: Callable[[Any], object],
    *keys: str,
    enabled: Callable[[DocumentView], bool] = _in_row,
    icon: str = "",
) -> Action:
    return Action(id, title, "Table", run, keys, 0, enabled, icon)


def _view(id: str, title: str, run: Callable[[DocumentView], object], *keys: str, group: int, icon: str = "") -> Action:
    return Action(id, title, "View", run, keys, group, _is_open, icon)


ONE_FIELD_ACTIONS = (
    _label("accept", "Accept and check", lambda v: v.accept(), "Return", "Enter", group=0, icon="check"),
    _label(
        "finish", "Finish the document", lambda v: v.finish(), "Ctrl+Return", "Ctrl+Enter", group=0, icon="check-check"
    ),
    _label("check_value", "Check the value only", lambda v: v.check_value(), "Shift+V", group=0, enabled=_has_label),
    _label(
        "uncheck",
        "Take the check back",
        lambda v: v.label_editor.change(lambda label, _: label.but(checks=()), "uncheck"),
        "Ctrl+U",
        group=0,
        enabled=_has_label,
    ),
    _label("first_reading", FIRST_READING, lambda v: v.choose_reading(0), READING_KEYS[0], group=0),
    _label("other_reading", OTHER_READING, lambda v: v.choose_reading(1), READING_KEYS[1], group=0),
    _label("type", "Type the value", lambda v: v.start_typing(), "E", "F2", "/", group=1, icon="pencil"),
    _label(
        "as_typed",
        "Keep it as typed, even if it is no whole value",
        lambda v: v.typing.take(even_unfinished=True),
        "Shift+Return",
        "Shift+Enter",
        group=1,
    ),
    _label("stop", "Stop typing", lambda v: v.stop(), "Esc", group=1),
    _label(
        "inferred",
        "Inferred, not printed as such",
        lambda v: v.mark_inferred(),
        "I",
        "Alt+Return",
        group=1,
        icon="sigma",
    ),
    _label(
        "tick", "Tick or untick a checkbox", lambda v: v.label_editor.toggle_tick(), "Y", group=1, enabled=_is_checkbox
    ),
    _label("accepted", "Accepted values…", lambda v: edit_accepted(v.label_editor, v), "Shift+A", group=1),
    _label("not_printed", "Absent: not printed", lambda v: v.mark_absent("not_printed"), "N", group=2, icon="ban"),
    _label("cut_off", "Absent: cut off", lambda v: v.mark_absent("cut_off"), "C", group=2),
    _label("unreadable", "Absent: unreadable", lambda v: v.mark_absent("unreadable"), "U", group=2),
    _label(
        "afresh", "Read the next drag afresh, by OCR", lambda v: v.label_editor.set_mode("afresh"), "Shift+O", group=3
    ),
    _label(
        "box_only",
        "Draw the box, keep the value",
        lambda v: v.label_editor.set_mode("box"),
        "B",
        group=3,
        icon="square-dashed",
    ),
    _label(
        "remove_box",
        "Remove the box",
        lambda v: v.label_editor.change(lambda label, _: label.moved(()), "remove box"),
        "Shift+Del",
        group=3,
        enabled=_has_label,
    ),
    _label("clear", "Clear the label", lambda v: v.label_editor.clear(), "Del", "Backspace", group=3, icon="eraser"),
    Action("next_field", "Next field", "Go", lambda v: v.tab(1), ("Tab",), 1, _has_field),
    Action("previous_field", "Previous field", "Go", lambda v: v.tab(-1), ("Shift+Tab", "Backtab"), 1, _has_field),
    Action("down", "Next field, or next match while typing", "Go", lambda v: v.arrow(1), ("Down",), 1, _has_field),
    Action("up", "Previous field or match", "Go", lambda v: v.arrow(-1), ("Up",), 1, _has_field),
    Action(
        "next_page",
        "Next page",
        "Go",
        lambda v: v.label_editor.show_page(v.label_editor.page + 1),
        ("PgDown",),
        2,
        _not_typing,
        icon="chevron-right",
    ),
    Action(
        "previous_page",
        "Previous page",
        "Go",
        lambda v: v.label_editor.show_page(v.label_editor.page - 1),
        ("PgUp",),
        2,
        _not_typing,
        icon="chevron-left",
    ),
    Action("go_to_page", "Go to page…", "Go", lambda v: v.ask_page(), ("Ctrl+G",), 2, _is_open),
    _view("zoom_in", "Zoom in", lambda v: v.canvas.zoom(ZOOM_STEP), "Ctrl++", "Ctrl+=", group=1, icon="zoom-in"),
    _view("zoom_out", "Zoom out", lambda v: v.canvas.zoom(1 / ZOOM_STEP), "Ctrl+-", group=1, icon="zoom-out"),
    _view(
        "fit", "Show the whole page, or go back", lambda v: v.fit(width=False), "F", "Ctrl+0", group=1, icon="maximize"
    ),
    _view("fit_width", "Fit the width", lambda v: v.fit(width=True), "Shift+F", group=1),
    _view("zoom_to_field", "Zoom to the field", lambda v: v.zoom_to_field(), "Z", group=1),
    _view("turn_right", "Turn the page right", lambda v: v.turn_page(90), "R", group=2, icon="rotate-cw"),
    _view("turn_left", "Turn the page left", lambda v: v.turn_page(-90), "Shift+R", group=2),
    _view("show_words", "Show or hide the words' boxes", lambda v: v.canvas.toggle_words(), "W", group=2),
    _view("words_from", "Where the words come from…", lambda v: v.choose_words(), "Shift+W", group=2),
    _view("scripts", "Scripts that OCR can read…", lambda v: v.show_scripts(), group=2),
)

_SUGGESTION_ACTIONS = (
    _table(
        "drop_rows",
        "Drop all suggested rows",
        lambda v: row_edits.drop_suggested_rows(v.label_editor, v.rows.table_name),
        enabled=_has_suggested_rows,
        icon="list-x",
    ),
    Action(
        "runner_up", "Next suggestion", "Label", lambda v: v.suggesting.cycle(1), ("S",), 0, _has_field, icon="sparkles"
    ),
    Action(
        "runner_back", "Previous suggestion", "Label", lambda v: v.suggesting.cycle(-1), ("Shift+S",), 0, _has_field
    ),
)

_WHOLE_DOCUMENT_ACTIONS = (
    _label(
        "choices",
        "Pick one of its choices…",
        lambda v: v.card.choices.open_list(),
        "V",
        group=1,
        enabled=_has_choices,
        icon="list-checks",
    ),
    Action("class", "Set the class…", "Edit", lambda v: v.choose_class(), ("K",), 1, _has_classes),
    Action("locale", "Set the locale…", "Edit", lambda v: v.choose_locale(), ("Ctrl+L",), 1, _is_open, icon="globe"),
    _label(
        "add_extra_field",
        "Add an extra field to this document",
        lambda v: v.label_editor.set_mode("extra_field"),
        "T",
        group=4,
        enabled=_is_open,
        icon="text-cursor-input",
    ),
    _label(
        "edit_extra_field",
        "Rename or change the extra field…",
        lambda v: v.edit_extra_field(),
        "Shift+T",
        group=4,
        enabled=_is_extra_field,
    ),
    _label(
        "draw_cell",
        "Draw the extra field's cell",
        lambda v: v.label_editor.set_mode("cell"),
        "Shift+B",
        group=4,
        enabled=_is_extra_field,
    ),
    Action(
        "draw_grid", "Draw a grid over a table…", "Table", lambda v: v.draw_grid(), ("G",), 0, _is_open, icon="table-2"
    ),
    _table(
        "add_row",
        "Add a row after this one",
        lambda v: row_edits.add_item(v.label_editor, v.rows.table_name),
        "+",
        enabled=_has_table,
        icon="plus",
    ),
    _table(
        "add_outer",
        "Start the next parent",
        lambda v: row_edits.add_outer_item(v.label_editor, v.rows.table_name),
        "O",
        enabled=_has_outline,
    ),
    _table(
        "delete_row", "Delete the row", lambda v: row_edits.delete_row(v.label_editor), "X", "Ctrl+Del", icon="trash-2"
    ),
    _table(
        "join_item",
        "Join the item to the one before",
        lambda v: row_edits.join_item(v.label_editor),
        "Shift+X",
        enabled=_has_outline,
    ),
    _table("move_up", "Move the row up", lambda v: row_edits.move_item(v.label_editor, -1), "Alt+Up"),
    _table("move_down", "Move the row down", lambda v: row_edits.move_item(v.label_editor, 1), "Alt+Down"),
    _table(
        "no_rows",
        "No rows, or no more",
        lambda v: row_edits.say_no_more_rows(v.label_editor, v.rows.table_name),
        "Shift+N",
        enabled=_has_table,
    ),
    Action("next_cell", "Next cell", "Table", lambda v: v.next_cell(1), ("Right",), 1, _in_row),
    Action("previous_cell", "Previous cell", "Table", lambda v: v.next_cell(-1), ("Left",), 1, _in_row),
)

BLIND_ACTIONS = ONE_FIELD_ACTIONS + _WHOLE_DOCUMENT_ACTIONS
LABEL_TAB_ACTIONS = BLIND_ACTIONS + _SUGGESTION_ACTIONS

GESTURES = (
    ("Pick a value", "Click or drag"),
    ("Add words, a second printing, or an amount to a sum", "Shift+click or drag"),
    ("Read a value afresh from the picture", "Alt+drag"),
    ("Pick a word inside another field's box", "Ctrl+click"),
    ("Move or resize the current box", "Drag it, or its edge"),
    ("Complete what you are typing", "→ at its end"),
    ("Go to a field", "Its number"),
    ("Select documents, to set their class, locale or words", "Ctrl+click or Shift+click in the list"),
    ("Pan", "Space+drag"),
    ("Zoom", "Ctrl+wheel"),
)

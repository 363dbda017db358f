"""What the keys do in a table: checking, adding, moving and deleting its rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from labeler.window.editor.label_editor import LabelEditor
from projects.editing import levels, outline_rows
from projects.editing.table_labels import TableLabels
from schema.labels import Changes, Label, Row, Slot
from schema.nesting.numbering import NumberedItem
from schema.wording import plural


def accept(editor: LabelEditor, seen: Callable[[Label], bool]) -> None:
    """Checks the whole current row or, on the table itself, says that these are all its rows."""
    table, slot = editor.table, editor.slot
    assert table and slot
    if table.is_plain and table.stored and not table.proposed and slot.row not in table.stored:
        _accept_values(editor, slot.name, seen)
    elif slot.row:
        accept_row(editor)
    else:
        _accept_table(editor, table, slot)


def _accept_table(editor: LabelEditor, table: TableLabels, slot: Slot) -> None:
    if (first := _next_row(editor, slot)).row:
        editor.select(first)
    elif table.is_open and (table.label or table.suggests_no_rows):
        if editor.edit(lambda who: {slot.name: table.closed_by(who)}, "check table"):
            editor.move_on()
    elif table.label:
        editor.go_on()
    elif table.is_plain:
        editor.session.said.emit("Click or drag over each value, press E to type one, or N if there are none.")
    else:
        editor.session.said.emit("Click the first row's values one by one, press G to draw a grid, or N for no rows.")


def _accept_values(editor: LabelEditor, name: str, seen: Callable[[Label], bool]) -> None:
    """Checks a plain list's values and says that they are all, but stops at one that needs a look or a choice."""
    labels = editor.labels
    if not labels.first_open(slot for slot in labels.slots if slot.name == name):
        editor.go_on()
        return
    if not editor.edit(lambda who: {name: labels.all_checked_by(who, seen)[name]}, "check table"):
        return
    editor.select(_next_row(editor, Slot(name)))
    if not (editor.slot and editor.slot.row):
        editor.move_on()
    elif not editor.asks_for_choice():
        editor.target_changed.emit()
        editor.session.said.emit("This value had not been in view. Look at it, then press Enter.")


def accept_row(editor: LabelEditor) -> None:
    table, slot = editor.table, editor.slot
    assert table and slot
    rows = [row for row in table.checked_together(slot.row) if row.cells]
    if not rows:
        editor.select(_next_row(editor, slot))
        return

    def checked(who: str) -> Changes:
        return {slot.name: table.with_row_checked(slot.row, who)}

    if not any(table.row_is_open(row.id) for row in rows) or editor.edit(checked, "check row"):
        _go_on_from(editor, slot if table.row(slot.row).cells else slot._replace(row=rows[-1].id))


def _go_on_from(editor: LabelEditor, slot: Slot) -> None:
    """Goes to the next open row, unless this one is a parent that waits for its first child."""
    table = editor.labels.tables[slot.name]
    item = table.stored_item(slot.row, "") if table.definition.lists and table.is_open and not table.proposed else None
    if item and (awaited := levels.awaited_list(table.stored_outline, item)):
        editor.begin_item(slot, awaited)
    else:
        editor.select(_next_row(editor, slot))


def _next_row(editor: LabelEditor, slot: Slot) -> Slot:
    table = editor.labels.tables[slot.name]
    rows = {"", *table.open_rows}
    later = (other for other in editor.labels.after(slot) if other.row in rows and other.name == slot.name)
    return next((other for other in later if not other.row or table.cell_is_open(other.row, other.column)), slot)


def mark_none(editor: LabelEditor) -> None:
    """Leaves the current cell empty or, on the table itself, says that it has no more rows than are labelled."""
    table, slot = editor.table, editor.slot
    assert table and slot
    if slot.row and table.row(slot.row).cells:
        was_unlabelled = slot.column in table.row(slot.row).unlabelled
        if not editor.save(slot, lambda _: None, "clear"):
            return
        if was_unlabelled:
            editor.select(_next_row(editor, slot))
        else:
            editor.step(1)
    elif slot.row and table.definition.lists:
        editor.step(1)
    else:
        say_no_more_rows(editor, slot.name)


def say_no_more_rows(editor: LabelEditor, name: str) -> None:
    table = editor.labels.tables[name]
    if editor.edit(lambda who: {name: table.closed_by(who)}, "check table"):
        editor.select(Slot(name))
        editor.move_on()


def current_list(editor: LabelEditor, table: TableLabels) -> str:
    """Returns the list that the current cell is in or, on the table itself, that of the next row."""
    field = editor.field if editor.table is table else None
    return field.within if field else next(iter(table.blank.starts), "")


def add_item(editor: LabelEditor, name: str, list_name: str | None = None) -> None:
    """Begins a row after the current item, or after the last one. Without a list, it is in the current cell's."""
    table = editor.labels.tables[name]
    slot = editor.slot if editor.slot and editor.table is table else Slot(name)
    list_name = current_list(editor, table) if list_name is None else list_name
    if table.label and table.label.checks:  # the rows that were turned down must not come back as it opens again
        editor.labels = replace(editor.labels, dismissed=editor.labels.dismissed | {name})
    editor.begin_item(slot, list_name)


def add_outer_item(editor: LabelEditor, name: str) -> None:
    table = editor.labels.tables[name]
    own = levels.owner_list(table.definition, current_list(editor, table))
    add_item(editor, name, levels.outer_list(table.definition, own))


def delete_row(editor: LabelEditor) -> None:
    """Dismisses a proposed row, or deletes the current cell's item with all that lies beneath it."""
    table, slot = editor.table, editor.slot
    assert table and slot
    item = table.stored_item(slot.row, slot.column) if table.definition.lists else None
    gone = {table.stored_outline.rows[each.row].id for each in item.family()} if item else {slot.row}
    dismissing = replace(editor.labels, dismissed=editor.labels.dismissed | gone, new_item=None)
    if slot.row in table.stored:
        editor.labels = dismissing  # shown with the edit, so that the row is not proposed again
        if not _store_rows(editor, table, _rows_without(table, slot.row, item), "delete row"):
            return
    else:
        editor.show_labels(dismissing)
    editor.select(editor.slot)
    if item and len(gone) > 1:
        beneath = plural(len(gone) - 1, "row")
        editor.session.said.emit(f"⚠ {item.number} was deleted with the {beneath} beneath it. Ctrl+Z undoes that.")


def drop_suggested_rows(editor: LabelEditor, name: str) -> None:
    """Dismisses all of a table's proposed rows, and those to come, for a person who would rather pick them."""
    editor.show_labels(replace(editor.labels, dismissed=editor.labels.dismissed | {name}))
    editor.select(Slot(name))
    editor.session.said.emit("No rows are suggested here now. Click each row's values, or press G to draw the table.")


def _rows_without(table: TableLabels, row_id: str, item: NumberedItem | None) -> Sequence[Row]:
    if item is None:  # the table is flat, or all the row's cells are absent
        return [row for row in table.stored.values() if row.id != row_id]
    return outline_rows.without_item(table.stored_outline, item)


def join_item(editor: LabelEditor) -> None:
    """Deletes the current item's own values, and gives its children to the item before it."""
    table, item = editor.table, _current_item(editor)
    if not (table and item and item.children and (before := outline_rows.neighbour(table.stored_outline, item, -1))):
        editor.session.said.emit("Only an item that has rows beneath it, and another item before it, can be joined.")
    elif _store_rows(editor, table, outline_rows.without_item(table.stored_outline, item, keep_children=True), "join"):
        editor.session.said.emit(f"The rows of {item.number} are now in {before.number}. Ctrl+Z undoes that.")


def move_item(editor: LabelEditor, by: int) -> None:
    """Moves the current item, with all beneath it, past its neighbour under the same parent."""
    table, item = editor.table, _current_item(editor)
    if table and item and (other := outline_rows.neighbour(table.stored_outline, item, by)):
        _store_rows(editor, table, outline_rows.swapped(table.stored_outline, item, other), "move row")


def _current_item(editor: LabelEditor) -> NumberedItem | None:
    table, slot = editor.table, editor.slot
    return table.stored_item(slot.row, slot.column) if table and slot else None


def _store_rows(editor: LabelEditor, table: TableLabels, rows: Sequence[Row], action: str) -> bool:
    return editor.edit(lambda _: {table.definition.name: table.with_rows(rows)}, action)

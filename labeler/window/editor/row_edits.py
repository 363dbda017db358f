"""What Enter, N and Delete do in a table."""

from dataclasses import replace

from labeler.window.editor.label_editor import LabelEditor
from projects.editing.table_labels import TableLabels
from schema.labels import Changes, Slot


def accept(editor: LabelEditor) -> None:
    """Checks the whole current row or, on the table itself, says that these are all its rows."""
    table, slot = editor.table, editor.slot
    assert table and slot
    if slot.row:
        _accept_row(editor, table, slot)
    elif (first := _next_row(editor, slot)).row:
        editor.select(first)
    elif table.is_open:
        if editor.edit(lambda who: {slot.name: table.closed_by(who)}, "check table"):
            editor.move_on()
    elif table.label:
        editor.go_on()
    else:
        editor.session.said.emit("Click the first row's values one by one, press G to draw a grid, or N for no rows.")


def _accept_row(editor: LabelEditor, table: TableLabels, slot: Slot) -> None:
    row = table.row(slot.row)
    if not row.cells:
        editor.select(Slot(slot.name))
        return

    def checked(who: str) -> Changes:
        return {slot.name: table.with_row_checked(row.id, who)}

    if not table.row_is_open(row.id) or editor.edit(checked, "check row"):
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
    else:
        say_no_more_rows(editor, slot.name)


def say_no_more_rows(editor: LabelEditor, name: str) -> None:
    table = editor.labels.tables[name]
    if editor.edit(lambda who: {name: table.closed_by(who)}, "check table"):
        editor.select(Slot(name))
        editor.move_on()


def delete_row(editor: LabelEditor) -> None:
    table, slot = editor.table, editor.slot
    assert table and slot
    row = table.row(slot.row)
    dismissing = replace(editor.labels, dismissed=editor.labels.dismissed | {row.id})
    if row.id in table.proposed:
        editor.show_labels(dismissing)
    else:
        editor.labels = dismissing  # shown with the edit, so that the row is not proposed again
        if not editor.edit(lambda _: {slot.name: table.with_row(row.but(cells={}))}, "delete row"):
            return
    editor.select(editor.slot)

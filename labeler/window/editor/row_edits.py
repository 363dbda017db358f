"""What Enter, N and Delete do in a table."""

from dataclasses import replace

from labeler.window.editor.label_editor import LabelEditor
from schema.labels import Slot


def accept(label_editor: LabelEditor) -> None:
    """On a row, checks the whole row. On the table itself, says that these are all its rows."""
    table, slot = label_editor.table, label_editor.slot
    assert table and slot
    row = table.row(slot.row)
    if slot.row and not row.cells:
        label_editor.select(Slot(slot.name))
    elif slot.row:
        if not table.row_is_open(row.id) or label_editor.edit(
            lambda who: {slot.name: table.with_row_checked(row.id, who)}, "check row"
        ):
            label_editor.select(_next_row(label_editor, slot))
    elif (first := _next_row(label_editor, slot)).row:
        label_editor.select(first)
    elif table.is_open:
        if label_editor.edit(lambda who: {slot.name: table.closed_by(who)}, "check table"):
            label_editor.move_on()
    elif table.label:
        label_editor.go_on()
    else:
        label_editor.session.said.emit(
            "Click the first row's values one by one, press G to draw a grid, or N for no rows."
        )


def _next_row(label_editor: LabelEditor, slot: Slot) -> Slot:
    table = label_editor.sheet.tables[slot.name]
    rows = {"", *table.open_rows}
    later = (other for other in label_editor.sheet.after(slot) if other.row in rows and other.name == slot.name)
    return next((other for other in later if not other.row or table.cell_is_open(other.row, other.column)), slot)


def mark_none(label_editor: LabelEditor) -> None:
    """On a cell, leaves it empty. On the table, says that it has no more rows than are labelled."""
    table, slot = label_editor.table, label_editor.slot
    assert table and slot
    if slot.row and table.row(slot.row).cells:
        was_unlabelled = slot.column in table.row(slot.row).unlabelled
        if not label_editor.save(slot, lambda _: None, "clear"):
            return
        if was_unlabelled:
            label_editor.select(_next_row(label_editor, slot))
        else:
            label_editor.step(1)
    else:
        say_no_more_rows(label_editor, slot.name)


def say_no_more_rows(label_editor: LabelEditor, name: str) -> None:
    table = label_editor.sheet.tables[name]
    if label_editor.edit(lambda who: {name: table.closed_by(who)}, "check table"):
        label_editor.select(Slot(name))
        label_editor.move_on()


def delete_row(label_editor: LabelEditor) -> None:
    table, slot = label_editor.table, label_editor.slot
    assert table and slot
    row = table.row(slot.row)
    dismissing = replace(label_editor.sheet, dismissed=label_editor.sheet.dismissed | {row.id})
    if row.id in table.proposed:
        label_editor.show_sheet(dismissing)
    else:
        label_editor.sheet = dismissing  # shown with the edit, so that the row is not proposed again
        if not label_editor.edit(lambda _: {slot.name: table.with_row(row.but(cells={}))}, "delete row"):
            return
    label_editor.select(label_editor.slot)

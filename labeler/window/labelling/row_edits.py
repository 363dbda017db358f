"""What Enter, N and Delete do in a table."""

from dataclasses import replace

from labeler.window.labelling.desk import Desk
from schema.sheet import Slot


def accept(desk: Desk) -> None:
    """On a row, checks the whole row. On the table itself, says that these are all its rows."""
    table, slot = desk.table, desk.slot
    assert table and slot
    row = table.row(slot.row)
    if slot.row and not row.cells:
        desk.select(Slot(slot.name))
    elif slot.row:
        if not table.row_is_open(row.id) or desk.edit(
            lambda who: {slot.name: table.with_row_checked(row.id, who)}, "check row"
        ):
            desk.select(_next_row(desk, slot))
    elif (first := _next_row(desk, slot)).row:
        desk.select(first)
    elif table.is_open:
        if desk.edit(lambda who: {slot.name: table.closed_by(who)}, "check table"):
            desk.move_on()
    elif table.label:
        desk.go_on()
    else:
        desk.session.said.emit("Click the first row's values one by one, press G to draw a grid, or N for no rows.")


def _next_row(desk: Desk, slot: Slot) -> Slot:
    table = desk.sheet.tables[slot.name]
    rows = {"", *table.open_rows}
    later = (other for other in desk.sheet.after(slot) if other.row in rows and other.name == slot.name)
    return next((other for other in later if not other.row or table.cell_is_open(other.row, other.column)), slot)


def mark_none(desk: Desk) -> None:
    """On a cell, leaves it empty. On the table, says that it has no more rows than are labelled."""
    table, slot = desk.table, desk.slot
    assert table and slot
    if slot.row and table.row(slot.row).cells:
        was_unlabelled = slot.column in table.row(slot.row).unlabelled
        if not desk.save(slot, lambda _: None, "clear"):
            return
        if was_unlabelled:
            desk.select(_next_row(desk, slot))
        else:
            desk.step(1)
    else:
        say_no_more_rows(desk, slot.name)


def say_no_more_rows(desk: Desk, name: str) -> None:
    table = desk.sheet.tables[name]
    if desk.edit(lambda who: {name: table.closed_by(who)}, "check table"):
        desk.select(Slot(name))
        desk.move_on()


def delete_row(desk: Desk) -> None:
    table, slot = desk.table, desk.slot
    assert table and slot
    row = table.row(slot.row)
    dismissing = replace(desk.sheet, dismissed=desk.sheet.dismissed | {row.id})
    if row.id in table.proposed:
        desk.show_sheet(dismissing)
    else:
        desk.sheet = dismissing  # shown with the edit, so that the row is not proposed again
        if not desk.edit(lambda _: {slot.name: table.with_row(row.but(cells={}))}, "delete row"):
            return
    desk.select(desk.slot)

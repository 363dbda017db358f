"""What choosing a reading does to the current field or cell."""

from labeler.window.labelling import row_edits
from labeler.window.labelling.desk import Desk
from labeler.window.labelling.reading_buttons import ONE_READING
from schema import gestures
from schema.readings import in_words

_ACTION = "choose reading"


def choose(desk: Desk, index: int) -> None:
    """Gives the value that reading, and checks as Enter would: a field, a typed cell, or the row once all is chosen."""
    slot, field, shown = desk.slot, desk.field, desk.shown
    readings = desk.sheet.readings.offered(field, shown) if field else ()
    if not (slot and field and shown and readings):
        desk.session.said.emit(ONE_READING)
        return
    label = gestures.chosen(field, shown, readings[index])
    desk.session.said.emit("")
    is_filling_row = label.origin == "typed" and desk.sheet.next_to_fill(slot)
    if slot.row and not is_filling_row:
        is_saved = desk.save(slot, label.checked_by, _ACTION)
        if is_saved and not desk.asks_for_choice() and desk.moves_on:
            row_edits.accept(desk)
    else:
        is_saved = desk.settle(label, _ACTION)
    if is_saved and shown.checked and label is not shown:
        desk.session.said.emit(f"{field.name} is now {in_words(readings[index])}. Ctrl+Z undoes that.")

"""What choosing a reading does to the current field or cell."""

from labeler.window.editor import row_edits
from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.reading_buttons import ONE_READING
from projects.editing import gestures
from schema.values.readings import in_words

_ACTION = "choose reading"


def choose(label_editor: LabelEditor, index: int) -> None:
    """Gives the value that reading, and checks as Enter would: a field, a typed cell, or the row once all is chosen."""
    slot, field, shown = label_editor.slot, label_editor.field, label_editor.shown
    readings = label_editor.sheet.readings.offered(field, shown) if field else ()
    if not (slot and field and shown and readings):
        label_editor.session.said.emit(ONE_READING)
        return
    label = gestures.chosen(field, shown, readings[index])
    label_editor.session.said.emit("")
    is_filling_row = label.origin == "typed" and label_editor.sheet.next_to_fill(slot)
    if slot.row and not is_filling_row:
        is_saved = label_editor.save(slot, label.checked_by, _ACTION)
        if is_saved and not label_editor.asks_for_choice() and label_editor.moves_on:
            row_edits.accept(label_editor)
    else:
        is_saved = label_editor.settle(label, _ACTION)
    if is_saved and shown.checked and label is not shown:
        label_editor.session.said.emit(f"{field.name} is now {in_words(readings[index])}. Ctrl+Z undoes that.")

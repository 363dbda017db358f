"""What choosing a reading does to the current field or cell."""

from labeler.window.editor import row_edits
from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.looks import slot_title
from labeler.window.editor.reading_buttons import ONE_READING
from projects.editing import gestures
from schema.labels import Label, Slot
from schema.values.readings import in_words

_ACTION = "choose reading"


def choose(editor: LabelEditor, index: int) -> None:
    """Gives the value that reading, and checks as Enter would: a field, a typed cell, or the row once all is chosen."""
    slot, field, shown = editor.slot, editor.field, editor.shown
    if not (slot and field and shown and (readings := editor.labels.readings.offered(field, shown))):
        editor.session.said.emit(ONE_READING)
        return
    label = gestures.chosen(field, shown, readings[index])
    editor.session.said.emit("")
    if _check(editor, slot, label) and shown.checked and label is not shown:
        editor.session.said.emit(f"{slot_title(slot)} is now {in_words(readings[index])}. Ctrl+Z undoes that.")


def _check(editor: LabelEditor, slot: Slot, label: Label) -> bool:
    """Checks the chosen label and goes on. Returns whether it was saved."""
    is_filling_row = label.origin == "typed" and editor.labels.next_to_fill(slot)
    if not slot.row or is_filling_row:
        return editor.check_and_advance(label, _ACTION)
    if not editor.save(slot, label.checked_by, _ACTION):
        return False
    if not editor.asks_for_choice() and editor.moves_on:
        row_edits.accept_row(editor)
    return True

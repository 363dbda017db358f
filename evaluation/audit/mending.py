"""The changes that mend a suspect label."""

from evaluation.audit.ranking import Suspect
from schema import gestures
from schema.compare import says
from schema.fields import Schema
from schema.labels import Changes, Label, Truth
from schema.sheet import Slot


def mended(schema: Schema, suspect: Suspect, text: str | None) -> Label:
    """With the text that a person typed or took from the proposal. None marks it as not printed."""
    old, proposed = suspect.label, suspect.proposed
    if text is None:
        new = Label.absent()
    elif proposed and says(schema, suspect.field, text, Label(value=proposed.value)):
        is_taken = text == proposed.value
        new = gestures.typed(schema, suspect.field, None, text, proposed.places or old.places)
        new = new.but(origin="accepted", source="audit", printed=None) if is_taken else new
    else:
        new = gestures.typed(schema, suspect.field, old, text, old.places)
    return new.but(test=old.test)


def changes(truth: Truth, slot: Slot, label: Label) -> Changes:
    if not slot.row:
        return {slot.name: label}
    table = truth.tables[slot.name]
    rows = (row.but(cells={**row.cells, slot.column: label}) if row.id == slot.row else row for row in table.rows)
    return {slot.name: table.but(rows=tuple(rows))}

"""The changes that mend a suspect label."""

from projects.editing import gestures
from projects.review.audit.evidence.clues import Rival
from projects.review.audit.suspects import Suspect
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.labels import Changes, Label, Slot, Truth
from schema.nesting.tidying import with_cells_replaced
from schema.normalise import AMOUNTS, normalise
from schema.text import unmistakable
from schema.values.compare import matches
from schema.values.stored import label_of, value_of


def mended(schema: Schema, suspect: Suspect, text: str | None) -> Label:
    """Returns the label with the text that a person typed or took from the proposal. None marks it as not printed.

    Text that reads two ways on this document is refused, since a mend is a check.
    """
    schema = schema.in_locale(suspect.locale)
    field = suspect.field
    old = suspect.label
    proposed = suspect.proposed
    if text is None:
        new = Label.absent()
    elif proposed and text == proposed.value:
        places = proposed.places or old.places
        new = label_of(proposed.read, printed=proposed.printed, places=places, origin="accepted", source="audit")
        new = _in_state_of(proposed, new)
    elif rival := _rival_typed(schema, suspect, text):
        new = _in_state_of(rival, gestures.typed(schema, field, None, text, rival.places or old.places))
    else:
        new = gestures.typed(schema, field, old, text, old.places)
    if new.two_ways:
        raise Refusal(f"“{new.value}” can be read in two ways. Type {' or '.join(_ways_to_type(field, new))}.")
    return new.but(test=old.test)


def _rival_typed(schema: Schema, suspect: Suspect, text: str) -> Rival | None:
    """Returns the rival that a person typed, whose box the label then takes."""
    typed = normalise(schema, suspect.field, text)
    return next((rival for rival in suspect.rivals if matches(typed, rival.read)), None)


def _in_state_of(rival: Rival, label: Label) -> Label:
    return label.but(state="inferred", printed=None) if rival.is_inferred and label.value else label


def _ways_to_type(field: FieldDef, label: Label) -> list[str]:
    ways = [each.text for each in value_of(field, label).readings]
    return [unmistakable(way) for way in ways] if field.kind in AMOUNTS else ways


def changes(schema: Schema, truth: Truth, slot: Slot, label: Label) -> Changes:
    """Returns the changes that put a label in a slot."""
    if not slot.row:
        return {slot.name: label}
    table = schema.table(slot.name)
    return {slot.name: with_cells_replaced(table, truth.tables[slot.name], slot.column, {slot.row: label})}

"""A label's accepted values: what a reader may give instead of its value."""

from collections.abc import Iterable

from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.normalise import normalise, own_rules
from schema.text import unmistakable
from schema.values.compare import matches
from schema.values.stored import accepted_value, value_of


def stored_accepted(schema: Schema, field: FieldDef, label: Label, text: str, *, number: bool = False) -> str:
    """Returns a text as the label would store it among its accepted values. The schema is in the document's locale."""
    value, own = normalise(schema, field, text, number=number), value_of(field, label)
    if not value.text:
        raise Refusal("An accepted value can't be empty.")
    if value.ambiguous:
        raise Refusal(f"{value.note} Type the one that is meant, or set the document's locale.")
    known = [own, *(accepted_value(own_rules(field), each, own) for each in label.also)]
    if same := next((each for each in known if matches(each, value)), None):
        raise Refusal(f"That is the same as “{same.text}”, so it is already accepted.")
    return f"{unmistakable(value.text)} {value.unit}" if value.unit not in ("", own.unit) else value.text


def with_accepted(label: Label, also: Iterable[str], who: str) -> Label:
    """Returns the label with just these accepted values.

    Like any change, that clears others' checks. A label that was checked stays so, on this person's word.
    """
    changed = label.but(also=tuple(also))
    if changed == label:
        return label
    changed = changed.but(checks=tuple(check for check in label.checks if check.by == who))
    return changed.checked_by(who, place=False) if label.checked else changed

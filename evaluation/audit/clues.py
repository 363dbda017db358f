"""What the audit looks at, and what it finds."""

from collections.abc import Iterator
from typing import NamedTuple

from schema.fields import FieldDef, Schema
from schema.labels import Label, Place, Truth
from schema.sheet import Slot
from schema.stored import value_of

ABSENT = ""
"""The key of a label or an answer that has no value."""
_LONGEST_QUOTE = 90


class Subject(NamedTuple):
    """One label: a field, an added test or a table's cell."""

    document_id: int
    slot: Slot
    field: FieldDef
    label: Label
    key: str


class Rival(NamedTuple):
    """Another value that the label might have."""

    value: str
    key: str
    places: tuple[Place, ...] = ()


class Clue(NamedTuple):
    weight: float
    """Roughly the logarithm of how much likelier it makes an error. Below 0, it speaks for the label."""
    reason: str = ""
    rival: Rival | None = None
    """What it speaks for, or with a weight below 0, rules out."""


Spot = tuple[int, Slot]
Clues = Iterator[tuple[Spot, Clue]]


def spot_of(subject: Subject) -> Spot:
    return subject.document_id, subject.slot


def subjects(schema: Schema, document_id: int, truth: Truth) -> list[Subject]:
    labels = [(Slot(field.name), field, truth.fields.get(field.name)) for field in truth.field_defs(schema)]
    for table in schema.tables:
        for row in truth.tables[table.name].rows if table.name in truth.tables else ():
            labels += [(Slot(table.name, row.id, each.name), each, row.cells.get(each.name)) for each in table.columns]
    return [
        Subject(document_id, slot, field, label, value_of(field, label).key) for slot, field, label in labels if label
    ]


def label_at(truth: Truth, slot: Slot) -> Label | None:
    if not slot.row:
        return truth.fields.get(slot.name)
    rows = truth.tables[slot.name].rows if slot.name in truth.tables else ()
    return next((row.cells.get(slot.column) for row in rows if row.id == slot.row), None)


def quoted(text: str) -> str:
    return f"“{text[:_LONGEST_QUOTE]}…”" if len(text) > _LONGEST_QUOTE else f"“{text}”"

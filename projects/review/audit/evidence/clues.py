"""What the audit looks at, and what it finds."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple, TypeVar

from schema.fields import FieldDef, Schema
from schema.labels import Label, Place, Slot, Truth
from schema.nesting.titles import title_of
from schema.normalise import BY_CONVENTION, Value, units
from schema.values.compare import matches
from schema.values.stored import value_of

T = TypeVar("T")
_LONGEST_QUOTE = 90
_WHOLE_DATE = re.compile(r"\d{4}-\d\d-\d\d")

Peers = tuple[str | None, str, str]
"""A class, a field or table, and a column."""


class AuditedLabel(NamedTuple):
    """One label: a field, an extra field or a table's cell."""

    document_id: int
    slot: Slot
    field: FieldDef
    stored: str
    """The label's JSON. Few are looked at whole, and parsing them all would double a second audit's time."""
    text: str | None
    """The label's `value`."""
    value: Value
    size: float | None
    """A date's day number or an amount's logarithm, by which values are near or far."""
    peers: Peers
    """What it shares with the labels that show what is usual for it: those of its column in its class."""

    @property
    def label(self) -> Label:
        return _parsed(self.stored)

    @property
    def column(self) -> tuple[str, str]:
        """What it shares with the same field, or the same column of a table, in every document."""
        return self.peers[1:]

    @property
    def is_absent(self) -> bool:
        return self.text is None

    def rival(self, read: Value, places: tuple[Place, ...] = (), printed: str | None = None) -> "Rival":
        """Returns another value for this label, shown with its unit if that is not the label's."""
        shown = read.text if read.ambiguous or units.agree(read.unit, self.value.unit) else f"{read.text} {read.unit}"
        return Rival(shown, read, places, printed if read.unit else None)


class Rival(NamedTuple):
    """Another value that the label might have."""

    value: str
    """As it is shown."""
    read: Value
    places: tuple[Place, ...] = ()
    printed: str | None = None
    """Kept where it holds a unit, which a label has nowhere else."""
    is_inferred: bool = False
    """Its places hold what it follows from."""


class Doubt(Enum):
    """What right labels may show too. A clue with one of these counts by how rare that is for its field."""

    NOWHERE = auto()
    OTHER_VALUE = auto()
    OTHER_DIGIT = auto()
    OTHER_WORDS = auto()
    OTHER_CAPTION = auto()
    WEAK_SLIP = auto()
    OUTLIER = auto()
    SUM_FAILS = auto()


class Clue(NamedTuple):
    weight: float
    """Roughly the logarithm of how much likelier it makes an error. Below 0, it speaks for the label."""
    reason: str = ""
    rival: Rival | None = None
    """What it speaks for, or with a weight below 0, rules out."""
    doubt: Doubt | None = None
    is_second_look: bool = False
    """Its rival doesn't rest on our own reading of the page."""
    titled: str = ""
    """The reason as the window gives it, if it names fields."""
    is_own_guess: bool = False
    """It is only what our own rules make of the page, which the labeller was probably offered too."""

    def naming_fields(self, reason: Callable[[Callable[[str], str]], str]) -> "Clue":
        """Returns it with a reason that names fields. `reason` is given what to call a field of some name."""
        return self._replace(reason=reason(str), titled=reason(title_of))


Clues = Iterator[tuple[Slot, Clue]]


def audited_labels(schema: Schema, document_id: int, truth: Truth) -> list[AuditedLabel]:
    """Returns a document's labels in the schema's order: the fields, then each table's cells.

    The class is not among them, as no printed value bears it out or contradicts it.
    """
    class_name = truth.class_name(schema)
    schema = truth.own_schema(schema)
    fields = (field for field in truth.field_defs(schema) if field.name != schema.class_field)
    labels = [(Slot(field.name), field, truth.fields.get(field.name)) for field in fields]
    for table in schema.tables:
        for row in truth.rows(table.name):
            labels += [(Slot(table.name, row.id, each.name), each, row.cells.get(each.name)) for each in table.columns]
    return [_audited(document_id, class_name, slot, field, label) for slot, field, label in labels if label]


def _audited(document_id: int, class_name: str | None, slot: Slot, field: FieldDef, label: Label) -> AuditedLabel:
    value, peers = value_of(field, label), (class_name, slot.name, slot.column)
    return AuditedLabel(document_id, slot, field, label.to_json(), label.value, value, _size(field, value), peers)


def _size(field: FieldDef, value: Value) -> float | None:
    if value.ambiguous or field.kind not in BY_CONVENTION:
        return None
    if field.kind == "date":
        is_whole = value.fits and _WHOLE_DATE.fullmatch(value.text)
        return date.fromisoformat(value.text).toordinal() if is_whole else None
    number = value.number
    return math.log(abs(number)) if number else None


@lru_cache(maxsize=256)
def _parsed(stored: str) -> Label:
    return Label.model_validate_json(stored)


def label_at(truth: Truth, slot: Slot) -> Label | None:
    if not slot.row:
        return truth.fields.get(slot.name)
    return next((row.cells.get(slot.column) for row in truth.rows(slot.name) if row.id == slot.row), None)


def by_value(items: Iterable[T], value: Callable[[T], Value]) -> list[list[T]]:
    """Returns groups in which all are surely the same value, in the order of their first members."""
    groups: list[list[T]] = []
    for item in items:
        group = next((each for each in groups if all(matches(value(item), value(member)) for member in each)), None)
        if group is None:
            groups.append([item])
        else:
            group.append(item)
    return groups


def rivals_of(clues: Iterable[Clue]) -> list[Rival]:
    """Returns each value that the clues name, once."""
    return [group[-1] for group in by_value((clue.rival for clue in clues if clue.rival), lambda rival: rival.read)]


def shares_of_blame(subjects: Sequence[AuditedLabel], so_far: Mapping[Slot, list[Clue]]) -> list[float]:
    """Returns how much of a clue against them all falls on each. One that is suspect already clears the others."""
    odds = [math.exp(max(0.0, sum(clue.weight for clue in so_far.get(each.slot, ())))) for each in subjects]
    return [math.sqrt(each / sum(odds)) for each in odds]


def quoted(text: str) -> str:
    return f"“{text[:_LONGEST_QUOTE]}…”" if len(text) > _LONGEST_QUOTE else f"“{text}”"

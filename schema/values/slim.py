"""Labels and answers with only the members that scoring reads, under their models' names for them.

They are parsed from the store's own JSON, which was checked on its way in. Scoring takes these or the models alike.
"""

from dataclasses import dataclass, field
from functools import cache

from pydantic import TypeAdapter

from schema.answers import Answer, Reading
from schema.labels import Label, Row, Truth


@dataclass(slots=True)
class SlimPlace:
    page: int
    box: tuple[float, ...]


@dataclass(slots=True)
class SlimLabel:
    value: str | None = None
    printed: str | None = None
    two_ways: bool = False
    also: tuple[str, ...] = ()
    reason: str | None = None
    places: tuple[SlimPlace, ...] = ()


@dataclass(slots=True)
class SlimRow:
    cells: dict[str, SlimLabel] = field(default_factory=dict)
    unlabelled: tuple[str, ...] = ()
    starts: tuple[str, ...] = ()


@dataclass(slots=True)
class SlimTable:
    rows: tuple[SlimRow, ...] = ()


@dataclass(slots=True)
class SlimTruth:
    fields: dict[str, SlimLabel]
    tables: dict[str, SlimTable]


@dataclass(slots=True)
class SlimAnswer:
    value: str | None = None
    number: bool = False
    wrong_shape: bool = False
    starts: tuple[str, ...] = ()
    places: tuple[SlimPlace, ...] = ()


@dataclass(slots=True)
class SlimReading:
    fields: dict[str, SlimAnswer] = field(default_factory=dict)
    tables: dict[str, tuple[dict[str, SlimAnswer], ...]] = field(default_factory=dict)


AnyLabel = Label | SlimLabel
AnyRow = Row | SlimRow
AnyTruth = Truth | SlimTruth
AnyAnswer = Answer | SlimAnswer
AnyReading = Reading | SlimReading

_adapter = cache(TypeAdapter)


def slim_truth(text: str) -> SlimTruth:
    return _adapter(SlimTruth).validate_json(text)


def slim_reading(text: str) -> SlimReading:
    return _adapter(SlimReading).validate_json(text)

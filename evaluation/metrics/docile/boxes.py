"""A document's labels and answers as DocILE sees them: two lists of typed boxes for each task."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from projects.formats.docile.boxes import item_numbers, printing_boxes
from schema.answers import Answer, Reading
from schema.fields import Schema
from schema.labels import Label, Place, Slot, Truth

Task = Literal["kile", "lir"]
LeftOut = Literal["unchecked", "place_unchecked", "no_place", "not_asked", "unlabelled_cell"]
TASKS: tuple[Task, ...] = ("kile", "lir")


class Boxed(NamedTuple):
    """One label or one prediction."""

    type: str
    place: Place | None
    """None for an answer that came without a box. It fits nothing."""
    text: str | None
    slot: Slot
    item: int = 0
    score: float = 0.0
    ap_only: bool = False


class Lists(NamedTuple):
    labels: list[Boxed]
    predictions: list[Boxed]


def boxes_of(schema: Schema, truth: Truth, reading: Reading, left_out: Counter[LeftOut]) -> dict[Task, Lists]:
    """A label that can't be used is counted in `left_out`, and takes the answers for its field or table with it."""
    usable = set()
    for name, entry in truth.entries.items():
        labels = [entry] if isinstance(entry, Label) else [cell for row in entry.rows for cell in row.cells.values()]
        if flaw := next(filter(None, map(_flaw, labels)), None) if entry.checked else "unchecked":
            left_out[flaw] += 1
        else:
            usable.add(name)
            if cells := 0 if isinstance(entry, Label) else sum(len(row.unlabelled) for row in entry.rows):
                left_out["unlabelled_cell"] += cells
    known = {*schema.names, *truth.entries}
    return {"kile": _fields(truth, reading, usable, known), "lir": _cells(schema, truth, reading, usable)}


def _flaw(label: Label) -> LeftOut | None:
    if label.value is None or label.place_checked:
        return None
    return "place_unchecked" if label.places else "no_place"


def _fields(truth: Truth, reading: Reading, usable: set[str], known: set[str]) -> Lists:
    labels = [
        each for name, label in truth.fields.items() if name in usable for each in _labelled(name, label, Slot(name), 0)
    ]
    # The official scorer counts a prediction of a type that doesn't exist as false.
    has_truth = not usable.isdisjoint(truth.fields)
    listed = [
        each
        for name, answer in reading.fields.items()
        if name in usable or (has_truth and answer.mentions and name not in known)
        for each in _predicted(name, answer, Slot(name), 0)
    ]
    return Lists(labels, _in_order(listed))


def _cells(schema: Schema, truth: Truth, reading: Reading, usable: set[str]) -> Lists:
    labels: list[Boxed] = []
    listed: list[tuple[int, Boxed]] = []
    tables = [table for table in schema.tables if table.name in usable]
    rows = [(table.name, row) for table in tables for row in truth.tables[table.name].rows]
    # Boxes are matched before rows are, so a column that is unlabelled in any row is left out of the table.
    unlabelled = {table.name: truth.tables[table.name].unlabelled for table in tables}
    prefixes = {table.name: f"{table.name}." if len(schema.tables) > 1 else "" for table in tables}
    for item, (name, row) in zip(item_numbers([row for _, row in rows]), rows, strict=True):
        for column, cell in row.cells.items():
            if column not in unlabelled[name]:
                labels += _labelled(prefixes[name] + column, cell, Slot(name, row.id, column), item)
    answered: Iterator[tuple[str, Mapping[str, Answer]]] = (
        (table.name, row) for table in tables for row in reading.tables.get(table.name, ())
    )
    columns = {table.name: {column.name for column in table.columns} for table in tables}
    for item, (name, answers) in enumerate(answered):
        for column, answer in answers.items():
            if column not in unlabelled[name] and (answer.mentions or column in columns[name]):
                listed += _predicted(prefixes[name] + column, answer, Slot(name), item)
    return Lists(labels, _in_order(listed))


def _labelled(type: str, label: Label, slot: Slot, item: int) -> Iterator[Boxed]:
    for place in printing_boxes(label.places) if label.value is not None else ():
        yield Boxed(type, place, (label.printed or label.value) if place.text is None else place.text, slot, item)


def _predicted(type: str, answer: Answer, slot: Slot, item: int) -> Iterator[tuple[int, Boxed]]:
    """Each with its position in the reader's list."""
    for each in answer.mentions:
        own = item if each.item is None else each.item
        yield each.position, Boxed(type, each.place, each.text, slot, own, each.score or 0.0, each.ap_only)
    if not answer.mentions and answer.value and answer.value.strip():
        places: list[Place | None] = [*printing_boxes(answer.places)]
        for place in places or [None]:
            yield 0, Boxed(type, place, answer.value, slot, item, answer.confidence or 0.0)


def _in_order(listed: list[tuple[int, Boxed]]) -> list[Boxed]:
    return [boxed for _, boxed in sorted(listed, key=lambda each: each[0])]

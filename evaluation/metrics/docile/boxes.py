"""A document's labels and answers as DocILE sees them: two lists of typed boxes for each task."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from projects.formats.docile.boxes import item_numbers, printing_boxes
from schema.answers import Answer, Reading
from schema.fields import Schema
from schema.labels import Entry, Label, Place, Slot, Truth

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
    """Returns each task's labels and predictions.

    A label that can't be used is counted in `left_out`, and takes the answers for its field or table with it.
    """
    usable = set()
    for name, entry in truth.entries.items():
        if flaw := _flaw(entry):
            left_out[flaw] += 1
            continue
        usable.add(name)
        if unlabelled := sum(len(row.unlabelled) for row in truth.rows(name)):
            left_out["unlabelled_cell"] += unlabelled
    known = {*schema.names, *truth.entries}
    return {"kile": _fields(truth, reading, usable, known), "lir": _cells(schema, truth, reading, usable)}


def _flaw(entry: Entry) -> LeftOut | None:
    """Returns why a field's or a table's label can't be used, if it can't."""
    if not entry.checked:
        return "unchecked"
    labels = [entry] if isinstance(entry, Label) else [cell for row in entry.rows for cell in row.cells.values()]
    for label in labels:
        if label.value is not None and not label.place_checked:
            return "place_unchecked" if label.places else "no_place"
    return None


def _fields(truth: Truth, reading: Reading, usable: set[str], known: set[str]) -> Lists:
    labels: list[Boxed] = []
    for name, label in truth.fields.items():
        if name in usable:
            labels += _labelled(name, label, Slot(name), 0)
    has_truth = not usable.isdisjoint(truth.fields)
    listed: list[tuple[int, Boxed]] = []
    for name, answer in reading.fields.items():
        # The official scorer counts a prediction of a type that doesn't exist as false.
        if name in usable or (has_truth and answer.mentions and name not in known):
            listed += _predicted(name, answer, Slot(name), 0)
    return Lists(labels, _in_order(listed))


class _UsableTable(NamedTuple):
    name: str
    columns: set[str]
    unlabelled: set[str]
    """Boxes are matched before rows are, so a column that is unlabelled in any row is left out of the table."""
    prefix: str
    """What stands before a column's name in its type."""


def _cells(schema: Schema, truth: Truth, reading: Reading, usable: set[str]) -> Lists:
    tables = [
        _UsableTable(
            table.name,
            columns={column.name for column in table.columns},
            unlabelled=truth.tables[table.name].unlabelled,
            prefix=f"{table.name}." if len(schema.tables) > 1 else "",
        )
        for table in schema.tables
        if table.name in usable
    ]
    return Lists(list(_labelled_cells(tables, truth)), _in_order(list(_predicted_cells(tables, reading))))


def _labelled_cells(tables: list[_UsableTable], truth: Truth) -> Iterator[Boxed]:
    rows = [(table, row) for table in tables for row in truth.rows(table.name)]
    for item, (table, row) in zip(item_numbers([row for _, row in rows]), rows, strict=True):
        for column, cell in row.cells.items():
            if column not in table.unlabelled:
                yield from _labelled(table.prefix + column, cell, Slot(table.name, row.id, column), item)


def _predicted_cells(tables: list[_UsableTable], reading: Reading) -> Iterator[tuple[int, Boxed]]:
    rows = [(table, row) for table in tables for row in reading.tables.get(table.name, ())]
    for item, (table, row) in enumerate(rows):
        for column, answer in row.items():
            if column not in table.unlabelled and (answer.mentions or column in table.columns):
                yield from _predicted(table.prefix + column, answer, Slot(table.name), item)


def _labelled(type: str, label: Label, slot: Slot, item: int) -> Iterator[Boxed]:
    if label.value is None:
        return
    for place in printing_boxes(label.places):
        yield Boxed(type, place, (label.printed or label.value) if place.text is None else place.text, slot, item)


def _predicted(type: str, answer: Answer, slot: Slot, item: int) -> Iterator[tuple[int, Boxed]]:
    """Yields an answer's predictions, each with its position in the reader's list."""
    for each in answer.mentions:
        own = item if each.item is None else each.item
        yield each.position, Boxed(type, each.place, each.text, slot, own, each.score or 0.0, each.ap_only)
    if not answer.mentions and answer.value and answer.value.strip():
        places: list[Place | None] = [*printing_boxes(answer.places)]
        for place in places or [None]:
            yield 0, Boxed(type, place, answer.value, slot, item, answer.confidence or 0.0)


def _in_order(listed: list[tuple[int, Boxed]]) -> list[Boxed]:
    return [boxed for _, boxed in sorted(listed, key=lambda each: each[0])]

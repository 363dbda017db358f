"""Whether two people's labels say the same, in value and in place."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Entry, Label, Place, Row, TableLabel
from schema.stored import value_of

SAME_PLACE = 0.5
"""The least overlap of two boxes, as their intersection over their union."""


class Likeness(NamedTuple):
    value: bool
    place: bool | None = None
    """None unless both have a place."""

    @property
    def agrees(self) -> bool:
        return self.value and self.place is not False


def likeness(schema: Schema, name: str, a: Entry | None, b: Entry | None) -> Likeness:
    """Values are compared as scoring does, so the reason for an absence doesn't matter. A table is one label."""
    if isinstance(a, Label) and isinstance(b, Label):
        field = schema.field(name) or FieldDef(name=name, kind=a.test.kind if a.test else "text")
        return Likeness(_key(schema, field, a) == _key(schema, field, b), _same_place(a.places, b.places))
    if isinstance(a, TableLabel) and isinstance(b, TableLabel):
        places = [
            _same_place(one.cells[column].places, other.cells[column].places)
            for one, other in _paired_rows(schema, name, a, b)
            for column in one.cells.keys() & other.cells.keys()
        ]
        compared = [each for each in places if each is not None]
        same_rows = sorted(_row_keys(schema, name, a)) == sorted(_row_keys(schema, name, b))
        return Likeness(same_rows, all(compared) if compared else None)
    return Likeness(a is None and b is None)


def differing_cells(schema: Schema, name: str, table: TableLabel, other: TableLabel) -> set[tuple[str, str]]:
    """The row's id and the column of each cell of `table` that `other` has otherwise, or not at all."""
    partners = {row.id: partner for row, partner in _paired_rows(schema, name, table, other)}
    differing = set()
    for row in table.rows:
        for column in _columns(schema, name):
            own, partner = row.cells.get(column.name), partners.get(row.id)
            theirs = partner.cells.get(column.name) if partner else None
            if _key(schema, column, own) != _key(schema, column, theirs) or (
                own and theirs and _same_place(own.places, theirs.places) is False
            ):
                differing.add((row.id, column.name))
    return differing


def _key(schema: Schema, field: FieldDef, label: Label | None) -> str:
    return f"={value_of(field, label).key}" if label and label.value else ""


def _columns(schema: Schema, name: str) -> tuple[FieldDef, ...]:
    return table.columns if (table := schema.table(name)) else ()


def _row_keys(schema: Schema, name: str, table: TableLabel) -> list[tuple[str, ...]]:
    columns = _columns(schema, name)
    return [tuple(_key(schema, column, row.cells.get(column.name)) for column in columns) for row in table.rows]


def _paired_rows(schema: Schema, name: str, a: TableLabel, b: TableLabel) -> Iterator[tuple[Row, Row]]:
    matcher = SequenceMatcher(None, _row_keys(schema, name, a), _row_keys(schema, name, b), autojunk=False)
    for _, a_start, a_end, b_start, b_end in matcher.get_opcodes():
        yield from zip(a.rows[a_start:a_end], b.rows[b_start:b_end], strict=False)


def _same_place(a: Sequence[Place], b: Sequence[Place]) -> bool | None:
    """One printing in common is enough, since a person need not box them all."""
    if not (a and b):
        return None
    return any(
        page == other_page and box.iou(other) >= SAME_PLACE
        for page, box in _printings(a)
        for other_page, other in _printings(b)
    )


def _printings(places: Sequence[Place]) -> list[tuple[int, Box]]:
    ordered = sorted((place.page, place.printing, place.box) for place in places)
    return [(key[0], Box.union([each[2] for each in group])) for key, group in groupby(ordered, lambda each: each[:2])]

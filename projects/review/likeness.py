"""Whether two people's labels say the same, in value and in place."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Entry, Label, Place, Row, TableLabel
from schema.normalise import Value
from schema.values.compare import labels_match, matches
from schema.values.stored import value_of

SAME_PLACE = 0.5
"""The least overlap of two boxes, as their intersection over their union."""


class Likeness(NamedTuple):
    value: bool
    place: bool | None = None
    """None unless both have a place."""

    @property
    def agrees(self) -> bool:
        return self.value and self.place is not False


class _Row(NamedTuple):
    number: int
    row: Row
    values: tuple[Value, ...]
    """One for each column."""
    labelled: tuple[bool, ...]


_Pair = tuple[_Row, _Row]


def likeness(schema: Schema, name: str, a: Entry | None, b: Entry | None) -> Likeness:
    """Values are compared as scoring does, so the reason for an absence doesn't matter. A table is one label."""
    if isinstance(a, Label) and isinstance(b, Label):
        field = schema.field(name) or FieldDef(name=name, kind=a.test.kind if a.test else "text")
        return Likeness(labels_match(field, a, b), _same_place(a.places, b.places))
    if isinstance(a, TableLabel) and isinstance(b, TableLabel):
        pairs = _paired_rows(schema, name, a, b)
        compared = [each for pair in pairs for each in _same_places(*pair)]
        same_rows = len(a.rows) == len(b.rows) == len(pairs) and all(all(_same_values(*pair)) for pair in pairs)
        return Likeness(same_rows, all(compared) if compared else None)
    return Likeness(a is None and b is None)


def differing_cells(schema: Schema, name: str, table: TableLabel, other: TableLabel) -> set[tuple[str, str]]:
    """The row's id and the column of each cell of `table` that `other` has otherwise, or not at all."""
    partners = {own.row.id: partner.row for own, partner in _paired_rows(schema, name, table, other)}
    differing = set()
    for row in table.rows:
        for column in _columns(schema, name):
            own, partner = row.cells.get(column.name), partners.get(row.id)
            if column.name in row.unlabelled or (partner and column.name in partner.unlabelled):
                continue
            theirs = partner.cells.get(column.name) if partner else None
            if not matches(value_of(column, own), value_of(column, theirs)) or (
                own and theirs and _same_place(own.places, theirs.places) is False
            ):
                differing.add((row.id, column.name))
    return differing


def _columns(schema: Schema, name: str) -> tuple[FieldDef, ...]:
    return table.columns if (table := schema.table(name)) else ()


def _paired_rows(schema: Schema, name: str, a: TableLabel, b: TableLabel) -> list[_Pair]:
    """Rows that say the same, in any order, and then the rest by the cells that they share."""
    alike: dict[tuple[str, ...], tuple[list[_Row], list[_Row]]] = defaultdict(lambda: ([], []))
    columns = _columns(schema, name)
    for side, table in enumerate((a, b)):
        for number, row in enumerate(table.rows):
            values = tuple(value_of(column, row.cells.get(column.name)) for column in columns)
            labelled = tuple(column.name not in row.unlabelled for column in columns)
            alike[tuple(value.key for value in values)][side].append(_Row(number, row, values, labelled))
    pairs = [pair for ours, theirs in alike.values() for pair in _best_pairs(ours, theirs)]
    paired = {id(row) for pair in pairs for row in pair}
    ours, theirs = (
        [row for group in alike.values() for row in group[side] if id(row) not in paired] for side in (0, 1)
    )
    return pairs + _best_pairs(ours, theirs)


def _best_pairs(ours: list[_Row], theirs: list[_Row]) -> list[_Pair]:
    """By the same values first, then by the same places, then by their order."""
    if len(ours) * len(theirs) <= 1:
        return list(zip(ours, theirs, strict=False))
    from scipy.optimize import linear_sum_assignment

    def weight(one: _Row, other: _Row) -> float:
        same = _same_values(one, other)
        nearness = sum(_same_places(one, other)) + 1 / (2 + abs(one.number - other.number))
        return all(same) * len(same) + sum(same) + nearness / ((len(one.row.cells) + 1) * len(ours))

    chosen = linear_sum_assignment([[weight(one, other) for other in theirs] for one in ours], maximize=True)
    return [(ours[one], theirs[other]) for one, other in zip(*chosen, strict=True)]


def _same_values(one: _Row, other: _Row) -> list[bool]:
    """For each column. One that either side has yet to label is no disagreement."""
    cells = zip(one.values, other.values, one.labelled, other.labelled, strict=True)
    return [matches(ours, theirs) or not (is_ours and is_theirs) for ours, theirs, is_ours, is_theirs in cells]


def _same_places(one: _Row, other: _Row) -> list[bool]:
    """For each cell that has a place in both."""
    ours, theirs = one.row.cells, other.row.cells
    compared = (_same_place(ours[column].places, theirs[column].places) for column in ours.keys() & theirs.keys())
    return [each for each in compared if each is not None]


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

"""Whether two people's labels say the same, in value and in place."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from projects.teams.versions.labels import extra_field, outlines
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Entry, Label, Place, Row, TableLabel
from schema.nesting.numbering import NumberedItem, NumberedRows
from schema.normalise import Value
from schema.values.compare import labels_match, matches
from schema.values.stored import value_of


class Likeness(NamedTuple):
    value: bool
    place: bool | None = None
    """None unless both have a place."""

    @property
    def agrees(self) -> bool:
        return self.value and self.place is not False


class _Row(NamedTuple):
    """A row or, in an outline, one item with just its own cells."""

    number: int
    row: Row
    values: tuple[Value, ...]
    """One for each column. An item also has those of the items that it lies in."""
    labelled: tuple[bool, ...]
    parent: int | None = None
    turn: int | None = None
    """Its number in its list, if the order counts there."""


_Pair = tuple[_Row, _Row]


def likeness(schema: Schema, name: str, a: Entry | None, b: Entry | None) -> Likeness:
    """Compares two labels as scoring does, so the reason for an absence doesn't matter. A table is one label."""
    if isinstance(a, Label) and isinstance(b, Label):
        field = schema.field(name) or extra_field(name, a)
        return Likeness(labels_match(field, a, b), _same_place(a.places, b.places))
    if isinstance(a, TableLabel) and isinstance(b, TableLabel):
        table = schema.table(name)
        return _table_likeness(table, a, b) if table else Likeness(len(a.rows) == len(b.rows))
    return Likeness(a is None and b is None)


def _table_likeness(table: TableDef, a: TableLabel, b: TableLabel) -> Likeness:
    ours, theirs = _rows_of(table, a), _rows_of(table, b)
    pairs = _paired_rows(ours, theirs)
    same_rows = len(ours) == len(theirs) == len(pairs) and all(all(_same_values(*pair)) for pair in pairs)
    compared = [is_same for pair in pairs for is_same in _same_places(*pair)]
    return Likeness(same_rows and not _misplaced(pairs), all(compared) if compared else None)


def differing_cells(schema: Schema, name: str, table: TableLabel, other: TableLabel) -> set[tuple[str, str]]:
    """Returns the row's id and the column of each cell of `table` that `other` has otherwise, or not at all."""
    definition = schema.table(name)
    if definition is None:
        return set()
    ours = _rows_of(definition, table)
    pairs = _paired_rows(ours, _rows_of(definition, other))
    misplaced = _misplaced(pairs)
    partners = {own.number: partner.row for own, partner in pairs if own.number not in misplaced}
    no_row = Row(cells={})
    differing = set()
    for own in ours:
        partner = partners.get(own.number, no_row)
        differing |= {(own.row.id, each.name) for each in definition.columns if _cells_differ(each, own.row, partner)}
    return differing


def _misplaced(pairs: list[_Pair]) -> set[int]:
    """Returns the numbers of the rows whose partner lies under another parent, or has another turn."""
    partners: dict[int | None, int | None] = {own.number: partner.number for own, partner in pairs}
    return {own.number for own, other in pairs if (partners.get(own.parent), own.turn) != (other.parent, other.turn)}


def _cells_differ(column: FieldDef, row: Row, partner: Row) -> bool:
    if column.name in row.unlabelled or column.name in partner.unlabelled:
        return False
    own, theirs = row.cells.get(column.name), partner.cells.get(column.name)
    if not matches(value_of(column, own), value_of(column, theirs)):
        return True
    return own is not None and theirs is not None and _same_place(own.places, theirs.places) is False


def _rows_of(table: TableDef, label: TableLabel) -> list[_Row]:
    if table.lists or table.ordered:
        return _items_of(table, label.rows)
    return [_compared(table, number, row, row.cells) for number, row in enumerate(label.rows)]


def _compared(table: TableDef, number: int, row: Row, cells: dict[str, Label]) -> _Row:
    values = tuple(value_of(column, cells.get(column.name)) for column in table.columns)
    return _Row(number, row, values, tuple(column.name not in row.unlabelled for column in table.columns))


def _items_of(table: TableDef, rows: Sequence[Row]) -> list[_Row]:
    def own_cells(item: NumberedItem) -> dict[str, Label]:
        cells = rows[item.row].cells
        return {each.name: cells[each.name] for each in table.columns_within(item.list_name) if each.name in cells}

    items: dict[NumberedItem, _Row] = {}
    for item in (each for top in NumberedRows(table, rows).items for each in top.family()):
        cells = {name: cell for each in item.lineage() for name, cell in own_cells(each).items()}
        own = _compared(table, len(items), rows[item.row].but(cells=own_cells(item)), cells)
        turn = item.numbers[-1] if table.list_named(item.list_name).ordered else None
        items[item] = own._replace(parent=items[item.parent].number if item.parent else None, turn=turn)
    return list(items.values())


def _paired_rows(a: list[_Row], b: list[_Row]) -> list[_Pair]:
    """Pairs the rows that say the same, in any order, and then the rest by the cells that they share.

    This is not the merge's pairing, which follows a row through edits by its id and leaves a new row unpaired.
    """
    ours, theirs = _by_values(a), _by_values(b)
    keys = list(ours | theirs)
    pairs = []
    for key in keys:
        pairs += _best_pairs(ours[key], theirs[key])
    taken = {id(row) for pair in pairs for row in pair}

    def unpaired(groups: dict[tuple[str, ...], list[_Row]]) -> list[_Row]:
        return [row for key in keys for row in groups[key] if id(row) not in taken]

    return pairs + _best_pairs(unpaired(ours), unpaired(theirs))


def _by_values(rows: list[_Row]) -> dict[tuple[str, ...], list[_Row]]:
    groups: dict[tuple[str, ...], list[_Row]] = defaultdict(list)
    for row in rows:
        groups[tuple(value.key for value in row.values)].append(row)
    return groups


def _best_pairs(ours: list[_Row], theirs: list[_Row]) -> list[_Pair]:
    """Pairs rows by the same values first, then by the same places, then by their order."""
    if len(ours) * len(theirs) <= 1:
        return list(zip(ours, theirs, strict=False))
    from scipy.optimize import linear_sum_assignment

    def weight(one: _Row, other: _Row) -> float:
        same = _same_values(one, other)
        nearness = sum(_same_places(one, other)) + 1 / (2 + abs(one.number - other.number))
        bonus = len(same) if all(same) else 0
        return bonus + sum(same) + nearness / ((len(one.row.cells) + 1) * len(ours))

    chosen = linear_sum_assignment([[weight(one, other) for other in theirs] for one in ours], maximize=True)
    return [(ours[one], theirs[other]) for one, other in zip(*chosen, strict=True)]


def _same_values(one: _Row, other: _Row) -> list[bool]:
    """Tells for each column whether the values match. One that either side has yet to label is no disagreement."""
    cells = zip(one.values, other.values, one.labelled, other.labelled, strict=True)
    return [matches(ours, theirs) or not (is_ours and is_theirs) for ours, theirs, is_ours, is_theirs in cells]


def _same_places(one: _Row, other: _Row) -> list[bool]:
    """Tells for each cell that has a place in both whether it is the same."""
    ours, theirs = one.row.cells, other.row.cells
    compared = (_same_place(ours[column].places, theirs[column].places) for column in ours.keys() & theirs.keys())
    return [each for each in compared if each is not None]


def _same_place(a: Sequence[Place], b: Sequence[Place]) -> bool | None:
    """Whether they have a printing in common, since a person need not box them all. None unless both have a place."""
    if not (a and b):
        return None
    return any(one.is_same_place(other) for one, other in product(outlines(a), outlines(b)))

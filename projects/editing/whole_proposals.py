"""Showing a proposal that is a whole table in its own order, as one from runs is, together with the stored rows.

Its rows may have no place, or share one such as a heading, so their ids say which is which before their places do.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cached_property

from projects.editing import outline_rows
from schema.fields import TableDef
from schema.geometry import Box
from schema.labels import Label, Place, Row
from schema.nesting.outline import lists_above, lists_of_row
from schema.per_row import per_row

_BANDS = 100


def bands_of(page: int, box: Box) -> list[tuple[int, int]]:
    """Returns the strips across a page that a box touches, so that only neighbours are compared."""
    return [(page, band) for band in range(int(box.top * _BANDS), int(box.bottom * _BANDS) + 1)]


def stored_as(proposal: Sequence[Row], stored: Mapping[str, Row]) -> dict[str, str]:
    """Returns the ids of the proposal's rows that are stored, each with its id there."""
    ids = {row.id: row.id for row in proposal if row.id in stored}
    finder = _TwinFinder(proposal)
    unknown = [own for own in stored.values() if own.id not in ids]
    for own, twins in zip(unknown, per_row(unknown, lambda own: finder.twins(own), proposal), strict=True):
        if twin := next((each for each in twins if each not in ids), None):
            ids[twin] = own.id
    return ids


def without(proposal: Sequence[Row], ids: Container[str]) -> dict[str, Row]:
    return {row.id: row for row in proposal if row.id not in ids}


def among(
    table: TableDef, stored: list[Row], proposal: Sequence[Row], shown: Container[str], stored_ids: Mapping[str, str]
) -> list[Row]:
    """Returns the stored rows with the `shown` ones of the proposal, each after the row that it follows there."""
    rows, at = list(stored), 0
    indices = {row.id: index for index, row in enumerate(stored)}
    of_proposal = set(stored_ids.values())
    inserted = 0
    for row in proposal:
        if row.id in stored_ids:
            at = max(at, indices[stored_ids[row.id]] + inserted + 1)
        elif row.id in shown:
            if table.lists:
                at = _place_in_outline(table, rows, at, row, of_proposal)
            rows.insert(at, row)
            at += 1
            inserted += 1
    return rows


def _place_in_outline(table: TableDef, rows: Sequence[Row], at: int, row: Row, of_proposal: Container[str]) -> int:
    """Returns where a row takes no other's children. Those that the proposal has next are its own."""
    if at < len(rows) and rows[at].id in of_proposal:
        return at
    outermost = min(lists_of_row(table, row), key=lambda name: len(lists_above(table, name)))
    return outline_rows.place_after(table, rows, at, outermost)


def keeping(proposal: Sequence[Row], kept: Row) -> tuple[Row, ...]:
    """Returns the proposal with this row in the place of the one that stands for it, or else first."""
    ids = [row.id for row in proposal]
    twins = [kept.id] if kept.id in ids else _TwinFinder(proposal).twins(kept)
    return tuple(kept if row.id == twins[0] else row for row in proposal) if twins else (kept, *proposal)


def covers(place: Place, other: Place) -> bool:
    return place.page == other.page and other.box.overlap(place.box) > other.box.area / 2


class _TwinFinder:
    """Compares a row only with those that have a cell level with one of its own, or of the same value.

    Comparing all with all took 2,000 rows several seconds an edit.
    """

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows

    @cached_property
    def _by_key(self) -> dict[tuple[str, object], list[int]]:
        by_key = defaultdict(list)
        for at, keys in enumerate(per_row(self._rows, _keys)):
            for key in keys:
                by_key[key].append(at)
        return dict(by_key)

    def twins(self, row: Row) -> list[str]:
        """Returns the ids of the rows that have at least half of this one's cells, those with most first."""
        half = len(row.cells) / 2
        near = [self._rows[at] for at, count in sorted(self._may_share(row).items()) if count >= half]
        shared = {other.id: _shared_cells(row, other) for other in near}
        return sorted((key for key, count in shared.items() if count >= half), key=lambda key: -shared[key])

    def _may_share(self, row: Row) -> Counter[int]:
        """Returns the most cells that each row can share with this one, by its index."""
        counts = Counter[int]()
        for name, cell in row.cells.items():
            keys = [(cell.value, False), *(_levels(cell) or [(cell.value, True)])]
            counts.update({at for key in keys for at in self._by_key.get((name, key), ())})
        return counts


def _keys(row: Row) -> list[tuple[str, object]]:
    """Returns each cell's column with its levels, and with its value and whether it has a place."""
    return [
        (name, key) for name, cell in row.cells.items() for key in (*_levels(cell), (cell.value, bool(cell.places)))
    ]


def _levels(cell: Label) -> Sequence[object]:
    """Returns the strips across a page that the cell's first place touches."""
    return bands_of(cell.places[0].page, cell.places[0].box) if cell.places else []


def _shared_cells(row: Row, other: Row) -> int:
    """Counts the cells that both have: at their place, or else by value."""
    count = 0
    for name, cell in row.cells.items():
        theirs = other.cells.get(name)
        if cell.places and theirs and theirs.places:
            count += covers(cell.places[0], theirs.places[0]) or covers(theirs.places[0], cell.places[0])
        elif theirs:
            count += cell.value == theirs.value
    return count

"""Showing a proposal that is a whole table in its own order, as one from runs is, together with the stored rows.

Its rows may have no place, or share one such as a heading, so their ids say which is which before their places do.
"""

from collections.abc import Container, Mapping, Sequence

from projects.editing import outline_rows
from schema.fields import TableDef
from schema.labels import Place, Row
from schema.nesting.outline import lists_above, lists_of_row


def stored_as(proposal: Sequence[Row], stored: Mapping[str, Row]) -> dict[str, str]:
    """Returns the ids of the proposal's rows that are stored, each with its id there."""
    ids = {row.id: row.id for row in proposal if row.id in stored}
    for own in stored.values():
        if own.id not in ids and (twin := _twin(own, [row for row in proposal if row.id not in ids])):
            ids[twin.id] = own.id
    return ids


def without(proposal: Sequence[Row], ids: Container[str]) -> dict[str, Row]:
    return {row.id: row for row in proposal if row.id not in ids}


def among(
    table: TableDef, stored: list[Row], proposal: Sequence[Row], shown: Container[str], stored_ids: Mapping[str, str]
) -> list[Row]:
    """Returns the stored rows with the `shown` ones of the proposal, each after the row that it follows there."""
    rows, at = list(stored), 0
    indices = {row.id: index for index, row in enumerate(stored)}
    inserted = 0
    for row in proposal:
        if row.id in stored_ids:
            at = max(at, indices[stored_ids[row.id]] + inserted + 1)
        elif row.id in shown:
            if table.lists:
                at = _place_in_outline(table, rows, at, row, set(stored_ids.values()))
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
    twin = next((row for row in proposal if row.id == kept.id), None) or _twin(kept, proposal)
    return tuple(kept if row is twin else row for row in proposal) if twin else (kept, *proposal)


def covers(place: Place, other: Place) -> bool:
    return place.page == other.page and other.box.overlap(place.box) > other.box.area / 2


def _twin(row: Row, others: Sequence[Row]) -> Row | None:
    """Returns the row that has most of this one's cells, if that is at least half: at their place, or else by value."""

    def shared(other: Row) -> int:
        count = 0
        for name, cell in row.cells.items():
            theirs = other.cells.get(name)
            if cell.places and theirs and theirs.places:
                count += covers(cell.places[0], theirs.places[0]) or covers(theirs.places[0], cell.places[0])
            elif theirs:
                count += cell.value == theirs.value
        return count

    best = max(others, key=shared, default=None)
    return best if best and 2 * shared(best) >= max(len(row.cells), 1) else None

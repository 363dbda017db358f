"""Whether a merged table still has the parents and the order that its versions gave their rows."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

from schema.fields import TableDef
from schema.labels import Row
from schema.nesting.numbering import NumberedRows

Shared = Callable[[int, int], Sequence[Row]]
"""Gives the rows that two versions, by their numbers, last shared."""


def is_arranged_alike(
    table: TableDef, merged: Sequence[Sequence[Row]], versions: Sequence[Sequence[Row]], shared: Shared
) -> bool:
    """Returns whether the versions can be merged row by row. A row has the same id throughout.

    `merged` has what that would give, with each side of its disputes.
    """
    pairs = combinations(range(len(versions)), 2)
    if any(_orders_clash(table, versions[one], versions[other], shared(one, other)) for one, other in pairs):
        return False
    if not table.lists:
        return True
    wanted = _wanted_parents(table, versions, shared)
    return all(
        wanted.get(key, {parent}) == {parent} for rows in merged for key, parent in _parents(table, rows).items()
    )


def _parents(table: TableDef, rows: Sequence[Row]) -> dict[str, str]:
    return NumberedRows(table, rows).parents()


def _wanted_parents(table: TableDef, versions: Sequence[Sequence[Row]], shared: Shared) -> dict[str, set[str]]:
    """Returns each row's parents. A version that left a row where it was gives way to one that did not."""
    parents = [_parents(table, rows) for rows in versions]
    wanted: dict[str, set[str]] = {}
    for one, own in enumerate(parents):
        others = [(each, _parents(table, shared(one, at))) for at, each in enumerate(parents) if at != one]
        for key, parent in own.items():
            if not any(was.get(key) == parent != other.get(key, parent) for other, was in others):
                wanted.setdefault(key, set()).add(parent)
    return wanted


def _orders_clash(table: TableDef, one: Sequence[Row], other: Sequence[Row], was: Sequence[Row]) -> bool:
    """Whether both have given the items of an ordered list an order of their own, and not the same."""
    common = {row.id for row in one} & {row.id for row in other}
    for name in table.list_names:
        if table.list_named(name).ordered:
            ours, theirs, old = (_order(table, name, rows, common) for rows in (one, other, was))
            if ours != theirs and old not in (ours, theirs):
                return True
    return False


def _order(table: TableDef, list_name: str, rows: Sequence[Row], keys: set[str]) -> Mapping[str, list[str]]:
    """Returns these rows' ids in their order, where they start an item of the list, by their parent's."""
    order: dict[str, list[str]] = {}
    for row, started in zip(rows, NumberedRows(table, rows).started, strict=True):
        for item in started:
            if item.list_name == list_name and row.id in keys:
                order.setdefault(rows[item.parent.row].id if item.parent else "", []).append(row.id)
    return order

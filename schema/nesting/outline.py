"""A table with lists inside its rows is an outline, as such tables are printed.

A row starts an item in each list in which it has a value. That item lies in the latest item of the list above.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from schema.fields import TableDef


class _Cell(Protocol):
    @property
    def reason(self) -> str | None: ...


class _Row(Protocol):
    """A `Row`, or scoring's slim one."""

    @property
    def cells(self) -> Mapping[str, _Cell]: ...

    @property
    def starts(self) -> Iterable[str]: ...


class _Answer(Protocol):
    @property
    def value(self) -> str | None: ...

    @property
    def starts(self) -> Iterable[str]: ...


@dataclass(slots=True)
class OutlineItem:
    """One item of a table, or of a list inside it. Its values are its row's cells in its own list's columns."""

    row: int
    """The index of the row that starts it."""
    inner: dict[str, list["OutlineItem"]] = field(default_factory=dict)
    """The items of its inner lists, by their names. An empty list isn't here."""


def true_outline(table: TableDef, rows: Iterable[_Row]) -> list[OutlineItem]:
    return outline(table, (lists_of_row(table, row) for row in rows))


def read_outline(table: TableDef, rows: Iterable[Mapping[str, _Answer]]) -> list[OutlineItem]:
    return outline(table, (lists_of_answers(table, row) for row in rows))


def lists_of_row(table: TableDef, row: _Row) -> set[str]:
    """Returns the lists in which a row has a value or says that it starts an item. The table's own has no name."""
    lists = set(row.starts)
    for column in table.columns:
        if (cell := row.cells.get(column.name)) and cell.reason != "not_printed":
            lists.add(column.within)
    return lists


def lists_of_answers(table: TableDef, row: Mapping[str, _Answer]) -> set[str]:
    """Returns what `lists_of_row` does, for a reader's row."""
    lists = {name for answer in row.values() for name in answer.starts}
    for column in table.columns:
        if (answer := row.get(column.name)) and (answer.value or "").strip():
            lists.add(column.within)
    return lists


def outline(table: TableDef, rows: Iterable[Collection[str]]) -> list[OutlineItem]:
    """Returns the table's own items, given the lists in which each row starts one."""
    chains = {name: lists_above(table, name) for name in table.list_names}
    items: list[OutlineItem] = []
    for index, started in enumerate(rows):
        for name, chain in chains.items():
            if name in started:
                _latest_list(items, chain, index).append(OutlineItem(index))
    return items


def lists_above(table: TableDef, name: str) -> list[str]:
    """Returns the inner lists from the outermost down to this one. Their number is its depth."""
    within = {inner.name: inner.within for inner in table.lists}
    chain = []
    while name:
        chain.append(name)
        name = within[name]
    return chain[::-1]


def _latest_list(items: list[OutlineItem], chain: list[str], index: int) -> list[OutlineItem]:
    """Returns the items at the chain's end. Where a list above has no item yet, the row starts one there too."""
    for name in chain:
        if not items:
            items.append(OutlineItem(index))
        items = items[-1].inner.setdefault(name, [])
    return items

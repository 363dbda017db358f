"""The rows that each edit makes of an outline's. Every item stays under the parent that it had."""

from collections.abc import Collection, Sequence
from uuid import uuid4

from schema.fields import TableDef
from schema.labels import Row
from schema.nesting.numbering import NumberedItem, NumberedRows, lists_from
from schema.nesting.outline import lists_above, lists_of_row
from schema.nesting.tidying import tidied


def place_after(table: TableDef, rows: Sequence[Row], at: int, list_name: str) -> int:
    """Returns the first index from `at` on where a new item of this list takes over none of the rows that follow."""
    ending = {"", *lists_above(table, list_name)}
    later = (index for index in range(at, len(rows)) if ending & lists_of_row(table, rows[index]))
    return next(later, len(rows))


def without_item(outline: NumberedRows, item: NumberedItem, *, keep_children: bool = False) -> tuple[Row, ...]:
    """Removes an item with all beneath it. Children that are kept go to the item before it."""
    table, rows = outline.table, list(outline.rows)
    gone = [item] if keep_children else list(item.family())
    names = {each.list_name for each in gone}
    for at in {each.row for each in gone}:
        rows[at] = _parted(table, rows[at], names)[0]
    return tidied(table, rows)


def neighbour(outline: NumberedRows, item: NumberedItem, by: int) -> NumberedItem | None:
    """Returns the next item of the same list and parent or, with -1, the one before."""
    siblings = item.parent.children if item.parent else outline.items
    wanted = (item.list_name, item.numbers[-1] + by)
    return next((each for each in siblings if (each.list_name, each.numbers[-1]) == wanted), None)


def swapped(outline: NumberedRows, moved: NumberedItem, other: NumberedItem) -> tuple[Row, ...]:
    """Exchanges two neighbouring items, each with all beneath it. The moved one's rows keep their ids."""
    table = outline.table
    names = lists_from(table, moved.list_name)
    owners = {each.row: item for item in (moved, other) for each in item.family()}
    rows: list[Row] = []
    taken: dict[NumberedItem, list[Row]] = {item: [] for item in sorted((moved, other), key=lambda each: -each.row)}
    end = 0
    for at, row in enumerate(outline.rows):
        if at not in owners:
            rows.append(row)
            continue
        started = tuple(item.list_name for item in outline.started[at])
        rest, own = _parted(table, row.but(starts=started), names)
        rows.append(rest.but(id=uuid4().hex[:12]))
        taken[owners[at]].append(own)
        end = len(rows)
    rows[end:end] = [row for own_rows in taken.values() for row in own_rows]
    return tidied(table, rows)


def _parted(table: TableDef, row: Row, names: Collection[str]) -> tuple[Row, Row]:
    """Returns the row without what belongs to the items of these lists, and the row with only that."""
    within = {column.name: column.within for column in table.columns}
    holders = {inner.name: inner.within for inner in table.lists}

    def part(inside: bool) -> Row:
        return row.but(
            cells={name: cell for name, cell in row.cells.items() if (within.get(name) in names) == inside},
            starts=tuple(name for name in row.starts if (name in names) == inside),
            null_lists=tuple(name for name in row.null_lists if (holders.get(name) in names) == inside),
        )

    return part(False), part(True)


def adopted(table: TableDef, before: Sequence[Row], after: Sequence[Row]) -> list[str]:
    """Returns the numbers of the rows that an edit has taken from a parent that is still there."""
    if not table.lists or before is after:
        return []
    if NumberedRows(table, before).started is NumberedRows(table, after).started:  # the outline is the same
        return []
    old, new = _items_by_start(table, before), _items_by_start(table, after)
    numbers: dict[int, str] = {}
    for key, item in new.items():
        was = old.get(key)
        if was and was.parent and item.parent:
            old_parent = new.get((before[was.parent.row].id, was.parent.list_name), item.parent)
            if old_parent is not item.parent:
                numbers.setdefault(item.row, item.number)
    return list(numbers.values())


def _items_by_start(table: TableDef, rows: Sequence[Row]) -> dict[tuple[str, str], NumberedItem]:
    """Returns every item by its row's id and its list."""
    started = NumberedRows(table, rows).started
    return {(row.id, item.list_name): item for row, items in zip(rows, started, strict=True) for item in items}

"""Keeps an outline's items under their parents while its cells or its columns change."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from schema.fields import TableDef
from schema.labels import Label, Row, TableLabel
from schema.nesting.numbering import NumberedItem, NumberedRows
from schema.nesting.outline import lists_above, lists_of_row


def still_starting(table: TableDef, old: Row, new: Row) -> Row:
    """Returns the changed row, which goes on starting its items even if it has lost their last cells."""
    return new.but(starts=tuple(lists_of_row(table, old))) if table.lists else new


def tidied(table: TableDef, rows: Sequence[Row]) -> tuple[Row, ...]:
    """Drops the rows and items that hold nothing. An item with no value of its own is started by its first child."""
    starts: dict[int, list[str]] = defaultdict(list)
    null_lists: dict[int, list[str]] = defaultdict(list)

    def first_row(item: NumberedItem) -> int | None:
        row, name = rows[item.row], item.list_name
        below = [at for at in map(first_row, item.children) if at is not None]
        has_value = not row.starts or name in lists_of_row(table, row.but(starts=()))
        at = item.row if has_value else min(below, default=None)
        if at is not None and not has_value and name in row.starts:
            starts[at].insert(0, name)
        if at is not None and row.null_lists:
            null_lists[at] += [each.name for each in table.lists_within(name) if each.name in row.null_lists]
        return at

    for item in NumberedRows(table, rows).items:
        first_row(item)
    marked = {*starts, *null_lists, *(at for at, row in enumerate(rows) if row.starts or row.null_lists)}
    kept = ((at, row) for at, row in enumerate(rows) if row.cells)
    return tuple(_with_marks(row, starts[at], null_lists[at]) if at in marked else row for at, row in kept)


def _with_marks(row: Row, starts: list[str], null_lists: list[str]) -> Row:
    if (set(row.starts), set(row.null_lists)) == (set(starts), set(null_lists)):
        return row
    return row.but(starts=tuple(starts), null_lists=tuple(null_lists))


def with_cells_replaced(
    table: TableDef | None, label: TableLabel, column: str, cells: Mapping[str, Label]
) -> TableLabel:
    """Returns the table with other cells in one column. They are given by their rows' ids."""
    rows = [row.but(cells={**row.cells, column: cells[row.id]}) if row.id in cells else row for row in label.rows]
    if not (table and table.lists):
        return label.but(rows=tuple(rows))
    marked = [old if old is new else still_starting(table, old, new) for old, new in zip(label.rows, rows, strict=True)]
    return label.but(rows=tidied(table, marked))


def with_columns_kept(old: TableDef, new: TableDef, label: TableLabel, kept: Mapping[str, str]) -> TableLabel:
    """Returns `label.with_columns_named(kept)`, in which a parent that has lost its columns still has its children."""
    renamed = label.with_columns_named(kept)
    if not old.lists:
        return renamed
    lists = _new_list_names(old, new, kept)

    def carried(row: Row) -> Row:
        starts = tuple(lists[name] for name in lists_of_row(old, row) if name in lists)
        null_lists = tuple(lists[name] for name in row.null_lists if name in lists)
        return row.with_columns_named(kept).but(starts=starts, null_lists=null_lists)

    return renamed.but(rows=tidied(new, list(map(carried, label.rows))))


def renamed_lists(old: TableDef, new: TableDef, columns: Mapping[str, str]) -> dict[str, str]:
    """Returns the inner lists that have another name in `new`. `columns` has the renamed columns' new names."""
    if not old.lists:
        return {}
    kept = {column.name: columns.get(column.name, column.name) for column in old.columns}
    return {was: now for was, now in _new_list_names(old, new, kept).items() if was != now}


def _new_list_names(old: TableDef, new: TableDef, kept: Mapping[str, str]) -> dict[str, str]:
    """Returns the new name of each list that stays, going by where its columns now are if its name has gone."""
    names = {name: name for name in old.list_names if name in new.list_names}
    for column in old.columns:
        if after := new.column(kept.get(column.name, "")):
            for was, now in zip(lists_above(old, column.within), lists_above(new, after.within), strict=False):
                names.setdefault(was, now)
    return names

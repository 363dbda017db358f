"""Which of an outline's lists a row belongs to, and which the next one is likely to."""

from collections import Counter
from collections.abc import Iterable, Sequence

from projects.editing.outline_rows import neighbour
from schema.fields import FieldDef, TableDef
from schema.labels import Row
from schema.nesting.numbering import NumberedItem, NumberedRows, holds_values


def beside(table: TableDef, names: Iterable[str]) -> set[str]:
    """Returns these lists and their items' lists of bare values, whose first value stands in the item's own row."""
    own = set(names)
    return own | {inner.name for inner in table.lists if inner.within in own and holds_values(table, inner.name)}


def owner_list(table: TableDef, name: str) -> str:
    """Returns this list or, for one of bare values, the list whose items hold it."""
    return outer_list(table, name) if holds_values(table, name) else name


def outer_list(table: TableDef, name: str) -> str:
    return next((inner.within for inner in table.lists if inner.name == name), "")


def awaited_list(outline: NumberedRows, item: NumberedItem) -> str | None:
    """Returns the inner list of objects that an item has yet to begin, unless the item before has none either."""
    table = outline.table
    names = [inner.name for inner in table.lists_within(item.list_name) if not holds_values(table, inner.name)]
    if before := neighbour(outline, item, -1):
        names = [name for name in names if any(child.list_name == name for child in before.children)]
    begun = {child.list_name for child in item.children}
    return names[0] if names and begun.isdisjoint(names) else None


def list_to_go_on_in(outline: NumberedRows) -> str:
    """Returns the list in which a row after the last one starts an item, unless the person says otherwise."""
    item = outline.main_item(len(outline.rows) - 1) if outline.rows else None
    if item is None:
        return ""
    return awaited_list(outline, item) or owner_list(outline.table, item.list_name)


def fullest_level(table: TableDef) -> TableDef:
    """Returns the outline's list with the most columns, as a flat table. Its rows are those that repeat on a page."""
    if not table.lists:
        return table
    columns = max((table.columns_within(name) for name in reversed(table.list_names)), key=len)
    return table.but(columns=tuple(column.but(within="") for column in columns), lists=(), groups=())


def rows_in(columns: Iterable[FieldDef], rows: Iterable[Row]) -> list[Row]:
    """Returns the rows that have cells in these columns, with just those cells."""
    names = {column.name for column in columns}
    own = (row for row in rows if not names.isdisjoint(row.cells))
    return [row if names >= row.cells.keys() else row.with_columns_named({name: name for name in names}) for row in own]


def at_one_level(table: TableDef, proposal: Sequence[Row]) -> tuple[str, list[Row]]:
    """Returns the list that most proposed cells are in, and the rows with only its cells.

    A proposal knows nothing of parents, so one that mixed levels could take children from theirs.
    """
    lists = {column.name: owner_list(table, column.within) for column in table.columns}
    uses = Counter(lists[name] for row in proposal for name in row.cells if name in lists)
    level = max(uses, key=uses.__getitem__, default="")
    beginning = [row for row in proposal if any(column.name in row.cells for column in table.columns_within(level))]
    return level, rows_in((column for column in table.columns if lists[column.name] == level), beginning)

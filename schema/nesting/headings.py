"""What fields, columns and lists are called where their group or list is already shown."""

from collections import Counter

from schema.fields import FieldDef, TableDef
from schema.nesting.numbering import lists_from
from schema.nesting.tree import keys_of


def group_and_name(part: FieldDef | TableDef) -> tuple[str, str]:
    """Returns a field's or table's group, such as `terms › loan`, and its own name."""
    *group, own = keys_of(part)
    return " › ".join(group), own


def columns_by_level(table: TableDef) -> list[FieldDef]:
    """Returns the columns with each list's before those of the lists inside it."""
    return [column for name in lists_from(table) for column in table.columns_within(name)]


def column_headings(table: TableDef) -> dict[str, str]:
    """Returns each column's last key, by its name. Columns that end alike keep their whole names."""
    short = {column.name: keys_of(column)[-1] for column in table.columns}
    uses = Counter(short.values())
    return {name: own if uses[own] == 1 else name for name, own in short.items()}


def list_heading(table: TableDef, list_name: str) -> str:
    return keys_of(table.list_named(list_name))[-1]

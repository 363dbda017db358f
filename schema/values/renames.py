"""New names for a schema's fields, tables and columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from schema.answers import Reading

T = TypeVar("T")


@dataclass(frozen=True)
class Renames:
    names: Mapping[str, str] = field(default_factory=dict)
    """The new name of a field or table, by its old one."""
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The same for columns, by their table's old name."""

    def __bool__(self) -> bool:
        return bool(self.names) or any(self.columns.values())

    def name(self, old: str) -> str:
        return self.names.get(old, old)

    def column(self, table: str, old: str) -> str:
        return self.columns.get(table, {}).get(old, old)

    def reading(self, reading: Reading) -> Reading:
        tables = {
            name: tuple(rekeyed(row, self.columns.get(name, {})) for row in rows)
            for name, rows in reading.tables.items()
        }
        return reading.but(fields=rekeyed(reading.fields, self.names), tables=rekeyed(tables, self.names))


def rekeyed(items: Mapping[str, T], new_names: Mapping[str, str]) -> dict[str, T]:
    """Returns the items under their new names. Whatever had a name that another takes over makes way for it."""
    taken = set(new_names.values())
    return {new_names.get(name, name): item for name, item in items.items() if name in new_names or name not in taken}

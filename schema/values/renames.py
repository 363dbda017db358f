"""New names for a schema's fields, tables, columns and classes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from schema.answers import Reading
from schema.labels import Entry, Label

T = TypeVar("T")


@dataclass(frozen=True)
class Renames:
    names: Mapping[str, str] = field(default_factory=dict)
    """The new name of a field or table, by its old one."""
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The same for columns, by their table's old name."""
    choices: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The same for choices, such as classes, by their field's old name."""

    def __bool__(self) -> bool:
        return bool(self.names) or any(self.columns.values()) or any(self.choices.values())

    def name(self, old: str) -> str:
        return self.names.get(old, old)

    def column(self, table: str, old: str) -> str:
        return self.columns.get(table, {}).get(old, old)

    def choice(self, name: str, old: str | None) -> str | None:
        """Returns the new name of a field's choice in any letter case. Any other value stays as it is."""
        folded = (old or "").strip().casefold()
        return next((new for each, new in self.choices.get(name, {}).items() if each.casefold() == folded), old)

    def entry(self, name: str, entry: Entry) -> Entry:
        return entry.but(value=self.choice(name, entry.value)) if isinstance(entry, Label) else entry

    def reading(self, reading: Reading) -> Reading:
        fields = dict(reading.fields)
        for name in self.choices.keys() & fields.keys():
            fields[name] = fields[name].but(value=self.choice(name, fields[name].value))
        tables = {
            name: tuple(rekeyed(row, self.columns.get(name, {})) for row in rows)
            for name, rows in reading.tables.items()
        }
        asked = tuple(map(self.name, reading.asked))
        return reading.but(fields=rekeyed(fields, self.names), tables=rekeyed(tables, self.names), asked=asked)


def rekeyed(items: Mapping[str, T], new_names: Mapping[str, str]) -> dict[str, T]:
    """Returns the items under their new names. Whatever had a name that another takes over makes way for it."""
    taken = set(new_names.values())
    return {new_names.get(name, name): item for name, item in items.items() if name in new_names or name not in taken}

"""New names for a schema's fields, tables, columns, inner lists and classes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from schema.answers import Answer, Reading
from schema.fields import Schema
from schema.labels import Entry, Label
from schema.nesting.tidying import renamed_lists

T = TypeVar("T")


@dataclass(frozen=True)
class Renames:
    names: Mapping[str, str] = field(default_factory=dict)
    """The new name of a field or table, by its old one."""
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The same for columns, by their table's old name."""
    choices: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The same for choices, such as classes, by their field's old name."""
    lists: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The same for inner lists, by their table's old name. `with_lists` works them out."""

    def __bool__(self) -> bool:
        return bool(self.names) or any((*self.columns.values(), *self.choices.values(), *self.lists.values()))

    def with_lists(self, old: Schema, new: Schema) -> "Renames":
        lists = {}
        for table in old.tables:
            if after := new.table(self.name(table.name)):
                lists[table.name] = renamed_lists(table, after, self.columns.get(table.name, {}))
        return replace(self, lists=lists)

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
        tables = {name: tuple(self._row(name, row) for row in rows) for name, rows in reading.tables.items()}
        asked = tuple(map(self.name, reading.asked))
        return reading.but(fields=rekeyed(fields, self.names), tables=rekeyed(tables, self.names), asked=asked)

    def _row(self, table: str, row: Mapping[str, Answer]) -> dict[str, Answer]:
        lists = self.lists.get(table, {})
        cells = rekeyed(row, self.columns.get(table, {}))
        for name, cell in cells.items():
            if cell.starts:
                cells[name] = cell.but(starts=tuple(lists.get(each, each) for each in cell.starts))
        return cells


def rekeyed(items: Mapping[str, T], new_names: Mapping[str, str]) -> dict[str, T]:
    """Returns the items under their new names. Whatever had a name that another takes over makes way for it."""
    taken = set(new_names.values())
    return {new_names.get(name, name): item for name, item in items.items() if name in new_names or name not in taken}

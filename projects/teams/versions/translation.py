"""From a package's names and kinds to the project's, once their schemas are reconciled."""

from projects.project import Project
from projects.store.labels import Event
from projects.teams.packages.copies import shared_schema
from projects.teams.packages.package import Package, field_names
from projects.teams.versions import columns
from schema.fields import Schema, TableDef
from schema.labels import Entry, Row, TableLabel
from schema.values.carrying import Definition, carried


class Translation:
    """The project's names for a package's fields, tables, tests and columns."""

    def __init__(self, project: Project, package: Package) -> None:
        self.schema, self._theirs = project.schema, package.schema
        own, links = field_names(project), shared_schema(project, package).links
        spelling = {name.casefold(): name for name in self.schema.names}
        self.names: dict[str, str] = {}
        """Without what the project has removed."""
        for their_id, name in package.names.items():
            known = own.get(links.get(their_id, 0)) or spelling.get(name.casefold())
            fits = bool(self.schema.table(known or "")) == bool(package.schema.table(name))
            if fits and (known or name not in package.schema.names):
                self.names[name] = known or name
        self._columns = {
            table.name: columns.remembered(project, table_id) | {column.name: column.name for column in table.columns}
            for table_id, name in own.items()
            if (table := self.schema.table(name))
        }

    def columns(self, table: str) -> dict[str, str]:
        """Today's name for each that a column has had."""
        return self._columns[table]

    def entry(self, name: str, entry: Entry | None) -> Entry | None:
        """`name` is the project's. The entry may be from either side and any time."""
        if not isinstance(entry, TableLabel):
            return entry
        names, filled = self._columns[name], {column for row in entry.rows for column in row.cells}
        replaced = {names[old] for old in filled if names.get(old, old) != old}
        return entry.with_columns_named({old: new for old, new in names.items() if old not in replaced})

    def carried(self, name: str, entry: Entry | None, then: Definition | None) -> Entry | None:
        """An entry that was made under `then`: it means the same, in the project's columns and kinds."""
        if (entry := self.entry(name, entry)) is None:
            return None
        if isinstance(then, TableDef):
            names = self._columns[name]
            kept = (column.but(name=names[column.name]) for column in then.columns if column.name in names)
            then = then.but(columns=tuple(kept))
        return carried(entry, then, definition_of(self.schema, name))

    def brought(self, their_name: str, entry: Entry | None) -> Entry | None:
        """A package's entry as it stands in the project."""
        return self.carried(self.names[their_name], entry, definition_of(self._theirs, their_name))

    def history(self, their_name: str, events: list[Event]) -> list[Event]:
        """The versions of a table share most of their rows, each of which is brought once."""
        done: dict[int, Row | None] = {}

        def brought(entry: Entry | None) -> Entry | None:
            if not isinstance(entry, TableLabel):
                return self.brought(their_name, entry)
            new = {str(id(row)): row for row in entry.rows if id(row) not in done}
            part = self.brought(their_name, entry.but(rows=tuple(row.but(id=key) for key, row in new.items())))
            assert isinstance(part, TableLabel)
            done.update(dict.fromkeys(map(id, new.values())))
            done.update((int(row.id), row.but(id=new[row.id].id)) for row in part.rows)
            return part.but(rows=tuple(filter(None, map(done.get, map(id, entry.rows)))))

        name = self.names[their_name]
        return [each._replace(name=name, before=brought(each.before), after=brought(each.after)) for each in events]


def definition_of(schema: Schema, name: str | None) -> Definition | None:
    return schema.field(name) or schema.table(name) if name else None

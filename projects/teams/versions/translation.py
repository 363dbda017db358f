"""From a package's names and kinds to the project's, once their schemas are reconciled."""

from projects.project import Project
from projects.store.labels import HistoryRow
from projects.store.notes.note import Note
from projects.teams.packages.copies import shared_schema
from projects.teams.packages.package import Package
from projects.teams.versions import columns
from schema.fields import Schema, TableDef
from schema.labels import Entry, Row, TableLabel
from schema.values.carrying import Definition, carried


class Translation:
    """The project's names for a package's fields, tables, extra fields and columns."""

    def __init__(self, project: Project, package: Package) -> None:
        self.schema = project.schema
        self._their_schema = package.schema
        own_names = project.labels.current_names()
        self.names = _project_names(self.schema, own_names, package, shared_schema(project, package).links)
        """By the package's names, without what the project has removed."""
        self._columns: dict[str, dict[str, str]] = {}
        for table_id, name in own_names.items():
            if table := self.schema.table(name):
                todays = {column.name: column.name for column in table.columns}
                self._columns[table.name] = columns.remembered(project, table_id) | todays

    def columns(self, table: str) -> dict[str, str]:
        """Returns today's name for each that a column has had."""
        return self._columns[table]

    def with_todays_columns(self, name: str, entry: Entry | None) -> Entry | None:
        """Renames the columns of a table from either side and any time. `name` is the project's."""
        if not isinstance(entry, TableLabel):
            return entry
        names = self._columns[name]
        filled = {column for row in entry.rows for column in row.cells}
        replaced = {names[old] for old in filled if names.get(old, old) != old}
        return entry.with_columns_named({old: new for old, new in names.items() if old not in replaced})

    def carried(self, name: str, entry: Entry | None, then: Definition | None) -> Entry | None:
        """Returns an entry that was made under `then` so that it means the same, in the project's columns and kinds."""
        entry = self.with_todays_columns(name, entry)
        if entry is None:
            return None
        if isinstance(then, TableDef):
            names = self._columns[name]
            kept = (column.but(name=names[column.name]) for column in then.columns if column.name in names)
            then = then.but(columns=tuple(kept))
        return carried(entry, then, definition_of(self.schema, name))

    def brought(self, their_name: str, entry: Entry | None) -> Entry | None:
        """Returns a package's entry as it stands in the project."""
        return self.carried(self.names[their_name], entry, definition_of(self._their_schema, their_name))

    def note(self, note: Note) -> Note:
        """Returns a package's note in the project's names. One on a field that has gone is on the whole document."""
        name = self.names.get(note.name, "")
        return note.but(name=name, column=self._columns.get(name, {}).get(note.column, ""))

    def history(self, their_name: str, history: list[HistoryRow]) -> list[HistoryRow]:
        """Returns a label's history as it stands in the project."""
        name = self.names[their_name]
        brought_rows: dict[int, Row | None] = {}
        translated = []
        for uid, event in history:
            before = self._brought_once(their_name, event.before, brought_rows)
            after = self._brought_once(their_name, event.after, brought_rows)
            translated.append(HistoryRow(uid, event._replace(name=name, before=before, after=after)))
        return translated

    def _brought_once(self, their_name: str, entry: Entry | None, done: dict[int, Row | None]) -> Entry | None:
        """Does the same as `brought`, but each row only once, since the versions of a table share most of them.

        `done` has what each row became, or None if it was dropped, by the identity of the object.
        """
        if not isinstance(entry, TableLabel):
            return self.brought(their_name, entry)
        new = {id(row): row for row in entry.rows if id(row) not in done}
        # The rows travel under their identities, which tells what became of each.
        part = self.brought(their_name, entry.but(rows=tuple(row.but(id=str(key)) for key, row in new.items())))
        assert isinstance(part, TableLabel)
        done.update(dict.fromkeys(new))
        for row in part.rows:
            key = int(row.id)
            done[key] = row.but(id=new[key].id)
        rows = (done[id(row)] for row in entry.rows)
        return part.but(rows=tuple(filter(None, rows)))


def _project_names(
    schema: Schema, own_names: dict[int, str], package: Package, links: dict[int, int]
) -> dict[str, str]:
    """Returns the project's name for each of the package's: by the link between their ids, or else by spelling."""
    spelling = {name.casefold(): name for name in schema.names}
    names = {}
    for their_id, name in package.names.items():
        known = own_names.get(links.get(their_id, 0)) or spelling.get(name.casefold())
        is_same_sort = bool(schema.table(known or "")) == bool(package.schema.table(name))
        is_extra = name not in package.schema.names
        if is_same_sort and (known or is_extra):
            names[name] = known or name
    return names


def definition_of(schema: Schema, name: str | None) -> Definition | None:
    if not name:
        return None
    return schema.field(name) or schema.table(name)

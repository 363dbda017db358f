"""Making room in a project's schema for a set's labels."""

from projects.editing.extra_fields import free_name
from projects.names.fields import Names
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Entry, Label
from schema.values.carrying import canonical, carried


class SchemaMerge:
    """Adds to a project's schema what only a set has. Nothing that the project defines is changed."""

    def __init__(self, own: Schema, other: Schema) -> None:
        self.added: list[str] = []
        self.notes: list[str] = []
        self.names: dict[str, str] = {}
        """The project's spelling of each of the set's names."""
        self._columns: dict[str, dict[str, str]] = {}
        self._own = own if own.names else other.but(fields=(), tables=(), sums=())
        self._other = other
        self._refuse_clashes()
        fields = self._merge_fields(own.fields, other.fields, self.names)
        tables = {table.name: table for table in own.tables}
        known = Names(tables)
        for table in other.tables:
            name = self.names[table.name] = known.find(table.name) or table.name
            tables[name] = self._merge_table(tables.get(name) or table.but(columns=()), table)
        self.schema = self._own.but(fields=fields, tables=tuple(tables.values())) if self.added else own
        if not own.names:
            self.schema = self.schema.but(sums=other.sums)

    def name(self, name: str) -> str:
        """Returns the project's name for one of the set's. An extra field goes to a field that has its name."""
        if name in self.names:
            return self.names[name]
        fields = (field.name for field in self.schema.fields if field.name.casefold() == name.casefold())
        if any(table.name.casefold() == name.casefold() for table in self.schema.tables):
            return free_name(name, self.schema.names)
        return next(fields, name)

    def column(self, table: str, name: str) -> str:
        """Returns the project's name for a column of the set's table."""
        return self._columns[table].get(name, name)

    def entry(self, name: str, entry: Entry) -> Entry:
        """Returns an entry of the set with the same meaning, in the project's columns and kinds."""
        entry = canonical(self._other, name, entry)
        if isinstance(entry, Label):
            return carried(entry, self._other.field(name), self.schema.field(self.name(name)))
        theirs = self._other.table(name)
        names = self._columns[name]
        assert theirs
        renamed = theirs.but(columns=tuple(column.but(name=names[column.name]) for column in theirs.columns))
        strays = {key: key for row in entry.rows for key in row.cells}
        return carried(entry.with_columns_named(strays | names), renamed, self.schema.table(self.name(name)))

    def _refuse_clashes(self) -> None:
        for fields, tables in ((self._own.fields, self._other.tables), (self._other.fields, self._own.tables)):
            if both := {field.name.casefold() for field in fields} & {table.name.casefold() for table in tables}:
                raise Refusal(f"{min(both)} is a field in one schema and a table in the other. Rename the project's.")

    def _merge_table(self, own: TableDef, other: TableDef) -> TableDef:
        names = self._columns[other.name] = {}
        return own.but(columns=self._merge_fields(own.columns, other.columns, names, f"{own.name} · "))

    def _merge_fields(
        self, own: tuple[FieldDef, ...], other: tuple[FieldDef, ...], names: dict[str, str], prefix: str = ""
    ) -> tuple[FieldDef, ...]:
        merged = {field.name: field for field in own}
        known = Names(merged)
        exact = {field.name for field in other}
        for field in other:
            name = known.find(field.name) or field.name
            if name != field.name and (name in exact or name in names.values()):
                name = field.name  # two of the set's fields must not become one
            names[field.name] = name
            if name not in merged:
                merged[name] = self._with_conventions(field)
                self.added.append(prefix + name)
            elif merged[name].kind != field.kind:
                self.notes.append(f"{prefix}{name} is {field.kind} in the set and stays {merged[name].kind} here.")
        return tuple(merged.values())

    def _with_conventions(self, field: FieldDef) -> FieldDef:
        """Returns a new field so that it goes on reading dates and amounts as its set did."""
        if field.kind == "date" and self._own.date_order != self._other.date_order:
            return field.but(date_order=field.date_order or self._other.date_order)
        if field.kind in ("money", "number") and self._own.decimal_mark != self._other.decimal_mark:
            return field.but(decimal_mark=field.decimal_mark or self._other.decimal_mark)
        return field

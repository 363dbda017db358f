"""Making room in a project's schema for a set's labels."""

from collections.abc import Iterable
from itertools import chain
from typing import TypeVar

from pydantic import ValidationError

from projects.editing.extra_fields import free_name
from projects.names.fields import Names
from schema.errors import Refusal, explain
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Entry, Label
from schema.limits import STORED
from schema.members import GroupDef, InClass
from schema.nesting.tree import keys_of
from schema.normalise import AMOUNTS
from schema.values.carrying import canonical, carried, is_read_alike
from schema.wording import some

Shared = TypeVar("Shared", FieldDef, TableDef)


class SchemaMerge:
    """Adds to a project's schema what only a set has. What the project defines only gains classes."""

    def __init__(self, own: Schema, other: Schema) -> None:
        self.added: list[str] = []
        self.notes: list[str] = []
        self.names: dict[str, str] = {}
        """The project's spelling of each of the set's names."""
        self._columns: dict[str, dict[str, str]] = {}
        self._own = own if own.names else other.but(fields=(), tables=(), sums=())
        self._other = other
        self._refuse_clashes()
        self._class_field = self._merged_class_field()
        fields = self._merge_fields(own.fields, other.fields, self.names)
        tables = {table.name: table for table in own.tables}
        known = Names(tables)
        for table in other.tables:
            name = self.names[table.name] = _twin(table, own.tables) or known.find(table.name) or table.name
            tables[name] = self._merge_table(tables.get(name) or table.but(columns=()), table)
        merged = self._own.but(
            fields=tuple(self._with_all_classes(field) for field in fields),
            tables=tuple(tables.values()),
            groups=_merged_groups(self._own.groups, other.groups, other.classes),
            class_field=self._class_field,
        )
        self.schema = merged if self.added else own
        if not own.names:
            self.schema = self.schema.but(sums=other.sums)
        self._refuse_invalid()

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
        entry = entry.with_columns_named(strays | names)
        own = self.schema.table(self.name(name))
        return entry if own and is_read_alike(renamed, own) else carried(entry, renamed, own)

    def _refuse_clashes(self) -> None:
        for fields, tables in ((self._own.fields, self._other.tables), (self._other.fields, self._own.tables)):
            if both := {field.name.casefold() for field in fields} & {table.name.casefold() for table in tables}:
                raise Refusal(f"{min(both)} is a field in one schema and a table in the other. Rename the project's.")

    def _refuse_invalid(self) -> None:
        try:
            if self.added:
                Schema.model_validate_json(self.schema.to_json(), context=STORED)
        except ValidationError as error:
            raise Refusal(f"The set's schema doesn't fit the project's: {explain(error)}.") from None

    def _merged_class_field(self) -> str | None:
        """Returns the name of the one field that says the class in both schemas."""
        theirs = self._other.class_field
        if theirs and self._own.class_field:
            self.names[theirs] = self._own.class_field
        elif theirs:
            self.names[theirs] = Names(self._own.names).find(theirs) or theirs
            self.added.append(f"classes by {self.names[theirs]}")
        return self.names[theirs] if theirs else self._own.class_field

    def _with_all_classes(self, field: FieldDef) -> FieldDef:
        if field.name != self._class_field:
            return field
        new = [name for name in self._other.classes if name not in field.choices]
        self.added += [f"the class {name}" for name in new]
        return field.but(choices=(*field.choices, *new))

    def _merge_table(self, own: TableDef, other: TableDef) -> TableDef:
        names = self._columns[other.name] = {}
        columns = self._merge_fields(own.columns, other.columns, names, f"{own.name} · ")
        within = {part.name: part.within for part in columns}
        if moved := [column.name for column in other.columns if within[names[column.name]] != column.within]:
            if not other.lists:
                raise Refusal(f"{own.name} has lists inside its rows, which the set can't show. Use a new project.")
            raise Refusal(f"{own.name} · {moved[0]} is in another list in the set. Rename the project's.")
        lists = (*own.lists, *(inner for inner in other.lists if own.list_named(inner.name) is own))
        groups = _merged_groups(own.groups, other.groups, self._other.classes)
        return self._in_classes(own, other).but(columns=columns, lists=lists, groups=groups)

    def _in_classes(self, own: Shared, other: Shared) -> Shared:
        """Returns the project's field or table, in the classes that have it in the set too."""
        theirs = other.classes or self._other.classes
        new: list[str] = [name for name in theirs if own.classes and name not in own.classes]
        self.added += [f"{own.name} in {name}" for name in new]
        return own.but(classes=(*own.classes, *new))

    def _shared(self, own: FieldDef, other: FieldDef) -> FieldDef:
        """Returns the project's field, with what the classes that are new to it say of it."""
        had = own.classes or self._own.classes
        in_class = dict(own.in_class)
        for name in other.classes or self._other.classes:
            theirs = other.of_class(name)
            if name not in had and (theirs.help, theirs.required, theirs.form) != (own.help, own.required, own.form):
                in_class[name] = InClass(help=theirs.help, required=theirs.required, json=theirs.form)
        return self._in_classes(own, other).but(in_class=in_class)

    def _merge_fields(
        self, own: tuple[FieldDef, ...], other: tuple[FieldDef, ...], names: dict[str, str], prefix: str = ""
    ) -> tuple[FieldDef, ...]:
        merged = {field.name: field for field in own}
        known = Names(merged)
        exact = {field.name for field in other}
        for field in other:
            name = names.setdefault(field.name, _twin(field, own) or _known_name(field.name, known, exact, names))
            if name not in merged:
                merged[name] = self._with_conventions(field)
                self.added.append(prefix + name)
                continue
            if merged[name].kind != field.kind:
                self.notes.append(f"{prefix}{name} is {field.kind} in the set and stays {merged[name].kind} here.")
            elif name != self._class_field and (lacking := _lacking_choices(merged[name], field)):
                self.notes.append(f"{prefix}{name} has more choices in the set: {some(lacking)}. Its labels keep them.")
            if not prefix:
                merged[name] = self._shared(merged[name], field)
        return tuple(merged.values())

    def _with_conventions(self, field: FieldDef) -> FieldDef:
        """Returns a new field so that it goes on reading dates and amounts as its set did."""
        if field.kind == "date" and self._own.date_order != self._other.date_order:
            return field.but(date_order=field.date_order or self._other.date_order)
        if field.kind in AMOUNTS and self._own.decimal_mark != self._other.decimal_mark:
            return field.but(decimal_mark=field.decimal_mark or self._other.decimal_mark)
        return field


def _lacking_choices(own: FieldDef, theirs: FieldDef) -> list[str]:
    known = {choice.casefold() for choice in own.choices}
    return [choice for choice in theirs.choices if choice.casefold() not in known]


def _known_name(name: str, known: Names, theirs: set[str], given: dict[str, str]) -> str:
    """Returns the project's spelling of a name, unless two of the set's fields would then become one."""
    found = known.find(name) or name
    return name if found in theirs or found in given.values() else found


def _twin(part: Shared, own: Iterable[Shared]) -> str | None:
    """Returns the name under which the project has this member of these classes, such as `currency (train)`."""
    if not part.classes:
        return None
    in_its_classes = (each for each in own if set(part.classes) <= set(each.classes))
    return next((each.name for each in in_its_classes if keys_of(each) == keys_of(part)), None)


def _merged_groups(
    own: tuple[GroupDef, ...], other: tuple[GroupDef, ...], their_classes: tuple[str, ...]
) -> tuple[GroupDef, ...]:
    """Returns the project's groups, and the set's for the objects and classes that those don't describe."""
    return (*own, *filter(None, (_undescribed(group, own, their_classes) for group in other)))


def _undescribed(group: GroupDef, own: tuple[GroupDef, ...], their_classes: tuple[str, ...]) -> GroupDef | None:
    same = [each.classes for each in own if (each.within, keys_of(each)) == (group.within, keys_of(group))]
    if not same:
        return group
    rest = tuple(name for name in group.classes or their_classes if name not in chain(*same))
    return group.but(classes=rest) if rest and all(same) else None

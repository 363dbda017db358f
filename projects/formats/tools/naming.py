"""Which field or column each of another tool's names stands for, and the schema that has room for them all."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from projects.editing.extra_fields import free_name
from projects.formats.storing.schema_merge import SchemaMerge
from projects.formats.tools.drawn import ToolShape
from projects.limits import check_field_count
from projects.names.fields import Names
from schema.fields import FieldDef, Kind, Schema, TableDef
from schema.normalise import AMOUNTS, Rules, rules_of
from schema.text import clean
from schema.values.kinds import common_kind


class FieldKey(NamedTuple):
    table: str
    """Empty for a field, and for a table as a whole."""
    name: str

    @property
    def entry(self) -> str:
        """The name of the field or the table that it is in."""
        return self.table or self.name


class _Spelling(NamedTuple):
    """What the shapes of one field or column share."""

    table: str
    title: str
    has_row: bool


@dataclass
class _Alike:
    """What naming needs of the shapes that have one spelling."""

    first: ToolShape
    texts: list[str]
    """Those that a person stands behind."""
    are_extra_fields: bool = True


class FieldNaming:
    """Gives each shape its field or column: the project's own, or else the set's, or else a new one."""

    def __init__(self, own: Schema | None, given: Schema, shapes: Iterable[ToolShape]) -> None:
        merge = SchemaMerge(own or Schema(), given)
        self.schema = merge.schema if own or given.names else given
        self._renamed = merge.names
        self._stated = _stated_rules(given, merge)
        by_spelling = _by_spelling(shapes)
        self._check_field_count(by_spelling)
        titles = {(spelling.table, spelling.title) for spelling in by_spelling}
        self._claims = Counter(self._alike(table, title) for table, title in titles)
        self._keys: dict[_Spelling, FieldKey] = {}
        for spelling, alike in by_spelling.items():
            self._keys[spelling] = self._known(alike.first) or self._new(alike)

    def key(self, shape: ToolShape) -> FieldKey | None:
        return self._keys.get(_spelling(shape)) or self._known(shape)

    def field(self, key: FieldKey, shape: ToolShape) -> FieldDef:
        """Returns the definition to read a shape by: the project's, with any conventions that the set states."""
        table = self.schema.table(key.table)
        known = table.column(key.name) if table else self.schema.field(key.name)
        if known is None:
            return FieldDef(name=key.name, kind=shape.extra_field.kind if shape.extra_field else "text")
        if stated := self._stated.get(key):
            if known.kind == "date" and stated.order:
                return known.but(date_order=stated.order)
            if known.kind in AMOUNTS and stated.mark:
                return known.but(decimal_mark=stated.mark)
        return known

    def _check_field_count(self, by_spelling: dict[_Spelling, _Alike]) -> None:
        """Refuses too many names before any is looked up, since each is held against all the fields so far."""
        titles = {
            (spelling.table, spelling.title) for spelling, alike in by_spelling.items() if not alike.are_extra_fields
        }
        columns = sum(len(table.columns) for table in self.schema.tables)
        check_field_count(len(titles) - len(self.schema.names) - columns)

    def _choices(self, table: str) -> list[dict[str, FieldKey]]:
        """Returns the known names in groups, in the order in which they are tried."""
        if table:
            found = self._table(table)
            return [{key.name: key for key in _column_keys([found])}] if found else []
        columns = _column_keys(self.schema.tables)
        uses = Counter(key.name.casefold() for key in columns)
        return [
            {name: FieldKey("", name) for name in self.schema.names},
            {".".join(key): key for key in columns},
            {key.name: key for key in columns if uses[key.name.casefold()] == 1},
        ]

    def _table(self, name: str) -> TableDef | None:
        return self.schema.table(Names(table.name for table in self.schema.tables).find(name) or "")

    def _alike(self, table: str, title: str) -> FieldKey | None:
        for keys in self._choices(table):
            if name := Names(keys).find(title):
                return keys[name]
        return None

    def _known(self, shape: ToolShape) -> FieldKey | None:
        key = self._same_but_for_case(shape) or self._loosely(shape)
        if key and not key.table and self.schema.table(key.name) and not shape.absent:
            return None  # a table as a whole can only be said to be absent
        return key

    def _same_but_for_case(self, shape: ToolShape) -> FieldKey | None:
        title = _spelling(shape).title
        choices = self._choices(shape.table)
        if shape.row is not None:  # a column may have a field's name
            choices.sort(key=lambda keys: not any(key.table for key in keys.values()))
        for keys in choices:
            for name, key in keys.items():
                if clean(name).casefold() == title:
                    return key
        return None

    def _loosely(self, shape: ToolShape) -> FieldKey | None:
        table, title, _ = _spelling(shape)
        if not table and shape.title in self._renamed:
            return FieldKey("", self._renamed[shape.title])
        alike = None if shape.extra_field else self._alike(table, title)
        return alike if self._claims[alike] == 1 else None  # "Tax" and "Tax %" must not become one field

    def _new(self, alike: _Alike) -> FieldKey:
        """Adds a field or a column for these shapes, unless they are all of extra fields."""
        table, name = _table_and_name(alike.first)
        kind = common_kind(alike.texts)
        if table:
            return self._new_column(table, name, kind)
        name = free_name(name, self.schema.names)
        if not alike.are_extra_fields:
            self.schema = self.schema.but(fields=(*self.schema.fields, FieldDef(name=name, kind=kind)))
        return FieldKey("", name)

    def _new_column(self, table: str, name: str, kind: Kind) -> FieldKey:
        old = self._table(table)
        columns = old.columns if old else ()
        column = FieldDef(name=free_name(name, (each.name for each in columns)), kind=kind)
        new = TableDef(name=old.name if old else free_name(table, self.schema.names), column=(*columns, column))
        tables = {each.name: each for each in self.schema.tables} | {new.name: new}
        self.schema = self.schema.but(tables=tuple(tables.values()))
        return FieldKey(new.name, column.name)


def _stated_rules(given: Schema, merge: SchemaMerge) -> dict[FieldKey, Rules]:
    """Returns how the set says that its dates and amounts are written."""
    stated = {FieldKey("", merge.name(field.name)): rules_of(given, field) for field in given.fields}
    for table in given.tables:
        for column in table.columns:
            stated[FieldKey(merge.name(table.name), merge.column(table.name, column.name))] = rules_of(given, column)
    return stated


def _column_keys(tables: Iterable[TableDef]) -> list[FieldKey]:
    return [FieldKey(table.name, column.name) for table in tables for column in table.columns]


def _table_and_name(shape: ToolShape) -> tuple[str, str]:
    """Returns the shape's own table and title, or the two parts of a cell's `table.column`."""
    table, _, column = shape.title.strip().rpartition(".")
    if not shape.table and shape.row is not None and table and column:
        return table, column
    return shape.table, shape.title


def _by_spelling(shapes: Iterable[ToolShape]) -> dict[_Spelling, _Alike]:
    found: dict[_Spelling, _Alike] = {}
    for shape in shapes:
        alike = found.setdefault(_spelling(shape), _Alike(shape, []))
        alike.are_extra_fields &= bool(shape.extra_field)
        if shape.text and not shape.guess:
            alike.texts.append(shape.text)
    return found


def _spelling(shape: ToolShape) -> _Spelling:
    return _Spelling(clean(shape.table).casefold(), clean(shape.title).casefold(), shape.row is not None)

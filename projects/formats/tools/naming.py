"""Which field or column each of another tool's names stands for, and the schema that has room for them all."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from projects.editing.extra_fields import free_name, likely_kind
from projects.formats.storing.schema_merge import SchemaMerge
from projects.formats.tools.marks import ToolShape
from projects.limits import check_field_count
from projects.names.fields import Names
from schema.fields import FieldDef, Kind, Schema, TableDef
from schema.normalise import AMOUNTS, rules_of
from schema.text import clean

Key = tuple[str, str]
"""A table, or nothing, and a name."""


class FieldNaming:
    """The project's own definitions come first, then the set's, and what neither has is judged by its values."""

    def __init__(self, own: Schema | None, given: Schema, marks: Iterable[ToolShape]) -> None:
        merge = SchemaMerge(own or Schema(), given)
        self.schema = merge.schema if own or given.names else given
        self._renamed = merge.names
        self._stated = {("", merge.name(field.name)): rules_of(given, field) for field in given.fields}
        """How the set says that its dates and amounts are written."""
        for table in given.tables:
            for column in table.columns:
                self._stated[merge.name(table.name), merge.column(table.name, column.name)] = rules_of(given, column)
        self._keys: dict[tuple[str, str, bool], Key] = {}
        spelt: dict[tuple[str, str, bool], list[ToolShape]] = defaultdict(list)
        for mark in marks:
            spelt[_spelling(mark)].append(mark)
        # Before any is looked up, since each is held against all the fields so far.
        fields = {spelling[:2] for spelling, alike in spelt.items() if not all(mark.test for mark in alike)}
        check_field_count(len(fields) - sum(map(len, self._choices("")[:2])))
        titles = {(table, title) for table, title, _ in spelt}
        self._claims = Counter(key for table, title in titles if (key := self._alike(table, title)))
        for spelling, alike in spelt.items():
            self._keys[spelling] = self._known(alike[0]) or self._new(alike)

    def key(self, mark: ToolShape) -> Key | None:
        return self._keys.get(_spelling(mark)) or self._known(mark)

    def field(self, key: Key, mark: ToolShape) -> FieldDef:
        """The definition to read a mark by: the project's, with any conventions that the set states."""
        table = self.schema.table(key[0])
        known = table.column(key[1]) if table else self.schema.field(key[1])
        if known and (stated := self._stated.get(key)):
            if known.kind == "date" and stated.order:
                return known.but(date_order=stated.order)
            if known.kind in AMOUNTS and stated.mark:
                return known.but(decimal_mark=stated.mark)
        return known or FieldDef(name=key[1], kind=mark.test.kind if mark.test else "text")

    def _choices(self, table: str) -> list[dict[str, Key]]:
        """Spellings, in the order in which they are tried."""
        tables = self.schema.tables
        if table:
            found = self._table(table)
            return [{column.name: (found.name, column.name) for column in found.columns}] if found else []
        columns = [(each.name, column.name) for each in tables for column in each.columns]
        uses = Counter(name.casefold() for _, name in columns)
        return [
            {name: ("", name) for name in self.schema.names},
            {".".join(key): key for key in columns},
            {key[1]: key for key in columns if uses[key[1].casefold()] == 1},
        ]

    def _table(self, name: str) -> TableDef | None:
        return self.schema.table(Names(table.name for table in self.schema.tables).find(name) or "")

    def _alike(self, table: str, title: str) -> Key | None:
        return next((keys[name] for keys in self._choices(table) if (name := Names(keys).find(title))), None)

    def _known(self, mark: ToolShape) -> Key | None:
        table, title, _ = _spelling(mark)
        choices = self._choices(mark.table)
        if mark.row is not None:  # a column may have a field's name
            choices.sort(key=lambda keys: not any(key[0] for key in keys.values()))
        key = next((key for keys in choices for name, key in keys.items() if clean(name).casefold() == title), None)
        if key is None and not table and mark.title in self._renamed:
            key = ("", self._renamed[mark.title])
        # "Tax" and "Tax %" must not become one field.
        if key is None and not mark.test and (alike := self._alike(table, title)) and self._claims[alike] == 1:
            key = alike
        is_a_tables = key is not None and not key[0] and self.schema.table(key[1])
        return None if is_a_tables and not mark.absent else key

    def _new(self, marks: list[ToolShape]) -> Key:
        mark, schema = marks[0], self.schema
        table, name = mark.table, mark.title
        if not table and mark.row is not None and all(parts := name.strip().rpartition(".")[::2]):
            table, name = parts
        kind = _kind([each.text for each in marks if each.text and not each.guess])
        if not table:
            name = free_name(name, schema.names)
            if not all(each.test for each in marks):
                self.schema = schema.but(fields=(*schema.fields, FieldDef(name=name, kind=kind)))
            return "", name
        old = self._table(table)
        columns = old.columns if old else ()
        column = FieldDef(name=free_name(name, (each.name for each in columns)), kind=kind)
        new = TableDef(name=old.name if old else free_name(table, schema.names), column=(*columns, column))
        tables = tuple(new if each is old else each for each in schema.tables)
        self.schema = schema.but(tables=tables if old else (*tables, new))
        return new.name, column.name


def _spelling(mark: ToolShape) -> tuple[str, str, bool]:
    return clean(mark.table).casefold(), clean(mark.title).casefold(), mark.row is not None


def _kind(texts: list[str]) -> Kind:
    """A kind that every value has beyond doubt. Bare digits may be a code, so they don't make a number."""
    kinds = set(map(likely_kind, texts))
    kind: Kind = "date" if kinds == {"date"} else "money" if kinds - {"number"} == {"money"} else "text"
    return "code" if kinds and kinds <= {"code", "number"} else kind

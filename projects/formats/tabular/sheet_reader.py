"""From the rows of sheets whose columns are mapped, to the documents and labels of a set."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, cast

from projects.adding import NewFile
from projects.formats.printed import SetLocales
from projects.formats.sets import Item, LabelledSet
from projects.formats.tabular.cells import locale_in
from projects.formats.tabular.columns import (
    DOCUMENT,
    LOCALE,
    NEW,
    TYPE,
    TYPES,
    Column,
    guess_field,
)
from projects.formats.tabular.import_options import Options
from projects.formats.tabular.item_columns import ROW, STARTS, column_terms
from projects.formats.tabular.items import SheetItems, gives_again
from projects.formats.tabular.matching import RowFiles
from projects.formats.tabular.tables import (
    NamedRow,
    SheetTable,
    cell_at,
)
from projects.formats.tabular.values import SheetRow, SheetValues
from projects.limits import check_field_count
from projects.project import Project
from projects.system.progress import Monitor
from schema.documents import DOCUMENT_TYPES, DocumentType
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label, Row, TableLabel, Truth, unchecked
from schema.locales import Locale
from schema.values.compare import labels_match
from schema.values.stored import value_of
from schema.wording import some


class _Mapped(NamedTuple):
    """The indexes of a sheet's columns."""

    own: dict[str, int]
    """Of those about the document as a whole, by their folded targets."""
    fields: list[tuple[FieldDef, int]]
    items: dict[int, str]


class SheetReader:
    def __init__(
        self, schema: Schema, documents: RowFiles, source: str, options: Options, project: Project | None
    ) -> None:
        self.labelled = LabelledSet(schema, has_places=False)
        self.empty = 0
        self.misfits: list[str] = []
        self.idle: list[str] = []
        """The sheets in which no column fills anything."""
        self._documents = documents
        self._source = source
        self._options = options
        self._project = project
        self._items: dict[Path, tuple[Item, str]] = {}
        """Each with the row that first named it."""
        self._locales = SetLocales(project)

    def read(self, table: SheetTable, columns: list[Column], monitor: Monitor) -> None:
        """Adds an item for each document that a row names, or adds to the item that an earlier sheet gave."""
        mapped = self._mapped(table, columns)
        if not (mapped.fields or mapped.items):
            self.idle.append(table.title)
            return
        named, lines = table.document_rows(mapped.own[DOCUMENT], mapped.own.values(), mapped.items)
        self.labelled.notes += self._documents.match(row.name for row in named)
        files = {row.name: self._file(row) for row in named}
        locales = {row.name: self._locale(row, mapped.own.get(LOCALE), files[row.name], table) for row in named}
        rows = [SheetRow(line, cells, locales[name]) for line, name, cells in named]
        stated = Locale(date_order=self._options.date_order, decimal_mark=self._options.decimal_mark)
        schema = self.labelled.schema
        values = SheetValues(schema, table.title, {field.name: at for field, at in mapped.fields}, rows, stated)
        items = SheetItems(schema, table, mapped.items, lines, locales, stated)
        for done, ((name, file), row) in enumerate(zip(files.items(), rows, strict=True)):
            monitor.report(done, len(rows), "Reading the sheet")
            if file:
                where = table.where(row.line)
                stored = self._stored(file)
                labels = self._labels(stored.fields, row, mapped, values, where)
                truth = Truth(fields=labels, tables=self._rows(stored.tables, name, items))
                self._add(_item(file, truth, row, mapped, values), name, where)

    def _mapped(self, table: SheetTable, columns: list[Column]) -> _Mapped:
        of_items = {*column_terms(self.labelled.schema), ROW, STARTS}
        items = {column.at: column.target for column in columns if column.target in of_items}
        own, fields = self._fields(table, [column for column in columns if column.at not in items])
        return _Mapped(own, fields, items)

    def _add(self, item: Item, name: str, where: str) -> None:
        first, first_where = self._items.setdefault(item.file.path, (item, where))
        if first is item:
            self.labelled.items.append(item)
            return
        earlier, later = first.truth, item.truth
        if gives_again(earlier, later):
            raise Refusal(f"{where}: {name} is the same document as in {first_where}. Keep one of the two.")
        if later.fields:
            first.file = item.file
            first.inferred = item.inferred
        first.truth = earlier.changed(later.entries)

    def _file(self, row: NamedRow) -> NewFile | None:
        try:
            return self._documents.find(row.name)
        except Refusal as reason:
            self.labelled.unmatched.append(f"{row.name} (line {row.line}: {reason})")
            return None

    def _locale(self, row: NamedRow, locale_at: int | None, file: NewFile | None, table: SheetTable) -> Locale:
        """Returns the row's locale, or else the one that its document has on an earlier sheet or in the project."""
        tag = cell_at(row.cells, locale_at)
        if not tag and file:
            earlier = self._items[file.path][0].file.locale if file.path in self._items else None
            tag = earlier or self._locales.of(file) or ""
        return locale_in(tag, table.where(row.line))

    def _rows(self, stored: dict[str, TableLabel], name: str, items: SheetItems) -> dict[str, TableLabel]:
        tables = items.tables(name, origin="imported", source=self._source)
        wanted = {}
        for table in self.labelled.schema.tables:
            label = tables.get(table.name)
            if label and (label.rows or self._options.empty == "absent"):
                wanted[table.name] = _stored_rows_if_same(table, label, stored.get(table.name))
        return wanted

    def _labels(
        self, stored: dict[str, Label], row: SheetRow, mapped: _Mapped, values: SheetValues, where: str
    ) -> dict[str, Label]:
        labels = {}
        for field, _ in mapped.fields:
            label = values.label(field, row)
            if label and self._is_wanted(field, label, where):
                label = _stored_if_same(field, label, stored.get(field.name))
                labels[field.name] = label.but(checks=(), origin="imported", source=self._source)
        return labels

    def _stored(self, file: NewFile) -> Truth:
        if self._project and file.name and (document := self._project.documents.named(file.name)):
            return self._project.labels.get(document.id)
        return Truth()

    def _fields(self, table: SheetTable, columns: list[Column]) -> tuple[dict[str, int], list[tuple[FieldDef, int]]]:
        """Returns each used column's index by its folded target, and the fields that are filled with theirs."""
        by_name: dict[str, Column] = {}
        fields = []
        for column in columns:
            if not column.target:
                continue
            name = column.heading if column.target == NEW else column.target
            first = by_name.setdefault(name.casefold(), column)
            if first is not column:
                raise Refusal(
                    f"{table.title}: the columns {first.heading} and {column.heading} would both fill {name}. "
                    "Rename one, or leave it out."
                )
            if name not in (DOCUMENT, TYPE, LOCALE):
                fields.append((self._field(name, column), column.at))
        if DOCUMENT not in by_name:
            raise Refusal(
                f"{table.title}: say which column names the documents (--map COLUMN=document). "
                f"It has: {some([column.heading for column in columns], 30)}."
            )
        return {name: column.at for name, column in by_name.items()}, fields

    def _field(self, name: str, column: Column) -> FieldDef:
        schema = self.labelled.schema
        name = next((known for known in schema.names if known.casefold() == name.casefold()), name)
        if schema.table(name):
            raise Refusal(f"{name} is a table in the schema, which one cell can't fill. Map it to {name}.COLUMN.")
        field = schema.field(name)
        if not field:
            check_field_count(len(schema.fields) + 1)
            field = guess_field(name, column.cells)
            self.labelled.schema = schema.but(fields=(*schema.fields, field))
        return field

    def _is_wanted(self, field: FieldDef, label: Label, where: str) -> bool:
        """Whether to store it. Empty cells and values of another kind are counted for the report."""
        if label.value is None:
            self.empty += 1
            return self._options.empty == "absent"
        if not value_of(field, label).fits:
            self.misfits.append(f"{where}, {field.name} ({label.value[:40]})")
        return True


def _item(file: NewFile, truth: Truth, row: SheetRow, mapped: _Mapped, values: SheetValues) -> Item:
    file = file._replace(type=_type_in(row, mapped.own.get(TYPE)), locale=row.locale.tag or None)
    inferred = {field.name for field, _ in mapped.fields if values.is_inferred(field, row)}
    return Item(file, truth, inferred=inferred)


def _type_in(row: SheetRow, type_at: int | None) -> DocumentType | None:
    found = TYPES.find(cell_at(row.cells, type_at))
    return next((type for type in DOCUMENT_TYPES if type == found), None)


def _stored_if_same(field: FieldDef, label: Label, stored: Label | None) -> Label:
    """Returns the stored label if the sheet's agrees with it, since a sheet has no reasons or inferred values."""
    if stored and labels_match(field, label, stored) and value_of(field, stored).text == value_of(field, label).text:
        return stored
    return label


def _stored_rows_if_same(table: TableDef, label: TableLabel, stored: TableLabel | None) -> TableLabel:
    """Returns what `_stored_if_same` does, for a table."""

    def texts(rows: Iterable[Row]) -> list[object]:
        values = [([value_of(each, row.cells.get(each.name)).text for each in table.columns], row) for row in rows]
        return [(own, row.unlabelled, row.starts) for own, row in values if any(own)]

    if stored and texts(stored.rows) == texts(label.rows):
        return cast(TableLabel, unchecked(stored))
    return label

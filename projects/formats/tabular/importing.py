"""Values from a CSV file or an XLSX workbook, with a row for each document."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import Field

from projects.adding import NewFile
from projects.formats.printed import SetLocales
from projects.formats.sets import Item, LabelledSet
from projects.formats.tabular.cells import locale_in
from projects.formats.tabular.columns import (
    DOCUMENT,
    FILE_HEADINGS,
    LOCALE,
    NEW,
    TYPE,
    TYPES,
    Column,
    guess_field,
    heading,
    map_columns,
)
from projects.formats.tabular.matching import RowFiles
from projects.formats.tabular.tables import (
    HeaderTest,
    NamedRow,
    SheetTable,
    cell_at,
    count_filled,
    find_tables,
    own_column,
)
from projects.formats.tabular.values import SheetRow, SheetValues
from projects.limits import check_field_count
from projects.names.fields import Names
from projects.project import Project
from projects.system.progress import Monitor
from schema.documents import DOCUMENT_TYPES, DocumentType
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.labels import Label, Truth
from schema.locales import DateOrder, DecimalMark, Locale
from schema.model import Model
from schema.text import storable
from schema.values.compare import labels_match
from schema.values.stored import value_of
from schema.wording import plural, some


class Options(Model):
    empty: Literal["absent", "unlabelled"] = Field(
        default="absent", title="An empty cell is", description="Absent says that the document has no such value."
    )
    date_order: DateOrder | None = Field(default=None, title="Dates", description="as the sheet shows")
    decimal_mark: DecimalMark | None = Field(default=None, title="Decimal mark", description="as the sheet shows")
    documents: Path | None = Field(
        default=None,
        title="Documents' folder",
        description="The sheet's own folder",
        json_schema_extra={"folder": True},
    )
    columns: dict[str, str] = Field(default={}, title="Columns", description="Their heading and our field.")
    sheet: str | None = Field(default=None, title="Sheet", description="Every visible sheet of a workbook")
    hidden_rows: Literal["read", "skipped"] = Field(default="read", title="Hidden rows are")


class _Sheets:
    def __init__(self, path: Path, options: Options, project: Project | None) -> None:
        folder = options.documents or path.parent
        if not folder.is_dir():
            raise Refusal(f"{folder} is not a folder. Choose the one that holds the documents.")
        self.schema = project.schema if project else Schema(name=heading(storable(path.stem)) or "untitled")
        self.documents = RowFiles(project, folder)
        self.tables = _tables(path, self.schema, options)
        self.columns = [map_columns(table, self.schema, options.columns, self.documents) for table in self.tables]
        self.all_columns = [column for of_table in self.columns for column in of_table]


def read_columns(path: Path, options: Options, project: Project | None) -> list[Column]:
    """Returns each heading once, with what it would fill, even where the values would be refused."""
    columns = _Sheets(path, options, project).all_columns
    return list({column.heading: column for column in columns}.values())


def targets(project: Project | None) -> list[str]:
    return [DOCUMENT, TYPE, LOCALE, NEW, *(field.name for field in (project.schema.fields if project else ()))]


def _tables(path: Path, schema: Schema, options: Options) -> list[SheetTable]:
    tables = []
    for table in find_tables(path, *_header_tests(schema, options.columns), sheet=options.sheet):
        rows = table.rows
        if options.hidden_rows == "skipped":
            rows = [(line, cells) for line, cells in rows if line not in table.hidden]
        if rows:
            tables.append(table._replace(rows=rows))
    if not tables:
        raise Refusal(f"{path.name} has no header row with rows below it: a document's name and its values in each.")
    return tables


def _header_tests(schema: Schema, chosen: dict[str, str]) -> list[HeaderTest]:
    """Returns the ways to tell a header, the surest first."""
    fields = Names(field.name for field in schema.fields)
    theirs = Names(chosen)
    naming = Names(their for their, ours in chosen.items() if ours.strip().lower() in (DOCUMENT, "document"))

    def names_documents(cells: list[str]) -> bool:
        has_name = own_column(cells, fields, FILE_HEADINGS) is not None or any(map(naming.find, cells))
        return has_name and count_filled(cells) > 1

    def names_fields(cells: list[str]) -> bool:
        return count_filled(cells) > 1 and any(fields.find(heading(cell)) or theirs.find(cell) for cell in cells)

    return [
        lambda cells: names_documents(cells) and names_fields(cells),
        names_documents,
        names_fields,
        lambda cells: count_filled(cells) > 2,
        lambda cells: count_filled(cells) > 1,
    ]


def read_set(path: Path, monitor: Monitor, options: Options, project: Project | None = None) -> LabelledSet:
    sheets = _Sheets(path, options, project)
    headings = list(dict.fromkeys(column.heading for column in sheets.all_columns))
    if unknown := [their for their in options.columns if not Names(headings).find(their)]:
        raise Refusal(f"{path.name} has no column named {unknown[0]}. It has: {some(headings, 30)}.")
    reader = _Reader(sheets, storable(path.name), options, project)
    for table, mapped in zip(sheets.tables, sheets.columns, strict=True):
        reader.read(table, mapped, monitor)
    labelled = reader.labelled
    if not labelled.items:
        raise Refusal(
            f"No row of {path.name} matches a document: {some(labelled.unmatched, 3)}. "
            "Add the documents to the project, or name their folder (--set documents=FOLDER)."
        )
    labelled.notes += _notes(sheets, reader, options)
    return labelled


def _notes(sheets: _Sheets, reader: "_Reader", options: Options) -> Iterator[str]:
    if len(sheets.tables) > 1:
        yield f"Read {some([table.title for table in sheets.tables], 12)}."
    if left_out := list(dict.fromkeys(column.heading for column in sheets.all_columns if not column.target)):
        yield f"Columns left out: {some(left_out, 20)}. To take one, map it to a field (--map THEIR=OURS)."
    if reader.empty:
        yield f"{plural(reader.empty, 'empty cell')} taken as {options.empty} (--set empty=…)."
    if hidden := sum(line in table.hidden for table in sheets.tables for line, _ in table.rows):
        yield f"Also read {plural(hidden, 'hidden row')} (--set hidden_rows=skipped leaves them out)."
    if reader.misfits:
        yield f"Not of their field's kind, so kept as text: {some(reader.misfits, 10)}."


class _Reader:
    def __init__(self, sheets: _Sheets, source: str, options: Options, project: Project | None) -> None:
        self.labelled = LabelledSet(sheets.schema, has_places=False)
        self.empty = 0
        self.misfits: list[str] = []
        self._documents = sheets.documents
        self._source = source
        self._options = options
        self._project = project
        self._first_rows: dict[Path, str] = {}
        self._locales = SetLocales(project)

    def read(self, table: SheetTable, columns: list[Column], monitor: Monitor) -> None:
        """Adds an item for each row that names a document."""
        indexes, filled = self._fields(table, columns)
        named = table.named_rows(indexes[DOCUMENT], indexes.values())
        self.labelled.notes += self._documents.match(row.name for row in named)
        files = [self._file(row, table.where(row.line)) for row in named]
        rows = [
            SheetRow(row.line, row.cells, self._locale(row, indexes.get(LOCALE), file, table.where(row.line)))
            for row, file in zip(named, files, strict=True)
        ]
        stated = Locale(date_order=self._options.date_order, decimal_mark=self._options.decimal_mark)
        values = SheetValues(self.labelled.schema, table.title, {field.name: at for field, at in filled}, rows, stated)
        fields = [field for field, _ in filled]
        for done, (file, row) in enumerate(zip(files, rows, strict=True)):
            monitor.report(done, len(rows), "Reading the sheet")
            if file is None:
                continue
            labels = self._labels(file, row, fields, values, table.where(row.line))
            file = file._replace(type=_type_in(row, indexes.get(TYPE)), locale=row.locale.tag or None)
            inferred = {field.name for field in fields if values.is_inferred(field, row)}
            self.labelled.items.append(Item(file, Truth(fields=labels), inferred=inferred))

    def _file(self, row: NamedRow, where: str) -> NewFile | None:
        try:
            file = self._documents.find(row.name)
        except Refusal as reason:
            self.labelled.unmatched.append(f"{row.name} (line {row.line}: {reason})")
            return None
        first = self._first_rows.setdefault(file.path, where)
        if first != where:
            raise Refusal(f"{where}: {row.name} is the same document as in {first}. Keep one of the two.")
        return file

    def _locale(self, row: NamedRow, locale_at: int | None, file: NewFile | None, where: str) -> Locale:
        """Returns the row's locale, or else the one that its document has."""
        tag = cell_at(row.cells, locale_at)
        if not tag and file:
            tag = self._locales.of(file) or ""
        return locale_in(tag, where)

    def _labels(
        self, file: NewFile, row: SheetRow, fields: list[FieldDef], values: SheetValues, where: str
    ) -> dict[str, Label]:
        stored = self._stored_labels(file)
        labels = {}
        for field in fields:
            label = values.label(field, row)
            if label and self._is_wanted(field, label, where):
                label = _stored_if_same(field, label, stored.get(field.name))
                labels[field.name] = label.but(checks=(), origin="imported", source=self._source)
        return labels

    def _stored_labels(self, file: NewFile) -> dict[str, Label]:
        if self._project and file.name and (document := self._project.documents.named(file.name)):
            return self._project.labels.get(document.id).fields
        return {}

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
        if not fields:
            raise Refusal(f"{table.title}: no column is named like a field. Map one to a field (--map THEIR=OURS).")
        return {name: column.at for name, column in by_name.items()}, fields

    def _field(self, name: str, column: Column) -> FieldDef:
        schema = self.labelled.schema
        name = next((known for known in schema.names if known.casefold() == name.casefold()), name)
        if schema.table(name):
            raise Refusal(f"{name} is a table in the schema, which one cell can't fill. Leave the column out.")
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


def _type_in(row: SheetRow, type_at: int | None) -> DocumentType | None:
    found = TYPES.find(cell_at(row.cells, type_at))
    return next((type for type in DOCUMENT_TYPES if type == found), None)


def _stored_if_same(field: FieldDef, label: Label, stored: Label | None) -> Label:
    """Returns the stored label if the sheet's agrees with it, since a sheet has no reasons or inferred values."""
    if stored and labels_match(field, label, stored) and value_of(field, stored).text == value_of(field, label).text:
        return stored
    return label

"""Values from a CSV file or an XLSX workbook, with a row for each document."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from projects.adding import NewFile
from projects.formats.files import Names
from projects.formats.printed import SetLocales
from projects.formats.sets import Item, LabelledSet
from projects.formats.tabular.cells import locale_in
from projects.formats.tabular.columns import (
    DOCUMENT,
    FILE_HEADERS,
    LOCALE,
    NEW,
    TYPE,
    TYPES,
    Column,
    heading,
    map_columns,
)
from projects.formats.tabular.csv_rows import named_rows, own_column
from projects.formats.tabular.guessing import guess_field
from projects.formats.tabular.matching import RowFiles
from projects.formats.tabular.tables import SheetTable, find_tables
from projects.formats.tabular.values import SheetRow, SheetValues
from projects.limits import check_field_count
from projects.project import Project
from projects.system.progress import Monitor
from schema.documents import DOCUMENT_TYPES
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
    documents: Path | None = Field(default=None, title="Documents' folder", description="The sheet's own folder")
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


def read_columns(path: Path, options: Options, project: Project | None) -> list[Column]:
    """Each heading once, with what it would fill, even where the values would be refused."""
    columns = (column for each in _Sheets(path, options, project).columns for column in each)
    return list({column.heading: column for column in columns}.values())


def targets(project: Project | None) -> list[str]:
    return [DOCUMENT, TYPE, LOCALE, NEW, *(field.name for field in (project.schema.fields if project else ()))]


def _tables(path: Path, schema: Schema, options: Options) -> list[SheetTable]:
    fields, theirs = Names(field.name for field in schema.fields), Names(options.columns)
    naming = Names(their for their, ours in options.columns.items() if ours.strip().lower() in (DOCUMENT, "document"))

    def filled(cells: list[str]) -> int:
        return sum(bool(cell.strip()) for cell in cells)

    def names_documents(cells: list[str]) -> bool:
        has_name = own_column(cells, fields, FILE_HEADERS) is not None or any(map(naming.find, cells))
        return has_name and filled(cells) > 1

    def names_fields(cells: list[str]) -> bool:
        return filled(cells) > 1 and any(fields.find(heading(cell)) or theirs.find(cell) for cell in cells)

    tests = (lambda cells: names_documents(cells) and names_fields(cells)), names_documents, names_fields
    tables = find_tables(path, *tests, lambda cells: filled(cells) > 2, lambda c: filled(c) > 1, sheet=options.sheet)
    if options.hidden_rows == "skipped":
        tables = [table._replace(rows=[row for row in table.rows if row[0] not in table.hidden]) for table in tables]
    if not (tables := [table for table in tables if table.rows]):
        raise Refusal(f"{path.name} has no header row with rows below it: a document's name and its values in each.")
    return tables


def read_set(path: Path, monitor: Monitor, options: Options, project: Project | None = None) -> LabelledSet:
    sheets = _Sheets(path, options, project)
    columns = [column for each in sheets.columns for column in each]
    headings = list(dict.fromkeys(column.heading for column in columns))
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
    hidden = sum(line in table.hidden for table in sheets.tables for line, _ in table.rows)
    left_out = list(dict.fromkeys(column.heading for column in columns if not column.target))
    notes = (
        (sheets.tables[1:], f"Read {some([table.title for table in sheets.tables], 12)}."),
        (left_out, f"Columns left out: {some(left_out, 20)}. To take one, map it to a field (--map THEIR=OURS)."),
        (reader.empty, f"{plural(reader.empty, 'empty cell')} taken as {options.empty} (--set empty=…)."),
        (hidden, f"Also read {plural(hidden, 'hidden row')} (--set hidden_rows=skipped leaves them out)."),
        (reader.misfits, f"Not of their field's kind, so kept as text: {some(reader.misfits, 10)}."),
    )
    labelled.notes += [note for applies, note in notes if applies]
    return labelled


class _Reader:
    def __init__(self, sheets: _Sheets, source: str, options: Options, project: Project | None) -> None:
        self.labelled = LabelledSet(sheets.schema, has_places=False)
        self.empty, self.misfits = 0, list[str]()
        self._documents, self._source, self._options, self._project = sheets.documents, source, options, project
        self._rows: dict[Path, str] = {}
        self._locales = SetLocales(project)

    def read(self, table: SheetTable, columns: list[Column], monitor: Monitor) -> None:
        own, fields = self._fields(table, columns)
        needed = max(column.at for column in columns if column.target) + 1
        named = list(named_rows(iter(table.rows), own[DOCUMENT].at, needed, len(table.header), table.title))
        self.labelled.notes += self._documents.match(name for _, name, _ in named)
        files = [self._file(name, f"{table.title}, line {line}", line) for line, name, _ in named]
        rows = []
        for file, (line, _, cells) in zip(files, named, strict=True):
            tag = cells[own[LOCALE].at].strip() if LOCALE in own else ""
            tag = tag or (file and self._locales.of(file)) or ""
            rows.append(SheetRow(line, cells, locale_in(tag, f"{table.title}, line {line}")))
        stated = Locale(date_order=self._options.date_order, decimal_mark=self._options.decimal_mark)
        indexes = {field.name: column.at for field, column in fields}
        values = SheetValues(self.labelled.schema, table.title, indexes, rows, stated)
        for done, (file, row) in enumerate(zip(files, rows, strict=True)):
            monitor.report(done, len(rows), "Reading the sheet")
            if file is None:
                continue
            document = self._project and file.name and self._project.documents.named(file.name)
            stored = self._project.labels.get(document.id).fields if self._project and document else {}
            labels = {}
            for field, _ in fields:
                label = values.label(field, row)
                if label and self._is_wanted(field, label, f"{table.title}, line {row.line}"):
                    label = _stored_if_same(field, label, stored.get(field.name))
                    labels[field.name] = label.but(checks=(), origin="imported", source=self._source)
            typed = TYPES.find(row.cells[own[TYPE].at]) if TYPE in own else None
            type = next((type for type in DOCUMENT_TYPES if type == typed), None)
            file = file._replace(type=type, locale=row.locale.tag or None)
            inferred = {field.name for field, _ in fields if values.is_inferred(field, row)}
            self.labelled.items.append(Item(file, Truth(fields=labels), inferred=inferred))

    def _file(self, name: str, where: str, line: int) -> NewFile | None:
        try:
            file = self._documents.find(name)
        except Refusal as reason:
            self.labelled.unmatched.append(f"{name} (line {line}: {reason})")
            return None
        if (first := self._rows.setdefault(file.path, where)) != where:
            raise Refusal(f"{where}: {name} is the same document as in {first}. Keep one of the two.")
        return file

    def _fields(
        self, table: SheetTable, columns: list[Column]
    ) -> tuple[dict[str, Column], list[tuple[FieldDef, Column]]]:
        """The columns that describe the document, and those that fill a field."""
        by_name: dict[str, Column] = {}
        fields = []
        for column in (each for each in columns if each.target):
            name = column.heading if column.target == NEW else column.target
            if (first := by_name.setdefault(name.casefold(), column)) is not column:
                raise Refusal(
                    f"{table.title}: the columns {first.heading} and {column.heading} would both fill {name}. "
                    "Rename one, or leave it out."
                )
            if name not in (DOCUMENT, TYPE, LOCALE):
                fields.append((self._field(name, column), column))
        if DOCUMENT not in by_name:
            raise Refusal(
                f"{table.title}: say which column names the documents (--map COLUMN=document). "
                f"It has: {some([column.heading for column in columns], 30)}."
            )
        if not fields:
            raise Refusal(f"{table.title}: no column is named like a field. Map one to a field (--map THEIR=OURS).")
        return by_name, fields

    def _field(self, name: str, column: Column) -> FieldDef:
        schema = self.labelled.schema
        name = next((known for known in schema.names if known.casefold() == name.casefold()), name)
        if schema.table(name):
            raise Refusal(f"{name} is a table in the schema, which one cell can't fill. Leave the column out.")
        if not (field := schema.field(name)):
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


def _stored_if_same(field: FieldDef, label: Label, stored: Label | None) -> Label:
    """A sheet has no reasons and no inferred values, so a stored label that it agrees with keeps its own."""
    if stored and labels_match(field, label, stored) and value_of(field, stored).text == value_of(field, label).text:
        return stored
    return label

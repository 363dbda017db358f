"""Values from a CSV file or an XLSX workbook, with a row for each document."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from projects.formats.csv_rows import named_rows, own_column
from projects.formats.files import Names
from projects.formats.sets import Item, LabelledSet
from projects.formats.sheets.cells import is_protected, is_unlabelled, refuse_damaged_column, written
from projects.formats.sheets.columns import DOCUMENT, FILE_HEADERS, NEW, TYPE, TYPES, Column, heading, map_columns
from projects.formats.sheets.guessing import guess_field, shown_mark, shown_order
from projects.formats.sheets.matching import Documents
from projects.formats.sheets.tables import Table, find_tables
from projects.limits import check_field_count
from projects.progress import Monitor
from projects.project import Project
from schema.documents import DOCUMENT_TYPES
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.labels import Label, Truth
from schema.locales import DateOrder, DecimalMark
from schema.model import Model
from schema.normalise import normalise
from schema.text import storable
from schema.wording import plural, some


class Options(Model):
    empty: Literal["absent", "unlabelled"] = Field(
        default="absent", title="An empty cell is", description="Absent says that the document has no such value."
    )
    date_order: DateOrder | None = Field(default=None, title="Dates", description="as the schema or the column shows")
    decimal_mark: DecimalMark | None = Field(
        default=None, title="Decimal mark", description="as the schema or the column shows"
    )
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
        self.documents = Documents(project, folder)
        self.tables = _tables(path, self.schema, options)
        self.columns = [map_columns(table, self.schema, options.columns, self.documents) for table in self.tables]


def read_columns(path: Path, options: Options, project: Project | None) -> list[Column]:
    """Each heading once, with what it would fill, even where the values would be refused."""
    columns = (column for each in _Sheets(path, options, project).columns for column in each)
    return list({column.heading: column for column in columns}.values())


def targets(project: Project | None) -> list[str]:
    return [DOCUMENT, TYPE, NEW, *(field.name for field in (project.schema.fields if project else ()))]


def _tables(path: Path, schema: Schema, options: Options) -> list[Table]:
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

    def read(self, table: Table, columns: list[Column], monitor: Monitor) -> None:
        own, fields = self._fields(table, columns)
        needed = max(column.at for column in columns if column.target) + 1
        rows = list(named_rows(iter(table.rows), own[DOCUMENT].at, needed, len(table.header), table.title))
        as_typed = {field.name: self._as_typed(field, column.cells) for field, column in fields}
        for field, column in fields:
            cells = [(line, cells[column.at]) for line, _, cells in rows]
            refuse_damaged_column(self.labelled.schema, as_typed[field.name], cells, table.title)
        self.labelled.notes += self._documents.match(name for _, name, _ in rows)
        for done, (line, name, row) in enumerate(rows):
            monitor.report(done, len(rows), "Reading the sheet")
            where = f"{table.title}, line {line}"
            try:
                file = self._documents.find(name)
            except Refusal as reason:
                self.labelled.unmatched.append(f"{name} (line {line}: {reason})")
                continue
            if (first := self._rows.setdefault(file.path, where)) != where:
                raise Refusal(f"{where}: {name} is the same document as in {first}. Keep one of the two.")
            document = self._project and file.name and self._project.documents.named(file.name)
            stored = self._project.labels.get(document.id).fields if self._project and document else {}
            labels = {}
            for field, column in fields:
                if label := self._label(field, as_typed[field.name], row[column.at], where, stored.get(field.name)):
                    labels[field.name] = label
            typed = TYPES.find(row[own[TYPE].at]) if TYPE in own else None
            file = file._replace(type=next((type for type in DOCUMENT_TYPES if type == typed), None))
            self.labelled.items.append(Item(file, Truth(fields=labels)))

    def _fields(self, table: Table, columns: list[Column]) -> tuple[dict[str, Column], list[tuple[FieldDef, Column]]]:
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
            if name not in (DOCUMENT, TYPE):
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
            field = self._as_typed(guess_field(name, column.cells), column.cells)
            self.labelled.schema = schema.but(fields=(*schema.fields, field))
        return field

    def _as_typed(self, field: FieldDef, cells: list[str]) -> FieldDef:
        """The field with the sheet's conventions, which need not be the documents'."""
        schema, options = self.labelled.schema, self._options
        if field.kind == "date":
            order = options.date_order or field.date_order or schema.date_order or shown_order(cells)
            return field.but(date_order=order)
        if field.kind in ("money", "number"):
            mark = options.decimal_mark or field.decimal_mark or schema.decimal_mark or shown_mark(cells)
            return field.but(decimal_mark=mark)
        return field

    def _label(self, field: FieldDef, as_typed: FieldDef, cell: str, where: str, stored: Label | None) -> Label | None:
        """A sheet has no reasons and no inferred values, so a stored label that it agrees with keeps its own."""
        if is_unlabelled(cell):
            return None
        value = self._value(field, as_typed, cell, where)
        if not value:
            self.empty += 1
            if self._options.empty == "unlabelled":
                return None
        if stored and (stored.value or "") in (value, written(self.labelled.schema, field, cell)):
            return stored.but(checks=(), origin="imported", source=self._source)
        if not value:
            return Label.absent(origin="imported", source=self._source)
        return Label(value=value, origin="imported", source=self._source)

    def _value(self, field: FieldDef, as_typed: FieldDef, cell: str, where: str) -> str:
        schema = self.labelled.schema
        if is_protected(cell) and (field.kind in ("text", "code") or not cell[1].isdecimal()):
            return cell[1:]
        text = written(schema, as_typed, cell)
        value = normalise(schema, as_typed, text)
        if value.ambiguous:
            raise Refusal(
                f"{where}, {field.name}: {text} can be read in two ways. "
                "Say in which order dates are written (--set date_order=DMY or MDY)."
            )
        if value.text and not value.fits:
            self.misfits.append(f"{where}, {field.name} ({value.text[:40]})")
        return value.text

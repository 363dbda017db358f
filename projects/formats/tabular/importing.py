"""Values from a CSV file or an XLSX workbook, with a row for each document or for each line item."""

import glob
from collections.abc import Iterator
from pathlib import Path

from projects.formats.sets import LabelledSet
from projects.formats.tabular.columns import (
    DOCUMENT,
    FILE_HEADINGS,
    LOCALE,
    NEW,
    TYPE,
    Column,
    guess_table,
    heading,
    map_columns,
)
from projects.formats.tabular.import_options import Options
from projects.formats.tabular.item_columns import ROW, STARTS, exported_table, items_files, may_head_items
from projects.formats.tabular.matching import RowFiles
from projects.formats.tabular.sheet_reader import SheetReader
from projects.formats.tabular.tables import (
    HeaderTest,
    SheetTable,
    count_filled,
    find_tables,
    is_workbook,
    own_column,
)
from projects.names.fields import Names
from projects.project import Project
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.fields import Schema
from schema.text import storable
from schema.wording import plural, some

__all__ = ["Options", "read_columns", "read_set", "targets"]


class _Sheets:
    def __init__(self, path: Path, options: Options, project: Project | None) -> None:
        folder = options.documents or path.parent
        if not folder.is_dir():
            raise Refusal(f"{folder} is not a folder. Choose the one that holds the documents.")
        self.schema = project.schema if project else Schema(name=heading(storable(path.stem)) or "untitled")
        self.documents = RowFiles(project, folder)
        self.tables = _tables(path, self.schema, options)
        if not self.schema.names:
            self._add_exported_tables(path, options)
        self.columns = [map_columns(table, self.schema, options.columns, self.documents) for table in self.tables]
        self.all_columns = [column for of_table in self.columns for column in of_table]

    def _add_exported_tables(self, path: Path, options: Options) -> None:
        """Gives a schema that is still empty the tables that were exported with the fields."""
        beside = [] if is_workbook(path) else sorted(path.parent.glob(f"{glob.escape(path.stem)}.*{path.suffix}"))
        others = [each for file in beside for each in find_tables(file, lambda cells: count_filled(cells) > 2)]
        self.tables += filter(exported_table, others)
        guessed = {table.name: table for table in map(guess_table, self.tables) if table}
        self.schema = self.schema.but(tables=tuple(guessed.values()))


def read_columns(path: Path, options: Options, project: Project | None) -> list[Column]:
    """Returns each heading once, with what it would fill, even where the values would be refused."""
    columns = _Sheets(path, options, project).all_columns
    return list({column.heading: column for column in columns}.values())


def targets(project: Project | None) -> list[str]:
    schema = project.schema if project else Schema()
    about_rows = [ROW] if schema.tables else []
    about_lists = [STARTS] if any(table.lists for table in schema.tables) else []
    return [DOCUMENT, TYPE, LOCALE, NEW, *(term.title for term in schema.all_terms), *about_rows, *about_lists]


def _tables(path: Path, schema: Schema, options: Options) -> list[SheetTable]:
    tables = []
    tests = _header_tests(schema, options.columns)
    files = [path, *items_files(path, schema)]
    for table in (each for file in files for each in find_tables(file, *tests, sheet=options.sheet)):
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
    items = may_head_items(schema)
    theirs = Names(chosen)
    naming = Names(their for their, ours in chosen.items() if ours.strip().lower() in (DOCUMENT, "document"))

    def names_documents(cells: list[str]) -> bool:
        has_name = own_column(cells, fields, FILE_HEADINGS) is not None or any(map(naming.find, cells))
        return has_name and count_filled(cells) > 1

    def names_fields(cells: list[str]) -> bool:
        return count_filled(cells) > 1 and any(fields.find(heading(cell)) or theirs.find(cell) for cell in cells)

    def names_items(cells: list[str]) -> bool:
        return any(items.find(heading(cell)) for cell in cells)

    return [
        lambda cells: names_documents(cells) and (names_fields(cells) or names_items(cells)),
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
    reader = SheetReader(sheets.schema, sheets.documents, storable(path.name), options, project)
    for table, mapped in zip(sheets.tables, sheets.columns, strict=True):
        reader.read(table, mapped, monitor)
    labelled = reader.labelled
    if len(reader.idle) == len(sheets.tables):
        raise Refusal(f"{reader.idle[0]}: no column is named like a field. Map one to a field (--map THEIR=OURS).")
    if not labelled.items:
        raise Refusal(
            f"No row of {path.name} matches a document: {some(labelled.unmatched, 3)}. "
            "Add the documents to the project, or name their folder (--set documents=FOLDER)."
        )
    labelled.notes += _notes(sheets, reader, options)
    return labelled


def _notes(sheets: _Sheets, reader: SheetReader, options: Options) -> Iterator[str]:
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

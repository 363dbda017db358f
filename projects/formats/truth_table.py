"""Truth as a table: a row for each document and a column for each field."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from projects.formats.files import Names, read_text, some
from projects.formats.unclear import refuse_unclear_column
from schema.documents import DOCUMENT_TYPES
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Check, Label, Truth
from schema.model import now
from schema.text import letters

UNCHECKED = "(unchecked)"
"""The cell of a field that has no checked label. An empty cell would say that it is absent."""
UNTYPED = "untyped"
SEPARATORS = ",;\t|"

_NAME_HEADERS = ("document", "documentname", "documentid", "doc", "file", "filename")
_TYPE_HEADERS = ("type", "documenttype")
_TYPES = Names(DOCUMENT_TYPES)
_FORMULA_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!")
_DATE_SERIAL = re.compile(r"[1-6][0-9]{4}([.,][0-9]+)?")


class TruthRow(NamedTuple):
    name: str
    type: str
    truth: Truth


class _Columns(NamedTuple):
    name: int
    type: int | None
    fields: dict[str, int]
    width: int


def guarded(text: str) -> str:
    """With an apostrophe before text that a spreadsheet would run as a formula, or that looks like our own mark."""
    return f"'{text}" if _needs_guard(text) else text


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell


def _needs_guard(text: str) -> bool:
    bare = text.lstrip("'").strip()
    return bare.startswith(("=", "+", "-", "@")) or bare.lower() == UNCHECKED


def read_truth_table(path: str | Path, schema: Schema) -> list[TruthRow]:
    """Every label counts as checked. An empty cell is absent; a field with no column is unlabelled."""
    text, title = read_text(path), Path(path).name
    columns, rows = _find_header(text, schema, title)
    checks = (Check(by=title, at=now()),)
    absent = Label.absent(origin="imported", source=title).but(checks=checks)
    needed = max(columns.name, *columns.fields.values()) + 1
    dates = {field.name for field in schema.fields if field.kind == "date"}
    found, lines = [], dict[str, int]()
    for line, cells in rows:
        where = f"{title}, line {line}"
        if len(cells) < needed or any(cell.strip() for cell in cells[columns.width :]):
            raise Refusal(
                f"{where}: the row has {len(cells)} cells and the header {columns.width}. "
                "Give every row a cell for each column, and quote values that hold the separator."
            )
        if not (name := _unguarded(cells[columns.name].strip())):
            raise Refusal(f"{where}: the row names no document.")
        if lines.setdefault(name, line) != line:
            raise Refusal(f"{where}: {name} is already on line {lines[name]}. Keep one of the two.")
        for field, index in columns.fields.items():
            _refuse_spreadsheet_damage(cells[index].strip(), field in dates, f"{where}, {field}")
        labels = {
            field: Label(value=_unguarded(cell), origin="imported", source=title, checks=checks)
            if cell.strip()
            else absent
            for field, index in columns.fields.items()
            if (cell := cells[index]).strip().lower() != UNCHECKED
        }
        typed = "" if columns.type is None else "".join(cells[columns.type : columns.type + 1]).strip()
        found.append(TruthRow(name, _TYPES.find(typed) or typed or UNTYPED, Truth(fields=labels)))
    for field in schema.fields:
        column = [(lines[row.name], label.value) for row in found if (label := row.truth.fields.get(field.name))]
        refuse_unclear_column(schema, field, [(line, cell) for line, cell in column if cell], title)
    if not found:
        raise Refusal(f"{title} has a header and no documents.")
    return found


def _refuse_spreadsheet_damage(cell: str, is_date: bool, where: str) -> None:
    """As truth, these would blame the reader for a right answer."""
    if cell in _FORMULA_ERRORS:
        raise Refusal(f"{where}: {cell} is a spreadsheet's error. Put the value there, or {UNCHECKED}.")
    if is_date and _DATE_SERIAL.fullmatch(cell):
        raise Refusal(f"{where}: {cell} is a spreadsheet's number for a date. Format the column as YYYY-MM-DD.")


def _rows(text: str, separator: str, title: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        yield from ((reader.line_num, cells) for cells in reader if any(cell.strip() for cell in cells))
    except csv.Error as error:
        raise Refusal(f"{title}, line {reader.line_num}: {error}. Look for a quote that isn't closed.") from None


def _find_header(text: str, schema: Schema, title: str) -> tuple[_Columns, Iterator[tuple[int, list[str]]]]:
    """The header is the first row that names the document and a field. It also shows the separator."""
    fields = Names(field.name for field in schema.fields)
    for separator in sorted(SEPARATORS, key=text[:4096].count, reverse=True):
        rows = _rows(text, separator, title)
        for line, cells in rows:
            if columns := _columns(cells, fields, f"{title}, line {line}"):
                return columns, (row for row in rows if row[1] != cells)
    names = some([field.name for field in schema.fields]) or "it has none"
    raise Refusal(f'{title} has no header row with a "document" column and one of the schema\'s fields ({names}).')


def _columns(cells: list[str], fields: Names, where: str) -> _Columns | None:
    keys = [letters(cell) for cell in cells]
    named = [fields.find(_unguarded(cell.strip())) for cell in cells]

    def own(headers: tuple[str, ...]) -> int | None:
        # Where a field has the same name, the table's own column is the first of the two.
        indexes = (keys.index(header) for header in headers if header in keys)
        return next((at for at in indexes if named[at] is None or named.count(named[at]) > 1), None)

    name, type = own(_NAME_HEADERS), own(_TYPE_HEADERS)
    if name is None:
        return None
    columns: dict[str, int] = {}
    for index, field in enumerate(named):
        if field and index not in (name, type) and columns.setdefault(field, index) != index:
            raise Refusal(f"{where}: two columns are named {field}. Keep one of them.")
    return _Columns(name, type, columns, len(cells)) if columns else None

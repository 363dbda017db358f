"""Truth as a table: a row for each document and a column for each field."""

from pathlib import Path
from typing import NamedTuple

from projects.formats.csv_rows import (
    NAME_HEADERS,
    UNCHECKED,
    Rows,
    find_header,
    named_rows,
    own_column,
    refuse_spreadsheet_damage,
    unguarded,
)
from projects.formats.files import Names, read_text, some
from projects.formats.unclear import refuse_unclear_column
from schema.documents import DOCUMENT_TYPES
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Check, Label, Truth
from schema.model import now

UNTYPED = "untyped"

_TYPE_HEADERS = ("type", "documenttype")
_TYPES = Names(DOCUMENT_TYPES)


class TruthRow(NamedTuple):
    name: str
    type: str
    truth: Truth


class _Columns(NamedTuple):
    name: int
    type: int | None
    fields: dict[str, int]
    width: int


def read_truth_table(path: str | Path, schema: Schema) -> list[TruthRow]:
    """Every label counts as checked. An empty cell is absent; a field with no column is unlabelled."""
    text, title = read_text(path), Path(path).name
    columns, rows = _find_header(text, schema, title)
    checks = (Check(by=title, at=now()),)
    absent = Label.absent(origin="imported", source=title).but(checks=checks)
    needed = max(columns.name, *columns.fields.values()) + 1
    dates = {field.name for field in schema.fields if field.kind == "date"}
    found, lines = [], dict[str, int]()
    for line, name, cells in named_rows(rows, columns.name, needed, columns.width, title):
        lines[name] = line
        for key, index in columns.fields.items():
            refuse_spreadsheet_damage(cells[index].strip(), key in dates, f"{title}, line {line}, {key}", UNCHECKED)
        labels = {
            field: Label(value=unguarded(cell), origin="imported", source=title, checks=checks)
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


def _find_header(text: str, schema: Schema, title: str) -> tuple[_Columns, Rows]:
    """The header is the first row that names the document and a field."""
    fields = Names(field.name for field in schema.fields)

    def is_header(cells: list[str]) -> bool:
        own = own_column(cells, fields, NAME_HEADERS), own_column(cells, fields, _TYPE_HEADERS)
        others = (cell for at, cell in enumerate(cells) if at not in own)
        return own[0] is not None and any(fields.find(unguarded(cell.strip())) for cell in others)

    if not (found := find_header(text, title, is_header)):
        names = some([field.name for field in schema.fields]) or "it has none"
        raise Refusal(f'{title} has no header row with a "document" column and one of the schema\'s fields ({names}).')
    line, cells, rows = found
    name, type = own_column(cells, fields, NAME_HEADERS) or 0, own_column(cells, fields, _TYPE_HEADERS)
    columns: dict[str, int] = {}
    for index, cell in enumerate(cells):
        field = fields.find(unguarded(cell.strip()))
        if field and index not in (name, type) and columns.setdefault(field, index) != index:
            raise Refusal(f"{title}, line {line}: two columns are named {field}. Keep one of them.")
    return _Columns(name, type, columns, len(cells)), rows

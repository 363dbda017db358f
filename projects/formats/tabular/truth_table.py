"""Truth as a table: a row for each document and a column for each field."""

from pathlib import Path
from typing import NamedTuple

from projects.formats.files import Names
from projects.formats.tabular.cells import holds_locales, locale_in
from projects.formats.tabular.csv_rows import (
    LOCALE_HEADERS,
    NAME_HEADERS,
    TYPE_HEADERS,
    named_rows,
    own_column,
    unguarded,
)
from projects.formats.tabular.tables import SheetTable, find_tables
from projects.formats.tabular.values import SheetRow, SheetValues
from schema.documents import DOCUMENT_TYPES
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Check, Truth
from schema.model import now
from schema.text import letters
from schema.wording import some

UNTYPED = "untyped"

_TOTALS = ("total", "totals", "grandtotal", "sum")
_TYPES = Names(DOCUMENT_TYPES)


class TruthRow(NamedTuple):
    name: str
    type: str
    truth: Truth
    locale: str | None = None


class _Columns(NamedTuple):
    name: int
    type: int | None
    locale: int | None
    fields: dict[str, int]


def read_truth_table(path: str | Path, schema: Schema) -> list[TruthRow]:
    """Every label counts as checked. An empty cell is absent; a field with no column is unlabelled."""
    path, fields = Path(path), Names(field.name for field in schema.fields)

    def is_header(cells: list[str]) -> bool:
        own = own_column(cells, fields, NAME_HEADERS), own_column(cells, fields, TYPE_HEADERS)
        others = (cell for at, cell in enumerate(cells) if at not in own)
        return own[0] is not None and any(fields.find(unguarded(cell.strip())) for cell in others)

    if not (tables := find_tables(path, is_header)):
        names = some([field.name for field in schema.fields]) or "it has none"
        raise Refusal(
            f'{path.name} has no header row with a "document" column and one of the schema\'s fields ({names}).'
        )
    found: dict[str, TruthRow] = {}
    for table in tables:
        for row in _rows(table, _columns(table, fields), schema, path.name):
            if found.setdefault(row.name, row) is not row:
                raise Refusal(f"{table.title}: {row.name} is also on an earlier sheet. Remove or hide one of them.")
    if not found:
        raise Refusal(f"{path.name} has a header and no documents.")
    return list(found.values())


def _rows(table: SheetTable, columns: _Columns, schema: Schema, source: str) -> list[TruthRow]:
    checks = (Check(by=source, at=now()),)
    fields = [field for field in schema.fields if field.name in columns.fields]
    needed = max(columns.name, *columns.fields.values()) + 1
    named = list(named_rows(iter(table.rows), columns.name, needed, len(table.header), table.title))
    rows = [
        SheetRow(line, cells, locale_in(_cell(cells, columns.locale), f"{table.title}, line {line}"))
        for line, _, cells in named
    ]
    values = SheetValues(schema, table.title, columns.fields, rows)
    found: list[TruthRow] = []
    for row, (line, name, cells) in zip(rows, named, strict=True):
        labels = {
            field.name: label
            for field in fields
            if (label := values.label(field, row, origin="imported", source=source, checks=checks))
        }
        typed = _cell(cells, columns.type)
        if found and not typed and letters(name) in _TOTALS:
            raise Refusal(f"{table.title}, line {line}: {name} looks like a row of totals. Remove it.")
        found.append(
            TruthRow(name, _TYPES.find(typed) or typed or UNTYPED, Truth(fields=labels), row.locale.tag or None)
        )
    return found


def _cell(cells: list[str], at: int | None) -> str:
    return "" if at is None else "".join(cells[at : at + 1]).strip()


def _columns(table: SheetTable, fields: Names) -> _Columns:
    name, type = own_column(table.header, fields, NAME_HEADERS) or 0, own_column(table.header, fields, TYPE_HEADERS)
    locale = own_column(table.header, fields, LOCALE_HEADERS)
    columns: dict[str, int] = {}
    for index, cell in enumerate(table.header):
        field = fields.find(unguarded(cell.strip()))
        if field and index not in (name, type, locale) and columns.setdefault(field, index) != index:
            raise Refusal(f"{table.title}, line {table.line}: two columns are named {field}. Keep one of them.")
    has_locales = holds_locales(_cell(cells, locale) for _, cells in table.rows)
    return _Columns(name, type, locale if has_locales else None, columns)

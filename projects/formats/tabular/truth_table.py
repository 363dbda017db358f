"""Truth as a table: a row for each document and a column for each field."""

from pathlib import Path
from typing import NamedTuple

from projects.formats.tabular.cells import holds_locales, locale_in
from projects.formats.tabular.spreadsheets import unguarded
from projects.formats.tabular.tables import HEADINGS, SheetTable, cell_at, find_tables, own_column
from projects.formats.tabular.values import SheetRow, SheetValues
from projects.names.fields import Names
from schema.documents import DOCUMENT_TYPES
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Check, Truth
from schema.locales import language_data
from schema.model import now
from schema.text import letters
from schema.wording import some

UNTYPED = "untyped"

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
    """Returns each row's labels, all checked. An empty cell is absent, and a field with no column is unlabelled."""
    path = Path(path)
    fields = Names(field.name for field in schema.fields)
    tables = find_tables(path, lambda cells: _is_header(cells, fields))
    if not tables:
        names = some([field.name for field in schema.fields]) or "it has none"
        raise Refusal(
            f'{path.name} has no header row with a "document" column and one of the schema\'s fields ({names}).'
        )
    found: dict[str, TruthRow] = {}
    for table in tables:
        for row in _rows(table, _columns(table, fields), schema, path.name):
            if row.name in found:
                raise Refusal(f"{table.title}: {row.name} is also on an earlier sheet. Remove or hide one of them.")
            found[row.name] = row
    if not found:
        raise Refusal(f"{path.name} has a header and no documents.")
    return list(found.values())


def _is_header(cells: list[str], fields: Names) -> bool:
    name_at = own_column(cells, fields, HEADINGS["name"])
    type_at = own_column(cells, fields, HEADINGS["type"])
    others = (cell for at, cell in enumerate(cells) if at not in (name_at, type_at))
    return name_at is not None and any(fields.find(unguarded(cell.strip())) for cell in others)


def _columns(table: SheetTable, fields: Names) -> _Columns:
    name_at = own_column(table.header, fields, HEADINGS["name"]) or 0
    type_at = own_column(table.header, fields, HEADINGS["type"])
    locale_at = own_column(table.header, fields, HEADINGS["locale"])
    columns = table.columns_by_name(fields.find, skip=(name_at, type_at, locale_at))
    has_locales = holds_locales(cell_at(cells, locale_at) for _, cells in table.rows)
    return _Columns(name_at, type_at, locale_at if has_locales else None, columns)


def _rows(table: SheetTable, columns: _Columns, schema: Schema, source: str) -> list[TruthRow]:
    checks = (Check(by=source, at=now()),)
    named = table.named_rows(columns.name, columns.fields.values())
    rows = [
        SheetRow(line, cells, locale_in(cell_at(cells, columns.locale), table.where(line))) for line, _, cells in named
    ]
    values = SheetValues(schema, table.title, columns.fields, rows)
    found: list[TruthRow] = []
    for row, (line, name, cells) in zip(rows, named, strict=True):
        labels = values.labels(row, origin="imported", source=source, checks=checks)
        typed = cell_at(cells, columns.type)
        if found and not typed and letters(name) in language_data("sheets")["total_rows"]:
            raise Refusal(f"{table.where(line)}: {name} looks like a row of totals. Remove it.")
        type = _TYPES.find(typed) or typed or UNTYPED
        found.append(TruthRow(name, type, Truth(fields=labels), row.locale.tag or None))
    return found

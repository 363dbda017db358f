"""Truth as a table: a row for each document and a column for each field, or a row for each line item."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from projects.formats.tabular.cells import holds_locales, locale_in
from projects.formats.tabular.item_columns import item_targets, items_files, may_head_items
from projects.formats.tabular.items import SheetItems, gives_again
from projects.formats.tabular.spreadsheets import unguarded
from projects.formats.tabular.tables import HEADINGS, NamedRow, SheetTable, cell_at, find_tables, own_column
from projects.formats.tabular.values import SheetRow, SheetValues
from projects.names.fields import Names
from schema.documents import DOCUMENT_TYPES
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Check, Truth
from schema.locales import Locale, language_data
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
    items: dict[int, str]


def read_truth_table(path: str | Path, schema: Schema) -> list[TruthRow]:
    """Returns each row's labels, all checked. An empty cell is absent, and a field with no column is unlabelled."""
    path = Path(path)
    fields = Names(field.name for field in schema.fields)
    items = may_head_items(schema)
    files = [path, *items_files(path, schema)]
    tables = [table for file in files for table in find_tables(file, lambda cells: _is_header(cells, fields, items))]
    if not tables:
        names = some([field.name for field in schema.fields]) or "it has none"
        raise Refusal(
            f'{path.name} has no header row with a "document" column and one of the schema\'s fields ({names}).'
        )
    found: dict[str, TruthRow] = {}
    for table in tables:
        for row in _rows(table, _columns(table, schema, fields), schema, path.name, found):
            found[row.name] = _joined(found[row.name], row, table.title) if row.name in found else row
    if not found:
        raise Refusal(f"{path.name} has a header and no documents.")
    return list(found.values())


def _joined(earlier: TruthRow, row: TruthRow, title: str) -> TruthRow:
    if gives_again(earlier.truth, row.truth):
        raise Refusal(f"{title}: {row.name} is also on an earlier sheet. Remove or hide one of them.")
    about = row if row.truth.fields else earlier
    return about._replace(truth=earlier.truth.changed(row.truth.entries))


def _is_header(cells: list[str], fields: Names, items: Names) -> bool:
    name_at = own_column(cells, fields, HEADINGS["name"])
    type_at = own_column(cells, fields, HEADINGS["type"])
    others = (unguarded(cell.strip()) for at, cell in enumerate(cells) if at not in (name_at, type_at))
    return name_at is not None and any(fields.find(cell) or items.find(cell) for cell in others)


def _columns(table: SheetTable, schema: Schema, fields: Names) -> _Columns:
    name_at = own_column(table.header, fields, HEADINGS["name"]) or 0
    items = item_targets(table, schema, name_at)
    type_at = own_column(table.header, fields, HEADINGS["type"])
    locale_at = own_column(table.header, fields, HEADINGS["locale"])
    columns = table.columns_by_name(fields.find, skip=(name_at, type_at, locale_at, *items))
    has_locales = holds_locales(cell_at(cells, locale_at) for _, cells in table.rows)
    return _Columns(name_at, None if type_at in items else type_at, locale_at if has_locales else None, columns, items)


def _rows(
    table: SheetTable, columns: _Columns, schema: Schema, source: str, earlier: Mapping[str, TruthRow]
) -> list[TruthRow]:
    if not (columns.fields or columns.items):
        return []
    members = {"origin": "imported", "source": source, "checks": (Check(by=source, at=now()),)}
    about = (columns.type, columns.locale)
    named, lines = table.document_rows(columns.name, columns.fields.values(), columns.items, about)
    locales = {row.name: _locale(table, row, columns, earlier) for row in named}
    rows = [SheetRow(line, cells, locales[name]) for line, name, cells in named]
    values = SheetValues(schema, table.title, columns.fields, rows)
    items = SheetItems(schema, table, columns.items, lines, locales)
    found: list[TruthRow] = []
    for row, (line, name, cells) in zip(rows, named, strict=True):
        truth = Truth(fields=values.labels(row, **members), tables=items.tables(name, **members))
        typed = cell_at(cells, columns.type)
        if found and not typed and letters(name) in language_data("sheets")["total_rows"]:
            raise Refusal(f"{table.where(line)}: {name} looks like a row of totals. Remove it.")
        type = _TYPES.find(typed) or typed or UNTYPED
        found.append(TruthRow(name, type, truth, row.locale.tag or None))
    return found


def _locale(table: SheetTable, row: NamedRow, columns: _Columns, earlier: Mapping[str, TruthRow]) -> Locale:
    known = earlier[row.name].locale if row.name in earlier else None
    return locale_in(cell_at(row.cells, columns.locale) or known or "", table.where(row.line))

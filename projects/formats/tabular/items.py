"""The tables that a sheet's line items stand for. Importing a sheet and scoring against one both read them here."""

from collections.abc import Container, Mapping, Sequence
from typing import Any, TypeVar

from projects.formats.tabular.item_columns import ROW, STARTS, column_terms
from projects.formats.tabular.tables import NamedRow, SheetTable, cell_at
from projects.formats.tabular.values import SheetRow, SheetValues
from schema.errors import Refusal
from schema.fields import Schema, TableDef
from schema.labels import Label, Row, TableLabel, Truth
from schema.locales import UNKNOWN, Locale
from schema.nesting.outline import lists_above, lists_of_row

T = TypeVar("T")

STARTS_SEPARATOR = " | "


class SheetItems:
    """Reads the line items of one sheet, given what each column fills and each document's locale."""

    def __init__(
        self,
        schema: Schema,
        sheet: SheetTable,
        targets: Mapping[int, str],
        lines: Sequence[NamedRow],
        locales: Mapping[str, Locale],
        stated: Locale = UNKNOWN,
    ) -> None:
        indexes = _indexes(sheet, targets)
        self._sheet = sheet
        self._starts_at = indexes.get(STARTS)
        self._rows: dict[str, list[SheetRow]] = {}
        for line, name, cells in in_row_order(lines, targets):
            self._rows.setdefault(name, []).append(SheetRow(line, cells, locales.get(name, UNKNOWN)))
        rows = [row for own in self._rows.values() for row in own]
        terms = {term.title: term for title, term in column_terms(schema).items() if title in indexes}
        self._tables: list[tuple[TableDef, SheetValues]] = []
        for table in schema.tables:
            if columns := {
                term.field.name: indexes[title] for title, term in terms.items() if term.table == table.name
            }:
                values = SheetValues(schema.but(fields=table.columns), sheet.title, columns, rows, stated)
                self._tables.append((table, values))

    def tables(self, name: str, **members: Any) -> dict[str, TableLabel]:
        """Returns a document's tables, with these members in each label. A lone empty row says that it has no rows."""
        tables = {}
        for table, values in self._tables:
            given = [(line, values.labels(line, **members)) for line in self._rows[name]]
            if any(labels for _, labels in given):
                tables[table.name] = TableLabel(rows=self._filled_rows(table, given), **members)
        return tables

    def _filled_rows(self, table: TableDef, given: list[tuple[SheetRow, dict[str, Label]]]) -> tuple[Row, ...]:
        columns = {column.name for column in table.columns}
        rows = []
        for line, labels in given:
            if cells := {column: label for column, label in labels.items() if label.value is not None}:
                row = Row(cells=cells, starts=self._starts(table, line))
                rows.append(row.with_unlabelled(columns - labels.keys()))
        may_repeat_parents = bool(table.lists) and self._starts_at is None
        return tuple(_without_repeated_parents(table, rows) if may_repeat_parents else rows)

    def _starts(self, table: TableDef, row: SheetRow) -> tuple[str, ...]:
        written = cell_at(row.cells, self._starts_at) if table.lists else ""
        lists = {list_title(table, name): name for name in table.list_names}
        titles = written.split(STARTS_SEPARATOR) if written else []
        if unknown := [title for title in titles if title not in lists]:
            raise Refusal(f"{self._sheet.where(row.line)}: {unknown[0]} is none of the lists {', '.join(lists)}.")
        return tuple(lists[title] for title in titles)


def gives_again(earlier: Truth, later: Truth) -> bool:
    """Returns whether two sheets both have a document's fields, or both have one of its tables."""
    return bool(earlier.fields and later.fields) or not earlier.tables.keys().isdisjoint(later.tables)


def list_title(table: TableDef, name: str) -> str:
    return f"{table.name}.{name}" if name else table.name


def _indexes(sheet: SheetTable, targets: Mapping[int, str]) -> dict[str, int]:
    indexes: dict[str, int] = {}
    for at, target in targets.items():
        if indexes.setdefault(target, at) != at:
            raise Refusal(f"{sheet.where(sheet.header_line)}: two columns would fill {target}. Keep one of them.")
    return indexes


def in_row_order(lines: Sequence[NamedRow], targets: Mapping[int, str]) -> Sequence[NamedRow]:
    """Returns the lines by their rows' numbers, if all have one, since the sheet may have been sorted otherwise."""
    row_at = next((at for at, target in targets.items() if target == ROW), None)
    numbers = {line.line: cell_at(line.cells, row_at) or "0" for line in lines}
    if not all(number.isdecimal() and len(number) < 10 for number in numbers.values()):
        return lines
    return sorted(lines, key=lambda line: int(numbers[line.line]))


def _without_repeated_parents(table: TableDef, rows: list[Row]) -> list[Row]:
    """Returns the rows as an outline, where a sheet repeats an item's values beside each of its inner items."""
    latest: dict[str, dict[str, str | None]] = {}
    outline = []
    for row in rows:
        started = lists_of_row(table, row)
        for name in filter(started.__contains__, table.list_names):
            own = {
                each.name: row.cells[each.name].value for each in table.columns_within(name) if each.name in row.cells
            }
            below = _lists_below(table, name)
            if latest.get(name) == own and below & started:
                row = row.but(cells=_without(row.cells, own))
            else:
                latest = _without(latest, below) | {name: own}
        outline.append(row)
    return outline


def _lists_below(table: TableDef, name: str) -> set[str]:
    return {inner.name for inner in table.lists if name in ("", *lists_above(table, inner.within))}


def _without(members: dict[str, T], names: Container[str]) -> dict[str, T]:
    return {name: member for name, member in members.items() if name not in names}

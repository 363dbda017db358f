"""The one reader of tables whose rows name documents: truth tables, sheets to import, and answers as CSV."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Set
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from projects.formats.files import read_text
from projects.formats.tabular.spreadsheets import unguarded
from projects.limits import MAX_SHEET_ROWS, check_sheet
from projects.names.fields import Names
from schema.errors import Refusal
from schema.locales import language_data
from schema.text import letters

HEADINGS: dict[str, list[str]] = language_data("sheets")["headings"]
"""Those of the columns that are about the document, by what the column says of it."""

_SEPARATORS = ",;\t|"
_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
_APOSTROPHE_BEFORE_DIGITS = re.compile(r"^'(?=[0-9])")

HeaderTest = Callable[[list[str]], bool]
_Line = tuple[int, list[str]]
"""A line's number and its cells."""


class NamedRow(NamedTuple):
    line: int
    name: str
    """Its document's, as it is written."""
    cells: list[str]


class DocumentRows(NamedTuple):
    documents: list[NamedRow]
    """One row for each document, with all that its rows say of it."""
    lines: list[NamedRow]
    """Every row as it stands."""


class SheetTable(NamedTuple):
    title: str
    header_line: int
    header: list[str]
    rows: list[_Line]
    hidden: Set[int] = frozenset()
    name: str = ""
    """The sheet's, or the last part of the file's: `items` for `truth.items.csv`."""

    def where(self, line: int) -> str:
        """Returns how a message names the line."""
        return f"{self.title}, line {line}"

    def heading(self, at: int) -> str:
        return unguarded(self.header[at].strip())

    def columns_by_name(self, name_of: Callable[[str], str | None], skip: Collection[int | None]) -> dict[str, int]:
        """Returns each column's index by the name that its heading stands for. Refuses two columns of one name."""
        columns: dict[str, int] = {}
        for at in range(len(self.header)):
            name = name_of(self.heading(at))
            if not name or at in skip:
                continue
            if name in columns:
                raise Refusal(f"{self.where(self.header_line)}: two columns are named {name}. Keep one of them.")
            columns[name] = at
        return columns

    def document_rows(
        self, name_at: int, needed: Collection[int], items: Collection[int], optional: Iterable[int | None] = ()
    ) -> DocumentRows:
        """Returns the rows by document. Only where there are columns of line `items` may a document have several.

        The `needed` columns, which each row must reach, and the `optional` ones are about the document as a whole.
        """
        lines = self._named_rows(name_at, [*needed, *items], has_items=bool(items))
        about = [at for at in (*needed, *optional) if at is not None and at != name_at]
        return DocumentRows(self._one_row_each(lines, about) if items else lines, lines)

    def _named_rows(self, name_at: int, needed: Iterable[int], *, has_items: bool) -> list[NamedRow]:
        least = max([name_at, *needed]) + 1
        width = len(self.header)
        first_lines: dict[str, int] = {}
        named = []
        for line, cells in self.rows:
            if len(cells) < least or count_filled(cells[width:]):
                raise Refusal(
                    f"{self.where(line)}: the row has {len(cells)} cells and the header {width}. "
                    "Give every row a cell for each column, and quote values that hold the separator."
                )
            name = _APOSTROPHE_BEFORE_DIGITS.sub("", unguarded(cells[name_at].strip()))
            if not name:
                raise Refusal(f"{self.where(line)}: the row names no document.")
            if first_lines.setdefault(name, line) != line and not has_items:
                raise Refusal(
                    f"{self.where(line)}: {name} is already on line {first_lines[name]}. Keep one of the two."
                )
            named.append(NamedRow(line, name, cells))
        return named

    def _one_row_each(self, rows: Iterable[NamedRow], columns: Collection[int]) -> list[NamedRow]:
        """Joins each document's rows. What these columns say of it may stand in one of them, or alike in several."""
        joined: dict[str, NamedRow] = {}
        for row in rows:
            first = joined.setdefault(row.name, row._replace(cells=[""] * len(self.header)))
            for at in columns:
                own, earlier = cell_at(row.cells, at), cell_at(first.cells, at)
                if own and not earlier:
                    first.cells[at] = row.cells[at]
                elif own and own != earlier:
                    raise Refusal(
                        f"{self.where(row.line)}: {self.heading(at)} of {row.name} is {own} here and {earlier} on an "
                        "earlier line. If that is a column of line items, head it TABLE.COLUMN."
                    )
        return list(joined.values())


def find_tables(path: Path, *tests: HeaderTest, sheet: str | None = None, limit_rows: bool = True) -> list[SheetTable]:
    """Returns the table of a CSV file, or that of each sheet of a workbook.

    Its header is the first row that passes a test. A later test is tried only if the earlier ones find none.
    """
    if path.suffix.lower() in _OTHER_WORKBOOKS:
        raise Refusal(f"{path.name} is neither XLSX nor CSV. Save it as one of them.")
    if is_workbook(path):
        return _workbook_tables(path, tests, sheet)
    table = _csv_table(path, tests, limit_rows)
    return [table] if table else []


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in _WORKBOOKS


def _csv_table(path: Path, tests: Sequence[HeaderTest], limit_rows: bool) -> SheetTable | None:
    """Returns the table of a file that is CSV whatever its ending. The header also shows the separator."""
    text = read_text(path)
    separators = sorted(_SEPARATORS, key=text[:4096].count, reverse=True)
    for is_header in tests:
        for separator in separators:
            lines = _csv_lines(text, separator, path.name)
            if table := _table_in(lines, is_header, path.name, MAX_SHEET_ROWS + 1 if limit_rows else None):
                check_sheet(len(table.rows) if limit_rows else 1, len(table.header), path.name)
                return table._replace(name=path.stem.rpartition(".")[2])
    return None


def own_column(header: list[str], fields: Names, spellings: Sequence[str]) -> int | None:
    """Returns the column with one of these headings that is no field's, or the first of two with a field's name."""
    keys = [letters(cell) for cell in header]
    named = [fields.find(unguarded(cell.strip())) for cell in header]
    indexes = (keys.index(spelling) for spelling in spellings if spelling in keys)
    return next((at for at in indexes if named[at] is None or named.count(named[at]) > 1), None)


def cell_at(cells: list[str], at: int | None) -> str:
    """Returns the cell without spaces round it, or nothing if there is no such column or the row ends before it."""
    return cells[at].strip() if at is not None and at < len(cells) else ""


def count_filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _workbook_tables(path: Path, tests: Sequence[HeaderTest], only: str | None) -> list[SheetTable]:
    from projects.formats.tabular.workbook import read_workbook

    sheets = read_workbook(path, only)
    tables = []
    for is_header in tests:
        for sheet in sheets:
            title = f"{path.name} ({sheet.name})" if len(sheets) > 1 else path.name
            if table := _table_in(iter(sheet.rows), is_header, title):
                tables.append(table._replace(hidden=sheet.hidden, name=sheet.name))
        if tables:
            break
    return tables


def _table_in(lines: Iterator[_Line], is_header: HeaderTest, title: str, most: int | None = None) -> SheetTable | None:
    """Returns the first header with the rows below it, leaving out those that repeat it."""
    for number, cells in lines:
        if is_header(cells):
            below = (line for line in lines if line[1] != cells)
            return SheetTable(title, number, cells, list(islice(below, most)))
    return None


def _csv_lines(text: str, separator: str, title: str) -> Iterator[_Line]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        yield from ((reader.line_num, cells) for cells in reader if any(cell.strip() for cell in cells))
    except csv.Error as error:
        raise Refusal(f"{title}, line {reader.line_num}: {error}. Look for a quote that isn't closed.") from None

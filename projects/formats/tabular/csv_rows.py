"""CSV files with a row for each document, as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator

from projects.formats.files import Names
from schema.errors import Refusal
from schema.fields import Kind
from schema.text import letters

UNCHECKED = "(unchecked)"
"""The cell of a field that has no checked label. An empty cell would say that it is absent."""
SEPARATORS = ",;\t|"
NAME_HEADERS = ("document", "documentname", "documentid", "doc", "file", "filename")
TYPE_HEADERS = ("type", "documenttype")
LOCALE_HEADERS = ("locale", "documentlocale")
NOTHING = {"NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "<NA>", "None"}
"""What databases and data frames write for an empty cell."""
FORMULA_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")

_BEFORE_DIGITS = re.compile(r"^'(?=[0-9])")
_DATE_SERIAL = re.compile(r"[1-6][0-9]{4}([.,][0-9]+)?")
_EXPONENT = re.compile(r"-?\d(?:[.,]\d+)?[eE][+-]\d+")

Rows = Iterator[tuple[int, list[str]]]
"""Line numbers and cells."""


def guarded(text: str) -> str:
    """With an apostrophe before text that a spreadsheet would run as a formula, or that looks like our own mark."""
    return f"'{text}" if _needs_guard(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _needs_guard(cell) else cell


def _needs_guard(text: str) -> bool:
    bare = text.lstrip("'").strip()
    return bare.startswith(("=", "+", "-", "@")) or bare.lower() == UNCHECKED


def refuse_spreadsheet_damage(cell: str, kind: Kind, where: str, otherwise: str) -> None:
    """These would blame the reader for a right answer."""
    if cell in FORMULA_ERRORS:
        raise Refusal(f"{where}: {cell} is a spreadsheet's error. Put the value there, or {otherwise}.")
    if kind == "date" and _DATE_SERIAL.fullmatch(cell):
        raise Refusal(f"{where}: {cell} is a spreadsheet's number for a date. Format the column as YYYY-MM-DD.")
    if kind != "text" and _EXPONENT.fullmatch(cell):
        raise Refusal(f"{where}: {cell} has an exponent and may have lost digits. Format the column as text.")


def _rows(text: str, separator: str, title: str) -> Rows:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        yield from ((reader.line_num, cells) for cells in reader if any(cell.strip() for cell in cells))
    except csv.Error as error:
        raise Refusal(f"{title}, line {reader.line_num}: {error}. Look for a quote that isn't closed.") from None


def find_header(text: str, title: str, is_header: Callable[[list[str]], bool]) -> tuple[int, list[str], Rows] | None:
    """The first header's line and cells, and the rows below it. The header also shows the separator."""
    for separator in sorted(SEPARATORS, key=text[:4096].count, reverse=True):
        rows = _rows(text, separator, title)
        for line, cells in rows:
            if is_header(cells):
                return line, cells, (row for row in rows if row[1] != cells)
    return None


def own_column(header: list[str], fields: Names, spellings: tuple[str, ...]) -> int | None:
    """A column that is no field's. Where a field has the same name, it is the first of the two."""
    keys = [letters(cell) for cell in header]
    named = [fields.find(unguarded(cell.strip())) for cell in header]
    indexes = (keys.index(spelling) for spelling in spellings if spelling in keys)
    return next((at for at in indexes if named[at] is None or named.count(named[at]) > 1), None)


def named_rows(rows: Rows, name_at: int, needed: int, width: int, title: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each row's line, document and cells, of which it has at least `needed`."""
    lines: dict[str, int] = {}
    for line, cells in rows:
        where = f"{title}, line {line}"
        if len(cells) < needed or any(cell.strip() for cell in cells[width:]):
            raise Refusal(
                f"{where}: the row has {len(cells)} cells and the header {width}. "
                "Give every row a cell for each column, and quote values that hold the separator."
            )
        if not (name := _BEFORE_DIGITS.sub("", unguarded(cells[name_at].strip()))):
            raise Refusal(f"{where}: the row names no document.")
        if lines.setdefault(name, line) != line:
            raise Refusal(f"{where}: {name} is already on line {lines[name]}. Keep one of the two.")
        yield line, name, cells

"""The cells of an XLSX workbook, as the texts that a CSV file would hold."""

import re
import warnings
from bisect import bisect_left, bisect_right
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import Element, iterparse

from openpyxl import load_workbook
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from projects.formats.set_files import open_zip
from projects.formats.tabular.cells import CellDate, CellNumber, Uncalculated
from projects.formats.tabular.spreadsheets import guarded, risk_in_truth
from projects.limits import check_sheet
from projects.names.fields import Names
from schema.errors import Refusal
from schema.wording import some

SURE_DIGITS = 15
"""A spreadsheet keeps no more of a number."""
_LITERALS = re.compile(r'"[^"]*"|[\\_*].')
"""The parts of a number format that are only shown. A percent sign in them doesn't scale the number."""


class Worksheet(NamedTuple):
    name: str
    rows: list[tuple[int, list[str]]]
    hidden: set[int]


@dataclass
class _Layout:
    """What openpyxl leaves out when it streams a sheet."""

    height: int = 0
    width: int = 0
    hidden: set[int] = field(default_factory=set)
    uncalculated: set[tuple[int, int]] = field(default_factory=set)
    merged: list[str] = field(default_factory=list)


def read_workbook(path: Path, only: str | None = None) -> list[Worksheet]:
    """Returns the visible sheets, or `only` the one that is named."""
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            open_zip(file, path.name, "Save the sheet as CSV.", workbook=True).close()
            with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
                return _sheets(_chosen(book.worksheets, only, path.name), path.name)
    except Refusal:
        raise
    except Exception as error:  # openpyxl lets out whatever a damaged file causes
        if isinstance(error, OSError) and error.strerror:
            raise Refusal(f"{path} can't be read: {error.strerror}.") from None
        raise Refusal(
            f"{path.name} is empty, damaged, locked with a password or not an XLSX workbook. "
            "Open it in a spreadsheet and save it as XLSX with no password."
        ) from None


def _chosen(worksheets: list[Any], only: str | None, title: str) -> list[Any]:
    sheets = {sheet.title: sheet for sheet in worksheets}
    if not only:
        return [sheet for sheet in sheets.values() if sheet.sheet_state == "visible"]
    if name := Names(sheets).find(only):
        return [sheets[name]]
    raise Refusal(f"{title} has no sheet named {only}. It has: {some(list(sheets), 20)}.")


def _sheets(chosen: list[Any], title: str) -> list[Worksheet]:
    """Reads the sheets, once all are measured by their cells, whatever size they declare."""
    layouts = []
    cells = 0
    for sheet in chosen:
        with sheet._get_source() as source:
            layout = _layout(source)
        check_sheet(layout.height, layout.width, f"{title}: {sheet.title}", cells)
        cells += layout.height * layout.width
        layouts.append(layout)
    return list(map(_sheet, chosen, layouts))


def _sheet(sheet: Any, layout: _Layout) -> Worksheet:
    rows: dict[int, list[str]] = {}
    if layout.width:
        for line, cells in enumerate(sheet.iter_rows(1, layout.height, 1, layout.width), 1):
            texts = [_text(cell) for cell in cells]
            if any(texts):
                rows[line] = texts
    for line, column in layout.uncalculated:
        rows.setdefault(line, [""] * layout.width)[column - 1] = Uncalculated("=")
    _fill_merged(rows, layout)
    return Worksheet(sheet.title, [row for row in sorted(rows.items()) if "".join(row[1]).strip()], layout.hidden)


def _layout(source: IO[bytes]) -> _Layout:
    layout = _Layout()
    line = 0
    for _, element in iterparse(source):
        if element.tag.endswith("}mergeCell"):
            layout.merged.append(element.attrib["ref"])
        elif element.tag.endswith("}row"):
            line = int(element.get("r", line + 1))
            _measure_row(layout, element, line)
            element.clear()
    return layout


def _measure_row(layout: _Layout, row: Element, line: int) -> None:
    if row.get("hidden") in ("1", "true"):
        layout.hidden.add(line)
    column = 0
    for cell in row:
        column = coordinate_to_tuple(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
        if len(cell):
            layout.height = max(layout.height, line)
            layout.width = max(layout.width, column)
            if _is_uncalculated(cell):
                layout.uncalculated.add((line, column))


def _is_uncalculated(cell: Element) -> bool:
    parts = {part.tag.rpartition("}")[2]: part.text for part in cell}
    is_empty_text = "v" in parts and cell.get("t") == "str"
    return "f" in parts and not parts.get("v") and not is_empty_text


def _fill_merged(rows: dict[int, list[str]], layout: _Layout) -> None:
    """Copies a cell that is merged downwards into each of its rows."""
    lines = sorted(rows)
    filled = 0
    for merged in layout.merged:
        left, top, _, bottom = range_boundaries(merged)
        if left and top and bottom and top in rows and left <= layout.width:
            below = lines[bisect_left(lines, top + 1) : bisect_right(lines, bottom)]
            filled += len(below)
            if filled > len(lines) * layout.width:
                raise ValueError("merged cells overlap")
            for line in below:
                rows[line][left - 1] = rows[top][left - 1]


def _text(cell: Any) -> str:
    value = cell.value
    match value:
        case None:
            return ""
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float():
            return _number(value, cell.number_format or "")
        case datetime():
            return CellDate(value.date() if value.time() == time() else value.isoformat(" ", "seconds"))
        case date():
            return CellDate(value)
        case str() if cell.data_type != "e" and cell.style_array.quotePrefix:
            return guarded(value, risk_in_truth)
    return str(value)


def _number(value: float, format: str) -> str:
    number = Decimal(f"{value:.{SURE_DIGITS}g}")
    if not number.is_finite():
        return "#NUM!"
    if number.adjusted() >= SURE_DIGITS:
        return f"{number:E}"
    if "%" in _LITERALS.sub("", format):
        return CellNumber(f"{number.scaleb(2):f}%")
    if re.fullmatch("00+", format) and number == int(number):
        return CellNumber(f"{int(number):0{len(format)}}")
    return CellNumber(f"{number:f}")

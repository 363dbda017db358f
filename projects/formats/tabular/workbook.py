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
from xml.etree.ElementTree import iterparse

from openpyxl import load_workbook
from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

from projects.formats.files import Names
from projects.formats.set_files import open_zip
from projects.formats.tabular.cells import CellNumber, Day, Uncalculated, is_fragile
from projects.limits import check_sheet
from schema.errors import Refusal
from schema.wording import some

SURE_DIGITS = 15
"""A spreadsheet keeps no more of a number."""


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
    """The visible sheets, or the one that is named."""
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            open_zip(file, path.name, "Save the sheet as CSV.", workbook=True).close()
            with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
                sheets = {sheet.title: sheet for sheet in book.worksheets}
                if only and not (only := Names(sheets).find(asked := only)):
                    raise Refusal(f"{path.name} has no sheet named {asked}. It has: {some(list(sheets), 20)}.")
                names = [only] if only else [name for name in sheets if sheets[name].sheet_state == "visible"]
                return _sheets([sheets[name] for name in names], path.name)
    except Refusal:
        raise
    except Exception as error:  # openpyxl lets out whatever a damaged file causes
        if isinstance(error, OSError) and error.strerror:
            raise Refusal(f"{path} can't be read: {error.strerror}.") from None
        raise Refusal(
            f"{path.name} is empty, damaged, locked with a password or not an XLSX workbook. "
            "Open it in a spreadsheet and save it as XLSX with no password."
        ) from None


def _sheets(chosen: list[Any], title: str) -> list[Worksheet]:
    """Each is measured by its cells, whatever size it declares, before any is read."""
    layouts, cells = [], 0
    for sheet in chosen:
        with sheet._get_source() as source:
            layouts.append(layout := _layout(source))
        check_sheet(layout.height, layout.width, f"{title}: {sheet.title}", cells)
        cells += layout.height * layout.width
    return list(map(_sheet, chosen, layouts))


def _sheet(sheet: Any, layout: _Layout) -> Worksheet:
    rows: dict[int, list[str]] = {}
    if layout.width:
        for line, cells in enumerate(sheet.iter_rows(1, layout.height, 1, layout.width), 1):
            if any(texts := [_text(cell) for cell in cells]):
                rows[line] = texts
    for line, column in layout.uncalculated:
        rows.setdefault(line, [""] * layout.width)[column - 1] = Uncalculated("=")
    _fill_merged(rows, layout)
    return Worksheet(sheet.title, [row for row in sorted(rows.items()) if "".join(row[1]).strip()], layout.hidden)


def _layout(source: IO[bytes]) -> _Layout:
    layout, line = _Layout(), 0
    for _, element in iterparse(source):
        if element.tag.endswith("}mergeCell"):
            layout.merged.append(element.attrib["ref"])
        elif element.tag.endswith("}row"):
            line, column = int(element.get("r", line + 1)), 0
            if element.get("hidden") in ("1", "true"):
                layout.hidden.add(line)
            for cell in element:
                column = coordinate_to_tuple(cell.attrib["r"])[1] if "r" in cell.attrib else column + 1
                if len(cell):
                    layout.height, layout.width = max(layout.height, line), max(layout.width, column)
                    parts = {part.tag.rpartition("}")[2]: part.text for part in cell}
                    if "f" in parts and not parts.get("v") and not ("v" in parts and cell.get("t") == "str"):
                        layout.uncalculated.add((line, column))
            element.clear()
    return layout


def _fill_merged(rows: dict[int, list[str]], layout: _Layout) -> None:
    """A cell that is merged downwards speaks for each of its rows."""
    lines, filled = sorted(rows), 0
    for merged in layout.merged:
        left, top, _, bottom = range_boundaries(merged)
        if left and top and bottom and top in rows and left <= layout.width:
            below = lines[bisect_left(lines, top + 1) : bisect_right(lines, bottom)]
            if (filled := filled + len(below)) > len(lines) * layout.width:
                raise ValueError("merged cells overlap")
            for line in below:
                rows[line][left - 1] = rows[top][left - 1]


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float():
            return _number(value, cell.number_format or "")
        case datetime():
            return Day(value.date() if value.time() == time() else value.isoformat(" ", "seconds"))
        case date():
            return Day(value)
        case str() if cell.data_type != "e" and cell.style_array.quotePrefix and is_fragile(value):
            return f"'{value}"
    return str(value)


def _number(value: float, format: str) -> str:
    number = Decimal(f"{value:.{SURE_DIGITS}g}")
    if not number.is_finite():
        return "#NUM!"
    if number.adjusted() >= SURE_DIGITS:
        return f"{number:E}"
    if format.endswith("%"):
        return CellNumber(f"{number.scaleb(2):f}%")
    if re.fullmatch("00+", format) and number == int(number):
        return CellNumber(f"{int(number):0{len(format)}}")
    return CellNumber(f"{number:f}")

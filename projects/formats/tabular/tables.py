"""Finding the table in a CSV file or in each sheet of a workbook."""

from collections.abc import Callable, Set
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from projects.formats.files import read_text
from projects.formats.tabular.csv_rows import find_header
from projects.limits import MAX_SHEET_ROWS, check_sheet
from schema.errors import Refusal

WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")


class SheetTable(NamedTuple):
    title: str
    line: int
    header: list[str]
    rows: list[tuple[int, list[str]]]
    hidden: Set[int] = frozenset()


def find_tables(path: Path, *tests: Callable[[list[str]], bool], sheet: str | None = None) -> list[SheetTable]:
    """Below the first row that passes a test for a header. A later test is tried if the earlier ones find none."""
    if path.suffix.lower() in _OTHER_WORKBOOKS:
        raise Refusal(f"{path.name} is neither XLSX nor CSV. Save it as one of them.")
    if path.suffix.lower() not in WORKBOOKS:
        text = read_text(path)
        found = next(filter(None, (find_header(text, path.name, is_header) for is_header in tests)), None)
        if not found:
            return []
        table = SheetTable(path.name, found[0], found[1], list(islice(found[2], MAX_SHEET_ROWS + 1)))
        check_sheet(len(table.rows), len(table.header), path.name)
        return [table]

    from projects.formats.tabular.workbook import read_workbook

    sheets, tables = read_workbook(path, sheet), []
    for is_header in tests:
        for name, rows, hidden in sheets:
            if first := next((row for row in rows if is_header(row[1])), None):
                line, header = first
                below = [row for row in rows if row[0] > line and row[1] != header]
                tables.append(
                    SheetTable(f"{path.name} ({name})" if sheets[1:] else path.name, line, header, below, hidden)
                )
        if tables:
            break
    return tables

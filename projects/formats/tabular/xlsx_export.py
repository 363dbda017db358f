"""The checked labels as a truth table in a workbook."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from projects.formats.sets import Export
from projects.formats.tabular.cells import cell_text
from projects.formats.tabular.csv_export import Options, headings, truth_rows
from projects.formats.tabular.spreadsheets import UNCHECKED, needs_apostrophe, risk_in_truth
from projects.formats.tabular.workbook import SURE_DIGITS
from schema.errors import Refusal
from schema.fields import FieldDef
from schema.labels import Label
from schema.values.stored import value_of

__all__ = ["Options", "write_set"]

MAX_CELL_CHARACTERS = 32_767
_FIRST_DAY = date(1900, 3, 1)
"""Spreadsheets disagree about the days before it."""


def write_set(export: Export) -> None:
    schema = export.project.schema
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title = "Truth"
    sheet.freeze_panes = "B2"
    cells = []
    for column, heading in enumerate(headings(export), 1):
        cell = Cell(sheet, 1, 1)
        _put_text(cell, heading, "A heading")
        cell.font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(column)].width = min(40, max(16, len(heading) + 4))
        cells.append(cell)
    sheet.append(cells)
    for about, labels in truth_rows(export):  # `append` gives each cell its row and column
        cells = [Cell(sheet, 1, 1) for _ in range(len(about) + len(labels))]
        for cell, text in zip(cells, about, strict=False):
            _put_text(cell, text, about[0])
        for cell, field, label in zip(cells[len(about) :], schema.fields, labels, strict=True):
            _put_label(cell, field, label, f"{field.name} of {about[0]}")
        sheet.append(cells)
    book.save(export.path)


def _put_label(cell: Cell, field: FieldDef, label: Label | None, where: str) -> None:
    if field.kind not in ("money", "number", "date"):
        cell.number_format = "@"  # so that what is typed here later stays text too
    if label is None:
        cell.value = UNCHECKED
    elif label.value and not _put_typed(cell, field, label):
        text = cell_text(field, label)
        _put_text(cell, text, where)
        cell.quotePrefix = needs_apostrophe(text, risk_in_truth)


def _put_typed(cell: Cell, field: FieldDef, label: Label) -> bool:
    """Writes a real date or number if that reads back as the same value, and returns whether it did."""
    true = value_of(field, label)
    if true.ambiguous or not true.fits:
        return False
    value = true.text
    if field.kind == "date":
        with suppress(ValueError):
            day = date.fromisoformat(value)
            if day.isoformat() == value and day >= _FIRST_DAY:
                cell.value = day
                cell.number_format = "yyyy-mm-dd"
                return True
    elif field.kind in ("money", "number") and (parts := re.fullmatch(r"-?([0-9]+)(?:\.([0-9]+))?", value)):
        whole, fraction = parts.groups("")
        if len(whole + fraction) <= SURE_DIGITS:
            cell.value = Decimal(value)
            cell.number_format = f"0.{'0' * len(fraction)}".rstrip(".")
            return True
    return False


def _put_text(cell: Cell, text: str, where: str) -> None:
    if len(text) > MAX_CELL_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text):
        raise Refusal(f"{where} is too long for a workbook's cell, or holds a control character. Export as CSV.")
    cell.value = text
    cell.data_type = "s"
    cell.number_format = "@"
    cell.quotePrefix = needs_apostrophe(text)

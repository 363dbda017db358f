"""The checked labels as a workbook: a truth table, and a sheet for each table's rows."""

import re
from contextlib import closing, suppress
from datetime import date
from decimal import Decimal

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.workbook.child import INVALID_TITLE_REGEX
from openpyxl.worksheet.worksheet import Worksheet

from projects.formats.sets import Export
from projects.formats.tabular.cells import cell_text
from projects.formats.tabular.exported import ExportedSheet, Options, exported_sheets
from projects.formats.tabular.spreadsheets import UNCHECKED, needs_apostrophe, risk_in_truth
from projects.formats.tabular.workbook import SURE_DIGITS
from projects.system.paths import portable
from schema.errors import Refusal
from schema.fields import FieldDef
from schema.labels import Label
from schema.normalise import AMOUNTS, BY_CONVENTION
from schema.values.stored import value_of

__all__ = ["Options", "write_set"]

MAX_CELL_CHARACTERS = 32_767
_TITLE_CHARACTERS = 28
"""Of the 31 that a sheet's name may have. openpyxl numbers names that are alike."""
_FIRST_DAY = date(1900, 3, 1)
"""Spreadsheets disagree about the days before it."""


def write_set(export: Export) -> None:
    first, *others = exported_sheets(export)
    book = Workbook(write_only=True)  # which keeps no cell once it is written
    _fill(book, "Truth", first)
    for each in others:
        if each.rows:  # the headings name the table, so its sheet's name may be cut
            _fill(book, INVALID_TITLE_REGEX.sub("_", portable(each.table))[:_TITLE_CHARACTERS].strip("'"), each)
    book.save(export.path)


def _fill(book: Workbook, title: str, exported: ExportedSheet) -> None:
    with closing(book.create_sheet(title)) as sheet:
        sheet.freeze_panes = "B2"
        _append_rows(sheet, exported)


def _append_rows(sheet: Worksheet, exported: ExportedSheet) -> None:
    cells = []
    for column, heading in enumerate(exported.headings, 1):
        cell = Cell(sheet, 1, 1)
        _put_text(cell, heading, "A heading")
        cell.font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(column)].width = min(40, max(16, len(heading) + 4))
        cells.append(cell)
    sheet.append(cells)
    for about, labels in exported.rows:  # `append` gives each cell its row and column
        cells = [Cell(sheet, 1, 1) for _ in range(len(about) + len(labels))]
        for cell, own in zip(cells, about, strict=False):
            if isinstance(own, int):
                cell.value = own
            else:
                _put_text(cell, own, str(about[0]))
        for cell, field, label in zip(cells[len(about) :], exported.fields, labels, strict=True):
            _put_label(cell, field, label, f"{field.name} of {about[0]}")
        sheet.append(cells)


def _put_label(cell: Cell, field: FieldDef, label: Label | None, where: str) -> None:
    if field.kind not in BY_CONVENTION:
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
    elif field.kind in AMOUNTS and (parts := re.fullmatch(r"-?([0-9]+)(?:\.([0-9]+))?", value)):
        whole, fraction = parts.groups("")
        if len(whole + fraction) <= SURE_DIGITS:
            cell.value = Decimal(value)
            cell.number_format = f"0.{'0' * len(fraction)}".rstrip(".")
            if field.kind == "percent":  # a workbook keeps 19% as 0.19
                cell.value = Decimal(value).scaleb(-2)
                cell.number_format += "%"
            return True
    return False


def _put_text(cell: Cell, text: str, where: str) -> None:
    if len(text) > MAX_CELL_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text):
        raise Refusal(f"{where} is too long for a workbook's cell, or holds a control character. Export as CSV.")
    cell.value = text
    cell.data_type = "s"
    cell.number_format = "@"
    cell.quotePrefix = needs_apostrophe(text)

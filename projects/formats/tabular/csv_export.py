"""The checked labels as a truth table, with a file beside it for each table's rows."""

import csv
from pathlib import Path

from projects.formats.sets import Export
from projects.formats.tabular.cells import cell_text, guarded_value, is_guarded_value
from projects.formats.tabular.exported import ExportedSheet, Options, exported_sheets
from projects.formats.tabular.item_columns import items_file
from projects.formats.tabular.spreadsheets import UNCHECKED, guarded
from schema.fields import FieldDef
from schema.labels import Label
from schema.wording import plural, some

__all__ = ["Options", "write_set"]


def write_set(export: Export) -> None:
    first, *others = exported_sheets(export)
    marked = _write(export.path, first)
    written = []
    for sheet in others:
        file = items_file(export.report.path, sheet.table)
        if sheet.rows or file.exists():  # an earlier export's rows would be read with the new fields
            marked += _write(export.beside(file), sheet)
            written.append(file.name)
    if written:
        export.report.notes.append(f"The line items are beside it, in {some(written, 10)}. Keep the files together.")
    if marked:
        export.report.notes.append(
            f"An apostrophe was put at the start of {plural(marked, 'cell')}, so that a spreadsheet keeps leading "
            "zeros and runs no formula. Importing takes it off. For the values as they are, export as XLSX."
        )


def _write(path: Path, sheet: ExportedSheet) -> int:
    """Writes one file. Returns how many of its cells got an apostrophe."""
    marked = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(map(guarded, sheet.headings))
        for about, labels in sheet.rows:
            cells = [*(guarded(str(each)) for each in about), *map(_cell, sheet.fields, labels)]
            table.writerow(cells)
            marked += sum(map(is_guarded_value, cells))
    return marked


def _cell(field: FieldDef, label: Label | None) -> str:
    return UNCHECKED if label is None else guarded_value(field, cell_text(field, label))

"""The checked labels as a truth table."""

import csv
import re

from projects.formats.csv_rows import UNCHECKED, guarded
from projects.formats.files import counted
from projects.formats.sets import Export
from schema.errors import Refusal
from schema.fields import FieldDef
from schema.labels import Label

_NEGATIVE = re.compile(r"-[0-9]+([.,][0-9]+)?")


def write_set(export: Export) -> None:
    if export.everything:
        raise Refusal("A truth table can't tell unchecked labels from checked ones. Export those as native.")
    fields, report = export.project.schema.fields, export.report
    skipped = gaps = tables = tests = 0
    with export.path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["document", "type", *(guarded(field.name) for field in fields)])
        for document, truth in export.documents():
            tables += len(truth.tables)
            own = sum(field.name in truth.fields for field in fields)
            tests += len(truth.fields) - own
            if not own:
                skipped += 1
                continue
            cells = [_cell(field, truth.fields.get(field.name)) for field in fields]
            table.writerow([guarded(document.name), document.type, *cells])
            report.documents += 1
            report.labels += len(cells) - cells.count(UNCHECKED)
            gaps += cells.count(UNCHECKED)
    if tests and not report.documents:
        raise Refusal("Only added tests are checked, and a truth table has no columns for them. Export as native.")
    if not report.documents:
        raise Refusal("No field has a checked label yet, so there is nothing to export. Check some first.")
    if gaps:
        report.notes.append(f"{UNCHECKED} stands in {counted(gaps, 'cell')} with no checked label. Empty is absent.")
    if skipped:
        report.notes.append(f"Left out {counted(skipped, 'document')} with no checked field.")
    if tests:
        report.notes.append(f"Left out {counted(tests, 'added test')}: only the schema has columns. Native keeps them.")
    if tables:
        report.notes.append(f"Left out {counted(tables, 'checked table')}.")


def _cell(field: FieldDef, label: Label | None) -> str:
    if label is None:
        return UNCHECKED
    value = label.value or ""
    return value if field.kind in ("money", "number") and _NEGATIVE.fullmatch(value) else guarded(value)

"""The checked labels as a truth table."""

import csv
from collections.abc import Iterator

from pydantic import Field

from projects.formats.files import Names
from projects.formats.sets import Export
from projects.formats.tabular.cells import cell_text, is_protected, protected
from projects.formats.tabular.csv_rows import UNCHECKED, guarded
from schema.errors import Refusal
from schema.fields import FieldDef
from schema.labels import Label
from schema.model import Model
from schema.wording import plural, some


class Options(Model):
    columns: dict[str, str] = Field(
        default={}, title="Other headings", description="A heading, then the field that it stands for: Amount: total"
    )


def write_set(export: Export) -> None:
    fields, marked = export.project.schema.fields, 0
    with export.path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(map(guarded, headings(export)))
        for about, labels in truth_rows(export):
            cells = [*map(guarded, about), *map(_cell, fields, labels)]
            table.writerow(cells)
            marked += sum(map(is_protected, cells))
    if marked:
        export.report.notes.append(
            f"An apostrophe was put at the start of {plural(marked, 'cell')}, so that a spreadsheet keeps leading "
            "zeros and runs no formula. Importing takes it off. For the values as they are, export as XLSX."
        )


def headings(export: Export) -> list[str]:
    names = [*_own_headings(export), *(field.name for field in export.project.schema.fields)]
    result = list(names)
    for their, ours in export.options.columns.items():
        if not (found := Names(names).find(ours)):
            raise Refusal(f"The heading {their} stands for {ours or 'nothing'}. Choose one of: {some(names, 30)}.")
        result[len(names) - 1 - names[::-1].index(found)] = their
    if twins := [their for their in export.options.columns if result.count(their) > 1]:
        raise Refusal(f"Two columns would be headed {twins[0]}. Choose another heading.")
    return result


def _own_headings(export: Export) -> list[str]:
    has_locales = any(document.locale for document in export.project.documents)
    return ["document", "type", "locale"] if has_locales else ["document", "type"]


def truth_rows(export: Export) -> Iterator[tuple[list[str], list[Label | None]]]:
    """The own cells of each document with a checked field, and a label or None a field. It fills in the report."""
    if export.everything:
        raise Refusal("A truth table can't tell unchecked labels from checked ones. Export those as native.")
    fields, report = export.project.schema.fields, export.report
    skipped = gaps = tables = tests = 0
    own_columns = len(_own_headings(export))
    for document, truth in export.documents():
        tables += len(truth.tables)
        own = sum(field.name in truth.fields for field in fields)
        tests += len(truth.fields) - own
        if not own:
            skipped += 1
            continue
        about = [document.name, document.type, document.locale or ""]
        yield about[:own_columns], [truth.fields.get(field.name) for field in fields]
        report.documents += 1
        report.labels += own
        gaps += len(fields) - own
    if tests and not report.documents:
        raise Refusal("Only added tests are checked, and a truth table has no columns for them. Export as native.")
    if not report.documents:
        raise Refusal("No field has a checked label yet, so there is nothing to export. Check some first.")
    if gaps:
        report.notes.append(f"{UNCHECKED} stands in {plural(gaps, 'cell')} with no checked label. Empty is absent.")
    if skipped:
        report.notes.append(f"Left out {plural(skipped, 'document')} with no checked field.")
    if tests:
        report.notes.append(f"Left out {plural(tests, 'added test')}: only the schema has columns. Native keeps them.")
    if tables:
        report.notes.append(f"Left out {plural(tables, 'checked table')}.")


def _cell(field: FieldDef, label: Label | None) -> str:
    return UNCHECKED if label is None else protected(field, cell_text(field, label))

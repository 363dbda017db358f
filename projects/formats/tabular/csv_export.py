"""The checked labels as a truth table."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import Field

from projects.formats.sets import Export
from projects.formats.tabular.cells import cell_text, guarded_value, is_guarded_value
from projects.formats.tabular.spreadsheets import UNCHECKED, guarded
from projects.names.fields import Names
from schema.errors import Refusal
from schema.fields import FieldDef
from schema.labels import Label
from schema.model import Model
from schema.wording import plural, some


class Options(Model):
    columns: dict[str, str] = Field(
        default={}, title="Other headings", description="A heading, then the field that it stands for: Amount: total"
    )


@dataclass
class _Losses:
    """Counts what the table lacks."""

    cells: int = 0
    documents: int = 0
    extra_fields: int = 0
    tables: int = 0

    def notes(self) -> Iterator[str]:
        if self.cells:
            yield f"{UNCHECKED} stands in {plural(self.cells, 'cell')} with no checked label. Empty is absent."
        if self.documents:
            yield f"Left out {plural(self.documents, 'document')} with no checked field."
        if self.extra_fields:
            count = plural(self.extra_fields, "added test")
            yield f"Left out {count}: only the schema has columns. Native keeps them."
        if self.tables:
            yield f"Left out {plural(self.tables, 'checked table')}."


def write_set(export: Export) -> None:
    fields = export.project.schema.fields
    marked = 0
    with export.path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(map(guarded, headings(export)))
        for about, labels in truth_rows(export):
            cells = [*map(guarded, about), *map(_cell, fields, labels)]
            table.writerow(cells)
            marked += sum(map(is_guarded_value, cells))
    if marked:
        export.report.notes.append(
            f"An apostrophe was put at the start of {plural(marked, 'cell')}, so that a spreadsheet keeps leading "
            "zeros and runs no formula. Importing takes it off. For the values as they are, export as XLSX."
        )


def headings(export: Export) -> list[str]:
    names = [*_own_headings(export), *(field.name for field in export.project.schema.fields)]
    result = list(names)
    for their, ours in export.options.columns.items():
        found = Names(names).find(ours)
        if not found:
            raise Refusal(f"The heading {their} stands for {ours or 'nothing'}. Choose one of: {some(names, 30)}.")
        indexes = {name: at for at, name in enumerate(names)}  # a field wins over an own column of its name
        result[indexes[found]] = their
    if twins := [their for their in export.options.columns if result.count(their) > 1]:
        raise Refusal(f"Two columns would be headed {twins[0]}. Choose another heading.")
    return result


def _own_headings(export: Export) -> list[str]:
    has_locales = any(document.locale for document in export.project.documents)
    return ["document", "type", "locale"] if has_locales else ["document", "type"]


def truth_rows(export: Export) -> Iterator[tuple[list[str], list[Label | None]]]:
    """Yields for each document with a checked field its own cells, and each field's label. It fills in the report."""
    if export.everything:
        raise Refusal("A truth table can't tell unchecked labels from checked ones. Export those as native.")
    fields = export.project.schema.fields
    report = export.report
    lost = _Losses()
    own_columns = len(_own_headings(export))
    for document, truth in export.documents():
        labelled = sum(field.name in truth.fields for field in fields)
        lost.tables += len(truth.tables)
        lost.extra_fields += len(truth.fields) - labelled
        if not labelled:
            lost.documents += 1
            continue
        about = [document.name, document.type, document.locale or ""]
        yield about[:own_columns], [truth.fields.get(field.name) for field in fields]
        report.documents += 1
        report.labels += labelled
        lost.cells += len(fields) - labelled
    if lost.extra_fields and not report.documents:
        raise Refusal("Only added tests are checked, and a truth table has no columns for them. Export as native.")
    if not report.documents:
        raise Refusal("No field has a checked label yet, so there is nothing to export. Check some first.")
    report.notes += lost.notes()


def _cell(field: FieldDef, label: Label | None) -> str:
    return UNCHECKED if label is None else guarded_value(field, cell_text(field, label))

"""The checked labels as the sheets of an export: one of the fields, and one of each table's rows."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import Field

from projects.formats.sets import Export
from projects.formats.tabular.item_columns import STARTS
from projects.formats.tabular.items import STARTS_SEPARATOR, list_title
from projects.formats.tabular.spreadsheets import UNCHECKED
from projects.names.fields import Names
from projects.system.parking import ParkedList
from schema.errors import Refusal
from schema.fields import FieldDef, TableDef
from schema.labels import Label, TableLabel
from schema.model import Model
from schema.wording import plural, some

_EMPTY = Label.absent()


class Options(Model):
    columns: dict[str, str] = Field(
        default={}, title="Rename columns", description="Optional. Your heading, then its field: Amount: total"
    )


class ExportedRow(NamedTuple):
    about: list[str | int]
    """The cells before the labels', the first of which is the document's name."""
    labels: list[Label | None]


@dataclass
class ExportedSheet:
    table: str
    """Empty for the sheet of the fields."""
    headings: list[str]
    fields: tuple[FieldDef, ...]
    rows: ParkedList[ExportedRow] = field(default_factory=ParkedList)


@dataclass
class _Losses:
    """Counts what the table lacks."""

    cells: int = 0
    documents: int = 0
    extra_fields: int = 0

    def notes(self) -> Iterator[str]:
        if self.cells:
            yield f"{UNCHECKED} stands in {plural(self.cells, 'cell')} with no checked label. Empty is absent."
        if self.documents:
            yield f"Left out {plural(self.documents, 'document')} with no checked field or table."
        if self.extra_fields:
            count = plural(self.extra_fields, "extra field")
            yield f"Left out {count}: only the schema has columns. Native keeps them."


def exported_sheets(export: Export) -> list[ExportedSheet]:
    """Returns the fields' sheet and then every table's, be it empty. It fills in the report."""
    if export.everything:
        raise Refusal("A truth table can't tell unchecked labels from checked ones. Export those as native.")
    schema = export.project.schema
    own = _own_headings(export)
    first = ExportedSheet("", [*own, *(each.name for each in schema.fields)], schema.fields)
    others = [ExportedSheet(table.name, _table_headings(table), table.columns) for table in schema.tables]
    _rename_headings([first, *others], export.options.columns)
    lost = _Losses()
    for document, truth in export.documents(partial_tables=True):
        labelled = sum(each.name in truth.fields for each in schema.fields)
        lost.extra_fields += len(truth.fields) - labelled
        if not (labelled or truth.tables):
            lost.documents += 1
            continue
        about: list[str | int] = [document.name, document.type, document.locale or ""]
        first.rows.append(ExportedRow(about[: len(own)], [truth.fields.get(each.name) for each in schema.fields]))
        for table, sheet in zip(schema.tables, others, strict=True):
            sheet.rows.extend(_table_rows(document.name, table, truth.tables.get(table.name)))
        export.report.documents += 1
        export.report.labels += labelled + len(truth.tables)
        lost.cells += len(schema.of_class(truth.class_name(schema)).fields) - labelled
    _report(export, lost)
    return [first, *others]


def _own_headings(export: Export) -> list[str]:
    has_locales = any(each.locale for each in export.project.documents)
    return ["document", "type", "locale"] if has_locales else ["document", "type"]


def _report(export: Export, lost: _Losses) -> None:
    if lost.extra_fields and not export.report.documents:
        raise Refusal("Only extra fields are checked, and a truth table has no columns for them. Export as native.")
    if not export.report.documents:
        raise Refusal("No field has a checked label yet, so there is nothing to export. Check some first.")
    export.report.notes += lost.notes()


def _table_headings(table: TableDef) -> list[str]:
    own = ["document", "row", STARTS] if table.lists else ["document", "row"]
    return [*own, *(f"{table.name}.{column.name}" for column in table.columns)]


def _table_rows(name: str, table: TableDef, label: TableLabel | None) -> Iterator[ExportedRow]:
    """Yields the rows of one document's table, or a lone empty one if it is checked to have none."""
    if label is None:
        return
    if not label.rows:
        yield ExportedRow([name, "", ""] if table.lists else [name, ""], [_EMPTY] * len(table.columns))
    for number, row in enumerate(label.rows, 1):
        about: list[str | int] = [name, number]
        if table.lists:
            about.append(STARTS_SEPARATOR.join(list_title(table, each) for each in row.starts))
        labels = [None if each.name in row.unlabelled else row.cells.get(each.name, _EMPTY) for each in table.columns]
        yield ExportedRow(about, labels)


def _rename_headings(sheets: list[ExportedSheet], chosen: dict[str, str]) -> None:
    names = list(dict.fromkeys(heading for sheet in sheets for heading in sheet.headings))
    theirs = {}
    for their, ours in chosen.items():
        if not (found := Names(names).find(ours)):
            raise Refusal(f"The heading {their} stands for {ours or 'nothing'}. Choose one of: {some(names, 30)}.")
        theirs[found] = their
    for sheet in sheets:
        indexes = {name: at for at, name in enumerate(sheet.headings)}  # a field wins over an own column of its name
        for ours in indexes.keys() & theirs.keys():
            sheet.headings[indexes[ours]] = theirs[ours]
        if twins := [their for their in chosen if sheet.headings.count(their) > 1]:
            raise Refusal(f"Two columns would be headed {twins[0]}. Choose another heading.")

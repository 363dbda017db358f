"""A run's answers as a table: a row for each document and a column for each field, or a row for each line item."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from projects.formats.answers.mapping import remembered
from projects.formats.answers.responses import Response, ServiceValue
from projects.formats.answers_json import JsonNumber
from projects.formats.tabular.cells import CellNumber
from projects.formats.tabular.item_columns import column_terms, item_targets, items_files, may_head_items
from projects.formats.tabular.items import in_row_order
from projects.formats.tabular.spreadsheets import (
    guarded,
    is_guarded,
    is_no_value,
    refuse_spreadsheet_damage,
    risk_in_answers,
    unguarded,
)
from projects.formats.tabular.tables import (
    HEADINGS,
    SheetTable,
    cell_at,
    count_filled,
    find_tables,
    own_column,
)
from projects.names.fields import Names
from projects.project import Project
from schema.answers import Answer, Reading
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.normalise import AMOUNTS
from schema.normalise.amounts import parse_json_number
from schema.text import unmistakable

_NAME_HEADINGS = (*HEADINGS["name"], *HEADINGS["name_in_answers"])
_NEGATIVE = re.compile(r"-[0-9]+([.,][0-9]+)?")


def read_responses(project: Project, path: Path) -> Mapping[str, Response]:
    """Returns a response for each document. Cells stay as written until `mapped_cells` knows their fields."""
    schema = project.schema
    responses: dict[str, Response] = {}
    for table in _tables(path, schema, Names(remembered(project, "csv"))):
        for response in _responses(table, schema):
            first = responses.setdefault(response.document, response)
            if first is not response:
                _join(first, response, table.title)
    if not responses:
        raise Refusal(f"{path.name} has a header and no documents.")
    return responses


def _responses(table: SheetTable, schema: Schema) -> list[Response]:
    fields = Names(field.name for field in schema.fields)
    name_at = own_column(table.header, fields, _NAME_HEADINGS) or 0
    error_at = own_column(table.header, fields, HEADINGS["error"])
    items = item_targets(table, schema, name_at, taken=[error_at])
    skipped = (name_at, error_at, *items)
    headings, cells_at = _fields_and_cells(table, schema, items, skipped)
    named, lines = table.document_rows(name_at, headings, cells_at, [error_at])
    responses = {}
    for line, name, cells in named:
        values = [ServiceValue(heading, _given(cells[at]), line=line) for at, heading in headings.items()]
        responses[name] = Response(name, values, error=_error_in(cell_at(cells, error_at)))
    for line, name, cells in in_row_order(lines, items):
        values = [each._replace(printed=_given(cells[at]), row=line, line=line) for at, each in cells_at.items()]
        responses[name].candidates += values
    return list(responses.values())


def _fields_and_cells(
    table: SheetTable, schema: Schema, items: dict[int, str], skipped: tuple[int | None, ...]
) -> tuple[dict[int, str], dict[int, ServiceValue]]:
    """Returns the headings of the columns that hold fields, and the columns that hold line items."""
    fields = Names(field.name for field in schema.fields)
    columns = table.columns_by_name(lambda heading: heading and (fields.find(heading) or heading), skipped)
    headings = {at: table.heading(at) for at in columns.values()}
    cells_at = _cell_columns(schema, items, {at: each for at, each in headings.items() if not fields.find(each)})
    return {at: heading for at, heading in headings.items() if at not in cells_at}, cells_at


def _cell_columns(schema: Schema, items: dict[int, str], unknown: dict[int, str]) -> dict[int, ServiceValue]:
    """Returns an empty value for each column of line items. Where there are some, the `unknown` ones are too."""
    terms = column_terms(schema)
    known = {at: ServiceValue(title, "", table=terms[title].table) for at, title in items.items() if title in terms}
    if not known:
        return {}
    table = next(iter(known.values())).table
    others = {at: heading.removeprefix(f"{table}.") for at, heading in unknown.items()}
    return known | {at: ServiceValue(f"{table}.{heading}", "", table=table) for at, heading in others.items()}


def _given(cell: str) -> str:
    return JsonNumber(cell) if isinstance(cell, CellNumber) else cell


def _join(first: Response, later: Response, title: str) -> None:
    if not {each.table for each in first.candidates}.isdisjoint(each.table for each in later.candidates):
        raise Refusal(f"{title}: {later.document} is also on an earlier sheet. Remove or hide one of them.")
    first.candidates += later.candidates
    first.error = first.error or later.error


def _tables(path: Path, schema: Schema, mapped: Names) -> list[SheetTable]:
    fields = Names(field.name for field in schema.fields)
    items = may_head_items(schema)

    def names_documents(cells: list[str]) -> bool:
        return count_filled(cells) > 1 and own_column(cells, fields, _NAME_HEADINGS) is not None

    def also_names_fields(cells: list[str]) -> bool:
        return names_documents(cells) and any(
            fields.find(cell) or mapped.find(cell) or items.find(cell) for cell in cells
        )

    files = [path, *items_files(path, schema)]
    tables = [
        each for file in files for each in find_tables(file, also_names_fields, names_documents, limit_rows=False)
    ]
    if not tables:
        raise Refusal(f'{path.name} has no header row with a "document" column and a column for each field.')
    return tables


def _error_in(cell: str) -> str | None:
    if cell.lower() in ("", "false", "0") or is_no_value(cell, any_case=True):
        return None
    return unguarded(cell)


def mapped_cells(responses: Iterable[Response], fields: Mapping[str, FieldDef], title: str) -> Iterator[Response]:
    """Yields the responses with only the cells that fill a field. Refuses what a spreadsheet has damaged."""

    def read(cell: ServiceValue) -> ServiceValue:
        kind = fields[cell.name].kind
        text = cell.printed.strip()
        if is_guarded(text, risk_in_answers(kind)):
            return cell._replace(printed=cell.printed.replace("'", "", 1))
        refuse_spreadsheet_damage(text, kind, f"{title}, line {cell.line}, {cell.name}", "nothing")
        return cell

    for response in responses:
        cells = [] if response.error else response.candidates
        yield replace(response, candidates=[read(cell) for cell in cells if cell.name in fields])


def answers_csv(schema: Schema, readings: Iterable[tuple[str, Reading]]) -> str:
    """Returns the values of the schema's fields as CSV, without tables, places and confidences."""
    out = io.StringIO()
    table = csv.writer(out, lineterminator="\n")
    table.writerow(["document", "error", *(guarded(field.name) for field in schema.fields)])
    for name, reading in readings:
        cells = (_cell(field, reading.fields.get(field.name, Answer())) for field in schema.fields)
        table.writerow([guarded(name), guarded(reading.error or ""), *cells])
    return out.getvalue()


def _cell(field: FieldDef, answer: Answer) -> str:
    value = answer.value or ""
    if field.kind in AMOUNTS:
        number = parse_json_number(value) if answer.number else None
        if number is not None:
            value = unmistakable(f"{number:f}")  # a cell can't say that its point is a decimal mark
        if _NEGATIVE.fullmatch(value):
            return value
    return guarded(value, risk_in_answers(field.kind))

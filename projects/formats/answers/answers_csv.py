"""A run's answers as a table: a row for each document and a column for each field."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from projects.formats.answers.mapping import remembered
from projects.formats.answers.responses import Response, ServiceValue
from projects.formats.tabular.spreadsheets import (
    guarded,
    is_guarded,
    is_no_value,
    refuse_spreadsheet_damage,
    risk_in_answers,
    unguarded,
)
from projects.formats.tabular.tables import HEADINGS, SheetTable, cell_at, count_filled, find_csv_table, own_column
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


def read_responses(project: Project, path: Path) -> list[Response]:
    """Returns a response for each row. Cells stay as written until `mapped_cells` knows their fields."""
    fields = Names(field.name for field in project.schema.fields)
    table = _table(path, fields, Names(remembered(project, "csv")))
    name_at = own_column(table.header, fields, _NAME_HEADINGS) or 0
    error_at = own_column(table.header, fields, HEADINGS["error"])
    columns = table.columns_by_name(lambda heading: heading and (fields.find(heading) or heading), (name_at, error_at))
    headings = {at: table.heading(at) for at in columns.values()}
    responses = []
    for line, name, cells in table.named_rows(name_at, headings):
        values = [ServiceValue(heading, cells[at], line=line) for at, heading in headings.items()]
        responses.append(Response(name, values, error=_error_in(cell_at(cells, error_at))))
    if not responses:
        raise Refusal(f"{table.title} has a header and no documents.")
    return responses


def _table(path: Path, fields: Names, mapped: Names) -> SheetTable:
    def names_documents(cells: list[str]) -> bool:
        return count_filled(cells) > 1 and own_column(cells, fields, _NAME_HEADINGS) is not None

    def also_names_fields(cells: list[str]) -> bool:
        return names_documents(cells) and any(fields.find(cell) or mapped.find(cell) for cell in cells)

    if table := find_csv_table(path, also_names_fields, names_documents, limit_rows=False):
        return table
    raise Refusal(f'{path.name} has no header row with a "document" column and a column for each field.')


def _error_in(cell: str) -> str | None:
    if cell.lower() in ("", "false", "0") or is_no_value(cell, any_case=True):
        return None
    return unguarded(cell)


def mapped_cells(responses: list[Response], fields: Mapping[str, FieldDef], title: str) -> list[Response]:
    """Returns the responses with only the cells that fill a field. Refuses what a spreadsheet has damaged."""

    def read(cell: ServiceValue) -> ServiceValue:
        kind = fields[cell.name].kind
        text = cell.printed.strip()
        if is_guarded(text, risk_in_answers(kind)):
            return cell._replace(printed=cell.printed.replace("'", "", 1))
        refuse_spreadsheet_damage(text, kind, f"{title}, line {cell.line}, {cell.name}", "nothing")
        return cell

    mapped = []
    for response in responses:
        cells = [] if response.error else response.candidates
        mapped.append(replace(response, candidates=[read(cell) for cell in cells if cell.name in fields]))
    return mapped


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

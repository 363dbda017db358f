"""A run's answers as a table: a row for each document and a column for each field."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from projects.formats.answers.mapping import remembered
from projects.formats.answers.responses import Response, ServiceValue
from projects.formats.files import Names, read_text
from projects.formats.tabular.csv_rows import (
    NAME_HEADERS,
    NOTHING,
    find_header,
    guarded,
    named_rows,
    own_column,
    refuse_spreadsheet_damage,
    unguarded,
)
from projects.limits import check_sheet
from projects.project import Project
from schema.answers import Answer, Reading
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.normalise import AMOUNTS
from schema.normalise.amounts import parse_json_number
from schema.text import unmistakable

_NAME_HEADERS = (*NAME_HEADERS, "path", "filepath", "image", "id", "name")
_EMPTY = {word.lower() for word in NOTHING}
_NEGATIVE = re.compile(r"-[0-9]+([.,][0-9]+)?")


def read_responses(project: Project, path: Path) -> list[Response]:
    """Cells stay as written until `understood` knows their fields."""
    text, title = read_text(path), path.name
    fields, theirs = Names(field.name for field in project.schema.fields), Names(remembered(project, "csv"))

    def name_column(cells: list[str]) -> int | None:
        return own_column(cells, fields, _NAME_HEADERS) if sum(bool(cell.strip()) for cell in cells) > 1 else None

    def is_sure(cells: list[str]) -> bool:
        return name_column(cells) is not None and any(fields.find(cell) or theirs.find(cell) for cell in cells)

    found = find_header(text, title, is_sure) or find_header(text, title, lambda cells: name_column(cells) is not None)
    if not found:
        raise Refusal(f'{title} has no header row with a "document" column and a column for each field.')
    line, header, rows = found
    check_sheet(1, len(header), title)
    name_at, error_at = name_column(header) or 0, own_column(header, fields, ("error",))
    columns: dict[str, int] = {}
    spelt: set[str] = set()
    for at, cell in enumerate(header):
        if at not in (name_at, error_at) and (column := unguarded(cell.strip())):
            if (key := fields.find(column) or column) in spelt:
                raise Refusal(f"{title}, line {line}: two columns are named {key}. Keep one of them.")
            spelt.add(key)
            columns[column] = at
    responses = []
    for line, name, cells in named_rows(rows, name_at, max([name_at, *columns.values()]) + 1, len(header), title):
        error = "" if error_at is None else "".join(cells[error_at : error_at + 1]).strip()
        candidates = [ServiceValue(column, cells[at], line=line) for column, at in columns.items()]
        failed = error and error.lower() not in {*_EMPTY, "false", "0"}
        responses.append(Response(name, candidates, error=unguarded(error) if failed else None))
    if not responses:
        raise Refusal(f"{title} has a header and no documents.")
    return responses


def understood(responses: list[Response], fields: Mapping[str, FieldDef], title: str) -> list[Response]:
    """Refuses what a spreadsheet has damaged, for which the reader would be blamed."""

    def read(cell: ServiceValue) -> ServiceValue:
        field, text = fields[cell.name], cell.printed.strip()
        if text.startswith("'") and _needs_apostrophe(field, text[1:]):
            return cell._replace(printed=cell.printed.replace("'", "", 1))
        refuse_spreadsheet_damage(text, field.kind, f"{title}, line {cell.line}, {cell.name}", "nothing")
        return cell

    return [
        replace(each, candidates=[read(cell) for cell in each.candidates if cell.name in fields and not each.error])
        for each in responses
    ]


def _needs_apostrophe(field: FieldDef, text: str) -> bool:
    """Whether a spreadsheet would run it, a data frame would drop it, or we would take it for their damage."""
    bare = text.lstrip("'").strip()
    try:
        refuse_spreadsheet_damage(bare, field.kind, "", "")
    except Refusal:
        return True
    return guarded(text) != text or bare.lower() in _EMPTY


def answers_csv(schema: Schema, readings: Iterable[tuple[str, Reading]]) -> str:
    """The values of the schema's fields, without tables, places and confidences."""
    out = io.StringIO()
    table = csv.writer(out, lineterminator="\n")
    table.writerow(["document", "error", *(guarded(field.name) for field in schema.fields)])
    for name, reading in readings:
        cells = (_cell(field, reading.fields.get(field.name, Answer())) for field in schema.fields)
        table.writerow([guarded(name), guarded(reading.error or ""), *cells])
    return out.getvalue()


def _cell(field: FieldDef, answer: Answer) -> str:
    value, is_amount = answer.value or "", field.kind in AMOUNTS
    if answer.number and is_amount and (number := parse_json_number(value)) is not None:
        value = unmistakable(f"{number:f}")  # a cell can't say that its point is a decimal mark
    if is_amount and _NEGATIVE.fullmatch(value):
        return value
    return f"'{value}" if _needs_apostrophe(field, value) else value

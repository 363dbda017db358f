"""A reader's answers for one document, in the shape of the user's JSON Schema."""

from typing import Any

from pydantic import ValidationError

from projects.formats.answers_json import answer_from, json_text
from schema.answers import Answer, Reading
from schema.errors import Refusal
from schema.fields import Schema
from schema.nesting.flattening import FlatRow, WrongShape, flatten
from schema.nesting.tree import tree_of


def shaped_reading(schema: Schema, given: dict[str, Any]) -> Reading:
    """Returns the reading in an object from `answers_json.DECODER`. The schema is that of the document's class.

    Members that the schema lacks are kept under their paths, so that scores name them.
    """
    flat = flatten(tree_of(schema), given)
    fields = {name: _answer(value) for name, value in (flat.unknown | flat.fields).items()}
    tables = {name: tuple(map(_row, rows or ())) for name, rows in flat.tables.items()}
    return Reading(fields=fields, tables=tables)


def _row(row: FlatRow) -> dict[str, Answer]:
    cells = {name: _answer(value) for name, value in row.cells.items()}
    if row.starts:
        first = next(iter(cells))
        cells[first] = cells[first].but(starts=tuple(row.starts))
    return cells


def _answer(given: Any) -> Answer:
    if isinstance(given, WrongShape):
        return Answer(value=json_text(given.given), wrong_shape=True)
    if given in ([], {}):
        return Answer()
    try:
        return answer_from(given)
    except (Refusal, ValidationError):
        return Answer(value=json_text(given), wrong_shape=True)

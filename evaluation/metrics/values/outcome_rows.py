"""What `outcomes` prints: a row for every value and cell."""

import csv
import io
import json
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from evaluation.metrics.values.listing import ScoredValue, scored_values
from evaluation.scoring.scores import Scores
from projects.formats.tabular.cells import guarded_value
from projects.formats.tabular.spreadsheets import guarded
from schema.fields import Schema
from schema.model import Shape
from schema.values.loose import LooseRule
from schema.values.verdicts import Outcome


class OutcomeJson(Shape):
    document: str
    class_name: str | None = Field(serialization_alias="class")
    field: str
    row: int | None
    true: str | None
    read: str | None
    outcome: Outcome
    exact: bool
    confidence: float | None
    loose: LooseRule | None
    table: str | None
    read_row: int | None
    type: str
    error: str | None


def outcome_rows(scores: Scores) -> Iterator[dict[str, Any]]:
    return (_row(scores.schema, value) for value in scored_values(scores))


def outcomes_text(scores: Scores, format: str) -> str:
    """Returns the rows as `csv`, in which text stays text in a spreadsheet, or as `jsonl`."""
    if format == "jsonl":
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in outcome_rows(scores))
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(member.serialization_alias or name for name, member in OutcomeJson.model_fields.items())
    for value in scored_values(scores):
        writer.writerow(_cell(value, name, given) for name, given in _row(scores.schema, value).items())
    return out.getvalue()


def _row(schema: Schema, value: ScoredValue) -> dict[str, Any]:
    document, verdict = value.document, value.verdict
    return OutcomeJson(
        document=document.subject.name,
        class_name=document.truth.class_name(schema),
        field=value.title,
        row=value.row,
        true=value.label.value if value.label else None,
        read=value.answer.value,
        outcome=verdict.outcome,
        exact=verdict.exact,
        confidence=value.answer.confidence,
        loose=verdict.loose,
        table=value.table,
        read_row=value.read_row,
        type=document.subject.type,
        error=value.case().why if verdict.outcome == "error" else None,
    ).as_json()


def _cell(value: ScoredValue, name: str, given: Any) -> Any:
    if isinstance(given, bool):
        return json.dumps(given)
    if not isinstance(given, str):
        return given
    # The writer leaves a lone carriage return unquoted, which would end the row and start another.
    text = given.replace("\r\n", "\n").replace("\r", "\n")
    if name in ("true", "read"):
        return guarded_value(value.field, text)
    return guarded(text)

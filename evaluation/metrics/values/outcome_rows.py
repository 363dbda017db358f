"""What `outcomes` prints: a row for every value and cell."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from pydantic import Field

from evaluation.metrics.values.listing import ScoredValue, scored_values
from evaluation.scoring.scores import Scores
from projects.formats.tabular.cells import guarded_value
from projects.formats.tabular.spreadsheets import guarded
from schema.model import Shape
from schema.values.loose import LooseRule
from schema.values.verdicts import Outcome

_AT_ONCE = 200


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
    return map(_row, scored_values(scores))


def outcome_texts(scores: Scores, format: str) -> Iterator[str]:
    """Yields the rows, some at a time: as `csv`, in which text stays text in a spreadsheet, or as `jsonl`."""
    if format == "csv":
        yield _csv([[member.serialization_alias or name for name, member in OutcomeJson.model_fields.items()]])
    values = scored_values(scores)
    while some := list(islice(values, _AT_ONCE)):
        if format == "csv":
            yield _csv([_cell(value, name, given) for name, given in _row(value).items()] for value in some)
        else:
            yield "".join(json.dumps(_row(value), ensure_ascii=False) + "\n" for value in some)


def _csv(rows: Iterable[list[Any]]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(rows)
    return out.getvalue()


def _row(value: ScoredValue) -> dict[str, Any]:
    document, verdict = value.document, value.verdict
    return OutcomeJson(
        document=document.subject.name,
        class_name=document.inputs.class_name,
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
        error=value.error,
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

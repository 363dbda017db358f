"""What it costs to let documents pass without review when the reader is sure of them."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from evaluation.comparing.cells import CELLS, Tables
from evaluation.comparing.counted import is_judged
from evaluation.scoring.outcomes import FAILURES, DocumentScore
from schema.fields import Schema
from schema.values.verdicts import NO_ANSWER

FAULTS = (*FAILURES, "undecided")
_STEPS = 200


class ReviewPoint(NamedTuple):
    confidence: float
    """Documents pass at this confidence or above."""
    passed: int
    share: float
    """Of the fully checked documents."""
    errors: int
    """The values and cells that are not right in the documents that pass."""
    faulty: int
    """The documents that pass with at least one of those."""


def confidence(schema: Schema, document: DocumentScore) -> float | None:
    """That of its least sure answer, with no look at the truth. None where it needs a review at any threshold."""
    if document.error is not None:
        return None
    known, answers = [], document.answers
    for field in (*schema.fields, *document.extra_fields.values()):
        answer = answers.get(field.name, NO_ANSWER)
        if answer.confidence is not None and math.isfinite(answer.confidence):
            known.append(answer.confidence)
        elif field.required or (answer.value or "").strip():
            return None
    rows = document.inputs.reading.tables.values() if schema.tables and document.inputs.reading else ()
    cells = (cell.confidence for table in rows for row in table for cell in row.values())
    known += [each for each in cells if each is not None and math.isfinite(each)]
    return min(known, default=None)


def review_curve(schema: Schema, documents: Sequence[DocumentScore], tables: Sequence[Tables]) -> list[ReviewPoint]:
    """From the strictest threshold down. Documents of equal confidence pass together."""
    judged = [(each, own) for each, own in zip(documents, tables, strict=True) if is_judged(schema, each)]
    rated = [(sure, _failures(each, own)) for each, own in judged if (sure := confidence(schema, each)) is not None]
    points, passed, errors, faulty = [], 0, 0, 0
    for sure, group in groupby(sorted(rated, reverse=True), key=lambda each: each[0]):
        for _, failures in group:
            passed, errors, faulty = passed + 1, errors + failures, faulty + (failures > 0)
        points.append(ReviewPoint(sure, passed, passed / len(judged), errors, faulty))
    if len(points) <= _STEPS:
        return points
    kept = {math.ceil(point.share * _STEPS): point for point in points}
    return sorted({*kept.values(), *filter(None, [last_clean(points)])}, key=lambda point: point.passed)


def last_clean(points: Sequence[ReviewPoint]) -> ReviewPoint | None:
    """The most that pass with no error among them."""
    return next((point for point in reversed(points) if not point.errors), None)


def _failures(document: DocumentScore, tables: Tables) -> int:
    cells = tables.count(CELLS)
    values = sum(verdict.outcome in FAULTS for verdict in document.verdicts.values())
    return values + cells.true - cells.right + cells.extra

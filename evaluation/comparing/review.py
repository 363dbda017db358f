"""What it costs to let documents pass without review when the reader is sure of them."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeGuard

from evaluation.comparing.cells import CELLS, count_in
from evaluation.comparing.counted import is_judged
from evaluation.scoring.outcomes import FAILURES, DocumentScore
from schema.answers import Reading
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


def confidence(document: DocumentScore) -> float | None:
    """Returns the confidence of the document's least sure answer, with no look at the truth.

    It is None where the document needs a review at any threshold.
    """
    if document.error is not None:
        return None
    answers = document.answers
    known = []
    for field in (*document.schema.fields, *document.extra_fields.values()):
        answer = answers.get(field.name, NO_ANSWER)
        if _is_known(answer.confidence):
            known.append(answer.confidence)
        elif (field.required and field.name in document.verdicts) or (answer.value or "").strip():
            return None
    if document.schema.tables and document.inputs.reading:
        known += filter(_is_known, _cell_confidences(document.inputs.reading))
    return min(known, default=None)


def _is_known(confidence: float | None) -> TypeGuard[float]:
    return confidence is not None and math.isfinite(confidence)


def _cell_confidences(reading: Reading) -> Iterator[float | None]:
    for rows in reading.tables.values():
        for row in rows:
            yield from (cell.confidence for cell in row.values())


def review_curve(
    documents: Sequence[DocumentScore], confidence_of: Callable[[DocumentScore], float | None]
) -> list[ReviewPoint]:
    """Returns a point for each threshold, from the strictest down. Documents of equal confidence pass together."""
    judged = 0
    failures_at: defaultdict[float, list[int]] = defaultdict(list)
    for document in documents:
        if is_judged(document):
            judged += 1
            sure = confidence_of(document)
            if sure is not None:
                failures_at[sure].append(_failures(document))
    points = []
    passed = errors = faulty = 0
    for sure, failures in sorted(failures_at.items(), reverse=True):
        passed += len(failures)
        errors += sum(failures)
        faulty += len(failures) - failures.count(0)
        points.append(ReviewPoint(sure, passed, passed / judged, errors, faulty))
    return points if len(points) <= _STEPS else _thinned(points)


def _thinned(points: Sequence[ReviewPoint]) -> list[ReviewPoint]:
    """Returns the last point of each step of the share that passes, and the last with no error."""
    by_step = {math.ceil(point.share * _STEPS): point for point in points}
    kept = set(by_step.values())
    if clean := last_clean(points):
        kept.add(clean)
    return sorted(kept, key=lambda point: point.passed)


def last_clean(points: Sequence[ReviewPoint]) -> ReviewPoint | None:
    """Returns the point at which the most pass with no error among them."""
    return next((point for point in reversed(points) if not point.errors), None)


def _failures(document: DocumentScore) -> int:
    cells = count_in(document.tables, CELLS)
    values = sum(verdict.outcome in FAULTS for verdict in document.verdicts.values())
    return values + cells.true - cells.right + cells.extra

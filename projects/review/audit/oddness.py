"""Labels that stand out among the other labels of their field."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from statistics import median

import regex

from projects.review.audit import weights
from projects.review.audit.clues import AuditedLabel, Clue, Clues, LabelId, quoted
from projects.review.audit.misreading import difference
from projects.review.audit.page import NO_EVIDENCE, PageEvidence
from schema.fields import Schema

_ENOUGH_LABELS = 12
_RARE_SHARE, _USUAL_SHARE = 0.2, 0.9
_DEVIATIONS_PER_MEDIAN = 1.48
"""Turns the median distance from the middle into a standard deviation."""
_FAR = 4.0
"""In robust standard deviations."""
_LEAST_SPREAD = {"date": 30.0, "money": 0.5, "number": 0.5, "percent": 0.5}
_LONG_TEXT = 10
_COMMONEST = 500
_Found = Iterator[tuple[AuditedLabel, Clue]]


def odd_clues(schema: Schema, labels: Sequence[AuditedLabel], evidence: Mapping[LabelId, PageEvidence]) -> Clues:
    columns: dict[tuple[str, str, str], list[AuditedLabel]] = defaultdict(list)
    for subject in labels:
        columns[subject.slot.name, subject.slot.column, subject.field.kind].append(subject)
    for (_, _, kind), column in columns.items():
        valued = [subject for subject in column if not subject.is_absent]
        found = [*_absences(column), *_misfits(valued)]
        if kind in _LEAST_SPREAD:
            found += _outliers(valued)
        elif kind == "code":
            found += _rare_shapes(valued)
        elif kind == "text":
            found += _spellings(valued, evidence)
        yield from ((subject.id, clue) for subject, clue in found)


def _absences(column: list[AuditedLabel]) -> _Found:
    absent = [subject for subject in column if subject.is_absent]
    share = len(absent) / len(column)
    for subject in absent:
        reason = subject.label.reason or ""
        if reason not in subject.field.absent:
            yield (
                subject,
                Clue(weights.FORBIDDEN_ABSENCE, f"The schema doesn't let it be absent as {reason.replace('_', ' ')}."),
            )
        if len(column) >= _ENOUGH_LABELS and share < _RARE_SHARE:
            weight = min(-math.log(3 * share), weights.MOST_FOR_RARE_ABSENCE)
            if reason != "not_printed":
                weight *= weights.SHARE_IF_EXPLAINED
            yield subject, Clue(weight, f"It has a value in {len(column) - len(absent):,} of {len(column):,} labels.")


def _misfits(valued: list[AuditedLabel]) -> _Found:
    for subject in valued:
        if subject.value.ambiguous or not subject.value.fits:
            yield subject, Clue(weights.MISFIT, subject.value.note)


def _outliers(valued: list[AuditedLabel]) -> _Found:
    measured = ((subject, _size(subject)) for subject in valued)
    sizes = [(subject, size) for subject, size in measured if size is not None]
    if len(sizes) < _ENOUGH_LABELS:
        return
    middle = median(size for _, size in sizes)
    typical = min(sizes, key=lambda pair: abs(pair[1] - middle))[0]
    deviation = _DEVIATIONS_PER_MEDIAN * median(abs(size - middle) for _, size in sizes)
    spread = max(deviation, _LEAST_SPREAD[typical.field.kind])
    for subject, size in sizes:
        if abs(size - middle) > _FAR * spread:
            yield (
                subject,
                Clue(weights.OUTLIER, f"It is far from this field's other values, such as {typical.label.value}."),
            )


def _size(subject: AuditedLabel) -> float | None:
    """Returns a date's day number or an amount's logarithm, by which values are near or far."""
    value = subject.value
    if value.ambiguous:
        return None
    if subject.field.kind == "date":
        is_whole = value.fits and regex.fullmatch(r"\d{4}-\d\d-\d\d", value.text)
        return date.fromisoformat(value.text).toordinal() if is_whole else None
    number = value.number
    return float(abs(number).ln()) if number else None


def _rare_shapes(valued: list[AuditedLabel]) -> _Found:
    shapes = [regex.sub(r"\d", "9", regex.sub(r"\p{L}", "A", subject.value.key)) for subject in valued]
    if len(shapes) < _ENOUGH_LABELS:
        return
    usual, count = Counter(shapes).most_common(1)[0]
    if count >= _USUAL_SHARE * len(shapes):
        example = valued[shapes.index(usual)].label.value or ""
        clue = Clue(weights.RARE_SHAPE, f"Nearly all of this field's values are shaped like {quoted(example)}.")
        yield from ((subject, clue) for subject, shape in zip(valued, shapes, strict=True) if shape != usual)


def _spellings(valued: list[AuditedLabel], evidence: Mapping[LabelId, PageEvidence]) -> _Found:
    """Yields clues for a text that is repeated, and against one that is labelled once and nearly like such a text."""
    from rapidfuzz import process
    from rapidfuzz.distance import Levenshtein

    counts = Counter(subject.value.key for subject in valued)
    spelt = {subject.value.key: subject.value for subject in valued}
    common = [key for key, count in counts.most_common(_COMMONEST) if count > 1]
    for subject in valued:
        if counts[subject.value.key] > 1:
            yield subject, Clue(weights.REPEATED)
        elif len(subject.value.key) >= _LONG_TEXT and not evidence.get(subject.id, NO_EVIDENCE).is_printed:
            near = process.extract(subject.value.key, common, scorer=Levenshtein.distance, score_cutoff=2, limit=1)
            for key, _, _ in near:
                reason = difference(subject.value.text, spelt[key].text).sentence(f"{counts[key]} other labels have")
                weight = 2 * weights.RARE_SPELLING if counts[key] > 2 else weights.RARE_SPELLING
                yield subject, Clue(weight, reason, subject.rival(spelt[key]))

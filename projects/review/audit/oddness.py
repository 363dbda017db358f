"""Labels that stand out among the other labels of their field."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from statistics import median

import regex

from projects.review.audit.clues import AuditedLabel, Clue, Clues, Spot, quoted, spot_of
from projects.review.audit.page import PageEvidence
from projects.review.audit.slips import difference
from schema.fields import Schema

_MISFIT, _OUTLIER, _RARE_SHAPE, _RARE_SPELLING, _REPEATED = 2.5, 1.2, 1.2, 1.0, -0.7
_FORBIDDEN, _MOST_FOR_RARITY = 3.0, 2.0
_EXPLAINED = 0.4
"""A page that is cut off or unreadable is rare, and says why the value is missing."""
_ENOUGH_LABELS = 12
_FAR = 4.0
"""In robust standard deviations."""
_LEAST_SPREAD = {"date": 30.0, "money": 0.5, "number": 0.5}
_LONG_TEXT, _COMMONEST = 10, 500
_Found = Iterator[tuple[AuditedLabel, Clue]]


def odd_clues(schema: Schema, labels: Sequence[AuditedLabel], sights: Mapping[Spot, PageEvidence]) -> Clues:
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
            found += _spellings(valued, sights)
        yield from ((spot_of(subject), clue) for subject, clue in found)


def _absences(column: list[AuditedLabel]) -> _Found:
    absent = [subject for subject in column if subject.is_absent]
    share = len(absent) / len(column)
    for subject in absent:
        field, reason = subject.field, subject.label.reason or ""
        if reason not in field.absent:
            yield subject, Clue(_FORBIDDEN, f"The schema doesn't let it be absent as {reason.replace('_', ' ')}.")
        if len(column) >= _ENOUGH_LABELS and share < 0.2:
            weight = min(-math.log(3 * share), _MOST_FOR_RARITY) * (1 if reason == "not_printed" else _EXPLAINED)
            yield subject, Clue(weight, f"It has a value in {len(column) - len(absent):,} of {len(column):,} labels.")


def _misfits(valued: list[AuditedLabel]) -> _Found:
    for subject in valued:
        if subject.value.ambiguous or not subject.value.fits:
            yield subject, Clue(_MISFIT, subject.value.note)


def _outliers(valued: list[AuditedLabel]) -> _Found:
    sizes = [(subject, size) for subject in valued if (size := _size(subject)) is not None]
    if len(sizes) < _ENOUGH_LABELS:
        return
    middle = median(size for _, size in sizes)
    typical = min(sizes, key=lambda pair: abs(pair[1] - middle))[0]
    spread = max(1.48 * median(abs(size - middle) for _, size in sizes), _LEAST_SPREAD[typical.field.kind])
    for subject, size in sizes:
        if abs(size - middle) > _FAR * spread:
            yield subject, Clue(_OUTLIER, f"It is far from this field's other values, such as {typical.label.value}.")


def _size(subject: AuditedLabel) -> float | None:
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
    if count >= 0.9 * len(shapes):
        example = valued[shapes.index(usual)].label.value or ""
        clue = Clue(_RARE_SHAPE, f"Nearly all of this field's values are shaped like {quoted(example)}.")
        yield from ((subject, clue) for subject, shape in zip(valued, shapes, strict=True) if shape != usual)


def _spellings(valued: list[AuditedLabel], sights: Mapping[Spot, PageEvidence]) -> _Found:
    """A text that is labelled once, where other documents have nearly the same one."""
    from rapidfuzz import process
    from rapidfuzz.distance import Levenshtein

    counts = Counter(subject.value.key for subject in valued)
    spelt = {subject.value.key: subject.value for subject in valued}
    common = [key for key, count in counts.most_common(_COMMONEST) if count > 1]
    for subject in valued:
        if counts[subject.value.key] > 1:
            yield subject, Clue(_REPEATED)
        elif len(subject.value.key) >= _LONG_TEXT and not sights.get(spot_of(subject), PageEvidence()).is_printed:
            near = process.extract(subject.value.key, common, scorer=Levenshtein.distance, score_cutoff=2, limit=1)
            for key, _, _ in near:
                reason = difference(subject.value.text, spelt[key].text).said(f"{counts[key]} other labels have")
                yield subject, Clue(_RARE_SPELLING * (1 + (counts[key] > 2)), reason, subject.rival(spelt[key]))

"""Labels that stand out among the other labels of their field."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import permutations
from statistics import median

import regex

from projects.review.audit import weights
from projects.review.audit.clues import AuditedLabel, Clue, Clues, Doubt, LabelId, quoted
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
    columns: dict[tuple[object, str], list[AuditedLabel]] = defaultdict(list)
    for subject in labels:
        columns[subject.peers, subject.field.kind].append(subject)
    for (_, kind), column in columns.items():
        valued = [subject for subject in column if not subject.is_absent]
        found = [*_absences(column), *_misfits(valued)]
        if kind in _LEAST_SPREAD:
            found += _outliers(valued)
        elif kind == "code":
            found += _rare_shapes(valued)
        elif kind == "text":
            found += _spellings(valued, evidence)
        yield from ((subject.id, clue) for subject, clue in found)
    yield from ((subject.id, clue) for subject, clue in _in_other_fields(labels))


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
    measured = ((subject, size_of(subject)) for subject in valued)
    sizes = [(subject, size) for subject, size in measured if size is not None]
    if len(sizes) < _ENOUGH_LABELS:
        return
    middle = median(size for _, size in sizes)
    typical = min(sizes, key=lambda pair: abs(pair[1] - middle))[0]
    deviation = _DEVIATIONS_PER_MEDIAN * median(abs(size - middle) for _, size in sizes)
    spread = max(deviation, _LEAST_SPREAD[typical.field.kind])
    for subject, size in sizes:
        if abs(size - middle) > _FAR * spread:
            reason = f"It is far from this field's other values, such as {typical.label.value}."
            yield subject, Clue(weights.OUTLIER, reason, doubt=Doubt.OUTLIER)


def size_of(subject: AuditedLabel) -> float | None:
    """Returns a date's day number or an amount's logarithm, by which values are near or far."""
    value = subject.value
    if value.ambiguous or subject.field.kind not in _LEAST_SPREAD:
        return None
    if subject.field.kind == "date":
        is_whole = value.fits and regex.fullmatch(r"\d{4}-\d\d-\d\d", value.text)
        return date.fromisoformat(value.text).toordinal() if is_whole else None
    number = value.number
    return math.log(abs(number)) if number else None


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
                yield subject, Clue(weight, reason, subject.rival(spelt[key]), is_second_look=True)


def _in_other_fields(labels: Sequence[AuditedLabel]) -> _Found:
    """Yields clues against two fields that seem swapped: one has a text that other documents have in the other."""
    documents: dict[int, list[AuditedLabel]] = defaultdict(list)
    counts: Counter[object] = Counter()
    for subject in labels:
        if subject.field.base_kind in ("text", "code") and not (subject.slot.row or subject.is_absent):
            documents[subject.document_id].append(subject)
            counts[subject.peers, subject.value.key] += 1

    for own in documents.values():
        for one, other in permutations(own, 2):
            if one.field.kind == other.field.kind and one.value.key != other.value.key:
                yield from _swapped_with(one, other, counts)


def _swapped_with(one: AuditedLabel, other: AuditedLabel, counts: Counter[object]) -> _Found:
    """Yields a clue unless either text is more usual where it is than in the other's field."""
    odds = [
        (counts[there.peers, here.value.key] + 0.5) / (counts[here.peers, here.value.key] - 0.5)
        for here, there in ((one, other), (other, one))
    ]
    if min(odds) >= 1 and max(odds) > 1:
        moved, home = (one, other) if odds[0] >= odds[1] else (other, one)
        why = f"other documents have {quoted(moved.value.text)} as {home.field.name}"
        weight = min(math.log(math.prod(odds)), weights.MOST_FOR_A_SWAP)
        yield (
            one,
            Clue(
                weight, f"It seems swapped with {other.field.name}: {why}.", one.rival(other.value, other.label.places)
            ),
        )

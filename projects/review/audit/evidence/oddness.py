"""Labels that stand out among the other labels of their field."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import permutations
from statistics import median

import regex

from projects.review.audit.evidence import weights
from projects.review.audit.evidence.clues import AuditedLabel, Clue, Clues, Doubt, Peers, quoted
from projects.review.audit.evidence.misreading import difference
from projects.review.audit.evidence.page import NO_EVIDENCE, PageEvidence
from schema.fields import Kind
from schema.labels import Slot
from schema.normalise import Value

_ENOUGH_LABELS = 12
_RARE_SHARE, _USUAL_SHARE = 0.2, 0.9
_DEVIATIONS_PER_MEDIAN = 1.48
"""Turns the median distance from the middle into a standard deviation."""
_FAR = 4.0
"""In robust standard deviations."""
_LEAST_SPREAD = {"date": 30.0, "money": 0.5, "number": 0.5, "percent": 0.5}
_LONG_TEXT = 10
_COMMONEST = 500
_LETTER, _DIGIT = regex.compile(r"\p{L}"), regex.compile(r"\d")


class Oddness:
    """What is usual among each field's labels."""

    def __init__(self) -> None:
        self._columns: dict[tuple[Peers, Kind], _Column] = {}
        self._texts: dict[Peers, Counter[str]] = defaultdict(Counter)
        """The keys of the texts and codes that are no cells."""

    def count(self, labels: Sequence[AuditedLabel]) -> None:
        for subject in labels:
            key = subject.peers, subject.field.kind
            if key not in self._columns:
                self._columns[key] = _COLUMNS.get(subject.field.kind, _Column)()
            self._columns[key].count(subject)
        for subject in _worded(labels):
            self._texts[subject.peers][subject.value.key] += 1

    def outliers(self) -> Iterator[tuple[Peers, str]]:
        """Yields the peers and the value's key of each label that is far from the others."""
        for (peers, kind), column in self._columns.items():
            if isinstance(column, _Sizes):
                yield from ((peers, key) for key in column.outliers(kind))

    def clues(self, labels: Sequence[AuditedLabel], evidence: Mapping[Slot, PageEvidence]) -> Clues:
        for subject in labels:
            column = self._columns[subject.peers, subject.field.kind]
            if subject.is_absent:
                yield from ((subject.slot, clue) for clue in column.on_absence(subject))
                continue
            if subject.value.ambiguous or not subject.value.fits:
                yield subject.slot, Clue(weights.MISFIT, subject.value.note)
            if clue := column.on_value(subject, evidence):
                yield subject.slot, clue
        for one, other in permutations(_worded(labels), 2):
            if one.field.kind == other.field.kind and (clue := _swapped_with(one, other, self._texts)):
                yield one.slot, clue


class _Column:
    """The labels of one field or column."""

    def __init__(self) -> None:
        self._absent = self._valued = 0

    def count(self, subject: AuditedLabel) -> None:
        if subject.is_absent:
            self._absent += 1
        else:
            self._valued += 1
            self._count_value(subject)

    def _count_value(self, subject: AuditedLabel) -> None:
        pass

    def on_value(self, subject: AuditedLabel, evidence: Mapping[Slot, PageEvidence]) -> Clue | None:
        return None

    def on_absence(self, subject: AuditedLabel) -> Iterator[Clue]:
        reason, labels = subject.label.reason or "", self._absent + self._valued
        if reason not in subject.field.absent:
            said = f"It is marked “{reason.replace('_', ' ')}”, which the schema doesn't allow for this field."
            yield Clue(weights.FORBIDDEN_ABSENCE, said)
        share = self._absent / labels
        if labels >= _ENOUGH_LABELS and share < _RARE_SHARE:
            weight = min(-math.log(3 * share), weights.MOST_FOR_RARE_ABSENCE)
            if reason != "not_printed":
                weight *= weights.SHARE_IF_EXPLAINED
            yield Clue(
                weight, f"It is marked absent, but {self._valued:,} of this field's {labels:,} labels have a value."
            )


class _Sizes(_Column):
    """Dates or amounts, of which one may be far from the others."""

    def __init__(self) -> None:
        super().__init__()
        self._sizes = array("d")
        self._keys: list[str] = []
        self._texts: list[str | None] = []

    def _count_value(self, subject: AuditedLabel) -> None:
        if subject.size is not None:
            self._sizes.append(subject.size)
            self._keys.append(subject.value.key)
            self._texts.append(subject.text)

    @cached_property
    def _middle(self) -> float:
        return median(self._sizes)

    @cached_property
    def _deviation(self) -> float:
        return _DEVIATIONS_PER_MEDIAN * median(abs(size - self._middle) for size in self._sizes)

    @cached_property
    def _clue(self) -> Clue:
        _, typical = min(zip(self._sizes, self._texts, strict=True), key=lambda pair: abs(pair[0] - self._middle))
        reason = f"It is far from this field's other values, such as {typical}."
        return Clue(weights.OUTLIER, reason, doubt=Doubt.OUTLIER)

    def _is_far(self, size: float | None, kind: Kind) -> bool:
        if size is None or len(self._sizes) < _ENOUGH_LABELS:
            return False
        return abs(size - self._middle) > _FAR * max(self._deviation, _LEAST_SPREAD[kind])

    def outliers(self, kind: Kind) -> list[str]:
        return [key for size, key in zip(self._sizes, self._keys, strict=True) if self._is_far(size, kind)]

    def on_value(self, subject: AuditedLabel, evidence: Mapping[Slot, PageEvidence]) -> Clue | None:
        return self._clue if self._is_far(subject.size, subject.field.kind) else None


class _Shapes(_Column):
    """Codes, of which one may have a rare shape."""

    def __init__(self) -> None:
        super().__init__()
        self._shapes: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def _count_value(self, subject: AuditedLabel) -> None:
        shape = _shape(subject)
        self._shapes[shape] += 1
        self._examples.setdefault(shape, subject.text or "")

    @cached_property
    def _usual(self) -> str | None:
        usual, count = self._shapes.most_common(1)[0]
        return usual if self._valued >= _ENOUGH_LABELS and count >= _USUAL_SHARE * self._valued else None

    def on_value(self, subject: AuditedLabel, evidence: Mapping[Slot, PageEvidence]) -> Clue | None:
        if self._usual is None or _shape(subject) == self._usual:
            return None
        example = quoted(self._examples[self._usual])
        return Clue(weights.RARE_SHAPE, f"Nearly all of this field's values look like {example}.")


def _shape(subject: AuditedLabel) -> str:
    return _DIGIT.sub("9", _LETTER.sub("A", subject.value.key))


class _Spellings(_Column):
    """Texts. One that is repeated is likely right, and one that is labelled once and nearly like such a text is not."""

    def __init__(self) -> None:
        super().__init__()
        self._counts: Counter[str] = Counter()
        self._repeated: dict[str, Value] = {}

    def _count_value(self, subject: AuditedLabel) -> None:
        key = subject.value.key
        if key in self._counts:
            self._repeated[key] = subject.value
        self._counts[key] = self._counts.get(key, 0) + 1

    @cached_property
    def _common(self) -> list[str]:
        return [key for key, count in self._counts.most_common(_COMMONEST) if count > 1]

    def on_value(self, subject: AuditedLabel, evidence: Mapping[Slot, PageEvidence]) -> Clue | None:
        if subject.value.key in self._repeated:
            return Clue(weights.REPEATED)
        if len(subject.value.key) < _LONG_TEXT or evidence.get(subject.slot, NO_EVIDENCE).is_printed:
            return None
        return self._on_rare(subject)

    def _on_rare(self, subject: AuditedLabel) -> Clue | None:
        from rapidfuzz import process
        from rapidfuzz.distance import Levenshtein

        near = process.extractOne(subject.value.key, self._common, scorer=Levenshtein.distance, score_cutoff=2)
        if near is None:
            return None
        count, spelt = self._counts[near[0]], self._repeated[near[0]]
        reason = difference(subject.value.text, spelt.text).sentence(f"{count} other labels have")
        weight = 2 * weights.RARE_SPELLING if count > 2 else weights.RARE_SPELLING
        return Clue(weight, reason, subject.rival(spelt), is_second_look=True)


_COLUMNS: dict[str, type[_Column]] = {"code": _Shapes, "text": _Spellings, **dict.fromkeys(_LEAST_SPREAD, _Sizes)}


def _worded(labels: Sequence[AuditedLabel]) -> list[AuditedLabel]:
    fields = (each for each in labels if not (each.slot.row or each.is_absent))
    return [each for each in fields if each.field.base_kind in ("text", "code")]


def _swapped_with(one: AuditedLabel, other: AuditedLabel, texts: Mapping[Peers, Counter[str]]) -> Clue | None:
    """Returns a clue if other documents have one's text in the other's field, and neither is more usual where it is."""
    if one.value.key not in texts[other.peers] and other.value.key not in texts[one.peers]:
        return None
    odds = [
        (texts[there.peers][here.value.key] + 0.5) / (texts[here.peers][here.value.key] - 0.5)
        for here, there in ((one, other), (other, one))
    ]
    if one.value.key == other.value.key or min(odds) < 1 or max(odds) == 1:
        return None
    moved, home = (one, other) if odds[0] >= odds[1] else (other, one)
    weight = min(math.log(math.prod(odds)), weights.MOST_FOR_A_SWAP)

    def reason(called: Callable[[str], str]) -> str:
        why = f"other documents have {quoted(moved.value.text)} as {called(home.field.name)}"
        return f"It seems swapped with {called(other.field.name)}: {why}."

    return Clue(weight, rival=one.rival(other.value, other.label.places)).naming_fields(reason)

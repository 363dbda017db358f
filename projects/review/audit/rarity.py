"""Weighs a clue by how rare it is. What many of a field's labels show, such as a name from a logo, says little."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from projects.review.audit import weights
from projects.review.audit.clues import AuditedLabel, Clue, Doubt, LabelId
from projects.review.audit.page import NO_EVIDENCE, PageEvidence

_USUAL_RATE = 0.05
"""A clue that this share of the labels has keeps its weight."""
_LABELS_TO_TRUST, _TWINS_TO_TRUST = 4, 2
"""With so many other labels of the field, or of its very value, theirs counts as much as the wider rate."""
_MISSES_BY_CHANCE = 0.5


class Rarity:
    """How often each doubt is cast on a field's labels, on those with the same value, and within a document."""

    def __init__(
        self,
        labels: Sequence[AuditedLabel],
        clues: Iterable[tuple[LabelId, Clue]],
        evidence: Mapping[LabelId, PageEvidence],
    ) -> None:
        self._labels = {each.id: each for each in labels if not each.is_absent}
        self._evidence = evidence
        doubted = {(key, clue.doubt) for key, clue in clues if clue.doubt and key in self._labels}
        self._counts: Counter[object] = Counter()
        self._missed: Counter[int] = Counter()
        self._expected: dict[int, float] = defaultdict(float)
        """How many of a document's labels would be nowhere, if its pages were as legible as the others."""
        self._count(doubted)

    def _count(self, doubted: set[tuple[LabelId, Doubt]]) -> None:
        for subject in self._labels.values():
            self._counts.update((subject.peers, _twins(subject)))
        for key, doubt in doubted:
            subject = self._labels[key]
            self._counts.update(((subject.peers, doubt), (_twins(subject), doubt)))
            self._missed[subject.document_id] += doubt is Doubt.NOWHERE
        for subject in self._labels.values():
            self._expected[subject.document_id] += self._share_nowhere(subject)

    def weighed(self, label_id: LabelId, clue: Clue) -> Clue:
        subject = self._labels.get(label_id)
        if subject is None or clue.doubt is None:
            return clue
        rate = self._among(subject.peers, clue.doubt, _USUAL_RATE, _LABELS_TO_TRUST)
        rate = self._among(_twins(subject), clue.doubt, rate, _TWINS_TO_TRUST)
        if clue.doubt is Doubt.NOWHERE and not self._evidence.get(label_id, NO_EVIDENCE).from_text:
            rate = 1 - (1 - rate) ** self._illegibility(subject)
        share = min(math.log(rate) / math.log(_USUAL_RATE), weights.MOST_IF_RARE)
        return clue._replace(weight=clue.weight * share)

    def _among(self, group: object, doubt: Doubt, wider_rate: float, trust: int) -> float:
        """Returns the doubt's rate among a group's labels other than the one in question."""
        return (self._counts[group, doubt] - 1 + trust * wider_rate) / (self._counts[group] - 1 + trust)

    def _share_nowhere(self, subject: AuditedLabel) -> float:
        return self._counts[subject.peers, Doubt.NOWHERE] / self._counts[subject.peers]

    def _illegibility(self, subject: AuditedLabel) -> float:
        """Returns how many times as often as usual OCR missed the document's other labels."""
        expected = self._expected[subject.document_id] - self._share_nowhere(subject)
        return (self._missed[subject.document_id] - 1 + _MISSES_BY_CHANCE) / (expected + _MISSES_BY_CHANCE)


def _twins(subject: AuditedLabel) -> object:
    return subject.peers, subject.value.key

"""Weighs a clue by how rare it is. What many of a field's labels show, such as a name from a logo, says little."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from projects.review.audit.evidence import weights
from projects.review.audit.evidence.clues import AuditedLabel, Clue, Doubt, Peers
from projects.review.audit.evidence.page import NO_EVIDENCE, PageEvidence
from schema.labels import Slot

_USUAL_RATE = 0.05
"""A clue that this share of the labels has keeps its weight."""
_LABELS_TO_TRUST, _TWINS_TO_TRUST = 4, 2
"""With so many other labels of the field, or of its very value, theirs counts as much as the wider rate."""
_MISSES_BY_CHANCE = 0.5


class Rarity:
    """How often each doubt is cast on a field's labels, on those with the same value, and within a document."""

    def __init__(self) -> None:
        self._labels: Counter[Peers] = Counter()
        self._twins: dict[Peers, Counter[str]] = defaultdict(Counter)
        self._doubts: Counter[tuple[Peers, Doubt]] = Counter()
        self._doubted_twins: Counter[tuple[Peers, str, Doubt]] = Counter()

    def count(self, labels: Sequence[AuditedLabel]) -> None:
        for subject in labels:
            if not subject.is_absent:
                self._labels[subject.peers] += 1
                self._twins[subject.peers][subject.value.key] += 1

    def count_doubts(self, labels: Sequence[AuditedLabel], clues: Iterable[tuple[Slot, Clue]]) -> None:
        """Counts the doubts that some of a document's clues cast. Each kind of doubt must come in one call."""
        if doubts := {(slot, clue.doubt) for slot, clue in clues if clue.doubt}:
            valued = _valued(labels)
            for slot, doubt in doubts:
                if subject := valued.get(slot):
                    self.count_doubt(subject.peers, subject.value.key, doubt)

    def count_doubt(self, peers: Peers, key: str, doubt: Doubt) -> None:
        self._doubts[peers, doubt] += 1
        self._doubted_twins[peers, key, doubt] += 1

    def weighed(
        self, labels: Sequence[AuditedLabel], clues: list[tuple[Slot, Clue]], evidence: Mapping[Slot, PageEvidence]
    ) -> Iterable[tuple[Slot, Clue]]:
        """Returns a document's clues, each doubt with the weight that its rarity leaves it."""
        if not any(clue.doubt for _, clue in clues):
            return clues
        valued = _valued(labels)
        missed = len({slot for slot, clue in clues if clue.doubt is Doubt.NOWHERE and slot in valued})
        expected = sum(map(self._share_nowhere, valued.values())) if missed else 0.0

        def weigh(slot: Slot, clue: Clue) -> Clue:
            if clue.doubt is None or slot not in valued:
                return clue
            rate = self._rate(valued[slot], clue.doubt)
            if clue.doubt is Doubt.NOWHERE and not evidence.get(slot, NO_EVIDENCE).from_text:
                rate = 1 - (1 - rate) ** self._illegibility(valued[slot], missed, expected)
            share = min(math.log(rate) / math.log(_USUAL_RATE), weights.MOST_IF_RARE)
            return clue._replace(weight=clue.weight * share)

        return [(slot, weigh(slot, clue)) for slot, clue in clues]

    def _rate(self, subject: AuditedLabel, doubt: Doubt) -> float:
        peers, key = subject.peers, subject.value.key
        rate = _among_others(self._doubts[peers, doubt], self._labels[peers], _USUAL_RATE, _LABELS_TO_TRUST)
        return _among_others(self._doubted_twins[peers, key, doubt], self._twins[peers][key], rate, _TWINS_TO_TRUST)

    def _share_nowhere(self, subject: AuditedLabel) -> float:
        return self._doubts[subject.peers, Doubt.NOWHERE] / self._labels[subject.peers]

    def _illegibility(self, subject: AuditedLabel, missed: int, expected: float) -> float:
        """Returns how many times as often as usual OCR missed the document's other labels.

        So many of them are `expected` to be nowhere, if its pages are as legible as the others.
        """
        return (missed - 1 + _MISSES_BY_CHANCE) / (expected - self._share_nowhere(subject) + _MISSES_BY_CHANCE)


def _among_others(doubted: int, labels: int, wider_rate: float, trust: int) -> float:
    """Returns a doubt's rate among a group's labels other than the one in question."""
    return (max(doubted - 1, 0) + trust * wider_rate) / (labels - 1 + trust)


def _valued(labels: Sequence[AuditedLabel]) -> dict[Slot, AuditedLabel]:
    return {each.slot: each for each in labels if not each.is_absent}

"""Two labels that are the other way round than in nearly all documents, such as a start after its end."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import permutations

from projects.review.audit.evidence import weights
from projects.review.audit.evidence.clues import AuditedLabel, Clue, Clues, Peers, rivals_of, shares_of_blame
from schema.labels import Slot
from schema.values.compare import matches

_LEAST_ODDS = 8
"""How many times as many documents must have the usual order as the other one."""
_Pair = tuple[AuditedLabel, AuditedLabel]


class Orderings:
    """How often one field or column is less than another. Cells are compared within their row."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[Peers, Peers]] = Counter()

    def count(self, labels: Sequence[AuditedLabel]) -> None:
        self._counts.update([(low.peers, high.peers) for low, high in _rising(labels)])

    def clues(self, labels: Sequence[AuditedLabel], so_far: Mapping[Slot, list[Clue]]) -> Clues:
        """Yields the heaviest clue against each label that breaks an order."""
        heaviest: dict[Slot, Clue] = {}
        for low, high in _rising(labels):
            usual, unusual = self._counts.get((high.peers, low.peers), 0), self._counts[low.peers, high.peers] - 1
            odds = usual / (unusual + 0.5)
            if odds < _LEAST_ODDS:
                continue
            weight = min(math.log(odds), weights.MOST_FOR_AN_ORDER)
            for subject, clue in _blamed((low, high), weight, usual, so_far):
                heaviest[subject.slot] = max(clue, heaviest.get(subject.slot, clue), key=lambda each: each.weight)
        yield from heaviest.items()


def _rising(labels: Sequence[AuditedLabel]) -> Iterator[_Pair]:
    """Yields the pairs of dates, and of amounts of one kind, that stand together in a document or a row."""
    groups = defaultdict(list)
    for subject in labels:
        if subject.size is not None:
            groups[subject.slot.row, subject.field.kind].append((subject.size, subject))
    for group in groups.values():
        yield from [(low, high) for (small, low), (large, high) in permutations(group, 2) if small < large]


def _blamed(
    pair: _Pair, weight: float, usual: int, so_far: Mapping[Slot, list[Clue]]
) -> Iterator[tuple[AuditedLabel, Clue]]:
    """Shares out the blame. Where another clue gives one of the two the other's value, this backs that."""
    words = ("before", "after") if pair[0].field.kind == "date" else ("less than", "more than")
    for at, share in enumerate(shares_of_blame(pair, so_far)):
        subject, other = pair[at], pair[1 - at]
        swap = next((each for each in rivals_of(so_far.get(subject.slot, ())) if matches(each.read, other.value)), None)
        reason = partial(_reason, other, words[at], usual)
        yield subject, Clue(weight * share, rival=swap).naming_fields(reason)


def _reason(other: AuditedLabel, here: str, usual: int, called: Callable[[str], str]) -> str:
    where = "rows" if other.slot.row else "documents"
    return (
        f"It is {here} {called(other.field.name)} ({other.text}). In {usual:,} other {where} it is the other way round."
    )

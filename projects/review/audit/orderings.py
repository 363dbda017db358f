"""Two labels that are the other way round than in nearly all documents, such as a start after its end."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

from projects.review.audit import weights
from projects.review.audit.clues import AuditedLabel, Clue, Clues, LabelId, rivals_of, shares_of_blame
from projects.review.audit.oddness import size_of
from schema.values.compare import matches

_LEAST_ODDS = 8
"""How many times as many documents must have the usual order as the other one."""
_Pair = tuple[AuditedLabel, AuditedLabel]


def ordering_clues(labels: Sequence[AuditedLabel], so_far: Mapping[LabelId, list[Clue]]) -> Clues:
    """Yields the heaviest clue against each label that breaks an order. Cells are compared within their row."""
    groups = _comparable(labels)
    counts = Counter((low.peers, high.peers) for low, high in _rising(groups))
    heaviest: dict[LabelId, Clue] = {}
    for low, high in _rising(groups):
        usual, unusual = counts[high.peers, low.peers], counts[low.peers, high.peers] - 1
        odds = usual / (unusual + 0.5)
        if odds < _LEAST_ODDS:
            continue
        weight = min(math.log(odds), weights.MOST_FOR_AN_ORDER)
        for subject, clue in _blamed((low, high), weight, usual, so_far):
            heaviest[subject.id] = max(clue, heaviest.get(subject.id, clue), key=lambda each: each.weight)
    yield from heaviest.items()


def _comparable(labels: Sequence[AuditedLabel]) -> list[list[tuple[float, AuditedLabel]]]:
    """Returns the dates, and the amounts of each kind, that stand together in a document or a row, with their sizes."""
    groups = defaultdict(list)
    for subject in labels:
        if (size := size_of(subject)) is not None:
            groups[subject.document_id, subject.slot.row, subject.field.kind].append((size, subject))
    return list(groups.values())


def _rising(groups: list[list[tuple[float, AuditedLabel]]]) -> Iterator[_Pair]:
    for group in groups:
        yield from ((low, high) for (small, low), (large, high) in permutations(group, 2) if small < large)


def _blamed(
    pair: _Pair, weight: float, usual: int, so_far: Mapping[LabelId, list[Clue]]
) -> Iterator[tuple[AuditedLabel, Clue]]:
    """Shares out the blame. Where another clue gives one of the two the other's value, this backs that."""
    words = ("before", "after") if pair[0].field.kind == "date" else ("less than", "more than")
    for at, share in enumerate(shares_of_blame(pair, so_far)):
        subject, other = pair[at], pair[1 - at]
        swap = next((each for each in rivals_of(so_far.get(subject.id, ())) if matches(each.read, other.value)), None)
        where = "rows" if subject.slot.row else "documents"
        reason = f"It is {words[at]} {other.field.name}, {other.label.value}."
        reason += f" In {usual:,} other {where} it is {words[1 - at]} that."
        yield subject, Clue(weight * share, reason, swap)

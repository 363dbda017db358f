"""The order of a table's rows, after several people have added and moved some."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence

from rapidfuzz.distance import LCSseq

from schema.labels import Row


def with_moves(order: Sequence[str], base: Sequence[str], theirs: Sequence[str], rows: Mapping[str, Row]) -> list[str]:
    """`order`, with the rows that `theirs` has moved since `base`, and with those that only it has. All are ids."""
    placed = (set(theirs) - set(order)) | (set(theirs) & set(base)) - _in_step(base, theirs)
    staying = [each for each in order if each not in placed]
    anchors = _in_step(staying, theirs)
    ours, new = _by_anchor(staying, anchors), _by_anchor([e for e in theirs if e in placed or e in anchors], anchors)
    merged: list[str] = []
    for anchor in (None, *(each for each in staying if each in anchors)):
        merged += [] if anchor is None else [anchor]
        first, second = ours[anchor], new[anchor]
        while first and second:
            merged.append((second if _is_above(rows[second[0]], rows[first[0]]) else first).popleft())
        merged += [*first, *second]
    return merged


def _in_step(one: Sequence[str], other: Sequence[str]) -> set[str]:
    """The most rows that both have in the same order."""
    numbers = {each: number for number, each in enumerate(one)}
    edits = LCSseq.editops(list(range(len(one))), [numbers[each] for each in other if each in numbers])
    return {each for block in edits.as_matching_blocks() for each in one[block.a : block.a + block.size]}


def _by_anchor(order: Sequence[str], anchors: set[str]) -> dict[str | None, deque[str]]:
    following: dict[str | None, deque[str]] = defaultdict(deque)
    anchor = None
    for each in order:
        if each in anchors:
            anchor = each
        else:
            following[anchor].append(each)
    return following


def _is_above(row: Row, other: Row) -> bool:
    own, others = ([(place.page, place.box.top) for place in each.places] for each in (row, other))
    return bool(own and others) and min(own) < min(others)

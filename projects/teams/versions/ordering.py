"""The order of a table's rows, after several people have added and moved some."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence

from rapidfuzz.distance import LCSseq

from schema.labels import Row


def with_moves(order: Sequence[str], base: Sequence[str], theirs: Sequence[str], rows: Mapping[str, Row]) -> list[str]:
    """Returns `order` with the rows that `theirs` has moved since `base`, and those that only it has. All are ids."""
    added = set(theirs) - set(order)
    moved = (set(theirs) & set(base)) - _in_step(base, theirs)
    placed = added | moved
    staying = [each for each in order if each not in placed]
    anchors = _in_step(staying, theirs)
    own_below = _by_anchor(staying, anchors)
    their_below = _by_anchor([each for each in theirs if each in placed or each in anchors], anchors)
    merged = _interleaved(own_below[None], their_below[None], rows)
    for anchor in staying:
        if anchor in anchors:
            merged += [anchor, *_interleaved(own_below[anchor], their_below[anchor], rows)]
    return merged


def _interleaved(own: deque[str], theirs: deque[str], rows: Mapping[str, Row]) -> list[str]:
    """Joins two runs of rows by where they are printed. Where that doesn't tell, `own` goes first."""
    merged = []
    while own and theirs:
        higher = theirs if _is_above(rows[theirs[0]], rows[own[0]]) else own
        merged.append(higher.popleft())
    return [*merged, *own, *theirs]


def _in_step(one: Sequence[str], other: Sequence[str]) -> set[str]:
    """Returns the most rows that both have in the same order."""
    numbers = {each: number for number, each in enumerate(one)}
    edits = LCSseq.editops(list(range(len(one))), [numbers[each] for each in other if each in numbers])
    return {each for block in edits.as_matching_blocks() for each in one[block.a : block.a + block.size]}


def _by_anchor(order: Sequence[str], anchors: set[str]) -> dict[str | None, deque[str]]:
    """Returns the rows that follow each anchor. Those above the first anchor are under None."""
    following: dict[str | None, deque[str]] = defaultdict(deque)
    anchor = None
    for each in order:
        if each in anchors:
            anchor = each
        else:
            following[anchor].append(each)
    return following


def _is_above(row: Row, other: Row) -> bool:
    if not (row.places and other.places):
        return False
    return _top(row) < _top(other)


def _top(row: Row) -> tuple[int, float]:
    return min((place.page, place.box.top) for place in row.places)

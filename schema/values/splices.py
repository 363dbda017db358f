"""How one version of a table's rows becomes another."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from operator import is_not, ne
from typing import NamedTuple

from schema.labels import Row
from schema.per_row import per_row, shared_ends


class Splice(NamedTuple):
    """A stretch of the old version, and the stretch of the new one that takes its place. One may be empty."""

    old: range
    new: range


class SerialisedRows(NamedTuple):
    """Rows with their JSON."""

    rows: Sequence[Row] = ()
    texts: Sequence[bytes] = ()

    def followed_by(self, rows: Sequence[Row]) -> "SerialisedRows":
        """Returns the next version, serialising only the rows between the ends that both versions share."""
        start, end = shared_ends(self.rows, rows, is_not)
        middle = row_texts(rows[start : len(rows) - end])
        return SerialisedRows(rows, [*self.texts[:start], *middle, *self.texts[len(self.texts) - end :]])


def row_texts(rows: Sequence[Row]) -> list[bytes]:
    return per_row(rows, lambda row: row.to_json().encode())


def splices(old: Sequence[bytes], new: Sequence[bytes]) -> list[Splice]:
    """Returns the splices that make the new rows of the old, in order.

    They leave as many rows in place as can be, unless a row occurs twice.
    """
    start, end = shared_ends(old, new, ne)
    old_end, new_end = len(old) - end, len(new) - end
    places: dict[bytes, list[int]] = defaultdict(list)
    for at in reversed(range(start, old_end)):
        places[old[at]].append(at)
    shared = [(places[new[at]].pop(), at) for at in range(start, new_end) if places.get(new[at])]
    found = []
    old_next = new_next = start
    for old_at, new_at in [*_longest_rising(shared), (old_end, new_end)]:
        if (old_at, new_at) != (old_next, new_next):
            found.append(Splice(range(old_next, old_at), range(new_next, new_at)))
        old_next, new_next = old_at + 1, new_at + 1
    return found


def _longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Returns the most pairs that can be picked so that their first members rise."""
    ends: list[int] = []
    lengths = []
    for first, _ in pairs:
        length = bisect_left(ends, first)
        ends[length : length + 1] = [first]
        lengths.append(length)
    picked: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - len(picked) - 1:
            picked.append(pair)
    return picked[::-1]

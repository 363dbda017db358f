"""Chooses which of the reader's items stands for which true one, so that as many cells match as can."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from projects.pairing.row_weights import RowKey, RowWeigher
from schema.errors import Refusal
from schema.fields import TableDef
from schema.nesting.outline import OutlineItem

MOST_PAIRS = 25_000_000
"""Of rows that are weighed against each other, at eight bytes a pair."""
_FEW_PAIRS = 2500

Partners = dict[tuple[str, int], int]
"""The row that starts the reader's item, by the true item's list and row."""


def find_partners(
    table: TableDef, weighers: Mapping[str, RowWeigher], true: list[OutlineItem], read: list[OutlineItem]
) -> Partners:
    """Pairs a table's items. An inner list's items pair only where the items that hold them do."""
    partners: Partners = {}
    if len(true) * len(read) > MOST_PAIRS and not table.lists:  # the plainly right rows go first, to leave fewer
        right = dict(_plainly_right(weighers[""], true, read, table.ordered))
        partners = {("", own): theirs for own, theirs in right.items()}
        taken = set(right.values())
        true = [item for item in true if item.row not in right]
        read = [item for item in read if item.row not in taken]
    if true and read:
        found = _by_matches_alone(table, weighers[""], true, read)
        partners.update(found or _ListPairing(table, "", weighers, [true], [read]).partners(0, 0))
    return partners


def _by_matches_alone(
    table: TableDef, weigher: RowWeigher, true: list[OutlineItem], read: list[OutlineItem]
) -> Partners | None:
    """Pairs a short, flat table if each row of its shorter side has one best partner, and no two have the same.

    Likeness only breaks ties, so `_ListPairing` would choose these too.
    """
    if table.lists or len(true) * len(read) > _FEW_PAIRS:
        return None
    true_rows, read_rows = [item.row for item in true], [item.row for item in read]
    most = weigher.most_matches(true_rows, read_rows)
    is_true_shorter = len(true) < len(read)
    partner_of = {}
    for at, line in enumerate(zip(*most, strict=True) if is_true_shorter else most):
        *_, runner_up, best = 0, *sorted(line)
        own, theirs = (at, line.index(best)) if is_true_shorter else (line.index(best), at)
        if weigher.matches(true_rows[own], read_rows[theirs]) <= runner_up:
            return None
        partner_of[true_rows[own]] = read_rows[theirs]
    in_turn = [partner_of[row] for row in sorted(partner_of)]
    if len(set(in_turn)) < min(len(true), len(read)) or (table.ordered and in_turn != sorted(in_turn)):
        return None
    return {("", own): theirs for own, theirs in partner_of.items()}


def _plainly_right(
    weigher: RowWeigher, true: list[OutlineItem], read: list[OutlineItem], ordered: bool
) -> Iterator[tuple[int, int]]:
    own = [weigher.true_key(item.row) for item in true]
    theirs = [weigher.read_key(item.row) for item in read]
    if ordered:
        right = list(takewhile(lambda pair: weigher.is_whole(*pair), zip(own, theirs, strict=False)))
    else:
        right = [pair for pair in _written_alike(sorted(own), sorted(theirs)) if weigher.is_whole(*pair)]
    return ((one.row, other.row) for one, other in right)


def _written_alike(true: list[RowKey], read: list[RowKey]) -> Iterator[tuple[RowKey, RowKey]]:
    """Yields the rows with the same keys. Rows that repeat are taken in the order of their places."""
    waiting: dict[tuple[str, ...], list[RowKey]] = {}
    for each in reversed(read):
        waiting.setdefault(each.keys, []).append(each)
    return ((each, waiting[each.keys].pop()) for each in true if waiting.get(each.keys))


class _Side(NamedTuple):
    """All the true items of one list, or all the reader's."""

    keys: list[RowKey]
    items: list[OutlineItem]
    spans: list[slice]
    """Where the items of each item of the list above lie."""

    @classmethod
    def of(cls, lists: Sequence[list[OutlineItem]], key_of: Callable[[int], RowKey], ordered: bool) -> "_Side":
        side = cls([], [], [])
        for items in lists:
            by_key = {key_of(item.row): item for item in items}
            keys = list(by_key) if ordered else sorted(by_key)  # so no tie turns on the order in which rows came
            side.spans.append(slice(len(side.keys), len(side.keys) + len(keys)))
            side.keys.extend(keys)
            side.items.extend(by_key[key] for key in keys)
        return side

    def inner(self, name: str) -> list[list[OutlineItem]]:
        return [item.inner.get(name, []) for item in self.items]


class _ListPairing:
    """Weighs every true item of one list against every read one.

    A pair is worth its own cells and the best pairing of its inner lists. Working that out for all pairs would take
    too long, so each starts with an upper bound, and only those that get chosen are worked out.
    """

    def __init__(
        self,
        table: TableDef,
        name: str,
        weighers: Mapping[str, RowWeigher],
        true: Sequence[list[OutlineItem]],
        read: Sequence[list[OutlineItem]],
    ) -> None:
        weigher = weighers[name]
        self._name = name
        self._ordered = table.list_named(name).ordered
        self._true = _Side.of(true, weigher.true_key, self._ordered)
        self._read = _Side.of(read, weigher.read_key, self._ordered)
        _refuse_too_many(table, len(self._true.keys), len(self._read.keys))
        self._inner = [
            _ListPairing(table, each.name, weighers, self._true.inner(each.name), self._read.inner(each.name))
            for each in table.lists_within(name)
        ]
        self._own = weigher.weights(self._true.keys, self._read.keys, len(weighers))
        self._worth = sum((inner.bounds() for inner in self._inner), self._own)
        self._worked_out: set[tuple[int, int]] = set()

    def bounds(self) -> Any:
        """Returns the most that this list can be worth, for each pair of the items that hold it."""
        import numpy as np

        true_spans, read_spans = self._true.spans, self._read.spans
        by_true = _over(np.add, _over(np.maximum, self._worth.T, read_spans).T, true_spans)
        by_read = _over(np.add, _over(np.maximum, self._worth, true_spans).T, read_spans).T
        return np.minimum(by_true, by_read)

    def partners(self, true_holder: int, read_holder: int) -> Iterator[tuple[tuple[str, int], int]]:
        for own, theirs in self._best(true_holder, read_holder):
            yield (self._name, self._true.keys[own].row), self._read.keys[theirs].row
            for inner in self._inner:
                yield from inner.partners(own, theirs)

    def worth(self, true_holder: int, read_holder: int) -> float:
        return sum(self._worth[pair] for pair in self._best(true_holder, read_holder))

    def _best(self, true_holder: int, read_holder: int) -> list[tuple[int, int]]:
        rows, columns = self._true.spans[true_holder], self._read.spans[read_holder]
        choose = _in_turn if self._ordered else _in_any_order
        while True:
            chosen = [(rows.start + own, columns.start + theirs) for own, theirs in choose(self._worth[rows, columns])]
            lowered = [pair for pair in chosen if self._work_out(pair)]
            if not lowered:
                return [pair for pair in chosen if self._worth[pair]]

    def _work_out(self, pair: tuple[int, int]) -> bool:
        """Replaces a pair's bound by its worth. Returns whether that is less."""
        if not self._inner or pair in self._worked_out:
            return False
        self._worked_out.add(pair)
        bound = self._worth[pair]
        self._worth[pair] = self._own[pair] + sum(inner.worth(*pair) for inner in self._inner)
        return bool(self._worth[pair] < bound - 1e-9)


def _refuse_too_many(table: TableDef, true: int, read: int) -> None:
    if true * read > MOST_PAIRS:
        raise Refusal(
            f"{table.name} has too many rows to pair: {read:,} of the reader's and {true:,} true ones "
            f"differ, and the limit is {MOST_PAIRS:,} pairs. Split the document."
        )


def _over(combine: Any, array: Any, spans: list[slice]) -> Any:
    """Returns an array with a line for each span, in which a NumPy function has combined that span's lines."""
    import numpy as np

    combined = np.zeros((len(spans), array.shape[1]))
    for at, span in enumerate(spans):
        combined[at] = combine.reduce(array[span], initial=0)
    return combined


def _in_any_order(worth: Any) -> list[tuple[int, int]]:
    best = (worth == worth.max(axis=1, keepdims=True, initial=0)) & (worth > 0)
    if (best.sum(axis=0) <= 1).all() and (best.sum(axis=1) <= 1).all():
        own, theirs = best.nonzero()  # each has a best partner of its own, and SciPy is slow to load
    else:
        from scipy.optimize import linear_sum_assignment

        own, theirs = linear_sum_assignment(worth, maximize=True)
    return list(zip(own.tolist(), theirs.tolist(), strict=True))


def _in_turn(worth: Any) -> list[tuple[int, int]]:
    """Returns the pairs of most worth that keep both orders, so that a dropped row doesn't fail all that follow."""
    import numpy as np

    own, theirs = worth.shape
    best = np.zeros((own + 1, theirs + 1))
    for row in range(own):
        best[row + 1, 1:] = np.maximum.accumulate(np.maximum(best[row, 1:], best[row, :-1] + worth[row]))
    pairs = []
    while own and theirs:
        if best[own, theirs] == best[own - 1, theirs]:
            own -= 1
        elif best[own, theirs] == best[own, theirs - 1]:
            theirs -= 1
        else:
            own -= 1
            theirs -= 1
            pairs.append((own, theirs))
    return pairs

"""Which row of one version of a table is which of another.

A row keeps its id while it is edited, but not when it is drawn, imported or labelled anew. Each step here takes time
in proportion to the rows, which scoring's best assignment does not.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence

from schema.labels import Label, Row

_BANDS = 200
Trait = Callable[[int], Hashable]
"""Gives what a row, by its number, must have in common with its partner. With None it pairs with no other."""


def paired(
    old: Sequence[Row], new: Sequence[Row], others: Sequence[Row] = (), *, loosely: bool = True
) -> dict[int, Row]:
    """Returns the earlier row of each of `new` that has one, by its index.

    `others` were added by someone else, so a mere likeness to them means nothing. Nor does any without `loosely`.
    """
    pairing = _Pairing(old, others, new)
    rows = pairing.rows
    pairing.by(lambda at: (rows[at].id, _values(rows[at]), rows[at].places))
    pairing.by(lambda at: (_values(rows[at]), rows[at].places) if rows[at].places else None)
    pairing.by(lambda at: rows[at].id)
    has_ids = any(rows[own].id == rows[earlier].id for own, earlier in pairing.pairs.items())
    pairing.by_place()
    pairing.in_sequence()
    pairing.by(lambda at: _values(rows[at]), unless_boxed=True)
    if loosely:
        pairing.by_likeness(has_ids)
    return {own - pairing.first_new: rows[earlier] for own, earlier in pairing.pairs.items()}


def is_recognisable(row: Row, later: Row) -> bool:
    """Whether someone who saw `row` has seen `later`, but for mends."""
    cells = ((cell, later.cells[column]) for column, cell in row.cells.items() if column in later.cells)
    return row.cells == later.cells or any(one.value == other.value or _overlap(one, other) for one, other in cells)


class _Pairing:
    """The pairs found so far. Rows are numbered through all three lists."""

    def __init__(self, old: Sequence[Row], others: Sequence[Row], new: Sequence[Row]) -> None:
        self.rows = [*old, *others, *new]
        self.first_new = len(old) + len(others)
        self.pairs: dict[int, int] = {}
        self._old = range(len(old))
        self._new = range(self.first_new, len(self.rows))
        self._taken: set[int] = set()

    def _free(self, numbers: range) -> list[int]:
        return [at for at in numbers if at not in self._taken]

    def _pair(self, own: int, earlier: int) -> None:
        if own not in self._taken and earlier not in self._taken:
            self.pairs[own] = earlier
            self._taken |= {own, earlier}

    def _boxed(self, at: int) -> frozenset[str]:
        """Returns the columns in which the row has a box."""
        return frozenset(column for column, cell in self.rows[at].cells.items() if cell.places)

    def _are_boxed_alike(self, one: int, other: int) -> bool:
        """Whether both have a box in some column. Such rows are the same row only by their boxes."""
        return bool(self._boxed(one) & self._boxed(other))

    def by(self, trait: Trait, *, unless_boxed: bool = False) -> None:
        """Pairs the rows that have the same trait, in their order."""
        waiting = self._earlier_rows_by(trait, unless_boxed)
        if not waiting:
            return
        for at in self._free(self._new):
            queues = waiting.get(trait(at), {}).items()
            if fitting := [queue for boxed, queue in queues if queue and not (boxed and boxed & self._boxed(at))]:
                self._pair(at, min(fitting).popleft())

    def _earlier_rows_by(self, trait: Trait, unless_boxed: bool) -> dict[Hashable, dict[frozenset[str], deque[int]]]:
        """Returns the free earlier rows by their trait and then, with `unless_boxed`, by their boxed columns."""
        waiting: dict[Hashable, dict[frozenset[str], deque[int]]] = defaultdict(lambda: defaultdict(deque))
        for at in self._free(range(self.first_new)):
            key = trait(at)
            if key is not None:
                boxed = self._boxed(at) if unless_boxed else frozenset()
                waiting[key][boxed].append(at)
        return waiting

    def by_place(self) -> None:
        """Pairs the rows that lie in the same place.

        Those with the most such cells come first, since a merged cell belongs to several rows.
        """
        near: dict[Hashable, list[int]] = defaultdict(list)
        for at in self._free(range(self.first_new)):
            for band in _bands(self.rows[at]):
                near[band].append(at)
        found = []
        for at in self._free(self._new):
            for earlier in {each for band in _bands(self.rows[at]) for each in near.get(band, ())}:
                columns = self._boxed(at) & self._boxed(earlier)
                same = sum(_overlap(self.rows[at].cells[each], self.rows[earlier].cells[each]) for each in columns)
                if 2 * same >= len(columns):
                    found.append((-same, at, earlier))
        for _, at, earlier in sorted(found):
            self._pair(at, earlier)

    def in_sequence(self) -> None:
        """Pairs equal rows by the fewest edits, which tells which of several equal rows was mended."""
        from rapidfuzz.distance import Levenshtein  # 17 ms of the window's launch, if imported at the top

        old, new = self._free(self._old), self._free(self._new)
        codes: dict[Hashable, int] = {}
        before = [codes.setdefault(_values(self.rows[at]), len(codes)) for at in old]
        after = [codes.setdefault(_values(self.rows[at]), len(codes)) for at in new]
        for block in Levenshtein.editops(before, after).as_matching_blocks():
            for earlier, at in zip(old[block.a : block.a + block.size], new[block.b :], strict=False):
                if not self._are_boxed_alike(at, earlier):
                    self._pair(at, earlier)

    def by_likeness(self, has_ids: bool) -> None:
        """Pairs similar rows between the same neighbours.

        Where the others kept their ids, a new id speaks for a new row.
        """
        columns = {column for at in self._free(range(len(self.rows))) for column in self.rows[at].cells}
        for column in sorted(columns):
            self.by(self._all_but(column, 2 if has_ids else 1), unless_boxed=True)
        if not has_ids:
            self._by_position()

    def _by_position(self) -> None:
        """Pairs the rows that are recognisable, where both versions have as many between the same neighbours."""
        old_rows: dict[int, list[int]] = defaultdict(list)
        new_rows: dict[int, list[int]] = defaultdict(list)
        for at, gap in self._gaps().items():
            side = new_rows if at in self._new else old_rows
            side[gap].append(at)
        for gap, old in old_rows.items():
            if len(old) != len(new_rows[gap]):
                continue
            for earlier, at in zip(old, new_rows[gap], strict=True):
                one, other = self.rows[earlier], self.rows[at]
                is_alike = len(one.cells) == len(other.cells) == 1 or is_recognisable(one, other)
                if is_alike and not self._are_boxed_alike(at, earlier):
                    self._pair(at, earlier)

    def _all_but(self, column: str, fewest: int) -> Trait:
        """Returns the trait of having the same neighbours and at least `fewest` values, the same but for one column."""
        gaps = self._gaps()

        def trait(at: int) -> Hashable:
            values = frozenset(each for each in _values(self.rows[at]) if each[0] != column)
            return (gaps[at], values) if at in gaps and len(values) >= fewest else None

        return trait

    def _gaps(self) -> dict[int, int]:
        """Returns, for each free row, the last old one above it that is paired."""
        gaps = {}
        for side in (self._old, self._new):
            above = -1
            for at in side:
                if at not in self._taken:
                    gaps[at] = above
                    continue
                earlier = self.pairs.get(at, at)
                if earlier in self._old:
                    above = earlier
        return gaps


def _values(row: Row) -> frozenset[tuple[str, str | None]]:
    return frozenset((column, cell.value) for column, cell in row.cells.items())


def _bands(row: Row) -> Iterator[Hashable]:
    """Yields the strips across the page that the row's cells touch."""
    for column, cell in row.cells.items():
        for place in cell.places:
            for band in range(int(place.box.top * _BANDS), int(place.box.bottom * _BANDS) + 1):
                yield column, place.page, band


def _overlap(one: Label, other: Label) -> bool:
    return any(
        a.page == b.page and a.box.overlap(b.box) > min(a.box.area, b.box.area) / 2
        for a in one.places
        for b in other.places
    )

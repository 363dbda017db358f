"""A filtered list of documents that fetches only the blocks of ids that somebody looks at."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from projects.store.finding import BLOCK, DocumentFinder

_LEADING = -1
"""The block of those that are put first."""
_CANDIDATES = 2 * BLOCK
_SCREENFUL = 64


class DocumentListing:
    """The ids of the documents that pass a filter, by row.

    A block stays as it was when fetched, so a document doesn't leave the list by being edited.

    The rows of a filter by status, type or tag are counted from the start. Those of a search grow with each call of
    `count_more`. `first`, `before` and `after` are right in either case, as they fetch what they need.
    """

    def __init__(self, finder: DocumentFinder, first: Sequence[int] = ()) -> None:
        self._finder = finder
        self.wanted = finder.wanted
        tallies = finder.tallies()
        leading = finder.among(first)
        self._leading = {key: row for row, key in enumerate(leading)}
        self._blocks = sorted({_LEADING, *tallies})
        self._fetched = {_LEADING: leading}
        self._sizes = dict.fromkeys(self._blocks, 0) | {_LEADING: len(leading)}
        self._uncounted = [] if finder.is_tallied else [*tallies]
        if finder.is_tallied:
            self._sizes |= tallies
            for key in leading:
                if self._sizes.get(key // BLOCK):
                    self._sizes[key // BLOCK] -= 1
        self._add_up()
        self.count_more()

    def __len__(self) -> int:
        return self._starts[-1]

    def __bool__(self) -> bool:
        return self.first is not None

    def __iter__(self) -> Iterator[int]:
        return self.after(None)

    def __getitem__(self, row: int) -> int:
        while 0 <= row < len(self):
            at = bisect_right(self._starts, row) - 1
            block = self._blocks[at]
            if block in self._fetched:
                return self._fetched[block][row - self._starts[at]]
            self._fetch(block)  # it may have changed size since it was tallied
        raise IndexError(row)

    @property
    def is_counted(self) -> bool:
        return not self._uncounted

    def count_more(self) -> None:
        """Searches on for a few milliseconds."""
        if self._uncounted:
            self._scan(self._uncounted[0], self._uncounted[-1])

    def expect_sizes_of(self, earlier: "DocumentListing") -> None:
        """Assumes the earlier listing's sizes until counted, so that a repeated search keeps its length and place."""
        self._sizes |= {block: earlier._sizes.get(block, 0) for block in self._uncounted}
        self._add_up()

    def row_of(self, document_id: int) -> int | None:
        place = self._place(document_id)
        if place is None:
            return None
        block, index = place
        return self._starts[bisect_left(self._blocks, block)] + index

    @property
    def first(self) -> int | None:
        return next(iter(self), None)

    def after(self, document_id: int | None) -> Iterator[int]:
        """Yields the documents below this one, or from the top if it isn't listed."""
        place = self._place(document_id) if document_id else None
        block, index = place or (_LEADING, -1)
        yield from self._fetched[block][index + 1 :]
        for later in self._blocks[bisect_right(self._blocks, block) :]:
            yield from self._fetch(later, onwards=True)

    def added_after(self, document_id: int) -> Iterator[int]:
        """Yields the documents that were added later, whether or not this one is listed, without those put first."""
        for block in self._blocks[bisect_left(self._blocks, document_id // BLOCK) :]:
            yield from (key for key in self._fetch(block, onwards=True) if key > document_id)

    def before(self, document_id: int) -> Iterator[int]:
        """Yields the documents above this one, the nearest first."""
        block, index = self._place(document_id) or (_LEADING, 0)
        yield from reversed(self._fetched[block][:index])
        for earlier in reversed(self._blocks[: bisect_left(self._blocks, block)]):
            yield from reversed(self._fetch(earlier))

    def _place(self, document_id: int) -> tuple[int, int] | None:
        """Returns the document's block and its index there, if it is listed."""
        if document_id in self._leading:
            return _LEADING, self._leading[document_id]
        block = document_id // BLOCK
        if block not in self._sizes:
            return None
        ids = self._fetch(block)
        index = bisect_left(ids, document_id)
        return (block, index) if ids[index : index + 1] == [document_id] else None

    def _fetch(self, block: int, *, onwards: bool = False) -> list[int]:
        if block not in self._fetched:
            last = self._uncounted[-1] if onwards and self._uncounted else self._last_along_with(block)
            self._scan(block, last)
        return self._fetched[block]

    def _last_along_with(self, block: int) -> int:
        """Returns the last block to fetch with this one, so that a query gives a screenful where rows are sparse."""
        if not self._finder.is_tallied:
            return block
        at = bisect_left(self._blocks, block)
        end = bisect_left(self._starts, self._starts[at] + _SCREENFUL)
        return self._blocks[min(end, len(self._blocks)) - 1]

    def _scan(self, first: int, last: int) -> None:
        """Fetches the first block, and as many of the rest as a bounded look covers."""
        ids, stop = self._finder.scan(first * BLOCK, (max(first, last) + 1) * BLOCK, _CANDIDATES)
        found = {block: [*group] for block, group in groupby(ids, lambda key: key // BLOCK)}
        for block in self._blocks[bisect_left(self._blocks, first) : bisect_left(self._blocks, stop // BLOCK)]:
            if block not in self._fetched:
                self._fetched[block] = [key for key in found.get(block, ()) if key not in self._leading]
                self._sizes[block] = len(self._fetched[block])
        self._uncounted = [block for block in self._uncounted if block not in self._fetched]
        self._add_up()

    def _add_up(self) -> None:
        self._starts = [0, *accumulate(self._sizes.values())]

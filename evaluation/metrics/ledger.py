"""What a metric keeps of its cases: a small number for each, from which a case is made again when it is looked at."""

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from evaluation.scoring.cases import CHANGED, Case, CasesOnDemand

Kind = TypeVar("Kind", bound=Hashable)
Finding = tuple[Kind, Callable[[], Case]]
"""A case's kind, and the way to make it."""
_KEPT = 32


class Ledger(Generic[Kind]):
    """The kind of each case, such as its field and verdict, document by document."""

    def __init__(self, find: Callable[[int], Iterable[Finding[Kind]]]) -> None:
        """`find` yields a document's cases again, in the order in which their kinds were added."""
        self.counts = Counter[Kind]()
        self._documents = array("q")
        self._starts = array("q")
        self._numbers = array("I")
        self._number_of: dict[Kind, int] = {}
        self._found = lru_cache(_KEPT)(lambda document: list(find(document)))

    def __len__(self) -> int:
        return len(self._numbers)

    def add(self, document: int, kinds: Sequence[Kind]) -> None:
        if kinds:
            self._documents.append(document)
            self._starts.append(len(self._numbers))
            self._numbers.extend([self._number_of.setdefault(kind, len(self._number_of)) for kind in kinds])
            self.counts.update(kinds)

    def count(self, test: Callable[[Kind], bool]) -> int:
        return sum(number for kind, number in self.counts.items() if test(kind))

    def count_by(self, name_of: Callable[[Kind], str], ranks: Iterable[Callable[[Kind], bool]]) -> Counter[str]:
        """Counts the cases that `select` would give, by name. Names come in the order of the tests."""
        numbers = Counter[str]()
        for test in ranks:
            for kind in filter(test, self.counts):
                numbers[name_of(kind)] += self.counts[kind]
        return numbers

    def mask(self, test: Callable[[Kind], bool]) -> NDArray[np.bool_]:
        """Returns for each case whether its kind passes the test."""
        passes = np.array([test(kind) for kind in self._number_of], dtype=bool)
        return passes[np.asarray(self._numbers)]

    def by_document(self, passes: Callable[[Kind], bool], counts: Callable[[Kind], bool]) -> dict[int, tuple[int, int]]:
        """Returns how many cases pass and how many count, for each document in which any count."""
        passed, counted = (np.add.reduceat(self.mask(test), self._starts, dtype=int) for test in (passes, counts))
        both = zip(self._documents, passed.tolist(), counted.tolist(), strict=True)
        return {document: (hits, total) for document, hits, total in both if total}

    def select(self, ranks: Iterable[Callable[[Kind], bool]]) -> CasesOnDemand:
        """Returns the cases that pass the first test, then those that pass the second, and so on."""
        return self.cases(np.concatenate([np.flatnonzero(self.mask(test)) for test in ranks]))

    def cases(self, positions: NDArray[np.integer]) -> CasesOnDemand:
        """Returns the cases at these positions, which count from 0 in the order of adding."""
        return CasesOnDemand(
            len(positions), lambda at: self._case(int(positions[at])), lambda at: self._place(int(positions[at]))[0]
        )

    def _place(self, position: int) -> tuple[int, int]:
        """Returns a case's document, and its index among that document's."""
        at = bisect_right(self._starts, position) - 1
        return self._documents[at], position - self._starts[at]

    def _case(self, position: int) -> Case:
        document, within = self._place(position)
        found = self._found(document)
        if within >= len(found):
            return CHANGED
        kind, make = found[within]
        return make() if self._number_of.get(kind) == self._numbers[position] else CHANGED

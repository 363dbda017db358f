"""Finding the taught documents that look most like another."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from projects.suggest.ranking.features import SIZE, column


class Layouts:
    """Documents' layouts. Two are alike by the words that they share, of which rare ones count most."""

    def __init__(self) -> None:
        self._columns: dict[int, list[int]] = {}
        self._documents_with = np.zeros(SIZE, np.float32)
        self._matrix: csr_array | None = None
        self._rarity = self._sizes = np.zeros(0, np.float32)

    def add(self, document_id: int, layout: frozenset[str]) -> None:
        self.remove(document_id)
        self._columns[document_id] = _columns(layout)
        self._documents_with[self._columns[document_id]] += 1
        self._matrix = None

    def remove(self, document_id: int) -> None:
        if document_id in self._columns:
            self._documents_with[self._columns.pop(document_id)] -= 1
            self._matrix = None

    def nearest(self, layout: frozenset[str]) -> list[tuple[int, float]]:
        """Returns every document's id and its likeness from 0 to 1, likest first and then newest first."""
        likeness = self.likeness(layout)[::-1].tolist()
        return sorted(zip(reversed(self._columns), likeness, strict=True), key=lambda pair: -pair[1])

    def likeness(self, layout: frozenset[str]) -> NDArray[np.float32]:
        """Returns the layout's likeness to each document, in the order in which they were added."""
        if not self._columns:
            return np.zeros(0, np.float32)
        if self._matrix is None:
            starts = np.cumsum([0, *map(len, self._columns.values())])
            columns = np.concatenate([np.array(each, np.int32) for each in self._columns.values()])
            self._matrix = csr_array((np.ones(len(columns), np.float32), columns, starts), (len(self._columns), SIZE))
            self._rarity = np.log1p((len(self._columns) + 1) / (self._documents_with + 1))
            self._sizes = self._matrix @ self._rarity
        present = _columns(layout)
        own = np.zeros(SIZE, np.float32)
        own[present] = self._rarity[present]
        return np.asarray((self._matrix @ own) / np.sqrt(self._sizes * own[present].sum() + 1e-9))


def _columns(layout: frozenset[str]) -> list[int]:
    return sorted({column(word) for word in layout})

"""What pairing a true row with one of the reader's is worth, by the columns of one of a table's lists."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from projects.pairing.column_cells import AnyReadRow, ColumnCells
from schema.answers import Answer
from schema.geometry import Box
from schema.values.slim import AnyAnswer, AnyLabel, AnyRow
from schema.values.verdicts import Verdict

ReadRow = Mapping[str, Answer]

NEAR = 0.7
"""How alike two texts must be, by edit distance, for their rows to have something in common."""
SAME_PLACE = 0.3
"""The intersection over union at which two rows' boxes have something in common."""
_LOOSELY_ALIKE = 0.99
"""The likeness of cells that match only by a looser rule, so that a strict match wins a tie."""
_PAIRS_AT_ONCE = 500_000


class RowKey(NamedTuple):
    """What a row, true or read, is paired by."""

    keys: tuple[str, ...]
    """For each column, what likeness is measured on. Empty for no value."""
    place: tuple[float, ...]
    """The row's first page, and its box there."""
    row: int
    """Its index in its table."""


class _Column(NamedTuple):
    near: float
    """How alike two cells must be for their rows to have something in common."""
    same: dict[int, list[tuple[Any, Verdict]]]
    """By a true row's index: those of the reader's rows whose cell may be the same, and the verdict on them."""


class RowWeigher:
    def __init__(self, columns: Sequence[ColumnCells], true: Sequence[AnyRow], read: Sequence[AnyReadRow]) -> None:
        self.columns = columns
        self._true_rows, self._read_rows = true, read
        self._verdicts: dict[tuple[int | None, int | None], list[Verdict]] = {}

    def verdicts(self, true: int | None, read: int | None) -> list[Verdict]:
        """Returns the verdict on each column of two rows. None stands for no row."""
        if (true, read) not in self._verdicts:
            self._verdicts[true, read] = [column.verdict(true, read) for column in self.columns]
        return self._verdicts[true, read]

    def true_key(self, row: int) -> RowKey:
        keys = tuple(column.true_keys[row] for column in self.columns)
        return RowKey(keys, self._place(self._true_rows[row].cells), row)

    def read_key(self, row: int) -> RowKey:
        keys = tuple(column.read_keys[row] for column in self.columns)
        return RowKey(keys, self._place(self._read_rows[row]), row)

    def _place(self, cells: Mapping[str, AnyLabel | AnyAnswer]) -> tuple[float, ...]:
        own = (cells[column.name] for column in self.columns if column.name in cells)
        places = [place for cell in own for place in cell.places]
        if not places:
            return (0, 0, 0, 0, 0)
        page = min(place.page for place in places)
        return (page, *Box.union(place.box for place in places if place.page == page))

    def is_whole(self, true: RowKey, read: RowKey) -> bool:
        """Returns whether every cell of the two rows matches."""
        return all(each.outcome in ("correct", "correct_absent") for each in self.verdicts(true.row, read.row))

    def matches(self, true: int, read: int) -> int:
        return [each.outcome for each in self.verdicts(true, read)].count("correct")

    def most_matches(self, true: list[int], read: list[int]) -> list[list[int]]:
        """Returns how many cells could match at most, for each of these of the reader's rows with each true one."""
        most = [[0] * len(true) for _ in read]
        for column in self.columns:
            for line, candidates in zip(most, column.candidates(true, read), strict=True):
                for at in candidates:
                    line[at] += 1
        return most

    def weights(self, true: list[RowKey], read: list[RowKey], lists: int) -> Any:
        """Returns an array with the worth of each pair. `lists` is how many the table has, its own included."""
        import numpy as np

        weights = np.zeros((len(true), len(read)))
        if not weights.size:
            return weights
        columns = [_column(cells, true, read) for cells in self.columns]
        # A stretch of true rows at a time, so that only one array has every pair.
        step = max(1, _PAIRS_AT_ONCE // len(read))
        for start in range(0, len(true), step):
            stretch = range(len(true))[start : start + step]
            weights[start : start + step] = _weights(columns, true, read, stretch, lists)
        return weights


def _column(cells: ColumnCells, true: list[RowKey], read: list[RowKey]) -> _Column:
    import numpy as np

    same: dict[int, list[tuple[Any, Verdict]]] = {}
    for rows, others, verdict in cells.same([each.row for each in true], [each.row for each in read]):
        shared = (np.array(others), verdict)
        for row in rows:
            same.setdefault(row, []).append(shared)
    return _Column(NEAR if cells.field.kind in ("text", "code", "iban") else 1, same)  # 10.00 is nothing like 20.00


def _weights(columns: list[_Column], true: list[RowKey], read: list[RowKey], stretch: range, lists: int) -> Any:
    """Returns what pairing each true row of the stretch with each of the reader's is worth: 0 if they share nothing."""
    import numpy as np
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    keyed = [true[row] for row in stretch]
    likeness = _overlaps(keyed, read)
    common = likeness >= SAME_PLACE
    matches = np.zeros_like(likeness)
    for at, column in enumerate(columns):
        own, theirs = [each.keys[at] for each in keyed], [each.keys[at] for each in read]
        alike = cdist(own, theirs, scorer=Levenshtein.normalized_similarity, dtype=np.float64)
        alike *= np.array([bool(key) for key in own])[:, None]
        for line, row in enumerate(stretch):
            for others, verdict in column.same.get(row, ()):
                alike[line, others] = _LOOSELY_ALIKE if verdict.loose else 1
                matches[line, others] += verdict.outcome == "correct"
        likeness += alike
        common |= alike >= column.near
    common |= matches > 0
    # All the likeness in the table is worth less than one match.
    return common * (matches + likeness / ((len(columns) + 1) * min(len(true), len(read)) * lists + 1))


def _overlaps(true: list[RowKey], read: list[RowKey]) -> Any:
    """Returns the intersection over union of every two rows' boxes."""
    import numpy as np

    page, left, top, right, bottom = np.array([each.place for each in true], dtype=float).T[:, :, None]
    page2, left2, top2, right2, bottom2 = np.array([each.place for each in read], dtype=float).T[:, None, :]
    width = (np.minimum(right, right2) - np.maximum(left, left2)).clip(0)
    shared = width * (np.minimum(bottom, bottom2) - np.maximum(top, top2)).clip(0) * (page == page2)
    return shared / ((right - left) * (bottom - top) + (right2 - left2) * (bottom2 - top2) - shared).clip(1e-12)

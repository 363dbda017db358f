"""What pairing a true row with one of the reader's is worth, by the columns of one of a table's lists."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from schema.answers import Answer
from schema.fields import FieldDef
from schema.geometry import Box
from schema.labels import Label, Place, Row
from schema.locales import Locale
from schema.values.loose import NearKeys
from schema.values.stored import value_of
from schema.values.verdicts import NO_ANSWER, BareAnswer, BareLabel, FieldScorer, Verdict, bare_answer, bare_label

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


@dataclass
class RowWeigher:
    columns: Sequence[FieldDef]
    scorers: Mapping[str, FieldScorer]
    true_rows: Sequence[Row]
    read_rows: Sequence[ReadRow]
    shown: Callable[[], Locale]

    def true_key(self, row: int) -> RowKey:
        cells = self.true_rows[row].cells
        keys = tuple(value_of(column, cells.get(column.name)).key for column in self.columns)
        labels = [cells[column.name] for column in self.columns if column.name in cells]
        return RowKey(keys, _place([place for label in labels for place in label.places]), row)

    def read_key(self, row: int) -> RowKey:
        answers = {column.name: self.read_rows[row].get(column.name, NO_ANSWER) for column in self.columns}
        keys = tuple(self.scorers[name].comparator.given(each.value, each.number).key for name, each in answers.items())
        return RowKey(keys, _place([place for answer in answers.values() for place in answer.places]), row)

    def is_whole(self, true: RowKey, read: RowKey) -> bool:
        """Returns whether every cell of the two rows matches."""
        labels, answers = self.true_rows[true.row].cells, self.read_rows[read.row]
        for column in self.columns:
            label, answer = labels.get(column.name), answers.get(column.name, NO_ANSWER)
            verdict = self.scorers[column.name].of_label(label, answer, self.shown)
            if verdict.outcome not in ("correct", "correct_absent"):
                return False
        return True

    def weights(self, true: list[RowKey], read: list[RowKey], lists: int) -> Any:
        """Returns an array with the worth of each pair. `lists` is how many the table has, its own included."""
        import numpy as np

        weights = np.zeros((len(true), len(read)))
        if not weights.size:
            return weights
        columns = [self._column(at, true, read) for at in range(len(self.columns))]
        # A stretch of true rows at a time, so that only one array has every pair.
        step = max(1, _PAIRS_AT_ONCE // len(read))
        for start in range(0, len(true), step):
            stretch = range(len(true))[start : start + step]
            weights[start : start + step] = _weights(columns, true, read, stretch, lists)
        return weights

    def _column(self, at: int, true: list[RowKey], read: list[RowKey]) -> _Column:
        column = self.columns[at]
        keys = [each.keys[at] for each in true]
        labels = [self.true_rows[each.row].cells.get(column.name) for each in true]
        answers = [self.read_rows[each.row].get(column.name, NO_ANSWER) for each in read]
        near = NEAR if column.kind in ("text", "code", "iban") else 1  # 10.00 is nothing like 20.00
        return _Column(near, _same(_candidates(self.scorers[column.name], keys, labels, answers, self.shown)))


def _place(places: Sequence[Place]) -> tuple[float, ...]:
    page = min((place.page for place in places), default=0)
    if not page:
        return (0, 0, 0, 0, 0)
    return (page, *Box.union(place.box for place in places if place.page == page))


def _same(candidates: Iterable[tuple[list[int], list[int], Verdict]]) -> dict[int, list[tuple[Any, Verdict]]]:
    import numpy as np

    same: dict[int, list[tuple[Any, Verdict]]] = {}
    for rows, others, verdict in candidates:
        if verdict.outcome in ("correct", "undecided"):
            shared = (np.array(others), verdict)
            for row in rows:
                same.setdefault(row, []).append(shared)
    return same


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


def _candidates(
    scorer: FieldScorer, keys: list[str], labels: list[Label | None], answers: list[Answer], shown: Callable[[], Locale]
) -> Iterator[tuple[list[int], list[int], Verdict]]:
    """Yields the verdicts on one column's cells that could be the same. Cells written alike are compared together."""
    rows_of: dict[BareLabel, list[int]] = {}
    for at, label in enumerate(labels):
        if label and label.value:
            rows_of.setdefault(bare_label(label), []).append(at)
    by_key = _by_key(scorer, {bare: keys[rows[0]] for bare, rows in rows_of.items()})
    near = NearKeys(scorer.field, by_key)
    for given, others in _written_alike(answers).items():
        possible = near.around(scorer.comparator.possible_keys(given[0] or "", given[1]))
        for bare in dict.fromkeys(bare for key in possible for bare in by_key.get(key, ())):
            yield rows_of[bare], others, scorer.verdict(bare, given, shown)


def _by_key(scorer: FieldScorer, own_keys: Mapping[BareLabel, str]) -> dict[str, list[BareLabel]]:
    """Returns the labels under their own keys, and under those of their accepted values."""
    by_key: dict[str, list[BareLabel]] = {}
    for bare, own in own_keys.items():
        _, _, _, also = bare
        for key in {own, *(scorer.comparator.true(text).key for text in also)}:
            by_key.setdefault(key, []).append(bare)
    return by_key


def _written_alike(answers: list[Answer]) -> dict[BareAnswer, list[int]]:
    alike: dict[BareAnswer, list[int]] = {}
    for at, answer in enumerate(answers):
        if answer.value:
            alike.setdefault(bare_answer(answer), []).append(at)
    return alike


def _overlaps(true: list[RowKey], read: list[RowKey]) -> Any:
    """Returns the intersection over union of every two rows' boxes."""
    import numpy as np

    page, left, top, right, bottom = np.array([each.place for each in true], dtype=float).T[:, :, None]
    page2, left2, top2, right2, bottom2 = np.array([each.place for each in read], dtype=float).T[:, None, :]
    width = (np.minimum(right, right2) - np.maximum(left, left2)).clip(0)
    shared = width * (np.minimum(bottom, bottom2) - np.maximum(top, top2)).clip(0) * (page == page2)
    return shared / ((right - left) * (bottom - top) + (right2 - left2) * (bottom2 - top2) - shared).clip(1e-12)

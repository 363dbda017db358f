"""Pairs a table's true rows with the rows that a reader gave, and judges each cell."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from projects.answer_locales import ScoredDocument
from schema.answers import Answer, Reading
from schema.errors import Refusal
from schema.fields import Schema, TableDef
from schema.geometry import Box
from schema.labels import Label, Place, Row, TableLabel
from schema.locales import Locale
from schema.values.compare import no_locale
from schema.values.stored import value_of
from schema.values.verdicts import NO_ANSWER, FieldScorer, Outcome

CellVerdict = Literal["match", "wrong", "missing", "extra", "undecided"]
ReadRow = Mapping[str, Answer]

NEAR = 0.7
"""How alike two texts must be, by edit distance, for their rows to have something in common."""
SAME_PLACE = 0.3
"""The intersection over union at which two rows' boxes have something in common."""
MOST_PAIRS = 25_000_000
"""Of rows that are weighed against each other, at eight bytes a pair."""
_PAIRS_AT_ONCE = 500_000

_VERDICTS: dict[Outcome, CellVerdict] = {
    "correct": "match",
    "wrong": "wrong",
    "missing": "missing",
    "invented": "extra",
    "undecided": "undecided",
}


class ScoredCell(NamedTuple):
    verdict: CellVerdict
    label: Label | None
    answer: Answer


class RowPair(NamedTuple):
    """A true row and the reader's, or one of them alone. Rows are numbered from 1, each in its own table."""

    true: Row | None
    true_number: int | None
    read_number: int | None
    cells: dict[str, ScoredCell]
    """By column. A cell that is empty on both sides isn't here, nor is one that is unlabelled."""

    @property
    def verdict(self) -> Literal["whole", "found", "missing", "extra"]:
        """A row with an undecided cell is found, and not whole."""
        if self.true is None or self.read_number is None:
            return "missing" if self.true else "extra"
        return "whole" if all(cell.verdict == "match" for cell in self.cells.values()) else "found"

    @property
    def title(self) -> str:
        return f"row {self.true_number}" if self.true else f"the reader's row {self.read_number}"


class _Side(NamedTuple):
    keys: tuple[str, ...]
    """For each column, what likeness is measured on. Empty for no value."""
    place: tuple[float, ...]
    """The row's first page, and its box there."""
    number: int


class _Column(NamedTuple):
    near: float
    """How alike two cells must be for their rows to have something in common."""
    same: dict[int, list[tuple[Any, bool]]]
    """By a true side's index: those of the reader's sides whose cell may be the same, and whether it is a match."""


def rows_given(schema: Schema, reading: Reading) -> tuple[dict[str, list[ReadRow]], set[str]]:
    """The reader's rows under the schema's names whatever their case, and the names that are left over."""
    tables: dict[str, list[ReadRow]] = {}
    unknown: set[str] = set()
    for name, rows in _spelt(reading.tables, (table.name for table in schema.tables), unknown).items():
        columns = [column.name for table in schema.tables if table.name == name for column in table.columns]
        tables[name] = [_spelt(row, columns, unknown, f"{name}.") for row in rows]
    return tables, unknown


def _spelt(given: Mapping[str, Any], names: Iterable[str], unknown: set[str], prefix: str = "") -> dict[str, Any]:
    spellings = {name.casefold(): name for name in names}
    known = {}
    for written, value in given.items():
        name = spellings.get(written.strip().casefold())
        if name is None or name in known or (name != written and name in given):
            unknown.add(prefix + written)
        else:
            known[name] = value
    return known


def is_table_right(
    schema: Schema, subject: ScoredDocument, table: TableDef, label: TableLabel, reading: Reading
) -> bool | None:
    """Whether every cell matches and none is extra. None if only undecided cells stand in the way."""
    try:
        pairs = pair_document_rows(schema, subject, table, label, reading)
    except Refusal:
        return False
    verdicts = {cell.verdict for pair in pairs for cell in pair.cells.values()} - {"match"}
    return None if verdicts == {"undecided"} else not verdicts


def pair_document_rows(
    schema: Schema, subject: ScoredDocument, table: TableDef, label: TableLabel, reading: Reading
) -> list[RowPair]:
    """`pair_rows` for one document's table, in that document's locale."""
    read = rows_given(schema, reading)[0].get(table.name, ())
    shown = cache(lambda: subject.shown_locale(schema, reading))
    return pair_rows(subject.schema_for(schema), table, label.rows, read, shown, subject.habit)


def pair_rows(
    schema: Schema,
    table: TableDef,
    true: Sequence[Row],
    read: Sequence[ReadRow],
    shown: Callable[[], Locale] = no_locale,
    habit: Callable[[], Locale] = no_locale,
) -> list[RowPair]:
    """Pairs the rows, in the true order, with each extra row after the row that the reader gave before it."""
    judges = {column.name: FieldScorer(schema, column, habit) for column in table.columns}
    partners = _assign(table, judges, true, read, shown)
    # A row that the truth lacks is not blamed for a column that no true row has been labelled in.
    for_extras = set.intersection(*(set(row.unlabelled) for row in true)) if true else set()
    owners = {theirs: own for own, theirs in partners.items()}
    order: list[tuple[int, int, int | None, int | None]] = [
        (own, 0, own, partners.get(own)) for own in range(1, len(true) + 1)
    ]
    before = 0
    for theirs in range(1, len(read) + 1):
        before = owners.get(theirs, before)
        if theirs not in owners:
            order.append((before, theirs, None, theirs))
    pairs = []
    for *_, true_number, read_number in sorted(order):
        row = true[true_number - 1] if true_number else None
        left_out = row.unlabelled if row else for_extras
        counted = {name: judge for name, judge in judges.items() if name not in left_out}
        if cells := _cells(counted, row, read[read_number - 1] if read_number else {}, shown):
            pairs.append(RowPair(row, true_number, read_number, cells))
    return pairs


def _cells(
    judges: Mapping[str, FieldScorer], true: Row | None, read: ReadRow, shown: Callable[[], Locale]
) -> dict[str, ScoredCell]:
    cells = {}
    for name, judge in judges.items():
        label, answer = true.cells.get(name) if true else None, read.get(name, NO_ANSWER)
        if verdict := _VERDICTS.get(judge.of_label(label, answer, shown).outcome):
            cells[name] = ScoredCell(verdict, label, answer)
    return cells


def _true_sides(table: TableDef, rows: Sequence[Row]) -> list[_Side]:
    """Sorted by content, as the reader's are, so that a tie is broken the same way whatever order they came in."""
    sides = []
    for number, row in enumerate(rows, 1):
        keys = tuple(value_of(column, row.cells.get(column.name)).key for column in table.columns)
        if any(keys):
            sides.append(_Side(keys, _place(row.places), number))
    return sorted(sides)


def _read_sides(judges: Mapping[str, FieldScorer], rows: Sequence[ReadRow]) -> list[_Side]:
    sides = []
    for number, row in enumerate(rows, 1):
        answers = [(judge.comparator, row.get(name, NO_ANSWER)) for name, judge in judges.items()]
        keys = tuple(comparator.given(answer.value, answer.number).key for comparator, answer in answers)
        if any(keys):
            sides.append(_Side(keys, _place([place for _, answer in answers for place in answer.places]), number))
    return sorted(sides)


def _place(places: Sequence[Place]) -> tuple[float, ...]:
    page = min((place.page for place in places), default=0)
    return (page, *Box.union(place.box for place in places if place.page == page)) if page else (0,) * 5


def _assign(
    table: TableDef,
    judges: Mapping[str, FieldScorer],
    true_rows: Sequence[Row],
    read_rows: Sequence[ReadRow],
    shown: Callable[[], Locale],
) -> dict[int, int]:
    """The reader's row number by the true one, so that as many cells match as can."""
    true, read = _true_sides(table, true_rows), _read_sides(judges, read_rows)
    partners: dict[int, int] = {}
    if len(true) * len(read) > MOST_PAIRS:
        for own, theirs in _written_alike(true, read):
            cells = _cells(judges, true_rows[own - 1], read_rows[theirs - 1], shown)
            if all(cell.verdict == "match" for cell in cells.values()):
                partners[own] = theirs
        taken = set(partners.values())
        true = [side for side in true if side.number not in partners]
        read = [side for side in read if side.number not in taken]
    if len(true) * len(read) > MOST_PAIRS:
        raise Refusal(
            f"{table.name} has too many rows to pair: {len(read):,} of the reader's and {len(true):,} true ones "
            f"differ, and the limit is {MOST_PAIRS:,} pairs. Split the document."
        )
    if not true or not read:
        return partners
    columns = []
    for at, column in enumerate(table.columns):
        keys = [side.keys[at] for side in true]
        labels = [true_rows[side.number - 1].cells.get(column.name) for side in true]
        answers = [read_rows[side.number - 1].get(column.name, NO_ANSWER) for side in read]
        near = NEAR if column.kind in ("text", "code") else 1  # 10.00 is nothing like 20.00
        columns.append(_Column(near, _same(_candidates(judges[column.name], keys, labels, answers, shown))))
    return partners | _best_partners(columns, true, read)


def _written_alike(true: list[_Side], read: list[_Side]) -> Iterator[tuple[int, int]]:
    """The numbers of rows with the same keys. Rows that repeat are taken in the order of their places."""
    waiting: dict[tuple[str, ...], list[int]] = {}
    for side in reversed(read):
        waiting.setdefault(side.keys, []).append(side.number)
    return ((side.number, waiting[side.keys].pop()) for side in true if waiting.get(side.keys))


def _same(candidates: Iterable[tuple[list[int], list[int], Outcome]]) -> dict[int, list[tuple[Any, bool]]]:
    import numpy as np

    same: dict[int, list[tuple[Any, bool]]] = {}
    for rows, others, outcome in candidates:
        if outcome in ("correct", "undecided"):
            shared = (np.array(others), outcome == "correct")
            for row in rows:
                same.setdefault(row, []).append(shared)
    return same


def _best_partners(columns: list[_Column], true: list[_Side], read: list[_Side]) -> dict[int, int]:
    import numpy as np
    from scipy.optimize import linear_sum_assignment

    # A stretch of true rows at a time, so that only one array has every pair.
    costs, step = np.empty((len(true), len(read))), max(1, _PAIRS_AT_ONCE // len(read))
    for start in range(0, len(true), step):
        costs[start : start + step] = -_weights(columns, true, read, range(len(true))[start : start + step])
    chosen = zip(*linear_sum_assignment(costs), strict=True)
    return {true[own].number: read[theirs].number for own, theirs in chosen if costs[own, theirs]}


def _weights(columns: list[_Column], true: list[_Side], read: list[_Side], stretch: range) -> Any:
    """What pairing each true row of the stretch with each of the reader's is worth: 0 if they share nothing."""
    import numpy as np
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    sides = [true[row] for row in stretch]
    likeness = _overlaps(sides, read)
    common, matches = likeness >= SAME_PLACE, np.zeros_like(likeness)
    for at, column in enumerate(columns):
        own, theirs = [side.keys[at] for side in sides], [side.keys[at] for side in read]
        alike = cdist(own, theirs, scorer=Levenshtein.normalized_similarity, dtype=np.float64)
        alike *= np.array([bool(key) for key in own])[:, None]
        for line, row in enumerate(stretch):
            for others, is_match in column.same.get(row, ()):
                alike[line, others] = 1
                matches[line, others] += is_match
        likeness += alike
        common |= alike >= column.near
    # All the likeness in the table is worth less than one match.
    return common * (matches + likeness / ((len(columns) + 1) * min(len(true), len(read)) + 1))


def _candidates(
    judge: FieldScorer, keys: list[str], labels: list[Label | None], answers: list[Answer], shown: Callable[[], Locale]
) -> Iterator[tuple[list[int], list[int], Outcome]]:
    """The verdicts on one column's cells that could be the same. Cells that are written alike are judged together."""
    by_key: dict[str, dict[object, list[int]]] = {}
    for at, (key, label) in enumerate(zip(keys, labels, strict=True)):
        if key and label:
            by_key.setdefault(key, {}).setdefault((label.value, label.printed, label.two_ways), []).append(at)
    alike: dict[tuple[str, bool], list[int]] = {}
    for at, answer in enumerate(answers):
        if answer.value:
            alike.setdefault((answer.value, answer.number), []).append(at)
    for written, others in alike.items():
        for key in judge.comparator.possible_keys(*written):
            for rows in by_key.get(key, {}).values():
                yield rows, others, judge.of_label(labels[rows[0]], answers[others[0]], shown).outcome


def _overlaps(true: list[_Side], read: list[_Side]) -> Any:
    """The intersection over union of every two rows' boxes."""
    import numpy as np

    page, left, top, right, bottom = np.array([side.place for side in true], dtype=float).T[:, :, None]
    page2, left2, top2, right2, bottom2 = np.array([side.place for side in read], dtype=float).T[:, None, :]
    width = (np.minimum(right, right2) - np.maximum(left, left2)).clip(0)
    shared = width * (np.minimum(bottom, bottom2) - np.maximum(top, top2)).clip(0) * (page == page2)
    return shared / ((right - left) * (bottom - top) + (right2 - left2) * (bottom2 - top2) - shared).clip(1e-12)

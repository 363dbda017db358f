"""Pairs a table's true rows with the rows that a reader gave, and gives each cell its verdict."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple

from evaluation.scoring.names import match_names
from projects.answer_locales import ScoredDocument
from schema.answers import Answer, Reading
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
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
    """By column. A cell that is empty on both keyed isn't here, nor is one that is unlabelled."""

    @property
    def verdict(self) -> Literal["whole", "found", "missing", "extra"]:
        """What became of the row. One with an undecided cell is found, and not whole."""
        if self.true is None or self.read_number is None:
            return "missing" if self.true else "extra"
        return "whole" if all(cell.verdict == "match" for cell in self.cells.values()) else "found"

    @property
    def title(self) -> str:
        return f"row {self.true_number}" if self.true else f"the reader's row {self.read_number}"

    @property
    def failing_columns(self) -> list[str]:
        return [column for column, cell in self.cells.items() if cell.verdict != "match"]

    @property
    def read_places(self) -> tuple[Place, ...]:
        return tuple(place for cell in self.cells.values() for place in cell.answer.places)


class _RowKey(NamedTuple):
    """What a row, true or read, is paired by."""

    keys: tuple[str, ...]
    """For each column, what likeness is measured on. Empty for no value."""
    place: tuple[float, ...]
    """The row's first page, and its box there."""
    number: int


class _Column(NamedTuple):
    near: float
    """How alike two cells must be for their rows to have something in common."""
    same: dict[int, list[tuple[Any, bool]]]
    """By a true row's index: those of the reader's rows whose cell may be the same, and whether it is a match."""


def rows_given(schema: Schema, reading: Reading) -> tuple[dict[str, list[ReadRow]], set[str]]:
    """Returns the reader's rows under the schema's names whatever their case, and the names that are left over."""
    matched = match_names((table.name for table in schema.tables), reading.tables)
    unknown = set(matched.unknown)
    columns = {table.name: [column.name for column in table.columns] for table in schema.tables}
    tables: dict[str, list[ReadRow]] = {}
    for name, written in matched.spellings.items():
        tables[name] = []
        for row in reading.tables[written]:
            spellings, others = match_names(columns[name], row)
            tables[name].append({column: row[spelling] for column, spelling in spellings.items()})
            unknown.update(f"{name}.{other}" for other in others)
    return tables, unknown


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
    """Pairs the rows of one document's table, in that document's locale."""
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
    scorers = {column.name: FieldScorer(schema, column, habit) for column in table.columns}
    partners = _partners(table, scorers, true, read, shown)
    # A row that the truth lacks is not blamed for a column that no true row has been labelled in.
    for_extras = set.intersection(*(set(row.unlabelled) for row in true)) if true else set()
    pairs = []
    for true_number, read_number in _in_order(partners, len(true), len(read)):
        row = true[true_number - 1] if true_number else None
        left_out = row.unlabelled if row else for_extras
        counted = {name: scorer for name, scorer in scorers.items() if name not in left_out}
        if cells := _cells(counted, row, read[read_number - 1] if read_number else {}, shown):
            pairs.append(RowPair(row, true_number, read_number, cells))
    return pairs


def _in_order(partners: Mapping[int, int], true_rows: int, read_rows: int) -> Iterator[tuple[int | None, int | None]]:
    """Yields each true row's number with its partner's, and after it the extra rows that follow that partner."""
    true_of = {read: true for true, read in partners.items()}
    extras_after = defaultdict(list)
    last_true = 0
    for read in range(1, read_rows + 1):
        if read in true_of:
            last_true = true_of[read]
        else:
            extras_after[last_true].append(read)
    for true in range(true_rows + 1):
        if true:
            yield true, partners.get(true)
        for read in extras_after[true]:
            yield None, read


def _cells(
    scorers: Mapping[str, FieldScorer], true: Row | None, read: ReadRow, shown: Callable[[], Locale]
) -> dict[str, ScoredCell]:
    cells = {}
    for name, scorer in scorers.items():
        label = true.cells.get(name) if true else None
        answer = read.get(name, NO_ANSWER)
        if verdict := _VERDICTS.get(scorer.of_label(label, answer, shown).outcome):
            cells[name] = ScoredCell(verdict, label, answer)
    return cells


def _true_keys(table: TableDef, rows: Sequence[Row]) -> list[_RowKey]:
    """Returns the true rows' keys, sorted like the reader's so that no tie turns on the order in which rows came."""
    keyed = []
    for number, row in enumerate(rows, 1):
        keys = tuple(value_of(column, row.cells.get(column.name)).key for column in table.columns)
        if any(keys):
            keyed.append(_RowKey(keys, _place(row.places), number))
    return sorted(keyed)


def _read_keys(scorers: Mapping[str, FieldScorer], rows: Sequence[ReadRow]) -> list[_RowKey]:
    keyed = []
    for number, row in enumerate(rows, 1):
        answers = [(scorer.comparator, row.get(name, NO_ANSWER)) for name, scorer in scorers.items()]
        keys = tuple(comparator.given(answer.value, answer.number).key for comparator, answer in answers)
        if any(keys):
            keyed.append(_RowKey(keys, _place([place for _, answer in answers for place in answer.places]), number))
    return sorted(keyed)


def _place(places: Sequence[Place]) -> tuple[float, ...]:
    page = min((place.page for place in places), default=0)
    if not page:
        return (0, 0, 0, 0, 0)
    return (page, *Box.union(place.box for place in places if place.page == page))


def _partners(
    table: TableDef,
    scorers: Mapping[str, FieldScorer],
    true_rows: Sequence[Row],
    read_rows: Sequence[ReadRow],
    shown: Callable[[], Locale],
) -> dict[int, int]:
    """Returns the reader's row number by the true one, paired so that as many cells match as can."""
    true, read = _true_keys(table, true_rows), _read_keys(scorers, read_rows)

    def is_whole(true_number: int, read_number: int) -> bool:
        cells = _cells(scorers, true_rows[true_number - 1], read_rows[read_number - 1], shown)
        return all(cell.verdict == "match" for cell in cells.values())

    def compared(at: int, column: FieldDef) -> _Column:
        keys = [each.keys[at] for each in true]
        labels = [true_rows[each.number - 1].cells.get(column.name) for each in true]
        answers = [read_rows[each.number - 1].get(column.name, NO_ANSWER) for each in read]
        near = NEAR if column.kind in ("text", "code") else 1  # 10.00 is nothing like 20.00
        return _Column(near, _same(_candidates(scorers[column.name], keys, labels, answers, shown)))

    partners: dict[int, int] = {}
    if len(true) * len(read) > MOST_PAIRS:  # the rows that are plainly right are paired first, to leave fewer
        partners = dict(pair for pair in _written_alike(true, read) if is_whole(*pair))
        true, read = _without(true, set(partners)), _without(read, set(partners.values()))
    if len(true) * len(read) > MOST_PAIRS:
        raise Refusal(
            f"{table.name} has too many rows to pair: {len(read):,} of the reader's and {len(true):,} true ones "
            f"differ, and the limit is {MOST_PAIRS:,} pairs. Split the document."
        )
    if not true or not read:
        return partners
    columns = [compared(at, column) for at, column in enumerate(table.columns)]
    return partners | _best_partners(columns, true, read)


def _without(rows: list[_RowKey], numbers: set[int]) -> list[_RowKey]:
    return [row for row in rows if row.number not in numbers]


def _written_alike(true: list[_RowKey], read: list[_RowKey]) -> Iterator[tuple[int, int]]:
    """Yields the numbers of rows with the same keys. Rows that repeat are taken in the order of their places."""
    waiting: dict[tuple[str, ...], list[int]] = {}
    for each in reversed(read):
        waiting.setdefault(each.keys, []).append(each.number)
    return ((each.number, waiting[each.keys].pop()) for each in true if waiting.get(each.keys))


def _same(candidates: Iterable[tuple[list[int], list[int], Outcome]]) -> dict[int, list[tuple[Any, bool]]]:
    import numpy as np

    same: dict[int, list[tuple[Any, bool]]] = {}
    for rows, others, outcome in candidates:
        if outcome in ("correct", "undecided"):
            shared = (np.array(others), outcome == "correct")
            for row in rows:
                same.setdefault(row, []).append(shared)
    return same


def _best_partners(columns: list[_Column], true: list[_RowKey], read: list[_RowKey]) -> dict[int, int]:
    import numpy as np
    from scipy.optimize import linear_sum_assignment

    # A stretch of true rows at a time, so that only one array has every pair.
    costs = np.empty((len(true), len(read)))
    step = max(1, _PAIRS_AT_ONCE // len(read))
    for start in range(0, len(true), step):
        costs[start : start + step] = -_weights(columns, true, read, range(len(true))[start : start + step])
    chosen = zip(*linear_sum_assignment(costs), strict=True)
    return {true[own].number: read[theirs].number for own, theirs in chosen if costs[own, theirs]}


def _weights(columns: list[_Column], true: list[_RowKey], read: list[_RowKey], stretch: range) -> Any:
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
            for others, is_match in column.same.get(row, ()):
                alike[line, others] = 1
                matches[line, others] += is_match
        likeness += alike
        common |= alike >= column.near
    # All the likeness in the table is worth less than one match.
    return common * (matches + likeness / ((len(columns) + 1) * min(len(true), len(read)) + 1))


def _candidates(
    scorer: FieldScorer, keys: list[str], labels: list[Label | None], answers: list[Answer], shown: Callable[[], Locale]
) -> Iterator[tuple[list[int], list[int], Outcome]]:
    """Yields the verdicts on one column's cells that could be the same. Cells written alike are compared together."""
    by_key: dict[str, dict[object, list[int]]] = {}
    for at, (key, label) in enumerate(zip(keys, labels, strict=True)):
        if key and label:
            by_key.setdefault(key, {}).setdefault((label.value, label.printed, label.two_ways), []).append(at)
    alike: dict[tuple[str, bool], list[int]] = {}
    for at, answer in enumerate(answers):
        if answer.value:
            alike.setdefault((answer.value, answer.number), []).append(at)
    for written, others in alike.items():
        for key in scorer.comparator.possible_keys(*written):
            for rows in by_key.get(key, {}).values():
                yield rows, others, scorer.of_label(labels[rows[0]], answers[others[0]], shown).outcome


def _overlaps(true: list[_RowKey], read: list[_RowKey]) -> Any:
    """Returns the intersection over union of every two rows' boxes."""
    import numpy as np

    page, left, top, right, bottom = np.array([each.place for each in true], dtype=float).T[:, :, None]
    page2, left2, top2, right2, bottom2 = np.array([each.place for each in read], dtype=float).T[:, None, :]
    width = (np.minimum(right, right2) - np.maximum(left, left2)).clip(0)
    shared = width * (np.minimum(bottom, bottom2) - np.maximum(top, top2)).clip(0) * (page == page2)
    return shared / ((right - left) * (bottom - top) + (right2 - left2) * (bottom2 - top2) - shared).clip(1e-12)

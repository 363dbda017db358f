"""What became of one document's tables, as a letter for each row and cell."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from evaluation.scoring.inputs import ScoreInputs
from projects.answer_locales import ScoredDocument
from projects.pairing.row_pairing import (
    CellVerdict,
    ItemPair,
    RowPair,
    RowVerdict,
    ScoredCell,
    pair_document_rows,
    rows_given,
)
from schema.answers import Reading
from schema.errors import Refusal
from schema.fields import Schema, TableDef

TableState = Literal["scored", "error", "unpaired", "unlabelled", "unchecked", "unread", "not_asked"]
"""`error` if the reader failed, `unpaired` if the rows are too many to pair, or else why the table is left out."""

ROW_LETTERS: dict[str, RowVerdict] = {"=": "whole", "x": "found", "?": "found", "-": "missing", "+": "extra"}
"""A found row has `?` if only undecided cells keep it from being whole."""
LOOSE = "~"
CELL_LETTERS: dict[str, CellVerdict] = {
    "=": "match",
    LOOSE: "match",
    "x": "wrong",
    "-": "missing",
    "+": "extra",
    "?": "undecided",
}
FAILING = "x-+"
NO_CELL = " "
"""It is empty on both sides, unlabelled, or another list's."""
_OF_ROW = {verdict: letter for letter, verdict in ROW_LETTERS.items() if letter != "?"}
_OF_CELL = {verdict: letter for letter, verdict in CELL_LETTERS.items() if letter != LOOSE}


class PairVerdicts(NamedTuple):
    """A `RowPair` without its labels and answers. The truth has every row and cell that is not `extra`."""

    within: str
    true_number: int | None
    read_number: int | None
    verdict: RowVerdict
    cells: dict[str, CellVerdict]


class TableVerdicts(NamedTuple):
    """One table of one document. One that has failed has the rows and cells of the truth, each of them missing."""

    table: TableDef
    state: TableState
    is_answered: bool = False
    """The reading has something under the table's name, if only that there are no rows."""
    error: str | None = None
    """Why it has failed."""
    items: tuple[ItemPair, ...] = ()
    """The rows that each pair is of."""
    rows: str = ""
    """One of `ROW_LETTERS` for each pair."""
    cells: str = ""
    """For each pair in turn, one of `CELL_LETTERS` or `NO_CELL` for each of the table's columns."""
    unlabelled_cells: int = 0
    cells_not_asked: tuple[str, ...] = ()
    """The column of each."""

    def column(self, at: int) -> str:
        """Returns the letters of one column's cells."""
        return self.cells[at :: len(self.table.columns)]

    def pairs(self) -> Iterator[PairVerdicts]:
        names = [column.name for column in self.table.columns]
        for at, (item, row) in enumerate(zip(self.items, self.rows, strict=True)):
            letters = zip(names, self.cells[at * len(names) : (at + 1) * len(names)], strict=True)
            cells = {name: CELL_LETTERS[letter] for name, letter in letters if letter != NO_CELL}
            yield PairVerdicts(*item, ROW_LETTERS[row], cells)

    @property
    def is_right(self) -> bool | None:
        """Whether every cell matches and none is extra. None if only undecided cells stand in the way."""
        others = {CELL_LETTERS[letter] for letter in set(self.cells) - {NO_CELL}} - {"match"}
        return self.error is None and (None if others == {"undecided"} else not others)


class DocumentTables(NamedTuple):
    tables: tuple[TableVerdicts, ...] = ()
    """One for each table of the document's class."""
    unknown: tuple[str, ...] = ()
    """The tables, and columns as table.column, that the reader answered and the schema lacks."""


def score_tables(whole: Schema, subject: ScoredDocument, inputs: ScoreInputs) -> DocumentTables:
    schema = whole.of_class(inputs.class_name)
    given, unknown = rows_given(schema, inputs.reading, whole.tables) if inputs.reading else ({}, set())
    tables = (
        _score_table(schema, subject, table, inputs)._replace(is_answered=table.name in given)
        for table in schema.tables
    )
    return DocumentTables(tuple(tables), tuple(sorted(unknown)))


def _score_table(schema: Schema, subject: ScoredDocument, table: TableDef, inputs: ScoreInputs) -> TableVerdicts:
    label, reading = inputs.truth.tables.get(table.name), inputs.reading
    if label is None:
        return TableVerdicts(table, "unlabelled")
    if not label.checked:
        return TableVerdicts(table, "unchecked")
    if reading is None:
        return TableVerdicts(table, "unread")
    error = reading.error
    if table.name in inputs.unasked.names:
        return TableVerdicts(table, "not_asked" if error is None else "error", error=error)
    state: TableState = "scored" if error is None else "error"
    asked = inputs.unasked.left_out_of(inputs.truth).tables[table.name]
    try:
        pairs = pair_document_rows(schema, subject, table, asked, reading if error is None else Reading())
    except Refusal as refusal:
        state, error = "unpaired", str(refusal)
        pairs = pair_document_rows(schema, subject, table, asked, Reading())
    unasked = inputs.unasked.columns_of(table.name)
    return TableVerdicts(
        table,
        state,
        error=error,
        items=tuple(shared_item((pair.within, pair.true_number, pair.read_number)) for pair in pairs),
        rows="".join(map(row_letter, pairs)),
        cells=_cell_letters(table, pairs),
        unlabelled_cells=sum(len(row.unlabelled) for row in label.rows),
        cells_not_asked=tuple(column for row in label.rows for column in sorted(unasked.intersection(row.cells))),
    )


def row_letter(pair: RowPair) -> str:
    verdicts = {cell.verdict for cell in pair.cells.values()} - {"match"}
    return "?" if verdicts == {"undecided"} else _OF_ROW[pair.verdict]


def _cell_letters(table: TableDef, pairs: Sequence[RowPair]) -> str:
    return "".join(_letter(pair.cells.get(column.name)) for pair in pairs for column in table.columns)


def _letter(cell: ScoredCell | None) -> str:
    if cell is None:
        return NO_CELL
    return LOOSE if cell.loose else _OF_CELL[cell.verdict]


@lru_cache(10_000)
def shared_item(item: ItemPair) -> ItemPair:
    """Returns an equal tuple that other documents hold too, which halves what a table's verdicts take."""
    return item

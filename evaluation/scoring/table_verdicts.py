"""What became of one document's tables, as a letter for each row and cell."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from evaluation.scoring.inputs import ScoreInputs, Sides
from projects.pairing.column_cells import AnyReadRow
from projects.pairing.row_pairing import (
    CellVerdict,
    ItemPair,
    PairedTable,
    RowVerdict,
    column_scorers,
    rows_given,
)
from schema.errors import Refusal
from schema.fields import Schema, TableDef
from schema.values.compare import LocaleSource
from schema.values.slim import AnyRow, SlimReading
from schema.values.verdicts import Verdict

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
_NOT_FAILING = f"=?{LOOSE}{NO_CELL}"
_OF_OUTCOME = {"correct": "=", "wrong": "x", "missing": "-", "invented": "+", "undecided": "?"}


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
    by_context: bool = False
    """As in a `Verdict`."""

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


class TableScorer:
    """Scores the tables of one class's documents that share a locale and a reader."""

    def __init__(self, schema: Schema, of_any_class: Sequence[TableDef], habit: LocaleSource) -> None:
        self._schema, self._of_any_class = schema, of_any_class
        self._scorers = {table.name: column_scorers(schema, table, habit) for table in schema.tables}
        self._untouched = DocumentTables(tuple(TableVerdicts(table, "unlabelled") for table in schema.tables))

    def score(self, inputs: ScoreInputs, sides: Sides, shown: LocaleSource) -> DocumentTables:
        if not (sides.truth.tables or (sides.reading and sides.reading.tables)):
            return self._untouched  # which saves a sixth of such a document's time
        given: Mapping[str, Sequence[AnyReadRow]]
        given, unknown = rows_given(self._schema, sides.reading or SlimReading(), self._of_any_class)
        tables = []
        for table in self._schema.tables:
            if state := _why_left_out(table.name, inputs, sides):
                verdicts = TableVerdicts(table, state, error=inputs.error if state == "error" else None)
            else:
                verdicts = self._scored(
                    table, inputs, sides.truth.tables[table.name].rows, given.get(table.name, ()), shown
                )
            tables.append(verdicts._replace(is_answered=table.name in given))
        return DocumentTables(tuple(tables), tuple(sorted(unknown)))

    def _scored(
        self,
        table: TableDef,
        inputs: ScoreInputs,
        true: Sequence[AnyRow],
        read: Sequence[AnyReadRow],
        shown: LocaleSource,
    ) -> TableVerdicts:
        unasked = inputs.unasked.columns_of(table.name)
        asked = inputs.unasked.left_out_of(inputs.truth).rows(table.name) if unasked else true
        error = inputs.error
        state: TableState = "scored" if error is None else "error"
        try:
            paired = PairedTable(table, self._scorers[table.name], asked, read if error is None else (), shown)
        except Refusal as refusal:
            state, error = "unpaired", str(refusal)
            paired = PairedTable(table, self._scorers[table.name], asked, (), shown)
        lines = {shared_item(item): _cell_letters(table, verdicts) for item, verdicts in paired.judged()}
        return TableVerdicts(
            table,
            state,
            error=error,
            items=tuple(lines),
            rows="".join(map(_row_letter, lines, lines.values())),
            cells="".join(lines.values()),
            unlabelled_cells=sum(len(row.unlabelled) for row in true),
            cells_not_asked=tuple(column for column in sorted(unasked) for row in true if column in row.cells),
            by_context=paired.by_context or state == "unpaired",
        )


def _why_left_out(table: str, inputs: ScoreInputs, sides: Sides) -> TableState | None:
    if table not in sides.truth.tables:
        return "unlabelled"
    if table in sides.unchecked:
        return "unchecked"
    if sides.reading is None:
        return "unread"
    if table in inputs.unasked.names:
        return "not_asked" if inputs.error is None else "error"
    return None


def _cell_letters(table: TableDef, verdicts: Mapping[str, Verdict]) -> str:
    letters = ""
    for column in table.columns:
        verdict = verdicts.get(column.name)
        letters += NO_CELL if verdict is None else LOOSE if verdict.loose else _OF_OUTCOME[verdict.outcome]
    return letters


def _row_letter(item: ItemPair, cells: str) -> str:
    _, true_number, read_number = item
    if not (true_number and read_number):
        return "-" if true_number else "+"
    others = cells.strip(_NOT_FAILING)
    return "x" if others else "?" if "?" in cells else "="


@lru_cache(10_000)
def shared_item(item: ItemPair) -> ItemPair:
    """Returns an equal tuple that other documents hold too, which halves what a table's verdicts take."""
    return item

"""The cases behind a figure of the tables. They are counted from letters, and made when they are looked at."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from evaluation.scoring.cases import Case, CasesInGroups, Selection
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.table_cases import compared_tables
from evaluation.scoring.table_verdicts import CELL_LETTERS, FAILING, LOOSE, ROW_LETTERS, TableVerdicts
from schema.fields import Schema
from schema.labels import Slot

_WHY_LEFT_OUT = {
    "unchecked": ("unchecked", "Left out until someone checks every row, and that these are all the rows."),
    "unlabelled": ("unlabelled", "Left out until someone labels and checks it."),
    "unread": ("not read", "Left out: this run has not read the document."),
    "unlabelled_cells": ("unlabelled", "Left out until someone fills the cell, or says that it is empty."),
    "not_asked": ("not asked", "Left out: the table came after the run, so the reader was not asked for it."),
    "cells_not_asked": ("not asked", "Left out: the column came after the run, so the reader was not asked for it."),
}
"""A case's verdict and its explanation, by the reason."""


class _Rank(NamedTuple):
    """Cases that are listed together, document by document."""

    count: Callable[[TableVerdicts], int]
    make: Callable[[DocumentScore], Iterator[Case]]


def select_in_tables(schema: Schema, documents: Sequence[DocumentScore], selection: Selection) -> Sequence[Case]:
    """Returns the cells, the rows, or what is left out for a reason. Failures come first."""
    ranks = _ranks(schema, selection)

    def make(group: int) -> list[Case]:
        rank, at = divmod(group, len(documents))
        return list(ranks[rank].make(documents[at]))

    sizes = (sum(map(rank.count, each.tables)) for rank in ranks for each in documents)
    return CasesInGroups(sizes, make, lambda group: documents[group % len(documents)].subject.key)


def _ranks(schema: Schema, selection: Selection) -> list[_Rank]:
    if selection.what == "rows":
        return [_rows(selection, letters) for letters in ("-+", "x", "=", "?")]
    if selection.what == "undecided":
        return [_cells(schema, None, ["?"])]
    if selection.what != "values":
        reason = selection.what
        return [_Rank(lambda each: left_out_of(each).get(reason, 0), partial(_left_out_cases, reason))]
    taken = [letter for letter, verdict in CELL_LETTERS.items() if selection.takes(selection.field, verdict)]
    taken = [letter for letter in taken if letter == LOOSE or not selection.loose]
    parts = [each for each in taken if each in FAILING], [each for each in taken if each not in FAILING]
    return [_cells(schema, selection.field, letters) for letters in parts if letters]


def line_title(schema: Schema, table: str, column: str) -> str:
    """Returns a column's line in the matrix."""
    return column if len(schema.tables) == 1 else f"{table}.{column}"


def _cells(schema: Schema, line: str | None, letters: Sequence[str]) -> _Rank:
    """Returns the cells with these letters, in one line of the matrix or in all."""
    wanted = {(CELL_LETTERS[letter], letter == LOOSE) for letter in letters}
    column_in = {
        table.name: at
        for table in schema.tables
        for at, column in enumerate(table.columns)
        if line_title(schema, table.name, column.name) == line
    }

    def count(verdicts: TableVerdicts) -> int:
        name = verdicts.table.name
        if verdicts.state != "scored" or not (line is None or name in column_in):
            return 0
        return sum(map((verdicts.cells if line is None else verdicts.column(column_in[name])).count, letters))

    def make(document: DocumentScore) -> Iterator[Case]:
        for compared in compared_tables(document):
            for pair in compared.pairs:
                for column, cell in pair.cells.items():
                    is_in_line = line in (None, line_title(schema, compared.table.name, column))
                    if is_in_line and (cell.verdict, bool(cell.loose)) in wanted:
                        yield compared.cell_case(pair, column)

    return _Rank(count, make)


def _rows(selection: Selection, letters: str) -> _Rank:
    """Returns those of the rows with these letters that are selected."""
    taken = [letter for letter in letters if selection.takes(None, ROW_LETTERS[letter])]

    def count(verdicts: TableVerdicts) -> int:
        return sum(map(verdicts.rows.count, taken)) if verdicts.state == "scored" else 0

    def make(document: DocumentScore) -> Iterator[Case]:
        letters_of = {each.table.name: each.rows for each in document.tables}
        for compared in compared_tables(document):
            pairs = zip(compared.pairs, letters_of[compared.table.name], strict=False)
            yield from (compared.row_case(pair) for pair, letter in pairs if letter in taken)

    return _Rank(count, make)


def left_out_of(verdicts: TableVerdicts) -> dict[str, int]:
    """Returns how much of one table is left out, by the reason."""
    if verdicts.state == "error":
        return {}
    if verdicts.state in _WHY_LEFT_OUT:
        return {verdicts.state: 1}
    return {
        "unlabelled_cells": verdicts.unlabelled_cells,
        "cells_not_asked": len(verdicts.cells_not_asked),
        "undecided": verdicts.cells.count("?"),
    }


def _left_out_cases(reason: str, document: DocumentScore) -> Iterator[Case]:
    for verdicts in document.tables:
        if left_out_of(verdicts).get(reason):
            for slot in _left_out_slots(reason, document, verdicts.table.name):
                yield Case.left_out(document.subject, slot, *_WHY_LEFT_OUT[reason])


def _left_out_slots(reason: str, document: DocumentScore, table: str) -> list[Slot]:
    if reason == "unlabelled_cells":
        return [Slot(table, row.id, column) for row in document.truth.rows(table) for column in row.unlabelled]
    if reason == "cells_not_asked":
        unasked = sorted(document.inputs.unasked.columns_of(table))
        rows = document.truth.rows(table)
        return [Slot(table, row.id, column) for row in rows for column in unasked if column in row.cells]
    return [Slot(table)]


def error_case(document: DocumentScore) -> Case | None:
    """Returns why one of the document's tables could not be scored, if so."""
    for each in reversed(document.tables):
        if each.error is not None:
            return Case.of(document.subject, Slot(each.table.name), "error", True, each.error)
    return None

"""Every value and cell that a run's scores count, in one list."""

from collections.abc import Iterator
from typing import NamedTuple

from evaluation.scoring.cases import Case
from evaluation.scoring.field_cases import case_in
from evaluation.scoring.outcomes import COUNTED, DocumentScore
from evaluation.scoring.scores import Scores
from evaluation.scoring.table_cases import Compared, compared_tables
from evaluation.scoring.table_selection import error_case
from evaluation.scoring.tables import LOOKS
from schema.answers import Answer
from schema.fields import FieldDef, Schema, TableDef, Term
from schema.labels import Label
from schema.values.verdicts import NO_ANSWER, Verdict


class ScoredValue(NamedTuple):
    document: DocumentScore
    field: FieldDef
    """Or the column."""
    label: Label | None
    answer: Answer
    verdict: Verdict
    error: str | None = None
    table: str | None = None
    row: int | None = None
    """From 1. The rows that only the reader has are numbered after the true ones."""
    read_row: int | None = None

    @property
    def title(self) -> str:
        return Term(self.field, self.table or "").title


def scored_values(scores: Scores) -> Iterator[ScoredValue]:
    """Yields each document's values and then its cells, with those that are undecided or lost to an error."""
    for document in scores.documents.values():
        yield from _values(scores.schema, document)
        compared = {each.table.name: each for each in compared_tables(document)}
        error = error_case(document)
        for table in scores.schema.tables:
            if paired := compared.get(table.name):
                yield from _cells(document, paired)
            elif error:
                yield from _lost_cells(scores.schema, document, table, error)


def _values(schema: Schema, document: DocumentScore) -> Iterator[ScoredValue]:
    answers = document.answers
    for field in (*schema.fields, *document.extra_fields.values()):
        verdict = document.verdicts.get(field.name)
        if verdict and verdict.outcome in COUNTED:
            label, answer = document.truth.fields.get(field.name), answers.get(field.name, NO_ANSWER)
            error = case_in(schema, document, field.name).why if verdict.outcome == "error" else None
            yield ScoredValue(document, field, label, answer, verdict, error)


def _cells(document: DocumentScore, compared: Compared) -> Iterator[ScoredValue]:
    table = compared.table
    columns = {column.name: column for column in table.columns}
    true_rows = len(document.truth.tables[table.name].rows)
    extra_rows: dict[int | None, int] = {}
    for pair in compared.pairs:
        row = pair.true_number or extra_rows.setdefault(pair.read_number, true_rows + len(extra_rows) + 1)
        for name, cell in pair.cells.items():
            verdict = Verdict(LOOKS.get(cell.verdict, "undecided"), cell.exact, loose=cell.loose)
            yield ScoredValue(
                document, columns[name], cell.label, cell.answer, verdict, None, table.name, row, pair.read_number
            )


def _lost_cells(schema: Schema, document: DocumentScore, table: TableDef, error: Case) -> Iterator[ScoredValue]:
    """Yields the true cells of a table that could not be compared."""
    label = document.truth.in_its_class(schema).tables.get(table.name)
    if label is None or not label.checked:
        return
    for number, row in enumerate(label.rows, 1):
        for column in table.columns:
            if (cell := row.cells.get(column.name)) and cell.value is not None:
                yield ScoredValue(document, column, cell, NO_ANSWER, Verdict("error"), error.why, table.name, number)

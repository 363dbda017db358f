"""The scored values and cells that a reader gave. Listing them takes its answers, and no label."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import NamedTuple

from evaluation.scoring.cases import CHANGED, Case
from evaluation.scoring.field_cases import case_in
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.precision import GIVEN
from evaluation.scoring.table_cases import Compared, compared_tables
from evaluation.scoring.tables import LOOKS
from projects.pairing.row_pairing import rows_given
from schema.fields import Schema, Term
from schema.values.verdicts import NO_ANSWER, Outcome


class GivenValue(NamedTuple):
    title: str
    is_cell: bool
    outcome: Outcome
    confidence: float | None
    case: Callable[[], Case]


def given_values(schema: Schema, document: DocumentScore) -> Iterator[GivenValue]:
    """Yields one document's values, and then its cells."""
    answers = document.answers
    for field in (*schema.fields, *document.extra_fields.values()):
        verdict = document.verdicts.get(field.name)
        if verdict and verdict.outcome in GIVEN:
            confidence = answers.get(field.name, NO_ANSWER).confidence
            case = partial(case_in, schema, document, field.name)
            yield GivenValue(Term(field, "").title, False, verdict.outcome, confidence, case)
    yield from _given_cells(document)


def _given_cells(document: DocumentScore) -> Iterator[GivenValue]:
    scored = [each for each in document.tables if each.state == "scored"]
    if not scored or document.inputs.reading is None:
        return
    given, _ = rows_given(document.schema, document.inputs.reading)
    compared = cache(partial(compared_tables, document))
    for verdicts in scored:
        table = verdicts.table
        titles = {column.name: Term(column, table.name).title for column in table.columns}
        rows = dict(enumerate(given.get(table.name, ()), 1))
        for at, pair in enumerate(verdicts.pairs()):
            for column, verdict in pair.cells.items():
                if (outcome := LOOKS.get(verdict)) in GIVEN:
                    confidence = rows.get(pair.read_number or 0, {}).get(column, NO_ANSWER).confidence
                    case = partial(_cell_case, compared, table.name, at, column)
                    yield GivenValue(titles[column], True, outcome, confidence, case)


def _cell_case(compared: Callable[[], list[Compared]], table: str, at: int, column: str) -> Case:
    for each in compared():
        if each.table.name == table and at < len(each.pairs) and column in each.pairs[at].cells:
            return each.cell_case(each.pairs[at], column)
    return CHANGED

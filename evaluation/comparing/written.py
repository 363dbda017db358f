"""A document's true values and a reader's, with nothing around them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from evaluation.scoring.outcomes import DocumentScore
from projects.pairing.row_pairing import rows_given
from schema.answers import Reading

Values = Mapping[str, str | None]


class Written(NamedTuple):
    """Under the schema's names."""

    fields: Values
    tables: Mapping[str, Sequence[Values]]

    def row(self, table: str, number: int | None) -> Values:
        """Returns the row with this number, from 1. It is empty if there is none."""
        rows = self.tables.get(table, ())
        return rows[number - 1] if number and number <= len(rows) else {}


def true_values(document: DocumentScore) -> Written:
    truth = document.truth
    tables = {
        name: [{column: cell.value for column, cell in row.cells.items()} for row in table.rows]
        for name, table in truth.tables.items()
    }
    return Written({name: label.value for name, label in truth.fields.items()}, tables)


def read_values(document: DocumentScore) -> Written:
    given, _ = rows_given(document.schema, document.inputs.reading or Reading())
    tables = {
        name: [{column: cell.value for column, cell in row.items()} for row in rows] for name, rows in given.items()
    }
    return Written({name: answer.value for name, answer in document.answers.items()}, tables)

"""What a reader was not asked of a document, because it came into the schema or the document later."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from schema.answers import Reading
from schema.fields import Schema
from schema.labels import Row, Truth

Column = tuple[str, str]
"""A table's name, and its column's."""


class Unasked(NamedTuple):
    names: frozenset[str] = frozenset()
    """Of fields, extra fields and tables."""
    columns: frozenset[Column] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.names or self.columns)

    def __or__(self, other: "Unasked") -> "Unasked":
        return Unasked(self.names | other.names, self.columns | other.columns)

    def columns_of(self, table: str) -> set[str]:
        return {column for own, column in self.columns if own == table}

    def touches(self, table: str) -> bool:
        """Returns whether the table, or any column of it, was not asked."""
        return table in self.names or bool(self.columns_of(table))

    def in_class(self, schema: Schema, reading: Reading | None) -> "Unasked":
        """Adds what the reading lacks because the document was read as another class than the schema's."""
        if reading is None or reading.error is not None or not reading.asked:
            return self
        return self.with_rest_of(schema, reading.asked).unanswered_in(reading)

    def with_rest_of(self, schema: Schema, asked: Collection[str]) -> "Unasked":
        """Adds what a document's class has now, beyond what `Reading.asked` has of the one that it was read as."""
        rest = set(schema.names).difference(asked, [schema.class_field])
        return self._replace(names=self.names | rest) if rest else self

    def unanswered_in(self, reading: Reading) -> "Unasked":
        """Returns it without what the reading answers all the same, whatever its letter case."""
        given = _folded([*reading.fields, *reading.tables])
        columns = {
            name.strip().casefold(): _folded(column for row in rows for column in row)
            for name, rows in reading.tables.items()
        }
        return Unasked(
            frozenset(name for name in self.names if name.casefold() not in given),
            frozenset(
                (table, column)
                for table, column in self.columns
                if column.casefold() not in columns.get(table.casefold(), ())
            ),
        )

    def left_out_of(self, truth: Truth) -> Truth:
        """Returns the truth as if nobody had labelled what was not asked. It is for measuring, never for saving."""
        if not self:
            return truth
        tables = {
            name: table.but(rows=tuple(without_columns(row, self.columns_of(name)) for row in table.rows))
            for name, table in truth.tables.items()
        }
        return truth.changed({**tables, **dict.fromkeys(self.names)})


ALL_ASKED = Unasked()


def without_columns(row: Row, columns: set[str]) -> Row:
    """Returns the row with these columns unlabelled."""
    cells = {name: cell for name, cell in row.cells.items() if name not in columns}
    return row.but(cells=cells).with_unlabelled((*row.unlabelled, *columns))


def _folded(names: Iterable[str]) -> set[str]:
    return {name.strip().casefold() for name in names}

"""When each field, table and column came into the schema, and so what a run's readings were not asked."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from projects.store.database.connections import Database
from schema.answers import Reading
from schema.values.unasked import ALL_ASKED, Unasked

_ADDITIONS = """
SELECT name, column_name, schema_id FROM additions JOIN fields ON fields.id = field_id WHERE role != 'removed'
"""
# For each of a document's extra fields, those that a field has adopted included:
# whether the reading came before the first label.
_EXTRA_FIELDS = """
SELECT name, role, (SELECT min(at) FROM history WHERE document_id = :document AND field_id = fields.id) > coalesce(
    (SELECT max(json_extract(body, '$.started')) FROM requests WHERE run_id = :run AND document_id = :document
        AND coalesce(json_extract(body, '$.repeat'), 1) = :repeat AND json_extract(body, '$.sweep') IS NULL),
    (SELECT started FROM runs WHERE id = :run))
FROM labels JOIN fields ON fields.id = field_id
WHERE document_id = :document AND json_extract(body, '$.test') NOT NULL
"""


class Addition(NamedTuple):
    name: str
    column: str
    """Empty for the field or table itself."""
    schema_id: int
    """Of the first schema that had it."""


class Additions:
    """The fields, tables and columns that came after the project's first schema."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Addition]:
        return [Addition(*row) for row in self._database.execute(_ADDITIONS)]

    def record(self, additions: Iterable[Addition]) -> None:
        for each in additions:
            self._database.execute(
                "INSERT OR REPLACE INTO additions SELECT id, :column, :schema_id FROM fields"
                " WHERE name = :name AND role != 'removed'",
                each._asdict(),
            )

    def rename_columns(self, table: str, kept: Mapping[str, str]) -> None:
        """Follows a change to a table's columns. `kept` has the new name of each column that stays."""
        own = [each for each in self.all() if each.name == table and each.column]
        self._database.execute(
            "DELETE FROM additions WHERE column_name != '' AND field_id IN (SELECT id FROM fields WHERE name = ?)",
            [table],
        )
        self.record(each._replace(column=kept[each.column]) for each in own if each.column in kept)


class Asked:
    """What one repeat of one run was not asked, under the schema as it is when this is made."""

    def __init__(self, database: Database, run_id: int, repeat: int, additions: list[Addition] | None = None) -> None:
        """`additions` stand in for the project's, as for a frozen version with other names."""
        self._database = database
        self._round = {"run": run_id, "repeat": repeat}
        self._additions = Additions(database).all() if additions is None else additions
        self._later: dict[int, Unasked] = {}

    def after(self, schema_id: int | None) -> Unasked:
        """Returns what came after the schema by which a document was read."""
        if schema_id is None:
            return ALL_ASKED
        if schema_id not in self._later:
            later = [each for each in self._additions if each.schema_id > schema_id]
            names = frozenset(each.name for each in later if not each.column)
            columns = frozenset((each.name, each.column) for each in later if each.column)
            self._later[schema_id] = Unasked(names, columns)
        return self._later[schema_id]

    def with_extra_fields(self, document_id: int, later: Unasked) -> Unasked:
        """Adds the document's newer extra fields, and takes out the fields that it was asked while they were extra."""
        names = set(later.names)
        for name, role, is_newer in self._database.execute(_EXTRA_FIELDS, {**self._round, "document": document_id}):
            if not is_newer:
                names.discard(name)
            elif role == "test":
                names.add(name)
        return later._replace(names=frozenset(names))

    def of(self, document_id: int, reading: Reading | None) -> Unasked:
        """Returns what the document's reading was not asked, and doesn't answer all the same.

        An error stands for all.
        """
        if reading is None or reading.error is not None:
            return ALL_ASKED
        query = "SELECT schema_id FROM readings WHERE run_id = ? AND repeat = ? AND sweep = 0 AND document_id = ?"
        schema_id = self._database.value(query, [self._round["run"], self._round["repeat"], document_id])
        return self.with_extra_fields(document_id, self.after(schema_id)).unanswered_in(reading)

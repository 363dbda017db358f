"""What a frozen test set needs of a project. Removed documents count here, since a set may still hold them."""

from typing import NamedTuple

from projects.store.database.connections import Database
from projects.store.runs import reading_of
from schema.answers import Reading
from schema.runs import Round

_FINISHED = """
SELECT body, transcript, schema_id FROM readings
WHERE run_id = ? AND repeat = ? AND sweep = ? AND document_id = ? AND body NOT NULL
"""
_LAST_ASKED = """
SELECT max(json_extract(body, '$.started')) FROM requests WHERE run_id = ? AND document_id = ?
    AND coalesce(json_extract(body, '$.repeat'), 1) = ? AND json_extract(body, '$.sweep') IS NULL
"""


class StoredFile(NamedTuple):
    document_id: int
    password: str | None


class FinishedReading(NamedTuple):
    reading: Reading
    schema_id: int | None
    """Of the schema that it was asked by."""


def stored_files(database: Database) -> dict[str, StoredFile]:
    """Returns every document that the project ever had, by its hash."""
    rows = database.execute("SELECT hash, id, password FROM documents")
    return {digest: StoredFile(key, password) for digest, key, password in rows}


def finished_reading(database: Database, run_id: int, round: Round, document_id: int) -> FinishedReading | None:
    row = database.execute(_FINISHED, [run_id, *round, document_id]).fetchone()
    if row is None:
        return None
    body, transcript, schema_id = row
    return FinishedReading(reading_of(body, transcript), schema_id)


def first_labelled(database: Database, document_id: int, name: str) -> str | None:
    """Returns the time at which the document first got a label of this name."""
    query = "SELECT min(at) FROM history JOIN fields ON fields.id = field_id WHERE document_id = ? AND name = ?"
    return database.value(query, [document_id, name])


def last_asked(database: Database, run_id: int, repeat: int, document_id: int) -> str | None:
    """Returns the time at which this repeat's last request for the document started."""
    return database.value(_LAST_ASKED, [run_id, document_id, repeat])

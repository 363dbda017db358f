"""What a frozen test set needs of a project. Removed documents count here, since a set may still hold them."""

import json
from collections.abc import Collection
from typing import NamedTuple

from projects.store.database.connections import Database
from projects.store.runs import reading_of
from schema.answers import Reading
from schema.runs import Round

_FINISHED = """
SELECT document_id, body, transcript, schema_id FROM readings
WHERE run_id = ? AND repeat = ? AND sweep = ? AND body NOT NULL AND document_id IN (SELECT value FROM json_each(?))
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


def finished_readings(
    database: Database, run_id: int, round: Round, ids: Collection[int]
) -> dict[int, FinishedReading]:
    rows = database.execute(_FINISHED, [run_id, *round, json.dumps(list(ids))])
    return {key: FinishedReading(reading_of(body, transcript), schema_id) for key, body, transcript, schema_id in rows}


def first_labelled(database: Database, document_id: int, name: str) -> str | None:
    """Returns the time at which the document first got a label of this name."""
    query = "SELECT min(at) FROM history JOIN fields ON fields.id = field_id WHERE document_id = ? AND name = ?"
    return database.value(query, [document_id, name])


def last_asked(database: Database, run_id: int, repeat: int, document_id: int) -> str | None:
    """Returns the time at which this repeat's last request for the document started."""
    return database.value(_LAST_ASKED, [run_id, document_id, repeat])

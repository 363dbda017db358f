"""Hashes of what is stored, which tell whether it has changed without parsing it."""

from hashlib import sha256
from itertools import chain

from projects.store.database.connections import Database

_LABELS = """
SELECT CAST(name || ' ' || role || body AS BLOB) FROM labels JOIN fields ON fields.id = field_id WHERE document_id = :id
UNION ALL SELECT CAST(field_id || position || body AS BLOB) FROM table_rows WHERE document_id = :id
UNION ALL SELECT CAST(uid AS BLOB) FROM history WHERE id = (SELECT max(id) FROM history WHERE document_id = :id)
"""
_READ = """
SELECT CAST(run_id || ' ' || document_id || body AS BLOB) FROM readings
WHERE repeat = 1 AND sweep = 0 AND body NOT NULL
"""
_OF_DOCUMENT = f"{_READ} AND run_id IN (SELECT id FROM runs) AND document_id = ? ORDER BY run_id"
_FIRST_OF_RUN = f"""{_READ} AND run_id = ?
AND document_id NOT IN (SELECT id FROM documents WHERE status = 'removed') ORDER BY document_id LIMIT ?"""


def labels_digest(database: Database, document_id: int) -> bytes:
    """Returns a hash of a document's labels and the end of their history. It is empty if there never were any."""
    return _digest(database, _LABELS, {"id": document_id})


def answers_digest(database: Database, document_id: int) -> bytes:
    """Returns a hash of every run's first reading of a document."""
    return _digest(database, _OF_DOCUMENT, [document_id])


def run_digest(database: Database, run_id: int, most: int) -> bytes:
    """Returns a hash of a run's readings of its first so many documents."""
    return _digest(database, _FIRST_OF_RUN, [run_id, most])


def _digest(database: Database, query: str, parameters: list[int] | dict[str, int]) -> bytes:
    stored = b"".join(chain.from_iterable(database.execute(query, parameters)))
    return stored and sha256(stored).digest()

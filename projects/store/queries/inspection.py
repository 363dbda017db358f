"""Reading all that a database holds without trusting it, for the doctor.

Big tables are streamed, which would keep edits waiting, so the database must be a copy.
"""

from collections.abc import Iterator
from typing import NamedTuple

from projects.store.database import backups
from projects.store.database.connections import Database
from projects.store.set_words import GivenWords
from projects.system.progress import Monitor
from schema.answers import Reading
from schema.fields import Schema
from schema.labels import Entry, Label, Place, Row, TableLabel
from schema.model import Model
from schema.runs import Request, Setup

_LABELS = """
WITH last AS (SELECT document_id, field_id, max(id) AS event FROM history GROUP BY 1, 2),
     pairs AS (SELECT document_id, field_id FROM labels UNION SELECT document_id, field_id FROM last)
SELECT document_id, field_id, documents.name || ' · ' || fields.name, role, labels.checked,
       (SELECT CAST(body AS BLOB) FROM whole_labels
        WHERE document_id = pairs.document_id AND field_id = pairs.field_id),
       (SELECT CAST(after AS BLOB) FROM whole_history WHERE id = event)
FROM pairs LEFT JOIN labels USING (document_id, field_id) LEFT JOIN last USING (document_id, field_id)
JOIN documents ON documents.id = document_id JOIN fields ON fields.id = field_id WHERE role != 'removed'
"""
_RECORDS: tuple[tuple[str, str, type[Model]], ...] = (
    ("schemas", "body", Schema),
    ("setups", "body", Setup),
    ("runs", "setup", Setup),
    ("readings", "body", Reading),
    ("readings", "transcript", Reading),
    ("requests", "body", Request),
    ("set_words", "body", GivenWords),
    ("history_rows", "body", Row),
    ("notes", "place", Place),
)
_ENTRIES = (("history", "before"), ("history", "after"), ("opinions", "entry"), ("opinions", "against"))
_REPORT_EVERY = 500


class DocumentFile(NamedTuple):
    id: int
    name: str
    hash: str
    suffix: str
    is_removed: bool


class InspectedLabel(NamedTuple):
    """A label that is stored, or that the history knows of."""

    document_id: int
    field_id: int
    title: str
    counts_as_checked: bool
    is_stored: bool
    entry: Entry | None
    """None if it isn't stored, or can't be read."""
    is_recorded: bool
    recorded: Entry | None
    """What the history's last row made it. None if that removed it, or can't be read."""

    @property
    def differs_from_history(self) -> bool:
        """Whether it isn't what the history made it. A row of the history that can't be read proves nothing."""
        is_history_damaged = self.is_recorded and self.recorded is None
        return self.entry != self.recorded and not is_history_damaged


def document_files(database: Database) -> list[DocumentFile]:
    rows = database.execute("SELECT id, name, hash, suffix, status = 'removed' FROM documents")
    return [DocumentFile(*row) for row in rows]


def broken_references(database: Database) -> Iterator[str]:
    """Yields a description of each row that refers to one that is gone."""
    for table, row, parent, _ in database.execute("PRAGMA foreign_key_check"):
        yield f"{table} row {row} to {parent}" if row else f"{table} to {parent}"


def unreadable_records(database: Database, monitor: Monitor) -> Iterator[tuple[str, int]]:
    """Yields the table and row of each piece of JSON that doesn't open. Today's labels are left to `labels`."""
    for table, column, model in _RECORDS:
        query = f"SELECT rowid, CAST({column} AS BLOB) FROM {table} WHERE {column} NOT NULL"
        for row, body in database.connection.execute(query):
            _report(monitor, table, row)
            try:
                model.model_validate_json(body)
            except ValueError:
                yield table, row
    for table, column in _ENTRIES:
        # A removed field no longer says whether it was a table, and nothing reads its rows.
        for row, role, body in database.connection.execute(
            f"SELECT {table}.id, role, CAST({column} AS BLOB) FROM {table} JOIN fields ON fields.id = field_id"
            f" WHERE {column} NOT NULL AND role != 'removed'"
        ):
            _report(monitor, table, row)
            if _parsed(role, body) is None:
                yield table, row


def _report(monitor: Monitor, table: str, row: int) -> None:
    if row % _REPORT_EVERY == 0:
        monitor.report(0, 0, f"Checking {table}")


def label_count(database: Database) -> int:
    """Counts the labels of the documents that have not been removed."""
    return database.value(backups.COUNTS["labels"])


def labels(database: Database, monitor: Monitor) -> Iterator[InspectedLabel]:
    """Yields each label beside the last row of its history."""
    total = database.value("SELECT count(*) FROM labels")
    rows = database.connection.execute(_LABELS)
    for done, (document_id, field_id, title, role, checked, body, last) in enumerate(rows):
        if done % _REPORT_EVERY == 0:
            monitor.report(min(done, total), total, "Checking labels")
        entry = _parsed(role, body)
        recorded = entry if body == last else _parsed(role, last)
        yield InspectedLabel(document_id, field_id, title, checked, body is not None, entry, last is not None, recorded)


def _parsed(role: str, body: bytes | None) -> Entry | None:
    model = TableLabel if role == "table" else Label
    try:
        return model.model_validate_json(body or b"")
    except ValueError:
        return None

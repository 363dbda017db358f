"""Tables' rows, stored one by one so that an edit writes only those that it changes.

What `labels` and `history` hold of a table is its head: all but the rows. `table_rows` has today's rows. `history_rows`
has each row that there ever was, with the steps of the history between which it stood.
"""

import sqlite3
import threading
from bisect import bisect_left
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple
from weakref import WeakValueDictionary

from projects.store import positions, summaries
from projects.store.database.connections import Database
from schema.labels import Entry, Row, TableLabel
from schema.values.splices import SerialisedRows

Connection = Database | sqlite3.Connection
Key = tuple[int, int]
"""A document's id and a table's."""
Span = tuple[int, int | None, str, bytes]
"""A row of `history_rows`: since, until, position and text."""

_OF_KEY = "document_id = ? AND field_id = ?"
_STANDING = {"table_rows": _OF_KEY, "history_rows": f"{_OF_KEY} AND until IS NULL"}
_KEPT_VERSIONS = 8
_PUT = f"""
INSERT INTO table_rows VALUES (
    (SELECT coalesce(max(id), :document << {summaries.ROW_BITS}) + 1 FROM table_rows
     WHERE id > :document << {summaries.ROW_BITS} AND id < (:document + 1) << {summaries.ROW_BITS}),
    :document, :field, :position, CAST(:body AS TEXT))
ON CONFLICT (document_id, field_id, position) DO UPDATE SET body = excluded.body RETURNING id
"""


class StoredTable(NamedTuple):
    positions: Sequence[str] = ()
    written: SerialisedRows = SerialisedRows()
    """It has no rows, only their texts, until somebody has asked for them."""
    is_read: bool = False
    """Whether those rows came from their texts, and not from whoever saved them."""
    event: object = None
    """The table's last one when this version stood."""


def steps(event_id: int) -> tuple[int, int]:
    """Returns the steps of an event's `before` and `after`.

    Both are recorded, since a merged event need not follow from the last.
    """
    return 2 * event_id, 2 * event_id + 1


def head(entry: Entry) -> str:
    """Returns an entry's JSON, without a table's rows."""
    return (entry.but(rows=()) if isinstance(entry, TableLabel) else entry).to_json()


def rows_of(entry: Entry | None) -> tuple[Row, ...]:
    return entry.rows if isinstance(entry, TableLabel) else ()


class TableRows:
    """Reads and writes tables' rows.

    A row is one object for as long as anybody holds it, which makes comparing two versions quick.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._parsed: WeakValueDictionary[bytes, Row] = WeakValueDictionary()
        self._kept: OrderedDict[tuple[str, Key], StoredTable] = OrderedDict()
        """The versions last used."""
        self._lock = threading.Lock()

    def fetch(self, key: Key) -> StoredTable:
        """Gets today's texts. It belongs in a snapshot, and `read` after that, since saves wait for a snapshot."""
        return self._standing("table_rows", key)

    def read(self, key: Key, version: StoredTable) -> tuple[Row, ...]:
        if not version.is_read:
            texts = version.written.texts
            version = version._replace(written=SerialisedRows(tuple(map(self._row, texts)), texts), is_read=True)
            self._keep("table_rows", key, version)
        return tuple(version.written.rows)

    @contextmanager
    def putting(self, key: Key, rows: Sequence[Row]) -> Iterator[None]:
        """Makes these today's rows. The block adds the event that says so."""
        old = self._standing("table_rows", key)
        written = old.written.followed_by(rows)
        change = positions.change(old.positions, old.written.texts, written.texts)
        for _, at in change.come:
            if Row.model_validate_json(written.texts[at]) == rows[at]:  # what is stored must open again
                self._parsed[written.texts[at]] = rows[at]
        self._database.before_commit(summaries.index_rows, put(self._database, key, change, written.texts))
        yield
        self._keep("table_rows", key, StoredTable(change.positions, written, event=self._last_event(key)))

    def put_back(self, key: Key, rows: Sequence[Row]) -> None:
        """Replaces rows that are damaged."""
        self._database.execute(f"DELETE FROM search WHERE rowid IN (SELECT id FROM table_rows WHERE {_OF_KEY})", key)
        self._database.execute(f"DELETE FROM table_rows WHERE {_OF_KEY}", key)
        texts = SerialisedRows().followed_by(rows).texts
        summaries.index_rows(self._database, put(self._database, key, positions.change((), (), texts), texts))
        self._kept.pop(("table_rows", key), None)

    def last_recorded(self, key: Key) -> StoredTable:
        return self._standing("history_rows", key)

    def record(self, key: Key, last: StoredTable, event_id: int, before: Entry | None, after: Entry | None) -> None:
        """Adds an event's rows to the history. `last` is what `last_recorded` gave before the event was added."""
        for step, entry in zip(steps(event_id), (before, after), strict=True):
            if rows_of(entry) is not last.written.rows or not last.written.rows:
                last = record(self._database, key, step, last, last.written.followed_by(rows_of(entry)))
        self._keep("history_rows", key, last._replace(event=self._last_event(key)))

    def fetch_history(self, key: Key) -> list[Span]:
        query = f"SELECT since, until, position, CAST(body AS BLOB) FROM history_rows WHERE {_OF_KEY}"
        return self._database.execute(query, key).fetchall()

    def replay(self, spans: list[Span]) -> "Replay":
        changes: list[tuple[int, str, Row | None]] = []
        for since, until, position, text in spans:
            changes.append((since, position, self._row(text)))
            if until is not None:
                changes.append((until, position, None))
        return Replay(changes)

    def _row(self, text: bytes) -> Row:
        row = self._parsed.get(text)
        if row is None:
            row = self._parsed[text] = Row.model_validate_json(text)
        return row

    def _standing(self, table: str, key: Key) -> StoredTable:
        event = self._last_event(key)
        version = self._kept.get((table, key), StoredTable())
        if event is not None and event == version.event:
            return version
        query = f"SELECT position, CAST(body AS BLOB) FROM {table} WHERE {_STANDING[table]} ORDER BY position"
        found = self._database.execute(query, key).fetchall()
        return StoredTable(
            [position for position, _ in found], SerialisedRows((), [text for _, text in found]), event=event
        )

    def _last_event(self, key: Key) -> object:
        """Returns the id of the table's last event, with the uid that tells it from another after a rollback."""
        query = f"SELECT id, uid FROM history WHERE {_OF_KEY} ORDER BY id DESC LIMIT 1"
        return self._database.execute(query, key).fetchone()

    def _keep(self, table: str, key: Key, version: StoredTable) -> None:
        with self._lock:
            self._kept[table, key] = version
            self._kept.move_to_end((table, key))
            if len(self._kept) > _KEPT_VERSIONS:
                self._kept.popitem(last=False)


class Replay:
    """One table's rows, step by step through its history. The versions share their rows."""

    def __init__(self, changes: list[tuple[int, str, Row | None]]) -> None:
        self._to_come = sorted(changes, key=lambda change: (change[0], change[2] is not None), reverse=True)
        self._positions: list[str] = []
        self._rows: list[Row] = []
        self._version: tuple[Row, ...] = ()

    def rows_at(self, step: int) -> tuple[Row, ...]:
        """Returns the rows at this step, which must not be earlier than the last one asked for."""
        waiting = len(self._to_come)
        while self._to_come and self._to_come[-1][0] <= step:
            _, position, row = self._to_come.pop()
            at = bisect_left(self._positions, position)
            if row is not None:
                self._positions.insert(at, position)
                self._rows.insert(at, row)
            elif self._positions[at : at + 1] == [position]:
                del self._positions[at], self._rows[at]
            else:
                raise ValueError("a table's history removes a row that it doesn't have")
        if len(self._to_come) < waiting:
            self._version = tuple(self._rows)
        return self._version


def put(connection: Connection, key: Key, change: positions.PositionChange, texts: Sequence[bytes]) -> list[int]:
    """Makes a change to today's rows, and returns the ids of those whose search texts are now due."""
    for position in set(change.gone) - {position for position, _ in change.come}:
        delete = f"DELETE FROM table_rows WHERE {_OF_KEY} AND position = ? RETURNING id"
        connection.execute("DELETE FROM search WHERE rowid = ?", *connection.execute(delete, [*key, position]))
    ids = []
    for position, at in change.come:
        row = {"document": key[0], "field": key[1], "position": position, "body": texts[at]}
        ids += [row_id for (row_id,) in connection.execute(_PUT, row)]
    return ids


def record(connection: Connection, key: Key, step: int, last: StoredTable, written: SerialisedRows) -> StoredTable:
    """Records in the history that the table has these rows from this step on."""
    change = positions.change(last.positions, last.written.texts, written.texts)
    for position in change.gone:
        end = f"UPDATE history_rows SET until = ? WHERE {_STANDING['history_rows']} AND position = ?"
        connection.execute(end, [step, *key, position])
    for position, at in change.come:
        begin = "INSERT INTO history_rows VALUES (?, ?, ?, ?, NULL, CAST(? AS TEXT))"
        connection.execute(begin, [*key, position, step, written.texts[at]])
    return StoredTable(change.positions, written)

"""Taking apart the tables of formats 1 to 4, which stored each version whole."""

import sqlite3
from itertools import groupby

from projects.store import positions, summaries, table_rows
from projects.store.table_rows import Key, StoredTable
from schema.values.splices import SerialisedRows

_GUARD = "history_keeps_values"
# A removed field no longer says whether it was a table.
_OF_TABLES = "field_id IN (SELECT id FROM fields WHERE role IN ('table', 'removed'))"
_HAS_ROWS = "CASE WHEN json_valid({0}) THEN json_type({0}, '$.rows') = 'array' END"


def part_tables(connection: sqlite3.Connection) -> None:
    """Moves the tables' rows to their own SQL tables.

    It belongs in the upgrade's transaction, after all that reads whole tables. What is damaged stays as it is.
    """
    labels = connection.execute(f"SELECT rowid, document_id, field_id FROM labels WHERE {_OF_TABLES}").fetchall()
    for rowid, document_id, field_id in labels:
        if texts := _take_rows(connection, "labels", "body", rowid):
            ids = table_rows.put(connection, (document_id, field_id), positions.change((), (), texts), texts)
            summaries.index_rows(connection, ids)
    (guard,) = connection.execute("SELECT sql FROM sqlite_master WHERE name = ?", [_GUARD]).fetchone() or ("",)
    connection.execute(f"DROP TRIGGER IF EXISTS {_GUARD}")
    events = connection.execute(f"SELECT document_id, field_id, id FROM history WHERE {_OF_TABLES} ORDER BY 1, 2, 3")
    for key, group in groupby(events.fetchall(), key=lambda event: event[:2]):
        _part_history(connection, key, [event[2] for event in group])
    connection.execute(guard)
    summaries.refresh(connection)


def _part_history(connection: sqlite3.Connection, key: Key, event_ids: list[int]) -> None:
    last = StoredTable()
    for event_id in event_ids:
        for step, column in zip(table_rows.steps(event_id), ("before", "after"), strict=True):
            texts = _take_rows(connection, "history", column, event_id)
            last = table_rows.record(connection, key, step, last, SerialisedRows((), texts))


def _take_rows(connection: sqlite3.Connection, table: str, column: str, rowid: int) -> list[bytes]:
    """Returns the texts of a stored table's rows, and leaves only its head in its place."""
    has_rows = _HAS_ROWS.format(column)
    rows = connection.execute(
        f"SELECT CAST(CASE row.type WHEN 'object' THEN row.value ELSE 'null' END AS BLOB)"
        f" FROM {table}, json_each(CASE WHEN {has_rows} THEN {column} END, '$.rows') AS row"
        f" WHERE {table}.rowid = ? ORDER BY row.key",
        [rowid],
    )
    if texts := [text for (text,) in rows]:
        connection.execute(f"UPDATE {table} SET {column} = json_remove({column}, '$.rows') WHERE rowid = ?", [rowid])
    return texts

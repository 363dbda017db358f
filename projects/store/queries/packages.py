"""What splitting, sending and merging work packages need of a database."""

import json
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from projects.store import summaries
from projects.store.database import files, setting_keys
from projects.store.database.connections import Database
from projects.store.labels import CHANGE_COLUMNS, Labels
from projects.store.opinions import IS_DRAFT

_AMONG_IDS = "IN (SELECT value FROM json_each(?))"


def copy_documents(source: Database, target: Database, ids: Sequence[int], *, with_labels: bool) -> None:
    """Fills a new package with the schema and these documents. It belongs in a transaction of both.

    Rows are copied as they are: fields keep their ids and history rows their uids, which is what merging goes by.
    """
    listed = json.dumps(ids)

    def copy(table: str, condition: str, *parameters: str, without: str = "") -> None:
        names = source.column("SELECT name FROM pragma_table_info(?)", [table])
        columns = ", ".join("NULL" if name == without else name for name in names)
        for row in source.execute(f"SELECT {columns} FROM {table} WHERE {condition}", parameters):
            target.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    target.execute("DELETE FROM field_classes")
    target.execute("DELETE FROM fields")
    target.execute("DELETE FROM schemas")
    copy("fields", "true")
    copy("schemas", "id = (SELECT max(id) FROM schemas)")
    copy("documents", f"id {_AMONG_IDS}", listed, without="password")
    for table in ("tags", "set_words"):
        copy(table, f"document_id {_AMONG_IDS}", listed)
    if with_labels:
        for table in ("labels", "table_rows", "history", "history_rows"):
            copy(table, f"document_id {_AMONG_IDS}", listed)
        copy("opinions", f"document_id {_AMONG_IDS} AND NOT {IS_DRAFT}", listed)
    Labels(target).recount()  # one check is all that a person can give there
    summaries.refresh(target)
    summaries.index_rows(target, target.column("SELECT id FROM table_rows"))


def remove_private(database: Database) -> None:
    """Takes passwords, paths and all evaluation out of the copy of a package that is about to be sent."""
    with database.transaction():
        database.execute("UPDATE documents SET password = NULL")
        for table in ("origins", "runs", "setups", "prompts"):
            database.execute(f"DELETE FROM {table}")
        for pattern in setting_keys.PRIVATE_PATTERNS:
            database.execute("DELETE FROM settings WHERE key LIKE ?", [pattern])
    database.execute("VACUUM")  # or what was deleted would stay in the file's free pages


def tables_that_are_views(path: Path, sound: Database) -> list[str]:
    """Returns the tables of the sound database that are views in the file at this path."""
    tables = sound.column("SELECT lower(name) FROM sqlite_master WHERE type = 'table'")
    with closing(files.connect(path, "mode=rw")) as connection:
        views = connection.execute("SELECT lower(name) FROM sqlite_master WHERE type = 'view'")
        return [name for (name,) in views if name in tables]


def passes_quick_check(database: Database) -> bool:
    return database.value("PRAGMA quick_check(1)") == "ok"


def events_after(database: Database, last_event: int) -> dict[str, int]:
    """Returns the id of each later row of the history, by its uid."""
    return dict(database.execute("SELECT uid, id FROM history WHERE id > ?", [last_event]))


def event_uids(database: Database, document_hash: str) -> set[str]:
    """Returns the uids of a document's whole history, even if it or some of its fields were removed."""
    query = "SELECT uid FROM history JOIN documents ON documents.id = document_id WHERE hash = ?"
    return set(database.column(query, [document_hash]))


def column_changes(database: Database, table_id: int, since: int | str) -> list[tuple[int, str]]:
    """Returns the document and uid of each change to a table's columns: after a row of the history, or since a time."""
    condition = "id > ?" if isinstance(since, int) else "at >= ?"
    query = f"SELECT document_id, uid FROM history WHERE field_id = ? AND action = ? AND {condition} ORDER BY id"
    return database.execute(query, [table_id, CHANGE_COLUMNS, since]).fetchall()

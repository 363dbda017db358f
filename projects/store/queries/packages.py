"""What splitting, sending and merging work packages need of a database."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from projects.store import summaries
from projects.store.database import files, setting_keys
from projects.store.database.connections import BLOCK, Database
from projects.store.labels import CHANGE_COLUMNS
from projects.store.opinions import IS_DRAFT

_AMONG_IDS = "IN (SELECT value FROM json_each(?))"
_OF_DOCUMENT = "JOIN fields ON fields.id = field_id WHERE document_id = documents.id AND (role != 'removed' OR :all)"
_INVENTORIES = f"""
SELECT hash,
       (SELECT json_group_array(uid) FROM history {_OF_DOCUMENT}),
       (SELECT json_group_object(uid, iif(settled_at IS NULL, NULL, json_array(settled_by, settled_at)))
        FROM opinions {_OF_DOCUMENT} AND NOT {IS_DRAFT}),
       (SELECT json_group_object(uid, json_array(text = '', resolved_by, resolved_at))
        FROM notes WHERE document_id = documents.id),
       suffix,
       EXISTS (SELECT 1 FROM set_words WHERE document_id = documents.id),
       (SELECT value FROM settings WHERE key = '{setting_keys.DETAIL_LOG_PREFIX}' || documents.id),
       (SELECT json_remove(value, '$.outcomes', '$.tables') FROM settings
        WHERE key = '{setting_keys.MERGED_DOCUMENT_PREFIX}' || documents.id)
FROM documents WHERE hash IN (SELECT value FROM json_each(:hashes))
"""


class Inventory(NamedTuple):
    """What a database has on one document, as far as that can be said without reading a label."""

    events: set[str]
    """The uids of its history."""
    settlements: dict[str, object]
    """Who settled each opinion and when, or None, by its uid."""
    notes: dict[str, list[object]]
    """Whether each note is erased, and who resolved it and when, by its uid."""
    suffix: str
    has_words: bool
    detail_log: str | None
    merge_record: str | None
    """Without its part on labels."""


def copy_documents(source: Database, target: Database, ids: Sequence[int], *, with_labels: bool) -> None:
    """Fills a new package with the schema and these documents. It belongs in a transaction of the source.

    Rows are copied as they are: fields keep their ids and history rows their uids, which is what merging goes by.
    """

    def copy(table: str, condition: str, *parameters: str, without: str = "") -> None:
        names = source.column("SELECT name FROM pragma_table_info(?)", [table])
        columns = ", ".join("NULL" if name == without else name for name in names)
        rows = source.execute(f"SELECT {columns} FROM {table} WHERE {condition}", parameters)
        target.connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(names))})", rows)

    with target.transaction():
        for table in ("field_classes", "fields", "schemas"):
            target.execute(f"DELETE FROM {table}")
        copy("fields", "true")
        copy("guidelines", "true")
        copy("schemas", "id = (SELECT max(id) FROM schemas)")
    for start in range(0, len(ids), BLOCK):
        listed = json.dumps(ids[start : start + BLOCK])
        with target.transaction():  # which holds all that it writes in memory
            copy("documents", f"id {_AMONG_IDS}", listed, without="password")
            for table in ("tags", "set_words"):
                copy(table, f"document_id {_AMONG_IDS}", listed)
            if with_labels:
                for table in ("labels", "table_rows", "history", "history_rows", "notes"):
                    copy(table, f"document_id {_AMONG_IDS}", listed)
                copy("opinions", f"document_id {_AMONG_IDS} AND NOT {IS_DRAFT}", listed)
            rows = target.column(f"SELECT id FROM table_rows WHERE document_id {_AMONG_IDS}", [listed])
            summaries.index_rows(target, rows)
    with target.transaction():
        summaries.refresh(target)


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


def has_merged(database: Database) -> bool:
    return bool(database.value("SELECT 1 FROM settings WHERE key GLOB ? LIMIT 1", [setting_keys.merged_package("*")]))


def passes_quick_check(database: Database) -> bool:
    return database.value("PRAGMA quick_check(1)") == "ok"


def events_after(database: Database, last_event: int) -> dict[str, int]:
    """Returns the id of each later row of the history, by its uid."""
    return dict(database.execute("SELECT uid, id FROM history WHERE id > ?", [last_event]))


def extent_after(database: Database, last_event: int) -> tuple[int, str]:
    """Returns how many later rows of the history a merge can take, and the latest of their times."""
    query = """
        SELECT count(*), max(at) FROM history JOIN documents ON documents.id = document_id
        JOIN fields ON fields.id = field_id WHERE history.id > ? AND status != 'removed' AND role != 'removed'"""
    return database.execute(query, [last_event]).fetchone()


def inventories(database: Database, hashes: Sequence[str], *, of_removed_fields: bool) -> Iterator[Inventory | None]:
    """Yields each of these documents' inventory, even if it was removed, or None if the database never had it."""
    for start in range(0, len(hashes), BLOCK):
        block = hashes[start : start + BLOCK]
        rows = database.execute(_INVENTORIES, {"hashes": json.dumps(block), "all": of_removed_fields})
        found = {
            digest: Inventory(set(json.loads(events)), json.loads(settlements), json.loads(notes), *rest)
            for digest, events, settlements, notes, *rest in rows
        }
        yield from map(found.get, block)


def event_uids(database: Database, document_hash: str) -> set[str]:
    """Returns the uids of a document's whole history, even if it or some of its fields were removed."""
    query = "SELECT uid FROM history JOIN documents ON documents.id = document_id WHERE hash = ?"
    return set(database.column(query, [document_hash]))


def column_changes(database: Database, table_id: int, since: int | str) -> list[tuple[int, str]]:
    """Returns the document and uid of each change to a table's columns: after a row of the history, or since a time."""
    condition = "id > ?" if isinstance(since, int) else "at >= ?"
    query = f"SELECT document_id, uid FROM history WHERE field_id = ? AND action = ? AND {condition} ORDER BY id"
    return database.execute(query, [table_id, CHANGE_COLUMNS, since]).fetchall()

"""Telling whether a database has grown from a state that was seen, or is an older or a diverged copy.

Each `Database` writes under a random name, and the settings keep the revision of each name's last transaction.
"""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from projects.store.database import files
from projects.store.database.setting_keys import PROJECT_ID, REVISION, SAVED_PREFIX, WRITER

_PROJECT = f"(SELECT value FROM settings WHERE key = '{PROJECT_ID}')"
_REVISION = f"(SELECT value FROM settings WHERE key = '{REVISION}')"
_MARK = f"""
SELECT {_PROJECT}, {_REVISION}, coalesce(max(key), ''), coalesce(max(value), 0)
FROM settings WHERE key = (SELECT '{SAVED_PREFIX}' || value FROM settings WHERE key = '{WRITER}')
"""
_HOLDS = f"SELECT {_PROJECT} = ? AND {_REVISION} >= ? AND coalesce((SELECT value FROM settings WHERE key = ?), 0) >= ?"


class Revision(NamedTuple):
    """One state of one project."""

    project: str
    revision: int
    writer: str
    """The setting of whoever wrote last. Empty if only a Truthdesk that left none has written."""
    saved: int


def mark_of(connection: sqlite3.Connection) -> Revision:
    return Revision(*connection.execute(_MARK).fetchall()[0])


def mark_on_disk(path: Path) -> Revision | None:
    """Returns the file's state, heeding no lock or journal, or None if it can't be read."""
    with suppress(sqlite3.DatabaseError), closing(files.connect(path, "immutable=1")) as connection:
        return mark_of(connection)
    return None


def holds(connection: sqlite3.Connection, mark: Revision) -> bool:
    """Whether the database is in that state, or has grown from it."""
    return bool(connection.execute(_HOLDS, mark).fetchall()[0][0])


def sign(connection: sqlite3.Connection, writer: str) -> None:
    """Raises the revision and notes the writer, once in each transaction."""
    connection.execute("UPDATE settings SET value = value + 1 WHERE key = ?", [REVISION])
    connection.execute("REPLACE INTO settings VALUES (?, ?)", [WRITER, writer])
    connection.execute(
        "REPLACE INTO settings SELECT ?, value FROM settings WHERE key = ?", [SAVED_PREFIX + writer, REVISION]
    )


def supersede(connection: sqlite3.Connection, mark: Revision) -> None:
    """Makes the database count as holding that state.

    It is for a restore, which leaves later states behind on purpose.
    """
    raising = "INSERT INTO settings VALUES (?, ?) ON CONFLICT DO UPDATE SET value = max(value, excluded.value)"
    connection.execute(raising, [REVISION, mark.revision])
    if mark.writer:
        connection.execute(raising, [mark.writer, mark.saved])

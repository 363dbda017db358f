"""The database's side of a restore: marking a backup's copy as restored, and writing it over the live file."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from uuid import uuid4

from projects.store.database import ancestry, backups, connections, faults, files, setting_keys
from projects.store.database.backups import Backup
from projects.store.database.faults import Fault
from projects.store.database.turns import patiently
from projects.system.progress import Monitor


def revision_of(connection: sqlite3.Connection) -> int | None:
    """Returns the database's revision, or None if that can't be read."""
    with suppress(sqlite3.DatabaseError, TypeError):
        return int(files.setting_of(connection, setting_keys.REVISION))
    return None


def mark_restored(folder: Path, staged: Path, seen: int | None) -> None:
    """Marks a backup's copy as coming after every known state of the project.

    So no state from before the restore can be taken for one after it, or for work that a swap lost.
    """
    with closing(files.connect(staged, "mode=rw")) as copy, copy:
        copy.execute("DELETE FROM settings WHERE key = ?", [setting_keys.BACKUP_RECORD])
        copy.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [setting_keys.RESTORED, uuid4().hex])
        copy.execute("UPDATE settings SET value = max(value, ?) WHERE key = ?", [seen or 0, setting_keys.REVISION])
        for mark in filter(None, map(Backup.mark, backups.listed(folder))):
            ancestry.supersede(copy, mark)
        ancestry.sign(copy, uuid4().hex)


def overwrite(path: Path, staged: Path, seen: int | None, monitor: Monitor) -> None:
    """Writes the copy over the database, unless that has changed since the revision `seen`.

    It is one of the database's own transactions, which is safe beside other connections as a rename is not.
    """
    with closing(files.connect(staged, "immutable=1")) as copy, closing(files.connect(path, "mode=rw", 0)) as live:
        # An edit saved after the copy, and before the lock, would be in neither.
        if not _lock(live) or revision_of(live) != seen:
            raise Fault(
                f"Nothing was restored: another window or command is using {path.parent}. "
                "Let that finish or close it, and try again."
            )
        copy.backup(live, pages=16, progress=lambda _, left, total: monitor.report(total - left, total, "Restoring"))


def _lock(live: sqlite3.Connection) -> bool:
    """Takes the exclusive lock, and returns whether that worked.

    It holds until the connection closes, since SQLite copies only into one that is in no transaction.
    """

    def begin() -> None:
        live.execute("PRAGMA writable_schema = ON")  # or a damaged schema would refuse every statement
        files.make_durable(live)
        live.execute("PRAGMA journal_mode = DELETE").fetchall()
        live.execute("BEGIN EXCLUSIVE")

    try:
        patiently(begin, connections.BUSY_SECONDS)
    except sqlite3.OperationalError as error:
        if faults.code(error) != sqlite3.SQLITE_BUSY:
            raise
        return False
    live.execute("PRAGMA locking_mode = EXCLUSIVE").fetchall()
    live.commit()
    return True

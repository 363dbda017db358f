"""A database as files, and connecting to one. It is one file, but for the journal of a transaction that is under way.

Earlier versions used SQLite's WAL mode, which keeps the latest commits in a log beside it.
"""

import os
import sqlite3
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from projects.system.writing import sync_file, sync_folder
from schema.errors import Refusal

DATABASE_NAME = "project.db"
BACKUPS_NAME = f"{DATABASE_NAME}.backups"
APPLICATION_ID = 0x5452_444B  # "TRDK"
FORMAT_VERSION = 7
OLDEST_SQLITE = (3, 35)
"""For RETURNING, and for ON CONFLICT without a column in the triggers of every project."""
_SQLITE_FEATURES = {
    "JSON": "SELECT * FROM json_each('[]')",
    "FTS5": "CREATE VIRTUAL TABLE search USING fts5 (text, tokenize = 'trigram')",
}


def connect(path: Path, options: str, timeout: float = 10) -> sqlite3.Connection:
    """Connects with the options of SQLite's URIs. Only `mode=rwc` makes a file that isn't there."""
    require_sqlite()
    if options == "mode=rw":
        set_aside_stray_log(path)
    name = quote(os.fsencode(path.absolute().as_posix()), safe="/:")
    if not name.startswith("/"):  # it starts with a drive
        name = f"/{name}"
    return sqlite3.connect(f"file://{name}?{options}", timeout=timeout, uri=True)


def format_of(connection: sqlite3.Connection) -> int:
    """Returns the version of the format that the database is in."""
    return connection.execute("PRAGMA user_version").fetchone()[0]


def setting_of(connection: sqlite3.Connection, key: str) -> Any:
    """Returns the value of a setting, or None if the database has none by that key."""
    rows = connection.execute("SELECT value FROM settings WHERE key = ?", [key]).fetchall()
    return rows[0][0] if rows else None


def is_ours(connection: sqlite3.Connection) -> bool:
    """Whether the database is a project's, and neither empty nor another program's."""
    return connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID


def make_durable(connection: sqlite3.Connection) -> None:
    connection.execute("PRAGMA synchronous = EXTRA")  # deleting the journal is what commits, so that is synced too
    connection.execute("PRAGMA fullfsync = ON")  # on macOS a plain fsync leaves the data in the drive's cache


def make_fleeting(connection: sqlite3.Connection) -> None:
    """Has it wait for no disk, in a copy that is about to be deleted."""
    connection.execute("PRAGMA synchronous = OFF")


def parts(path: Path) -> list[Path]:
    """Returns the database's path, and those of all that SQLite may keep beside it."""
    return [path.with_name(path.name + suffix) for suffix in ("", "-journal", "-wal", "-shm")]


def rivals(folder: Path) -> list[Path]:
    """Lists what may be a sync tool's "conflicted copies" of the database, by whatever name."""
    return sorted(path for path in folder.glob("project?*.db") if path.is_file())


def has_journal(path: Path) -> bool:
    return _state(f"{path}-journal") is not None


def has_log(path: Path) -> bool:
    return _state(f"{path}-wal") is not None


def is_in_wal_mode(path: Path) -> bool:
    """Whether the file's header says so.

    Don't ask of a file that this process is writing to: on POSIX, closing it here gives up SQLite's locks on it.
    """
    with suppress(OSError), path.open("rb") as file:
        return file.read(20)[18:] == b"\2\2"
    return False


def set_aside_stray_log(path: Path) -> None:
    """Renames another copy's log, as a sync tool may bring.

    SQLite would play it into this database, whatever its mode.
    """
    if has_log(path) and _state(path) and not is_in_wal_mode(path):
        with suppress(FileNotFoundError):
            Path(f"{path}-wal").replace(f"{path}-wal.stray-{os.urandom(4).hex()}")


def state(path: Path) -> tuple[object, object]:
    """Returns something that changes with every commit, and opens no file for it."""
    return _state(path), _state(f"{path}-wal")


def identity(path: Path) -> int | None:
    """Returns something that changes when another file takes the name."""
    try:
        return path.stat().st_ino
    except OSError:
        return None


def may_write(path: Path) -> bool:
    return all(os.access(each, os.W_OK) for each in (path.parent, *parts(path)) if each.exists())


def remove(path: Path) -> None:
    for part in parts(path):
        part.unlink(missing_ok=True)


def put_in_place(draft: Path, target: Path) -> None:
    """Renames the draft so that, even after a power cut, the name holds the whole file or nothing new."""
    sync_file(draft)
    draft.replace(target)
    sync_folder(target.parent)


def _state(path: Path | str) -> tuple[int, int] | None:
    try:
        found = os.stat(path)  # noqa: PTH116 (before every statement, so no Path is made)
    except OSError:
        return None
    return (found.st_mtime_ns, found.st_size) if found.st_size else None


@cache
def require_sqlite() -> None:
    """Refuses an SQLite that is too old or lacks a part.

    It comes before a database is touched, since one that SQLite can't parse looks damaged.
    """
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise _unfit_sqlite(sqlite3.sqlite_version)
    with closing(sqlite3.connect(":memory:")) as connection:
        for part, statement in _SQLITE_FEATURES.items():
            try:
                connection.execute(statement)
            except sqlite3.OperationalError:
                raise _unfit_sqlite(f"{sqlite3.sqlite_version} without {part}") from None


def _unfit_sqlite(found: str) -> Refusal:
    major, minor = OLDEST_SQLITE
    return Refusal(
        f"Truthdesk needs SQLite {major}.{minor} or later, with JSON and FTS5, and this Python has {found}. "
        "Install Truthdesk with a Python from python.org, uv or conda-forge. Your projects are unchanged."
    )

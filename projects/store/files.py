"""A database as files: SQLite keeps its latest commits in a log beside it."""

import os
import sqlite3
from pathlib import Path
from urllib.parse import quote

DATABASE_NAME = "project.db"
BACKUPS_NAME = f"{DATABASE_NAME}.backups"


def connect(path: Path, options: str, timeout: float = 10) -> sqlite3.Connection:
    """With the options of SQLite's URIs. Only `mode=rwc` makes a file that isn't there."""
    name = quote(os.fsencode(path.absolute().as_posix()), safe="/:")
    return sqlite3.connect(f"file://{'' if name[0] == '/' else '/'}{name}?{options}", timeout=timeout, uri=True)


def parts(path: Path) -> list[Path]:
    """The database, its log and the log's index."""
    return [path.with_name(path.name + suffix) for suffix in ("", "-wal", "-shm")]


def has_log(path: Path) -> bool:
    return _state(parts(path)[1]) is not None


def state(path: Path) -> tuple[object, object]:
    """Changes with every commit, and opens nothing."""
    return _state(path), _state(parts(path)[1])


def identity(path: Path) -> int | None:
    """Changes when another file takes its name."""
    try:
        return path.stat().st_ino
    except OSError:
        return None


def may_write(path: Path) -> bool:
    return all(os.access(each, os.W_OK) for each in (path.parent, *parts(path)) if each.exists())


def remove(path: Path) -> None:
    for part in (*parts(path), path.with_name(f"{path.name}-journal")):
        part.unlink(missing_ok=True)


def put_in_place(draft: Path, target: Path) -> None:
    """Even after a power cut, the name holds the whole file or nothing new."""
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(target)
    sync_folder(target.parent)


def sync_folder(folder: Path) -> None:
    """Puts its renames on disk. Windows has no such call."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _state(path: Path) -> tuple[int, int] | None:
    try:
        found = path.stat()
    except OSError:
        return None
    return (found.st_mtime_ns, found.st_size) if found.st_size else None

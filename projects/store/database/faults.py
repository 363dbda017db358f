"""What can go wrong with a database, in a person's words."""

import sqlite3
from pathlib import Path

from schema.errors import Refusal

_REPLACED = "has been replaced by another copy, restored, upgraded or moved since it was opened here. Open it again."
READ_ONLY = "is read-only. To change it, get permission to write in its folder, or work on a copy."
NO_ROOM = "was opened read-only because its disk is full. Free some space, and open it again."


class Fault(Refusal):
    """The database can't be read or written. The cause is not in what was asked of it."""


class Damaged(Fault):
    """The database is damaged or missing, and a backup is the way out."""

    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(folder, cause)
        self.folder = folder
        self.cause = cause

    def __str__(self) -> str:
        return (
            f"The database of {self.folder} is {self.cause}. "
            "Restore a backup with File > Backups… in the window, or with `truthdesk restore`."
        )


def full(folder: Path) -> Fault:
    return Fault(f"The disk that holds {folder} is full. Free some space, and try again.")


def replaced(folder: Path) -> Fault:
    return Fault(f"{folder} {_REPLACED}")


def newer(folder: Path) -> Refusal:
    return Refusal(f"{folder} was saved by a newer Truthdesk. Upgrade to open it; it is unchanged.")


def code(error: BaseException) -> int:
    """Returns SQLite's primary result code, or 0 for any other error."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def explained(error: BaseException, path: Path) -> Fault | None:
    """Returns the error in a person's words, or None for one that is the program's own."""
    folder = path.parent
    match code(error):
        case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
            return Damaged(folder, f"damaged ({path.name}: {error})")
        case sqlite3.SQLITE_FULL:
            return full(folder)
        case sqlite3.SQLITE_IOERR:
            return Fault(f"The disk that holds {folder} is full, failing or disconnected. Check it, and try again.")
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_PROTOCOL:
            return Fault(
                f"{folder} is locked: another window, command or program is using it. "
                "Let that finish or close it, and try again."
            )
        case sqlite3.SQLITE_READONLY:
            return Fault(f"{folder} {READ_ONLY}")
        case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return Fault(f"{path} can't be opened. Check that it is still there, and that you may read it.")
    return None

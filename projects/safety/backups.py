"""Rolling backups of a project's database. Each is a whole, verified SQLite file."""

import errno
import json
import re
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from projects.progress import Monitor
from projects.safety.thinning import surplus
from projects.store import faults, files
from projects.store.faults import Damaged, Fault
from projects.store.files import BACKUPS_NAME, DATABASE_NAME
from projects.store.format_version import APPLICATION_ID
from schema.errors import Refusal

Reason = Literal["routine", "manual", "before-upgrade", "before-restore", "before-repair", "damaged"]
REASONS = {
    "routine": "Routine",
    "manual": "Asked for",
    "before-upgrade": "Before an upgrade",
    "before-restore": "Before a restore",
    "before-repair": "Before a repair",
}
SECONDS_PER_MEGABYTE = 2
"""The least time between routine backups, so that a big project isn't copied after every command."""
SPARE_BYTES = 20 * 1024**2
"""A routine backup leaves this much of the disk for edits."""
RECORD = "backup"
"""The setting in which a backup says what it holds."""
_TIME = "%Y-%m-%dT%H%M%S.%fZ"
_NAME = re.compile(rf"(\d{{4}}-\d\d-\d\dT\d{{6}}\.\d{{6}}Z)-({'|'.join(REASONS)})\.db")
COUNTS = {
    "documents": "SELECT count(*) FROM documents WHERE status != 'removed'",
    "checked_documents": "SELECT count(*) FROM documents WHERE status = 'checked'",
    "labels": "SELECT count(*) FROM labels JOIN documents ON id = document_id WHERE status != 'removed'",
    "runs": "SELECT count(*) FROM runs",
}


class Busy(Fault):
    """Another window or command is backing up or restoring the project."""


class Backup(NamedTuple):
    path: Path
    at: datetime
    reason: str
    size: int

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def when(self) -> str:
        return self.at.astimezone().strftime("%Y-%m-%d %H:%M:%S")

    def record(self) -> dict[str, Any]:
        """Its counts, and its `stamp`. Empty if it can't be read."""
        with suppress(sqlite3.Error, TypeError, ValueError), closing(files.connect(self.path, "immutable=1")) as copy:
            return json.loads(copy.execute("SELECT value FROM settings WHERE key = ?", [RECORD]).fetchone()[0])
        return {}

    def to_json(self) -> dict[str, Any]:
        record = self.record()
        known = {"name": self.name, "at": self.at.isoformat(timespec="seconds"), "reason": self.reason}
        return {**known, "bytes": self.size, "readable": bool(record), **{key: record.get(key) for key in COUNTS}}


def folder_of(project: str | Path) -> Path:
    """The folder of a project that need not open."""
    folder = Path(project).resolve()
    if folder.name == DATABASE_NAME and not folder.is_dir():
        folder = folder.parent
    if not ((folder / DATABASE_NAME).is_file() or (folder / BACKUPS_NAME).is_dir()):
        raise Refusal(f"{folder} is not a Truthdesk project: it has no {DATABASE_NAME}.")
    return folder


def listed(folder: Path) -> list[Backup]:
    """The newest first."""
    found = []
    for path in (folder / BACKUPS_NAME).glob("*.db"):
        if named := _NAME.fullmatch(path.name):
            with suppress(OSError, ValueError):  # thinned meanwhile
                at = datetime.strptime(named[1], _TIME).replace(tzinfo=UTC)
                found.append(Backup(path, at, named[2], path.stat().st_size))
    return sorted(found, key=lambda backup: backup.at, reverse=True)


def back_up(folder: Path, monitor: Monitor | None = None) -> Backup:
    """Now, because a person asked."""
    with alone(folder):
        return take(folder, "manual", monitor)


def back_up_if_due(folder: Path, monitor: Monitor | None = None) -> Backup | None:
    """Unless the project is empty or unchanged, was backed up a moment ago, or is being backed up elsewhere."""
    path, earlier = folder / DATABASE_NAME, listed(folder)
    with explaining(folder):
        pause = path.stat().st_size // 1024**2 * SECONDS_PER_MEGABYTE
        if any(0 <= (datetime.now(UTC) - backup.at).total_seconds() < pause for backup in earlier):
            return None
        with closing(files.connect(path, "mode=rw")) as live:
            present = stamp(live)
            if not live.execute("SELECT 1 FROM documents").fetchone():
                return None
    if any(backup.record().get("stamp") == present for backup in earlier):
        return None
    with suppress(Busy), alone(folder, wait=0):
        return take(folder, "routine", monitor)
    return None


def back_up_or_warn(folder: Path, warn: Callable[[str], object]) -> None:
    """After work that has changed the project. That is saved either way, so a backup that fails is only a warning."""
    try:
        if (folder / DATABASE_NAME).is_file() and files.may_write(folder / DATABASE_NAME):
            back_up_if_due(folder)
    except Refusal as refusal:
        warn(f"No backup was made. {refusal}")


@contextmanager
def alone(folder: Path, wait: float = 60) -> Iterator[None]:
    """Keeps other processes from the backups. The system frees the lock however its process ends."""
    from filelock import FileLock, Timeout

    store = folder / BACKUPS_NAME
    if not files.may_write(folder / DATABASE_NAME):
        raise Fault(f"{folder} {faults.READ_ONLY}")
    with explaining(folder):
        store.mkdir(exist_ok=True)
        lock = FileLock(store / ".lock", timeout=wait)
        try:
            lock.acquire()
        except Timeout:
            raise Busy(f"{folder} is being backed up or restored elsewhere. Try again when that has ended.") from None
        try:
            yield
        finally:
            with suppress(OSError):
                _remove_drafts(store)
            lock.release()


def _remove_drafts(store: Path) -> None:
    for draft in store.glob(".draft-*"):
        draft.unlink()


def draft_in(folder: Path, purpose: str) -> Path:
    """A free name, for the holder of `alone`. What a killed process left under it goes."""
    draft = folder / BACKUPS_NAME / f".draft-{purpose}"
    files.remove(draft)
    return draft


def new_path(folder: Path, reason: Reason) -> Path:
    return folder / BACKUPS_NAME / f"{datetime.now(UTC).strftime(_TIME)}-{reason}.db"


def take(folder: Path, reason: Reason, monitor: Monitor | None = None) -> Backup:
    """Inside `alone`. Older backups are thinned only once this one is known to be sound. A `damaged` one is not."""
    monitor, path = monitor or Monitor(), folder / DATABASE_NAME
    with explaining(folder):
        draft, size = draft_in(folder, "backup"), path.stat().st_size
        if shutil.disk_usage(folder).free < size + (SPARE_BYTES if reason == "routine" else 0):
            raise Fault(f"The disk that holds {folder} is too full for a backup. Free some space.")
        with closing(files.connect(path, "mode=rw")) as live, closing(files.connect(draft, "mode=rwc")) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            live.execute("BEGIN")
            live.execute("PRAGMA schema_version").fetchone()  # holds one state, or each edit would restart the copy
            live.backup(copy, pages=1024, progress=lambda _, left, all: monitor.report(all - left, all, "Copying"))
            live.rollback()
            if reason != "damaged":
                copy.execute("PRAGMA journal_mode = DELETE")  # one file, which opens anywhere
                _describe(copy, folder, monitor)
        target = new_path(folder, reason)
        files.put_in_place(draft, target)
        made = Backup(target, datetime.now(UTC), reason, target.stat().st_size)
    if reason in ("routine", "manual"):
        for backup in surplus(listed(folder)):
            if backup.path != target:  # it is not the newest if the clock has been put back
                with suppress(OSError):
                    backup.path.unlink()
    return next((backup for backup in listed(folder) if backup.path == target), made)


def _describe(copy: sqlite3.Connection, folder: Path, monitor: Monitor) -> None:
    if found := flaws(copy, monitor):
        raise Damaged(folder, f"damaged ({found[0]})")
    record = {key: copy.execute(query).fetchone()[0] for key, query in COUNTS.items()} | {"stamp": stamp(copy)}
    with copy:
        copy.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [RECORD, json.dumps(record)])


def flaws(connection: sqlite3.Connection, monitor: Monitor) -> list[str]:
    """What SQLite finds wrong with the file's pages and indexes."""

    def is_cancelled() -> bool:
        with suppress(Exception):
            monitor.stop_if_cancelled()
            return False
        return True

    monitor.report(0, 0, "Checking the database")
    connection.set_progress_handler(is_cancelled, 200_000)
    try:
        if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            return ["it is empty, or another program's"]
        found = [row[0] for row in connection.execute("PRAGMA integrity_check(20)")]
    except sqlite3.DatabaseError as error:
        monitor.stop_if_cancelled()
        if faults.code(error) not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise
        return [str(error)]
    finally:
        connection.set_progress_handler(None, 0)
    return [line for text in found for line in text.splitlines() if line != "ok" and not line.startswith("***")]


def stamp(connection: sqlite3.Connection) -> str:
    """The same only for the same state of the same project."""
    query = "SELECT value FROM settings WHERE key IN ('id', 'restored', 'revision') ORDER BY key"
    return " ".join(str(row[0]) for each in (query, "PRAGMA user_version") for row in connection.execute(each))


@contextmanager
def explaining(folder: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise faults.explained(error, folder / DATABASE_NAME) or Damaged(folder, f"damaged ({error})") from error
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise faults.full(folder) from error
        raise Fault(f"{error.filename or folder} can't be used: {error.strerror}.") from error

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
from typing import Any, Literal, NamedTuple, TypeVar

from projects.store.database import ancestry, connections, faults, files, setting_keys
from projects.store.database.ancestry import Revision, holds, mark_of, mark_on_disk
from projects.store.database.connections import Database
from projects.store.database.copying import copy_database
from projects.store.database.faults import Damaged, Fault
from projects.store.database.files import BACKUPS_NAME, DATABASE_NAME
from projects.store.database.thinning import Step, surplus
from projects.store.database.turns import patiently
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.model import Shape

Reason = Literal[Step, "routine", "manual", "before-upgrade", "before-restore", "before-repair", "replaced", "damaged"]
REASONS = {
    "routine": "Routine",
    "manual": "Asked for",
    "before-upgrade": "Before an upgrade",
    "before-restore": "Before a restore",
    "before-repair": "Before a repair",
    "before-import": "Before a forced import",
    "before-merge": "Before a merge",
    "before-schema-change": "Before a schema change",
    "replaced": "Work that another copy lacks",
}
SECONDS_PER_MEGABYTE = 2
"""The least time between routine backups, so that a big project isn't copied after every command."""
SPARE_BYTES = 20 * 1024**2
"""A routine backup leaves this much of the disk for edits."""
UNTOLD, TOLD = ".untold", ".told"
"""The suffixes of a small file beside a `replaced` backup, before and after a person has heard of it."""
_COMPARED = 8
_TIME = "%Y-%m-%dT%H%M%S.%fZ"
_NAME = re.compile(rf"(\d{{4}}-\d\d-\d\dT\d{{6}}\.\d{{6}}Z)-({'|'.join(REASONS)})\.db")
COUNTS = {
    "documents": "SELECT count(*) FROM documents WHERE status != 'removed'",
    "checked_documents": "SELECT count(*) FROM documents WHERE status = 'checked'",
    "labels": "SELECT count(*) FROM labels JOIN documents ON id = document_id WHERE status != 'removed'",
    "runs": "SELECT count(*) FROM runs",
}
Result = TypeVar("Result")


class Busy(Fault):
    """Another window or command is backing up or restoring the project."""


class BackupJson(Shape):
    """The counts are None for a backup that can't be read."""

    name: str
    at: str
    reason: str
    bytes: int
    readable: bool
    documents: int | None
    checked_documents: int | None
    labels: int | None
    runs: int | None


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

    def setting(self, key: str) -> Any:
        with suppress(sqlite3.Error), closing(files.connect(self.path, "immutable=1")) as copy:
            return files.setting_of(copy, key)
        return None

    def record(self) -> dict[str, Any]:
        """Returns its counts and its `stamp`, or nothing if it can't be read."""
        with suppress(TypeError, ValueError):
            return json.loads(self.setting(setting_keys.BACKUP_RECORD))
        return {}

    def mark(self) -> Revision | None:
        return mark_on_disk(self.path)

    def holds(self, mark: Revision) -> bool:
        with suppress(sqlite3.Error), closing(files.connect(self.path, "immutable=1")) as copy:
            return holds(copy, mark)
        return False

    def to_json(self) -> dict[str, Any]:
        record = self.record()
        return BackupJson(
            name=self.name,
            at=self.at.isoformat(timespec="seconds"),
            reason=self.reason,
            bytes=self.size,
            readable=bool(record),
            **{key: record.get(key) for key in COUNTS},
        ).as_json()


def folder_of(project: str | Path) -> Path:
    """Returns the folder of a project, which need not open."""
    folder = Path(project).resolve()
    if folder.name == DATABASE_NAME and not folder.is_dir():
        folder = folder.parent
    if not ((folder / DATABASE_NAME).is_file() or (folder / BACKUPS_NAME).is_dir()):
        raise Refusal(f"{folder} is not a Truthdesk project: it has no {DATABASE_NAME}.")
    return folder


def listed(folder: Path) -> list[Backup]:
    """Returns the project's backups, the newest first."""
    found = []
    for path in (folder / BACKUPS_NAME).glob("*.db"):
        if named := _NAME.fullmatch(path.name):
            with suppress(OSError, ValueError):  # thinned meanwhile
                at = datetime.strptime(named[1], _TIME).replace(tzinfo=UTC)
                found.append(Backup(path, at, named[2], path.stat().st_size))
    return sorted(found, key=lambda backup: backup.at, reverse=True)


def back_up(folder: Path, monitor: Monitor | None = None) -> Backup:
    """Backs up now, because a person asked."""
    with alone(folder):
        return take(folder, "manual", monitor)


def back_up_if_due(folder: Path, monitor: Monitor | None = None) -> Backup | None:
    """Makes a routine backup.

    It doesn't if the project is empty or unchanged, was backed up a moment ago, or is being backed up elsewhere.
    """
    path = folder / DATABASE_NAME
    earlier = listed(folder)
    with explaining(folder):
        pause = path.stat().st_size // 1024**2 * SECONDS_PER_MEGABYTE
        if any(0 <= (datetime.now(UTC) - backup.at).total_seconds() < pause for backup in earlier):
            return None
        if not ask(folder, lambda live: live.execute("SELECT 1 FROM documents LIMIT 1").fetchall()):
            return None
        present = ask(folder, stamp)
    if any(backup.record().get("stamp") == present for backup in earlier):
        return None
    with suppress(Busy), alone(folder, wait=0):
        return take(folder, "routine", monitor)
    return None


def back_up_on_leaving(folder: Path) -> None:
    """Backs up however recent the last backup is. It thins nothing, as an older one may be about to be restored."""
    with suppress(Refusal), alone(folder):  # a lasting cause is told when the next routine backup fails
        present = ask(folder, stamp)
        if all(backup.record().get("stamp") != present for backup in listed(folder)):
            take(folder, "routine", thin=False)


def back_up_or_warn(folder: Path, warn: Callable[[str], object]) -> None:
    """Backs up if that is due, after work that has changed the project.

    The work is saved either way, so a backup that fails is only a warning.
    """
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
    """Returns a free path, for the holder of `alone`. What a killed process left there goes."""
    draft = folder / BACKUPS_NAME / f".draft-{purpose}"
    files.remove(draft)
    return draft


def new_path(folder: Path, reason: Reason, at: datetime | None = None) -> Path:
    return folder / BACKUPS_NAME / f"{(at or datetime.now(UTC)).strftime(_TIME)}-{reason}.db"


def ask(folder: Path, question: Callable[[sqlite3.Connection], Result]) -> Result:
    """Runs a query on the project's database as it is now, in whatever format."""
    with closing(files.connect(folder / DATABASE_NAME, "mode=rw", 0)) as live:
        return patiently(lambda: question(live), connections.BUSY_SECONDS)


def take(folder: Path, reason: Reason, monitor: Monitor | None = None, *, thin: bool = True) -> Backup:
    """Makes a backup, inside `alone`.

    Older ones are thinned only once this one is known to be sound. A `damaged` one is not checked.
    """
    monitor = monitor or Monitor()
    path = folder / DATABASE_NAME
    with explaining(folder):
        draft = draft_in(folder, "backup")
        size = path.stat().st_size
        if shutil.disk_usage(folder).free < size + (SPARE_BYTES if reason == "routine" else 0):
            raise Fault(f"The disk that holds {folder} is too full for a backup. Free some space.")
        with closing(files.connect(path, "mode=rw", 0)) as live:
            copy_database(live, draft, monitor, connections.BUSY_SECONDS)
        if reason != "damaged" and (lacking := left_behind(folder)):
            set_apart(lacking)  # once it isn't the newest, it would be thinned unnoticed
        made = publish(folder, draft, reason, monitor)
    if thin and reason in ("routine", "manual"):
        for backup in surplus(listed(folder)):
            if backup.path != made.path:  # it is not the newest if the clock has been put back
                with suppress(OSError):
                    backup.path.unlink()
    return made


def publish(folder: Path, draft: Path, reason: Reason, monitor: Monitor, at: datetime | None = None) -> Backup:
    """Checks a draft and makes it a backup, inside `alone`."""
    if reason != "damaged":
        with closing(files.connect(draft, "mode=rw")) as copy:
            copy.execute("PRAGMA journal_mode = DELETE").fetchall()  # one file, which opens anywhere
            _describe(copy, folder, monitor)
    at = at or datetime.now(UTC)
    target = new_path(folder, reason, at)
    if reason == "replaced":
        target.with_suffix(UNTOLD).touch()
    files.put_in_place(draft, target)
    return Backup(target, at, reason, target.stat().st_size)


def is_kept(folder: Path, mark: Revision) -> bool:
    """Whether that state is in the project, has been set apart, or was left on purpose by a restore."""
    try:
        if ask(folder, lambda live: holds(live, mark)):
            return True
    except sqlite3.DatabaseError as error:
        if faults.code(error) == sqlite3.SQLITE_BUSY:
            raise
    return any(backup.holds(mark) for backup in listed(folder) if backup.reason in ("replaced", "before-restore"))


def left_behind(folder: Path) -> Backup | None:
    """Finds a recent backup with work that the project lacks: its database has been swapped for another copy."""
    # Not only the newest, since a sync tool brings the other copy's backups too.
    recent = [backup for backup in listed(folder) if backup.reason != "replaced"][:_COMPARED]
    deleted = [told.stem for told in (folder / BACKUPS_NAME).glob(f"*{TOLD}") if not told.with_suffix(".db").exists()]
    given_up = max(deleted, default="")  # names sort by time
    with suppress(sqlite3.DatabaseError):
        for backup in recent:
            mark = backup.mark() if backup.name > given_up else None
            if mark and not is_kept(folder, mark):
                ask(folder, mark_of)  # fails for a damaged database, which is another matter
                return backup
    return None


def set_apart(backup: Backup) -> None:
    """Makes it a `replaced` backup, which is never thinned. It belongs inside `alone`."""
    target = new_path(backup.path.parents[1], "replaced", backup.at)
    target.with_suffix(UNTOLD).touch()
    backup.path.replace(target)


def _describe(copy: sqlite3.Connection, folder: Path, monitor: Monitor) -> None:
    """Checks a copy, and writes into it the record of what it holds."""
    if found := flaws(copy, monitor):
        raise Damaged(folder, f"damaged ({found[0]})")
    record = {key: copy.execute(query).fetchone()[0] for key, query in COUNTS.items()} | {"stamp": stamp(copy)}
    with copy:
        copy.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [setting_keys.BACKUP_RECORD, json.dumps(record)])


def flaws(connection: sqlite3.Connection, monitor: Monitor) -> list[str]:
    """Returns what SQLite finds wrong with the file's pages and indexes."""

    def is_cancelled() -> bool:
        with suppress(Exception):
            monitor.stop_if_cancelled()
            return False
        return True

    monitor.report(0, 0, "Checking the database")
    connection.set_progress_handler(is_cancelled, 200_000)
    try:
        if not files.is_ours(connection):
            return ["it is empty, or another program's"]
        found = [row[0] for row in connection.execute("PRAGMA integrity_check(20)")]
    except sqlite3.DatabaseError as error:
        monitor.stop_if_cancelled()
        if faults.code(error) not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise
        return [str(error)]
    finally:
        connection.set_progress_handler(None, 0)
    lines = "\n".join(found).splitlines()
    return [line for line in lines if line != "ok" and not line.startswith("***")]


def stamp(connection: sqlite3.Connection) -> str:
    """Returns a text that is the same only for the same state of the same project."""
    keys = [setting_keys.PROJECT_ID, setting_keys.RESTORED, setting_keys.REVISION]
    rows = connection.execute("SELECT value FROM settings WHERE key IN (?, ?, ?) ORDER BY key", keys).fetchall()
    return " ".join([*(str(value) for (value,) in rows), str(files.format_of(connection))])


def last_event_uid(connection: sqlite3.Connection) -> str | None:
    """Returns the uid of the history's last row, which is the same in two databases with the same labels."""
    rows = connection.execute("SELECT uid FROM history ORDER BY id DESC LIMIT 1").fetchall()
    return rows[0][0] if rows else None


@contextmanager
def explaining(folder: Path) -> Iterator[None]:
    """Turns SQLite's and the disk's errors into faults in a person's words."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise faults.explained(error, folder / DATABASE_NAME) or Damaged(folder, f"damaged ({error})") from error
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise faults.full(folder) from error
        raise Fault(f"{error.filename or folder} can't be used: {error.strerror}.") from error


def keep_moved(database: Database) -> None:
    """Keeps as a backup a database that has lost its name.

    Call it before closing, since only the open connection can still read that file.
    """
    folder = database.path.parent
    if not folder.is_dir() or not database.is_open:
        return
    with suppress(Refusal, sqlite3.Error), alone(folder, wait=10):
        draft = draft_in(folder, "moved")
        database.copy_to(draft, Monitor())
        if (mark := ancestry.mark_on_disk(draft)) and not is_kept(folder, mark):
            publish(folder, draft, "replaced", Monitor())

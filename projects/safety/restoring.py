"""Putting a backup in the place of a project's database."""

import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from projects.progress import Monitor
from projects.safety import backups
from projects.safety.backups import Backup
from projects.safety.upgrading import upgrade
from projects.store import database, faults, files
from projects.store.faults import Damaged, Fault
from projects.store.files import DATABASE_NAME
from projects.store.format_version import FORMAT_VERSION
from schema.errors import Refusal

LATEST = "latest"
_STAYING_CACHES = ("words", "runs", "handover")
"""Words follow from a document's bytes alone, and the others are in use while a run is."""


class Restored(NamedTuple):
    backup: Backup
    kept: Path | None
    """What the project held until now. None if its database was missing."""

    def summary(self) -> str:
        kept = f" What the project held before is kept as {self.kept.stem}." if self.kept else ""
        return f"Restored the backup of {self.backup.when}.{kept}"

    def to_json(self) -> dict[str, Any]:
        return {"restored": self.backup.name, "kept": self.kept and self.kept.stem}


def find(folder: Path, name: str) -> Backup:
    """By its name, a start of it that no other has, its path, or as `latest`."""
    known = backups.listed(folder)
    if not known:
        raise Refusal(f"{folder} has no backups.")
    if name.lower() == LATEST:
        return next((backup for backup in known if backup.record()), known[0])
    start = Path(name).name.removesuffix(".db").lower()
    found = [backup for backup in known if start and backup.name.lower().startswith(start)]
    if len(found) != 1:
        count = "More than one backup is" if found else "No backup is"
        raise Refusal(f"{count} named {name}. `truthdesk backups` lists them.")
    return found[0]


def restore(folder: Path, backup: Backup, monitor: Monitor | None = None) -> Restored:
    """Wholly or not at all. Whoever else has the project open can save nothing more until they open it again."""
    monitor, path = monitor or Monitor(), folder / DATABASE_NAME
    with backups.alone(folder):
        staged = backups.draft_in(folder, "restore")
        _stage(backup, folder, staged, monitor)
        kept, seen = _keep_present(folder, monitor)
        monitor.report(0, 0, "Restoring")
        _mark(staged, seen)
        _clear_caches(folder)
        if kept:
            _overwrite(path, staged, seen, monitor)
        else:
            kept = _replace(path, staged)
        _clear_caches(folder)  # again, for what another process wrote meanwhile
    return Restored(backup, kept)


def _stage(backup: Backup, folder: Path, staged: Path, monitor: Monitor) -> None:
    shutil.copyfile(backup.path, staged)
    with closing(files.connect(staged, "mode=rw")) as copy:
        if found := backups.flaws(copy, monitor):
            raise Refusal(f"The backup of {backup.when} is damaged ({found[0]}). Choose another; nothing has changed.")
        if copy.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise faults.newer(backup.path)
        upgrade(copy, folder)


def _keep_present(folder: Path, monitor: Monitor) -> tuple[Path | None, int | None]:
    """A copy, and the revision that it holds. No copy if SQLite can't even open the database."""
    path = folder / DATABASE_NAME
    if not path.exists() or not path.stat().st_size:
        return None, None
    with suppress(sqlite3.DatabaseError), closing(files.connect(path, "mode=ro")) as live:
        if live.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise faults.newer(folder)
    try:
        kept = backups.take(folder, "before-restore", monitor).path
    except Damaged:
        try:
            kept = backups.take(folder, "damaged", monitor).path
        except Damaged:
            return None, None
    return kept, _revision(kept, "immutable=1")


def _revision(path: Path, options: str) -> int | None:
    with suppress(sqlite3.DatabaseError, TypeError), closing(files.connect(path, options)) as connection:
        return int(connection.execute("SELECT value FROM settings WHERE key = 'revision'").fetchone()[0])
    return None


def _mark(staged: Path, seen: int | None) -> None:
    """So that no state from before the restore can be taken for one after it."""
    with closing(files.connect(staged, "mode=rw")) as copy:
        with copy:
            copy.execute("DELETE FROM settings WHERE key = ?", [backups.RECORD])
            copy.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [database.RESTORED, uuid4().hex])
            copy.execute("UPDATE settings SET value = max(value, ?) + 1 WHERE key = 'revision'", [seen or 0])
        copy.execute("PRAGMA journal_mode = WAL")


def _overwrite(path: Path, staged: Path, seen: int | None, monitor: Monitor) -> None:
    """As one of the database's own transactions, which is safe beside other connections as a rename is not."""
    deadline, locked = time.monotonic() + database.BUSY_SECONDS, False

    def stepped(status: int, left: int, total: int) -> None:
        nonlocal locked
        if status == sqlite3.SQLITE_DONE:
            return
        if status != sqlite3.SQLITE_OK and time.monotonic() < deadline:
            monitor.stop_if_cancelled()
            return
        # The first step took the lock. An edit saved before that, and after the copy, would be in neither.
        if not locked and (status != sqlite3.SQLITE_OK or _revision(path, "mode=ro") != seen):
            raise Fault(
                f"Nothing was restored: another window or command is writing to {path.parent}. "
                "Let that finish or close it, and try again."
            )
        locked = True
        monitor.report(total - left, total, "Restoring")

    with closing(files.connect(staged, "immutable=1")) as copy, closing(files.connect(path, "mode=rw", 0.2)) as live:
        copy.backup(live, pages=16, progress=stepped)


def _replace(path: Path, staged: Path) -> Path | None:
    """Moves aside what there is, with its log: left here, that would be played into the restored database."""
    kept = backups.new_path(path.parent, "damaged")
    for part, aside in zip(files.parts(path), files.parts(kept), strict=True):
        if part.exists():
            part.replace(aside)
    files.put_in_place(staged, path)
    return kept if kept.exists() else None


def _clear_caches(folder: Path) -> None:
    for cache in (folder / "cache").glob("*"):
        if cache.is_file():
            cache.unlink(missing_ok=True)
        elif cache.name not in _STAYING_CACHES:
            shutil.rmtree(cache, ignore_errors=True)

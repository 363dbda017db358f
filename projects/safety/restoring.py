"""Putting a backup in the place of a project's database."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from projects.safety import steps
from projects.store.database import ancestry, backups, connections, faults, files, setting_keys
from projects.store.database.backups import Backup
from projects.store.database.faults import Damaged, Fault
from projects.store.database.files import DATABASE_NAME, FORMAT_VERSION
from projects.store.database.turns import patiently
from projects.store.upgrades.upgrading import upgrade
from projects.system.progress import Monitor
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
        return latest(folder) or known[0]
    start = Path(name).name.removesuffix(".db").lower()
    found = [backup for backup in known if start and backup.name.lower().startswith(start)]
    if len(found) != 1:
        count = "More than one backup is" if found else "No backup is"
        raise Refusal(f"{count} named {name}. `truthdesk backups` lists them.")
    return found[0]


def latest(folder: Path) -> Backup | None:
    """The newest that can be read. After a step such as a merge, it is the one from before it: see `steps`."""
    readable = [backup for backup in backups.listed(folder) if backup.record()]
    return steps.last_step(folder, readable) or next(iter(readable), None)


def restore(folder: Path, backup: Backup, monitor: Monitor | None = None) -> Restored:
    """Wholly or not at all. Whoever else has the project open can save nothing more until they open it again."""
    monitor, path = monitor or Monitor(), folder / DATABASE_NAME
    with backups.alone(folder):
        staged = backups.draft_in(folder, "restore")
        _stage(backup, folder, staged, monitor)
        kept, seen = _keep_present(folder, monitor)
        monitor.report(0, 0, "Restoring")
        _mark(folder, staged, seen)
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
        if files.format_of(copy) > FORMAT_VERSION:
            raise faults.newer(backup.path)
        upgrade(copy, folder)


def _keep_present(folder: Path, monitor: Monitor) -> tuple[Path | None, int | None]:
    """A copy, and the revision that it holds. No copy if SQLite can't even open the database."""
    path = folder / DATABASE_NAME
    if not path.exists() or not path.stat().st_size:
        return None, None
    with suppress(sqlite3.DatabaseError), closing(files.connect(path, "mode=ro")) as live:
        if files.format_of(live) > FORMAT_VERSION:
            raise faults.newer(folder)
    try:
        kept = backups.take(folder, "before-restore", monitor).path
    except Damaged:
        try:
            kept = backups.take(folder, "damaged", monitor).path
        except Damaged:
            return None, None
    with closing(files.connect(kept, "immutable=1")) as copy:
        return kept, _revision(copy)


def _revision(connection: sqlite3.Connection) -> int | None:
    with suppress(sqlite3.DatabaseError, TypeError):
        return int(connection.execute("SELECT value FROM settings WHERE key = 'revision'").fetchone()[0])
    return None


def _mark(folder: Path, staged: Path, seen: int | None) -> None:
    """So that no state from before the restore can be taken for one after it, or for work that a swap lost."""
    with closing(files.connect(staged, "mode=rw")) as copy, copy:
        copy.execute("DELETE FROM settings WHERE key = ?", [setting_keys.BACKUP_RECORD])
        copy.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [setting_keys.RESTORED, uuid4().hex])
        copy.execute("UPDATE settings SET value = max(value, ?) WHERE key = 'revision'", [seen or 0])
        for mark in filter(None, map(Backup.mark, backups.listed(folder))):
            ancestry.supersede(copy, mark)
        ancestry.sign(copy, uuid4().hex)


def _overwrite(path: Path, staged: Path, seen: int | None, monitor: Monitor) -> None:
    """As one of the database's own transactions, which is safe beside other connections as a rename is not."""
    with closing(files.connect(staged, "immutable=1")) as copy, closing(files.connect(path, "mode=rw", 0)) as live:
        # An edit saved after the copy, and before the lock, would be in neither.
        if not _lock(live) or _revision(live) != seen:
            raise Fault(
                f"Nothing was restored: another window or command is using {path.parent}. "
                "Let that finish or close it, and try again."
            )
        copy.backup(live, pages=16, progress=lambda _, left, total: monitor.report(total - left, total, "Restoring"))


def _lock(live: sqlite3.Connection) -> bool:
    """Until the connection closes, since SQLite copies only into one that is in no transaction."""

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


def _replace(path: Path, staged: Path) -> Path | None:
    """Moves aside what there is, with its journal: left here, that would be played into the restored database."""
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

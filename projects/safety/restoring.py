"""Putting a backup in the place of a project's database."""

import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from projects.safety import steps
from projects.store.database import backups, faults, files
from projects.store.database.backups import Backup
from projects.store.database.faults import Damaged
from projects.store.database.files import DATABASE_NAME, FORMAT_VERSION
from projects.store.database.overwriting import mark_restored, overwrite, revision_of
from projects.store.upgrades.upgrading import upgrade
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.model import Shape

LATEST = "latest"
_STAYING_CACHES = ("words", "runs", "handover")
"""Words follow from a document's bytes alone, and the others are in use while a run is."""


class RestoredJson(Shape):
    restored: str
    kept: str | None


class Restored(NamedTuple):
    backup: Backup
    kept: Path | None
    """What the project held until now. None if its database was missing."""

    def summary(self) -> str:
        kept = f" What the project held before is kept as {self.kept.stem}." if self.kept else ""
        return f"Restored the backup of {self.backup.when}.{kept}"

    def to_json(self) -> dict[str, Any]:
        return RestoredJson(restored=self.backup.name, kept=self.kept.stem if self.kept else None).as_json()


def find(folder: Path, name: str) -> Backup:
    """Returns a backup by its name, a start of it that no other has, its path, or as `latest`."""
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
    """Returns the newest backup that can be read.

    After a step such as a merge, it is the one from before it: see `steps`.
    """
    readable = [backup for backup in backups.listed(folder) if backup.record()]
    return steps.last_step(folder, readable) or next(iter(readable), None)


def restore(folder: Path, backup: Backup, monitor: Monitor | None = None) -> Restored:
    """Puts the backup in place, wholly or not at all.

    Whoever else has the project open can save nothing more until they open it again.
    """
    monitor = monitor or Monitor()
    path = folder / DATABASE_NAME
    with backups.alone(folder):
        staged = backups.draft_in(folder, "restore")
        _stage(backup, folder, staged, monitor)
        kept, seen = _keep_present(folder, monitor)
        monitor.report(0, 0, "Restoring")
        mark_restored(folder, staged, seen)
        _clear_caches(folder)
        if kept:
            overwrite(path, staged, seen, monitor)
        else:
            kept = _replace(path, staged)
        _clear_caches(folder)  # again, for what another process wrote meanwhile
    return Restored(backup, kept)


def _stage(backup: Backup, folder: Path, staged: Path, monitor: Monitor) -> None:
    """Makes a checked copy of the backup, in today's format."""
    shutil.copyfile(backup.path, staged)
    with closing(files.connect(staged, "mode=rw")) as copy:
        if found := backups.flaws(copy, monitor):
            raise Refusal(f"The backup of {backup.when} is damaged ({found[0]}). Choose another; nothing has changed.")
        if files.format_of(copy) > FORMAT_VERSION:
            raise faults.newer(backup.path)
        upgrade(copy, folder)


def _keep_present(folder: Path, monitor: Monitor) -> tuple[Path | None, int | None]:
    """Backs up the database, and returns the backup's path and revision.

    There is none if SQLite can't even open the database.
    """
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
        return kept, revision_of(copy)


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

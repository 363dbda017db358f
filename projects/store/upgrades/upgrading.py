"""Bringing a database to today's format: after a backup, and wholly or not at all."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from projects.store.database import faults, files
from projects.store.database.faults import Damaged, Fault
from projects.store.database.files import FORMAT_VERSION
from projects.system.worker_loan import clear_after_loan

_WAIT_MS = 120_000
"""For another process that is upgrading the same project."""
_PAGES_HELD = 25_000
"""100 MB. Beyond that an upgrade writes before it commits, which keeps readers out."""


def upgrade(connection: sqlite3.Connection, folder: Path, *, is_original: bool = False) -> None:
    """Brings the database of the project in `folder` to today's format.

    The project's own database is backed up first; a new one or a copy needs no backup.
    """
    import sqlite_utils

    from projects.store.upgrades.catching_up import catch_up
    from projects.store.upgrades.faxes import reshape_faxes
    from projects.store.upgrades.migrations import migrations
    from projects.store.upgrades.parting_tables import part_tables

    # One lock from the backup to the last step: no edit falls between them, and a second process finds it done.
    with _set(connection, "busy_timeout", _WAIT_MS), _set(connection, "cache_spill", _PAGES_HELD), connection:
        connection.execute("BEGIN IMMEDIATE")
        version = files.format_of(connection)
        if is_original and version > FORMAT_VERSION:
            raise faults.newer(folder)
        if version < FORMAT_VERSION:
            if is_original:
                _back_up(connection, folder)
            migrations.apply(sqlite_utils.Database(connection, execute_plugins=False))
            if 0 < version < 3:
                catch_up(connection)
            if 0 < version < 4:
                reshape_faxes(connection, folder)
            if 0 < version < 5:
                part_tables(connection)


@contextmanager
def _set(connection: sqlite3.Connection, pragma: str, value: int) -> Iterator[None]:
    """Gives one of SQLite's settings another value for the block."""
    (usual,) = connection.execute(f"PRAGMA {pragma}").fetchone()
    connection.execute(f"PRAGMA {pragma} = {value}")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA {pragma} = {usual}")


def _back_up(connection: sqlite3.Connection, folder: Path) -> None:
    from projects.store.database import backups

    present, earlier = backups.stamp(connection), backups.listed(folder)
    if any(each.reason == "before-upgrade" and each.record().get("stamp") == present for each in earlier):
        return  # from a try that failed or was killed
    try:
        with backups.alone(folder):
            try:
                backups.take(folder, "before-upgrade")
            except Damaged:  # it may have no backup yet, so opening is its only way to be checked and exported
                backups.take(folder, "damaged")
    except Fault as fault:
        raise Fault(f"{folder} needs a backup before this Truthdesk upgrades it, and is unchanged. {fault}") from None


def private_copy(path: Path) -> Path:
    """Returns a copy of a read-only database that can't be read where it lies.

    It is in today's format, and ends with the process.
    """
    try:
        return Path(_copied(path, files.state(path)).name) / path.name
    except OSError as error:
        raise Fault(f"{path.parent} is read-only, and no copy could be made to read: {error.strerror}.") from None


@lru_cache(maxsize=8)
def _copied(path: Path, state: object) -> "TemporaryDirectory[str]":
    aside = TemporaryDirectory(prefix="truthdesk-", ignore_cleanup_errors=True)
    for part in filter(Path.exists, files.parts(path)[:-1]):
        shutil.copyfile(part, Path(aside.name) / part.name)
    if files.state(path) != state:
        raise Fault(f"{path.parent} changed while it was being opened. Try again.")
    with closing(files.connect(Path(aside.name) / path.name, "mode=rw")) as connection:
        connection.execute("PRAGMA journal_mode = DELETE").fetchall()
        if files.is_ours(connection):
            upgrade(connection, path.parent)
    return aside


clear_after_loan(_copied.cache_clear)

"""Copying a database that others are writing to."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

from projects.store.database import files
from projects.store.database.turns import hold_for_reading, patiently
from projects.system.progress import Monitor

_PAGES_A_STEP = 1024
RESTARTS = 20
"""Each edit is let through, and starts the copy again. After so many, edits wait for it."""


def copy_database(live: sqlite3.Connection, target: Path, monitor: Monitor, patience: float) -> None:
    """Copies one state page by page, damage included. `live` must have no timeout of its own."""
    restarts = copied = 0
    moved = time.monotonic()

    def stepped(status: int, left: int, total: int) -> None:
        nonlocal restarts, copied, moved
        if status == sqlite3.SQLITE_BUSY:
            monitor.stop_if_cancelled()
            if time.monotonic() > moved + patience:
                hold_for_reading(live)  # for SQLite's own error
            return
        if total - left <= copied:
            restarts += 1
        copied = total - left
        moved = time.monotonic()
        if restarts < RESTARTS:
            monitor.report(copied, total, "Copying")
        elif not live.in_transaction:
            live.execute("BEGIN")
            patiently(lambda: hold_for_reading(live), patience)

    with closing(files.connect(target, "mode=rwc")) as copy:
        copy.execute("PRAGMA journal_mode = OFF")
        copy.execute("PRAGMA synchronous = OFF")  # or the last step would hold its lock until the disk has it all
        try:
            live.backup(copy, pages=_PAGES_A_STEP, progress=stepped, sleep=0.001)
        finally:
            live.rollback()

"""Taking turns at a database's locks: readers wait for a commit, and a commit waits for readers.

SQLite's own wait looks ever more rarely, and so never finds the gap between the transactions of an import or a merge.
"""

import sqlite3
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from projects.store.database import faults

Result = TypeVar("Result")
_TURN_SECONDS = 0.04
_PAUSE_SECONDS = 0.003


def patiently(attempt: Callable[[], Result], patience: float) -> Result:
    """Tries every millisecond while the database is locked. For connections that have no timeout of their own."""
    deadline = time.perf_counter() + patience
    while True:
        try:
            return attempt()
        except sqlite3.OperationalError as error:
            if faults.code(error) != sqlite3.SQLITE_BUSY or time.perf_counter() > deadline:
                raise
        time.sleep(0.001)


def hold_for_reading(connection: sqlite3.Connection) -> None:
    """Takes the readers' lock, which a transaction then keeps until it ends."""
    connection.execute("PRAGMA schema_version").fetchall()


class Turns(threading.local):
    """Makes a thread that writes on and on pause now and then, so that others get in."""

    _since = _ended = 0.0

    def begin(self) -> None:
        now = time.perf_counter()
        if now - self._ended > _PAUSE_SECONDS:
            self._since = now
        elif now - self._since > _TURN_SECONDS:
            time.sleep(_PAUSE_SECONDS)
            self._since = time.perf_counter()

    def end(self) -> None:
        self._ended = time.perf_counter()

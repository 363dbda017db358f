"""Taking turns at the write lock.

SQLite's own wait looks ever more rarely, and so never finds the gap between the transactions of an import or a merge.
"""

import sqlite3
import threading
import time

_TURN_SECONDS = 0.04
_PAUSE_SECONDS = 0.003


class Turns(threading.local):
    """Whoever waits looks every millisecond, and whoever writes on and on pauses now and then."""

    _since = _ended = 0.0

    def begin(self, connection: sqlite3.Connection, patience: float) -> None:
        now = time.perf_counter()
        if now - self._ended > _PAUSE_SECONDS:
            self._since = now
        elif now - self._since > _TURN_SECONDS:
            time.sleep(_PAUSE_SECONDS)
            self._since = time.perf_counter()
        connection.execute("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    connection.execute("BEGIN IMMEDIATE")
                    return
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.perf_counter() > now + patience:
                        raise
                time.sleep(0.001)
        finally:
            connection.execute(f"PRAGMA busy_timeout = {round(patience * 1000)}")

    def end(self) -> None:
        self._ended = time.perf_counter()

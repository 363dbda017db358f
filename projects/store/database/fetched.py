"""A statement's result."""

import sqlite3
from collections.abc import Iterator
from typing import Any


class Fetched:
    """Like a cursor, but fetched at once: one that is read at leisure would keep every edit from being saved."""

    def __init__(self, cursor: sqlite3.Cursor) -> None:
        self._rows = iter(cursor.fetchall())
        self.description, self.lastrowid, self.rowcount = cursor.description, cursor.lastrowid, cursor.rowcount

    def __iter__(self) -> Iterator[Any]:
        return self._rows

    def fetchone(self) -> Any:
        return next(self._rows, None)

    def fetchall(self) -> list[Any]:
        return list(self._rows)

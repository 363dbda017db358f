"""The file in a project's cache that holds the learner's packed examples. It is no part of `project.db`."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

_TABLE = "CREATE TABLE IF NOT EXISTS lessons (document, field, digest, head, body, PRIMARY KEY (document, field))"


class ExampleRow(NamedTuple):
    field: str
    digest: str
    head: str
    body: bytes


class ExampleRows:
    """Rows by document and field. A file that is missing, damaged or read-only has none, and raises nothing."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def documents(self) -> list[int]:
        """Returns the ids of the documents that have rows. Those written last come last."""
        with self._opened() as database:
            return [row[0] for row in database.execute("SELECT document FROM lessons GROUP BY 1 ORDER BY max(rowid)")]
        return []

    def read(self, document_id: int) -> list[ExampleRow]:
        with self._opened() as database:
            rows = database.execute("SELECT field, digest, head, body FROM lessons WHERE document = ?", [document_id])
            return [ExampleRow(*row) for row in rows]
        return []

    def write(self, document_id: int, rows: Iterable[ExampleRow]) -> None:
        with self._opened() as database:
            values = [(document_id, *row) for row in rows]
            database.executemany("INSERT OR REPLACE INTO lessons VALUES (?, ?, ?, ?, ?)", values)

    def erase(self, document_id: int) -> None:
        with self._opened() as database:
            database.execute("DELETE FROM lessons WHERE document = ?", [document_id])

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            database = _connect(self._path)
        except (OSError, sqlite3.Error) as error:
            if type(error) is sqlite3.DatabaseError:  # damaged, rather than busy or read-only
                with suppress(OSError):
                    self._path.unlink()
            database = _connect(":memory:")
        with suppress(sqlite3.Error, ValueError), closing(database), database:
            yield database


def _connect(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=1)
    try:
        database.execute("PRAGMA synchronous = OFF")
        database.execute(_TABLE)
    except sqlite3.Error:
        database.close()
        raise
    return database

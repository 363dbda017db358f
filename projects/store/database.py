"""Connections to `project.db`, and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from projects.store.format_version import APPLICATION_ID, FORMAT_VERSION
from schema.errors import Refusal

BUSY_SECONDS = 10


class Database:
    """Each thread gets a connection of its own, so background work can share one project with the window."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        self._local = threading.local()
        try:
            if create:
                self.execute("PRAGMA journal_mode = WAL")
            elif self.value("PRAGMA application_id") != APPLICATION_ID:
                raise Refusal(f"{path} is not a Truthdesk project's database.")
            self._migrate()
        except sqlite3.DatabaseError as error:
            raise Refusal(f"{path} can't be opened: {error}.") from None

    def _migrate(self) -> None:
        version = self.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise Refusal(f"{self.path.parent} was saved by a newer Truthdesk. Upgrade to open it; it is unchanged.")
        if version < FORMAT_VERSION:
            from projects.store.migrations import migrations

            migrations.apply(self._writer)

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS)
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = FULL")
            self._local.connection = connection
        return self._local.connection

    @property
    def _writer(self) -> Any:
        # sqlite-utils loads NumPy, which showing the first page shouldn't wait for.
        if not hasattr(self._local, "writer"):
            import sqlite_utils

            self._local.writer = sqlite_utils.Database(self._connection, execute_plugins=False)
        return self._local.writer

    def execute(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> sqlite3.Cursor:
        """A statement that writes belongs inside `transaction()`."""
        return self._connection.execute(sql, parameters)

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when the block ends. Transactions nest."""
        outermost = not self._connection.in_transaction
        try:
            with self._writer.atomic():
                if outermost:
                    # Writing first takes the lock, so that what the block reads can't change under it.
                    self.execute("UPDATE settings SET value = value + 1 WHERE key = 'revision'")
                yield
        except sqlite3.OperationalError as error:
            raise Refusal(f"Not saved: {error} ({self.path}).") from error

    @property
    def revision(self) -> int:
        """Grows with every transaction, whichever process makes it."""
        return self.setting("revision")

    def setting(self, key: str) -> Any:
        return self.value("SELECT value FROM settings WHERE key = ?", [key])

    def set_setting(self, key: str, value: str | int) -> None:
        with self.transaction():
            self.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [key, value])

    def close(self) -> None:
        """Closes the calling thread's connection. Those of other threads end with their threads."""
        if hasattr(self._local, "connection"):
            self._local.connection.close()
        self._local.__dict__.clear()

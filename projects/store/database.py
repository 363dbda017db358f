"""Connections to `project.db`, and its transactions."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NoReturn

from projects.store import faults, files
from projects.store.faults import Damaged, Fault
from projects.store.format_version import APPLICATION_ID, FORMAT_VERSION
from projects.store.turns import Turns
from schema.errors import Refusal

BUSY_SECONDS = 10
RESTORED = "restored"
"""The setting that is given a new random value by every restore."""


class Database:
    """Each thread gets a connection of its own, so background work can share one project with the window."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = self._file = path
        self._local, self._turns = threading.local(), Turns()
        self._read_only = "" if create or files.may_write(path) else faults.READ_ONLY
        try:
            try:
                self._open(create)
            except sqlite3.OperationalError as error:
                if create or self._read_only or not (reason := _only_readable(error)):
                    raise
                self.close()
                self._read_only = reason
                self._open(create)
        except BaseException as error:
            self.close()
            if isinstance(error, sqlite3.DatabaseError):
                raise faults.explained(error, path) or Damaged(path.parent, f"damaged ({error})") from error
            raise

    def _open(self, create: bool) -> None:
        if create:
            with closing(files.connect(self.path, "mode=rwc")) as connection:
                connection.execute("PRAGMA journal_mode = WAL")
        elif files.has_log(self.path):
            self._look_at_log()
        self._identity = files.identity(self.path)
        if create or self._format(self.connection) < FORMAT_VERSION:
            from projects.safety import upgrading

            if self._read_only:
                self._use_copy()
            else:
                upgrading.upgrade(self.connection, self.path.parent, is_original=not create)
        row = self.connection.execute("SELECT value FROM settings WHERE key = ?", [RESTORED]).fetchone()
        self.lineage: str = row[0] if row else ""
        """Tells a restored database from the one that was opened."""

    def _look_at_log(self) -> None:
        """Through a connection that can't write, since closing any other would fold the log into a refused file."""
        try:
            with closing(files.connect(self.path, "mode=ro", BUSY_SECONDS)) as connection:
                self._format(connection)
        except sqlite3.OperationalError as error:
            if not _only_readable(error):
                raise
            if self._read_only:  # the log has no index, and none can be made here
                self._use_copy()

    def _use_copy(self) -> None:
        from projects.safety.upgrading import private_copy

        self.close()
        self._file = private_copy(self.path)

    def _format(self, connection: sqlite3.Connection) -> int:
        if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            if (self.path.parent / files.BACKUPS_NAME).is_dir():
                raise Damaged(self.path.parent, f"damaged ({self.path.name} is empty, or another program's)")
            raise Refusal(f"{self.path} is not a Truthdesk project's database.")
        if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
            raise faults.newer(self.path.parent)
        return version

    @property
    def read_only(self) -> bool:
        return bool(self._read_only)

    def require_writable(self) -> None:
        """For work that should be refused before it begins."""
        if self._read_only:
            raise Fault(f"{self.path.parent} {self._read_only}")

    @property
    def is_replaced(self) -> bool:
        """Whether it has been restored, upgraded or moved since it was opened. If so it saves nothing more."""
        return (
            files.identity(self.path) != self._identity
            or (self.setting(RESTORED) or "") != self.lineage
            or self.value("PRAGMA user_version") > FORMAT_VERSION
        )

    @property
    def connection(self) -> sqlite3.Connection:
        """The calling thread's."""
        local = self._local
        if self._read_only and getattr(local, "state", None) not in (None, files.state(self._file)):
            del local.connection, local.state  # someone who may write has done so
        if not hasattr(local, "connection"):
            options, state = "mode=rw", None
            if self._read_only and files.has_log(self._file):
                options = "mode=ro"
            elif self._read_only:  # or SQLite would have to make a log, even to read
                options, state = "immutable=1", files.state(self._file)
            connection = files.connect(self._file, options, BUSY_SECONDS)
            local.connection, local.state = connection, state
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA fullfsync = ON")  # on macOS a plain fsync leaves the data in the drive's cache
            connection.execute("PRAGMA journal_size_limit = 16777216")
        return local.connection

    def execute(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> sqlite3.Cursor:
        """A statement that writes belongs inside `transaction()`."""
        try:
            return self.connection.execute(sql, parameters)
        except sqlite3.DatabaseError as error:
            self._explain(error)

    def _explain(self, error: sqlite3.DatabaseError) -> NoReturn:
        if fault := faults.explained(error, self.path):
            raise fault from error
        raise error

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return [row[0] for row in self.execute(sql, parameters)]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk when the block ends. Transactions nest."""
        # Not sqlite-utils' atomic(): importing that loads NumPy, which the first edit would wait for.
        if getattr(self._local, "writing", False):
            yield from self._nested()
            return
        self._local.writing, self._local.fault = True, None
        try:
            yield from self._outermost()
        except (Fault, sqlite3.DatabaseError) as error:
            fault = error if isinstance(error, Fault) else faults.explained(error, self.path)
            if fault is None:
                raise
            raise Fault(f"Not saved. {fault}") from error
        finally:
            self._local.writing = False
            self._turns.end()

    def _outermost(self) -> Iterator[None]:
        self.require_writable()
        connection = self.connection
        # Taking the lock first means that what the block reads can't change under it.
        self._turns.begin(connection, BUSY_SECONDS)
        try:
            if self.is_replaced:
                raise faults.replaced(self.path.parent)
            connection.execute("UPDATE settings SET value = value + 1 WHERE key = 'revision'")
            yield
            self._require_unbroken()
            connection.commit()
        except BaseException:
            connection.rollback()
            raise

    def _nested(self) -> Iterator[None]:
        self._require_unbroken()
        connection = self.connection
        connection.execute("SAVEPOINT nested")
        try:
            yield
            self._require_unbroken()
        except BaseException as error:
            if isinstance(error, Fault) or not connection.in_transaction:
                self._local.fault = error
            else:
                connection.execute("ROLLBACK TO nested")
                connection.execute("RELEASE nested")
            raise
        connection.execute("RELEASE nested")

    def _require_unbroken(self) -> None:
        """A full disk ends the whole transaction. A caller that carried on must not save the rest alone."""
        if self._local.fault or not self.connection.in_transaction:
            raise self._local.fault or Fault(f"Writing to {self.path} failed. Check its disk, and try again.")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """The block reads one state, whatever others save meanwhile. It must not write."""
        connection = self.connection
        if connection.in_transaction:
            yield
            return
        self.execute("BEGIN")
        try:
            yield
        finally:
            connection.rollback()

    @property
    def revision(self) -> int:
        """Grows with every transaction, whichever process makes it, and with a restore."""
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


def _only_readable(error: sqlite3.OperationalError) -> str:
    """Why a database that failed to open may yet be read."""
    if error.sqlite_errorcode in (sqlite3.SQLITE_IOERR_SHMSIZE, sqlite3.SQLITE_IOERR_SHMOPEN):
        return faults.NO_ROOM
    return faults.READ_ONLY if faults.code(error) in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN) else ""

"""Connections to `project.db`, and its transactions."""

import os
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NoReturn, Protocol

from projects.store.database import ancestry, faults, files, setting_keys
from projects.store.database.copying import copy_database
from projects.store.database.faults import Damaged, Fault
from projects.store.database.files import FORMAT_VERSION
from projects.store.database.turns import Turns, hold_for_reading, patiently
from projects.system.collector import without_collector
from projects.system.progress import Monitor
from schema.errors import Refusal

BUSY_SECONDS = 10
BLOCK = 200
"""The documents that one statement of a long read covers."""
_NO_ROOM = (sqlite3.SQLITE_IOERR_SHMSIZE, sqlite3.SQLITE_IOERR_SHMOPEN, sqlite3.SQLITE_IOERR_WRITE)


class Upgrader(Protocol):
    """Brings a database to today's format. That takes the whole store, which is built on `Database`."""

    def upgrade(self, connection: sqlite3.Connection, folder: Path, *, is_original: bool) -> None: ...

    def private_copy(self, path: Path) -> Path: ...


class Fetched:
    """A statement's result, fetched at once.

    A cursor that is read at leisure would keep every edit from being saved.
    """

    def __init__(self, cursor: sqlite3.Cursor) -> None:
        self._rows = iter(cursor.fetchall())
        self.description = cursor.description
        self.lastrowid = cursor.lastrowid
        self.rowcount = cursor.rowcount

    def __iter__(self) -> Iterator[Any]:
        return self._rows

    def fetchone(self) -> Any:
        return next(self._rows, None)

    def fetchall(self) -> list[Any]:
        return list(self._rows)


class Database:
    """An open database.

    Each thread gets a connection of its own, so background work can share one project with the window.
    """

    def __init__(self, path: Path, upgrader: Upgrader, *, create: bool = False) -> None:
        self._upgrader = upgrader
        self.path = self._file = path
        self._local = threading.local()
        self._turns = Turns()
        self._writer = os.urandom(8).hex()
        self._read_only = "" if create or files.may_write(path) else faults.READ_ONLY
        try:
            self._open(create)
        except BaseException as error:
            self.close()
            if isinstance(error, sqlite3.DatabaseError):
                raise faults.explained(error, path) or Damaged(path.parent, f"damaged ({error})") from error
            raise

    def _open(self, create: bool) -> None:
        if create:
            files.connect(self.path, "mode=rwc").close()
        elif not self._read_only:
            try:
                patiently(self._make_one_file, BUSY_SECONDS)
            except sqlite3.OperationalError as error:
                reason = _only_readable(error)
                if not reason:
                    raise
                self._read_only = reason
        self._identity = files.identity(self.path)
        self._opened_state = files.state(self.path)
        if self._read_only and not self._is_readable_in_place():
            self._use_copy()
        if create or patiently(lambda: self._format(self.connection), BUSY_SECONDS) < FORMAT_VERSION:
            if self._read_only:
                self._use_copy()
            else:
                self._upgrader.upgrade(self.connection, self.path.parent, is_original=not create)
        self.lineage: str = patiently(self._lineage, BUSY_SECONDS)
        """Tells a restored database from the one that was opened."""
        self.mark = patiently(lambda: ancestry.mark_of(self.connection), BUSY_SECONDS)
        """The latest state that was seen."""

    def _make_one_file(self) -> None:
        """Takes back a killed transaction, and folds in the log of an earlier version."""
        files.set_aside_stray_log(self.path)
        if files.has_log(self.path):  # closing a connection that can write would fold the log into a refused file
            with closing(files.connect(self.path, "mode=ro", 0)) as connection:
                self._format(connection)
        with closing(files.connect(self.path, "mode=rw", 0)) as connection:
            self._format(connection)
            files.make_durable(connection)
            connection.execute("PRAGMA journal_mode = DELETE").fetchall()

    def _is_readable_in_place(self) -> bool:
        """Whether SQLite can read it without first writing, as it must to index a log or undo a killed transaction."""
        if files.has_log(self.path) or files.is_in_wal_mode(self.path):
            return False
        try:
            patiently(lambda: self._format(self.connection), BUSY_SECONDS)
        except sqlite3.OperationalError as error:
            if not _only_readable(error):
                raise
            return False
        return True

    def _lineage(self) -> str:
        return files.setting_of(self.connection, setting_keys.RESTORED) or ""

    def _use_copy(self) -> None:
        self.close()
        self._file = self._upgrader.private_copy(self.path)

    def _format(self, connection: sqlite3.Connection) -> int:
        """Returns the version of the format, and refuses another program's database or a newer one."""
        if not files.is_ours(connection):
            if (self.path.parent / files.BACKUPS_NAME).is_dir():
                raise Damaged(self.path.parent, f"damaged ({self.path.name} is empty, or another program's)")
            raise Refusal(f"{self.path} is not a Truthdesk project's database.")
        version = files.format_of(connection)
        if version > FORMAT_VERSION:
            raise faults.newer(self.path.parent)
        return version

    @property
    def read_only(self) -> bool:
        return bool(self._read_only)

    def require_writable(self) -> None:
        """Refuses if the project is read-only, for work that should not even begin then."""
        if self._read_only:
            raise Fault(f"{self.path.parent} {self._read_only}")

    @property
    def is_moved(self) -> bool:
        """Whether its name is gone, or is another file's. A connection that was open still reads the old file."""
        return files.identity(self.path) != self._identity

    @property
    def is_replaced(self) -> bool:
        """Whether the file is no longer the one that was opened, or what that grew into. If so it saves nothing."""
        if self.is_moved:
            return True
        if self._file != self.path:
            return files.state(self.path) != self._opened_state
        try:
            self._forget_pages()
            return not patiently(self._follow, BUSY_SECONDS)
        except sqlite3.DatabaseError as error:
            if faults.code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                return True
            self._explain(error)

    def _forget_pages(self) -> None:
        """Empties SQLite's cache.

        SQLite trusts that while a counter in the file stands, and a diverged copy may have the same count.
        """
        self.execute("PRAGMA shrink_memory")

    def _follow(self) -> bool:
        """Moves `mark` on to what others have saved. False if the file hasn't grown from it."""
        connection = self.connection
        seen = self.mark
        present = ancestry.mark_of(connection)
        if not ancestry.holds(connection, seen) or self._lineage() != self.lineage:
            return False
        if files.format_of(connection) != FORMAT_VERSION:
            return False
        if connection.execute("PRAGMA journal_mode").fetchone()[0] == "wal":
            return False
        if not connection.in_transaction and present.revision > self.mark.revision:
            self.mark = present
        return True

    @property
    def connection(self) -> sqlite3.Connection:
        """The calling thread's connection. It waits for no lock, so use `execute`."""
        if not self.is_open:
            connection = files.connect(self._file, "mode=ro" if self._read_only else "mode=rw", 0)
            try:
                patiently(lambda: _prepare(connection), BUSY_SECONDS)
            except BaseException:
                connection.close()
                raise
            self._local.connection = connection
        return self._local.connection

    def execute(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> Fetched:
        """Runs a statement and fetches its rows.

        One that writes belongs inside `transaction()`, and one that reads every document in `in_blocks`.
        """
        try:
            connection = self.connection
            if connection.in_transaction:
                return Fetched(connection.execute(sql, parameters))
            self._keep_off_other_files()
            with without_collector():  # its pauses would keep other processes' saves waiting
                return patiently(lambda: Fetched(connection.execute(sql, parameters)), BUSY_SECONDS)
        except sqlite3.DatabaseError as error:
            self._explain(error)

    def _keep_off_other_files(self) -> None:
        """Waits until no other copy's log or journal has this file's name.

        SQLite goes by names, so it would play that into the file that it has open.
        """
        if self._read_only:
            return
        files.set_aside_stray_log(self.path)
        deadline = time.monotonic() + BUSY_SECONDS
        while self.is_moved and files.has_journal(self.path):
            if time.monotonic() > deadline:
                raise faults.replaced(self.path.parent)
            time.sleep(0.001)

    def in_blocks(self, sql: str, parameters: Mapping[str, Any] | None = None) -> Iterator[Any]:
        """Yields the rows of a query for the documents from the id `:first` to `:last`, one block after another.

        Edits are saved between the blocks, so each document's rows are of one moment, and the whole may not be.
        """
        last = 0
        while first := self.value("SELECT min(id) FROM documents WHERE id > ?", [last]):
            last = first + BLOCK - 1
            yield from self.execute(sql, {**(parameters or {}), "first": first, "last": last})

    def copy_to(self, target: Path, monitor: Monitor) -> None:
        """Copies one state of the database, while others go on saving."""
        try:
            self._keep_off_other_files()
            copy_database(self.connection, target, monitor, BUSY_SECONDS)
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
        """Saves all of the block's writes or none, in the database's own file by its end. Transactions nest."""
        # Not sqlite-utils' atomic(): importing that loads NumPy, which the first edit would wait for.
        if getattr(self._local, "writing", False):
            yield from self._nested()
            return
        self._local.writing = True
        self._local.fault = None
        self._local.put_off = defaultdict(set)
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

    def before_commit(self, work: Callable[["Database", list[int]], None], ids: Iterable[int]) -> None:
        """Has the open transaction end by calling `work` once, with all the ids that it was given for that."""
        self._local.put_off[work].update(ids)

    def _outermost(self) -> Iterator[None]:
        self.require_writable()
        self._turns.begin()
        if self.is_moved:
            raise faults.replaced(self.path.parent)
        connection = self.connection
        self._forget_pages()
        # Taking the lock first means that what the block reads can't change under it.
        self.execute("BEGIN IMMEDIATE")
        try:
            state = files.state(self.path)
            before = ancestry.mark_of(connection)
            if not self._follow():
                raise faults.replaced(self.path.parent)
            ancestry.sign(connection, self._writer)
            yield
            self._require_unbroken()
            for work, ids in self._local.put_off.items():
                work(self, sorted(ids))
            after = ancestry.mark_of(connection)
            patiently(lambda: self._commit(state, before), BUSY_SECONDS)
        except BaseException:
            connection.rollback()
            raise
        if after.revision > self.mark.revision:
            self.mark = after

    def _commit(self, state: object, before: ancestry.Revision) -> None:
        """Commits, unless the file has changed.

        A sync tool heeds no lock. Nothing has been written to the file yet, so it must still be as it was.
        """
        if self.is_moved or (files.state(self.path) != state and ancestry.mark_on_disk(self.path) != before):
            raise faults.replaced(self.path.parent)
        self.connection.commit()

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
        """Refuses to go on with a transaction that has ended, as by a full disk.

        A caller that carried on must not save the rest alone.
        """
        if self._local.fault or not self.connection.in_transaction:
            raise self._local.fault or Fault(f"Writing to {self.path} failed. Check its disk, and try again.")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Lets the block read one state; it must not write. Saves wait for it, so it is for one document at most."""
        if self.is_open and self.connection.in_transaction:
            yield
            return
        self.execute("BEGIN")
        with without_collector():
            try:
                self._hold_for_reading()
                yield
            finally:
                self.connection.rollback()

    def _hold_for_reading(self) -> None:
        try:
            patiently(lambda: hold_for_reading(self.connection), BUSY_SECONDS)
        except sqlite3.DatabaseError as error:
            self._explain(error)

    @property
    def revision(self) -> int:
        """A number that grows with every transaction, whichever process makes it, and with a restore."""
        return self.setting(setting_keys.REVISION)

    @property
    def project_id(self) -> str:
        """The random id that every copy of this project shares."""
        return self.setting(setting_keys.PROJECT_ID)

    def setting(self, key: str) -> Any:
        """Returns the value under one of `setting_keys`, or None."""
        return self.value("SELECT value FROM settings WHERE key = ?", [key])

    def set_setting(self, key: str, value: str | int) -> None:
        with self.transaction():
            self.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [key, value])

    @property
    def is_open(self) -> bool:
        """Whether the calling thread has a connection."""
        return hasattr(self._local, "connection")

    def close(self) -> None:
        """Closes the calling thread's connection. Those of other threads end with their threads."""
        if self.is_open:
            self._local.connection.close()
        self._local.__dict__.clear()


def _prepare(connection: sqlite3.Connection) -> None:
    files.make_durable(connection)
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA cache_spill = OFF")  # a big transaction keeps readers out only while it commits


def _only_readable(error: sqlite3.OperationalError) -> str:
    """Returns why a database that failed to open may yet be read, or nothing if it can't."""
    if faults.code(error) == sqlite3.SQLITE_FULL or error.sqlite_errorcode in _NO_ROOM:
        return faults.NO_ROOM
    return faults.READ_ONLY if faults.code(error) in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN) else ""

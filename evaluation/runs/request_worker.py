"""One request at a time, in a process of its own, so that loading and reading are timed and limited apart."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple, TypeVar

from evaluation.readers.reader import Reader
from projects.pages.document_files import require_intact
from projects.pages.source import Source
from projects.system.workers import Workers, WorkerTimeout
from schema.answers import Reading
from schema.errors import Refusal
from schema.fields import Schema
from schema.runs import Setup

T = TypeVar("T")

TIMEOUT = "timeout"
LOADING_SECONDS = 600


class Attempt(NamedTuple):
    reading: Reading
    started: datetime
    seconds: float
    cached: bool = False


class RequestWorker:
    def __init__(self, reader: Reader, setup: Setup, *, background: bool) -> None:
        self._reader, self._setup = reader, setup
        self._worker = _OwnThread() if reader.in_process else Workers(1, background=background)

    def attempt(self, source: Source, name: str, schema: Schema, when_loaded: Callable[[], object]) -> Attempt:
        """Reads a document once.

        Whatever goes wrong is the reading's error; closing the worker raises CancelledError.
        """
        is_fresh, failure = True, None
        try:
            is_fresh = self._call(_prepare, source, name, timeout=LOADING_SECONDS)
        except CancelledError:
            raise
        except Exception as error:
            failure = Reading(error=cause(error))
        when_loaded()
        started, clock = datetime.now(UTC), time.perf_counter()
        if failure is None:
            try:
                read = self._call(_read, source, schema, timeout=self._setup.timeout)
                return read._replace(cached=not is_fresh)
            except CancelledError:
                raise
            except Exception as error:
                failure = Reading(error=cause(error))
        return Attempt(failure, started, time.perf_counter() - clock, not is_fresh)

    def _call(self, function: Callable[..., T], *arguments: Any, timeout: float) -> T:
        try:
            task = self._worker.submit(function, self._reader, self._setup, *arguments, timeout=timeout)
        except RuntimeError:
            raise CancelledError from None
        return task.result()

    def close(self) -> None:
        """Kills the process and its children."""
        self._worker.close()


def cause(error: BaseException) -> str:
    if isinstance(error, WorkerTimeout):
        return TIMEOUT
    return str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}"


def _prepare(reader: Reader, setup: Setup, source: Source, name: str) -> bool:
    require_intact(source.path, name)
    return reader.prepare(source, setup)


def _read(reader: Reader, setup: Setup, source: Source, schema: Schema) -> Attempt:
    started, clock = datetime.now(UTC), time.perf_counter()
    reading = reader.read(source, schema, setup)
    return Attempt(reading, started, time.perf_counter() - clock)


class _OwnThread:
    """Stands in for a worker. A call that is late or cancelled is left to end by itself, and its result is dropped."""

    def __init__(self) -> None:
        self._closed = False
        self._current: Future[Any] = Future()

    def submit(self, function: Callable[..., T], *arguments: Any, timeout: float) -> Future[T]:
        future: Future[T] = Future()
        self._current = future
        if self._closed:
            raise RuntimeError("This worker is closed.")

        def call() -> None:
            try:
                result = function(*arguments)
            except BaseException as error:
                _fail(future, Refusal(cause(error)))
            else:
                with suppress(InvalidStateError):
                    future.set_result(result)

        threading.Thread(target=call, name="reader", daemon=True).start()
        try:
            future.exception(timeout)
        except TimeoutError:
            _fail(future, WorkerTimeout())
        return future

    def close(self) -> None:
        self._closed = True
        _fail(self._current, CancelledError())


def _fail(future: Future[Any], error: BaseException) -> None:
    with suppress(InvalidStateError):
        future.set_exception(error)

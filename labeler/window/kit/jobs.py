"""Work that leaves the window's thread, and its way back."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from typing import Any

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal

from projects.system.progress import Cancelled, Monitor

AT_ONCE = 300
"""As many documents as are worked through in the window's thread without a stall that anyone would notice."""
_REPORT_SECONDS = 0.1


class _Post(QObject):
    called = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.called.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, function: Callable[[], None]) -> None:
        function()


@cache
def _post() -> _Post:
    """Returns the one `_Post`, never deleted: a thread that signalled through a widget could meet it half destroyed."""
    return _Post()


class Relay(QObject):
    """Calls back in the window's thread, as long as its parent lives."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._post = _post()

    def later(self, function: Callable[[], object]) -> None:
        if shiboken6.isValid(self._post):  # which ends with the application
            self._post.called.emit(lambda: shiboken6.isValid(self) and function())

    def when_done(self, future: Future[Any], callback: Callable[[Future[Any]], object]) -> None:
        """Calls back with the future once it is done, unless it was cancelled."""
        future.add_done_callback(lambda done: None if done.cancelled() else self.later(lambda: callback(done)))


class Job(QObject):
    """An ordinary function that takes a `Monitor`, run in a thread. `ended` follows every outcome."""

    progressed = Signal(int, int, str)
    succeeded = Signal(object)
    failed = Signal(Exception)
    ended = Signal()

    def __init__(self, title: str, work: Callable[[Monitor], object], parent: QObject) -> None:
        super().__init__(parent)
        self.title = title
        self._relay = Relay(self)
        self._monitor = Monitor(self._report)
        self._reported = 0.0
        self._is_discarded = False
        self._thread = threading.Thread(target=self._run, args=(work,), name=title, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def cancel(self) -> None:
        self._monitor.cancel()

    def discard(self) -> None:
        """Cancels it, sends no more signals, and deletes it once its thread has ended."""
        self._is_discarded = True
        self.blockSignals(True)
        self.cancel()

    def delete_later(self) -> None:
        """Takes it from its parent, and has it deleted.

        A function connected to it may be the last to hold the parent, which must not then delete it a second time.
        """
        self.setParent(None)
        self.deleteLater()

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def _report(self, done: int, total: int, doing: str) -> None:
        if done == total or time.monotonic() - self._reported > _REPORT_SECONDS:
            self._reported = time.monotonic()
            self._relay.later(lambda: self.progressed.emit(done, total, doing))

    def _run(self, work: Callable[[Monitor], object]) -> None:
        try:
            result = work(self._monitor)
        except Cancelled:
            pass
        except Exception as error:
            failure = error
            self._relay.later(lambda: self.failed.emit(failure))
        else:
            self._relay.later(lambda: self.succeeded.emit(result))
        self._relay.later(self._end)

    def _end(self) -> None:
        if self._is_discarded:
            self.delete_later()
        else:
            self.ended.emit()


class LatestJob(QObject):
    """Runs jobs of which only the latest counts: starting one discards the one before."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job: Job | None = None

    @property
    def is_running(self) -> bool:
        return self._job is not None

    def start(self, title: str, work: Callable[[Monitor], object]) -> Job:
        """Starts a job and returns it. Its signals come through the event loop, so there is time to connect them."""
        self.discard()
        self._job = job = Job(title, work, self)
        job.ended.connect(self._ended)
        job.ended.connect(job.delete_later)
        job.start()
        return job

    def run(self, work: Callable[[Monitor], Any], then: Callable[[Any], object], *, at_once: bool) -> None:
        """Calls `then` with the work's result: now if the work is known to be short, or else when a job has done it."""
        if at_once:
            self.discard()
            then(work(Monitor()))
        else:
            job = self.start("Working", work)
            job.succeeded.connect(then)
            job.failed.connect(_raise)

    def discard(self) -> None:
        """Discards the running job, if there is one. Not even its `ended` comes."""
        if self._job:
            self._job.discard()
        self._job = None

    def close(self) -> None:
        """Discards the running job, and gives it a few seconds to let go of the project."""
        job = self._job
        self.discard()
        if job:
            job.wait(3)

    def _ended(self) -> None:
        self._job = None


class JobsInTurn(LatestJob):
    """Lets the running job finish, and then runs the latest of those that were asked for meanwhile.

    So work that is asked for more often than it can be done still comes to an end.
    """

    ended = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._next: Callable[[], None] | None = None

    def run(self, work: Callable[[Monitor], Any], then: Callable[[Any], object], *, at_once: bool) -> None:
        if self.is_running and not at_once:
            self._next = lambda: self.run(work, then, at_once=False)
        else:
            super().run(work, then, at_once=at_once)

    def discard(self) -> None:
        super().discard()
        self._next = None

    def _ended(self) -> None:
        super()._ended()
        if self._next:
            self._next()
        self.ended.emit()


def _raise(error: Exception) -> None:
    raise error

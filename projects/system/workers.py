"""A pool of worker processes, so that slow or crashing work never takes its caller down."""

import heapq
import itertools
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, InvalidStateError, wait
from contextlib import suppress
from operator import length_hint
from typing import Any, Self, TypeVar

from projects.system.idle_workers import IDLE_WORKERS, WorkerProcess
from projects.system.progress import Monitor
from projects.system.worker_loan import Loan, begin_loan
from schema.errors import Refusal

T = TypeVar("T")
Item = TypeVar("Item")

MAX_DEFAULT_WORKERS = 8
"""Each worker that reads pages holds its own OCR models."""
_AHEAD = 8
"""Tasks a worker that `map` keeps queued, so that one slow document leaves no other worker idle."""
_WAKE_SECONDS = 0.1


class WorkerTimeout(Refusal):
    """A task ran past its time limit."""


class WorkerDied(Refusal):
    """A task's process ended before it answered."""


class WorkerError(Exception):
    """Base of the stand-ins for libraries' exceptions. Each has the name and message of the original."""


TASK_FAILURES = (Refusal, WorkerError, OSError)
"""What a task raises when its document, and not the program, is at fault."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Task(Future[T]):
    """A call in a worker. Its callbacks run in a thread of the pool, or in the thread that cancels or stops it."""

    def __init__(self, pool: "Workers", call: bytes, timeout: float | None) -> None:
        super().__init__()
        self._pool = pool
        self._call = call
        self._timeout = timeout
        self._worker: _Worker | None = None

    def cancel(self) -> bool:
        """Drops the task if it is still queued."""
        if self._pool._withdraw(self):
            super().cancel()
            self.set_running_or_notify_cancel()  # wakes `wait` and `as_completed`
        return self.cancelled()

    def stop(self) -> None:
        """Like `cancel`, but also kills a running task with its children. `result()` then raises CancelledError."""
        if not self.cancel():
            self._abort(CancelledError())

    def prioritise(self, priority: int) -> None:
        self._pool._move(self, priority)

    def _abort(self, error: BaseException) -> None:
        with self._pool._changed:
            worker, self._worker = self._worker, None
        if worker:
            worker.kill()
            with suppress(InvalidStateError):
                self.set_exception(error)


class _Worker:
    """A pool's hold on one process, which its first call borrows or starts."""

    def __init__(self, background: bool) -> None:
        self.background = background
        self.killed = False
        self.process: WorkerProcess | None = None

    def call(self, call: bytes, on_start: Callable[[], None]) -> bytes:
        process = self.process or self._borrow_or_start()
        if self.killed:
            raise EOFError
        return process.call(call, on_start)

    def _borrow_or_start(self) -> WorkerProcess:
        loan = Loan.here()
        self.process = IDLE_WORKERS.borrow(self.background, loan)
        if self.process is None:
            self.process = WorkerProcess(self.background, loan)
            self.process.ask(begin_loan, loan)
        return self.process

    def kill(self) -> None:
        self.killed = True
        if self.process:
            self.process.kill()

    def has_ended(self) -> bool:
        return self.killed or (self.process is not None and self.process.has_ended())

    def release(self) -> None:
        """Gives the process back for other pools to use, or clears it away if it has ended."""
        if self.process and self.has_ended():
            self.process.dispose()
        elif self.process:
            IDLE_WORKERS.give_back(self.process)


class Workers:
    """Runs module-level functions in processes that it borrows when first needed. Safe to use from any thread."""

    def __init__(self, count: int | None = None, *, background: bool = False) -> None:
        self.count = min(usable_cores(), MAX_DEFAULT_WORKERS) if count is None else count
        if self.count < 1:
            raise Refusal("The number of workers must be at least 1.")
        self._background = background
        self._changed = threading.Condition()
        self._heap: list[tuple[int, int, Task[Any]]] = []
        self._queued: dict[Task[Any], int] = {}  # a heap entry counts only while its ticket is the one in here
        self._tickets = itertools.count()
        self._running: set[Task[Any]] = set()
        self._free: list[_Worker] = []
        self._threads = 0
        self._closed = False

    def submit(self, fn: Callable[..., T], *args: Any, priority: int = 0, timeout: float | None = None) -> Task[T]:
        """Queues a call. Lower priority numbers go first. The timeout counts from when a worker starts the call."""
        task: Task[T] = Task(self, pickle.dumps((fn, args)), timeout)
        with self._changed:
            if self._closed:
                raise RuntimeError("These workers are closed.")
            self._enqueue(task, priority)
            if self._threads < min(self.count, len(self._queued) + len(self._running)):
                self._threads += 1
                threading.Thread(target=self._serve, name="worker", daemon=True).start()
            self._changed.notify()
        return task

    def map(
        self,
        function: Callable[..., T],
        items: Iterable[Item],
        monitor: Monitor,
        doing: str | Callable[[Item], str],
        *,
        arguments: Callable[[Item], tuple[Any, ...]] = lambda item: (item,),
        timeout: float | Callable[[Item], float] | None = None,
        total: int | None = None,
    ) -> Iterator[tuple[Item, Task[T]]]:
        """Calls the function for each item, and yields each item with its finished task, in order.

        It reports progress and stops when the monitor is cancelled. Only a few items are taken ahead, so they can be
        a stream; `total` is then their number. A task's `result()` raises one of `TASK_FAILURES` for a bad document.
        """
        total = length_hint(items) if total is None else total
        waiting = iter(items)
        ahead: deque[tuple[Item, Task[T]]] = deque()
        for done in itertools.count():
            for item in itertools.islice(waiting, _AHEAD * self.count - len(ahead)):
                seconds = timeout(item) if callable(timeout) else timeout
                ahead.append((item, self.submit(function, *arguments(item), timeout=seconds)))
            if not ahead:
                return
            item, task = ahead.popleft()
            monitor.report(done, total, doing(item) if callable(doing) else doing)
            while not wait([task], _WAKE_SECONDS).done:
                monitor.stop_if_cancelled()
            yield item, task

    def close(self) -> None:
        """Stops every task, queued or running, and waits for none. Processes that had no task are given back."""
        with self._changed:
            self._closed = True
            tasks = [*self._running, *self._queued]
            free, self._free = self._free, []
            self._changed.notify_all()
        for worker in free:
            worker.release()
        for task in tasks:
            task.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _enqueue(self, task: Task[Any], priority: int) -> None:
        self._queued[task] = ticket = next(self._tickets)
        heapq.heappush(self._heap, (priority, ticket, task))

    def _move(self, task: Task[Any], priority: int) -> None:
        with self._changed:
            if task in self._queued:
                self._enqueue(task, priority)

    def _withdraw(self, task: Task[Any]) -> bool:
        with self._changed:
            return self._queued.pop(task, None) is not None

    def _take(self) -> tuple[Task[Any], _Worker] | None:
        with self._changed:
            while not self._closed:
                _, ticket, task = heapq.heappop(self._heap)
                if self._queued.get(task) == ticket:
                    del self._queued[task]
                    self._running.add(task)
                    task._worker = worker = self._free_worker()
                    task.set_running_or_notify_cancel()
                    return task, worker
        return None

    def _free_worker(self) -> _Worker:
        while self._free:
            worker = self._free.pop()
            if not worker.has_ended():
                return worker
            worker.release()
        return _Worker(self._background)

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queued or self._closed)
                taken = self._take()
            if taken is None:
                return
            self._run(*taken)

    def _run(self, task: Task[Any], worker: _Worker) -> None:
        timer = threading.Timer(
            task._timeout or 0, lambda: task._abort(WorkerTimeout(f"Timed out after {task._timeout:g} s."))
        )
        timer.daemon = True
        try:
            reply = worker.call(task._call, timer.start if task._timeout is not None else lambda: None)
        except (EOFError, OSError):
            reply = None
            worker.kill()
        timer.cancel()
        with self._changed:
            aborted = task._worker is None
            task._worker = None
            self._running.discard(task)
            worker.killed |= aborted
            is_kept = not (worker.killed or self._closed)
            if is_kept:
                self._free.append(worker)  # before the result is out, so that a `close` right after it finds this
        if not is_kept:
            worker.release()
        task._call = b""
        if aborted:
            return
        if reply is None:
            task.set_exception(WorkerDied("The worker process crashed. The file may be damaged, or memory ran out."))
        else:
            _settle(task, reply)


def _settle(task: Task[Any], reply: bytes) -> None:
    try:
        kind, value = pickle.loads(reply)
    except Exception as error:
        kind, value = "error", error
    if kind == "result":
        task.set_result(value)
    elif kind == "error":
        task.set_exception(value)
    else:
        name, message = value
        task.set_exception(type(name, (WorkerError,), {})(message))

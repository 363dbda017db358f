"""A pool of worker processes, so that slow or crashing work never takes its caller down."""

import heapq
import itertools
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from projects.worker_process import STARTED, kill_tree, receive, send
from schema.errors import Refusal

T = TypeVar("T")

MAX_DEFAULT_WORKERS = 8
"""Each worker that reads pages holds its own OCR models."""
THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class WorkerTimeout(Refusal):
    """A task ran past its time limit."""


class WorkerDied(Refusal):
    """A task's process ended before it answered."""


class WorkerError(Exception):
    """Base of the stand-ins for libraries' exceptions. Each has the name and message of the original."""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Task(Future[T]):
    """Its callbacks run in a thread of the pool, or in the thread that cancels or stops it."""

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
    """One process, started by its first call."""

    def __init__(self, background: bool) -> None:
        self.background = background
        self.killed = False
        self.process: subprocess.Popen[bytes] | None = None

    def call(self, call: bytes, on_start: Callable[[], None]) -> bytes:
        process = self.process or self._start()
        assert process.stdin and process.stdout
        if self.killed:
            raise EOFError
        send(process.stdin, call)
        while (reply := receive(process.stdout)) == STARTED:
            on_start()
        return reply

    def _start(self) -> "subprocess.Popen[bytes]":
        settings = dict.fromkeys(THREAD_SETTINGS, "1") | {"PYTHONPATH": str(Path(__file__).resolve().parents[1])}
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | (subprocess.BELOW_NORMAL_PRIORITY_CLASS if self.background else 0)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "projects.worker_process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | settings,
            creationflags=flags,
            # Ctrl+C is for the parent to handle. Not a new session, in which Linux would ignore a low priority.
            process_group=0 if os.name == "posix" else None,
        )
        assert self.process.stdin
        send(self.process.stdin, pickle.dumps((sys.path, os.environ.get("PYTHONPATH"), self.background)))
        return self.process

    def kill(self) -> None:
        self.killed = True
        if self.process and self.process.returncode is None:
            kill_tree(self.process.pid)

    def has_ended(self) -> bool:
        return self.killed or (self.process is not None and self.process.poll() is not None)

    def dispose(self) -> None:
        self.kill()
        if self.process:
            self.process.wait()
            for pipe in filter(None, (self.process.stdin, self.process.stdout)):
                with suppress(OSError):
                    pipe.close()


class Workers:
    """Runs module-level functions in processes that start when first needed. Safe to use from any thread."""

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
        self._threads = 0
        self._closed = False

    def submit(self, fn: Callable[..., T], *args: Any, priority: int = 0, timeout: float | None = None) -> Task[T]:
        """Lower priority numbers go first. The timeout counts from when a worker starts the call."""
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

    def close(self) -> None:
        """Stops every task, queued or running, and waits for none."""
        with self._changed:
            self._closed = True
            tasks = [*self._running, *self._queued]
            self._changed.notify_all()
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

    def _take(self, worker: _Worker) -> Task[Any] | None:
        with self._changed:
            while not self._closed:
                _, ticket, task = heapq.heappop(self._heap)
                if self._queued.get(task) == ticket:
                    del self._queued[task]
                    self._running.add(task)
                    task._worker = worker
                    task.set_running_or_notify_cancel()
                    return task
        return None

    def _serve(self) -> None:
        worker = _Worker(self._background)
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._queued or self._closed)
                if worker.has_ended():
                    worker.dispose()
                    worker = _Worker(self._background)
                task = self._take(worker)
            if task is None:
                worker.dispose()
                return
            self._run(task, worker)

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
            aborted, task._worker = task._worker is None, None
            self._running.discard(task)
        task._call = b""
        if aborted:
            worker.killed = True
        elif reply is None:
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

"""Starting worker processes, and keeping idle ones for a while: a start costs more than most tasks do."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from projects.system.worker_loan import PACKAGES_FOLDER, Loan, begin_loan, end_loan
from projects.system.worker_process import BACKGROUND, STARTED, kill_tree, receive, send

MAX_IDLE = 8
MAX_IDLE_BYTES = 800_000_000
IDLE_SECONDS = 60.0
_CLEARING_SECONDS = 10
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "TMP", "TEMP", "LD_", "DYLD_", "CUDA_")
"""Prefixes of the variables that Python or a library reads only once, so that a change needs a new process."""

Kind = tuple[bool, dict[str, str]]


def _kind(background: bool, loan: Loan) -> Kind:
    """Returns what can't be changed in a running process, and so must be the same for each borrower."""
    return background, {name: value for name, value in loan.environment.items() if name.startswith(_READ_AT_START)}


class WorkerProcess:
    """A running worker. One thread at a time may call it; any may kill it."""

    def __init__(self, background: bool, loan: Loan) -> None:
        self.kind = _kind(background, loan)
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | (subprocess.BELOW_NORMAL_PRIORITY_CLASS if background else 0)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "projects.system.worker_process", *([BACKGROUND] if background else [])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # The loan replaces this PYTHONPATH, as other people's commands must not find our packages.
            env=loan.environment | {"PYTHONPATH": str(PACKAGES_FOLDER)},
            creationflags=flags,
            # Ctrl+C is for the parent to handle. Not a new session, in which Linux would ignore a low priority.
            process_group=0 if os.name == "posix" else None,
        )

    def call(self, call: bytes, on_start: Callable[[], None] = lambda: None) -> bytes:
        """Sends a pickled call and returns the pickled reply. Raises EOFError or OSError if the process has died."""
        assert self._process.stdin and self._process.stdout
        send(self._process.stdin, call)
        while (reply := receive(self._process.stdout)) == STARTED:
            on_start()
        return reply

    def ask(self, function: Callable[..., Any], *args: Any) -> Any:
        """Returns the function's result. Raises OSError if the worker gave none."""
        with suppress(EOFError):
            outcome, value = pickle.loads(self.call(pickle.dumps((function, args))))
            if outcome == "result":
                return value
        raise OSError(f"The worker failed in {function.__name__}.")

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def kill(self) -> None:
        if self._process.returncode is None:
            kill_tree(self._process.pid)

    def dispose(self) -> None:
        self.kill()
        self._process.wait()
        self.close_pipes()

    def close_pipes(self) -> None:
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()


@dataclass(eq=False)
class _Idle:
    process: WorkerProcess
    held_bytes: int | None = None
    """None until it has cleared its caches and is fit to be lent."""
    cleared: threading.Event = field(default_factory=threading.Event)
    removed: threading.Event = field(default_factory=threading.Event)


class IdleWorkers:
    """The processes that no pool is using, oldest first. Whoever removes one from the list must use or end it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[_Idle] = []

    def borrow(self, background: bool, loan: Loan) -> WorkerProcess | None:
        """Returns an idle process that has begun this loan, or None if none fits."""
        kind = _kind(background, loan)
        while loan.folder and (idle := self._remove_newest(kind)):
            if idle.cleared.wait(_CLEARING_SECONDS) and idle.held_bytes is not None:
                with suppress(OSError):  # it died while idle
                    idle.process.ask(begin_loan, loan)
                    return idle.process
            idle.process.dispose()
        return None

    def give_back(self, process: WorkerProcess) -> None:
        """Keeps a process that is running no task. Doesn't wait for it."""
        idle = _Idle(process)
        with self._lock:
            self._idle.append(idle)
        threading.Thread(target=self._keep, args=(idle,), name="idle worker", daemon=True).start()

    def end_all(self) -> None:
        """Ends the idle processes, so that the next task starts a fresh one."""
        for idle in list(self._idle):
            self._end(idle)

    def disown(self) -> None:
        """Lets go of the processes in a forked child, since they are its parent's."""
        for idle in self._idle:
            if idle.cleared.is_set():
                idle.process.close_pipes()
        self._lock, self._idle = threading.Lock(), []

    def _keep(self, idle: _Idle) -> None:
        with suppress(OSError, ValueError):  # it died, or was ended and its pipes closed
            idle.held_bytes = idle.process.ask(end_loan)
        idle.cleared.set()
        if idle.held_bytes is not None and idle.held_bytes <= MAX_IDLE_BYTES:
            while surplus := self._oldest_if_over_limit():
                self._end(surplus)
            idle.removed.wait(IDLE_SECONDS)
        self._end(idle)

    def _oldest_if_over_limit(self) -> _Idle | None:
        with self._lock:
            held_bytes = sum(idle.held_bytes or 0 for idle in self._idle)
            return self._idle[0] if len(self._idle) > MAX_IDLE or held_bytes > MAX_IDLE_BYTES else None

    def _remove_newest(self, kind: Kind) -> _Idle | None:
        for idle in self._idle[::-1]:
            if idle.process.kind == kind and self._remove(idle):
                return idle
        return None

    def _end(self, idle: _Idle) -> None:
        if self._remove(idle):
            idle.process.dispose()

    def _remove(self, idle: _Idle) -> bool:
        with self._lock:
            if idle not in self._idle:
                return False
            self._idle.remove(idle)
        idle.removed.set()
        return True


IDLE_WORKERS = IdleWorkers()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=IDLE_WORKERS.disown)

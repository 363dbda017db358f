"""How long work reports its progress and learns that it should stop, in the window and on the command line alike."""

import threading
from collections.abc import Callable


class Cancelled(Exception):
    """The person asked to stop. What was finished before is kept."""


class Monitor:
    def __init__(self, on_progress: Callable[[int, int, str], None] | None = None) -> None:
        self._on_progress = on_progress
        self._cancelled = threading.Event()

    def report(self, done: int, total: int, doing: str = "") -> None:
        """Reports progress, and raises `Cancelled` once that was asked for."""
        if self._on_progress:
            self._on_progress(done, total, doing)
        self.stop_if_cancelled()

    def cancel(self) -> None:
        self._cancelled.set()

    def stop_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def silent(self) -> "Monitor":
        """Returns a monitor that is cancelled with this one and reports nothing, for a step within reported work."""
        silent = Monitor()
        silent._cancelled = self._cancelled
        return silent

"""The program that a worker runs, and the messages that pass between it and its pool."""

import os
import pickle
import queue
import signal
import sys
import threading
from contextlib import suppress
from typing import IO

from projects.system.collector import IN_WORKERS, searching_seldom
from schema.errors import Refusal

BACKGROUND = "--background"
STARTED = b""
LENGTH_BYTES = 8


def is_worker() -> bool:
    return getattr(sys.modules["__main__"].__spec__, "name", None) == "projects.system.worker_process"


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(LENGTH_BYTES))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    return _read(pipe, int.from_bytes(_read(pipe, LENGTH_BYTES)))


def _read(pipe: IO[bytes], length: int) -> bytes:
    data = pipe.read(length)
    if len(data) < length:
        raise EOFError
    return data


def kill_tree(pid: int) -> None:
    """Kills a worker and whatever it started."""
    import psutil

    children = []
    with suppress(psutil.Error):
        children = psutil.Process(pid).children(recursive=True)
    for child in children:
        with suppress(psutil.Error):
            child.kill()
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)  # the group also holds children whose own parent has gone


def _failure(error: BaseException) -> bytes:
    # A library's exception travels by name: unpickling it would load that library in the window's process.
    if isinstance(error, Refusal) or (isinstance(error, Exception) and type(error).__module__ == "builtins"):
        with suppress(Exception):
            message = pickle.dumps(("error", error))
            pickle.loads(message)
            return message
    if isinstance(error, Refusal):
        return pickle.dumps(("error", Refusal(str(error))))
    return pickle.dumps(("foreign", (type(error).__name__, str(error))))


def _listen(requests: IO[bytes], calls: "queue.SimpleQueue[bytes]") -> None:
    """Queues the calls, and kills this worker when the pipe closes, as it does however the parent dies."""
    try:
        while True:
            calls.put(receive(requests))
    finally:
        kill_tree(os.getpid())


@searching_seldom(IN_WORKERS)
def main() -> None:
    # The protocol moves to private descriptors, out of reach of prints and of children.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(2 if sys.stderr else nowhere, 1)

    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, calls), daemon=True).start()
    if BACKGROUND in sys.argv and hasattr(os, "nice"):
        os.nice(10)

    while True:
        try:
            function, args = pickle.loads(calls.get())
            send(replies, STARTED)
            reply = pickle.dumps(("result", function(*args)))
        except BaseException as error:
            reply = _failure(error)
        with suppress(OSError):
            send(replies, reply)


if __name__ == "__main__":
    main()

"""Waiting, from a thread, for what an async callable returns."""

import asyncio
import threading
from collections.abc import Awaitable
from contextlib import suppress
from functools import cache
from typing import Any

_STARTING = threading.Lock()


def awaited(awaitable: Awaitable[Any], timeout: float) -> Any:
    """Returns the result, and cancels the call if it takes longer than `timeout`.

    Every call runs in one loop of its own: a client keeps its connections in the loop where it made them, and the
    caller's loop, as in a notebook, stands still until the run ends.
    """
    with _STARTING:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(asyncio.wait_for(awaitable, timeout), loop).result()


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()

    def keep_running() -> None:
        while True:
            with suppress(SystemExit, KeyboardInterrupt):  # one call's `sys.exit` is that document's error
                loop.run_forever()

    threading.Thread(target=keep_running, name="async readers", daemon=True).start()
    return loop

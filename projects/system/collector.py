"""Pausing Python's search for cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collector() -> Iterator[None]:
    """Pauses the search for cycles, for work that makes many objects and little garbage.

    Each search among them takes time, and stops every thread.
    """
    was_on = gc.isenabled()
    if was_on:  # or a thread could switch it off for good, just as another's pause ends
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()

"""Pausing Python's search for cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collector() -> Iterator[None]:
    """For work that makes many objects and no cycles. Each search among them takes time, and stops every thread."""
    if was_on := gc.isenabled():  # or a thread could switch it off for good, just as another's pause ends
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()

"""Making Python's search for cycles cost less."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

IN_COMMANDS = 20_000, 10
"""The new objects between two searches, and the searches between two deeper ones. Python 3.11 has 700 and 10."""
IN_WORKERS = 2_500, 80
"""A page leaves thousands of objects in cycles, which take half as long to free while they are fresh."""


@contextmanager
def searching_seldom(thresholds: tuple[int, int]) -> Iterator[None]:
    """For a process in which no key waits for a search. It takes a tenth off the rules' time."""
    usual = gc.get_threshold()
    gc.set_threshold(*thresholds)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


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

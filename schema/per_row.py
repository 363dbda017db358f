"""An edit leaves a table's other rows the very objects that they were, so what follows from one is worked out once."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress, count
from operator import is_not
from typing import Any, NamedTuple, TypeVar

from schema.model import Model

R = TypeVar("R", bound="Remembering")
T = TypeVar("T")

_LONG = 200
"""From this many rows on, even asking each for its result takes long enough to be felt."""


class Remembering(Model):
    # A slot is no member, so it is not compared, stored or handed on to a changed copy.
    __slots__ = ("results",)


class _Pass(NamedTuple):
    given: tuple[object, ...]
    rows: Sequence[object]
    results: Sequence[Any]


_last_long: dict[object, _Pass] = {}
"""By the function's code."""


def per_row(rows: Iterable[R], compute: Callable[[R], T], *given: object) -> list[T]:
    """Returns `compute` of each row, and keeps the results. `given` must be all that it depends on beside the row."""
    rows = tuple(rows)
    if len(rows) < _LONG:
        return _from_rows(rows, compute, given)
    last = _last_long.get(compute.__code__)
    if last is None or last.given != given:
        last = _Pass(given, (), ())
    start, end = shared_ends(last.rows, rows, is_not)
    middle = _from_rows(rows[start : len(rows) - end], compute, given)
    results = (*last.results[:start], *middle, *last.results[len(last.results) - end :])
    _last_long[compute.__code__] = _Pass(given, rows, results)
    return list(results)


def _from_rows(rows: Iterable[R], compute: Callable[[R], T], given: tuple[object, ...]) -> list[T]:
    name = compute.__code__
    results = []
    for row in rows:
        kept: dict[object, tuple[tuple[object, ...], Any]] | None = getattr(row, "results", None)
        if kept is None:
            kept = {}
            object.__setattr__(row, "results", kept)
        last = kept.get(name)
        if last is None or (last[0] is not given and last[0] != given):
            last = (given, compute(row))
            kept[name] = last
        given = last[0]  # an equal one that the next rows share, which spares comparing it with theirs
        results.append(last[1])
    return results


def shared_ends(old: Sequence[Any], new: Sequence[Any], differ: Callable[[Any, Any], bool]) -> tuple[int, int]:
    """Counts the items that both begin with, and those of the rest that both end with."""
    most = min(len(old), len(new))
    if old is new:
        return most, 0
    start = next(compress(count(), map(differ, old, new)), most)
    end = next(compress(range(most - start), map(differ, reversed(old), reversed(new))), most - start)
    return start, end

"""An edit leaves a table's other rows the very objects that they were, so what follows from one is worked out once."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from schema.model import Model

R = TypeVar("R", bound="Remembering")
T = TypeVar("T")


class Remembering(Model):
    # A slot is no member, so it is not compared, stored or handed on to a changed copy.
    __slots__ = ("results",)


def per_row(rows: Iterable[R], compute: Callable[[R], T], *given: object) -> list[T]:
    """`compute` for each row, which keeps the result. `given` must be all that it depends on beside the row."""
    name, results = compute.__code__, []
    for row in rows:
        kept: dict[object, tuple[tuple[object, ...], Any]] | None = getattr(row, "results", None)
        if kept is None:
            object.__setattr__(row, "results", kept := {})
        last = kept.get(name)
        if last is None or (last[0] is not given and last[0] != given):
            last = kept[name] = (given, compute(row))
        given = last[0]  # an equal one that the next rows share, which spares comparing it with theirs
        results.append(last[1])
    return results

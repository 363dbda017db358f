"""The keys that order a table's stored rows. One more always fits between two, so no edit renumbers the others."""

from collections.abc import Sequence
from typing import NamedTuple

from schema.values.splices import splices

_DIGITS = 8
_STEP = 16**4


class PositionChange(NamedTuple):
    positions: list[str]
    """Of the new version's rows."""
    gone: list[str]
    come: list[tuple[str, int]]
    """Each position with its row's index in the new version. A row that replaces another has its position."""


def change(positions: Sequence[str], old: Sequence[bytes], new: Sequence[bytes]) -> PositionChange:
    """Works out the positions of the rows' `new` texts, from those of the `old`."""
    result = PositionChange([], [], [])
    done = 0
    for splice in splices(old, new):
        result.positions.extend(positions[done : splice.old.start])
        done = splice.old.stop
        freed = positions[splice.old.start : done]
        result.positions.extend(freed[: len(splice.new)])
        if more := splice.new.stop - len(result.positions):
            low = result.positions[-1] if result.positions else ""
            high = positions[done] if done < len(positions) else ""
            result.positions.extend(_between(low, high, more))
        result.gone.extend(freed)
        result.come.extend((result.positions[at], at) for at in splice.new)
    result.positions.extend(positions[done:])
    return result


def _between(low: str, high: str, count: int) -> list[str]:
    """Returns so many positions between two others.

    They are the digits of hexadecimal fractions. An empty bound is the table's edge.
    """
    digits = max(len(low), len(high), _DIGITS)
    start = int(low.ljust(digits, "0"), 16)
    stop = int(high.ljust(digits, "0"), 16) if high else 16**digits
    if stop - start <= count:
        digits += _DIGITS
        start *= 16**_DIGITS
        stop *= 16**_DIGITS
    # Rows mostly come one below the other, so most of the room stays below them.
    step = min((stop - start) // (count + 1), _STEP)
    return [f"{start + step * number:0{digits}x}" for number in range(1, count + 1)]

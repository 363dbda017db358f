"""Shares with their 95% intervals."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from schema.model import Shape

SMALL = 30
"""A share of fewer documents than this is marked."""
Z = 1.959963984540054


class ShareJson(Shape):
    value: float | None
    low: float
    high: float
    small: bool


class Share(NamedTuple):
    """A share from 0 to 1, with the ends of its 95% interval."""

    value: float | None
    """None where there is nothing to count."""
    low: float
    high: float
    small: bool

    @property
    def interval_text(self) -> str:
        """The interval in whole per cent, rounded outwards, so that it never looks surer than it is."""
        return f"{math.floor(self.low * 100 + 1e-9)}–{math.ceil(self.high * 100 - 1e-9)}%"

    @property
    def text(self) -> str:
        return "-" if self.value is None else f"{percent(self.value)} ({self.interval_text})"

    def shape(self) -> ShareJson:
        return ShareJson(**self._asdict())

    def to_json(self) -> dict[str, Any]:
        return self.shape().as_json()


def percent(value: float) -> str:
    """Returns the share in whole per cent. Only all is 100%, and only none is 0%."""
    rounded = round(value * 100)
    if rounded == 100 and value < 1:
        return ">99%"
    if rounded == 0 and value > 0:
        return "<1%"
    return f"{rounded}%"


def share(hits: int, total: int) -> Share:
    """Returns the share with Wilson's interval, for independent things: documents, or one field's values."""
    return _wilson(hits / total, total, total < SMALL) if total else Share(None, 0.0, 1.0, True)


def clustered_share(documents: Iterable[tuple[int, int]]) -> Share:
    """Returns the share of values from each document's (hits, total), or from a `Counter` of those.

    A bad scan spoils all its values at once, so they count for less: this is Wilson's interval for as many independent
    values as would vary as much as these documents do.
    """
    count = hits = total = hits_squared = products = totals_squared = 0
    for (its_hits, its_total), alike in Counter(documents).items():
        if its_total:
            count += alike
        hits += alike * its_hits
        total += alike * its_total
        hits_squared += alike * its_hits * its_hits
        products += alike * its_hits * its_total
        totals_squared += alike * its_total * its_total
    if not total:
        return share(0, 0)
    # The number that they are worth if a document's values always stand or fall together.
    worth = total * total / totals_squared
    value = hits / total
    if count > 1 and 0 < hits < total:
        spread = hits_squared * total**2 - 2 * products * hits * total + totals_squared * hits**2
        variance = spread / total**4 * count / (count - 1)
        worth = min(total, max(worth, value * (1 - value) / variance)) if variance else total
    return _wilson(value, worth, count < SMALL)


def _wilson(value: float, size: float, small: bool) -> Share:
    pull = Z * Z / size
    middle = (value + pull / 2) / (1 + pull)
    reach = Z * math.sqrt((value * (1 - value) + pull / 4) / size) / (1 + pull)
    return Share(value, 0.0 if value == 0 else middle - reach, 1.0 if value == 1 else middle + reach, small)

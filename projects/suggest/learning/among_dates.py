"""A date among a document's other dates."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from projects.suggest.learning.options import Option
from projects.suggest.ranking.features import Bag, measures

_JOINS_A_RANGE = regex.compile(r"\s*(?:[-–—~〜]+|\p{L}{1,7})\s*")


def among_dates(options: Sequence[Option]) -> list[Bag]:
    """Describes each date by its rank, and by the ranges that it starts or ends."""
    days = sorted({option.value.key for option in options})
    ranges = [pair for pair in pairwise(options) if _is_range(*pair)]
    starts, ends = {first.parts for first, _ in ranges}, {last.parts for _, last in ranges}
    first_days, last_days = {first.value.key for first, _ in ranges}, {last.value.key for _, last in ranges}
    rows = []
    for option in options:
        day = option.value.key
        facts = {
            "starts a range": option.parts in starts,
            "ends a range": option.parts in ends,
            "starts a range somewhere": 0.5 * (day in first_days),
            "ends a range somewhere": 0.5 * (day in last_days),
            "is the earliest": 0.5 * (day == days[0]),
            "is the latest": 0.5 * (day == days[-1]),
        }
        rows.append(measures(facts))
    return rows


def _is_range(first: Option, last: Option) -> bool:
    start, end = first.parts[0], last.parts[0]
    if start.line is not end.line or first.value.key > last.value.key:
        return False
    return _JOINS_A_RANGE.fullmatch(start.line.text[start.end : end.start]) is not None

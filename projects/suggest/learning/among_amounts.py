"""An amount among a document's other amounts."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from projects.suggest.learning.document_text import DocumentText
from projects.suggest.learning.options import Option
from projects.suggest.ranking.features import Bag, measures
from schema.normalise import amounts

_SUM_REACH = 5
"""How many amounts apart the steps of one sum may be."""
_MOST_ADDED = 40
"""How many amounts above one may add up to it."""


class _LineEnd(NamedTuple):
    """A line's last amount."""

    offset: int
    """Where it ends in the line's text."""
    size: Decimal


def among_amounts(document: DocumentText, options: Sequence[Option]) -> list[Bag]:
    """Describes each amount by its rank, and by the sums that it takes part in."""
    ends = _line_ends(document, options)
    depths = sorted(ends)
    column = [ends[depth].size for depth in depths]
    ranks = {number: rank for rank, number in enumerate(sorted(set(column), reverse=True))}
    roles = _roles(column)
    rows = []
    for option in options:
        part = option.parts[0]
        number = _number(option)
        depth = document.depth[part.line]
        earlier = column[: bisect_left(depths, depth)][-_SUM_REACH:]
        later = column[bisect_right(depths, depth) :][:_SUM_REACH]
        ends_its_line = depth in ends and ends[depth].offset == part.end
        facts = {
            f"rank {min(ranks.get(number, 6), 6)}": 0.7,
            f"sign {number.compare(0)}": 1.0,
            "rounded later": _is_nearly_among(number, later),
            "rounds an earlier": _is_nearly_among(number, earlier),
            "repeated later": 0.5 if number in later else 0,
            "share of the largest": float(number / max(column)) if number in ranks and number else 0,
            f"ends its line {ends_its_line}": 0.5,
            "bare digits": part.text.isdecimal(),
            "in a sum": bool(roles[number]),
            **dict.fromkeys(roles[number], 1.0),
        }
        rows.append(measures(facts))
    return rows


def _number(option: Option) -> Decimal:
    return amounts.parse_json_number(option.value.key) or Decimal(0)


def _line_ends(document: DocumentText, options: Sequence[Option]) -> dict[int, _LineEnd]:
    """Returns each line's last amount, by the line's depth. Bare digits count only in a currency without decimals."""
    with_marks: dict[int, _LineEnd] = {}
    of_any_form: dict[int, _LineEnd] = {}
    for option in options:
        part = option.parts[0]
        depth = document.depth[part.line]
        of_any_form[depth] = _LineEnd(part.end, abs(_number(option)))
        if not part.text.isdecimal() and (depth not in with_marks or part.end >= with_marks[depth].offset):
            with_marks[depth] = of_any_form[depth]
    return with_marks if len(with_marks) >= 2 else of_any_form


def _is_nearly_among(number: Decimal, others: Sequence[Decimal]) -> bool:
    return any(0 < abs(number - other) <= number / 100 for other in others)


def _roles(column: Sequence[Decimal]) -> dict[Decimal, set[str]]:
    """Returns the parts that each amount plays in sums with those near it."""
    roles: dict[Decimal, set[str]] = defaultdict(set)
    for at, first in enumerate(column):
        for second, third in combinations(column[at + 1 : at + _SUM_REACH], 2):
            for number, role in zip((first, second, third), _roles_in_sum(first, second, third), strict=False):
                roles[number].add(role)
        if _adds_up(column[max(0, at - _MOST_ADDED) : at], first):
            roles[first].add("adds up those above")
    return roles


def _roles_in_sum(first: Decimal, second: Decimal, third: Decimal) -> tuple[str, ...]:
    """Returns the part that each of three amounts plays, or nothing if they make no sum."""
    if first and second and third:
        if first + second == third:
            return "is added to", "is added", "is a sum"
        if first - second == third:
            return "is reduced", "is taken off", "is what remains"
    if first and second - third == first:
        return "is paid for", "is handed over", "is given back"
    return ()


def _adds_up(above: Sequence[Decimal], total: Decimal) -> bool:
    """Returns whether two or more of the amounts just above add up to the total."""
    running = Decimal(0)
    for count, amount in enumerate(reversed(above), 1):
        running += amount
        if count > 1 and running == total and amount != total:
            return True
    return False

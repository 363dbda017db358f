"""What the rest of a document says about a candidate: its arithmetic."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

import regex

from projects.suggest.rules.candidate import ENOUGH, Candidate
from projects.suggest.rules.lines import Line, LinePart
from schema.fields import FieldDef, Schema
from schema.normalise import amounts, normalise

_CENTS = regex.compile(r"\d[.,] ?\d\d(?!\d)")
_THOUSANDS = regex.compile(r"\d[.,]\d{3}(?!\d)")
_COUNT = regex.compile(r"[1-9]\d?")
_SETTLED, _REPEATED = 0.2, 0.08
_REACH = 4
"""How many lines apart the steps of one sum may be."""


def weigh_amounts(schema: Schema, field: FieldDef, found: list[Candidate], lines: list[Line]) -> list[Candidate]:
    has_cents = sum(bool(_CENTS.search(line.text)) for line in lines) >= 2
    has_thousands = field.kind == "money" and sum(bool(_THOUSANDS.search(line.text)) for line in lines) >= 2
    weighed = []
    for candidate in found:
        is_whole = candidate.printed.lstrip("-").isdecimal()
        if (has_cents and is_whole) or (has_thousands and _COUNT.fullmatch(candidate.printed)):
            candidate = candidate.plus(-0.45)  # a count, among amounts that have decimals or thousands
        if field.required and not field.add_up and (_number(candidate) or 0) <= 0:
            candidate = candidate.plus(-0.2)
        weighed.append(candidate)
    strong = [candidate for candidate in weighed if candidate.score >= ENOUGH]
    if field.add_up:
        return weighed + list(_added_up(schema, field, strong))
    return [each.plus(_arithmetic(schema, field, each, strong)) for each in weighed]


def _number(candidate: Candidate) -> Decimal | None:
    return amounts.parse_json_number(candidate.value.key)


def _last_amounts(schema: Schema, field: FieldDef, lines: list[Line]) -> list[Decimal]:
    found = (LinePart(line, 0, len(line.text)).values(schema, field) for line in lines)
    numbers = (amounts.parse_json_number(each[-1][1].key) for each in found if each)
    return [number for number in numbers if number is not None]


def _arithmetic(schema: Schema, field: FieldDef, candidate: Candidate, rivals: list[Candidate]) -> float:
    """Amounts that the next lines settle gain; a running total that they carry on from loses."""
    own, line = _number(candidate), candidate.parts[0].line
    if not own:
        return 0.0
    if candidate.score < ENOUGH:
        # Its caption may be misread or foreign. A sum puts it first among the guesses, but makes no answer of it.
        is_guess = field.required and candidate.score + _SETTLED < ENOUGH
        return _settled(schema, field, own, line) if is_guess else 0.0
    for rival in rivals:
        later, other = rival.parts[0].line, _number(rival)
        if other and other != own and later.page is line.page and 1 < later.number - line.number <= _REACH:
            steps = _last_amounts(schema, field, line.neighbours[line.number + 1 : later.number])
            if abs(other - own) in (*map(abs, steps), abs(sum(steps))):
                return -0.25
    return _settled(schema, field, own, line)


def _settled(schema: Schema, field: FieldDef, own: Decimal, line: Line) -> float:
    below = _last_amounts(schema, field, line.following(_REACH + 1))
    is_difference = any(abs(a) - abs(b) == own for a, b in pairwise(below))
    return _SETTLED if is_difference else _REPEATED if own in map(abs, below) else 0.0


def _added_up(schema: Schema, field: FieldDef, strong: list[Candidate]) -> Iterator[Candidate]:
    """The sum of the first group of neighbouring amounts. A summary further down only repeats them."""
    group: list[Candidate] = []
    for each in sorted({each.parts: each for each in strong if each.why.startswith("beside")}.values(), key=_order):
        if group and (_order(each)[0] != _order(group[-1])[0] or _order(each)[1] - _order(group[-1])[1] > 1):
            if len(group) > 1:
                break
            group = []
        group.append(each)
    numbers = [_number(each) or Decimal(0) for each in group]
    if len(group) < 2:
        return
    best = max(each.score for each in strong) + 0.05
    is_repeat = (
        len({each.parts[0].line.text for each in group}) == 1 and len({each.parts[0].line for each in group}) > 1
    )
    printed = [each for each, number in zip(group, numbers, strict=True) if 2 * number == sum(numbers)]
    if printed and (len(group) > 2 or is_repeat or _names_the_sum(group)):
        yield printed[-1]._replace(score=best)
    else:
        value = normalise(schema, field, f"{sum(numbers):f}", number=True)
        yield Candidate(value, tuple(each.parts[0] for each in group), best, f"the sum of {len(group)} lines")


def _names_the_sum(pair: list[Candidate]) -> bool:
    """Two equal amounts are two halves, unless one caption is the other with a word added."""
    first, second = (set(regex.findall(r"\w+", each.why.casefold())) for each in pair)
    return first < second or second < first


def _order(candidate: Candidate) -> tuple[int, int, int]:
    part = candidate.parts[0]
    return part.line.page.page, part.line.number, part.start

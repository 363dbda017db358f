"""What a document's other amounts say about a candidate for an amount."""

from decimal import Decimal
from itertools import pairwise, permutations

import regex

from projects.suggest.rules import weights
from projects.suggest.rules.amount_lines import CENTS, AmountLines, has_currency, is_on_several
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.totals import weigh_totals
from schema.fields import FieldDef, Schema
from schema.normalise import amounts, normalise
from schema.page.lines import Line
from schema.values.meanings import meaning_of, means

_THOUSANDS = regex.compile(r"\d[.,]\d{3}(?!\d)")
_COUNT = regex.compile(r"[1-9]\d?")
_MOST_RIVALS = 12
"""Totals are compared in pairs, and a long statement may print hundreds."""
_REACH = 4
"""How many lines apart the steps of one sum may be."""


def weigh_amounts(schema: Schema, field: FieldDef, found: list[Candidate], lines: list[Line]) -> list[Candidate]:
    """Returns the candidates with new scores, and with the sum of several lines if the field adds up."""
    weighed = _weigh_forms(field, found, lines)
    meaning = meaning_of(field) if field.kind == "money" else None
    name = meaning.name if meaning else ""
    if field.add_up or name == "tax":
        return _with_sums(schema, field, weighed, AmountLines(schema, field, lines))
    if name == "total":
        return _with_last_total_first(schema, field, weighed, AmountLines(schema, field, lines))
    if name == "subtotal":
        return _with_net_first(weighed, AmountLines(schema, field, lines))
    strong = [candidate for candidate in weighed if candidate.score >= weights.ENOUGH]
    return [each.plus(_weight_of_sums(schema, field, each, strong)) for each in weighed]


def _with_last_total_first(
    schema: Schema, field: FieldDef, found: list[Candidate], printed: AmountLines
) -> list[Candidate]:
    """Returns the candidates for the amount to pay. A total that a tip or a voucher carries on to another trails it."""
    weighed = weigh_totals(schema, found, printed)
    captioned = {each.parts for each in found if each.score >= weights.ENOUGH}
    strong = [each for each in weighed if each.parts in captioned and each.score >= weights.ENOUGH]
    most = _ceilings(schema, field, sorted(strong, key=lambda each: -each.score)[:_MOST_RIVALS], printed)
    return [each._replace(score=min(each.score, most.get(each.value.key, each.score))) for each in weighed]


def _ceilings(schema: Schema, field: FieldDef, strong: list[Candidate], printed: AmountLines) -> dict[str, float]:
    """Returns the most that each total may score which has to trail another, by its value's key."""
    most = {}
    for earlier, later in permutations(strong, 2):
        if _is_left_to_pay(later, earlier, printed):
            most[later.value.key] = earlier.score + weights.RUNNING_TOTAL
        elif _leads_to(schema, field, earlier, later) and _number(later) not in printed.nets_of(_number(earlier)):
            most[earlier.value.key] = later.score + weights.RUNNING_TOTAL
    return most


def _is_left_to_pay(rest: Candidate, total: Candidate, printed: AmountLines) -> bool:
    """Returns whether an amount is what remains of a total with tax after a payment in advance."""
    paid = abs(_number(total)) - abs(_number(rest))
    return paid > 0 and bool(printed.nets_of(abs(_number(total)))) and paid in printed.captioned("amount_paid")


def _with_net_first(found: list[Candidate], printed: AmountLines) -> list[Candidate]:
    """Returns the candidates for a subtotal, with a gain for the amount that the tax makes up to the largest total."""
    if printed.gross is None:
        return found
    net = min(printed.nets_of(printed.gross))
    if any(each.score >= weights.ENOUGH for each in found):
        return [each.plus(weights.NET_OF_TOTAL) if abs(_number(each)) == net else each for each in found]
    last = [each for amounts in printed.by_line.values() for each in amounts if each.size == net][-1]
    return [*found, Candidate(last.value, (last.part,), weights.NET_WITHOUT_CAPTION)]


def _with_sums(schema: Schema, field: FieldDef, found: list[Candidate], printed: AmountLines) -> list[Candidate]:
    """Returns the candidates and their sum. Of taxes, those lead that the rates or the other amounts bear out."""
    strong = [each for each in found if each.score >= weights.ENOUGH]
    lead = max((each.score for each in strong), default=weights.ENOUGH + weights.BORNE_OUT)
    sums = [_added_up(schema, field, _first_group(strong), lead)]
    if not means(field, "tax"):
        return [*found, *filter(None, sums)]
    rated = [Candidate(each.amount.value, (each.amount.part,), lead) for each in printed.rated_taxes]
    if len({each.rate for each in printed.rated_taxes}) == len(rated) > 1:
        sums.append(_sum_of(schema, field, rated, lead + weights.BORNE_OUT))
    every = [*found, *rated, *filter(None, sums)]
    return [each.plus(weights.BORNE_OUT) if _makes_up_a_total(each, printed) else each for each in every]


def _makes_up_a_total(tax: Candidate, printed: AmountLines) -> bool:
    gross = printed.gross
    return tax.score >= weights.ENOUGH and gross is not None and gross - _number(tax) in printed.nets_of(gross)


def _weigh_forms(field: FieldDef, found: list[Candidate], lines: list[Line]) -> list[Candidate]:
    """Marks down a count among amounts that have decimals or thousands, and a required amount of nothing."""
    has_cents = is_on_several(CENTS, lines)
    has_thousands = field.kind == "money" and is_on_several(_THOUSANDS, lines)
    must_be_positive = field.required and not field.add_up
    weighed = []
    for candidate in found:
        if (has_cents and _is_bare_and_whole(candidate)) or (has_thousands and _COUNT.fullmatch(candidate.printed)):
            candidate = candidate.plus(weights.COUNT_AMONG_AMOUNTS)
        if must_be_positive and _number(candidate) <= 0:
            candidate = candidate.plus(weights.NOT_POSITIVE)
        weighed.append(candidate)
    return weighed


def _is_bare_and_whole(candidate: Candidate) -> bool:
    return candidate.printed.lstrip("-").isdecimal() and not has_currency(candidate.parts[0])


def _number(candidate: Candidate) -> Decimal:
    return amounts.parse_json_number(candidate.value.key) or Decimal(0)


def _last_amounts(schema: Schema, field: FieldDef, lines: list[Line]) -> list[Decimal]:
    """Returns the last amount of each line that has one."""
    numbers = []
    for line in lines:
        if found := line.whole.values(schema, field):
            _, value = found[-1]
            numbers.append(amounts.parse_json_number(value.key))
    return [number for number in numbers if number is not None]


def _weight_of_sums(schema: Schema, field: FieldDef, candidate: Candidate, rivals: list[Candidate]) -> float:
    """Returns a gain for an amount that the next lines settle, and a loss for a total that they carry on from."""
    if not _number(candidate):
        return 0.0
    if candidate.score < weights.ENOUGH:
        # Its caption may be misread or foreign. A sum puts it first among the guesses, but makes no answer of it.
        stays_a_guess = field.required and candidate.score + weights.SETTLED < weights.ENOUGH
        return _weight_of_next_lines(schema, field, candidate) if stays_a_guess else 0.0
    if any(_leads_to(schema, field, candidate, rival) for rival in rivals):
        return weights.RUNNING_TOTAL
    return _weight_of_next_lines(schema, field, candidate)


def _leads_to(schema: Schema, field: FieldDef, earlier: Candidate, later: Candidate) -> bool:
    """Returns whether the amounts between two candidates, or one of them, make up their difference.

    Where there are none, the amount above them both may.
    """
    first, last = earlier.parts[0].line, later.parts[0].line
    if not _number(later) or _number(later) == _number(earlier):
        return False
    if last.page is not first.page or not 0 < last.number - first.number <= _REACH:
        return False
    between = first.page_lines[first.number + 1 : last.number]
    steps = _last_amounts(schema, field, between or first.page_lines[max(0, first.number - 1) : first.number])
    return abs(_number(later) - _number(earlier)) in (*map(abs, steps), abs(sum(steps)))


def _weight_of_next_lines(schema: Schema, field: FieldDef, candidate: Candidate) -> float:
    own = _number(candidate)
    below = _last_amounts(schema, field, candidate.parts[0].line.following(_REACH + 1))
    if any(abs(paid) - abs(change) == own for paid, change in pairwise(below)):
        return weights.SETTLED
    return weights.REPEATED_BELOW if own in map(abs, below) else 0.0


def _added_up(schema: Schema, field: FieldDef, group: list[Candidate], lead: float) -> Candidate | None:
    """Returns the sum of a group of neighbouring amounts, which may be one of them."""
    if not group:
        return None
    total = sum(map(_number, group))
    score = lead + weights.SUM_OF_LINES
    sums_of_the_rest = [each for each in group if 2 * _number(each) == total]
    if sums_of_the_rest and (len(group) > 2 or not _are_two_halves(*group)):
        return sums_of_the_rest[-1]._replace(score=score)
    return _sum_of(schema, field, group, score)


def _sum_of(schema: Schema, field: FieldDef, group: list[Candidate], score: float) -> Candidate:
    value = normalise(schema, field, f"{sum(map(_number, group)):f}", number=True)
    parts = tuple(each.parts[0] for each in group)
    return Candidate(value, parts, score, why=f"The sum of {' + '.join(part.text for part in parts)}.")


def _first_group(strong: list[Candidate]) -> list[Candidate]:
    """Returns the first two or more candidates that stand beside their captions on consecutive lines.

    A summary further down only repeats them.
    """
    distinct = {each.parts: each for each in strong if each.beside}
    groups: list[list[Candidate]] = []
    for candidate in sorted(distinct.values(), key=_reading_order):
        if groups and _is_next(groups[-1][-1].parts[0].line, candidate.parts[0].line):
            groups[-1].append(candidate)
        else:
            groups.append([candidate])
    return next((group for group in groups if len(group) > 1), [])


def _is_next(line: Line, later: Line) -> bool:
    return later.page.page == line.page.page and later.number - line.number <= 1


def _are_two_halves(one: Candidate, other: Candidate) -> bool:
    """Returns whether two equal amounts add up: not if a line is repeated, or one caption adds a word to the other."""
    line, other_line = one.parts[0].line, other.parts[0].line
    if line is not other_line and line.text == other_line.text:
        return False
    words, other_words = (set(regex.findall(r"\w+", each.beside.casefold())) for each in (one, other))
    return not (words < other_words or other_words < words)


def _reading_order(candidate: Candidate) -> tuple[int, int, int]:
    part = candidate.parts[0]
    return part.line.page.page, part.line.number, part.start

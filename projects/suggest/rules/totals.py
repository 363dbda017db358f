"""Telling the amount to pay by the sums that a document's amounts make."""

from decimal import Decimal
from statistics import median

from projects.suggest.rules import weights
from projects.suggest.rules.amount_lines import AmountLines, has_currency, has_word
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.inferring import own_currency
from schema.fields import Schema
from schema.normalise import units

_LARGE = 1.35
"""From this many times the usual height of a document's amounts, one is set large."""
_MOST_REPEATS = 3
_COIN = Decimal("0.05")
_LEAST_TIMES_ROUNDING = 20
_REACH = 4
"""How many lines below a total its rounded amount may be."""


def weigh_totals(schema: Schema, found: list[Candidate], amounts: AmountLines) -> list[Candidate]:
    """Returns the candidates for the amount to pay, with what the sums and the print say of each."""
    if not found or not amounts.by_line:
        return found
    evidence = _evidence_by_size(amounts)
    if all(each.score < weights.ENOUGH for each in found):
        for size in _prices(amounts) & evidence.keys():
            evidence[size] += weights.PRICE_WITHOUT_TOTAL
    currency = own_currency(schema, amounts.lines)
    weighed = [each.plus(evidence.get(_size(each), 0.0) + _weight_of_printing(each, currency)) for each in found]
    return _with_rounded_first(weighed, amounts)


def _size(candidate: Candidate) -> Decimal:
    return abs(candidate.value.number or Decimal(0))


def _evidence_by_size(amounts: AmountLines) -> dict[Decimal, float]:
    """Returns what speaks for each printed amount. Where much does for one, those that no sum bears out lose."""
    printings = amounts.sizes.items()
    evidence = {size: weights.PER_PRINTING * min(count - 1, _MOST_REPEATS) for size, count in printings if size}
    for sizes, weight in _parts_played(amounts):
        for size in sizes & evidence.keys():
            evidence[size] += weight
    if max(evidence.values(), default=0) < weights.WELL_BORNE_OUT:
        return evidence
    return {size: weight or weights.NOT_BORNE_OUT for size, weight in evidence.items()}


def _parts_played(amounts: AmountLines) -> list[tuple[set[Decimal], float]]:
    """Returns the amounts that play each part in the document's sums, with that part's weight."""
    handed_over = amounts.handed_over
    change = amounts.captioned("change")
    paid = amounts.captioned("card", "cash", "amount_paid", "payment_method") - handed_over - change
    paid |= {cash - back for cash, back in amounts.settlements}
    possible = amounts.sizes.keys() - handed_over - {Decimal(0)}
    nets = {net for size in possible for net in amounts.nets_of(size)}
    return [
        (paid, weights.PAID),
        (set(filter(amounts.holds_tax, possible)), weights.WITH_TAX),
        (amounts.sums_of_items, weights.SUM_OF_ITEMS),
        (_set_large(amounts), weights.LARGE_AMOUNT),
        ({max(possible, default=Decimal(0))}, weights.LARGEST_AMOUNT),
        ((nets | handed_over | change) - paid, weights.OTHER_PART_OF_SUM),
    ]


def _prices(amounts: AmountLines) -> set[Decimal]:
    """Returns the largest amount that is called a price or has a currency, which on a ticket is all there is to pay."""
    signed = {found[-1].size for found in amounts.by_line.values() if has_currency(found[-1].part)}
    prices = (signed | amounts.captioned("unit_price", "line_total")) - amounts.handed_over
    return {max(prices)} if prices else set()


def _set_large(amounts: AmountLines) -> set[Decimal]:
    last = [found[-1] for found in amounts.by_line.values()]
    usual = median(each.part.height for each in last)
    return {each.size for each in last if each.part.height >= _LARGE * usual}


def _weight_of_printing(candidate: Candidate, currency: str | None) -> float:
    """Returns the loss for an amount in a second currency, or on a line that proposes a tip."""
    line = candidate.parts[0].line
    printed = {code for word in line.text.split() for code in _currencies_of(word)}
    if printed and currency and currency not in printed:
        return weights.OTHER_CURRENCY
    return weights.PROPOSED_TOTAL if "%" in line.text and has_word(line, "tip") else 0.0


def _currencies_of(word: str) -> list[str]:
    bare = word.strip("0123456789.,:()-")
    return units.currencies(bare) if bare and not bare.islower() and units.is_currency(bare) else []


def _with_rounded_first(weighed: list[Candidate], amounts: AmountLines) -> list[Candidate]:
    """Returns the candidates with the best one's lead given to its rounded amount, if that is printed."""
    best = max(weighed, key=lambda each: each.score)
    if _size(best) not in amounts.sizes:
        return weighed
    rounded = _after_rounding(_size(best), amounts) or _paid_in_coins(best, amounts)
    own = [each for each in weighed if _size(each) == rounded and (each.value.number or 0) > 0]
    if not own:
        return weighed
    first = max(own, key=lambda each: each.score)._replace(score=best.score)
    return [first, *(each.plus(weights.BEFORE_ROUNDING) if _size(each) == _size(best) else each for each in weighed)]


def _after_rounding(size: Decimal, amounts: AmountLines) -> Decimal | None:
    """Returns the rounder amount that a printed rounding leads to."""
    steps = sorted(step for step in amounts.captioned("rounding") if 0 < _LEAST_TIMES_ROUNDING * step < size)
    others = (size + sign * step for step in steps for sign in (1, -1))
    return next((each for each in others if each in amounts.sizes and _roundness(each) > _roundness(size)), None)


def _paid_in_coins(total: Candidate, amounts: AmountLines) -> Decimal | None:
    """Returns the amount in whole five cents that follows an odd total, and is within five cents of it."""
    size = _size(total)
    below = (each.size for line in total.parts[0].line.following(_REACH) for each in amounts.by_line.get(line, ()))
    near = (each for each in below if abs(each - size) < _COIN and each not in amounts.handed_over)
    return next((each for each in near if each % _COIN == 0), None) if size % _COIN else None


def _roundness(size: Decimal) -> int:
    """Returns how many of the usual coins and notes an amount can be paid in alone."""
    return sum(size % (_COIN * times) == 0 for times in (1, 2, 10, 20, 100, 200, 1000, 2000, 10000, 20000))

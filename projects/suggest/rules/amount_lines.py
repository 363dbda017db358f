"""A document's amounts, and what their captions and sums show them to be: payments, change and taxes."""

from collections import Counter
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, permutations
from typing import NamedTuple

import regex

from projects.suggest.rules.captions import hits, stray_words
from schema.fields import FieldDef, Schema
from schema.normalise import Value
from schema.normalise.amounts import currency_beside
from schema.page.lines import Line, LinePart
from schema.text import has_digit
from schema.values.meanings import meaning_named

CENTS = regex.compile(r"\d[.,] ?\d\d(?!\d)")
_RATE = regex.compile(r"(?<![\d.,])(\d\d?(?:[.,]\d{1,3})?) ?%")
_BARE_RATE = regex.compile(r"(?<![\d.,])(\d\d?(?:[.,]\d\d?)?)(?![\d.,])")
_NEAR = 3
"""How many lines apart cash and change may be, and how many rows a table of taxes may have."""
_ITEMS_TO_TOTAL = 5
"""How many amounts may stand between the last item and their sum."""
_LOWEST_RATE, _HIGHEST_RATE = 2, 28
_LEAST_NOTE = 5
_BARCODE = 10**12
"""A number from here on is no amount."""


class PrintedSum(NamedTuple):
    """An amount of money where it is printed."""

    part: LinePart
    value: Value
    size: Decimal
    """Without its sign, since tills print payments and change either way."""


class RatedTax(NamedTuple):
    """An amount that a printed rate makes of another amount."""

    amount: PrintedSum
    rate: Decimal


class AmountLines:
    def __init__(self, schema: Schema, field: FieldDef, lines: list[Line]) -> None:
        self.lines = lines
        self._has_cents = is_on_several(CENTS, lines)
        self.by_line = {line: found for line in lines if (found := self._amounts_on(schema, field, line))}
        self.sizes = Counter(size for found in self.by_line.values() for size in {each.size for each in found})
        """On how many lines each amount stands."""

    def _amounts_on(self, schema: Schema, field: FieldDef, line: Line) -> list[PrintedSum]:
        """Returns the line's amounts, without the counts and codes among amounts that have cents."""
        found = line.whole.values(schema, field)
        priced = [(part, value) for part, value in found if not self._has_cents or _is_priced(part)]
        sums = [PrintedSum(part, value, abs(value.number)) for part, value in priced if value.number is not None]
        return [each for each in sums if each.size < _BARCODE]

    def captioned(self, *meanings: str) -> set[Decimal]:
        """Returns the last amount of each line that has a caption with one of these meanings."""
        return {
            found[-1].size for line, found in self.by_line.items() if any(has_word(line, each) for each in meanings)
        }

    @cached_property
    def handed_over(self) -> set[Decimal]:
        return {cash for cash, _ in self.settlements}

    @cached_property
    def settlements(self) -> list[tuple[Decimal, Decimal]]:
        """Each amount that was handed over with its change, where their difference is printed."""
        last = [found[-1] for found in self.by_line.values()]
        pairs = (pair for at in range(len(last)) for pair in permutations(last[at : at + _NEAR], 2))
        return list({(cash.size, change.size) for cash, change in pairs if self._settles(cash, change)})

    def _settles(self, cash: PrintedSum, change: PrintedSum) -> bool:
        if not 0 < change.size < cash.size or cash.size - change.size not in self.sizes:
            return False
        if has_word(change.part.line, "change"):
            return True
        # Without a known caption, it must look like a note. A total, its tax and the net amount add up just as well.
        follows = change.part.line in cash.part.line.following(1)
        above = (each.size for line in _lines_above(cash.part.line) for each in self.by_line.get(line, ()))
        is_below = cash.size - change.size in above
        return follows and is_below and cash.size % _LEAST_NOTE == 0 and change.size not in self.taxes

    @cached_property
    def rated_taxes(self) -> list[RatedTax]:
        """The taxes that their rates bear out, on a tax's own line or in a table under its heading."""
        found: dict[tuple[Decimal, Decimal], RatedTax] = {}
        for line, amounts in self.by_line.items():
            for rate in self._rates_on(line):
                bases = {each.size for each in amounts} if len(amounts) > 1 else self.sizes.keys()
                for amount in amounts:
                    if any(self._is_share(amount.size, rate, base) for base in bases):
                        found.setdefault((rate, amount.size), RatedTax(amount, rate))
        return list(found.values())

    def _rates_on(self, line: Line) -> list[Decimal]:
        is_row = len(self.by_line[line]) > 1 and any(has_word(each, "tax") for each in _lines_above(line))
        is_bare = "%" in line.text and not stray_words(line.text)
        if not (is_row or is_bare or has_word(line, "tax")):
            return []
        printed = _RATE.findall(line.text) or (_BARE_RATE.findall(line.text)[:1] if is_row else [])
        return _likely_rates(printed)

    def _is_share(self, tax: Decimal, rate: Decimal, base: Decimal) -> bool:
        """Returns whether the rate makes this tax of a base, be that net or gross."""
        return 0 < tax < base and (
            self.is_near(tax, base * rate / 100) or self.is_near(tax, base * rate / (100 + rate))
        )

    def is_near(self, printed: Decimal, worked_out: Decimal) -> bool:
        return abs(printed - worked_out) <= (Decimal("0.011") if self._has_cents else 1)

    @cached_property
    def taxes(self) -> set[Decimal]:
        """Each amount that may be a tax, and their sums."""
        rated = [each.amount.size for each in self.rated_taxes]
        alone = (found[0] for line, found in self.by_line.items() if len(found) == 1 and has_word(line, "tax"))
        captioned = [each.size for each in alone if not hits(each.part.line, meaning_named("tax").not_captions)]
        return {*rated, sum(rated, Decimal(0)), *captioned, *accumulate(captioned)} - {Decimal(0)}

    def nets_of(self, gross: Decimal) -> list[Decimal]:
        """Returns the printed amounts that a tax makes up to this one."""
        return [gross - tax for tax in self.taxes if gross - tax in self.sizes and gross > 2 * tax]

    @cached_property
    def gross(self) -> Decimal | None:
        """The largest amount that is a printed amount plus a tax."""
        return max(filter(self.nets_of, self.sizes), default=None)

    def holds_tax(self, gross: Decimal) -> bool:
        """Returns whether a tax is this amount's share by its rate, or makes up a printed amount to it."""
        shares = ((each.amount.size, gross * each.rate / (100 + each.rate)) for each in self.rated_taxes)
        return bool(self.nets_of(gross)) or any(self.is_near(*share) for share in shares)

    @cached_property
    def sums_of_items(self) -> set[Decimal]:
        """The amounts that two or more lines, shortly above them, add up to."""
        last = [found[-1].value.number or Decimal(0) for found in self.by_line.values()]
        running = list(accumulate(filter(None, last), initial=Decimal(0)))
        first_reached = {total: at for at, total in reversed(list(enumerate(running)))}
        sums = set()
        for at, number in enumerate(filter(None, last)):
            ends = range(max(0, at - _ITEMS_TO_TOTAL), at + 1)
            if any(first_reached.get(running[end] - number, end) < end - 1 for end in ends):
                sums.add(number)
        return sums


def _likely_rates(printed: list[str]) -> list[Decimal]:
    rates = (Decimal(each.replace(",", ".")) for each in printed)
    return [rate for rate in rates if _LOWEST_RATE <= rate <= _HIGHEST_RATE]


def _lines_above(line: Line) -> list[Line]:
    return line.page_lines[max(0, line.number - _NEAR) : line.number]


def _is_priced(part: LinePart) -> bool:
    """Returns whether digits are written as money: with cents, a dash in their place, or a currency beside them."""
    return bool(CENTS.search(part.text)) or part.text.endswith((",-", ".-")) or has_currency(part)


def has_currency(part: LinePart) -> bool:
    """Returns whether it is its line's last number and has a currency. In `2 EUR 4.50`, the 2 has none."""
    text = part.line.text
    return not has_digit(text[part.end :]) and bool(currency_beside(text, part.start, part.end))


def is_on_several(pattern: regex.Pattern[str], lines: list[Line]) -> bool:
    return sum(bool(pattern.search(line.text)) for line in lines) >= 2


def has_word(line: Line, meaning: str) -> bool:
    """Returns whether the line has one of a meaning's captions."""
    return bool(hits(line, meaning_named(meaning).captions))

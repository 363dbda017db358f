"""Percentages, with their sign or without."""

import re
from collections.abc import Iterator

from schema.normalise import amounts, units
from schema.normalise.amounts import Amount, AmountStyle, PrintedAmount

_SIGNED = re.compile(r"(?:(?<![\w-])-)?(?<!\d)(?<!\d[.,])\d{1,9}(?:[.,]\d{1,9})? ?%|(?<!\S)%\d{1,3}(?![\d.,])")
_LARGEST_BARE = 100


def parse(text: str, style: AmountStyle) -> Amount | None:
    """Returns the number that the whole text is, with or without a percent sign, and with no other unit."""
    if text.startswith("(") and text.endswith(")"):  # as in VAT (19%), which is no minus
        text = text[1:-1]
    amount = amounts.parse(text, style)
    return Amount(amount.readings) if amount and units.agree(amount.unit, "%") else None


def find(text: str, style: AmountStyle) -> Iterator[PrintedAmount]:
    """Yields the numbers with a percent sign. In a line with none, a bare one will do, as under a heading."""
    if signed := list(_SIGNED.finditer(text)):
        yield from (PrintedAmount(*match.span(), amount) for match in signed if (amount := parse(match[0], style)))
        return
    for each in amounts.find(text, style):
        is_small = min(map(abs, each.amount.readings)) <= _LARGEST_BARE
        if is_small and not amounts.currency_beside(text, each.start, each.end):
            yield each

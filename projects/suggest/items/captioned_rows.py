"""Rows that their own words give away, wherever they stand: the lines of a tax breakdown, and payments."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import permutations, product

from projects.suggest.items.columns import Cells
from projects.suggest.items.layout import TableLayout
from projects.suggest.items.lines.tokens import Token, TokenLine, factors
from projects.suggest.items.lines.wording import captions_among
from schema.fields import FieldDef
from schema.locales import language_data
from schema.normalise import AMOUNTS
from schema.values.meanings import words_of_name

_HIGHEST_RATE = 30
_MOST_NUMBERS = 6
_TITLE_REACH = 6
"""How many lines over a tax's figures its name may stand."""
_ROUNDING, _ROUNDING_SHARE = Decimal("0.021"), Decimal("0.002")

_Parts = dict[str, Token]
"""Of a tax's line: its `rate`, `tax`, `base` and `gross`, as far as it has them."""


def payment_anchors(layout: TableLayout) -> list[Token]:
    """Returns the amounts of the lines that name a way to pay. A card's slip repeats one, which counts once."""
    found: dict[Decimal, Token] = {}
    for line, anchor in layout.amounts.items():
        summary = layout.summary(line)
        is_closing = summary is not None and summary.kind == "closing" and line not in layout.claims.taken
        if is_closing and anchor.number and captions_among(line.tokens, layout.topic.rows):
            found.setdefault(abs(anchor.number), anchor)
    return list(found.values())


def tax_rows(layout: TableLayout) -> list[Cells]:
    """Returns a row for each rate of tax. Of the lines that have the same rate, the fullest is taken."""
    fullest: dict[Decimal | None, _Parts] = {}
    for line in layout.lines:
        if line not in layout.claims.taken and (parts := _tax_parts(layout, line)):
            rate = _rate(parts["rate"])
            if len(parts) > len(fullest.get(rate, ())):
                fullest[rate] = parts
    rows = [_tax_cells(layout, parts) for parts in fullest.values()]
    return sorted(filter(None, rows), key=lambda cells: next(iter(cells.values()))[0].line.index)


def _tax_parts(layout: TableLayout, line: TokenLine) -> _Parts:
    """Returns a line's parts if base x rate = tax, near a tax's name, or else if it names the tax itself."""
    if not 0 < len(line.numbers) <= _MOST_NUMBERS or _is_sale(line):
        return {}
    above = layout.lines[max(0, line.index - _TITLE_REACH) : line.index + 1]
    parts = next(_taxed(line), None)
    if parts and any(captions_among(each.tokens, layout.topic.rows) for each in above):
        return parts
    return _named_tax(layout, line)


def _named_tax(layout: TableLayout, line: TokenLine) -> _Parts:
    """Returns the rate and amount of a line that has one of each and a tax's name, and is no total with that tax."""
    rates, amounts = ([token for token in line.tokens if token.shape == shape] for shape in ("percent", "amount"))
    if len(rates) != 1 or len(amounts) != 1 or not captions_among(line.tokens, layout.topic.rows):
        return {}
    summary = layout.summary(line)
    return {} if summary and summary.kind == "sum" else {"rate": rates[0], "tax": amounts[0]}


def _is_sale(line: TokenLine) -> bool:
    return line.has_text and any(pair[0].number != 1 for each in line.numbers if (pair := factors(line.tokens, each)))


def _taxed(line: TokenLine) -> Iterator[_Parts]:
    """Yields the ways in which one of a line's amounts is a rate's share of another, with or without the tax."""
    rates = [token for token in line.tokens if token.shape == "percent"] or line.numbers
    for whole, rate in product(("base", "gross"), rates):
        percent = _rate(rate) or Decimal(0)
        if 0 < percent <= _HIGHEST_RATE:
            share = percent / (100 + percent if whole == "gross" else 100)
            for parts in _shares(line, rate, share, whole):
                yield parts | {"rate": rate}


def _shares(line: TokenLine, rate: Token, share: Decimal, whole: str) -> Iterator[_Parts]:
    numbers = {token: token.number for token in line.numbers if token.number and token is not rate}
    for (large, of), (tax, taxed) in permutations(numbers.items(), 2):
        if tax.shape == "amount" and abs(of * share - taxed) < max(_ROUNDING, abs(taxed) * _ROUNDING_SHARE):
            sums = [token for token, number in numbers.items() if number == of + taxed]
            yield ({"gross": sums[0]} if sums else {}) | {"tax": tax, whole: large}


def _rate(token: Token) -> Decimal | None:
    return token.percentage if token.shape == "percent" else token.number


def _tax_cells(layout: TableLayout, parts: _Parts) -> Cells:
    cells: Cells = {}
    for column in layout.table.columns:
        if token := parts.pop(_part_for(column), None):
            cells[column.name] = [token]
    line = next((tokens[0].line for tokens in cells.values()), None)
    text = layout.roles.text
    if line and text and text.name not in cells and (names := captions_among(line.tokens, layout.topic.rows)):
        cells[text.name] = list(names[0].tokens)
    return cells


def _part_for(column: FieldDef) -> str:
    if column.kind == "percent":
        return "rate"
    words = words_of_name(column.name)
    parts: dict[str, list[str]] = language_data("tables")["topic"]["taxes"]["parts"]
    named = (part for part, names in parts.items() if not set(names).isdisjoint(words))
    return next(named, "tax" if column.kind in AMOUNTS else "")

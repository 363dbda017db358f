"""A document as lines of tokens: words, and the amounts and dates that several words or a part of one make."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, cached_property
from itertools import groupby, permutations
from statistics import median
from typing import Literal

import regex

from schema.geometry import Box
from schema.locales import language_data
from schema.page import layout
from schema.page.lines import Line, LinePart
from schema.text import UNSPACED_SCRIPTS, digit_count, letters

TokenShape = Literal["word", "integer", "amount", "percent", "date", "code", "sign"]

_PERCENTAGE = regex.compile(r"\d{1,3}(?:[.,]\d{1,4})?")
_ROUNDING, _ROUNDING_SHARE = Decimal("0.011"), Decimal("0.0015")
"""How far count x price may be from the amount. A price that is itself rounded adds to that with each unit."""
_WHOLE_WORD = regex.compile(rf"[{UNSPACED_SCRIPTS}]")
_LONG_WORD = regex.compile(r"\p{L}{4}")
_SHORTEST_NAME = 3
_MOST_FACTORS = 8
LONGEST_COUNT = 3
"""In digits, where only its place says that a number is a count."""
_LONGEST_UNIT = 3


@dataclass(eq=False)
class Token:
    line: "TokenLine" = field(repr=False)
    part: LinePart
    segment: int
    shape: TokenShape
    reading: str
    """Its text, less a times sign or tax letter, and with OCR's slips in a number mended."""
    number: Decimal | None = None
    has_times_sign: bool = False

    @cached_property
    def box(self) -> Box:
        return self.part.box

    @cached_property
    def level(self) -> float:
        """How far down the page it lies, as if the page were not skewed."""
        page = self.part.line.page
        x, y = self.box.centre
        return y - layout.slope(page) * x * page.upright.aspect

    @cached_property
    def span(self) -> tuple[float, float]:
        """Its left and right in page heights, as if the page were not skewed."""
        page = self.part.line.page
        box = self.box
        shift = layout.slope(page) * box.centre[1]
        return box.left * page.upright.aspect + shift, box.right * page.upright.aspect + shift

    @cached_property
    def key(self) -> str:
        return letters(self.part.text)

    @cached_property
    def name_letters(self) -> int:
        """How many letters it gives to a name. A code has none, and a character that is a whole word counts twice."""
        if not self.is_wordy or (2 * digit_count(self.key) > len(self.key) and not _LONG_WORD.search(self.key)):
            return 0
        return sum(2 if _WHOLE_WORD.match(each) else 1 for each in self.key if each.isalpha())

    @cached_property
    def looks_bought(self) -> bool:
        """Whether its line has a count before it: one that multiplies to it, starts the line or stands alone."""
        tokens = self.line.tokens
        counts = [token for token in tokens[: tokens.index(self)] if token.shape == "integer"]
        is_counted = any(token is tokens[0] or token.stands_alone or token.has_times_sign for token in counts)
        return is_counted or bool(factors(tokens, self))

    @property
    def percentage(self) -> Decimal | None:
        match = _PERCENTAGE.search(self.part.text) if self.shape == "percent" else None
        return Decimal(match[0].replace(",", ".")) if match else None

    @property
    def is_unit(self) -> bool:
        return self.is_wordy and self.key in _units()

    @property
    def is_wordy(self) -> bool:
        return self.shape in ("word", "code")

    @property
    def is_long_word(self) -> bool:
        """Whether it is a word, and too long to be a quantity's unit."""
        return self.is_wordy and len(self.key) > _LONGEST_UNIT and not self.is_unit

    @property
    def segment_tokens(self) -> list["Token"]:
        return next(segment for segment in self.line.segments if self in segment)

    @property
    def stands_alone(self) -> bool:
        return [self] in self.line.segments


@dataclass(eq=False)
class TokenLine:
    printed: Line = field(repr=False)
    index: int
    """Counted through all the pages."""
    tokens: list[Token] = field(default_factory=list)

    @property
    def page(self) -> int:
        return self.printed.page.page

    @cached_property
    def height(self) -> float:
        words = self.printed.page.upright.words
        return median(words[index].box.height for index in self.printed.indices) or 1e-9

    @cached_property
    def level(self) -> float:
        return median(token.level for token in self.tokens)

    @cached_property
    def box(self) -> Box:
        return Box.union(token.box for token in self.tokens)

    @cached_property
    def numbers(self) -> list[Token]:
        return [token for token in self.tokens if token.number is not None]

    @cached_property
    def segments(self) -> list[list[Token]]:
        return [list(tokens) for _, tokens in groupby(self.tokens, key=lambda token: token.segment)]

    @cached_property
    def name(self) -> list[Token]:
        """Its longest run of words that may name a thing, which units, codes and tax marks don't."""
        words = [token for at, token in enumerate(self.tokens) if token.name_letters and not self._is_aside(at)]
        runs = (list(run) for _, run in groupby(words, key=lambda token: token.segment))
        return max(runs, key=letters_of_name, default=[])

    @cached_property
    def has_text(self) -> bool:
        return letters_of_name(self.name) >= _SHORTEST_NAME

    def _is_aside(self, at: int) -> bool:
        """Returns whether a word is a quantity's unit, or a short mark after the line's last amount."""
        token, before = self.tokens[at], self.tokens[:at]
        if token.is_unit and before and before[-1].number is not None:
            return True
        amounts = [place for place, each in enumerate(self.tokens) if each.shape == "amount"]
        return bool(amounts) and at > amounts[-1] and not token.is_long_word

    def split_off(self, tokens: Sequence[Token]) -> "TokenLine":
        """Returns a line of these tokens, which this one loses."""
        other = TokenLine(self.printed, self.index)
        other.take(tokens)
        self.take([token for token in self.tokens if token.line is self])
        return other

    def take(self, tokens: Sequence[Token]) -> None:
        """Makes these its tokens."""
        self.tokens = list(tokens)
        for token in tokens:
            token.line = self
        for name in ("level", "box", "numbers", "segments", "name", "has_text"):
            self.__dict__.pop(name, None)

    def distance(self, other: "TokenLine") -> float:
        """Returns how far apart the lines' middles are, in text heights."""
        if self.page != other.page:
            return float("inf")
        return 2 * abs(self.level - other.level) / (self.height + other.height)


def top_down(lines: Iterable[TokenLine]) -> list[TokenLine]:
    return sorted(lines, key=lambda line: line.index)


def renumbered(lines: Iterable[TokenLine]) -> list[TokenLine]:
    """Returns the lines that have tokens, each with its place among them as its index."""
    kept = [line for line in lines if line.tokens]
    for index, line in enumerate(kept):
        line.index = index
    return kept


def factors(tokens: Sequence[Token], product: Token) -> tuple[Token, Token] | None:
    """Returns a count and a price among the tokens that multiply to the product."""
    numbers = [token for token in tokens if token.number and token is not product][-_MOST_FACTORS:]
    pairs = [
        (count, price)
        for count, price in permutations(numbers, 2)
        if multiplies(count.number, price.number, product.number)
    ]
    return min(pairs, key=_unlike_count_and_price, default=None)


def _unlike_count_and_price(pair: tuple[Token, Token]) -> tuple[bool, bool, bool, float]:
    count, price = pair
    is_larger = abs(count.number or Decimal(0)) > abs(price.number or Decimal(0))
    return count.shape != "integer", price.shape != "amount", is_larger, abs(count.span[0] - price.span[0])


def multiplies(count: Decimal | None, price: Decimal | None, product: Decimal | None) -> bool:
    if not (count and price and product):
        return False
    slack = _ROUNDING if count == 1 or price == 1 else max(_ROUNDING, abs(product) * _ROUNDING_SHARE)
    return abs(abs(count * price) - abs(product)) < slack


def letters_of_name(tokens: Sequence[Token]) -> int:
    return sum(token.name_letters for token in tokens)


@cache
def _units() -> frozenset[str]:
    return frozenset(map(letters, language_data("tables")["units"]))

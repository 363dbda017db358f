"""A document as lines of tokens: words, and the amounts and dates that several words or a part of one make."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import groupby, pairwise, permutations
from statistics import median
from typing import Literal

import regex

from schema.fields import FieldDef, Schema
from schema.limits import MAX_DIGITS
from schema.normalise import amounts, find_spans, normalise
from schema.page import layout
from schema.page.lines import Line, LinePart, lines_of
from schema.text import letters, plain
from schema.words import PageWords

Shape = Literal["word", "integer", "amount", "percent", "date", "code", "sign"]

_DATE = FieldDef(name="date", kind="date")
_MONEY = FieldDef(name="amount", kind="money")
_TIMES = "xX×@*"
_AMOUNT_ALONE = regex.compile(r"\p{Sc}?\d[\d.,]*[.,]\d{2,3}(?: ?\p{Sc}| \p{Lu}{3})?")
_TIMES_BETWEEN = regex.compile(rf"(?<=(?<!\d)\d{{1,3}})[{_TIMES}](?=\p{{Sc}}?\d)")
_MARKED = regex.compile(rf"[{_TIMES}]?(?P<core>.*?\d.*?)(?:[{_TIMES}]|(?<=[.,]\d\d)\p{{Lu}})?")
"""A number with a times sign on either side, or a till's tax letter after it."""
_MISREAD_GROUPING = regex.compile(r"(?<=\d)[:;](?=\d{3}$)")
_MISREAD_CURRENCY = regex.compile(r"^\p{L}{1,2}(?=\d{1,3}([.,]\d{2,3})+$)")
_MISREAD_ONE = regex.compile(rf"[{_TIMES}][iIl|]|[iIl|][{_TIMES}]?")
_ROUNDING = Decimal("0.011")
_MOST_FACTORS = 8


@dataclass(eq=False)
class Token:
    line: "TokenLine" = field(repr=False)
    part: LinePart
    segment: int
    shape: Shape
    reading: str
    """Its text, less a times sign or tax letter, and with OCR's slips in a number mended."""
    number: Decimal | None = None
    times: bool = False
    """A times sign touches it."""

    @cached_property
    def span(self) -> tuple[float, float]:
        """Left and right in page heights, as if the page were not skewed."""
        page, box = self.part.line.page, self.part.box
        shift = layout.slope(page) * box.centre[1]
        return box.left * page.upright.aspect + shift, box.right * page.upright.aspect + shift

    @cached_property
    def key(self) -> str:
        return letters(self.part.text)

    @property
    def is_wordy(self) -> bool:
        return self.shape in ("word", "code")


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
        page = self.printed.page.upright
        centres = (page.words[index].box.centre for index in self.printed.indices)
        return median(y - layout.slope(page) * x * page.aspect for x, y in centres)

    @cached_property
    def numbers(self) -> list[Token]:
        return [token for token in self.tokens if token.number is not None]

    @cached_property
    def segments(self) -> list[list[Token]]:
        return [list(tokens) for _, tokens in groupby(self.tokens, key=lambda token: token.segment)]

    @cached_property
    def has_text(self) -> bool:
        """More than the unit of a quantity."""
        return any(
            token.is_wordy and (len(token.key) > 3 or not (before and before.number is not None))
            for before, token in zip([None, *self.tokens], self.tokens, strict=False)
        )

    def distance(self, other: "TokenLine") -> float:
        """In text heights."""
        if self.page != other.page:
            return float("inf")
        return 2 * abs(self.level - other.level) / (self.height + other.height)


def token_lines(schema: Schema, pages: Sequence[PageWords]) -> list[TokenLine]:
    lines: list[TokenLine] = []
    for page in pages:
        for printed in lines_of(page):
            line = TokenLine(printed, len(lines))
            for number, segment in enumerate(printed.segments):
                line.tokens += _tokens(schema, line, segment, number)
            _unglue(schema, line)
            if line.tokens:
                lines.append(line)
    return lines


def factors(tokens: Sequence[Token], product: Token) -> tuple[Token, Token] | None:
    """A count and a price among the tokens that multiply to the product."""
    numbers = [token for token in tokens if token.number and token is not product][-_MOST_FACTORS:]
    pairs = [
        (count, price)
        for count, price in permutations(numbers, 2)
        if _multiplies(count.number, price.number, product.number)
    ]
    return min(pairs, key=_unlike_count_and_price, default=None)


def _unlike_count_and_price(pair: tuple[Token, Token]) -> tuple[bool, bool, bool, float]:
    count, price = pair
    is_larger = abs(count.number or Decimal(0)) > abs(price.number or Decimal(0))
    return count.shape != "integer", price.shape != "amount", is_larger, abs(count.span[0] - price.span[0])


def _multiplies(count: Decimal | None, price: Decimal | None, product: Decimal | None) -> bool:
    return bool(count and price and product and abs(abs(count * price) - abs(product)) < _ROUNDING)


def _tokens(schema: Schema, line: TokenLine, segment: LinePart, number: int) -> Iterator[Token]:
    text, at = plain(segment.text), 0
    dates = find_spans(schema, _DATE, text) if sum(map(str.isdecimal, text)) >= 4 else []
    # Bare digits could be read as a date, but are more often a price or a code.
    for first, last in [
        *(date[:2] for date in dates if not text[date.start : date.end].isdecimal()),
        (len(text), len(text)),
    ]:
        for start, end in _pieces(text, at, first):
            yield _token(schema, line, LinePart(segment.line, segment.start + start, segment.start + end), number)
        if first < last:
            part = LinePart(segment.line, segment.start + first, segment.start + last)
            yield Token(line, part, number, "date", part.text)
        at = last


def _pieces(text: str, start: int, end: int) -> list[tuple[int, int]]:
    pieces: list[tuple[int, int]] = []
    for word in regex.compile(r"\S+").finditer(text, start, end):
        cuts = [word.start(), *(word.start() + sign.start() for sign in _TIMES_BETWEEN.finditer(word[0])), word.end()]
        for left, right in pairwise(cuts):
            is_signed = text[:left] == "- " and _AMOUNT_ALONE.fullmatch(text, left)
            if pieces and (is_signed or _is_one_value(text[slice(*pieces[-1])], text[left:right], right == end)):
                left = pieces.pop()[0]
            pieces.append((left, right))
    return pieces


def _is_one_value(before: str, after: str, is_last: bool) -> bool:
    if not before[-1].isdecimal():
        if regex.search(r"\d[.,]$", before):
            return bool(regex.fullmatch(r"\d{2,3}", after))
        # Many short words are also some currency's code, so only a clear amount takes one.
        is_amount = regex.fullmatch(r"-?\d[\d.,]*" if len(before) == 1 else r"-?(\d+[.,][\d.,]+|0)", after)
        return bool(is_amount) and not before.isdecimal() and _is_currency(before.rstrip("."))
    if after == "%" or regex.fullmatch(r"[.,]\d{2,3}-?", after):
        return True
    if regex.fullmatch(r"-?\p{Sc}?\d{1,3}( \d{3})*", before) and regex.fullmatch(r"\d{3},\d\d", after):
        return True
    return is_last and bool(regex.search(r"[.,]\d+$", before)) and _is_currency(after)


def _is_currency(word: str) -> bool:
    is_initial = len(word) == 1 and word.isascii() and word.isalpha()
    return bool(word) and not is_initial and not any(map(str.isdecimal, word)) and amounts.is_currency(word)


def _token(schema: Schema, line: TokenLine, part: LinePart, segment: int) -> Token:
    text = plain(part.text)
    if part.line.by_ocr:
        text = _MISREAD_GROUPING.sub(".", text)
        is_alone = part.line.segment_at(part.start).text == part.text
        text = _MISREAD_CURRENCY.sub("", text) if is_alone and part.start else text
        stands_apart = len(text) > 1 or part.start == 0 or is_alone
        if stands_apart and _MISREAD_ONE.fullmatch(text):
            return Token(line, part, segment, "integer", "1", Decimal(1), len(text) > 1)
    if not (marked := _MARKED.fullmatch(text)):
        is_word = any(map(str.isalpha, text)) and text not in _TIMES
        return Token(line, part, segment, "word" if is_word else "sign", part.text)
    core = marked["core"]
    if regex.fullmatch(r"\(?-?[\d.,]+ ?%\)?", core):
        return Token(line, part, segment, "percent", part.text)
    number = normalise(schema, _MONEY, core).number if len(core) <= MAX_DIGITS else None
    if number is None or regex.match(r"0\d|\d{9,}$", core) or regex.search(r"[:/#]", core):
        return Token(line, part, segment, "code", part.text)
    times = text[0] in _TIMES or text[-1] in _TIMES
    return Token(line, part, segment, "integer" if core.isdecimal() else "amount", core, number, times)


def _unglue(schema: Schema, line: TokenLine) -> None:
    """A count and a price that ran together are told apart by multiplying to the line's amount."""
    if len(line.tokens) < 2 or not (product := line.tokens[-1]).number or factors(line.tokens, product):
        return
    for at, token in enumerate(line.tokens[:-1]):
        text, (printed, start, end) = plain(token.part.text), token.part
        if token.number == product.number or not regex.fullmatch(r"\d[\d., ]+", text):
            continue
        for cut in range(1, min(4, len(text))):
            head = _token(schema, line, LinePart(printed, start, start + cut), token.segment)
            price = _token(schema, line, LinePart(printed, start + cut, end).trimmed(), token.segment)
            if not text[cut:].lstrip()[:1].isdecimal() or price.shape != product.shape:
                continue
            if _multiplies(head.number, price.number, product.number):
                line.tokens[at : at + 1] = [head, price]
                return
            # OCR reads an @ as a digit.
            counts = [Decimal(1), *(other.number for other in line.tokens[:at])]
            if (
                cut == 1
                and printed.by_ocr
                and any(_multiplies(count, price.number, product.number) for count in counts)
            ):
                line.tokens[at] = price
                return

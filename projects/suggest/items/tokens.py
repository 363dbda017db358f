"""A document as lines of tokens: words, and the amounts and dates that several words or a part of one make."""

from collections.abc import Iterable, Iterator, Sequence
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
from schema.text import digit_count, has_digit, letters, plain
from schema.words import PageWords

TokenShape = Literal["word", "integer", "amount", "percent", "date", "code", "sign"]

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
_PERCENT = regex.compile(r"\(?-?[\d.,]+ ?%\)?")
_NO_AMOUNT = regex.compile(r"^0\d|^\d{9,}$|[:/#]")
"""What marks a number as a code."""
_WORD = regex.compile(r"\S+")
_ROUNDING = Decimal("0.011")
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
    def span(self) -> tuple[float, float]:
        """Its left and right in page heights, as if the page were not skewed."""
        page = self.part.line.page
        box = self.part.box
        shift = layout.slope(page) * box.centre[1]
        return box.left * page.upright.aspect + shift, box.right * page.upright.aspect + shift

    @cached_property
    def key(self) -> str:
        return letters(self.part.text)

    @property
    def is_wordy(self) -> bool:
        return self.shape in ("word", "code")

    @property
    def is_long_word(self) -> bool:
        """Whether it is a word, and too long to be a quantity's unit."""
        return self.is_wordy and len(self.key) > _LONGEST_UNIT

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
        """How far down the page it lies, as if the page were not skewed."""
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
        """Whether it has words other than the unit of a quantity."""
        follows_number = False
        for token in self.tokens:
            if token.is_long_word or (token.is_wordy and not follows_number):
                return True
            follows_number = token.number is not None
        return False

    def distance(self, other: "TokenLine") -> float:
        """Returns how far apart the lines' middles are, in text heights."""
        if self.page != other.page:
            return float("inf")
        return 2 * abs(self.level - other.level) / (self.height + other.height)


def top_down(lines: Iterable[TokenLine]) -> list[TokenLine]:
    return sorted(lines, key=lambda line: line.index)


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
    """Returns a count and a price among the tokens that multiply to the product."""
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
    """Yields the tokens of the line's segment of this number."""

    def part(start: int, end: int) -> LinePart:
        return LinePart(segment.line, segment.start + start, segment.start + end)

    def others(start: int, end: int) -> list[Token]:
        return [_token(schema, line, part(*piece), number) for piece in _pieces(text, start, end)]

    text = plain(segment.text)
    done = 0
    for start, end in _dates(schema, text):
        yield from others(done, start)
        date = part(start, end)
        yield Token(line, date, number, "date", date.text)
        done = end
    yield from others(done, len(text))


def _dates(schema: Schema, text: str) -> list[tuple[int, int]]:
    """Returns where a text has dates. Bare digits could be read as one, but are more often a price or a code."""
    if digit_count(text) < 4:
        return []
    return [(start, end) for start, end, _ in find_spans(schema, _DATE, text) if not text[start:end].isdecimal()]


def _pieces(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Splits a stretch of text at spaces and before times signs, but keeps the parts of one amount together."""
    pieces: list[tuple[int, int]] = []
    for word in _WORD.finditer(text, start, end):
        cuts = [word.start(), *(word.start() + sign.start() for sign in _TIMES_BETWEEN.finditer(word[0])), word.end()]
        for left, right in pairwise(cuts):
            is_signed = text[:left] == "- " and _AMOUNT_ALONE.fullmatch(text, left)
            if pieces and (is_signed or _is_one_value(text[slice(*pieces[-1])], text[left:right], right == end)):
                left = pieces.pop()[0]
            pieces.append((left, right))
    return pieces


def _is_one_value(before: str, after: str, is_last: bool) -> bool:
    """Returns whether two neighbouring pieces make one amount."""
    if before[-1].isdecimal():
        return _ends_number(before, after, is_last)
    if regex.search(r"\d[.,]$", before):
        return bool(regex.fullmatch(r"\d{2,3}", after))
    # Many short words are also some currency's code, so only a clear amount takes one.
    amount = r"-?\d[\d.,]*" if len(before) == 1 else r"-?(\d+[.,][\d.,]+|0)"
    return bool(regex.fullmatch(amount, after)) and _is_currency(before.rstrip("."))


def _ends_number(number: str, after: str, is_last: bool) -> bool:
    """Returns whether a piece is the percent sign, the last digits or the currency of the number before it."""
    if after == "%" or regex.fullmatch(r"[.,]\d{2,3}-?", after):
        return True
    if regex.fullmatch(r"-?\p{Sc}?\d{1,3}( \d{3})*", number) and regex.fullmatch(r"\d{3},\d\d", after):
        return True
    return is_last and bool(regex.search(r"[.,]\d+$", number)) and _is_currency(after)


def _is_currency(word: str) -> bool:
    is_initial = len(word) == 1 and word.isascii() and word.isalpha()
    return bool(word) and not is_initial and not has_digit(word) and amounts.is_currency(word)


def _token(schema: Schema, line: TokenLine, part: LinePart, segment: int) -> Token:
    text = _mended(part) if part.line.by_ocr else plain(part.text)
    marked = _MARKED.fullmatch(text)
    if not marked:
        is_word = any(map(str.isalpha, text)) and text not in _TIMES
        return Token(line, part, segment, "word" if is_word else "sign", part.text)
    core = marked["core"]
    if _PERCENT.fullmatch(core):
        return Token(line, part, segment, "percent", part.text)
    number = _number(schema, core)
    if number is None:
        return Token(line, part, segment, "code", part.text)
    has_times_sign = text[0] in _TIMES or text[-1] in _TIMES
    return Token(line, part, segment, "integer" if core.isdecimal() else "amount", core, number, has_times_sign)


def _mended(part: LinePart) -> str:
    """Returns a piece's text without OCR's usual slips: in a thousands mark, a currency sign and a count of 1."""
    text = _MISREAD_GROUPING.sub(".", plain(part.text))
    is_alone = part.line.segment_at(part.start).text == part.text
    if is_alone and part.start:
        text = _MISREAD_CURRENCY.sub("", text)
    stands_apart = len(text) > 1 or part.start == 0 or is_alone
    if stands_apart and _MISREAD_ONE.fullmatch(text):
        return "1x" if len(text) > 1 else "1"
    return text


def _number(schema: Schema, text: str) -> Decimal | None:
    if len(text) > MAX_DIGITS or _NO_AMOUNT.search(text):
        return None
    return normalise(schema, _MONEY, text).number


def _unglue(schema: Schema, line: TokenLine) -> None:
    """Splits a count and a price that ran together, where they multiply to the line's amount."""
    if len(line.tokens) < 2:
        return
    product = line.tokens[-1]
    if not product.number or factors(line.tokens, product):
        return
    for at, token in enumerate(line.tokens[:-1]):
        if token.number != product.number and (apart := _unglued(schema, token, line.tokens[:at], product)):
            line.tokens[at : at + 1] = apart
            return


def _unglued(schema: Schema, token: Token, earlier: list[Token], product: Token) -> list[Token]:
    """Returns the count and price in a token, or the price alone after an @ that OCR read as a digit."""
    counts = [Decimal(1), *(other.number for other in earlier)]
    for head, price in _splits(schema, token):
        if price.shape != product.shape:
            continue
        if _multiplies(head.number, price.number, product.number):
            return [head, price]
        may_be_at_sign = len(head.part.text) == 1 and token.part.line.by_ocr
        if may_be_at_sign and any(_multiplies(count, price.number, product.number) for count in counts):
            return [price]
    return []


def _splits(schema: Schema, token: Token) -> Iterator[tuple[Token, Token]]:
    """Yields each way to cut a count off the front of a number."""
    text = plain(token.part.text)
    if not regex.fullmatch(r"\d[\d., ]+", text):
        return
    for cut in range(1, min(LONGEST_COUNT + 1, len(text))):
        if text[cut:].lstrip()[:1].isdecimal():
            head = token.part._replace(end=token.part.start + cut)
            rest = token.part._replace(start=head.end).trimmed()
            yield _token(schema, token.line, head, token.segment), _token(schema, token.line, rest, token.segment)

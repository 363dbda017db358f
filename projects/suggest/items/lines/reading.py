"""Reading pages as lines of tokens, with OCR's usual slips in numbers mended."""

from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

import regex

from projects.suggest.items.lines.drift import reseat_amounts
from projects.suggest.items.lines.tokens import LONGEST_COUNT, Token, TokenLine, factors, multiplies, renumbered
from schema.fields import FieldDef, Schema
from schema.limits import MAX_DIGITS
from schema.normalise import amounts, find_spans, normalise
from schema.page.lines import LinePart, lines_of
from schema.text import digit_count, has_digit, plain
from schema.words import PageWords

_DATE = FieldDef(name="date", kind="date")
_MONEY = FieldDef(name="amount", kind="money")
_TIMES = "xX×@*"
_AMOUNT_ALONE = regex.compile(r"\p{Sc}?\d[\d.,]*[.,]\d{2,3}(?: ?\p{Sc}| \p{Lu}{3})?")
_JOINT = regex.compile(rf"(?<=(?<!\d)\d{{1,3}})[{_TIMES}](?=\p{{Sc}}?\d)|(?<==)(?=[\d.,]+%)")
"""Before the times sign of 2x1.50, and before the rate of A=19%."""
_MARKED = regex.compile(rf"[{_TIMES}]?(?P<core>.*?\d.*?)(?:[{_TIMES}]|(?<=[.,]\d\d)\p{{Lu}})?")
"""A number with a times sign on either side, or a till's tax letter after it."""
_MISREAD_GROUPING = regex.compile(r"(?<=\d)[:;](?=\d{3}$)")
_MISREAD_DIGITS = regex.compile(r"(?=.*\d)[\dOoIl]{1,3}(?:[.,][\dOoIlDU]{2,3})+|\d\d[\dOo]{2,6}")
_AS_DIGITS = str.maketrans("OoDUIl", "000011")
_GLUED = regex.compile(
    r"(?<=^\d{1,2}(?:[.,]00)?[xX]?)(?=[A-WYZ]\p{L}{2}|\p{Lo}|[\[(]\p{L})"  # a count and a name
    r"|(?<=\p{L}{4})(?=\d{1,3}(?:[.,]\d{2,3})+$)"  # a name and an amount
)
_COUNT_AND_UNIT = regex.compile(r"\d+(?:[.,]\d+)?(?=\p{L}+\.?$)")
_OF_A_NAME = regex.compile(r"\(\d{1,3}\)?|\d{1,3}\)|\d+[.,]\d\d[\p{Lu}--X]", regex.V1)
"""What is a negative amount, or one with a tax letter, only at a line's end: (12) and 0,33L."""
_MISREAD_CURRENCY = regex.compile(r"^\p{L}{1,2}(?=\d{1,3}([.,]\d{2,3})+$)")
_MISREAD_ONE = regex.compile(rf"[{_TIMES}][iIl|]|[iIl|][{_TIMES}]?")
_PERCENT = regex.compile(r"\(?-?[\d.,]+ ?%\)?")
_NO_AMOUNT = regex.compile(r"^0\d|^\d{9,}$|[:/#]")
"""What marks a number as a code."""
_CODE_APART = regex.compile(r"\d[.,]\d\d\s(?P<code>[1-9])$")
_CODE_GLUED = regex.compile(r"-?\d+[.,]\d\d(?P<code>[1-9])")
_WORD = regex.compile(r"\S+")


def token_lines(schema: Schema, pages: Sequence[PageWords]) -> list[TokenLine]:
    lines = renumbered(line for page in pages for line in _page_lines(schema, page))
    for line in lines:
        _mark_counts(line)
        _unglue(schema, line)
        _mend_amount(schema, line)
    return lines


def _page_lines(schema: Schema, page: PageWords) -> list[TokenLine]:
    lines = [TokenLine(printed, printed.number) for printed in lines_of(page)]
    for line in lines:
        for number, segment in enumerate(line.printed.segments):
            line.tokens += _tokens(schema, line, segment, number)
    if any(line.printed.by_ocr for line in lines):
        _cut_off_tax_codes(schema, [line for line in lines if line.tokens])
    reseat_amounts([line for line in lines if line.tokens])
    return lines


def _cut_off_tax_codes(schema: Schema, lines: list[TokenLine]) -> None:
    """Reads a line's last 1,951 as 1,95 and a till's tax code, where another line ends in cents and that code."""
    codes = {found["code"] for line in lines if (found := _CODE_APART.search(line.printed.text))}
    if not codes:
        return
    amounts_read = (token for line in lines for token in line.tokens if token.shape == "amount")
    decimals = Counter(map(_places, amounts_read))
    for line in lines:
        *others, last = line.tokens
        glued = _CODE_GLUED.fullmatch(last.part.text)
        if glued and glued["code"] in codes and decimals[2] > decimals[3]:
            others += _cut(schema, last, glued.start("code"))
            line.take(others)


def _tokens(schema: Schema, line: TokenLine, segment: LinePart, number: int) -> Iterator[Token]:
    """Yields the tokens of the line's segment of this number."""

    def part(start: int, end: int) -> LinePart:
        return LinePart(segment.line, segment.start + start, segment.start + end)

    def others(start: int, end: int) -> list[Token]:
        return [_token(schema, line, part(*piece), number) for piece in _pieces(text, start, end, segment.line.by_ocr)]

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


def _pieces(text: str, start: int, end: int, by_ocr: bool) -> list[tuple[int, int]]:
    """Splits a stretch of text at spaces, before times signs and where OCR lost a space, but keeps an amount whole."""
    pieces: list[tuple[int, int]] = []
    for word in _WORD.finditer(text, start, end):
        joints = {*_JOINT.finditer(word[0]), *(_GLUED.finditer(word[0]) if by_ocr else ())}
        cuts = sorted({word.start(), *(word.start() + joint.start() for joint in joints), word.end()})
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
    if regex.fullmatch(r"-?\p{Sc}?\d{1,3}( \d{3})*", number) and regex.fullmatch(r"\d{3},\d\d\p{Sc}?|0\d\d", after):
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
    is_last = part.end == len(part.line.text)
    number = _number(schema, core) if is_last or not _OF_A_NAME.fullmatch(text) else None
    if number is None:
        return Token(line, part, segment, "code", part.text)
    has_times_sign = text.strip(_TIMES) != text
    return Token(line, part, segment, "integer" if core.isdecimal() else "amount", core, number, has_times_sign)


def _mended(part: LinePart) -> str:
    """Returns a piece's text without OCR's usual slips: in a digit, a thousands mark, a currency and a count of 1."""
    text = _MISREAD_GROUPING.sub(".", plain(part.text))
    if _MISREAD_DIGITS.fullmatch(text):
        text = text.translate(_AS_DIGITS)
    is_alone = part.line.segment_at(part.start).text == part.text
    if is_alone and part.start:
        text = "0" if text in ("O", "o") else _MISREAD_CURRENCY.sub("", text)
    stands_apart = len(text) > 1 or part.start == 0 or is_alone
    if stands_apart and _MISREAD_ONE.fullmatch(text):
        return "1x" if len(text) > 1 else "1"
    return text


def _number(schema: Schema, text: str) -> Decimal | None:
    if len(text) > MAX_DIGITS or _NO_AMOUNT.search(text):
        return None
    return normalise(schema, _MONEY, text).number


def _mark_counts(line: TokenLine) -> None:
    """Notes the numbers that a times sign of its own makes counts. Between two whole ones, it gives a size."""
    for at, sign in enumerate(line.tokens):
        if sign.shape == "sign" and sign.part.text in "xX×":
            beside = [token for token in line.tokens[max(at - 1, 0) : at + 2] if token.number is not None]
            if beside and sum(token.shape == "integer" and len(token.reading) <= LONGEST_COUNT for token in beside) < 2:
                beside[0].has_times_sign = True


def _mend_amount(schema: Schema, line: TokenLine) -> None:
    """Reads a line's amount as its count x price, if OCR's reading is that with a last digit lost or gained."""
    if not line.printed.by_ocr or len(line.numbers) < 3 or factors(line.tokens, line.numbers[-1]):
        return
    *counts, price, amount = line.numbers
    if price.shape == amount.shape == "amount" and _places(price) != _places(amount):
        _read_as_product(schema, amount, price, counts)


def _read_as_product(schema: Schema, amount: Token, price: Token, counts: list[Token]) -> None:
    products = {count.number * price.number for count in counts if count.number and price.number}
    for reading in (amount.reading[:-1], *(amount.reading + digit for digit in "0123456789")):
        if (number := _number(schema, reading)) in products:
            amount.reading, amount.number = reading, number
            return


def _places(token: Token) -> int:
    return len(regex.split(r"[.,]", token.reading)[-1])


def _unglue(schema: Schema, line: TokenLine) -> None:
    """Splits a count from the price or the unit that it ran into, where that makes it multiply to the line's amount."""
    if len(line.tokens) < 2 or not line.numbers:
        return
    product = line.numbers[-1]
    if not product.number or factors(line.tokens, product):
        return
    for at, token in enumerate(line.tokens[: line.tokens.index(product)]):
        apart = _count_and_unit(schema, token, product) or _unglued(schema, token, line.tokens[:at], product)
        if apart and token.number != product.number:
            line.take([*line.tokens[:at], *apart, *line.tokens[at + 1 :]])
            return


def _count_and_unit(schema: Schema, token: Token, product: Token) -> list[Token]:
    digits = _COUNT_AND_UNIT.match(token.part.text)
    if not digits or token.shape != "code":
        return []
    apart = _cut(schema, token, digits.end())
    prices = token.line.numbers[:-1]
    return list(apart) if any(multiplies(apart[0].number, price.number, product.number) for price in prices) else []


def _cut(schema: Schema, token: Token, at: int) -> tuple[Token, Token]:
    head = token.part._replace(end=token.part.start + at)
    rest = token.part._replace(start=head.end).trimmed()
    return _token(schema, token.line, head, token.segment), _token(schema, token.line, rest, token.segment)


def _unglued(schema: Schema, token: Token, earlier: list[Token], product: Token) -> list[Token]:
    """Returns the count and price in a token, or the price alone after an @ that OCR read as a digit."""
    counts = [Decimal(1), *(other.number for other in earlier)]
    for head, price in _splits(schema, token):
        if price.shape != product.shape:
            continue
        if multiplies(head.number, price.number, product.number):
            return [head, price]
        may_be_at_sign = len(head.part.text) == 1 and token.part.line.by_ocr
        if may_be_at_sign and any(multiplies(count, price.number, product.number) for count in counts):
            return [price]
    return []


def _splits(schema: Schema, token: Token) -> Iterator[tuple[Token, Token]]:
    """Yields each way to cut a count off the front of a number."""
    text = plain(token.part.text)
    if not regex.fullmatch(r"\d[\d., ]+", text):
        return
    for cut in range(1, min(LONGEST_COUNT + 1, len(text))):
        if text[cut:].lstrip()[:1].isdecimal():
            yield _cut(schema, token, cut)

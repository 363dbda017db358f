"""Money and numbers as the world writes them."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from schema.limits import MAX_DIGITS
from schema.locales import DecimalMark

_GAP = " \u00a0\u202f\u2009"
_BARE = r"\d+(?:[.,']\d+)*|(?<![\w.,])[.,]\d+"
_SPACED = rf"\d{{1,3}}(?:[{_GAP}]\d{{3}})+(?:[.,]\d+)?(?![.,]?\d)"
_DIGITS = re.compile(rf"{_SPACED}|{_BARE}")
_UNSPACED_DIGITS = re.compile(_BARE)
_STRAY_SPACE = re.compile(r"(?<=\d) ?([.,]) ?(?=\d\d)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}")
_NO_CENTS = re.compile(r"[.,] ?(?:-{1,2}|=)|/[-=]")
_WORD = re.compile(r"[^\s\d.,:;()*@=+/-]+")
_LETTERS_BEFORE = re.compile(r"[^\W_]*$")
_LETTERS_AFTER = re.compile(r"[^\W_]*")
_MINUS_BEFORE = re.compile(r"(?<![\w-])-(?:(?P<sign>[^\s\d.,-]{1,4})\.? ?)?$|(?<!\w)(?P<first>[^\s\d.,-]{1,4})-$")
_BRACKET_BEFORE = re.compile(r"\( ?(?:(?P<sign>[^\s\d.,(]{1,4})\.? ?)?$")
_BRACKET_AFTER = re.compile(r" ?(?P<sign>[^\s\d.,)]{1,4})? ?\)")
_MINUS_AFTER = re.compile(r"-(?![\w-])")
_USUAL = re.compile(r"(?:([A-Z]{1,3}|[$€£]) ?)?([0-9]{1,20})[.,]([0-9]{2})")
_MAGNITUDES = re.compile(r"thousand|[mb]illions?|mio|mn|bn|k|lakhs?|crores?|[万萬億亿千]")
_LOCAL_SIGNS = (
    "rm rp rs re r kr zł zl kč ft lei лв руб р грн fr sfr tl rmb ksh sh tk dh dhs din kn bs s p n đ 元 円 圆 원 บาท "
    "ريال درهم جنيه ر س د إ रु रू euro euros dollar dollars pound pounds yen yuan rupee rupees rupiah ringgit peso pesos "
    "franc francs baht"
)
_CURRENCY_WORDS = frozenset(_LOCAL_SIGNS.split())
_COUNT_WORDS = frozenset(("x", "×", "#", "%", "no", "qty"))


class Printed(NamedTuple):
    start: int
    end: int
    amount: Decimal


def parse(text: str, mark: DecimalMark | None, *, money: bool) -> Decimal | None:
    """The amount that the whole text is. Money may carry a currency, and a number its unit."""
    if (usual := _USUAL.fullmatch(text)) and _currency_or_none(usual[1]):
        return Decimal(f"{usual[2]}.{usual[3]}")
    return _parse_any(text, mark, money)


def _parse_any(text: str, mark: DecimalMark | None, money: bool) -> Decimal | None:
    text = _STRAY_SPACE.sub(r"\1", text)
    runs = list(_DIGITS.finditer(text))
    if len(runs) != 1 or (value := _digits(runs[0][0], mark, money)) is None:
        return None
    before = text[: runs[0].start()].rpartition(":")[2]
    after = text[runs[0].end() :]
    if dash := _NO_CENTS.match(after):
        after = after[dash.end() :]
    words = _WORD.findall(f"{before} {after}")
    if money and not all(map(is_currency, words)):
        return None
    if not all(is_currency(word) or word.casefold() in _COUNT_WORDS for word in _WORD.findall(before)):
        return None
    if len(words) > 3 or any(_MAGNITUDES.fullmatch(word.casefold()) for word in words):
        return None
    minus = "-" in before or after.strip().startswith("-") or after.endswith("-")
    return value.copy_negate() if minus or ("(" in before and ")" in after) else value


def parse_json_number(text: str) -> Decimal | None:
    if re.fullmatch(rf"-?\d{{1,{MAX_DIGITS}}}(\.\d{{1,{MAX_DIGITS}}})?([eE][-+]?\d\d?)?", text):
        return Decimal(text)
    return None


def key(value: Decimal) -> str:
    """Plain digits without trailing zeros. `Decimal.normalize` would round long ones."""
    digits = f"{value:f}"
    return "0" if not value else digits.rstrip("0").rstrip(".") if "." in digits else digits


def write(value: Decimal, mark: DecimalMark | None, *, money: bool) -> str:
    """With a point, and a further zero where three decimals would be read back as thousands."""
    whole, _, fraction = key(value).partition(".")
    fraction = fraction.ljust(2 if money else 0, "0")
    text = f"{whole}.{fraction}" if fraction else whole
    if len(fraction) == 3 and _digits(text.lstrip("-"), mark, money) != value.copy_abs():
        return text + "0"
    return text


def find(text: str, mark: DecimalMark | None, *, money: bool) -> Iterator[Printed]:
    """The amounts in a line, with their signs and without their currencies."""
    for run in _runs(text):
        start, end = run.span()
        value = _digits(run[0], mark, money)
        if value is None or _in_code(text, start, end, money):
            continue
        before = text[max(0, start - 10) : start]
        if dash := _NO_CENTS.match(text, end):
            end = dash.end()
        minus = _MINUS_BEFORE.search(before)
        opening, closing = _BRACKET_BEFORE.search(before), _BRACKET_AFTER.match(text, end)
        if minus and minus["first"] and is_currency(minus["first"].rpartition(":")[2]):
            start, value = start - 1, value.copy_negate()
        elif minus and not minus["first"] and _currency_or_none(minus["sign"]):
            start, value = start - len(minus[0]), value.copy_negate()
        elif _MINUS_AFTER.match(text, end):
            end, value = end + 1, value.copy_negate()
        elif money and opening and closing and all(map(_currency_or_none, (opening["sign"], closing["sign"]))):
            start, end, value = start - len(opening[0]), closing.end(), value.copy_negate()
        yield Printed(start, end, value)


@lru_cache(maxsize=4096)
def is_currency(word: str) -> bool:
    if any(unicodedata.category(character) == "Sc" for character in word):
        return len(word) <= 4  # $, US$, R$, CAD$
    if word.casefold() in _CURRENCY_WORDS:
        return True
    if len(word) != 3:
        return False
    from babel.core import get_global

    return word.upper() in get_global("all_currencies")


def _currency_or_none(word: str | None) -> bool:
    return not word or is_currency(word)


def _runs(text: str) -> Iterator[re.Match[str]]:
    """Amid other text, `2 100.00` is a count and a price; spaces group thousands where commas mark decimals."""
    for run in _DIGITS.finditer(text):
        others = _WORD.findall(text[: run.start()] + " " + text[run.end() :]) if " " in run[0] else []
        two_groupings = " " in run[0] and re.search(r"[.,]\d{3}$", run[0])  # `1 250,000` is a count and a price too
        if two_groupings or ("." in run[0] and not all(map(is_currency, others))):
            yield from _UNSPACED_DIGITS.finditer(text, run.start(), run.end())
        else:
            yield run


def _in_code(text: str, start: int, end: int, money: bool) -> bool:
    """Whether these digits are part of something else: an order number, a phone number, a rate."""
    digits, before, after = text[start:end], text[max(0, start - 20) : start], text[end : end + 20]
    if re.match(r"0\d", digits) or (money and after.lstrip().startswith("%")):
        return True
    has_cents = re.search(r"[.,]\d\d$", digits)
    if re.search(r"\d[-/]$", before) or re.match(r"[-/]\d", after):
        return not has_cents
    if has_cents:
        return False
    if (joined := re.search(r"([^\W_]+)-$", before)) and not is_currency(joined[1]):
        return True
    if before.endswith("#") or re.match(r"-\w", after):
        return True
    prefix = "".join(_LETTERS_BEFORE.findall(before))
    suffix = "".join(_LETTERS_AFTER.findall(after)[:1])
    prefix_fits = not prefix or is_currency(prefix) or prefix[-1] >= "\u2e80" or (not money and prefix in "xX")
    suffix_fits = not suffix or is_currency(suffix) or (not money and suffix.isalpha())
    return not (prefix_fits and suffix_fits)


def _digits(run: str, mark: DecimalMark | None, money: bool) -> Decimal | None:
    """Digits and separators as a number. The mark settles only one separator before exactly three digits."""
    if len(run) > 4 * MAX_DIGITS:
        return None
    separators = re.findall(r"\D", run)
    if not separators:
        return Decimal(run)
    last = separators[-1]
    whole, _, fraction = run.rpartition(last)
    could_group = len(set(separators)) == 1 and _GROUPED.fullmatch(run.replace(last, "_"))
    if could_group:
        decimal_mark = mark or (None if money else ".")
        if len(separators) > 1 or last != decimal_mark:
            return Decimal(run.replace(last, ""))
    if last not in ".," or last in whole or len(set(separators)) > 2:
        return None
    if len(separators) > 1 and not _GROUPED.fullmatch(re.sub(r"\D", "_", whole)):
        return None
    return Decimal(re.sub(r"\D", "", whole) + "." + fraction)

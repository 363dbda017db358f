"""Works out a document's locale from its words. A wrong answer is far worse than none."""

from collections.abc import Sequence
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar

from schema.locale_amounts import Amounts, clear_mark, printed_amounts
from schema.locale_clues import STRONG, countries
from schema.locale_countries import CLEAR_LEAD, Origin, origin_of
from schema.locale_currencies import Sign, printed_signs
from schema.locale_dates import Shown, orders_shown
from schema.locale_languages import Language, language_of
from schema.locales import UNKNOWN, DateOrder, DecimalMark, Locale, decimals_of, locale_named
from schema.text import clean, plain
from schema.words import PageWords

T = TypeVar("T")

_FIRST_PAGES = 3
_WORDS_OF_A_PAGE = 1000
_LONGEST_LINE = 1000
_NAMES = {"DMY": "day first", "MDY": "month first", "YMD": "year first", ".": "decimal point", ",": "decimal comma"}


class _Finding(NamedTuple, Generic[T]):
    value: T | None = None
    why: str = ""


def document_locale(pages: Sequence[PageWords], tag: str | None = None) -> Locale:
    """The locale that a person set as `tag`, and what the pages show where that says nothing or the print denies it.

    Only the first three pages and the last are read.
    """
    given = locale_named(tag) if tag else UNKNOWN
    text = _text(pages)
    if not text:
        return given
    language, signs, amounts = language_of(text), printed_signs(text), printed_amounts(text)
    origin = origin_of(text, language, signs, clear_mark(amounts.votes()))
    order = _date_order(orders_shown(text, language.code if language else "en"), origin, given)
    currency = _currency(signs, origin, given)
    decimals = _decimals(currency.value, amounts, signs, origin)
    mark = _decimal_mark(amounts, decimals, origin, given)
    findings = [each for each in (order, mark, currency) if each.value and each.why]
    return Locale(
        tag=given.tag or _tag(language, origin),
        date_order=order.value,
        decimal_mark=mark.value,
        currency=currency.value,
        decimals=decimals,
        evidence=tuple(f"{_NAMES.get(str(each.value), each.value)}: {each.why}" for each in findings),
    )


def _text(pages: Sequence[PageWords]) -> str:
    """The lines of the pages that are read. Of a crowded page, the top and the bottom, where addresses stand."""
    lines = []
    for page in (*pages[:_FIRST_PAGES], *pages[max(_FIRST_PAGES, len(pages) - 1) :]):
        words, half = page.words, _WORDS_OF_A_PAGE // 2
        if len(words) > _WORDS_OF_A_PAGE:
            words = words[:half] + words[-half:]
        for _, line in groupby(words, key=lambda word: word.line):
            lines.append(plain(clean(" ".join(word.text for word in line)[:_LONGEST_LINE])))
    return "\n".join(filter(None, lines))


def _date_order(shown: Shown, origin: Origin, given: Locale) -> _Finding[DateOrder]:
    if given.date_order and (given.date_order in shown.orders or not shown.orders or not shown.is_plain):
        return _Finding(given.date_order)
    usual = origin.shared("order")
    if usual and usual not in shown.orders and not shown.is_plain:
        return _Finding()
    if len(shown.orders) == 1:
        return _Finding(next(iter(shown.orders)), shown.why)
    has_one_clue = sum(clue.weight for clue in origin.clues) <= STRONG + 1
    if usual == "MDY" and shown.dotted and has_one_clue:  # the address may be the buyer's
        return _Finding()
    if usual in shown.orders:
        return _Finding(usual, origin.why if "MDY" in shown.orders or usual == "YMD" else shown.why)
    possible = origin.conventions("order")
    if "DMY" not in shown.orders or ("YMD" in shown.orders and "YMD" in possible):
        return _Finding()
    if "MDY" not in shown.orders:
        return _Finding("DMY", shown.why)
    if shown.dotted and not (origin.countries[0] and "MDY" in possible):
        return _Finding("DMY", f"dots in “{shown.dotted}”")
    return _Finding()


def _currency(signs: list[Sign], origin: Origin, given: Locale) -> _Finding[str]:
    """The currency that the amounts are printed in. Where they have no sign, the country's."""
    if given.currency and (not signs or any(given.currency in sign.currencies for sign in signs)):
        return _Finding(given.currency)
    home = origin.shared("currency")
    if not signs:
        return _Finding(home, origin.why)
    times = {code: sum(sign.times for sign in signs if code in sign.currencies) for code in signs[0].currencies}
    leading = [code for code, count in times.items() if count == max(times.values())]
    if len(leading) > 1:
        leading = [code for code in leading if code == home]
    if not leading:
        return _Finding()
    code = leading[0]
    others = sum(sign.times for sign in signs) - times[code]
    is_stray = times[code] == 1 and not signs[0].printed.isupper() and (given.currency or home) not in (None, code)
    if is_stray:  # OCR reads a 6 as €, and an E as £
        return _Finding(given.currency)
    if times[code] >= CLEAR_LEAD * others or (code == home and times[code] > others):
        return _Finding(code, f"“{signs[0].printed}”" + (f" and {origin.why}" if len(times) > 1 and home else ""))
    return _Finding()


def _decimals(currency: str | None, amounts: Amounts, signs: list[Sign], origin: Origin) -> int | None:
    if currency and not (amounts.are_whole and decimals_of(currency) == 2 and not signs):
        return decimals_of(currency)
    possible = {code for sign in signs for code in sign.currencies} | origin.conventions("currency") - {None}
    if 3 in map(decimals_of, possible):
        return 2 if len(amounts.cents) > len(amounts.thousands + amounts.thousandths) else None
    if amounts.cents:
        return 2
    signed = [decimals_of(code) for sign in signs for code in sign.currencies]
    is_signed_whole = signed and amounts.thousands and 2 * signed.count(0) >= len(signed)
    return 0 if amounts.are_whole or is_signed_whole else None


def _decimal_mark(amounts: Amounts, decimals: int | None, origin: Origin, given: Locale) -> _Finding[DecimalMark]:
    votes = amounts.votes(decimals)
    usual = given.decimal_mark or origin.shared("mark")
    marks = {mark for mark, _ in votes}
    if decimals == 0 and len(marks) > 1 and not amounts.cents:  # both group thousands
        return _Finding(given.decimal_mark)
    is_plain = decimals in (0, 3) or any(len(each) > 7 for _, each in votes)
    shown = clear_mark(votes, 1 if is_plain and not given.decimal_mark else 2)
    if shown and shown != given.decimal_mark:
        return _Finding(shown, f"amount “{next(each for mark, each in votes if mark == shown)}”")
    if given.decimal_mark:
        return _Finding(given.decimal_mark)
    agreeing = sum(mark == usual for mark, _ in votes)
    return _Finding(usual, origin.why) if 2 * agreeing >= len(votes) else _Finding()


def _tag(language: Language | None, origin: Origin) -> str:
    country = origin.countries[0] if len(origin.countries) == 1 else ""
    code = language.code if language else countries()[country]["language"] if country else ""
    return f"{code}-{country}" if country else code

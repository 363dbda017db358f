"""Works out a document's locale from its words. A wrong answer is far worse than none."""

from collections.abc import Sequence
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar

from schema.locale.amounts import AmountEndings, clear_mark, printed_amounts
from schema.locale.clues import STRONG, WEAK, countries
from schema.locale.countries import CLEAR_LEAD, CountryGuess, origin_of
from schema.locale.currencies import CurrencySign, printed_signs
from schema.locale.dates import DateEvidence, possible_orders
from schema.locale.languages import Language, language_of
from schema.locales import UNKNOWN, DateOrder, DecimalMark, Locale, decimals_of, locale_named
from schema.text import clean, plain
from schema.words import PageWords

T = TypeVar("T")

_FIRST_PAGES = 3
_END_OF_PAGE = 3000
"""In characters."""
_OFTEN = 3
_LEAD_OVER_COUNTRY = 9
"""Where both marks are on a page, OCR may have lost the tails of most commas."""
_NAMES = {"DMY": "day first", "MDY": "month first", "YMD": "year first", ".": "decimal point", ",": "decimal comma"}


class _Conclusion(NamedTuple, Generic[T]):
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
    shown_mark = clear_mark(amounts.votes())
    origin = CountryGuess((given.country,)) if given.country else origin_of(text, language, signs, shown_mark)
    order = _date_order(possible_orders(text, language.code if language else "en"), origin, given)
    currency = _currency(signs, origin, given)
    is_as_given = given.currency and currency.value == given.currency
    decimals = given.decimals if is_as_given else _decimals(currency.value, amounts, signs, origin)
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
    read = (*pages[:_FIRST_PAGES], *pages[max(_FIRST_PAGES, len(pages) - 1) :])
    return "\n".join(plain(line) for page in read for line in _lines(page) if line)


def _lines(page: PageWords) -> list[str]:
    """Of a crowded page, only those at the top and the bottom, where addresses stand."""
    lines = [clean(" ".join(word.text for word in line)) for _, line in groupby(page.words, lambda word: word.line)]
    text = "\n".join(lines)
    if len(text) <= 2 * _END_OF_PAGE:
        return lines
    top, bottom = text[:_END_OF_PAGE].rpartition(" ")[0], text[-_END_OF_PAGE:].partition(" ")[2]
    return [*top.splitlines(), *bottom.splitlines()]


def _date_order(shown: DateEvidence, origin: CountryGuess, given: Locale) -> _Conclusion[DateOrder]:
    if given.date_order and (given.date_order in shown.orders or not shown.orders or not shown.is_plain):
        return _Conclusion(given.date_order)
    usual = origin.date_orders("YMD" in shown.orders, shown.has_slashes)
    is_unusual = shown.orders.isdisjoint(usual) and (None not in usual or "DMY" not in shown.orders)
    if is_unusual and not shown.is_plain:
        return _Conclusion()
    # Nearly any date with a short year can be read year first, so that takes a country, or nothing else fitting.
    orders = shown.orders if "YMD" in usual else shown.orders - {"YMD"} or shown.orders
    if len(orders) == 1:
        return _Conclusion(next(iter(orders)), shown.why)
    has_little_support = sum(clue.weight for clue in origin.clues) <= STRONG + WEAK
    if shown.dotted and usual - {None} == {"MDY"} and has_little_support:  # the address may be the buyer's
        return _Conclusion()
    fitting = usual & {*orders, None}
    if len(fitting) == 1 and None not in fitting and (len(usual) == 1 or "YMD" not in usual - fitting):
        return _Conclusion(fitting.pop(), origin.why)
    if shown.dotted and orders == {"DMY", "MDY"}:
        return _Conclusion("DMY", f"dots in “{shown.dotted}”")
    return _Conclusion()


def _currency(signs: list[CurrencySign], origin: CountryGuess, given: Locale) -> _Conclusion[str]:
    """The currency that the amounts are printed in. Where they have no sign, the country's."""
    home = given.currency or origin.shared("currency")
    signs = [sign for sign in signs if not sign.may_be_word or home in sign.currencies or sign.times >= _OFTEN]
    if not signs:
        return _Conclusion(home, origin.why)
    commonest = signs[0]
    times = {code: sum(sign.times for sign in signs if code in sign.currencies) for code in commonest.currencies}
    leading = [code for code, count in times.items() if count == max(times.values())]
    if home in leading:
        others = sum(sign.times for sign in signs) - times[home]
        others_why = next((clue.phrase for clue in origin.clues if clue.kind != "currency"), "")
        why = f"“{commonest.printed}”" + (f", {others_why}" if len(times) > 1 and others_why else "")
        return _Conclusion(home, why) if times[home] > others else _Conclusion()
    if len(leading) > 1 or commonest.may_be_word or home in times:  # the last: `$` in Canada, and a mention of USD
        return _Conclusion()
    code = leading[0]
    if home and times[code] == 1:  # OCR reads a 6 as €, and an E as £
        return _Conclusion(None if commonest.printed == code else given.currency)
    others = sum(sign.times for sign in signs) - times[code]
    return _Conclusion(code, f"“{commonest.printed}”") if times[code] >= CLEAR_LEAD * others else _Conclusion()


def _decimals(
    currency: str | None, amounts: AmountEndings, signs: list[CurrencySign], origin: CountryGuess
) -> int | None:
    """The currency's, unless only the country suggests cents and the amounts show none."""
    if currency and (signs or decimals_of(currency) != 2 or not amounts.are_whole):
        return decimals_of(currency)
    of_signs = [decimals_of(code) for sign in signs for code in sign.currencies]
    of_countries = [decimals_of(code) for code in origin.conventions("currency") if code]
    if 3 in of_signs + of_countries:
        return 2 if len(amounts.cents) > len(amounts.thousands + amounts.thousandths) else None
    if amounts.cents:
        return 2
    has_whole_sign = of_signs and 2 * of_signs.count(0) >= len(of_signs)  # ¥ without cents, whether yen or yuan
    return 0 if amounts.are_whole or (has_whole_sign and amounts.thousands) else None


def _decimal_mark(
    amounts: AmountEndings, decimals: int | None, origin: CountryGuess, given: Locale
) -> _Conclusion[DecimalMark]:
    votes = amounts.votes(decimals)
    if decimals == 0 and len(dict(votes)) > 1 and not amounts.cents:  # both group thousands
        return _Conclusion(given.decimal_mark)
    usual = given.decimal_mark or origin.shared("mark")
    one_will_do = decimals in (0, 3) or any(len(amount) >= len("1,234.56") for _, amount in votes)
    fewest = 1 if one_will_do and not given.decimal_mark else 2
    shown = clear_mark(votes, fewest)
    if usual and shown != usual:
        shown = clear_mark(votes, fewest, _LEAD_OVER_COUNTRY)
    if shown and shown != given.decimal_mark:
        return _Conclusion(shown, f"amount “{next(amount for mark, amount in votes if mark == shown)}”")
    if given.decimal_mark:
        return _Conclusion(given.decimal_mark)
    agreeing = sum(mark == usual for mark, _ in votes)
    return _Conclusion(usual, origin.why) if 2 * agreeing >= len(votes) else _Conclusion()


def _tag(language: Language | None, origin: CountryGuess) -> str:
    country = origin.countries[0] if len(origin.countries) == 1 else ""
    code = language.code if language else countries()[country]["language"] if country else ""
    return f"{code}-{country}" if country else code

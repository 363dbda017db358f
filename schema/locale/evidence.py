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

FIRST_PAGES = 3
"""Only these tell a document's locale, so that it doesn't turn on which others happen to have been read."""
_END_OF_PAGE = 3000
"""In characters."""
_OFTEN = 3
_LEAD_OVER_COUNTRY = 9
"""Where both marks are on a page, OCR may have lost the tails of most commas."""
_NAMES = {"DMY": "day first", "MDY": "month first", "YMD": "year first", ".": "decimal point", ",": "decimal comma"}


class _Conclusion(NamedTuple, Generic[T]):
    value: T | None = None
    why: str = ""

    @property
    def evidence(self) -> str:
        """The value and its reason in words, if it has both."""
        return f"{_NAMES.get(str(self.value), self.value)}: {self.why}" if self.value and self.why else ""


def document_locale(pages: Sequence[PageWords], tag: str | None = None) -> Locale:
    """Returns a document's locale, from its first three pages.

    The one that a person set as `tag` comes first. The pages fill in where that says nothing or the print denies it.
    """
    given = locale_named(tag) if tag else UNKNOWN
    text = locale_text(pages)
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
    return Locale(
        tag=given.tag or _tag(language, origin),
        date_order=order.value,
        decimal_mark=mark.value,
        currency=currency.value,
        decimals=decimals,
        evidence=tuple(filter(None, (order.evidence, mark.evidence, currency.evidence))),
    )


def locale_text(pages: Sequence[PageWords]) -> str:
    """Returns the text in which clues to the locale are looked for."""
    read = [page for page in pages if page.page <= FIRST_PAGES]
    return "\n".join(plain(line) for page in read for line in _lines(page) if line)


def _lines(page: PageWords) -> list[str]:
    """Returns a page's lines. Of a crowded page, it takes only the top and the bottom, where addresses stand."""
    lines = [clean(" ".join(word.text for word in line)) for _, line in groupby(page.words, lambda word: word.line)]
    text = "\n".join(lines)
    if len(text) <= 2 * _END_OF_PAGE:
        return lines
    top, bottom = text[:_END_OF_PAGE].rpartition(" ")[0], text[-_END_OF_PAGE:].partition(" ")[2]
    return [*top.splitlines(), *bottom.splitlines()]


def _date_order(shown: DateEvidence, origin: CountryGuess, given: Locale) -> _Conclusion[DateOrder]:
    """Returns the order that was given unless the dates plainly deny it, or else the one that they leave."""
    if given.date_order and not shown.denies(given.date_order):
        return _Conclusion(given.date_order)
    usual = origin.date_orders("YMD" in shown.orders, shown.has_slashes)
    is_unusual = shown.orders.isdisjoint(usual) and (None not in usual or "DMY" not in shown.orders)
    if is_unusual and not shown.is_plain:
        return _Conclusion()
    orders = shown.orders
    # Nearly any date with a short year can be read year first, so that takes a country, or nothing else fitting.
    if "YMD" not in usual and orders != {"YMD"}:
        orders -= {"YMD"}
    if len(orders) == 1:
        return _Conclusion(next(iter(orders)), shown.why)
    return _order_by_custom(orders, usual, shown.dotted, origin)


def _order_by_custom(
    orders: frozenset[DateOrder], usual: set[DateOrder | None], dotted: str, origin: CountryGuess
) -> _Conclusion[DateOrder]:
    """Returns the one of several possible orders that is usual in the country, or else with dots."""
    has_little_support = origin.support <= STRONG + WEAK
    if dotted and usual - {None} == {"MDY"} and has_little_support:  # the address may be the buyer's
        return _Conclusion()
    fitting = usual & {*orders, None}
    if len(fitting) == 1 and None not in fitting and "YMD" not in usual - fitting:
        return _Conclusion(fitting.pop(), origin.why)
    if dotted and orders == {"DMY", "MDY"}:
        return _Conclusion("DMY", f"dots in “{dotted}”")
    return _Conclusion()


def _currency(signs: list[CurrencySign], origin: CountryGuess, given: Locale) -> _Conclusion[str]:
    """Returns the currency that the amounts are printed in. Where they have no sign, it is the country's."""
    home = given.currency or origin.shared("currency")
    signs = [sign for sign in signs if _is_believable(sign, home)]
    if not signs:
        return _Conclusion(home, origin.why)
    leading = _leading_currencies(signs)
    if home in leading:
        return _home_currency(home, signs, origin)
    commonest = signs[0]
    # The last: `$` in Canada, and a mention of USD.
    if len(leading) > 1 or commonest.may_be_word or home in commonest.currencies:
        return _Conclusion()
    return _foreign_currency(leading[0], signs, home, given)


def _is_believable(sign: CurrencySign, home: str | None) -> bool:
    return not sign.may_be_word or home in sign.currencies or sign.times >= _OFTEN


def _votes(code: str, signs: list[CurrencySign]) -> tuple[int, int]:
    """Returns how many printed signs may stand for a currency, and how many can't."""
    in_favour = sum(sign.times for sign in signs if code in sign.currencies)
    return in_favour, sum(sign.times for sign in signs) - in_favour


def _leading_currencies(signs: list[CurrencySign]) -> list[str]:
    """Returns those of the commonest sign's currencies that most signs may stand for."""
    times = {code: _votes(code, signs)[0] for code in signs[0].currencies}
    return [code for code, count in times.items() if count == max(times.values())]


def _home_currency(home: str, signs: list[CurrencySign], origin: CountryGuess) -> _Conclusion[str]:
    in_favour, against = _votes(home, signs)
    if in_favour <= against:
        return _Conclusion()
    reasons = [f"“{signs[0].printed}”"]
    if len(signs[0].currencies) > 1:
        reasons += [clue.phrase for clue in origin.clues if clue.kind != "currency"][:1]
    return _Conclusion(home, ", ".join(reasons))


def _foreign_currency(code: str, signs: list[CurrencySign], home: str | None, given: Locale) -> _Conclusion[str]:
    printed = signs[0].printed
    in_favour, against = _votes(code, signs)
    if home and in_favour == 1:  # OCR reads a 6 as €, and an E as £
        return _Conclusion(None if printed == code else given.currency)
    return _Conclusion(code, f"“{printed}”") if in_favour >= CLEAR_LEAD * against else _Conclusion()


def _decimals(
    currency: str | None, amounts: AmountEndings, signs: list[CurrencySign], origin: CountryGuess
) -> int | None:
    """Returns the currency's decimals, unless only the country suggests cents and the amounts show none."""
    if currency and (signs or decimals_of(currency) != 2 or not amounts.are_whole):
        return decimals_of(currency)
    of_signs = [decimals_of(code) for sign in signs for code in sign.currencies]
    of_countries = [decimals_of(code) for code in origin.conventions("currency") if code]
    return _decimals_shown(amounts, of_signs, of_countries)


def _decimals_shown(amounts: AmountEndings, of_signs: list[int], of_countries: list[int]) -> int | None:
    """Returns how many decimals the amounts show, given those of the currencies that they may be in."""
    if 3 in of_signs + of_countries:
        return 2 if len(amounts.cents) > len(amounts.thousands + amounts.thousandths) else None
    if amounts.cents:
        return 2
    has_whole_sign = of_signs and 2 * of_signs.count(0) >= len(of_signs)  # ¥ without cents, whether yen or yuan
    return 0 if amounts.are_whole or (has_whole_sign and amounts.thousands) else None


def _decimal_mark(
    amounts: AmountEndings, decimals: int | None, origin: CountryGuess, given: Locale
) -> _Conclusion[DecimalMark]:
    """Returns the mark that the amounts clearly show, or else the given one, or else the country's if they agree."""
    votes = amounts.votes(decimals)
    marks = [mark for mark, _ in votes]
    if decimals == 0 and len(set(marks)) > 1 and not amounts.cents:  # both group thousands
        return _Conclusion(given.decimal_mark)
    usual = given.decimal_mark or origin.shared("mark")
    shown = _mark_shown(votes, decimals, usual, is_given=bool(given.decimal_mark))
    if shown and shown != given.decimal_mark:
        _, example = votes[marks.index(shown)]
        return _Conclusion(shown, f"amount “{example}”")
    if given.decimal_mark:
        return _Conclusion(given.decimal_mark)
    return _Conclusion(usual, origin.why) if 2 * marks.count(usual) >= len(marks) else _Conclusion()


def _mark_shown(
    votes: list[tuple[DecimalMark, str]], decimals: int | None, usual: DecimalMark | None, *, is_given: bool
) -> DecimalMark | None:
    """Returns the mark that clearly leads. One that isn't the usual mark must lead by more."""
    one_will_do = decimals in (0, 3) or any(len(amount) >= len("1,234.56") for _, amount in votes)
    fewest = 1 if one_will_do and not is_given else 2
    shown = clear_mark(votes, fewest)
    return clear_mark(votes, fewest, _LEAD_OVER_COUNTRY) if usual and shown != usual else shown


def _tag(language: Language | None, origin: CountryGuess) -> str:
    country = origin.countries[0] if len(origin.countries) == 1 else ""
    if not country:
        return language.code if language else ""
    code = language.code if language else countries()[country]["language"]
    return f"{code}-{country}"

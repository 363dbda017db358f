"""The likeliest currency and date order, with their chances, for suggestions that a person will check.

`evidence.py` concludes only what is certain. This weighs the same clues and fainter ones, and may be wrong.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from schema.locale.amounts import clear_mark, printed_amounts
from schema.locale.clues import FAIR, STRONG, WEAK, CountryClue, cities_in, countries, country_clues
from schema.locale.currencies import CurrencySign, currencies_in, printed_signs
from schema.locale.dates import possible_orders
from schema.locale.languages import language_of, scores_by_words
from schema.locales import DateOrder, decimals_of, language_data

_ODDS_PER_WEIGHT = 9.0
"""How much likelier a weak clue makes its countries."""
_GIVEN = 2 * STRONG
_ENGLISH = 0.7
"""The most that English weighs for the countries that speak it, since it is printed everywhere."""
_PLAIN_LANGUAGE = 2.5
"""The score in words from which a language weighs fully."""
_SMALL_ECONOMY = 50
"""The rank of a country that isn't among the largest."""
_WORLD_CURRENCY_ABROAD, _OTHER_CURRENCY_ABROAD = 0.02, 0.001
_STRAY_WORD, _STRAY_SIGN, _STRAY_CODE = 0.5, 0.1, 0.01
"""The chance that a document prints another currency than its own once, or that OCR makes one up."""
_MOST_PRINTINGS = 3
_UNFITTING_DECIMALS = 0.05
_SHARE_MONTH_FIRST = {"MDY": 1.0, None: 0.6}
"""By a country's usual order. Where that is mixed, many tills are set up the American way."""


class CurrencyGuess(NamedTuple):
    code: str
    chance: float
    clues: tuple[CountryClue, ...]
    """Those for the likeliest country where it is at home, strongest first."""
    sign: CurrencySign | None
    """The printed sign that stands for it best."""


class _Country(NamedTuple):
    code: str
    odds: float
    clues: tuple[CountryClue, ...]


def likely_currencies(text: str, country: str = "", named: Sequence[str] = ()) -> list[CurrencyGuess]:
    """Returns the currencies that anything speaks for, likeliest first.

    `country` is the document's, if that is known, and `named` are codes that follow a caption such as Currency.
    """
    signs = [*printed_signs(text), *(CurrencySign(code, frozenset([code]), _MOST_PRINTINGS) for code in named)]
    origins = _origins(text, country)
    homes = _by_currency(origins)
    odds, anywhere = {}, _odds_of(origins)
    for code in sorted(set(homes).union(*(sign.currencies for sign in signs))):
        at_home = _odds_of(homes[code]) / anywhere
        odds[code] = (at_home + _chance_abroad(code, signs)) * _chance_of_signs(code, signs)
    odds = _by_decimals(odds, text)
    guesses, total = [], sum(odds.values())
    for code in sorted(odds, key=odds.__getitem__, reverse=True):
        clues, sign = homes[code][0].clues if homes[code] else (), _sign_of(code, signs)
        if clues or sign:
            guesses.append(CurrencyGuess(code, odds[code] / total, clues, sign))
    return guesses


def likely_date_order(text: str, country: str = "") -> tuple[DateOrder, float]:
    """Returns whether the day or the month more likely comes first in a date that ends in its year, and the chance."""
    signs = [sign for sign in printed_signs(text) if not sign.may_be_word]
    printed = signs[0].currencies if signs else frozenset()
    month_first = every = 0.0
    for origin in _origins(text, country):
        odds = origin.odds if printed.isdisjoint(currencies_in(origin.code)) else origin.odds * _ODDS_PER_WEIGHT**FAIR
        month_first += odds * _SHARE_MONTH_FIRST.get(countries()[origin.code].get("order"), 0.0)
        every += odds
    chance = month_first / every
    return ("MDY", chance) if chance > 0.5 else ("DMY", 1 - chance)


def _by_currency(origins: list[_Country]) -> dict[str, list[_Country]]:
    homes = defaultdict(list)
    for origin in origins:
        for currency in currencies_in(origin.code):
            homes[currency].append(origin)
    return homes


def _odds_of(origins: list[_Country]) -> float:
    return sum(origin.odds for origin in origins)


@lru_cache(maxsize=8)
def _origins(text: str, given: str) -> list[_Country]:
    """Returns every country with its odds by all but the currency signs, likeliest first."""
    clues = [*country_clues(text), *cities_in(text), *_hints(text), *_habits(text), *_languages(text)]
    clues.sort(key=lambda clue: (-clue.weight, len(clue.countries)))
    largest = language_data("country_hints")["largest_economies"]
    origins = []
    for code in countries():
        strongest = _strongest_of_each_group(code, clues)
        rank = largest.index(code) + 1 if code in largest else _SMALL_ECONOMY
        odds = _ODDS_PER_WEIGHT ** sum(clue.weight for clue in strongest) / math.sqrt(rank)
        shown = tuple(clue for clue in strongest if clue.weight >= WEAK)
        if code == given:
            odds *= _ODDS_PER_WEIGHT**_GIVEN
            shown = shown or (CountryClue("locale", given, frozenset([given]), _GIVEN),)
        origins.append(_Country(code, odds, shown))
    return sorted(origins, key=lambda origin: -origin.odds)


def _strongest_of_each_group(country: str, ranked: list[CountryClue]) -> list[CountryClue]:
    strongest: dict[str, CountryClue] = {}
    for clue in ranked:
        if country in clue.countries:
            strongest.setdefault(clue.group, clue)
    return list(strongest.values())


def _hints(text: str) -> Iterator[CountryClue]:
    for hint in language_data("country_hints")["hints"]:
        if found := re.search(hint["pattern"], text, re.MULTILINE):
            yield CountryClue(hint["kind"], found[0].strip(), frozenset(hint["countries"].split()), hint["weight"])


def _habits(text: str) -> Iterator[CountryClue]:
    """Yields what the way of writing amounts and dates says."""
    votes = printed_amounts(text).votes()
    if clear_mark(votes) == ",":
        example = next(amount for mark, amount in votes if mark == ",")
        yield CountryClue("amount", example, _countries_without("mark", "."), WEAK)
    shown = possible_orders(text, "en")
    if shown.denies("DMY") and "MDY" in shown.orders:
        yield CountryClue("date order", "month first", _countries_without("order", "DMY", "YMD"), WEAK)
    elif shown.denies("MDY") or shown.dotted:
        yield CountryClue("date order", "day first", _countries_without("order", "MDY"), _ENGLISH)


def _countries_without(convention: str, *values: str) -> frozenset[str]:
    return frozenset(code for code, country in countries().items() if country.get(convention) not in values)


def _languages(text: str) -> Iterator[CountryClue]:
    """Yields a clue for the script, and one for each language by its share of the known words."""
    languages = language_data("languages")
    if (language := language_of(text)) and "scripts" in languages[language.code]:
        yield CountryClue("language", _in_english(language.code), language.countries, STRONG)
    scores = scores_by_words(text)
    for code, score in scores.items():
        share = score / max(_PLAIN_LANGUAGE, *scores.values())
        at_home = frozenset(each for each, country in countries().items() if country["language"] == code)
        if spoken_in := frozenset(languages[code]["countries"]):
            yield CountryClue("language", _in_english(code), spoken_in & at_home, STRONG * share)
            yield CountryClue("language", _in_english(code), spoken_in, (STRONG - WEAK / 2) * share)
        else:
            yield CountryClue("language", _in_english(code), at_home, _ENGLISH * share)


@cache
def _in_english(language: str) -> str:
    import babel

    return str(babel.Locale("en").languages[language])


def _sign_of(code: str, signs: Iterable[CurrencySign]) -> CurrencySign | None:
    """Returns the code itself if it is printed, or else the sign that stands for the fewest others."""
    own = [sign for sign in signs if code in sign.currencies]
    return min(own, key=lambda sign: (sign.printed != code, len(sign.currencies)), default=None)


def _chance_abroad(code: str, signs: Sequence[CurrencySign]) -> float:
    """Returns the chance that a document is priced in a currency that isn't its country's. It then prints it."""
    sign = _sign_of(code, signs)
    if sign is None or sign.may_be_word:
        return 0.0
    is_worldwide = code in language_data("country_marks")["world_currencies"]
    return _WORLD_CURRENCY_ABROAD if is_worldwide else _OTHER_CURRENCY_ABROAD


def _chance_of_signs(code: str, signs: Sequence[CurrencySign]) -> float:
    """Returns the chance that a document in this currency prints these signs."""
    own = _sign_of(code, signs)
    chance = 1.0
    for sign in signs:
        if code in sign.currencies:
            continue
        once = _STRAY_CODE if sign.printed in sign.currencies else _STRAY_SIGN
        if sign.may_be_word:
            chance *= _STRAY_WORD
        elif own and not own.may_be_word:  # a card slip's offer to convert prints the other one over and over
            chance *= _STRAY_SIGN * (1 if sign.times <= own.times else _STRAY_WORD)
        else:
            chance *= once ** min(sign.times, _MOST_PRINTINGS)
    return chance


def _by_decimals(odds: dict[str, float], text: str) -> dict[str, float]:
    """Returns the odds, lowered for the currencies that have cents where the amounts have none, or the reverse."""
    amounts = printed_amounts(text)
    has_cents = len(amounts.cents) > 1
    if not (has_cents or amounts.are_whole):
        return odds
    fitting = {code for code in odds if (decimals_of(code) > 0) == has_cents}
    return {code: value * (1 if code in fitting else _UNFITTING_DECIMALS) for code, value in odds.items()}

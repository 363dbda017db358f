"""The currency or unit that stands beside a number, and whether two of them can be the same."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import product
from typing import Literal

from schema.errors import Refusal
from schema.locales import DecimalMark, decimals_of, language_data, locale_named

_NAME_LENGTHS: tuple[Literal["long", "short"], ...] = ("long", "short")
_WORD_AFTER_NUMBER = re.compile(r"[0-9] ?([A-Za-zΩ]+)")
_PLURAL_COUNTS = (1, 2, 5)
"""Between them, they give a unit's singular and its plurals."""


@lru_cache(maxsize=4096)
def is_currency(word: str) -> bool:
    if any(unicodedata.category(character) == "Sc" for character in word):
        return len(word) <= 4 and "¢" not in word  # $, US$, R$, CAD$; but 50¢ is not 50
    return _listed(word) is not None or _is_code(word)


def currencies(unit: str) -> list[str]:
    """Returns the codes that a unit such as `$` or `$ CAD` may stand for, the commonest first.

    Empty if it may be any.
    """
    possible: list[str] = []
    for word in unit.split():
        codes = _codes(word)
        possible = [code for code in codes if code in possible] or possible or codes
    return possible


@lru_cache(maxsize=1024)
def decimals(unit: str) -> int | None:
    """Returns how many decimals amounts in this currency have, if all that it may stand for agree."""
    counts = {decimals_of(code) for code in currencies(unit)}
    return counts.pop() if len(counts) == 1 else None


@lru_cache(maxsize=1024)
def home_mark(unit: str) -> DecimalMark | None:
    """Returns the decimal mark of the country whose currency this usually is.

    None for one of many, such as the euro.
    """
    from babel.core import get_global

    codes = currencies(unit)
    country = codes[0][:2] if codes else ""
    if country not in get_global("territory_languages"):
        return None
    language = get_global("likely_subtags").get(f"und_{country}", "en").partition("_")[0]
    try:
        return locale_named(f"{language}-{country}").decimal_mark
    except Refusal:
        return None


def agree(a: str, b: str) -> bool:
    """Returns whether two units can be the same. One that isn't given agrees with any."""
    if not a or not b:
        return True
    if _bare(a) == _bare(b):
        return not differ_in_case(cased_symbols(f"1 {a}"), cased_symbols(f"1 {b}"))
    if all(map(is_currency, f"{a} {b}".split())):
        ours, theirs = currencies(a), currencies(b)
        return not ours or not theirs or not set(ours).isdisjoint(theirs)
    return not _measures(a).isdisjoint(_measures(b))


def cased_symbols(text: str) -> tuple[str, ...]:
    """Returns the units after a text's numbers that mean another in another case, such as mW and MW.

    One that is written as neither, such as mw, is empty.
    """
    words = _WORD_AFTER_NUMBER.findall(text)
    if not words:
        return ()
    spellings = _spellings_by_case()
    return tuple(word if word in listed else "" for word in words if (listed := spellings.get(word.lower())))


def differ_in_case(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """Returns whether two texts that are otherwise the same have other letter cases where that counts."""
    return any(one and other and one != other for one, other in zip(ours, theirs, strict=False))


@cache
def _spellings_by_case() -> dict[str, set[str]]:
    spellings: dict[str, set[str]] = {}
    for symbol in language_data("values")["units_by_case"]:
        spellings.setdefault(symbol.lower(), set()).add(symbol)
    return spellings


def is_measure(word: str) -> bool:
    """Returns whether it is a unit that has a known name, such as kg or Tage."""
    return _bare(word) in _measure_names()


def is_qualified(words: str) -> bool:
    """Returns whether the words round a number or a date make it a bound or an estimate, as `or more` does."""
    qualifiers = language_data("values")["qualifiers"]
    return any(word in qualifiers for word in re.findall(r"\w+", words.casefold()))


def _listed(word: str) -> list[str] | None:
    signs, folded = language_data("values")["currencies"], word.casefold()
    singular = folded.removesuffix("s") if len(folded) > 4 else folded  # euros, dollars
    return signs.get(singular)


def _is_code(word: str) -> bool:
    if len(word) != 3:
        return False
    from babel.core import get_global

    return word.upper() in get_global("all_currencies")


def _codes(word: str) -> list[str]:
    if (listed := _listed(word)) is not None:
        return listed
    letters = "".join(filter(str.isalpha, word))
    return [letters.upper()] if _is_code(letters) else []


def _bare(unit: str) -> str:
    return "".join(unicodedata.normalize("NFKC", unit).casefold().replace(".", " ").split())


def _measures(unit: str) -> set[str]:
    """Returns what a unit may measure, with its plural's s left off where its name is not known."""
    return _measure_names().get(_bare(unit)) or {_bare(unit).removesuffix("s").removesuffix("e")}


@cache
def _measure_names() -> dict[str, set[str]]:
    """Returns the measures that each word may name.

    A word keeps the meaning of the first language that has it: m is a metre, and not a French month.
    """
    lists = language_data("values")
    names = {_bare(word): {unit} for unit, words in lists["units"].items() for word in words}
    for language in lists["languages_of_units"]:
        names = _measure_names_in(language) | names
    return names


def _measure_names_in(language: str) -> dict[str, set[str]]:
    from babel.units import format_unit

    units = [f"{group}-{name}" for group, members in language_data("values")["measures"].items() for name in members]
    names: dict[str, set[str]] = {}
    for unit, length, count in product(units, _NAME_LENGTHS, _PLURAL_COUNTS):
        written = format_unit(count, unit, length, locale=language)
        names.setdefault(_bare(written.replace(str(count), "", 1)), set()).add(unit)
    return names

"""Finds the currencies that a document prints."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from schema.locales import language_data
from schema.normalise.units import is_currency

_AMOUNT = re.compile(r"\d+(?:[.,']\d+)*(?:[.,]-)?")
_SIGN = r"""(?:[^\W\d_]{1,3}[$£]|[^\W\d_]["."][^\W\d_](?![^\W\d_])|[^\W\d_]{1,4}|[^\w\s.,:;()-])"""
_SIGN_BEFORE = re.compile(rf"(?:(?<![^\W\d_])|(?=\W))({_SIGN})\.?\)?:?\s?-?$")
_SIGN_AFTER = re.compile(rf" ?({_SIGN})(?![^\W\d_])(?!\.? ?\d+[.,]\d)")
_CODE = re.compile(r"(?<![\w-])[A-Z]{3}(?![\w-])")
_PRICE = re.compile(r"[.,](?:\d{2,3}|-)$")


class CurrencySign(NamedTuple):
    printed: str
    currencies: frozenset[str]
    """What it may stand for."""
    times: int

    @property
    def may_be_word(self) -> bool:
        """Whether it may be a thing that is sold, as PEN and CUP may."""
        return self.printed not in _signs() or self.printed in language_data("country_marks")["signs_that_are_words"]


def printed_signs(text: str) -> list[CurrencySign]:
    """Returns the currency signs and codes in the text, commonest first."""
    signs = _signs()
    places = dict(_beside_amounts(text))
    for code in _CODE.finditer(text):
        if code[0] in language_data("country_marks")["unmistakable_codes"]:
            places[code.start()] = code[0]
    counts = Counter(places.values()).most_common()
    return [CurrencySign(printed, signs.get(printed, frozenset([printed])), times) for printed, times in counts]


def is_known_sign(word: str) -> bool:
    """Returns whether it is a listed country's code or sign, in any letter case."""
    return word.upper() in _signs()


def currencies_in(country: str) -> list[str]:
    """Returns the currencies that are at home in a country."""
    if currency := language_data("countries")["countries"][country].get("currency"):
        return [currency]
    return list(language_data("country_marks")["other_currencies"][country])


def _beside_amounts(text: str) -> Iterator[tuple[int, str]]:
    for amount in _AMOUNT.finditer(text):
        start, end = amount.span()
        is_price = bool(_PRICE.search(amount[0]))
        for sign in (_SIGN_BEFORE.search(text, max(0, start - 9), start), _SIGN_AFTER.match(text, end)):
            if sign and (printed := _sign_in(sign[1], is_price)):
                yield sign.start(1), printed


def _sign_in(word: str, is_price: bool) -> str:
    """Returns the currency sign that a word beside a number is or ends in, or nothing."""
    if word.isascii() and word.isalpha():
        return word if _is_lettered_sign(word, is_price) else ""
    return next((each for each in (word, word[-1]) if each in _signs()), "")


def _is_lettered_sign(word: str, is_price: bool) -> bool:
    if is_price:
        return word in _signs() or (len(word) == 3 and word.isupper() and is_currency(word))
    # `RM 12` is a room, and `10 FT` a length.
    return word in _signs() and word in language_data("country_marks")["signs_of_whole_prices"]


@cache
def _signs() -> dict[str, frozenset[str]]:
    signs = {
        code: frozenset([code]) for each in language_data("countries")["countries"] for code in currencies_in(each)
    }
    for sign, codes in language_data("country_marks")["signs"].items():
        signs[sign] = signs[sign.upper()] = frozenset(codes.split())
    return signs

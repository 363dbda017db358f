"""Finds the currencies that a document prints."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from schema.locales import language_data

_AMOUNT = re.compile(r"\d+(?:[.,']\d+)*(?:[.,]-)?")
_SIGN = r"""(?:[^\W\d_]{1,3}[$£]|[^\W\d_]["."][^\W\d_](?![^\W\d_])|[^\W\d_]{1,4}|[^\w\s.,:;()-])"""
_SIGN_BEFORE = re.compile(rf"(?:(?<![^\W\d_])|(?=\W))({_SIGN})\.?\)?:?\s?-?$")
_SIGN_AFTER = re.compile(rf" ?({_SIGN})(?![^\W\d_])(?!\.? ?\d+[.,]\d)")
_CODE = re.compile(r"\b[A-Z]{3}\b")
_PRICE = re.compile(r"[.,](?:\d{2,3}|-)$")


class Sign(NamedTuple):
    printed: str
    currencies: frozenset[str]
    """What it may stand for."""
    times: int


def printed_signs(text: str) -> list[Sign]:
    """The currency signs and codes in the text, commonest first."""
    signs = _signs()
    places = dict(_beside_amounts(text))
    for code in _CODE.finditer(text):
        if code[0] in language_data("country_marks")["unmistakable_codes"]:
            places[code.start()] = code[0]
    return [Sign(printed, signs[printed], times) for printed, times in Counter(places.values()).most_common()]


def currencies_in(country: str) -> list[str]:
    """The currencies that are at home in a country."""
    if currency := language_data("countries")["countries"][country].get("currency"):
        return [currency]
    return list(language_data("country_marks")["other_currencies"][country])


def _beside_amounts(text: str) -> Iterator[tuple[int, str]]:
    signs = _signs()
    for amount in _AMOUNT.finditer(text):
        start, end = amount.span()
        for sign in (_SIGN_BEFORE.search(text, max(0, start - 9), start), _SIGN_AFTER.match(text, end)):
            if sign is None:
                continue
            printed = sign[1] if sign[1] in signs else sign[1][-1] if sign[1][-1] in "$£円元원" else ""
            is_letters = printed.isascii() and printed.isalpha()  # `RM 12` is a room, and `10 FT` a length
            if printed and (not is_letters or _PRICE.search(amount[0])):
                yield sign.start(1), printed


@cache
def _signs() -> dict[str, frozenset[str]]:
    signs = {
        code: frozenset([code]) for each in language_data("countries")["countries"] for code in currencies_in(each)
    }
    for sign, codes in language_data("country_marks")["signs"].items():
        signs[sign] = signs[sign.upper()] = frozenset(codes.split())
    return signs

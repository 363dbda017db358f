"""Which currencies a sign, a code or a name stands for, and where a line has one."""

from collections.abc import Iterator
from functools import cache

import regex

from schema.locales import language_data
from schema.normalise import units
from schema.text import code_key

_WORD = regex.compile(r"(?<!\p{L})[A-Za-z]{1,3}\p{Sc}|\p{Sc}(?:US\b)?|[\p{L}\p{M}]+")
_DIGIT_BEFORE = regex.compile(r"(?<=\d(?:[.,]-)?\s?)")
_DIGIT_AFTER = regex.compile(r"[.:)]?\s?-?\d")
_SHORT_WORD = regex.compile(r"[A-Za-z]{1,3}")
_LOWER_CODE = regex.compile(r"[a-z]{3}")
_BETWEEN_WORDS = regex.compile(r"[\s()\[\]/,:-]+")


def codes(text: str) -> list[str]:
    """Returns the ISO 4217 codes that the whole text may stand for, the commonest first.

    Each of its words narrows them: `$ (CAD)` is CAD, and `€ USD` is none.
    """
    if whole := units.currencies(_bare(text)):
        return whole
    words = [units.currencies(_bare(word)) or _named(word) for word in _BETWEEN_WORDS.split(text) if word]
    if words and all(words):
        return [code for code in words[0] if all(code in others for others in words)]
    return _named(text)


def find(text: str) -> Iterator[tuple[int, int]]:
    """Yields the signs, codes and short names in a line. Those that may be words, as ALL may, need an amount."""
    for word in _WORD.finditer(text):
        if not (units.is_currency(word[0]) and units.currencies(word[0])):
            continue
        has_amount = _DIGIT_BEFORE.match(text, word.start()) or _DIGIT_AFTER.match(text, word.end())
        if _is_unmistakable(word[0]) or (has_amount and not _LOWER_CODE.fullmatch(word[0])):
            yield word.span()


def _is_unmistakable(sign: str) -> bool:
    return not _SHORT_WORD.fullmatch(sign) or sign in language_data("country_marks")["unmistakable_codes"]


def _bare(text: str) -> str:
    """Returns it without spaces and stops if it then is a sign or a code, as `US $` and `Fr.` are."""
    bare = "".join(text.replace(".", " ").split())
    return bare if units.is_currency(bare) and not any(map(str.isdecimal, bare)) else ""


def _named(text: str) -> list[str]:
    return list(_names().get(code_key(text.replace("-", " ")), ()))


@cache
def _names() -> dict[str, dict[str, None]]:
    """Returns the codes by their rarer signs, and by Babel's names for them, such as Swiss francs."""
    from babel import Locale
    from babel.numbers import get_currency_name

    pairs = [(sign, code) for sign, each in language_data("country_marks")["signs"].items() for code in each.split()]
    for locale in map(Locale.parse, language_data("values")["languages_of_units"]):
        for code in map(str, locale.currencies):
            pairs += [(get_currency_name(code, count, locale), code) for count in (None, 1, 2)]
    names: dict[str, dict[str, None]] = {}
    for name, code in pairs:
        names.setdefault(code_key(name.replace("-", " ")), {})[code] = None
    return names

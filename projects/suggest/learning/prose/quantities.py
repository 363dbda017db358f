"""Numbers in digits, in words or in both, and the units that follow them."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import regex

from projects.suggest.learning.prose.vocabulary import counting, listed
from schema.locales import language_data
from schema.text import fold

_TIME_UNITS = ("year", "month", "week", "day", "hour")
_DIGITS = r"\d+(?:[.,]\d+)*"


class Quantity(NamedTuple):
    start: int
    number_end: int
    end: int
    number: str
    """In digits."""
    unit: str
    """As it is written after that number."""
    is_duration: bool


def quantities_in(text: str) -> Iterator[Quantity]:
    """Yields each number that has a unit or a counted word after it. "Two (2) years" has the number 2."""
    for match in _pattern().finditer(text):
        number = match["digits"] or str(_counted(match["words"]))
        word = fold(match["unit"])
        unit = "year" if word in listed("anniversary") else word
        if unit in _time_units() and number.isdecimal():
            written = " ".join(filter(None, [match["days"], _time_unit(unit, int(number))]))
            yield Quantity(match.start(), match.end("number"), match.end(), number, written, True)
        elif word not in listed("small") and not match["ordinal"] and not match["unit"][0].isupper():
            yield Quantity(match.start(), match.end("number"), match.end(), number, match["unit"], False)


@cache
def _pattern() -> regex.Pattern[str]:
    words = r"\L<numbers>(?:(?:[ -]|(?<=\L<hundred>) and )\L<numbers>){0,4}"
    return regex.compile(
        rf"(?<![\w.,/-])(?P<number>(?:(?P<words>{words})|(?P<words>(?P<ordinal>\L<ordinals>))(?=.{{1,8}}\L<anniversary>))"
        rf"(?: ?\((?P<digits>{_DIGITS})\p{{L}}{{0,2}}\))?|(?P<digits>{_DIGITS})(?: \({words}\))?)"
        r"(?:[ -](?:(?P<days>\L<days>) )?(?P<unit>\p{L}+)| ?(?P<unit>%))",
        regex.IGNORECASE | regex.FULLCASE,
        numbers=[*counting("numbers"), *counting("tens"), *listed("hundred")],
        ordinals=list(counting("ordinals")),
        **{name: listed(name) for name in ("hundred", "anniversary", "days")},  # type: ignore[arg-type]
    )


def _counted(words: str) -> int:
    total = 0
    for word in regex.split("[ -]", fold(words)):
        if word in listed("hundred"):
            total = 100 * (total or 1)
        elif word in counting("tens"):
            total += 10 + 10 * counting("tens")[word]
        else:
            total += counting("numbers").get(word) or counting("ordinals").get(word, 0)
    return total


@cache
def _time_units() -> dict[str, tuple[str, str]]:
    """Returns the unit and the language of each word for a stretch of time."""
    units = {}
    for language, unit, count in product(language_data("prose"), _TIME_UNITS, (1, 2)):
        word = fold(_unit_name(unit, language, count))
        units[word] = (unit, language)
        if language == "de":  # the dative plural, as in "von zwei Jahren"
            units[word + "n"] = (unit, language)
    return units


def _time_unit(word: str, count: int) -> str:
    """Returns the singular or the plural, as the count needs: "a 12 month period" lasts 12 months."""
    return _unit_name(*_time_units()[word], min(count, 2))


@cache
def _unit_name(unit: str, language: str, count: int) -> str:
    from babel.units import format_unit

    return format_unit(count, f"duration-{unit}", "long", locale=language).split()[-1]

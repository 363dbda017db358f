"""Values that a sentence spells out and a label holds in digits: "two (2) years", "$1.5 million", a text's date."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import regex

from schema.fields import FieldDef, Schema
from schema.locales import language_data
from schema.normalise import AMOUNTS, Value, find_spans, normalise
from schema.normalise.prose_words import counting, listed
from schema.text import fold

YEAR_LIKE = regex.compile(r"(?:19|20)\d\d|\d[./-]\d\d?[./-]\d")
"""Looking for dates is slow, and only worth it in a sentence that has this."""

_ANY_DATE = FieldDef(name="date", kind="date")
_TIME_UNITS = ("year", "month", "week", "day", "hour")
_DIGITS = r"\d+(?:[.,]\d+)*"


class SpeltOut(NamedTuple):
    start: int
    end: int
    value: Value
    sort: str
    """A `date`, a `duration`, a `large amount` or another `quantity`."""


def spelt_out(schema: Schema, field: FieldDef, text: str) -> Iterator[SpeltOut]:
    """Yields the field's values that the text's quantities and dates are, once they are written in digits."""
    if field.kind == "text":
        for match, number, unit, sort in _quantities(text):
            yield SpeltOut(*match.span(), normalise(schema, field, f"{number} {unit}".replace(" %", "%")), sort)
        for start, end, date in find_spans(schema, _ANY_DATE, text) if YEAR_LIKE.search(text) else ():
            yield SpeltOut(start, end, normalise(schema, field, date.text), "date")
    elif field.kind in AMOUNTS:
        yield from _amounts(schema, field, text)


def _amounts(schema: Schema, field: FieldDef, text: str) -> Iterator[SpeltOut]:
    for match, number, unit, sort in _quantities(text):
        value = normalise(schema, field, number)
        if sort == "large amount" and value.number and not value.ambiguous:
            in_full = value.number * 1000 ** counting("thousands")[fold(unit)]
            yield SpeltOut(*match.span(), normalise(schema, field, f"{in_full:f}", number=True), sort)
        elif sort != "large amount" and field.kind == "number":
            yield SpeltOut(*match.span(), value, sort)


def _quantities(text: str) -> Iterator[tuple[regex.Match[str], str, str, str]]:
    """Yields each number that has a unit or a counted word after it, with its digits, that unit, and its sort."""
    for match in _pattern().finditer(text):
        number = match["digits"] or str(_counted(match["words"]))
        word = fold(match["unit"])
        unit = "year" if word in listed("anniversary") else word
        if unit in _time_units() and number.isdecimal():
            yield match, number, " ".join(filter(None, [match["days"], _time_unit(unit, number)])), "duration"
        elif word in counting("thousands"):
            yield match, number, match["unit"], "large amount"
        elif word not in listed("small") and not match["ordinal"] and not match["unit"][0].isupper():
            yield match, number, match["unit"], "quantity"


@cache
def _pattern() -> regex.Pattern[str]:
    words = r"\L<numbers>(?:(?:[ -]|(?<=\L<hundred>) \L<plus> )\L<numbers>){0,4}"
    in_words = rf"(?P<words>{words}|(?P<ordinal>\L<ordinals>)(?=.{{1,8}}\L<anniversary>))"
    with_digits = rf"(?: ?\((?P<digits>{_DIGITS})\p{{L}}{{0,2}}\))?"
    in_digits = rf"(?P<digits>{_DIGITS})(?: \({words}\))?"
    unit = r"(?:[ -](?:(?P<days>\L<days>) )?(?P<unit>\p{L}+)| ?(?P<unit>%))"
    return regex.compile(
        rf"(?<![\w.,/-])(?:{in_words}{with_digits}|{in_digits}){unit}",
        regex.IGNORECASE | regex.FULLCASE,
        numbers=[*counting("numbers"), *counting("tens"), *listed("hundred")],
        ordinals=list(counting("ordinals")),
        hundred=listed("hundred"),
        plus=listed("plus"),
        anniversary=listed("anniversary"),
        days=listed("days"),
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
        for ending in ("", *language_data("prose")[language]["unit_endings"].split()):
            units[fold(_unit_name(unit, language, count)) + ending] = (unit, language)
    return units


def _time_unit(word: str, digits: str) -> str:
    """Returns the singular or the plural, as the count needs: "a 12 month period" lasts 12 months."""
    return _unit_name(*_time_units()[word], 1 if digits.lstrip("0") == "1" else 2)


@cache
def _unit_name(unit: str, language: str, count: int) -> str:
    from babel.units import format_unit

    return format_unit(count, f"duration-{unit}", "long", locale=language).split()[-1]

"""What a document's own dates show of their order."""

import re
from collections import Counter
from datetime import date
from functools import cache
from itertools import product
from typing import NamedTuple

from schema.locale.languages import bare_words
from schema.locales import DateOrder, language_data
from schema.normalise import dates

ORDERS: frozenset[DateOrder] = frozenset(("DMY", "MDY", "YMD"))

_NUMERIC = re.compile(
    r"(?<![\w#])(?<!\d[.,/])(?:(?<!\d-)|(?=\d\d?[./]))"  # not within a number, but after a range's first date
    r"(\d\d?) ?([./-]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?!\d|[./,]\d|-\d+\b(?![/.:]))"
)
_SHORT_NUMBER = re.compile(r"(?<!\d)\d{1,4}(?!\d)")
_YEARS = range(1980, 2050)
"""Digits that give another year are more likely a code."""
_MOST_LINES = 20
_OUTVOTED = 4


class NumericDate(NamedTuple):
    printed: str
    readings: dict[DateOrder, date]
    before: str
    after: str

    @property
    def may_be_code(self) -> bool:
        """Whether it is as much like a sort code or a version, such as 12-25-10."""
        return "/" not in self.printed and not self.printed[-4:].isdecimal() and ":" not in self.after


class DateEvidence(NamedTuple):
    orders: frozenset[DateOrder] = ORDERS
    """Those that fit the dates: none, if the dates disagree."""
    why: str = ""
    is_plain: bool = True
    """False if it rests on one date that may as well be a code, or be misread."""
    dotted: str = ""
    """A date with dots, if all have them."""
    has_slashes: bool = False

    def denies(self, order: DateOrder) -> bool:
        """Returns whether the dates plainly fit other orders only."""
        return self.is_plain and bool(self.orders) and order not in self.orders


def possible_orders(text: str, language: str) -> DateEvidence:
    """Returns the orders that the dates leave possible: by their numbers, a weekday, and the same day in words."""
    found = _numeric_dates(text)
    if not found:
        return DateEvidence()
    dotted = found[0].printed if all("." in each.printed for each in found) else ""
    shown = _by_numbers(found)._replace(dotted=dotted, has_slashes=any("/" in each.printed for each in found))
    if len(shown.orders) > 1:
        shown = _narrowed(shown, [(each, _by_weekday(each, language)) for each in found], "weekday of")
    if len(shown.orders) > 1:
        shown = _narrowed(shown, _by_same_day(text, found), "the same day as")
    return shown


def is_after_caption_of_code(before: str) -> bool:
    """Returns whether this text ends in a caption such as Version or Tel."""
    return bool(_caption_of_code().search(before))


@cache
def _caption_of_code() -> re.Pattern[str]:
    captions = "|".join(map(re.escape, language_data("conventions")["captions_of_codes"]))
    return re.compile(rf"(?<!\w)(?:{captions})[ .:#]*$", re.IGNORECASE)


def _numeric_dates(text: str) -> list[NumericDate]:
    found = []
    for match in _NUMERIC.finditer(text):
        first, mark, second, last = match.groups()
        before, after = text[max(0, match.start() - 24) : match.start()], text[match.end() : match.end() + 24]
        is_version = mark == "." and len(last) == 2 and len(first + second) < 4 and int(second) > 12
        if is_version or is_after_caption_of_code(before):
            continue
        if days := _readings(first, second, last):
            found.append(NumericDate(match[0], days, before.rpartition("\n")[2], after.partition("\n")[0]))
    return found


def _readings(first: str, second: str, last: str) -> dict[DateOrder, date]:
    """Returns the real day that each order makes of a date's three numbers."""
    readings: dict[DateOrder, date | None] = {"DMY": _day(last, second, first), "MDY": _day(last, first, second)}
    if len(first) == len(last) == 2:
        readings["YMD"] = _day(first, second, last)
    return {order: day for order, day in readings.items() if day}


def _day(year: str, month: str, day: str) -> date | None:
    number = int(year) if len(year) == 4 else _YEARS.start + (int(year) - _YEARS.start) % 100
    try:
        return date(number, int(month), int(day)) if number in _YEARS else None
    except ValueError:
        return None


def _by_numbers(found: list[NumericDate]) -> DateEvidence:
    telling = _telling(found)
    orders = _orders_of_most(telling)
    if orders != {"YMD"} and any(each.printed[-4:].isdecimal() for each in found):
        orders.discard("YMD")
    example = next((each for each in telling if orders & each.readings.keys()), None)
    is_plain = len(telling) != 1 or not (telling[0].may_be_code or orders == {"YMD"})
    return DateEvidence(frozenset(orders), f"date “{example.printed}”" if example else "", is_plain)


def _telling(found: list[NumericDate]) -> list[NumericDate]:
    """Returns the distinct dates that rule out the day or the month first. Likely codes count only without others."""
    distinct = {each.printed: each for each in found}.values()
    telling = [each for each in distinct if not {"DMY", "MDY"} <= each.readings.keys()]
    return [each for each in telling if not each.may_be_code] or telling


def _orders_of_most(telling: list[NumericDate]) -> set[DateOrder]:
    fitting = Counter(order for each in telling for order in each.readings)
    return {order for order in ORDERS if fitting[order] >= _OUTVOTED * (len(telling) - fitting[order])}


def _narrowed(shown: DateEvidence, fits: list[tuple[NumericDate, set[DateOrder]]], why: str) -> DateEvidence:
    """Returns the evidence with only the orders that fit every date for which some do and others don't."""
    telling = [(each, orders) for each, orders in fits if orders & shown.orders and orders != each.readings.keys()]
    if not telling:
        return shown
    orders = shown.orders.intersection(*(orders for _, orders in telling))
    return shown._replace(orders=orders, why=f"{why} “{telling[0][0].printed}”", is_plain=True)


def _by_same_day(text: str, found: list[NumericDate]) -> list[tuple[NumericDate, set[DateOrder]]]:
    """Returns each date with the orders that make it a day which the text also writes plainly."""
    days = _days_written_plainly(text, {day for each in found for day in each.readings.values()})
    return [(each, {order for order, day in each.readings.items() if day in days}) for each in found]


def _by_weekday(found: NumericDate, language: str) -> set[DateOrder]:
    """Returns the orders that put the date on the weekday that is printed beside it."""
    beside = _words_beside(found)
    names = _weekdays("en") | _weekdays(language) if beside else {}
    weekdays = {names[word] for word in beside if word in names}
    return {order for order, day in found.readings.items() if {day.weekday()} == weekdays}


def _words_beside(found: NumericDate) -> list[str]:
    """Returns the words on either side of a date that may be its weekday."""
    lists = language_data("dates")
    before = [word for word in bare_words(found.before) if word not in lists["after_a_weekday"]]
    after = [word for word in bare_words(found.after) if not word.isdecimal() and word not in lists["before_a_weekday"]]
    return before[-1:] + after[:1]


@cache
def _weekdays(language: str) -> dict[str, int]:
    from babel.dates import get_day_names

    names = {}
    for width in ("wide", "abbreviated"):
        for number, name in get_day_names(width, locale=language).items():
            words = [word for word in bare_words(name) if word not in language_data("dates")["in_many_weekdays"]]
            names[words[-1]] = number
    return names


def _days_written_plainly(text: str, wanted: set[date]) -> set[date]:
    """Returns the wanted days that are also written with a month's name, or with the whole year first."""
    pairs = {(year, day.day) for day in wanted for year in (day.year, day.year % 100)}
    lines = []
    for line in _NUMERIC.sub("\n", text).splitlines():
        numbers = set(map(int, _SHORT_NUMBER.findall(line)))
        if len(numbers) < 12 and not pairs.isdisjoint(product(numbers, repeat=2)):  # finding dates is slow
            lines.append(line)
    found = (each for line in lines[:_MOST_LINES] for each in dates.find(line, None, certain=True))
    return wanted & {each.day for each in found if each.other is None}

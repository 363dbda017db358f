"""Dates as the world writes them. A date has a day, a month and a year: no part is ever filled in."""

import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from itertools import product
from typing import Literal, NamedTuple

import regex

from schema.locales import DateOrder, language_data
from schema.normalise.units import is_qualified

_CONTEXTS: tuple[Literal["format", "stand-alone"], ...] = ("format", "stand-alone")
_WIDTHS: tuple[Literal["wide", "abbreviated"], ...] = ("wide", "abbreviated")
"""With `_CONTEXTS`, the forms in which Babel gives a name."""
_CENTURY_TURNS = 69
"""Two-digit years from here are 19xx, as in POSIX."""
_BUDDHIST_ERA = 543
_FIRST_BUDDHIST_YEAR = 40
"""In a Thai date, two digits from here are 25xx of that era (1997 on), and lower ones are 20xx."""
_JAPANESE_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "R": 2018, "H": 1988, "S": 1925}
_MINGUO_ERA = 1911
"""Taiwan's, whose years now have three digits."""

_START = r"(?:(?<!\d|\d[.,/-])|(?<=\d[./]\d\d?[./]\d{2,4}-|\d:\d\d/))"
"""Not within a number, but after a range's first date or a time."""
_END = r"(?!\d|[.,]\d|/(?!\d\d?:\d\d)\d)"
"""Not within a number, but before a slash and a time."""
_TIME_GLUED = r"(?=\d\d:\d\d)"
_WHOLE_YEAR = r"20\d\d(?!:\d\d(?!:))|\d{4}(?!:\d)"
"""Not a short year with an hour glued to it, as in 28.07.1819:10."""
_YEAR = rf"(?P<year>\d{{4}}(?:{_END}|{_TIME_GLUED})|'?\d\d{_END}(?!:\d))"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°)?"
_NAME = r"(?P<name>\p{L}[\p{L}\p{M}.]{1,13}(?<!\.))"
_GAP = r"[\s.,/-]{0,3}"
_SHAPES = {
    "cjk": r"(?:(?P<era>令和|平成|昭和)\s?)?(?<!\d)(?P<year>\d{1,4}|元)\s?[年년]\s?(?P<month>\d\d?)\s?[月월]\s?"
    r"(?P<day>\d\d?)(?!\d)(?:\s?[日일号])?",
    "era": r"(?<![\p{L}\d])(?P<era>(?-i:[RHS])|令和|平成|昭和)(?P<year>\d\d?)(?P<mark>[./-])(?P<month>\d\d?)(?P=mark)"
    rf"(?P<day>\d\d?){_END}",
    "minguo": rf"{_START}(?P<year>1[0-2]\d)(?P<mark>[./])(?P<month>\d\d)(?P=mark)(?P<day>\d\d){_END}"
    r"|^(?P<year>1[0-2]\d)(?P<mark>[./-])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)$",
    "numeric": rf"{_START}(?P<a>\d{{4}}|\d\d?) ?(?P<mark>[./-]) ?(?P<b>\d\d?) ?(?P=mark) ?"
    rf"(?P<c>(?:{_WHOLE_YEAR}|\d\d?)(?:(?!\d|(?P=mark)\d\d?(?![\d:])|,\d\d(?!:))|{_TIME_GLUED})|20\d\d(?=\d:\d\d))",
    "day first": rf"{_START}{_DAY}{_GAP}(?:(?:day of|of|de) )?{_NAME}{_GAP}(?:del? |พ\.?ศ\.? ?)?{_YEAR}",
    "month first": rf"(?<![\p{{L}}\p{{M}}]){_NAME}{_GAP}{_DAY}(?:[\s.,/-]{{1,3}}|(?=')){_YEAR}",
    "year first": rf"{_START}(?P<year>\d{{4}}){_GAP}{_NAME}{_GAP}{_DAY}{_END}",
    "worded": rf"{_START}ngày (?P<day>\d\d?) tháng (?P<month>\d\d?),? (?:năm )?{_YEAR}",
    "spaced": r"^\W*\K(?P<a>\d{4}|\d\d?) (?P<b>\d\d?) (?P<c>\d{4}|\d\d?)(?=\W*$)",
    "compact": r"(?<![\w.,/#-])(?P<digits>\d{8})(?:(?=T\d{4})|(?![\w/-]|[.,]\d))|^(?P<digits>\d{6})$",
}
_USUAL = regex.compile(r"([0-9]{1,2})([./-])([0-9]{1,2})\2([0-9]{4})")
_TIME = r"(?<!\d)\d\d?:\d\d(?::\d\d)?(?![.,]?\d)"
_CLOCK = regex.compile(
    r"(?i)(?:\d\d?(?:[:.h]\d\d){1,2}(?:[.,]\d+)?|(?<=T)\d{4,6}|\d\d?(?= ?[ap]\.?m\b)|(?:\d\d? ?[時时分秒시분초] ?)+)"
    r"(?: ?[ap]\.?m\b\.?)?(?: ?(?-i:[A-Z]{1,3}T|UTC)\b)?(?: ?[-+]\d\d?(?::?\d\d)?)?"
)
_WORDS = regex.compile(r"[\p{L}\p{M}]+|[\d<>≤≥~?]")
_CAPTION = regex.compile(r"^[^:\d]*:|^\p{Lu}[^,\d]*,")
"""Or a letter's place: Berlin, den 12. Mai 2019."""


class DateStyle(NamedTuple):
    """What is known of how the dates at hand are written."""

    order: DateOrder | None = None
    buddhist: bool = False
    """Two digits of a year may count from the Buddhist era, as in Thailand."""


class PrintedDate(NamedTuple):
    start: int
    end: int
    day: date
    other: date | None = None
    """A second reading that nothing rules out."""


def parse(text: str, order: DateOrder | None, *, buddhist: bool = False) -> PrintedDate | None:
    """Returns the date that the whole text is. It may also hold a weekday, a time, or a caption with a colon."""
    if len(text) == 10 and text[4] == text[7] == "-" and text.replace("-", "", 2).isdecimal():
        day = _date(text[:4], text[5:7], text[8:])
        return PrintedDate(0, 10, day) if day else None
    if usual := _parse_usual(text, order):
        return usual
    found = find(text, order, buddhist=buddhist)
    if len({each.day for each in found}) != 1:
        return None
    return found[0] if _says_nothing_more(_without(found, text, " ")) else None


def _parse_usual(text: str, order: DateOrder | None) -> PrintedDate | None:
    """Returns a date such as 05/12/2019, without trying every shape."""
    usual = _USUAL.fullmatch(text)
    if not usual:
        return None
    readings = _numeric(usual[1], usual[3], usual[4], DateStyle(order))
    return _printed_date(0, len(text), readings, is_settled=order in ("DMY", "MDY"))


def _printed_date(start: int, end: int, readings: Iterable[date | None], *, is_settled: bool) -> PrintedDate | None:
    """Returns the first reading that is a real day, with the second unless the order `is_settled`."""
    days = list(dict.fromkeys(filter(None, readings)))
    if not days:
        return None
    return PrintedDate(start, end, days[0], None if is_settled or len(days) == 1 else days[1])


def _without(found: list[PrintedDate], text: str, filler: str) -> str:
    """Returns the text with a filler for each character of these dates."""
    for each in found:
        text = text[: each.start] + filler * (each.end - each.start) + text[each.end :]
    return text


def _says_nothing_more(rest: str) -> bool:
    """Returns whether what stands round a date leaves it that date, which `not before` and `1 to` don't."""
    untimed = _CLOCK.sub(" ", rest)
    words = [_bare(word) for word in _WORDS.findall(_CAPTION.sub("", untimed))]
    return not is_qualified(untimed) and all(word in _fillers() or word in weekday_names() for word in words)


def find(text: str, order: DateOrder | None, *, certain: bool = False, buddhist: bool = False) -> list[PrintedDate]:
    """Returns the dates in a line, left to right. `certain` leaves out bare digits, which may as well be an amount."""
    if sum(map(str.isdecimal, text)) < 3:
        return []
    found: list[PrintedDate] = []
    for shape, pattern in _patterns().items():
        if certain and shape in ("spaced", "compact"):
            continue
        for match in pattern.finditer(text, overlapped=True):
            if printed := _new_date(match, found, DateStyle(order, buddhist)):
                found.append(printed)
    return sorted(found)


def _new_date(match: regex.Match[str], found: list[PrintedDate], style: DateStyle) -> PrintedDate | None:
    """Returns the date that a match is, unless it overlaps one that was found."""
    start, end = match.span()
    if any(start < each.end and each.start < end for each in found):
        return None
    parts = match.groupdict()
    is_settled = style.order in ("DMY", "MDY") and "name" not in parts
    return _printed_date(start, end, _readings(parts, style), is_settled=is_settled)


def blank_out(text: str) -> str:
    """Returns the text, as long as it was, without its dates and times."""
    text = _without(find(text, None, certain=True), text, "\t")
    return regex.sub(_TIME, lambda time: "\t" * len(time[0]), text) if ":" in text else text


@cache
def _patterns() -> dict[str, regex.Pattern[str]]:
    return {shape: regex.compile(pattern, regex.IGNORECASE) for shape, pattern in _SHAPES.items()}


def _readings(parts: dict[str, str], style: DateStyle) -> Iterator[date | None]:
    """Yields what the parts may mean, likeliest first."""
    if "name" in parts:
        year, day = parts["year"].lstrip("'"), parts["day"]
        is_thai = "\u0e00" <= parts["name"][0] <= "\u0e7f"
        for month in _months(parts["name"]):
            yield _date(_in_full(year, style.buddhist or is_thai), month, day)
    elif era := parts.get("era"):
        yield _date(str(_JAPANESE_ERAS[era] + int(parts["year"].replace("元", "1"))), parts["month"], parts["day"])
    elif "month" in parts:
        is_minguo = len(parts["year"]) == 3
        yield _date(str(_MINGUO_ERA + int(parts["year"])) if is_minguo else parts["year"], parts["month"], parts["day"])
    elif digits := parts.get("digits"):
        yield from _compact(digits, style)
    else:
        yield from _numeric(parts["a"], parts["b"], parts["c"], style)


def _compact(digits: str, style: DateStyle) -> Iterator[date | None]:
    """Yields what six or eight digits without separators may mean."""
    if len(digits) == 8 and digits[:2] in ("19", "20") and (iso := _date(digits[:4], digits[4:6], digits[6:])):
        yield iso
    elif len(digits) == 6 or digits[4:6] in ("19", "20"):
        yield from _numeric(digits[:2], digits[2:4], digits[4:], style)


def _numeric(a: str, b: str, c: str, style: DateStyle) -> Iterator[date | None]:
    year = _in_full(c, style.buddhist)
    may_begin_with_year = len(a) == 2 and len(c) <= 2
    if len(a) == 4 or (may_begin_with_year and (style.order == "YMD" or int(a) >= _CENTURY_TURNS)):
        yield _date(a, b, c)
    elif style.order == "MDY":
        yield from (_date(year, a, b), _date(year, b, a))
    else:
        yield from (_date(year, b, a), _date(year, a, b))


def _in_full(year: str, buddhist: bool) -> str:
    return f"25{year}" if buddhist and len(year) == 2 and int(year) >= _FIRST_BUDDHIST_YEAR else year


def _date(year: str, month: str | int, day: str) -> date | None:
    if len(year) not in (2, 4) or len(day) > 2:
        return None
    number = int(year)
    if len(year) == 2:
        number += 1900 if number >= _CENTURY_TURNS else 2000
    elif 2500 <= number < 2700:
        number -= _BUDDHIST_ERA
    try:
        return date(number, int(month), int(day)) if 1800 <= number < 2200 else None
    except ValueError:
        return None


def _months(name: str) -> list[int]:
    """Returns the months that a name may be. Listopad is November in Polish, and October in Croatian."""
    name = _bare(name)
    english = language_data("dates")["english_months"]
    if months := [number for number, full in enumerate(english, 1) if name in (full, full[:3], full[:4])]:
        return months
    return month_names().get(name, []) if len(name) > 2 or not name.isascii() else []


def _bare(name: str) -> str:
    """Returns a name without case, stops and accents, which capitals and OCR lose."""
    decomposed = unicodedata.normalize("NFKD", name.casefold().replace("ı", "i").replace(".", ""))
    return "".join(character for character in decomposed if not "\u0300" <= character <= "\u036f")


@cache
def month_names() -> dict[str, list[int]]:
    """Returns the months that each name may be, in the languages whose dates are read."""
    from babel.dates import get_month_names

    lists = language_data("dates")
    names = {name: [month] for name, month in lists["more_months"].items()}
    for language, context, width in product(lists["languages"], _CONTEXTS, _WIDTHS):
        for month, name in get_month_names(width, context, language).items():
            months = names.setdefault(_bare(name.split()[-1]), [])
            if month not in months:
                months.append(month)
    return names


@cache
def _fillers() -> frozenset[str]:
    """Returns the words that may stand beside a date.

    English weekdays are among them, which spares loading every language.
    """
    weekdays = language_data("dates")["english_weekdays"]
    return frozenset([*map(_bare, language_data("values")["beside_a_date"]), *weekdays, *(day[:3] for day in weekdays)])


@cache
def weekday_names() -> frozenset[str]:
    """Returns every word of a weekday's name, in the languages whose dates are read."""
    from babel.dates import get_day_names

    names: set[str] = set()
    lists = language_data("dates")
    languages = lists["languages"] + lists["languages_of_weekdays_only"]
    for language, context, width in product(languages, _CONTEXTS, _WIDTHS):
        for name in get_day_names(width, context, language).values():
            names.update(map(_bare, _WORDS.findall(name)))
    return frozenset(name for name in names if not name.isdecimal())

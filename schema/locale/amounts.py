"""What a document's own amounts show of their decimal mark and their decimals."""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from schema.locale.countries import CLEAR_LEAD
from schema.locale.dates import is_after_caption_of_code
from schema.locales import DecimalMark, language_data

_NUMBER = re.compile(r"(?<![\d.,'/#])(?<!\d[:-])\d+(?:[.,']\d+)+(?![\d/]|:\d|-\d)")
_CENTS = re.compile(r"(?:0|[1-9]\d{0,6}|[1-9]\d{0,2}(?:([.,'])\d{2,3})*([.,'])\d{3})(?P<mark>[.,])\d\d")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[.,]\d{3})+")
_THOUSANDTHS = re.compile(r"(?:0|[1-9]\d{3,5}|\d{1,3},\d{3}(?=\.)|\d{1,3}\.\d{3}(?=,))[.,]\d{3}")
_BEFORE_CENTS = re.compile(r"(?<=\d) (?=[.,]\d\d(?![\d.,]))")
"""The space that OCR and some text layers leave in 3,172 .80"""
_CLOCK = re.compile(r"(?:[01]?\d|2[0-4])\.[0-5]\d")
_DATE_BEFORE = re.compile(r"\d[./-]\d\d?[./-]\d{2,4},? $")
_RANGE = re.compile(r"\d\.\d\d ?[-–] \Z")
_HEADING = re.compile(r"\.? [A-Z][a-z]")
_COUNT = re.compile(r"\d\d?[.,]00")
_SEVERAL = 3


class AmountEndings(NamedTuple):
    """The amounts as printed, by how they end."""

    cents: list[str]
    """With two decimals: 12,50"""
    thousands: list[str]
    """With three digits that may as well be a group: 12.500"""
    thousandths: list[str]
    """With three digits that can't be: 0.750"""

    @property
    def are_whole(self) -> bool:
        """Whether several end in a round group of three, and none in decimals."""
        if len(self.thousands) < _SEVERAL or self.cents or self.thousandths:
            return False
        is_large = any(len(each) > len("1.250") for each in self.thousands)  # unlike weights and prices of fuel
        return is_large and 4 * sum(each.endswith("00") for each in self.thousands) >= len(self.thousands)

    def votes(self, decimals: int | None = None) -> list[tuple[DecimalMark, str]]:
        """Returns the mark of each amount that reads only one way, given the currency's decimals if they are known."""
        votes = [(_mark(each[-3]), each) for each in self.cents]
        if decimals == 3:
            return votes + [(_mark(each[-4]), each) for each in self.thousands + self.thousandths]
        groups = [each for each in self.thousands if decimals == 0 or each.count(each[-4]) > 1]
        return votes + [("," if each[-4] == "." else ".", each) for each in groups]


def clear_mark(votes: list[tuple[DecimalMark, str]], fewest: int = 2, lead: int = CLEAR_LEAD) -> DecimalMark | None:
    """Returns the mark of at least `fewest` votes, and `lead` times as many as the other has."""
    for mark, count in Counter(mark for mark, _ in votes).items():
        if count >= max(fewest, lead * (len(votes) - count)):
            return mark
    return None


def printed_amounts(text: str) -> AmountEndings:
    """Returns the numbers with a separator, apart from times, rates, measures, headings and codes."""
    found = AmountEndings([], [], [])
    text = _BEFORE_CENTS.sub("", text)
    for number in _NUMBER.finditer(text):
        before = text[max(0, number.start() - 16) : number.start()].rpartition("\n")[2]
        after = text[number.end() : number.end() + 12].partition("\n")[0]
        if _is_no_amount(number[0], before, after):
            continue
        if (cents := _CENTS.fullmatch(number[0])) and number[0].count(cents["mark"]) == 1:
            found.cents.append(number[0])
        elif _THOUSANDTHS.fullmatch(number[0]):
            found.thousandths.append(number[0])
        elif _THOUSANDS.fullmatch(number[0]):
            found.thousands.append(number[0])
    are_counts = all(map(_COUNT.fullmatch, found.cents)) and len(found.thousands) >= _SEVERAL * len(found.cents)
    without_counts = found._replace(cents=[])
    return without_counts if are_counts and without_counts.are_whole else found


def _is_no_amount(number: str, before: str, after: str) -> bool:
    if _word_at_start("units").match(after) or is_after_caption_of_code(before):
        return True
    return _is_heading(number, before, after) or _is_time(number, before, after)


def _is_heading(number: str, before: str, after: str) -> bool:
    """Returns whether it numbers a section, as in 2.14 Payment."""
    return not before and "." in number and len(number) <= 5 and number[-2:] != "00" and bool(_HEADING.match(after))


def _is_time(number: str, before: str, after: str) -> bool:
    if not _CLOCK.fullmatch(number):
        return False
    is_range = _RANGE.search(before) or re.match(r" [-–] ?\d\d?\.\d\d", after)
    last_word = before.lower().rstrip(" .:").rpartition(" ")[2]
    is_named = last_word in language_data("conventions")["words_before_times"]
    return bool(is_range or is_named or _DATE_BEFORE.search(before) or _word_at_start("words_after_times").match(after))


@cache
def _word_at_start(name: str) -> re.Pattern[str]:
    return re.compile(
        rf" ?(?:{'|'.join(map(re.escape, language_data('conventions')[name]))})(?![^\W\d])", re.IGNORECASE
    )


def _mark(character: str) -> DecimalMark:
    return "," if character == "," else "."

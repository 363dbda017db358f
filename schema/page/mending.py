"""Undoing OCR's usual slips in amounts and dates. A text keeps its length, so that offsets into it still hold."""

import re

_SPLIT_CENTS = re.compile(r"(?<=\d)(?:([.,]) | ([.,]))(\d\d)(?= ?[^\d\s.,:/%-]{0,3}(?:\t|$))")
_MONTH_WITH_DIGIT = re.compile(r"(?i)(?<![a-z])(?:0[ck]t|n0v|ju1)")
_DATE_WITH_SLIPS = re.compile(
    r"(?<![\w.,/-])([\dOoIl]{4}|[\dOoIl]{2})([./,-])([\dOoIl]{2})([./,-])([\dOoIl]{4}|[\dOoIl]{2})\b"
)
_AS_LETTERS = str.maketrans("01", "Ol")
_AS_DIGITS = str.maketrans("OoIl,", "0011.")


def with_cents_joined(text: str) -> tuple[str, set[int]]:
    """Returns the text with `34, 50` at a column's end written `34,50 `, and where each such amount really ends."""
    return _SPLIT_CENTS.sub(r"\1\2\3 ", text), {found.end() for found in _SPLIT_CENTS.finditer(text)}


def with_dates_mended(text: str) -> str:
    """Returns the text with `0ct` written Oct, and `O5.12,2019` written 05.12.2019."""
    text = _MONTH_WITH_DIGIT.sub(lambda month: month[0].translate(_AS_LETTERS), text)
    return _DATE_WITH_SLIPS.sub(_mended_date, text)


def _mended_date(date: re.Match[str]) -> str:
    has_whole_year = any(part.translate(_AS_DIGITS).startswith("20") and len(part) == 4 for part in (date[1], date[5]))
    has_few_letters = sum(map(str.isalpha, date[0])) <= 2
    return date[0].translate(_AS_DIGITS) if has_few_letters and (has_whole_year or "," not in date[0]) else date[0]

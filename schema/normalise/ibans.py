"""International bank account numbers: their check, and where a line has one."""

import re
from collections.abc import Iterator
from functools import cache

import regex

from schema.locales import language_data

_CAPTION = re.compile(r"(?i)^iban\W*")
_GAP = r"[ \t\u00a0\u202f\u2009.-]?"
_START = regex.compile(r"(?i)(?<=^|[^a-z\d]|iban)(?P<country>[a-z][a-z\d]|\d[a-z]) ?[\doilszb]{2}")
_CLEAR_START = re.compile(r"[A-Z]{2} ?\d\d")
_SLACK = 2
"""How many characters OCR may have lost or added."""


def compact(text: str) -> str:
    """Returns it in capitals, without spaces or the word IBAN before it."""
    from stdnum import iban  # 20 ms of every launch, if imported at the top

    number: str = iban.compact("".join(_CAPTION.sub("", text).split()))
    return number


def problem(number: str) -> str:
    """Returns why a compact number is no IBAN, or nothing if it is one."""
    from stdnum import iban

    layout = _layout(number[:2])
    if not layout or not (number.isascii() and number.isalnum()):
        return "Not an IBAN."
    if len(number) != len(layout):
        return f"An IBAN of {number[:2]} has {len(layout)} characters, and this has {len(number)}."
    # The national checks are left out, since they go by lists of banks, which age.
    return "" if iban.is_valid(number, check_country=False) else "Its check digits don't hold, so a character is wrong."


def find(text: str) -> Iterator[tuple[int, int, str]]:
    """Yields the start, the end and the number of each IBAN in a line, and of what only has the shape of one.

    Characters that OCR takes for each other are mended, but only if the check digits then hold.
    """
    end = 0
    for start in _START.finditer(text, overlapped=True):
        layout = _layout(_as_layout(start["country"].upper(), "aa"))
        if layout and start.start() >= end and (found := _number_at(text, start.start(), layout)):
            end, number = found
            yield start.start(), end, number


def _number_at(text: str, start: int, layout: str) -> tuple[int, str] | None:
    """Returns the end and the number of an IBAN that starts here."""
    length = len(layout)
    if whole := re.compile(rf"(?:{_GAP}[A-Za-z0-9]){{{length}}}(?!\d)").match(text, start):
        number = compact(whole[0])
        # Where a letter or a digit may stand, most countries have digits.
        for mended in (number, _as_layout(number, layout), _as_layout(number, layout.replace("c", "n"))):
            if not problem(mended):
                return whole.end(), mended
    for count in (length, f"{length - _SLACK},{length + _SLACK}"):
        shaped = regex.compile(rf"(?: ?[A-Z0-9]){{{count}}}(?<=\d[A-Z]|\d)\b").match(text, start)
        if shaped and _CLEAR_START.match(shaped[0]) and 2 * sum(map(str.isdecimal, shaped[0])) > length:
            return shaped.end(), compact(shaped[0])
    return None


def _as_layout(number: str, layout: str) -> str:
    """Returns it with each character that the layout doesn't allow there replaced by its look-alike."""
    tables = _lookalikes()
    return "".join(tables.get(wanted, {}).get(each, each) for each, wanted in zip(number, layout, strict=False))


@cache
def _lookalikes() -> dict[str, dict[str, str]]:
    digits = {letter.upper(): digit for letter, digit in language_data("lookalikes")["folds"]["codes"].items()}
    return {"n": digits, "a": {digit: letter for letter, digit in reversed(digits.items())}}


@cache
def _layout(country: str) -> str:
    """Returns a letter for each character of a country's IBANs: a for a letter, n for a digit and c for either."""
    from stdnum import numdb

    parts = numdb.get("iban").info(country)
    account = parts[0][1].get("bban") if parts else None
    if not account:
        return ""
    return "aann" + "".join(wanted * int(count) for count, wanted in re.findall(r"(\d+)!([nac])", account))

"""The date order and decimal mark that values written by one hand give away, as in a sheet's column."""

import re
from collections.abc import Iterable

from schema import amounts
from schema.limits import LONGEST_TYPED
from schema.locales import DateOrder, DecimalMark
from schema.text import plain

_NUMERIC_DATE = re.compile(r"(?<![0-9./-])([0-9]{1,2}) ?([-/. ]) ?([0-9]{1,2}) ?\2 ?([0-9]{4}|[0-9]{2})(?![0-9])")
_SEPARATED = re.compile(r"[0-9.,]*([.,])[0-9]+")


def orders_shown(texts: Iterable[str]) -> dict[DateOrder, str]:
    """Each order that a day past the 12th gives away, with the first text that shows it."""
    shown: dict[DateOrder, str] = {}
    for text in texts:
        if parts := _NUMERIC_DATE.search(plain(text[:LONGEST_TYPED])):
            first, second = int(parts[1]), int(parts[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                shown.setdefault("DMY" if first > 12 else "MDY", text)
    return shown


def marks_shown(texts: Iterable[str], *, money: bool) -> dict[DecimalMark, str]:
    """Each decimal mark that an amount with one reading gives away, with the first text that shows it."""
    shown: dict[DecimalMark, str] = {}
    for text in texts:
        short = plain(text[:LONGEST_TYPED])
        run = _SEPARATED.search(short)
        amount = amounts.parse(short, amounts.Style(money)) if run else None
        if run and amount and len(amount.readings) == 1:
            groups_thousands = abs(amount.readings[0]) == int(re.sub(r"\D", "", run[0])) != 0
            shown.setdefault("." if (run[1] == ".") != groups_thousands else ",", text)
    return shown


def shown_order(texts: Iterable[str]) -> DateOrder | None:
    """The one order that they show. None if they show none, or both."""
    orders = list(orders_shown(texts))
    return orders[0] if len(orders) == 1 else None


def shown_mark(texts: Iterable[str], *, money: bool) -> DecimalMark | None:
    """The one decimal mark that they show. None if they show none, or both."""
    marks = list(marks_shown(texts, money=money))
    return marks[0] if len(marks) == 1 else None

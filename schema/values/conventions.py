"""The date order and decimal mark that values written by one hand give away, as in a sheet's column."""

import re
from collections.abc import Collection, Iterable
from typing import TypeVar

from schema.fields import FieldDef, Schema
from schema.limits import LONGEST_TYPED
from schema.locales import DateOrder, DecimalMark, Locale
from schema.normalise import AMOUNTS, amounts, rules_of
from schema.text import plain

T = TypeVar("T")

_NUMERIC_DATE = re.compile(r"(?<![0-9./-])([0-9]{1,2}) ?([-/. ]) ?([0-9]{1,2}) ?\2 ?([0-9]{4}|[0-9]{2})(?![0-9])")
_DOTTED_DATE = re.compile(r"[0-9]{1,2}\. ?[0-9]{1,2}\. ?[0-9]{4}")
_SEPARATED = re.compile(r"[0-9.,]*([.,])[0-9]+")


def is_dotted(text: str) -> bool:
    """Returns whether it is a date such as 05.12.2019, which no convention writes with the month first."""
    return _DOTTED_DATE.match(text) is not None


def orders_shown(texts: Iterable[str]) -> dict[DateOrder, str]:
    """Returns each order that a day past the 12th gives away, with the first text that shows it."""
    shown: dict[DateOrder, str] = {}
    for text in texts:
        if parts := _NUMERIC_DATE.search(plain(text[:LONGEST_TYPED])):
            first, second = int(parts[1]), int(parts[3])
            if min(first, second) <= 12 < max(first, second) <= 31:
                shown.setdefault("DMY" if first > 12 else "MDY", text)
    return shown


def marks_shown(texts: Iterable[str], *, money: bool) -> dict[DecimalMark, str]:
    """Returns each decimal mark that an amount with one reading gives away, with the first text that shows it."""
    shown: dict[DecimalMark, str] = {}
    for text in texts:
        short = plain(text[:LONGEST_TYPED])
        run = _SEPARATED.search(short)
        amount = amounts.parse(short, amounts.AmountStyle(money)) if run else None
        if run and amount and len(amount.readings) == 1:
            groups_thousands = abs(amount.readings[0]) == int(re.sub(r"\D", "", run[0])) != 0
            shown.setdefault("." if (run[1] == ".") != groups_thousands else ",", text)
    return shown


def shown_by(schema: Schema, texts: Iterable[tuple[FieldDef, str]]) -> Locale:
    """Returns the one date order and the one decimal mark that these fields' texts show.

    Each is None for none, or both.
    """
    written = list(texts)
    # Where the year may come first, 19/12/05 doesn't show that the day does.
    dates = (text for field, text in written if field.kind == "date" and rules_of(schema, field).order != "YMD")
    marks = marks_shown({text for field, text in written if field.kind in AMOUNTS}, money=False)
    return Locale(date_order=only(orders_shown(dates)), decimal_mark=only(marks))


def only(shown: Collection[T]) -> T | None:
    """Returns the one convention that is shown. None for none, or several."""
    return next(iter(shown)) if len(shown) == 1 else None

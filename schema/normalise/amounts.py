"""Money and numbers as the world writes them."""

import re
import struct
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from schema.limits import MAX_DIGITS
from schema.locales import DecimalMark, language_data
from schema.normalise import units
from schema.normalise.units import is_currency, is_qualified

_GAP = " \u00a0\u202f\u2009"
_BARE = r"\d+(?:[.,']\d+)*|(?<![\w.,])[.,]\d+"
_SPACED = rf"\d{{1,3}}(?:[{_GAP}]\d{{3}})+(?:[.,]\d+)?(?![.,]?\d)"
_DIGITS = re.compile(rf"{_SPACED}|{_BARE}")
_UNSPACED_DIGITS = re.compile(_BARE)
_STRAY_SPACE = re.compile(r"(?<=\d) ?([.,]) ?(?=\d\d)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:_\d{3})+|[1-9]\d?(?:_\d\d)+_\d{3}")
_NO_CENTS = re.compile(r"[.,] ?(?:-{1,2}|=)|/[-=]")
_WORD = re.compile(r"[^\s\d.,:;()*@=+/-]+")
_LETTERS_BEFORE = re.compile(r"[^\W_]*$")
_LETTERS_AFTER = re.compile(r"[^\W_]*")
_MINUS_BEFORE = re.compile(r"(?<![\w-])-(?:(?P<sign>[^\s\d.,-]{1,4})\.? ?)?$|(?<!\w)(?P<first>[^\s\d.,-]{1,4})-$")
_MINUS_APART = re.compile(r"(?:^|\t|: )(?:(?P<first>[^\w\s]) )?(?P<dash>-) (?:(?P<sign>[^\s\d.,-]{1,4}) ?)?$")
"""Between words, a dash that stands apart is no minus. It is one where it opens a column, or follows a colon."""
_BRACKET_BEFORE = re.compile(r"\( ?(?:(?P<sign>[^\s\d.,(]{1,4})\.? ?)?$")
_BRACKET_AFTER = re.compile(r" ?(?P<sign>[^\s\d.,)]{1,4})? ?\)")
_MINUS_AFTER = re.compile(r"-(?![\w-])")
_WORD_BEFORE = re.compile(rf"({_WORD.pattern})\.?[ \t]?$")
_WORD_AFTER = re.compile(rf"[ \t]?({_WORD.pattern})")
_USUAL = re.compile(r"(?:([A-Z]{1,3}|[$€£]) ?)?([0-9]{1,20}[.,]|[1-9][0-9]{0,2}(?:,[0-9]{3}\.|\.[0-9]{3},))([0-9]{2})")
_JSON_NUMBER = re.compile(rf"-?\d{{1,{MAX_DIGITS}}}(\.\d{{1,{MAX_DIGITS}}})?([eE][-+]?\d\d?)?")
_APART_FROM_SIGN = re.compile(r"(?<=\b[A-Z]{2}) (?=\$)")
_EURO_AS_MARK = re.compile(r"(?<=\d)€(?=\d\d(?![\d.,]))")
_TRIANGLES = str.maketrans("△▲", "--")
"""How Japanese accounts write a minus."""
_SINGLE_DIGITS = 7
"""The significant digits that a 32-bit float holds."""
_DOUBLE_DIGITS = 12
"""Those that a 64-bit float still holds after some arithmetic."""


class AmountStyle(NamedTuple):
    """What is known of how the amounts at hand are written."""

    money: bool
    mark: DecimalMark | None = None
    decimals: int | None = None
    """How many the document's money has."""


class Amount(NamedTuple):
    readings: tuple[Decimal, ...]
    """One; or for the likes of 1.459, what it is with a decimal point and with a decimal comma."""
    unit: str = ""
    """Its currency or unit, as written."""

    def negated(self) -> "Amount":
        return self._replace(readings=tuple(reading.copy_negate() for reading in self.readings))

    def likeliest(self, *, money: bool) -> Decimal:
        """Returns the likelier reading, for ranking and finding but never for storing.

        Money seldom has three decimals.
        """
        return max(self.readings, key=abs) if money else self.readings[0]


class PrintedAmount(NamedTuple):
    start: int
    end: int
    amount: Amount


def usual(text: str) -> tuple[str, str] | None:
    """Returns the likes of $1,234.50 as it is stored, and its currency. Every convention reads it alike."""
    match = _USUAL.fullmatch(text)
    if not (match and _currency_or_none(match[1])):
        return None
    whole = match[2].replace(",", "").replace(".", "").lstrip("0")
    return f"{whole or 0}.{match[3]}", match[1] or ""


def parse(text: str, style: AmountStyle) -> Amount | None:
    """Returns the amount that the whole text is. Money may carry a currency, and a number its unit."""
    parts = _split_at_digits(text)
    if parts is None:
        return None
    before, digits, after = parts
    is_negative = _has_minus(before, after)
    if style.money:
        after, is_credit = _without_side_of_account(after)
        is_negative |= is_credit
    unit = _unit(before, after, style.money)
    if unit is None:
        return None
    readings = _readings(digits, style, unit)
    if not readings:
        return None
    amount = Amount(tuple(map(without_float_noise, readings)), unit)
    return amount.negated() if is_negative else amount


def _split_at_digits(text: str) -> tuple[str, str, str] | None:
    """Returns what is before the text's one number, its digits, and what is after. A caption and .- are left out."""
    if _EURO_AS_MARK.search(text):
        text = _EURO_AS_MARK.sub(",", text) + " €"
    text = _STRAY_SPACE.sub(r"\1", text).translate(_TRIANGLES)
    runs = list(_DIGITS.finditer(text))
    if len(runs) != 1:
        return None
    caption, _, before = text[: runs[0].start()].rpartition(":")
    if is_qualified(caption):
        return None
    after = text[runs[0].end() :]
    if dash := _NO_CENTS.match(after):
        after = after[dash.end() :]
    return before, runs[0][0], after


def _has_minus(before: str, after: str) -> bool:
    return "-" in before or after.strip().startswith("-") or after.endswith("-") or ("(" in before and ")" in after)


def _without_side_of_account(after: str) -> tuple[str, bool]:
    """Returns what follows an amount without its CR or DR, and whether that was a credit."""
    side = _side_of_account().search(after)
    if not side:
        return after, False
    return after[: side.start()] + after[side.end() :], bool(side["credit"])


def _unit(before: str, after: str, money: bool) -> str | None:
    """Returns the currency or unit in what stands round a number, or None if that says anything more."""
    leading, trailing = _WORD.findall(_APART_FROM_SIGN.sub("", before)), _WORD.findall(after)
    if after.strip().startswith(("+", "?")) or after.strip()[:1].isnumeric() or len(leading + trailing) > 3:
        return None
    if all(map(is_currency, leading + trailing)):
        return " ".join(leading + trailing)
    if money or is_qualified(after):
        return None
    return _unit_of_number(_without_count_signs(leading), _without_count_signs(trailing))


def _without_count_signs(words: list[str]) -> list[str]:
    return [word for word in words if word.casefold() not in language_data("values")["count_signs"]]


def _unit_of_number(leading: list[str], trailing: list[str]) -> str | None:
    """Returns the words before and after a number as its unit, or None if they are more than that."""
    if not all(word == "%" or is_currency(word) for word in leading):
        return None
    if any(word.casefold() in language_data("values")["magnitudes"] for word in trailing):
        return None
    if len(trailing) > 1 and not (units.is_measure(trailing[-1]) or units.is_measure(" ".join(trailing))):
        return None
    return " ".join(leading + trailing)


@cache
def _side_of_account() -> re.Pattern[str]:
    """Returns a pattern for CR or DR after an amount."""
    credit, debit = ("|".join(language_data("values")[side]) for side in ("credit", "debit"))
    return re.compile(rf" ?(?<![^\W\d])(?:(?P<credit>{credit})|{debit})\b\.?", re.IGNORECASE)


def parse_json_number(text: str) -> Decimal | None:
    return Decimal(text) if _JSON_NUMBER.fullmatch(text) else None


def without_float_noise(value: Decimal) -> Decimal:
    """Returns the number that a binary float stood for.

    That is 0.3 for 0.30000000000000004, and 529.87 for 529.8699951171875.
    """
    digits = len(key(value).strip("-0.").replace(".", ""))
    if digits > _DOUBLE_DIGITS + 2 and abs(value) < Decimal(f"1e-{_DOUBLE_DIGITS}"):  # what is left of 0.3 - 0.1 - 0.2
        return Decimal(0)
    if not _SINGLE_DIGITS + 2 < digits <= 60 or value == value.to_integral_value() or abs(value.adjusted()) > 30:
        return value
    double = float(value)
    single = f"{double:.{_SINGLE_DIGITS}g}"
    if struct.unpack("f", struct.pack("f", float(single)))[0] == double:
        return Decimal(single)
    return _without_double_noise(value, digits)


def _without_double_noise(value: Decimal, digits: int) -> Decimal:
    """Returns a value with this many significant digits rounded, if it looks like a 64-bit float near a round one."""
    double = float(value)
    rounded = Decimal(f"{double:.{_DOUBLE_DIGITS}g}")
    is_a_float = digits > 15 and (Decimal(repr(double)) == value or Decimal(double) == value or digits == 17)
    is_near = abs(rounded - value) <= abs(value) * Decimal("1e-14")
    is_below_a_cent = abs(rounded - value) < Decimal("1e-5")
    return rounded if is_a_float and is_near and is_below_a_cent else value


def key(value: Decimal) -> str:
    """Returns a number's plain digits without trailing zeros. `Decimal.normalize` would round long ones."""
    if not value:
        return "0"
    digits = f"{value:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def write(value: Decimal, *, money: bool) -> str:
    """Returns an amount as it is stored: with a decimal point, no grouping, and for money two decimals or more."""
    whole, _, fraction = key(value).partition(".")
    fraction = fraction.ljust(2 if money else 0, "0")
    return f"{whole}.{fraction}" if fraction else whole


def find(text: str, style: AmountStyle) -> Iterator[PrintedAmount]:
    """Yields the amounts in a line, with their signs and without their currencies."""
    text = _EURO_AS_MARK.sub(",", text).translate(_TRIANGLES)
    for run in _runs(text):
        start, end = run.span()
        readings = _readings(run[0], style, currency_beside(text, start, end))
        if readings and not _in_code(text, start, end, style.money):
            if dash := _NO_CENTS.match(text, end):
                end = dash.end()
            signed = _with_minus(text, start, end, style.money)
            amount = Amount(readings)
            yield PrintedAmount(*signed, amount.negated()) if signed else PrintedAmount(start, end, amount)


def _with_minus(text: str, start: int, end: int, money: bool) -> tuple[int, int] | None:
    """Returns the stretch of these digits with whatever makes them negative, if anything does."""
    before = text[max(0, start - 10) : start]
    if minus := _MINUS_BEFORE.search(before):
        if minus["first"] and is_currency(minus["first"].rpartition(":")[2]):
            return start - 1, end
        if not minus["first"] and _currency_or_none(minus["sign"]):
            return start - len(minus[0]), end
    if _MINUS_AFTER.match(text, end):
        return start, end + 1
    if not money:
        return None
    return _with_minus_of_accounts(text, start, end) or _with_brackets(text, start, end)


def _with_minus_of_accounts(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Returns the stretch of an amount with a dash that stands apart before it, or with CR after it."""
    apart = _MINUS_APART.search(text, max(0, start - 16), start)
    if apart and _currency_or_none(apart["first"]) and _currency_or_none(apart["sign"]):
        return apart.start("dash"), end
    side = _side_of_account().match(text, end)
    if side and side["credit"] and len(side["credit"]) == 2:  # in a line, the whole word begins "credit card" as often
        return start, side.end()
    return None


def _with_brackets(text: str, start: int, end: int) -> tuple[int, int] | None:
    opening = _BRACKET_BEFORE.search(text[max(0, start - 10) : start])
    closing = _BRACKET_AFTER.match(text, end)
    if opening and closing and _currency_or_none(opening["sign"]) and _currency_or_none(closing["sign"]):
        return start - len(opening[0]), closing.end()
    return None


def currency_beside(text: str, start: int, end: int) -> str:
    """Returns the currency sign or code beside these digits. In a line, `all` and `try` are only words."""
    before = _WORD_BEFORE.search(text, max(0, start - 8), start)
    after = _WORD_AFTER.match(text, end)
    words = (found[1] for found in (before, after) if found)
    return next((word for word in words if is_currency(word) and (len(word) != 3 or not word.islower())), "")


def _currency_or_none(word: str | None) -> bool:
    return not word or is_currency(word)


def _runs(text: str) -> Iterator[re.Match[str]]:
    """Yields each run of digits and separators.

    Amid other text, `2 100.00` is a count and a price. Spaces group thousands where commas mark decimals.
    """
    for run in _DIGITS.finditer(text):
        others = _WORD.findall(text[: run.start()] + " " + text[run.end() :]) if " " in run[0] else []
        two_groupings = " " in run[0] and re.search(r"[.,]\d{3}$", run[0])  # `1 250,000` is a count and a price too
        if two_groupings or ("." in run[0] and not all(map(is_currency, others))):
            yield from _UNSPACED_DIGITS.finditer(text, run.start(), run.end())
        else:
            yield run


def _in_code(text: str, start: int, end: int, money: bool) -> bool:
    """Returns whether these digits are part of something else: an order number, a phone number, a rate."""
    digits, before, after = text[start:end], text[max(0, start - 20) : start], text[end : end + 20]
    if re.match(r"0\d", digits) or (money and after.lstrip().startswith("%")):
        return True
    has_cents = re.search(r"[.,]\d\d$", digits)
    if re.search(r"\d[-/]$", before) or re.match(r"[-/]\d", after):
        return not has_cents
    return not has_cents and (_is_joined_by_sign(before, after) or _is_glued_to_letters(before, after, money))


def _is_joined_by_sign(before: str, after: str) -> bool:
    """Returns whether a hyphen or a number sign ties the digits between these texts to a code."""
    joined = re.search(r"([^\W_]+)-$", before)
    if joined and not is_currency(joined[1]):
        return True
    return before.endswith("#") or bool(re.match(r"-\w", after))


def _is_glued_to_letters(before: str, after: str, money: bool) -> bool:
    """Returns whether the digits between these texts touch letters that are no currency, unit or times sign."""
    prefix = "".join(_LETTERS_BEFORE.findall(before))
    suffix = "".join(_LETTERS_AFTER.findall(after)[:1])
    prefix_fits = not prefix or is_currency(prefix) or prefix[-1] >= "\u2e80" or (not money and prefix in "xX")
    suffix_fits = not suffix or is_currency(suffix) or (not money and suffix.isalpha())
    return not (prefix_fits and suffix_fits)


def _readings(run: str, style: AmountStyle, unit: str) -> tuple[Decimal, ...]:
    """Returns the numbers that digits and separators may be: two only for one separator before just three digits."""
    if len(run) > 4 * MAX_DIGITS:
        return ()
    separators = re.findall(r"\D", run)
    if not separators:
        return (Decimal(run),)
    last = separators[-1]
    if len(set(separators)) == 1 and _GROUPED.fullmatch(run.replace(last, "_")):
        return _grouped_readings(run, last, style, unit)
    whole, _, fraction = run.rpartition(last)
    if last not in ".," or last in whole or len(set(separators)) > 2:
        return ()
    if len(separators) > 1 and not _GROUPED.fullmatch(re.sub(r"\D", "_", whole)):
        return ()
    return (Decimal(re.sub(r"\D", "", whole) + "." + fraction),)


def _grouped_readings(run: str, separator: str, style: AmountStyle, unit: str) -> tuple[Decimal, ...]:
    """Returns the numbers that digits in groups may be. Of two, the first takes a point as the decimal mark."""
    grouped = Decimal(run.replace(separator, ""))
    if run.count(separator) > 1 or separator not in ".,":
        return (grouped,)
    decimal = Decimal(run.replace(separator, "."))
    groups = _groups_thousands(separator, style, unit)
    if groups is None:
        return (decimal, grouped) if separator == "." else (grouped, decimal)
    return (grouped if groups else decimal,)


def _groups_thousands(separator: str, style: AmountStyle, unit: str) -> bool | None:
    """Returns whether the one separator in the likes of 1.459 groups thousands, or None if nothing tells."""
    decimals = _decimals(style, unit)
    if decimals == 0:
        return True
    if decimals == 3 and separator == ".":
        return False
    if style.mark:
        return separator != style.mark
    home = units.home_mark(unit) if unit and style.money else None
    if home is None:
        return None
    if separator != home:
        return True
    return False if decimals == 3 else None  # $1.459 may be a price of fuel, or pesos


def _decimals(style: AmountStyle, unit: str) -> int | None:
    """Returns how many decimals money has, by its own currency or else by the document's."""
    if not style.money:
        return None
    own = units.decimals(unit) if unit else None
    return style.decimals if own is None else own

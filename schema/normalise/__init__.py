"""The one place where text is read as a field's value. Labelling, readers and scoring all call it."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import regex

from schema import patterns
from schema.fields import FieldDef, Kind, Schema
from schema.limits import LONGEST_TYPED
from schema.locales import DateOrder, DecimalMark, language_data
from schema.normalise import amounts, checkboxes, currency_names, dates, ibans, percents, units
from schema.normalise.choices import Aliases, ChoiceSpellings, names_of
from schema.normalise.text_keys import text_key
from schema.text import cased_letters, clean, code_key, is_whole_words, plain

AMOUNTS: tuple[Kind, ...] = ("money", "number", "percent")
BY_CONVENTION: tuple[Kind, ...] = (*AMOUNTS, "date")
"""The kinds whose reading can turn on a date order or a decimal mark."""

_AMOUNT_NOUNS = {"money": "an amount of money", "number": "a number", "percent": "a percentage"}
_MOST_CURRENCIES_NAMED = 4
_ROUND_A_CODE = " .,;:*\"'“”‘’()[]"


class Value(NamedTuple):
    text: str
    """To store and show: 9.00, 2026-07-08, a choice's name, yes or no, or cleaned text in its own case.

    Text that reads two ways stays as it was written.
    """
    key: str
    """For grouping and finding. Whether two values are the same is for `schema.values.compare` to say."""
    fits: bool = True
    """It parsed as its field's kind, or matched its pattern or a choice."""
    note: str = ""
    """Why it doesn't fit, or how it can be read."""
    readings: tuple["Value", ...] = ()
    """Both, if nothing settles it. Its key is then the likelier one's."""
    unit: str = ""
    """An amount's currency or unit, as written."""
    cased: tuple[str, ...] = ()
    """The parts of a text whose letter case counts. One is empty where its writer may not have minded the case."""
    open_keys: tuple[str, ...] = ()
    """The keys of all that a sign such as $ may stand for. It doesn't fit, since they are too many to choose from."""

    @property
    def ambiguous(self) -> bool:
        return bool(self.readings)

    @property
    def number(self) -> Decimal | None:
        """What an amount comes to, by its likelier reading."""
        return amounts.parse_json_number(self.key) if self.fits else None


class Span(NamedTuple):
    start: int
    end: int
    value: Value


class Rules(NamedTuple):
    """All that a value depends on, hashable so that results can be cached."""

    kind: Kind
    pattern: str | None
    choices: tuple[str, ...]
    aliases: Aliases
    contains: bool
    case_counts: bool = False
    unsigned: bool = False
    order: DateOrder | None = None
    mark: DecimalMark | None = None
    decimals: int | None = None
    buddhist: bool = False
    currency: str | None = None
    """The document's."""

    @property
    def names(self) -> ChoiceSpellings:
        return names_of(self.choices, self.aliases)

    @property
    def conventions(self) -> list["Rules"]:
        """These rules under each way of writing their kind. Empty if it has only one."""
        if self.kind == "date":
            orders = [self._replace(order=order) for order in ("DMY", "MDY", "YMD")]
            return [*orders, self._replace(order="DMY", buddhist=True)]
        return [self._replace(mark=mark) for mark in (".", ",")] if self.kind in AMOUNTS else []

    @property
    def amount_style(self) -> amounts.AmountStyle:
        return amounts.AmountStyle(self.kind == "money", self.mark, self.decimals)


def normalise(schema: Schema, field: FieldDef, raw: str, *, number: bool = False) -> Value:
    """Reads what is printed, typed or answered. For a label's value, call `schema.values.stored.value_of`.

    `number` says that it came as a JSON number, whose point is a decimal mark whatever the locale.
    """
    return read(rules_of(schema, field), raw, number)


def find_spans(schema: Schema, field: FieldDef, text: str) -> list[Span]:
    """Returns the parts of a line that are a value of this field, left to right.

    Plain text has no shape to find, so it has none; a plain code is any word with a digit in it. An IBAN whose check
    fails and a sign of several currencies are among them, though they don't fit.
    """
    return list(_find_spans(rules_of(schema, field), text))


def own_rules(field: FieldDef) -> Rules:
    """Returns the field's rules with no date order or decimal mark."""
    aliases = tuple((name, tuple(spellings)) for name, spellings in field.aliases.items()) if field.aliases else ()
    case_counts = field.case_counts and field.has_setting("case_counts")
    contains = field.match == "contains"
    return Rules(field.kind, field.pattern, tuple(field.choices), aliases, contains, case_counts, field.unsigned)


def rules_of(schema: Schema, field: FieldDef) -> Rules:
    """Returns a field's rules with the document's conventions, or else its own, or else the schema's."""
    rules = own_rules(field)
    locale = schema.locale
    if field.kind not in BY_CONVENTION:
        return rules._replace(currency=locale.currency) if field.kind == "currency" else rules
    if field.kind == "date":
        order = locale.date_order or field.date_order or schema.date_order
        return rules._replace(order=order, buddhist=locale.country == "TH")
    mark = locale.decimal_mark or field.decimal_mark or schema.decimal_mark
    return rules._replace(mark=mark, decimals=locale.decimals)


@lru_cache(maxsize=16384)
def read(rules: Rules, raw: str, number: bool = False) -> Value:
    """Reads a text as `normalise` does, for a caller that keeps or varies the rules."""
    text = clean(raw)
    if not text:
        return Value("", "", False, "It is empty.")
    if (rules.choices or rules.aliases) and (named := _by_name(rules, text)):
        return named
    return _by_pattern(rules, text, number) if rules.pattern else _of_kind(rules, text, number)


def _by_name(rules: Rules, text: str) -> Value | None:
    """Returns the one choice or alias that the text names. Without one, a choice's text doesn't fit."""
    names = rules.names.inside(text) if rules.contains else list(filter(None, [rules.names.whole(text)]))
    if rules.case_counts:
        names = [name for name in names if rules.names.has_case_of(name, text)]
    if len(names) == 1:
        return _named(rules, names[0])
    if rules.kind != "choice":
        return None
    listed = ", ".join(names or rules.choices)
    return _misfit(rules, text, f"It holds several choices: {listed}." if names else f"Not one of {listed}.")


def _by_pattern(rules: Rules, text: str, number: bool) -> Value:
    try:
        values = _pattern_values(rules, text, number)
    except TimeoutError:
        return _misfit(rules, text, f"The pattern {rules.pattern} takes too long on it. Simplify the pattern.")
    if len({value.key for value in values}) == 1:
        return values[0]
    if values:
        return _misfit(rules, text, f"It holds several values that match {rules.pattern}.")
    if rules.kind in BY_CONVENTION:  # a pattern describes the print, which the stored form need not
        return _of_kind(rules, text, number)
    return _misfit(rules, text, f"It doesn't match the pattern {rules.pattern}.")


def _of_kind(rules: Rules, text: str, number: bool = False) -> Value:
    """Reads a text by its field's kind alone."""
    if rules.kind in AMOUNTS:
        return _as_amount(rules, text, number)
    return _READERS.get(rules.kind, _as_text)(rules, text)


def _as_date(rules: Rules, text: str) -> Value:
    if printed := dates.parse(_parsable(text), rules.order, buddhist=rules.buddhist):
        return _date(text, printed)
    return _misfit(rules, text, "Not one real date with a day, month and year.")


def _as_checkbox(rules: Rules, text: str) -> Value:
    state = checkboxes.parse(text)
    return Value(state, state) if state else _misfit(rules, text, "Neither yes nor no.")


def _as_currency(rules: Rules, text: str) -> Value:
    codes = currency_names.codes(_parsable(text))
    if rules.currency in codes:
        codes = [rules.currency]
    if len(codes) == 1:
        return Value(codes[0], code_key(codes[0]))
    if not codes:
        return _misfit(rules, text, "Not a currency. Type its code, such as EUR.")
    named = codes if len(codes) <= _MOST_CURRENCIES_NAMED else [*codes[: _MOST_CURRENCIES_NAMED - 1], "another"]
    note = f"“{text}” can be {', '.join(named[:-1])} or {named[-1]}. Type the code."
    return _misfit(rules, text, note)._replace(open_keys=tuple(map(code_key, codes)))


def _as_iban(rules: Rules, text: str) -> Value:
    number = ibans.compact(_parsable(text))
    problem = ibans.problem(number)
    return _misfit(rules, text, problem) if problem else Value(number, code_key(number))


def _as_text(rules: Rules, text: str) -> Value:
    key = code_key(text) if rules.kind == "code" else text_key(text)
    if rules.case_counts:
        return Value(text, key, cased=(cased_letters(text),))
    return Value(text, key, cased=() if rules.kind == "code" else units.cased_symbols(text))


_READERS: dict[Kind, Callable[[Rules, str], Value]] = {
    "date": _as_date,
    "checkbox": _as_checkbox,
    "currency": _as_currency,
    "iban": _as_iban,
}


def _parsable(text: str) -> str:
    """Returns the text with ASCII digits, or nothing if it is too long to be a date or an amount."""
    return plain(text) if len(text) <= LONGEST_TYPED else ""


def _as_amount(rules: Rules, text: str, number: bool) -> Value:
    short = _parsable(text)
    exact = amounts.parse_json_number(short) if number else None
    if exact is not None:
        return _amount(rules, text, amounts.Amount((amounts.without_float_noise(exact),)))
    if rules.kind != "percent" and (usual := amounts.usual(short)):
        stored, unit = usual
        key = stored.rstrip("0").rstrip(".")
        return Value(stored if rules.kind == "money" else key, key, unit=unit)
    parse = percents.parse if rules.kind == "percent" else amounts.parse
    if amount := parse(short, rules.amount_style):
        return _amount(rules, text, amount)
    return _misfit(rules, text, f"Not {_AMOUNT_NOUNS[rules.kind]}.")


def _amount(rules: Rules, text: str, amount: amounts.Amount) -> Value:
    money = rules.kind == "money"
    if rules.unsigned and amount.readings[0] < 0:
        amount = amount.negated()
    readings = [
        Value(amounts.write(each, money=money), amounts.key(each), unit=amount.unit) for each in amount.readings
    ]
    if len(readings) == 1:
        return readings[0]
    return _two_ways(text, amounts.key(amount.likeliest(money=money)), readings)


def _date(text: str, printed: dates.PrintedDate) -> Value:
    readings = [Value(day.isoformat(), day.isoformat()) for day in (printed.day, printed.other) if day]
    return readings[0] if len(readings) == 1 else _two_ways(text, readings[0].key, readings)


def _two_ways(text: str, key: str, readings: list[Value]) -> Value:
    text = clean(text)
    note = f"“{text}” can be {readings[0].text} or {readings[1].text}."
    return Value(text, key, True, note, tuple(readings), readings[0].unit)


def _misfit(rules: Rules, text: str, note: str) -> Value:
    """Returns the value of a text that doesn't fit. It equals only the same text: `1.2.3` is not 123."""
    if rules.kind in ("text", "code", "choice"):
        return _as_text(rules, text)._replace(fits=False, note=note)
    has_digits = any(map(str.isdecimal, text))
    return Value(text, "?" + (code_key(text) if has_digits else text_key(text)), False, note)


def _named(rules: Rules, name: str) -> Value:
    """Returns the value of a choice or alias. Its name is written in the schema, so no document's locale reads it."""
    value = _of_kind(rules._replace(order=None), clean(name), number=True)
    if rules.kind in ("text", "choice") and name in rules.names.apart_by_spelling:
        return value._replace(key=code_key(name), cased=(cased_letters(name),))
    return value


def _pattern_values(rules: Rules, text: str, number: bool) -> list[Value]:
    if rules.contains:
        return [span.value for span in _pattern_spans(rules, text, number)]
    pattern = patterns.compiled(rules.pattern or "")
    for spelling in _spellings(text, rules.kind):
        if pattern.spans(spelling, whole=True):
            return [] if rules.kind in BY_CONVENTION else [_of_kind(rules, spelling, number)]
    return []


def _spellings(text: str, kind: Kind) -> list[str]:
    """Returns the forms of a text that a pattern may match, the least changed first."""
    spellings = [text, plain(text), _undecorated(text), _undecorated(plain(text))]
    if kind == "code":
        spellings += ["".join(spelling.split()) for spelling in spellings]
    return list(filter(None, dict.fromkeys(spellings)))


def _undecorated(text: str) -> str:
    """Returns a code without a number sign before it, or a sentence's punctuation round it."""
    bare = text.lstrip(_ROUND_A_CODE)
    for sign in language_data("values")["number_signs"]:
        if bare.casefold().startswith(sign):
            return bare[len(sign) :].strip(_ROUND_A_CODE)
    return bare.rstrip(_ROUND_A_CODE)


def _pattern_spans(rules: Rules, text: str, number: bool = False) -> list[Span]:
    pattern = patterns.compiled(rules.pattern or "")
    for spelt in dict.fromkeys((text, plain(text))):
        spans = [
            Span(start, end, _of_kind(rules, clean(spelt[start:end]), number))
            for start, end in pattern.spans(spelt)
            if spelt[start:end].strip() and is_whole_words(text, start, end)
        ]
        if spans:
            return spans
    tight = "".join(plain(text).split())
    if rules.kind == "code" and pattern.spans(tight, whole=True):
        return [Span(0, len(text), _of_kind(rules, tight))]
    return []


@lru_cache(maxsize=8192)
def _find_spans(rules: Rules, text: str) -> tuple[Span, ...]:
    named = [Span(start, end, _named(rules, name)) for start, end, name in rules.names.spans(text)]
    try:
        shaped = _fitting_pattern_spans(rules, text) if rules.pattern else _kind_spans(rules, text)
    except TimeoutError:
        shaped = []
    apart = [s for s in shaped if not any(s.start < n.end and n.start < s.end for n in named)]
    return tuple(sorted(named + apart))


def _fitting_pattern_spans(rules: Rules, text: str) -> list[Span]:
    unanchored = rules._replace(pattern=patterns.unanchored(rules.pattern or ""))
    return [span for span in _pattern_spans(unanchored, text) if span.value.fits]


def _kind_spans(rules: Rules, text: str) -> list[Span]:
    if rules.kind == "date":
        days = dates.find(plain(text), rules.order, buddhist=rules.buddhist)
        return [Span(each.start, each.end, _date(text[each.start : each.end], each)) for each in days]
    if rules.kind in AMOUNTS:
        find = percents.find if rules.kind == "percent" else amounts.find
        found = find(dates.blank_out(plain(text)), rules.amount_style)
        return [Span(start, end, _amount(rules, text[start:end], amount)) for start, end, amount in found]
    if rules.kind == "iban":
        return [Span(start, end, _as_iban(rules, number)) for start, end, number in ibans.find(plain(text))]
    return _found_spans(rules, text) if rules.kind in _FINDERS else []


def _found_spans(rules: Rules, text: str) -> list[Span]:
    spans = [Span(start, end, _of_kind(rules, clean(text[start:end]))) for start, end in _FINDERS[rules.kind](text)]
    return [span for span in spans if span.value.fits or span.value.open_keys]


def _words_with_digits(text: str) -> list[tuple[int, int]]:
    words = regex.finditer(r"\w+(?:[-/]\w+|(?<=\d)\.\w+)*", plain(text))
    return [word.span() for word in words if any(map(str.isdecimal, word[0]))]


_FINDERS: dict[Kind, Callable[[str], Iterable[tuple[int, int]]]] = {
    "code": _words_with_digits,
    "checkbox": checkboxes.find,
    "currency": currency_names.find,
}

"""The one place where values are normalised. Labelling, readers and scoring all call it."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache, partial
from typing import NamedTuple

import regex

from schema import amounts, dates, patterns
from schema.fields import FieldDef, Kind, Schema
from schema.limits import LONGEST_TYPED
from schema.locales import DateOrder, DecimalMark
from schema.text import clean, code_key, find_phrase, is_word_edge, letters, plain, text_key

_USUAL_MONEY = re.compile(r"[$€£]?((?:0|[1-9][0-9]{0,19})\.[0-9]{2})")
_TICKED = "yes y true 1 x on checked ticked selected :selected: [x] (x) ☑ ☒ ✓ ✔ ✗ ✘ × ■ ● ja oui sí si sim да 是"
_UNTICKED = "no n false 0 off unchecked unticked unselected not_selected notselected :unselected: [] () ☐ □ ○ nein non"
_CHECKBOX = dict.fromkeys(_TICKED.split(), "yes") | dict.fromkeys([*_UNTICKED.split(), "não", "нет", "否"], "no")


class Value(NamedTuple):
    text: str
    """To store and show: 9.00, 2026-07-08, a choice's name, yes or no, or cleaned text in its own case."""
    key: str
    """What equality compares."""
    fits: bool = True
    """It parsed as its field's kind, or matched its pattern or a choice."""
    note: str = ""
    """Why it doesn't fit, or what is ambiguous."""
    ambiguous: bool = False


class Span(NamedTuple):
    start: int
    end: int
    value: Value


class _Rules(NamedTuple):
    """All that a value depends on, hashable so that results can be cached."""

    kind: Kind
    order: DateOrder | None
    mark: DecimalMark | None
    pattern: str | None
    choices: tuple[str, ...]
    aliases: tuple[tuple[str, tuple[str, ...]], ...]


def normalise(schema: Schema, field: FieldDef, raw: str, *, number: bool = False) -> Value:
    """`number` says that it came as a JSON number, whose point is a decimal mark whatever the schema says."""
    return _normalise(_rules(schema, field), raw, number)


def normaliser(schema: Schema, field: FieldDef) -> Callable[[str, bool], Value]:
    """`normalise` for many values of one field. It takes the text and `number`."""
    return partial(_normalise, _rules(schema, field))


def usual_key(field: FieldDef) -> Callable[[str], str]:
    """A short cut to the key of a value that plainly fits. It gives nothing for any other, which needs `normalise`."""
    is_plain = not (field.pattern or field.choices or field.aliases)
    return _USUAL_KEYS.get(field.kind, _no_key) if is_plain else _no_key


def _text_key(raw: str) -> str:
    return letters(raw) if raw.isascii() else ""


def _code_key(raw: str) -> str:
    return raw.lower().replace(" ", "") if raw.isascii() and raw.isprintable() else ""


def _money_key(raw: str) -> str:
    usual = _USUAL_MONEY.fullmatch(raw)
    return usual[1].rstrip("0").rstrip(".") if usual else ""


def _no_key(raw: str) -> str:
    return ""


_USUAL_KEYS = {"text": _text_key, "code": _code_key, "money": _money_key}


def same(schema: Schema, field: FieldDef, a: str, b: str) -> bool:
    return normalise(schema, field, a).key == normalise(schema, field, b).key


def means_absent(schema: Schema, field: FieldDef, raw: str, *, number: bool = False) -> bool:
    """Whether an answer is blank, or the value that the field takes for no answer."""
    value = normalise(schema, field, raw, number=number)
    if not value.text:
        return True
    return field.absent_means is not None and value.key == normalise(schema, field, field.absent_means).key


def amount(schema: Schema, field: FieldDef, raw: str) -> Decimal | None:
    """The text as a number, read as money unless the field is a number."""
    rules = _rules(schema, field)
    return amounts.parse(plain(clean(raw)), rules.mark, money=rules.kind != "number")


def find_spans(schema: Schema, field: FieldDef, text: str) -> list[Span]:
    """The parts of a line that are a value of this field, left to right.

    Plain text has no shape to find, so it has none; a plain code is any word with a digit in it.
    """
    return list(_find_spans(_rules(schema, field), text))


def _rules(schema: Schema, field: FieldDef) -> _Rules:
    return _Rules(
        field.kind,
        field.date_order or schema.date_order,
        field.decimal_mark or schema.decimal_mark,
        field.pattern,
        tuple(field.choices),
        tuple((name, tuple(spellings)) for name, spellings in field.aliases.items()) if field.aliases else (),
    )


@lru_cache(maxsize=65536)
def _normalise(rules: _Rules, raw: str, number: bool) -> Value:
    text = clean(raw)
    if not text:
        return Value("", "", False, "It is empty.")
    if rules.choices or rules.aliases:
        names = _names_in(rules, text)
        if len(names) == 1:
            return _named(rules, names[0])
        if rules.kind == "choice":
            listed = ", ".join(names or rules.choices)
            return _misfit(rules, text, f"It holds several choices: {listed}." if names else f"Not one of {listed}.")
    if not rules.pattern:
        return _of_kind(rules, text, number)
    try:
        values = [span.value for span in _pattern_spans(rules, text, number)]
    except TimeoutError:
        return _misfit(rules, text, f"The pattern {rules.pattern} takes too long on it. Simplify the pattern.")
    if len({value.key for value in values}) == 1:
        return values[0]
    if values:
        return _misfit(rules, text, f"It holds several values that match {rules.pattern}.")
    if rules.kind in ("money", "number", "date"):  # a pattern describes the print, which the canonical text need not
        return _of_kind(rules, text, number)
    return _misfit(rules, text, f"It doesn't match the pattern {rules.pattern}.")


def _of_kind(rules: _Rules, text: str, number: bool = False) -> Value:
    short = plain(text) if len(text) <= LONGEST_TYPED else ""
    if rules.kind in ("money", "number"):
        parsed = amounts.parse_json_number(short) if number else None
        if parsed is None:
            parsed = amounts.parse(short, rules.mark, money=rules.kind == "money")
        if parsed is None:
            return _misfit(rules, text, "Not an amount of money." if rules.kind == "money" else "Not a number.")
        return _amount(rules, parsed)
    if rules.kind == "date":
        printed = dates.parse(short, rules.order)
        return _date(printed) if printed else _misfit(rules, text, "Not one real date with a day, month and year.")
    if rules.kind == "checkbox":
        state = _CHECKBOX.get(code_key(text).replace("\ufe0f", ""))
        return Value(state, state) if state else _misfit(rules, text, "Neither yes nor no.")
    return Value(text, code_key(text) if rules.kind == "code" else text_key(text))


def _amount(rules: _Rules, value: Decimal) -> Value:
    return Value(amounts.write(value, rules.mark, money=rules.kind == "money"), amounts.key(value))


def _date(printed: dates.Printed) -> Value:
    iso = printed.day.isoformat()
    if printed.other is None:
        return Value(iso, iso)
    return Value(iso, iso, True, f"It could also be {printed.other}. Set the schema's date order.", True)


def _misfit(rules: _Rules, text: str, note: str) -> Value:
    """Keyed so that it equals only the same text, and never a value that parsed: `1.2.3` is not 123."""
    if rules.kind in ("text", "code", "choice"):
        return Value(text, code_key(text) if rules.kind == "code" else text_key(text), False, note)
    has_digits = any(map(str.isdecimal, text))
    return Value(text, "?" + (code_key(text) if has_digits else text_key(text)), False, note)


def _named(rules: _Rules, name: str) -> Value:
    value = _of_kind(rules, clean(name))
    is_worded = rules.kind in ("text", "choice")
    return value._replace(key=code_key(name)) if is_worded and name in _lookalikes(rules) else value


@lru_cache(maxsize=256)
def _spellings(rules: _Rules) -> tuple[tuple[str, str], ...]:
    """Every way to write a choice or an alias, with the name that it stands for."""
    choices = {code_key(choice): choice for choice in rules.choices}
    pairs = [(choice, choice) for choice in rules.choices]
    for name, spellings in rules.aliases:
        pairs += [(spelling, choices.get(code_key(name), name)) for spelling in (name, *spellings)]
    return tuple((clean(spelling), name) for spelling, name in pairs)


@lru_cache(maxsize=256)
def _lookalikes(rules: _Rules) -> frozenset[str]:
    """Names that only punctuation tells apart, such as the grades A and A-."""
    groups: dict[str, set[str]] = {}
    for _, name in _spellings(rules):
        groups.setdefault(text_key(name), set()).add(name)
    return frozenset(name for group in groups.values() if len(group) > 1 for name in group)


@lru_cache(maxsize=256)
def _exact_names(rules: _Rules) -> dict[str, str]:
    own = {code_key(name): name for _, name in _spellings(rules)}
    return {code_key(spelling): name for spelling, name in _spellings(rules)} | own


def _names_in(rules: _Rules, text: str) -> list[str]:
    if name := _exact_names(rules).get(code_key(text)):
        return [name]
    return list(dict.fromkeys(name for _, _, name in _name_spans(rules, text)))


def _name_spans(rules: _Rules, text: str) -> list[tuple[int, int, str]]:
    """A name inside a longer one doesn't count: `Visa Debit` is not also `Visa`."""
    found = {(*span, name) for spelling, name in _spellings(rules) for span in find_phrase(text, spelling)}
    kept: list[tuple[int, int, str]] = []
    for start, end, name in sorted(found, key=lambda span: (span[0], -span[1], span[2])):
        if not kept or end > kept[-1][1] or (start, end) == kept[-1][:2]:
            kept.append((start, end, name))
    return kept


def _pattern_spans(rules: _Rules, text: str, number: bool = False) -> list[Span]:
    pattern = patterns.compiled(rules.pattern or "")
    for spelt in dict.fromkeys((text, plain(text))):
        spans = [
            Span(start, end, _of_kind(rules, clean(spelt[start:end]), number))
            for start, end in pattern.spans(spelt)
            if spelt[start:end].strip() and is_word_edge(text, start) and is_word_edge(text, end)
        ]
        if spans:
            return spans
    if rules.kind == "code" and pattern.spans(tight := "".join(plain(text).split()), whole=True):
        return [Span(0, len(text), _of_kind(rules, tight))]
    return []


@lru_cache(maxsize=32768)
def _find_spans(rules: _Rules, text: str) -> tuple[Span, ...]:
    named = [Span(start, end, _named(rules, name)) for start, end, name in _name_spans(rules, text)]
    try:
        shaped = _pattern_spans(_unanchored(rules), text) if rules.pattern else _kind_spans(rules, text)
    except TimeoutError:
        shaped = []
    apart = [s for s in shaped if s.value.fits and not any(s.start < n.end and n.start < s.end for n in named)]
    return tuple(sorted(named + apart))


def _unanchored(rules: _Rules) -> _Rules:
    return rules._replace(pattern=patterns.unanchored(rules.pattern or ""))


def _kind_spans(rules: _Rules, text: str) -> list[Span]:
    if rules.kind == "date":
        return [Span(each.start, each.end, _date(each)) for each in dates.find(plain(text), rules.order)]
    if rules.kind in ("money", "number"):
        found = amounts.find(dates.blank_out(plain(text)), rules.mark, money=rules.kind == "money")
        return [Span(each.start, each.end, _amount(rules, each.amount)) for each in found]
    if rules.kind == "code":
        words = regex.finditer(r"\w+(?:[-/]\w+|(?<=\d)\.\w+)*", plain(text))
        coded = [word.span() for word in words if any(map(str.isdecimal, word[0]))]
        return [Span(start, end, _of_kind(rules, clean(text[start:end]))) for start, end in coded]
    if rules.kind == "checkbox":
        marks = regex.finditer(r"[☐☑☒✓✔✗✘□■]|\[[ xX]?\]|\([ xX]\)|\b(?i:yes|no)\b(?![.:])|(?<!\S)[xX](?!\S)", text)
        return [Span(*mark.span(), _of_kind(rules, mark[0])) for mark in marks]
    return []

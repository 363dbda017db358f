"""Whether a stretch of a transcription is a label's value, by the comparison that scoring uses."""

from collections.abc import Callable

import regex

from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.locales import Locale
from schema.normalise import BY_CONVENTION, Value, own_rules, read, units
from schema.values.compare import Comparator, matches, may_match, no_locale
from schema.values.stored import value_of

Shown = Callable[[], Locale]
"""Gives the document's own locale. It is asked only where an outcome turns on that."""

_AS_TEXT = own_rules(FieldDef(name="text"))
_LEADS_IN = regex.compile(r"(?:\d[.,:/-]|(?<![\p{L}.-])(?:-?\.|[-+−]))$")
_UNIT_BEFORE, _UNIT_AFTER = regex.compile(r"(?r)([\p{L}\p{Sc}]+) ?\Z"), regex.compile(r" ?([\p{L}\p{Sc}%]+)")
_RUNS_ON = regex.compile(r"[.,:/-]\d| ?[%‰]|[-+#'\"]+(?![\p{L}\d])")


def is_copy(schema: Schema, field: FieldDef, label: Label, text: str, value: Value, shown: Shown = no_locale) -> bool:
    """For text with the shape of the field's values. A faithful 05/12/2019 needn't say which reading is meant."""
    true = value_of(field, label)
    if field.kind not in BY_CONVENTION or not units.agree(value.unit, true.unit):
        return matches(value, true)
    if true.ambiguous and may_match(value, true):
        return True
    return Comparator(schema, field).compare(true, label.printed, text, False, shown)[0] != "different"


def other_unit(true: Value, text: str, start: int, end: int) -> str:
    """The currency or unit by which a number stands in a line, unless one there agrees with the true one."""
    if not true.unit:
        return ""
    before, after = _UNIT_BEFORE.search(text, 0, start), _UNIT_AFTER.match(text, end)
    if all(map(units.is_currency, true.unit.split())):
        beside = [each[1] for each in (before, after) if each and units.is_currency(each[1]) and not each[1].islower()]
    else:
        beside = [after[1]] if after and units.is_measure(after[1]) else []
    return "" if not beside or any(units.agree(each, true.unit) for each in beside) else beside[0]


def is_spelt(spelling: str, text: str, start: int, end: int) -> bool:
    """Whether a stretch with the spelling's letters means what that does, with the signs and digits that touch it."""
    before = _LEADS_IN.search(text[max(0, start - 3) : start]) if regex.match(r"\p{Sc}?\d", text[start:end]) else None
    after = _RUNS_ON.match(text, end)
    if after and after[0][-1].isdecimal() and not text[end - 1].isdecimal():
        after = None  # Ltd,12 is two things
    whole = (before[0] if before else "") + text[start:end] + (after[0] if after else "")
    return matches(read(_AS_TEXT, whole), read(_AS_TEXT, spelling))

"""Whether a stretch of a transcription is a label's value, by the comparison that scoring uses."""

from collections.abc import Callable

import regex

from schema import units
from schema.compare import Comparator, matches, may_match, no_locale
from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.locales import Locale
from schema.normalise import BY_CONVENTION, Value, own_rules, read
from schema.stored import value_of

Shown = Callable[[], Locale]
"""Gives the document's own locale. It is asked only where an outcome turns on that."""

_AS_TEXT = own_rules(FieldDef(name="text"))
_LEADS_IN = regex.compile(r"(?:\d[.,:/-]|(?<![\p{L}.-])(?:-?\.|[-+−]))$")
_RUNS_ON = regex.compile(r"[.,:/-]\d| ?[%‰]|[-+#'\"]+(?![\p{L}\d])")


def is_copy(schema: Schema, field: FieldDef, label: Label, text: str, value: Value, shown: Shown = no_locale) -> bool:
    """For text with the shape of the field's values. A faithful 05/12/2019 needn't say which reading is meant."""
    true = value_of(field, label)
    if field.kind not in BY_CONVENTION or not units.agree(value.unit, true.unit):
        return matches(value, true)
    if true.ambiguous and may_match(value, true):
        return True
    return Comparator(schema, field).compare(true, label.printed, text, False, shown)[0] != "different"


def is_spelt(spelling: str, text: str, start: int, end: int) -> bool:
    """Whether a stretch with the spelling's letters means what that does, with the signs and digits that touch it."""
    before = _LEADS_IN.search(text[max(0, start - 3) : start]) if regex.match(r"\p{Sc}?\d", text[start:end]) else None
    after = _RUNS_ON.match(text, end)
    if after and after[0][-1].isdecimal() and not text[end - 1].isdecimal():
        after = None  # Ltd,12 is two things
    whole = (before[0] if before else "") + text[start:end] + (after[0] if after else "")
    return matches(read(_AS_TEXT, whole), read(_AS_TEXT, spelling))

"""The settings by which an answer may be off and still count. They score readers, and never compare two labels."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection
from contextlib import suppress
from datetime import date
from fractions import Fraction
from typing import Literal

from schema.fields import FieldDef
from schema.normalise import Value, amounts, units
from schema.wording import plural

LooseRule = Literal["also", "tolerance", "tolerance_percent", "likeness"]
"""What lets an answer pass that isn't the label's value: one of its accepted values, or a setting of its field."""

_FLOAT_SLACK = 1e-9


def is_loose(field: FieldDef) -> bool:
    return any(field.has_setting(name) for name in ("tolerance", "tolerance_percent", "likeness"))


def loose_rule(field: FieldDef, true: Value, given: Value) -> LooseRule | None:
    """Returns the field's setting by which one reading of an answer is near enough to one of a label."""
    if field.has_setting("likeness"):
        return "likeness" if _is_alike(_with_case(field, true), _with_case(field, given), field.likeness) else None
    ours, theirs = _position(field, true.key), _position(field, given.key)
    if ours is None or theirs is None or not units.agree(true.unit, given.unit):
        return None
    if field.has_setting("tolerance") and abs(ours - theirs) <= Fraction(field.tolerance):
        return "tolerance"
    return "tolerance_percent" if abs(ours - theirs) <= _share(field, ours) else None


def why_loose(field: FieldDef, rule: LooseRule) -> str:
    """Returns the rule in words that can follow "it is"."""
    if rule == "also":
        return "one of the label's accepted values"
    if rule == "likeness":
        return f"within the likeness of {field.likeness:g}"
    if rule == "tolerance_percent":
        return f"within the tolerance of {field.tolerance_percent:f}%"
    margin = plural(int(field.tolerance), "day") if field.kind == "date" else f"{field.tolerance:f}"
    return f"within the tolerance of {margin}"


class NearKeys:
    """Finds the labels' keys that an answer's may be near enough to, without a look at every one."""

    def __init__(self, field: FieldDef, keys: Collection[str]) -> None:
        self._field = field
        self._keys = list(keys) if is_loose(field) else []
        placed = ((_position(field, key), key) for key in self._keys)
        self._placed = sorted((position, key) for position, key in placed if position is not None)

    def around(self, keys: set[str]) -> set[str]:
        """Returns an answer's keys, and those of the labels that are near any of them."""
        if not self._keys:
            return keys
        near = self._alike if self._field.has_setting("likeness") else self._within_tolerance
        return keys.union(*map(near, keys))

    def _alike(self, key: str) -> list[str]:
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import extract

        least = max(0, self._field.likeness - 1e-6)  # its cutoff has single precision
        found = extract(key, self._keys, scorer=Levenshtein.normalized_similarity, score_cutoff=least, limit=None)
        return [each for each, _, _ in found]

    def _within_tolerance(self, key: str) -> list[str]:
        given = _position(self._field, key)
        if given is None:
            return []
        tolerance = Fraction(self._field.tolerance)
        # The share is of the true amount, so each end of its range still rises with that amount.
        start = bisect_left(self._placed, given, key=lambda each: each[0] + self._margin(each[0], tolerance))
        end = bisect_right(self._placed, given, key=lambda each: each[0] - self._margin(each[0], tolerance))
        return [each for _, each in self._placed[start:end]]

    def _margin(self, true: Fraction, tolerance: Fraction) -> Fraction:
        return max(tolerance, _share(self._field, true))


def _position(field: FieldDef, key: str) -> Fraction | None:
    """Returns an amount, or a date's number of days. None for any other key."""
    if field.kind == "date":
        with suppress(ValueError):
            return Fraction(date.fromisoformat(key).toordinal())
        return None
    number = amounts.parse_json_number(key)
    return None if number is None else Fraction(number)


def _share(field: FieldDef, true: Fraction) -> Fraction:
    percent = field.tolerance_percent if field.has_setting("tolerance_percent") else 0
    return abs(true) * Fraction(percent) / 100


def _with_case(field: FieldDef, value: Value) -> str:
    """Returns what likeness is measured on: the key, with its capitals back if they count."""
    if not (field.case_counts and value.cased):
        return value.key
    letters = iter(value.cased[0])
    return "".join(next(letters, each) if each.islower() else each for each in value.key)


def _is_alike(true: str, given: str, likeness: float) -> bool:
    from rapidfuzz.distance import Levenshtein

    most = int((1 - likeness) * max(len(true), len(given)) + _FLOAT_SLACK)
    return Levenshtein.distance(true, given, score_cutoff=most) <= most

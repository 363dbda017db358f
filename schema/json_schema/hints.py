"""Other tools' hints on how to score a value. One is followed only if it means just one of our rules."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from schema.json_schema.notes import SchemaNotes
from schema.json_schema.resolving import EXTRACT_BENCH, is_hint
from schema.normalise import AMOUNTS

_STICKLER = "x-aws-stickler-"
_TEXTS = ("text", "code")
_EXACT = ("string_exact", "ExactComparator")
_AS_IT_IS = {
    "string_case_insensitive": (*_TEXTS, "choice", "date", "currency", "iban"),
    "number_exact": AMOUNTS,
    "integer_exact": AMOUNTS,
    "boolean_exact": ("checkbox",),
}
"""The hints that ask for what these kinds do anyway."""
_PRESETS = {"string_fuzzy": {"threshold": 0.8}, "number_tolerance": {"tolerance": 0.001}}
_METRICS_DEFAULTS = _PRESETS | {"number_tolerance": {"tolerance": 1e-6}}
_TOLERANCES = ("tolerance", "absolute_tolerance", "relative_tolerance")


class _Hint(NamedTuple):
    name: str
    options: dict[str, Any]


def followed_hints(keywords: dict[str, Any], kind: str, path: str, notes: SchemaNotes) -> dict[str, Any]:
    """Returns the settings that a member's hints ask for. Notes those, and every hint that is not followed."""
    settings: dict[str, Any] = {}
    for hint in _hints(keywords):
        options = dict(hint.options)
        asked = _settings(hint.name, options, kind)
        if asked is None:
            notes.add(f"The hint {hint.name} is not followed", path)
            continue
        for key, value in asked.items():
            notes.add(f"The hint {hint.name} sets {key} = {str(value).lower()}", path)
        for option in options:
            notes.add(f"The hint {hint.name} is followed without its {option}", path)
        settings |= asked
    return settings


def _hints(keywords: dict[str, Any]) -> Iterator[_Hint]:
    others = {key: value for key, value in keywords.items() if is_hint(key)}
    if EXTRACT_BENCH in others:
        yield _extract_bench_hint(others.pop(EXTRACT_BENCH))
    if comparator := others.pop(f"{_STICKLER}comparator", None):
        options = _as_object(others.pop(f"{_STICKLER}comparator-config", None))
        if f"{_STICKLER}threshold" in others:
            options["threshold"] = others.pop(f"{_STICKLER}threshold")
        yield _Hint(str(comparator), options)
    yield from (_Hint(key, {}) for key in others)


def _extract_bench_hint(config: Any) -> _Hint:
    """Returns a preset or a metric. Several metrics are one hint, which no single rule means."""
    if isinstance(config, str):
        return _Hint(config, _PRESETS.get(config, {}))
    written = _as_object(config).get("metrics", [config])
    metrics = [_as_object(each) for each in written] if isinstance(written, list) else [{}]
    name = " with ".join(str(each.get("metric_id", EXTRACT_BENCH)) for each in metrics) or "skip"
    if len(metrics) != 1:
        return _Hint(name, {})
    others = {key: value for key, value in metrics[0].items() if key not in ("metric_id", "params")}
    return _Hint(name, _METRICS_DEFAULTS.get(name, {}) | _as_object(metrics[0].get("params")) | others)


def _as_object(value: Any) -> dict[str, Any]:
    return dict(value) if isinstance(value, dict) else {}


def _settings(name: str, options: dict[str, Any], kind: str) -> dict[str, Any] | None:
    """Returns what a hint sets, or None if it isn't followed. The options that it follows are taken out."""
    if name in _EXACT and kind not in ("object", "array"):
        options.pop("threshold", None)  # its scores are 0 or 1
        return {"case_counts": True} if options.pop("case_sensitive", True) and kind in (*_TEXTS, "choice") else {}
    if name in ("string_fuzzy", "LevenshteinComparator") and kind in _TEXTS:
        return _likeness(options)
    if name in ("number_tolerance", "NumericComparator") and kind in AMOUNTS:
        options.pop("threshold", None)
        return _tolerances(options)
    return {} if kind in _AS_IT_IS.get(name, ()) else None


def _likeness(options: dict[str, Any]) -> dict[str, Any] | None:
    threshold = _number(options.pop("threshold", None))
    if threshold is None or not 0 < threshold <= 1:
        return None
    return {"likeness": float(threshold)} | ({"case_counts": True} if options.pop("case_sensitive", False) else {})


def _tolerances(options: dict[str, Any]) -> dict[str, Any] | None:
    plain, absolute, share = (_number(options.pop(key, 0)) for key in _TOLERANCES)
    if plain is None or absolute is None or share is None or share > 1:
        return None
    asked = {"tolerance": plain or absolute, "tolerance_percent": share * 100}
    return {key: f"{value.normalize():f}" for key, value in asked.items() if value}


def _number(value: Any) -> Decimal | None:
    """Returns a JSON number that is not negative, and of a size that a rule can have."""
    is_usable = type(value) in (int, float) and (value == 0 or 1e-30 < value < 1e30)
    return Decimal(str(value)) if is_usable else None

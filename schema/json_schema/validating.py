"""Holding a document to a JSON Schema, in a way that fetches nothing and that no pattern can hang."""

import re
from collections.abc import Iterator
from typing import Any

import regex
from jsonschema import Draft202012Validator, FormatChecker, ValidationError, validators
from jsonschema.exceptions import UnknownType, best_match
from referencing import Registry

from schema import patterns
from schema.limits import PATTERN_SECONDS

_MALFORMED = (re.error, UnknownType, TypeError, AttributeError, ValueError, ArithmeticError)
"""What a validator raises on a keyword that a schema's author got wrong."""


def chief_fault(json_schema: dict[str, Any], document: Any) -> str:
    """Returns the chief reason why a document isn't valid, after its path, or nothing if it is."""
    # With a registry of its own, the validator fetches no reference.
    validator = _Validator(json_schema, registry=Registry(), format_checker=FormatChecker(["date"]))
    try:
        fault = best_match(validator.iter_errors(document))
    except _MALFORMED as error:
        return f"it can't be checked, as a keyword of the schema is unusable: {str(error)[:100]}"
    return f"{fault.json_path.removeprefix('$.')}: {fault.message[:100]}" if fault else ""


def _pattern(_validator: Any, pattern: str, value: Any, _schema: Any) -> Iterator[ValidationError]:
    r"""Matches with `regex`, which has a time limit and knows JavaScript's `\p{L}`."""
    if not isinstance(value, str):
        return
    patterns.check(pattern)
    try:
        if not regex.search(pattern, value, timeout=PATTERN_SECONDS):
            yield ValidationError(f"{value!r} does not match {pattern!r}")
    except TimeoutError:
        yield ValidationError(f"the pattern {pattern!r} takes too long on it")


_Validator = validators.extend(Draft202012Validator, {"pattern": _pattern})

"""Reading users' text files, and matching the names in them."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from projects.limits import MAX_ANNOTATION_BYTES, MAX_TEXT_BYTES
from schema.limits import MAX_NESTING, TOO_DEEP, is_too_deep
from schema.text import code_key, letters
from schema.text_files import read_limited

SURROGATE = re.compile(r"\\u[dD][89a-fA-F]|[\ud800-\udfff]")
"""In JSON's text: where there is none, no value can hold half of a pair."""


def read_text(path: str | Path) -> str:
    """A file that may speak of a whole set."""
    return read_limited(Path(path), MAX_TEXT_BYTES)


def read_annotation(path: Path, errors: str = "strict") -> str:
    """A file that speaks of one document."""
    return read_limited(path, MAX_ANNOTATION_BYTES, errors)


class JsonDecoder(json.JSONDecoder):
    """Holds JSON to the limit on nesting, so that what walks it may recurse."""

    def raw_decode(self, s: str, idx: int = 0) -> tuple[Any, int]:
        try:
            value, end = super().raw_decode(s, idx)
        except RecursionError:
            raise json.JSONDecodeError(TOO_DEEP, s, idx) from None
        if s.count("{", idx, end) + s.count("[", idx, end) > MAX_NESTING and is_too_deep(value):
            raise json.JSONDecodeError(TOO_DEEP, s, idx)
        return value, end


class Names:
    """Finds a known name however it was typed: `Order Number` is `order_number`, unless two names would fit."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = dict.fromkeys(names)
        self._loose: dict[str, list[str]] = {}
        for name in self._names:
            self._loose.setdefault(letters(name), []).append(name)

    def find(self, typed: str) -> str | None:
        if typed in self._names:
            return typed
        alike = self._loose.get(letters(typed), [])
        if len(alike) > 1 or not letters(typed):
            alike = [name for name in alike if code_key(name) == code_key(typed)]
        return alike[0] if len(alike) == 1 else None

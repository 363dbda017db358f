"""Reading users' text files and their JSON, within the limits."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from projects.limits import MAX_ANNOTATION_BYTES, MAX_TEXT_BYTES
from schema.limits import MAX_NESTING, TOO_DEEP, is_too_deep
from schema.text_files import read_chunks, read_limited

SURROGATE = re.compile(r"\\u[dD][89a-fA-F]|[\ud800-\udfff]")
"""In JSON's text: where there is none, no value can hold half of a pair."""


def read_text(path: str | Path) -> str:
    """Reads a file that may speak of a whole set."""
    return read_limited(Path(path), MAX_TEXT_BYTES)


def read_lines(path: Path) -> Iterator[str]:
    """Yields the lines of a file that may speak of a whole set, without their ends."""
    begun: list[str] = []
    for chunk in read_chunks(path, MAX_TEXT_BYTES):
        *ended, rest = chunk.split("\n")
        for end in ended:
            yield "".join([*begun, end])
            begun = []
        begun.append(rest)
    yield "".join(begun)


def read_annotation(path: Path, errors: str = "strict") -> str:
    """Reads a file that speaks of one document, which has a lower limit."""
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

"""Reading the text files that users bring, within a limit."""

import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from schema.errors import Refusal
from schema.limits import MAX_NESTING, MAX_SCHEMA_BYTES, TOO_DEEP, in_bytes, is_too_deep

_CHUNK = 1 << 20
_FIX = "See that it is the right file, or split it."
_DEEP_KEY = rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_NESTING}}}"""


def read_limited(path: Path, most: int, errors: str = "strict") -> str:
    """Returns a UTF-8 file's text, and refuses one that is too large."""
    return "".join(read_chunks(path, most, errors))


def read_chunks(path: Path, most: int, errors: str = "strict") -> Iterator[str]:
    """Yields a UTF-8 file's text in pieces. They are counted against the limit, since a pipe doesn't say its size."""
    length = 0
    try:
        with path.open(encoding="utf-8-sig", errors=errors) as file:
            check_size(os.fstat(file.fileno()).st_size, most, path.name, _FIX)
            while chunk := file.read(_CHUNK):
                length += len(chunk)
                check_size(length, most, path.name, _FIX)
                yield chunk
    except UnicodeDecodeError:
        raise Refusal(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise Refusal(f"{path} can't be read: {error.strerror}.") from None


def parse_toml(text: str, title: str) -> dict[str, Any]:
    """Returns a TOML text's members. Raises ValueError, with the cause, if it isn't TOML or is nested too deeply."""
    check_size(len(text), MAX_SCHEMA_BYTES, title, _FIX)
    try:
        # A key of many dotted parts costs the parser their square, so it is looked for first.
        if not re.search(_DEEP_KEY, text):
            parsed = tomllib.loads(text)
            if not is_too_deep(parsed):
                return parsed
    except RecursionError:
        pass
    raise ValueError(TOO_DEEP)


def check_size(size: int, most: int, title: str, fix: str) -> None:
    if size > most:
        raise Refusal(f"{title} is larger than the limit of {in_bytes(most)}. {fix}")

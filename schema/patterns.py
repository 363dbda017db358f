"""A schema's regular expressions, held to limits in compiling and in matching so that none can hang its caller."""

import re
import time
from functools import lru_cache

import regex

from schema.limits import MAX_PATTERN_CHARACTERS, MAX_PATTERN_PARTS, PATTERN_SECONDS

_SLOW_SECONDS = 0.02
_LEAST_SECONDS = 0.0005
_STEP_SECONDS = 5e-8
"""Ample for one character of a pattern against one of a text, which is all that a match without backtracking needs."""
_PARTS = r"\\.|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^]])*+\]|\(\?\#[^)]*\)|\{(?P<least>[\d\s]+)(?:,[\d\s]*)?\}|."
_BROKEN = (regex.error, ValueError, KeyError, OverflowError, RuntimeError)


def check(pattern: str) -> None:
    """Raises ValueError, for a validator, unless the pattern compiles within the limits."""
    if len(pattern) > MAX_PATTERN_CHARACTERS:
        raise ValueError(f"the limit is {MAX_PATTERN_CHARACTERS:,} characters. List fixed values as choices")
    # Comments and spaces may or may not count, so it is measured both ways.
    if max(_unrolled(pattern, _PARTS), _unrolled(pattern, rf"(?P<idle>\s|#[^\n]*)|{_PARTS}")) > MAX_PATTERN_PARTS:
        raise ValueError(
            f"with its repeats written out it is longer than the limit of {MAX_PATTERN_PARTS:,} parts. "
            "Use smaller counts, and fewer repeats inside repeats"
        )
    try:
        regex.compile(pattern)
    except RecursionError:
        raise ValueError("its groups are nested too deeply. Simplify it") from None
    except _BROKEN as error:
        raise ValueError(f"{pattern!r} is no regular expression: {error}") from None


def _unrolled(pattern: str, parts: str) -> int:
    """Returns how many parts a pattern has once compiled.

    Compiling copies what is repeated once for each repeat that is required, and once more.
    """
    groups = [0]
    last = 0
    for part in re.finditer(parts, pattern, re.DOTALL):
        if part.lastgroup == "idle" or part[0].startswith("(?#"):
            continue
        if part[0] == "(":
            groups.append(1)
            last = 0
        elif part[0] == ")":
            last = groups.pop()
            groups = groups or [0]
            groups[-1] += last
        elif part["least"] or part[0] == "+":
            more = last * _required_repeats(part["least"])
            groups[-1] += more
            last += more
        else:
            last = 1
            groups[-1] += 1
        if groups[-1] > MAX_PATTERN_PARTS:
            break
    return sum(groups)


def _required_repeats(least: str | None) -> int:
    """Returns the lower count in a pair of braces, or 1 for a plus, which has none."""
    return int("".join((least or "1").split())[:12] or 0)


class Pattern:
    """Matches whole words, ignoring case. Raises TimeoutError where that takes too long.

    Once it has been slow, it gets only the time that a match without backtracking needs. Values that suit it still
    match, and a page of words or a run of answers doesn't pay the full timeout for each.
    """

    def __init__(self, pattern: str) -> None:
        flags, body = regex.findall(r"^((?:\(\?[a-zA-Z]+\))*)(.*)", pattern, flags=regex.DOTALL)[0]
        if "x" in flags:
            body += "\n"  # ends a comment on the last line
        try:
            # The guard makes alternatives backtrack to one that ends a word.
            self._compiled = regex.compile(rf"{flags}(?:{body})(?!(?<=[a-z\d])[a-z\d])", regex.IGNORECASE)
        except _BROKEN:  # a comment or a flag in mid-pattern has swallowed the guard
            self._compiled = regex.compile(pattern, regex.IGNORECASE)
        self._length = len(pattern)
        self._was_slow = False

    def spans(self, text: str, *, whole: bool = False) -> list[tuple[int, int]]:
        fair = _LEAST_SECONDS + _STEP_SECONDS * self._length * len(text)
        seconds = min(fair, PATTERN_SECONDS) if self._was_slow else PATTERN_SECONDS
        start = time.thread_time()
        try:
            return self._spans(text, whole, seconds)
        except TimeoutError:
            if time.thread_time() - start > seconds / 2:
                raise
            return self._spans(text, whole, seconds)  # the library's clock also counts other threads' work
        finally:
            self._was_slow |= time.thread_time() - start > min(fair + _SLOW_SECONDS, PATTERN_SECONDS / 2)

    def _spans(self, text: str, whole: bool, seconds: float) -> list[tuple[int, int]]:
        # Not concurrent: the time spent waiting to get the GIL back would count against the pattern.
        found = []
        end = time.thread_time() + seconds
        try:
            if whole:
                return [(0, len(text))] if self._compiled.fullmatch(text, timeout=seconds, concurrent=False) else []
            for match in self._compiled.finditer(text, timeout=seconds, concurrent=False):
                found.append(match.span())
                if len(found) % 16 == 0 and time.thread_time() > end:
                    raise TimeoutError
        except MemoryError:
            raise TimeoutError from None
        return found


@lru_cache(maxsize=256)
def compiled(pattern: str) -> Pattern:
    return Pattern(pattern)


@lru_cache(maxsize=256)
def unanchored(pattern: str) -> str:
    """Returns the pattern without its ^ and $, which mean the ends of the value and not of its line."""
    bare = pattern.removeprefix("^")
    bare = bare if bare.endswith(r"\$") else bare.removesuffix("$")
    try:
        regex.compile(bare)
    except _BROKEN:
        return pattern
    return bare

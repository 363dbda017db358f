"""The characters in which two values differ."""

from itertools import groupby
from typing import NamedTuple

from schema.text import clean, keyed

LONGEST_COMPARED = 2000
_LEAST_ALIKE = 0.4
"""Below this, shared characters are chance, and marking around them is only noise."""


class DiffStretch(NamedTuple):
    text: str
    changed: bool


class TextDifference(NamedTuple):
    """Each side's stretches join up to its text."""

    true: tuple[DiffStretch, ...]
    read: tuple[DiffStretch, ...]


def difference(true: str, read: str, *, letters_only: bool = False) -> TextDifference:
    """With `letters_only`, case, spaces and punctuation are never marked, as they don't make a text wrong."""
    from rapidfuzz.distance import Levenshtein

    texts = [clean(text)[:LONGEST_COMPARED] for text in (true, read)]
    sides = [keyed(text) if letters_only else (text, range(len(text)), range(1, len(text) + 1)) for text in texts]
    keys = [side[0] for side in sides]
    changed = [[True] * len(key) for key in keys]
    same = [(each.a, each.b, each.size) for each in Levenshtein.opcodes(*keys).as_matching_blocks() if each.size]
    if sum(size for *_, size in same) >= _LEAST_ALIKE * min(map(len, keys)):
        for number, marks in enumerate(changed):
            for block in same:
                marks[block[number] : block[number] + block[2]] = [False] * block[2]
    stretches = []
    for text, (_, starts, ends), marks in zip(texts, sides, changed, strict=True):
        flags = [False] * len(text)
        for at in (at for at, mark in enumerate(marks) if mark):
            start = ends[at - 1] if at and marks[at - 1] else starts[at]
            start = min(start, starts[at])
            flags[start : ends[at]] = [True] * (ends[at] - start)
        runs = groupby(zip(text, flags, strict=True), key=lambda pair: pair[1])
        stretches.append(tuple(DiffStretch("".join(each for each, _ in run), flag) for flag, run in runs))
    return TextDifference(*stretches)


def shortened(stretches: tuple[DiffStretch, ...], longest: int) -> list[DiffStretch]:
    """About so many characters at most. What is the same gives way first."""
    if sum(len(each.text) for each in stretches) <= longest:
        return list(stretches)
    kept = []
    for text, changed in stretches:
        half = longest // (4 if changed else 8)
        if len(text) > 2 * half + 1:
            text = f"{text[:half]}…{text[-half:]}"
        kept.append(DiffStretch(text, changed))
        if sum(len(each.text) for each in kept) > longest and len(kept) < len(stretches):
            return [*kept, DiffStretch("…", False)]
    return kept

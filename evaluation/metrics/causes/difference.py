"""The characters in which two values differ."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from schema.text import clean, keyed

LONGEST_COMPARED = 2000
_LEAST_ALIKE = 0.5
"""Below this share of the longer text, shared characters are chance, and marking around them is only noise."""
_LEAST_WITHIN = 0.7
"""With this share of the shorter text in one piece, one text is the other cut short."""


class DiffStretch(NamedTuple):
    text: str
    changed: bool


class TextDifference(NamedTuple):
    """Each side's stretches join up to its text."""

    true: tuple[DiffStretch, ...]
    read: tuple[DiffStretch, ...]

    @property
    def is_alike(self) -> bool:
        """Whether the texts share enough for marks to help. Spaces and punctuation alone are not enough."""
        kept = "".join(each.text for each in self.true if not each.changed)
        return any(map(str.isalnum, kept))


def difference(true: str, read: str, *, letters_only: bool = False) -> TextDifference:
    """Marks the characters in which two texts differ.

    With `letters_only`, case, spaces and punctuation are never marked, as they don't make a text wrong.
    """
    sides = [_Keyed.of(text, letters_only) for text in (true, read)]
    alike = _alike(sides[0].key, sides[1].key)
    return TextDifference(*map(_stretches, sides, alike))


class _Keyed(NamedTuple):
    text: str
    key: str
    """The characters that are compared."""
    starts: Sequence[int]
    """Where each character of the key starts in the text, as `ends` has where it ends."""
    ends: Sequence[int]

    @classmethod
    def of(cls, text: str, letters_only: bool) -> "_Keyed":
        text = clean(text)[:LONGEST_COMPARED]
        if letters_only:
            return cls(text, *keyed(text))
        return cls(text, text, range(len(text)), range(1, len(text) + 1))


def _alike(true: str, read: str) -> tuple[set[int], set[int]]:
    """Returns the positions in each key that the other has too. There are none if the two have little in common."""
    from rapidfuzz.distance import Levenshtein

    in_true, in_read = set[int](), set[int]()
    blocks = Levenshtein.opcodes(true, read).as_matching_blocks()
    for block in blocks:
        in_true.update(range(block.a, block.a + block.size))
        in_read.update(range(block.b, block.b + block.size))
    shorter, longer = sorted((true, read), key=len)
    is_within = shorter in longer or max(block.size for block in blocks) >= _LEAST_WITHIN * len(shorter)
    return (in_true, in_read) if is_within or len(in_true) >= _LEAST_ALIKE * len(longer) else (set(), set())


def _stretches(side: _Keyed, alike: set[int]) -> tuple[DiffStretch, ...]:
    changed = set[int]()
    for at in set(range(len(side.key))) - alike:
        start = side.starts[at]
        if at and at - 1 not in alike:  # what stands between two changed characters is marked with them
            start = min(start, side.ends[at - 1])
        changed.update(range(start, side.ends[at]))
    runs = groupby(enumerate(side.text), key=lambda each: each[0] in changed)
    return tuple(DiffStretch("".join(character for _, character in run), is_changed) for is_changed, run in runs)

"""Telling a difference that OCR often makes from one that it seldom does."""

from typing import NamedTuple

from evaluation.audit.clues import quoted
from schema.text import clean, keyed, letters

_LOOKALIKES = str.maketrans("oqdiljtszbg", "00011115286")
_SHORT_RUN = 2
_AFFIX = 4


class Difference(NamedTuple):
    digits: int
    """Digits that became other digits, or were lost or gained inside a number."""
    others: int
    """Other characters that differ, leaving out look-alikes such as O and 0."""
    ours: str
    theirs: str
    """The words round the weightiest difference."""
    mended: str
    """Our text with those words for ours, so that the rest keeps its spelling."""

    def said(self, subject: str) -> str:
        return f"{subject} {quoted(self.theirs)} for {quoted(self.ours)}."


def difference(ours: str, theirs: str) -> Difference:
    from rapidfuzz.distance import Levenshtein

    ours, theirs = clean(ours), clean(theirs)
    a, b = keyed(ours)[0], keyed(theirs)[0]
    digits = others = 0
    worst, stretch = (0, 0), (0, len(a), 0, len(b))
    for tag, *ends in Levenshtein.opcodes(a, b):
        mine, other = a[ends[0] : ends[1]], b[ends[2] : ends[3]]
        if tag == "equal" or (mine.translate(_LOOKALIKES) == other.translate(_LOOKALIKES)):
            continue
        size = max(len(mine), len(other))
        is_digits = (mine + other).isdecimal() and size <= _SHORT_RUN and tag == "replace"
        digits, others = digits + size * is_digits, others + size * (not is_digits)
        if (is_digits, size) > worst:
            worst, stretch = (is_digits, size), (ends[0], ends[1], ends[2], ends[3])
    if not (a and b) or worst == (0, 0) or worst[1] > _AFFIX:
        return Difference(digits, others, ours, theirs, theirs)
    start, end = _words_round(ours, *stretch[:2])
    old, new = ours[start:end], theirs[slice(*_words_round(theirs, *stretch[2:]))]
    mended = ours[:start] + new + ours[end:]
    is_nearer = Levenshtein.distance(letters(mended), b) == Levenshtein.distance(a, b) - worst[1]
    return Difference(digits, others, old, new, mended if is_nearer else theirs)


def _words_round(text: str, start: int, end: int) -> tuple[int, int]:
    """From offsets in the text's key."""
    key, starts, ends = keyed(text)
    first = starts[min(start, len(key) - 1)]
    last = ends[min(max(end, start + 1), len(key)) - 1]
    while first and text[first - 1].isalnum():
        first -= 1
    while last < len(text) and text[last].isalnum():
        last += 1
    return first, last

"""Telling a difference that OCR often makes from one that it seldom does."""

from typing import NamedTuple

from projects.review.audit.clues import quoted
from schema.normalise.text_keys import text_key
from schema.text import clean, keyed, letters

_LOOKALIKES = str.maketrans("oqdiljtszbg", "00011115286")
_SHORT_RUN = 2
_AFFIX = 4


class Misreading(NamedTuple):
    digits: int
    """Digits that became other digits."""
    others: int
    """Other characters that differ, leaving out look-alikes such as O and 0."""
    ours: str
    theirs: str
    """The words round the weightiest difference."""
    mended: str
    """Our text with those words for ours, so that the rest keeps its spelling."""

    def said(self, subject: str) -> str:
        return f"{subject} {quoted(self.theirs)} for {quoted(self.ours)}."


def difference(ours: str, theirs: str) -> Misreading:
    from rapidfuzz.distance import Levenshtein

    ours, theirs = clean(ours), clean(theirs)
    a, b = keyed(ours)[0], keyed(theirs)[0]
    digits = others = 0
    changes = []
    for step in Levenshtein.opcodes(a, b):
        tag, start, end, their_start, their_end = step.tag, step.src_start, step.src_end, step.dest_start, step.dest_end
        mine, other = a[start:end], b[their_start:their_end]
        if tag == "equal":
            continue
        size = max(len(mine), len(other)) * (mine.translate(_LOOKALIKES) != other.translate(_LOOKALIKES))
        is_digits = (mine + other).isdecimal() and size <= _SHORT_RUN and tag == "replace"
        digits, others = digits + size * is_digits, others + size * (not is_digits)
        changes.append((is_digits, size, start, end, their_start, their_end))
    others += a == b and text_key(ours) != text_key(theirs)  # a sign or a decimal mark
    whole = Misreading(digits, others, ours, theirs, theirs)
    if not (a and b and changes) or digits + others > len(a) / 4 or max(each[1] for each in changes) > _AFFIX:
        return whole
    _, _, start, end, their_start, their_end = max(changes, key=lambda change: change[:2])
    start, end = _words_round(ours, start, end)
    old, new = ours[start:end], theirs[slice(*_words_round(theirs, their_start, their_end))]
    mended = ours[:start] + (new.upper() if ours.isupper() else new) + ours[end:]
    is_nearer = Levenshtein.distance(letters(mended), b) < Levenshtein.distance(a, b)
    return Misreading(digits, others, old, new, mended) if is_nearer else whole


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

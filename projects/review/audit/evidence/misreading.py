"""Telling a difference that OCR often makes from one that it seldom does."""

from collections.abc import Iterator
from typing import NamedTuple

from projects.review.audit.evidence.clues import quoted
from schema.normalise.text_keys import text_key
from schema.page.lookalikes import fold_lookalikes
from schema.text import clean, keyed, letters

_MOST_CHANGED_DIGITS = 2
"""A longer run of other digits is another number, and no digit that was misread."""
_LONGEST_SLIP = 4


class Misreading(NamedTuple):
    """How a text that was read differs from ours."""

    digits: int
    """Digits that became other digits."""
    others: int
    """Other characters that differ, leaving out look-alikes such as O and 0."""
    ours: str
    theirs: str
    """The words round the weightiest difference."""
    mended: str
    """Our text with those words for ours, so that the rest keeps its spelling."""

    def sentence(self, opening: str) -> str:
        return f"{opening} {quoted(self.theirs)} where this label has {quoted(self.ours)}."


class _Edit(NamedTuple):
    is_of_digits: bool
    size: int
    """How many characters it changes. Look-alikes count as none."""
    ours: tuple[int, int]
    """Its stretch of our text's key."""
    theirs: tuple[int, int]


def difference(ours: str, theirs: str) -> Misreading:
    """Returns how two texts differ: in a few words if they are nearly the same, and otherwise as a whole."""
    ours, theirs = clean(ours), clean(theirs)
    our_key, their_key = keyed(ours)[0], keyed(theirs)[0]
    edits = list(_edits(our_key, their_key))
    digits = sum(edit.size for edit in edits if edit.is_of_digits)
    others = sum(edit.size for edit in edits) - digits
    if not edits and text_key(ours) != text_key(theirs):
        others += 1  # a sign or a decimal mark
    whole = Misreading(digits, others, ours, theirs, theirs)
    if not (our_key and their_key and edits) or digits + others > len(our_key) / 4:
        return whole
    return _narrowed(whole, edits) or whole


def _edits(ours: str, theirs: str) -> Iterator[_Edit]:
    from rapidfuzz.distance import Levenshtein

    for step in Levenshtein.opcodes(ours, theirs):
        if step.tag == "equal":
            continue
        old = ours[step.src_start : step.src_end]
        new = theirs[step.dest_start : step.dest_end]
        look_alike = fold_lookalikes(old, "slips") == fold_lookalikes(new, "slips")
        size = 0 if look_alike else max(len(old), len(new))
        is_of_digits = step.tag == "replace" and (old + new).isdecimal() and size <= _MOST_CHANGED_DIGITS
        yield _Edit(is_of_digits, size, (step.src_start, step.src_end), (step.dest_start, step.dest_end))


def _narrowed(whole: Misreading, edits: list[_Edit]) -> Misreading | None:
    """Returns the words round the weightiest edit, if all are small and taking those words brings ours nearer."""
    from rapidfuzz.distance import Levenshtein

    if any(edit.size > _LONGEST_SLIP for edit in edits):
        return None
    ours, theirs = whole.ours, whole.theirs
    weightiest = max(edits, key=lambda edit: (edit.is_of_digits, edit.size))
    start, end = _words_round(ours, *weightiest.ours)
    new = theirs[slice(*_words_round(theirs, *weightiest.theirs))]
    mended = ours[:start] + (new.upper() if ours.isupper() else new) + ours[end:]
    wanted = keyed(theirs)[0]
    if Levenshtein.distance(letters(mended), wanted) >= Levenshtein.distance(keyed(ours)[0], wanted):
        return None
    return whole._replace(ours=ours[start:end], theirs=new, mended=mended)


def _words_round(text: str, start: int, end: int) -> tuple[int, int]:
    """Returns the stretch of the whole words round a stretch of the text's key."""
    key, starts, ends = keyed(text)
    first = starts[min(start, len(key) - 1)]
    last = ends[min(max(end, start + 1), len(key)) - 1]
    while first and text[first - 1].isalnum():
        first -= 1
    while last < len(text) and text[last].isalnum():
        last += 1
    return first, last

"""The order in which a line is read, from the order in which it lies on the page: Arabic and Hebrew run leftwards."""

from collections.abc import Sequence
from unicodedata import bidirectional

import regex

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_DIRECTED = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=L}]")
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")
_BRACKET = regex.compile(r"[()\[\]{}]")
_THOUSANDS = regex.compile(r"\D{0,2}\d{1,3}(?: \d{3})+(?:[.,٫]\d+)?\D{0,2}")

# These match strings with one letter for each glyph or word: see `_kind`.
_RIGHTWARD_GLYPHS = regex.compile(r"(?:^-)?%*[LN](?:[^R]*[LN])?%*")
_RIGHTWARD_WORDS = regex.compile(r"L(?:[^R]*L)?N?")
_LEFTWARD_WORDS = regex.compile(r"R(?:[^L]*R)?")


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and bool(_RIGHT_TO_LEFT.search(text))


def runs_leftwards(text: str) -> bool:
    """Returns whether most of its letters do, or those at both of its ends."""
    if not has_right_to_left(text):
        return False
    letters = [bool(_RIGHT_TO_LEFT.match(letter)) for letter in _DIRECTED.findall(text)]
    return 2 * sum(letters) > len(letters) or (letters[0] and letters[-1])


def word_order(words: Sequence[str], leftwards: bool | None = None) -> list[int]:
    """Returns the positions of words that are given from left to right, as they are read.

    `leftwards` is the direction of the line as a whole: that of its letters, unless given.
    """
    kinds = "".join(map(_kind, words))
    if leftwards is None:
        leftwards = runs_leftwards("".join(words))
    if leftwards:
        order = _reversed_but_for(_RIGHTWARD_WORDS, kinds)
    else:
        order = list(range(len(words)))
        for run in _LEFTWARD_WORDS.finditer(kinds):
            order[run.start() : run.end()] = reversed(order[run.start() : run.end()])
    for run in regex.finditer("NN+", kinds):  # `1 234,50` is one number, whichever way its line runs
        if _THOUSANDS.fullmatch(" ".join(words[run.start() : run.end()])):
            positions = range(*run.span())
            slots = sorted(map(order.index, positions))
            for slot, position in zip(slots, positions, strict=True):
                order[slot] = position
    return order


def spelled_as_read(words: Sequence[Sequence[str]]) -> list[str]:
    """Returns the text of each of a line's words, whose glyphs are given from left to right."""
    texts = ["".join(glyphs) for glyphs in words]
    turned = _turned_words(texts)
    for at in turned:
        texts[at] = _word_as_read(words[at])
    unenclosed = [at for at in turned if not _is_enclosed(texts[at])]
    if _are_brackets_mirrored("".join(texts[at] for at in reversed(unenclosed))):
        for at in unenclosed:
            texts[at] = texts[at].translate(_MIRRORED)
    return texts


def _turned_words(texts: list[str]) -> range:
    """Returns the words that are read leftwards. In a rightward line, those are its leftward words and any between."""
    if runs_leftwards("".join(texts)):
        return range(len(texts))
    kinds = "".join(map(_kind, texts))
    return range(max(0, kinds.find("R")), kinds.rfind("R") + 1)


def _are_brackets_mirrored(text: str) -> bool:
    """Returns whether a text closes its brackets before it opens them.

    Files differ in whether a mirrored bracket stands for what was typed or for what it looks like.
    """
    brackets = _BRACKET.findall(text)
    return bool(brackets) and brackets[0] in ")]}" and brackets[-1] in "([{"


def _word_as_read(glyphs: Sequence[str]) -> str:
    kinds, text = "".join(map(_kind, glyphs)), "".join(glyphs)
    # A sign or a pair of brackets stays where it is seen beside a number.
    if "R" not in kinds and (_is_enclosed(text) or not regex.search(r"^[.,:;!?،؛؟]|[()\[\]{}]|[.,:;]$", text)):
        return text
    return "".join(glyphs[at] for at in _reversed_but_for(_RIGHTWARD_GLYPHS, kinds))


def _is_enclosed(text: str) -> bool:
    return bool(regex.fullmatch(r"[^()\[\]]*(?:\([^()]*\)|\[[^\[\]]*\])[^()\[\]]*", text))


def _reversed_but_for(rightward: regex.Pattern[str], kinds: str) -> list[int]:
    order = list(range(len(kinds)))
    for run in rightward.finditer(kinds):
        order[run.start() : run.end()] = reversed(order[run.start() : run.end()])
    return order[::-1]


def _kind(text: str) -> str:
    """Returns one character for a text's direction.

    R or L is for letters of that direction, N for a number, % for a sign that clings to one, and - for a minus.
    """
    classes = set(map(bidirectional, text))
    for kind, members in (("R", {"R", "AL"}), ("L", {"L"}), ("N", {"EN", "AN"}), ("%", {"ET"}), ("-", {"ES"})):
        if classes & members:
            return kind
    return "."

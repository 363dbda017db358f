"""Phrases: words side by side that belong together, in one cell of a table or one caption of a form."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from schema.geometry import Box
from schema.words import Word

_MARK_FOR_NONE = re.compile(r"[-–—−.†‡#*]+|n[./]?a\.?", re.IGNORECASE)
_FIGURE_WITH_LETTERS = regex.compile(r"(?i)n\.?/?a\.?|nil|none|x|\W*\d[\d\W]*\p{Ll}{0,3}\W*|\p{Lu}{1,3} ?\d+[.,]\d\d")


class Phrase(NamedTuple):
    text: str
    box: Box
    words: tuple[Word, ...] = ()

    @property
    def is_value(self) -> bool:
        return is_value(self.text)

    @property
    def is_wordy(self) -> bool:
        """Whether it has words, rather than a figure or something that stands in for one."""
        return any(map(str.isalpha, self.text)) and not _FIGURE_WITH_LETTERS.fullmatch(self.text)

    @property
    def asks(self) -> bool:
        return asks(self.text)


def is_value(text: str) -> bool:
    """Whether it is a number, a date or a mark for none: something that doesn't wrap."""
    return sum(map(str.isdigit, text)) > sum(map(str.isalpha, text)) or bool(_MARK_FOR_NONE.fullmatch(text))


def asks(text: str) -> bool:
    """Whether it ends in a colon or a question mark."""
    return text.endswith((":", "：", "?", "？"))


def text_of_all(parts: Iterable[Word | Phrase]) -> str:
    return " ".join(part.text for part in parts)


def box_of(parts: Iterable[Word | Phrase]) -> Box:
    return Box.union(part.box for part in parts)


def gap_between(before: Word, after: Word) -> float:
    return after.box.left - before.box.right


def split_into_phrases(
    line: Sequence[Word],
    *,
    belong_together: Callable[[Word, Word], bool],
    walls: Callable[[Word, Word], Iterable[float]] = lambda _before, _after: (),
) -> list[Phrase]:
    """Splits words, given left to right, wherever two neighbours don't belong together or a wall parts them.

    `walls` gives the positions of the ruled lines that run down at two neighbours' level.
    """
    groups = [[line[0]]]
    for before, after in pairwise(line):
        left, right = before.box.centre[0], after.box.centre[0]
        if belong_together(before, after) and not any(left < x < right for x in walls(before, after)):
            groups[-1].append(after)
        else:
            groups.append([after])
    return [Phrase(text_of_all(group), box_of(group), tuple(group)) for group in groups]

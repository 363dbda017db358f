"""The words of a page, from its text layer or from OCR."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from pydantic import FiniteFloat

from schema.geometry import Box

_TOUCH = 0.25


class Word(NamedTuple):
    text: str
    box: Box
    line: int = 0
    """Words that their source saw as one run of text share this number, and come in reading order."""
    confidence: FiniteFloat = 1.0


@dataclass(frozen=True)
class PageWords:
    """A page's words.

    Their boxes are in the coordinates of places: the page as a viewer shows it, whichever way its text runs.
    """

    page: int
    words: tuple[Word, ...]
    aspect: float = 1.0
    """The page's width over its height."""
    turn: int = 0
    """Turning the page clockwise by this many degrees makes its text upright."""
    source: Literal["text", "ocr", "mixed", "hidden"] = "text"
    """The text layer, OCR, both, or a text layer that the page doesn't show. Only the first makes no slips."""
    why: Literal["", "scan", "false_text", "ink_without_words"] = ""
    """Why a PDF's text layer was not enough."""
    unread: tuple[Box, ...] = ()
    """Where the page has writing that these words leave out."""
    recogniser: str = ""
    """For a person: what read the picture, if not the bundled model alone."""
    notice: str = ""
    """For a person: what is unread, and what to install to read it."""

    @property
    def is_scanned(self) -> bool:
        """Whether all of its words come from OCR, ours or a scanner's."""
        return self.source in ("ocr", "hidden")

    def may_misread(self, indices: Iterable[int]) -> bool:
        """Returns whether any of these words comes from OCR. On a mixed page those have a confidence under 1."""
        if self.source == "mixed":
            return any(self.words[index].confidence < 1 for index in indices)
        return self.is_scanned

    def has_unread(self, box: Box) -> bool:
        """Returns whether there is writing in the box that these words leave out. A mere touch doesn't count."""
        return any(line.overlap(box) > _TOUCH * min(line.area, box.area) for line in self.unread)

    def moved(self, move: Callable[[Box], Box]) -> "PageWords":
        """Returns it with every box, read or unread, where `move` puts it."""
        words = tuple(word._replace(box=move(word.box)) for word in self.words)
        return replace(self, words=words, unread=tuple(map(move, self.unread)))

    @cached_property
    def upright(self) -> "PageWords":
        """The same words, in the same order, on the upright page. `box.turned(-turn)` leads back."""
        if not self.turn:
            return self
        aspect = 1 / self.aspect if self.turn % 180 else self.aspect
        return replace(self.moved(lambda box: box.turned(self.turn)), aspect=aspect, turn=0)


def recognisers_of(pages: Iterable[PageWords]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for page in pages for name in page.recogniser.split(", ") if name))


def notices_of(pages: Iterable[PageWords]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(page.notice for page in pages if page.notice))

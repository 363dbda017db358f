"""A document as the learner sees it, with what all its fields share worked out once."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from itertools import chain
from statistics import median
from typing import Any, TypeVar

from projects.suggest.prose.text import Prose, is_running
from projects.suggest.ranking.features import words_of
from schema.geometry import Box
from schema.labels import Place
from schema.locale.evidence import document_locale
from schema.page.layout import BELOW, neighbour
from schema.page.lines import Line, LinePart, lines_of
from schema.words import PageWords

T = TypeVar("T")
FindCheckboxes = Callable[[int], Sequence[tuple[Box, bool]]]
"""Gives the checkboxes of a page, and whether each is ticked."""

_LINE_GAP = 2.5
"""The widest gap between lines that belong together, in the document's usual text height."""
_LAYOUT_WORDS = 300


class DocumentText:
    def __init__(
        self,
        pages: Sequence[PageWords],
        find_checkboxes: FindCheckboxes | None = None,
        tag: str | None = None,
        class_name: str | None = None,
        prose: Prose | None = None,
    ) -> None:
        self.prose = prose
        """The text of every page, if the document is mostly paragraphs."""
        self.class_name = class_name
        self.locale = document_locale(pages, tag)
        self.pages = pages
        self.lines = [line for page in pages for line in lines_of(page)]
        self.depth = {line: at for at, line in enumerate(self.lines)}
        heights = [word.box.height for page in pages for word in page.upright.words]
        self.text_height = median(heights or [1]) or 1
        self._find_checkboxes = find_checkboxes
        self._boxes: dict[LinePart, Box] = {}
        self._neighbours: dict[tuple[LinePart, int], LinePart | None] = {}
        self._kept: dict[Hashable, Any] = {}

    def once(self, name: Hashable, compute: Callable[[], T]) -> T:
        """Returns a result that is computed only once, so that teaching a document reuses the work of suggesting."""
        if name not in self._kept:
            self._kept[name] = compute()
        result: T = self._kept[name]
        return result

    @cached_property
    def layout(self) -> frozenset[str]:
        return layout_of(self.pages)

    @cached_property
    def checkboxes(self) -> list[tuple[Place, bool]]:
        if not self._find_checkboxes:
            return []
        found = []
        for page in self.pages:
            found += [(Place(page=page.page, box=box), ticked) for box, ticked in self._find_checkboxes(page.page)]
        return found

    @cached_property
    def outside_paragraphs(self) -> list[Line]:
        return [line for line in self.lines if not self.in_paragraph([line.whole])]

    def in_paragraph(self, parts: Sequence[LinePart]) -> bool:
        """Returns whether these words are judged by their sentence, and not by their place on the page."""
        return bool(self.prose) and any(is_running(part.line) for part in parts)

    def box(self, part: LinePart) -> Box:
        """Returns the box of a part's whole words, on the upright page."""
        if part not in self._boxes:
            self._boxes[part] = Box.union([word.box for word in part.words] or [part.line.row.box])
        return self._boxes[part]

    def neighbour(self, part: LinePart, direction: int) -> LinePart | None:
        """Returns the segment `ABOVE` or `BELOW` a part, however wide the gap."""
        if (part, direction) not in self._neighbours:
            nearby = part.line.segments_towards(direction)
            self._neighbours[part, direction] = neighbour(self.box(part), direction, nearby, self.box)
        return self._neighbours[part, direction]

    def gap(self, upper: LinePart, lower: LinePart) -> float:
        """Returns the space between two parts, in text heights."""
        return (self.box(lower).top - self.box(upper).bottom) / self.text_height

    def downwards(self, part: LinePart, count: int) -> list[LinePart]:
        """Returns the part and the segments close beneath it, `count` at most."""
        parts = [part]
        while len(parts) < count:
            under = self.neighbour(parts[-1], BELOW)
            if under is None or self.gap(parts[-1], under) >= _LINE_GAP:
                break
            parts.append(under)
        return parts


def layout_of(pages: Sequence[PageWords]) -> frozenset[str]:
    """Returns a document's first distinct words. Documents from one source share most of them."""
    words = chain.from_iterable(words_of(word.text) for page in pages for word in page.words)
    distinct = dict.fromkeys(word for word in words if len(word) > 1 or not word.isascii())
    return frozenset(list(distinct)[:_LAYOUT_WORDS])

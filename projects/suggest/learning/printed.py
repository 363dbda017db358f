"""A document as the learner sees it, with what all its fields share worked out once."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from statistics import median
from typing import Any, TypeVar

from projects.suggest.learning.features import words_of
from projects.suggest.rules.lines import Line, LinePart, lines_of
from schema.geometry import Box
from schema.labels import Place
from schema.locale.localising import locale_of
from schema.words import PageWords, Word

T = TypeVar("T")
Ticks = Callable[[int], Sequence[tuple[Box, bool]]]
"""The checkboxes of a page, and whether each is ticked."""

_NEAR = 2.5
"""The widest gap between lines that belong together, in text heights."""
_LAYOUT_WORDS = 300


class DocumentText:
    def __init__(self, pages: Sequence[PageWords], ticks: Ticks | None = None, tag: str | None = None) -> None:
        self.locale = locale_of(pages, tag)
        self.pages = pages
        self.lines = [line for page in pages for line in lines_of(page)]
        self.depth = {line: at for at, line in enumerate(self.lines)}
        self.text_height = median([word.box.height for page in pages for word in page.upright.words] or [1]) or 1
        self._ticks = ticks
        self._spans: dict[Line, list[tuple[int, tuple[int, int]]]] = {}
        self._boxes: dict[LinePart, Box] = {}
        self._neighbours: dict[tuple[LinePart, int], LinePart | None] = {}
        self._kept: dict[Hashable, Any] = {}

    def once(self, name: Hashable, compute: Callable[[], T]) -> T:
        """What was worked out to suggest for a document is there again when it is taught."""
        if name not in self._kept:
            self._kept[name] = compute()
        result: T = self._kept[name]
        return result

    @cached_property
    def layout(self) -> frozenset[str]:
        return layout_of(self.pages)

    @cached_property
    def checkboxes(self) -> list[tuple[Place, bool]]:
        found = ((page.page, each) for page in self.pages for each in (self._ticks(page.page) if self._ticks else ()))
        return [(Place(page=number, box=box), ticked) for number, (box, ticked) in found]

    def spans(self, line: Line) -> list[tuple[int, tuple[int, int]]]:
        """Each word's index on its page, and its stretch of the line's text."""
        if line not in self._spans:
            self._spans[line], start = [], 0
            for index in line.indices:
                end = start + len(line.page.words[index].text)
                self._spans[line].append((index, (start, end)))
                start = end + 1
        return self._spans[line]

    def words(self, part: LinePart) -> list[Word]:
        words = part.line.page.upright.words
        return [words[index] for index, (start, end) in self.spans(part.line) if start < part.end and part.start < end]

    def box(self, part: LinePart) -> Box:
        """Of its whole words, on the upright page."""
        if part not in self._boxes:
            self._boxes[part] = Box.union([word.box for word in self.words(part)] or [part.line.row.box])
        return self._boxes[part]

    def neighbour(self, part: LinePart, direction: int) -> LinePart | None:
        """The segment over (-1) or under (1) a part."""
        if (part, direction) not in self._neighbours:
            self._neighbours[part, direction] = self._neighbour(part, direction)
        return self._neighbours[part, direction]

    def _neighbour(self, part: LinePart, direction: int) -> LinePart | None:
        box, lines = self.box(part), part.line.neighbours
        for number in range(part.line.number + direction, part.line.number + 4 * direction, direction):
            if not 0 <= number < len(lines):
                break
            segment = max(lines[number].segments, key=lambda each: _shared_width(box, self.box(each)))
            if _shared_width(box, self.box(segment)) > 0:
                return segment
        return None

    def gap(self, upper: LinePart, lower: LinePart) -> float:
        """In text heights."""
        return (self.box(lower).top - self.box(upper).bottom) / self.text_height

    def downwards(self, part: LinePart, count: int) -> list[LinePart]:
        parts = [part]
        while len(parts) < count and (under := self.neighbour(parts[-1], 1)) and self.gap(parts[-1], under) < _NEAR:
            parts.append(under)
        return parts


def layout_of(pages: Sequence[PageWords]) -> frozenset[str]:
    """Documents from one source share most of these words."""
    words = (word for page in pages for each in page.words for word in words_of(each.text))
    return frozenset(list(dict.fromkeys(word for word in words if len(word) > 1 or not word.isascii()))[:_LAYOUT_WORDS])


def _shared_width(a: Box, b: Box) -> float:
    return min(a.right, b.right) - max(a.left, b.left)

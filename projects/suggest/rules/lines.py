"""A document as printed lines, and the parts of a line."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Place
from schema.normalise import Value, find_spans
from schema.page import layout
from schema.words import PageWords, Word

_NEAR = 2.2
"""The widest gap between lines that belong together, in text heights."""


@dataclass(eq=False)
class Line:
    page: PageWords
    row: layout.TextRow
    number: int
    """From 0 at the top of its page."""
    neighbours: list["Line"] = field(repr=False)
    """Every line of the page."""

    @cached_property
    def indices(self) -> tuple[int, ...]:
        return layout.as_read(self.page, self.row.indices)

    @cached_property
    def text(self) -> str:
        return layout.text_of(self.page, self.indices)

    @cached_property
    def by_ocr(self) -> bool:
        return self.page.may_misread(self.row.indices)

    @cached_property
    def segments(self) -> list["LinePart"]:
        """The line, split at wide gaps."""
        lengths = [len(self.page.words[index].text) for index in self.indices]
        ends = dict(zip(self.indices, accumulate(length + 1 for length in lengths), strict=True))
        stops = sorted(max(ends[index] for index in segment) for segment in self.row.segments)
        return [LinePart(self, start, stop - 1) for start, stop in zip([0, *stops], stops, strict=False)]

    @cached_property
    def in_columns(self) -> str:
        """Its text with a tab at each wide gap, which no amount reaches across."""
        return "\t".join(segment.text for segment in self.segments)

    def segment_at(self, offset: int) -> "LinePart":
        return next((segment for segment in self.segments if offset <= segment.end), self.segments[-1])

    def following(self, count: int) -> list["Line"]:
        return self.neighbours[self.number + 1 : self.number + 1 + count]


class LinePart(NamedTuple):
    line: Line
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end]

    @property
    def place(self) -> Place:
        page = self.line.page
        return Place(page=page.page, box=layout.span_box(page, self.line.indices, self.start, self.end))

    @property
    def box(self) -> Box:
        """On the upright page."""
        page = self.line.page
        return layout.span_box(page, self.line.indices, self.start, self.end).turned(page.turn)

    @property
    def height(self) -> float:
        """Of its type, which on a skewed page is less than that of its box."""
        heights = sorted(word.box.height for word in self._words())
        return heights[len(heights) // 2] or 1e-9

    @property
    def legibility(self) -> float:
        return min(word.confidence for word in self._words())

    def _words(self) -> list[Word]:
        words = [self.line.page.upright.words[index] for index in self.line.indices]
        ends = accumulate(len(word.text) + 1 for word in words)
        inside = [
            word for word, end in zip(words, ends, strict=True) if self.start < end - 1 < self.end + len(word.text)
        ]
        return inside or words

    def values(self, schema: Schema, field: FieldDef) -> list[tuple["LinePart", Value]]:
        """What has the shape of the field's values."""
        text = self.line.in_columns if field.kind in ("money", "number") else self.line.text
        spans = find_spans(schema, field, text[self.start : self.end])
        return [(LinePart(self.line, self.start + start, self.start + end), value) for start, end, value in spans]

    def trimmed(self, characters: str = " :：") -> "LinePart":
        start = self.end - len(self.text.lstrip(characters))
        return LinePart(self.line, start, start + len(self.text.strip(characters)))

    def under(self) -> "LinePart | None":
        """The segment that is printed directly beneath."""
        box, height = self.box, self.height
        for line in self.line.following(3):
            shared = [(min(box.right, s.box.right) - max(box.left, s.box.left), s) for s in line.segments]
            width, segment = max(shared, key=lambda pair: pair[0])
            if width > 0:
                return segment if segment.box.top - box.bottom < _NEAR * max(height, segment.height) else None
        return None

    def downwards(self, count: int) -> list["LinePart"]:
        """This and the segments beneath it, `count` at most."""

        def walk(part: LinePart | None) -> Iterator[LinePart]:
            while part:
                yield part
                part = part.under()

        return list(islice(walk(self), count))


@layout.per_page
def lines_of(page: PageWords) -> list[Line]:
    lines: list[Line] = []
    for number, row in enumerate(layout.rows(page)):
        lines.append(Line(page, row, number, lines))
    return lines

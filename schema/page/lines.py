"""A page's flow cut into printed lines, and the parts of a line."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar

from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Place
from schema.normalise import AMOUNTS, Value, find_spans
from schema.page import layout, mending
from schema.page.flows import Flow
from schema.words import PageWords, Word

T = TypeVar("T")

_LINE_GAP = 2.2
"""The widest gap between lines that belong together, in text heights."""


@dataclass(eq=False)
class Line:
    page: PageWords
    row: layout.TextRow
    number: int
    """From 0 at the top of its page."""
    page_lines: list["Line"] = field(repr=False)
    """Every line of the page, this one too."""
    known: dict[object, Any] = field(default_factory=dict, repr=False)
    """What `per_part` and `per_field` keep."""

    @cached_property
    def indices(self) -> tuple[int, ...]:
        """The indices of its words on the page, in reading order."""
        return layout.as_read(self.page, self.row.indices)

    @cached_property
    def text(self) -> str:
        return layout.text_of(self.page, self.indices)

    @cached_property
    def word_ranges(self) -> dict[int, tuple[int, int]]:
        """Each word's stretch of the text, by its index on the page."""
        flow = Flow(self.page, self.indices)
        return {index: flow.word_range(position) for position, index in enumerate(self.indices)}

    @cached_property
    def by_ocr(self) -> bool:
        return self.page.may_misread(self.row.indices)

    @cached_property
    def whole(self) -> "LinePart":
        return LinePart(self, 0, len(self.text))

    @cached_property
    def segments(self) -> list["LinePart"]:
        """The line, split at wide gaps."""
        ends = sorted(max(self.word_ranges[index][1] for index in segment) for segment in self.row.segments)
        starts = [0, *(end + 1 for end in ends[:-1])]
        return [LinePart(self, start, end) for start, end in zip(starts, ends, strict=True)]

    @cached_property
    def in_columns(self) -> str:
        """Its text with a tab at each wide gap, which no amount reaches across."""
        return "\t".join(segment.text for segment in self.segments)

    def segment_at(self, offset: int) -> "LinePart":
        for segment in self.segments:
            if offset <= segment.end:
                return segment
        return self.segments[-1]

    def following(self, count: int) -> list["Line"]:
        return self.page_lines[self.number + 1 : self.number + 1 + count]

    def segments_towards(self, direction: int) -> list[list["LinePart"]]:
        """Returns the segments of each of the few lines `ABOVE` or `BELOW` this one, nearest first."""
        return [line.segments for line in layout.rows_towards(self.page_lines, self.number, direction)]


def per_part(compute: Callable[["LinePart"], T]) -> Callable[["LinePart"], T]:
    """Keeps a result on the part's line. Every field asks the same of a part: this saves a fifth of the rules' time."""

    @wraps(compute)
    def kept(part: "LinePart") -> T:
        known, key = part.line.known, (compute, part.start, part.end)
        if key not in known:
            known[key] = compute(part)
        result: T = known[key]
        return result

    return kept


def per_field(compute: Callable[[Schema, FieldDef, Line], T]) -> Callable[[Schema, FieldDef, Line], T]:
    """Keeps a field's last result on the line, for the other fields to ask. That saves a third of the rules' time."""

    @wraps(compute)
    def kept(schema: Schema, field: FieldDef, line: Line) -> T:
        key = compute, field.name
        last: tuple[Schema, FieldDef, T] | None = line.known.get(key)
        if not (last and last[0] is schema and last[1] is field):
            last = line.known[key] = schema, field, compute(schema, field, line)
        return last[2]

    return kept


class LinePart(NamedTuple):
    """A stretch of a line's text."""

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
    @per_part
    def box(self) -> Box:
        """The box of its characters, on the upright page."""
        line = self.line
        return layout.span_box(line.page, line.indices, self.start, self.end).turned(line.page.turn)

    @property
    def words(self) -> list[Word]:
        """The words that it touches, on the upright page."""
        words, ranges = self.line.page.upright.words, self.line.word_ranges
        return [words[index] for index, (start, end) in ranges.items() if start < self.end and self.start < end]

    @property
    @per_part
    def height(self) -> float:
        """The height of its type, which on a skewed page is less than that of its box."""
        heights = sorted(word.box.height for word in self.words or self.line.whole.words)
        return heights[len(heights) // 2] or 1e-9

    @property
    def legibility(self) -> float:
        """OCR's confidence in its least clear word."""
        return min(word.confidence for word in self.words or self.line.whole.words)

    def overlaps(self, other: "LinePart") -> bool:
        """Returns whether two parts of one line share a character."""
        return self.start < other.end and other.start < self.end

    def values(self, schema: Schema, field: FieldDef) -> list[tuple["LinePart", Value]]:
        """Returns the parts of it that have the shape of the field's values, each with its value."""
        text = self.line.in_columns if field.kind in AMOUNTS else self.line.text
        text, longer = text[self.start : self.end], set[int]()
        if field.kind == "money" and self.line.by_ocr:
            text, longer = mending.with_cents_joined(text)
        elif field.kind == "date" and self.line.by_ocr:
            text = mending.with_dates_mended(text)
        return [
            (LinePart(self.line, self.start + start, self.start + end + (end + 1 in longer)), value)
            for start, end, value in find_spans(schema, field, text)
        ]

    def trimmed(self, characters: str = " :：") -> "LinePart":
        start = self.end - len(self.text.lstrip(characters))
        return LinePart(self.line, start, start + len(self.text.strip(characters)))

    @per_part
    def under(self) -> "LinePart | None":
        """Returns the segment that is printed directly beneath."""
        return layout.neighbour(
            self.box,
            layout.BELOW,
            self.line.segments_towards(layout.BELOW),
            lambda segment: segment.box,
            max_gap=lambda segment: _LINE_GAP * max(self.height, segment.height),
        )

    def downwards(self, count: int) -> list["LinePart"]:
        """Returns this part and the segments beneath it, `count` at most."""
        parts = [self]
        while len(parts) < count and (under := parts[-1].under()):
            parts.append(under)
        return parts


@layout.per_page
def lines_of(page: PageWords) -> list[Line]:
    lines: list[Line] = []
    for number, row in enumerate(layout.rows(page)):
        lines.append(Line(page, row, number, lines))
    return lines

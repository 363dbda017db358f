"""A page's words as running text, with the way back from any character to its place."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from schema.fields import FieldDef
from schema.geometry import Box
from schema.labels import Place
from schema.normalise import Span
from schema.page.captions import caption_strength, stated_captions
from schema.page.finding import RunningText, WantedValue
from schema.page.layout import (
    ABOVE,
    as_read,
    neighbour,
    per_page,
    reads_leftwards,
    rows,
    rows_towards,
    span_box,
    text_of,
)
from schema.text import KeyedText, keyed
from schema.words import PageWords

_LINE_GAP = 1.5
"""The most space between two lines of one block, in text heights."""
_CAPTION_REACH = 60
"""Characters before a value in which its caption is looked for."""


class Segment(NamedTuple):
    row: int
    indices: tuple[int, ...]
    """In reading order."""
    box: Box


class Flow(RunningText):
    """Words joined by a space within a segment, a tab between segments and a line break between rows."""

    def __init__(self, page: PageWords, indices: Iterable[int]) -> None:
        self.page = page
        self.indices = tuple(indices)
        self.offsets: list[int] = []
        segments = _segments_by_word(page)
        parts: list[str] = []
        length = 0
        last = None
        for index in self.indices:
            segment = segments[index]
            gap = _gap_between(last, segment)
            self.offsets.append(length + len(gap))
            parts.append(gap + page.words[index].text)
            length += len(parts[-1])
            last = segment
        super().__init__("".join(parts))

    @cached_property
    def keyed(self) -> KeyedText:
        """Its key, put together from its words' own, which many flows share."""
        keys: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        for index, offset in zip(self.indices, self.offsets, strict=True):
            word = keyed(self.page.words[index].text)
            keys.append(word.key)
            starts += [offset + at for at in word.starts]
            ends += [offset + at for at in word.ends]
        return KeyedText("".join(keys), tuple(starts), tuple(ends))

    def position(self, at: int) -> int:
        """Returns which of this flow's words holds a character."""
        return bisect_right(self.offsets, at) - 1

    def word_range(self, position: int) -> tuple[int, int]:
        return self.offsets[position], self.offsets[position] + len(self.page.words[self.indices[position]].text)

    def whole_words(self, start: int, end: int) -> tuple[int, int]:
        return self.word_range(self.position(start))[0], self.word_range(self.position(end - 1))[1]

    def whole_segments(self, start: int, end: int) -> tuple[int, int]:
        first = max(self.text.rfind("\t", 0, start), self.text.rfind("\n", 0, start)) + 1
        breaks = (self.text.find("\t", end), self.text.find("\n", end))
        return first, min((at for at in breaks if at >= 0), default=len(self.text))

    def indices_in(self, start: int, end: int) -> tuple[int, ...]:
        """Returns the page's indices of the words that a stretch touches."""
        return self.indices[self.position(start) : self.position(end - 1) + 1]

    def identity(self, start: int, end: int) -> tuple[int, ...]:
        """Returns what is equal for the same stretch of the same page, whichever flow it was found in."""
        first, last = self.position(start), self.position(end - 1)
        return self.page.page, start - self.offsets[first], end - self.offsets[last], *self.indices_in(start, end)

    def places(self, start: int, end: int) -> tuple[Place, ...]:
        """Returns a stretch's places, one box a line."""
        segments = _segments_by_word(self.page)
        positions = range(self.position(start), self.position(end - 1) + 1)
        places = []
        for _, on_row in groupby(positions, key=lambda position: segments[self.indices[position]].row):
            line = list(on_row)
            offset = self.offsets[line[0]]
            box = span_box(self.page, [self.indices[position] for position in line], start - offset, end - offset)
            places.append(Place(page=self.page.page, box=box))
        return tuple(places)

    def before(self, start: int) -> str:
        """Returns what the page's row has before this character."""
        text, at = page_flow(self.page).text, self._on_page(start)
        return text[text.rfind("\n", 0, at) + 1 : at]

    def after(self, end: int) -> str:
        """Returns what the page's row has from here on."""
        return page_flow(self.page).text[self._on_page(end - 1) + 1 :].partition("\n")[0]

    def above(self, start: int) -> str:
        """Returns the segment just over this character's."""
        return text_of(self.page, words_above(self.page, self.indices[self.position(start)]))

    def _on_page(self, at: int) -> int:
        position = self.position(at)
        return page_flow(self.page).offsets[_positions(self.page)[self.indices[position]]] + at - self.offsets[position]

    def captioned(self, field: FieldDef, start: int) -> float:
        """Returns how well the words before or above a character name the field, as `caption_strength` does."""
        before = self.before(start)[-_CAPTION_REACH:]
        captions = tuple(stated_captions(field))
        if beside := caption_strength(before, captions, tuple(field.not_captions)):
            return beside
        strength = caption_strength(self.above(start), captions, tuple(field.not_captions))
        return strength * (0.3 if any(map(str.isalpha, before)) else 0.7)


class _ColumnFlow(Flow):
    """A block of text beside another. It is searched only for spellings, as the page's flow has every shape."""

    def candidates(self, wanted: WantedValue) -> list[Span]:
        return []


@per_page
def page_flow(page: PageWords) -> Flow:
    """Returns the flow of every word, row by row."""
    return Flow(page, (index for row in _segments(page) for segment in row for index in segment.indices))


@per_page
def flows(page: PageWords) -> list[Flow]:
    """Returns the page row by row, then each block that has another beside it, where a value wraps in its column."""
    found = [page_flow(page)]
    for block in _blocks(page):
        if len(block) > 1 and any(len(_segments(page)[segment.row]) > 1 for segment in block):
            found.append(_ColumnFlow(page, (index for segment in block for index in segment.indices)))
    return found


def _blocks(page: PageWords) -> list[list[Segment]]:
    """Returns the runs of segments that stand one under another."""
    blocks: list[list[Segment]] = []
    by_last_segment: dict[int, list[Segment]] = {}
    for row in _segments(page):
        for segment in row:
            above = _above(page).get(segment.indices[0])
            block = by_last_segment.pop(above.indices[0], None) if above else None
            if block is None:
                block = [above] if above else []
                blocks.append(block)
            block.append(segment)
            by_last_segment[segment.indices[0]] = block
    return blocks


def flow_of(page: PageWords, indices: Iterable[int]) -> Flow:
    """Returns the flow of these words alone, in reading order."""
    positions = _positions(page)
    return Flow(page, sorted(positions.keys() & set(indices), key=positions.__getitem__))


def row_flow(page: PageWords, indices: Iterable[int]) -> Flow:
    """Returns the flow of the whole rows that these words lie on."""
    numbers = sorted({_segments_by_word(page)[index].row for index in indices})
    return Flow(page, (index for number in numbers for segment in _segments(page)[number] for index in segment.indices))


def words_above(page: PageWords, index: int) -> tuple[int, ...]:
    """Returns the words of the segment just over this word's."""
    above = _above(page).get(_segments_by_word(page)[index].indices[0])
    return above.indices if above else ()


def _gap_between(last: Segment | None, segment: Segment) -> str:
    if last is None:
        return ""
    if segment is last:
        return " "
    return "\t" if segment.row == last.row else "\n"


@per_page
def _segments(page: PageWords) -> list[list[Segment]]:
    """Returns the page's segments row by row, in reading order."""
    words = page.upright.words
    result = []
    for number, row in enumerate(rows(page)):
        segments = [Segment(number, as_read(page, s), Box.union(words[i].box for i in s)) for s in row.segments]
        result.append(segments[::-1] if reads_leftwards(page, row.text) else segments)
    return result


@per_page
def _segments_by_word(page: PageWords) -> dict[int, Segment]:
    return {index: segment for row in _segments(page) for segment in row for index in segment.indices}


@per_page
def _positions(page: PageWords) -> dict[int, int]:
    return {index: position for position, index in enumerate(page_flow(page).indices)}


@per_page
def _above(page: PageWords) -> dict[int, Segment]:
    """Returns the segment just above each segment, by the first word of the lower one."""
    found = {segment.indices[0]: _segment_above(page, segment) for row in _segments(page) for segment in row}
    return {index: above for index, above in found.items() if above}


def _segment_above(page: PageWords, segment: Segment) -> Segment | None:
    gap = _LINE_GAP * page.upright.words[segment.indices[0]].box.height
    earlier = rows_towards(_segments(page), segment.row, ABOVE)
    return neighbour(segment.box, ABOVE, earlier, lambda each: each.box, max_gap=lambda _: gap, choose="first")

"""What a page's words say about a place."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex

from schema.geometry import Box
from schema.labels import Place
from schema.normalise.units import is_currency
from schema.page.direction import has_right_to_left
from schema.page.flows import Flow, flow_of, row_flow, words_above
from schema.page.layout import text_of
from schema.page.picking import covered_by, words_in
from schema.text import clean, has_digit
from schema.words import PageWords, Word

_LEAST_SHARED = 0.45
"""Of the smaller box. The boxes of tight lines overlap by less."""
_CAPTION_WORDS = 5
_BLIND_REACH = 0.6
"""In page widths."""
_SEGMENT = regex.compile(r"[^\t]+")
_SPACED = regex.compile(r"\S+")
_WORD = regex.compile(r"\p{L}{3}|\p{Lo}{2}|\bN[Oo°º]\b")


def touch(some: Iterable[Place], others: Sequence[Place]) -> bool:
    """Returns whether any two of them are on the same words."""
    return any(
        one.page == other.page and one.box.overlap(other.box) > _LEAST_SHARED * min(one.box.area, other.box.area)
        for one in some
        for other in others
    )


def text_at(pages: Sequence[PageWords], places: Iterable[Place]) -> str:
    on_pages = [(page, place) for place in places for page in pages if page.page == place.page]
    return clean(" ".join(_text_in(page, place.box) for page, place in on_pages))


def _text_in(page: PageWords, box: Box) -> str:
    drag, words = box.turned(page.turn), page.upright.words
    top, bottom = drag.top, drag.bottom
    level = ((index, word.box) for index, word in enumerate(words) if word.box.top <= bottom and top <= word.box.bottom)
    indices = covered_by(drag, level)
    text = text_of(page, indices)
    # Words that follow each other on a line need no layout of the page, which is a quarter of a diagnosis.
    pairs = pairwise(words[index] for index in indices)
    if all(_follows(word, before) for before, word in pairs) and not has_right_to_left(text):
        return text
    return flow_of(page, indices).text


def _follows(word: Word, before: Word) -> bool:
    is_level = word.box.shared_height(before.box) > 0.7 * max(word.box.height, before.box.height)
    return word.line == before.line and is_level and word.box.left > before.box.centre[0]


def caption_above(pages: Sequence[PageWords], place: Place) -> str:
    """Returns the words just over the place, if they end as a caption does."""
    turn = next((page.turn for page in pages if page.page == place.page), 0)
    box = place.box.turned(turn)
    over = box._replace(top=box.top - box.height, bottom=box.top).turned(-turn)
    text = text_at(pages, [place.but(box=over.clamped())])
    return " ".join(text.split()[-_CAPTION_WORDS:]).strip(" :：") if text.endswith((":", "：")) else ""


def covers(some: Sequence[Place], others: Sequence[Place]) -> bool:
    """Returns whether the two are on just the same stretch of print."""
    return len(some) == len(others) and all(
        one.page == other.page
        and one.box.iou(other.box) > 0.6
        and abs(one.box.width - other.box.width) < 0.1 * other.box.width
        for one, other in zip(some, others, strict=True)
    )


def caption_at(pages: Sequence[PageWords], place: Place) -> str:
    """Returns the nearest words before the place on its row, or those above it if these are another column's value."""
    page = next((each for each in pages if each.page == place.page), None)
    if page is None or not (indices := words_in(page, place.box)):
        return ""
    row, start, end = _caption_on_row(page, place.box, indices[0])
    above = text_of(page, words_above(page, indices[0])) if end and _is_another_value(row, start, end) else ""
    if _WORD.search(above):
        return above.strip(" :：")
    return row.text[start:end].strip(" :：")


def _caption_on_row(page: PageWords, box: Box, first_word: int) -> tuple[Flow, int, int]:
    """Returns a value's row, and the stretch of it that has the caption, which is empty if there is none."""
    row = row_flow(page, [first_word])
    start, end = row.word_range(row.indices.index(first_word))
    word, box = page.upright.words[first_word].box, box.turned(page.turn)
    if word.width and box.left > word.left:  # the caption may be part of the same word, as in Total:9.00
        start += round((end - start) * min(1, (box.left - word.left) / word.width))
    worded = [segment for segment in _SEGMENT.finditer(row.text, 0, start) if _WORD.search(segment[0])]
    if not worded:
        return row, 0, 0
    words = list(_SPACED.finditer(row.text, *worded[-1].span()))[-_CAPTION_WORDS:]
    return row, words[0].start(), words[-1].end()


def caption_boxes(page: PageWords | None, boxes: Sequence[Box], turn: int = 0) -> list[Box]:
    """Returns where a value's caption may be, the likelier first: before it on its row, and just above it.

    Without words at the value, it is the stretch to its left on the page as `turn` shows it.
    """
    indices = words_in(page, boxes[0]) if page else []
    if page is None or not indices:
        box = boxes[0].turned(turn)
        return [box._replace(left=max(0.0, box.left - _BLIND_REACH)).turned(-turn)]
    row, start, end = _caption_on_row(page, boxes[0], indices[0])
    if any(map(is_currency, row.text[start:end].split()[-1:])):  # as in Total … EUR 9.00
        start = 0
    before = [Box.union(place.box for place in row.places(start, end))] if end else []
    above = words_above(page, indices[0])
    if not _WORD.search(text_of(page, above)):
        return before
    over = Box.union(page.words[index].box for index in above)
    return [over] if end and _is_another_value(row, start, end) else [*before, over]


def _is_another_value(row: Flow, start: int, end: int) -> bool:
    """Returns whether what stands before a value is that of the next column, under a caption of its own."""
    own_caption = row.above(start)
    is_captioned = bool(_WORD.search(own_caption)) and not has_digit(own_caption)
    return is_captioned and has_digit(row.text[start:end]) and row.text[end : end + 1] == "\t"

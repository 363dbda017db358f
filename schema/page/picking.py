"""From a click or a drag to a field's value and its place."""

from collections.abc import Iterable, Sequence
from functools import cache
from math import hypot
from typing import Any, NamedTuple

import regex

from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Label, Place
from schema.locales import language_data
from schema.normalise import AMOUNTS, Span, Value, find_spans, normalise
from schema.normalise.units import is_currency, is_measure
from schema.page.flows import Flow, flow_of, row_flow
from schema.page.layout import as_read, per_page, rows
from schema.text import clean
from schema.words import PageWords

Point = tuple[float, float]

_CLICK_TOLERANCE = 0.4
"""In heights of the word."""

_CAPTION = regex.compile(r"[^:：]*\p{L}[^:：\d]*[:：](?!//)[\s:：]*(?=\S)|[:：]\s*(?=\S)")
_UNIT = regex.compile(r" ?([\p{L}%][\p{L}²³]*)(?![\w/])")


class Found(NamedTuple):
    value: str
    printed: str
    places: tuple[Place, ...]
    """One box a line."""
    fits: bool
    score: float = 1.0
    two_ways: bool = False
    """The value is as printed, since it has two readings."""

    def label(self, **members: Any) -> Label:
        return Label(
            value=self.value, two_ways=self.two_ways, printed=self.printed or None, places=self.places, **members
        )


def word_at(page: PageWords, x: float, y: float) -> int | None:
    """Returns the word under a point, or just beside it."""
    near = []
    for index, word in enumerate(page.words):
        box = word.box
        height = box.width * page.aspect if page.turn % 180 else box.height
        away = _distance(page, box, (x, y))
        if away <= _CLICK_TOLERANCE * height and word.text.strip():
            # Where the boxes of tight lines overlap, the word whose middle is nearer was meant.
            off_line = abs(x - box.centre[0]) * page.aspect if page.turn % 180 else abs(y - box.centre[1])
            near.append((away, off_line, index))
    return min(near)[2] if near else None


def words_in(page: PageWords, box: Box) -> list[int]:
    """Returns the words that a drag covers, in reading order.

    A stroke through words counts, and grazing one doesn't.
    """
    drag = Box.around([box[:2], box[2:]]).turned(page.turn)
    return covered_by(drag, _level_with(page, drag))


def covered_by(drag: Box, words: Iterable[tuple[int, Box]]) -> list[int]:
    """Returns the indices of those of these words that a drag covers. All boxes are upright."""
    covered, touched = [], []
    for index, word in words:
        across, down = word.shared_width(drag), word.shared_height(drag)
        if across <= 0 or down < 0:
            continue
        middle = word.padded(0, -0.1 * word.height)
        if down >= 0.45 * word.height or middle.top <= drag.centre[1] <= middle.bottom:
            if across >= 0.35 * word.width:
                covered.append(index)
            elif across >= 0.5 * drag.width:
                touched.append(index)
    return covered or touched


def _level_with(page: PageWords, box: Box) -> list[tuple[int, Box]]:
    """Returns the words of the rows that reach the height of an upright box. Trying all took five times as long."""
    level = (words for row, words in _boxes_by_row(page) if row.top <= box.bottom and box.top <= row.bottom)
    return [word for words in level for word in words]


@per_page
def _boxes_by_row(page: PageWords) -> list[tuple[Box, list[tuple[int, Box]]]]:
    """Returns each row's upright box, with its words' indices and boxes in reading order."""
    words = page.upright.words
    return [(row.box, [(index, words[index].box) for index in as_read(page, row.indices)]) for row in rows(page)]


def pick(schema: Schema, field: FieldDef, page: PageWords, indices: Iterable[int], point: Point | None = None) -> Found:
    """Returns what these words say for the field: the typed part of them, and the one nearest the point if several."""
    flow = flow_of(page, indices)
    if not flow.indices:
        return Found("", "", (), False)
    if found := _pick_by_shape(schema, field, flow, point):
        return found
    start, end = 0, len(flow.text.rstrip(",;") or flow.text)  # they belong to the sentence or list around the value
    if field.kind == "code":
        start, end = bare_code(flow.text, start, end)
    elif len(flow.indices) == 1 and point and (caption := _CAPTION.match(flow.text, 0, end)):
        before, after = Span(0, caption.end(), Value("", "")), Span(caption.end(), end, Value("", ""))
        start = _nearest(flow, [before, after], point).start
    return found_in(flow, start, end, normalise(schema, field, flow.text[start:end]))


def _pick_by_shape(schema: Schema, field: FieldDef, flow: Flow, point: Point | None) -> Found | None:
    """Returns a value that lies within the words, or else one of their row that they are part of."""
    is_click = len(flow.indices) == 1
    if not is_click and has_shape(field) and (spans := _dragged_spans(schema, field, flow)):
        return found_in(flow, *_nearest(flow, spans, point))
    if has_shape(field) or (is_click and (field.aliases or field.choices)):
        row = row_flow(flow.page, flow.indices)
        if spans := _touched_spans(schema, field, row, flow.indices):
            return found_in(row, *with_unit(schema, field, row, _nearest(row, spans, point)))
    return None


def has_shape(field: FieldDef) -> bool:
    """Returns whether its values have a shape by which they can be told from the words around them."""
    return field.kind not in ("text", "code") or bool(field.pattern)


def found_in(flow: Flow, start: int, end: int, value: Value, score: float = 1.0) -> Found:
    return Found(value.text, clean(flow.text[start:end]), flow.places(start, end), value.fits, score, value.ambiguous)


def with_unit(schema: Schema, field: FieldDef, flow: Flow, span: Span) -> Span:
    """Returns a number together with the known unit that follows it, as in `5 kg`."""
    unit = _UNIT.match(flow.text, span.end) if field.kind == "number" else None
    if not (unit and is_measure(unit[1])):
        return span
    value = normalise(schema, field, flow.text[span.start : unit.end()])
    return Span(span.start, unit.end(), value) if value.fits and value.key == span.value.key else span


def _distance(page: PageWords, box: Box, point: Point) -> float:
    x, y = point
    return hypot(max(box.left - x, x - box.right, 0) * page.aspect, max(box.top - y, y - box.bottom, 0))


def after_captions(text: str, start: int, end: int) -> int:
    """Returns where the text from `start` goes on after the captions, such as `Total:`, that lie before `end`."""
    while caption := _CAPTION.match(text, start, end):
        start = caption.end()
    return start


def _nearest(flow: Flow, spans: list[Span], point: Point | None) -> Span:
    """Returns the span nearest the point.

    With no point, it is the last that has decimals, since a line ends in its amount, or else the first.
    """
    if point is None:
        priced = [
            span for span in spans if regex.search(r"^\D*[\d\s.,']+[.,]\d\d\D*$", flow.text[span.start : span.end])
        ]
        return priced[-1] if priced else spans[0]
    return min(spans, key=lambda s: min(_distance(flow.page, p.box, point) for p in flow.places(s.start, s.end)))


def _dragged_spans(schema: Schema, field: FieldDef, flow: Flow) -> list[Span]:
    """Returns the values in dragged words. Whoever drags over `12. 50`, or a date that wraps, means one value."""
    if field.kind not in AMOUNTS:
        return find_spans(schema, field, flow.text.replace("\n", " "))
    spans = flow.spans(schema, field)
    are_apart = len(spans) > 1 and "\t" in flow.text
    if field.pattern or "\n" in flow.text or are_apart:
        return spans
    whole = normalise(schema, field, flow.text)
    # A unit or currency that was dragged over stays with the print, and answers are held to it.
    if whole.fits and (whole.unit or [span.value.key for span in spans] != [whole.key]):
        return [Span(0, len(flow.text), whole)]
    return spans


def _touched_spans(schema: Schema, field: FieldDef, row: Flow, indices: Sequence[int]) -> list[Span]:
    """Returns the row's values that these words are part of. An amount's currency counts as part of it."""
    chosen = set(indices)
    ranges = [row.word_range(position) for position, index in enumerate(row.indices) if index in chosen]
    spans = row.spans(schema, field)
    if touched := [span for span in spans if any(start < span.end and span.start < end for start, end in ranges)]:
        return touched
    return _beside_currency(row, spans, *ranges[0]) if field.kind == "money" else []


def _beside_currency(row: Flow, spans: list[Span], start: int, end: int) -> list[Span]:
    """Returns the amount after a word, or else the one before it, if the word is a currency."""
    if not is_currency(row.text[start:end].strip(".:()")):
        return []
    return [span for span in spans if span.start == end + 1] or [span for span in spans if span.end == start - 1]


@cache
def _code_caption() -> regex.Pattern[str]:
    abbreviations = "|".join(map(regex.escape, language_data("values")["number_abbreviations"]))
    return regex.compile(rf"(?i)(?:[^\d]*#|(?:[^\d]*\s)?(?:{abbreviations})\.)\s*(?=\w)")


def bare_code(text: str, start: int, end: int) -> tuple[int, int]:
    """Returns a code's stretch without a caption before it or a sentence's punctuation around it."""
    for pattern in (_CAPTION, _code_caption()):
        if caption := pattern.match(text, start, end):
            start = caption.end()
    if end - start > 2 and text[start] + text[end - 1] in ("()", "[]"):
        start, end = start + 1, end - 1
    bare = text[start:end].rstrip(".,;:")
    return (start, start + len(bare)) if bare else (start, end)

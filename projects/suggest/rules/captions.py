"""A schema's captions on a line, and the other words round them."""

from typing import NamedTuple

import regex

from schema.fields import FieldDef, Schema
from schema.normalise import amounts
from schema.page.captions import caption_starts, caption_words, captions_of, find_captions, not_captions_of, word_keys
from schema.page.lines import Line, LinePart, per_field
from schema.values.likening import likenesses
from schema.values.meanings import end_of_period, meaning_of

_LAST_VALUE = regex.compile(r"(?r)\d[.,/:-]?\d\d\S*\s")
_LEAST_LIKE = 1.6
"""The rank of words that say nothing of a field's name."""
_CLEARLY_LIKER = 0.3


class Hit(NamedTuple):
    """A caption where it is printed."""

    part: LinePart
    rank: float
    """From 0 for the first in its list towards 1 for the last."""
    exact: bool
    """It is neither misread, nor only like the field's name."""

    def covers(self, other: "Hit") -> bool:
        return self.part.start <= other.part.start and other.part.end <= self.part.end


def hits(line: Line, captions: tuple[str, ...]) -> list[Hit]:
    """Returns where any of the captions stands on the line. Slips are forgiven only in words from OCR."""
    if not captions:
        return []
    found = find_captions(line.text, captions, "slips" if line.by_ocr else "lookalikes")
    return [Hit(LinePart(line, each.start, each.end), each.rank / len(captions), each.exact) for each in found]


def likely_lines(field: FieldDef, lines: list[Line]) -> list[Line]:
    """Returns the lines that may have the field's captions. In a text layer, that halves the time to find them."""
    if _is_likened(field):
        return lines
    starts = caption_starts(captions_of(field))
    return [line for line in lines if line.by_ocr or not starts.isdisjoint(word_keys(line.text))]


@per_field
def any_hits(schema: Schema, field: FieldDef, line: Line) -> list[Hit]:
    """Returns where any of the field's captions stands on the line."""
    return hits(line, captions_of(field))


@per_field
def own_hits(schema: Schema, field: FieldDef, line: Line) -> list[Hit]:
    """Returns the field's captions, but for those inside a longer one: "due date" is not also "date"."""
    found = any_hits(schema, field, line) + _likened(field, line)
    if not found:
        return []
    every, is_likened = list(found), _is_likened(field)
    for other in schema.fields:
        if other.name != field.name:
            every += any_hits(schema, other, line) + (_likened(other, line) if is_likened else [])
    return [hit for hit in found if not any(_beats(other, hit) for other in every)]


def _is_likened(field: FieldDef) -> bool:
    """Returns whether only a field's name and help tell what its caption may be."""
    return not field.captions and (meaning_of(field) is None or end_of_period(field) is not None)


def _likened(field: FieldDef, line: Line) -> list[Hit]:
    """Returns the words that are like the field's name. The less of it they say, the lower they rank."""
    found = likenesses(line.in_columns, field.name, field.help) if _is_likened(field) else ()
    return [Hit(LinePart(line, start, end), _LEAST_LIKE * (1 - share), False) for start, end, share in found]


def is_all_caption(part: LinePart, captions: tuple[str, ...]) -> bool:
    """Returns whether a part has no word but these captions."""
    left = list(part.line.text)
    found = [hit.part for hit in hits(part.line, captions) if hit.exact and hit.part.overlaps(part)]
    for each in found:
        left[each.start : each.end] = " " * len(each.text)
    return bool(found) and not any(map(str.isalpha, left[part.start : part.end]))


def has_caption_in(schema: Schema, field: FieldDef, part: LinePart) -> bool:
    return any(part.start <= hit.part.start < part.end for hit in own_hits(schema, field, part.line))


def is_ruled_out(field: FieldDef, part: LinePart, caption: Hit | None = None) -> bool:
    """Returns whether one of the field's `not_captions` stands in this part, other than within the caption itself."""
    against = (hit for hit in hits(part.line, not_captions_of(field)) if hit.part.overlaps(part))
    return any(not (caption and _beats(caption, hit)) for hit in against)


def lead_in(part: LinePart) -> LinePart:
    """Returns the words of the same segment that come before a part, back to the last value."""
    start = part.line.segment_at(part.start).start
    if value := _LAST_VALUE.search(part.line.text[start : part.start]):
        start += value.end()
    return LinePart(part.line, start, part.start)


def stray_words(text: str) -> int:
    """Counts the words of a text that are more than a letter or a currency."""
    return sum(len(word) > 1 and not amounts.is_currency(word) for word in caption_words(text))


def _beats(one: Hit, other: Hit) -> bool:
    if one.part == other.part:
        return not other.exact and (one.exact or one.rank < other.rank - _CLEARLY_LIKER)
    return one.covers(other)

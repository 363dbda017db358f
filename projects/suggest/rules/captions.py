"""A schema's captions on a line, and the other words round them."""

from typing import NamedTuple

import regex

from schema.fields import FieldDef, Schema
from schema.normalise import amounts
from schema.page.captions import caption_words, captions_of, find_captions, not_captions_of
from schema.page.lines import Line, LinePart

_LAST_VALUE = regex.compile(r"(?r)\d[.,/:-]?\d\d\S*\s")


class Hit(NamedTuple):
    """A caption where it is printed."""

    part: LinePart
    rank: float
    """From 0 for the first in its list towards 1 for the last."""
    exact: bool

    def covers(self, other: "Hit") -> bool:
        return self.part.start <= other.part.start and other.part.end <= self.part.end


def hits(line: Line, captions: tuple[str, ...]) -> list[Hit]:
    """Returns where any of the captions stands on the line. Slips are forgiven only in words from OCR."""
    if not captions:
        return []
    found = find_captions(line.text, captions, "slips" if line.by_ocr else "lookalikes")
    return [Hit(LinePart(line, each.start, each.end), each.rank / len(captions), each.exact) for each in found]


def own_hits(schema: Schema, field: FieldDef, line: Line) -> list[Hit]:
    """Returns the field's captions, but for those inside a longer one: "due date" is not also "date"."""
    found = hits(line, captions_of(field))
    if not found:
        return []
    every = list(found)
    for other in schema.fields:
        if other is not field:
            every += hits(line, captions_of(other))
    return [hit for hit in found if not any(_beats(other, hit) for other in every)]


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
        return one.exact and not other.exact
    return one.covers(other)

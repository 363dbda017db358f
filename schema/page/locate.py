"""Where on its pages a known value is printed."""

from collections.abc import Sequence

import regex

from schema.fields import FieldDef, Schema
from schema.normalise import Value
from schema.page.finding import Strictness, ValueMatch, WantedValue, find_value
from schema.page.flows import Flow, flows, page_flow
from schema.page.picking import Found
from schema.text import clean
from schema.words import PageWords

_INSIDE_SENTENCE = 0.02
"""What a text loses against the same words standing alone."""


def locate(
    schema: Schema, field: FieldDef, pages: Sequence[PageWords], known: Value, printed: str | None = None
) -> list[Found]:
    """Returns each printing of the value, best first.

    An exact match scores about 0.9; the field's caption adds up to 0.1, and a look-alike caption takes that away.
    """
    return [found for found, _ in locate_matches(schema, field, pages, known, printed)]


def locate_matches(
    schema: Schema, field: FieldDef, pages: Sequence[PageWords], known: Value, printed: str | None = None
) -> list[tuple[Found, ValueMatch[Flow]]]:
    """Returns what `locate` finds, each with its stretch of the page's text."""
    if not known.text:
        return []
    spellings = tuple(filter(None, (clean(printed or ""), clean(known.text))))
    wanted = WantedValue(schema, field, known, spellings)
    matches = find_value(_flows_for(field, pages), wanted, Strictness.GENEROUS)
    scored = [(_score(field, match), match) for match in matches]
    found = []
    taken: set[tuple[int, int]] = set()
    for score, match in sorted(scored, key=lambda pair: (-pair[0], _order(field, pair[1]))):
        flow, start, end = match.flow, match.start, match.end
        words = {(flow.page.page, index) for index in flow.indices_in(start, end)}
        if not words & taken:
            taken |= words
            text, places = clean(flow.text[start:end]), flow.places(start, end)
            found.append((Found(known.text, text, places, known.fits, score, known.ambiguous), match))
    return found


def stands_alone(match: ValueMatch[Flow]) -> bool:
    """Returns whether its segment has no other words, but for a caption that ends in a colon."""
    text = match.flow.text
    first, last = match.flow.whole_segments(match.start, match.end)
    rest = regex.split("[:：]", text[first : match.start])[-1] + text[match.end : last]
    return not any(map(str.isalpha, rest))


def _flows_for(field: FieldDef, pages: Sequence[PageWords]) -> list[Flow]:
    """Returns the pages' running texts, with their columns where the field's values may wrap."""
    if field.kind in ("text", "code", "choice"):
        return [flow for page in pages for flow in flows(page)]
    return [page_flow(page) for page in pages]


def _score(field: FieldDef, match: ValueMatch[Flow]) -> float:
    score = match.similarity * (0.9 + 0.1 * match.flow.captioned(field, match.start))
    if field.kind == "text" and not stands_alone(match):
        score -= _INSIDE_SENTENCE
    return round(score, 4)


def _order(field: FieldDef, match: ValueMatch[Flow]) -> tuple[float, ...]:
    """Returns a key that puts the first on the document first, or the last for a field that is at the bottom."""
    page = match.flow.page
    top = page.upright.words[match.flow.indices[match.flow.position(match.start)]].box.top
    direction = -1 if field.position == "bottom" else 1
    return direction * page.page, direction * top, match.start - match.end

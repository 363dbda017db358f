"""Where on its pages a known value is printed."""

from collections.abc import Iterable, Sequence
from itertools import compress

import regex

from schema.fields import FieldDef, Schema
from schema.normalise import BY_CONVENTION, Rules, Value, own_rules, read, rules_of
from schema.page.finding import Strictness, ValueMatch, WantedValue, find_value
from schema.page.flows import Flow, flows, page_flow
from schema.page.picking import Found
from schema.text import clean, is_whole_words, letters
from schema.words import PageWords

_ISO_DATE = regex.compile(r"\d{4}-\d\d-\d\d")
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
    field, known = _as_printed(field, known)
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


def _as_printed(field: FieldDef, known: Value) -> tuple[FieldDef, Value]:
    """Returns a text such as 2020-03-30 as a date, since many schemas have only strings and the page has March 30."""
    if field.kind != "text" or not _ISO_DATE.fullmatch(known.text):
        return field, known
    as_date = field.but(kind="date", pattern=None)
    return as_date, read(own_rules(as_date), known.text)


class PageIndex:
    """Tells on which of a document's pages to look for a value, which spares a long one most of the search."""

    def __init__(self, schema: Schema, pages: Sequence[PageWords]) -> None:
        self.pages = pages
        self._schema = schema
        self._shapes: dict[Rules, list[set[str]]] = {}

    def likely(self, field: FieldDef, known: Value) -> Sequence[PageWords]:
        """Returns the pages that have the value as it is, or all of them if none has."""
        field, known = _as_printed(field, known)
        if field.kind == "text" and not (field.aliases or field.pattern):
            key = letters(known.text)
            has_it = [any(_has_words(flow, key) for flow in flows(page)) for page in self.pages]
        elif field.kind in BY_CONVENTION:
            keys = _keys([known])
            has_it = [not keys.isdisjoint(on_page) for on_page in self._shapes_of(field)]
        else:
            return self.pages
        return list(compress(self.pages, has_it)) or self.pages

    def _shapes_of(self, field: FieldDef) -> list[set[str]]:
        rules = rules_of(self._schema, field)
        if rules not in self._shapes:
            spans = (page_flow(page).spans(self._schema, field) for page in self.pages)
            self._shapes[rules] = [_keys(span.value for span in on_page) for on_page in spans]
        return self._shapes[rules]


def _has_words(flow: Flow, key: str) -> bool:
    return any(is_whole_words(flow.text, start, end) for start, end in flow.keyed.find(key))


def _keys(values: Iterable[Value]) -> set[str]:
    return {reading.key for value in values for reading in (value, *value.readings)}


def stands_alone(match: ValueMatch[Flow]) -> bool:
    """Returns whether its segment has no other words, but for a caption that ends in a colon."""
    text = match.flow.text
    first, last = match.flow.whole_segments(match.start, match.end)
    rest = regex.split("[:：]", text[first : match.start])[-1] + text[match.end : last]
    return not any(map(str.isalpha, rest))


def _flows_for(field: FieldDef, pages: Sequence[PageWords]) -> list[Flow]:
    """Returns the pages' running texts, with their columns where the field's values may wrap."""
    if field.base_kind in ("text", "code", "choice"):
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

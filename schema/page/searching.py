"""Where text that a person is typing is printed, and the whole values that it could be completed to."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from schema.fields import FieldDef, Schema
from schema.labels import Place
from schema.normalise import AMOUNTS, Span, Value, normalise, own_rules, read
from schema.page.finding import with_punctuation
from schema.page.flows import Flow, flows, page_flow
from schema.page.picking import Found, after_captions, bare_code, found_in, has_shape, with_unit
from schema.text import clean, code_key, is_word_edge, keyed
from schema.values.compare import may_match
from schema.words import PageWords

_WHOLE, _PREFIX, _WORD_START, _INSIDE = 0.9, 0.65, 0.4, 0.15
_BUT_FOR_A_SIGN = 0.87
"""An amount with one digit too many before it, since OCR takes currency signs for digits."""
_IN_ANOTHER_LOCALE = 0.65
"""The person may know better than the document's locale."""
_CAPTION_WEIGHT = 0.1
"""Small enough that a caption never lifts one kind of match over a better kind."""

_SPACE = regex.compile(r"\s")
_WITH_CENTS = regex.compile(r"\d[\d.]*\.\d\d")
_BREAK = regex.compile(r"[\t\n]")


class TypedMatch(NamedTuple):
    printed: str
    """Just the part of the page's text that was typed."""
    places: tuple[Place, ...]
    """Of that part."""
    in_full: bool
    """It is whole words, or a whole value."""
    completion: Found
    """The value or the line that it is part of."""


class _Hit(NamedTuple):
    quality: float
    flow: Flow
    start: int
    end: int
    part: tuple[int, int]
    """The stretch that was typed."""
    in_full: bool
    value: Value | None = None


def search(
    schema: Schema, field: FieldDef, pages: Sequence[PageWords], typed: str, limit: int = 30
) -> list[TypedMatch]:
    """Where what is typed so far is printed. Printings in full come first, led by the best-captioned."""
    if not clean(typed):
        return []
    hits = [hit for page in pages for hit in _shaped_hits(schema, field, page, typed)]
    if not has_shape(field) or (field.kind in ("text", "code") and not hits):
        hits += [hit for page in pages for flow in flows(page) for hit in _text_hits(field, flow, typed)]
    ranked = sorted(_distinct(hits, limit), key=lambda hit: _rank(field, hit), reverse=True)
    matches: list[TypedMatch] = []
    for hit in ranked[:limit]:
        match = _match(schema, field, hit)
        adds_nothing = _loose_key(match.completion.printed) == _loose_key(typed)
        if not (adds_nothing and any(other.places == match.places for other in matches)):
            matches.append(match)
    return matches


def _distinct(hits: list[_Hit], limit: int) -> list[_Hit]:
    distinct: dict[tuple[int, ...], _Hit] = {}
    floor = 0.0
    for hit in sorted(hits, key=lambda hit: (hit.in_full, hit.quality), reverse=True):
        if hit.quality >= floor:
            distinct.setdefault(hit.flow.identity(hit.start, hit.end), hit)
        if len(distinct) == limit:  # no caption can lift a much worse match into the list
            floor = max(floor, hit.quality - 2 * _CAPTION_WEIGHT)
    return list(distinct.values())


def _rank(field: FieldDef, hit: _Hit) -> tuple[bool, float, float]:
    """How much of its line was typed only tells apart printings in full whose captions are as good."""
    quality = _WHOLE if hit.in_full and hit.value is None else hit.quality
    return hit.in_full, quality + _CAPTION_WEIGHT * hit.flow.captioned(field, hit.start), hit.quality


def _match(schema: Schema, field: FieldDef, hit: _Hit) -> TypedMatch:
    flow, (start, end) = hit.flow, hit.part
    value = hit.value or normalise(schema, field, flow.text[hit.start : hit.end])
    completion = found_in(flow, hit.start, hit.end, value)
    return TypedMatch(clean(flow.text[start:end]), flow.places(start, end), hit.in_full, completion)


def _shaped_hits(schema: Schema, field: FieldDef, page: PageWords, typed: str) -> Iterator[_Hit]:
    here, meant = normalise(schema, field, typed), read(own_rules(field), typed)
    if field.kind in AMOUNTS:  # its marks matter: 9.0 doesn't begin 90.00
        wanted, simplify = regex.sub(r"^[^\d.-]+", "", _amount_key(typed)), _amount_key
    else:
        wanted, simplify = _loose_key(typed), _loose_key
    flow = page_flow(page)
    for span in flow.spans(schema, field):
        text = flow.text[span.start : span.end]
        forms = (simplify(text), simplify(span.value.text))
        start, end, value = with_unit(schema, field, flow, span)
        if (here.fits and may_match(value, here)) or wanted in forms:
            yield _Hit(_WHOLE, flow, start, end, (start, end), True, value)
        elif meant.fits and may_match(read(own_rules(field), flow.text[start:end]), meant):
            yield _Hit(_IN_ANOTHER_LOCALE, flow, start, end, (start, end), True, value)
        elif field.kind == "money" and _is_but_for_a_sign(text, wanted):
            yield _Hit(_BUT_FOR_A_SIGN, flow, start, end, (start + 1, end), True, value)
        elif wanted and any(wanted in form for form in forms):
            begins = any(form.lstrip("-(").startswith(wanted) or form.startswith(wanted) for form in forms)
            yield _Hit(_PREFIX if begins else _INSIDE, flow, start, end, _part(flow, span, typed), False, value)


def _is_but_for_a_sign(text: str, wanted: str) -> bool:
    """Whether an amount with cents is the typed one, once its first digit is taken for a currency sign."""
    return bool(_WITH_CENTS.fullmatch(wanted)) and text[0].isdecimal() and _amount_key(text[1:]) == wanted


def _part(flow: Flow, span: Span, typed: str) -> tuple[int, int]:
    """The stretch of a value that was typed, or all of it if it is printed in another form."""
    key, starts, ends = keyed(flow.text[span.start : span.end])
    wanted = _loose_key(typed)
    at = key.find(wanted) if wanted else -1
    return (span.start + starts[at], span.start + ends[at + len(wanted) - 1]) if at >= 0 else (span.start, span.end)


def _amount_key(text: str) -> str:
    return code_key(text).replace(",", ".")


def _loose_key(text: str) -> str:
    return keyed(text)[0]


def _text_hits(field: FieldDef, flow: Flow, typed: str) -> Iterator[_Hit]:
    key = _loose_key(typed)
    for start, end in flow.keyed.find(key):
        at_word = is_word_edge(flow.text, start)
        if not at_word and (len(key) < 3 or _SPACE.search(flow.text, start, end)):
            continue
        crosses = _BREAK.search(flow.text, start, end)
        if crosses and " " not in clean(typed):
            continue
        part, in_full = with_punctuation(flow.text, start, end, typed), at_word and is_word_edge(flow.text, end)
        stretches = [flow.whole_segments(start, end), flow.whole_words(start, end)]
        for rank, (first, last) in enumerate(stretches[::-1] if field.kind == "code" else stretches):
            first = after_captions(flow.text, first, start + 1)
            if field.kind == "code":
                first, last = bare_code(flow.text, first, last)
            if rank == 0:  # the further candidate follows the first
                begins, ends = not _loose_key(flow.text[first:start]), not _loose_key(flow.text[end:last])
                quality = _WHOLE if begins and ends else _PREFIX if begins else _WORD_START if at_word else _INSIDE
            yield _Hit(quality - 0.04 * rank, flow, first, last, part, in_full)

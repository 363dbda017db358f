"""Finding where a known value is printed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from schema.fields import FieldDef, Schema
from schema.normalise import Value
from schema.normalise.text_keys import text_key
from schema.page.flows import Flow, flows, page_flow
from schema.page.lookalikes import fold_lookalikes
from schema.page.picking import Found
from schema.text import clean, code_key, is_word_edge, keyed
from schema.values.compare import may_match
from schema.words import PageWords

_LEAST_SIMILAR = 0.75
_SHORTEST_FUZZY = 6
"""Anything shorter is like too much else."""
_MOST_REPEATS = 4


class ValueMatch(NamedTuple):
    similarity: float
    """1 where the words are the value."""
    flow: Flow
    start: int
    end: int


def locate(
    schema: Schema, field: FieldDef, pages: Sequence[PageWords], known: Value, printed: str | None = None
) -> list[Found]:
    """Each printing of the value, best first, or none.

    An exact match scores about 0.9; the field's caption adds up to 0.1, and a look-alike caption takes that away.
    """
    return [found for found, _ in printings(schema, field, pages, known, printed)]


def printings(
    schema: Schema, field: FieldDef, pages: Sequence[PageWords], known: Value, printed: str | None = None
) -> list[tuple[Found, ValueMatch]]:
    """What `locate` finds, each with its stretch of the page's text."""
    if not known.text:
        return []
    spellings = list(dict.fromkeys(clean(text) for text in (printed or "", known.text) if clean(text)))
    matches = [match for page in pages for match in _typed(schema, field, page, known)]
    if field.kind in ("text", "code", "choice"):
        for spelling in spellings:
            matches += [match for page in pages for flow in flows(page) for match in _worded(field, flow, spelling)]
    elif not matches:
        matches = [match for text in spellings for page in pages for match in _literal(page_flow(page), text)]

    found = []
    taken: set[tuple[int, int]] = set()
    scored = [(_score(field, match), match) for match in matches]
    for score, match in sorted(scored, key=lambda pair: (-pair[0], _order(field, pair[1]))):
        _, flow, start, end = match
        words = {(flow.page.page, i) for i in flow.indices[flow.position(start) : flow.position(end - 1) + 1]}
        if not words & taken:
            taken |= words
            text, places = clean(flow.text[start:end]), flow.places(start, end)
            found.append((Found(known.text, text, places, known.fits, score, known.ambiguous), match))
    return found


def _score(field: FieldDef, match: ValueMatch) -> float:
    similarity, flow, start, _ = match
    score = similarity * (0.9 + 0.1 * flow.captioned(field, start))
    if field.kind == "text":  # a name that stands alone, before the same words inside a sentence
        score -= 0.02 * (not stands_alone(match))
    return round(score, 4)


def stands_alone(match: ValueMatch) -> bool:
    """Whether its segment has no other words, but for a caption that ends in a colon."""
    _, flow, start, end = match
    first, last = flow.whole_segments(start, end)
    rest = regex.split("[:：]", flow.text[first:start])[-1] + flow.text[end:last]
    return not any(map(str.isalpha, rest))


def _order(field: FieldDef, match: ValueMatch) -> tuple[float, ...]:
    """Among equals, the first on the document, or the last for a field that is printed at the bottom."""
    page = match.flow.page
    top = page.upright.words[match.flow.indices[match.flow.position(match.start)]].box.top
    direction = -1 if field.position == "bottom" else 1
    return direction * page.page, direction * top, match.start - match.end


def _typed(schema: Schema, field: FieldDef, page: PageWords, known: Value) -> Iterator[ValueMatch]:
    flow = page_flow(page)
    for start, end, value in flow.spans(schema, field):
        if may_match(value, known):
            is_bare = field.kind == "money" and flow.text[start:end].isdecimal()  # as likely a count
            yield ValueMatch(0.9 if is_bare else 1.0, flow, start, end)


def _literal(flow: Flow, text: str) -> Iterator[ValueMatch]:
    """A typed value as it was spelt, where the words around it hid its shape."""
    spaced = r" ?".join(regex.escape(character) for character in code_key(text)[:100])
    for match in regex.finditer(rf"(?<!\d[.,:/-]?){spaced}(?![.,:/-]?\d)", flow.text, flags=regex.IGNORECASE):
        start, end = match.span()
        if not match[0].isalnum() or (is_word_edge(flow.text, start) and is_word_edge(flow.text, end)):
            yield ValueMatch(0.8, flow, start, end)


def _worded(field: FieldDef, flow: Flow, text: str) -> Iterator[ValueMatch]:
    key = keyed(text)[0]
    if not key:
        yield from _literal(flow, text)
        return
    exact = False
    for start, end in flow.occurrences(key):
        whole = is_word_edge(flow.text, start) and is_word_edge(flow.text, end)
        if whole or (len(key) >= _SHORTEST_FUZZY and not _cuts_number(flow.text, start, end)):
            exact = exact or whole
            start, end = with_punctuation(flow.text, start, end, text)
            is_same = field.kind != "text" or text_key(clean(flow.text[start:end])) == text_key(text)  # 2.5 isn't 25
            yield ValueMatch(1.0 if whole and is_same else 0.9, flow, start, end)
    if exact or len(key) < _SHORTEST_FUZZY:
        return
    if field.kind == "text":
        for similarity, start, end in _similar(flow, key):
            yield ValueMatch(similarity, flow, *with_punctuation(flow.text, start, end, text))
    else:  # a code that differs in a digit is another code
        for match in regex.finditer(regex.escape(fold_lookalikes(key, "codes")), fold_lookalikes(flow.key, "codes")):
            start, end = flow.from_key(*match.span())
            if is_word_edge(flow.text, start) and is_word_edge(flow.text, end):
                yield ValueMatch(0.85, flow, start, end)


def _cuts_number(text: str, start: int, end: int) -> bool:
    return any(0 < at < len(text) and text[at - 1 : at + 1].isdecimal() for at in (start, end))


def _similar(flow: Flow, key: str) -> Iterator[tuple[float, int, int]]:
    """Stretches that read like the key, each grown or cut to the word edges that fit best."""
    from rapidfuzz import fuzz

    remaining = flow.key
    slack = min(30, 3 + len(key) // 4)
    for _ in range(_MOST_REPEATS):
        near = fuzz.partial_ratio_alignment(key, remaining, score_cutoff=100 * _LEAST_SIMILAR - 10)
        if near is None or near.dest_start == near.dest_end:
            return
        starts = range(max(0, near.dest_start - slack), min(len(remaining), near.dest_start + slack + 1))
        ends = range(max(1, near.dest_end - slack), min(len(remaining), near.dest_end + slack) + 1)
        firsts = [at for at in starts if is_word_edge(flow.text, flow.from_key(at, at + 1)[0])] or [near.dest_start]
        lasts = [at for at in ends if is_word_edge(flow.text, flow.from_key(at - 1, at)[1])] or [near.dest_end]
        ratio, first, last = max((fuzz.ratio(key, remaining[a:b]), a, b) for a in firsts for b in lasts)
        if ratio < 100 * _LEAST_SIMILAR:
            return
        yield ratio / 100, *flow.from_key(first, last)
        remaining = remaining[:first] + "\0" * (last - first) + remaining[last:]


def with_punctuation(text: str, start: int, end: int, spelling: str) -> tuple[int, int]:
    """Takes in the brackets and stops with which the value itself begins and ends."""
    _, starts, ends = keyed(spelling)
    opening, closing = spelling[: starts[0]].strip(), spelling[ends[-1] :].strip()
    while start > 0 and text[start - 1] in opening:
        start -= 1
    while end < len(text) and text[end] in closing:
        end += 1
    return start, end

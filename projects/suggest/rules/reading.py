"""Ranking each field's candidates, and answering only where one stands out."""

from collections.abc import Sequence
from itertools import product

from projects.suggest.rules.candidate import ENOUGH, Candidate
from projects.suggest.rules.captioned import captioned, tick_by
from projects.suggest.rules.captions import own_hits
from projects.suggest.rules.evidence import weigh_amounts
from projects.suggest.rules.letterhead import letterhead
from projects.suggest.rules.lines import Line, LinePart, lines_of
from projects.suggest.rules.uncaptioned import uncaptioned
from schema.answers import Answer, Reading
from schema.fields import FieldDef, Schema
from schema.words import PageWords

_REPEAT, _MOST_REPEATS = 0.03, 3
_TIE = 0.002


def read_fields(schema: Schema, pages: Sequence[PageWords]) -> Reading:
    """The answers for the schema's fields. Like `candidates`, it takes the schema in the document's locale."""
    if not any(page.words for page in pages):
        return Reading(fields={field.name: Answer(reason="No text was found.") for field in schema.fields})
    return Reading(fields={field.name: _answer(field, candidates(schema, field, pages)) for field in schema.fields})


def candidates(schema: Schema, field: FieldDef, pages: Sequence[PageWords]) -> list[Candidate]:
    """Each value that the field may have, once, at its best place. The likeliest comes first."""
    lines = [line for page in pages for line in lines_of(page)]
    found = [candidate for line in lines for candidate in captioned(schema, field, line)]
    if field.kind == "choice":
        found = [candidate for candidate in found if tick_by(candidate.parts[0]) is not False]
    found += uncaptioned(schema, field, lines)
    if field.kind == "text" and field.position and not field.pattern and lines:
        found += letterhead(schema, field, lines, _taken(schema, field, lines))
    elif field.kind in ("money", "number"):
        found = weigh_amounts(schema, field, found, lines)
    by_value: dict[str, list[Candidate]] = {}
    for candidate in sorted(found, key=lambda each: -each.score):
        by_value.setdefault(candidate.value.key, []).append(candidate)
    return sorted(map(_pooled, by_value.values()), key=lambda each: -each.score)


def _taken(schema: Schema, field: FieldDef, lines: list[Line]) -> set[LinePart]:
    """What belongs to other fields: a caption that starts its segment, and a text that has a caption."""
    taken: set[LinePart] = set()
    for other, line in product((other for other in schema.fields if other.name != field.name), lines):
        if other.kind == "text":
            taken.update(part for found in captioned(schema, other, line) for part in found.parts)
        for hit in own_hits(schema, other, line):
            segment = line.segment_at(hit.part.start)
            is_captioned = hit.part == segment or any(map(str.isdecimal, line.text[hit.part.end :]))
            if hit.exact and hit.part.start == segment.start and is_captioned:
                taken.add(hit.part)
    return taken


def _pooled(same: list[Candidate]) -> Candidate:
    """A value gains a little each time that it is found again for a good reason."""
    repeats = len({each.parts[0].line for each in same if each.score >= ENOUGH}) - 1
    return same[0].plus(_REPEAT * max(0, min(repeats, _MOST_REPEATS)))


def _answer(field: FieldDef, ranked: list[Candidate]) -> Answer:
    if not ranked or ranked[0].score < ENOUGH:
        return Answer(reason="Nothing on the page is marked as this field.")
    best = ranked[0]
    if len(ranked) > 1 and best.score - ranked[1].score < _TIE:
        return Answer(reason=f"It could as well be {best.printed} as {ranked[1].printed}.")
    return best.answer(field)

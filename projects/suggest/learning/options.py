"""Everything on a document that could be a field's value."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from projects.suggest.learning.document_text import DocumentText
from schema.fields import FieldDef, Schema
from schema.labels import Place
from schema.normalise import Value, normalise
from schema.page.lines import Line, LinePart, lines_of
from schema.page.picking import words_in

USUAL_LINES = 6
_MOST_RUNS, _MOST_RUNS_IN_PROSE = 1500, 300
"""On a long document, runs of lines get shorter rather than more."""
_MOST_CODE_WORDS = 4
_WORD = regex.compile(r"\S+")
_ASIDE = regex.compile(r"\s*[(\[（]|\s+[-–|/]\s|\s+(?=\S*\d{4})|\s+(?=\p{L}[\p{L}.]*\s?[:：])")
_LEAD = regex.compile(r"[:：#]\s*(?=\S)")
_SMUDGED = regex.compile(r"(?<![\d.,:/-])\d+(?:[-:;'·] ?| [.,] ?|[.,] )\d\d(?![\d.,:/-])")
_SMUDGED_THOUSANDS = regex.compile(r"(?<![\d.,:/-])[1-9]\d{0,2}(?:[:;·] ?| [.,] ?|[.,] )\d{3}(?![\d.,:/-])")


class Option(NamedTuple):
    value: Value
    parts: tuple[LinePart, ...]
    way: str = ""
    """How the value was read from the parts, if not plainly."""
    checkbox: Place | None = None
    """Where it is a checkbox, which is not among the words."""
    why: str = ""
    """For a person: how the value follows from the parts, if it is inferred rather than printed there."""

    @property
    def printed(self) -> str:
        return " ".join(part.text for part in self.parts)

    @property
    def places(self) -> tuple[Place, ...]:
        return (self.checkbox,) if self.checkbox else tuple(part.place for part in self.parts)


def is_free_text(field: FieldDef) -> bool:
    return field.kind == "text" and not field.pattern


def worded(schema: Schema, field: FieldDef, parts: Sequence[LinePart]) -> Option:
    """Returns the option that is just the words of these parts."""
    return Option(normalise(schema, field, " ".join(part.text for part in parts)), tuple(parts))


def options_of(schema: Schema, field: FieldDef, document: DocumentText) -> Iterator[Option]:
    """Yields the options outside paragraphs. Those inside are for `prose_options`."""
    lines = [line for line in document.lines if not document.in_paragraph([line.whole])]
    for line in lines:
        yield from _shaped(schema, field, line)
    if field.kind == "checkbox":
        for place, ticked in document.checkboxes:
            yield Option(normalise(schema, field, "yes" if ticked else "no"), (), checkbox=place)
    elif is_free_text(field):
        for parts in _runs(document, lines, max(field.lines, USUAL_LINES)):
            if not document.in_paragraph(parts):
                yield worded(schema, field, parts)
    elif field.kind == "code" and not field.pattern:
        for part in _short_parts(lines):
            yield worded(schema, field, [part])


def parts_at(document: DocumentText, places: Sequence[Place]) -> tuple[LinePart, ...]:
    """Returns the whole words that these boxes cover, line by line."""
    parts = []
    for page in document.pages:
        covered: set[int] = set()
        for place in places:
            if place.page == page.page:
                covered.update(words_in(page, place.box))
        for line in lines_of(page):
            if ranges := [line.word_ranges[index] for index in line.indices if index in covered]:
                parts.append(LinePart(line, ranges[0][0], ranges[-1][1]))
    return tuple(parts)


def between(line: Line, before: str, after: str, count: int) -> Iterator[LinePart]:
    """Yields what follows one word, or leads up to another, as a checked value of `count` words once did."""
    words = list(_WORD.finditer(line.text))
    for at, word in enumerate(words):
        if word[0] == before and at + 1 < len(words):
            start = words[at + 1].start()
            yield LinePart(line, start, words[min(at + count, len(words) - 1)].end())
            ends = (each.end() for each, following in pairwise(words[at + 1 :]) if following[0] == after)
            yield LinePart(line, start, next(ends, line.segment_at(start).end))
        elif word[0] == after and at and not before:
            end = words[at - 1].end()
            yield LinePart(line, line.segment_at(end).start, end)


def _shaped(schema: Schema, field: FieldDef, line: Line) -> Iterator[Option]:
    """Yields what has the shape of the field's values, and amounts that would have it but for a misread mark."""
    for part, value in line.whole.values(schema, field):
        yield Option(value, (part,))
    if field.kind == "money" and not field.pattern:
        for smudged, mark in ((_SMUDGED, "."), (_SMUDGED_THOUSANDS, "")):
            for match in smudged.finditer(line.text):
                value = normalise(schema, field, mark.join(regex.findall(r"\d+", match[0])), number=True)
                if value.fits:
                    yield Option(value, (LinePart(line, *match.span()),), "smudged mark")


def _short_parts(lines: Sequence[Line]) -> Iterator[LinePart]:
    """Yields each segment, and what follows a caption in it, if that is short enough to be a code."""
    for line in lines:
        for segment in line.segments:
            yield from (part for part in (segment, *_tails(segment)) if part.text.count(" ") < _MOST_CODE_WORDS)


def _runs(document: DocumentText, lines: Sequence[Line], longest: int) -> Iterator[tuple[LinePart, ...]]:
    """Yields lines and segments, alone and with those beneath."""
    starts = sum(len(line.segments) + 1 for line in lines)
    longest = max(2, min(longest, (_MOST_RUNS_IN_PROSE if document.prose else _MOST_RUNS) // max(1, starts)))
    for line in lines:
        whole_lines = [each.whole for each in (line, *line.following(longest - 1))]
        yield from _runs_from_top(whole_lines)
        for segment in line.segments:
            column = document.downwards(segment, longest)
            if column != whole_lines[: len(column)]:
                yield from _runs_from_top(column)


def _runs_from_top(column: list[LinePart]) -> Iterator[tuple[LinePart, ...]]:
    """Yields the first part, the first two and so on: whole, and with a caption or an aside cut off."""
    for count in range(1, len(column) + 1):
        run = column[:count]
        yield tuple(run)
        most_tails = 3 if count == 1 else 1
        for tail in _tails(run[0])[:most_tails]:
            yield (tail, *run[1:])
        most_heads = 3 if count <= 2 else 1
        for head in _heads(run[-1])[:most_heads]:
            yield (*run[:-1], head)


def _tails(part: LinePart) -> list[LinePart]:
    """Returns what follows each colon or number sign."""
    return [part._replace(start=part.start + lead.end()) for lead in _LEAD.finditer(part.text)]


def _heads(part: LinePart) -> list[LinePart]:
    """Returns what comes before each aside, longest first."""
    cuts = [aside.start() for aside in _ASIDE.finditer(part.text) if aside.start() > 1]
    return [part._replace(end=part.start + cut) for cut in reversed(cuts)]

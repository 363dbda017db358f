"""Everything on a document that could be a field's value."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from projects.suggest.learning.printed import DocumentText
from projects.suggest.rules.lines import Line, LinePart
from schema.fields import FieldDef, Schema
from schema.labels import Place
from schema.normalise import Value, normalise
from schema.page.picking import words_in

USUAL_LINES = 6
_MOST_RUNS = 1500
"""On a long document, runs of lines get shorter rather than more."""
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
    mark: Place | None = None
    """A checkbox, which is not among the words."""

    @property
    def printed(self) -> str:
        return " ".join(part.text for part in self.parts)

    @property
    def places(self) -> tuple[Place, ...]:
        return (self.mark,) if self.mark else tuple(part.place for part in self.parts)


def is_free_text(field: FieldDef) -> bool:
    return field.kind == "text" and not field.pattern


def worded(schema: Schema, field: FieldDef, parts: Sequence[LinePart]) -> Option:
    return Option(normalise(schema, field, " ".join(part.text for part in parts)), tuple(parts))


def options_of(schema: Schema, field: FieldDef, printed: DocumentText) -> Iterator[Option]:
    for line in printed.lines:
        yield from _typed(schema, field, line)
    if field.kind == "checkbox":
        for place, ticked in printed.checkboxes:
            yield Option(normalise(schema, field, "yes" if ticked else "no"), (), mark=place)
    elif is_free_text(field):
        yield from (worded(schema, field, parts) for parts in _runs(printed, max(field.lines, USUAL_LINES)))
    elif field.kind == "code" and not field.pattern:
        for line in printed.lines:
            for segment in line.segments:
                short = (part for part in (segment, *_tails(segment)) if part.text.count(" ") < 4)
                yield from (worded(schema, field, [part]) for part in short)


def parts_at(printed: DocumentText, places: Sequence[Place]) -> tuple[LinePart, ...]:
    """The whole words that these boxes cover, line by line."""
    parts = []
    for page in printed.pages:
        covered = {index for place in places if place.page == page.page for index in words_in(page, place.box)}
        for line in printed.lines if covered else ():
            if line.page is page and (inside := [span for index, span in printed.spans(line) if index in covered]):
                parts.append(LinePart(line, inside[0][0], inside[-1][1]))
    return tuple(parts)


def between(line: Line, before: str, after: str, count: int) -> Iterator[LinePart]:
    """What follows one word, or leads up to another, as a checked value once did."""
    words = list(_WORD.finditer(line.text))
    for at, word in enumerate(words):
        if word[0] == before and at + 1 < len(words):
            start = words[at + 1].start()
            yield LinePart(line, start, words[min(at + count, len(words) - 1)].end())
            ends = [
                each.end()
                for each, following in zip(words[at + 1 :], words[at + 2 :], strict=False)
                if following[0] == after
            ]
            yield LinePart(line, start, ends[0] if ends else line.segment_at(start).end)
        elif word[0] == after and at and not before:
            end = words[at - 1].end()
            yield LinePart(line, line.segment_at(end).start, end)


def _typed(schema: Schema, field: FieldDef, line: Line) -> Iterator[Option]:
    for part, value in LinePart(line, 0, len(line.text)).values(schema, field):
        yield Option(value, (part,))
    if field.kind == "money" and not field.pattern:
        for smudged, mark in ((_SMUDGED, "."), (_SMUDGED_THOUSANDS, "")):
            for match in smudged.finditer(line.text):
                value = normalise(schema, field, mark.join(regex.findall(r"\d+", match[0])), number=True)
                if value.fits:
                    yield Option(value, (LinePart(line, *match.span()),), "smudged mark")


def _runs(printed: DocumentText, longest: int) -> Iterator[tuple[LinePart, ...]]:
    """Lines and segments, alone and with those beneath, whole and with a caption or an aside cut off."""
    starts = sum(len(line.segments) + 1 for line in printed.lines)
    longest = max(2, min(longest, _MOST_RUNS // max(1, starts)))
    for line in printed.lines:
        chains = [[LinePart(each, 0, len(each.text)) for each in (line, *line.following(longest - 1))]]
        chains += [printed.downwards(segment, longest) for segment in line.segments]
        for number, chain in enumerate(chains):
            if number and chain == chains[0][: len(chain)]:
                continue
            for count in range(1, len(chain) + 1):
                first, last = chain[0], chain[count - 1]
                yield tuple(chain[:count])
                yield from ((tail, *chain[1:count]) for tail in _tails(first)[: 1 if count > 1 else 3])
                yield from ((*chain[: count - 1], head) for head in _heads(last)[: 1 if count > 2 else 3])


def _tails(part: LinePart) -> list[LinePart]:
    return [part._replace(start=part.start + lead.end()) for lead in _LEAD.finditer(part.text)]


def _heads(part: LinePart) -> list[LinePart]:
    cuts = [aside.start() for aside in _ASIDE.finditer(part.text) if aside.start() > 1]
    return [part._replace(end=part.start + cut) for cut in reversed(cuts)]

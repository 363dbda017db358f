"""Values that need no caption: a choice, an alias, a pattern, or the only thing of its kind at its position."""

from collections.abc import Iterator

import regex

from projects.suggest.rules import captions
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.captioned import lead_in, stray_words, tick_by
from projects.suggest.rules.lines import Line, LinePart
from schema.fields import FieldDef, Schema
from schema.normalise import find_spans, normalise

_AMOUNT = regex.compile(r"\d+[.,]\d\d(?!\d)|\d+[.,]\d{3}\b")
_TIME = regex.compile(r"(?<!\d)\d\d?:\d\d")


def uncaptioned(schema: Schema, field: FieldDef, lines: list[Line]) -> Iterator[Candidate]:
    for at, line in enumerate(lines):
        depth = at / len(lines)
        nearness = {"top": 1 - depth, "bottom": depth, None: 0.0}[field.position]
        if field.choices or field.aliases:
            yield from (each.plus(0.1 * nearness) for each in _named(schema, field, line))
        if field.pattern or (field.kind in ("date", "money", "number", "code") and not field.aliases):
            yield from (each.plus(0.1 * nearness) for each in _by_shape(schema, field, line))


def _named(schema: Schema, field: FieldDef, line: Line) -> Iterator[Candidate]:
    names = {normalise(schema, field, name).key for name in (*field.choices, *field.aliases)}
    spans = find_spans(schema, field, line.text)
    if field.kind == "code":  # a code may touch its amount, as in EUR9.00
        spans += find_spans(schema, field, regex.sub(r"\d", " ", line.text))
    found = {LinePart(line, span.start, span.end): span.value for span in spans if span.value.key in names}
    listed = len({value.key for value in found.values()}) > 1
    printed = _AMOUNT.findall(line.text)
    for part, value in found.items():
        ticked = tick_by(part)
        if ticked is False or captions.is_ruled_out(field, LinePart(line, line.segment_at(part.start).start, part.end)):
            continue
        score = 0.95 if ticked or field.kind == "text" else 0.4 if listed else 0.6
        if field.kind == "code" and part.text.isalpha() and not part.text.isupper() and not printed:
            score -= 0.2  # as likely an ordinary word
        if printed and field.kind != "text":
            score += 0.1 if regex.search("[1-9]", "".join(printed)) else -0.05
        yield Candidate(value, (part,), score - 0.02 * min(stray_words(line.text), 4), f'"{part.text}" is printed')


def _by_shape(schema: Schema, field: FieldDef, line: Line) -> Iterator[Candidate]:
    for part, value in LinePart(line, 0, len(line.text)).values(schema, field):
        lead = _caption_before(part)
        if captions.is_ruled_out(field, lead) or _is_claimed(schema, field, lead):
            continue
        if field.pattern:
            # Bare digits match many a pattern by chance, above all after some other caption.
            score = 0.4 if part.text.isdecimal() and stray_words(lead.text) else 0.65
        elif field.kind == "date":
            is_sole = sum(other.kind == "date" for other in schema.fields) == 1
            score = 0.58 if (field.position or (is_sole and not field.captions)) else 0.3
            score += 0.1 * bool(_TIME.search(line.text)) - 0.3 * part.text.replace(" ", "").isdecimal()
        else:
            score = 0.1
        yield Candidate(value, (part,), score, "it has the right shape")


def _caption_before(part: LinePart) -> LinePart:
    """The words before a value in its segment, or else the segment to its left, or else the one above."""
    lead, line = lead_in(part), part.line
    if captions.words_in(lead.text):
        return lead
    left = [segment for segment in line.segments if segment.end < part.start][-1:]
    if left and not any(map(str.isdecimal, left[0].text)):
        return left[0]
    above = line.neighbours[max(0, line.number - 1) : line.number]
    own = line.segment_at(part.start)
    over = (s for other in above for s in other.segments if not any(map(str.isdecimal, s.text)) and s.under() == own)
    return next(over, lead)


def _is_claimed(schema: Schema, field: FieldDef, lead: LinePart) -> bool:
    rivals = (other for other in schema.fields if other.name != field.name and other.kind == field.kind)
    return any(
        lead.start <= hit.part.start < lead.end
        for other in rivals
        for hit in captions.own_hits(schema, other, lead.line)
    )

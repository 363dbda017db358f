"""Values that need no caption: a choice, an alias, a pattern, or the only thing of its kind at its position."""

from collections.abc import Iterator

import regex

from projects.suggest.rules import captions, weights
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.captions import lead_in, stray_words
from projects.suggest.rules.ticks import is_ticked
from schema.fields import FieldDef, Schema
from schema.locales import language_data
from schema.normalise import Value, find_spans, normalise
from schema.page.captions import caption_words
from schema.page.lines import Line, LinePart, per_part
from schema.text import has_digit

_AMOUNT = regex.compile(r"\d+[.,]\d\d(?!\d)|\d+[.,]\d{3}\b")
_TIME = regex.compile(r"(?<!\d)\d\d?:\d\d")
_MOST_WORDS_COUNTED = 4


def uncaptioned(schema: Schema, field: FieldDef, lines: list[Line]) -> Iterator[Candidate]:
    has_names = field.choices or field.aliases
    has_shape = field.pattern or (field.base_kind in ("date", "money", "number", "code") and not field.aliases)
    rivals = _rivals(schema, field)
    for at, line in enumerate(lines):
        depth = at / len(lines)
        nearness = {"top": 1 - depth, "bottom": depth, None: 0.0}[field.position]
        found: list[Candidate] = []
        if has_names:
            found += by_name(schema, field, line)
        if has_shape:
            found += _by_shape(schema, field, line, rivals)
        for candidate in found:
            yield candidate.plus(weights.AT_ITS_POSITION * nearness)


def by_name(schema: Schema, field: FieldDef, line: Line) -> Iterator[Candidate]:
    """Yields the field's choices and aliases that the line prints, but for those with an empty box."""
    named = _names_on(schema, field, line)
    found = {part: value for part, value in named.items() if not is_catch_all(field, part) or is_ticked(part)}
    is_listed = len({value.key for value in found.values()}) > 1
    for part, value in found.items():
        ticked = is_ticked(part)
        with_lead = LinePart(line, line.segment_at(part.start).start, part.end)
        if ticked is False or captions.is_ruled_out(field, with_lead):
            continue
        if ticked or field.kind == "text":
            score = weights.SURE_NAME
        else:
            score = weights.LISTED_NAME if is_listed else weights.SOLE_NAME
        score += _weight_of_amounts(field, part)
        score += weights.PER_WORD_BESIDE_NAME * min(stray_words(line.text), _MOST_WORDS_COUNTED)
        yield Candidate(value, (part,), score)


def is_catch_all(field: FieldDef, part: LinePart) -> bool:
    """Returns whether it is a choice such as Other, which only a caption or a tick tells from the ordinary word."""
    return field.kind == "choice" and part.text.casefold() in language_data("values")["catch_alls"]


def _names_on(schema: Schema, field: FieldDef, line: Line) -> dict[LinePart, Value]:
    spans = find_spans(schema, field, line.text)
    if field.kind == "code":  # a code may touch its amount, as in EUR9.00
        spans += find_spans(schema, field, regex.sub(r"\d", " ", line.text))
    if not spans:
        return {}
    names = {normalise(schema, field, name).key for name in (*field.choices, *field.aliases)}
    return {LinePart(line, span.start, span.end): span.value for span in spans if span.value.key in names}


def _weight_of_amounts(field: FieldDef, name: LinePart) -> float:
    """Returns what the amounts on a name's line say for it. Without any, a code may be an ordinary word."""
    if field.kind == "text":
        return 0.0
    if printed := "".join(_AMOUNT.findall(name.line.text)):
        return weights.BESIDE_AMOUNT if regex.search("[1-9]", printed) else weights.BESIDE_ZERO
    if field.kind == "code" and name.text.isalpha() and not name.text.isupper():
        return weights.ORDINARY_WORD
    return 0.0


def _by_shape(schema: Schema, field: FieldDef, line: Line, rivals: list[FieldDef]) -> Iterator[Candidate]:
    """Yields the values of the field's shape whose caption marks neither a rival field nor anything else."""
    for part, value in line.whole.values(schema, field):
        lead = _caption_before(part)
        if captions.is_ruled_out(field, lead) or _is_claimed(schema, rivals, lead):
            continue
        if field.pattern or field.kind == "iban":
            # Bare digits match many a pattern by chance, above all after some other caption.
            by_chance = part.text.isdecimal() and stray_words(lead.text)
            score = weights.PATTERN_BY_CHANCE if by_chance else weights.PATTERN
        elif field.kind == "date":
            score = _date_score(schema, field, part)
        else:
            score = weights.ANY_SHAPE
        yield Candidate(value, (part,), score)


def _date_score(schema: Schema, field: FieldDef, part: LinePart) -> float:
    is_sole = sum(other.kind == "date" for other in schema.fields) == 1
    is_expected = field.position or (is_sole and not field.captions)
    evidence = 0.0
    if _TIME.search(part.line.text):
        evidence += weights.DATE_WITH_TIME
    elif _is_about_something_else(part):
        evidence += weights.DATE_OF_SOMETHING_ELSE
    if part.text.replace(" ", "").isdecimal():
        evidence += weights.DATE_OF_BARE_DIGITS
    return (weights.EXPECTED_DATE if is_expected else weights.ANY_DATE) + evidence


def _is_about_something_else(date: LinePart) -> bool:
    """Returns whether a date stands in a sentence, or before a charge as on a hotel's bill."""
    is_in_sentence = stray_words(date.line.segment_at(date.start).text) > _MOST_WORDS_COUNTED
    return is_in_sentence or bool(_AMOUNT.search(date.line.text[date.line.segment_at(date.end).end :]))


@per_part
def _caption_before(part: LinePart) -> LinePart:
    """Returns the words before a value in its segment, or else the segment to its left, or else the one above."""
    line = part.line
    lead = lead_in(part)
    if caption_words(lead.text):
        return lead
    left = [segment for segment in line.segments if segment.end < part.start]
    if left and not has_digit(left[-1].text):
        return left[-1]
    if line.number:
        own = line.segment_at(part.start)
        for segment in line.page_lines[line.number - 1].segments:
            if not has_digit(segment.text) and segment.under() == own:
                return segment
    return lead


def _rivals(schema: Schema, field: FieldDef) -> list[FieldDef]:
    return [other for other in schema.fields if other.name != field.name and other.kind == field.kind]


def _is_claimed(schema: Schema, rivals: list[FieldDef], lead: LinePart) -> bool:
    return lead.start < lead.end and any(captions.has_caption_in(schema, other, lead) for other in rivals)

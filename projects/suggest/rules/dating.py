"""Dates that their company explains: the two ends of a period, and a deadline in a sentence about paying."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from projects.suggest.rules import captions, weights
from projects.suggest.rules.addresses import above
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.captions import hits, lead_in, stray_words
from projects.suggest.rules.titles import dates_by_title
from schema.fields import FieldDef, Schema
from schema.locales import language_data
from schema.normalise import Value
from schema.page.lines import Line, LinePart
from schema.values.meanings import end_of_period, meaning_named, means

_WORDS = language_data("letters")
_PAYING = regex.compile(rf"(?i)(?<!\p{{L}})(?:{'|'.join(_WORDS['payment_stems'])})")
_EARLY = regex.compile(rf"(?i){'|'.join(_WORDS['early_payment'])}")
_END_OF_CLAUSE = regex.compile(r"[,;] |(?<=\p{L}{4}|\d{4})\. ")
_THROUGH = regex.compile(r"\s*(?:[-–—~]|\p{L}{1,7}\.?(?: zum)?:?)\s*")
_FEWEST_WORDS = 2
_MOST_GAP = 2.2
"""Between a caption and the period under it, in text heights."""

_Dated = tuple[LinePart, Value]


def weigh_dates(schema: Schema, field: FieldDef, found: list[Candidate], lines: list[Line]) -> list[Candidate]:
    """Returns the candidates for a date, with those that its meaning leads to."""
    if (end := end_of_period(field)) is not None:
        return _with_ends(schema, field, found, lines, end)
    if means(field, "date"):
        return [*found, *dates_by_title(schema, field, lines)]
    if means(field, "due_date"):
        weighed = [each.plus(weights.FOR_EARLY_PAYMENT) if _is_for_discount(each.parts[0]) else each for each in found]
        return weighed + _deadline(schema, field, lines)
    return found


def _with_ends(schema: Schema, field: FieldDef, found: list[Candidate], lines: list[Line], end: int) -> list[Candidate]:
    """Returns the candidates with each period's start (0) or end (1), and without its other date."""
    periods = [period for line in lines for period in _periods_on(schema, field, line)]
    other_ends = {period[1 - end][0] for period in periods}
    kept = [each for each in found if each.parts[0] not in other_ends]
    return kept + [_end_of(schema, field, period, end) for period in periods]


def _periods_on(schema: Schema, field: FieldDef, line: Line) -> Iterator[tuple[_Dated, _Dated]]:
    """Yields each two dates in order that only a dash or a word such as "to" parts."""
    for (first, start), (second, end) in pairwise(line.whole.values(schema, field)):
        if start.key <= end.key and _THROUGH.fullmatch(line.text[first.end : second.start]):
            yield (first, start), (second, end)


def _end_of(schema: Schema, field: FieldDef, period: tuple[_Dated, _Dated], end: int) -> Candidate:
    """Returns one end of a period, which scores by the caption before the period or over it."""
    first = period[0][0]
    score = weights.ANY_PERIOD
    for caption in filter(None, (_words_before(first), above(first, _MOST_GAP))):
        own = [hit for hit in captions.own_hits(schema, field, caption.line) if hit.part.overlaps(caption)]
        if likened := [hit for hit in own if not hit.exact]:
            score = max(score, weights.CAPTIONED + weights.LAST_CAPTION * min(hit.rank for hit in likened) / 2)
        elif any(hit.part.overlaps(caption) for hit in hits(caption.line, meaning_named("period").captions)):
            score = max(score, weights.NAMED_PERIOD)
    part, value = period[end]
    return Candidate(value, (part,), score)


def _words_before(part: LinePart) -> LinePart | None:
    lead = lead_in(part)
    earlier = [segment for segment in part.line.segments if segment.end < part.start]
    return lead if lead.text.strip() else next(reversed(earlier), None)


def _deadline(schema: Schema, field: FieldDef, lines: list[Line]) -> list[Candidate]:
    """Returns the last date that is spoken of with paying, if it is after the first date on the document."""
    dated = [each for line in lines for each in _single_dates(schema, field, line)]
    spoken_of = [(part, value) for part, value in dated if _is_about_paying(part) and not _is_for_discount(part)]
    if not spoken_of:
        return []
    part, value = max(spoken_of, key=lambda each: each[1].key)
    first = dated[0][1]
    return [Candidate(value, (part,), weights.DEADLINE)] if value.key > first.key else []


def _single_dates(schema: Schema, field: FieldDef, line: Line) -> list[_Dated]:
    in_periods = [each for period in _periods_on(schema, field, line) for each in period]
    return [each for each in line.whole.values(schema, field) if each not in in_periods]


def _is_about_paying(date: LinePart) -> bool:
    """Returns whether the date's segment speaks of paying or, if that says little, what is left of it or above."""
    line = date.line
    near = [line.segment_at(date.start), _words_before(date)]
    if line.number and stray_words(line.text[: date.start]) <= _FEWEST_WORDS:
        near.append(line.page_lines[line.number - 1].whole)
    return any(_PAYING.search(part.text) for part in near if part)


def _is_for_discount(date: LinePart) -> bool:
    segment = date.line.segment_at(date.start)
    before, after = date.line.text[segment.start : date.start], date.line.text[date.end : segment.end]
    clause = _END_OF_CLAUSE.split(before)[-1] + _END_OF_CLAUSE.split(date.text + after)[0]
    return bool(_EARLY.search(clause)) and "%" in clause

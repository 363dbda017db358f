"""A document's own number and date where its title gives them, as in "Rechnung Nr. 17 vom 5. März"."""

from collections.abc import Iterator

import regex

from projects.suggest.rules import captions, weights
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.captioned import shaped_by, with_second_caption
from projects.suggest.rules.captions import hits, lead_in, stray_words
from schema.fields import FieldDef, Schema
from schema.locales import language_data
from schema.page.lines import Line, LinePart
from schema.values.meanings import meaning_named

_WORDS = {name: tuple(words) for name, words in language_data("letters").items()}
_NEAR_TITLE = 6
"""In lines."""
_MOST_WORDS_BEFORE = 1
_COMPOUND_TITLE = regex.compile(rf"(?i)\b\p{{L}}+(?:{'|'.join(_WORDS['title_endings'])})\b")
_PLACE = regex.compile(r"(?:\p{L}+ à )?\p{Lu}[\p{L} ./-]+,\s*(?:\p{Ll}{2,3} )?")


def numbers_by_title(schema: Schema, field: FieldDef, lines: list[Line]) -> Iterator[Candidate]:
    """Yields what follows a mere "No." or "Réf." in the document's title, or close under it."""
    titled = [line for line in lines if _titles_on(line)]
    for line in dict.fromkeys(near for title in titled[:2] for near in (title, *title.following(_NEAR_TITLE))):
        for hit in hits(line, _WORDS["bare_numbers"]):
            if hit.exact and _stands_bare(hit.part):
                score = weights.NUMBER_BY_TITLE + weights.LAST_CAPTION * hit.rank / 2
                yield from (each.plus(score) for each in shaped_by(schema, field, with_second_caption(hit)))


def dates_by_title(schema: Schema, field: FieldDef, lines: list[Line]) -> Iterator[Candidate]:
    """Yields a date that a title leads up to, and one that follows a place as at the head of a letter."""
    for line in lines:
        for part, value in line.whole.values(schema, field)[:1]:
            before = LinePart(line, line.segment_at(part.start).start, part.start)
            if captions.is_ruled_out(field, before):
                continue
            if _joins_date(before) and any(title.end <= part.start for title in _titles_on(line)):
                yield Candidate(value, (part,), weights.DATE_IN_TITLE)
            elif _PLACE.fullmatch(before.text) and part.end == line.segment_at(part.start).end:
                yield Candidate(value, (part,), weights.DATE_AFTER_PLACE)


def _titles_on(line: Line) -> list[LinePart]:
    """Returns where the line calls the document an invoice, and doesn't just refer to one."""
    meaning = meaning_named("invoice_number")
    found = [hit.part for hit in hits(line, meaning.captions) if hit.exact]
    found += [LinePart(line, *word.span()) for word in _COMPOUND_TITLE.finditer(line.text)]
    others = [hit.part for hit in hits(line, meaning.not_captions)] if found else []
    leading = (part for part in found if stray_words(lead_in(part).text) <= _MOST_WORDS_BEFORE)
    return [part for part in leading if not any(map(part.overlaps, others))]


def _stands_bare(caption: LinePart) -> bool:
    """Returns whether no word but a title comes before a caption."""
    lead = lead_in(caption)
    start = max((title.end for title in _titles_on(caption.line) if title.overlaps(lead)), default=lead.start)
    return not stray_words(lead._replace(start=start).text)


def _joins_date(before: LinePart) -> bool:
    end = before.start + len(before.text.rstrip(" :"))
    return any(hit.part.end == end for hit in hits(before.line, _WORDS["before_date"]))

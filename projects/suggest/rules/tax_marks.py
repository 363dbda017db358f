"""Tax numbers and rates of tax, which documents often mark with no more than the tax's name."""

from collections.abc import Iterator

import regex
from stdnum import vatin

from projects.suggest.rules import weights
from projects.suggest.rules.amount_lines import has_word
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.captions import hits, lead_in
from schema.fields import FieldDef, Schema
from schema.normalise import normalise
from schema.page.lines import Line, LinePart
from schema.values.meanings import meaning_named, means

_WITH_COUNTRY = regex.compile(r"(?<![\p{L}\d])[A-Z]{2}(?=[ .-]?[A-Z]{0,2}[ .-]?\d)(?:[ .-]?([A-Z\d]+\b)){1,7}")
_AFTER_NAME = regex.compile(r"[\s:#.]*((?:[A-Z]{1,3}|\d{3}[ -]\d)?\d[\dA-Z-]{6,}|\d{3} \d{3,4} \d{2,3})(?![\w.,/])")
_FEWEST_DIGITS = 7


def tax_marks(schema: Schema, field: FieldDef, lines: list[Line]) -> Iterator[Candidate]:
    """Yields the candidates for a party's tax number or for a rate of tax, and none for any other field."""
    if means(field, "tax_id", "buyer_tax_id"):
        yield from _numbers_of_party(schema, field, lines)
    elif field.kind == "percent" and means(field, "tax_rate"):
        rates = (each for line in lines for each in line.whole.values(schema, field))
        for part, value in rates:
            if "%" in part.text and has_word(part.line, "tax"):
                yield Candidate(value, (part,), weights.BY_NAME_OF_TAX)


def _numbers_of_party(schema: Schema, field: FieldDef, lines: list[Line]) -> Iterator[Candidate]:
    wants_buyers = means(field, "buyer_tax_id")
    for line in lines:
        for part, score in _tax_numbers(line):
            value = normalise(schema, field, part.text)
            if value.fits and _is_buyers(part) == wants_buyers:
                yield Candidate(value, (part,), score)


def _tax_numbers(line: Line) -> Iterator[tuple[LinePart, float]]:
    """Yields, with its score, each VAT number whose check digits hold, and each long number after a tax's name."""
    if sum(map(str.isdecimal, line.text)) < _FEWEST_DIGITS:
        return
    for match in _WITH_COUNTRY.finditer(line.in_columns, overlapped=True):
        # It may be printed in groups, and be followed by another number.
        parts = (LinePart(line, match.start(), end) for end in reversed(match.ends(1)))
        if part := next(filter(_is_vat_number, parts), None):
            is_named = has_word(line, "tax_id") or has_word(line, "tax")
            yield part, weights.CHECKED_TAX_NUMBER if is_named else weights.PATTERN
    for hit in hits(line, meaning_named("tax").captions):
        if number := _AFTER_NAME.match(line.text, hit.part.end):
            yield LinePart(line, *number.span(1)), weights.BY_NAME_OF_TAX


def _is_vat_number(part: LinePart) -> bool:
    return sum(map(str.isdecimal, part.text)) >= _FEWEST_DIGITS and vatin.is_valid(part.text)


def _is_buyers(part: LinePart) -> bool:
    """Returns whether the words before a tax number, on its line, give it to the buyer."""
    earlier = [segment for segment in part.line.segments if segment.end < part.start]
    lead = lead_in(part)
    if earlier and not lead.text.strip():
        lead = earlier[-1]
    captions = meaning_named("buyer_tax_id").captions + meaning_named("buyer").captions
    return any(hit.part.overlaps(lead) for hit in hits(part.line, captions))

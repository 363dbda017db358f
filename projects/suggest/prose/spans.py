"""The stretches of running text that could be a field's value."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from projects.suggest.prose.names import has_legal_form, names_in
from projects.suggest.prose.text import Prose, Sentence
from schema.fields import FieldDef, Schema
from schema.normalise import AMOUNTS, Value, find_spans, normalise
from schema.normalise.spelt_out import YEAR_LIKE, spelt_out
from schema.normalise.units import is_currency

_CURRENCY_SIGN = regex.compile(r"\p{Sc}")
_MOST_PRINTINGS = 10
_CLAUSE_WORDS = range(6, 150)


class ProseSpan(NamedTuple):
    start: int
    end: int
    value: Value
    sort: str
    """What it looks like, such as a name or a duration."""
    has_other_form: bool = False
    """Another span has its value in digits."""


def spans_in(schema: Schema, field: FieldDef, prose: Prose, sentence: Sentence) -> Iterator[ProseSpan]:
    text, at = prose.text[sentence.start : sentence.end], sentence.start
    found = () if field.pattern else spelt_out(schema, field, text)
    in_digits = [ProseSpan(at + start, at + end, value, sort) for start, end, value, sort in found]
    yield from in_digits
    if field.kind == "text" and not field.pattern:
        yield from _texts(schema, field, prose, sentence, in_digits)
    for span in _shaped(schema, field, text, at):
        if not any(each.start < span.end <= each.end for each in in_digits):
            yield span


def printings_of(schema: Schema, field: FieldDef, prose: Prose, value: str) -> Iterator[ProseSpan]:
    """Yields the first few places where a text is printed, in any letter case."""
    words = r"\s".join(map(regex.escape, value.split()))
    for match in islice(regex.finditer(rf"(?i)(?<!\w){words}(?!\w)", prose.text), _MOST_PRINTINGS):
        yield _as_printed(schema, field, prose, *match.span(), "other")


def flanked_by(
    schema: Schema, field: FieldDef, prose: Prose, sentence: Sentence, flanks: tuple[str, str], count: int
) -> Iterator[ProseSpan]:
    """Yields what stands between two words, if it has about `count` words."""
    before, after = map(regex.escape, flanks)
    words = rf"\w(?:\S* ){{{count // 2},{2 * count}}}?\S*?"
    pattern = regex.compile(rf"(?<=(?<!\w){before} ?){words}(?= ?{after}(?!\w))")
    for match in pattern.finditer(prose.text, sentence.start, sentence.end):
        yield _as_printed(schema, field, prose, *match.span(), "other")


def _as_printed(schema: Schema, field: FieldDef, prose: Prose, start: int, end: int, sort: str) -> ProseSpan:
    return ProseSpan(start, end, normalise(schema, field, prose.text[start:end]), sort)


def _shaped(schema: Schema, field: FieldDef, text: str, at: int) -> Iterator[ProseSpan]:
    """Yields what has the shape of the field's values, in a sentence that starts at `at`."""
    if field.kind != "date" or YEAR_LIKE.search(text):
        for start, end, value in find_spans(schema, field, text):
            if field.kind == "checkbox" and text[start:end].isalpha():
                continue  # in a sentence, "no" answers no question
            sort = _amount_sort(text[max(0, start - 1) : end], value) if field.kind in AMOUNTS else field.kind
            yield ProseSpan(at + start, at + end, value, sort)


def _amount_sort(printed: str, value: Value) -> str:
    return "money" if is_currency(value.unit) or _CURRENCY_SIGN.search(printed) else "bare number"


def _texts(
    schema: Schema, field: FieldDef, prose: Prose, sentence: Sentence, in_digits: Sequence[ProseSpan]
) -> Iterator[ProseSpan]:
    """Yields the names, the quantities and dates as they are printed, and the sentence itself."""
    for start, end in names_in(prose, sentence):
        yield _as_printed(schema, field, prose, start, end, "firm" if has_legal_form(prose.text[start:end]) else "name")
    for span in in_digits:
        printed = _as_printed(schema, field, prose, span.start, span.end, span.sort)
        if printed.value.key != span.value.key:
            yield printed._replace(has_other_form=True)
    if prose.text.count(" ", sentence.start, sentence.end) in _CLAUSE_WORDS:
        yield _as_printed(schema, field, prose, sentence.start, sentence.end, "sentence")

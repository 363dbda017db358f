"""The stretches of running text that could be a field's value."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from projects.suggest.learning.options import is_free_text
from projects.suggest.learning.prose.names import has_legal_form, names_in
from projects.suggest.learning.prose.text import Prose, Sentence
from schema.fields import FieldDef, Schema
from schema.normalise import AMOUNTS, Value, find_spans, normalise
from schema.normalise.spelt_out import YEAR_LIKE, spelt_out
from schema.normalise.units import is_currency

_CURRENCY_SIGN = regex.compile(r"\p{Sc}")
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
    if is_free_text(field):
        yield from _texts(schema, field, prose, sentence, in_digits)
    if field.kind != "date" or YEAR_LIKE.search(text):
        for start, end, value in find_spans(schema, field, text):
            if not any(each.start < at + end <= each.end for each in in_digits):
                sort = _amount_sort(text[max(0, start - 1) : end], value) if field.kind in AMOUNTS else field.kind
                yield ProseSpan(at + start, at + end, value, sort)


def as_printed(schema: Schema, field: FieldDef, prose: Prose, start: int, end: int, sort: str) -> ProseSpan:
    return ProseSpan(start, end, normalise(schema, field, prose.text[start:end]), sort)


def _amount_sort(printed: str, value: Value) -> str:
    return "money" if is_currency(value.unit) or _CURRENCY_SIGN.search(printed) else "bare number"


def _texts(
    schema: Schema, field: FieldDef, prose: Prose, sentence: Sentence, in_digits: Sequence[ProseSpan]
) -> Iterator[ProseSpan]:
    """Yields the names, the quantities and dates as they are printed, and the sentence itself."""
    for start, end in names_in(prose, sentence):
        yield as_printed(schema, field, prose, start, end, "firm" if has_legal_form(prose.text[start:end]) else "name")
    for span in in_digits:
        printed = as_printed(schema, field, prose, span.start, span.end, span.sort)
        if printed.value.key != span.value.key:
            yield printed._replace(has_other_form=True)
    if prose.text.count(" ", sentence.start, sentence.end) in _CLAUSE_WORDS:
        yield as_printed(schema, field, prose, sentence.start, sentence.end, "sentence")

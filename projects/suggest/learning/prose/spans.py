"""The stretches of running text that could be a field's value."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from projects.suggest.learning.options import is_free_text
from projects.suggest.learning.prose.names import has_legal_form, names_in
from projects.suggest.learning.prose.quantities import quantities_in
from projects.suggest.learning.prose.text import Prose, Sentence
from schema.fields import FieldDef, Schema
from schema.normalise import Value, find_spans, normalise

_ANY_DATE = FieldDef(name="date", kind="date")
_DATE_LIKE = regex.compile(r"(?:19|20)\d\d|\d[./-]\d\d?[./-]\d")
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
    if is_free_text(field):
        yield from _texts(schema, field, prose, sentence)
    yield from _shaped(schema, field, prose, sentence)
    if field.kind == "number":
        for each in quantities_in(prose.text[sentence.start : sentence.end]):
            value = normalise(schema, field, each.number)
            yield ProseSpan(sentence.start + each.start, sentence.start + each.number_end, value, "counted")


def as_printed(schema: Schema, field: FieldDef, prose: Prose, start: int, end: int, sort: str) -> ProseSpan:
    return ProseSpan(start, end, normalise(schema, field, prose.text[start:end]), sort)


def _shaped(schema: Schema, field: FieldDef, prose: Prose, sentence: Sentence) -> Iterator[ProseSpan]:
    text = prose.text[sentence.start : sentence.end]
    if field.kind != "date" or _DATE_LIKE.search(text):  # looking for dates is slow
        for start, end, value in find_spans(schema, field, text):
            sort = "amount with a unit" if value.unit else field.kind
            yield ProseSpan(sentence.start + start, sentence.start + end, value, sort)


def _texts(schema: Schema, field: FieldDef, prose: Prose, sentence: Sentence) -> Iterator[ProseSpan]:
    """Yields the names, the quantities and the dates, and the sentence itself."""
    for start, end in names_in(prose, sentence):
        yield as_printed(schema, field, prose, start, end, "firm" if has_legal_form(prose.text[start:end]) else "name")
    for start, end, sort, in_digits in _rewritable(schema, prose, sentence):
        printed = as_printed(schema, field, prose, start, end, sort)
        rewritten = printed._replace(value=normalise(schema, field, in_digits))
        yield rewritten
        if printed.value.key != rewritten.value.key:
            yield printed._replace(has_other_form=True)
    if prose.text.count(" ", sentence.start, sentence.end) in _CLAUSE_WORDS:
        yield as_printed(schema, field, prose, sentence.start, sentence.end, "sentence")


def _rewritable(schema: Schema, prose: Prose, sentence: Sentence) -> Iterator[tuple[int, int, str, str]]:
    """Yields where each quantity and date starts and ends, its sort, and how it is written in digits."""
    for each in quantities_in(prose.text[sentence.start : sentence.end]):
        in_digits = each.number + ("" if each.unit == "%" else " ") + each.unit
        sort = "duration" if each.is_duration else "quantity"
        yield sentence.start + each.start, sentence.start + each.end, sort, in_digits
    for date in _shaped(schema, _ANY_DATE, prose, sentence):
        yield date.start, date.end, "date", date.value.text

"""The stretches of running text that could be a field's value."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from projects.suggest.learning.options import is_free_text
from projects.suggest.learning.prose.names import has_legal_form, names_in
from projects.suggest.learning.prose.quantities import quantities_in
from projects.suggest.learning.prose.text import Prose, Sentence
from projects.suggest.learning.prose.vocabulary import counting
from schema.fields import FieldDef, Schema
from schema.normalise import AMOUNTS, Value, find_spans, normalise
from schema.normalise.units import is_currency
from schema.text import fold

_ANY_DATE = FieldDef(name="date", kind="date")
_DATE_LIKE = regex.compile(r"(?:19|20)\d\d|\d[./-]\d\d?[./-]\d")
_CURRENCY_SIGN = regex.compile(r"\p{Sc}")
_NEXT_WORD = regex.compile(r" (\p{L}+)")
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
    for span in _shaped(schema, field, prose, sentence):
        yield _scaled(schema, field, prose, span) if field.kind in AMOUNTS else span
    if field.kind == "number":
        for each in quantities_in(prose.text[sentence.start : sentence.end]):
            if each.unit not in counting("thousands"):
                value = normalise(schema, field, each.number)
                yield ProseSpan(sentence.start + each.start, sentence.start + each.number_end, value, "quantity")


def as_printed(schema: Schema, field: FieldDef, prose: Prose, start: int, end: int, sort: str) -> ProseSpan:
    return ProseSpan(start, end, normalise(schema, field, prose.text[start:end]), sort)


def _shaped(schema: Schema, field: FieldDef, prose: Prose, sentence: Sentence) -> Iterator[ProseSpan]:
    text = prose.text[sentence.start : sentence.end]
    if field.kind != "date" or _DATE_LIKE.search(text):  # looking for dates is slow
        for start, end, value in find_spans(schema, field, text):
            yield ProseSpan(sentence.start + start, sentence.start + end, value, field.kind)


def _scaled(schema: Schema, field: FieldDef, prose: Prose, span: ProseSpan) -> ProseSpan:
    """Returns an amount with its sort, and multiplied if it is printed like $2.5 million."""
    signs = prose.text[max(0, span.start - 1) : span.end]
    is_money = is_currency(span.value.unit) or _CURRENCY_SIGN.search(signs)
    span = span._replace(sort="money" if is_money else "bare number")
    following = _NEXT_WORD.match(prose.text, span.end)
    if following and (power := counting("thousands").get(fold(following[1]))) and span.value.number:
        value = normalise(schema, field, f"{span.value.number * 1000**power:f}", number=True)
        return span._replace(end=following.end(), value=value)
    return span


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

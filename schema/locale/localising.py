"""One document's locale, and what follows from it for the schema and for labels that came without a page."""

from collections.abc import Sequence
from functools import cache
from typing import TypeVar

from schema.fields import FieldDef, Kind, Schema
from schema.labels import Label, Truth
from schema.locale.evidence import document_locale
from schema.locales import DateOrder, DecimalMark, Locale
from schema.normalise import AMOUNTS, Value, own_rules, read
from schema.page.flows import page_flow
from schema.values.compare import matches
from schema.values.conventions import only
from schema.values.readings import each_label
from schema.values.stored import value_of, with_reading
from schema.words import PageWords

T = TypeVar("T")

_ORDERS_OF_READINGS: tuple[DateOrder, DateOrder] = ("DMY", "MDY")
_MARKS_OF_READINGS: tuple[DecimalMark, DecimalMark] = (".", ",")
"""With `_ORDERS_OF_READINGS`, the conventions that give a value's first and second reading."""


def for_document(schema: Schema, pages: Sequence[PageWords], tag: str | None = None) -> Schema:
    """Returns the schema in the locale that a person set as `tag`, or else that the pages show."""
    return schema.in_locale(document_locale(pages, tag))


def shown_by_labels(schema: Schema, truth: Truth, pages: Sequence[PageWords]) -> Locale:
    """Returns what the labels tell of the print: if 05/12/2019 is labelled as 12 May, the month comes first."""

    @cache
    def two_way(kind: Kind) -> list[Value]:
        return [value for value in _printed(Schema(), kind, pages) if value.ambiguous]

    orders: set[DateOrder] = set()
    marks: set[DecimalMark] = set()
    for *_, field, label in each_label(schema, truth):
        true = value_of(field, label)
        if true.ambiguous:
            continue
        if field.kind == "date":
            in_digits = [value for value in two_way("date") if not any(map(str.isalpha, value.text))]
            orders |= _conventions_giving(true, in_digits, _ORDERS_OF_READINGS)
        elif field.kind in AMOUNTS:
            marks |= _conventions_giving(true, two_way(field.kind), _MARKS_OF_READINGS)
    return Locale(date_order=only(orders), decimal_mark=only(marks))


def _conventions_giving(true: Value, printed: list[Value], conventions: tuple[T, T]) -> set[T]:
    """Returns the conventions by which any of these two-way values is the true one."""
    giving = set()
    for value in printed:
        first, second = value.readings
        if matches(first, true):
            giving.add(conventions[0])
        elif matches(second, true):
            giving.add(conventions[1])
    return giving


def as_the_page_has_it(schema: Schema, field: FieldDef, label: Label, pages: Sequence[PageWords]) -> Label:
    """Returns the label with its text's other reading, if only that one is printed.

    The schema is in the document's locale.
    """
    own = value_of(field, label)
    readings = read(own_rules(field), label.printed or own.text).readings
    keys = {
        value.key for value in _printed(Schema().in_locale(schema.locale), field.kind, pages) if not value.ambiguous
    }
    printed = [reading for reading in readings if reading.key in keys]
    is_other = len(printed) == 1 and not own.ambiguous and printed[0].key != own.key
    return with_reading(label, printed[0]) if is_other else label


def _printed(schema: Schema, kind: Kind, pages: Sequence[PageWords]) -> list[Value]:
    field = FieldDef(name=kind, kind=kind)
    return [span.value for page in pages for span in page_flow(page).spans(schema, field)]

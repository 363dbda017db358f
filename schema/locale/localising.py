"""One document's locale, and what follows from it for the schema and for labels that came without a page."""

from collections.abc import Sequence

from schema.fields import FieldDef, Kind, Schema
from schema.labels import Label, Truth
from schema.locale.evidence import document_locale
from schema.locales import DateOrder, DecimalMark, Locale
from schema.normalise import BY_CONVENTION, Value, own_rules, read
from schema.page.flows import page_flow
from schema.values.compare import matches
from schema.values.conventions import only
from schema.values.readings import each_label
from schema.values.stored import value_of, with_reading
from schema.words import PageWords

FIRST_PAGES = 3
"""Only these tell a document's locale, so that it doesn't turn on which others happen to have been read."""


def for_document(schema: Schema, pages: Sequence[PageWords], tag: str | None = None) -> Schema:
    """The schema in the locale that a person set as `tag`, or else that the pages show."""
    return schema.in_locale(locale_of(pages, tag))


def locale_of(pages: Sequence[PageWords], tag: str | None = None) -> Locale:
    return document_locale([page for page in pages if page.page <= FIRST_PAGES], tag)


def shown_by_labels(schema: Schema, truth: Truth, pages: Sequence[PageWords]) -> Locale:
    """What the labels tell of the print: if 05/12/2019 is labelled as 12 May, the month comes first."""
    orders: set[DateOrder] = set()
    marks: set[DecimalMark] = set()
    two_way: dict[Kind, list[Value]] = {}
    for *_, field, label in each_label(schema, truth):
        true = value_of(field, label)
        if field.kind not in BY_CONVENTION or true.ambiguous:
            continue
        if field.kind not in two_way:
            two_way[field.kind] = [value for value in _printed(Schema(), field.kind, pages) if value.ambiguous]
        for value in two_way[field.kind]:
            by_first, by_second = (matches(reading, true) for reading in value.readings)
            if field.kind == "date" and (by_first or by_second) and not any(map(str.isalpha, value.text)):
                orders.add("DMY" if by_first else "MDY")
            elif field.kind != "date" and (by_first or by_second):
                marks.add("." if by_first else ",")
    return Locale(date_order=only(orders), decimal_mark=only(marks))


def as_the_page_has_it(schema: Schema, field: FieldDef, label: Label, pages: Sequence[PageWords]) -> Label:
    """The label with its text's other reading, if only that one is printed. The schema is in the document's locale."""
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

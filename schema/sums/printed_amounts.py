"""The amounts that a document prints, whether or not a field holds them."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from schema.fields import FieldDef, Schema, without_minus
from schema.locales import language_data
from schema.normalise import amounts, find_spans
from schema.page.captions import find_captions
from schema.page.layout import per_page, rows
from schema.words import PageWords


class ExtraAmount(NamedTuple):
    """An amount beside one of the captions that a sum names."""

    caption: str
    """As printed."""
    signed: Decimal
    line: tuple[int, int]
    """Its page and row."""
    listed_as: str
    """The entry of the sum's `extras` that it answers to."""


class PrintedAmounts:
    """A document's amounts. Its pages are fetched only when first asked about, since most sums hold without them."""

    def __init__(self, schema: Schema, pages: Iterable[PageWords] = ()) -> None:
        self._schema, self._unread = schema, pages
        self._searched: dict[tuple[str, str | None], tuple[set[Decimal], Iterator[PageWords]]] = {}
        """For each way of reading, the amounts found so far and the pages that are left."""

    @cached_property
    def _pages(self) -> list[PageWords]:
        return list(self._unread)

    def has(self, field: FieldDef, amount: Decimal) -> bool:
        """Returns whether the amount is printed anywhere, with either sign, as this field would be."""
        way = (field.kind, field.decimal_mark)
        if way not in self._searched:
            self._searched[way] = (set(), iter(self._pages))
        found, left = self._searched[way]
        while abs(amount) not in found and (page := next(left, None)) is not None:
            found.update(self._read(page, field).everywhere)
        return abs(amount) in found

    def extras(self, field: FieldDef, listed: Iterable[str]) -> list[ExtraAmount]:
        """Returns the amounts on the lines that have one of the listed captions, in printed order."""
        found = [extra for page in self._pages for entry in listed for extra in self._extras(page, field, entry)]
        return sorted(found, key=lambda extra: extra.line)

    def _extras(self, page: PageWords, field: FieldDef, entry: str) -> Iterator[ExtraAmount]:
        name, minus = without_minus(entry)
        captions = _captions_by_name(page)
        if name not in captions:
            captions[name] = dict(_captioned_rows(page, name))
        for row, caption in captions[name].items():
            for amount in self._read(page, field).by_row[row]:
                yield ExtraAmount(caption, -amount if minus else amount, (page.page, row), entry)

    def _read(self, page: PageWords, field: FieldDef) -> "_PageAmounts":
        mark = field.decimal_mark or self._schema.decimal_mark
        known = _amounts_by_conventions(page)
        conventions = (field.kind, mark, self._schema.locale)
        if conventions not in known:
            any_amount = FieldDef(name=field.name, kind=field.kind, decimal_mark=mark)
            by_row = [list(_amounts_in(self._schema, any_amount, row.text)) for row in rows(page)]
            known[conventions] = _PageAmounts(by_row, {amount for row in by_row for amount in row})
        return known[conventions]


class _PageAmounts(NamedTuple):
    by_row: list[list[Decimal]]
    everywhere: set[Decimal]


@per_page
def _amounts_by_conventions(page: PageWords) -> dict[object, _PageAmounts]:
    return {}


@per_page
def _captions_by_name(page: PageWords) -> dict[str, dict[int, str]]:
    return {}


def _captioned_rows(page: PageWords, name: str) -> Iterator[tuple[int, str]]:
    """Yields each row that has the caption, or one from the list of that name, and how the row prints it."""
    captions = language_data("extras").get(name.casefold(), [name])
    for number, row in enumerate(rows(page)):
        found = [row.text[match.start : match.end] for match in find_captions(row.text, captions)]
        if found and not find_captions(row.text, language_data("values")["only_mentioned"]):
            yield number, max(found, key=len)


def _amounts_in(schema: Schema, field: FieldDef, text: str) -> Iterator[Decimal]:
    """Yields a line's amounts without their signs, leaving out zeros and rates."""
    for span in find_spans(schema, field, text):
        is_rate = "%" in text[span.start : span.end] or text[span.end :].lstrip().startswith("%")
        if not is_rate and (amount := amounts.parse_json_number(span.value.key)):
            yield abs(amount)

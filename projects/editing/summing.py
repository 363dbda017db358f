"""Adding a further printed amount to a label, such as a second tax. The label is then their inferred sum."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Label, Place, first_printing
from schema.normalise import Value, amounts, units
from schema.page.at_place import touch
from schema.page.captions import find_captions
from schema.page.flows import page_flow, row_flow
from schema.page.layout import TextRow, rows
from schema.page.picking import found_in, words_in
from schema.values.meanings import meaning_named, means
from schema.values.stored import value_of
from schema.words import PageWords

Outcome = Literal["added", "added_equal", "printed_again", "taken_out", "two_ways", "other_unit"]
"""With the last two, the label is as it was."""

_NEIGHBOURING_ROWS = 2
_WORD_AFTER = re.compile(r"\s?([^\W\d]+)")


class Summed(NamedTuple):
    label: Label
    outcome: Outcome
    amounts: tuple[str, ...]
    """Those that were pointed at, as they are stored."""


class _Term(NamedTuple):
    value: Value
    printed: str
    places: tuple[Place, ...]

    @property
    def number(self) -> Decimal:
        return self.value.number or Decimal(0)


def is_sum(label: Label) -> bool:
    """Returns whether a person made it by picking amounts. Any other inferred value keeps to what was typed."""
    return label.state == "inferred" and label.origin == "picked"


def adds_up(field: FieldDef) -> bool:
    """Returns whether a document often prints this field on several lines."""
    return field.add_up or (field.kind == "money" and means(field, "tax"))


def summed(schema: Schema, field: FieldDef, old: Label, page: PageWords, indices: Sequence[int]) -> Summed | None:
    """Returns the label with the amounts on these words' lines, or None if the words are no further amount.

    Pointing at an amount that the label has already takes it out, or changes it between added and printed again.
    """
    own = value_of(field, old)
    if not (field.kind == "money" or field.add_up) or own.number is None or not old.places:
        return None
    parts = _amounts_at(schema, field, page, first_printing(old.places))
    if old.state == "inferred" and not is_sum(old) and not _is_their_sum(own.number, parts):
        return None
    if not (terms := list(_terms(schema, field, old, page, indices))):
        return None
    new = [term for term in terms if not touch(term.places, old.places)]
    pointed = tuple(term.value.text for term in new or terms)
    its_units = {own.unit, *(term.value.unit for term in (*parts, *new))}
    if not all(units.agree(term.value.unit, unit) for term in new or terms for unit in its_units):
        return Summed(old, "other_unit", pointed)
    if not new:
        return _toggled(field, old, terms[0], parts) if len(terms) == 1 else None
    if len(new) == 1 and new[0].value.key == own.key:
        return _with_equal(schema, field, old, page, new[0])
    if old.two_ways or any(term.value.ambiguous for term in new):
        return Summed(old, "two_ways", pointed)
    return Summed(_with_terms(field, old, new), "added", pointed)


def _is_their_sum(number: Decimal, parts: Sequence[_Term]) -> bool:
    return len(parts) > 1 and sum(part.number for part in parts) == number


def _amounts_on(schema: Schema, field: FieldDef, page: PageWords, row: TextRow) -> list[tuple[_Term, set[int]]]:
    """Returns a row's amounts, each with its words."""
    flow = row_flow(page, row.indices[:1])
    on_row = []
    for start, end, value in flow.spans(schema, field):
        if value.fits:
            found = found_in(flow, start, end, value)
            with_unit = value._replace(unit=value.unit or _unit_beside(field, flow.text, start, end))
            on_row.append((_Term(with_unit, found.printed, found.places), set(flow.indices_in(start, end))))
    return on_row


def _unit_beside(field: FieldDef, text: str, start: int, end: int) -> str:
    after = _WORD_AFTER.match(text, end)
    if field.kind != "money" and after and units.is_measure(after[1]):
        return after[1]
    return amounts.currency_beside(text, start, end)


def _rows_of(page: PageWords, indices: Sequence[int]) -> list[tuple[int, TextRow]]:
    wanted = set(indices)
    return [(number, row) for number, row in enumerate(rows(page)) if wanted.intersection(row.indices)]


def _words_at(page: PageWords, places: Sequence[Place]) -> list[int]:
    return [index for place in places if place.page == page.page for index in words_in(page, place.box)]


def _amounts_at(schema: Schema, field: FieldDef, page: PageWords, places: Sequence[Place]) -> list[_Term]:
    on_rows = (_amounts_on(schema, field, page, row) for _, row in _rows_of(page, _words_at(page, places)))
    return [term for on_row in on_rows for term, _ in on_row if touch(term.places, places)]


def _terms(schema: Schema, field: FieldDef, old: Label, page: PageWords, indices: Sequence[int]) -> Iterator[_Term]:
    """Yields an amount for each line: the one pointed at or, of several or none, the one in the label's column."""
    own = set(_words_at(page, old.places))
    column = old.places[0].box.turned(page.turn)
    for _, row in _rows_of(page, indices):
        chosen = set(indices).intersection(row.indices)
        if not chosen <= own and any(own.intersection(part) and chosen <= set(part) for part in row.segments):
            continue  # the rest of an amount that came in pieces, or its currency
        on_row = _amounts_on(schema, field, page, row)
        terms = [term for term, words in on_row if words & chosen]
        if not terms and adds_up(field) and own.isdisjoint(row.indices):
            terms = [term for term, _ in on_row]
        if terms:
            yield min(terms, key=lambda term: abs(_upright(term, page).right - column.right))


def _upright(term: _Term, page: PageWords) -> Box:
    return term.places[0].box.turned(page.turn)


def _with_terms(field: FieldDef, old: Label, terms: Sequence[_Term]) -> Label:
    """Returns the sum. Further printings of the old value are no part of it, so their boxes go."""
    total = sum((term.number for term in terms), value_of(field, old).number or Decimal(0))
    places = (*first_printing(old.places), *(place for term in terms for place in term.places))
    return _sum_label(field, total, places)


def _sum_label(field: FieldDef, total: Decimal, places: Sequence[Place]) -> Label:
    value = amounts.write(total, money=field.kind == "money")
    return Label(state="inferred", value=value, places=tuple(each.but(printing=0) for each in places), origin="picked")


def _with_equal(schema: Schema, field: FieldDef, old: Label, page: PageWords, term: _Term) -> Summed | None:
    if not adds_up(field) or old.two_ways:
        return None
    if not is_sum(old) and _is_another_line(schema, field, old, page, term):
        return Summed(_with_terms(field, old, [term]), "added_equal", (term.value.text,))
    return Summed(with_printing(old, term.places), "printed_again", (term.value.text,))


def with_printing(label: Label, places: tuple[Place, ...]) -> Label:
    printing = max((place.printing for place in label.places), default=-1) + 1
    return label.moved(label.places + tuple(place.but(printing=printing) for place in places))


def _is_another_line(schema: Schema, field: FieldDef, old: Label, page: PageWords, term: _Term) -> bool:
    """Returns whether an equal amount is a further tax, as SGST is beside CGST, and not the same one again.

    It is if the page's other amounts differ by both and not by one. Where they don't tell, the lines' wording does.
    """
    others = {span.value.number for span in page_flow(page).spans(schema, field)} - {term.number, Decimal(0)}
    once, twice = (any(net and net + times * term.number in others for net in others) for times in (1, 2))
    if once != twice:
        return twice
    lines = _rows_of(page, _words_at(page, (*first_printing(old.places), *term.places)))
    if len(lines) != 2:
        return False
    (first, upper), (second, lower) = lines
    has_total = find_captions(f"{upper.text} {lower.text}", meaning_named("total").captions)
    return second - first <= _NEIGHBOURING_ROWS and upper.text != lower.text and not has_total


def _toggled(field: FieldDef, old: Label, term: _Term, parts: Sequence[_Term]) -> Summed | None:
    pointed, first = (term.value.text,), first_printing(old.places)
    if not touch(term.places, first):
        may_add = adds_up(field) and not old.two_ways
        return Summed(_with_terms(field, old, [term]), "added_equal", pointed) if may_add else None
    rest = [place for place in first if not touch([place], term.places)]
    if old.state != "inferred" or not rest:
        return None
    left = (value_of(field, old).number or Decimal(0)) - term.number
    label = _sum_label(field, left, rest)
    if len(rest) == 1:
        printed = next((part.printed for part in parts if touch(part.places, rest)), None)
        label = label.but(state="found", printed=printed)
    if left == term.number:
        return Summed(with_printing(label, term.places), "printed_again", pointed)
    return Summed(label, "taken_out", pointed)

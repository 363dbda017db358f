"""Labels that can be read in two ways: which need a person's choice, and the order and words to offer them in."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain
from typing import Literal

from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Entry, Label, Truth
from schema.locales import Locale
from schema.normalise import BY_CONVENTION, Value, normalise, own_rules, read
from schema.per_row import per_row
from schema.text import unmistakable
from schema.values.stored import value_of

TwoWayKind = Literal["date", "amount"]
_Choice = tuple[str, TwoWayKind, Locale]
"""When it was made, for what, and the convention."""

_CONVENTIONS: dict[TwoWayKind, tuple[Locale, ...]] = {
    "date": (Locale(date_order="DMY"), Locale(date_order="MDY"), Locale(date_order="YMD")),
    "amount": (Locale(decimal_mark="."), Locale(decimal_mark=",")),
}


@dataclass(frozen=True)
class ReadingChoices:
    """The readings to choose from in one document. The schema is in its locale."""

    schema: Schema
    truth: Truth

    def to_choose(self, field: FieldDef, label: Label | None) -> tuple[Value, ...]:
        """Returns both readings, the likelier first, if the label may not be checked until a person has chosen one."""
        if label is None or field.kind not in BY_CONVENTION:
            return ()
        value = value_of(field, label)
        if value.ambiguous:
            return _first(value.readings, self._expected(field, label.value or "") or value.readings[0].key)
        return () if label.checked else self._unless_vouched_for(field, label, value)

    def _unless_vouched_for(self, field: FieldDef, label: Label, value: Value) -> tuple[Value, ...]:
        """Returns both readings of a label that has taken one, unless that is the expected one or was imported."""
        both = both_readings(field, label)
        if not both:
            return ()
        expected = self._expected(field, label.printed or "")
        is_vouched_for = expected == value.key if expected else label.origin == "imported"
        return () if is_vouched_for else _first(both, expected or value.key)

    def offered(self, field: FieldDef, label: Label | None) -> tuple[Value, ...]:
        """Returns the readings to choose from, or else a settled label's own reading and its other one."""
        if label is None:
            return ()
        return self.to_choose(field, label) or _first(both_readings(field, label), value_of(field, label).key)

    def _expected(self, field: FieldDef, text: str) -> str | None:
        """Returns the key of the reading that the last one chosen here points to, or else that the locale gives."""
        if (chosen := self.chosen.get(_two_way_kind(field))) and (key := _key_by(chosen, field, text)):
            return key
        value = normalise(self.schema, field, text)
        return None if value.ambiguous else value.key

    @cached_property
    def chosen(self) -> dict[TwoWayKind, Locale]:
        """For dates and for amounts, the convention that a person last chose without the locale, or against it."""
        choices = self._choices(self.truth.field_defs(self.schema), self.truth.fields)
        for table in self.schema.tables:
            choices += self._choices_in(table)
        return {kind: convention for _, kind, convention in sorted(choices, key=lambda choice: choice[0])}

    def _choices_in(self, table: TableDef) -> Iterable[_Choice]:
        rows = self.truth.rows(table.name)
        return chain(*per_row(rows, lambda row: self._choices(table.columns, row.cells), self.schema, table))

    def _choices(self, fields: Iterable[FieldDef], labels: Mapping[str, Label]) -> list[_Choice]:
        choices = []
        for field in fields:
            label = labels.get(field.name)
            if label and label.checked and (convention := self._convention(field, label)):
                choices.append((label.checks[-1].at, _two_way_kind(field), convention))
        return choices

    def _convention(self, field: FieldDef, label: Label) -> Locale | None:
        if not both_readings(field, label) or (value := value_of(field, label)).ambiguous:
            return None
        printed = label.printed or ""
        by_locale = normalise(self.schema, field, printed)
        if not by_locale.ambiguous and (by_locale.key == value.key or label.origin == "typed"):
            return None  # nothing was chosen, and how a person types says nothing against the page
        return next(
            (each for each in _CONVENTIONS[_two_way_kind(field)] if _key_by(each, field, printed) == value.key), None
        )


def both_readings(field: FieldDef, label: Label) -> tuple[Value, ...]:
    """Returns the two things that its text can be without a locale, unless its value is neither."""
    if field.kind not in BY_CONVENTION or label.value is None:
        return ()
    if (value := value_of(field, label)).ambiguous:
        return value.readings
    readings = read(own_rules(field), label.printed or "").readings
    return readings if value.key in (each.key for each in readings) else ()


def refuse_unchosen(schema: Schema, name: str, entry: Entry | None) -> None:
    """Refuses a label that reads two ways, for a check outside the Label tab, where none can be chosen."""
    for *_, field, label in each_label(schema, Truth().changed({name: entry})):
        if (value := value_of(field, label)).ambiguous:
            raise Refusal(f"{value.note} Open the document and choose a reading first.")


def in_words(value: Value) -> str:
    """Returns a reading, written so that nobody takes it for the other: 5 December 2019, or 1.459 (about 1)."""
    if value.readings:
        return " or ".join(map(in_words, value.readings))
    if (number := value.number) is not None:
        return f"{value.text} (about {round(number)})" if unmistakable(value.text) != value.text else value.text
    from babel.dates import format_date

    return format_date(date.fromisoformat(value.text), "d MMMM y", "en")


def each_label(schema: Schema, truth: Truth) -> Iterator[tuple[str, str, str, FieldDef, Label]]:
    """Yields every field's label and every cell, after its name, its row's id, its column and its field."""
    for field in truth.field_defs(schema):
        if label := truth.fields.get(field.name):
            yield field.name, "", "", field, label
    for table in schema.tables:
        for row in truth.rows(table.name):
            for column in table.columns:
                if cell := row.cells.get(column.name):
                    yield table.name, row.id, column.name, column, cell


def _two_way_kind(field: FieldDef) -> TwoWayKind:
    return "date" if field.kind == "date" else "amount"


def _key_by(convention: Locale, field: FieldDef, text: str) -> str | None:
    value = read(own_rules(field)._replace(order=convention.date_order, mark=convention.decimal_mark), text)
    return None if value.ambiguous else value.key


def _first(readings: tuple[Value, ...], key: str) -> tuple[Value, ...]:
    return tuple(sorted(readings, key=lambda each: each.key != key))

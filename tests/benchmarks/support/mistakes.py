"""The mistakes that people make in labels. Each gives new values by slot, or nothing where it can't be made."""

from datetime import date
from random import Random
from typing import NamedTuple

from projects.review.audit.evidence.clues import AuditedLabel
from schema.fields import Schema
from schema.normalise import normalise, own_rules, read
from schema.page.flows import page_flow
from schema.page.printings import printings_of
from schema.values.compare import may_match
from schema.values.meanings import means
from schema.words import PageWords

_CURRENCIES = ("USD", "EUR", "GBP", "CAD", "CHF", "SEK", "AUD")


class Victim(NamedTuple):
    """A label that has a value, and all that a mistake in it may draw on."""

    subject: AuditedLabel
    schema: Schema
    pages: list[PageWords]
    all_labels: list[AuditedLabel]
    chance: Random

    def with_any_of(self, texts):
        """Only a value that fits is taken, since an impossible date would be too easy to find."""
        field = self.subject.field
        values = [
            normalise(self.schema, field, text, number=True) if field.kind != "date" else read(own_rules(field), text)
            for text in texts
        ]
        others = [each for each in values if each.fits and not each.ambiguous and self.differs_from(each)]
        return {self.subject.slot: self.chance.choice(others).text} if others else {}

    def differs_from(self, value):
        return bool(value.text) and not may_match(value, self.subject.value)

    @property
    def day(self):
        value = self.subject.value
        is_whole = self.subject.field.kind == "date" and value.fits and not value.ambiguous and len(value.text) == 10
        return date.fromisoformat(value.text) if is_whole else None

    def typed_digits(self):
        """Returns the value, and where its digits are. Nobody types a date's century."""
        text = self.subject.label.value
        return text, [at for at in range(2 if self.day else 0, len(text)) if text[at].isdecimal()]


def changed_digit(victim):
    text, spots = victim.typed_digits()
    return victim.with_any_of(text[:at] + digit + text[at + 1 :] for at in spots for digit in "0123456789")


def transposed_digits(victim):
    text, spots = victim.typed_digits()
    return victim.with_any_of(text[:at] + text[at + 1] + text[at] + text[at + 2 :] for at in spots if at + 1 in spots)


def decimal_mark(victim):
    number = victim.subject.value.number if victim.subject.field.kind == "money" else None
    return victim.with_any_of(f"{number.scaleb(by):.2f}" for by in (2, 2, 1, -1)) if number else {}


def day_and_month(victim):
    day = victim.day
    return victim.with_any_of([f"{day.year}-{day.day:02}-{day.month:02}"]) if day and day.day <= 12 else {}


def wrong_year(victim):
    day = victim.day
    return victim.with_any_of(f"{day.year + by}-{day:%m-%d}" for by in (-1, 1)) if day else {}


def swapped_fields(victim):
    own = victim.subject
    beside = (
        each for each in victim.all_labels if (each.document_id, each.slot.row) == (own.document_id, own.slot.row)
    )
    others = [each for each in beside if each.field.kind == own.field.kind and victim.differs_from(each.value)]
    if not others:
        return {}
    other = victim.chance.choice(others)
    return {own.slot: other.label.value, other.slot: own.label.value}


def neighbour(victim):
    """Takes one of the two other amounts or dates that are printed nearest."""
    own = victim.subject
    found = own.field.kind in ("money", "date") and printings_of(victim.schema, own.field, victim.pages, own.label)
    if not found:
        return {}
    place = (own.label.places or found[0].places)[0]
    flow = page_flow(next(page for page in victim.pages if page.page == place.page))
    x, y = place.box.centre
    distances = []
    for start, end, value in flow.spans(victim.schema, own.field):
        if victim.differs_from(value) and not value.ambiguous and not flow.text[start:end].isdecimal():
            other_x, other_y = flow.places(start, end)[0].box.centre
            distances.append((abs(other_y - y) + 0.2 * abs(other_x - x), value.text))
    return victim.with_any_of(list(dict.fromkeys(text for _, text in sorted(distances)))[:2])


def wrong_currency(victim):
    return victim.with_any_of(_CURRENCIES) if means(victim.subject.field, "currency") else {}


def other_document(victim):
    own = victim.subject
    same_field = (each for each in victim.all_labels if each.column == own.column and not each.is_absent)
    return victim.with_any_of(each.label.value for each in same_field if each.document_id != own.document_id)


def wrong_absence(victim):
    """A cell that is left out has no label to rank."""
    return {} if victim.subject.slot.row else {victim.subject.slot: None}


MISTAKES = {
    "digit": changed_digit,
    "transposed": transposed_digits,
    "decimal mark": decimal_mark,
    "day and month": day_and_month,
    "swapped fields": swapped_fields,
    "neighbour": neighbour,
    "year": wrong_year,
    "currency": wrong_currency,
    "other document": other_document,
    "absent": wrong_absence,
}

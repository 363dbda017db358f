"""Dates whose print reads two ways, and which are labelled in the other order than like documents."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from projects.review.audit.evidence import weights
from projects.review.audit.evidence.clues import AuditedLabel, Clue, Clues, Rival, quoted
from schema.fields import Schema
from schema.labels import Slot
from schema.locale.evidence import locale_text
from schema.locale.guessing import likely_date_order
from schema.locales import DateOrder, Locale
from schema.normalise import normalise, own_rules, read
from schema.page.picking import Found
from schema.values.compare import matches
from schema.words import PageWords

_ORDERS: tuple[DateOrder, ...] = ("DMY", "MDY")
_DATES_TO_TRUST = 2
"""So many dates of like documents count as much as all else."""
_FAINTEST_PAGE, _SUREST_PAGE = 0.75, 0.95
"""A smaller chance says only that most countries put the day first."""


class DateReading(NamedTuple):
    """How a label reads the digits that are printed."""

    order: DateOrder
    printed: str
    other: Rival | None = None
    """The other reading, unless the document settles it."""
    chance: float = 0.5
    """That of the label's order, by the page's faint signs of its country."""


def date_reading(
    schema: Schema, pages: Sequence[PageWords], subject: AuditedLabel, printings: Sequence[Found]
) -> DateReading | None:
    """Returns the order by which the printings of a label's date give it, if only one does."""
    if subject.field.kind != "date" or subject.value.ambiguous or not printings:
        return None
    first, rules = printings[0], own_rules(subject.field)
    day_first, month_first = (read(rules._replace(order=order), first.printed) for order in _ORDERS)
    is_day_first = matches(day_first, subject.value)
    if is_day_first == matches(month_first, subject.value):
        return None
    order, other = (_ORDERS[0], month_first) if is_day_first else (_ORDERS[1], day_first)
    if not all(normalise(schema, subject.field, each.printed).ambiguous for each in printings):
        return DateReading(order, first.printed)
    return DateReading(order, first.printed, subject.rival(other, first.places), _chance_of(order, schema, pages))


def _chance_of(order: DateOrder, schema: Schema, pages: Sequence[PageWords]) -> float:
    likelier, chance = likely_date_order(locale_text(pages), schema.locale.country)
    chance = min(chance, _SUREST_PAGE) if chance >= _FAINTEST_PAGE else 0.5
    return chance if likelier == order else 1 - chance


class DateOrders:
    """How many dates are read in each order: of all documents, and of those in each locale."""

    def __init__(self) -> None:
        self._all: Counter[DateOrder] = Counter()
        self._in_locale: dict[object, Counter[DateOrder]] = defaultdict(Counter)

    def count(self, readings: Mapping[Slot, DateReading], locale: Locale) -> None:
        orders = [each.order for each in readings.values()]
        self._all.update(orders)
        self._in_locale[_likeness(locale)].update(orders)

    def clues(self, readings: Mapping[Slot, DateReading], locale: Locale) -> Clues:
        """Holds each two-way date against its page's country, all other dates, and those of documents in its locale."""
        for slot, reading in readings.items():
            if reading.other is None:
                continue
            alike, unlike = _others(self._all, reading.order)
            odds = reading.chance / (1 - reading.chance) * (alike + 1) / (unlike + 1)
            for counts in (self._in_locale[_likeness(locale)], Counter(each.order for each in readings.values())):
                alike, unlike = _others(counts, reading.order)
                chance = odds / (1 + odds)
                odds = (alike + _DATES_TO_TRUST * chance) / (unlike + _DATES_TO_TRUST * (1 - chance))
            if odds < 1:
                yield slot, Clue(min(-math.log(odds), weights.MOST_FOR_DATE_ORDER), _reason(reading), reading.other)


def _likeness(locale: Locale) -> object:
    return locale.tag, locale.currency


def _others(counts: Counter[DateOrder], own: DateOrder) -> tuple[int, int]:
    """Returns how many of a group's other dates are read in this order, and how many are not."""
    return counts[own] - 1, counts.total() - counts[own]


def _reason(reading: DateReading) -> str:
    first, second = ("day", "month") if reading.order == "DMY" else ("month", "day")
    why = "documents from its country put" if reading.chance < 0.5 else "other labels put"
    return f"The label takes {quoted(reading.printed)} with the {first} first, but {why} the {second} first."

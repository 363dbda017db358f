"""One document's labels as a person walks through them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from schema.fields import FieldDef, Schema
from schema.labels import Changes, Label, Truth


class Slot(NamedTuple):
    """Where a label goes."""

    name: str


@dataclass(frozen=True)
class Sheet:
    schema: Schema
    truth: Truth

    @cached_property
    def slots(self) -> list[Slot]:
        return [Slot(field.name) for field in self.schema.fields]

    def number(self, slot: Slot) -> int:
        """The same in every document."""
        return self.slots.index(slot) + 1

    def field(self, slot: Slot) -> FieldDef:
        field = self.schema.field(slot.name)
        assert field
        return field

    def label(self, slot: Slot) -> Label | None:
        return self.truth.fields.get(slot.name)

    def put(self, slot: Slot, label: Label | None) -> Changes:
        return {slot.name: label}

    def is_open(self, slot: Slot) -> bool:
        """Whether its value or its place still needs a person."""
        label = self.label(slot)
        return not (label and label.checked and (label.place_checked or not label.places))

    def after(self, slot: Slot | None) -> list[Slot]:
        """Every other slot, going round from this one."""
        start = self.slots.index(slot) if slot in self.slots else -1
        return self.slots[start + 1 :] + self.slots[: max(start, 0)]

    def next_open(self, slot: Slot | None) -> Slot | None:
        return next(filter(self.is_open, self.after(slot)), None)

    def all_checked_by(self, who: str) -> Changes:
        """Checks whatever has a label. The rest stays unlabelled."""
        labels = {slot.name: self.label(slot) for slot in filter(self.is_open, self.slots)}
        return {name: label.checked_by(who) for name, label in labels.items() if label}

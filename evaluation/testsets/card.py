"""The data card: what a set holds, and where its labels came from."""

from collections import Counter, defaultdict
from typing import NamedTuple

from evaluation.testsets.content import SetContent
from projects.system.progress import Monitor
from schema.fields import FieldDef, Schema
from schema.labels import Label, Slot, TableLabel, person
from schema.nesting.titles import title_of

_ORIGINS = {
    "typed": "typed by a person",
    "picked": "picked from the page by a person",
    "accepted": "accepted from a machine's suggestion",
    "imported": "imported",
    "generated": "generated",
}


class FieldRow(NamedTuple):
    name: str
    kind: str
    required: bool
    help: str
    states: Counter[str]


class DataCard(NamedTuple):
    counts: dict[str, int]
    types: list[tuple[str, int]]
    origins: list[tuple[str, int]]
    checkers: list[tuple[str, int]]
    fields: list[FieldRow]
    boxless: int
    """The printed values that have no place."""


def origin_text(label: Label | TableLabel) -> str:
    return _ORIGINS[label.origin] + (f" ({label.source})" if label.source else "")


def data_card(content: SetContent, monitor: Monitor) -> DataCard:
    tally = _Tally()
    for done, member in enumerate(content.members):
        monitor.report(done, len(content.members), "Counting the labels")
        for slot, label in member.truth.walk():
            tally.add(slot, label)
    types = Counter(each.document.type.replace("_", " ").replace("pdf", "PDF") for each in content.members)
    sizes = {"Documents": len(content.members), "Pages": sum(len(each.document.pages) for each in content.members)}
    return DataCard(
        counts=sizes | tally.counts(),
        types=types.most_common(),
        origins=tally.origins.most_common(),
        checkers=tally.checks.most_common(),
        fields=_field_rows(content.schema, tally.states),
        boxless=tally.boxless,
    )


class _Tally:
    """Counts the labels of fields and cells."""

    def __init__(self) -> None:
        self.origins = Counter[str]()
        self.checks = Counter[str]()
        """The values that each person checked, under the first spelling of their name."""
        self.states: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.cells = self.extra = self.placed = self.checked_twice = self.boxless = 0
        self._spellings: dict[str, str] = {}

    def add(self, slot: Slot, label: Label) -> None:
        names = [self._spellings.setdefault(person(check.by), check.by) for check in label.checks if check.value]
        people = dict.fromkeys(names)
        for name in people:
            self.checks[name] += 1
        self.checked_twice += len(people) > 1
        self.cells += bool(slot.column)
        self.extra += label.test is not None
        self.placed += label.place_checked
        self.origins[origin_text(label)] += 1
        self.states[slot.name, slot.column][label.state] += 1
        self.boxless += label.state == "found" and not label.places

    def counts(self) -> dict[str, int]:
        labels = self.origins.total()
        return {
            "Labels": labels,
            "of fields": labels - self.cells,
            "of cells in line items": self.cells,
            "of extra fields": self.extra,
            "absent": sum(each["absent"] for each in self.states.values()),
            "with a checked place": self.placed,
            "checked by two people or more": self.checked_twice,
        }


def _field_rows(schema: Schema, states: defaultdict[tuple[str, str], Counter[str]]) -> list[FieldRow]:
    """Returns a row for each field and column of the schema, with its labels counted by state."""
    rows = [_row(title_of(field.name), field, states[field.name, ""]) for field in schema.fields]
    for table in schema.tables:
        rows += [
            _row(f"{title_of(table.name)} › {title_of(each.name)}", each, states[table.name, each.name])
            for each in table.columns
        ]
    return rows


def _row(name: str, field: FieldDef, states: Counter[str]) -> FieldRow:
    return FieldRow(name, field.kind, field.required, field.help, states)

"""The data card: what a set holds, and where its labels came from."""

from collections import Counter, defaultdict
from typing import NamedTuple

from evaluation.testsets.content import SetContent
from schema.fields import FieldDef
from schema.labels import Label, TableLabel, checkers, person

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


def origin_text(label: Label | TableLabel) -> str:
    return _ORIGINS[label.origin] + (f" ({label.source})" if label.source else "")


def data_card(content: SetContent) -> DataCard:
    labels = list(content.labels())
    types = Counter(each.document.type.replace("_", " ").replace("pdf", "PDF") for each in content.members)
    return DataCard(
        counts=_sizes(content, len(labels)) | _kinds_of_label(labels),
        types=types.most_common(),
        origins=Counter(map(origin_text, labels)).most_common(),
        checkers=_checks_by_person(labels).most_common(),
        fields=_field_rows(content),
    )


def _sizes(content: SetContent, labels: int) -> dict[str, int]:
    of_fields = sum(len(each.truth.fields) for each in content.members)
    return {
        "Documents": len(content.members),
        "Pages": sum(len(each.document.pages) for each in content.members),
        "Tests": labels,
        "of fields": of_fields,
        "of table cells": labels - of_fields,
    }


def _kinds_of_label(labels: list[Label]) -> dict[str, int]:
    return {
        "added to one document": sum(label.test is not None for label in labels),
        "absent": sum(label.state == "absent" for label in labels),
        "with a checked place": sum(label.place_checked for label in labels),
        "checked by two people or more": sum(len(checkers(label.checks)) > 1 for label in labels),
    }


def _checks_by_person(labels: list[Label]) -> Counter[str]:
    """Counts the values that each person checked, under the first spelling of their name."""
    spellings: dict[str, str] = {}
    counts = Counter[str]()
    for label in labels:
        names = (spellings.setdefault(person(check.by), check.by) for check in label.checks if check.value)
        counts.update(list(dict.fromkeys(names)))
    return counts


def _field_rows(content: SetContent) -> list[FieldRow]:
    """Returns a row for each field and column of the schema, with its labels counted by state."""
    states: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for member in content.members:
        for slot, label in member.truth.walk():
            states[slot.name, slot.column][label.state] += 1
    rows = [_row(field.name, field, states[field.name, ""]) for field in content.schema.fields]
    for table in content.schema.tables:
        rows += [_row(f"{table.name}.{each.name}", each, states[table.name, each.name]) for each in table.columns]
    return rows


def _row(name: str, field: FieldDef, states: Counter[str]) -> FieldRow:
    return FieldRow(name, field.kind, field.required, field.help, states)

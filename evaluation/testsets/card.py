"""The data card: what a set holds, and where its labels came from."""

from collections import Counter
from typing import NamedTuple

from evaluation.testsets.content import SetContent
from schema.labels import Label, TableLabel, person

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
    members, schema = content.members, content.schema
    rows = {(field.name, ""): field for field in schema.fields}
    rows |= {(table.name, column.name): column for table in schema.tables for column in table.columns}
    states = {key: Counter[str]() for key in rows}
    for member in members:
        for name, label in member.truth.fields.items():
            states.get((name, ""), Counter())[label.state] += 1
        for name, table in member.truth.tables.items():
            for column, cell in (item for row in table.rows for item in row.cells.items()):
                states[name, column][cell.state] += 1
    labels = [label for member in members for label in member.labels()]
    spellings: dict[str, str] = {}
    checkers = Counter(
        name
        for label in labels
        for name in {spellings.setdefault(person(check.by), check.by) for check in label.checks if check.value}
    )
    of_fields = sum(len(each.truth.fields) for each in members)
    counts = {
        "Documents": len(members),
        "Pages": sum(len(each.document.pages) for each in members),
        "Tests": len(labels),
        "of fields": of_fields,
        "of table cells": len(labels) - of_fields,
        "added to one document": sum(label.test is not None for label in labels),
        "absent": sum(label.state == "absent" for label in labels),
        "with a checked place": sum(label.place_checked for label in labels),
        "checked by two people or more": sum(
            len({person(c.by) for c in each.checks if c.value}) > 1 for each in labels
        ),
    }
    return DataCard(
        counts,
        Counter(each.document.type.replace("_", " ").replace("pdf", "PDF") for each in members).most_common(),
        Counter(map(origin_text, labels)).most_common(),
        checkers.most_common(),
        [
            FieldRow(".".join(filter(None, key)), field.kind, field.required, field.help, states[key])
            for key, field in rows.items()
        ],
    )

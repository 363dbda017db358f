"""From one document's gold JSON to its labels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from projects.formats.gold.values import label_from
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Entry, Label, Row, TableLabel, Truth
from schema.nesting.flattening import Flat, FlatRow, WrongShape, as_object, flatten
from schema.nesting.tree import root_list, tree_of
from schema.values.class_labels import class_label
from schema.values.stored import value_of
from schema.wording import some

Omitted = Literal["absent", "unlabelled"]
Gold = dict[str, Any] | list[Any]
"""One document's JSON, from `answers_json.DECODER`."""


@dataclass
class GoldTruth:
    """One document's labels, unchecked, and what to say of them. Values are named by field, or as `table.column`."""

    truth: Truth = field(default_factory=Truth)
    unknown: list[str] = field(default_factory=list)
    """The paths of the members that the schema lacks, and that hold something."""
    wrong_shape: list[str] = field(default_factory=list)
    """These stay unlabelled."""
    misfits: list[str] = field(default_factory=list)
    two_ways: list[str] = field(default_factory=list)
    empty_items: list[str] = field(default_factory=list)


def gold_truth(
    schema: Schema, given: Gold, name: str = "", known_class: str | None = None, omitted: Omitted = "absent"
) -> GoldTruth:
    """Returns the labels in a document's gold. Refuses gold whose class can't be told, or that is another schema's."""
    class_name = class_of(schema, given, name, known_class)
    gold = _Reader(schema.of_class(class_name), omitted).read(given)
    if schema.class_field and class_name:
        gold.truth = gold.truth.changed({schema.class_field: class_label(class_name, "imported")})
    return gold


def class_of(schema: Schema, given: Gold, name: str, known_class: str | None) -> str | None:
    """Returns the class that the gold states, the known one, that of its name or folder, or else the one that fits."""
    class_field = schema.field(schema.class_field or "")
    if class_field is None:
        return None
    if stated := _stated_class(schema, class_field, given):
        return stated
    if known_class in schema.classes:
        return known_class
    fitting = _classes_named(schema, name)[-1:] or [
        each for each in schema.classes if _fits(schema.of_class(each), given)
    ]
    if len(fitting) == 1:
        return fitting[0]
    fit = f"its members fit {some(fitting, 4)}" if fitting else "no class has all its members"
    raise Refusal(
        f"Its class can't be told: {fit}. Set the document's class, or put the file in a folder of that name."
    )


def flattened(schema: Schema, given: Gold) -> Flat:
    """Returns the gold's values, by the schema of its class. Refuses gold that has none of the schema's members."""
    tree = tree_of(schema)
    if isinstance(given, list) and not root_list(tree):
        raise Refusal("It holds a list, and the schema says that a document is an object.")
    flat = flatten(tree, as_object(tree, given))
    if flat.unknown and not flat.fields and not flat.tables:
        raise Refusal(f"None of its members is in the schema. It has {some(list(flat.unknown), 5)}.")
    return flat


def _stated_class(schema: Schema, class_field: FieldDef, given: Gold) -> str | None:
    shared = tree_of(schema.of_class(None))
    stated = flatten(shared, given).fields.get(class_field.name) if isinstance(given, dict) else None
    name = label_from(schema, class_field, stated).value if isinstance(stated, str | bool) else None
    if name and name not in schema.classes and not class_field.form.hidden:
        raise Refusal(f"Its {class_field.name} is {name[:80]}, which is none of {some(schema.classes, 8)}.")
    return name if name in schema.classes else None


def _classes_named(schema: Schema, name: str) -> list[str]:
    by_name = {each.casefold(): each for each in schema.classes}
    return [by_name[part] for part in name.casefold().split("/") if part in by_name]


def _fits(schema: Schema, given: Gold) -> bool:
    try:
        return not flattened(schema, given).unknown
    except Refusal:
        return False


class _Reader:
    def __init__(self, schema: Schema, omitted: Omitted) -> None:
        self._schema = schema
        self._omitted = omitted
        self._gold = GoldTruth()

    def read(self, given: Gold) -> GoldTruth:
        flat = flattened(self._schema, given)
        self._gold.empty_items = list(_empty_items(given, ""))
        entries: dict[str, Entry | None] = dict(self._labels(self._schema.fields, flat.fields, ""))
        for table in self._schema.tables:
            if table.name in flat.tables or self._omitted == "absent":
                entries[table.name] = self._table(table, flat.tables.get(table.name))
        self._gold.truth = Truth().changed(entries | dict.fromkeys(_spoilt_outside_lists(flat)))
        self._gold.unknown = [path for path, value in flat.unknown.items() if value is not None]
        return self._gold

    def _labels(self, fields: Iterable[FieldDef], values: dict[str, Any], prefix: str) -> dict[str, Label]:
        """Returns the label of each field that doesn't stay unlabelled."""
        spoilt = _spoilt(values.values())
        labels = {}
        for each in fields:
            value = values.get(each.name)
            if isinstance(value, WrongShape):
                self._gold.wrong_shape.append(value.path)
            elif value and isinstance(value, list | dict):
                self._gold.wrong_shape.append(prefix + each.name)
            elif each.name not in spoilt and (each.name in values or prefix or self._omitted == "absent"):
                labels[each.name] = self._label(each, None if value in ([], {}) else value, prefix + each.name)
        return labels

    def _label(self, each: FieldDef, given: str | bool | None, title: str) -> Label:
        label = label_from(self._schema, each, given)
        if label.two_ways:
            self._gold.two_ways.append(f"{title} = {label.value}")
        elif label.value and not value_of(each, label).fits:
            self._gold.misfits.append(f"{title} = {label.value[:40]}")
        return label

    def _table(self, table: TableDef, rows: list[FlatRow] | None) -> TableLabel | None:
        """Returns nothing for a table that has no value but of the wrong shape."""
        label = TableLabel(
            rows=tuple(self._row(table, row) for row in rows or ()), origin="imported", null=rows is None
        )
        return None if label.rows and not any(row.cells for row in label.rows) else label

    def _row(self, table: TableDef, row: FlatRow) -> Row:
        labels = self._labels(table.columns, row.cells, f"{table.name}.")
        cells = {name: label for name, label in labels.items() if label.value or label.given}
        unlabelled = (column.name for column in table.columns if column.name not in labels)
        return Row(cells=cells, starts=tuple(row.starts), null_lists=tuple(row.null_lists)).with_unlabelled(unlabelled)


def _spoilt(values: Iterable[Any]) -> set[str]:
    """Returns the other names in each group that was given as something else. They aren't absent either."""
    return {name for value in values if isinstance(value, WrongShape) for name in value.others}


def _spoilt_outside_lists(flat: Flat) -> set[str]:
    """Returns what `_spoilt` does for the document's groups. One that holds only lists has its stand-in in a row."""
    cells = (cell for rows in flat.tables.values() for row in (rows or [])[:1] for cell in row.cells.values())
    outside = (cell for cell in cells if isinstance(cell, WrongShape) and "[]" not in cell.path)
    return _spoilt([*flat.fields.values(), *outside])


def _empty_items(given: Any, path: str) -> Iterator[str]:
    """Yields the path of each list's item that holds no value, and so makes no row."""
    if isinstance(given, dict):
        for key, member in given.items():
            yield from _empty_items(member, f"{path}.{key}" if path else key)
    elif isinstance(given, list):
        for item in given:
            yield from _empty_items(item, f"{path}[]") if _has_value(item) else [f"{path}[]"]


def _has_value(given: Any) -> bool:
    if isinstance(given, dict | list):
        return any(map(_has_value, given.values() if isinstance(given, dict) else given))
    return bool(given.strip()) if isinstance(given, str) else given is not None

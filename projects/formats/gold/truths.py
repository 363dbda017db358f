"""From one document's gold JSON to its labels."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from projects.formats.gold.values import label_from
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Entry, Label, Row, TableLabel, Truth
from schema.nesting.flattening import FlatRow, WrongShape, flatten
from schema.nesting.tree import tree_of
from schema.values.stored import value_of
from schema.wording import some

Omitted = Literal["absent", "unlabelled"]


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


def gold_truth(
    schema: Schema, given: dict[str, Any], name: str = "", known_class: str | None = None, omitted: Omitted = "absent"
) -> GoldTruth:
    """Returns the labels in an object from `answers_json.DECODER`. Refuses one whose class can't be told."""
    class_name = class_of(schema, given, name, known_class)
    gold = _Reader(schema.of_class(class_name), omitted).read(given)
    if schema.class_field and class_name:
        gold.truth = gold.truth.changed({schema.class_field: Label(value=class_name, origin="imported")})
    return gold


def class_of(schema: Schema, given: dict[str, Any], name: str, known_class: str | None) -> str | None:
    """Returns the class that the gold states, or else the known one, that of its name, or the only one that fits."""
    class_field = schema.field(schema.class_field or "")
    if class_field is None:
        return None
    stated = flatten(tree_of(schema.of_class(None)), given).fields.get(class_field.name)
    if isinstance(stated, str | bool) and (label := label_from(schema, class_field, stated)).value:
        if label.value in schema.classes:
            return label.value
        if not class_field.form.hidden:
            raise Refusal(f"its {class_field.name} is {label.value}, which is none of {some(schema.classes, 8)}")
    if known_class in schema.classes:
        return known_class
    named = [each for each in schema.classes if each.casefold() == name.casefold()]
    fitting = named or _fitting_classes(schema, given)
    if len(fitting) == 1:
        return fitting[0]
    fit = f"its members fit {some(fitting, 4)}" if fitting else "no class has all its members"
    raise Refusal(f"its class can't be told: {fit}. Set the document's class, or give it a \"{class_field.name}\"")


def _fitting_classes(schema: Schema, given: dict[str, Any]) -> list[str]:
    return [name for name in schema.classes if not flatten(tree_of(schema.of_class(name)), given).unknown]


class _Reader:
    def __init__(self, schema: Schema, omitted: Omitted) -> None:
        self._schema = schema
        self._omitted = omitted
        self._gold = GoldTruth()

    def read(self, given: dict[str, Any]) -> GoldTruth:
        flat = flatten(tree_of(self._schema), given)
        if flat.unknown and not flat.fields and not flat.tables:
            raise Refusal(f"none of its members is in the schema. It has {some(list(flat.unknown), 5)}")
        entries: dict[str, Entry | None] = dict(self._labels(self._schema.fields, flat.fields, ""))
        for table in self._schema.tables:
            if table.name in flat.tables or self._omitted == "absent":
                entries[table.name] = self._table(table, flat.tables.get(table.name))
        first_cells = (cell for rows in flat.tables.values() for row in (rows or [])[:1] for cell in row.cells.values())
        spoilt = _spoilt(flat.fields.values()) | _spoilt(cell for cell in first_cells if _is_outside_lists(cell))
        self._gold.truth = Truth().changed(entries | dict.fromkeys(spoilt))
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
            self._gold.two_ways.append(f"{title} ({label.value})")
        elif label.value and not value_of(each, label).fits:
            self._gold.misfits.append(f"{title} ({label.value[:40]})")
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


def _is_outside_lists(value: Any) -> bool:
    return isinstance(value, WrongShape) and "[]" not in value.path

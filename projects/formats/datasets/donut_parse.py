"""A document's labels as Donut's `gt_parse`, by the schema's names or by CORD's."""

import re
from typing import Any

from projects.formats.datasets import cord
from projects.formats.printed import plain_text, printed_text
from schema.fields import FieldDef, Schema
from schema.labels import Label, Row, Truth

Tree = dict[str, Any]
_CATEGORIES = {name: category for category, (name, _) in cord.FIELDS.items()}
_GROUPS = {name: group for group, name in cord.TABLES.items()}
_KEYS = {name: key for key, (name, _) in cord.COLUMNS.items()}


class Parser:
    def __init__(self, schema: Schema, *, printed: bool, as_cord: bool) -> None:
        self._schema, self._printed, self._as_cord = schema, printed, as_cord

    def text(self, field: FieldDef, label: Label) -> str | None:
        if label.value is None:
            return None
        is_printed = self._printed and field.kind not in ("checkbox", "choice")
        return printed_text(field, label) if is_printed else plain_text(field, label)

    def parse(self, truth: Truth) -> Tree:
        """An absent value has no key."""
        fields: Tree = {}
        for field in truth.field_defs(self._schema):
            category = _CATEGORIES.get(re.sub(r"_\d+$", "", field.name)) if self._as_cord else None
            group, _, key = (category or "").partition(".")
            if group in truth.entries.keys() - _CATEGORIES.keys():  # a field of the project has the group's name
                category = None
            for text in self._texts(field, truth.fields.get(field.name)):
                _add(fields.setdefault(group, {}) if category else fields, key if category else field.name, text)
        tables = {}
        for table in self._schema.tables:
            rows = truth.tables[table.name].rows if table.name in truth.tables else ()
            is_menu = self._as_cord and table.name in _GROUPS and _GROUPS[table.name] not in truth.entries
            items: list[Tree] = []
            for row in rows:
                if cells := self._cells(table.columns, row, _KEYS if is_menu else {}):
                    _add_row(items, cells, row.id if is_menu else "")
            if items:
                tables[_GROUPS[table.name] if is_menu else table.name] = items if items[1:] or not is_menu else items[0]
        return tables | fields if self._as_cord else fields | tables

    def _cells(self, columns: tuple[FieldDef, ...], row: Row, keys: dict[str, str]) -> list[tuple[str, str]]:
        return [
            (keys.get(column.name, column.name), text)
            for column in columns
            for text in self._texts(column, row.cells.get(column.name))
        ]

    def _texts(self, field: FieldDef, label: Label | None) -> list[str]:
        """CORD lists a value as often as it is printed."""
        if label is None or (text := self.text(field, label)) is None:
            return []
        is_counted = self._as_cord and label.place_checked
        return [text] * (len({place.printing for place in label.places}) if is_counted and label.places else 1)


def _add(tree: Tree, key: str, value: Any) -> None:
    """One stands alone, and several make a list."""
    if key not in tree:
        tree[key] = value
    else:
        tree[key] = [*(tree[key] if isinstance(tree[key], list) else [tree[key]]), value]


def _add_row(items: list[Tree], cells: list[tuple[str, str]], row_id: str) -> None:
    target: Tree = {}
    if items and row_id.startswith(cord.CONTINUED):
        last = items[-1].get("sub", items[-1])
        last = last[-1] if isinstance(last, list) else last
        target = last if isinstance(last, dict) else items[-1]
    elif items and row_id.startswith(cord.ADD_ON):
        _add(items[-1], "sub", target)
    else:
        items.append(target)
    for key, text in cells:
        _add(target, key, text)

"""A document's labels as Donut's `gt_parse`, by the schema's names or by CORD's."""

import re
from typing import Any

from projects.formats.datasets import cord
from projects.formats.printed import plain_text, printed_text
from schema.fields import FieldDef, Schema
from schema.labels import Label, Row, Truth, printings

Tree = dict[str, Any]
_CATEGORIES = {name: category for category, (name, _) in cord.FIELDS.items()}
_GROUPS = {name: group for group, name in cord.TABLES.items()}
_KEYS = {name: key for key, (name, _) in cord.COLUMNS.items()}


class ParseBuilder:
    def __init__(self, schema: Schema, *, printed: bool, as_cord: bool) -> None:
        self._schema = schema
        self._printed = printed
        self._as_cord = as_cord

    def parse(self, truth: Truth) -> Tree:
        """Returns the `gt_parse` of a document, in which an absent value has no key."""
        fields = self._fields(truth)
        tables = self._tables(truth)
        return tables | fields if self._as_cord else fields | tables

    def _fields(self, truth: Truth) -> Tree:
        fields: Tree = {}
        for field in truth.field_defs(self._schema):
            group, _, key = self._category(field, truth).partition(".")
            for text in self._texts(field, truth.fields.get(field.name)):
                if group:
                    _add(fields.setdefault(group, {}), key, text)
                else:
                    _add(fields, field.name, text)
        return fields

    def _category(self, field: FieldDef, truth: Truth) -> str:
        """Returns CORD's `group.key` for a field, or nothing if it keeps its own name."""
        if not self._as_cord:
            return ""
        category = _CATEGORIES.get(re.sub(r"_\d+$", "", field.name), "")
        group = category.partition(".")[0]
        is_a_fields_name = group in truth.entries and group not in _CATEGORIES
        return "" if is_a_fields_name else category

    def _tables(self, truth: Truth) -> Tree:
        tables: Tree = {}
        for table in self._schema.tables:
            rows = truth.rows(table.name)
            group = _GROUPS.get(table.name) if self._as_cord else None
            if group and group not in truth.entries:
                for item in self._items(table.columns, rows, is_menu=True):
                    _add(tables, group, item)
            elif items := self._items(table.columns, rows, is_menu=False):
                tables[table.name] = items
        return tables

    def _items(self, columns: tuple[FieldDef, ...], rows: tuple[Row, ...], *, is_menu: bool) -> list[Tree]:
        """Returns a table's items. In a menu, they have CORD's keys, and its add-ons inside them."""
        items: list[Tree] = []
        for row in rows:
            if cells := self._cells(columns, row, _KEYS if is_menu else {}):
                _add_row(items, cells, row.id if is_menu else "")
        return items

    def _cells(self, columns: tuple[FieldDef, ...], row: Row, keys: dict[str, str]) -> list[tuple[str, str]]:
        return [
            (keys.get(column.name, column.name), text)
            for column in columns
            for text in self._texts(column, row.cells.get(column.name))
        ]

    def _texts(self, field: FieldDef, label: Label | None) -> list[str]:
        """Returns a label's text once, or for CORD as often as it is printed."""
        if label is None or label.value is None:
            return []
        is_printed = self._printed and field.kind not in ("checkbox", "choice")
        text = printed_text(field, label) if is_printed else plain_text(field, label)
        if self._as_cord and label.place_checked and label.places:
            return [text for _ in printings(label.places)]
        return [text]


def _add(tree: Tree, key: str, value: Any) -> None:
    """Adds a value under a key. One stands alone, and several make a list."""
    if key not in tree:
        tree[key] = value
    elif isinstance(tree[key], list):
        tree[key].append(value)
    else:
        tree[key] = [tree[key], value]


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

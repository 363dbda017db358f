"""From a document's labels to JSON in the user's shape."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from schema.fields import FieldDef
from schema.labels import Label, Row, Truth
from schema.nesting.outline import OutlineItem, true_outline
from schema.nesting.tree import ListNode, Node, ObjectNode, definition_of

ValueWriter = Callable[[FieldDef, Label], Any]
"""Gives the JSON value of a label that isn't absent, or that came as an empty text."""
_ListWriter = Callable[[ListNode], list[Any] | None]


def nested(tree: ObjectNode, truth: Truth, write: ValueWriter) -> dict[str, Any]:
    """Returns the document's object. What has no value is null, or left out where the schema allows only that."""

    def table(node: ListNode) -> list[Any] | None:
        label = truth.tables.get(node.table.name)
        if label is None:
            return None
        return _items(node, true_outline(node.table, label.rows), label.rows, write) or _empty(label.null)

    return _members(tree, _value(tree, truth.fields, table, write))


def _items(node: ListNode, items: list[OutlineItem], rows: Sequence[Row], write: ValueWriter) -> list[Any]:
    return [_item(node, item, rows, write) for item in items]


def _item(node: ListNode, item: OutlineItem, rows: Sequence[Row], write: ValueWriter) -> Any:
    row = rows[item.row]

    def inner(each: ListNode) -> list[Any] | None:
        return _items(each, item.inner.get(each.name, []), rows, write) or _empty(each.name in row.null_lists)

    return _allowed(node.item, _value(node.item, row.cells, inner, write), may_be_nothing=False)


def _empty(came_as_null: bool) -> list[Any] | None:
    return None if came_as_null else []


def _value(node: Node, labels: Mapping[str, Label], write_list: _ListWriter, write: ValueWriter) -> Any:
    """Returns what the labels say, whatever the schema allows. An object that holds nothing is None."""
    if isinstance(node, ListNode):
        return write_list(node)
    if isinstance(node, ObjectNode):
        members = {key: _value(member, labels, write_list, write) for key, member in node.members.items()}
        return members if any(value is not None for value in members.values()) else None
    label = labels.get(node.name)
    return None if label is None or (label.value is None and label.given is None) else write(node, label)


def _allowed(node: Node, value: Any, *, may_be_nothing: bool) -> Any:
    """Returns the value, or an empty list or object where the schema needs one."""
    if value is None and may_be_nothing:
        return None
    if isinstance(node, ObjectNode):
        return _members(node, value)
    return [] if value is None and isinstance(node, ListNode) else value


def _members(node: ObjectNode, values: dict[str, Any] | None) -> dict[str, Any]:
    members = {}
    for key, member in node.members.items():
        part = definition_of(member)
        value = _allowed(member, values and values[key], may_be_nothing=part.form.nullable or not part.required)
        if not part.form.hidden and (value is not None or part.form.nullable or part.required):
            members[key] = value
    return members

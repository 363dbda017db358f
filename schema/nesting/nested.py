"""From a document's labels to JSON in the user's shape."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from schema.fields import FieldDef
from schema.labels import Label, Row, Truth
from schema.nesting.outline import OutlineItem, true_outline
from schema.nesting.tree import ListNode, Node, ObjectNode, definition_of

ValueWriter = Callable[[FieldDef, Label], Any]
"""Gives the JSON value of a label that isn't absent."""
_ListWriter = Callable[[ListNode], list[Any] | None]


def nested(tree: ObjectNode, truth: Truth, write: ValueWriter) -> dict[str, Any]:
    """Returns the document's object. What has no value is null, or left out where the schema allows only that."""

    def table(node: ListNode) -> list[Any] | None:
        label = truth.tables.get(node.table.name)
        if label is None:
            return None
        return _items(node, true_outline(node.table, label.rows), label.rows, write) or _empty(node, label.null)

    return _members(tree, truth.fields, table, write)


def _items(node: ListNode, items: list[OutlineItem], rows: Sequence[Row], write: ValueWriter) -> list[Any]:
    return [_item(node, item, rows, write) for item in items]


def _item(node: ListNode, item: OutlineItem, rows: Sequence[Row], write: ValueWriter) -> Any:
    row = rows[item.row]

    def inner(each: ListNode) -> list[Any] | None:
        return _items(each, item.inner.get(each.name, []), rows, write) or _empty(each, each.name in row.null_lists)

    return _value(node.item, row.cells, inner, write)


def _empty(node: ListNode, came_as_null: bool) -> list[Any] | None:
    must_be_a_list = node.definition.required and not node.definition.form.nullable
    return None if came_as_null and not must_be_a_list else []


def _value(node: Node, labels: Mapping[str, Label], write_list: _ListWriter, write: ValueWriter) -> Any:
    if isinstance(node, ListNode):
        return write_list(node)
    if isinstance(node, ObjectNode):
        return _members(node, labels, write_list, write)
    label = labels.get(node.name)
    return None if label is None or label.value is None else write(node, label)


def _members(
    node: ObjectNode, labels: Mapping[str, Label], write_list: _ListWriter, write: ValueWriter
) -> dict[str, Any]:
    members = {}
    for key, member in node.members.items():
        part = definition_of(member)
        value = _value(member, labels, write_list, write)
        may_be_nothing = part.form.nullable or not part.required
        if isinstance(value, dict) and may_be_nothing and all(each is None for each in value.values()):
            value = None
        if not part.form.hidden and (value is not None or part.form.nullable or part.required):
            members[key] = value
    return members

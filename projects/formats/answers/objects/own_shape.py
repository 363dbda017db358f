"""Truthdesk's own answers object, with `fields`, `tables`, `error` and `pages`."""

from typing import Any

from pydantic import ValidationError

from projects.formats.answers_json import answer_from, json_text, leaf_members, members_of, pages_from
from projects.formats.shaped_answers import ClassShape, ClassShapes, flat_reading, with_decimals
from schema.answers import Answer, Reading
from schema.errors import Refusal, explain
from schema.fields import FieldDef, TableDef
from schema.nesting.flattening import flatten, member_of
from schema.nesting.tree import ListNode, Node, ObjectNode


def is_own_shape(shapes: ClassShapes, labelled: str | None, record: Any) -> bool:
    """Returns whether it has an object `fields` or `tables` that is no group of the schema."""
    members = members_of(record) if isinstance(record, dict) else {}
    keys = [key for key in ("fields", "tables") if isinstance(members.get(key), dict)]
    if not keys:
        return False
    tree = shapes.chosen(labelled, record).tree
    return any(not isinstance(member_of(tree, key, {}), ObjectNode) for key in keys)


def own_reading(shapes: ClassShapes, labelled: str | None, record: Any) -> Reading:
    """Returns the reading in an answers object. What is nested under `fields` or `tables` is read by the schema."""
    if not isinstance(record, dict):
        raise Refusal('expected an object such as {"document": "D001", "fields": {"total": "9.00"}}')
    members = members_of(record)
    error = _error(members.get("error"))
    pages = pages_from(members)
    if members.get("fields") is None and members.get("tables") is None and not error and not pages:
        raise Refusal('the object has no "fields", "tables" or "error". Put the values inside "fields"')
    fields = {} if members.get("fields") is None else members["fields"]
    tables = members.get("tables") or {}
    if not isinstance(fields, dict):
        raise Refusal('"fields" must be an object of names and values')
    if not isinstance(tables, dict):
        raise Refusal('"tables" must be an object with a list of rows for each table')
    return _values(shapes.chosen(labelled, fields | tables), fields, tables).but(error=error, pages=pages)


def _error(given: Any) -> str | None:
    if not given:
        return None
    return str(given) if isinstance(given, str) else json_text(given)


def _values(shape: ClassShape, fields: dict[str, Any], tables: dict[str, Any]) -> Reading:
    answers: dict[str, Answer] = {}
    rows: dict[str, tuple[dict[str, Answer], ...]] = {}
    nested: dict[str, Any] = {}
    for key, given in fields.items():
        node = member_of(shape.tree, key, fields)
        if _is_leaf(node, given):
            answers[node.name if isinstance(node, FieldDef) else key] = _answer(key, given)
        else:
            nested[key] = given
    for key, given in tables.items():
        node = member_of(shape.tree, key, tables)
        if _is_flat_table(node, given):
            table = node.table if isinstance(node, ListNode) else None
            rows[table.name if table else key] = tuple(_cells(table, row) for row in given or [])
        else:
            nested[key] = given
    shaped = flat_reading(shape.schema, flatten(shape.tree, nested))
    return shaped.but(fields=shaped.fields | with_decimals(shape.schema.fields, answers), tables=shaped.tables | rows)


def _cells(table: TableDef | None, row: dict[str, Any]) -> dict[str, Answer]:
    return with_decimals(table.columns if table else (), {name: _answer(name, cell) for name, cell in row.items()})


def _is_leaf(node: Node | None, given: Any) -> bool:
    """Returns whether it is one value, bare or with its confidence, where the schema has no group or list."""
    if isinstance(node, ObjectNode | ListNode):
        return False
    members = leaf_members(given)
    return ("value" in members or "reason" in members) and not isinstance(members.get("value"), list | dict)


def _is_flat_table(node: Node | None, given: Any) -> bool:
    """Returns whether it is rows of cells by their columns' names, as Truthdesk writes a table."""
    rows = given or []
    return isinstance(rows, list) and all(isinstance(row, dict) and _is_flat_row(node, row) for row in rows)


def _is_flat_row(node: Node | None, row: dict[str, Any]) -> bool:
    return all(_is_leaf(_in_row(node, key), cell) for key, cell in row.items())


def _in_row(node: Node | None, key: str) -> Node | None:
    """Returns what a row's key means, if it is no column's name. In a list of plain values, that is the list itself."""
    if not isinstance(node, ListNode) or any(column.name == key for column in node.table.columns):
        return None
    return member_of(node.item, key, {}) if isinstance(node.item, ObjectNode) else node


def _answer(name: str, given: Any) -> Answer:
    try:
        return answer_from(given)
    except ValidationError as error:
        raise Refusal(f"{name}: {explain(error)}") from None
    except Refusal as error:
        raise Refusal(f"{name}: {error}") from None

"""From one document's JSON, in the user's shape, to values by field and rows by table."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from schema.fields import FieldDef
from schema.nesting.tree import ListNode, Node, ObjectNode, definition_of, root_list, values_in


class WrongShape(NamedTuple):
    """What was given where an object or a list belongs. It stands in for the first value in there."""

    given: Any
    path: str
    others: tuple[str, ...] = ()
    """The names of the other fields and tables in that object, which are given as None."""


@dataclass
class FlatRow:
    cells: dict[str, Any] = field(default_factory=dict)
    starts: list[str] = field(default_factory=list)
    null_lists: list[str] = field(default_factory=list)
    """These two are as in `Row`."""


@dataclass
class Flat:
    """A value is just as it was given, be that a list or an object. What was not given isn't here."""

    fields: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, list[FlatRow] | None] = field(default_factory=dict)
    """None for a list that is null."""
    unknown: dict[str, Any] = field(default_factory=dict)
    """The members that the schema lacks, by paths such as `items[].colour`."""


def flatten(tree: ObjectNode, given: dict[str, Any]) -> Flat:
    """Returns the document's values. Keys may have another letter case, and a dotted key may stand for its group."""
    flat = Flat()
    for node, value, path in _found(tree, given, "", flat.unknown):
        if isinstance(node, FieldDef):
            flat.fields[node.name] = value
        else:
            flat.tables[node.table.name] = None if value is None else _rows(node, value, path, flat.unknown)
    return flat


def as_object(tree: ObjectNode, given: Any) -> Any:
    """Returns a document that is a list as the object that `flatten` takes, if the schema says that it is one."""
    whole = root_list(tree) if isinstance(given, list) else None
    return {key: given for key, member in tree.members.items() if member is whole} if whole else given


class _Found(NamedTuple):
    node: FieldDef | ListNode
    value: Any
    path: str


def _found(node: Node, given: Any, path: str, unknown: dict[str, Any]) -> list[_Found]:
    """Returns what was given for each field and list of an object and its groups."""
    given = _unwrapped(node, given)
    if not isinstance(node, ObjectNode):
        return [_Found(node, given, path)]
    if not isinstance(given, dict):
        first, *others = values_in(node)
        names = tuple(definition_of(other).name for other in others)
        stand_in = None if _is_nothing(given) else WrongShape(given, path, names)
        return [_Found(first, stand_in, path), *(_Found(other, None, path) for other in others)]
    found = []
    for written, value in given.items():
        own_path = f"{path}.{written}" if path else written
        if member := member_of(node, written, given):
            found += _found(member, value, own_path, unknown)
        else:
            unknown.setdefault(own_path, value)
    return found


def _unwrapped(node: Node, given: Any) -> Any:
    """Returns the list or the object in `{"value": ..., "confidence": ...}`, where the schema has a list or a group."""
    if isinstance(node, FieldDef) or not isinstance(given, dict):
        return given
    key = "_value" if "_value" in given else "value"
    if key not in given or not isinstance(given[key], list | dict | None):
        return given
    is_its_own = isinstance(node, ObjectNode) and any(member_of(node, each, given) for each in given)
    return given if is_its_own else given[key]


def member_of(node: ObjectNode, written: str, given: dict[str, Any]) -> Node | None:
    """Returns the member that a key means. One that is also given under its very key isn't meant."""
    if written in node.members:
        return node.members[written]
    folded = written.strip().casefold()
    for key, member in node.members.items():
        if key.casefold() == folded and key not in given:
            return member
    first, _, rest = written.partition(".")
    group = member_of(node, first, {}) if rest else None
    if not isinstance(group, ObjectNode):
        return None
    nested = given.get(first)
    nested = nested if isinstance(nested, dict) else {}
    return None if rest in nested else member_of(group, rest, nested)


def _is_nothing(given: Any) -> bool:
    return given is None or given in ("", [], {})


def _rows(node: ListNode, given: Any, path: str, unknown: dict[str, Any]) -> list[FlatRow]:
    if isinstance(given, list):
        return [row for item in given for row in _item_rows(node, item, f"{path}[]", unknown)]
    if _is_nothing(given):
        return []
    stand_in = given if isinstance(given, WrongShape) else WrongShape(given, path)
    first = next(values_in(node.item))
    if isinstance(first, FieldDef):
        return [FlatRow({first.name: stand_in})]
    return _rows(first, stand_in, path, unknown)


def _item_rows(node: ListNode, given: Any, path: str, unknown: dict[str, Any]) -> list[FlatRow]:
    """Returns an item's own row, and after it those of its inner lists. An item with no value at all has none."""
    found = _found(node.item, given, path, unknown)
    own = FlatRow({each.node.name: each.value for each in found if isinstance(each.node, FieldDef)})
    lists = [(each.node, each) for each in found if isinstance(each.node, ListNode) and each.value is not None]
    given_lists = {inner.name for inner, _ in lists}
    own.null_lists = [inner.name for inner in node.table.lists_within(node.name) if inner.name not in given_lists]
    below = []
    for inner, each in lists:
        rows = _rows(inner, each.value, each.path, unknown)
        if rows and isinstance(inner.item, FieldDef):  # as it is printed, beside the item's other values
            own.cells |= rows.pop(0).cells
        below += rows
    return _started(node, own, below)


def _started(node: ListNode, own: FlatRow, below: list[FlatRow]) -> list[FlatRow]:
    """Returns the item's rows. One with no value of its own is started by the first row that holds something."""
    filled = {name for name, value in own.cells.items() if not _is_blank(value)}
    if any(column.name in filled for column in node.table.columns_within(node.name)):
        return [own, *below]
    rows = [own, *below] if filled else below
    if rows:
        rows[0].starts.insert(0, node.name)
    if rows and not filled:
        rows[0].null_lists += own.null_lists
    return rows


def _is_blank(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else _is_nothing(value)

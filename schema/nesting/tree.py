"""A schema as the tree of objects, lists and values that its JSON has."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from schema.fields import FieldDef, Schema, TableDef
from schema.members import GroupDef, ListDef

_DOT_BETWEEN_KEYS = re.compile(r"(?<=[^\s.])\.(?=[^\s.])")


@dataclass
class ObjectNode:
    group: GroupDef
    members: dict[str, "Node"] = field(default_factory=dict)


@dataclass
class ListNode:
    table: TableDef
    name: str
    """Of the inner list. Empty for the table itself."""
    item: "Node"

    @property
    def definition(self) -> ListDef | TableDef:
        return self.table.list_named(self.name)


Node = FieldDef | ObjectNode | ListNode
Part = FieldDef | TableDef | ListDef | GroupDef


def tree_of(schema: Schema) -> ObjectNode:
    """Returns the document's object. With classes, give it `schema.of_class(...)`."""
    return _object([*schema.fields, *(_list(table, "") for table in schema.tables)], schema.groups, "")


def root_list(tree: ObjectNode) -> ListNode | None:
    """Returns the table that is the whole document, if its JSON is a list. Beside other members it is none."""
    shown = [member for member in tree.members.values() if not definition_of(member).form.hidden]
    only = shown[0] if len(shown) == 1 else None
    return only if isinstance(only, ListNode) and only.table.form.root else None


def definition_of(node: Node) -> Part:
    if isinstance(node, ObjectNode):
        return node.group
    return node.definition if isinstance(node, ListNode) else node


def keys_of(part: Part) -> tuple[str, ...]:
    """Returns the keys that lead to it from the document, or from the item of the list that it is within."""
    if part.form.path or not part.name:
        return part.form.path
    within = "" if isinstance(part, TableDef) else part.within
    name = part.name.removeprefix(f"{within}.") if within else part.name
    return name_keys(name)


def name_keys(name: str) -> tuple[str, ...]:
    """Returns a name's parts between dots. A dot at its end or beside a space, as in `Amt. due`, parts nothing."""
    return tuple(_DOT_BETWEEN_KEYS.split(name))


def values_in(node: Node) -> Iterator[FieldDef | ListNode]:
    """Yields the fields and lists of an object and of its groups, or else the node itself."""
    if isinstance(node, ObjectNode):
        for member in node.members.values():
            yield from values_in(member)
    else:
        yield node


def _list(table: TableDef, name: str) -> ListNode:
    inner = [_list(table, each.name) for each in table.lists_within(name)]
    members: list[FieldDef | ListNode] = [*table.columns_within(name), *inner]
    item = members[0] if table.list_named(name).plain else _object(members, table.groups, name)
    return ListNode(table, name, item)


def _object(members: list[FieldDef | ListNode], groups: Iterable[GroupDef], within: str) -> ObjectNode:
    described = {keys_of(group): group for group in groups if group.within == within}

    def group_at(keys: tuple[str, ...]) -> ObjectNode:
        return ObjectNode(described.get(keys) or GroupDef(name=".".join(keys), within=within))

    root = group_at(())
    for member, keys in zip(members, _free_keys(members), strict=True):
        node = root
        for depth, key in enumerate(keys[:-1], 1):
            inner = node.members.get(key)
            if not isinstance(inner, ObjectNode):
                inner = node.members[key] = group_at(keys[:depth])
            node = inner
        node.members[keys[-1]] = member
    return root


def _free_keys(members: list[FieldDef | ListNode]) -> list[tuple[str, ...]]:
    """Returns each member's keys. One whose way is barred, as `tax.rate` is by a field `tax`, has its whole name."""
    parts = [definition_of(member) for member in members]
    wanted = [keys_of(part) for part in parts]
    values = set(wanted)
    taken: set[tuple[str, ...]] = set()
    free = []
    for part, keys in zip(parts, wanted, strict=True):
        is_barred = keys in taken or any(keys[:depth] in values for depth in range(1, len(keys)))
        taken.add(keys)
        free.append((part.name,) if is_barred else keys)
    return free

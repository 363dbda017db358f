"""Adding to a schema the members that only the gold has."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from projects.formats.gold.truths import Gold
from projects.formats.storing.schema_merge import SchemaMerge, Shared
from projects.names.fields import Names
from schema.errors import Refusal
from schema.fields import Schema
from schema.json_schema.inferring import inferred
from schema.nesting.flattening import as_object, flatten, member_of
from schema.nesting.tree import ListNode, Node, ObjectNode, keys_of, tree_of


def grown(schema: Schema, by_class: Mapping[str | None, Iterable[Gold]]) -> tuple[Schema, list[str]]:
    """Returns the schema with room for each class's gold, and the paths of the members that it gained.

    What an object forbids, or what can't be fitted in, stays unknown.
    """
    added: list[str] = []
    for class_name, objects in by_class.items():
        tree = tree_of(schema.of_class(class_name))
        if parts := [part for given in objects if (part := _unknown_part(tree, as_object(tree, given)))]:
            with suppress(Refusal):
                schema = SchemaMerge(schema, _for_class(inferred(parts), schema, class_name)).schema
            after = tree_of(schema.of_class(class_name))
            for part in parts:
                still_unknown = flatten(after, part).unknown
                added += [path for path in flatten(tree, part).unknown if path not in still_unknown]
    return schema, list(dict.fromkeys(added))


def _unknown_part(node: Node, given: Any) -> Any:
    """Returns the value with only the members that the schema lacks and allows, or None if it has none."""
    if isinstance(node, ListNode) and isinstance(given, list):
        return [part for item in given if (part := _unknown_part(node.item, item))] or None
    return _unknown_members(node, given) if isinstance(node, ObjectNode) and isinstance(given, dict) else None


def _unknown_members(node: ObjectNode, given: dict[str, Any]) -> dict[str, Any] | None:
    parts = {}
    for key, value in given.items():
        if member := member_of(node, key, given):
            parts[key] = _unknown_part(member, value)
        elif _allows_others(node):
            parts[key] = value
    return {key: part for key, part in parts.items() if part is not None} or None


def _allows_others(node: ObjectNode) -> bool:
    keywords = json.loads(node.group.form.keywords or "{}")
    return all(keywords.get(key) is not False for key in ("additionalProperties", "unevaluatedProperties"))


def _for_class(new: Schema, schema: Schema, class_name: str | None) -> Schema:
    """Returns the new members under the names that they are to have, in this class alone."""
    own = schema.of_class(class_name)
    tables = {keys_of(table): table.name for table in own.tables}
    classes = (class_name,) if class_name else ()
    taken = Names(schema.names)

    def named(part: Shared) -> Shared:
        name = f"{part.name} ({class_name or 'gold'})" if taken.find(part.name) else part.name
        name = tables.get(keys_of(part), name)
        form = part.form if name == part.name else part.form.but(path=keys_of(part))
        return part.but(name=name, form=form, classes=classes)

    return new.but(
        fields=tuple(map(named, new.fields)),
        tables=tuple(map(named, new.tables)),
        groups=tuple(group.but(classes=classes) for group in new.groups if group.name),
    )

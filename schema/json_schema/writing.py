"""From a schema to a JSON Schema, of draft 2020-12 and with no reference in it."""

import json
from typing import Any

from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.json_schema.kinds import choice_value, json_types, plain_kind
from schema.json_schema.naming import usual_name
from schema.json_schema.notes import SchemaNotes
from schema.json_schema.reading import schema_from_json
from schema.json_schema.resolving import ORDERED, OWN
from schema.json_schema.settings import root_settings
from schema.nesting.tree import ListNode, Node, ObjectNode, Part, definition_of, keys_of, root_list, tree_of

_DRAFT = "https://json-schema.org/draft/2020-12/schema"
_SAID_OTHERWISE = {"name", "kind", "required", "help", "within", "classes", "in_class", "form"}


def json_schema_of(schema: Schema, class_name: str | None = None) -> dict[str, Any]:
    """Returns the JSON Schema of one class's documents, or of all. That of all reads back as an equal schema."""
    head = {"$schema": _DRAFT, "title": schema.name}
    if class_name is not None and schema.class_field:
        return head | {"title": class_name} | document_schema(schema, class_name)
    if schema.class_field:
        written = head | {"anyOf": [_branch(schema, name) for name in schema.classes]}
    else:
        written = head | document_schema(schema, None) | head
    try:
        settings = root_settings(schema_from_json(written, SchemaNotes()), schema)
    except Refusal as refusal:
        raise Refusal(f"The schema can't be written as a JSON Schema: {refusal}.") from None
    return written | {OWN: settings} if settings else written


def json_schema_text(schema: Schema, class_name: str | None = None) -> str:
    return json.dumps(json_schema_of(schema, class_name), indent=2, ensure_ascii=False) + "\n"


def _branch(schema: Schema, class_name: str) -> dict[str, Any]:
    """Returns a class's document. It names its class if no member can tell it from the others."""
    written = document_schema(schema, class_name)
    field = schema.field(schema.class_field or "")
    is_told = len(schema.classes) > 1 and field is not None and not field.form.hidden and len(keys_of(field)) == 1
    return written if is_told else written | {OWN: {"class": class_name}}


def document_schema(schema: Schema, class_name: str | None = None) -> dict[str, Any]:
    """Returns one document's shape, without the head and the settings of a whole file."""
    own = schema.of_class(class_name)
    fields = [field.but(choices=(class_name,)) if field.name == schema.class_field else field for field in own.fields]
    tree = tree_of(own.but(fields=tuple(fields)))
    if whole := root_list(tree):
        return _list(whole)
    return _object(tree, (), "")


def _member(node: Node, keys: tuple[str, ...], within: str) -> dict[str, Any]:
    if isinstance(node, ObjectNode):
        return _object(node, keys, within)
    written, own = (_list(node), {}) if isinstance(node, ListNode) else _value(node)
    if (name := definition_of(node).name) != usual_name(keys, within):
        own = {"name": name} | own
    return written | {OWN: own} if own else written


def _object(node: ObjectNode, keys: tuple[str, ...], within: str) -> dict[str, Any]:
    group = node.group if keys else node.group.but(form=node.group.form.but(nullable=False))
    written = _common(group, ("object",))
    members = {key: member for key, member in node.members.items() if not definition_of(member).form.hidden}
    written["properties"] = {key: _member(member, (*keys, key), within) for key, member in members.items()}
    required = [key for key, member in members.items() if definition_of(member).required]
    required += [key for key in written.pop("required", []) if key not in required]
    return written | {"required": required} if required else written


def _list(node: ListNode) -> dict[str, Any]:
    written = _common(node.definition, ("array",))
    if node.definition.ordered:
        written[ORDERED] = True
    return written | {"items": _member(node.item, (), node.name)}


def _value(field: FieldDef) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns a field's keywords, and its settings that no keyword says."""
    types = json_types(field)
    written = _common(field, types)
    own = field.model_dump(mode="json", exclude_defaults=True, exclude=_SAID_OTHERWISE)
    if field.kind == "date":
        written["format"] = "date"
    if field.kind == "choice":
        written["enum"] = [*(choice_value(choice, types) for choice in own.pop("choices")), *written.get("enum", [])]
    elif field.kind != plain_kind(types, written):
        own = {"kind": field.kind} | own
    if "enum" in written and field.form.nullable:
        written["enum"].append(None)
    return written, own


def _common(part: Part, types: tuple[str, ...]) -> dict[str, Any]:
    names = [*types, "null"] if part.form.nullable else list(types)
    written: dict[str, Any] = {"type": names if len(names) > 1 else names[0]}
    if part.help:
        written["description"] = part.help
    kept: dict[str, Any] = json.loads(part.form.keywords or "{}")
    return written | kept

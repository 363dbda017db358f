"""What the root's `x-truthdesk` holds: all in which a schema differs from the one that its members describe.

It has the keys of the TOML file. Fields, tables, columns and lists stand under their names, and `order` lists them.
"""

from typing import Any

from pydantic import ValidationError

from schema.errors import Refusal, explain
from schema.fields import Schema
from schema.json_schema.resolving import OWN

_NAMED = ("field", "table", "column", "list")


def root_settings(described: Schema, whole: Schema) -> dict[str, Any]:
    """Returns the settings with which `with_settings` makes the whole schema of the described one."""
    return _difference(_members(described), _members(whole))


def with_settings(described: Schema, settings: dict[str, Any]) -> Schema:
    try:
        return Schema.model_validate(_overlaid(_members(described), settings))
    except ValidationError as error:
        raise Refusal(f"in {OWN}, {explain(error)}") from None
    except (AttributeError, TypeError):
        raise Refusal(f"in {OWN}, fields, tables, columns and lists must be objects under their names") from None


def _members(schema: Schema) -> dict[str, Any]:
    return schema.model_dump(mode="json", by_alias=True, exclude_defaults=True)


def _difference(described: dict[str, Any], whole: dict[str, Any]) -> dict[str, Any]:
    """Returns the members that differ, with null for one that has its default."""
    changes: dict[str, Any] = {key: whole.get(key) for key in whole | described if whole.get(key) != described.get(key)}
    for key in _NAMED:
        changes.pop(key, None)
        old, new = _by_name(described, key), _by_name(whole, key)
        if old != new:
            changes[key] = _changed_parts(old, new)
        if list(old) != list(new):
            changes.setdefault("order", {})[key] = list(new)
    return changes


def _changed_parts(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    changed = {name: _difference(old.get(name, {}), part) for name, part in new.items() if part != old.get(name)}
    return changed | {name: None for name in old if name not in new}


def _overlaid(described: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    members = described | {key: value for key, value in changes.items() if key not in (*_NAMED, "order")}
    for key in _NAMED:
        parts = _overlaid_parts(_by_name(described, key), changes.get(key, {}))
        order = [name for name in changes.get("order", {}).get(key, []) if name in parts]
        members[key] = [parts[name] for name in dict.fromkeys([*order, *parts])] or None
    return {key: value for key, value in members.items() if value is not None}


def _overlaid_parts(parts: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Returns the parts by name. Null takes one away, and one that no member describes says its own name."""
    for name, change in changes.items():
        if change is None:
            parts.pop(name, None)
        elif name in parts or "name" in change:
            parts[name] = _overlaid(parts.get(name, {}), change)
        else:
            raise Refusal(f"{OWN} has settings for {name!r}, which the schema lacks")
    return parts


def _by_name(members: dict[str, Any], key: str) -> dict[str, Any]:
    return {part["name"]: part for part in members.get(key, [])}

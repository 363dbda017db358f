"""A schema for documents that came with none, from their values."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import chain
from typing import Any

from schema.errors import Refusal
from schema.fields import Schema
from schema.json_schema.notes import SchemaNotes
from schema.json_schema.reading import schema_from_json
from schema.json_schema.resolving import OWN

_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def inferred(documents: Sequence[Any]) -> Schema:
    """Returns a schema with a field or a column for every value in the documents' parsed JSON."""
    try:
        return schema_from_json(inferred_json_schema(documents), SchemaNotes())
    except Refusal as refusal:
        raise Refusal(f"No schema can be inferred from these values: {refusal}.") from None


def inferred_json_schema(values: Sequence[Any], *, may_be_null: bool = False) -> dict[str, Any]:
    """Returns a JSON Schema for what one member holds in several documents. Nothing in it is required.

    Where objects, lists and plain values are mixed, it describes the commonest. What is always empty is text.
    """
    objects = [value for value in filter(None, values) if isinstance(value, dict)]
    lists = [value for value in values if isinstance(value, list)]
    plain = list(filter(_is_plain, values))
    filled_lists = sum(map(bool, lists))
    if objects and len(objects) >= max(filled_lists, len(plain)):
        return {"type": ["object", "null"] if may_be_null else "object", "properties": _properties(objects)}
    if lists and filled_lists >= len(plain):
        return {"type": ["array", "null"], "items": inferred_json_schema(list(chain(*lists)))}
    return _plain_schema(plain)


def _is_plain(value: Any) -> bool:
    return not isinstance(value, dict | list | None) and value != ""


def _plain_schema(plain: list[Any]) -> dict[str, Any]:
    types = sorted(set(map(_plain_type, plain))) or ["string"]
    if types == ["number", "string"]:  # as in 12 and "12a". Read from a JSON Schema, these types are an amount.
        return {"type": [*types, "null"], OWN: {"kind": "text"}}
    is_date = bool(plain) and types == ["string"] and all(map(_is_date, plain))
    return {"type": [*types, "null"]} | ({"format": "date"} if is_date else {})


def _properties(objects: list[dict[str, Any]]) -> dict[str, Any]:
    by_key: dict[str, list[Any]] = {}
    for each in objects:
        for key, value in each.items():
            by_key.setdefault(key, []).append(value)
    return {key: inferred_json_schema(values, may_be_null=True) for key, values in by_key.items()}


def _plain_type(value: Any) -> str:
    """Returns `number` for whole numbers too, since the next document's may have a fraction."""
    if isinstance(value, str):
        return "string" if type(value) is str else "number"  # the gold's parser keeps a number as a subclass of str
    return "boolean" if isinstance(value, bool) else "number"


def _is_date(text: str) -> bool:
    try:
        return bool(_ISO_DATE.fullmatch(text) and date.fromisoformat(text))
    except ValueError:
        return False

"""The wrappers and spellings of model vendors, OpenAPI and older drafts, as today's JSON Schema has them."""

import re
from typing import Any

from schema.errors import Refusal

_WRAPPERS = (
    *("schema", "json_schema", "response_format", "text", "format", "function", "parameters", "tools"),  # OpenAI
    *("input_schema", "output_format", "output_config", "inputSchema", "toolSpec", "json"),  # Anthropic, Bedrock
    *("generationConfig", "responseSchema", "responseJsonSchema", "functionDeclarations"),  # Gemini
    *("generation_config", "response_schema", "response_json_schema", "function_declarations"),
    "schema_definition",  # ExtractBench
)
_STRUCTURE = ("properties", "items", "$ref", "allOf", "anyOf", "any_of", "oneOf")
_RESPELLED = {
    "any_of": "anyOf",
    "min_items": "minItems",
    "max_items": "maxItems",
    "min_length": "minLength",
    "max_length": "maxLength",
    "property_ordering": "propertyOrdering",
    "additional_properties": "additionalProperties",
    "x-nullable": "nullable",
}
_DIGITS = re.compile(r"[0-9]{1,19}")
"""Gemini writes counts as text."""
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")


def unwrapped(given: Any) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Returns the JSON Schema in a request, a tool or the like, and the objects round it, outermost first."""
    wrappers: list[dict[str, Any]] = []
    while True:
        if isinstance(given, list) and len(given) == 1:
            given = given[0]
        if not isinstance(given, dict):
            raise Refusal("it holds no single JSON Schema. Give each schema or tool a file of its own")
        if _is_schema(given):
            return given, wrappers
        key = next((key for key in _WRAPPERS if isinstance(given.get(key), dict | list)), None)
        if key is None:
            raise Refusal("it is no JSON Schema, as it has neither properties nor items")
        wrappers.append(given)
        given = given[key]


def _is_schema(given: dict[str, Any]) -> bool:
    """Tells a schema from a document's values, in which `items` is a common name for a list."""
    if "type" not in given and isinstance(given.get("items"), list):
        return False
    return str(given.get("type")).lower() in ("object", "array") or any(key in given for key in _STRUCTURE)


def respelled(written: dict[str, Any]) -> dict[str, Any]:
    """Returns one subschema's keywords as draft 2020-12 spells them."""
    # Gemini's library writes null for each keyword that isn't set.
    keywords = {
        _RESPELLED.get(key, key): value
        for key, value in written.items()
        if value is not None or key in ("const", "default")
    }
    keywords |= {key: int(keywords[key]) for key in _COUNTS if _DIGITS.fullmatch(str(keywords.get(key)))}
    if keywords.get("format") == "enum":
        del keywords["format"]
    _move_exclusive_bounds(keywords)
    return keywords


def _move_exclusive_bounds(keywords: dict[str, Any]) -> None:
    """Rewrites draft 4's and OpenAPI 3.0's `"exclusiveMinimum": true`, which qualifies the minimum beside it."""
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(keywords.get(exclusive), bool) and keywords.pop(exclusive) and bound in keywords:
            keywords[exclusive] = keywords.pop(bound)


def is_malformed(keyword: str, value: Any) -> bool:
    """Returns whether a common keyword's value is of a type that would stop a validator."""
    if keyword in (*_COUNTS, *_BOUNDS):
        return type(value) not in (int, float) or (keyword == "multipleOf" and value <= 0)
    return keyword in ("pattern", "format") and not isinstance(value, str)

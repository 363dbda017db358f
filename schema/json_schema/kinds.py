"""Between a plain value's types, format and enum, and a field's kind and choices."""

import json
import re
from typing import Any

from schema.fields import FieldDef, Kind
from schema.json_schema.resolving import Variant, type_of
from schema.json_schema.unions import PLAIN_TYPES
from schema.limits import MAX_SCHEMA_FIELDS
from schema.members import JsonType
from schema.normalise import AMOUNTS
from schema.normalise.choices import names_of
from schema.text import clean

_TYPES: dict[str, JsonType] = {"money": "number", "number": "number", "percent": "number", "checkbox": "boolean"}
_TEXT_FORMATS: dict[str, Kind] = {"date": "date", "iban": "iban", "iso-4217": "currency", "iso4217": "currency"}
_PYDANTIC_DECIMAL = "^(?!^[-+.]*$)[+-]?0*"
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,39}")


def json_types(field: FieldDef) -> tuple[JsonType, ...]:
    """Returns the types that a field's value has in JSON, null aside."""
    return field.form.types or usual_types(field.kind)


def is_decimal(field: FieldDef) -> bool:
    """Returns whether the JSON may hold a number as text, such as "1.500", whose point is then a decimal mark."""
    types = field.form.types
    return "string" in types and plain_kind(types, json.loads(field.form.keywords or "{}")) in AMOUNTS


def usual_types(kind: str) -> tuple[JsonType, ...]:
    return (_TYPES.get(kind, "string"),)


def types_of(variant: Variant) -> tuple[str, ...]:
    types = variant.types - {"integer"} if "number" in variant.types else variant.types
    return tuple(name for name in PLAIN_TYPES if name in types)


def kind_settings(variant: Variant) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns a field's kind with its choices, and the keywords that these don't stand for."""
    keywords, types = dict(variant.keywords), types_of(variant)
    settings: dict[str, Any] = {"kind": plain_kind(types, keywords)}
    values = list({json.dumps(value): value for value in variant.enum or () if value is not None}.values())
    if choices := _choices(values, types):
        settings = {"kind": "choice", "choices": choices}
        values = [""] if "" in values else []  # an empty text is no choice, so it stays among the keywords
    elif values and settings["kind"] == "text":
        settings["case_counts"] = True
    if values:
        keywords["enum"] = values
    if settings["kind"] == "date":
        del keywords["format"]
    return settings, keywords


def plain_kind(types: tuple[str, ...], keywords: dict[str, Any]) -> Kind:
    """Returns the kind of a value with no enum. A time stays text, since a date would lose it."""
    if types == ("boolean",):
        return "checkbox"
    if types in (("integer",), ("number",), ("string", "number")):  # the last is pydantic's Decimal
        return "percent" if keywords.get("format") in ("percent", "percentage") else "number"
    if types != ("string",):
        return "text"
    if keywords.get("format") == "decimal" or str(keywords.get("pattern")).startswith(_PYDANTIC_DECIMAL):
        return "number"
    return _TEXT_FORMATS.get(str(keywords.get("format")), "text")


def _choices(values: list[Any], types: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the values as choices, or none if one of them would not come back as it is."""
    values = [value for value in values if value != ""]
    if len(values) > MAX_SCHEMA_FIELDS or not set(map(type_of, values)) <= {"string", "integer"}:
        return ()
    choices = tuple(value if isinstance(value, str) else str(int(value)) for value in values)
    spellings = names_of(choices, ())
    read = [choice_value(clean(spellings.whole(choice) or ""), types) for choice in choices]
    return choices if read == values else ()


def choice_value(choice: str, types: tuple[str, ...]) -> str | int:
    is_numeric = "integer" in types or "number" in types
    return int(choice) if is_numeric and _INTEGER.fullmatch(choice) else choice

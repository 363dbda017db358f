"""Between one value of gold JSON and its label."""

from typing import Any

from projects.formats.answers_json import DECODER, JSON_NUMBER, JsonNumber, json_text
from projects.formats.shaped_answers import is_number_for
from schema.fields import FieldDef, Schema
from schema.json_schema.kinds import json_types
from schema.labels import Label
from schema.members import JsonType
from schema.normalise import AMOUNTS, BY_CONVENTION, normalise, rules_of
from schema.text import clean, unmistakable
from schema.values.stored import label_of, stored_value, value_of


def label_from(schema: Schema, field: FieldDef, given: str | bool | None) -> Label:
    """Returns the label of a value from `DECODER`. It keeps the JSON where its value would be written otherwise."""
    text = clean(json_text(given) if isinstance(given, bool) else given or "")
    if not text:
        return Label.absent(origin="imported").but(given=None if given is None else json_text(given))
    is_number = is_number_for(field, given)
    if field.kind in BY_CONVENTION:
        value = normalise(schema, field, text, number=is_number)
    else:
        value = stored_value(rules_of(schema, field), text)
    is_a_spelling = text != value.text and not is_number and not isinstance(given, bool)
    label = label_of(value, printed=text if is_a_spelling else None, origin="imported")
    is_written_so = json_text(_by_type(field, label)) == json_text(given)
    return label if is_written_so else label.but(given=json_text(given))


def json_of(schema: Schema, field: FieldDef, label: Label) -> Any:
    """Returns a label's value for `json_text`: as it came if it still means that, or else in its field's type."""
    if label.given is not None:
        given = DECODER.decode(label.given)
        if label_from(schema, field, given).value == label.value:
            return given
    return None if label.value is None else _by_type(field, label)


def _by_type(field: FieldDef, label: Label) -> Any:
    text = label.value or ""
    types = json_types(field)
    states = _states(field)
    if "boolean" in types and text in states:
        return states[text]
    value = value_of(field, label)
    if value.ambiguous or field.kind in ("currency", "iban"):
        return value.text
    is_amount = field.kind in AMOUNTS and value.fits
    number = value.key if is_amount else text
    if _is_number_of(types, number):
        return JsonNumber(number)
    return unmistakable(text) if is_amount else text


def _states(field: FieldDef) -> dict[str, bool]:
    return {"yes": True, "no": False} if field.kind == "checkbox" else {"true": True, "false": False}


def _is_number_of(types: tuple[JsonType, ...], text: str) -> bool:
    is_allowed = "number" in types or ("integer" in types and text.lstrip("-").isdecimal())
    return is_allowed and JSON_NUMBER.fullmatch(text) is not None

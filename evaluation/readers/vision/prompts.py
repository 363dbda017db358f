"""Prompts, and the JSON schema of the reply that they ask for.

A template is plain text with {{placeholders}}. Which ones it holds also says what kind of reply it expects.
"""

import json
import re
from collections.abc import Iterable
from importlib.resources import files
from typing import Any

from evaluation.readers.vision.boxes import STYLES
from evaluation.readers.vision.options import VisionOptions
from schema.errors import Refusal
from schema.fields import REASONS, FieldDef, Kind, Schema
from schema.normalise import rules_of

BUILT_IN: dict[str, str] = {
    name: (files("resources") / "prompts" / f"{name}.txt").read_text(encoding="utf-8")
    for name in ("plain", "precise", "transcribe")
}
PLACEHOLDERS = {
    "names": "The names of the fields, and of each table with its columns.",
    "fields": "A line for each field, with its kind, choices and help.",
    "tables": "The same for each table's columns.",
    "format": "The shape of the reply, with reasons for absence and any boxes.",
    "boxes": "How to give boxes, for a prompt without {{format}}.",
    "transcript": "How to mark pages. The reply is then kept as the pages' text, and answers no fields.",
}

_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_UNQUOTABLE = re.compile(r'["\\\x00-\x1f]')
"""Strict mode refuses these in names and choices."""
_MOST_ENUM_VALUES, _MOST_CHOICES = 1000, 250
_KINDS: dict[Kind, str] = {
    "text": "text, as printed",
    "code": "a code, character for character",
    "date": "a date, as YYYY-MM-DD",
    "money": "an amount, with its digits and separators as printed and no currency",
    "number": "a number, with its digits and separators as printed and no unit",
    "choice": "a choice",
    "checkbox": 'a checkbox, "yes" if it is ticked and "no" if it is empty',
}
_ORDERS = {"DMY": "day", "MDY": "month", "YMD": "year"}


def text_of(template: str) -> str:
    """Returns the built-in prompt of that name, or else the text itself."""
    if built_in := BUILT_IN.get(template.strip().lower()):
        return built_in
    if re.fullmatch(r"[\w./\\-]*", template.strip(), re.ASCII):
        raise Refusal(f"There is no prompt named {template}. Give {', '.join(BUILT_IN)} or a prompt's whole text.")
    return template


def placeholders(template: str) -> set[str]:
    used = {name.lower() for name in _PLACEHOLDER.findall(text_of(template))}
    if unknown := sorted(used - set(PLACEHOLDERS)):
        known = ", ".join(f"{{{{{name}}}}}" for name in PLACEHOLDERS)
        raise Refusal(f"The prompt holds {{{{{unknown[0]}}}}}, which is none of {known}.")
    return used


def transcribes(options: VisionOptions) -> bool:
    return "transcript" in placeholders(options.prompt)


def render(template: str, schema: Schema, options: VisionOptions | None = None) -> str:
    """Fills in a prompt. `template` is a built-in prompt's name, or a text."""
    placeholders(template)
    boxes = _boxes(options)
    filled = {
        "names": _names(schema),
        "fields": "Fields:\n" + _described(schema, schema.fields, keys(schema.names)) if schema.fields else "",
        "tables": _tables(schema),
        "format": f"{_format(schema)}\n{boxes}",
        "boxes": boxes,
        "transcript": 'If there are several pages, start each with a line such as "=== page 2 ===".',
    }
    text = _PLACEHOLDER.sub(lambda match: filled[match[1].lower()], text_of(template))
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def keys(names: Iterable[str]) -> dict[str, str]:
    """Returns the JSON key for each name: the name itself, wherever an endpoint would accept it."""
    names = list(names)
    found: dict[str, str] = {}
    for name in names:
        key = _UNQUOTABLE.sub("_", name)
        while key != name and (key in names or key in found.values()):
            key += "_"
        found[name] = key
    return found


def response_format(schema: Schema, options: VisionOptions) -> dict[str, Any] | None:
    used = placeholders(options.prompt)
    if "transcript" in used or not ("format" in used if options.structured is None else options.structured):
        return None
    everything = [*schema.fields, *(column for table in schema.tables for column in table.columns)]
    listed = sum(len(field.choices) + len(REASONS) + 2 for field in everything) <= _MOST_ENUM_VALUES

    def one_of(choices: tuple[str, ...]) -> dict[str, Any]:
        fits = listed and 0 < len(choices) <= _MOST_CHOICES and not any(map(_UNQUOTABLE.search, choices))
        return {"type": ["string", "null"]} | ({"enum": [*choices, None]} if fits else {})

    def answer(field: FieldDef, *, with_reason: bool) -> dict[str, Any]:
        members = {"value": one_of(field.choices if field.kind == "choice" else ())}
        if with_reason:
            members["reason"] = one_of(REASONS)
        if style := STYLES.get(options.boxes):
            members["page"] = {"type": ["integer", "null"]}
            numbers = {"type": ["array", "null"], "items": {"type": "integer"}}
            members[style.key] = one_of(()) if style.is_text else numbers
        return _object(members) if len(members) > 1 else members["value"]

    named = keys(schema.names)
    members = {named[field.name]: answer(field, with_reason="format" in used) for field in schema.fields}
    for table in schema.tables:
        columns = keys(column.name for column in table.columns)
        row = _object({columns[column.name]: answer(column, with_reason=False) for column in table.columns})
        members[named[table.name]] = {"type": "array", "items": row}
    return {"type": "json_schema", "json_schema": {"name": "document", "strict": True, "schema": _object(members)}}


def _object(members: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": members, "required": list(members), "additionalProperties": False}


def _quoted(texts: Iterable[str]) -> str:
    return ", ".join(json.dumps(text, ensure_ascii=False) for text in texts)


def _names(schema: Schema) -> str:
    named = keys(schema.names)
    listed = [_quoted([named[field.name]]) for field in schema.fields]
    for table in schema.tables:
        columns = _quoted(keys(column.name for column in table.columns).values())
        listed.append(f"{_quoted([named[table.name]])} (a list of rows, each with {columns})")
    return ", ".join(listed)


def _described(schema: Schema, fields: Iterable[FieldDef], named: dict[str, str]) -> str:
    lines = []
    for field in fields:
        said = [f"- {_quoted([named[field.name]])}: {_KINDS[field.kind]}."]
        if field.choices:
            said.append(f"One of {_quoted(field.choices)}.")
        if field.kind == "date" and (order := rules_of(schema, field).order):
            said.append(f"The document prints the {_ORDERS[order]} first.")
        if field.pattern:
            said.append(f"It matches the regular expression {field.pattern}")
        if field.add_up:
            said.append("If there are several, give their sum.")
        lines.append(" ".join([*said, *field.help.split()]))
    return "\n".join(lines)


def _tables(schema: Schema) -> str:
    named = keys(schema.names)
    return "\n\n".join(
        " ".join([f"Table {_quoted([named[table.name]])}.", *table.help.split(), "Its columns:\n"])
        + _described(schema, table.columns, keys(column.name for column in table.columns))
        for table in schema.tables
    )


def _format(schema: Schema) -> str:
    # Some servers ignore structured output, and others don't show its schema to the model.
    said = [f"Reply with one JSON object and nothing else. Its keys are {_names(schema)}."]
    if schema.fields:
        said.append(
            'Each field is an object with "value" (a string, or null) and "reason". The reason is null if there is a '
            'value. Otherwise it is "not_printed", "cut_off" (that part of the page is missing) or "unreadable".'
        )
    if schema.tables:
        said.append("Each row is an object, with null for an empty cell. Give the rows of all pages, in printed order.")
    return "\n".join(said)


def _boxes(options: VisionOptions | None) -> str:
    if not options or not (style := STYLES.get(options.boxes)):
        return ""
    return (
        f'Give each field and cell as an object that holds its "value", its "page" (from 1) and "{style.key}", the '
        f"box around the printed value: {style.wording}. Page and box are null where there is no value."
    )

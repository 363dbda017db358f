"""Prompts, and the JSON schema of the reply that they ask for.

A template is plain text with {{placeholders}}. Which ones it holds also says what kind of reply it expects.
"""

import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from evaluation.readers.vision.asking import NO_REASON, class_key, has_own_shape, reply_schema
from evaluation.readers.vision.boxes import STYLES
from evaluation.readers.vision.describing import Description
from evaluation.readers.vision.options import VisionOptions
from evaluation.readers.vision.strict import FOR_NULL, StrictSchema
from schema.errors import Refusal
from schema.fields import Schema

BUILT_IN: dict[str, str] = {
    name: (files("resources") / "prompts" / f"{name}.txt").read_text(encoding="utf-8")
    for name in ("plain", "precise", "transcribe")
}
PLACEHOLDERS = {
    "names": "The names of the fields, and of each group and table with its members.",
    "fields": "A line for each field, with its kind, choices and help.",
    "tables": "The same for each table's columns.",
    "format": "The shape of the reply, with any boxes, confidences and reasons for absence.",
    "boxes": "How to give boxes and confidences, for a prompt without {{format}}.",
    "transcript": "How to mark pages. The reply is then kept as the pages' text, and answers no fields.",
}

_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")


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
    described = Description(schema)
    beside = _beside_values(options)
    strict = asked_schema(schema, options) if options else None
    filled = {
        "names": described.names(),
        "fields": described.fields(),
        "tables": described.tables(),
        "format": "\n".join([*_format(schema, described), *([FOR_NULL] if strict and strict.is_tight else []), beside]),
        "boxes": beside,
        "transcript": 'If there are several pages, start each with a line such as "=== page 2 ===".',
    }
    text = _PLACEHOLDER.sub(lambda match: filled[match[1].lower()], text_of(template))
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def asked_schema(schema: Schema, options: VisionOptions) -> StrictSchema | None:
    """Returns the JSON schema that the endpoint is to hold the reply to, if the setup sends one."""
    used = placeholders(options.prompt)
    if "transcript" in used or not ("format" in used if options.structured is None else options.structured):
        return None
    return reply_schema(schema, options, with_reasons="format" in used)


def response_format(schema: Schema, options: VisionOptions) -> dict[str, Any] | None:
    strict = asked_schema(schema, options)
    if strict is None:
        return None
    return {"type": "json_schema", "json_schema": {"name": "document", "strict": strict.fits, "schema": strict.json}}


def _format(schema: Schema, described: Description) -> Iterator[str]:
    # Some servers ignore structured output, and others don't show its schema to the model.
    shape = "Its keys are"
    if schema.classes:
        shape = f'Its one key, "{class_key(schema)}", holds an object with the keys of the class that fits:'
    yield f"Reply with one JSON object and nothing else. {shape} {described.names()}."
    if has_own_shape(schema):
        yield "Give null for a value that is missing, and [] for a list with no items."
    elif schema.fields:
        yield (
            f'Each field is an object with "value" (a string, or null) and "reason". The reason is "{NO_REASON}" if '
            'there is a value. Otherwise it is "not_printed", "cut_off" (that part of the page is missing) or '
            '"unreadable".'
        )
    if schema.tables:
        yield "Each row is an object, with null for an empty cell. Give the rows of all pages, in printed order."


def _beside_values(options: VisionOptions | None) -> str:
    said = []
    if options and (style := STYLES.get(options.boxes)):
        said.append(
            f'Give each field and cell as an object that holds its "value", its "page" (from 1) and "{style.key}", the '
            f"box around the printed value: {style.wording}. Where there is no value, the page is 0 and the box empty."
        )
    if options and options.confidence:
        said.append(
            'Give each field and cell as an object that holds its "value" and your "confidence", from 0 to 1, '
            "that this is right."
        )
    return "\n".join(said)

"""Schemas as TOML, and the built-in ones."""

import os
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from schema.errors import Refusal, explain
from schema.fields import Schema
from schema.limits import MAX_SCHEMA_BYTES
from schema.locales import captions_meaning, language_data
from schema.text_files import parse_toml, read_limited

_BUILT_IN = files("resources") / "schemas"
_SHARED_LANGUAGES = ("en", "de", "fr", "es", "it", "nl")
"""More would bury a schema's own settings. Suggestions know the others through the field's meaning."""


def built_in_names() -> list[str]:
    return sorted(entry.name.removesuffix(".toml") for entry in _BUILT_IN.iterdir() if entry.name.endswith(".toml"))


def built_in_schema(name: str) -> Schema:
    return parse_schema((_BUILT_IN / f"{name}.toml").read_text(encoding="utf-8"))


def _written_out(value: Any) -> Any:
    """Returns parsed TOML with each `{ shared = NAME }` in a list replaced by the captions that it stands for."""
    if isinstance(value, dict):
        return {key: _written_out(member) for key, member in value.items()}
    if not isinstance(value, list):
        return value
    entries: list[Any] = []
    for entry in value:
        is_shared = isinstance(entry, dict) and list(entry) == ["shared"]
        shared = _shared(str(entry["shared"])) if is_shared else None
        entries += shared or [_written_out(entry)]
    return entries


def _shared(name: str) -> list[str]:
    """Returns the captions of a meaning or, with `not_` before its name, their look-alikes."""
    entry = language_data("meanings")["meaning"].get(name.removeprefix("not_"))
    if entry is None:
        return []
    return entry.get("not_captions", []) if name.startswith("not_") else captions_meaning(name, _SHARED_LANGUAGES)


def load_schema(name_or_path: str | Path) -> Schema:
    """Returns a built-in schema by its name, or a TOML file."""
    name, path = str(name_or_path), Path(name_or_path)
    if not path.is_file() and name.lower() in built_in_names():
        return built_in_schema(name.lower())
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        raise Refusal(f"{name} is neither a file nor a built-in schema ({', '.join(built_in_names())}).")
    text = read_limited(path, MAX_SCHEMA_BYTES)
    if not text.strip():
        raise Refusal(f"{path.name} is empty. Give it a name and fields, or choose a built-in schema.")
    return parse_schema(text, path.name)


def parse_schema(text: str, title: str = "The schema") -> Schema:
    try:
        return Schema.model_validate(_written_out(parse_toml(text, title)))
    except ValidationError as error:
        raise Refusal(f"{title} is not a valid schema: {explain(error)}") from None
    except ValueError as error:
        raise Refusal(f"{title} is not valid TOML: {error}") from None


def schema_toml(schema: Schema) -> str:
    return tomli_w.dumps(schema.model_dump(mode="json", by_alias=True, exclude_defaults=True))

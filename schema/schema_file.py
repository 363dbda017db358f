"""Schemas as TOML, and the built-in ones."""

import os
import tomllib
from importlib.resources import files
from pathlib import Path

import tomli_w
from pydantic import ValidationError

from schema.errors import Refusal, explain
from schema.fields import Schema
from schema.limits import MAX_SCHEMA_BYTES
from schema.locales import language_data
from schema.text_files import parse_toml, read_limited

_BUILT_IN = files("resources") / "schemas"


def built_in_names() -> list[str]:
    return sorted(entry.name.removesuffix(".toml") for entry in _BUILT_IN.iterdir() if entry.name.endswith(".toml"))


def built_in_schema(name: str) -> Schema:
    """Returns a built-in schema, with the shared lists of captions that it names written out."""
    members = tomllib.loads((_BUILT_IN / f"{name}.toml").read_text(encoding="utf-8"))
    columns = [column for table in members.get("table", ()) for column in table["column"]]
    for field in [*members.get("field", ()), *columns]:
        for key in field.keys() & {"captions", "not_captions"}:
            field[key] = _written_out(field[key])
    return Schema.model_validate(members)


def _written_out(entries: list[str | dict[str, str]]) -> list[str]:
    """Returns the captions, with each `{ shared = NAME }` replaced by that list of `locales/captions.toml`."""
    captions: list[str] = []
    for entry in entries:
        captions += [entry] if isinstance(entry, str) else language_data("captions")[entry["shared"]]
    return captions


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
        return Schema.model_validate(parse_toml(text, title))
    except ValidationError as error:
        raise Refusal(f"{title} is not a valid schema: {explain(error)}") from None
    except ValueError as error:
        raise Refusal(f"{title} is not valid TOML: {error}") from None


def schema_toml(schema: Schema) -> str:
    return tomli_w.dumps(schema.model_dump(mode="json", by_alias=True, exclude_defaults=True))

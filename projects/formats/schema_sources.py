"""Reading a schema from whatever people have: a built-in name, files, a folder, a dict or a pydantic model."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from projects.formats.answers_json import decoded
from schema.errors import Refusal
from schema.fields import Schema
from schema.json_schema.classes import joined_classes
from schema.json_schema.notes import SchemaNotes
from schema.json_schema.reading import schema_from_json
from schema.limits import MAX_SCHEMA_BYTES, MAX_SCHEMA_FIELDS
from schema.schema_file import built_in_names, load_schema
from schema.text import storable
from schema.text_files import check_size, read_limited

SchemaSource = str | Path | Mapping[str, Any] | type | Schema
"""A type is a pydantic model."""
SchemaSources = SchemaSource | Sequence[SchemaSource]

_SUFFIXES = (".json", ".toml")
_USUAL_STEM = "schema"
_USUAL_FOLDER = "schemas"
_FIX = "See that it is the right file."


class ReadSchema(NamedTuple):
    schema: Schema
    notes: tuple[str, ...] = ()
    """Sentences on what the source says that the schema doesn't follow. Show them to the person."""


def read_schema(sources: SchemaSources) -> ReadSchema:
    """Returns the schema of one source. Several sources, or a folder of schemas, give a class each."""
    given = [sources] if isinstance(sources, str) or not isinstance(sources, Sequence) else sources
    found = [each for source in given for each in _within(source)]
    if not found:
        raise Refusal("Give a schema.")
    notes = SchemaNotes()
    if len(found) == 1:
        return ReadSchema(_read(found[0], notes, as_class=False), notes.lines())
    schemas = _by_class(found, notes)
    with _naming("The schemas can't be joined"):
        joined = joined_classes(schemas)
    folder = _name_of(given[0]) if len(given) == 1 else ""
    return ReadSchema(joined.but(name=folder or "documents"), notes.lines())


def _by_class(sources: list[SchemaSource], notes: SchemaNotes) -> dict[str, Schema]:
    schemas: dict[str, Schema] = {}
    count = 0
    for source in sources:
        schema = _read(source, notes, as_class=True)
        name = _name_of(source) or schema.name
        if name in schemas:
            raise Refusal(f"Two of the schemas are called {name}. Each is a class, so it needs a name of its own.")
        schemas[name] = schema
        count += len(schema.fields) + sum(len(table.columns) for table in schema.tables)
        if count > MAX_SCHEMA_FIELDS:
            raise Refusal(f"The schemas have more than the limit of {MAX_SCHEMA_FIELDS:,} fields and columns in all.")
    return schemas


def _within(source: SchemaSource) -> Sequence[SchemaSource]:
    if not isinstance(source, str | Path) or str(source).lower() in built_in_names():
        return [source]
    try:
        return _folder_schemas(Path(source)) if Path(source).is_dir() else [source]
    except OSError as error:
        raise Refusal(f"{error.filename or source} can't be read: {error.strerror}.") from None


def _folder_schemas(folder: Path) -> list[Path]:
    """Returns the files that are named as schemas, in the folder or right below it. With none, all its files are."""
    entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$")))
    files = [entry for entry in entries if entry.suffix.lower() in _SUFFIXES and entry.is_file()]
    if schemas := _named_schemas(files) or _schemas_below(entries) or files:
        return schemas
    raise Refusal(f"The folder {folder} holds no schema: no file in it ends in .json or .toml.")


def _named_schemas(files: list[Path]) -> list[Path]:
    only = [file for file in files if file.stem.lower() == _USUAL_STEM][:1]
    return only or [file for file in files if _stem(file) != file.stem]


def _schemas_below(entries: list[Path]) -> list[Path]:
    if inner := [entry for entry in entries if entry.name.lower() == _USUAL_FOLDER and entry.is_dir()]:
        return _folder_schemas(inner[0])
    return [file for entry in entries if (file := entry / f"{_USUAL_STEM}.json").is_file()]


def _stem(path: Path) -> str:
    """Returns `hotel` for `hotel.json`, `hotel.schema.json` and `hotel-schema.json`."""
    is_marked = path.stem.lower().endswith(tuple(mark + _USUAL_STEM for mark in ".-_"))
    return path.stem[: -len(_USUAL_STEM) - 1] if is_marked else path.stem


def _name_of(source: SchemaSource) -> str:
    """Returns the name that a source has apart from what it holds. A `schema.json` goes by its folder."""
    if isinstance(source, type):
        return source.__name__
    if not isinstance(source, str | Path):
        return ""
    path = Path(source).absolute()
    is_nameless = path.stem.lower() in (_USUAL_STEM, _USUAL_FOLDER)
    return storable(path.parent.resolve().name if is_nameless else _stem(path)).strip()


def _read(source: SchemaSource, notes: SchemaNotes, *, as_class: bool) -> Schema:
    if isinstance(source, Schema):
        return source
    if isinstance(source, str | Path):
        path = Path(source)
        if path.suffix.lower() != ".json":
            return load_schema(source)
        title, text = path.name, read_limited(path, MAX_SCHEMA_BYTES)
    else:
        title, text = _name_of(source) or "The schema", _json_text(source)
    name = _name_of(source)
    with _naming(f"{title} can't be used"):
        schema = schema_from_json(_parsed(text), notes, name, name if as_class else "")
        if not schema.names and notes.lines():
            raise Refusal(f"none of its members can be carried. {' '.join(notes.lines())}")
    return schema


def _json_text(source: Any) -> str:
    """Returns a dict's or a model's JSON Schema as text, so that it meets the limits and the parser that files do."""
    if isinstance(source, type):
        describe = getattr(source, "model_json_schema", None) or getattr(source, "schema", None)  # pydantic 2, 1
        if describe is None:
            raise Refusal(f"{source.__name__} is no pydantic model. Give its JSON Schema as a dict.")
        source = describe()
    pieces = []
    length = 0
    try:
        for piece in json.JSONEncoder().iterencode(dict(source) if isinstance(source, Mapping) else source):
            length += len(piece)
            check_size(length, MAX_SCHEMA_BYTES, "The schema", _FIX)
            pieces.append(piece)
    except (TypeError, ValueError, RecursionError) as error:
        raise Refusal(f"The schema is not JSON: {error}.") from None
    return "".join(pieces)


def _parsed(text: str) -> Any:
    if not text.strip():
        raise Refusal("it is empty")
    try:
        decoded(text)  # for its checks. It keeps numbers as text, which keywords can't be.
        return json.loads(text)
    except (Refusal, ValueError) as error:
        raise Refusal(f"it is not valid JSON: {error}") from None


@contextmanager
def _naming(start: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise Refusal(f"{start}: {str(refusal).removesuffix('.')}.") from None

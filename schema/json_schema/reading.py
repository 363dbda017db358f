"""From a JSON Schema to a schema."""

from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from schema.errors import Refusal, explain
from schema.fields import Schema
from schema.json_schema.branches import classes_of
from schema.json_schema.classes import joined_classes
from schema.json_schema.dialects import unwrapped
from schema.json_schema.notes import NotCarried, SchemaNotes
from schema.json_schema.parts import PartsReader
from schema.json_schema.resolving import OWN, Resolver, Subschema, Variant
from schema.json_schema.settings import with_settings
from schema.json_schema.unions import not_null
from schema.limits import MAX_NAME_CHARACTERS, TOO_DEEP
from schema.text import storable


def schema_from_json(given: Any, notes: SchemaNotes, name: str = "", path: str = "") -> Schema:
    """Returns the schema that parsed JSON describes, under `name` if it gives none. Notes' paths start with `path`.

    A `Refusal` has a message that goes after the file's name.
    """
    written, wrappers = unwrapped(given)
    root = dict(written)
    title, settings = root.pop("title", None), root.pop(OWN, {})
    if wrappers and wrappers[-1].get("description"):
        root.setdefault("description", wrappers[-1]["description"])
    if not isinstance(settings, dict):
        raise Refusal(f"{OWN} must be an object")
    try:
        schema = _described(Resolver(root, wrappers), notes, path)
    except NotCarried as cause:
        raise Refusal(str(cause)) from None
    except RecursionError:
        raise Refusal(TOO_DEEP) from None
    except ValidationError as error:
        raise Refusal(explain(error)) from None
    name = _first_name([title, *(each.get("name") for each in (root, *reversed(wrappers))), name])
    return with_settings(schema.but(name=name), settings)


def _first_name(names: list[Any]) -> str:
    name = next((each for each in names if isinstance(each, str) and each.strip()), "untitled")
    return storable(name).strip()[:MAX_NAME_CHARACTERS]


def _described(resolver: Resolver, notes: SchemaNotes, path: str) -> Schema:
    reader = PartsReader(resolver, notes)
    variants = not_null(resolver.variants(Subschema(resolver.root)))
    class_key, by_class = classes_of(variants, resolver)
    if not by_class:
        return reader.schema(reader.united(variants, path), path)
    schemas = {name: reader.schema(_bare(variant), name) for name, variant in by_class.items()}
    return joined_classes(schemas, class_key)


def _bare(variant: Variant) -> Variant:
    """Returns a class's branch without what only tells it from the others."""
    keywords = {key: value for key, value in variant.keywords.items() if key not in (OWN, "discriminator")}
    return replace(variant, keywords=keywords)

"""The classes that the branches of a JSON Schema's root stand for."""

from dataclasses import replace

from schema.json_schema.naming import FreeNames
from schema.json_schema.notes import NotCarried
from schema.json_schema.resolving import OWN, Resolver, Subschema, Variant, combined, type_of
from schema.json_schema.unions import not_null, united


def classes_of(variants: list[Variant], resolver: Resolver) -> tuple[str | None, dict[str, Variant]]:
    """Returns the key that says a document's class, if one does, and each class's branch. One shape has no classes."""
    if not any(_said(variant, OWN, "class") for variant in variants):
        if len(variants) < 2 or any(variant.types != {"object"} for variant in variants):
            return None, {}
        declared = _said(variants[0], "discriminator", "propertyName")
        for key in [declared] if declared else variants[0].properties:
            if by_class := _by_value(variants, key, resolver, is_declared=bool(declared)):
                return key, by_class
    return None, _by_title(variants)


def _said(variant: Variant, keyword: str, key: str) -> str:
    """Returns a member of a keyword's object."""
    members = variant.keywords.get(keyword)
    return str(members.get(key, "")) if isinstance(members, dict) else ""


def _by_title(variants: list[Variant]) -> dict[str, Variant]:
    names = FreeNames()
    by_class = {}
    for number, variant in enumerate(variants, 1):
        title = _said(variant, OWN, "class") or str(variant.keywords.get("title", "")).strip()
        by_class[names.take(title or variant.reference.rpartition("/")[2] or f"class {number}")] = variant
    return by_class


def _by_value(variants: list[Variant], key: str, resolver: Resolver, *, is_declared: bool) -> dict[str, Variant]:
    """Returns each branch under the values that it allows for a key, or nothing if these don't tell them apart."""
    by_class = {}
    for variant in variants:
        values = _constants(variant, key, resolver) or (_mapped(variant) if is_declared else [])
        if not values or any(str(value) in by_class for value in values):
            return {}
        for value in values:
            member = combined(
                "allOf", [variant.properties.get(key, Subschema(True)), Subschema({"enum": [value, None]})]
            )
            by_class[str(value)] = replace(variant, properties=variant.properties | {key: member})
    return by_class


def _constants(variant: Variant, key: str, resolver: Resolver) -> list[str | int]:
    try:
        member = united(not_null(resolver.variants(variant.properties.get(key, Subschema(True)))))
    except NotCarried:
        return []
    values = [value for value in member.enum or () if value is not None]
    return values if all(type_of(value) in ("string", "integer") and value != "" for value in values) else []


def _mapped(variant: Variant) -> list[str | int]:
    """Returns the values that OpenAPI's discriminator gives a branch: those of its mapping, or else its name."""
    mapping = variant.keywords["discriminator"].get("mapping") if _said(variant, "discriminator", "mapping") else {}
    name = variant.reference.rpartition("/")[2]
    targets = mapping.items() if isinstance(mapping, dict) else ()
    return [value for value, target in targets if target in (variant.reference, name)] or [name] * bool(name)

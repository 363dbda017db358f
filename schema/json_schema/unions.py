"""From the variants that a value may be to the one object, list or plain value that stands for them."""

from collections import ChainMap
from dataclasses import replace
from itertools import chain
from typing import Any

from schema.json_schema.notes import NotCarried
from schema.json_schema.resolving import ANY_TYPE, Subschema, Variant, combined, is_annotation

PLAIN_TYPES = ("string", "integer", "number", "boolean")
_OF_STRINGS = frozenset({"pattern", "minLength", "maxLength", "format"})
_OF_NUMBERS = frozenset({"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"})


def not_null(variants: list[Variant]) -> list[Variant]:
    """Returns the variants without null. One that has properties or items but names no type gets its type."""
    typed = map(_typed, variants)
    return [replace(each, types=each.types - {"null"}) for each in typed if each.types != {"null"}]


def allows_null(variants: list[Variant]) -> bool:
    return any("null" in _typed(each).types for each in variants)


def _typed(variant: Variant) -> Variant:
    if variant.types == ANY_TYPE and (variant.properties or variant.items):
        return replace(variant, types=frozenset({"object" if variant.properties else "array"}))
    return variant


def is_untyped(variant: Variant) -> bool:
    return variant.types | {"null"} == ANY_TYPE


def united(variants: list[Variant]) -> Variant:
    """Returns one variant for those of `not_null`. Several objects or lists give one that is looser than they are."""
    if not variants:
        raise NotCarried("it can hold no value")
    if untyped := next(filter(is_untyped, variants), None):
        return replace(untyped, types=frozenset(PLAIN_TYPES))
    types = frozenset().union(*(each.types for each in variants))
    if len(types) > 1 and not types <= set(PLAIN_TYPES):
        raise NotCarried("it is a union of plain values, objects or lists")
    if len(variants) == 1:
        return variants[0]
    join = _plain_union if types <= set(PLAIN_TYPES) else _loose_union
    return join(variants, types, _common_keywords(variants))


def _common_keywords(variants: list[Variant]) -> dict[str, Any]:
    """Returns the keywords that all variants have, and the description if just one has any."""
    first, *others = variants
    common = {key: value for key, value in first.keywords.items() if all(_has(each, key, value) for each in others)}
    described = [each.keywords["description"] for each in variants if "description" in each.keywords]
    return common | {"description": described[0]} if len(described) == 1 else common


def _has(variant: Variant, key: str, value: Any) -> bool:
    return key in variant.keywords and variant.keywords[key] == value


def _loose_union(variants: list[Variant], types: frozenset[str], common: dict[str, Any]) -> Variant:
    by_key: dict[str, list[Subschema]] = {}
    for variant in variants:
        for key, subschema in variant.properties.items():
            by_key.setdefault(key, []).append(subschema)
    return Variant(
        types=types,
        properties={key: combined("anyOf", each) for key, each in by_key.items()},
        required=tuple(key for key in variants[0].required if all(key in each.required for each in variants)),
        items=combined("anyOf", [each.items or Subschema(True) for each in variants]),
        keywords=common,
    )


def _plain_union(variants: list[Variant], types: frozenset[str], common: dict[str, Any]) -> Variant:
    rests = [_own_constraints(variant, common) for variant in variants]
    enums = [each.enum for each in variants if each.enum is not None]
    if len(enums) == len(variants) and not any(rests):
        return Variant(types, list(chain(*enums)), keywords=common)
    if not enums and _keep_to_their_types(variants, rests):
        return Variant(types, keywords=common | dict(ChainMap(*rests)))
    branches = [_branch(variant, rest) for variant, rest in zip(variants, rests, strict=True)]
    return Variant(types, keywords=common | {"anyOf": [*branches, {"type": "null"}]})


def _own_constraints(variant: Variant, common: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in variant.keywords.items() if key not in common and not is_annotation(key)}


def _keep_to_their_types(variants: list[Variant], rests: list[dict[str, Any]]) -> bool:
    """Returns whether each variant's keywords can't touch another's values, so that all may stand side by side."""
    for variant, rest in zip(variants, rests, strict=True):
        own = _OF_STRINGS if variant.types == {"string"} else _OF_NUMBERS if "integer" in variant.types else frozenset()
        if rest and (not own.issuperset(rest) or sum(bool(each.types & variant.types) for each in variants) > 1):
            return False
    return True


def _branch(variant: Variant, rest: dict[str, Any]) -> dict[str, Any]:
    return ({"type": sorted(variant.types)} if variant.enum is None else {"enum": variant.enum}) | rest

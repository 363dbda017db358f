"""Following a JSON Schema's references and combinations, to the plain variants that a value may be."""

import json
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple
from urllib.parse import unquote

from schema.errors import Refusal
from schema.json_schema.dialects import respelled
from schema.json_schema.notes import NotCarried
from schema.limits import MAX_NESTING, MAX_SCHEMA_BYTES, TOO_DEEP, in_bytes

OWN = "x-truthdesk"
ORDERED = "x-ordered"
EXTRACT_BENCH = "evaluation_config"
ANY_TYPE = frozenset({"string", "integer", "number", "boolean", "object", "array", "null"})
_ANNOTATIONS = frozenset({"title", "description", "default", "examples", "example", "deprecated", "$comment"})
_ADDRESSES = frozenset({"$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$defs", "definitions", "components"})
_SHAPING = frozenset({"type", "enum", "const", "properties", "items", "$ref", "allOf", "anyOf", "oneOf"})
_READ_APART = _SHAPING | _ADDRESSES | {"required", "nullable"}
_STEP_BYTES = 100
"""What each step counts for besides its text, so that many small ones reach the limit soon too."""


class Subschema(NamedTuple):
    written: Any
    above: frozenset[int] = frozenset()
    """The identities of the subschemas that lead to it. To meet one again is recursion."""


@dataclass(frozen=True)
class Variant:
    """A subschema with no reference and no combination left at its top."""

    types: frozenset[str] = ANY_TYPE
    """With `number` it always has `integer`, so that sets of types intersect rightly."""
    enum: list[Any] | None = None
    properties: dict[str, Subschema] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    items: Subschema | None = None
    keywords: dict[str, Any] = field(default_factory=dict)
    reference: str = ""
    """The first reference that led to it."""


class Resolver:
    """Resolves within one file. It never opens another, nor an address."""

    def __init__(self, root: dict[str, Any], wrappers: list[dict[str, Any]]) -> None:
        self.root = root
        self._roots = [root, *reversed(wrappers)]
        self._named = _named_subschemas(root)
        self._bytes = 0

    def variants(self, subschema: Subschema) -> list[Variant]:
        """Returns what a value may be. It is valid if it fits any of them."""
        written, above = subschema
        if isinstance(written, bool):
            return [Variant()] if written else []
        if not isinstance(written, dict):
            raise NotCarried("it is not written as a schema")
        if id(written) in above:
            raise NotCarried("it is recursive")
        if len(above) > MAX_NESTING:
            raise Refusal(TOO_DEEP)
        above |= {id(written)}
        keywords = respelled(written)
        if keywords.get("not") in ({}, True):  # Zod's undefined
            return []
        own = _own_variant(keywords, above)
        self._spend(len(json.dumps([own.keywords, own.enum, own.required, list(own.properties)])))
        found = [Variant()]
        for part in [*self._parts(keywords, above), [own]]:
            found = self._all_of(found, part)
        return [*found, Variant(frozenset({"null"}))] if keywords.get("nullable") is True else found

    def _parts(self, keywords: dict[str, Any], above: frozenset[int]) -> list[list[Variant]]:
        """Returns the variants of each reference and combination. A value must fit one of each."""
        parts = []
        if "$ref" in keywords:
            reference = str(keywords["$ref"])
            referred = self.variants(Subschema(self._target(reference), above))
            parts.append([replace(each, reference=reference) if len(referred) == 1 else each for each in referred])
        parts += [self.variants(each) for each in _branches(keywords, "allOf", above)]
        for key in ("anyOf", "oneOf"):
            if branches := _branches(keywords, key, above):
                parts.append([variant for each in branches for variant in self.variants(each)])
        return parts

    def _all_of(self, firsts: list[Variant], seconds: list[Variant]) -> list[Variant]:
        found = []
        for first, second in product(firsts, seconds):
            both = _both(first, second)
            self._spend(sum(map(len, (both.properties, both.required, both.keywords, both.enum or ()))))
            if both.types:
                found.append(both)
        return found

    def _spend(self, size: int) -> None:
        self._bytes += size + _STEP_BYTES
        if self._bytes > MAX_SCHEMA_BYTES:
            raise Refusal(
                f"with its references written out, it is larger than the limit of {in_bytes(MAX_SCHEMA_BYTES)}"
            )

    def _target(self, reference: str) -> Any:
        if reference in self._named:
            return self._named[reference]
        address, _, pointer = reference.partition("#")
        if address and address not in self._named:
            raise NotCarried("it refers to another file or address, which is never fetched")
        for root in [self._named[address]] if address else self._roots:
            if (target := _pointed_at(root, unquote(pointer))) is not None:
                return target
        raise NotCarried(f"it refers to {reference}, which isn't in the file")


def is_hint(keyword: str) -> bool:
    """Returns whether a keyword is another tool's own."""
    return keyword == EXTRACT_BENCH or (keyword.startswith("x-") and keyword not in (OWN, ORDERED))


def is_annotation(keyword: str) -> bool:
    """Returns whether a keyword only describes a value, and refuses none."""
    return keyword in _ANNOTATIONS or keyword == ORDERED or is_hint(keyword)


def type_of(value: Any) -> str:
    """Returns the JSON Schema type of a parsed value."""
    if isinstance(value, float):
        return "integer" if value.is_integer() else "number"
    names = {type(None): "null", bool: "boolean", int: "integer", str: "string", dict: "object"}
    return names.get(type(value), "array")


def _named_subschemas(root: dict[str, Any]) -> dict[str, Any]:
    """Returns the root and its definitions by their `$id` and `#anchor`."""
    shelves = [root[key] for key in ("$defs", "definitions") if isinstance(root.get(key), dict)]
    subschemas = [root, *(each for shelf in shelves for each in shelf.values() if isinstance(each, dict))]
    by_id = {str(each["$id"]): each for each in subschemas if "$id" in each}
    return by_id | {f"#{each['$anchor']}": each for each in subschemas if "$anchor" in each}


def _pointed_at(target: Any, pointer: str) -> Any:
    first, *steps = pointer.split("/")
    for step in steps:
        try:
            target = target[int(step) if isinstance(target, list) else step.replace("~1", "/").replace("~0", "~")]
        except (LookupError, TypeError, ValueError):
            return None
    return None if first else target


def _is_condition(branches: Any) -> bool:
    """Returns whether a combination only constrains a value, as "one of these is required" does."""
    return isinstance(branches, list) and all(isinstance(each, dict) and not _SHAPING & set(each) for each in branches)


def _branches(keywords: dict[str, Any], key: str, above: frozenset[int]) -> list[Subschema]:
    branches = keywords.get(key, [])
    if not isinstance(branches, list):
        raise NotCarried(f"its {key} is no list")
    if key != "allOf" and _is_condition(branches):
        return []
    return [each if isinstance(each, Subschema) else Subschema(each, above) for each in branches]


def _own_variant(keywords: dict[str, Any], above: frozenset[int]) -> Variant:
    properties, required = keywords.get("properties", {}), keywords.get("required")
    enum = [keywords["const"]] if "const" in keywords else keywords.get("enum")
    if not isinstance(properties, dict) or not isinstance(enum, list | None):
        raise NotCarried("it is not written as a schema")
    return Variant(
        types=_types(keywords),
        enum=enum,
        properties={key: Subschema(each, above) for key, each in properties.items()},
        required=tuple(map(str, required)) if isinstance(required, list) else (),
        items=Subschema(keywords["items"], above) if "items" in keywords else None,
        keywords={key: value for key, value in keywords.items() if _is_kept(key, value)},
    )


def _is_kept(keyword: str, value: Any) -> bool:
    """Returns whether a keyword is one of those that a variant only carries along."""
    return bool(value) and _is_condition(value) if keyword in ("anyOf", "oneOf") else keyword not in _READ_APART


def _types(keywords: dict[str, Any]) -> frozenset[str]:
    written = keywords.get("type")
    if written is None:
        return ANY_TYPE
    types = frozenset(str(each).lower() for each in (written if isinstance(written, list) else [written]))
    if unknown := types - ANY_TYPE:
        raise NotCarried(f"{min(unknown)!r} is no type of JSON Schema")
    return _with_integer(types)


def _with_integer(types: frozenset[str]) -> frozenset[str]:
    return types | {"integer"} if "number" in types else types


def _both(first: Variant, second: Variant) -> Variant:
    """Returns what fits both. Where they describe it differently, the second is the nearer one."""
    types = first.types & second.types
    enum = _common_values(first.enum, second.enum)
    if enum is not None:
        enum = [value for value in enum if type_of(value) in types]
        types &= _with_integer(frozenset(map(type_of, enum)))
    shared = first.properties.keys() & second.properties.keys()
    joined = {key: combined("allOf", [first.properties[key], second.properties[key]]) for key in shared}
    items = [each for each in (first.items, second.items) if each]
    return Variant(
        types=types,
        enum=enum,
        properties=first.properties | second.properties | joined,
        required=first.required + second.required,
        items=combined("allOf", items) if items else None,
        keywords=_both_keywords(first.keywords, second.keywords),
        reference=first.reference or second.reference,
    )


def combined(keyword: str, subschemas: list[Subschema]) -> Subschema:
    """Returns the `allOf` or `anyOf` of subschemas, each of which remembers its own way from the root."""
    return subschemas[0] if len(subschemas) == 1 else Subschema({keyword: subschemas})


def _common_values(first: list[Any] | None, second: list[Any] | None) -> list[Any] | None:
    if first is None or second is None:
        return second if first is None else first
    allowed = set(map(json.dumps, second))
    return [value for value in first if json.dumps(value) in allowed]


def _both_keywords(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    keywords = first | second
    for key, value in first.items():
        if value == keywords[key] or is_annotation(key):
            continue
        if key == OWN and isinstance(value, dict) and isinstance(second[key], dict):
            keywords[key] = value | second[key]
        else:
            keywords["allOf"] = [*keywords.get("allOf", []), {key: value}]
    return keywords

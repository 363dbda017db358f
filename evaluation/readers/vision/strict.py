"""A JSON Schema as the strict modes of OpenAI and Claude both take it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]

MOST_UNIONS = 16
"""Claude's limit on members that are nullable or have several types. The next four are OpenAI's."""
MOST_ENUM_VALUES = 1000
MOST_CHOICES = 250
MOST_PROPERTIES = 5000
MOST_LEVELS = 10
FOR_NULL = 'Where null is not allowed, give "" for a value that is missing.'
_UNQUOTABLE = re.compile(r'["\\\x00-\x1f]')
"""Strict mode refuses these in names and choices."""
_AS_TEXT = {
    "number": "A number, written as in JSON.",
    "integer": "A whole number, in digits alone.",
    "boolean": "true or false.",
}


class Beside(NamedTuple):
    """The members that stand beside a value, which is then an object with a `value`."""

    fields: Json
    cells: Json


class StrictSchema(NamedTuple):
    json: Json
    is_tight: bool
    """It had too many unions, so that an empty text stands for null in places."""
    has_numbers_as_text: bool

    @property
    def fits(self) -> bool:
        """Whether it is small enough for strict mode at all."""
        properties = sum(len(each.get("properties", ())) for each in _all(self.json))
        return properties <= MOST_PROPERTIES and _levels(self.json) <= MOST_LEVELS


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


def strict_schema(written: Json, beside: Beside) -> StrictSchema:
    """Returns a schema from `schema.json_schema.writing` with every member required, and null for an optional one."""
    for is_tight in (False, True):
        closing = _Closing(beside, is_tight=is_tight)
        closed = closing.closed(written, may_lack=False, in_list=False)
        if closing.unions <= MOST_UNIONS:
            break
    if sum(len(each.get("enum", ())) for each in _all(closed)) > MOST_ENUM_VALUES:
        for each in _all(closed):
            each.pop("enum", None)
    return StrictSchema(_described(closed, FOR_NULL) if is_tight else closed, is_tight, closing.has_numbers_as_text)


class _Closing:
    """Rewrites a schema. A tight one has unions only for what an empty text can't stand in for, while they last."""

    def __init__(self, beside: Beside, *, is_tight: bool) -> None:
        self._beside = beside
        self._is_tight = is_tight
        self.unions = 0
        self.has_numbers_as_text = False

    def closed(self, given: Json, *, may_lack: bool, in_list: bool) -> Json:
        if "anyOf" in given and "type" not in given:
            self.unions += 1
            return {"anyOf": [self.closed(each, may_lack=False, in_list=in_list) for each in given["anyOf"]]}
        types = _types(given)
        said = {key: given[key] for key in ("description",) if key in given}
        if types == ["array"]:  # an empty list says as much as null
            return {"type": "array", **said, "items": self.closed(given["items"], may_lack=False, in_list=True)}
        if types == ["object"]:
            return self._object(given, may_lack, in_list) | said
        value = self._value(given, said, may_lack)
        beside = self._beside.cells if in_list else self._beside.fields
        return _closed_object({"value": value, **beside}) if beside else value

    def _object(self, given: Json, may_lack: bool, in_list: bool) -> Json:
        members = {}
        for name, key in keys(given["properties"]).items():
            member = given["properties"][name]
            is_optional = name not in given.get("required", ()) or "null" in _listed(member.get("type", ()))
            members[key] = self.closed(member, may_lack=is_optional or (may_lack and self._is_tight), in_list=in_list)
        if may_lack and not self._is_tight:
            self.unions += 1
            return _closed_object(members) | {"type": ["object", "null"]}
        return _closed_object(members)

    def _value(self, given: Json, said: Json, may_lack: bool) -> Json:
        types, choices = _types(given), _choices(given)
        narrowing = _narrowing(given)
        if len(types) == 1 and not may_lack:
            return {"type": types[0], **said, **narrowing}
        is_text = types == ["string"] and not choices
        if self._is_tight and (is_text or self.unions >= MOST_UNIONS):
            return self._as_text(given, said)
        self.unions += 1
        types += ["null"] if may_lack else []
        if choices:  # Claude refuses an enum beside a list of types
            return {**said, "anyOf": [{"type": each, **_enum_of(each, choices)} for each in types]}
        return {"type": types, **said, **narrowing}

    def _as_text(self, given: Json, said: Json) -> Json:
        type, choices = _types(given)[-1], _choices(given)
        self.has_numbers_as_text |= type in ("number", "integer")
        note = "YYYY-MM-DD." if given.get("format") == "date" else _AS_TEXT.get(type, "")
        if choices:
            note = f"One of {', '.join(map(str, choices))}."
        return _described({"type": "string", **said}, note)


def _listed(types: str | Iterable[str]) -> list[str]:
    return [types] if isinstance(types, str) else list(types)


def _types(given: Json) -> list[str]:
    return [each for each in _listed(given["type"]) if each != "null"]


def _choices(given: Json) -> list[Any]:
    """Returns the values of an enum, or none if an endpoint would refuse them. Gemini refuses an empty text."""
    choices = [each for each in given.get("enum", ()) if each is not None]
    is_refused = any(each == "" or _UNQUOTABLE.search(str(each)) for each in choices)
    return [] if is_refused or len(choices) > MOST_CHOICES else choices


def _narrowing(given: Json) -> Json:
    """Returns the keywords that narrow a value and that every strict mode takes."""
    if choices := _choices(given):
        return {"enum": choices}
    return {"format": "date"} if given.get("format") == "date" else {}


def _enum_of(type: str, choices: list[Any]) -> Json:
    own = [each for each in choices if isinstance(each, str) == (type == "string")]
    return {"enum": own} if own and type != "null" else {}


def _closed_object(members: Json) -> Json:
    return {"type": "object", "properties": members, "required": list(members), "additionalProperties": False}


def _described(schema: Json, note: str) -> Json:
    return schema | {"description": f"{schema.get('description', '')} {note}".strip()} if note else schema


def _inner(schema: Json) -> list[Json]:
    items = [schema["items"]] if "items" in schema else []
    return [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *items]


def _all(schema: Json) -> Iterator[Json]:
    yield schema
    for inner in _inner(schema):
        yield from _all(inner)


def _levels(schema: Json) -> int:
    return ("properties" in schema or "items" in schema) + max(map(_levels, _inner(schema)), default=0)

import random
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from projects.formats.schema_sources import read_schema
from schema.json_schema.validating import chief_fault
from schema.json_schema.writing import json_schema_of
from schema.schema_file import built_in_names, built_in_schema, parse_schema, schema_toml
from tests.schema.nesting.samples import MEET, TRAVEL

AWKWARD = parse_schema("""
class_field = "paper.kind"
checks_needed = 2
group = [{ name = "seller", help = "Who sells", required = true }, { name = "unused" }]
field = [
    { name = "seller.name", likeness = 0.8, in_class = { a = { help = "A" }, b = { required = true } } },
    { name = "tax", kind = "money", tolerance = 0.05, classes = ["b", "a"] },
    { name = "tax.rate", kind = "number", json = { types = ["number"] } },
    { name = "seller.city", kind = "code", pattern = "[A-Z]+", classes = ["b"] },
    { name = "paper.kind", kind = "choice", choices = ["a", "b"] },
    { name = "ours", json = { hidden = true } },
    { name = "odd", kind = "choice", choices = ["two  spaces"] },
]
""")
RENAMED_ROOT = parse_schema('table = [{ name = "rows", json = { root = true }, column = [{ name = "a" }] }]')
MANUAL = (Path(__file__).parents[3] / "docs" / "json-schemas.md").read_text(encoding="utf-8")
DOCUMENTED = parse_schema(re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[0])

KEYS = ["a", "A", "b", "a.b", "items", "class", "é ", ""]
VALUES = [None, True, 0, 1, 2, 2.5, -3, "", "a", "b", "1", "abc", "2026-03-14", [], {}]
PLAIN = [
    *({"type": name} for name in ("string", "integer", "number", "boolean")),
    {"type": "string", "pattern": "^a", "maxLength": 2},
    {"type": "string", "format": "date", "description": "A day"},
    {"type": ["number", "null"], "minimum": 1},
    {"type": ["string", "null"], "enum": ["a", "b"]},
    {"enum": ["a", "", None]},
    {"enum": [1, 2]},
    {"enum": [1, "1", 2.5]},
    {"const": True},
    {"allOf": [{"type": "number", "maximum": 1}, {"type": "integer", "maximum": 2}]},
]


@pytest.mark.parametrize(
    "schema", [MEET, TRAVEL, AWKWARD, RENAMED_ROOT, DOCUMENTED, *map(built_in_schema, built_in_names())]
)
def test_a_toml_schema_comes_back_equal(schema):
    written = json_schema_of(schema)
    Draft202012Validator.check_schema(written)
    assert read_schema(written) == (schema, ())


def random_member(chance, definitions, depth):
    shape = chance.choice(["plain", "union", *(["object", "list", "nullable", "reference"] if depth else [])])
    if shape == "plain":
        return chance.choice(PLAIN)
    if shape == "union":
        return {"anyOf": chance.sample(PLAIN, 2)}
    if shape == "object":
        return random_object(chance, definitions, depth - 1)
    inner = random_member(chance, definitions, depth - 1)
    if shape == "list":
        return {"type": "array", "items": inner} | chance.choice([{}, {"minItems": 1}, {"x-ordered": True}])
    if shape == "nullable":
        return {"anyOf": [inner, {"type": "null"}], "default": None}
    definitions[name := f"d{len(definitions)}"] = inner
    return {"$ref": f"#/$defs/{name}", "description": "Beside"}


def random_object(chance, definitions, depth):
    keys = chance.sample(KEYS, chance.randint(1, 3))
    properties = {key: random_member(chance, definitions, depth) for key in keys}
    closed = chance.choice([{}, {"additionalProperties": False}])
    return {"type": "object", "properties": properties, "required": keys[: chance.randint(0, 2)]} | closed


def random_root(chance):
    definitions = {}
    first, second = (random_object(chance, definitions, 3) for _ in range(2))
    tagged = [
        each | {"properties": each["properties"] | {"kind": {"const": name}}}
        for each, name in ((first, "a"), (second, "b"))
    ]
    roots = [first, first, {"type": "array", "items": first}, {"anyOf": [first, second]}, {"anyOf": tagged}]
    return chance.choice(roots) | {"$defs": definitions}


def near_value(chance, written, definitions):
    """Returns a value that mostly fits."""
    if chance.random() < 0.05:
        return chance.choice(VALUES)
    if "$ref" in written:
        return near_value(chance, definitions[written["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in written:
        return near_value(chance, chance.choice(written["anyOf"]), definitions)
    if "items" in written:
        return [near_value(chance, written["items"], definitions) for _ in range(chance.randint(0, 2))]
    if "properties" in written:
        members = written["properties"] | chance.choice([{}] * 9 + [{"extra": {}}])
        return {key: near_value(chance, each, definitions) for key, each in members.items() if chance.random() < 0.9}
    tried = chance.sample(VALUES, len(VALUES))
    return next(filter(Draft202012Validator(written).is_valid, tried))


def test_a_json_schema_accepts_and_refuses_the_same_documents_when_written_back():
    chance = random.Random(15)
    verdicts = []
    for _ in range(150):
        original = random_root(chance)
        schema, notes = read_schema(original)
        written = json_schema_of(schema)
        assert notes == (), original
        assert read_schema(written).schema == schema == parse_schema(schema_toml(schema)), original
        before, after = Draft202012Validator(original), Draft202012Validator(written)
        for _ in range(20):
            document = near_value(chance, original, original["$defs"])
            verdicts.append(before.is_valid(document))
            assert after.is_valid(document) == verdicts[-1], (original, document)
    assert 0.3 < sum(verdicts) / len(verdicts) < 0.8


@pytest.mark.parametrize(
    ("keywords", "value", "fault"),
    [
        ({"pattern": r"^\p{L}+$"}, "Zoë", ""),
        ({"pattern": r"^\p{L}+$"}, "Z0", "a: 'Z0' does not match"),
        ({"pattern": "^(a|a)+$"}, "a" * 60 + "!", "a: the pattern '^(a|a)+$' takes too long"),
        ({"pattern": "("}, "a", "it can't be checked"),
        ({"not": 5}, "a", "it can't be checked"),
    ],
)
def test_no_keyword_stops_the_check_of_a_document(keywords, value, fault):
    schema, _ = read_schema({"properties": {"a": {"type": "string"} | keywords}})
    found = chief_fault(json_schema_of(schema), {"a": value})
    assert found.startswith(fault) and bool(found) == bool(fault)

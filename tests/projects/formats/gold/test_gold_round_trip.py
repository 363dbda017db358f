"""Gold comes back equal from an import and an export, and valid under the schema that it came with."""

import json
import random
from collections import defaultdict

import jsonschema
import pytest

from projects.formats.answers_json import DECODER, json_text
from projects.formats.gold.exporting import gold_json
from projects.formats.gold.growing import grown
from projects.formats.gold.reading import gold_files
from projects.formats.gold.truths import class_of, gold_truth
from projects.formats.schema_sources import read_schema
from schema.labels import Truth

VALUES = [
    ({"type": "string"}, ["Ada", " two  spaces ", "a\r\nb", "007", "1.459", "NA", "true", "é\u200b", "=1+1"]),
    ({"type": "string", "format": "date"}, ["2026-03-04", "2026-12-31", "1899-01-02"]),
    ({"type": "number"}, [0, 60.0, 1.459, -0.125, 12, 1e-07, 2.5e22, 0.1 + 0.2, 10**30]),
    ({"type": "integer"}, [0, -3, 1000, 1938]),
    ({"type": "boolean"}, [True, False]),
    ({"type": "string", "enum": ["WR", "co-op", "No"]}, ["WR", "co-op", "No"]),
    ({"type": "integer", "enum": [1, 2]}, [1, 2]),
    ({"anyOf": [{"type": "integer"}, {"type": "string"}]}, [1, "1", "NA", "01"]),
    ({"anyOf": [{"type": "number"}, {"type": "string"}]}, [1.5, "1.50", "1,459", "$3"]),
]


def essence(value):
    """Returns JSON without its nulls, in which 1, 1.0 and true differ."""
    if isinstance(value, dict):
        return {key: kept for key, member in value.items() if (kept := essence(member)) is not None} or None
    if isinstance(value, list):
        return list(map(essence, value))
    return None if value is None else repr(value)


def back(schema, given, name=""):
    stored = Truth.model_validate_json(gold_truth(schema, given, name).truth.to_json())
    return json.loads(json_text(gold_json(schema, stored)))


def shape(rng, depth):
    """Returns a JSON Schema, and what makes a value that is valid under it and holds something."""
    kind = rng.choice(["value", "object", "list"]) if depth else "object"
    if kind == "value" or depth > 3:
        described, values = rng.choice(VALUES)
        return described, lambda: rng.choice(values)
    if kind == "list":
        items, item = shape(rng, depth + 1)
        return {"type": "array", "items": items}, lambda: [item() for _ in range(rng.randint(1, 3))]
    members = {key: shape(rng, depth + 1) for key in rng.sample(["a", "b c", "d.e", "value", "Ü"], rng.randint(1, 3))}
    first, *others = members

    def make():
        made = {first: members[first][1]()}
        for key in others:
            empty = [] if members[key][0].get("type") == "array" else None
            made |= rng.choice([{key: members[key][1]()}, {key: members[key][1]()}, {key: empty}, {key: None}, {}])
        return made

    properties = {key: {"anyOf": [members[key][0], {"type": "null"}]} for key in others} | {first: members[first][0]}
    return {"type": "object", "properties": properties, "required": [first], "additionalProperties": False}, make


@pytest.mark.parametrize("seed", range(60))
def test_generated_gold(seed):
    json_schema, make = shape(random.Random(seed), 0)
    schema = read_schema(json_schema).schema.but(decimal_mark=",")
    for gold in (make() for _ in range(4)):
        written = back(schema, DECODER.decode(json.dumps(gold)))
        assert essence(written) == essence(gold)
        jsonschema.validate(written, json_schema)


@pytest.mark.parametrize(
    ("schemas", "folder", "count"),
    [
        ("docubench/schemas", "docubench/labels", 25),
        ("extract-bench/swimming/schema.json", "extract-bench/swimming", 5),
        ("extract-bench/credit/schema.json", "extract-bench/credit", 3),
        ("nda/schema.json", "nda/gold", 83),
    ],
)
def test_public_gold(shared_data, schemas, folder, count):
    source = shared_data / schemas
    schema = read_schema(source).schema
    files = gold_files(shared_data / folder, [])
    by_class = defaultdict(list)
    for file in files:
        by_class[class_of(schema, file.given, file.name, None)].append(file.given)
    schema, _ = grown(schema, by_class)
    assert len(files) == count
    for file in files:
        gold, written = json.loads(file.path.read_bytes()), back(schema, file.given, file.name)
        assert essence(written) == essence(gold), file.name
        original = json.loads((source / file.path.name if source.is_dir() else source).read_bytes())
        validator = jsonschema.Draft202012Validator(original)
        assert validator.is_valid(written) or not validator.is_valid(gold), file.name

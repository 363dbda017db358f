"""Asking for the user's own shape, and reading it. Every reply is scripted, or replayed from a public recording."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from evaluation.readers.vision import prompts
from evaluation.readers.vision.options import VisionOptions
from evaluation.readers.vision.replies import parse_answers
from evaluation.readers.vision.request import Sent
from evaluation.readers.vision.respelling import Respelling
from evaluation.readers.vision_reader import VisionReader
from projects.formats.answers_json import DECODER
from projects.formats.schema_sources import read_schema
from projects.formats.shaped_answers import shaped_reading
from schema.fields import FieldDef, Schema
from schema.json_schema.notes import SchemaNotes
from schema.json_schema.reading import schema_from_json
from schema.schema_file import load_schema
from tests.evaluation.loopback import Loopback, completion
from tests.schema.nesting.samples import MEET, MEET_JSON, TRAVEL

OPTIONS = VisionOptions(base_url="http://127.0.0.1/v1", model="m")
KEYWORDS = {"type", "description", "properties", "required", "additionalProperties", "items", "anyOf", "enum", "format"}
SUPPLIER = {"type": "object", "description": "Who sold it", "properties": {"name": {"type": "string", "maxLength": 9}}}
ORDER = schema_from_json(
    {
        "type": "object",
        "required": ["count"],
        "properties": {
            "supplier": SUPPLIER,
            "count": {"type": "integer", "description": "How many boxes"},
            "state": {"enum": ["open", "paid"]},
            "tags": {"type": "array", "items": {"type": "string"}},
        },
    },
    SchemaNotes(),
)


def within(schema):
    yield schema
    for each in (
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", ()),
        *filter(None, [schema.get("items")]),
    ):
        yield from within(each)


def asked(schema, **options):
    """The request's JSON schema, once it is seen to keep OpenAI's and Claude's rules."""
    sent = prompts.response_format(schema, OPTIONS.but(**options))["json_schema"]
    Draft202012Validator.check_schema(sent["schema"])
    parts = list(within(sent["schema"]))
    assert sent["strict"] and sent["schema"]["type"] == "object"
    assert sum("anyOf" in each or isinstance(each["type"], list) for each in parts) <= 16
    for each in parts:
        assert set(each) <= KEYWORDS
        assert "enum" not in each or isinstance(each["type"], str)
        if "properties" in each:
            assert (each["required"], each["additionalProperties"]) == (list(each["properties"]), False)
    return sent["schema"]


def parse(schema, reply, *how):
    return parse_answers(json.dumps(reply), schema, Respelling(how[0] if how else "none", [Sent()], *how[1:]))


def values(answers):
    return {name: answer.value for name, answer in answers.items()}


@pytest.fixture
def read(make_project):
    project = make_project(["Total 9.00"])

    def through_the_server(schema, reply, **options):
        with Loopback(completion(reply)) as server:
            return VisionReader().read(project.source(next(iter(project.documents))), schema, server.setup(**options))

    return through_the_server


def test_the_request_has_the_user_s_nesting_types_and_words():
    members = asked(ORDER)["properties"]
    assert members["count"] == {"type": "integer", "description": "How many boxes"}
    assert members["supplier"]["properties"] == {"name": {"type": ["string", "null"]}}
    assert members["supplier"]["description"] == "Who sold it"
    assert members["state"] == {"anyOf": [{"type": "string", "enum": ["open", "paid"]}, {"type": "null"}]}
    assert members["tags"] == {"type": "array", "items": {"type": "string"}}
    prompt = prompts.render("precise", ORDER, OPTIONS)
    assert '- "supplier": an object. Who sold it\n  - "name": text. {"maxLength": 9}' in prompt
    assert '- "count": a whole JSON number. How many boxes' in prompt
    assert '"supplier" (an object with "name")' in prompts.render("plain", ORDER, OPTIONS)


def test_lists_inside_rows_are_read_as_an_import_reads_them(read):
    assert read(MEET, MEET_JSON).but(reply=None) == shaped_reading(MEET, DECODER.decode(json.dumps(MEET_JSON)))


def test_boxes_and_confidences_stand_beside_each_value(read):
    def beside(given):
        if isinstance(given, dict):
            return {key: [] if key == "records" and not each else beside(each) for key, each in given.items()}
        if isinstance(given, list):
            return list(map(beside, given))
        box = [] if given is None else [300, 100, 400, 300]
        return {"value": given, "page": int(bool(box)), "box_2d": box, "confidence": 0.75}

    reply = beside(MEET_JSON)
    Draft202012Validator(asked(MEET, boxes="gemini", confidence=True)).validate(reply)
    reading, bare = read(MEET, reply, boxes="gemini", confidence=True), parse(MEET, MEET_JSON)
    rows = [*reading.tables["heats"], *reading.tables["officials"], reading.fields]
    found = [answer for row in rows for answer in row.values() if answer.value]
    assert {(answer.places[0].box, answer.confidence) for answer in found} == {((0.1, 0.3, 0.3, 0.4), 0.75)}
    for own, other in zip(reading.tables["heats"], bare.tables["heats"], strict=True):
        assert [(each.value, each.starts) for each in own.values()] == [
            (each.value, each.starts) for each in other.values()
        ]


@pytest.mark.parametrize(
    "reply",
    [
        {"supplier": {"name": "Mill"}, "tags": ["a"]},
        {"order": {"Supplier": {"Name": {"value": "Mill", "reason": None}}, "tags": {"value": ["a"]}}},
        {"supplier.name": {"value": "Mill", "reason": None}, "tags": [{"value": "a"}]},
        {"fields": {"supplier_name": "Mill"}, "tables": {"tags": ["a"]}},
    ],
)
def test_a_nested_or_a_flat_reply_gives_the_same(reply):
    reading = parse(ORDER, reply)
    assert values(reading.fields) == {"supplier.name": "Mill"}
    assert [list(values(row).values()) for row in reading.tables["tags"]] == [["a"]]


def test_a_wrong_shape_fails_only_its_value_and_an_unknown_member_is_named():
    fields = parse(ORDER, {"supplier": "Mill", "count": 2, "colour": "red"}).fields
    assert {name: each.wrong_shape for name, each in fields.items()} == {
        "supplier.name": True,
        "count": False,
        "colour": False,
    }


def test_a_model_that_names_the_class_gets_each_one_s_fields(read):
    valid = Draft202012Validator(asked(TRAVEL)).is_valid
    reply = {"document": {"class": "train", "total": 9.5, "seat": "12A"}}
    assert valid(reply) and not valid({"document": reply["document"] | {"class": "hotel"}})
    assert values(read(TRAVEL, reply).fields) == {"class": "train", "total": "9.5", "seat": "12A"}
    assert values(parse(TRAVEL, {"Class": "hotel", "nights": 2}).fields) == {"class": "hotel", "nights": "2"}
    assert all(said in prompts.render("precise", TRAVEL) for said in ("What was paid", "The fare", '"document"'))


def test_a_document_that_is_a_list_is_asked_for_in_an_object_and_read_bare_too():
    schema = schema_from_json({"type": "array", "items": SUPPLIER}, SchemaNotes())
    (key,) = asked(schema)["properties"]
    for reply in ({key: [{"name": "Mill"}]}, [{"name": "Mill"}]):
        assert list(map(values, *parse(schema, reply).tables.values())) == [{"name": "Mill"}]


@pytest.mark.parametrize("options", [{}, {"boxes": "gemini"}, {"boxes": "qwen2", "confidence": True}])
@pytest.mark.parametrize("name", ["receipt", "invoice"])
def test_the_built_in_schemas_keep_claude_s_limit(name, options):
    assert "reason" in asked(load_schema(name), **options)["properties"]["total"]["properties"]


@given(
    st.lists(st.sampled_from(["text", "number", "date", "choice", "checkbox"]), min_size=1, max_size=60), st.booleans()
)
def test_a_schema_of_any_size_can_say_that_nothing_is_there(kinds, is_nested):
    def nothing(part):
        if "properties" in part:
            return {key: nothing(each) for key, each in part["properties"].items()}
        return part["enum"][0] if "enum" in part else "" if part.get("type") == "string" else None

    names = [f"g{at % 3}.f{at}" if is_nested else f"f{at}" for at in range(len(kinds))]
    schema = Schema(
        fields=[FieldDef(name=name, kind=kind, choices=("a",)) for name, kind in zip(names, kinds, strict=True)]
    )
    sent = asked(schema)
    Draft202012Validator(sent).validate(nothing(sent))
    assert values(parse(schema, nothing(sent)).fields) == dict.fromkeys(names)


def test_a_number_that_had_to_be_asked_for_as_text_is_still_a_number(read):
    schema = Schema(decimal_mark=",", fields=[FieldDef(name=f"sums.n{at}", kind="number") for at in range(17)])
    members = asked(schema)["properties"]["sums"]["properties"]
    assert [members[key]["type"] for key in ("n15", "n16")] == [["number", "null"], "string"]
    last = read(schema, {"sums": {"n16": "1.459"}}).fields["sums.n16"]
    assert (last.value, last.number) == ("1.459", True)


def test_a_schema_too_deep_for_strict_mode_is_sent_without_it():
    schema = Schema(fields=[FieldDef(name=".".join("abcdefghijk"))])
    assert prompts.response_format(schema, OPTIONS)["json_schema"]["strict"] is False


def test_docubench_s_schemas_are_strict_and_its_recorded_answers_read_as_when_imported(shared_data, read):
    for file in sorted((shared_data / "docubench" / "schemas").glob("*.json"))[::5]:
        schema = read_schema(file).schema
        asked(schema)
        recorded = json.loads((file.parent.parent / "results" / "gpt" / file.name).read_text(encoding="utf-8"))["data"]
        imported = shaped_reading(schema, DECODER.decode(json.dumps(recorded)))
        assert read(schema, recorded).but(reply=None) == imported


def test_a_full_invoice_is_asked_for_and_read(read):
    schema = load_schema("full-invoice")
    assert list(asked(schema)["properties"]["vendor"]["properties"]) == ["name", "address", "tax_id", "iban"]
    prompt = prompts.render("precise", schema, OPTIONS)
    assert '"currency": a currency, as its three-letter ISO 4217 code.' in prompt
    assert '"tax_rate": a JSON number. 19% is 19, not 0.19.' in prompt
    reply = {"vendor": {"iban": "DE89 3704"}, "currency": "EUR", "taxes": [{"tax_rate": 5.5}]}
    reading = read(schema, reply)
    assert (reading.fields["vendor.iban"].value, reading.fields["currency"].value) == ("DE89 3704", "EUR")
    assert reading.tables["taxes"][0]["tax_rate"].value == "5.5"

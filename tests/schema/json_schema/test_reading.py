import datetime
import enum
from decimal import Decimal
from typing import Annotated, Literal

import pydantic
import pydantic.v1
import pytest

from projects.formats.schema_sources import read_schema
from schema.errors import Refusal
from schema.json_schema.inferring import inferred
from schema.json_schema.writing import json_schema_of
from schema.nesting.flattening import flatten
from schema.nesting.tree import root_list, tree_of

TEXT, NUMBER = {"type": "string"}, {"type": "number"}


def having(**properties):
    return {"type": "object", "properties": properties}


def list_of(items):
    return {"type": "array", "items": items}


def kinds(schema):
    columns = {f"{table.name}/{each.name}": each.kind for table in schema.tables for each in table.columns}
    return {field.name: field.kind for field in schema.fields} | columns


class Currency(enum.Enum):
    EUR = "EUR"
    USD = "USD"


@pytest.mark.parametrize("library", [pydantic, pydantic.v1])
def test_a_pydantic_model_gives_groups_tables_and_lists(library):
    class Party(library.BaseModel):
        name: str

    class Line(library.BaseModel):
        tags: list[str]
        amount: Decimal

    class Invoice(library.BaseModel):
        seller: Party = library.Field(description="Who sells")
        buyer: Party | None = None
        day: datetime.date = library.Field(title="Date of issue")
        sent: datetime.datetime
        currency: Currency
        paid: bool = False
        lines: list[Line]

    schema, notes = read_schema(Invoice)
    assert (schema.name, notes) == ("Invoice", ())
    assert kinds(schema) == {
        **{"seller.name": "text", "buyer.name": "text", "day": "date", "sent": "text", "currency": "choice"},
        **{"paid": "checkbox", "lines/amount": "number", "lines/tags": "text"},
    }
    assert [(each.required, each.help) for each in map(schema.field, ("day", "paid"))] == [
        (True, "Date of issue"),
        (False, ""),
    ]
    assert tree_of(schema).members["seller"].group.help == "Who sells"
    assert schema.field("currency").choices == ("EUR", "USD")


BILL = having(total=NUMBER)


@pytest.mark.parametrize(
    "wrapped",
    [
        {"name": "bill", "strict": True, "schema": BILL},
        {"model": "m", "response_format": {"type": "json_schema", "json_schema": {"name": "bill", "schema": BILL}}},
        [{"type": "function", "function": {"name": "bill", "parameters": BILL}}],
        {"name": "bill", "input_schema": BILL},
        {"name": "bill", "schema_definition": BILL},
        {"$ref": "#/definitions/bill", "title": "bill", "definitions": {"bill": BILL}},
    ],
)
def test_wrappers_are_taken_off(wrapped):
    schema, _ = read_schema([wrapped])
    assert (schema.name, kinds(schema)) == ("bill", {"total": "number"})


def test_gemini_s_spelling_is_read():
    members = {"a": {"type": "STRING", "format": "enum", "enum": ["x"], "nullable": True, "items": None}}
    members["b"] = {"any_of": [{"type": "INTEGER"}], "minimum": 0, "exclusiveMinimum": True}
    schema, _ = read_schema({"responseSchema": {"type": "OBJECT", "properties": members, "propertyOrdering": ["b"]}})
    assert list(json_schema_of(schema)["properties"].items()) == [
        ("b", {"type": "integer", "exclusiveMinimum": 0}),
        ("a", {"type": ["string", "null"], "enum": ["x", None]}),
    ]


@pytest.mark.parametrize(
    ("written", "kind", "choices"),
    [
        ({"type": "string", "pattern": "^[0-9]+$"}, "text", ()),
        ({"type": "string", "pattern": r"^(?!^[-+.]*$)[+-]?0*\d*\.?\d*$"}, "number", ()),
        ({"type": ["integer", "string"]}, "text", ()),
        ({"enum": [1, -1, None]}, "choice", ("1", "-1")),
        ({"enum": [5.5, 19]}, "number", ()),
        ({"enum": ["A+", "A-", ""]}, "choice", ("A+", "A-")),
        ({"enum": [1, "1"]}, "text", ()),
        ({"oneOf": [{"const": "a", "title": "A"}, {"const": "b"}]}, "choice", ("a", "b")),
        ({"anyOf": [{"const": "a"}, TEXT]}, "text", ()),
        ({"anyOf": [{"not": {}}, {"type": "string", "format": "date"}]}, "date", ()),
        ({"$ref": "#/properties/a~1b/anyOf/0"}, "number", ()),
    ],
)
def test_a_value_s_kind(written, kind, choices):
    field = read_schema(having(value=written, **{"a/b": {"anyOf": [NUMBER]}})).schema.field("value")
    assert (field.kind, field.choices, field.pattern) == (kind, choices, None)


def test_awkward_keys_keep_their_values_apart():
    given = {"a.b": "1", "a": {"b": "2"}, "Total": "3", "total": "4", "": "5", " x": "6", "k" * 400: "7"}
    schema, _ = read_schema(having(**{key: having(b=TEXT) if key == "a" else TEXT for key in given}))
    names = ["a.b", "a.b (2)", "Total", "total (2)", "unnamed", "x", "k" * 290]
    assert flatten(tree_of(schema), given).fields == dict(zip(names, "1234567", strict=True))


def test_a_root_list_is_one_table_whose_order_counts_only_if_it_says_so():
    schema, _ = read_schema(list_of(having(stops=list_of(TEXT) | {"x-ordered": True})))
    table = root_list(tree_of(schema)).table
    assert (table.name, table.ordered, table.lists[0].ordered) == ("items", False, True)


def test_what_cannot_be_carried_is_named_and_the_rest_loads():
    schema, notes = read_schema(
        having(
            parts=list_of(having(name=TEXT, parts={"$ref": "#/properties/parts"})),
            prices={"type": "object", "additionalProperties": NUMBER},
            point={"type": "array", "prefixItems": [NUMBER, NUMBER]},
            old_point=list_of([NUMBER, NUMBER]),
            either={"anyOf": [TEXT, list_of(TEXT)]},
            far={"$ref": "address.json#/street"},
            lost={"$ref": "#/$defs/Lost"},
            pay={"oneOf": [having(card=TEXT), having(iban=TEXT)]},
            note={"not": {"$ref": "other.json"}},
        )
    )
    assert list(kinds(schema)) == ["pay.card", "pay.iban", "note", "parts/name"]
    assert notes == (
        "Left out, as it is recursive: parts[].parts.",
        "Left out, as it is a map with free keys: prices.",
        "Left out, as it is a tuple: point, old_point.",
        "Left out, as it is a union of plain values, objects or lists: either.",
        "Left out, as it refers to another file or address, which is never fetched: far.",
        "Left out, as it refers to #/$defs/Lost, which isn't in the file: lost.",
        "A union is read as one shape, with the members of all its branches: pay.",
        "Read as text, as it has no type: note.",
        "The keyword not is dropped, as it holds a reference or is malformed: note.",
    )
    assert "$ref" not in str(json_schema_of(schema))


def test_a_base_that_is_also_a_member_is_no_recursion():
    base = {"$ref": "#/$defs/Base"}
    schema, notes = read_schema({"allOf": [base, having(other=base)], "$defs": {"Base": having(name=TEXT)}})
    assert (list(kinds(schema)), notes) == (["name", "other.name"], ())


def doubling(twice):
    definitions = {f"d{n}": twice({"$ref": f"#/$defs/d{n + 1}"}) for n in range(30)}
    return having(a={"$ref": "#/$defs/d0"}) | {"$defs": definitions | {"d30": TEXT}}


def nested_lists(levels):
    return list_of(nested_lists(levels - 1)) if levels else TEXT


@pytest.mark.parametrize(
    ("written", "limit"),
    [
        (doubling(lambda each: having(a=each, b=each)), "5,000 fields"),
        (doubling(lambda each: {"anyOf": [each, each]}), "references written out"),
        (having(a={"allOf": [{"anyOf": [TEXT, TEXT]}] * 40}), "references written out"),
        (nested_lists(41), "40 levels"),
        (having(a=TEXT | {"description": "x" * 10_000_000}), "10 MB"),
    ],
    ids=range(5),
)
def test_a_schema_past_a_limit_is_refused(written, limit):
    with pytest.raises(Refusal, match=limit):
        read_schema(written)


def test_hints_are_followed_or_named():
    def stickler(**hints):
        return {f"x-aws-stickler-{key.replace('_', '-')}": value for key, value in hints.items()}

    tolerance = {"metrics": [{"metric_id": "number_tolerance", "params": {"tolerance": 0.05}, "weight": 2}]}
    schema, notes = read_schema(
        having(
            a=TEXT | {"evaluation_config": "string_exact"},
            b=TEXT | stickler(comparator="LevenshteinComparator", threshold=0.9, weight=2),
            c=NUMBER | {"evaluation_config": tolerance},
            d=NUMBER | stickler(comparator="NumericComparator", comparator_config={"relative_tolerance": 0.1}),
            e=TEXT | {"evaluation_config": "string_semantic"},
            f={"anyOf": [{"type": "integer"}, TEXT | {"evaluation_config": "string_semantic"}]},
            g=NUMBER | {"evaluation_config": "string_fuzzy"},
        )
    )
    a, b, c, d, e, _, g = schema.fields
    assert (a.case_counts, b.likeness, c.tolerance, d.tolerance_percent) == (True, 0.9, Decimal("0.05"), 10)
    assert (e.likeness, g.likeness) == (1, 1)
    assert [note for note in notes if " sets " not in note] == [
        "The hint x-aws-stickler-weight is not followed: b.",
        "The hint number_tolerance is followed without its weight: c.",
        "The hint string_semantic is not followed: e, f.",
        "The hint string_fuzzy is not followed: g.",
    ]


def test_a_bad_setting_is_refused_with_its_path():
    with pytest.raises(Refusal, match=r"at rows\[\]\.a, kind"):
        read_schema(having(rows=list_of(having(a=TEXT | {"x-truthdesk": {"kind": "cash"}}))))


def test_a_discriminated_root_gives_classes():
    class Hotel(pydantic.BaseModel):
        kind: Literal["hotel", "motel"]
        total: float = pydantic.Field(description="The bill")
        room: int

    class Train(pydantic.BaseModel):
        kind: Literal["train"]
        total: float = pydantic.Field(description="The fare")
        room: str

    schema, _ = read_schema(pydantic.RootModel[Annotated[Hotel | Train, pydantic.Field(discriminator="kind")]])
    assert (schema.class_field, schema.classes) == ("kind", ("hotel", "motel", "train"))
    assert schema.names == ["kind", "total", "room", "room (train)"]
    assert schema.of_class("train").field("total").help == "The fare"
    assert json_schema_of(schema, "train")["properties"]["kind"]["enum"] == ["train"]
    assert list(json_schema_of(schema, "train")["properties"]) == ["kind", "total", "room"]


def test_openapi_s_mapping_names_the_classes():
    written = {
        "oneOf": [{"$ref": "#/components/schemas/Hotel"}, {"$ref": "#/components/schemas/Train"}],
        "discriminator": {"propertyName": "kind", "mapping": {"inn": "#/components/schemas/Hotel"}},
        "components": {"schemas": {"Hotel": having(kind=TEXT, nights=NUMBER), "Train": having(kind=TEXT)}},
    }
    schema, _ = read_schema(written)
    assert (schema.classes, schema.field("nights").classes) == (("inn", "Train"), ("inn",))


def test_a_schema_is_inferred_from_values():
    first = {"day": "2026-03-14", "rank": 1, "who": {"name": "A"}, "tags": [], "rows": [{"n": 1, "ok": True}]}
    second = {"day": None, "rank": "DSQ", "who": None, "tags": None, "rows": [{"n": 2.5}], "code": "2026-13-45"}
    assert kinds(inferred([first, second])) == {
        **{"day": "date", "rank": "text", "who.name": "text", "code": "text"},
        **{"tags/value": "text", "rows/n": "number", "rows/ok": "checkbox"},
    }

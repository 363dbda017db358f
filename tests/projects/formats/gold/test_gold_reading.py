import json

from projects.formats.gold.reading import read_gold
from projects.formats.gold.truths import gold_truth
from schema.fields import FieldDef, Schema, TableDef

SCHEMA = Schema(
    decimal_mark=",",
    fields=(FieldDef(name="total", kind="money"), FieldDef(name="shop.name"), FieldDef(name="shop.city")),
    tables=(TableDef(name="items", columns=(FieldDef(name="name"), FieldDef(name="count", kind="number"))),),
)


def read(folder, files):
    for name, given in files.items():
        (folder / name).write_text(given if isinstance(given, str) else json.dumps(given))
    return read_gold(folder, SCHEMA)


def test_files_are_named_for_their_documents_and_a_broken_one_costs_only_itself(tmp_path):
    files = {"a.json": {"total": 1.459}, "b.GOLD.json": {"total": 2}, "b.json": {}, "schema.json": {}, "c.json": "{"}
    found = read(tmp_path, files)
    assert {name: truth.fields["total"].value for name, truth in found.truths.items()} == {"a": "1.459", "b": "2.00"}
    assert [path.name for path, _ in found.failed] == ["c.json"]


def test_omitted_is_absent_unless_it_is_to_mean_unlabelled(tmp_path):
    truth = read(tmp_path, {"a.json": {"total": None}}).truths["a"]
    assert {label.state for label in truth.fields.values()} == {"absent"}
    assert truth.tables["items"].null
    assert list(gold_truth(SCHEMA, {"total": None}, omitted="unlabelled").truth.entries) == ["total"]


def test_a_value_of_the_wrong_shape_is_named_and_unlabelled(tmp_path):
    found = read(tmp_path, {"a.json": {"total": 1, "shop": "Aldi", "items": [{"name": "x", "count": [1]}], "tip": 1}})
    assert list(found.truths["a"].fields) == ["total"]
    assert found.truths["a"].rows("items")[0].unlabelled == ("count",)
    assert found.notes == [
        "Not in the schema, so left out: tip (a).",
        "Of the wrong shape, so left unlabelled: shop (a), items.count (a).",
    ]

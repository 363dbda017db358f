import json

import pytest
from click.testing import CliRunner
from jsonschema import Draft202012Validator

from labeler import api
from labeler.cli import main
from projects.formats.gold.values import json_of, label_from
from projects.formats.schema_sources import read_schema
from projects.formats.shaped_answers import shaped_reading
from schema.errors import Refusal
from schema.json_schema.writing import json_schema_of
from schema.nesting.tree import tree_of

HOTEL = {"properties": {"total": {"type": "number"}, "class": {"type": "string"}, "extras": {"type": "object"}}}
TRAIN = {"properties": {"total": {"type": "number", "description": "The fare"}, "class": {"enum": [1, 2]}}}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content), encoding="utf-8-sig")


@pytest.mark.parametrize(
    "files",
    [
        {"hotel.json": HOTEL, "train.JSON": TRAIN, "._hotel.json": 0, ".DS_Store": 0, "notes.txt": 0},
        {"hotel.schema.json": HOTEL, "train-schema.json": TRAIN, "bill.json": {"total": 1}},
        {"hotel/schema.json": HOTEL, "train/schema.json": TRAIN, "hotel/bill.json": {"total": 1}},
        {"schemas/hotel.json": HOTEL, "schemas/train.json": TRAIN, "index.json": 0},
    ],
)
def test_a_folder_s_schemas_are_classes(tmp_path, files):
    write(tmp_path / "travel", files)
    schema, notes = read_schema(tmp_path / "travel")
    assert (schema.name, schema.classes) == ("travel", ("hotel", "train"))
    assert schema.names == ["document class", "total", "class", "class (train)"]
    assert notes == ("Left out, as it is a map with free keys: hotel.extras.",)


def test_a_schema_beside_gold_goes_by_its_folder(tmp_path):
    write(tmp_path / "hotels", {"schema.json": HOTEL, "bill.gold.json": {"total": 1}})
    schema, _ = read_schema(tmp_path / "hotels")
    assert (schema.name, schema.names) == ("hotels", ["total", "class"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ('{"type": ', "line 1"),
        ('{"total": 1, "items": [{"a": 1}]}', "it is no JSON Schema"),
        ('{"properties": {"a": {"type": "string"}, "a": {}}}', '"a" is given twice'),
        ('{"$ref": "other.json"}', "never fetched"),
        ('{"properties": {"a": {"type": "float"}}}', "'float' is no type of JSON Schema: a"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, text, cause):
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(Refusal, match=f"^bad.json can't be used: .*{cause}"):
        read_schema(tmp_path / "bad.json")


def test_init_prints_notes_and_the_schema_command_writes_a_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"hotel.json": HOTEL, "train.json": TRAIN})
    made = CliRunner().invoke(main, "init p --schema hotel.json --schema train.json")
    assert made.stderr == "Left out, as it is a map with free keys: hotel.extras.\n"
    written = json.loads(CliRunner().invoke(main, "schema p --class train").stdout)
    assert written == api.json_schema("p", "train")
    assert written["properties"]["total"] == TRAIN["properties"]["total"]
    assert written["properties"]["class"]["enum"] == [1, 2]
    assert "There is no class named bus" in CliRunner().invoke(main, "schema p --class bus").stderr
    assert api.init("q", HOTEL) == ["Left out, as it is a map with free keys: extras."]


def test_docubench_loads_as_one_schema_whose_classes_keep_their_own_shapes(shared_data):
    folder = shared_data / "docubench"
    schema, notes = read_schema(folder / "schemas")
    assert (len(schema.classes), notes) == (25, ())
    for name in schema.classes:
        original, gold = (json.loads((folder / part / f"{name}.json").read_bytes()) for part in ("schemas", "labels"))
        assert set(tree_of(schema.of_class(name)).members) == {"class", *original["properties"]}
        # Some of the gold has null where its own schema allows none.
        before, after = (
            sorted((fault.json_path, fault.instance) for fault in Draft202012Validator(each).iter_errors(gold))
            for each in (original, json_schema_of(schema, name))
        )
        assert after == before, name
        assert all(value is None for _, value in after), name


def test_a_decimal_written_as_text_reads_one_way_in_gold_and_answers():
    schema, _ = read_schema({"properties": {"weight": {"type": ["number", "string"]}}})
    label = label_from(schema, schema.field("weight"), "1.500")
    assert (label.value, label.two_ways) == ("1.5", False)
    assert json_of(schema, schema.field("weight"), label) == "1.500"
    assert shaped_reading(schema, {"weight": "1.500"}).fields["weight"].number
    assert not shaped_reading(schema, {"weight": "1,500"}).fields["weight"].number

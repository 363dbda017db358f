"""Importing gold JSON into a project, and exporting it."""

import json

import pytest

from evaluation.testsets.content import counted_content
from projects.formats.exporting import export_set
from projects.formats.storing.importing import import_set
from projects.formats.storing.previewing import preview_set
from projects.project import Project
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.labels import Label
from tests.labeler.window.person import write_pdf
from tests.schema.nesting.samples import MEET, MEET_JSON, TRAVEL

TEXT = {"type": "string"}
NAMED = {"type": "object", "properties": {"name": TEXT}}


def write_set(root, golds, schema=None, without=()):
    """Writes `gold` and `documents`, and returns the first."""
    for folder in ("gold", "documents"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    if schema:
        (root / "schema.json").write_text(json.dumps(schema))
    for name, gold in golds.items():
        (root / "gold" / f"{name}.json").write_text(json.dumps(gold))
        if name not in without:
            write_pdf(root / "documents" / f"{name}.pdf", [f"This is the document that is called {name}", "Ada Reed"])
    return root / "gold"


def exported(project, out):
    report = export_set(project, out, "json", force=True)
    files = (file for file in out.glob("*.json") if file.name != "schema.json")
    return {file.stem: json.loads(file.read_bytes()) for file in files}, report.details()


def labels(project, name):
    return project.labels.get(project.documents.named(name).id)


def test_a_new_project_takes_the_schema_and_the_documents_next_to_the_gold(tmp_path):
    gold = write_set(tmp_path / "set", {"a": {"name": "Ada Reed"}, "b": {"name": "Bo"}}, NAMED, without=["b"])
    (gold / "c.json").write_text("{")
    report = import_set(tmp_path / "project", gold.parent, "json", checked_by="Ann")
    assert report.summary() == (
        "Imported 1 document and 1 label (1 checked). 1 gold file matched no document. 1 file could not be imported."
    )
    with Project.open(tmp_path / "project") as project:
        name = labels(project, "a").fields["name"]
        assert (name.value, len(name.places), name.checked, name.place_checked) == ("Ada Reed", 1, True, False)


def test_without_a_schema_one_is_inferred(tmp_path):
    golds = {"a": {"total": 1.459, "tags": ["x"], "paid": True}}
    import_set(tmp_path / "project", write_set(tmp_path / "set", golds), "json", checked_by="Ann")
    with Project.open(tmp_path / "project") as project:
        assert project.schema.field("paid").kind == "checkbox"
        assert exported(project, tmp_path / "out")[0] == golds


def test_members_that_the_schema_lacks_are_added_unless_it_forbids_them(tmp_path):
    rows = {"type": "array", "items": NAMED}
    schema = {"properties": {"rows": rows, "shop": NAMED | {"additionalProperties": False}}}
    gold = {"rows": [{"name": "x", "size": 2, "tags": ["y"]}], "shop": {"name": "z", "city": "Ulm"}, "tip": 1}
    report = import_set(tmp_path / "p", write_set(tmp_path / "set", {"a": gold}, schema), "json", checked_by="Ann")
    assert "as it gains: tip, rows[].size, rows[].tags." in report.details()
    assert "Not in the schema, so left out: shop.city (a)." in report.details()
    with Project.open(tmp_path / "p") as project:
        assert exported(project, tmp_path / "out")[0] == {"a": gold | {"shop": {"name": "z"}}}


def test_another_schemas_gold_is_refused(tmp_path):
    gold = write_set(tmp_path / "set", {"a": {"data": {"name": "x"}}}, NAMED)
    with pytest.raises(Refusal, match=r"None of its members is in the schema\. It has data"):
        preview_set(tmp_path / "project", gold, "json")


def test_a_document_may_be_a_list(tmp_path):
    golds = {"a": [{"name": "x"}, {"name": "y"}], "b": []}
    gold = write_set(tmp_path / "set", golds, {"type": "array", "items": NAMED})
    import_set(tmp_path / "project", gold, "json", checked_by="Ann")
    with Project.open(tmp_path / "project") as project:
        assert exported(project, tmp_path / "out")[0] == golds


def test_the_class_is_the_stated_one_the_documents_its_names_or_the_one_that_fits(tmp_path):
    golds = {"a": {"class": "Train", "total": 1}, "hotel": {"total": 2}, "c": {"nights": 3}, "d": {"total": 4}}
    gold = write_set(tmp_path / "set", golds)
    with Project.create(tmp_path / "project", TRAVEL) as project:
        report = import_set(project, gold, "json")
        assert [labels(project, name).class_name(TRAVEL) for name in ("a", "hotel", "c")] == ["train", "hotel", "hotel"]
        assert "seat" not in labels(project, "c").fields
        assert "d.json: Its class can't be told: its members fit hotel, train." in report.details()
        (gold / "a.json").write_text('{"total": 1}')
        assert import_set(project, gold / "a.json", "json").labels == 0


def test_an_export_imports_again_with_its_hidden_classes(tmp_path):
    root = tmp_path / "set"
    golds = {"inn/a": {"name": "x", "tip": 1}, "rail/schema.gold": {"name": "y"}}
    for name, given in golds.items():
        file = root / f"{name}.json"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(given))
        (file.parent / "schema.json").write_text(json.dumps(NAMED))
        write_pdf(root / f"{name.removesuffix('.gold')}.pdf", [f"This is the document that is called {name}"])
    import_set(tmp_path / "first", root, "json", checked_by="Ann")
    with Project.open(tmp_path / "first") as first:
        assert exported(first, tmp_path / "out")[0] == {"a": golds["inn/a"], "schema.gold": golds["rail/schema.gold"]}
        assert import_set(first, tmp_path / "out", "json").labels == 0
    import_set(tmp_path / "second", tmp_path / "out", "json", options={"documents": root})
    with Project.open(tmp_path / "second") as second:
        assert labels(second, "schema").class_name(second.schema) == "rail"
        assert labels(second, "a").fields["tip"].value == "1"


def test_an_unfinished_document_is_left_out_and_an_invalid_one_is_named(tmp_path):
    schema = {"properties": {"name": TEXT, "city": TEXT}, "required": ["name"]}
    golds = {"a": {"name": " Ada  Reed", "city": ""}, "b": {"name": "Bo"}, "c": {"city": "Ulm"}, "d": {"name": " Di"}}
    import_set(tmp_path / "project", write_set(tmp_path / "set", golds, schema), "json", checked_by="Ann")
    with Project.open(tmp_path / "project") as project:
        project.labels.save(project.documents.named("b").id, {"city": Label(value="Rome")}, "Ann")
        mended = labels(project, "d").fields["name"].but(value="Dee")
        project.labels.save(project.documents.named("d").id, {"name": mended}, "Ann")
        written, notes = exported(project, tmp_path / "out")
    assert written == {"a": golds["a"], "c": {"name": None, "city": "Ulm"}, "d": {"name": "Dee"}}
    assert "would be read as absent: b (city)." in notes and "not valid under the schema: c (name: " in notes


@pytest.fixture
def meet(tmp_path):
    with Project.create(tmp_path / "meet", MEET) as project:
        import_set(project, write_set(tmp_path / "set", {"a": MEET_JSON}), "json", checked_by="Ann")
        yield project


def test_a_native_set_carries_lists_and_classes_into_another_schema(meet, tmp_path):
    export_set(meet, tmp_path / "native", "native")
    with Project.create(tmp_path / "travel", TRAVEL) as travel:
        import_set(travel, tmp_path / "native", "native")
        assert travel.schema.table("heats") == MEET.table("heats")
        assert labels(travel, "a") == labels(meet, "a")
        export_set(travel, tmp_path / "both", "native")
    import_set(meet, tmp_path / "both", "native")
    assert meet.schema.classes == TRAVEL.classes
    assert meet.schema.of_class("train").field("total").help == "The fare"
    assert meet.schema.table("charges").classes == ("hotel",)


def test_a_sets_hash_covers_where_items_start_and_their_order(meet):
    heats = labels(meet, "a").tables["heats"]
    hashes = set()
    for rows in (heats.rows, heats.rows[::-1], tuple(row.but(starts=()) for row in heats.rows)):
        meet.labels.save(1, {"heats": heats.but(rows=rows)}, "Ann")
        hashes.add(counted_content(meet, Monitor()).hash)
    assert len(hashes) == 3


def test_an_export_for_training_asks_only_for_the_fields_of_a_documents_class(tmp_path):
    gold = write_set(tmp_path / "set", {"hotel": {"charges": [{"what": "Bed"}]}, "train": {"seat": "4A"}})
    with Project.create(tmp_path / "project", TRAVEL) as project:
        import_set(project, gold, "json", checked_by="Ann")
        assert export_set(project, tmp_path / "donut", "donut").documents == 2


def test_a_flat_export_says_that_it_does_not_nest(meet, tmp_path):
    assert "may not show their item, in: heats." in export_set(meet, tmp_path / "studio", "label-studio").details()

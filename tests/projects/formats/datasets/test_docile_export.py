import json
import shutil
import subprocess

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from projects.formats.docile.boxes import as_exported
from projects.formats.docile.exporting import annotation
from projects.formats.exporting import export_set
from projects.formats.registry import read_set
from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.errors import Refusal
from schema.geometry import Box
from schema.labels import ExtraField, Label, Place, Row, TableLabel, Truth
from tests.environments import own_environment
from tests.projects.formats.datasets.sample import INK, SCHEMA, darkness, label, labels, save, shop

OFFICIAL = """
import json, sys
from docile.dataset import Dataset
from docile.evaluation import evaluate_dataset
scores = {}
for split in sys.argv[2:]:
    dataset = Dataset(split, sys.argv[1])
    kile, lir = ({each.docid: getattr(each.annotation, part) for each in dataset} for part in ("fields", "li_fields"))
    result = evaluate_dataset(dataset, kile, lir)
    scores[split] = [result.get_metrics(task, same_text=True) for task in ("kile", "lir")]
print(json.dumps(scores))
"""


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docile")
    with shop(folder) as project:
        yield project, folder / "out", export_set(project, folder / "out", "docile")


def load(path):
    return json.loads(path.read_bytes())


def said(entry):
    if isinstance(entry, TableLabel):
        return [{name: said(cell) for name, cell in row.cells.items()} for row in entry.rows]
    return entry.state, entry.value, entry.printed, entry.reason, entry.places, entry.test


def content(truth):
    return {name: said(entry) for name, entry in truth.entries.items()}


def official(folder, *splits):
    python = own_environment("docile", "docile-benchmark==0.3.5")
    done = subprocess.run([python, "-I", "-c", OFFICIAL, folder, *splits], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return {split: [(t["AP"], t["f1"], t["TP"]) for t in tasks] for split, tasks in json.loads(done.stdout).items()}


@pytest.mark.slow
def test_the_official_package_loads_it_and_finds_its_truth_perfect(exported):
    assert official(exported[1], "trainval", "test") == {
        "trainval": [(1, 1, 2), (1, 1, 4)],
        "test": [(1, 1, 1), (1, 1, 2)],
    }


def test_every_pdf_opens_with_its_ink_under_the_box(exported):
    _, out, report = exported
    for path in (out / "pdfs").iterdir():
        written = load(out / f"annotations/{path.stem}.json")
        (total,) = written["field_extractions"]
        with pymupdf.open(path) as document:
            drawn = document[total["page"]].get_pixmap(dpi=200)
        size = written["metadata"]["page_sizes_at_200dpi"][total["page"]]
        assert (total["bbox"], total["text"], [drawn.width, drawn.height]) == (list(INK), "1,200", size)
        assert darkness(Image.frombytes("RGB", size, drawn.samples), total["bbox"]) > 0.9
        assert load(out / f"ocr/{path.stem}.json")["pages"][total["page"]]["dimensions"] == size[::-1]
    assert "invoice" in (out / "ocr/locked.json").read_text()
    splits = {name: load(out / f"{name}.json") for name in ("train", "val", "test", "march")}
    assert splits == {"train": ["test_1.v2 [é]"], "val": ["scan"], "test": ["locked"], "march": ["scan"]}
    for note in ("several splits", "checked in no document: returns"):
        assert note in report.details()


def test_an_import_has_the_same_schema_and_labels_unchecked(exported, tmp_path):
    project, out, _ = exported
    report = import_set(tmp_path / "again", out, "docile")
    assert (report.failed, report.notes, report.checked) == ([], [], 0)
    with Project.open(tmp_path / "again") as again:
        assert again.schema == project.schema
        for document in project.documents:
            twin = again.documents.named(document.name)
            assert content(again.labels.get(twin.id)) == content(project.labels.get(document.id))


texts = st.text(st.characters(codec="utf-8"), min_size=1, max_size=8).filter(str.strip)
edges = st.lists(st.floats(0, 1), min_size=2, max_size=2).map(sorted)
boxes = st.builds(lambda x, y: Box(x[0], y[0], x[1], y[1]), edges, edges)
places = st.builds(Place, page=st.integers(1, 2), exact=st.booleans(), box=boxes, printing=st.integers(0, 1))
values = st.builds(
    Label,
    state=st.sampled_from(["found", "inferred"]),
    value=texts,
    printed=st.none() | texts,
    places=st.lists(places, max_size=3).map(tuple),
)
fields = values | st.sampled_from(["not_printed", "cut_off"]).map(Label.absent)
rows = st.dictionaries(st.sampled_from(["what", "price"]), values, min_size=1).map(lambda cells: Row(cells=cells))
tables = st.lists(rows, max_size=3).map(lambda own: TableLabel(rows=tuple(own)))
parts = {"total": fields, "Café name": fields, "items": tables, "returns": tables}
parts["added"] = values.map(lambda each: each.but(test=ExtraField(number=1)))


@given(st.fixed_dictionaries({}, optional=parts))
def test_any_labels_come_back_the_same(exported, entries):
    project, out, _ = exported
    truth = Truth().changed({name: entry.checked_by("ann") for name, entry in entries.items()})
    if not (copy := out.with_name("copy")).exists():
        shutil.copytree(out, copy)
    written = annotation(SCHEMA, project.documents.named("locked"), as_exported(truth))
    (copy / "annotations/locked.json").write_text(json.dumps(written))
    labelled = read_set(project, copy / "test.json", "docile")
    assert (content(labelled.items[0].truth), labelled.schema, labelled.notes) == (content(truth), SCHEMA, [])


def test_boxes_edited_after_the_export_win_and_are_never_replaced(exported, tmp_path):
    project, out = exported[0], shutil.copytree(exported[1], tmp_path / "out")
    written = load(path := out / "annotations/scan.json")
    written["field_extractions"][0]["text"] = "7"
    del written["line_item_extractions"][0]
    path.write_text(json.dumps(written))
    labelled = read_set(project, out / "val.json", "docile")
    truth = labelled.items[0].truth
    assert (truth.fields["total"].value, truth.fields["date"].value) == ("7.00", "2026-07-08")
    assert list(truth.tables["items"].rows[0].cells) == ["price"]
    assert labelled.notes == ["Changed since the export, so read from the boxes alone: scan total, scan items."]
    with pytest.raises(Refusal, match="never replaced"):
        export_set(project, out, "docile", force=True)


def test_what_nobody_checked_stays_out_and_so_does_its_document_from_the_splits(tmp_path):
    with shop(tmp_path) as project:
        save(project, "scan", {"total": label("5.00", top=0.3)}, place=False)
        project.labels.save(1, {"total": label("6.00")}, "ann")
        project.labels.save(3, labels(), "ann")
        report = export_set(project, out := tmp_path / "out", "docile")
        assert (report.documents, report.unchecked) == (2, 5)
        assert "no box: scan total" in report.details()
        export_set(project, out, "docile", everything=True, force=True)
        assert (len(load(out / "partial.json")), load(out / "unlabeled.json")) == (2, ["locked"])
        assert not (out / "train.json").exists()
        assert not any(load(path)["field_extractions"] for path in (out / "annotations").iterdir())
        totals = [item.truth.fields.get("total") for item in read_set(project, out, "docile").items]
    assert [total and (total.value, total.places) for total in totals] == [None, ("5.00", ()), None]


@pytest.mark.slow
def test_the_real_invoice_survives_import_export_and_import(shared_data, tmp_path):
    import_set(tmp_path / "first", shared_data / "docile", "docile", checked_by="Rossum")
    with Project.open(tmp_path / "first") as first:
        export_set(first, out := tmp_path / "out", "docile")
        import_set(tmp_path / "second", out, "docile")
        with Project.open(tmp_path / "second") as second:
            assert content(second.labels.get(1)) == content(first.labels.get(1))
            assert second.set_words.get(1) == first.set_words.get(1)
            assert second.documents.get(1).hash == first.documents.get(1).hash
    (original,), (ours,) = (map(load, (root / "annotations").iterdir()) for root in (shared_data / "docile", out))
    counts = []
    for part in ("field_extractions", "line_item_extractions"):
        keys = ("fieldtype", "page", "bbox", "text", "line_item_id")
        theirs, own = (sorted([each.get(key) for key in keys] for each in file[part]) for file in (original, ours))
        assert own == theirs
        counts.append((1, 1, len(own)))
    assert ours["metadata"]["page_sizes_at_200dpi"] == original["metadata"]["page_sizes_at_200dpi"]
    assert official(out, "dev") == {"dev": counts}

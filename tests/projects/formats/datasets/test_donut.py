import json
import os
import subprocess

import pytest
from PIL import Image

from projects.formats.exporting import export_set
from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.errors import Refusal
from schema.labels import TableLabel
from tests.environments import own_environment
from tests.projects.formats.datasets.sample import darkness, label, save, shop
from tests.projects.formats.test_cord import entry, write

LOAD = """
import json, sys
from datasets import load_dataset
loaded = load_dataset("imagefolder", data_dir=sys.argv[1])
print(json.dumps({
    split: [[row["image"].size, json.loads(row["ground_truth"])["gt_parse"]] for row in rows]
    for split, rows in loaded.items()
}))
"""
PARSE = {"total": "1,200", "date": "2026-07-08", "items": [{"what": "Thé", "price": "2"}]}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("donut")
    with shop(folder) as project:
        export_set(project, folder / "out", "imagefolder", options={"dpi": 72})
    return folder / "out"


def records(out):
    return {
        path.parent / line["file_name"]: json.loads(line["ground_truth"])
        for path in out.glob("*/metadata.jsonl")
        for line in map(json.loads, path.read_text().splitlines())
    }


@pytest.mark.slow
def test_hugging_face_loads_it_offline(exported, tmp_path):
    python = own_environment("datasets", "datasets>=4,<6", "pillow")
    offline = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    command = [python, "-I", "-c", LOAD, exported]
    done = subprocess.run(command, env=offline, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    sizes = {"train": [100, 200], "validation": [100, 200], "test": [200, 600]}
    assert json.loads(done.stdout) == {split: [[size, PARSE]] for split, size in sizes.items()}


def test_boxes_lie_on_their_ink_in_a_turned_photo_and_in_stacked_pages(exported):
    found = records(exported)
    assert len(found) == 3
    for path, record in found.items():
        (total,) = (each for each in record["boxes"] if each["field"] == "total")
        with Image.open(path) as image:
            assert darkness(image, total["box"]) > 0.9
            assert image.getexif().get(0x0112, 1) == 1


def test_only_fully_checked_documents_go_out(tmp_path):
    with shop(tmp_path) as project:
        project.labels.save(1, {"total": label("6.00")}, "ann")
        save(project, "scan", {"total": label("10.00", "70.00"), "returns": TableLabel()}, place=False)
        report = export_set(project, out := tmp_path / "out", "donut", everything=True)
        (record,) = records(out).values()
        assert record["gt_parse"]["total"] == "10.00"
        assert [each["field"] for each in record["boxes"]] == ["what", "price"]
        assert "locked (returns)" in report.details()

        export_set(project, out, "donut", force=True, options={"tables": False, "text": "normalised"})
        assert sorted(each["gt_parse"]["total"] for each in records(out).values()) == ["10.00", "1200.00"]
        project.documents.remove(2)
        with pytest.raises(Refusal, match="more than 1 page"):
            export_set(project, out, "donut", force=True, options={"tables": False, "max_pages": 1})
        assert len(records(out)) == 2


def parses(tmp_path, folder, **options):
    if not Project.exists(tmp_path / "project"):
        import_set(tmp_path / "project", folder, "cord", checked_by="ann")
    with Project.open(tmp_path / "project") as project:
        export_set(project, tmp_path / "out", "donut", force=True, options=options)
    return {path.stem: record["gt_parse"] for path, record in records(tmp_path / "out").items()}


def test_a_cord_project_gets_its_names_and_nesting_back(tmp_path):
    entries = [
        entry("menu.nm", "Tea", 10),
        entry("menu.price", "1", 10, left=60),
        entry("menu.price", "2", 20, left=60),
        entry("menu.sub.nm", "Ice", 30),
        entry("menu.sub.nm", "Jelly", 40, sub_group=1),
        entry("sub_total.tax_price", "500", 50),
        entry("sub_total.tax_price", "70", 60),
        entry("total.total_price", "TOTAL: 9.000", 70),
    ]
    write(tmp_path / "set/a.png", tmp_path / "set/a.json", entries)
    assert parses(tmp_path, tmp_path / "set")["a"] == {
        "menu": {"nm": "Tea", "price": ["1", "2"], "sub": [{"nm": "Ice"}, {"nm": "Jelly"}]},
        "sub_total": {"tax_price": ["500", "70"]},
        "total": {"total_price": "9.000"},
    }
    assert parses(tmp_path, tmp_path / "set", names="schema")["a"]["tax_2"] == "70"


def test_the_real_receipts_get_their_own_gt_parse_back(shared_data, tmp_path):
    ours = parses(tmp_path, shared_data / "cord")
    theirs = {path.stem: json.loads(path.read_bytes())["gt_parse"] for path in shared_data.glob("cord/json/*.json")}
    del theirs["0009"]  # a field of it has only a caption, so it is never fully checked
    assert ours == theirs

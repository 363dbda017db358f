import json
import shutil

import pymupdf
import pytest
from PIL import Image

from projects.adding import add_files
from projects.formats.answers.importing import import_run
from projects.formats.exporting import export_set
from projects.formats.storing.importing import import_set
from projects.formats.tabular.truth_table import read_truth_table
from projects.project import Project
from projects.system.progress import Cancelled, Monitor
from schema.errors import Refusal
from schema.labels import Label, Place, Row, TableLabel
from schema.schema_file import load_schema

PLACE = Place(page=1, box=(0.1, 0.2, 0.3, 0.4))
KEY = {"company": "KEDAI CONTOH", "date": "02/03/2018", "address": "", "total": "RM8.40"}
LINES = b"0,0,90,0,90,9,0,9,KEDAI CONTOH\n\n0,50,90,50,90,60,0,60,\xa3 5, 02/03/2018\n0,80,99,80,99,90,0,90,TOTAL 8.40"


def receipt(root, image, key, box, shade=0, values=KEY):
    for name in (image, key, box):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", (100, 100), shade).save(root / image)
    (root / key).write_text(json.dumps(values))
    (root / box).write_bytes(LINES)
    return root


def checked(value):
    return Label(value=value).checked_by("Ann")


@pytest.fixture(scope="module")
def labelled_folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("labelled")
    with pymupdf.open() as pdf:
        pdf.new_page()
        pdf.save(root / "a.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="pw", owner_pw="owner")
    Image.new("L", (9, 9)).save(root / "b.png")
    with Project.create(root / "project", load_schema("receipt")) as project:
        a, b = add_files(project, [root], passwords=["pw"], tags=["june"]).added
        project.documents.set_turn(a.id, 1, 90)
        project.documents.set_words_from([a.id], "ocr")
        project.documents.set_type(a.id, "mixed_pdf")
        project.labels.save(a.id, {"total": Label(value="1.00")}, "Bo")
        labels = {
            "total": Label(value="-9.00", printed="9,00-", places=(PLACE,), origin="picked").checked_by("Ann"),
            "vendor": checked('=SUM(1,"é")'),
            "order_number": checked("'@7"),
            "currency": checked("(unchecked)"),
            "shipping": Label.absent("cut_off").checked_by("Ann"),
            "tax": Label(value="1.00", origin="accepted", source="ocr"),
            "items": TableLabel(rows=(Row(cells={"description": Label(value="Tea")}),)).checked_by("Ann"),
        }
        project.labels.save(a.id, labels, "Ann")
        project.labels.save(b.id, {"total": checked("2.00")}, "Ann")
    return root / "project"


@pytest.fixture
def project(labelled_folder, tmp_path):
    with Project.open(shutil.copytree(labelled_folder, tmp_path / "project")) as project:
        yield project


def test_native_loses_nothing_and_importing_twice_changes_nothing(project, tmp_path):
    export_set(project, tmp_path / "set", "native", everything=True)
    assert not import_set(tmp_path / "new", tmp_path / "set", "native").failed
    with Project.open(tmp_path / "new") as new:
        assert new.schema == project.schema
        assert list(new.documents) == [each.but(password=None) for each in project.documents]
        assert list(new.labels.all()) == list(project.labels.all())
        assert [event for event in new.labels.history(1) if event.action != "import"] == project.labels.history(1)
        mark = new.labels.last_event
        again = import_set(new, tmp_path / "set", "native")
        assert (again.added, again.labels, again.unchanged, new.labels.last_event) == (0, 0, 8, mark)


def test_native_leaves_out_unchecked_labels_and_says_so(project, tmp_path):
    assert "Left out 1 unchecked label" in export_set(project, tmp_path / "set", "native").summary()
    assert not any('"tax"' in path.read_text("utf-8") for path in (tmp_path / "set").glob("*.jsonl"))


def test_a_persons_label_is_overwritten_only_when_asked(project, tmp_path):
    export_set(project, tmp_path / "set", "native")
    project.labels.save(1, {"total": Label(value="5.00")}, "Bo")
    assert import_set(project, tmp_path / "set", "native").kept == [("a", "total")]
    assert project.labels.get(1).fields["total"].value == "5.00"
    import_set(project, tmp_path / "set", "native", overwrite=True)
    assert project.labels.get(1).fields["total"].value == "-9.00"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("documents/b.png", "../b.png", "outside"), ('"total"', '"sum"', "no field sum"), ('"hash"', "hash", "line 1")],
)
def test_a_damaged_set_makes_no_project(project, tmp_path, old, new, cause):
    export_set(project, tmp_path / "set", "native")
    path = tmp_path / "set" / "labels.jsonl"
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(Refusal, match=cause):
        import_set(tmp_path / "new", tmp_path / "set", "native")
    assert not (tmp_path / "new").exists()


def test_force_replaces_only_an_earlier_export(project, tmp_path):
    out = tmp_path / "set"
    export_set(project, out, "native")
    with pytest.raises(Refusal, match="--force"):
        export_set(project, out, "native")
    monitor = Monitor(lambda *_: monitor.cancel())
    with pytest.raises(Cancelled):
        export_set(project, out, "native", force=True, monitor=monitor)
    assert export_set(project, out, "native", force=True).documents == 2
    (out / "documents" / "mine.txt").write_text("mine")
    for target, format in [(out, "native"), (project.folder, "native"), (project.folder / "project.db", "csv")]:
        with pytest.raises(Refusal):
            export_set(project, target, format, force=True)
    assert (out / "documents" / "mine.txt").exists()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["project", "set"]


def test_csv_reads_back_as_the_checked_truth(project, tmp_path):
    export_set(project, tmp_path / "truth.csv", "csv")
    text = (tmp_path / "truth.csv").read_text("utf-8")
    assert "\"'=SUM" in text and ",-9.00," in text
    row = read_truth_table(tmp_path / "truth.csv", project.schema)[0]
    wanted = {name: label.value for name, label in project.labels.get(1).only_checked().fields.items()}
    assert {name: label.value for name, label in row.truth.fields.items()} == wanted


@pytest.mark.parametrize(
    "layout",
    [("img/7.jpg", "key/7.json", "box/7.csv"), ("task2/7.jpg", "task2/7(1).txt", "task1/7.txt")],
)
def test_sroie_values_are_checked_and_their_places_only_offered(tmp_path, layout):
    root = receipt(tmp_path / "set", *layout)
    shutil.copy(root / layout[0], (root / layout[2]).with_name("7(2).jpg"))
    report = import_set(tmp_path / "new", root, "sroie", checked_by="Ann")
    assert (report.added, report.failed) == (1, [])
    with Project.open(tmp_path / "new") as project:
        assert project.documents.get(1).name == "7"
        labels = project.labels.get(1).fields
    assert {name: label.value for name, label in labels.items()} == {
        "company": "KEDAI CONTOH",
        "date": "2018-03-02",
        "total": "8.40",
    }
    assert all(label.checked and label.places and not label.place_checked for label in labels.values())
    assert (labels["total"].printed, labels["total"].places[0].box.top) == ("RM8.40", 0.8)


def test_sroie_splits_may_number_alike_and_extend_a_schema(project, tmp_path):
    root = receipt(tmp_path / "set", "test/img/1.jpg", "test/entities/1.txt", "test/box/1.txt")
    receipt(root, "train/img/1.jpg", "train/entities/1.txt", "train/box/1.txt", 200, KEY | {"total": "3"})
    receipt(root, "train/img/2.jpg", "train/entities/2.txt", "train/box/2.txt", 200, KEY | {"total": "4"})
    report = import_set(project, root, "sroie")
    totals = [project.labels.get(project.documents.named(name).id).fields["total"] for name in ("1", "1-2")]
    assert [(label.value, label.checked) for label in totals] == [("8.40", False), ("3.00", False)]
    assert "2.jpg is the same file as 1.jpg" in report.details() and "differ in total" in report.details()
    assert project.schema.field("company") and project.schema.field("vendor")


def test_identical_files_whose_labels_differ_stay_unchecked_there(project, tmp_path):
    root = receipt(tmp_path / "set", "img/1.jpg", "key/1.txt", "box/1.txt", 200, KEY | {"total": "3"})
    receipt(root, "img/2.jpg", "key/2.txt", "box/2.txt", 200, KEY | {"total": "4"})
    import_set(project, root, "sroie", checked_by="ann")
    labels = project.labels.get(project.documents.named("1").id).fields
    assert [name for name, label in labels.items() if not label.checked] == ["total"]


def test_an_imported_run_cannot_gain_by_omitting_documents(project, tmp_path):
    path = tmp_path / "answers.jsonl"
    path.write_text('{"document": "in/A.pdf", "fields": {"TOTAL": 1, "tip": 2}}\n{"document": "z", "fields": {}}')
    report = import_run(project, path, "mine")
    assert (report.unknown_documents, report.unknown_fields, report.omitted) == (["z"], ["tip"], ["b"])
    assert (report.run.errors, list(project.runs.reading(report.run.id, 1).fields)) == (1, ["total", "tip"])
    with pytest.raises(Refusal, match="exists"):
        import_run(project, path, "mine")
    assert import_run(project, path, "mine", replace=True, partial=True).run.errors == 0

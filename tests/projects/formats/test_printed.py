"""Other people's sets are read in each document's own conventions, and ours keep their meaning."""

import json

import pytest

from evaluation.testsets.content import Member, SetContent
from evaluation.testsets.verifying import FrozenSet
from projects.formats.datasets.pairing import paired
from projects.formats.exporting import export_set
from projects.formats.native import sets
from projects.formats.printed import printed_text
from projects.formats.registry import read_set
from projects.project import Project
from projects.system.progress import Monitor
from schema.documents import Document
from schema.fields import FieldDef, Schema
from schema.labels import Label, Place
from tests.projects.formats import test_cord
from tests.projects.formats.tools.tool_sets import INK, imported, picture, project_with, save, two_pages, write

KINDS = {"date": "date", "due": "date", "price": "money", "total": "money", "weight": "number"}
SCHEMA = Schema(fields=[FieldDef(name=name, kind=kind) for name, kind in KINDS.items()])


def meaning(truth):
    return {name: (label.value, label.two_ways) for name, label in truth.fields.items()}


def labelme(folder, name, shade, **texts):
    picture(folder / f"{name}.png", shade=shade)
    shapes = [
        {"label": label, "description": text, "shape_type": "rectangle", "points": [[9, 70 * at], [90, 70 * at + 9]]}
        for at, (label, text) in enumerate(texts.items())
    ]
    write(folder / f"{name}.json", {"imagePath": f"{name}.png", "shapes": shapes})


def test_each_document_is_read_in_its_own_conventions(tmp_path):
    folder = tmp_path / "set"
    labelme(folder, "us", 255, date="05/12/2019", due="06/25/2019", price="1.459", total="60.02")
    labelme(folder, "de", 254, date="05/12/2019", price="1,459")
    labelme(folder, "open", 253, date="05/12/2019", price="1.459")
    with project_with(tmp_path / "imported", folder / "de.png", schema=SCHEMA) as project:
        project.documents.set_locale([1], "de-DE")
    report, truths = imported(tmp_path, folder, "labelme")
    assert [truths["us"].fields[name].value for name in ("date", "price")] == ["2019-05-12", "1.459"]
    assert meaning(truths["de"]) == {"date": ("2019-12-05", False), "price": ("1.459", False)}
    assert meaning(truths["open"]) == {"date": ("05/12/2019", True), "price": ("1.459", True)}
    assert not truths["open"].only_checked().entries
    assert any(note.startswith("2 values can be read in two ways") for note in report.notes)


@pytest.mark.parametrize("format", ["native", "label-studio", "azure", "docile"])
def test_an_export_comes_back_with_its_meaning(tmp_path, format):
    places = [(Place(page=1, box=(0.1, at / 10, 0.3, at / 10 + 0.05)),) for at in range(5)]
    labels = {
        "date": Label(value="05/12/2019", two_ways=True, places=places[0]),
        "due": Label(value="2019-05-12", printed="05/12/2019", places=places[1]),
        "price": Label(value="1.459", printed="1.459", places=places[2]),
        "total": Label(value="476.00", printed="6476.00", places=places[3]),
        "weight": Label(value="41.375", places=places[4]),
    }
    schema = SCHEMA.but(date_order="DMY", decimal_mark=",")
    with project_with(tmp_path / "source", two_pages(tmp_path / "a.pdf"), schema=schema) as project:
        save(project, "a", **labels)
        export_set(project, tmp_path / "out", format)
        wanted = meaning(project.labels.get(1))
    path = tmp_path / "out" / ("tasks.json" if format == "label-studio" else "")
    assert meaning(imported(tmp_path, path, format)[1]["a"]) == wanted


def test_a_sets_own_words_tell_the_locale(tmp_path):
    picture(tmp_path / "set/a.png")
    value = {"page": 1, "text": "05/12/2019", "boundingBoxes": [[0.1, 0.1, 0.3, 0.1, 0.3, 0.2, 0.1, 0.2]]}
    write(tmp_path / "set/a.png.labels.json", {"labels": [{"label": "date", "value": [value]}]})
    lines = [{"content": text} for text in ("12 Market Street", "San Francisco, CA 94103", "05/12/2019", "Total $9.00")]
    write(tmp_path / "set/a.png.ocr.json", {"analyzeResult": {"pages": [{"pageNumber": 1, "lines": lines}]}})
    assert meaning(imported(tmp_path, tmp_path / "set", "azure")[1]["a"]) == {"date": ("2019-05-12", False)}


def test_a_box_added_in_label_studio_reads_no_text_anew(tmp_path):
    label = Label(value="2019-05-12", printed="05/12/2019", places=(Place(page=1, box=INK),))
    with project_with(tmp_path / "source", picture(tmp_path / "a.png"), schema=SCHEMA.but(date_order="DMY")) as project:
        save(project, "a", date=label)
        export_set(project, tmp_path / "out", "label-studio")
    tasks = json.loads((path := tmp_path / "out/tasks.json").read_text(encoding="utf-8"))
    results = tasks[0]["annotations"][0]["result"]
    results += [each | {"id": "again", "value": each["value"] | {"y": 85}} for each in results]
    results.append({"type": "number", "from_name": "weight", "value": {"number": 41.375}})
    truth = imported(tmp_path, write(path, tasks), "label-studio")[1]["a"]
    assert meaning(truth) == {"date": ("2019-05-12", False), "weight": ("41.375", False)}


@pytest.mark.parametrize(
    ("name", "value", "printed", "text"),
    [
        ("total", "60000.00", "60.000", "60.000"),
        ("total", "476.00", "6476.00", "476.00"),
        ("total", "1.459", None, "1.4590"),
        ("date", "2019-12-05", "19/12/05", "19/12/05"),
        ("date", "2019-05-13", "05/12/2019", "2019-05-13"),
    ],
)
def test_a_print_is_exported_only_if_it_can_be_the_value(name, value, printed, text):
    assert printed_text(SCHEMA.field(name), Label(value=value, printed=printed)) == text


def test_a_set_from_before_labels_were_marked_keeps_its_date_order(tmp_path):
    with project_with(tmp_path / "source", picture(tmp_path / "a.png"), schema=SCHEMA.but(date_order="MDY")) as project:
        save(project, "a", date=Label(value="03/04/2026"), weight=Label(value="41.375"))
        export_set(project, out := tmp_path / "out", "native")
    assert imported(tmp_path, out, "native", into="new")[1]["a"].fields["date"].value == "2026-03-04"
    other = Schema(date_order="DMY", decimal_mark=",", fields=[FieldDef(name="weight", kind="money")])
    Project.create(tmp_path / "imported", other).close()
    truth = imported(tmp_path, out, "native")[1]["a"]
    assert meaning(truth) == {"date": ("2026-03-04", False), "weight": ("41.375", False)}
    stored = sets.read_set(out, Monitor())
    document = Document.model_construct(hash="a", type="photo")
    content = SetContent(stored.schema, [Member.of(document, stored.items[0].truth)])
    assert content.members[0].truth.fields["date"].value == "03/04/2026"
    assert FrozenSet(out, None, content, {}).as_meant(content.members[0]).fields["date"].value == "2026-03-04"


def test_cord_amounts_are_whole_rupiah(tmp_path):
    entries = [test_cord.entry("total.total_price", "60.000", 10), test_cord.entry("total.cashprice", "70,000", 30)]
    truth, _ = test_cord.imported(tmp_path, entries)
    assert (truth.fields["total"].value, truth.fields["cash"].value) == ("60000.00", "70000.00")
    with Project.open(tmp_path / "project") as project:
        assert project.documents.get(1).locale == "id-ID"


@pytest.mark.parametrize(
    ("files", "images", "pairs"),
    [
        (["feb/a.json"], ["jan/a.png", "feb/a.png"], {"feb/a.png": "feb/a.json"}),
        (["key/feb/a.json"], ["img/jan/a.png", "img/feb/a.png"], {"img/feb/a.png": "key/feb/a.json"}),
        (["jan/a.json", "feb/a.json"], ["jan/a.png"], {"jan/a.png": "jan/a.json"}),
        (["key/a.json"], ["jan/a.png", "feb/a.png"], {}),
        (["jan/a.json", "feb/a.json"], ["img/a.png"], {}),
    ],
)
def test_a_label_file_goes_only_to_the_image_that_is_surely_its_own(tmp_path, files, images, pairs):
    failed = []
    found = paired([tmp_path / each for each in files], [tmp_path / each for each in images], failed)
    assert found == {tmp_path / image: tmp_path / file for image, file in pairs.items()}
    assert len(failed) == len(files) - len(pairs)


@pytest.mark.parametrize(
    ("format", "content"),
    [
        ("sroie", {"total": "9.00"}),
        ("funsd", {"form": [{"id": 0, "label": "answer", "text": "Ines", "box": [1, 1, 9, 9]}]}),
        ("cord", {"meta": {"image_size": {"width": 9, "height": 9}}, "valid_line": []}),
    ],
)
def test_a_label_file_between_two_images_is_refused(tmp_path, format, content):
    for shade, name in enumerate(("jan/a.png", "feb/a.png", "b.png")):
        picture(tmp_path / "set" / name, shade=200 + shade)
    write(tmp_path / "set/key/a.json", content)
    write(tmp_path / "set/b.json", content)
    labelled = read_set(tmp_path / "project", tmp_path / "set", format)
    assert [item.file.path.name for item in labelled.items if item.truth.entries] == ["b.png"]
    assert "could belong to any of" in dict(labelled.failed)[tmp_path / "set/key/a.json"]


def test_a_sroie_key_file_that_is_not_utf_8_gives_no_label(tmp_path):
    picture(tmp_path / "set/a.png")
    (tmp_path / "set/a.txt").write_bytes('{"company": "Café", "total": "9.00"}'.encode("cp1252"))
    labelled = read_set(tmp_path / "project", tmp_path / "set", "sroie")
    assert not labelled.items[0].truth.entries
    assert "not UTF-8" in labelled.failed[0][1]

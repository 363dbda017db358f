import json

import pymupdf
import pytest
from hypothesis import Phase, assume, example, given, settings
from PIL import Image

from evaluation.scoring.loading import score_run
from projects.formats import registry
from projects.formats.answers.importing import import_run
from projects.formats.exporting import export_set
from projects.formats.tools import assembling, azure_export
from projects.formats.words import DocumentWords
from projects.pages.words import page_words
from projects.project import Project
from schema.labels import Label, Place, Truth
from schema.words import PageWords
from tests.projects.formats.tools.tool_sets import INK, imported, picture, project_with, save, truths, two_pages, write


def label(name, *words, **more):
    def entry(at, text):
        left, right = 0.1 + at / 10, 0.19 + at / 10
        return {"page": 1, "text": text, "boundingBoxes": [[left, 0.2, right, 0.2, right, 0.3, left, 0.3]]}

    return {"label": name, "value": [entry(at, text) for at, text in enumerate(words)], **more}


@pytest.fixture
def no_words(monkeypatch):
    def all_words_of(project, documents, monitor):
        wanted = ((each, range(1, len(each.pages) + 1)) for each in documents)
        return (DocumentWords({page: PageWords(page, ()) for page in pages}, "own") for _, pages in wanted)

    monkeypatch.setattr(azure_export, "all_words_of", all_words_of)


def test_microsofts_sample_imports_whole(tmp_path, shared_data):
    report, found = imported(tmp_path, shared_data / "azure-labels", "fott")
    assert (report.added, report.labels, report.checked, report.details()) == (5, 30, 30, "")
    fields = found["Invoice_5"].fields
    assert (fields["Sold To"].value, len(fields["Sold To"].places)) == ("World Wide Importers", 1)
    assert (fields["Video Delivery?"].value, fields["Live Delivery?"].value) == ("yes", "no")


def test_tables_escapes_formats_and_strays(tmp_path):
    two_pages(tmp_path / "a.pdf")
    cell = {"fieldKey": "Net/kg", "fieldType": "number", "fieldFormat": "decimal-comma-separated"}
    fields = [
        {"fieldKey": "Day", "fieldType": "date", "fieldFormat": "mdy"},
        {"fieldKey": "Due", "fieldType": "date"},
        {"fieldKey": "Signed", "fieldType": "signature"},
        {"fieldKey": "Rows", "fieldType": "array", "itemType": "row"},
        {"fieldKey": "Tax", "fieldType": "object", "fields": [{"fieldKey": "Low", "fieldType": "row"}]},
    ]
    write(tmp_path / "fields.json", {"fields": fields, "definitions": {"row": {"fields": [cell]}}})
    labels = [label("Rows/10/Net~1kg", "2"), label("Rows/2/Net~1kg", "1.000"), label("Tax/Low/Net~1kg", "7")]
    labels += [label("Day", "03/04/2026"), label("Due", "03/04/2026"), label("a~01", "New", "York")]
    write(tmp_path / "a.pdf.labels.json", {"labels": [*labels, label("Signed", "", labelType="region")]})
    write(tmp_path / "gone.pdf.labels.json", {"labels": []})
    report, found = imported(tmp_path, tmp_path, "azure")
    fields = found["a"].fields
    assert [row.cells["Net/kg"].value for row in found["a"].tables["Rows"].rows] == ["1000", "2"]
    assert [fields[name].value for name in ("Day", "a~1", "Tax · Low · Net/kg", "Signed")] == [
        "2026-03-04",
        "New York",
        "7",
        "yes",
    ]
    assert [name for name in fields if not fields[name].checked] == ["Due"]
    assert [path.name for path, _ in report.failed] == ["gone.pdf.labels.json"]


def test_a_label_on_page_2_of_a_locked_pdf_is_written_as_our_words(tmp_path):
    file = two_pages(tmp_path / "a.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x", owner_pw="y")
    with project_with(tmp_path / "p", file, passwords=["x"]) as project:
        word = page_words(project.source(project.documents.get(1)), 2).words[5]
        total = Label(value="9.00", places=(Place(page=2, box=word.box.padded(0.002, 0.01)),))
        save(project, "a", date=Label.absent(), **{"total $x": total})
        report = export_set(project, tmp_path / "out", "azure")
    assert "1 absent value left out: a date" in report.details()
    assert "region" not in report.details()
    result = json.loads((tmp_path / "out" / "a.pdf.ocr.json").read_text())["analyzeResult"]
    page = result["pages"][1]
    assert result["content"][page["words"][5]["span"]["offset"] :].startswith("9.00")
    assert page["words"][5]["polygon"][0] == pytest.approx(total.places[0].box.left * 400 / 72, abs=1e-5)
    assert imported(tmp_path, tmp_path / "out", "azure")[1]["a"].fields["total $x"].places == total.places


@pytest.mark.parametrize(("name", "written"), [("a.jpg", "a.jpg"), ("a.webp", "a.png")])
def test_a_crop_with_the_exported_numbers_shows_the_value_of_a_turned_photo(tmp_path, no_words, name, written):
    with project_with(tmp_path / "p", picture(tmp_path / name, orientation=6)) as project:
        save(project, "a", date=Label(value="2026-07-08", places=(Place(page=1, box=INK),)))
        export_set(project, tmp_path / "out", "azure")
    (entry,) = json.loads((tmp_path / "out" / f"{written}.labels.json").read_text())["labels"]
    box = entry["value"][0]["boundingBoxes"][0]
    with Image.open(tmp_path / "out" / written) as image:
        crop = image.crop((box[0] * image.width, box[1] * image.height, box[4] * image.width, box[5] * image.height))
        assert crop.convert("L").getextrema()[1] < 60


def test_the_round_trip_keeps_every_boxed_value(tmp_path, monkeypatch, no_words):
    monkeypatch.setattr(assembling, "consult_pages", lambda *_: None)
    monkeypatch.setattr(azure_export, "in_workers", lambda call, calls, _: [call(*each) for _, each in calls])

    def boxed(truth):
        rows = {}
        for slot, each in truth.walk():
            if each.state == "found" and each.places:
                first = [(place.page, place.box) for place in each.places if place.printing == each.places[0].printing]
                rows.setdefault((slot.name, slot.row) if slot.column else None, {})[slot.column or slot.name] = (
                    each.value,
                    first,
                )
        return list(rows.values())

    with project_with(tmp_path / "p", two_pages(tmp_path / "a.pdf")) as project:

        @settings(max_examples=25, phases=[Phase.generate])
        @given(truths)
        @example(
            Truth(fields={"paid = #1": Label(value="yes", places=(Place(page=1, box=INK), Place(page=2, box=INK)))})
        )
        def check(truth):
            assume(boxed(truth))
            project.labels.save(1, dict.fromkeys(project.labels.get(1).entries), "Ada", "typed")
            save(project, "a", **truth.entries)
            export_set(project, tmp_path / "out", "azure", force=True)
            (item,) = registry.read_set(tmp_path / "new", tmp_path / "out", "azure").items
            assert (boxed(item.truth), item.guesses) == (boxed(truth), set())

        check()


@pytest.mark.parametrize(
    ("type", "format", "words", "value"),
    [
        ("number", None, "4 0 7 2 1", "40721"),
        ("integer", None, "4 07 2 1", "40721"),
        ("number", "currency", "1 2 . 5 0", "12.50"),
        ("number", "currency", "$ 1 234.50", "1234.50"),
        ("number", None, "1 1 / 2", "1 1 / 2"),
        ("date", "dmy", "1 4 0 3 2 0 2 5", "2025-03-14"),
        ("date", "mdy", "0 3 / 1 4 / 2 5", "2025-03-14"),
        ("date", "dmy", "1 3 2025", "2025-03-01"),
        ("string", "alphanumeric", "A B 0 7", "AB07"),
        ("string", None, "J K", "J K"),
    ],
)
def test_a_value_in_a_comb_is_one_value(tmp_path, type, format, words, value):
    picture(tmp_path / "a.png")
    write(tmp_path / "fields.json", {"fields": [{"fieldKey": "Comb", "fieldType": type, "fieldFormat": format}]})
    write(tmp_path / "a.png.labels.json", {"labels": [label("Comb", *words.split())]})
    found = imported(tmp_path, tmp_path, "azure")[1]["a"].fields["Comb"]
    assert (found.value, found.printed, found.checked) == (value, words, True)


@pytest.mark.parametrize("name", ["azure-comb", "azure-signature"])
def test_the_shared_labels_agree_with_their_runs(shared_data, tmp_path, name):
    faults = shared_data.parent / "faults" / "formats"
    if not faults.is_dir():
        pytest.skip("the shared faults are not here")
    imported(tmp_path, faults / name, "azure")
    with Project.open(tmp_path / "imported") as project:
        import_run(project, faults / f"{name}-run", "azure", format="azure")
        (scored,) = score_run(project, "azure").documents.values()
    assert [verdict.outcome for verdict in scored.verdicts.values()] == ["correct"]

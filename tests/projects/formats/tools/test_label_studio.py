import json
import subprocess
from base64 import urlsafe_b64encode

import pytest
from hypothesis import Phase, given, settings
from PIL import Image

from projects.formats import registry
from projects.formats.exporting import export_set
from projects.formats.tools import assembling, studio_export
from projects.project import Project
from schema.errors import Refusal
from schema.labels import Label, Place, Row, TableLabel
from tests.environments import own_environment
from tests.projects.formats.tools.tool_sets import (
    INK,
    SCHEMA,
    content,
    imported,
    picture,
    project_with,
    save,
    truths,
    two_pages,
    write,
)

FORMAT = "label-studio"
ON_PAGE_2 = Label(value="9.00", printed="$9.00", places=(Place(page=2, box=INK),))


def region(label="total", text="8.40", id="r1", **shape):
    shape = shape or {"x": 10, "y": 20, "width": 30, "height": 10}
    about = {"id": id, "original_width": 200, "original_height": 400}
    return [
        about | {"type": "rectanglelabels", "value": shape | {"rectanglelabels": [label]}},
        about | {"type": "textarea", "value": shape | {"text": [text]}},
    ]


def task(image, *results, **more):
    return {"data": {"image": image}, "annotations": [{"result": each} for each in results], **more}


def load(tmp_path, *tasks, **options):
    return imported(tmp_path, write(tmp_path / "set" / "export.json", tasks), FORMAT, **options)


def test_a_rotated_box_and_a_polygon_cover_the_same_area(tmp_path):
    picture(tmp_path / "set" / "a.png")
    turned = region(x=50, y=25, width=20, height=2.5, rotation=90)
    polygon = region("shop", "Inn", "r2", points=[[10, 20], [40, 22], [30, 30]])
    _, found = load(tmp_path, task("a.png", turned + polygon))
    assert found["a"].fields["total"].places[0].box == (90 / 200, 100 / 400, 100 / 200, 140 / 400)
    assert found["a"].fields["shop"].places[0].box == INK


def test_references_lead_only_to_files_in_the_folders_given(tmp_path):
    for shade, name in enumerate(("set/my scan (1).png", "pictures/x/b c.png", "pictures/y/b c.png", "secret.png")):
        picture(tmp_path / name, shade=250 - shade)
    (tmp_path / "set" / "link.png").symlink_to(tmp_path / "secret.png")
    references = ("/data/upload/3/0a1b2c3d-my_scan_1.png", "/data/local-files/?d=y/b%20c.png", "../secret.png")
    more = (str(tmp_path / "secret.png"), "link.png", "https://example.invalid/b%20c.png?v=1")
    report, found = load(tmp_path, *(task(each, region()) for each in references + more), images=tmp_path / "pictures")
    assert list(found) == ["my scan (1)", "b c"]
    assert ["No document matches" in why for _, why in report.failed] == [True, True, True, False]
    assert "have its name" in report.failed[-1][1]


def test_only_what_people_agree_on_is_checked(tmp_path):
    for shade, name in enumerate("abcd"):
        picture(tmp_path / "set" / f"{name}.png", shade=250 - shade)
    shop = region("shop", "Inn", "r2")
    settled, skipped = task("b.png", region(text="1.00"), region()), task("c.png", region())
    settled["annotations"][0]["ground_truth"] = skipped["annotations"][0]["was_cancelled"] = True
    tasks = (task("a.png", region(text="1.00") + shop, region() + shop), settled, skipped)
    report, found = load(tmp_path, *tasks, task("d.png", predictions=[{"result": region()}]), predictions="yes")
    states = {name: {key: (each.value, each.checked) for key, each in found[name].fields.items()} for name in found}
    assert states == {
        "a": {"total": ("8.40", False), "shop": ("Inn", True)},
        "b": {"total": ("1.00", True)},
        "c": {},
        "d": {"total": ("8.40", False)},
    }
    assert "annotations differ" in report.details()


def test_pages_become_one_document_and_the_configuration_gives_the_fields(tmp_path):
    pages = [picture(tmp_path / "set" / f"p{at}.png", shade=250 - at).name for at in (1, 2)]
    (tmp_path / "set" / "config.xml").write_text(
        '<View><Image name="i" valueList="$image"/><Labels name="l"><Label value="shop"/><Label value="total"/>'
        '</Labels><Choices name="paid by"><Choice value="cash"/><Choice value="card"/></Choices></View>'
    )
    choice = {"type": "choices", "from_name": "paid by", "value": {"choices": ["card"]}}
    beyond = [each | {"item_index": 2} for each in region("shop", id="r2")]
    report, found = load(tmp_path, task(pages, [each | {"item_index": 1} for each in region()] + [choice] + beyond))
    assert (found["p1"].fields["total"].places[0].page, found["p1"].fields["paid by"].value) == (2, "card")
    assert "a page that the document lacks" in report.details()
    with Project.open(tmp_path / "imported") as project:
        assert [(each.name, each.kind) for each in project.schema.fields] == [
            ("paid by", "choice"),
            ("shop", "text"),
            ("total", "money"),
        ]


def test_the_wrong_kind_of_export_is_refused_with_the_fix(tmp_path):
    with pytest.raises(Refusal, match="not JSON-MIN"):
        load(tmp_path, {"ocr": "a.png", "label": []})
    with pytest.raises(Refusal, match="Its settings are: images, config"):
        load(tmp_path, colour="red")


def test_a_crop_with_the_exported_numbers_shows_the_value_of_a_turned_photo(tmp_path):
    with project_with(tmp_path / "p", picture(tmp_path / "a.jpg", orientation=6)) as project:
        save(project, "a", date=Label(value="2026-07-08", places=(Place(page=1, box=INK),)))
        export_set(project, tmp_path / "out", FORMAT)
    (written,) = json.loads((tmp_path / "out" / "tasks.json").read_text())
    result = written["annotations"][0]["result"][0]
    with Image.open(tmp_path / "out" / written["data"]["ocr"].partition("?d=")[2]) as image:
        assert image.size == (result["original_width"], result["original_height"]) == (200, 400)
        assert 274 not in image.getexif()
        x, y, width, height = (result["value"][key] for key in ("x", "y", "width", "height"))
        assert image.convert("L").crop((2 * x, 4 * y, 2 * (x + width), 4 * (y + height))).getextrema()[1] < 60


@pytest.fixture
def exported(tmp_path):
    with project_with(tmp_path / "p", two_pages(tmp_path / "a.pdf"), picture(tmp_path / "b.png")) as project:
        rows = TableLabel(rows=(Row(cells={"what": ON_PAGE_2, "date": Label(value="2026-07-08")}),))
        save(project, "a", items=rows, date=Label.absent("cut_off"), **{"total $x": ON_PAGE_2})
        project.labels.save(project.documents.named("b").id, {"date": Label(value="2026-01-31")}, "Ada", "typed")
        export_set(project, tmp_path / "out", FORMAT, everything=True)
        return project.labels.get(project.documents.named("a").id)


def test_a_label_on_page_2_comes_back_and_unchecked_ones_do_not(tmp_path, exported):
    _, found = imported(tmp_path, tmp_path / "out", FORMAT)
    assert content(found["a"]) == content(exported)
    assert found["a"].fields["total $x"].places[0].page == 2
    assert not found["b"].entries


def test_a_text_changed_in_label_studio_wins_and_the_folder_is_then_kept(tmp_path, exported):
    tasks = json.loads((tmp_path / "out" / "tasks.json").read_text(encoding="utf-8"))
    next(each for each in tasks[0]["annotations"][0]["result"] if "text" in each["value"])["value"]["text"] = ["$7.5"]
    assert studio_export.is_export(tmp_path / "out")
    _, found = imported(tmp_path, write(tmp_path / "out" / "tasks.json", tasks), FORMAT)
    assert found["a"].fields["total $x"].value == "7.50"
    assert not studio_export.is_export(tmp_path / "out")


def test_the_round_trip_keeps_every_label(tmp_path, monkeypatch):
    monkeypatch.setattr(assembling, "consult_pages", lambda *_: None)
    monkeypatch.setattr(studio_export, "in_workers", lambda call, calls, _: [call(*each) for _, each in calls])
    with project_with(tmp_path / "p", two_pages(tmp_path / "a.pdf")) as project:

        @settings(max_examples=30, phases=[Phase.generate])
        @given(truths)
        def check(truth):
            project.labels.save(1, dict.fromkeys(project.labels.get(1).entries), "Ada", "typed")
            save(project, "a", **truth.entries)
            export_set(project, tmp_path / "out", FORMAT, force=True, options={"dpi": 36})
            labelled = registry.read_set(tmp_path / "new", tmp_path / "out", FORMAT)
            with labelled.scratch:
                assert content(labelled.items[0].truth) == content(truth)
                assert (labelled.schema, labelled.items[0].guesses) == (SCHEMA, set())

        check()


VALIDATE = """
import json, pathlib, sys
from label_studio_sdk.label_interface import LabelInterface
for folder in map(pathlib.Path, sys.argv[1:]):
    interface = LabelInterface((folder / "config.xml").read_text(encoding="utf-8"))
    interface.validate()
    tasks = json.loads((folder / "tasks.json").read_text(encoding="utf-8"))
    # validate_task fails by itself on any task that has annotations, so those are validated one by one.
    verdicts = [interface.validate_task({"data": task["data"]}) for task in tasks]
    verdicts += [interface.validate_annotation(each) for task in tasks for each in task.get("annotations", ())]
    verdicts += [interface.validate_prediction(each) for task in tasks for each in task.get("predictions", ())]
    spoiled = json.loads(json.dumps(tasks[0]["annotations"][0]).replace('"labels": ["', '"labels": ["no'))
    print(json.dumps([verdicts, interface.validate_annotation(spoiled)]))
"""


@pytest.mark.slow
def test_label_studios_own_validation_accepts_the_export(tmp_path, exported):
    with project_with(tmp_path / "single", tmp_path / "b.png") as project:
        save(project, "b", date=Label(value="2026-07-08", places=(Place(page=1, box=INK),)))
        export_set(project, tmp_path / "one", FORMAT)
    python = own_environment("label-studio-sdk", "label-studio-sdk>=2,<3")
    done = subprocess.run([python, "-c", VALIDATE, tmp_path / "out", tmp_path / "one"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert list(map(json.loads, done.stdout.splitlines())) == [[[True] * 4, False], [[True] * 2, False]]


def test_every_kind_of_address_names_its_file(tmp_path):
    addresses = [
        "/storage-data/uploaded/?filepath=upload/1/0a1b2c3d-u0.png",
        "https://studio.example/ls/storage-data/uploaded/?x=1&filepath=upload%2F1%2F0a1b2c3d-u1.png",
        "/tasks/3/presign/?fileuri=" + urlsafe_b64encode(b"s3://bucket/???/u2.png").decode(),
        "/projects/3/resolve/?fileuri=" + urlsafe_b64encode(b"gs://bucket/a/u3.png").decode().rstrip("="),
        "/tasks/3/presign/?fileuri=azure-blob%3A//box/u4.png",
        "s3://bucket/batch#2/u5.png",
        "https://bucket.example/u6.png?X-Amz-Signature=abc&d=1",
        "/data/local-files/?d=scans%5Cu7.png",
        "upload/1/0a1b2c3d-u8.png?not_uploaded_project_file",
        "/data/u9.png?d=%2Fhome%2Fscans",
    ]
    for at in range(len(addresses)):
        picture(tmp_path / "set" / f"u{at}.png", shade=250 - at)
    report, found = load(tmp_path, *(task(each, region(text=f"{at}.00")) for at, each in enumerate(addresses)))
    assert not report.failed
    assert {name: truth.fields["total"].value for name, truth in found.items()} == {
        f"u{n}": f"{n}.00" for n in range(10)
    }


@pytest.mark.parametrize(
    ("images", "data", "last"),
    [
        ("", {"page_0": ["p0.png", "p1.png"], "back": "p2.png", "thumbnail": "p0.png"}, "back"),
        (
            '<Image name="page_0" valueList="$a"/><Image name="z" value="$b"/>',
            {"b": "p2.png", "a": ["p0.png", "p1.png"]},
            "z",
        ),
        (
            '<Image name="page_{{idx}}" value="$a[{{idx}}].url"/>',
            {"a": [{"url": f"p{n}.png"} for n in range(3)]},
            "page_2",
        ),
    ],
)
def test_a_result_is_on_the_picture_of_its_tag(tmp_path, images, data, last):
    for at in range(3):
        picture(tmp_path / "set" / f"p{at}.png", shade=250 - at)
    if images:
        (tmp_path / "set" / "config.xml").write_text(f"<View>{images}</View>")
    results = [each | {"to_name": last} for each in region()]
    results += [each | {"to_name": "page_0"} for each in region("shop", "Inn", "r2")]
    results += [each | {"to_name": "page_0", "item_index": 2} for each in region("beyond", "x", "r3")]
    _, found = load(tmp_path, task("", results, data=data))
    assert {name: label.places[0].page for name, label in found["p0"].fields.items()} == {"total": 3, "shop": 1}


def test_without_the_configuration_no_picture_is_guessed(tmp_path):
    for at in range(2):
        picture(tmp_path / "set" / f"p{at}.png", shade=250 - at)
    results = [each | {"to_name": "second"} for each in region()]
    report, found = load(tmp_path, task("", results, data={"a": "p0.png", "b": "p1.png"}), task("p1.png", results))
    assert list(found) == ["p1"]
    assert "--set config=" in report.failed[0][1]


def test_the_shared_exports(shared_data, tmp_path):
    faults = shared_data.parent / "faults" / "formats"
    if not faults.is_dir():
        pytest.skip("the shared faults are not here")
    (truth,) = imported(tmp_path, faults / "studio-two-images", FORMAT)[1].values()
    assert {name: label.places[0].page for name, label in truth.fields.items()} == {"vendor": 1, "total": 2}
    found = imported(tmp_path, faults / "studio-urls", FORMAT, "urls")[1]
    assert {name: each.fields["vendor"].value for name, each in found.items()} == {
        f"u{n}": f"Shop {n}" for n in range(6)
    }

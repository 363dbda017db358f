import base64
import json

import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.projects.formats.tools.tool_sets import INK, imported, picture, project_with, write

CORNERS = [[80, 120], [20, 80]]


def shape(label="total", description="8.40", points=CORNERS, **more):
    return {"label": label, "description": description, "points": points, "shape_type": "rectangle", **more}


def labelme(path, image, *shapes, **more):
    return write(path, {"imagePath": image, "imageData": None, "shapes": shapes, **more})


def line(key, *boxes):
    listed = [{"transcription": text, "key_cls": name, "points": CORNERS, "difficult": False} for name, text in boxes]
    return f"{key}\t{json.dumps(listed)}\r\n"


def test_ppocrlabel_checks_only_confirmed_images(tmp_path):
    folder = tmp_path / "renamed"
    for shade, name in enumerate("abc"):
        picture(folder / f"{name}.jpg", orientation=6, shade=250 - 9 * shade)
    lines = [line("old/a.jpg", ("state", "annulled"), ("None", "x")), "\n", line("old/b.jpg", ("state", "true"))]
    (folder / "Label.txt").write_text("".join(lines) + line("old/gone.jpg") + "old/c.jpg\t[len('x')]\n")
    (folder / "Cache.cach").write_text(line("old/a.jpg", ("state", "wrong")) + line("old/c.jpg", ("state", "guess")))
    (folder / "fileState.txt").write_text("C:\\old\\a.jpg\t1\n")
    report, found = imported(tmp_path, folder, "ppocrlabel")
    states = [(truth.fields["state"].value, truth.fields["state"].checked) for truth in found.values()]
    assert states == [("annulled", True), ("true", False), ("guess", False)]
    assert found["a"].fields["state"].places[0].box == INK
    assert [why[:7] for _, why in report.failed] == ["Line 5:", "gone.jp"]
    assert "1 text with no class" in report.details()


def test_labelme_finds_its_image_however_it_is_given(tmp_path):
    folder = tmp_path / "set"
    picture(folder / "images" / "a.jpg", orientation=6)
    labelme(folder / "labels" / "a.json", "..\\images\\a.jpg", shape(), imageWidth=200, imageHeight=400)
    data = base64.b64encode(picture(tmp_path / "b.png").read_bytes()).decode()
    labelme(folder / "b.json", "b.png", shape(), imageData=data)
    labelme(folder / "c.json", "../b.png", shape())
    picture(folder / "d.png", size=(300, 300))
    labelme(folder / "d.json", "d.png", shape(), imageWidth=200, imageHeight=400)
    report, found = imported(tmp_path, folder, "labelme")
    assert {name: truth.fields["total"].places[0].box for name, truth in found.items()} == {"a": INK, "b": INK}
    assert [path.name for path, _ in report.failed] == ["c.json", "d.json"]


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_labels_of_a_tool_that_ignored_exif_land_on_the_ink(tmp_path, orientation):
    with Image.open(picture(tmp_path / "set" / "a.png", orientation=orientation)) as raw:
        box = raw.convert("L").point(lambda level: 255 - level).getbbox()
    labelme(tmp_path / "set" / "a.json", "a.png", shape(points=[box[:2], box[2:]]), imageWidth=400, imageHeight=200)
    assert imported(tmp_path, tmp_path / "set", "labelme")[1]["a"].fields["total"].places[0].box.iou(INK) > 0.9


@pytest.mark.parametrize(("text", "given"), [("label", shape("8.40", "total")), ("both", shape("total: 8.40", ""))])
def test_the_person_says_where_labelme_has_the_text(tmp_path, text, given):
    labelme(tmp_path / "set" / "a.json", picture(tmp_path / "set" / "a.png").name, given)
    assert imported(tmp_path, tmp_path / "set", "labelme", text=text)[1]["a"].fields["total"].value == "8.40"


def test_a_box_with_no_text_is_read_and_stays_unchecked(tmp_path):
    image = Image.new("RGB", (400, 200), "white")
    ImageDraw.Draw(image).text((20, 40), "Total      8.40", "black", ImageFont.load_default(32))
    (tmp_path / "set").mkdir()
    image.save(tmp_path / "set" / "a.png")
    shapes = shape(description=None, points=[[120, 35], [260, 85]]), shape("tax", "", [[20, 140], [200, 190]])
    labelme(tmp_path / "set" / "a.json", "a.png", *shapes)
    report, found = imported(tmp_path, tmp_path / "set", "labelme")
    assert [(name, each.value, each.checked) for name, each in found["a"].fields.items()] == [("total", "8.40", False)]
    assert "no word in its box, left out: a tax" in report.details()


def test_the_projects_schema_gives_names_kinds_and_documents(tmp_path):
    project_with(tmp_path / "imported", picture(tmp_path / "a.png")).close()
    words = [shape("Shop name 1", text, [[x, 10], [x + 40, 30]]) for text, x in (("Inn", 60), ("Old", 10))]
    totals = [shape("TOTAL $X", text, [[10, y], [50, y + 20]]) for text, y in (("1.00", 100), ("2.00", 300))]
    cells = shape("what", "Tea", group_id=2), shape("items.date", "8/7/2026", group_id=1)
    labelme(tmp_path / "set" / "a.json", "a.png", *words, *totals, *cells, shape("Date", "8/7/2026"))
    report, found = imported(tmp_path, tmp_path / "set", "labelme")
    assert {name: (each.value, each.checked, len(each.places)) for name, each in found["a"].fields.items()} == {
        "shop / name~1": ("Old Inn", True, 1),
        "total $x": ("1.00", False, 2),
        "date": ("2026-07-08", True, 1),
    }
    assert [list(row.cells) for row in found["a"].tables["items"].rows] == [["date"], ["what"]]
    assert "by name alone: a" in report.details()

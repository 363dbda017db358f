"""A box stays on its value, whatever the file says about turning and cropping."""

import json

import numpy as np
import pymupdf
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageOps

from schema.geometry import WHOLE_PAGE, Box
from tests.labeler.known_faults.desk_work import exported, ink_box, on_screen, printed, truthdesk
from tests.labeler.window.person import make_project, write_pdf


def test_the_exported_box_of_a_photo_with_exif_orientation_6_crops_the_value(person, tmp_path):
    """label-studio 6608"""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    value = printed((400, 600), {(220, 450): "42.50"})
    printed((400, 600), {(30, 40): "Bakery", (220, 450): "42.50"}).rotate(90, expand=True).save(
        tmp_path / "photo.jpg", exif=exif
    )
    ada = person.open(make_project(tmp_path / "p", [tmp_path / "photo.jpg"]))
    ada.press("3")
    ada.click("42.50")
    ada.press("3", "Return")

    line = exported(tmp_path / "p", tmp_path / "native")["photo"]
    as_a_viewer_shows_it = ImageOps.exif_transpose(Image.open(tmp_path / "native" / line["file"]))
    crops = [(as_a_viewer_shows_it, line["fields"]["total"]["places"][0]["box"])]
    truthdesk("export", tmp_path / "p", tmp_path / "studio", "--format", "label-studio")
    (task,) = json.loads((tmp_path / "studio" / "tasks.json").read_bytes())
    x, y, width, height = (
        task["annotations"][0]["result"][0]["value"][key] / 100 for key in ("x", "y", "width", "height")
    )
    (exif_ignored,) = map(Image.open, (tmp_path / "studio").glob("pages/*.jpg"))
    crops.append((exif_ignored, (x, y, x + width, y + height)))

    for picture, box in crops:
        assert Box(*box).iou(ink_box(value)) > 0.7
        pixels = [round(edge * picture.size[axis % 2]) for axis, edge in enumerate(box)]
        assert np.abs(np.asarray(picture.convert("L").crop(pixels), int) - np.asarray(value.crop(pixels))).mean() < 8


def test_word_boxes_sit_on_the_ink_of_a_rotated_page_with_an_offset_cropbox(person, tmp_path):
    """MinerU 1020, pdfplumber 1054"""
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=600, height=800)
        page.insert_text((150, 250), "Paying 458.78\nnow and here", fontsize=20)
        page.insert_text((10, 20), "cropped away")
        page.set_cropbox(pymupdf.Rect(100, 200, 500, 700))
        page.set_rotation(90)
        pdf.save(tmp_path / "a.pdf")
    ada = person.open(make_project(tmp_path / "p", [tmp_path / "a.pdf"]))
    words = json.loads(truthdesk("words", tmp_path / "p", "a").stdout)["pages"][0]["words"]
    assert [word["text"] for word in words] == ["Paying", "458.78", "now", "and", "here"]

    ink = on_screen(ada, WHOLE_PAGE)[2:-2, 2:-2] < 128
    ink = np.pad(ink, 2)
    for word in words:
        left, top, right, bottom = (round(edge * ink.shape[1 - axis % 2]) for axis, edge in enumerate(word["box"]))
        inside = ink[top - 2 : bottom + 2, left - 2 : right + 2]
        rows, columns = np.nonzero(inside)
        assert (np.ptp(rows) + 1) * (np.ptp(columns) + 1) > 0.7 * (right - left) * (bottom - top)
        inside[:] = False
    assert not ink.any()
    ada.press("3")
    ada.click("458.78")
    assert ada.saved("total").places[0].box == pytest.approx(words[1]["box"], abs=1e-3)


@pytest.mark.parametrize("format", ["native", "label-studio", "azure", "docile"])
def test_a_label_on_page_2_is_still_there_after_export_and_import(person, tmp_path, format):
    """python-documentai-toolbox 374"""
    file = write_pdf(tmp_path / "two.pdf", ["Corner Bakery and Tea Room"], ["Thank you for coming", "Total 9.00"])
    ada = person.open(make_project(tmp_path / "p", [file]))
    ada.press("3", "PgDown")
    ada.wait_for_words()
    ada.click("9.00")
    ada.press("3", "Return")
    box = ada.saved("total").places[0].box
    if format == "docile":  # it carries only documents that are checked throughout
        ada.press("1", "N", "2", "N", "4", "N")
    truthdesk("export", tmp_path / "p", tmp_path / "out", "--format", format)
    source = tmp_path / "out" / "tasks.json" if format == "label-studio" else tmp_path / "out"
    truthdesk("import", tmp_path / "copy", source, "--format", format)

    (place,) = ada.open(tmp_path / "copy").saved("total").places
    assert (place.page, place.box) == (2, pytest.approx(box, abs=0.01))
    ada.type(str(list(ada.label_editor.labels.fields).index("total") + 1))
    assert ada.label_editor.page == 2


@pytest.mark.parametrize("degrees", [30, 90, 200])
def test_a_rotated_label_studio_box_covers_the_same_area(person, tmp_path, degrees):
    """label-studio 5223"""
    # Label Studio turns a box clockwise about its top left corner, in pixels, and stores percentages.
    picture = Image.new("L", (400, 800), "white")
    ImageDraw.Draw(picture).rectangle((200, 400, 319, 439), "black")
    picture = picture.rotate(-degrees, center=(200, 400), fillcolor="white")
    (tmp_path / "set").mkdir()
    picture.save(tmp_path / "set" / "a.png")
    shape = {"x": 50, "y": 50, "width": 30, "height": 5, "rotation": degrees}
    about = {"id": "r1", "original_width": 400, "original_height": 800}
    result = [
        about | {"type": "rectanglelabels", "value": shape | {"rectanglelabels": ["total"]}},
        about | {"type": "textarea", "value": shape | {"text": ["8.40"]}},
    ]
    tasks = [{"data": {"image": "/data/upload/1/0a1b2c3d-a.png"}, "annotations": [{"result": result}]}]
    (tmp_path / "set" / "tasks.json").write_text(json.dumps(tasks))
    truthdesk("import", tmp_path / "p", tmp_path / "set" / "tasks.json", "--format", "label-studio")

    assert person.window.open_project(tmp_path / "p")
    person.wait(lambda: person.view.canvas.marks)
    assert person.view.canvas.marks[0].box == pytest.approx(ink_box(picture), abs=0.004)

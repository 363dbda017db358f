"""Files that people really bring."""

import json

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from PySide6.QtWidgets import QMessageBox

from schema.geometry import WHOLE_PAGE
from tests.labeler.known_faults.desk_work import ink_box, on_screen, printed, truthdesk, wheel
from tests.labeler.window.person import CTRL, make_project


def added(tmp_path):
    make_project(tmp_path / "p", [])
    truthdesk("add", tmp_path / "p", tmp_path / "scans")
    return tmp_path / "p"


@pytest.fixture
def scans(tmp_path):
    (tmp_path / "scans").mkdir()
    return tmp_path / "scans"


def test_a_heic_photo_among_jpegs_opens(person, tmp_path, scans):
    """cvat 8579"""
    for number in (1, 3):
        printed((480, 320), {(40, 40): f"Total {number}.00"}).save(scans / f"IMG_{number}.JPG")
    photo = printed((480, 320), {(200, 200): "Total 42.50"}).convert("RGB")
    pillow_heif.from_pillow(photo).save(scans / "IMG_2.HEIC")
    ada = person.open(added(tmp_path))
    ada.press("D")
    ada.wait_for_words()
    shown = Image.fromarray(on_screen(ada, WHOLE_PAGE.padded(-0.01, -0.01)).astype(np.uint8))
    assert ink_box(shown) == pytest.approx(ink_box(photo), abs=0.02)
    ada.press("3")
    ada.click("42.50")
    assert ada.saved("total", "IMG_2").value == "42.50"


def test_a_white_page_in_a_batch_has_no_words_and_no_error(person, tmp_path, scans):
    """PaddleOCR 8194"""
    for name, texts in (("a", {(40, 40): "Total 1.00"}), ("b", {}), ("c", {(40, 40): "Total 3.00"})):
        printed((480, 320), texts).save(scans / f"{name}.png")
    project = added(tmp_path)
    truthdesk("run", project, "--reader", "ocr", "--all")
    answers = [json.loads(line) for line in truthdesk("answers", project, "ocr").stdout.splitlines()]
    assert [each["document"] for each in answers if "error" not in each] == ["a", "b", "c"]
    assert [(each["fields"].get("total") or {}).get("value") for each in answers] == ["1.00", None, "3.00"]
    assert json.loads(truthdesk("words", project, "b").stdout)["pages"] == [{"page": 1, "words": []}]

    ada = person.open(project)
    ada.press("D")
    ada.wait_for_words()
    ada.click_at(ada.point(0.5, 0.5))
    assert (ada.label_editor.document.name, ada.label_editor.words.words, ada.saved("shop")) == ("b", (), None)
    assert not ada.window.findChildren(QMessageBox)


SCAN = {(300, 300): "Invoice", (4400, 4500): "AB-1234", (6800, 8600): "458.78"}
ROLL = {(40, 30 + 598 * row): str(1000 + row) for row in range(66)} | {(300, 39_900): "458.78"}


@pytest.mark.parametrize(
    ("name", "size", "texts", "height"), [("scan.jpg", (9000, 9000), SCAN, 60), ("roll.png", (600, 40_000), ROLL, 32)]
)
def test_a_huge_scan_and_a_till_roll_open_are_read_and_zoom_sharply(person, tmp_path, scans, name, size, texts, height):
    """labelme 2388"""
    page = printed(size, texts, height)
    page.save(scans / name)
    ada = person.open(added(tmp_path))
    assert [word.text for word in ada.label_editor.words.words] == list(texts.values())

    canvas, box = ada.view.canvas, ada.word("458.78").box
    while ada.point(*box.centre).y() > canvas.viewport().height() - 20:
        wheel(ada, canvas.viewport().rect().center(), -3)
    while canvas.scale < 1:
        wheel(ada, ada.point(*box.centre), 1, CTRL)
    assert canvas.viewport().rect().contains(canvas.rect_for(box).toRect())

    def steepest_edges(levels):
        return np.percentile(np.abs(np.diff(levels)), 95)

    in_the_file = np.asarray(page.crop([round(edge * size[axis % 2]) for axis, edge in enumerate(box)]), int)
    ada.wait(lambda: steepest_edges(on_screen(ada, box)) > 0.75 * steepest_edges(in_the_file) / canvas.scale)
    ada.press("3")
    ada.click("458.78")
    assert ada.saved("total").value == "458.78"

import json

import pytest

from projects.pages.render import page_image
from projects.pages.source import Source
from projects.structure.forms.checkboxes import checkbox_at, checkboxes
from schema.documents import Page
from tests.projects.structure.closing import at, source_of, write_form

CENTRES = {(115, 171): True, (175, 171): False, (305, 171): False, (405, 171): True}


@pytest.fixture
def form(tmp_path):
    return source_of(write_form(tmp_path / "form.pdf"), tmp_path)


@pytest.mark.parametrize("rotation", [0, 270])
def test_drawn_boxes_and_circles_are_found_and_letters_and_cells_are_not(tmp_path, rotation):
    found = checkboxes(source_of(write_form(tmp_path / "form.pdf", rotation=rotation), tmp_path), 1)
    assert [each.ticked for each in found] == list(CENTRES.values())
    assert all(
        each.box.turned(-rotation).contains(*at(*xy).box.centre) for each, xy in zip(found, CENTRES, strict=True)
    )


@pytest.mark.parametrize("tilt", [0, 1.5])
def test_a_click_finds_a_scanned_box(form, tmp_path, tilt):
    image = page_image(form, 1, 150).rotate(tilt, 3, center=(540, 356), fillcolor="white").point(lambda v: 40 + v * 0.7)
    image.save(tmp_path / "scan.jpg", quality=60)
    scan = Source(tmp_path / "scan.jpg", (Page(width=image.width, height=image.height),), tmp_path)
    assert {xy: checkbox_at(scan, 1, at(*xy).box).ticked for xy in CENTRES} == CENTRES


def test_a_click_on_paper_is_nothing_and_a_drag_is_judged_by_its_ink(form):
    assert checkbox_at(form, 1, at(300, 600).box) is None
    assert not checkbox_at(form, 1, at(400, 80, 440, 96).box).ticked  # holds an underline only
    assert checkbox_at(form, 1, at(113, 80, 136, 92).box).ticked


def test_a_fillable_pdfs_boxes(shared_data, tmp_path):
    found = checkboxes(source_of(shared_data / "awkward/libreoffice-form.pdf", tmp_path), 1)
    assert [each.ticked for each in found] == [False] * 4


@pytest.mark.parametrize("number", range(1, 6))
def test_azures_selection_marks(shared_data, tmp_path, number):
    path = shared_data / f"azure-labels/Invoice_{number}.pdf"
    labels = json.loads(path.with_suffix(".pdf.labels.json").read_text(encoding="utf-8"))["labels"]
    marks = [value for label in labels for value in label["value"] if value["text"] in ("selected", "unselected")]
    true = [mark["text"] == "selected" for mark in sorted(marks, key=lambda mark: mark["boundingBoxes"][0][0])]
    assert len(true) == 3
    assert [each.ticked for each in checkboxes(source_of(path, tmp_path), 1)] == true

"""Each page in ../shared/faults/pages gives what a person sees: as the suggestion, by click and drag, and in a run."""

import pytest
from PIL import ImageStat

from evaluation.readers.registry import reader_named
from projects.pages.probe import probe
from projects.pages.render import page_image
from projects.pages.source import Source
from schema.geometry import Box
from schema.labels import Slot
from schema.runs import Setup
from schema.schema_file import load_schema
from tests.labeler.window.person import CTRL, make_project

TOTAL, DATE = Box(0.49, 0.73, 0.72, 0.82), Box(0.49, 0.34, 0.72, 0.385)
VALUES = {
    "patched.pdf": ("total", "264.50", TOTAL),
    "wrong-hidden-layer.pdf": ("total", "264.50", TOTAL),
    "shifted-font.pdf": ("total", "264.50", TOTAL),
    "letter-spaced.pdf": ("total", "264.50", TOTAL),
    "raised-cents.pdf": ("total", "19.99", TOTAL),
    "outlines.pdf": ("total", "45.10", Box(0.23, 0.34, 0.4, 0.43)),
    "turned-and-scaled.pdf": ("total", "45.10", Box(0.58, 0.145, 0.66, 0.24)),
    "arabic-digits.pdf": ("total", "1234.50", TOTAL),
    "credit.pdf": ("total", "-76.20", TOTAL),
    "minus-apart.pdf": ("total", "-76.20", TOTAL),
    "dinars.pdf": ("total", "12.50", TOTAL),
    "euro-as-mark.pdf": ("total", "12.50", TOTAL),
    "era.pdf": ("date", "2025-03-14", DATE),
    "minguo-year.pdf": ("date", "2025-03-14", DATE),
    "fax.tif": ("total", "45.10", Box(0.124, 0.184, 0.18, 0.205)),
}
PICTURES = ("white-is-zero.tif", "no-end-marker.jpg")


@pytest.fixture
def pages(shared_data):
    return shared_data.parent / "faults" / "pages"


def opened(path, cache):
    return Source(path, probe(path).pages, cache)


def test_every_page_has_a_test(pages):
    """That of scripts.png is among the tests of OCR."""
    assert {path.name for path in pages.iterdir()} == {*VALUES, *PICTURES, "scripts.png"}


@pytest.mark.parametrize("name", VALUES)
def test_every_way_to_a_value_gives_what_is_printed(name, pages, person, tmp_path):
    schema, (field, right, region) = load_schema("invoice"), VALUES[name]
    ada = person.open(make_project(tmp_path / "project", [pages / name], schema, "learned"))
    ada.wait(lambda: not ada.label_editor.awaits_suggestions)
    slot, found = Slot(field), {}

    def note(way, label):
        found[way] = label and label.value
        assert not label or all(region.contains(*place.box.centre) for place in label.places), way

    def go_to_field():
        ada.press("Esc")
        ada.type(str(ada.label_editor.labels.number(slot)))
        ada.press("Del")

    note("suggestion", ada.label_editor.labels.shown(slot))
    go_to_field()
    digits = [
        word for word in ada.label_editor.words.words if region.contains(*word.box.centre) and word.text[-2:] != "cr"
    ]
    ada.click_at(ada.point(*max(digits, key=lambda word: len(word.text)).box.centre), CTRL)
    note("click", ada.saved(field))
    go_to_field()
    ada.drag(ada.point(*region[:2]), ada.point(*region[2:]))
    note("drag", ada.saved(field))
    source = ada.project.source(ada.label_editor.document)
    answer = reader_named("combined").read(source, schema, Setup(reader="combined")).fields[field]
    found["combined"] = answer.value
    assert found == dict.fromkeys(found, right)


@pytest.mark.parametrize("name", PICTURES)
def test_the_picture_is_a_dark_block_on_light_paper(name, pages, tmp_path):
    picture = page_image(opened(pages / name, tmp_path), 1).convert("L")
    block, paper = (ImageStat.Stat(picture.crop(part)).mean[0] for part in ((10, 10, 35, 20), (60, 40, 120, 80)))
    assert block < 40 and paper > 215

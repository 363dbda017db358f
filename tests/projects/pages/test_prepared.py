import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from projects.ocr import finding
from projects.pages import paper
from projects.pages.ocr_words import cached_ocr_words, ocr_words
from projects.pages.prepared import has_prepared_cache, prepared_page, prepared_words
from projects.pages.straighten import straighten
from schema.geometry import Box
from schema.page import layout

LINES = ("Harbour Bakery and Cafe", "Thank you for your visit", "Total amount 458.78")
SIZE = (440, 230)


@pytest.fixture
def saved(tmp_path, opened):
    def source(image):
        image.save(tmp_path / "page.png")
        return opened(tmp_path / "page.png")

    return source


@pytest.fixture
def receipt(printed):
    return printed(LINES, SIZE).convert("RGB")


def marked(receipt):
    """White where the amount's ink is."""
    ink = np.asarray(receipt.convert("L")) < 128
    ink[:145] = False
    columns = np.flatnonzero(ink.any(axis=0))
    last_space = np.flatnonzero(np.diff(columns) > 9)[-1]
    ink[:, : columns[last_space] + 1] = False
    return Image.fromarray(ink.astype(np.uint8) * 255)


def box_of(mask):
    return Box(*(np.array(mask.getbbox()) / (mask.size * 2)))


def photographed(image, ground):
    corners = np.float32([[0, 0], [SIZE[0], 0], SIZE, [0, SIZE[1]]])
    matrix = cv2.getPerspectiveTransform(corners, np.float32([[90, 70], [500, 40], [550, 340], [50, 290]]))
    return Image.fromarray(cv2.warpPerspective(np.asarray(image), matrix, (600, 400), borderValue=ground))


def rows(words):
    return tuple(row.text for row in layout.rows(words))


def amount(words):
    return next(word.box for word in words.words if word.text == "458.78")


@pytest.mark.parametrize(("degrees", "turn"), [(90, 90), (180, 180), (270, 270), (10, 0), (-25, 0), (100, 90)])
def test_a_turned_or_skewed_page_is_read_and_boxed_where_its_ink_is(saved, receipt, degrees, turn):
    source = saved(receipt.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))
    words, straight = prepared_words(source, 1), prepared_page(source, 1).words
    assert rows(straight) == LINES
    assert abs(layout.slope(straight)) < 0.03
    assert words.turn == turn
    assert amount(words).iou(box_of(marked(receipt).rotate(degrees, expand=True))) > 0.6


def test_paper_in_a_photo_is_found_and_flattened(saved, receipt):
    source = saved(photographed(receipt, (120, 80, 40)))
    straight = prepared_page(source, 1)
    assert rows(straight.words) == LINES
    starts = [row.box.left for row in layout.rows(straight.words)]
    assert max(starts) - min(starts) < 0.02
    assert amount(prepared_words(source, 1)).iou(box_of(photographed(marked(receipt), 0))) > 0.6


def test_a_clean_upright_page_reads_exactly_as_raw(saved, receipt):
    assert straighten(receipt).image.tobytes() == receipt.tobytes()
    source = saved(receipt)
    assert prepared_words(source, 1).words == ocr_words(source, 1).words


def test_a_wrong_turn_by_a_person_is_overruled(receipt):
    found = straighten(receipt, likely_turn=90)
    assert found.turn == 0
    assert np.allclose(found.to_page, np.eye(3).ravel())


def test_a_shadow_is_lifted(receipt):
    shade = np.linspace(1, 0.35, SIZE[0])[None, :, None]
    lit = np.asarray(straighten(Image.fromarray((np.asarray(receipt) * shade).astype(np.uint8))).image)
    assert np.ptp(lit[10, 20:-20]) < 20
    assert lit.min() < 40


def test_a_light_panel_is_not_taken_for_the_paper_when_text_lies_outside_it():
    pixels = np.full((300, 300, 3), 60, np.uint8)
    pixels[100:250, 50:250] = 255
    inside = np.float32([[[70, 150], [200, 150], [200, 165], [70, 165]]])
    assert paper.paper_corners(pixels, inside) is not None
    assert paper.paper_corners(pixels, np.vstack([inside, inside - np.float32([0, 120])])) is None


@pytest.mark.parametrize("size", [(200, 300), (1, 1), (3, 900)])
def test_a_blank_page_has_no_words(saved, size):
    assert prepared_words(saved(Image.new("RGB", size, "white")), 1).words == ()


def test_the_cache_is_its_own_and_damage_only_costs_time(saved, receipt, monkeypatch):
    source = saved(receipt.rotate(180))
    first = prepared_page(source, 1)
    assert has_prepared_cache(source, 1) and not cached_ocr_words(source, 1)
    with monkeypatch.context() as patch:
        patch.setattr(finding, "detector", None)
        assert prepared_page(source, 1) == first
    next(source.cache.rglob("*.back.json")).write_text("[")
    assert not has_prepared_cache(source, 1)
    assert prepared_page(source, 1) == first


def test_it_is_light_to_import():
    code = "import sys, projects.pages.prepared; sys.exit(bool({'cv2', 'numpy', 'pymupdf'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_page_s_own_words_are_read_the_way_up_that_reads_well(saved, receipt, degrees):
    found = ocr_words(saved(receipt.rotate(degrees, expand=True)), 1)
    assert (found.turn, rows(found.upright)) == (degrees, LINES)
    assert amount(found).contains(*box_of(marked(receipt).rotate(degrees, expand=True)).centre)

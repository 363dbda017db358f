import subprocess
import sys
from dataclasses import replace

import numpy as np
import pymupdf
import pytest

from projects.pages.ocr_words import cached_ocr_words, ocr_words
from projects.pages.render import page_image
from projects.pages.words import cached_words, page_words, text_words, words_afresh
from schema.geometry import Box


def texts(found):
    return [word.text for word in found.words]


def assert_tight_on_ink(source, found):
    """All ink is inside a box, and no box is much larger than its ink."""
    ink = np.asarray(page_image(source, found.page, upright=False).convert("L")) < 128
    height, width = ink.shape
    for word in found.words:
        left, top, right, bottom = (round(edge * (width, height)[axis % 2]) for axis, edge in enumerate(word.box))
        inside = ink[max(0, top - 2) : bottom + 2, max(0, left - 2) : right + 2]
        rows, columns = np.nonzero(inside)
        assert (np.ptp(rows) + 1) * (np.ptp(columns) + 1) > 0.7 * (right - left) * (bottom - top)
        inside[:] = False
    assert not ink.any()


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_rotate_with_an_offset_cropbox(rotation, opened, tmp_path):
    with pymupdf.open() as document:
        page = document.new_page(width=600, height=800)
        page.insert_text((150, 250), "Paying 458.78\nnow", fontsize=14)
        page.insert_text((10, 20), "cropped away")
        page.set_cropbox(pymupdf.Rect(100, 200, 500, 700))
        page.set_rotation(rotation)
        document.save(tmp_path / "a.pdf")
    source = opened(tmp_path / "a.pdf")
    found = page_words(source, 1)
    assert (texts(found), found.turn) == (["Paying", "458.78", "now"], -rotation % 360)
    assert found.words[0].line == found.words[1].line != found.words[2].line
    assert_tight_on_ink(source, found)


def test_ocr_is_used_only_where_the_text_layer_is_not_enough(opened, make_pdf):
    source = opened(make_pdf("digital", "searchable", "scan", "stamped"))
    ocr_words(source, 1)
    assert cached_words(source, 1) is None
    pages = [page_words(source, page) for page in source.page_numbers]
    assert [page.source for page in pages] == ["text", "ocr", "ocr", "ocr"]
    assert all(texts(page)[:2] == ["Total", "458.78"] for page in pages)
    assert [cached_words(source, page) for page in source.page_numbers] == pages
    assert texts(text_words(source, 4)) == ["RECEIVED"]


def test_a_garbled_text_layer_is_read_by_ocr(opened, make_pdf, tmp_path):
    with pymupdf.open(make_pdf("digital")) as document:
        mapping = document.get_new_xref()
        document.update_object(mapping, "<<>>")
        ranges = b"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfrange <21> <7E> <E021> endbfrange"
        document.update_stream(mapping, b"begincmap " + ranges + b" endcmap")
        document.xref_set_key(document[0].get_fonts()[0][0], "ToUnicode", f"{mapping} 0 R")
        document.save(tmp_path / "garbled.pdf")
    found = page_words(opened(tmp_path / "garbled.pdf"), 1)
    assert (found.source, texts(found)) == ("ocr", ["Total", "458.78"])


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_turned_page_is_read_upright(turn, opened, printed, tmp_path):
    printed().rotate(turn, expand=True).save(tmp_path / "a.png")
    source = opened(tmp_path / "a.png")
    source = replace(source, pages=(source.pages[0]._replace(turn=turn),))
    found = page_words(source, 1)
    assert (texts(found), found.turn) == (["Total", "458.78"], turn)
    assert_tight_on_ink(source, found)
    (again,) = words_afresh(source, 1, found.words[1].box).words
    assert again.text == "458.78"
    assert again.box.iou(found.words[1].box) > 0.7


def test_a_white_page_has_no_words(opened, printed, tmp_path):
    printed([]).save(tmp_path / "a.png")
    source = opened(tmp_path / "a.png")
    assert page_words(source, 1).words == text_words(source, 1).words == ()
    assert words_afresh(source, 1, Box(0.1, 0.1, 0.5, 0.5)).words == ()


def test_a_damaged_cache_is_computed_again(opened, printed, tmp_path):
    printed().save(tmp_path / "a.png")
    source = opened(tmp_path / "a.png")
    found = page_words(source, 1)
    assert cached_ocr_words(source, 1)
    assert not cached_ocr_words(replace(source, pages=(source.pages[0]._replace(turn=90),)), 1)
    for file in source.cache.rglob("*.json"):
        file.write_bytes(file.read_bytes()[:40])
    assert cached_words(source, 1) is None
    assert page_words(source, 1) == found == cached_words(source, 1)


def test_the_windows_imports_stay_light():
    modules = "projects.system.workers, projects.pages.words, projects.pages.render, projects.pages.probe"
    script = f"import sys, {modules}; print(sorted({{'cv2', 'pymupdf', 'numpy'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_awkward_files_have_their_boxes_on_ink(shared_data, opened):
    for path in sorted((shared_data / "awkward").iterdir()):
        source = opened(path, "test")
        for page in source.page_numbers:
            found = page_words(source, page)
            assert found.words or path.name == "arrow.heic"
            image = page_image(source, page).convert("L")
            for word in found.words:
                crop = image.crop([round(edge * image.size[axis % 2]) for axis, edge in enumerate(word.box)])
                darkest, lightest = crop.getextrema()
                assert lightest - darkest > 60, (path.name, page, word)

import subprocess
import sys
from itertools import pairwise

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from projects.pages.probe import probe
from projects.pages.render import page_image
from projects.pages.source import Source
from projects.pages.words import page_words
from projects.structure.tables.proposal import find_tables, propose_grid
from projects.structure.tables.regions import table_regions
from schema.errors import Refusal
from schema.geometry import Box, Merge
from schema.page.grid_cells import cell_words, covered, shape
from schema.page.layout import text_of

WIDTH, HEIGHT = 500, 400
XS = (40, 220, 300, 380, 460)
REGION = Box(0.07, 0.2, 0.93, 0.7)
ITEMS = [
    ["Item", "Count", "Price", "Total"],
    ["Green tea", "2", "4.50", "9.00"],
    ["Teapot with a lid and a\nBamboo handle", "1", "31.00", "31.00"],
    ["Cups", "", "3.25", "19.50"],
    ["Delivery", "1", "5.00", "5.00"],
]
FLAT = [[text.replace("\n", " ") for text in row] for row in ITEMS]


def draw(rows, style="plain", font="helv"):
    """A page with the table on it, and the heights at which its rows divide."""
    page = pymupdf.open().new_page(width=WIDTH, height=HEIGHT)
    ys = [90]
    for number, row in enumerate(rows):
        ys.append(ys[-1] + 18 + 11 * max(text.count("\n") for text in row))
        if style == "shaded" and number % 2 == 0:
            page.draw_rect((XS[0], ys[-2], XS[-1], ys[-1]), color=None, fill=(0.9, 0.9, 0.9))
        for x, text in zip(XS, row, strict=False):
            page.insert_text((x + 4, ys[-2] + 12), text, fontsize=9, lineheight=1.2, fontname=font)
    for y in {"boxed": ys, "lined": ys, "open": [*ys[:2], ys[-1]]}.get(style, ()):
        page.draw_line((XS[0], y), (XS[-1], y), width=0.5)
    for x in XS if style == "boxed" else ():
        page.draw_line((x, ys[0]), (x, ys[-1]), width=0.5)
    return page, ys


def opened(path):
    return Source(path, probe(path).pages, path.parent / "cache")


def saved(page, folder):
    page.parent.save(folder / "table.pdf")
    return opened(folder / "table.pdf")


def read(source, region=REGION):
    grid, words = propose_grid(source, 1, region), page_words(source, 1)
    cells, (rows, columns) = cell_words(grid, words), shape(grid)
    return grid, [[text_of(words, cells.get((row, column), [])) for column in range(columns)] for row in range(rows)]


@pytest.mark.parametrize("font", ["helv", "cour"])
@pytest.mark.parametrize("style", ["boxed", "lined", "open", "shaded", "plain"])
def test_a_wrapped_line_stays_in_its_row_however_the_table_is_ruled(tmp_path, style, font):
    grid, texts = read(saved(draw(ITEMS, style, font)[0], tmp_path))
    assert texts == FLAT
    assert (grid.header_rows, grid.merges, grid.columns) == ((0,), (), ())


def test_dividers_lie_on_the_rules(tmp_path):
    page, ys = draw(ITEMS, "boxed")
    grid, _ = read(saved(page, tmp_path))
    assert [x * WIDTH for x in grid.xs[1:-1]] == pytest.approx(XS[1:-1], abs=1)
    assert [y * HEIGHT for y in grid.ys[1:-1]] == pytest.approx(ys[1:-1], abs=1)


@pytest.mark.parametrize("style", ["boxed", "plain"])
def test_a_table_that_starts_with_data_has_no_header(tmp_path, style):
    grid, texts = read(saved(draw(ITEMS[1:], style)[0], tmp_path))
    assert (texts, grid.header_rows) == (FLAT[1:], ())


def test_years_are_a_header(tmp_path):
    grid, _ = read(saved(draw([["Item", "2023", "2024", "2025"], *ITEMS[1:]])[0], tmp_path))
    assert grid.header_rows == (0,)


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_rotated_page(tmp_path, rotation):
    page, ys = draw(ITEMS, "boxed")
    page.set_rotation(rotation)
    source = saved(page, tmp_path)
    (offer,) = find_tables(source, 1)
    assert offer.iou(Box(XS[0] / WIDTH, ys[0] / HEIGHT, XS[-1] / WIDTH, ys[-1] / HEIGHT).turned(rotation)) > 0.9
    grid, texts = read(source, offer)
    assert (texts, grid.turn) == (FLAT, 360 - rotation)


def test_a_title_spans_the_columns_that_its_rule_covers(tmp_path):
    page, ys = draw([["", "", "Euros"], *ITEMS])
    page.draw_line((XS[2], ys[1]), (XS[4], ys[1]))
    page.draw_line((XS[0], ys[2]), (XS[4], ys[2]))
    grid, texts = read(saved(page, tmp_path))
    assert grid.header_rows == (0, 1)
    assert Merge(0, 2, 1, 2) in grid.merges
    assert texts[2:] == FLAT[1:]


def test_a_stub_spans_the_rows_that_no_rule_divides(tmp_path):
    page, ys = draw([ITEMS[0], ITEMS[1], ["", "3", "4.00", "12.00"], ITEMS[4]])
    for x in XS:
        page.draw_line((x, ys[0]), (x, ys[-1]))
    for number, y in enumerate(ys):
        page.draw_line((XS[number == 2], y), (XS[-1], y))
    assert read(saved(page, tmp_path))[0].merges == (Merge(1, 0, 2, 1),)


@pytest.mark.parametrize("leader", ["." * 60, " " + "." * 60, " ." * 30])
def test_leaders_and_currency_signs_make_no_columns(tmp_path, leader):
    page, _ = draw([[name + leader, "$            1,200", "$              340"] for name in ("Rent", "Fuel", "Tax")])
    _, texts = read(saved(page, tmp_path))
    assert [row[1:] for row in texts] == [["$ 1,200", "$ 340"]] * 3


def test_a_skewed_scan(tmp_path):
    picture = page_image(saved(draw(ITEMS, "boxed")[0], tmp_path), 1, 150)
    picture.rotate(1.2, resample=3, fillcolor="white").save(tmp_path / "scan.jpg")
    assert read(opened(tmp_path / "scan.jpg"))[1] == FLAT


def test_an_unruled_table_is_offered_and_prose_is_not(tmp_path):
    page, _ = draw(ITEMS)
    page.insert_textbox((40, 280, 460, 390), "Payment is due within thirty days of delivery. " * 12, fontsize=9)
    source = saved(page, tmp_path)
    (offer,) = find_tables(source, 1)
    assert read(source, offer)[1] == FLAT


def test_a_region_without_text_is_one_cell_and_one_without_area_is_refused(tmp_path):
    source = saved(draw(ITEMS)[0], tmp_path)
    assert read(source, Box(0.1, 0.8, 0.9, 0.9))[1] == [[""]]
    with pytest.raises(Refusal, match="Drag round"):
        propose_grid(source, 1, Box(1.1, 0.2, 1.4, 0.6))


@pytest.fixture(scope="module")
def boxed(tmp_path_factory):
    return saved(draw([["", "A title that runs over two columns"], *ITEMS], "boxed")[0], tmp_path_factory.mktemp("pdf"))


@settings(max_examples=40)
@given(st.floats(-0.1, 0.8), st.floats(0.1, 0.5), st.floats(0.11, 1), st.floats(0.01, 0.5))
def test_any_drag_gives_a_sound_grid(boxed, left, top, width, height):
    grid = propose_grid(boxed, 1, Box(left, top, left + width, top + height))
    assert all(0 <= before < after <= 1 for edges in (grid.xs, grid.ys) for before, after in pairwise(edges))
    merged = [cell for merge in grid.merges for cell in covered(merge)]
    assert len(merged) == len(set(merged))
    assert all(row < shape(grid)[0] and column < shape(grid)[1] for row, column in merged)


def test_the_window_can_import_it():
    check = (
        "import sys, projects.structure.tables.proposal; sys.exit(bool({'cv2', 'pymupdf', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_ruled_table_is_found_on_a_page_that_is_turned_and_cropped(rotation, tmp_path):
    page, _ = draw(FLAT, "boxed")
    page.set_cropbox(pymupdf.Rect(30, 60, 480, 300))
    page.set_rotation(rotation)
    page.parent.save(path := tmp_path / "turned.pdf")
    source = Source(path, probe(path).pages, tmp_path)
    (found,) = table_regions(source, page_words(source, 1))
    assert found == pytest.approx(Box(10 / 450, 30 / 240, 430 / 450, 120 / 240), abs=0.01)

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageFilter, ImageOps

from projects.pages.layer.words import seen_words, whole_text
from schema.geometry import WHOLE_PAGE
from tests.projects.pages.layer.pdfs import (
    HEADING,
    blank_page,
    draw,
    holds,
    invoice,
    outline,
    photo,
    picture_of,
    png,
    reopened,
    seen,
    texts,
)

BODY = "\n".join(f"{count} boxes of paper clips {count * 3}.50" for count in range(1, 13))


def written(page, **style):
    page.insert_text((40, 140), BODY, **style)
    return page


def scan(kind):
    page, picture = blank_page(), picture_of(written(blank_page()))
    if kind == "text under it":
        written(page)
    if kind == "strips":
        for top in range(0, 500, 20):
            strip = picture_of(written(blank_page()), (0, top, 400, top + 20))
            page.insert_image((0, top, 400, top + 20), stream=png(strip), keep_proportion=False)
    elif kind == "layers":
        page.insert_image(page.rect, stream=png(Image.new("RGB", (40, 50), "ivory")))
        mask = ImageOps.invert(picture.convert("L")).convert("1", dither=None)
        page.insert_image(page.rect, stream=png(Image.new("RGB", picture.size, "navy")), mask=png(mask))
    elif kind == "faint":
        page.insert_image(page.rect, stream=png(picture.point(lambda level: 170 + level // 4)))
    else:
        page.insert_image(page.rect, stream=png(picture))
    if kind in ("invisible text", "strips", "layers"):
        written(page, render_mode=3)
    if kind == "transparent text":
        written(page, fill_opacity=0)
    return page


@pytest.mark.parametrize("stamped", [False, True])
@pytest.mark.parametrize(
    "kind", ["bare", "faint", "invisible text", "transparent text", "text under it", "strips", "layers"]
)
def test_a_scan_goes_to_ocr_whatever_it_hides(kind, stamped):
    page = scan(kind)
    if stamped:
        page.insert_text((40, 20), "Received 14 March 2025 by the accounts office, page 1 of 1")
    found = seen(page)
    assert (found.why, found.unread, found.words) == ("scan", (WHOLE_PAGE,), ())
    assert whole_text(reopened(page)).source == "hidden"


def test_a_blurred_photo_of_a_page_under_a_header_is_a_scan():
    page = blank_page()
    page.insert_image(page.rect, stream=png(picture_of(written(blank_page())).filter(ImageFilter.GaussianBlur(4))))
    page.insert_text((40, 20), "Scanned with a phone")
    assert seen(page).why == "scan"


@pytest.mark.parametrize("ground", ["photo", "gradient"])
def test_a_page_over_a_picture_is_no_scan(ground):
    page = blank_page()
    picture = photo() if ground == "photo" else Image.linear_gradient("L")
    page.insert_image(page.rect, stream=png(picture.point(lambda level: 130 + level // 2)), keep_proportion=False)
    page.insert_text((40, 200), "Total 264.50")
    found = seen(page)
    assert (texts(found), found.unread) == (["Total", "264.50"], ())


def test_of_a_page_on_a_letterhead_only_the_letterheads_print_is_read():
    paper, page = blank_page(), blank_page()
    paper.insert_text((40, 470), "Larkfield Supplies Ltd, 12 Mill Lane, Leeds. VAT GB 123 4567 89", fontsize=9)
    page.insert_image(page.rect, stream=png(picture_of(paper)))
    page.insert_text((40, 200), "Total 264.50")
    found = seen(page)
    assert (texts(found), found.why) == (["Total", "264.50"], "ink_without_words")
    assert holds(found, 100, 467)
    assert not holds(found, 60, 197)


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("size", [7, 11, 30])
@pytest.mark.parametrize("kind", ["outlines", "white outlines", "picture"])
def test_writing_that_is_not_text_is_unread(kind, size, rotation):
    page = invoice()
    if kind == "picture":
        source, spot = blank_page(), (195, 270, 320, 310)
        source.insert_text((200, 300), "45.10", fontsize=size)
        page.insert_image(spot, stream=png(picture_of(source, spot)))
    elif kind == "outlines":
        outline(page, (200, 300), "45.10", size)
    else:
        page.draw_rect((20, 260, 380, 320), fill=(0, 0, 0.4))
        outline(page, (200, 300), "45.10", size, (1, 1, 1))
    page.set_rotation(rotation)
    found = seen(page)
    assert (texts(found), found.why) == (HEADING, "ink_without_words")
    (part,) = found.upright.unread
    assert part.contains(200 / 400, 300 / 500)
    assert part.contains((200 + 2.5 * size) / 400, (300 - 0.7 * size) / 500)
    assert part.area < 0.15


def test_a_page_of_outlines_is_read_whole_and_a_blank_one_not_at_all():
    page = blank_page()
    assert (seen(page).words, seen(page).unread) == ((), ())
    outline(page, (40, 140), BODY)
    assert (seen(page).why, seen(page).unread) == ("ink_without_words", (WHOLE_PAGE,))


def test_outlines_beside_a_caption_in_the_head_are_no_logo():
    page = invoice()
    page.insert_text((240, 40), "Order")
    outline(page, (290, 40), "70412")
    assert holds(seen(page), 300, 36)


def decorate(page, kind):
    noise = np.random.default_rng(1)
    if kind == "grid":
        draw(page, " ".join(f"{x} {y} 14 12 re S" for x in range(40, 320, 14) for y in range(100, 220, 12)))
    elif kind == "dotted rules":
        draw(page, "[1 2] 0 d " + " ".join(f"40 {y} m 360 {y} l S" for y in range(100, 220, 12)))
    elif kind == "bars":
        draw(page, " ".join(f"{x} 100 9 {noise.integers(8, 40)} re f" for x in range(40, 320, 13)))
    elif kind == "curve":
        draw(page, "40 150 m " + " ".join(f"{x} {noise.integers(130, 170)} l" for x in range(50, 360, 10)) + " S")
    elif kind == "hatching":
        draw(page, "40 100 90 14 re W n " + " ".join(f"{x} 100 m {x + 14} 114 l S" for x in range(20, 140, 4)))
    elif kind == "bar code":
        draw(page, " ".join(f"{x} 100 {noise.choice([0.7, 1.4, 2.1])} 30 re f" for x in range(40, 200, 3)))
    elif kind == "square code":
        cells = Image.fromarray(noise.random((29, 29)) < 0.5).resize((290, 290))
        page.insert_image((200, 250, 280, 330), stream=png(cells))
    elif kind == "photo":
        page.insert_image((100, 200, 300, 400), stream=png(photo()))
    elif kind == "logo":
        page.draw_circle((260, 40), 18, fill=(0.8, 0, 0))
        outline(page, (285, 48), "Lark", 24)


@pytest.mark.parametrize(
    "kind", ["grid", "dotted rules", "bars", "curve", "hatching", "bar code", "square code", "photo", "logo"]
)
def test_other_ink_costs_no_ocr(kind):
    page = invoice()
    decorate(page, kind)
    found = seen(page)
    assert (texts(found), found.unread) == (HEADING, ())


@pytest.mark.parametrize("side", [3, 14_400])
def test_a_page_of_any_size_is_read(side):
    page = pymupdf.open().new_page(width=side, height=side)
    page.insert_text((side / 4, side / 2), "45", fontsize=min(side / 3, 12))
    assert texts(seen(page)) == ["45"]


@pytest.mark.parametrize(("name", "why"), [("scans", "scan"), ("nda", "")])
def test_public_scans_go_to_ocr_and_public_prose_does_not(name, why, shared_data):
    paths = sorted((shared_data / name).rglob("*.pdf"))[:30]
    assert {seen_words(pymupdf.open(path)[0]).why for path in paths} == {why}

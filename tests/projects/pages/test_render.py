import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps

from projects.pages.images import open_image
from projects.pages.render import page_image, render
from schema.errors import Refusal
from schema.geometry import WHOLE_PAGE, Box

pillow_heif.register_heif_opener()
MARK = Box(0.25, 0.125, 0.5, 0.25)


def marked():
    image = Image.new("L", (640, 320), "white")
    image.paste(0, (160, 40, 320, 80))
    return image


def mark_in(source, size, clip=WHOLE_PAGE):
    pixels = render(source, 1, size, clip)
    assert (pixels.width, pixels.height, len(pixels.data)) == (*size, size[0] * size[1] * 3)
    ink = Image.frombytes("RGB", size, pixels.data).convert("L").point(lambda level: 255 * (level < 128))
    return tuple(edge / size[axis % 2] for axis, edge in enumerate(ink.getbbox()))


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.pdf"])
def test_any_part_at_any_size(name, opened, tmp_path):
    marked().save(tmp_path / name)
    source = opened(tmp_path / name)
    for size in ((81, 79), (333, 101), (1500, 700)):
        assert mark_in(source, size) == pytest.approx(MARK, abs=0.02)
        assert mark_in(source, size, Box(0.125, 0, 0.625, 0.5)) == pytest.approx((0.25, 0.25, 0.75, 0.5), abs=0.02)
        assert mark_in(source, size, Box(-1, 0, 1, 1)) == pytest.approx((0.625, 0.125, 0.75, 0.25), abs=0.02)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tiff", "a.webp", "a.heic"])
def test_exif_orientation_6(name, opened, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    marked().rotate(90, expand=True).save(tmp_path / name, exif=exif.tobytes())
    source = opened(tmp_path / name)
    assert source.pages[0][:2] == page_image(source, 1).size == (640, 320)
    assert mark_in(source, (160, 80)) == pytest.approx(MARK, abs=0.02)


@pytest.mark.parametrize(("lacking", "decoder"), [("pillow_heif", "pi_heif"), ("pi_heif", "pillow_heif")])
def test_heic_opens_with_either_decoder_alone(lacking, decoder, tmp_path, monkeypatch):
    marked().save(tmp_path / "a.heic")
    monkeypatch.setitem(sys.modules, lacking, None)
    with open_image(tmp_path / "a.heic") as image:
        assert type(image).__module__.startswith(decoder)
        assert image.convert("L").getpixel((240, 60)) < 20


def test_cmyk_alpha_and_16_bits(opened, tmp_path):
    marked().convert("CMYK").save(tmp_path / "cmyk.jpg")
    Image.merge("LA", (Image.new("L", (640, 320)), ImageOps.invert(marked()))).save(tmp_path / "alpha.png")
    Image.fromarray(np.asarray(marked()).astype(np.uint16) * 200 + 5000).save(tmp_path / "deep.png")
    for name in ("cmyk.jpg", "alpha.png", "deep.png"):
        assert mark_in(opened(tmp_path / name), (320, 160)) == pytest.approx(MARK, abs=0.02)


def test_threads_share_a_page(opened, tmp_path):
    marked().save(tmp_path / "a.jpg")
    source = opened(tmp_path / "a.jpg")
    with ThreadPoolExecutor(4) as threads:
        for mark in threads.map(lambda width: mark_in(source, (width, width // 2)), range(160, 900, 40)):
            assert mark == pytest.approx(MARK, abs=0.02)


def test_a_missing_page_or_file_is_refused(opened, make_pdf):
    source = opened(make_pdf("digital"))
    with pytest.raises(Refusal, match="no page 2"):
        render(source, 2, (10, 10))
    source.path.unlink()
    with pytest.raises(Refusal, match="missing"):
        render(source, 1, (10, 10))

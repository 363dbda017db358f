"""Image files as faxes, scanners and cameras really write them."""

import io
import json
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from PIL import ExifTags, Image

from projects.pages.probe import probe
from projects.pages.render import clip_image, page_image
from projects.project import Project
from projects.safety.restoring import find, restore
from projects.system.hashing import file_hash
from schema.documents import Page
from schema.errors import Refusal
from tests.projects.released.keeping import unpacked


def ink_box(image):
    return image.convert("L").point(lambda level: 255 * (level < 128)).getbbox()


@pytest.mark.parametrize(("stored", "dpi"), [((480, 120), (200, 100)), ((240, 240), (100, 200))])
@pytest.mark.parametrize("name", ["fax.tif", "fax.png", "fax.jpg"])
def test_a_fax_has_its_true_shape(name, stored, dpi, printed, opened, tmp_path):
    printed().resize(stored).save(tmp_path / name, dpi=dpi)
    source = opened(tmp_path / name)
    assert source.pages == (Page(480, 240),)
    for shown in (page_image(source, 1), clip_image(source, 1, (480, 240))):
        assert ink_box(shown) == pytest.approx(ink_box(printed()), abs=3)


def test_each_page_of_a_fax_has_its_own_resolution(printed, tmp_path):
    fine = printed()
    fine.encoderinfo = {"dpi": (200, 200)}
    printed().resize((480, 120)).save(tmp_path / "fax.tif", dpi=(200, 100), save_all=True, append_images=[fine])
    assert probe(tmp_path / "fax.tif").pages == (Page(480, 240), Page(480, 240))


def test_a_fax_that_lies_on_its_side_is_stretched_the_right_way(printed, tmp_path):
    stored = printed().resize((240, 240)).transpose(Image.Transpose.ROTATE_90)
    stored.save(tmp_path / "fax.tif", dpi=(200, 100), tiffinfo={ExifTags.Base.Orientation: 6})
    assert probe(tmp_path / "fax.tif").pages == (Page(480, 240),)


@pytest.mark.parametrize(
    ("name", "dpi"), [("a.tif", (300, 1)), ("a.tif", (300, 301)), ("a.tif", (0, 0)), ("a.jpg", (96, 72))]
)
def test_a_resolution_that_is_a_slip_changes_nothing(name, dpi, printed, tmp_path):
    printed().save(tmp_path / name, dpi=dpi)
    assert probe(tmp_path / name).pages == (Page(480, 240),)


def test_an_older_project_gets_its_faxes_shape_and_keeps_their_turn(printed, tmp_path):
    folder = unpacked(3, tmp_path)
    printed().resize((480, 120)).save(tmp_path / "fax.tif", dpi=(200, 100))
    digest = file_hash(tmp_path / "fax.tif")
    (tmp_path / "fax.tif").rename(folder / "documents" / f"{digest}.tiff")
    with closing(sqlite3.connect(folder / "project.db")) as database, database:
        change = "UPDATE documents SET hash = ?, suffix = '.tiff', pages = ? WHERE id = 2"
        database.execute(change, [digest, json.dumps([[480, 120, 90]])])
    with Project.open(folder) as project:
        assert project.documents.get(2).pages == (Page(480, 240, 90),)
    restore(folder, find(folder, "latest"))  # the one from before the upgrade
    with Project.open(folder) as project:
        assert project.documents.get(2).pages == (Page(480, 240, 90),)


@pytest.mark.parametrize("bits", [12, 16])
def test_deep_grey_with_white_as_zero_is_black_on_white(bits, printed, opened, tmp_path):
    darkness = (255 - np.asarray(printed(), np.uint32)) * (2**bits - 1) // 255
    Image.fromarray(darkness.astype(np.uint16)).save(
        tmp_path / "deep.tif", tiffinfo={ExifTags.Base.PhotometricInterpretation: 0}
    )
    shown = page_image(opened(tmp_path / "deep.tif"), 1).convert("L")
    assert np.abs(np.asarray(shown, int) - np.asarray(printed(), int)).max() <= 1


def jpeg(image, **options):
    saved = io.BytesIO()
    image.save(saved, "JPEG", **options)
    return saved.getvalue()


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
@pytest.mark.parametrize("ending", [b"", b"\xff", b"\xff\xd9 and a camera's notes"])
def test_a_whole_jpeg_opens_whatever_it_ends_with(ending, options, printed, opened, tmp_path):
    whole = jpeg(printed(), **options)
    (tmp_path / "photo.jpg").write_bytes(whole[:-2] + ending)
    shown = page_image(opened(tmp_path / "photo.jpg"), 1)
    assert shown.tobytes() == Image.open(io.BytesIO(whole)).convert("RGB").tobytes()


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_that_lacks_part_of_its_picture_is_refused(options, printed, tmp_path):
    whole = jpeg(printed(["Total 458.78"] * 4), **options)
    last_scan = whole.rfind(b"\xff\xda")
    for length in range(last_scan + 20, len(whole) - 40, 7):
        (tmp_path / "cut.jpg").write_bytes(whole[:length])
        with pytest.raises(Refusal, match="damaged"):
            probe(tmp_path / "cut.jpg")

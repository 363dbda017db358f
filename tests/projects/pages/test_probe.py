import pillow_heif
import pymupdf
import pytest
from PIL import Image, ImageChops

from projects import limits
from projects.pages.probe import NeedsPassword, probe
from schema.documents import Page
from schema.errors import Refusal

pillow_heif.register_heif_opener()
FORMATS = {"JPEG": ".jpg", "PNG": ".png", "TIFF": ".tiff", "WEBP": ".webp", "HEIF": ".heic"}


@pytest.mark.parametrize("kind", FORMATS)
def test_content_decides_and_a_cut_file_is_refused(kind, printed, tmp_path):
    path = tmp_path / "misnamed.pdf"
    printed().save(path, kind)
    assert (probe(path).suffix, probe(path).pages) == (FORMATS[kind], (Page(480, 240),))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(Refusal, match="damaged"):
        probe(path)


@pytest.mark.parametrize(("kind", "pages"), [("TIFF", 2), ("MPO", 1), ("PNG", 1)])
def test_only_a_tiffs_frames_are_pages(kind, pages, printed, tmp_path):
    printed().save(tmp_path / "f", kind, save_all=True, append_images=[printed(["Two"])])
    assert len(probe(tmp_path / "f").pages) == pages


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        (["digital", "blank"], "digital_pdf"),
        (["scan", "blank"], "scan_pdf"),
        (["stamped", "searchable"], "scan_pdf"),
        (["digital"] * 37 + ["scan"] + ["digital"] * 20, "mixed_pdf"),
    ],
)
def test_pdf_types(pages, expected, make_pdf):
    found = probe(make_pdf(*pages))
    assert (found.type, len(found.pages)) == (expected, len(pages))


def test_shade_tells_a_photo_from_a_scan(printed, tmp_path):
    printed().save(tmp_path / "scan.jpg")
    ImageChops.multiply(printed(), Image.linear_gradient("L").resize((480, 240))).save(tmp_path / "photo.jpg")
    assert [probe(tmp_path / name).type for name in ("scan.jpg", "photo.jpg")] == ["scan_image", "photo"]


def test_a_locked_pdf_needs_its_password(make_pdf):
    path = make_pdf("digital", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="open")
    for password, reason in ((None, "locked"), ("shut", "wrong")):
        with pytest.raises(NeedsPassword, match=reason):
            probe(path, password)
    assert probe(path, "open").type == "digital_pdf"


def test_bad_files_are_refused_with_the_reason(make_pdf, tmp_path):
    whole = make_pdf("digital", "scan").read_bytes()
    for content, reason in ((b"", "empty"), (b"hello", "not a PDF"), (b"%PDF-1.7 x", "damaged"), (whole[:-900], "cut")):
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(Refusal, match=reason):
            probe(tmp_path / "bad")
    with pytest.raises(Refusal, match="can't be read"):
        probe(tmp_path / "missing")


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_PAGE_PIXELS", "MAX_PAGES"])
def test_limits(limit, printed, tmp_path, monkeypatch):
    printed().save(tmp_path / "two.tiff", save_all=True, append_images=[printed()])
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(Refusal, match="limit"):
        probe(tmp_path / "two.tiff")

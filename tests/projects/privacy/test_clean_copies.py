import base64
import random
import struct

import pymupdf
import pytest
from PIL import Image

from projects.pages.copy_mark import document_hash
from projects.pages.probe import probe
from projects.pages.render import page_image
from projects.pages.source import Source
from projects.privacy.copies import clean_copy, write_clean_copy
from projects.system.hashing import file_hash
from schema.errors import Refusal
from tests.projects.privacy import planted
from tests.projects.privacy.planted import AUTHOR, PASSWORD, encoded, found_in, picture


@pytest.fixture
def stored(tmp_path):
    def stored(content, password=None):
        (draft := tmp_path / "draft").write_bytes(content)
        found = probe(draft, password)
        path = draft.rename(tmp_path / f"{file_hash(draft)}{found.suffix}")
        return Source(path, found.pages, tmp_path / "cache", password)

    return stored


def copy_of(source):
    (folder := source.path.parent / "out").mkdir(exist_ok=True)
    path = write_clean_copy(source, folder / source.path.name)
    return Source(path, probe(path).pages, folder / "cache")


def shown(source):
    return [(page.size, page.tobytes()) for page in (page_image(source, each, 72) for each in source.page_numbers)]


def turned_by_xmp():
    return encoded(picture(), "JPEG", xmp=planted.XMP.replace(b"<dc:", b'<a tiff:Orientation="6"/><dc:', 1))


def fax_by_exif():
    tags = Image.Exif()
    tags.load(planted.exif())
    tags.update({282: 204, 283: 98, 296: 2})
    return encoded(picture(), "JPEG", exif=tags)


def comment_between_scans():
    plain = encoded(picture(), "JPEG", progressive=True)
    last = plain.rindex(b"\xff\xda")
    return plain[:last] + b"\xff\xfe" + (len(AUTHOR) + 2).to_bytes(2) + AUTHOR.encode() + plain[last:]


def big_endian_tiled_tiff():
    author = AUTHOR.encode() + b"\0"
    tags = [(256, 16), (257, 16), (258, 8), (259, 1), (262, 1), (322, 16), (323, 16), (324, 8), (325, 256)]
    entries = [struct.pack(">HHII", tag, 4, 1, value) for tag, value in tags]
    entries.insert(5, struct.pack(">HHII", 315, 2, len(author), 264))
    head = b"MM\0*" + (264 + len(author)).to_bytes(4) + bytes(range(256)) + author
    return head + len(entries).to_bytes(2) + b"".join(entries) + bytes(4)


def pdf_with(change, **settings):
    with pymupdf.open() as document:
        page = document.new_page(width=300, height=300)
        page.insert_text((20, 40), "Invoice 1001")
        change(document, page)
        return document.tobytes(**settings)


def photo_in_ascii85(document, page):
    number = page.insert_image((20, 100, 200, 220), stream=planted.jpeg())
    document.update_stream(number, base64.a85encode(planted.jpeg()) + b"~>", compress=False)
    document.xref_set_key(number, "Filter", "[/ASCII85Decode /DCTDecode]")


def photo_as_jpeg_2000(document, page):
    note = (8 + len(planted.XMP)).to_bytes(4) + b"xml " + planted.XMP
    page.insert_image((20, 100, 200, 220), stream=encoded(picture(), "JPEG2000") + note)


def included_by_tex(document, page):
    document.xref_set_key(page.xref, "PTEX.FileName", f"(/home/{AUTHOR}/logo.pdf)")
    document.xref_set_key(page.xref, "PieceInfo", f"<</Illustrator<</Private({AUTHOR})>>>>")


def signed(document, page):
    look = document.get_new_xref()
    document.update_object(look, "<</Subtype/Form/BBox[0 0 50 20]>>")
    document.update_stream(look, b"0 0 m 50 20 l S")
    field = (
        f"/Subtype/Widget/FT/Sig/T(s)/Rect[20 20 70 40]/F 4/AP<</N {look} 0 R>>/V<</ByteRange[0 1 2 3]/Name({AUTHOR})>>"
    )
    document.xref_set_key(page.xref, "Annots", f"[<<{field}>>]")


KINDS = {
    **{f"jpeg turned {turn}": lambda turn=turn: planted.jpeg(orientation=turn) for turn in range(1, 9)},
    "progressive jpeg": lambda: planted.jpeg(progressive=True),
    "jpeg with restarts": lambda: planted.jpeg(restart_marker_rows=1),
    "cmyk jpeg": lambda: encoded(picture(mode="CMYK"), "JPEG", exif=planted.exif()),
    "jpeg with no end": lambda: planted.jpeg()[:-2],
    "jpeg with a second picture": lambda: encoded(picture(), "JPEG") + planted.jpeg(),
    "jpeg turned by its xmp": turned_by_xmp,
    "jpeg with a late comment": comment_between_scans,
    "fax as jpeg": lambda: planted.jpeg(dpi=(204, 98)),
    "fax by its exif": fax_by_exif,
    "png": planted.png,
    "turned png": lambda: planted.png(orientation=8),
    "fax as png": lambda: planted.png(dpi=(204, 98)),
    "webp": planted.webp,
    "turned webp": lambda: planted.webp(orientation=6),
    "tiff": planted.tiff,
    "turned tiff": lambda: planted.tiff(orientation=3),
    "big tiff": lambda: planted.tiff(big_tiff=True),
    "fax": lambda: planted.tiff(mode="1", compression="group4", dpi=(204, 98)),
    "tiff of jpegs": lambda: planted.tiff(compression="jpeg"),
    "tiff with a palette": lambda: planted.tiff(mode="P", compression="tiff_lzw"),
    "tiled tiff": big_endian_tiled_tiff,
    "heic": planted.heic,
    "turned heic": lambda: planted.heic(orientation=6),
    "heic with a film": lambda: planted.heic() + (8 + len(AUTHOR)).to_bytes(4) + b"mpvd" + AUTHOR.encode(),
    "pdf": planted.pdf,
    "packed pdf": lambda: planted.pdf(use_objstms=True, deflate=True),
    "pdf that only forbids copying": lambda: planted.pdf(encryption=pymupdf.PDF_ENCRYPT_AES_128, owner_pw="boss"),
    "pdf with a photo in ascii85": lambda: pdf_with(photo_in_ascii85),
    "pdf with a jpeg 2000": lambda: pdf_with(photo_as_jpeg_2000),
    "pdf from tex": lambda: pdf_with(included_by_tex),
    "signed pdf": lambda: pdf_with(signed),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_shows_the_same_and_holds_nothing_private(stored, kind):
    source = stored(KINDS[kind]())
    assert found_in(source.path.read_bytes())
    copy = copy_of(source)
    content = copy.path.read_bytes()
    assert not found_in(content)
    assert copy.pages == source.pages
    assert shown(copy) == shown(source)
    assert document_hash(copy.path) == source.path.stem != file_hash(copy.path)
    assert clean_copy(source) == content  # a frozen set's hash relies on this
    assert clean_copy(copy) == content


def test_a_locked_pdf_goes_unlocked(stored):
    source = stored(planted.pdf(password=PASSWORD), PASSWORD)
    copy = copy_of(source)
    assert shown(copy) == shown(source)
    assert clean_copy(source) == copy.path.read_bytes()
    with pymupdf.open(copy.path) as document:
        assert not (document.metadata["encryption"] or document.is_repaired)
        assert "Invoice 1001" in document[0].get_text()


def test_what_an_earlier_version_of_a_pdf_held_goes_too(stored, tmp_path):
    (path := tmp_path / "twice.pdf").write_bytes(pdf_with(lambda each, _: each.set_metadata({"author": AUTHOR})))
    with pymupdf.open(path) as document:
        document.set_metadata({})
        document.saveIncr()
    assert found_in(path.read_bytes())
    assert not found_in(clean_copy(stored(path.read_bytes())))


def test_a_form_keeps_its_fields_and_a_font_its_short_name(stored):
    def fill(document, page):
        widget = pymupdf.Widget()
        widget.rect, widget.field_type = pymupdf.Rect(20, 60, 200, 80), pymupdf.PDF_WIDGET_TYPE_TEXT
        widget.field_name, widget.field_value = "total", "12.50"
        page.add_widget(widget)
        for name in ("AF", "EF"):
            page.insert_font(name, fontbuffer=pymupdf.Font("tiro").buffer)
            page.insert_text((20, 120), "Due", fontname=name)
        document.set_metadata({"author": AUTHOR})

    source = stored(pdf_with(fill))
    copy = copy_of(source)
    assert shown(copy) == shown(source)
    with pymupdf.open(copy.path) as document:
        assert [(each.field_name, each.field_value) for each in document[0].widgets()] == [("total", "12.50")]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_file_that_holds_only_its_pages_goes_byte_for_byte(stored, format):
    content = encoded(picture(), format)
    assert clean_copy(stored(content)) == content


@pytest.mark.parametrize("make", [planted.jpeg, planted.png, planted.tiff, planted.heic, planted.pdf])
def test_a_copy_that_was_changed_anywhere_is_another_document(stored, tmp_path, make):
    source = stored(make())
    content, chance = clean_copy(source), random.Random(1)
    for at in [
        0,
        len(content) - 1,
        *chance.sample(range(len(content)), 20),
        *range(len(content) - 220, len(content), 9),
    ]:
        (changed := tmp_path / "changed").write_bytes(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])
        assert document_hash(changed) == file_hash(changed)


def test_a_picture_that_cleaning_would_change_is_refused(stored, tmp_path, monkeypatch):
    source = stored(planted.tiff(orientation=3))
    monkeypatch.setattr("projects.privacy.tiff._KEPT", {256, 257, 258, 259, 262, 273, 277, 278, 279})
    with pytest.raises(Refusal, match="can't be taken out"):
        write_clean_copy(source, tmp_path / "copy.tiff")


def test_real_documents_show_the_same(stored, shared_data):
    files = [*(shared_data / "awkward").glob("*.*"), *sorted((shared_data / "tables").glob("us-*.pdf"))[:8]]
    compared = 0
    for file in files:
        try:
            source = stored(file.read_bytes())
        except Refusal:
            continue
        copy = copy_of(source)
        assert page_image(copy, 1, 40).tobytes() == page_image(source, 1, 40).tobytes(), file.name
        compared += 1
    assert compared > 10

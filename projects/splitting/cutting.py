"""Writing some of a file's pages as a file of their own. For workers only."""

from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops, TiffImagePlugin

from projects.pages import images, word_cache
from projects.pages.probe import Probe, probe
from projects.pages.source import Source
from projects.splitting.parts import Pages
from projects.system.hashing import file_hash
from schema.documents import DocumentType
from schema.errors import Refusal

_OF_CATALOGUE = {"Type", "Pages", "AcroForm", "OCProperties", "OutputIntents", "Lang"}
"""All that a part keeps of it. Bookmarks, tags, scripts and attachments may tell of other pages."""
_PROOF_PIXELS = 300
_UNSEEN_SHADES = 48


def cut(source: Source, pages: Pages, type: DocumentType | None, draft: Path) -> tuple[str, Probe]:
    """Writes the part, and returns its hash and what it holds.

    The same pages of the same file give the same bytes, and no other pages do, however alike they look.
    """
    source.require_file()
    mark = sha256(f"{source.path.stem} {pages}".encode()).hexdigest()[:32]
    try:
        if source.is_pdf:
            _cut_pdf(source, pages, mark, draft)
        else:
            _cut_tiff(source, pages, mark, draft)
    except OSError as error:
        raise Refusal(f"The part can't be written: {error.strerror or error}.") from None
    return file_hash(draft), probe(draft, None, type)


def carry_words(source: Source, pages: Pages, part: Source) -> None:
    """Gives the part the words that were read from its pages already."""
    for name, _ in word_cache.entries(source):
        _, page, kind = name.removesuffix(".json").split("-", 2)
        if page.isdecimal() and int(page) in pages:
            number = pages.index(int(page)) + 1
            if words := word_cache.load(word_cache.entry(source, int(page), kind)):
                word_cache.store(word_cache.entry(part, number, kind), replace(words, page=number))


def _cut_tiff(source: Source, pages: Pages, mark: str, draft: Path) -> None:
    with draft.open("w+b") as file, TiffImagePlugin.AppendingTiffWriter(file) as tiff:
        for page in pages:
            image = images.load_page(source.path, page)
            if image.mode == "L" and not any(image.histogram()[1:255]):
                image = image.convert("1")
            coding = "group4" if image.mode == "1" else "tiff_adobe_deflate"
            image.save(tiff, "TIFF", compression=coding, description=mark)
            tiff.newFrame()


def _cut_pdf(source: Source, pages: Pages, mark: str, draft: Path) -> None:
    from projects.pages import pdf

    with pdf.open_pdf(source.path, source.password) as document, pdf.refusing_damage():
        _empty_other_pages(document, pages)
        _narrow_catalogue(document)
        document.select([page - 1 for page in pages])
        for page in document:
            page.clean_contents(sanitize=True)  # pages often share one list of all the file's pictures
        _narrow_catalogue(document)
        document.xref_set_key(_number(document.xref_get_key(document.pdf_catalog(), "Pages")[1]), "Resources", "null")
        document.xref_set_key(-1, "Info", "null")
        document.xref_set_key(-1, "ID", f"[<{mark}><{mark}>]")
        draft.write_bytes(document.tobytes(garbage=2, deflate=True, no_new_id=True))
    with pdf.open_pdf(draft, None) as part, pdf.refusing_damage():
        for page, copy in zip(pages, part, strict=True):
            if not _look_alike(pdf.pdf_page(source, page), copy):
                raise Refusal(f"Page {page} would not look the same in its part. Save the PDF anew, and add that.")


def _empty_other_pages(document: Any, pages: Pages) -> None:
    """Empties the other pages and their notes and form fields, so that no link from a kept page brings them along."""
    kept = {document.page_xref(page - 1) for page in pages}
    others = {document.page_xref(index) for index in range(document.page_count)} - kept
    needed = {xref for page in kept for xref in _notes_and_fields(document, page)}
    for page in others:
        for xref in set(_notes_and_fields(document, page)) - needed:
            document.update_object(xref, "<<>>")
        for key in set(document.xref_get_keys(page)) - {"Type", "Parent"}:
            document.xref_set_key(page, key, "null")


def _notes_and_fields(document: Any, page: int) -> Iterator[int]:
    """Yields a page's annotations, and the form fields above them, which hold their values."""
    from pymupdf import mupdf

    inner = mupdf.pdf_document_from_fz_document(document.this)
    notes = mupdf.pdf_dict_gets(mupdf.pdf_new_indirect(inner, page, 0), "Annots")
    seen = {0}
    for at in range(mupdf.pdf_array_len(notes)):
        note = mupdf.pdf_array_get(notes, at)
        while (xref := mupdf.pdf_to_num(note)) not in seen:
            seen.add(xref)
            yield xref
            note = mupdf.pdf_dict_gets(note, "Parent")


def _narrow_catalogue(document: Any) -> None:
    from pymupdf import mupdf

    inner = mupdf.pdf_document_from_fz_document(document.this)
    catalogue = mupdf.pdf_new_indirect(inner, document.pdf_catalog(), 0)
    for key in set(document.xref_get_keys(document.pdf_catalog())) - _OF_CATALOGUE:
        mupdf.pdf_dict_dels(catalogue, key)
    if mupdf.pdf_is_dict(form := mupdf.pdf_dict_gets(catalogue, "AcroForm")):
        mupdf.pdf_dict_dels(form, "XFA")


def _number(reference: str) -> int:
    return int(reference.split()[0])


def _look_alike(page: Any, copy: Any) -> bool:
    one, other = _proof(page), _proof(copy)
    return one.size == other.size and not any(ImageChops.difference(one, other).histogram()[_UNSEEN_SHADES:])


def _proof(page: Any) -> Image.Image:
    import pymupdf

    scale = _PROOF_PIXELS / max(page.rect.width, page.rect.height)
    pixels = page.get_pixmap(matrix=pymupdf.Matrix(scale, scale), colorspace=pymupdf.csGRAY, alpha=False)
    return Image.frombytes("L", (pixels.width, pixels.height), pixels.samples)

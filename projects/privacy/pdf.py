"""A PDF with no lock, and with nothing about who made it, where or when. For workers only."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pymupdf import mupdf

from projects.pages.pdf import open_pdf, refusing_damage
from projects.privacy.boxes import clean_jpeg_2000
from projects.privacy.pictures import clean_jpeg

_ABOUT_ITS_MAKING = ("Info", "Metadata", "Author", "Creator", "Producer", "CreationDate", "ModDate", "LastModified")
_ANYWHERE = (*_ABOUT_ITS_MAKING, "PieceInfo", "PTEX.FileName", "PTEX.InfoDict", "EmbeddedFiles")
# These names are short enough to be a font's or a picture's, so they go only from their proper places.
_OF_CATALOGUE = ("AF", "Collection", "SpiderInfo", "Perms", "DSS")
_OF_PAGE = ("Thumb", "AF")
_OF_NOTE = ("T", "M", "Subj", "FS", "Sound")
_OF_SIGNATURE = ("Name", "Location", "Reason", "ContactInfo", "M", "Contents", "Cert", "Prop_Build")
_NOTE_TEXT = ("Contents", "RC")
_SIGNS = (*_ANYWHERE, *_OF_CATALOGUE, *_OF_PAGE, "EF", "XFA", "Rect", "ByteRange", "DCTDecode", "JPXDecode")
_WORTH_A_LOOK = re.compile(f"/(?:{'|'.join(_SIGNS)})")
_PICTURES: dict[str, Callable[[bytes], bytes]] = {"DCTDecode": clean_jpeg, "JPXDecode": clean_jpeg_2000}


def clean_pdf(path: Path, password: str | None) -> bytes | None:
    """Returns the cleaned file, or None if there is nothing to take out. What the pages draw is copied as it is."""
    with open_pdf(path, password) as document, refusing_damage():
        if not _take_out(document):
            return None
        return document.tobytes(garbage=2, deflate=True, use_objstms=True, no_new_id=True)


def _take_out(document: Any) -> bool:
    """Removes the metadata, and returns whether the file has to be written anew."""
    inner = mupdf.pdf_document_from_fz_document(document.this)
    # An earlier version, kept in the same file, holds whatever was taken out since.
    found = [document.version_count > 1, _has(mupdf.pdf_trailer(inner), "Encrypt")]
    about = _get(mupdf.pdf_trailer(inner), "Info")
    keys = [mupdf.pdf_to_name(mupdf.pdf_dict_get_key(about, at)) for at in range(mupdf.pdf_dict_len(about))]
    found.append(_remove(about, *keys))
    found += [_clean_object(document, inner, number) for number in range(1, document.xref_length())]
    return any(found)


def _clean_object(document: Any, inner: Any, number: int) -> bool:
    try:
        if not _WORTH_A_LOOK.search(document.xref_object(number, compressed=True)):
            return False
    except RuntimeError:  # the number is not in use
        return False
    whole = mupdf.pdf_new_indirect(inner, number, 0)
    removed = [_remove(each, *_private_keys(each)) for each in _dictionaries(whole)]
    is_metadata = _name(whole, "Type") == "Metadata"  # it may be one that nothing refers to
    return _clean_picture(inner, whole, number) or is_metadata or any(removed)


def _dictionaries(value: Any) -> Iterator[Any]:
    """Yields the dictionary itself, and those that are written within it."""
    if mupdf.pdf_is_dict(value):
        yield value
        parts = [mupdf.pdf_dict_get_val(value, at) for at in range(mupdf.pdf_dict_len(value))]
    else:
        parts = [mupdf.pdf_array_get(value, at) for at in range(mupdf.pdf_array_len(value))]
    for part in parts:
        if not mupdf.pdf_is_indirect(part):
            yield from _dictionaries(part)


def _private_keys(owner: Any) -> list[str]:
    keys = [*_ANYWHERE]
    kind = _name(owner, "Type")
    subtype = _name(owner, "Subtype")
    if kind == "Catalog":
        keys += _OF_CATALOGUE
    elif kind == "Page":
        keys += _OF_PAGE
    elif _has(owner, "ByteRange"):
        keys += _OF_SIGNATURE
    elif _has(owner, "Fields"):
        keys.append("XFA")
    elif any(mupdf.pdf_is_string(_get(owner, key)) for key in ("F", "UF")):
        keys.append("EF")  # an attached file
    elif subtype and subtype != "Widget" and _has(owner, "Rect"):
        keys += _OF_NOTE if subtype == "FreeText" else _OF_NOTE + _NOTE_TEXT
    return keys


def _clean_picture(inner: Any, picture: Any, number: int) -> bool:
    """Removes the metadata of a photo that was put into the PDF, and returns whether it had any."""
    coding = _last(_get(picture, "Filter"))
    if mupdf.pdf_to_name(coding) not in _PICTURES or not mupdf.pdf_is_stream(picture):
        return False
    compressed = mupdf.pdf_load_compressed_stream(inner, number, 0)  # which undoes all but the last filter
    content = mupdf.FzBuffer(mupdf.ll_fz_keep_buffer(compressed.m_internal.buffer)).fz_buffer_extract_copy()
    clean = _PICTURES[mupdf.pdf_to_name(coding)](content)
    if clean == content.rstrip(b"\r\n \0"):
        return False
    mupdf.pdf_dict_puts(picture, "Filter", coding)
    if _has(picture, "DecodeParms"):
        mupdf.pdf_dict_puts(picture, "DecodeParms", _last(_get(picture, "DecodeParms")))
    mupdf.pdf_update_stream(inner, picture, mupdf.fz_new_buffer_from_copied_data(clean), 1)
    return True


def _last(value: Any) -> Any:
    return mupdf.pdf_array_get(value, mupdf.pdf_array_len(value) - 1) if mupdf.pdf_is_array(value) else value


def _get(owner: Any, key: str) -> Any:
    return mupdf.pdf_dict_gets(owner, key)


def _has(owner: Any, key: str) -> bool:
    return not mupdf.pdf_is_null(_get(owner, key))


def _name(owner: Any, key: str) -> str:
    return mupdf.pdf_to_name(_get(owner, key))


def _remove(owner: Any, *keys: str) -> bool:
    present = [key for key in keys if _has(owner, key)]
    for key in present:
        mupdf.pdf_dict_dels(owner, key)
    return bool(present)

"""HEIC and JPEG 2000 files, which are made of boxes, with only what draws them."""

from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

_HEIC_BOXES = {b"ftyp", b"meta", b"mdat"}
_JPEG_2000_START = b"\0\0\0\x0cjP  "
_JPEG_2000_NOTES = {b"xml ", b"uuid", b"uinf", b"jp2i", b"asoc", b"lbl "}
_EMPTY_ITEMS = {
    b"Exif": b"\0\0\0\x06Exif\0\0MM\0*\0\0\0\x08\0\0\0\0\0\0",
    b"mime": b'<x:xmpmeta xmlns:x="adobe:ns:meta/"/>',
    b"uri ": b"",
}
"""The kinds of item that are no picture, each with the least that its readers take."""
_IN_ITEM_DATA = 1


class _Box(NamedTuple):
    kind: bytes
    start: int
    body: int
    end: int


def clean_jpeg_2000(content: bytes) -> bytes:
    if not content.startswith(_JPEG_2000_START):  # a bare stream of pixels
        return content
    kept = (box for box in _boxes(content, 0, len(content)) if box.kind not in _JPEG_2000_NOTES)
    return b"".join(content[box.start : box.end] for box in kept)


def clean_heic(content: bytes) -> bytes:
    """Blanks all that draws no picture.

    Items are found by their offsets, so nothing moves. A HEIC's orientation is no part of its EXIF.
    """
    boxes = list(_boxes(content, 0, len(content)))
    end = max(box.end for box in boxes if box.kind in _HEIC_BOXES)
    clean = bytearray(content[:end])
    for box in boxes:
        if box.kind == b"meta":
            _empty_items(clean, {inner.kind: inner for inner in _boxes(content, box.body + 4, box.end)})
        elif box.kind not in _HEIC_BOXES and box.end <= end:
            _blank(clean, box)
    if clean[:8].endswith(b"ftyp") and any(box.kind == b"moov" for box in boxes):
        _brand_as_still(clean, boxes[0].end)
    return bytes(clean)


def _brand_as_still(clean: bytearray, brands_end: int) -> None:
    """Takes away the brands of a film, which a reader that believed them would look for."""
    clean[:brands_end] = clean[:brands_end].replace(b"msf1", b"mif1").replace(b"hevc", b"heic")


def _boxes(content: bytes | bytearray, at: int, end: int) -> Iterator[_Box]:
    while at + 8 <= end:
        size, body = int.from_bytes(content[at : at + 4]), at + 8
        if size == 1:
            size, body = int.from_bytes(content[body : body + 8]), body + 8
        stop = min(end, max(body, at + size)) if size else end
        yield _Box(bytes(content[at + 4 : at + 8]), at, body, stop)
        at = stop


def _blank(clean: bytearray, box: _Box) -> None:
    clean[box.start + 4 : box.start + 8] = b"free"
    clean[box.body : box.end] = bytes(box.end - box.body)


def _empty_items(clean: bytearray, meta: dict[bytes, _Box]) -> None:
    kinds = dict(_item_kinds(clean, meta[b"iinf"]))
    for item, extents in _item_places(clean, meta):
        kind = kinds.get(item, b"")
        if kind in _EMPTY_ITEMS:
            stand_in = BytesIO(_EMPTY_ITEMS[kind])
            filler = b" " if kind == b"mime" else b"\0"
            for start, length in extents:
                room = len(clean[start : start + length])
                clean[start : start + room] = stand_in.read(room).ljust(room, filler)
    _blank_descriptions(clean, meta[b"iprp"])


def _blank_descriptions(clean: bytearray, properties: _Box) -> None:
    for group in _boxes(clean, properties.body, properties.end):
        if group.kind != b"ipco":
            continue
        for each in _boxes(clean, group.body, group.end):
            if each.kind in (b"udes", b"altt"):  # a title and description
                _blank(clean, each)


def _item_kinds(content: bytearray, listing: _Box) -> Iterator[tuple[int, bytes]]:
    first = listing.body + (8 if content[listing.body] else 6)
    for entry in _boxes(content, first, listing.end):
        after_id = entry.body + (8 if content[entry.body] > 2 else 6)
        yield int.from_bytes(content[entry.body + 4 : after_id]), bytes(content[after_id + 2 : after_id + 6])


def _item_places(content: bytearray, meta: dict[bytes, _Box]) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """Yields each item's id, and the start and length of each of its parts."""
    table = BytesIO(content[meta[b"iloc"].body : meta[b"iloc"].end])

    def number(size: int) -> int:
        read = table.read(size)
        if len(read) < size:
            raise ValueError("its list of items is cut short")
        return int.from_bytes(read)

    version = number(4) >> 24
    offset_size, length_size = divmod(number(1), 16)
    base_size, index_size = divmod(number(1), 16)
    id_size = 4 if version > 1 else 2
    for _ in range(number(id_size)):
        item = number(id_size)
        method = number(2) % 16 if version else 0
        number(2)  # which file it lies in
        base = number(base_size) + (meta[b"idat"].body if method == _IN_ITEM_DATA else 0)
        extents = []
        for _ in range(number(2)):
            number(index_size if version else 0)
            extents.append((base + number(offset_size), number(length_size)))
        yield item, extents

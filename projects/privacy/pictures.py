"""JPEG, PNG and WebP files with only the parts that draw them. No pixel is encoded again.

Each function takes the file's bytes, and the EXIF block that is to stand in the place of its own.
"""

import re
import zlib
from collections.abc import Iterator

_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_START_OF_SCAN, _END, _JFIF, _COMMENT = 0xDA, 0xD9, 0xE0, 0xFE
_APPLICATIONS = range(0xE0, 0xF0)
_FOR_COLOURS = {0xE2: b"ICC_PROFILE\0", 0xEE: b"Adobe"}
_EXIF = b"Exif\0\0"

_PNG_START = b"\x89PNG\r\n\x1a\n"
_PNG_DRAWING = {b"IHDR", b"PLTE", b"IDAT", b"tRNS", b"bKGD", b"pHYs", b"acTL", b"fcTL", b"fdAT"}
_PNG_COLOURS = {b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP", b"sBIT"}

_WEBP_DRAWING = {b"VP8X", b"VP8 ", b"VP8L", b"ALPH", b"ANIM", b"ANMF", b"ICCP"}
_HAS_EXIF, _HAS_XMP = 0x08, 0x04


def clean_jpeg(content: bytes, exif: bytes = b"") -> bytes:
    """Returns only the segments that draw the picture.

    What follows it goes too: a phone puts more pictures there, or a film, each with its own position.
    """
    if not content.startswith(_JPEG_START):
        return content
    jfif = b""
    rest = []
    for marker, body, scan in _jpeg_segments(content):
        if marker == _JFIF and body.startswith(b"JFIF\0"):
            jfif = _segment(marker, body[:12] + b"\0\0")  # with a thumbnail of no size
        elif marker in _FOR_COLOURS and body.startswith(_FOR_COLOURS[marker]):
            rest.append(_segment(marker, body))
        elif marker not in _APPLICATIONS and marker != _COMMENT:
            rest += [_segment(marker, body), scan]
    return b"".join([_JPEG_START, jfif, _segment(0xE1, exif) if exif else b"", *rest, _JPEG_END])


def _jpeg_segments(content: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    """Yields each segment's marker and body, and the pixels that follow it."""
    found = _MARKER.search(content)
    while found and (marker := found[0][1]) != _END:
        start = found.end()
        end = start + max(2, int.from_bytes(content[start : start + 2]))
        found = _MARKER.search(content, end)
        following = found.start() if found else len(content)
        scan = content[end:following] if marker == _START_OF_SCAN else b""
        yield marker, content[start + 2 : end], scan


def _segment(marker: int, body: bytes) -> bytes:
    return bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2) + body


def clean_png(content: bytes, exif: bytes = b"") -> bytes:
    if not content.startswith(_PNG_START):
        return content
    chunks = []
    at = len(_PNG_START)
    while (kind := content[at + 4 : at + 8]) not in (b"", b"IEND"):
        end = at + 12 + int.from_bytes(content[at : at + 4])
        if kind in _PNG_DRAWING or kind in _PNG_COLOURS:
            chunks.append(content[at:end])
        at = end
    if exif:
        chunks.insert(1, _png_chunk(b"eXIf", exif.removeprefix(_EXIF)))
    return b"".join([_PNG_START, *chunks, _png_chunk(b"IEND", b"")])


def _png_chunk(kind: bytes, body: bytes) -> bytes:
    return len(body).to_bytes(4) + kind + body + zlib.crc32(kind + body).to_bytes(4)


def clean_webp(content: bytes, exif: bytes = b"") -> bytes:
    chunks = []
    at = 12
    end = min(len(content), 8 + int.from_bytes(content[4:8], "little"))
    while at + 8 <= end:
        kind, size = content[at : at + 4], int.from_bytes(content[at + 4 : at + 8], "little")
        body = content[at + 8 : at + 8 + size]
        if kind == b"VP8X":
            flags = body[0] & ~(_HAS_EXIF | _HAS_XMP) | (_HAS_EXIF if exif else 0)
            body = bytes([flags]) + body[1:]
        if kind in _WEBP_DRAWING:
            chunks.append(_riff_chunk(kind, body))
        at += 8 + size + size % 2
    if exif:
        chunks.append(_riff_chunk(b"EXIF", exif.removeprefix(_EXIF)))
    return _riff_chunk(b"RIFF", b"".join([b"WEBP", *chunks]))


def _riff_chunk(kind: bytes, body: bytes) -> bytes:
    return kind + len(body).to_bytes(4, "little") + body + bytes(len(body) % 2)

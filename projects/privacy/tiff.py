"""A TIFF file with only what draws its pages. Every part keeps its offset, and all else becomes zeros."""

import struct
from typing import NamedTuple

_LAYOUT = {254, 255, 256, 257, 258, 259, 266, 274, 277, 278, 282, 283, 284, 296, 297, 322, 323, 338, 339}
_COLOURS = {262, 280, 281, 290, 291, 301, 318, 319, 320, 332, 334, 336, 340, 341, 529, 530, 531, 532, 34675}
_CODING = {292, 293, 317, 347, 512, 515, 517, 518}
_DATA = {273: 279, 324: 325, 513: 514}
"""The tags with the offsets of strips, tiles or a JPEG stream, and those with their lengths."""
_QUANTISERS, _HUFFMAN_TABLES = 519, (520, 521)
_KEPT = {*_LAYOUT, *_COLOURS, *_CODING, *_DATA, *_DATA.values(), _QUANTISERS, *_HUFFMAN_TABLES}
_SIZES = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8, 17: 8, 18: 8}
"""Of a value, by its type. The others are bytes."""
_WHOLE_NUMBERS = {1: "B", 2: "H", 4: "I", 8: "Q"}
_BIG_TIFF = 43


class _Entry(NamedTuple):
    written: bytes
    start: int
    """Of its values, which lie in the entry itself if they are short."""
    number: int
    size: int


def clean_tiff(content: bytes) -> bytes:
    return _Tiff(content).cleaned()


class _Tiff:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._order = "<" if content.startswith(b"II") else ">"
        is_big = self._number(2, 2) == _BIG_TIFF
        self._word, self._count_size = (8, 8) if is_big else (4, 2)
        self._clean = bytearray(content[: 2 * self._word])

    def cleaned(self) -> bytes:
        at = self._number(self._word, self._word)
        seen = set()
        while 0 < at < len(self._content) and at not in seen:
            seen.add(at)
            at = self._keep_page(at)
        return bytes(self._clean)

    def _keep_page(self, at: int) -> int:
        """Keeps one page, and returns where the next one is described."""
        first = at + self._count_size
        length = 4 + 2 * self._word
        end = first + length * self._number(at, self._count_size)
        entries = {}
        for start in range(first, end, length):
            tag = self._number(start, 2)
            if tag in _KEPT:
                entries[tag] = self._entry(start)
        for entry in entries.values():
            if entry.number * entry.size > self._word:
                self._keep(entry.start, entry.number * entry.size)
        self._keep_pixels({tag: entry for tag, entry in entries.items() if tag not in _COLOURS})
        count = struct.pack(self._order + _WHOLE_NUMBERS[self._count_size], len(entries))
        link = self._content[end : end + self._word].ljust(self._word, b"\0")
        self._write(at, b"".join([count, *(entry.written for entry in entries.values()), link]))
        return self._number(end, self._word) if end + self._word <= len(self._content) else 0

    def _keep_pixels(self, entries: dict[int, _Entry]) -> None:
        for tag, tag_of_lengths in _DATA.items():
            lengths = self._values(entries.get(tag_of_lengths))
            for number, start in enumerate(self._values(entries.get(tag))):
                self._keep(start, lengths[number] if lengths[number:] else self._plain_length(entries))
        for start in self._values(entries.get(_QUANTISERS)):
            self._keep(start, 64)
        for tag in _HUFFMAN_TABLES:
            for start in self._values(entries.get(tag)):
                self._keep(start, 16 + sum(self._content[start : start + 16]))

    def _plain_length(self, entries: dict[int, _Entry]) -> int:
        """Returns the length of a page's pixels with no compression.

        Some old scanners leave the lengths out of such files.
        """
        (width,), (height,) = self._values(entries.get(256)), self._values(entries.get(257))
        bits = sum(self._values(entries.get(258))) or 1
        return height * -(-width * bits // 8)

    def _entry(self, at: int) -> _Entry:
        size = _SIZES.get(self._number(at + 2, 2), 1)
        number = self._number(at + 4, self._word)
        start = at + 4 + self._word
        written = self._content[at : start + self._word]
        return _Entry(written, self._number(start, self._word) if number * size > self._word else start, number, size)

    def _values(self, entry: _Entry | None) -> tuple[int, ...]:
        if entry is None:
            return ()
        return struct.unpack_from(
            f"{self._order}{entry.number}{_WHOLE_NUMBERS[entry.size]}", self._content, entry.start
        )

    def _number(self, at: int, size: int) -> int:
        return struct.unpack_from(self._order + _WHOLE_NUMBERS[size], self._content, at)[0]

    def _keep(self, start: int, length: int) -> None:
        if part := self._content[start : start + length]:
            self._write(start, part)

    def _write(self, start: int, part: bytes) -> None:
        self._clean += bytes(max(0, start - len(self._clean)))
        self._clean[start : start + len(part)] = part

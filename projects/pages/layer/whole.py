"""The words that a PDF page carries as text, and whether they can stand for the page. For workers only."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import pymupdf

from schema.geometry import WHOLE_PAGE, Box
from schema.text import storable
from schema.words import PageWords, Word

TEXT_FLAGS = pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_ACCURATE_BBOXES
GARBLED_SHARE = 0.25
STAMP_WORDS = 40
"""Fewer visible words than this may be just a stamp, a header or a page number beside a picture of the real text."""
LARGE_PICTURE = 0.15
PAGE_PICTURE = 0.7

pymupdf.TOOLS.unset_quad_corrections(True)  # they would stretch glyph boxes back to the line's height


class TextLayer(NamedTuple):
    words: PageWords
    usable: bool
    scanned: bool
    """What the page shows is a picture, whether or not someone's OCR lies hidden behind it."""


def whole_text(page: Any) -> PageWords:
    layer = read_text_layer(page)
    return replace(layer.words, source="hidden") if layer.scanned else layer.words


def read_text_layer(page: Any) -> TextLayer:
    to_place = page.rotation_matrix * pymupdf.Matrix(1 / page.rect.width, 1 / page.rect.height)
    words: list[Word] = []
    turns: Counter[int] = Counter()
    seen = set()
    hidden = 0
    blocks = page.get_text("rawdict", flags=TEXT_FLAGS)["blocks"]
    for number, line in enumerate(line for block in blocks for line in block.get("lines", ())):
        dx, dy = line["dir"]
        turn = -(round(math.degrees(math.atan2(dy, dx)) / 90) * 90 + page.rotation) % 360
        for text, ink, visible in _line_words(line):
            box = _placed(ink, to_place)
            key = (text, round(ink.left), round(ink.top))  # bold is sometimes made by printing twice
            if box.area > 0 and key not in seen:
                seen.add(key)
                words.append(Word(text, box, number))
                turns[turn] += len(text)
                hidden += not visible
    aspect = page.rect.width / page.rect.height
    found = PageWords(page.number + 1, tuple(words), aspect, max(turns, key=turns.__getitem__, default=0))

    pictured = sum(_placed(Box(*image["bbox"]), to_place).overlap(WHOLE_PAGE) for image in page.get_image_info())
    behind_picture = pictured >= LARGE_PICTURE and hidden > len(words) / 2
    stamp_only = not behind_picture and _is_stamp(found, pictured)
    usable = bool(words) and not stamp_only and not _is_garbled("".join(word.text for word in words))
    return TextLayer(found, usable, behind_picture or stamp_only or (pictured > 0 and not words))


def _placed(box: Box, matrix: Any) -> Box:
    a, b, c, d, e, f = matrix
    return Box.around((a * x + c * y + e, b * x + d * y + f) for x, y in (box[:2], box[2:])).clamped()


def _line_words(line: dict[str, Any]) -> Iterator[tuple[str, Box, bool]]:
    characters = [(character, span) for span in line["spans"] for character in span["chars"]]
    for is_space, group in groupby(characters, key=lambda pair: pair[0]["c"].isspace() or pair[0]["c"] == "\u200b"):
        if is_space:
            continue
        run = list(group)
        first, span = run[0]
        ink = Box.union(Box(*character["bbox"]) for character, _ in run)
        (x, y), (dx, dy), size = first["origin"], line["dir"], span["size"]
        # A dash stays tall enough to click, and a font without outlines gets the height of ordinary letters.
        visible = span["alpha"] > 0
        heights = (0, 0.45) if visible else (-0.15, 0.75)
        box = Box.around([ink[:2], ink[2:], *((x + dy * size * up, y - dx * size * up) for up in heights)])
        text = "".join(character["c"] for character, _ in run)
        yield storable(text), box, visible


def _is_stamp(found: PageWords, pictured: float) -> bool:
    if pictured < LARGE_PICTURE:
        return False
    if len(found.words) < STAMP_WORDS:
        return True
    tenths_with_text = {int(word.box.centre[1] * 10) for word in found.upright.words}
    return pictured >= PAGE_PICTURE and len(tenths_with_text) <= 2


def _is_garbled(text: str) -> bool:
    unknown = sum(c == "\ufffd" or unicodedata.category(c) in ("Cc", "Co", "Cn") for c in text)
    return unknown > GARBLED_SHARE * len(text) or not any(c.isalnum() for c in text)

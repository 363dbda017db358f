"""Each glyph of a page: what it stands for, and where it lies. Positions are in points, as a viewer shows them."""

import unicodedata
from functools import lru_cache
from itertools import repeat
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from pymupdf import mupdf

from projects.pages.layer.contents import ITEM, Contents

UNKNOWN = "\ufffd"


class Glyph(NamedTuple):
    text: str
    """Several characters for a ligature, and a plain space for any space."""
    start: float
    end: float
    """From where to where it takes room, along its line."""
    base: float
    """Its baseline, across the line and growing downwards."""
    size: float
    angle: int
    """Of its line, clockwise."""
    number: int
    """Its row in the page's `GlyphTable`."""


class GlyphTable(NamedTuple):
    """The glyphs in the order in which they are drawn, and arrays with a row for each."""

    glyphs: list[Glyph]
    box: np.ndarray
    """What a word's box is made of."""
    ink: np.ndarray
    """Boxes as tall as the ink, and as wide as the advance."""
    size: np.ndarray
    angle: np.ndarray
    stroke: np.ndarray
    font: np.ndarray
    gid: np.ndarray
    mirrored: np.ndarray
    blank: np.ndarray
    """It leaves no ink wherever it is put: a space, or invisible text."""


def glyph_table(contents: Contents) -> GlyphTable:
    spans = contents.spans
    items = np.frombuffer(b"".join(span.items for span in spans), ITEM)
    of_span = np.repeat(np.arange(len(spans)), [len(span.items) // ITEM.itemsize for span in spans])
    texts = _texts(items)
    drawn = items["gid"] >= 0
    items, of_span = items[drawn], of_span[drawn]

    def spread(member: str, *shape: int) -> np.ndarray:
        """Returns that member of each glyph's span."""
        return np.array(list(map(attrgetter(member), spans))).reshape(-1, *shape)[of_span]

    to_page = np.nan_to_num(spread("to_page", 3, 2))
    shape = np.nan_to_num(spread("shape", 2, 2)) @ to_page[:, :2]
    origin = np.nan_to_num(items["x"][:, None] * to_page[:, 0] + items["y"][:, None] * to_page[:, 1] + to_page[:, 2])
    font = spread("font").astype(int)
    vertical = spread("vertical").astype(bool)
    left, low, right, high, advance = _outlines(contents.fonts, font, items["gid"]).T
    advance = np.where(vertical | ~(items["adv"] > 0), advance, items["adv"])  # the file's widths overrule the font's
    blank = spread("invisible").astype(bool) | (high <= low)
    is_mark = advance < 0.01
    left, right = np.where(is_mark, left, 0), np.where(is_mark, right, advance)
    ink = _placed(left, low, right, high, shape, origin)
    # A dash stays tall enough to click, and a font without outlines gets the height of ordinary letters.
    low, high = np.where(blank, -0.15, np.minimum(low, 0)), np.where(blank, 0.75, np.maximum(high, 0.45))
    box = _placed(left, low, right, high, shape, origin)

    area = shape[:, 0, 0] * shape[:, 1, 1] - shape[:, 0, 1] * shape[:, 1, 0]
    size = np.maximum(np.sqrt(np.abs(area)), 1e-3)
    forward = np.where(vertical[:, None], -shape[:, 1], shape[:, 0])
    angle, start, base = _along_lines(origin, forward)
    start += np.hypot(*forward.T) * np.where(is_mark, (left + right) / 2, 0)  # a mark is where its ink is
    end = start + np.hypot(*forward.T) * np.where(vertical, 1, advance)

    glyphs = _glyphs(texts, start, end, base, size, angle)
    for first, last, text in contents.replacements:
        _replace(glyphs, range(*np.searchsorted(of_span, (first, last))), text)
    return GlyphTable(glyphs, box, ink, size, angle, spread("stroke"), font, items["gid"], area > 0, blank)


def _along_lines(origin: np.ndarray, forward: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns the angle of each glyph's line, and the glyph's position along that line and across it."""
    angle = np.rint(np.degrees(np.arctan2(forward[:, 1], forward[:, 0]))).astype(int) % 360
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    x, y = origin.T
    return angle, x * cos + y * sin, y * cos - x * sin


def _glyphs(texts: list[str], *columns: np.ndarray) -> list[Glyph]:
    rows = zip(texts, *(column.tolist() for column in columns), range(len(texts)), strict=True)
    return list(map(tuple.__new__, repeat(Glyph), rows))  # twice as fast as `Glyph._make`


def is_unknown(text: str) -> bool:
    """Whether it holds what is no character of any script."""
    return UNKNOWN in text or any(unicodedata.category(character) in ("Cc", "Co", "Cn") for character in text)


def ink_bounds(font: Any, gid: int) -> tuple[float, float, float, float]:
    """Returns a glyph's left, lowest, right and highest point, in ems."""
    face = font.m_internal
    if face.use_glyph_bbox or not face.ft_face:
        box = mupdf.ll_fz_bound_glyph(face, gid, mupdf.fz_identity)
    else:  # MuPDF would give the bounds of the whole font
        path = mupdf.fz_outline_glyph(font, gid, mupdf.FzMatrix())
        box = mupdf.ll_fz_bound_path(path.m_internal, None, mupdf.fz_identity) if path.m_internal else mupdf.FzRect()
    low, high = box.y0, box.y1
    return (box.x0, low, box.x1, high) if high - low > 1e-4 else (0, 0, 0, 0)


def _texts(items: np.ndarray) -> list[str]:
    """Returns the text of each item that is drawn.

    One that isn't carries a further character of the glyph before it.
    """
    texts = list(map(_character, items["ucs"].tolist()))
    for number in np.flatnonzero(items["gid"] < 0)[::-1].tolist():
        further = texts.pop(number)
        if number:
            texts[number - 1] = (texts[number - 1] + further).strip() or " "
    return texts


@lru_cache(maxsize=8192)
def _character(code: int) -> str:
    if code < 0:
        return ""
    if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        return UNKNOWN
    character = chr(code)
    if character.isspace() or character == "\u200b":
        return " "
    if 0xFB00 <= code <= 0xFDFF or 0xFE70 <= code <= 0xFEFC:  # ligatures, and the joined forms of Arabic letters
        return unicodedata.normalize("NFKC", character).strip()
    return character


def _replace(glyphs: list[Glyph], numbers: range, text: str) -> None:
    """Takes the file's word for what a cluster of glyphs says, unless they say something plain themselves."""
    cluster = [glyphs[number] for number in numbers]
    text = "".join(_character(ord(character)) for character in text).strip()
    if not text or " " in text or _plainly_says_otherwise(cluster, text):
        return
    widest = max(cluster, key=lambda glyph: glyph.end - glyph.start)
    if any(abs(glyph.base - widest.base) > widest.size for glyph in cluster):
        return
    for glyph in cluster:
        glyphs[glyph.number] = glyph._replace(text="")
    glyphs[widest.number] = widest._replace(text=text)


def _plainly_says_otherwise(cluster: list[Glyph], text: str) -> bool:
    own = "".join(glyph.text for glyph in cluster)
    return own.isascii() and own.isprintable() and own.lower() != text.lower()


def _outlines(fonts: list[Any], font: np.ndarray, gid: np.ndarray) -> np.ndarray:
    """Returns each glyph's left, lowest, right and highest point, and its advance, in ems."""
    distinct, which = np.unique(font << 32 | gid, return_inverse=True)
    measures = []
    for key in distinct.tolist():
        face = fonts[key >> 32]
        number = key & 0xFFFFFFFF
        measures.append((*ink_bounds(face, number), mupdf.ll_fz_advance_glyph(face.m_internal, number, 0)))
    return np.array(measures).reshape(-1, 5)[which]


def _placed(
    left: np.ndarray, low: np.ndarray, right: np.ndarray, high: np.ndarray, shape: np.ndarray, origin: np.ndarray
) -> np.ndarray:
    """Returns the boxes on the page of glyphs whose sides are given in ems."""
    across = left[:, None] * shape[:, 0], right[:, None] * shape[:, 0]
    up = low[:, None] * shape[:, 1], high[:, None] * shape[:, 1]
    return np.hstack([origin + np.minimum(*across) + np.minimum(*up), origin + np.maximum(*across) + np.maximum(*up)])

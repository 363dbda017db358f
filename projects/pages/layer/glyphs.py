"""Each glyph of a page: what it stands for, and where it lies. Positions are in points, as a viewer shows them."""

import unicodedata
from functools import lru_cache
from itertools import repeat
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

    def spread(values: list[Any], *shape: int) -> np.ndarray:
        return np.array(values).reshape(-1, *shape)[of_span]

    to_page = np.nan_to_num(spread([span.to_page for span in spans], 3, 2))
    shape = np.nan_to_num(spread([span.shape for span in spans], 2, 2)) @ to_page[:, :2]
    origin = np.nan_to_num(items["x"][:, None] * to_page[:, 0] + items["y"][:, None] * to_page[:, 1] + to_page[:, 2])
    font = spread([span.font for span in spans]).astype(int)
    vertical = spread([span.vertical for span in spans]).astype(bool)
    invisible = spread([span.invisible for span in spans]).astype(bool)
    outlines = _outlines(contents.fonts, font, items["gid"])
    left, low, right, high, advance = (outlines[:, column] for column in range(5))
    advance = np.where(vertical | ~(items["adv"] > 0), advance, items["adv"])  # the file's widths overrule the font's
    blank = invisible | (high <= low)
    is_mark = advance < 0.01
    left, right = np.where(is_mark, left, 0), np.where(is_mark, right, advance)
    ink = _placed(left, low, right, high, shape, origin)
    # A dash stays tall enough to click, and a font without outlines gets the height of ordinary letters.
    low, high = np.where(blank, -0.15, np.minimum(low, 0)), np.where(blank, 0.75, np.maximum(high, 0.45))
    box = _placed(left, low, right, high, shape, origin)

    area = shape[:, 0, 0] * shape[:, 1, 1] - shape[:, 0, 1] * shape[:, 1, 0]
    size = np.maximum(np.sqrt(np.abs(area)), 1e-3)
    forward = np.where(vertical[:, None], -shape[:, 1], shape[:, 0])
    angle = np.rint(np.degrees(np.arctan2(forward[:, 1], forward[:, 0]))).astype(int) % 360
    cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
    start, base = origin[:, 0] * cos + origin[:, 1] * sin, origin[:, 1] * cos - origin[:, 0] * sin
    start += np.hypot(*forward.T) * np.where(is_mark, (left + right) / 2, 0)  # a mark is where its ink is
    end = start + np.hypot(*forward.T) * np.where(vertical, 1, advance)

    columns = (column.tolist() for column in (start, end, base, size, angle))
    rows = zip(texts, *columns, range(len(texts)), strict=True)
    glyphs: list[Glyph] = list(map(tuple.__new__, repeat(Glyph), rows))  # twice as fast as `Glyph._make`
    for first, last, text in contents.replacements:
        _replace(glyphs, range(*np.searchsorted(of_span, (first, last))), text)
    stroke = spread([span.stroke for span in spans])
    return GlyphTable(glyphs, box, ink, size, angle, stroke, font, items["gid"], area > 0, blank)


def is_unknown(text: str) -> bool:
    """Whether it holds what is no character of any script."""
    return UNKNOWN in text or any(unicodedata.category(character) in ("Cc", "Co", "Cn") for character in text)


def ink_bounds(font: Any, gid: int) -> tuple[float, float, float, float]:
    """Left, lowest, right and highest, in ems."""
    face = font.m_internal
    if face.use_glyph_bbox or not face.ft_face:
        box = mupdf.ll_fz_bound_glyph(face, gid, mupdf.fz_identity)
    else:  # MuPDF would give the bounds of the whole font
        path = mupdf.fz_outline_glyph(font, gid, mupdf.FzMatrix())
        box = mupdf.ll_fz_bound_path(path.m_internal, None, mupdf.fz_identity) if path.m_internal else mupdf.FzRect()
    low, high = box.y0, box.y1
    return (box.x0, low, box.x1, high) if high - low > 1e-4 else (0, 0, 0, 0)


def _texts(items: np.ndarray) -> list[str]:
    """One for each item that is drawn. One that isn't carries a further character of the glyph before it."""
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
    own = "".join(glyph.text for glyph in cluster)
    text = "".join(_character(ord(character)) for character in text).strip()
    if not text or " " in text or (own.isascii() and own.isprintable() and own.lower() != text.lower()):
        return
    widest = max(cluster, key=lambda glyph: glyph.end - glyph.start)
    if any(abs(glyph.base - widest.base) > widest.size for glyph in cluster):
        return
    for glyph in cluster:
        glyphs[glyph.number] = glyph._replace(text="")
    glyphs[widest.number] = widest._replace(text=text)


def _outlines(fonts: list[Any], font: np.ndarray, gid: np.ndarray) -> np.ndarray:
    """Each glyph's left, lowest, right and highest point, and its advance, in ems."""
    distinct, which = np.unique(font << 32 | gid, return_inverse=True)
    measures = []
    for key in distinct.tolist():
        face, number = fonts[key >> 32], key & 0xFFFFFFFF
        measures.append((*ink_bounds(face, number), mupdf.ll_fz_advance_glyph(face.m_internal, number, 0)))
    return np.array(measures).reshape(-1, 5)[which]


def _placed(
    left: np.ndarray, low: np.ndarray, right: np.ndarray, high: np.ndarray, shape: np.ndarray, origin: np.ndarray
) -> np.ndarray:
    across = left[:, None] * shape[:, 0], right[:, None] * shape[:, 0]
    up = low[:, None] * shape[:, 1], high[:, None] * shape[:, 1]
    return np.hstack([origin + np.minimum(*across) + np.minimum(*up), origin + np.maximum(*across) + np.maximum(*up)])

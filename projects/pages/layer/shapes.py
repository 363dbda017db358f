"""How much a glyph looks like a character, judged against the fonts that come with MuPDF."""

import string
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

import cv2
import numpy as np
from pymupdf import mupdf

from projects.pages.layer.glyphs import ink_bounds

CELL = 20
INSET = 2
ROOM = CELL - 2 * INSET
ZONES = 4
COMMON = string.ascii_letters + string.digits
_JOINED_FORMS = (*range(0xFB50, 0xFC00), *range(0xFE80, 0xFEF5))
"""Of Arabic letters."""
_MODELS = ("Helvetica", "Helvetica-Bold", "Helvetica-Oblique", "Times-Roman", "Times-Bold", "Times-Italic", "Courier")


class Outline(NamedTuple):
    font: Any
    gid: int
    mirrored: bool = False


def shapes(outlines: Sequence[Outline]) -> np.ndarray:
    """Describes each outline by a unit vector: how much of its edge faces each way, zone by zone.

    Weight and width change it little.
    """
    return _described(_drawn(outlines))


def shapes_of_marks(marks: Sequence[np.ndarray]) -> np.ndarray:
    """Describes pictures of single letters, which are 1 where there is ink, as `shapes` does."""
    cells = np.full((len(marks), CELL, CELL), 255, np.uint8)
    for cell, mark in zip(cells, marks, strict=True):
        width = max(1, min(ROOM, round(2 * ROOM * mark.shape[1] / mark.shape[0])))
        left = (CELL - width) // 2
        cell[INSET:-INSET, left : left + width] = cv2.resize(
            255 - 255 * mark, (width, ROOM), interpolation=cv2.INTER_AREA
        )
    return _described(cells.reshape(-1, CELL))


def _described(stacked: np.ndarray) -> np.ndarray:
    count = len(stacked) // CELL
    cells = cv2.GaussianBlur(stacked.astype(np.float32), (3, 3), 0.8)
    across, down = cv2.Sobel(cells, -1, 1, 0), cv2.Sobel(cells, -1, 0, 1)
    lesser = np.minimum(np.abs(across), np.abs(down))
    straight = [np.maximum(side - lesser, 0) for side in (across, -across, down, -down)]
    slanted = [np.maximum(np.minimum(x, y), 0) * 1.41 for x in (across, -across) for y in (down, -down)]
    by_column = np.stack(straight + slanted).reshape(8, count, CELL, CELL) @ _zones()
    zoned = np.sqrt((_zones().T @ by_column).transpose(1, 0, 2, 3).reshape(count, -1))
    zoned -= zoned.mean(axis=1, keepdims=True)
    return zoned / np.maximum(np.linalg.norm(zoned, axis=1, keepdims=True), 1e-6)


def likeness(shape: np.ndarray, character: str) -> float | None:
    """Returns how like a character a shape is, up to 1, or None if no model has the character.

    Either case counts, since small capitals stand for small letters.
    """
    models = _models_of(character)
    return float((models @ shape).max()) if len(models) else None


def most_like(found: np.ndarray) -> list[tuple[str, float]]:
    """Returns for each shape the common letter or digit that it is most like, and how much."""
    scores = np.einsum("sf,mf->sm", found, _common())  # not `@`, whose threads cost more than they save
    characters = [COMMON[model // len(_MODELS)] for model in scores.argmax(axis=1)]
    return list(zip(characters, scores.max(axis=1).tolist(), strict=True))


def are_bars(outlines: Sequence[Outline]) -> bool:
    """Whether most are the same from top to bottom, as in a bar code's font."""
    middles = _drawn(outlines).reshape(-1, CELL, CELL)[:, INSET + 1 : CELL // 2 + 2]
    return bool((np.ptp(middles, axis=1).max(axis=1) < 32).mean() > 0.7)


@cache
def _common() -> np.ndarray:
    return shapes(_in_model_fonts(COMMON))


@lru_cache(maxsize=4096)
def _models_of(character: str) -> np.ndarray:
    """Returns the shapes that the model fonts have for a character, in either case."""
    cases = {each for each in (character, character.upper(), character.lower()) if len(each) == 1}
    if character in COMMON:
        by_character = _common().reshape(len(COMMON), len(_MODELS), -1)
        return np.vstack([by_character[COMMON.index(each)] for each in cases])
    outlines = [outline for outline in _in_model_fonts(cases) if outline.gid > 0] or _in_fallback_fonts(character)
    return shapes(outlines) if outlines else np.empty(0)


def _in_model_fonts(characters: Iterable[str]) -> list[Outline]:
    return [Outline(font, mupdf.fz_encode_character(font, ord(each))) for each in characters for font in _fonts()]


def _in_fallback_fonts(character: str) -> list[Outline]:
    """Returns the outlines of a character and of its joined forms, from whichever of MuPDF's fonts has them."""
    forms = [ord(character), *(code for code in _JOINED_FORMS if normalize("NFKC", chr(code)) == character)]
    found = (mupdf.fz_encode_character_with_fallback(_fonts()[0], code, 0, 0) for code in forms)
    return [Outline(font, gid) for gid, font in found if gid > 0]


@cache
def _fonts() -> list[Any]:
    return [mupdf.fz_new_base14_font(name) for name in _MODELS]


@cache
def _zones() -> np.ndarray:
    centres = np.linspace(INSET + 1, CELL - INSET - 2, ZONES)
    return np.exp(-(((np.arange(CELL)[:, None] - centres) / 3) ** 2)).astype(np.float32)


def _drawn(outlines: Sequence[Outline]) -> np.ndarray:
    """Draws outlines one under the other, each stretched to fill its cell, but for narrow ones such as `l`."""
    text = mupdf.FzText()
    for number, (font, gid, mirrored) in enumerate(outlines):
        left, low, right, high = ink_bounds(font, gid)
        width, height = max(right - left, 0.01), max(high - low, 0.01)
        across = ROOM / max(width, 0.5 * height)
        down = ROOM / max(height, 0.5 * width) * (1 if mirrored else -1)
        x, y = CELL / 2 - across * (left + right) / 2, CELL * (number + 0.5) - down * (low + high) / 2
        mupdf.fz_show_glyph(text, font, mupdf.FzMatrix(across, 0, 0, down, x, y), gid, 0, 0, 0, 0, 0)
    grey = mupdf.fz_device_gray()
    pixmap = mupdf.fz_new_pixmap(grey, CELL, CELL * len(outlines), mupdf.FzSeparations(), 0)
    mupdf.fz_clear_pixmap_with_value(pixmap, 255)
    canvas = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap)
    mupdf.fz_fill_text(canvas, text, mupdf.FzMatrix(), grey, (0.0,), 1.0, mupdf.FzColorParams())
    mupdf.fz_close_device(canvas)
    return np.array(mupdf.fz_pixmap_samples_memoryview(pixmap), np.uint8).reshape(-1, CELL)

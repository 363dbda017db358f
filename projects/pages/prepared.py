"""OCR of a page that was first turned upright, straightened and evenly lit."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from projects.ocr.models.scripts import writing_of
from projects.pages import ocr_cache, word_cache
from projects.pages.ocr_words import DEFAULT_DPI
from projects.pages.source import Source
from schema.geometry import Box
from schema.labels import Place
from schema.words import PageWords

PREPARED_VERSION = "prepared.3"
"""Part of the cache's keys: raise it whenever the same page would be prepared otherwise."""


@dataclass(frozen=True)
class Prepared:
    words: PageWords
    """On the straightened page, where rows are level and boxes are tight. Rules want these."""
    to_page: tuple[float, ...] = (1, 0, 0, 0, 1, 0, 0, 0, 1)
    """A perspective matrix, row by row, from 0..1 of the straightened page to the coordinates of places."""
    turn: int = 0
    """Turning the original page clockwise by this many degrees makes its text upright, skew aside."""

    def back(self, place: Place) -> Place:
        """Returns a place on the straightened page as it lies on the original."""
        return place.but(box=self.box_back(place.box))

    def box_back(self, box: Box) -> Box:
        a, b, c, d, e, f, g, h, i = self.to_page
        corners = ((x, y, g * x + h * y + i) for x in (box.left, box.right) for y in (box.top, box.bottom))
        return Box.around(((a * x + b * y + c) / w, (d * x + e * y + f) / w) for x, y, w in corners).clamped()


def prepared_page(source: Source, page: int, dpi: int = DEFAULT_DPI, *, use_cache: bool = True) -> Prepared:
    """Straightens a page and reads it. Without `use_cache` it is read afresh, and the cache is renewed."""
    if use_cache and (found := _load(source, page, dpi)):
        return found
    from projects.pages.render import page_image
    from projects.pages.straighten import straighten

    straight = straighten(page_image(source, page, dpi, upright=False), source.page(page).turn)
    words = replace(straight.words(writing_of(source.locale)), page=page)
    found = Prepared(words, straight.to_page, straight.turn)
    ocr_cache.store(source, _kind(source, dpi), found.words)
    word_cache.store_json(_way_back(source, page, dpi), [found.to_page, found.turn])
    return found


def prepared_words(source: Source, page: int, dpi: int = DEFAULT_DPI, *, use_cache: bool = True) -> PageWords:
    """Returns the words of `prepared_page`, in the same order, with boxes on the original page."""
    found = prepared_page(source, page, dpi, use_cache=use_cache)
    return replace(found.words.moved(found.box_back), aspect=source.page(page).aspect, turn=found.turn)


def has_prepared_cache(source: Source, page: int, dpi: int = DEFAULT_DPI) -> bool:
    return _load(source, page, dpi) is not None


def _kind(source: Source, dpi: int) -> str:
    return f"{PREPARED_VERSION}-{ocr_cache.whole_page(source, dpi)}"


def _way_back(source: Source, page: int, dpi: int) -> Path:
    """Returns the file that keeps the matrix and the turn beside the words."""
    return ocr_cache.entry(source, page, _kind(source, dpi)).with_suffix(".back.json")


def _load(source: Source, page: int, dpi: int) -> Prepared | None:
    try:
        to_page, turn = json.loads(_way_back(source, page, dpi).read_bytes())
        words = ocr_cache.load(source, page, _kind(source, dpi))
        return Prepared(words, tuple(to_page), turn) if words else None
    except (OSError, ValueError, TypeError):
        return None

"""Words read from a page's picture. The `cached_` functions are safe anywhere; the rest is for workers."""

from dataclasses import replace

from projects.ocr.models.scripts import writing_of
from projects.pages import ocr_cache, word_cache
from projects.pages.source import Source
from schema.geometry import Box
from schema.words import PageWords, Word, notices_of, recognisers_of

DEFAULT_DPI = 150
REGION_PIXELS = 1600
"""The long side to which a dragged region is enlarged, at most."""
_PARTS = f"{word_cache.TEXT_VERSION}-parts"


def ocr_words(source: Source, page: int, dpi: int = DEFAULT_DPI, *, use_cache: bool = True) -> PageWords:
    """Reads a page by OCR, as a person turned it. Without `use_cache` it is read afresh, and the cache is renewed."""
    if use_cache and (found := cached_ocr_words(source, page, dpi)):
        return found
    from projects.ocr.reading import read_picture
    from projects.pages.render import page_image

    turn = source.page(page).turn
    upright = read_picture(page_image(source, page, dpi), writing_of(source.locale))
    found = upright.moved(lambda box: box.turned(-turn).clamped())
    found = replace(found, page=page, aspect=source.page(page).aspect, turn=turn)
    ocr_cache.store(source, ocr_cache.whole_page(source, dpi), found)
    return found


def cached_ocr_words(source: Source, page: int, dpi: int = DEFAULT_DPI) -> PageWords | None:
    return ocr_cache.load(source, page, ocr_cache.whole_page(source, dpi))


def parts_words(source: Source, seen: PageWords) -> PageWords:
    """Reads by OCR those parts of a digital page that its text leaves unread."""
    if found := cached_parts_words(source, seen):
        return found
    words: list[Word] = []
    parts = [region_words(source, seen.page, box, seen.turn) for box in seen.unread]
    for part in parts:
        first_line = words[-1].line + 1 if words else 0
        words += [word._replace(line=first_line + word.line) for word in part.words]
    found = replace(
        PageWords(seen.page, tuple(words), seen.aspect, seen.turn, "ocr"),
        unread=tuple(box for part in parts for box in part.unread),
        recogniser=", ".join(recognisers_of(parts)),
        notice=" ".join(notices_of(parts)),
    )
    ocr_cache.store(source, _PARTS, found)
    return found


def cached_parts_words(source: Source, seen: PageWords) -> PageWords | None:
    return ocr_cache.load(source, seen.page, _PARTS)


def region_words(source: Source, page: int, box: Box, turn: int = 0) -> PageWords:
    """Reads an enlarged part of the page by OCR, and gives boxes on the whole page.

    `turn` makes the page's text upright, unless a person has turned the page.
    """
    from projects.ocr.reading import read_region
    from projects.pages.render import clip_image, turned

    shape = source.page(page)
    box = box.clamped()
    turn = shape.turn or turn
    width, height = shape.width * box.width, shape.height * box.height
    if min(width, height) < 2:
        return PageWords(page, (), shape.aspect, turn, "ocr")
    scale = min(5 if source.is_pdf else 3, REGION_PIXELS / max(width, height))
    crop = clip_image(source, page, (max(1, round(width * scale)), max(1, round(height * scale))), box)
    found = read_region(turned(crop, turn), writing_of(source.locale))
    return replace(found.moved(lambda own: _within(box, own.turned(-turn))), page=page, aspect=shape.aspect, turn=turn)


def warm_up() -> None:
    """Loads the OCR engine, so that the first page is not charged for it."""
    from projects.ocr.detector import detector
    from projects.ocr.recogniser import recogniser
    from projects.ocr.spotter import spotter

    detector()
    recogniser()
    spotter()


def _within(region: Box, box: Box) -> Box:
    corners = (box[:2], box[2:])
    return Box.around((region.left + x * region.width, region.top + y * region.height) for x, y in corners).clamped()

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
_LEGIBLE = 0.8
"""Even a poor page reads better than this when it is upright, so only a few pages are tried another way up."""
_AS_LEGIBLE = 0.05
_PARTS = f"{word_cache.TEXT_VERSION}-parts"


def ocr_words(source: Source, page: int, dpi: int = DEFAULT_DPI, *, use_cache: bool = True) -> PageWords:
    """Reads a page by OCR, as a person turned it or else the way up that reads well.

    Without `use_cache` it is read afresh, and the cache is renewed.
    """
    if use_cache and (found := cached_ocr_words(source, page, dpi)):
        return found
    from projects.ocr.reading import read_picture
    from projects.pages.render import page_image, turned
    from projects.pages.straighten import upright_turn

    turn = source.page(page).turn
    image, writing = page_image(source, page, dpi), writing_of(source.locale)
    upright = read_picture(image, writing)
    if not turn and _may_be_turned(upright) and (better := upright_turn(image)):
        again = read_picture(turned(image, better), writing)
        if _legibility(again) > max(_LEGIBLE, _legibility(upright) - _AS_LEGIBLE):
            upright, turn = again, better
    found = upright.moved(lambda box: box.turned(-turn).clamped())
    found = replace(found, page=page, aspect=source.page(page).aspect, turn=turn)
    ocr_cache.store(source, ocr_cache.whole_page(source, dpi), found)
    return found


def _may_be_turned(found: PageWords) -> bool:
    """Returns whether the words are mostly illegible, or mostly run down the page."""
    boxes = [word.box for word in found.words if len(word.text) > 3]
    tall = sum(box.height > box.width * found.aspect for box in boxes)
    return _legibility(found) < _LEGIBLE or 2 * tall > len(boxes)


def _legibility(found: PageWords) -> float:
    """Returns OCR's mean confidence in a character, or 0 if it read none."""
    characters = sum(len(word.text) for word in found.words)
    return sum(len(word.text) * word.confidence for word in found.words) / max(1, characters)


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

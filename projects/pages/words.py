"""The words of a page. `cached_words` and `has_ocr_cache` are safe anywhere; the rest is for workers."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from projects.pages import word_cache
from projects.pages.source import Source
from schema.geometry import Box
from schema.words import PageWords

if TYPE_CHECKING:
    from projects.pages.text_layer import TextLayer

# Part of the cache's keys: raise one whenever the same page would give other words.
TEXT_VERSION = "text.1"
OCR_VERSION = "rapidocr3.10.2"

DEFAULT_DPI = 150
REGION_PIXELS = 1600
"""The long side to which a dragged region is enlarged, at most."""


def cached_words(source: Source, page: int) -> PageWords | None:
    """What `page_words` would give, if that is known already."""
    if source.is_pdf and (found := word_cache.load(word_cache.entry(source, page, TEXT_VERSION))):
        return found
    # A reader may have run OCR on a page whose text layer is the better source.
    if source.is_pdf and not word_cache.load(_unusable_entry(source, page)):
        return None
    return word_cache.load(_ocr_entry(source, page, DEFAULT_DPI))


def page_words(source: Source, page: int) -> PageWords:
    """From the text layer, or by OCR where there is none, a garbled one, or only a stamp over a scan."""
    if found := cached_words(source, page):
        return found
    if source.is_pdf and (layer := _text_layer(source, page)).usable:
        return layer.words
    return ocr_words(source, page)


def text_words(source: Source, page: int) -> PageWords:
    """Whatever the text layer holds. An image has none."""
    if not source.is_pdf:
        return PageWords(page, (), _aspect(source, page), source.page(page).turn)
    return word_cache.load(word_cache.entry(source, page, TEXT_VERSION)) or _text_layer(source, page).words


def ocr_words(source: Source, page: int, dpi: int = DEFAULT_DPI, *, use_cache: bool = True) -> PageWords:
    """OCR of the page as a person turned it. Without `use_cache` it is read afresh, and the cache is renewed."""
    entry = _ocr_entry(source, page, dpi)
    if use_cache and (found := word_cache.load(entry)):
        return found
    from projects.pages.ocr import recognise
    from projects.pages.render import page_image

    turn = source.page(page).turn
    upright = recognise(page_image(source, page, dpi))
    words = tuple(word._replace(box=word.box.turned(-turn).clamped()) for word in upright)
    found = PageWords(page, words, _aspect(source, page), turn, "ocr")
    word_cache.store(entry, found)
    return found


def region_words(source: Source, page: int, box: Box) -> PageWords:
    """OCR of an enlarged part of the page, with boxes on the whole page."""
    from projects.pages.ocr import recognise_region
    from projects.pages.render import clip_image, turned

    shape, box = source.page(page), box.clamped()
    turn = shape.turn or (known.turn if (known := cached_words(source, page)) else 0)
    nothing = PageWords(page, (), _aspect(source, page), turn, "ocr")
    width, height = shape.width * box.width, shape.height * box.height
    if min(width, height) < 2:
        return nothing
    scale = min(5 if source.is_pdf else 3, REGION_PIXELS / max(width, height))
    crop = clip_image(source, page, (max(1, round(width * scale)), max(1, round(height * scale))), box)
    words = recognise_region(turned(crop, turn))
    return replace(nothing, words=tuple(word._replace(box=_within(box, word.box.turned(-turn))) for word in words))


def has_ocr_cache(source: Source, page: int, dpi: int = DEFAULT_DPI) -> bool:
    return word_cache.load(_ocr_entry(source, page, dpi)) is not None


def warm_up() -> None:
    """Loads the OCR engine, so that the first page is not charged for it."""
    from projects.pages.ocr import models

    models()


def _text_layer(source: Source, page: int) -> "TextLayer":
    from projects.pages import pdf
    from projects.pages.text_layer import read_text_layer

    source.page(page)
    source.require_file()
    with pdf.refusing_damage():
        layer = read_text_layer(pdf.pdf_page(source, page))
    entry = word_cache.entry(source, page, TEXT_VERSION) if layer.usable else _unusable_entry(source, page)
    word_cache.store(entry, layer.words)
    return layer


def _unusable_entry(source: Source, page: int) -> Path:
    return word_cache.entry(source, page, f"{TEXT_VERSION}-unusable")


def _ocr_entry(source: Source, page: int, dpi: int) -> Path:
    resolution = f"-{dpi}dpi" if source.is_pdf else ""
    return word_cache.entry(source, page, f"{OCR_VERSION}-turn{source.page(page).turn}{resolution}")


def _aspect(source: Source, page: int) -> float:
    shape = source.page(page)
    return shape.width / shape.height


def _within(region: Box, box: Box) -> Box:
    corners = (box[:2], box[2:])
    return Box.around((region.left + x * region.width, region.top + y * region.height) for x, y in corners).clamped()

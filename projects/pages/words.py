"""The words that a page shows. The `cached_` functions are safe anywhere; the rest is for workers."""

from dataclasses import replace
from pathlib import Path

from projects.pages import word_cache
from projects.pages.ocr_words import cached_ocr_words, cached_parts_words, ocr_words, parts_words, region_words
from projects.pages.source import Source
from schema.geometry import WHOLE_PAGE, Box
from schema.words import PageWords

_SUREST_OCR = 0.9999


def page_words(source: Source, page: int) -> PageWords:
    """Returns the text that is seen on the page, with OCR for what else it shows, unless a person chose otherwise."""
    choice = source.page(page).words_from
    if choice == "ocr" or not source.is_pdf:
        return ocr_words(source, page)
    if choice == "text":
        return text_words(source, page)
    seen = seen_text(source, page)
    if WHOLE_PAGE in seen.unread:
        return replace(ocr_words(source, page), why=seen.why)
    return _joined(seen, parts_words(source, seen)) if seen.unread else seen


def cached_words(source: Source, page: int) -> PageWords | None:
    """Returns what `page_words` would give, if that is known already."""
    choice = source.page(page).words_from
    if choice == "ocr" or not source.is_pdf:
        return cached_ocr_words(source, page)
    if choice == "text":
        return cached_text_words(source, page)
    seen = word_cache.load(_entry(source, page, "seen"))
    if seen is None or not seen.unread:
        return seen
    if WHOLE_PAGE in seen.unread:
        read = cached_ocr_words(source, page)
        return read and replace(read, why=seen.why)
    parts = cached_parts_words(source, seen)
    return parts and _joined(seen, parts)


def text_words(source: Source, page: int) -> PageWords:
    """Returns whatever the text layer holds, seen or not. An image has none."""
    if not source.is_pdf:
        return PageWords(page, (), source.page(page).aspect, source.page(page).turn)
    if found := cached_text_words(source, page):
        return found
    from projects.pages import pdf
    from projects.pages.layer.words import whole_text

    with pdf.reading(source, page) as opened:
        found = whole_text(opened)
    word_cache.store(_entry(source, page, "whole"), found)
    return found


def cached_text_words(source: Source, page: int) -> PageWords | None:
    return word_cache.load(_entry(source, page, "whole"))


def seen_text(source: Source, page: int) -> PageWords:
    """Returns the words of a PDF's text layer that a person sees. `unread` holds the parts that need OCR."""
    if not source.is_pdf:
        return replace(text_words(source, page), unread=(WHOLE_PAGE,))
    if found := word_cache.load(_entry(source, page, "seen")):
        return found
    from projects.pages import pdf
    from projects.pages.layer.words import seen_words

    with pdf.reading(source, page) as opened:
        found = seen_words(opened)
    word_cache.store(_entry(source, page, "seen"), found)
    return found


def words_afresh(source: Source, page: int, box: Box) -> PageWords:
    """Reads a part of the page by OCR, whatever words the page has there."""
    known = cached_words(source, page)
    return region_words(source, page, box, known.turn if known else 0)


def _joined(seen: PageWords, parts: PageWords) -> PageWords:
    """Returns the text's words, then those by OCR that the text doesn't have already."""
    first_line = max((word.line + 1 for word in seen.words), default=0)
    added = tuple(
        word._replace(line=first_line + word.line, confidence=min(word.confidence, _SUREST_OCR))
        for word in parts.words
        if not any(word.box.contains(*own.box.centre) or own.box.contains(*word.box.centre) for own in seen.words)
    )
    if not (added or parts.unread):
        return replace(seen, unread=(), why="")
    return replace(parts, words=seen.words + added, turn=seen.turn, source="mixed", why=seen.why)


def _entry(source: Source, page: int, kind: str) -> Path:
    return word_cache.entry(source, page, f"{word_cache.TEXT_VERSION}-{kind}")

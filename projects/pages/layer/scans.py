"""Whether what a page shows is a picture of a page, whatever text lies hidden in it or is stamped on it."""

import numpy as np

from projects.pages.layer.page import PdfPage

LARGE_PICTURE = 0.15
PAGE_PICTURE = 0.7
STAMP_LETTERS = 200
"""Fewer may be just a stamp, a header or a page number beside a picture of the real text."""
MARGIN = 0.12
"""The share of a page, at its head and at its foot, that a letterhead takes."""


def is_scan(page: PdfPage) -> bool:
    if not page.contents.pictures:
        return False
    if page.table.blank.all():
        return True
    return page.pictured >= LARGE_PICTURE and (_pictures_hide_its_text(page) or _has_text_only_added(page))


def _pictures_hide_its_text(page: PdfPage) -> bool:
    table = page.table
    on_pictures = np.array([glyph.text != " " for glyph in table.glyphs]) & page.are_on_pictures(table.ink)
    if (on_pictures & table.blank).sum() > (~table.blank).sum():
        return True
    shown = int(page.seen.sum())
    return not shown or ((on_pictures & ~page.seen).sum() > shown and page.has_detail)


def _has_text_only_added(page: PdfPage) -> bool:
    """Whether the text that shows is a stamp or a header, beside a picture of the real text."""
    shown = int(page.seen.sum())
    levels = page.table.ink[page.seen, 1::2].mean(axis=1) / page.box.height
    fills_page = page.pictured >= PAGE_PICTURE
    if fills_page and not _is_in_body(levels).any() and page.has_detail:
        return True
    is_stamp = shown < STAMP_LETTERS or (fills_page and len(np.unique(levels // 0.1)) <= 2)
    if is_stamp:
        return _pictured_letters(page) > shown
    # A form that was scanned blank and filled in by typing is no scan, unless little was typed.
    return fills_page and _pictured_letters(page) > 4 * shown


def _pictured_letters(page: PdfPage) -> int:
    """Counts the letters in pictures, but for those of a letterhead."""
    boxes = np.array([line.box for line in page.ink]).reshape(-1, 4)
    counted = page.are_on_pictures(boxes) & _is_in_body(boxes[:, 1::2].mean(axis=1) / page.box.height)
    return sum(line.letters for line, counts in zip(page.ink, counted, strict=True) if counts)


def _is_in_body(levels: np.ndarray) -> np.ndarray:
    return (levels > MARGIN) & (levels < 1 - MARGIN)

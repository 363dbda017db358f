"""Whether what a page shows is a picture of a page, whatever text lies hidden in it or is stamped on it."""

import numpy as np

from projects.pages.layer.sheet import PdfPage

LARGE_PICTURE = 0.15
PAGE_PICTURE = 0.7
STAMP_LETTERS = 200
"""Fewer may be just a stamp, a header or a page number beside a picture of the real text."""
MARGIN = 0.12
"""The share of a page, at its head and at its foot, that a letterhead takes."""


def is_scan(sheet: PdfPage) -> bool:
    if not sheet.contents.pictures:
        return False
    table = sheet.table
    if table.blank.all():
        return True
    if sheet.pictured < LARGE_PICTURE:
        return False
    on_pictures = np.array([glyph.text != " " for glyph in table.glyphs]) & sheet.are_on_pictures(table.ink)
    if (on_pictures & table.blank).sum() > (~table.blank).sum():
        return True
    shown = int(sheet.seen.sum())
    if not shown or ((on_pictures & ~sheet.seen).sum() > shown and sheet.has_detail):
        return True
    levels = table.ink[sheet.seen, 1::2].mean(axis=1) / sheet.box.height
    fills_page = sheet.pictured >= PAGE_PICTURE
    if fills_page and not _is_in_body(levels).any() and sheet.has_detail:
        return True
    is_stamp = shown < STAMP_LETTERS or (fills_page and len(np.unique(levels // 0.1)) <= 2)
    # A form that was scanned blank and filled in by typing is no scan, unless little was typed.
    return (is_stamp or fills_page) and _pictured_letters(sheet) > (1 if is_stamp else 4) * shown


def _pictured_letters(sheet: PdfPage) -> int:
    """But for those of a letterhead."""
    boxes = np.array([line.box for line in sheet.ink]).reshape(-1, 4)
    counted = sheet.are_on_pictures(boxes) & _is_in_body(boxes[:, 1::2].mean(axis=1) / sheet.box.height)
    return sum(line.letters for line, counts in zip(sheet.ink, counted, strict=True) if counts)


def _is_in_body(levels: np.ndarray) -> np.ndarray:
    return (levels > MARGIN) & (levels < 1 - MARGIN)

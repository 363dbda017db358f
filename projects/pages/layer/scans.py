"""Whether what a page shows is a picture of a page, whatever text lies hidden in it or is stamped on it."""

import numpy as np

from projects.pages.layer.sheet import Sheet

LARGE_PICTURE = 0.15
PAGE_PICTURE = 0.7
STAMP_LETTERS = 200
"""Fewer may be just a stamp, a header or a page number beside a picture of the real text."""
MARGIN = 0.15
"""The share of a page, at its head and at its foot, that a letterhead takes."""


def is_scan(sheet: Sheet) -> bool:
    if not sheet.contents.pictures:
        return False
    table = sheet.table
    if sheet.pictured < LARGE_PICTURE:
        return bool(table.blank.all())
    if table.blank.all() or not sheet.seen.any():
        return True
    written = np.array([glyph.text != " " for glyph in table.glyphs])
    shown = int(sheet.seen.sum())
    hidden = int(sheet.are_on_pictures(table.ink[written & ~sheet.seen]).sum())
    _, top, _, bottom = table.ink[sheet.seen].T
    tenths_with_text = np.unique((top + bottom) / 2 / sheet.box.height // 0.1)
    is_stamp = shown < STAMP_LETTERS or (sheet.pictured >= PAGE_PICTURE and len(tenths_with_text) <= 2)
    if not is_stamp and hidden <= shown and sheet.pictured < PAGE_PICTURE:
        return False
    lines = [line for line in sheet.ink if sheet.are_on_pictures(np.array([line.box]))[0]]
    if hidden > shown:
        return bool(lines)
    in_body = sum(line.letters for line in lines if MARGIN < sheet.placed(line.box).centre[1] < 1 - MARGIN)
    return in_body > (1 if is_stamp else 4) * shown

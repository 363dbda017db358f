"""The words of a text layer that a person sees, and the parts of the page that need OCR."""

from dataclasses import replace
from typing import Any

import numpy as np

from projects.pages.layer.false_text import false_glyphs
from projects.pages.layer.glyphs import UNKNOWN
from projects.pages.layer.scans import is_scan
from projects.pages.layer.sheet import PdfPage
from projects.pages.layer.unread import parts_around, wordless_lines
from projects.system.collector import without_collector
from schema.geometry import WHOLE_PAGE, Box
from schema.words import PageWords

_FALSE = UNKNOWN + "\0"
"""Stands in for a false glyph, so that the whole word around it is known to be false."""


@without_collector()
def seen_words(page: Any) -> PageWords:
    """`unread` holds the parts that need OCR, or `WHOLE_PAGE` alone, and `why` says why."""
    sheet = PdfPage(page)
    if is_scan(sheet):
        return replace(sheet.words(()), unread=(WHOLE_PAGE,), why="scan")
    glyphs = list(sheet.table.glyphs)
    for number in np.flatnonzero(false_glyphs(sheet.table, sheet.contents.fonts, sheet.seen)).tolist():
        glyphs[number] = glyphs[number]._replace(text=_FALSE)
    found = sheet.words(
        glyph for glyph, seen in zip(glyphs, sheet.seen.tolist(), strict=True) if seen or glyph.text == " "
    )
    true = tuple(word for word in found.words if _FALSE not in word.text)
    false = [Box(*np.multiply(word.box, sheet.box[2:] * 2).tolist()) for word in found.words if _FALSE in word.text]
    lines = false + wordless_lines(sheet)
    if not lines:
        return found
    unread = parts_around(sheet, lines) if true else (WHOLE_PAGE,)
    return replace(found, words=true, unread=unread, why="false_text" if false else "ink_without_words")

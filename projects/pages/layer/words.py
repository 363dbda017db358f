"""The words of a text layer: those that a person sees, with the parts that need OCR, or all of them."""

from dataclasses import replace
from typing import Any

import numpy as np

from projects.pages.layer.false_text import false_glyphs
from projects.pages.layer.glyphs import UNKNOWN, Glyph
from projects.pages.layer.page import PdfPage
from projects.pages.layer.scans import is_scan
from projects.pages.layer.unread import parts_around, wordless_lines
from projects.system.collector import without_collector
from schema.geometry import WHOLE_PAGE
from schema.words import PageWords

_FALSE = UNKNOWN + "\0"
"""Stands in for a false glyph, so that the whole word around it is known to be false."""


@without_collector()
def seen_words(opened: Any) -> PageWords:
    """Returns the words that a person sees. `unread` holds the parts that need OCR, or `WHOLE_PAGE` alone."""
    page = PdfPage(opened)
    if is_scan(page):
        return replace(page.words(()), unread=(WHOLE_PAGE,), why="scan")
    found = page.words(_seen_glyphs(page))
    true = tuple(word for word in found.words if _FALSE not in word.text)
    false = [page.in_points(word.box) for word in found.words if _FALSE in word.text]
    lines = false + wordless_lines(page)
    if not lines:
        return found
    unread = parts_around(page, lines) if true else (WHOLE_PAGE,)
    return replace(found, words=true, unread=unread, why="false_text" if false else "ink_without_words")


@without_collector()
def whole_text(opened: Any) -> PageWords:
    """Returns all the words that a page carries as text, seen or not."""
    page = PdfPage(opened)
    found = page.words(page.table.glyphs)
    return replace(found, source="hidden") if is_scan(page) else found


def _seen_glyphs(page: PdfPage) -> list[Glyph]:
    """Returns the spaces and the glyphs that show, with a stand-in for each false one."""
    glyphs = list(page.table.glyphs)
    for number in np.flatnonzero(false_glyphs(page.table, page.contents.fonts, page.seen)).tolist():
        glyphs[number] = glyphs[number]._replace(text=_FALSE)
    return [glyph for glyph, is_seen in zip(glyphs, page.seen.tolist(), strict=True) if is_seen or glyph.text == " "]

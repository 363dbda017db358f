"""The words of a text layer that a person sees, and the parts of the page that need OCR."""

from dataclasses import replace
from typing import Any

from projects.pages.layer.whole import read_text_layer
from schema.geometry import WHOLE_PAGE
from schema.words import PageWords


def seen_words(page: Any) -> PageWords:
    """`unread` holds the parts that need OCR, or `WHOLE_PAGE` alone, and `why` says why."""
    layer = read_text_layer(page)
    if layer.usable and not layer.scanned:
        return layer.words
    return replace(layer.words, words=(), unread=(WHOLE_PAGE,), why="scan" if layer.scanned else "false_text")

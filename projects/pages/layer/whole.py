"""All the words that a PDF page carries as text, seen or not."""

from dataclasses import replace
from typing import Any

from projects.pages.layer.scans import is_scan
from projects.pages.layer.sheet import Sheet, without_collecting
from schema.words import PageWords


@without_collecting()
def whole_text(page: Any) -> PageWords:
    sheet = Sheet(page)
    found = sheet.words(sheet.table.glyphs)
    return replace(found, source="hidden") if is_scan(sheet) else found

"""All the words that a PDF page carries as text, seen or not."""

from dataclasses import replace
from typing import Any

from projects.pages.layer.scans import is_scan
from projects.pages.layer.sheet import PdfPage
from projects.system.collector import without_collector
from schema.words import PageWords


@without_collector()
def whole_text(page: Any) -> PageWords:
    sheet = PdfPage(page)
    found = sheet.words(sheet.table.glyphs)
    return replace(found, source="hidden") if is_scan(sheet) else found

"""Where OCR's words are cached. Only a page with another script depends on what is installed, and is read again."""

import hashlib
from pathlib import Path

from projects.ocr.models.installed import Installed
from projects.ocr.models.record import OCR_VERSION
from projects.ocr.models.scripts import writing_of
from projects.pages import word_cache
from projects.pages.source import Source
from schema.words import PageWords


def reading_key(source: Source) -> str:
    """Returns a key that changes with whatever could change the words: our code, the locale, or what is installed."""
    writing = writing_of(source.locale)
    installed = Installed.now()
    facts = writing, installed.choices(writing), installed.packs is None
    return f"{OCR_VERSION}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:10]}"


def load(source: Source, page: int, kind: str) -> PageWords | None:
    is_plain = not writing_of(source.locale).script
    found = word_cache.load(entry(source, page, kind)) if is_plain else None
    return found or word_cache.load(entry(source, page, kind, reading_key(source)))


def store(source: Source, kind: str, found: PageWords) -> None:
    has_other_script = writing_of(source.locale).script or found.recogniser or found.unread or found.notice
    key = reading_key(source) if has_other_script else OCR_VERSION
    word_cache.store(entry(source, found.page, kind, key), found)


def entry(source: Source, page: int, kind: str, key: str = OCR_VERSION) -> Path:
    return word_cache.entry(source, page, f"{key}-turn{source.page(page).turn}-{kind}")


def whole_page(source: Source, dpi: int) -> str:
    """Returns the kind of entry for a whole page: a PDF's has a resolution, and a picture is read at its own size."""
    return f"{dpi}dpi" if source.is_pdf else "page"

"""A page's words by an engine other than the usual one, cached like its words."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from projects.pages import word_cache
from projects.pages.source import Source
from schema.words import PageWords, Word

if TYPE_CHECKING:
    from PIL import Image


class Engine(NamedTuple):
    key: str
    """For file names: its name, version and whatever settings change its words."""
    recognise: Callable[["Image.Image"], list[Word]]
    title: str = ""
    """For a run's record, where the setup doesn't say it all."""

    def words(self, source: Source, page: int, dpi: int, *, use_cache: bool = True) -> PageWords:
        """Reads a page as a person turned it. Without `use_cache` it is read afresh, and the cache is renewed."""
        entry = self._entry(source, page, dpi)
        if use_cache and (found := word_cache.load(entry)):
            return found
        from projects.pages.render import page_image

        shape = source.page(page)
        upright = self.recognise(page_image(source, page, dpi))
        words = tuple(word._replace(box=word.box.turned(-shape.turn).clamped()) for word in upright if word.box.area)
        found = PageWords(page, words, shape.aspect, shape.turn, "ocr", recogniser=self.title)
        word_cache.store(entry, found)
        return found

    def has_cache(self, source: Source, page: int, dpi: int) -> bool:
        return word_cache.load(self._entry(source, page, dpi)) is not None

    def _entry(self, source: Source, page: int, dpi: int) -> Path:
        resolution = f"-{dpi}dpi" if source.is_pdf else ""
        return word_cache.entry(source, page, f"{self.key}-turn{source.page(page).turn}{resolution}")

"""What the readers share that take a page's words and apply the schema's rules."""

from abc import abstractmethod
from importlib import import_module
from typing import Any

from evaluation.readers.reader import Reader, versions
from projects.pages.source import Source
from schema.answers import Reading
from schema.fields import Schema
from schema.runs import Setup
from schema.words import PageWords, notices_of, recognisers_of


class WordsReader(Reader):
    @abstractmethod
    def is_cached(self, source: Source, page: int, setup: Setup) -> bool: ...

    @abstractmethod
    def words(self, source: Source, page: int, setup: Setup) -> PageWords: ...

    def warm_up(self) -> None:
        """Loads the engine."""

    def prepare(self, source: Source, setup: Setup) -> bool:
        import_module("evaluation.readers.from_words")
        cached = [self.is_cached(source, page, setup) for page in source.page_numbers]
        if not all(cached):
            self.warm_up()
        return not any(cached)

    def read(self, source: Source, schema: Schema, setup: Setup) -> Reading:
        from evaluation.readers.from_words import read_words

        pages = [self.words(source, page, setup) for page in source.page_numbers]
        return with_remarks(read_words(schema, pages, source.locale), pages)


def with_remarks(reading: Reading, pages: list[PageWords]) -> Reading:
    """Says what read these pages, and what is left unread on them."""
    return reading.but(recognisers=recognisers_of(pages), notices=notices_of(pages))


def rapidocr_record() -> dict[str, Any]:
    from projects.ocr.models import tesseract
    from projects.ocr.models.installed import Installed
    from projects.ocr.models.record import PACKAGES, ocr_record
    from projects.ocr.models.scripts import ANY_WRITING

    packages = versions(*PACKAGES)
    if any(choice.engine == "Tesseract" for choice in Installed.now().choices(ANY_WRITING).values()):
        packages["tesseract"] = tesseract.version()
    return {"packages": packages | versions("pymupdf"), "models": ocr_record()}

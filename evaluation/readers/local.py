"""The readers that take a page's words as they are."""

from importlib import import_module
from typing import Any

from evaluation.readers.reader import versions
from evaluation.readers.words_reader import WordsReader, rapidocr_record
from projects.pages import ocr_words, words
from projects.pages.source import Source
from schema.fields import Schema
from schema.runs import Setup
from schema.words import PageWords


class TextReader(WordsReader):
    name = "text"
    description = "The PDF's text layer, then the schema's rules. Finds nothing in scans and photos."
    inputs = ("pdf",)

    def record(self, schema: Schema, setup: Setup) -> dict[str, Any]:
        return {"packages": versions("pymupdf")}

    def warm_up(self) -> None:
        import_module("projects.pages.layer.words")

    def is_cached(self, source: Source, page: int, setup: Setup) -> bool:
        return words.cached_text_words(source, page) is not None

    def words(self, source: Source, page: int, setup: Setup) -> PageWords:
        return words.text_words(source, page)


class OcrReader(WordsReader):
    name = "ocr"
    description = "OCR of the page image as it is, then the schema's rules."

    def record(self, schema: Schema, setup: Setup) -> dict[str, Any]:
        return rapidocr_record()

    def warm_up(self) -> None:
        ocr_words.warm_up()

    def is_cached(self, source: Source, page: int, setup: Setup) -> bool:
        return ocr_words.cached_ocr_words(source, page, setup.dpi) is not None

    def words(self, source: Source, page: int, setup: Setup) -> PageWords:
        return ocr_words.ocr_words(source, page, setup.dpi)

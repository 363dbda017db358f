"""The reader that straightens a page before OCR."""

from importlib import import_module
from typing import Any

from evaluation.readers.words_reader import WordsReader, rapidocr_record, with_remarks
from projects.pages import prepared
from projects.pages.ocr_words import warm_up
from projects.pages.source import Source
from schema.answers import Reading
from schema.fields import Schema
from schema.runs import Setup
from schema.words import PageWords


class PreparedReader(WordsReader):
    name = "ocr_prepared"
    description = "OCR of the page turned upright, straightened and evenly lit, then the schema's rules."

    def record(self, schema: Schema, setup: Setup) -> dict[str, Any]:
        record = rapidocr_record()
        return {**record, "models": {**record["models"], "preparation": prepared.PREPARED_VERSION}}

    def warm_up(self) -> None:
        import_module("projects.pages.straighten")
        warm_up()

    def is_cached(self, source: Source, page: int, setup: Setup) -> bool:
        return prepared.has_prepared_cache(source, page, setup.dpi)

    def words(self, source: Source, page: int, setup: Setup) -> PageWords:
        return prepared.prepared_words(source, page, setup.dpi)

    def read(self, source: Source, schema: Schema, setup: Setup) -> Reading:
        from evaluation.readers.from_words import on_original, read_words

        pages = [prepared.prepared_page(source, page, setup.dpi) for page in source.page_numbers]
        words = [page.words for page in pages]
        return with_remarks(on_original(read_words(schema, words, source.locale), pages), words)

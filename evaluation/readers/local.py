"""The readers that take a page's words and apply the schema's rules."""

from evaluation.readers.reader import Reader
from projects.pages import words
from projects.pages.source import Source
from schema.answers import Reading
from schema.fields import Schema
from schema.runs import Setup


class TextReader(Reader):
    name = "text"
    description = "The PDF's text layer, then the schema's rules. Finds nothing in scans and photos."

    def prepare(self, source: Source, setup: Setup) -> bool:
        cached = (words.cached_words(source, page) for page in source.page_numbers)
        return not any(found and found.source == "text" for found in cached)

    def read(self, source: Source, schema: Schema, setup: Setup) -> Reading:
        from evaluation.rules import read_fields

        return read_fields(schema, [words.text_words(source, page) for page in source.page_numbers])


class OcrReader(Reader):
    name = "ocr"
    description = "OCR of the page image as it is, then the schema's rules."

    def prepare(self, source: Source, setup: Setup) -> bool:
        cached = [words.has_ocr_cache(source, page, setup.dpi) for page in source.page_numbers]
        if not all(cached):
            words.warm_up()
        return not any(cached)

    def read(self, source: Source, schema: Schema, setup: Setup) -> Reading:
        from evaluation.rules import read_fields

        return read_fields(schema, [words.ocr_words(source, page, setup.dpi) for page in source.page_numbers])

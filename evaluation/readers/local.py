"""The readers that take a page's words and apply the schema's rules."""

from importlib import import_module
from typing import Any

from evaluation.readers.reader import Reader, versions
from projects.pages import words
from projects.pages.source import Source
from schema.answers import Reading
from schema.fields import Schema
from schema.runs import Setup


class TextReader(Reader):
    name = "text"
    description = "The PDF's text layer, then the schema's rules. Finds nothing in scans and photos."
    inputs = ("pdf",)

    def record(self, schema: Schema, setup: Setup) -> dict[str, Any]:
        return {"packages": versions("pymupdf")}

    def prepare(self, source: Source, setup: Setup) -> bool:
        import_module("evaluation.rules")
        import_module("projects.pages.text_layer")
        cached = (words.cached_words(source, page) for page in source.page_numbers)
        return not any(found and found.source == "text" for found in cached)

    def read(self, source: Source, schema: Schema, setup: Setup) -> Reading:
        from evaluation.rules import read_fields

        return read_fields(schema, [words.text_words(source, page) for page in source.page_numbers])


class OcrReader(Reader):
    name = "ocr"
    description = "OCR of the page image as it is, then the schema's rules."

    def record(self, schema: Schema, setup: Setup) -> dict[str, Any]:
        return {"packages": versions("rapidocr", "onnxruntime", "pymupdf"), "models": {"ocr": words.OCR_VERSION}}

    def prepare(self, source: Source, setup: Setup) -> bool:
        import_module("evaluation.rules")
        cached = [words.has_ocr_cache(source, page, setup.dpi) for page in source.page_numbers]
        if not all(cached):
            words.warm_up()
        return not any(cached)

    def read(self, source: Source, schema: Schema, setup: Setup) -> Reading:
        from evaluation.rules import read_fields

        return read_fields(schema, [words.ocr_words(source, page, setup.dpi) for page in source.page_numbers])

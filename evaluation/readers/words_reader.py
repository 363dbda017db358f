"""What the readers share that take a page's words and apply the schema's rules."""

from abc import abstractmethod
from importlib import import_module
from typing import Any

from evaluation.readers.reader import Reader, versions
from projects.pages.source import Source
from projects.pages.words import OCR_VERSION
from schema.answers import Reading
from schema.fields import Schema
from schema.runs import Setup
from schema.words import PageWords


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

        return read_words(schema, [self.words(source, page, setup) for page in source.page_numbers])


def rapidocr_record() -> dict[str, Any]:
    return {
        "packages": versions("rapidocr", "onnxruntime", "onnxruntime-gpu", "opencv-python-headless", "pymupdf"),
        "models": {"detector": "PP-OCRv6_det_small", "recogniser": "PP-OCRv6_rec_small", "ocr": OCR_VERSION},
    }

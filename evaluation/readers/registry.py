"""The readers, by name."""

from evaluation.readers.combined import CombinedReader
from evaluation.readers.command import CommandReader
from evaluation.readers.engines import OcrV4Reader, TesseractReader
from evaluation.readers.learned import LearnedReader
from evaluation.readers.local import OcrReader, TextReader
from evaluation.readers.ocr_prepared import PreparedReader
from evaluation.readers.reader import Reader
from evaluation.readers.vision_reader import VisionReader
from schema.errors import Refusal

_ALL = (
    TextReader(),
    OcrReader(),
    PreparedReader(),
    OcrV4Reader(),
    TesseractReader(),
    LearnedReader(),
    VisionReader(),
    CombinedReader(),
    CommandReader(),
)
READERS: dict[str, Reader] = {reader.name: reader for reader in _ALL}
"""Every reader that a setup can name."""


def reader_named(name: str) -> Reader:
    reader = READERS.get(name)
    if reader is None:
        raise Refusal(f"There is no reader named {name}. The readers are: {', '.join(READERS)}.")
    return reader

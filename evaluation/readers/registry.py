"""The readers, by name."""

from evaluation.readers.command import CommandReader
from evaluation.readers.learned import LearnedReader
from evaluation.readers.local import OcrReader, TextReader
from evaluation.readers.reader import Reader
from schema.errors import Refusal

READERS: dict[str, Reader] = {reader.name: reader for reader in (TextReader(), OcrReader(), LearnedReader())}
"""Those that need no settings."""
COMMAND = CommandReader()


def reader_named(name: str) -> Reader:
    reader = COMMAND if name == COMMAND.name else READERS.get(name)
    if reader is None:
        raise Refusal(f"There is no reader named {name}. The readers are: {', '.join(READERS)}.")
    return reader

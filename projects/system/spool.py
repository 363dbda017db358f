"""Bytes that wait on disk, since together they would fill the memory."""

import tempfile
from array import array
from typing import Self


class Spool:
    """A numbered list of byte strings in a temporary file, which is gone once it is closed."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - `__exit__` closes it
        self._starts = array("q", [0])

    def add(self, content: bytes) -> int:
        """Stores the bytes, and returns their number."""
        self._file.seek(self._starts[-1])
        self._file.write(content)
        self._starts.append(self._starts[-1] + len(content))
        return len(self._starts) - 2

    def __getitem__(self, number: int) -> bytes:
        self._file.seek(self._starts[number])
        return self._file.read(self._starts[number + 1] - self._starts[number])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

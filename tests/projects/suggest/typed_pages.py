import re

from schema.geometry import Box
from schema.words import PageWords, Word


def page(text, number=1, source="text"):
    """Monospaced text as a page."""
    words = [
        Word(word[0], Box(word.start() / 100, (row + 1) / 60, word.end() / 100, (row + 1.8) / 60), row)
        for row, line in enumerate(text.splitlines())
        for word in re.finditer(r"\S+", line)
    ]
    return PageWords(number, tuple(words), 0.75, source=source)


def values(rows):
    return [tuple(cell.value for cell in row.cells.values()) for row in rows]

"""The parts of a digital page that need OCR."""

from collections.abc import Sequence

import numpy as np

from projects.pages.layer.ink import LOGO_FOOT, LOGO_HEAD, LOGO_WIDTH, InkLine
from projects.pages.layer.lettering import LEAST_LETTERS
from projects.pages.layer.page import PdfPage
from schema.geometry import Box, gathered

WORDMARK_LETTERS = 30
MOST_PARTS = 4
"""Each costs a search for lines, so more are read as fewer and larger ones."""


def wordless_lines(page: PdfPage) -> list[Box]:
    """Returns the lines of writing over which no text is seen, in points, unless all are logos."""
    text = page.table.ink[page.seen]
    lines = [line for line in page.ink if not _has_text(line.box, text)]
    blocks = gathered([_padded(line.box) for line in lines])
    by_block = ([line for line in lines if block.overlap(line.box)] for block in blocks)
    if len(text) and all(_is_wordmark(page, block, text) for block in by_block):
        return []
    return [line.box for line in lines]


def parts_around(page: PdfPage, lines: Sequence[Box]) -> tuple[Box, ...]:
    """Returns a few places that hold these lines, with room for what was missed beside them."""
    parts = gathered([_padded(line) for line in lines])
    reach = 0.02 * page.box.height
    while len(parts) > MOST_PARTS:
        clusters = gathered([part.padded(reach, reach) for part in parts])
        parts = [cluster.padded(-reach, -reach) for cluster in clusters]
        reach *= 1.5
    return tuple(sorted(map(page.placed, parts), key=lambda box: (box.top, box.left)))


def _padded(line: Box) -> Box:
    height = min(line.width, line.height)
    return line.padded(2 * height, height) if line.width >= line.height else line.padded(height, 2 * height)


def _has_text(box: Box, text: np.ndarray) -> bool:
    """Whether text covers much of a box, so that the ink there is its shadow or outline."""
    shared = (np.minimum(text[:, 2:], box[2:]) - np.maximum(text[:, :2], box[:2])).clip(0)
    return bool(shared.prod(axis=1).sum() > 0.4 * box.area)


def _is_wordmark(page: PdfPage, lines: list[InkLine], text: np.ndarray) -> bool:
    """Whether it is a name or a signature: a few letters at the page's head or foot, with no caption before."""
    box = Box.union(line.box for line in lines)
    place = page.placed(box)
    letters = sum(line.letters for line in lines)
    if letters > WORDMARK_LETTERS or place.width > LOGO_WIDTH or LOGO_HEAD < place.centre[1] < LOGO_FOOT:
        return False
    tallest = max(line.height for line in lines)
    if letters > 2 * LEAST_LETTERS and tallest < 1.3 * np.median(page.table.size[page.seen]):
        return False
    left, top, right, bottom = text.T
    off = np.abs(top - box.top) + np.abs(bottom - box.bottom)
    return not ((off < 0.4 * box.height) & (right < box.left) & (left > box.left - 25 * box.height)).any()

"""From a region of a page to its sketch, and back. For workers only."""

from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from projects.pages.render import clip_image, turned
from projects.pages.source import Source
from projects.structure.tables.rules import find_rules, find_skew, straightened
from projects.structure.tables.sketch import Sketch, sketch_of
from schema.geometry import Box
from schema.words import PageWords

TEXT_PIXELS = 14
MOST_PIXELS = 6_000_000
TALLEST = 1.6
"""A word's height over the width of its characters."""
MARGIN = 2
"""In text heights: a drag may stop short of the outer rules."""


@dataclass(frozen=True)
class Frame:
    """A part of the upright page, and its size in text heights."""

    area: Box
    width: float
    height: float
    skew: float = 0.0

    def to_sketch(self, box: Box) -> Box:
        x = (box.centre[0] - self.area.left) / self.area.width * self.width
        y = (box.centre[1] - self.area.top) / self.area.height * self.height
        x, y = x + self.skew * (y - self.height / 2), y - self.skew * (x - self.width / 2)
        width, height = box.width / self.area.width * self.width, box.height / self.area.height * self.height
        return Box(x, y, x, y).padded(width / 2, max(height - abs(self.skew) * width, height / 2) / 2)

    def to_page(self, x: float, y: float) -> tuple[float, float]:
        x, y = x - self.skew * (y - self.height / 2), y + self.skew * (x - self.width / 2)
        return self.area.left + x / self.width * self.area.width, self.area.top + y / self.height * self.area.height

    def page_dividers(self, sketch: Sketch, dividers: list[float], axis: int) -> list[float]:
        """A grid can't lean, so on a skewed page each divider moves to where it still parts the same words."""
        centres = np.array([word.box.centre for line in sketch.lines for phrase in line for word in phrase.words])
        on_page = np.array([self.to_page(*centre)[axis] for centre in centres])
        placed: list[float] = []
        for divider in dividers:
            at = self.to_page(*((self.width / 2, divider) if axis else (divider, self.height / 2)))[axis]
            before = centres[:, axis] < divider
            if before.any() and not before.all():
                last, first = on_page[before].max(), on_page[~before].min()
                at = at if last < at < first else (last + first) / 2
            placed.append(max(round(float(at), 6), placed[-1] + 1e-6 if placed else 1e-6))
        return placed


def _trimmed(page: PageWords, area: Box) -> PageWords:
    """OCR's boxes often take in the rules above and below a word, which hides them and inflates the text height."""
    widths = [word.box.width * page.aspect / max(1, len(word.text)) for word in page.words]
    sample = [
        width
        for word, width in zip(page.words, widths, strict=True)
        if len(word.text) > 2 and area.contains(*word.box.centre)
    ]
    if not sample:
        return page
    usual = median(sample)
    words = []
    for word, width in zip(page.words, widths, strict=True):
        excess = max(0.0, word.box.height - TALLEST * max(usual, width))
        words.append(word._replace(box=word.box.padded(0, -excess / 2)))
    return replace(page, words=tuple(words))


def survey(source: Source, words: PageWords, area: Box) -> tuple[Sketch, Frame] | None:
    """`area` is on the upright page. None if it holds no text."""
    upright = _trimmed(words.upright, area) if words.is_scanned else words.upright
    inside = [word for word in upright.words if word.text.strip() and area.contains(*word.box.centre)]
    if not inside:
        return None
    unit = median([word.box.height for word in inside if any(map(str.isalnum, word.text))] or [inside[0].box.height])
    seen = area.padded(MARGIN * unit / upright.aspect, MARGIN * unit).clamped()
    frame = Frame(seen, seen.width * upright.aspect / unit, seen.height / unit)
    scale = min(TEXT_PIXELS, (MOST_PIXELS / (frame.width * frame.height)) ** 0.5)
    width, height = (max(2, round(side * scale)) for side in (frame.width, frame.height))
    size = (height, width) if words.turn % 180 else (width, height)
    picture = clip_image(source, words.page, size, seen.turned(-words.turn))
    grey = np.asarray(turned(picture, words.turn).convert("L"))
    frame = replace(frame, skew=find_skew(grey))
    nearby = [frame.to_sketch(word.box) for word in upright.words if word.box.overlap(seen)]
    across, down = find_rules(straightened(grey, frame.skew), scale, nearby)
    sketch = sketch_of([word._replace(box=frame.to_sketch(word.box)) for word in inside], across, down)
    return (sketch, frame) if sketch.lines else None

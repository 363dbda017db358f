"""From a region of a page to its sketch, and back."""

from dataclasses import dataclass, replace
from statistics import median

import cv2
import numpy as np

from projects.pages.render import clip_image, turned
from projects.pages.source import Source
from projects.structure.ruled_lines import FAINTEST_EDGE, edge_lines
from projects.structure.tables.sketch import Sketch, sketch_of
from schema.geometry import Box
from schema.words import PageWords, Word

TEXT_PIXELS = 14
MOST_PIXELS = 6_000_000
TALLEST = 1.6
"""A word's height over the width of its characters."""
MARGIN = 2
"""In text heights: a drag may stop short of the outer rules."""
STEEPEST = 0.06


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
        """Returns the dividers on the page. `axis` is 0 for those of columns, and 1 for those of rows.

        A grid can't lean, so on a skewed page each divider moves to where it still parts the same words.
        """
        centres = np.array([word.box.centre for phrase in sketch.phrases for word in phrase.words])
        on_page = np.array([self.to_page(*centre)[axis] for centre in centres])
        placed = [0.0]
        for divider in dividers:
            middle = (self.width / 2, divider) if axis else (divider, self.height / 2)
            at = self.to_page(*middle)[axis]
            before = centres[:, axis] < divider
            if before.any() and not before.all():
                last, first = on_page[before].max(), on_page[~before].min()
                if not last < at < first:
                    at = (last + first) / 2
            placed.append(max(round(float(at), 6), placed[-1] + 1e-6))
        return placed[1:]


def _trimmed(page: PageWords, area: Box) -> PageWords:
    """Cuts words down to the height of their letters.

    OCR's boxes often take in the rules above and below a word, which hides them and inflates the text height.
    """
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


def sketch_region(source: Source, words: PageWords, area: Box) -> tuple[Sketch, Frame] | None:
    """Returns the sketch of an area of the upright page with its frame, or None if the area holds no text."""
    upright = _trimmed(words.upright, area) if words.is_scanned else words.upright
    inside = [word for word in upright.words if word.text.strip() and area.contains(*word.box.centre)]
    if not inside:
        return None
    frame = _frame_round(area, _text_height(inside), upright.aspect)
    scale = min(TEXT_PIXELS, (MOST_PIXELS / (frame.width * frame.height)) ** 0.5)
    grey = _picture(source, words, frame, scale)
    frame = replace(frame, skew=_skew(grey))
    nearby = [frame.to_sketch(word.box) for word in upright.words if word.box.overlap(frame.area)]
    across, down = edge_lines(_straightened(grey, frame.skew), scale, nearby)
    sketch = sketch_of([word._replace(box=frame.to_sketch(word.box)) for word in inside], across, down)
    return (sketch, frame) if sketch.lines else None


def _text_height(words: list[Word]) -> float:
    heights = [word.box.height for word in words if any(map(str.isalnum, word.text))]
    return median(heights) if heights else words[0].box.height


def _frame_round(area: Box, text_height: float, aspect: float) -> Frame:
    seen = area.padded(MARGIN * text_height / aspect, MARGIN * text_height).clamped()
    return Frame(seen, seen.width * aspect / text_height, seen.height / text_height)


def _picture(source: Source, words: PageWords, frame: Frame, scale: float) -> np.ndarray:
    """Draws the frame upright and in grey, with `scale` pixels to a text height."""
    width, height = (max(2, round(side * scale)) for side in (frame.width, frame.height))
    size = (height, width) if words.turn % 180 else (width, height)
    picture = clip_image(source, words.page, size, frame.area.turned(-words.turn))
    return np.asarray(turned(picture, words.turn).convert("L"))


def _skew(grey: np.ndarray) -> float:
    """Finds the fall for each unit to the right at which the edges of text and rules line up best."""
    ys, xs = np.nonzero(cv2.absdiff(grey[1:], grey[:-1]) > 3 * FAINTEST_EDGE)
    if not len(ys):
        return 0.0
    stride = len(ys) // 30_000 + 1
    ys, xs = ys[::stride] + grey.shape[1], xs[::stride]

    def sharpness(slope: float) -> float:
        return float(np.square(np.bincount(np.rint(ys - slope * xs).astype(int))).sum())

    best = max(np.linspace(-STEEPEST, STEEPEST, 121), key=sharpness)
    return float(best) if sharpness(best) > 1.05 * sharpness(0) else 0.0


def _straightened(grey: np.ndarray, skew: float) -> np.ndarray:
    """Turns the picture about its middle, so that its rows are level."""
    if not skew:
        return grey
    height, width = grey.shape
    matrix = np.array([[1, skew, -skew * height / 2], [-skew, 1, skew * width / 2]])
    return cv2.warpAffine(grey, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)

"""One page, and what is known of it. Each fact is worked out when first asked for."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from projects.pages.layer.contents import read_contents
from projects.pages.layer.glyphs import Glyph, GlyphTable, glyph_table
from projects.pages.layer.ink import InkLine, ink_lines
from projects.pages.layer.painting import PageRegion
from projects.pages.layer.spelling import spelled
from projects.pages.layer.visibility import MOST_PIXELS, seen_glyphs
from schema.geometry import Box
from schema.words import PageWords

GLANCE_PIXELS = 500_000
GLANCE_EM = 7
"""The fewest pixels to the em of the page's usual text."""
_GRID = 100

cv2.setNumThreads(1)  # there is a worker for each core


class PdfPage:
    def __init__(self, page: Any) -> None:
        self.number: int = page.number + 1
        self._drawing = page.get_displaylist()
        self.box = Box(*self._drawing.rect)
        self.contents = read_contents(self._drawing.this)

    @cached_property
    def table(self) -> GlyphTable:
        return glyph_table(self.contents)

    @cached_property
    def seen(self) -> np.ndarray:
        """For each glyph, whether a person sees it."""
        return seen_glyphs(self.table, self._view, self._ground)

    @cached_property
    def ink(self) -> list[InkLine]:
        """The writing that is not text, whether or not text lies over it."""
        angles = self.table.angle[self.seen]
        is_sideways = (angles % 180 == 90).sum() > len(angles) / 2
        return ink_lines(self._view, self._ground, 90 if is_sideways else 0)

    @cached_property
    def pictured(self) -> float:
        """The share of the page that pictures take, in one piece or in many."""
        return float(self._under_pictures.mean())

    @cached_property
    def has_detail(self) -> bool:
        """Whether the middle of the page has more than plain colours and gradients, its text aside."""
        height = len(self._ground)
        middle = self._ground[height // 5 : height - height // 5]
        return bool((cv2.absdiff(cv2.blur(middle, (2, 2)), cv2.blur(middle, (9, 9))) > 6).mean() > 0.002)

    def are_on_pictures(self, boxes: np.ndarray) -> np.ndarray:
        x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2 / self.box[2:] * _GRID).clip(0, _GRID - 1).astype(int).T
        return self._under_pictures[y, x]

    def words(self, glyphs: Iterable[Glyph]) -> PageWords:
        return spelled(glyphs, self.table.box, self.number, self.box.width, self.box.height)

    def placed(self, box: Box) -> Box:
        """Returns a box in points as a share of the page."""
        width, height = self.box[2:]
        return Box(box.left / width, box.top / height, box.right / width, box.bottom / height).clamped()

    def in_points(self, place: Box) -> Box:
        width, height = self.box[2:]
        return Box(place.left * width, place.top * height, place.right * width, place.bottom * height)

    @cached_property
    def _under_pictures(self) -> np.ndarray:
        grid = np.zeros((_GRID, _GRID), bool)
        for picture in self.contents.pictures:
            left, top, right, bottom = (round(edge * _GRID) for edge in self.placed(Box(*picture)))
            grid[top:bottom, left:right] = True
        return grid

    @cached_property
    def _view(self) -> PageRegion:
        sizes = self.table.size[~self.table.blank]
        scale = math.sqrt(GLANCE_PIXELS / max(self.box.area, 1))
        least = GLANCE_EM / np.median(sizes) if len(sizes) else min(1, 2 * scale)
        scale = max(min(scale, 1.5), least)
        return PageRegion.of(self._drawing.this, self.box, float(scale), MOST_PIXELS)

    @cached_property
    def _ground(self) -> np.ndarray:
        """The page's picture without its text."""
        return self._view.without_text()

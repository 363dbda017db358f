"""Lines of writing in the picture of a page without its text: outlines, and text in pictures."""

from typing import NamedTuple

import cv2
import numpy as np

from projects.pages.layer.lettering import LEAST_CONTRAST, lettered_lines
from projects.pages.layer.painting import PageRegion
from schema.geometry import Box, gathered

TILE = 12
BUSY = 10
"""Pixels of a tile at which edges bend or end. A rule's corner has four or so."""
CLOSER = 2.4
MOST_PIXELS = 3_000_000
# Shares of the page.
LOGO_WIDTH = 0.4
LOGO_AREA = 0.05
LOGO_HEAD, LOGO_FOOT = 0.2, 0.85


class InkLine(NamedTuple):
    box: Box
    """In points."""
    letters: int

    @property
    def height(self) -> float:
        return min(self.box.width, self.box.height)


def ink_lines(page: PageRegion, ground: np.ndarray, turn: int) -> list[InkLine]:
    """Finds the lines of writing in `ground`, the page without its text, which `turn` makes upright."""
    lines = []
    for part in _busy_parts(ground):
        view = PageRegion.of(page.drawing, Box(*page.in_points(part).tolist()), CLOSER * page.scale, MOST_PIXELS)
        for box, letters in lettered_lines(view.without_text(), turn):
            lines.append(InkLine(Box(*view.in_points(box).tolist()), letters))
    return lines


def _busy_parts(ground: np.ndarray) -> list[np.ndarray]:
    """Returns the parts of the page, in pixels, that have more than level and upright edges and are no logo."""
    if min(ground.shape) <= TILE:
        return []
    steps = cv2.subtract(ground[:, 1:], ground[:, :-1], dtype=cv2.CV_16S)
    bends = (cv2.absdiff(steps[1:], steps[:-1]) >= LEAST_CONTRAST // 2).view(np.uint8)
    sums = cv2.integral(bends)[::TILE, ::TILE]
    counts = sums[1:, 1:] - sums[:-1, 1:] - sums[1:, :-1] + sums[:-1, :-1]
    busy = counts >= BUSY
    if not busy.any():
        return []
    near = cv2.dilate(np.pad(busy, 1).view(np.uint8), np.ones((3, 3), np.uint8))
    _, patches, extents, _ = cv2.connectedComponentsWithStats(near)
    weights = np.bincount(patches[1:-1, 1:-1][busy], counts[busy], len(extents))
    parts = []
    for left, top, width, height, _ in extents[weights >= 5 * BUSY].tolist():
        tiles = np.array([left - 1, top - 1, left + width - 1, top + height - 1])
        part = (tiles * TILE).clip(0, ground.shape[::-1] * 2)
        if not _is_logo(ground, part):
            parts.append(Box(*part.tolist()))
    return [np.array(part) for part in gathered(parts)]


def _is_logo(ground: np.ndarray, part: np.ndarray) -> bool:
    """Whether a part is small, at the head or the foot of the page, and in heavier strokes than print."""
    place = Box(*part / (ground.shape[::-1] * 2))
    if place.width > LOGO_WIDTH or place.area > LOGO_AREA or (place.centre[1] > LOGO_HEAD and place.top < LOGO_FOOT):
        return False
    dark = (ground[part[1] : part[3], part[0] : part[2]] < 200).view(np.uint8)
    return bool(cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)).sum() > 0.55 * dark.sum())

"""A page as ink and paper: its ruled lines, and its small squares and circles."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

import cv2
import numpy as np

from projects.pages.render import clip_image
from projects.pages.source import Source
from projects.structure.ruled_lines import Blot, blots, dark_lines, strokes
from projects.system.worker_loan import clear_after_loan
from schema.geometry import Box

LONG_SIDE = 2200
"""Every page is brought to this many pixels, 200 DPI for a letter page. The lengths below are in those pixels."""
SMALLEST_MARK, LARGEST_MARK = 13, 75
SHORTEST_RULE = 50
THICKEST_RULE = 14
TICK_SHARE = 0.035
"""Of the middle of a checkbox. A speck of dust covers less, and the thinnest tick more."""

Pixels = tuple[int, int, int, int]
"""Left, top, right and bottom, the last two just outside."""


class Ink:
    def __init__(self, grey: Any) -> None:
        self.height, self.width = grey.shape
        # Against the paper nearby, so that shadows and shaded cells are not ink.
        small = grey
        if min(grey.shape) > 8:
            small = cv2.resize(grey, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
        paper = cv2.resize(cv2.dilate(small, np.ones((9, 9), np.uint8)), (self.width, self.height))
        self.mask: Any = (grey < 0.72 * paper.astype(np.float32)).astype(np.uint8)

    def box(self, pixels: Pixels) -> Box:
        left, top, right, bottom = pixels
        return Box(left / self.width, top / self.height, right / self.width, bottom / self.height).clamped()

    def pixels(self, box: Box) -> Pixels:
        left, top, right, bottom = box.clamped()
        return (
            round(left * self.width),
            round(top * self.height),
            round(right * self.width),
            round(bottom * self.height),
        )

    def is_ticked(self, box: Box) -> bool:
        """Whether there is ink in the middle, which the outline of neither a square nor a circle reaches."""
        left, top, right, bottom = self.pixels(box)
        inset = round(0.26 * min(right - left, bottom - top))
        middle = self.mask[top + inset : bottom - inset, left + inset : right - inset]
        return bool(middle.size and middle.sum() >= TICK_SHARE * min(middle.size, 1.5 * min(middle.shape) ** 2))

    def inked(self, box: Box) -> Box | None:
        """Returns the box round the ink in a region, ruled lines and specks aside."""
        left, top, right, bottom = self.pixels(box)
        part = (self.mask & (1 - self._near_rules))[top:bottom, left:right]
        if not part.size:
            return None
        edges = [blot.edges for blot in blots(part) if blot.area >= 20]
        boxes = [self.box((left + x1, top + y1, left + x2, top + y2)) for x1, y1, x2, y2 in edges]
        return Box.union(boxes) if boxes else None

    @cached_property
    def _near_rules(self) -> Any:
        rules = strokes(self.mask, SHORTEST_RULE, 1) | strokes(self.mask, 1, SHORTEST_RULE)
        return cv2.dilate(rules, np.ones((5, 5), np.uint8))

    @cached_property
    def rules(self) -> list[Box]:
        """The ruled lines, across and down. A dark band gives its two edges."""
        return [self.box(line.edges) for line in dark_lines(self.mask, SHORTEST_RULE, THICKEST_RULE)]

    @cached_property
    def outlines(self) -> list[Box]:
        """Small rectangles and circles that stand alone. Some may be letters."""
        hollow = [*self._rectangles(), *self._circles()]
        return [self.box(pixels) for pixels in (*hollow, *self._filled_in(hollow))]

    def _filled_in(self, hollow: list[Pixels]) -> list[Pixels]:
        """Returns the solid shapes that have a hollow one of their size in their row or column. Others are bullets."""
        if not hollow:
            return []
        solid = filter(_is_solid, blots(self.mask))
        return [blot.edges for blot in solid if any(_is_like(blot, other) for other in hollow)]

    def _rectangles(self) -> Iterator[Pixels]:
        # Straight strokes only, so that a tick neither splits the inside nor widens the outside.
        mended = cv2.morphologyEx(self.mask, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        for length in (SMALLEST_MARK, 2 * SMALLEST_MARK):  # the longer parts a large box from letters that touch it
            straight = strokes(mended, length, 1) | strokes(mended, 1, length)
            joined = cv2.morphologyEx(straight, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
            for x, y, w, h, _ in blots(joined):
                fits = length <= min(w, h) <= LARGEST_MARK and max(w, h) <= 5 * min(w, h)
                if fits and (frame := _frame(mended[y : y + h, x : x + w])):
                    yield x + frame[0], y + frame[1], x + frame[2], y + frame[3]

    def _circles(self) -> Iterator[Pixels]:
        for contour in cv2.findContours(self.mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            x, y, w, h = cv2.boundingRect(contour)
            if not (SMALLEST_MARK + 3 <= min(w, h) <= LARGEST_MARK and abs(w - h) <= 0.08 * w + 1):
                continue
            radii = np.hypot(*(contour[:, 0] - (x + (w - 1) / 2, y + (h - 1) / 2)).T)
            is_outside = cv2.contourArea(contour, True) < 0
            if is_outside and radii.std() < 0.04 * radii.mean() and self._is_ring((x, y, x + w, y + h)):
                yield x, y, x + w, y + h

    def _is_ring(self, pixels: Pixels) -> bool:
        """Whether a round shape is neither a bullet nor the O of a word."""
        left, top, right, bottom = pixels
        gap = max(3, (right - left) // 6)
        before = self.mask[top:bottom, max(0, left - gap) : left]
        after = self.mask[top:bottom, right : right + gap]
        return not (before.any() or after.any()) and self.mask[top:bottom, left:right].mean() < 0.65


def _is_solid(blot: Blot) -> bool:
    return blot.area > 0.75 * blot.width * blot.height and min(blot.width, blot.height) >= SMALLEST_MARK


def _is_like(blot: Blot, other: Pixels) -> bool:
    """Whether both have one size, and stand in one row or column."""
    left, top, right, bottom = other
    is_as_wide = abs(right - left - blot.width) < 0.15 * blot.width
    is_as_tall = abs(bottom - top - blot.height) < 0.15 * blot.height
    return is_as_wide and is_as_tall and min(abs(left - blot.left), abs(top - blot.top)) < blot.height / 3


def _frame(patch: Any) -> Pixels | None:
    """Finds the four thin sides that run along a patch's edges, if it has them."""
    thick = cv2.dilate(patch, np.ones((3, 3), np.uint8))
    rows = np.flatnonzero(thick.mean(axis=1) > 0.7)
    columns = np.flatnonzero(thick.mean(axis=0) > 0.7)
    if not (rows.size and columns.size):
        return None
    left, top, right, bottom = int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1
    width, height = right - left, bottom - top
    if min(width, height) < SMALLEST_MARK or width * height < 0.55 * patch.size:
        return None
    if height < 2.5 * SMALLEST_MARK and width < 0.82 * height:  # a narrow letter, such as D
        return None
    inside = patch[top:bottom, left:right]
    depth = max(3, min(width, height) // 7)
    return (left, top, right, bottom) if _is_closed(inside, depth) and _is_hollow(inside, depth) else None


def _is_closed(frame: Any, depth: int) -> bool:
    """Whether ink runs along all four sides, within `depth` of each."""
    sides = (frame[:depth].any(0), frame[-depth:].any(0), frame[:, :depth].any(1), frame[:, -depth:].any(1))
    ends = (slice(3), slice(-3, None))
    has_corners = all(frame[ys, xs].any() for ys in ends for xs in ends)
    needed = 0.9 if has_corners or frame.shape[1] > 2.5 * SMALLEST_MARK else 0.97
    return bool(min(side.mean() for side in sides) >= needed)


def _is_hollow(frame: Any, depth: int) -> bool:
    """Whether its middle is mostly paper, with no bar through it as a B has."""
    middle = frame[depth + 1 : -depth - 1, depth + 1 : -depth - 1]
    return bool(middle.size and middle.mean() < 0.6 and max(middle.mean(0).max(), middle.mean(1).max()) < 0.95)


@lru_cache(maxsize=2)
def page_ink(source: Source, page: int) -> Ink:
    """Returns a page's ink, whose boxes are in the coordinates of places."""
    shape = source.page(page)
    scale = LONG_SIDE / max(shape.width, shape.height)
    size = max(1, round(shape.width * scale)), max(1, round(shape.height * scale))
    return Ink(np.asarray(clip_image(source, page, size).convert("L")))


clear_after_loan(page_ink.cache_clear)

"""A page as ink and paper: its ruling lines, and its small squares and circles. For workers only."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

import cv2
import numpy as np

from projects.pages.render import clip_image
from projects.pages.source import Source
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
        small = (
            cv2.resize(grey, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA) if min(grey.shape) > 8 else grey
        )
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
        """Round the ink in a box, ruling lines and specks aside."""
        left, top, right, bottom = self.pixels(box)
        part = (self.mask & (1 - self._near_rules))[top:bottom, left:right]
        if not part.size:
            return None
        blots = [each for each in cv2.connectedComponentsWithStats(part)[2][1:].tolist() if each[4] >= 20]
        boxes = [self.box((left + x, top + y, left + x + w, top + y + h)) for x, y, w, h, _ in blots]
        return Box.union(boxes) if boxes else None

    @cached_property
    def _rules(self) -> tuple[Any, Any]:
        return _strokes(self.mask, SHORTEST_RULE, 1), _strokes(self.mask, 1, SHORTEST_RULE)

    @cached_property
    def _near_rules(self) -> Any:
        return cv2.dilate(self._rules[0] | self._rules[1], np.ones((5, 5), np.uint8))

    @cached_property
    def rules(self) -> list[Box]:
        """Lines across and down. Of a dark band, its two edges."""
        found = []
        for axis, lines in enumerate(self._rules):
            solid = _strokes(lines, *((1, THICKEST_RULE), (THICKEST_RULE, 1))[axis])
            core = cv2.erode(solid, np.ones(((5, 1), (1, 5))[axis], np.uint8))
            for x, y, w, h, _ in cv2.connectedComponentsWithStats(cv2.subtract(lines, core))[2][1:].tolist():
                if (w, h)[axis] >= max(SHORTEST_RULE, 4 * (h, w)[axis]):
                    found.append(self.box((x, y, x + w, y + h)))
        return found

    @cached_property
    def outlines(self) -> list[Box]:
        """Small rectangles and circles that stand alone. Some may be letters."""
        hollow = [*self._rectangles(), *self._circles()]
        return [self.box(pixels) for pixels in (*hollow, *self._filled_in(hollow))]

    def _filled_in(self, hollow: list[Pixels]) -> Iterator[Pixels]:
        """A solid shape is a bullet, unless hollow ones of its size stand in its row or column."""
        for x, y, w, h, area in cv2.connectedComponentsWithStats(self.mask)[2][1:].tolist() if hollow else ():
            if area > 0.75 * w * h and min(w, h) >= SMALLEST_MARK:
                for left, top, right, bottom in hollow:
                    is_alike = abs(right - left - w) < 0.15 * w and abs(bottom - top - h) < 0.15 * h
                    if is_alike and min(abs(left - x), abs(top - y)) < h / 3:
                        yield x, y, x + w, y + h
                        break

    def _rectangles(self) -> Iterator[Pixels]:
        # Straight strokes only, so that a tick neither splits the inside nor widens the outside.
        mended = cv2.morphologyEx(self.mask, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        for length in (SMALLEST_MARK, 2 * SMALLEST_MARK):  # the longer parts a large box from letters that touch it
            straight = _strokes(mended, length, 1) | _strokes(mended, 1, length)
            joined = cv2.morphologyEx(straight, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
            for x, y, w, h, _ in cv2.connectedComponentsWithStats(joined)[2][1:].tolist():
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
        """Neither a bullet nor the O of a word."""
        left, top, right, bottom = pixels
        gap = max(3, (right - left) // 6)
        beside = (
            self.mask[top:bottom, max(0, left - gap) : left].any() or self.mask[top:bottom, right : right + gap].any()
        )
        return not beside and self.mask[top:bottom, left:right].mean() < 0.65


def _strokes(mask: Any, width: int, height: int) -> Any:
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((height | 1, width | 1), np.uint8))


def _frame(patch: Any) -> Pixels | None:
    """The four thin sides that run along a patch's edges, if it has them."""
    thick = cv2.dilate(patch, np.ones((3, 3), np.uint8))
    rows, columns = np.flatnonzero(thick.mean(axis=1) > 0.7), np.flatnonzero(thick.mean(axis=0) > 0.7)
    if not (rows.size and columns.size):
        return None
    left, top, right, bottom = int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1
    if min(right - left, bottom - top) < SMALLEST_MARK or (right - left) * (bottom - top) < 0.55 * patch.size:
        return None
    inside, depth = patch[top:bottom, left:right], max(3, min(right - left, bottom - top) // 7)
    sides = (inside[:depth].any(0), inside[-depth:].any(0), inside[:, :depth].any(1), inside[:, -depth:].any(1))
    corners = all(inside[ys, xs].any() for ys in (slice(3), slice(-3, None)) for xs in (slice(3), slice(-3, None)))
    # A letter such as B has a bar through its middle, and a narrow one such as D is no box.
    middle = inside[depth + 1 : -depth - 1, depth + 1 : -depth - 1]
    hollow = middle.size and middle.mean() < 0.6 and max(middle.mean(0).max(), middle.mean(1).max()) < 0.95
    is_letter_shaped = bottom - top < 2.5 * SMALLEST_MARK and right - left < 0.82 * (bottom - top)
    closed = min(side.mean() for side in sides) >= (0.9 if corners or right - left > 2.5 * SMALLEST_MARK else 0.97)
    return (left, top, right, bottom) if closed and hollow and not is_letter_shaped else None


@lru_cache(maxsize=2)
def page_ink(source: Source, page: int) -> Ink:
    """In the coordinates of places."""
    shape = source.page(page)
    scale = LONG_SIDE / max(shape.width, shape.height)
    size = max(1, round(shape.width * scale)), max(1, round(shape.height * scale))
    return Ink(np.asarray(clip_image(source, page, size).convert("L")))


clear_after_loan(page_ink.cache_clear)

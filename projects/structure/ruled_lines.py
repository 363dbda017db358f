"""Ruled lines, found in a picture, so that a PDF and a scan are treated alike.

One detector finds long straight runs among marked pixels. Forms mark the dark pixels of a whole page, and tables the
edges in a region, which also show faint rules and shading.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from schema.geometry import Box

FAINTEST_EDGE = 10
"""The least step in brightness, out of 255, that counts as an edge."""
# In text heights.
SHORTEST_ACROSS = 2.5
SHORTEST_DOWN = 1.4
SAME_RULE = 0.5
"""Both edges of a line, and both lines of a double one, lie this close."""

cv2.setNumThreads(1)  # there is a worker for each core


class RuledLine(NamedTuple):
    """A ruled line or the edge of a shaded area, in text heights."""

    at: float
    start: float
    end: float


class Blot(NamedTuple):
    """The extent of marked pixels that touch, and their number."""

    left: int
    top: int
    width: int
    height: int
    area: int

    @property
    def edges(self) -> tuple[int, int, int, int]:
        return self.left, self.top, self.left + self.width, self.top + self.height

    @property
    def transposed(self) -> "Blot":
        return Blot(self.top, self.left, self.height, self.width, self.area)


def blots(marked: np.ndarray) -> list[Blot]:
    return list(map(Blot._make, cv2.connectedComponentsWithStats(marked)[2][1:].tolist()))


def strokes(marked: np.ndarray, width: int, height: int, *, past_border: bool = True) -> np.ndarray:
    """Keeps the marked pixels that lie in a marked rectangle of this size, which may reach past the border."""
    shape = np.ones((height | 1, width | 1), np.uint8)
    if past_border:
        return cv2.morphologyEx(marked, cv2.MORPH_OPEN, shape)
    return cv2.morphologyEx(marked, cv2.MORPH_OPEN, shape, borderValue=0)


def runs_across(marked: np.ndarray, shortest: int, *, past_border: bool, band: int | None = None) -> list[Blot]:
    """Finds the straight runs of marked pixels. Of one that is at least `band` thick, it gives the two edges."""
    runs = strokes(marked, shortest, 1, past_border=past_border)
    if band:
        core = cv2.erode(strokes(runs, 1, band), np.ones((5, 1), np.uint8))
        runs = cv2.subtract(runs, core)
    return blots(runs)


def dark_lines(ink: np.ndarray, shortest: int, thickest: int) -> list[Blot]:
    """Finds the lines of ink that run across, then those that run down. Lengths are in pixels."""

    def across(marked: np.ndarray) -> list[Blot]:
        runs = runs_across(marked, shortest, past_border=True, band=thickest)
        return [run for run in runs if run.width >= max(shortest, 4 * run.height)]

    return across(ink) + [line.transposed for line in across(cv2.transpose(ink))]


def edge_lines(grey: np.ndarray, scale: float, words: Sequence[Box]) -> tuple[list[RuledLine], list[RuledLine]]:
    """Finds the long edges outside words: those that run across, and those that run down.

    `scale` is the pixels in a text height, which is the unit of the words' boxes.
    """
    grey = _without_seams(grey)
    underlined = _covered(grey.shape, [box.padded(0.3, 0.1) for box in words], scale)
    lettered = _covered(grey.shape, [box.padded(0.05, 0.05) for box in words], scale)
    return (
        _edges_across(grey, underlined, scale, SHORTEST_ACROSS),
        _edges_across(cv2.transpose(grey), lettered.T, scale, SHORTEST_DOWN),
    )


def _covered(shape: tuple[int, ...], boxes: list[Box], scale: float) -> np.ndarray:
    covered = np.zeros(shape, np.uint8)
    for box in boxes:
        left, top, right, bottom = (max(0, round(edge * scale)) for edge in box)
        covered[top:bottom, left:right] = 1
    return covered


def _without_seams(grey: np.ndarray) -> np.ndarray:
    """Fills the seams between shaded areas, where up to a quarter of the paper shows, unlike in a white rule."""
    shade = cv2.morphologyEx(grey, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    return np.where(grey - shade < 0.3 * (255 - shade), shade, grey)


def _edges_across(grey: np.ndarray, lettered: np.ndarray, scale: float, shortest: float) -> list[RuledLine]:
    steps = cv2.Sobel(grey, cv2.CV_16S, 0, 1, ksize=1)
    pieces = []
    for edges in (steps > FAINTEST_EDGE, steps < -FAINTEST_EDGE):
        runs = runs_across(edges.view(np.uint8), round(shortest * scale), past_border=False)
        for left, top, width, height, _ in runs:
            if height < 1.2 * scale and lettered[top + height // 2, left : left + width].mean() < 0.6:
                pieces.append(RuledLine((top + height / 2) / scale, left / scale, (left + width) / scale))
    return [rule for group in _by_rule(pieces) for rule in _joined(group)]


def _by_rule(pieces: list[RuledLine]) -> list[list[RuledLine]]:
    groups: list[list[RuledLine]] = []
    for piece in sorted(pieces):
        if groups and piece.at - groups[-1][0].at < SAME_RULE:
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups


def _joined(pieces: list[RuledLine]) -> list[RuledLine]:
    """Gives the pieces of one rule one position, and closes the breaks where other rules cross it."""
    at = float(np.average([piece.at for piece in pieces], weights=[piece.end - piece.start for piece in pieces]))
    rules: list[RuledLine] = []
    for piece in sorted(pieces, key=lambda piece: piece.start):
        if rules and piece.start - rules[-1].end < 0.3:
            rules[-1] = rules[-1]._replace(end=max(piece.end, rules[-1].end))
        else:
            rules.append(piece._replace(at=at))
    return rules

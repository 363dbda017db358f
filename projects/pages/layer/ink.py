"""Lines of writing in the picture of a page without its text: outlines, and text in pictures."""

from typing import NamedTuple

import cv2
import numpy as np

from projects.pages.layer.painting import View
from schema.geometry import Box, gathered

TILE = 12
BUSY = 10
"""Pixels of a tile at which edges bend or end. A rule's corner has four or so."""
CLOSER = 2.4
MOST_PIXELS = 3_000_000
LEAST_CONTRAST = 24
LOWEST, TALLEST = 6, 110
"""A letter's height, in pixels of the closer look."""
LEAST_LETTERS = 3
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


def ink_lines(page: View, ground: np.ndarray, turn: int) -> list[InkLine]:
    """`ground` is the page without its text, which `turn` makes upright."""
    lines = []
    for part in _busy_parts(ground):
        view = View.of(page.drawing, Box(*page.in_points(part).tolist()), CLOSER * page.scale, MOST_PIXELS)
        for box, letters in _lines_any_way(view.without_text(), turn):
            lines.append(InkLine(Box(*view.in_points(box).tolist()), letters))
    return lines


def _busy_parts(ground: np.ndarray) -> list[np.ndarray]:
    """The parts of the page, in pixels, that have more than level and upright edges and are no logo."""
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
        part = (np.array([left - 1, top - 1, left + width - 1, top + height - 1]) * TILE).clip(
            0, ground.shape[::-1] * 2
        )
        if not _is_logo(ground, part):
            parts.append(Box(*part.tolist()))
    return [np.array(part) for part in gathered(parts)]


def _is_logo(ground: np.ndarray, part: np.ndarray) -> bool:
    """Small, at the head or the foot of the page, and in heavier strokes than print."""
    place = Box(*part / (ground.shape[::-1] * 2))
    if place.width > LOGO_WIDTH or place.area > LOGO_AREA or (place.centre[1] > LOGO_HEAD and place.top < LOGO_FOOT):
        return False
    dark = (ground[part[1] : part[3], part[0] : part[2]] < 200).view(np.uint8)
    return bool(cv2.morphologyEx(dark, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)).sum() > 0.55 * dark.sum())


def _lines_any_way(grey: np.ndarray, turn: int) -> list[tuple[np.ndarray, int]]:
    """Dark on light or light on dark, level or sideways: where two readings overlap, the one with more letters."""
    found = []
    has_dark_ground = cv2.dilate(grey, np.ones((5, 5), np.uint8)).min() < 200
    for picture in (grey, 255 - grey) if has_dark_ground else (grey,):
        marks, ink = _marks(picture)
        for sideways in (False, True):
            swap = [1, 0, 3, 2] if sideways else [0, 1, 2, 3]
            least = LEAST_LETTERS * (1 if sideways == bool(turn % 180) else 2)
            lines = _lines(marks[:, [*swap, 4]], picture.T if sideways else picture, ink.T if sideways else ink, least)
            found += [(box[swap], letters) for box, letters in lines]
    taken = np.zeros(grey.shape, bool)
    kept = []
    for box, letters in sorted(found, key=lambda line: -line[1]):
        spot = taken[box[1] : box[3], box[0] : box[2]]
        if spot.mean() < 0.2:
            spot[:] = True
            kept.append((box, letters))
    return kept


def _marks(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The box and area of each dark blot that is no rule, and their pixels."""
    square = np.ones((17, 17), np.uint8)
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, square)
    depth = cv2.subtract(paper, grey)
    deepest = cv2.dilate(depth, square)
    ink = ((depth >= LEAST_CONTRAST) & (depth > deepest // 5 * 2)).view(np.uint8)
    for rule in ((1, TALLEST + 1), (TALLEST + 1, 1)):
        # Box filters cost the same however long they are.
        middles = cv2.boxFilter(ink, -1, rule, normalize=False, borderType=cv2.BORDER_CONSTANT) > TALLEST
        if middles.any():
            ink[
                cv2.boxFilter(middles.view(np.uint8), -1, rule, normalize=False, borderType=cv2.BORDER_CONSTANT) > 0
            ] = 0
    marks = cv2.connectedComponentsWithStats(ink, connectivity=8)[2][1:].astype(int)
    marks[:, 2:4] += marks[:, :2]
    return marks, ink


def _lines(marks: np.ndarray, grey: np.ndarray, ink: np.ndarray, least: int) -> list[tuple[np.ndarray, int]]:
    width, height = marks[:, 2] - marks[:, 0], marks[:, 3] - marks[:, 1]
    marks = marks[
        (height >= LOWEST) & (height <= TALLEST) & (width < 10 * height) & (marks[:, 4] > 0.1 * width * height)
    ]
    lines = []
    for row in _rows(marks):
        box = np.array([*row[:, :2].min(axis=0), *row[:, 2:4].max(axis=0)])
        spot = np.s_[box[1] : box[3], box[0] : box[2]]
        # Letters may touch, and those of Arabic always do.
        letters = int(np.maximum((row[:, 2] - row[:, 0]) / (0.8 * (row[:, 3] - row[:, 1])), 1).sum())
        if letters >= least and _are_letters(row, ink[spot]) and _is_on_plain_ground(grey[spot], ink[spot]):
            lines.append((box, letters))
    return lines


def _rows(marks: np.ndarray) -> list[np.ndarray]:
    """Marks of like height that follow one another."""
    rows: list[list[list[int]]] = []
    open_rows: dict[int, list[list[list[int]]]] = {}
    for mark in marks[marks[:, 0].argsort()].tolist():
        left, top, _, bottom, _ = mark
        band = (top + bottom) // 64
        for row in (row for near in (band, band - 1, band + 1) for row in open_rows.get(near, [])[:-12:-1]):
            _, last_top, last_right, last_bottom, _ = row[-1]
            low, high = sorted((bottom - top, last_bottom - last_top))
            shared = min(bottom, last_bottom) - max(top, last_top)
            if left - last_right < 1.1 * high and high < 2 * low and shared > 0.65 * low:
                row.append(mark)
                open_rows[(last_top + last_bottom) // 64].remove(row)
                break
        else:
            rows.append(row := [mark])
        open_rows.setdefault(band, []).append(row)
    return [np.array(row) for row in rows if len(row) > 1]


def _are_letters(row: np.ndarray, ink: np.ndarray) -> bool:
    """Unlike bars, which are solid, or a pattern, whose marks are all the same."""
    width, height, area = row[:, 2] - row[:, 0], row[:, 3] - row[:, 1], row[:, 4]
    if (
        (area > 0.8 * width * height).mean() > 0.6
        or np.median(width / height) < 0.3
        or np.ptp(area) < 0.12 * area.max()
    ):
        return False
    middle = ink[len(ink) // 4 : len(ink) - len(ink) // 4]
    strokes = (middle[:, 1:] > middle[:, :-1]).sum(axis=1).max() + 1
    return bool(strokes >= 1.2 * len(row) and np.median(height) > 0.4 * len(ink) and 0.08 < ink.mean() < 0.7)


def _is_on_plain_ground(grey: np.ndarray, ink: np.ndarray) -> bool:
    """Unlike the blots of a photo."""
    paper = grey[cv2.dilate(np.ascontiguousarray(ink), np.ones((3, 3), np.uint8)) == 0]
    if not paper.size:
        return False
    dim, usual, bright = np.quantile(paper, (0.2, 0.5, 0.9))
    return bool(bright - dim < 0.3 * (usual - np.quantile(grey[ink > 0], 0.2)))

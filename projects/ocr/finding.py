"""Finding the lines of text in a picture."""

from collections.abc import Iterator

import cv2
import numpy as np

from projects.ocr.detector import detector
from projects.ocr.lone_digits import with_lone_digits
from schema.geometry import Box

FIRST_LONG_SIDE = 960
FIRST_SHORT_SIDE = 320
LARGEST_AREA = 2048 * 2048
SMALLEST_LINE = 13
"""Lines that are lower than this, in the detector's pixels, merge or go unseen."""
COMFORTABLE_LINE = 19
TILE_ASPECT = 4
SPARSE_SHARE = 1 / 8
"""A page whose patches of ink, with their margins, cover less than this is nearly empty."""
MOST_PATCHES = 40
PATCH_CELL = 32

cv2.setNumThreads(1)


def page_lines(pixels: np.ndarray) -> list[np.ndarray]:
    """Returns the corners of every line of an upright page, in reading order."""
    lines = inked_lines(pixels)
    return in_reading_order(with_lone_digits(pixels, lines + overlooked_lines(pixels, lines)))


def inked_lines(pixels: np.ndarray) -> list[np.ndarray]:
    """Finds the lines in the part of a page that has ink."""
    return _lines_within(pixels, *inked_part(pixels))


def _lines_within(pixels: np.ndarray, left: int, top: int, right: int, bottom: int) -> list[np.ndarray]:
    corner = np.array([left, top], np.float32)
    return [line + corner for line in find_lines(pixels[top:bottom, left:right])]


def is_blank(pixels: np.ndarray) -> bool:
    return int(pixels.max()) - int(pixels.min()) < 12


def inked_part(pixels: np.ndarray) -> tuple[int, int, int, int]:
    """Returns the page without wide empty margins, among which the detector overlooks a few words or a receipt."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    left, top, width, height = cv2.boundingRect((grey < int(grey.max()) - 20).view(np.uint8))
    if not width or width * height > grey.size / 2:
        return 0, 0, grey.shape[1], grey.shape[0]
    margin = max(128, min(width, height) // 8)
    return max(0, left - margin), max(0, top - margin), left + width + margin, top + height + margin


def overlooked_lines(pixels: np.ndarray, found: list[np.ndarray]) -> list[np.ndarray]:
    """Searches each patch of ink in which no line was found by itself, if the page is large and nearly empty."""
    height, width = pixels.shape[:2]
    if height * width <= LARGEST_AREA or len(found) > MOST_PATCHES:
        return []
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    dark = cv2.compare(grey, np.array([float(np.median(grey[::PATCH_CELL, ::PATCH_CELL])) - 60]), cv2.CMP_LT)
    cells = cv2.resize(dark, None, fx=1 / PATCH_CELL, fy=1 / PATCH_CELL, interpolation=cv2.INTER_AREA)
    inked = cv2.dilate((cells > 8).view(np.uint8), np.ones((5, 5), np.uint8))  # dust is fainter
    patches = cv2.connectedComponentsWithStats(inked)[2][1:, :4] * PATCH_CELL
    if len(patches) > MOST_PATCHES or (patches[:, 2] * patches[:, 3]).sum() > SPARSE_SHARE * height * width:
        return []
    lines = []
    for left, top, across, down in patches:
        if not any(Box(left, top, left + across, top + down).contains(*line.mean(axis=0)) for line in found):
            lines += _lines_within(pixels, left, top, left + across, top + down)
    return lines


def find_lines(pixels: np.ndarray) -> Iterator[np.ndarray]:
    """Yields the corners of each line.

    A very long page is searched in overlapping tiles, and a line belongs to the tile that holds its middle.
    """
    height, width = pixels.shape[:2]
    long, short = max(height, width), min(height, width)
    if long <= max(TILE_ASPECT * short, 3 * FIRST_LONG_SIDE):
        yield from detect(pixels)
        return
    axis = int(height > width)
    step, overlap = max(2 * short, FIRST_LONG_SIDE), max(short // 4, 64)
    for start in range(0, long, step):
        first, last = max(0, start - overlap), start + step + overlap
        for corners in detect(pixels[first:last] if axis else pixels[:, first:last]):
            corners[:, axis] += first
            # Two tiles see a line's middle a little differently, so both claim the seam and `in_reading_order` picks.
            if start - overlap / 4 <= corners[:, axis].mean() < start + step + overlap / 4:
                yield corners


def detect(pixels: np.ndarray) -> list[np.ndarray]:
    """Finds lines in a small copy first, and again in a larger one if the print turns out to be fine."""
    if is_blank(pixels):
        return []
    height, width = pixels.shape[:2]
    scale = min(1.0, max(FIRST_LONG_SIDE / max(height, width), FIRST_SHORT_SIDE / min(height, width)))
    lines = _detect_at(pixels, scale)
    fine_print = float(np.percentile([_thickness(line) for line in lines], 25)) * scale if lines else 0
    if fine_print >= SMALLEST_LINE:
        return lines
    wanted = scale * COMFORTABLE_LINE / fine_print if lines else min(1.0, 2 * scale)
    larger = min(wanted, 2.0, (LARGEST_AREA / (height * width)) ** 0.5)
    return _detect_at(pixels, larger) if larger > 1.1 * scale else lines


def _detect_at(pixels: np.ndarray, scale: float) -> list[np.ndarray]:
    height, width = pixels.shape[:2]
    size = [max(32, round(side * scale / 32) * 32) for side in (width, height)]
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:  # exact halving is many times quicker
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    found = detector()(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC))
    return [(corners * (width / size[0], height / size[1])).astype(np.float32) for corners in found]


def _thickness(corners: np.ndarray) -> float:
    return float(min(np.linalg.norm(corners[1] - corners[0]), np.linalg.norm(corners[3] - corners[0])))


def in_reading_order(lines: list[np.ndarray]) -> list[np.ndarray]:
    """Sorts lines row by row and left to right, and keeps one that was found twice once."""
    rows: list[list[tuple[Box, np.ndarray]]] = []
    for corners in sorted(lines, key=lambda line: line[:, 1].mean()):
        box = Box.around(corners.tolist())
        if any(box.iou(other) > 0.7 for row in rows[-2:] for other, _ in row):
            continue
        if not rows or box.centre[1] - rows[-1][0][0].centre[1] > _thickness(corners) / 2:
            rows.append([])
        rows[-1].append((box, corners))
    return [corners for row in rows for _, corners in sorted(row, key=lambda pair: pair[0].left)]

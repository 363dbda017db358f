"""The network that finds lines of text, in any script."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import cv2
import numpy as np
from cv2.typing import RotatedRect

from projects.ocr.networks.sessions import bundled_session, run

# The thresholds that the detector is published with.
TEXT_PIXEL = 0.3
TEXT_LINE = 0.5
GROWTH = 1.6
THINNEST_CORE = 3

SURE_CORE = 0.7
SURE_PIXEL = 0.8
BENT_LINE = 0.3

BAND_AREA = 1_000_000
"""The detector needs some 200 bytes a pixel, so it takes a large picture in bands."""
BAND_OVERLAP = 64


class Detector:
    def __init__(self) -> None:
        self.session = bundled_session("detector")

    def __call__(self, pixels: np.ndarray) -> list[np.ndarray]:
        """Returns the corners of each line, clockwise from the top left. Both sides must be multiples of 32."""
        likelihood = self._likelihood(pixels)
        lines = []
        for centre, (width, height), angle in _cores(likelihood):
            # The network marks only a line's core, shrunk by this rule.
            margins = GROWTH * width * height / (width + height)
            corners = cv2.boxPoints((centre, (width + margins, height + margins), angle))
            lines.append(_clockwise(corners).clip(0, pixels.shape[1::-1]))
        return lines

    def _likelihood(self, pixels: np.ndarray) -> np.ndarray:
        height, width = pixels.shape[:2]
        bands = math.ceil(height * width / BAND_AREA)
        step = math.ceil(height / (32 * bands)) * 32
        parts = []
        for top in range(0, height, step):
            first = max(0, top - BAND_OVERLAP)
            parts.append(run(self.session, pixels[first : top + step + BAND_OVERLAP])[0, top - first :][:step])
        return np.concatenate(parts)


@cache
def detector() -> Detector:
    return Detector()


def _cores(likelihood: np.ndarray) -> Iterator[RotatedRect]:
    for contour in _contours(likelihood > TEXT_PIXEL):
        core = cv2.minAreaRect(contour)
        if min(core[1]) < THINNEST_CORE:
            continue
        if _mean_within(likelihood, cv2.boxPoints(core)) >= TEXT_LINE:
            yield core
        elif _mean_within(likelihood, contour[:, 0]) >= SURE_CORE:
            yield from _untangled(likelihood, contour)


def _untangled(likelihood: np.ndarray, contour: np.ndarray) -> Iterator[RotatedRect]:
    """Yields the cores of a line that bends or touches the next, by its surest pixels, which stand apart."""
    left, top, width, height = cv2.boundingRect(contour)
    inside = np.zeros((height, width), np.uint8)
    cv2.fillPoly(inside, [contour], (1,), offset=(-left, -top))
    surest = inside * likelihood[top : top + height, left : left + width] > SURE_PIXEL
    for piece in _contours(surest):
        core = cv2.minAreaRect(piece + np.array([left, top], np.int32))
        is_long = max(core[1]) >= 4 * min(core[1]) >= 4 * THINNEST_CORE
        if is_long and _mean_within(likelihood, cv2.boxPoints(core)) >= BENT_LINE:
            yield core


def _contours(marked: np.ndarray) -> Sequence[np.ndarray]:
    joined = cv2.dilate(marked.view(np.uint8), np.ones((2, 2), np.uint8))
    return cv2.findContours(joined, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]


def _mean_within(values: np.ndarray, corners: np.ndarray) -> float:
    left, top = np.maximum(corners.min(axis=0), 0).astype(int)
    right, bottom = np.ceil(corners.max(axis=0)).astype(int) + 1
    part = values[top:bottom, left:right]
    inside = np.zeros(part.shape, np.uint8)
    cv2.fillPoly(inside, [(corners - (left, top)).astype(np.int32)], (1,))
    return cv2.mean(part, inside)[0]


def _clockwise(corners: np.ndarray) -> np.ndarray:
    by_x = corners[np.argsort(corners[:, 0])]
    left, right = by_x[:2], by_x[2:]
    top_left, bottom_left = left[np.argsort(left[:, 1])]
    top_right, bottom_right = right[np.argsort(right[:, 1])]
    return np.array([top_left, top_right, bottom_right, bottom_left])

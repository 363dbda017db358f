"""Turning a page upright and straightening it, by the lie of its lines of text.

A step is taken only on evidence that the page needs it, so an upright clean scan comes out untouched.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from projects.ocr import finding, reading
from projects.ocr.lines import LineReading, words_of
from projects.ocr.models.scripts import Writing
from projects.ocr.spotting import look_at
from projects.pages.paper import evenly_lit, paper_corners
from projects.pages.render import turned
from schema.words import PageWords

LEAST_SKEW = math.radians(1.5)
"""Rows are found well enough below this, and resampling would only blur the print."""
LONG_LINE = 2.5
"""In its own heights. A shorter line says little about which way it runs."""
SHARP_LINE = 36
MOST_ENLARGED = 8_000_000
"""In pixels, as is the line's height above."""
SAMPLE_LENGTH = 7
MOST_SAMPLES = 7
DECISIVE = 0.6
"""The lead in summed confidence at which no more lines are tried."""
_OPPOSITE_SIDES = (([0, 3], [1, 2]), ([0, 1], [3, 2]))


class Straightened(NamedTuple):
    image: Image.Image
    to_page: tuple[float, ...]
    """A perspective matrix, row by row, from 0..1 of `image` to 0..1 of the picture given."""
    turn: int
    lines: list[np.ndarray] | None
    """Kept if the picture needed nothing, to save finding them again."""

    def words(self, writing: Writing) -> PageWords:
        if self.lines is None:
            return reading.read_picture(self.image, writing)
        return reading.read_lines(reading.as_bgr(self.image), finding.in_reading_order(self.lines), writing)


def straighten(image: Image.Image, likely_turn: int = 0) -> Straightened:
    """Turns an RGB picture upright, levels it and evens its light.

    `likely_turn`, a person's, stands unless the text says otherwise.
    """
    image = image.reduce(max(1, min(image.size) // reading.AMPLE_SHORT_SIDE))
    pixels = first = reading.as_bgr(turned(image, likely_turn))
    found = finding.inked_lines(pixels)
    lines = _lengthwise(found)
    turn = (likely_turn + _quarter_turn(pixels, lines)) % 360
    if turn != likely_turn:
        matrix = _turning(turn - likely_turn, pixels.shape[1], pixels.shape[0])
        pixels, lines = reading.as_bgr(turned(image, turn)), _moved(lines, matrix)
    to_straight = _turning(turn, *image.size)
    if len(lines):
        flattening = _flattening(pixels, lines)
        pixels = evenly_lit(pixels, lines)
        if flattening is not None:
            pixels, matrix = _warped(pixels, *flattening, float(np.median(_heights(lines))))
            to_straight = matrix @ to_straight
    result = Image.fromarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))
    to_page = np.diag([1 / image.width, 1 / image.height, 1]) @ np.linalg.inv(to_straight) @ np.diag([*result.size, 1])
    return Straightened(result, tuple(to_page.ravel().tolist()), turn, found if pixels is first else None)


def upright_turn(image: Image.Image) -> int:
    """Returns the quarter turn, in degrees clockwise, that makes a picture's text upright."""
    pixels = reading.as_bgr(image.reduce(max(1, min(image.size) // reading.AMPLE_SHORT_SIDE)))
    return _quarter_turn(pixels, _lengthwise(finding.inked_lines(pixels))) % 360


def _lengthwise(found: list[np.ndarray]) -> np.ndarray:
    """Returns each line's corners, clockwise, starting along a long side."""
    lines = np.array(found, np.float32).reshape(-1, 4, 2)
    is_tall = _lengths(lines) < _heights(lines)
    lines[is_tall] = np.roll(lines[is_tall], -1, axis=1)
    return lines[_heights(lines) > 0]


def _lengths(lines: np.ndarray) -> np.ndarray:
    return np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1)


def _heights(lines: np.ndarray) -> np.ndarray:
    return np.linalg.norm(lines[:, 3] - lines[:, 0], axis=1)


def _long(lines: np.ndarray) -> np.ndarray:
    return lines[_lengths(lines) >= LONG_LINE * _heights(lines)]


def _angles(lines: np.ndarray) -> np.ndarray:
    along = lines[:, 1] - lines[:, 0] + lines[:, 2] - lines[:, 3]
    return np.arctan2(along[:, 1], along[:, 0])


def _off(angles: np.ndarray, direction: float) -> np.ndarray:
    """Returns how far each angle is from that direction or its opposite."""
    return (angles - direction + math.pi / 2) % math.pi - math.pi / 2


def _direction(lines: np.ndarray) -> float:
    """Returns the way that most of the text runs, give or take half a turn, in radians clockwise from level."""
    angles = _angles(lines)
    weights = _lengths(lines) / _heights(lines)
    rough = float(np.angle(np.sum(weights * np.exp(2j * angles)))) / 2
    # The ends of a long line fix its angle far better than those of a short one.
    median = np.quantile(_off(angles, rough), 0.5, weights=weights**2, method="inverted_cdf")
    return float(_off(np.array(rough + median), 0))


def _scatter(lines: np.ndarray) -> float:
    """Measures how far the lines are from parallel."""
    return float(np.average(np.abs(_off(_angles(lines), _direction(lines))), weights=_lengths(lines)))


def _quarter_turn(pixels: np.ndarray, lines: np.ndarray) -> int:
    """Returns the turn that makes the text upright.

    Lines' shapes leave two ways up, so a few lines are read both ways until one way is clearly better.
    """
    lines = _long(lines)
    if not len(lines):
        return 0
    direction = _direction(lines)
    lines = lines[np.abs(_off(_angles(lines), direction)) < math.pi / 6]
    backwards = np.cos(_angles(lines) - direction) < 0
    lines[backwards] = np.roll(lines[backwards], 2, axis=1)
    lead = 0.0
    for line in lines[np.argsort(-_lengths(lines))[:MOST_SAMPLES]]:
        lead += _lead(pixels, _middle(line))
        if abs(lead) >= DECISIVE:
            break
    turn = -90 * round(direction / (math.pi / 2))
    if not turn:
        return 180 if lead < -DECISIVE / 2 else 0
    return turn if lead >= 0 else turn + 180


def _middle(line: np.ndarray) -> np.ndarray:
    spare = max(0.0, 1 - SAMPLE_LENGTH * float(_heights(line[None])[0] / _lengths(line[None])[0])) / 2
    return (line + spare * (line[[1, 0, 3, 2]] - line)).astype(np.float32)


def _lead(pixels: np.ndarray, corners: np.ndarray) -> float:
    """Measures how much better a line reads as it lies than upside down. In other scripts, the spotter decides."""
    one, other = look_at(pixels, [corners, np.roll(corners, 2, axis=0)])
    if max(one.foreign_share, other.foreign_share) > 0.5:
        return one.upright - other.upright
    return _legibility(one.reading) - _legibility(other.reading)


def _legibility(line: LineReading) -> float:
    words = words_of(line)
    return sum(len(text) * confidence for text, _, confidence in words) / max(1, sum(len(word[0]) for word in words))


def _turning(degrees: int, width: int, height: int) -> np.ndarray:
    """Returns the matrix of `turned`."""
    matrix = np.eye(3)
    for _ in range(degrees // 90 % 4):
        matrix = np.array([[0, -1, height], [1, 0, 0], [0, 0, 1]]) @ matrix
        width, height = height, width
    return matrix


def _moved(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(points.reshape(1, -1, 2).astype(np.float32), matrix).reshape(points.shape)


def _levelling(lines: np.ndarray) -> np.ndarray:
    return np.vstack([cv2.getRotationMatrix2D((0, 0), math.degrees(_direction(lines)), 1), [0, 0, 1]])


def _flattening(pixels: np.ndarray, lines: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """Returns a matrix that makes the rows level and points around what to keep, or None if the page is best left."""
    long = _long(lines)
    if not len(long):
        return None
    paper = paper_corners(pixels, lines)
    if paper is not None:
        width, height = (float(np.linalg.norm(paper[a] - paper[b], axis=1).max()) for a, b in _OPPOSITE_SIDES)
        flat = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
        matrix = cv2.getPerspectiveTransform(paper, flat)
        moved = _moved(long, matrix)
        # A torn or folded edge gives an outline that the text disagrees with.
        if abs(_direction(moved)) < 2 * LEAST_SKEW and _scatter(moved) <= _scatter(long) + LEAST_SKEW / 10:
            return _levelling(moved) @ matrix, np.vstack([paper, *lines])
    if abs(_direction(long)) < LEAST_SKEW:
        return None
    matrix = _levelling(long)
    # Turning grows the canvas, where print is then harder to find. So it grows only as far as the text needs.
    size = np.array(pixels.shape[1::-1])
    middle, text = _moved(size / 2, matrix), _moved(lines, matrix).reshape(-1, 2)
    margin = 2 * float(np.median(_heights(lines)))
    kept = np.vstack([middle - size / 2, middle + size / 2, text - margin, text + margin])
    return matrix, _moved(kept, np.linalg.inv(matrix))


def _warped(pixels: np.ndarray, matrix: np.ndarray, kept: np.ndarray, line: float) -> tuple[np.ndarray, np.ndarray]:
    """Applies the matrix, and returns the picture with the matrix used.

    Fine print is enlarged on the way, as resampling at its own size would blur it.
    """
    scale = max(1.0, min(SHARP_LINE / line, 2.0, math.sqrt(MOST_ENLARGED / (pixels.size / 3))))
    matrix = np.diag([scale, scale, 1]) @ matrix
    left, top, width, height = cv2.boundingRect(_moved(kept, matrix))
    matrix = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ matrix
    paper = np.median(pixels[::8, ::8].reshape(-1, 3), axis=0).tolist()
    return cv2.warpPerspective(pixels, matrix, (width, height), flags=cv2.INTER_CUBIC, borderValue=paper), matrix

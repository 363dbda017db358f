"""Finding digits that stand alone in a row, as in a column of counts.

The detector marks too little of so thin a word, or takes a column of them for one line that runs downwards.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from projects.ocr.lines import read_line
from projects.ocr.recogniser import recogniser
from schema.geometry import Box

THICKNESS = 24
"""The page is scaled so that its usual line, with its margins, is this thick."""
LOWEST, TALLEST = 0.4, 1.0
"""A digit's height, against the thickness of the line beside it."""
SPECK = 1 / 3
"""Against the usual line: specks side by side may have been taken for a line themselves."""
THINNEST = 0.2
"""A digit's width against its height. A thinner mark is a piece of a rule."""
OFF_THE_ROW = 0.3
"""How far a digit's middle may lie from that line's axis, against its thickness."""
CLEARANCE = 0.4
"""The empty paper on each side of a digit, against its height. The bars of a code have less."""
SURE = 0.9
MOST_MARKS = 200
"""A page with more such marks is grainy, or a picture."""


def with_lone_digits(pixels: np.ndarray, lines: list[np.ndarray]) -> list[np.ndarray]:
    """Adds a line for each lone digit, and drops the lines that were only a column of digits."""
    rows = [corners for corners in lines if _width(corners) >= _height(corners)]
    if not rows:
        return lines
    thickness = float(np.median(list(map(_height, rows))))
    kept, columns = _apart_from_columns(lines, thickness)
    digits = _digits(pixels, kept, np.array(rows), thickness)
    for column in columns:
        if not _is_of_digits(column, digits):
            kept.append(column)
            digits = [digit for digit in digits if not _holds(column, digit)]
    return kept + list(map(_outline, digits))


def _apart_from_columns(lines: list[np.ndarray], thickness: float) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Returns the ordinary lines, and those that run down the page."""
    ordinary, columns = [], []
    for corners in lines:
        if _height(corners) > 1.4 * max(thickness, _width(corners)):
            columns.append(corners)
        else:
            ordinary.append(corners)
    return ordinary, columns


def _digits(pixels: np.ndarray, lines: list[np.ndarray], rows: np.ndarray, thickness: float) -> list[Box]:
    """Finds the digits that lie outside the lines, level with one of the rows."""
    marks = [mark for mark in _marks(pixels, lines, thickness) if _is_in_a_row(mark, rows)]
    if len(marks) > MOST_MARKS:
        return []
    return [mark for mark in marks if _is_digit(pixels, mark)]


def _is_of_digits(column: np.ndarray, digits: list[Box]) -> bool:
    filled = sum(digit.height for digit in digits if _holds(column, digit))
    return filled >= Box.around(column.tolist()).height / 3


def _holds(column: np.ndarray, digit: Box) -> bool:
    return Box.around(column.tolist()).contains(*digit.centre)


def _width(corners: np.ndarray) -> float:
    return float(np.linalg.norm(corners[1] - corners[0]))


def _height(corners: np.ndarray) -> float:
    return float(np.linalg.norm(corners[3] - corners[0]))


def _marks(pixels: np.ndarray, lines: list[np.ndarray], thickness: float) -> Iterator[Box]:
    """Yields upright marks outside the lines, about as dark as the print, with clear paper to the left and right."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    scale = min(1.0, THICKNESS / thickness)
    grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    outlines = [(corners * scale).round().astype(np.int32) for corners in lines]
    covered = np.zeros_like(grey)
    for outline in outlines:
        cv2.fillConvexPoly(covered, outline, (1,))
    darkness = _darkness(grey)
    ink = (darkness > _print_level(darkness, outlines)).view(np.uint8)
    for left, top, width, height, _ in cv2.connectedComponentsWithStats(ink)[2][1:].tolist():
        is_shaped = height >= SPECK * thickness * scale and THINNEST * height <= width <= height
        if not is_shaped or covered[top + height // 2, left + width // 2]:
            continue
        reach = round(CLEARANCE * height)
        band = ink[top + height // 4 : top + height - height // 4, max(0, left - reach) : left + width + reach]
        if np.count_nonzero(band.any(axis=0)) <= width + 1:
            yield Box(left / scale, top / scale, (left + width) / scale, (top + height) / scale)


def _darkness(grey: np.ndarray) -> np.ndarray:
    """Measures each pixel's darkness against the paper nearby, so that a shadow has none."""
    grey = cv2.GaussianBlur(grey, (3, 3), 0)  # joins a needle printer's dots
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((THICKNESS // 2 + 1,) * 2, np.uint8))
    return 255 - cv2.divide(grey, paper, scale=255)


def _print_level(darkness: np.ndarray, lines: list[np.ndarray]) -> float:
    """Returns the darkness that parts ink from paper in the usual line."""
    boxes = [cv2.boundingRect(outline) for outline in lines]
    parts = [darkness[max(0, top) : top + height, max(0, left) : left + width] for left, top, width, height in boxes]
    levels = [cv2.threshold(part, 0, 1, cv2.THRESH_OTSU)[0] for part in parts if part.size]
    return float(np.median(levels))


def _is_in_a_row(mark: Box, rows: np.ndarray) -> bool:
    """Whether some line, drawn on along its slope, passes through it and has print of its size."""
    along = rows[:, 1] - rows[:, 0]
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    away = np.array(mark.centre) - rows.mean(axis=1)
    off = np.abs(along[:, 0] * away[:, 1] - along[:, 1] * away[:, 0])
    thickness = np.linalg.norm(rows[:, 3] - rows[:, 0], axis=1)
    size = mark.height / thickness
    return bool(((off < OFF_THE_ROW * thickness) & (size >= LOWEST) & (size <= TALLEST)).any())


def _outline(mark: Box) -> np.ndarray:
    """Returns a mark's corners, with the margins that the detector would give it."""
    left, right = mark.left - CLEARANCE * mark.height, mark.right + CLEARANCE * mark.height
    top, bottom = mark.top - mark.height / 5, mark.bottom + mark.height / 5
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def _is_digit(pixels: np.ndarray, mark: Box) -> bool:
    reading = read_line(recogniser(), pixels, _outline(mark))
    text = "".join(character.text for character in reading.characters).strip()
    return len(text) == 1 and text.isdecimal() and reading.confidence >= SURE

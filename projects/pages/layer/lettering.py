"""Lines of letters in a grey picture, told from rules, bars, codes and photos without reading them."""

import cv2
import numpy as np

from projects.pages.layer.shapes import most_like, shapes_of_marks

LEAST_CONTRAST = 24
LOWEST, TALLEST = 6, 110
"""A letter's height, in pixels."""
LEAST_LETTERS = 3
_PLAIN_SHAPES = "lIioO0D"
"""Bars, rings and boxes look like these."""

_Row = list[list[int]]
"""Marks, each as its left, top, right, bottom and area."""


def lettered_lines(grey: np.ndarray, turn: int) -> list[tuple[np.ndarray, int]]:
    """Finds lines that are dark on light or light on dark, level or sideways, each with its number of letters.

    Of two that overlap, the one with more letters is kept.
    """
    found = _dark_lines(grey, turn)
    has_dark_ground = cv2.dilate(grey, np.ones((5, 5), np.uint8)).min() < 200
    if has_dark_ground:
        found += _dark_lines(255 - grey, turn)
    taken = np.zeros(grey.shape, bool)
    kept = []
    for box, letters in sorted(found, key=lambda line: -line[1]):
        spot = taken[box[1] : box[3], box[0] : box[2]]
        if spot.mean() < 0.2:
            spot[:] = True
            kept.append((box, letters))
    return kept


def _dark_lines(grey: np.ndarray, turn: int) -> list[tuple[np.ndarray, int]]:
    """Finds level lines, then sideways ones. Those that cross the page's text need twice the letters."""
    marks, ink = _marks(grey)
    least_level, least_sideways = LEAST_LETTERS, 2 * LEAST_LETTERS
    if turn % 180:
        least_level, least_sideways = least_sideways, least_level
    transposed = [1, 0, 3, 2]
    level = _lines(marks, grey, ink, least_level)
    sideways = _lines(marks[:, [*transposed, 4]], grey.T, ink.T, least_sideways)
    return level + [(box[transposed], letters) for box, letters in sideways]


def _marks(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Returns the box and area of each dark blot that is no rule, and their pixels."""
    square = np.ones((17, 17), np.uint8)
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, square)
    depth = cv2.subtract(paper, grey)
    deepest = cv2.dilate(depth, square)
    ink = ((depth >= LEAST_CONTRAST) & (depth > deepest // 5 * 2)).view(np.uint8)
    for rule in ((1, TALLEST + 1), (TALLEST + 1, 1)):
        # Box filters cost the same however long they are.
        middles = cv2.boxFilter(ink, -1, rule, normalize=False, borderType=cv2.BORDER_CONSTANT) > TALLEST
        if middles.any():
            near = cv2.boxFilter(middles.view(np.uint8), -1, rule, normalize=False, borderType=cv2.BORDER_CONSTANT)
            ink[near > 0] = 0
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
        if letters < least or not _stands_free(box, ink) or not _is_on_plain_ground(grey[spot], ink[spot]):
            continue
        if _has_strokes_of_writing(row, ink[spot]) or _has_known_letters(row, ink):
            lines.append((box, letters))
    return lines


def _rows(marks: np.ndarray) -> list[np.ndarray]:
    """Gathers marks of like height that follow one another."""
    rows: list[_Row] = []
    by_band: dict[int, list[_Row]] = {}  # by the band of each row's last mark
    for mark in marks[marks[:, 0].argsort()].tolist():
        row = _row_before(mark, by_band)
        if row is None:
            row = [mark]
            rows.append(row)
        else:
            last_band = _band(row[-1])
            row.append(mark)
            by_band[last_band].remove(row)
        by_band.setdefault(_band(mark), []).append(row)
    return [np.array(row) for row in rows if len(row) > 1]


def _band(mark: list[int]) -> int:
    return (mark[1] + mark[3]) // 64


def _row_before(mark: list[int], by_band: dict[int, list[_Row]]) -> _Row | None:
    """Finds the row that a mark continues, among the latest in its band and in those next to it."""
    left, top, _, bottom, _ = mark
    band = _band(mark)
    for near in (band, band - 1, band + 1):
        for row in by_band.get(near, [])[:-12:-1]:
            _, last_top, last_right, last_bottom, _ = row[-1]
            low, high = sorted((bottom - top, last_bottom - last_top))
            shared = min(bottom, last_bottom) - max(top, last_top)
            if left - last_right < 1.1 * high and high < 2 * low and shared > 0.65 * low:
                return row
    return None


def _stands_free(box: np.ndarray, ink: np.ndarray) -> bool:
    """Whether a line has paper just above it or just below, unlike the cells of a square code."""
    left, top, right, bottom = box
    reach = max(2, (bottom - top) // 3)
    beside = ink[max(0, top - reach) : top, left:right], ink[bottom : bottom + reach, left:right]
    return sum(int(strip.sum()) for strip in beside) < 0.17 * 2 * reach * (right - left)


def _has_strokes_of_writing(row: np.ndarray, ink: np.ndarray) -> bool:
    """Whether the marks are made like letters of any script.

    Bars are solid, a curve is crossed only once, and tick boxes are all of one size.
    """
    width, height, area = row[:, 2] - row[:, 0], row[:, 3] - row[:, 1], row[:, 4]
    if (area > 0.8 * width * height).mean() > 0.6 or np.median(width / height) < 0.3:
        return False
    if np.median(height) < 0.4 * len(ink) or not 0.08 < ink.mean() < 0.7:
        return False
    framed = np.pad(ink, ((1, 0), (1, 0)))
    along = (framed[1:, 1:] > framed[1:, :-1]).sum(axis=1).max() / len(row)
    down = (framed[1:, 1:] > framed[:-1, 1:]).sum(axis=0)
    are_boxes = along <= 2.2 and np.ptp([*width, *height]) <= 0.15 * height.max()
    return bool((down > 1).sum() > 0.25 * (down > 0).sum() and not are_boxes and not _repeats(ink))


def _has_known_letters(row: np.ndarray, ink: np.ndarray) -> bool:
    """Whether most marks look like common characters, for what is too plain to tell by strokes, as `111.11` is."""
    marks = [np.ascontiguousarray(ink[top:bottom, left:right]) for left, top, right, bottom, _ in row[:8]]
    known = sum(best > 0.82 and character not in _PLAIN_SHAPES for character, best in most_like(shapes_of_marks(marks)))
    return known >= max(2, 0.6 * len(marks))


def _repeats(ink: np.ndarray) -> bool:
    """Whether it is much the same when moved along by less than a letter, as hatching is."""
    pixels = ink.astype(np.float32) - ink.mean()
    steps = range(3, min(len(ink), ink.shape[1] // 4))
    alike = [(pixels[:, step:] * pixels[:, :-step]).mean() / pixels.var() for step in steps]
    return bool(alike) and max(alike) > 0.6 and min(alike[: int(np.argmax(alike)) + 1]) < 0


def _is_on_plain_ground(grey: np.ndarray, ink: np.ndarray) -> bool:
    """Whether the paper round the ink is even, as it isn't round the blots of a photo."""
    paper = grey[cv2.dilate(np.ascontiguousarray(ink), np.ones((3, 3), np.uint8)) == 0]
    if not paper.size:
        return False
    dim, usual, bright = np.quantile(paper, (0.2, 0.5, 0.9))
    return bool(bright - dim < 0.3 * (usual - np.quantile(grey[ink > 0], 0.2)))

"""The paper in a photo: where it lies, and how the light falls on it."""

import cv2
import numpy as np

SMALL_SIDE = 400
LEAST_CONTRAST = 30
"""In grey levels, between the paper and what it lies on."""
EVEN_LIGHT = 0.75
"""Light is even if the paper under the dimmest lines is this bright beside that under the brightest."""
DIM_PAPER = 128
MOST_GAIN = 3.0
"""Anything darker is a printed panel or the table, not a shadow."""


def paper_corners(pixels: np.ndarray, lines: np.ndarray) -> np.ndarray | None:
    """Finds the corners, clockwise from the top left, of light paper on a darker ground that holds all the text."""
    # By the dimmest colour, as paper is light in all three and a wooden or painted table is not.
    light, scale = _without_print(pixels, lines, by_dimmest=True)
    between = cv2.threshold(light, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[0]
    under_shadow = 0.75 * _under_text(light, lines * scale).min()
    found = (_corners_above(light, level, lines * scale) for level in (between, under_shadow))
    return next(((corners / scale).astype(np.float32) for corners in found if corners is not None), None)


def _corners_above(light: np.ndarray, level: float, lines: np.ndarray) -> np.ndarray | None:
    """Finds the paper's corners, taking what is brighter than `level` for paper."""
    bright = cv2.morphologyEx((light > level).view(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    if not 0.05 < bright.mean() < 0.92 or light[bright == 1].mean() - light[bright == 0].mean() < LEAST_CONTRAST:
        return None
    paper = max(cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
    hull = cv2.convexHull(paper)
    outline = cv2.approxPolyDP(hull, 0.02 * cv2.arcLength(hull, True), True)
    if len(outline) != 4 or not 0.93 < cv2.contourArea(paper) / cv2.contourArea(outline) < 1.07:
        return None
    corners = (outline[:, 0] + 0.5).astype(np.float32)
    if any(cv2.pointPolygonTest(corners, middle, False) < 0 for middle in lines.mean(axis=1).tolist()):
        return None
    # Where the picture's frame cuts the paper, the outline's corners are not its own.
    if (outline[:, 0] <= 0).any() or (outline[:, 0] >= np.array(light.shape[::-1]) - 1).any():
        return None
    if cv2.contourArea(corners, oriented=True) < 0:
        corners = corners[::-1]
    sides = np.roll(corners, -1, axis=0) - corners
    return np.roll(corners, -int(np.argmax(sides[:, 0] / np.linalg.norm(sides, axis=1))), axis=0)


def evenly_lit(pixels: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Brightens a picture if it is dim or shadows fall on the text."""
    light, scale = _without_print(pixels, lines)
    dim, bright = np.percentile(_under_text(light, lines * scale), [10, 90])
    if dim >= EVEN_LIGHT * bright and bright >= DIM_PAPER:
        return pixels
    smooth = cv2.GaussianBlur(light, (0, 0), 1.5)
    smooth = cv2.resize(np.maximum(smooth, np.uint8(max(1, bright / MOST_GAIN))), pixels.shape[1::-1])
    return cv2.divide(pixels, cv2.cvtColor(smooth, cv2.COLOR_GRAY2BGR), scale=240)


def _under_text(light: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """Returns the paper's brightness near each end of each line."""
    starts, ends = lines[:, [0, 3]].mean(axis=1), lines[:, [1, 2]].mean(axis=1)
    spots = np.vstack([starts + share * (ends - starts) for share in (0.15, 0.85)])
    x, y = np.clip(spots, 0, np.array(light.shape[::-1]) - 1).astype(int).T
    return light[y, x]


def _without_print(pixels: np.ndarray, lines: np.ndarray, *, by_dimmest: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Returns a small grey copy with the print closed over, and its scale across and down."""
    size = np.array(pixels.shape[1::-1])
    small = np.maximum(1, np.round(size * min(1.0, SMALL_SIDE / size.max()))).astype(int)
    colours = cv2.resize(pixels, small.tolist(), interpolation=cv2.INTER_AREA)
    # A shadow dims every colour, while a coloured band or a highlighter leaves one bright.
    grey = colours.min(axis=2) if by_dimmest else colours.max(axis=2)
    line = float(np.median(np.linalg.norm(lines[:, 3] - lines[:, 0], axis=1))) * small.max() / size.max()
    side = 2 * max(2, round(0.75 * line)) + 1
    return cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8)), small / size

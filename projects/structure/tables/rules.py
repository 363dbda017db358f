"""Rules and skew, found in a picture, so that a PDF and a scan are treated alike. For workers only."""

from collections.abc import Sequence

import cv2
import numpy as np

from projects.structure.tables.sketch import RuledLine
from schema.geometry import Box

FAINTEST = 10
"""The least step in brightness, out of 255, that counts as an edge."""
SHORTEST_ACROSS = 2.5
SHORTEST_DOWN = 1.4
SAME_RULE = 0.5
"""Both edges of a line, and both lines of a double one, lie within this many text heights."""
STEEPEST = 0.06

cv2.setNumThreads(1)


def find_skew(grey: np.ndarray) -> float:
    """The fall for each unit to the right at which the edges of text and rules line up best."""
    ys, xs = np.nonzero(cv2.absdiff(grey[1:], grey[:-1]) > 3 * FAINTEST)
    if not len(ys):
        return 0.0
    stride = len(ys) // 30_000 + 1
    ys, xs = ys[::stride] + grey.shape[1], xs[::stride]

    def sharpness(slope: float) -> float:
        return float(np.square(np.bincount(np.rint(ys - slope * xs).astype(int))).sum())

    best = max(np.linspace(-STEEPEST, STEEPEST, 121), key=sharpness)
    return float(best) if sharpness(best) > 1.05 * sharpness(0) else 0.0


def straightened(grey: np.ndarray, skew: float) -> np.ndarray:
    """Turned about its middle."""
    height, width = grey.shape
    matrix = np.array([[1, skew, -skew * height / 2], [-skew, 1, skew * width / 2]])
    return cv2.warpAffine(grey, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE) if skew else grey


def find_rules(grey: np.ndarray, scale: float, words: Sequence[Box]) -> tuple[list[RuledLine], list[RuledLine]]:
    """Those that run across and those that run down. `scale` is the pixels in a text height, the unit of the rest."""
    grey = _without_seams(grey)
    lettered = np.zeros(grey.shape, np.uint8)
    underlined = lettered.copy()
    for box in words:
        for mask, area in ((lettered, box.padded(0.05, 0.05)), (underlined, box.padded(0.3, 0.1))):
            left, top, right, bottom = (max(0, round(edge * scale)) for edge in area)
            mask[top:bottom, left:right] = 1
    return (
        _rules_across(grey, underlined, scale, SHORTEST_ACROSS),
        _rules_across(np.ascontiguousarray(grey.T), lettered.T, scale, SHORTEST_DOWN),
    )


def _without_seams(grey: np.ndarray) -> np.ndarray:
    """Where two shaded areas meet, smoothing lets up to a quarter of the paper show through, unlike a white rule."""
    shade = cv2.morphologyEx(grey, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    return np.where(grey - shade < 0.3 * (255 - shade), shade, grey)


def _rules_across(grey: np.ndarray, lettered: np.ndarray, scale: float, shortest: float) -> list[RuledLine]:
    steps = cv2.Sobel(grey, cv2.CV_16S, 0, 1, ksize=1)
    length = np.ones((1, round(shortest * scale) | 1), np.uint8)
    pieces = []
    for edges in (steps > FAINTEST, steps < -FAINTEST):
        long = cv2.morphologyEx(edges.view(np.uint8), cv2.MORPH_OPEN, length, borderValue=0)
        for left, top, width, height, _ in cv2.connectedComponentsWithStats(long)[2][1:].tolist():
            if height < 1.2 * scale and lettered[top + height // 2, left : left + width].mean() < 0.6:
                pieces.append(RuledLine((top + height / 2) / scale, left / scale, (left + width) / scale))
    groups: list[list[RuledLine]] = []
    for piece in sorted(pieces):
        if groups and piece.at - groups[-1][0].at < SAME_RULE:
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return [rule for group in groups for rule in _joined(group)]


def _joined(pieces: list[RuledLine]) -> list[RuledLine]:
    """Pieces of one rule get one position, and the breaks where other rules cross it are closed."""
    at = float(np.average([piece.at for piece in pieces], weights=[piece.end - piece.start for piece in pieces]))
    rules: list[RuledLine] = []
    for piece in sorted(pieces, key=lambda piece: piece.start):
        if rules and piece.start - rules[-1].end < 0.3:
            rules[-1] = rules[-1]._replace(end=max(piece.end, rules[-1].end))
        else:
            rules.append(piece._replace(at=at))
    return rules

"""Which glyphs a person sees: those that change the page's picture, whatever could hide them."""

import cv2
import numpy as np

from projects.pages.layer.glyphs import GlyphTable
from projects.pages.layer.painting import PageRegion
from schema.geometry import Box

LEAST_CONTRAST = 16
"""Of 255, between a glyph and its ground."""
LEAST_SHOWN = 0.4
"""The share of a glyph's ink that must show."""
SPECK = 1.2
"""In points. Nobody can read smaller type, unless the whole page is drawn that small."""
CLOSE_EM = 20
"""Pixels to the em for a closer look."""
MOST_PIXELS = 4_000_000
MOST_LOOKS = 6
NEIGHBOURS = 500
"""The strokes that each is compared with, which bounds the work on a page of many thousands."""


def seen_glyphs(table: GlyphTable, view: PageRegion, ground: np.ndarray) -> np.ndarray:
    """Says for each glyph whether it shows. `ground` is the view of the whole page without its text."""
    left, top, right, bottom = table.ink.T
    x, y = (left + right) / 2, (top + bottom) / 2
    inked = ~table.blank & (x > view.part.left) & (x < view.part.right) & (y > view.part.top) & (y < view.part.bottom)
    if inked.any():
        inked &= table.size >= min(SPECK, np.quantile(table.size[inked], 0.95) / 4)
    seen = inked.copy()
    if inked.any():
        boxes = view.in_pixels(table.ink[inked])
        changed = cv2.absdiff(view.with_text(), ground) >= LEAST_CONTRAST
        seen[inked] = _shows_whole(boxes, changed) & ~_is_overprinted(boxes, ground.shape)
    doubtful = inked & _with_neighbours(inked & ~seen, table.stroke)
    shown = np.ones(len(seen))
    for numbers in _apart(table, np.flatnonzero(doubtful)):
        for band in _bands(table, numbers):
            shown[band] = _share_shown(table, band, view)
    seen = inked & (_evened_out(shown) > LEAST_SHOWN)
    # A dash or a point goes with its word: a rule may run just over it, and a patch may just miss it.
    is_flat = inked & (np.minimum(right - left, bottom - top) < 0.2 * table.size)
    is_within = is_flat[1:-1] & inked[:-2] & inked[2:] & (table.stroke[:-2] == table.stroke[2:])
    seen[1:-1] = np.where(is_within & (seen[:-2] == seen[2:]), seen[2:], seen[1:-1])
    return seen


def _shows_whole(boxes: np.ndarray, changed: np.ndarray) -> np.ndarray:
    """Says for each box, at a glance, whether there is ink towards its top and towards its bottom."""
    sums = cv2.integral(changed.view(np.uint8))
    upper, lower = boxes.copy(), boxes.copy()
    height = boxes[:, 3] - boxes[:, 1]
    cut = np.where(height >= 4, 0.6 * height, 0)
    upper[:, 3] -= cut
    lower[:, 1] += cut
    return (_sums_in(sums, upper) > 0) & (_sums_in(sums, lower) > 0)


def _is_overprinted(boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Says for each glyph whether another shares its spot, so that the ink which shows may be the other's."""
    extent = np.tile(boxes[:, 2:] - boxes[:, :2], 2)
    cores = boxes + extent * (0.15, 0.2, -0.15, -0.2)
    left, top, right, bottom = _whole_pixels(cores, *shape)
    corners = np.zeros((shape[0] + 1, shape[1] + 1), np.float32)
    for rows, columns, sign in ((top, left, 1), (top, right, -1), (bottom, left, -1), (bottom, right, 1)):
        np.add.at(corners, (rows, columns), np.float32(sign))
    shared = cv2.integral(corners, sdepth=cv2.CV_32F)[1:-1, 1:-1] > 1.5
    if not shared.any():
        return np.zeros(len(boxes), bool)
    return _sums_in(cv2.integral(shared.view(np.uint8)), cores) > 0


def _with_neighbours(doubtful: np.ndarray, stroke: np.ndarray) -> np.ndarray:
    """Spreads doubt to each glyph's neighbours: a narrow one may slip between those that lie over its word."""
    spread = doubtful.copy()
    for step in (1, 2):
        together = stroke[step:] == stroke[:-step]
        spread[step:] |= doubtful[:-step] & together
        spread[:-step] |= doubtful[step:] & together
    return spread


def _evened_out(shown: np.ndarray) -> np.ndarray:
    """Gives one share to three or more letters in a row that each show in part, as they are cut lengthwise."""
    partly = (shown > 0.1) & (shown < 0.95)
    run = np.cumsum(~partly)[partly]
    length, total = np.bincount(run)[run], np.bincount(run, shown[partly])[run]
    evened = shown.copy()
    evened[partly] = np.where(length >= 3, total / length, shown[partly])
    return evened


def _bands(table: GlyphTable, numbers: np.ndarray) -> list[np.ndarray]:
    """Parts glyphs where much of the page's height lies between them, which then need not be drawn."""
    numbers = numbers[table.ink[numbers, 1].argsort()]
    gaps = np.diff(table.ink[numbers, 1]) > 4 * table.size[numbers[1:]]
    return np.split(numbers, np.flatnonzero(gaps) + 1)


def _apart(table: GlyphTable, numbers: np.ndarray) -> list[np.ndarray]:
    """Sorts glyphs into a few groups, within each of which no two strokes overlap."""
    strokes, of_glyph = np.unique(table.stroke[numbers], return_inverse=True)
    starts, ends = np.full((len(strokes), 2), np.inf), np.full((len(strokes), 2), -np.inf)
    margin = 0.1 * table.size[numbers, None]
    np.minimum.at(starts, of_glyph, table.ink[numbers, :2] + margin)
    np.maximum.at(ends, of_glyph, table.ink[numbers, 2:] - margin)
    group = np.zeros(len(strokes), int)
    by_top = starts[:, 1].argsort()
    for at, stroke in enumerate(by_top):
        above = by_top[max(0, at - NEIGHBOURS) : at]
        touched = above[((starts[above] < ends[stroke]) & (ends[above] > starts[stroke])).all(axis=1)]
        group[stroke] = min(set(range(MOST_LOOKS)) - set(group[touched].tolist()), default=0)
    return [numbers[group[of_glyph] == each] for each in np.unique(group)]


def _share_shown(table: GlyphTable, numbers: np.ndarray, page: PageRegion) -> np.ndarray:
    """Measures how much of each glyph's ink differs from the ground: enlarged, in colour and with no other text."""
    ink = table.ink[numbers]
    strokes = set(table.stroke[numbers].tolist())
    around = np.clip([*ink[:, :2].min(axis=0) - 1, *ink[:, 2:].max(axis=0) + 1], 0, page.part[2:] * 2)
    view = PageRegion.of(
        page.drawing, Box(*around.tolist()), CLOSE_EM / np.quantile(table.size[numbers], 0.1), MOST_PIXELS
    )
    own = 255 - view.alone(strokes)
    red, green, blue = cv2.split(cv2.absdiff(view.with_only(strokes), view.with_only(())))
    change = cv2.max(red, cv2.max(green, blue))
    # A pixel that the glyph only grazes changes that much less.
    shown = cv2.bitwise_and(own, cv2.compare(change, cv2.convertScaleAbs(own, alpha=LEAST_CONTRAST / 255), cv2.CMP_GE))
    shown[change == 0] = 0
    boxes = view.in_pixels(ink)
    return _sums_in(cv2.integral(shown), boxes) / np.maximum(_sums_in(cv2.integral(own), boxes), 1)


def _sums_in(sums: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    height, width = sums.shape[0] - 1, sums.shape[1] - 1
    left, top, right, bottom = _whole_pixels(boxes, height, width)
    # At least the pixel in which a thin box lies.
    middle_x = ((boxes[:, 0] + boxes[:, 2]) / 2).clip(0, width - 1).astype(int)
    middle_y = ((boxes[:, 1] + boxes[:, 3]) / 2).clip(0, height - 1).astype(int)
    left, right = np.minimum(left, middle_x), np.maximum(right, middle_x + 1)
    top, bottom = np.minimum(top, middle_y), np.maximum(bottom, middle_y + 1)
    return sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]


def _whole_pixels(boxes: np.ndarray, height: int, width: int) -> np.ndarray:
    return np.rint(boxes).clip(0, (width, height, width, height)).astype(int).T

"""How a crop holds a value and its caption: as large as fits, with the blank paper between them folded away."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QSize
from PySide6.QtGui import QTransform

from labeler.window.canvas.fitting import turned_size, usual_height
from labeler.window.canvas.page_view import page_transform
from schema.documents import Page
from schema.geometry import Box
from schema.page.at_place import caption_boxes
from schema.words import PageWords

LINE_PIXELS = 20
_SMALLEST_WITH_CAPTION = 12
_SMALLEST_UNFOLDED = 15
"""Heights of a line of print. A fold cuts the lines above and below, so the print shrinks a little first."""
_PADDING = 8
_SIDE = 14
"""Beside a box, whose line runs outside it."""
_FOLD = 1.6
"""What is left of a folded gap, in heights of a line."""
_TALLEST_LINE = 0.05
_TALLEST_IN_WORDS = 1.5
"""In page widths, and in usual words. A taller box may be drawn round several lines."""
_MOST_FOLDED = 60
"""Boxes. More are a whole table, which is shown as it lies."""


class Fold(NamedTuple):
    at: float
    """In the crop's pixels."""
    hidden: float
    """By how many pixels all that follows moves left."""


class Framing(NamedTuple):
    transform: QTransform
    """From the page to the crop, as far as the first fold."""
    folds: tuple[Fold, ...] = ()


class _Fit(NamedTuple):
    scale: float
    held: Box
    cuts: list[tuple[float, float]]
    """The stretches that are left out, from left to right."""


def frame(boxes: Sequence[Box], shape: Page, words: PageWords | None, size: QSize) -> Framing:
    """Frames a value's boxes. Its caption comes too, unless the value would be too small to check."""
    width, height = turned_size(shape)

    def upright(box: Box) -> Box:
        left, top, right, bottom = box.turned(shape.turn)
        return Box(left * width, top * height, right * width, bottom * height)

    held = [upright(box) for box in boxes]
    line = max(min(_TALLEST_LINE * width, *(box.height for box in held)), 1e-3)
    if words and words.words:
        line = min(line, _TALLEST_IN_WORDS * usual_height(words) * height)
    if words and (len(boxes) > _MOST_FOLDED or words.turn != shape.turn):
        words = None
    captions = [upright(box) for box in caption_boxes(words, boxes)] if words else []
    printed = _level_with(Box.union([*held, *captions]), words, width, height) if words else None
    if _wraps(held):  # the rest of its lines is no part of it, and may be folded away too
        printed = []
    fit = _fit(held, printed, line, size)
    smallest = min(_SMALLEST_WITH_CAPTION / line, 0.9 * fit.scale)
    for caption in captions:
        if (wider := _fit([*held, caption], printed, line, size)).scale >= smallest:
            fit, held = wider, [*held, caption]
            smallest = min(fit.scale, _SMALLEST_UNFOLDED / line)  # a second guess may cost less
    return _placed(fit, shape, size, centred=bool(captions))


def _wraps(boxes: Sequence[Box]) -> bool:
    """Returns whether a value starts at the end of one line of running text, and goes on at the start of the next."""
    return len(boxes) == 2 and boxes[1].top > boxes[0].centre[1] and boxes[1].right < boxes[0].left


def _level_with(band: Box, words: PageWords, width: float, height: float) -> list[Box]:
    boxes = [*(word.box for word in words.upright.words), *words.upright.unread]
    level = (box for box in boxes if band.top < box.bottom * height and box.top * height < band.bottom)
    return [Box(box.left * width, box.top * height, box.right * width, box.bottom * height) for box in level]


def _fit(boxes: Sequence[Box], printed: Sequence[Box] | None, line: float, size: QSize) -> _Fit:
    """Returns the largest way to show the boxes. Without `printed`, no gap is known to be blank."""
    held = Box.union(boxes)
    across, down = max(size.width() - 2 * _SIDE, 1), max(size.height() - 2 * _PADDING, 1)
    largest = min(down / max(held.height, 1e-3), LINE_PIXELS / line)
    gaps = [] if printed is None else _gaps(boxes, printed, _FOLD * line)
    cuts: list[tuple[float, float]] = []
    length = max(held.width, 1e-3)
    if across / length < min(largest, _SMALLEST_UNFOLDED / line):
        for left, right in sorted(gaps, key=lambda gap: gap[0] - gap[1]):
            if (excess := length - across / largest) > 0:
                cuts.append((left, min(right, left + excess)))
                length -= min(right - left, excess)
    return _Fit(min(largest, across / length), held, sorted(cuts))


def _gaps(boxes: Sequence[Box], printed: Sequence[Box], kept: float) -> list[tuple[float, float]]:
    """Returns the wide stretches between the boxes in which nothing is printed on their lines."""
    held = Box.union(boxes)
    on_lines = [
        word
        for word in printed
        if word.shared_width(held) > 0 and any(box.top < word.centre[1] < box.bottom for box in boxes)
    ]
    gaps, reached = [], held.left
    for box, following in pairwise(sorted([*boxes, *on_lines])):
        reached = max(reached, box.right)
        if following.left - reached > 1.5 * kept:
            gaps.append((reached + kept / 2, following.left - kept / 2))
    return gaps


def _placed(fit: _Fit, shape: Page, size: QSize, *, centred: bool) -> Framing:
    scale, held, cuts = fit
    width, height = (side * scale for side in turned_size(shape))
    hidden = sum(right - left for left, right in cuts) * scale
    spare = size.width() - (held.width * scale - hidden)
    # A caption that wasn't found is likeliest to the left, so most of the spare room goes there.
    x = max(spare / 2, min((0.5 if centred else 0.8) * spare, spare - _SIDE)) - held.left * scale
    beside_page = size.width() - (width - hidden)
    x = beside_page / 2 if beside_page > 2 * _PADDING else max(min(x, _PADDING), beside_page - _PADDING)
    y = size.height() / 2 - held.centre[1] * scale
    folds, moved = [], 0.0
    for left, right in cuts:
        folds.append(Fold(x + left * scale - moved, (right - left) * scale))
        moved += folds[-1].hidden
    return Framing(page_transform(width, height, shape.turn) * QTransform.fromTranslate(x, y), tuple(folds))

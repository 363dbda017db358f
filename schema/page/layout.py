"""How a page's words lie: in rows, in segments of a row, and in reading order.

Boxes here are on the upright page; `box.turned(-page.turn)` leads back to the coordinates of places.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from itertools import pairwise
from statistics import median
from typing import Literal, NamedTuple, TypeVar

from schema.geometry import Box
from schema.page.direction import has_right_to_left, runs_leftwards, word_order
from schema.words import PageWords, Word

T = TypeVar("T")

ABOVE, BELOW = -1, 1

WIDE_GAP = 1.2
"""In text heights. A word space is about a third of one, or up to one in a till's monospaced type."""
_SAME_ROW = 0.55
"""How far two centres on one row may differ, in text heights."""
_STEEPEST = 0.2
_NEARBY = 0.03
_SLOPE_STEP = 0.005
_AMPLE_LINES = 12
_NEIGHBOURING_ROWS = 3


class TextRow(NamedTuple):
    indices: tuple[int, ...]
    """Into `page.words`, left to right."""
    text: str
    """Its words joined by single spaces."""
    box: Box
    segments: tuple[tuple[int, ...], ...]
    """The indices, split at wide gaps."""


def per_page(compute: Callable[[PageWords], T]) -> Callable[[PageWords], T]:
    """Keeps a result on the page itself, as `cached_property` does: hashing every word would cost too much."""
    name = f"{compute.__module__}.{compute.__qualname__}"

    @wraps(compute)
    def cached(page: PageWords) -> T:
        if name not in page.__dict__:
            page.__dict__[name] = compute(page)
        result: T = page.__dict__[name]
        return result

    return cached


@per_page
def rows(page: PageWords) -> list[TextRow]:
    """Returns the page's rows, top down. The list is shared, so don't change it."""
    if page.turn:
        return rows(page.upright)
    tilt = slope(page)
    centres = [word.box.centre for word in page.words]
    xs = [x * page.aspect for x, _ in centres]
    levels = [y - tilt * x for x, (_, y) in zip(xs, centres, strict=True)]
    heights = [word.box.height for word in page.words]

    def distance(run: list[int], row: list[int]) -> float:
        # Measured between the nearest words, since a photographed row bends.
        near = min(row, key=lambda i: min(abs(xs[i] - xs[run[0]]), abs(xs[i] - xs[run[-1]])))
        own = min(run, key=lambda i: abs(xs[i] - xs[near]))
        low, high = sorted((heights[near], heights[own]))
        apart = abs(levels[near] - levels[own]) / (min((low + high) / 2, 1.5 * low) or 1e-9)
        return _SAME_ROW if apart >= _SAME_ROW or _stacked(page, run, row) else apart

    def level(indices: list[int]) -> float:
        return median(levels[i] for i in indices)

    grouped: list[list[int]] = []
    for run in sorted(_runs(page), key=level):
        apart, row = min(((distance(run, row), row) for row in grouped[-4:]), default=(_SAME_ROW, run))
        if apart < _SAME_ROW:
            row.extend(run)
        else:
            grouped.append(list(run))
    return [_row(page, sorted(row, key=xs.__getitem__)) for row in sorted(grouped, key=level)]


def rows_towards(page_rows: Sequence[T], number: int, direction: int) -> Sequence[T]:
    """Returns the rows `ABOVE` or `BELOW` a row in which its segments may have neighbours, nearest first."""
    if direction == BELOW:
        return page_rows[number + 1 : number + 1 + _NEIGHBOURING_ROWS]
    return page_rows[max(0, number - _NEIGHBOURING_ROWS) : number][::-1]


def neighbour(
    box: Box,
    direction: int,
    nearby_rows: Iterable[Iterable[T]],
    box_of: Callable[[T], Box],
    *,
    max_gap: Callable[[T], float] | None = None,
    choose: Literal["widest", "first"] = "widest",
) -> T | None:
    """Returns the segment that is printed directly `ABOVE` or `BELOW` a box, if there is one.

    `nearby_rows` has the segments of each of `rows_towards`. `max_gap` gives the space, in page heights, at which a
    segment is too far away. "widest" considers only the segment that shares most width with the box, in the nearest row
    where any does. "first" takes the first one that is in line with the box and near enough.
    """

    def is_near(segment: T, other: Box) -> bool:
        gap = other.top - box.bottom if direction == BELOW else box.top - other.bottom
        return max_gap is None or gap < max_gap(segment)

    for segments in nearby_rows:
        boxed = [(segment, box_of(segment)) for segment in segments]
        if choose == "widest":
            segment, other = max(boxed, key=lambda pair: box.shared_width(pair[1]))
            if box.shared_width(other) > 0:
                return segment if is_near(segment, other) else None
        else:
            for segment, other in boxed:
                if other.left < box.right and box.left < other.right and is_near(segment, other):
                    return segment
    return None


def reading_order(page: PageWords) -> list[int]:
    return [index for row in rows(page) for index in as_read(page, row.indices)]


def as_read(page: PageWords, indices: Sequence[int]) -> tuple[int, ...]:
    """Returns words that are given left to right in the order in which they are read.

    Arabic and Hebrew run the other way.
    """
    text = text_of(page, indices)
    if not has_right_to_left(text):
        return tuple(indices)
    order = word_order([page.words[index].text for index in indices], reads_leftwards(page, text))
    return tuple(indices[position] for position in order)


def reads_leftwards(page: PageWords, text: str) -> bool:
    """Returns whether a line of the page starts at the right. On an Arabic or Hebrew page, one such word is enough."""
    return runs_leftwards(text) or (has_right_to_left(text) and _is_leftward(page))


@per_page
def _is_leftward(page: PageWords) -> bool:
    return runs_leftwards("".join(word.text for word in page.words))


def text_of(page: PageWords, indices: Sequence[int]) -> str:
    return " ".join(page.words[index].text for index in indices)


def span_box(page: PageWords, indices: Sequence[int], start: int, end: int) -> Box:
    """Returns the box of `text_of(page, indices)[start:end]`, in the coordinates of the page given."""
    boxes = []
    offset = 0
    for index in indices:
        text, box = page.upright.words[index][:2]
        first, last = max(start - offset, 0), min(end - offset, len(text))
        if first < last:
            if has_right_to_left(text):
                first, last = len(text) - last, len(text) - first
            step = box.width / len(text)
            boxes.append(Box(box.left + first * step, box.top, box.right - (len(text) - last) * step, box.bottom))
        offset += len(text) + 1
    return Box.union(boxes or [page.upright.words[index].box for index in indices]).turned(-page.turn)


@per_page
def slope(page: PageWords) -> float:
    """Returns how far rows fall for each unit that they run to the right, both measured in page heights."""
    if page.turn:
        return slope(page.upright)
    if len(page.words) < 2:
        return 0.0
    points = [(word.box.centre[0] * page.aspect, word.box.centre[1]) for word in page.words]
    height = median(word.box.height for word in page.words) or 1e-9
    guess, reach = _slope_within_lines(_run_extents(page, points), height)
    if not reach or _is_typeset_level(page, guess, reach):
        return guess
    return _slope_across(points, [word.line for word in page.words], height, guess, reach)


def _is_typeset_level(page: PageWords, guess: float, reach: float) -> bool:
    """Returns whether a PDF's own lines show it to be level. Its columns may still line up askew by chance."""
    return page.source == "text" and reach == _NEARBY and abs(guess) < _SLOPE_STEP


def _run_extents(page: PageWords, points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Returns how far each run of words goes to the right, and how far it falls."""
    ends = [(points[run[0]], points[run[-1]]) for run in _runs(page)]
    return [(x2 - x1, y2 - y1) for (x1, y1), (x2, y2) in ends]


def _slope_within_lines(extents: list[tuple[float, float]], height: float) -> tuple[float, float]:
    """Returns the slope that the runs of words show, and how far it may be off."""
    slopes = [fall / length for length, fall in extents if length > 1.5 * height]
    of_long_runs = [fall / length for length, fall in extents if length > 3 * height]
    if _are_level(extents, height):
        return 0.0, _NEARBY if of_long_runs else _STEEPEST
    if len(of_long_runs) >= _AMPLE_LINES:
        return median(of_long_runs), 0.0
    # A few short lines tell the slope too roughly to lead from a caption to its amount.
    return (median(of_long_runs), _NEARBY) if of_long_runs else (median(slopes), 2 * _NEARBY)


def _are_level(extents: list[tuple[float, float]], height: float) -> bool:
    """Returns whether most runs don't fall at all, as where a source gives a line's words one top and bottom."""
    falls = [fall for length, fall in extents if length > 1.5 * height]
    return 2 * sum(abs(fall) > 1e-6 for fall in falls) <= len(falls)


def _slope_across(
    points: list[tuple[float, float]], lines: list[int], height: float, guess: float, reach: float
) -> float:
    """Returns the slope near the guess at which most words line up with words of other lines."""
    one_a_line = list(dict(zip(lines, points, strict=True)).values())
    sample = one_a_line if len(one_a_line) > 1 else points

    def aligned(change: float) -> float:
        levels = sorted(y - (guess + change) * x for x, y in sample)
        pairs = sum(max(0.0, 1 - (below - above) / (0.4 * height)) for above, below in pairwise(levels))
        return (pairs - (1 if change else 0)) * (1 - 2 * abs(change))  # the guess, unless there is evidence

    steps = round(reach / _SLOPE_STEP)
    return guess + max((step * _SLOPE_STEP for step in sorted(range(-steps, steps + 1), key=abs)), key=aligned)


@per_page
def _runs(page: PageWords) -> list[list[int]]:
    """Returns the runs of words that their source saw as one line and that lie side by side, each left to right."""
    runs: list[list[int]] = []
    for index, word in enumerate(page.words):
        if not word.text.strip():
            continue
        if runs and _lie_side_by_side(page.words[runs[-1][-1]], word, page.aspect):
            runs[-1].append(index)
        else:
            runs.append([index])
    return [sorted(run, key=lambda index: page.words[index].box.left) for run in runs]


def _lie_side_by_side(one: Word, other: Word, aspect: float) -> bool:
    if one.line != other.line:
        return False
    height = min(one.box.height, other.box.height)
    gap = max(other.box.left - one.box.right, one.box.left - other.box.right) * aspect
    return abs(one.box.centre[1] - other.box.centre[1]) < 0.6 * height and -height < gap < 2 * height


def _stacked(page: PageWords, run: list[int], row: list[int]) -> bool:
    """Returns whether one lies over the other, which words of one row never do."""
    left, right = page.words[run[0]].box.left, page.words[run[-1]].box.right
    boxes = (page.words[index].box for index in row)
    return any(min(right, box.right) - max(left, box.left) > 0.6 * min(right - left, box.width) for box in boxes)


def _row(page: PageWords, indices: list[int]) -> TextRow:
    segments = [[indices[0]]]
    for before, after in pairwise(indices):
        a, b = page.words[before].box, page.words[after].box
        if (b.left - a.right) * page.aspect > WIDE_GAP * max(a.height, b.height):
            segments.append([])
        segments[-1].append(after)
    box = Box.union(page.words[index].box for index in indices)
    return TextRow(tuple(indices), text_of(page, indices), box, tuple(map(tuple, segments)))

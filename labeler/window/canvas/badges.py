"""Where marks' badges go: level with their box and on no print, and those of a table's rows in one column."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from schema.geometry import Box
from schema.page.badges import level_with

TALLEST, LOWEST = 16, 11
"""A badge is as tall as its line, within these heights."""
_CLEAR = 3
"""Pixels between a badge and whatever stands beside it."""
_BAND = 32
_LINES_AWAY = (-1, 1, -2, 2, -3, 3)
_OFF_LEVEL_WORDS, _OFF_LEVEL_NUMBER, _OUT_OF_ROOM = 50, 10_000, 100_000
"""What a spot costs, as pixels of distance. Only a badge with words would rather leave its line than go far."""
_WIDEST_NUMBER = 3 * TALLEST


class Badged(NamedTuple):
    """Something that wants a badge. All boxes here are in pixels."""

    boxes: Sequence[Box]
    """A value's first box, or all those of a row."""
    width: float
    column: Hashable = None
    """Equal for the rows of one table."""
    current: bool = False
    room: Box | None = None
    """Where it should stay, if that is less than all the room."""


def place_badges(
    wanted: Sequence[Badged], printed: Iterable[Box], paper: Box, room: Box, *, sideways: bool = False
) -> list[Box | None]:
    """Returns each one's badge. Where rows lie too close for a badge each, some get None, but never the current one.

    `printed` has all that must stay readable. With `sideways`, the lines of print run up or down the screen.
    """
    lay = _transposed if sideways else Box._make
    placer = _Placer(map(lay, printed), lay(paper), lay(room), sideways)
    wanted = [each._replace(boxes=list(map(lay, each.boxes)), room=lay(each.room or room)) for each in wanted]
    placed: dict[int, Box] = {}
    for column in dict.fromkeys(each.column for each in wanted if each.column is not None):
        placed |= placer.in_column({index: each for index, each in enumerate(wanted) if each.column == column})
    for index, each in enumerate(wanted):
        if each.column is None:
            placed[index] = placer.beside(each)
    return [lay(placed[index]) if index in placed else None for index in range(len(wanted))]


def _transposed(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


class _Placer:
    def __init__(self, printed: Iterable[Box], paper: Box, room: Box, sideways: bool) -> None:
        self._paper, self._room, self._sideways = paper, room, sideways
        self._bands: dict[int, list[Box]] = {}
        for box in printed:
            self._take(box)

    def _take(self, box: Box) -> None:
        for band in _bands(box.top, box.bottom):
            self._bands.setdefault(band, []).append(box)

    def _in_line(self, top: float, bottom: float) -> list[Box]:
        near = (box for band in _bands(top, bottom) for box in self._bands.get(band, ()))
        return [box for box in near if box.top < bottom and top < box.bottom]

    def _size(self, width: float, line: float) -> tuple[float, float]:
        """Returns a badge's extent along the lines and across them. Its own text always runs level."""
        return (TALLEST, width) if self._sideways else (width, min(max(line, LOWEST), TALLEST))

    def _is_in_room(self, spot: Box, room: Box | None = None) -> bool:
        room = room or self._room
        return room.contains(spot.left, spot.top) and room.contains(spot.right, spot.bottom)

    def beside(self, wanted: Badged) -> Box:
        box = wanted.boxes[0]
        width, height = self._size(wanted.width, box.height)
        level = level_with(box.top, box.height, height)
        off_level = _OFF_LEVEL_WORDS if wanted.width > _WIDEST_NUMBER else _OFF_LEVEL_NUMBER

        def costed(spot: Box, lines: int) -> tuple[float, Box]:
            away = round(max(0, -spot.shared_width(box)))
            return away + abs(lines) * off_level + (0 if self._is_in_room(spot, wanted.room) else _OUT_OF_ROOM), spot

        spots = self._free_spots(box.left - _CLEAR - width, box.right + _CLEAR, level, width, height)
        cost, best = min(costed(spot, 0) for spot in spots)
        for lines in _LINES_AWAY:
            if cost > abs(lines) * off_level:
                top = level + lines * (max(height, box.height) + 1)
                spots = self._free_spots(box.right - width, box.left, top, width, height)
                cost, best = min((cost, best), *(costed(spot, lines) for spot in spots))
        self._take(best)
        return best

    def _free_spots(self, left: float, right: float, top: float, width: float, height: float) -> Iterator[Box]:
        """Yields the first free spot on a line going leftwards from `left`, and the first going right from `right`."""
        in_line = self._in_line(top, top + height)
        for other in sorted(in_line, key=lambda other: -other.right):
            if other.left < left + width + 1 and left - 1 < other.right:
                left = other.left - _CLEAR - width
        for other in sorted(in_line):
            if other.left < right + width + 1 and right - 1 < other.right:
                right = other.right + _CLEAR
        yield Box(left, top, left + width, top + height)
        yield Box(right, top, right + width, top + height)

    def in_column(self, rows: dict[int, Badged]) -> dict[int, Box]:
        """Returns the rows' badges in the left margin, or in the right one if only that has the room."""
        sides = (self._column(rows, leftwards=leftwards) for leftwards in (True, False))
        column = next((side for side in sides if all(map(self._is_in_room, side.values()))), None)
        column = column or self._column(rows, leftwards=True)
        for spot in column.values():
            self._take(spot)
        return column

    def _column(self, rows: dict[int, Badged], *, leftwards: bool) -> dict[int, Box]:
        heads = {index: _head(row.boxes, leftwards) for index, row in rows.items()}
        middles = sorted(head.centre[1] for head in heads.values())
        pitch = min((below - above for above, below in pairwise(middles)), default=TALLEST + 1)
        width, height = self._size(max(row.width for row in rows.values()), pitch - 1)
        tops = {index: level_with(head.top, head.height, height) for index, head in heads.items()}
        level = Box.union([*heads.values(), *self._in_line(min(tops.values()), max(tops.values()) + height)])
        left = self._off_the_edge(level.left - 2 * _CLEAR - width if leftwards else level.right + 2 * _CLEAR, width)
        kept: dict[int, Box] = {}
        for index in sorted(rows, key=lambda index: (not rows[index].current, tops[index])):
            if all(abs(tops[index] - other.top) >= height for other in kept.values()):
                kept[index] = Box(left, tops[index], left + width, tops[index] + height)
        return kept

    def _off_the_edge(self, left: float, width: float) -> float:
        """Moves a column that would lie half on the paper to beside it, if there is room."""
        paper, room = self._paper, self._room
        if left < paper.left < left + width and paper.left - _CLEAR - width >= room.left:
            return paper.left - _CLEAR - width
        if left < paper.right < left + width and paper.right + _CLEAR + width <= room.right:
            return paper.right + _CLEAR
        return left


def _bands(top: float, bottom: float) -> range:
    return range(int(top // _BAND), int(bottom // _BAND) + 1)


def _head(boxes: Sequence[Box], leftwards: bool) -> Box:
    """Returns the box on a row's first line that is nearest the margin. On a tilted page, the far end is not level."""
    outermost = min(boxes, key=lambda box: box.left if leftwards else -box.right)
    near = (box for box in boxes if -box.shared_width(outermost) < 3 * outermost.height)
    above = (box for box in near if box.bottom <= outermost.top + outermost.height / 4)
    return min(above, key=lambda box: box.top, default=outermost)

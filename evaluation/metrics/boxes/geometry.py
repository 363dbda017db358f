"""How closely a reader's boxes point at a value. Lengths are in heights of the value's own line."""

from collections.abc import Iterable, Sequence
from statistics import median
from typing import Literal, NamedTuple

from schema.documents import Page
from schema.geometry import Box, Grid, Merge
from schema.labels import Label, Place, printings
from schema.page.grid_cells import cell_at, extent, extent_box, shape

Closeness = Literal["own", "row", "block", "wrong_place"]
BEST_FIRST: tuple[Closeness, ...] = ("own", "row", "block", "wrong_place")

ON_THE_VALUE = 0.5
"""The share of the smaller of two boxes that both must cover."""
ABOVE = 0.75
"""Room above and below. Less than a line, so that a box which takes in the next line is too tall."""
BESIDE = 2.0
"""Room at either side: enough for a currency sign."""
AROUND_CELL = 0.5


class CheckedPlace(NamedTuple):
    """A checked place, and what is known of its surroundings."""

    label: Label
    others: Sequence[Place] = ()
    """The checked places of the document's other values."""
    row: Sequence[Place] = ()
    """Those of the other cells in its table row."""
    grids: Sequence[Grid] = ()


def closeness(target: CheckedPlace, given: Sequence[Place], pages: Sequence[Page], turns: Sequence[int]) -> Closeness:
    """Grades the given boxes against whichever printing of the value they fit best. `turns` makes the text upright."""
    grades = (_against(target, printing, given, pages, turns) for printing in printings(target.label.places))
    return min(grades, key=BEST_FIRST.index, default="wrong_place")


def on_the_value(true: Sequence[Place], given: Sequence[Place]) -> bool:
    shared = sum(own.box.overlap(theirs.box) for own in true for theirs in given if own.page == theirs.page)
    smaller = min(sum(place.box.area for place in places) for places in (true, given))
    return shared > 0 and shared >= ON_THE_VALUE * smaller


def _against(
    target: CheckedPlace, true: Sequence[Place], given: Sequence[Place], pages: Sequence[Page], turns: Sequence[int]
) -> Closeness:
    if not on_the_value(true, given):
        return "wrong_place"
    grades: list[Closeness] = []
    for page in {place.page for place in given}:
        if page <= len(pages) and any(place.page == page for place in true):
            grades.append(_on_page(target, true, given, page, pages[page - 1], turns[page - 1]))
        else:
            grades.append("block")
    return max(grades, key=BEST_FIRST.index)


def _on_page(
    target: CheckedPlace, true: Sequence[Place], given: Sequence[Place], page: int, size: Page, turn: int
) -> Closeness:
    width, height = (size.height, size.width) if turn % 180 else (size.width, size.height)

    def upright(box: Box) -> Box:
        """Returns the box in the page's own units, so that a length is the same across and down."""
        left, top, right, bottom = box.turned(turn)
        return Box(left * width, top * height, right * width, bottom * height)

    def here(places: Iterable[Place]) -> list[Box]:
        return [upright(place.box) for place in places if place.page == page]

    lines, boxes, row = here(true), here(given), here(target.row)
    value = Box.union(lines)
    line = median(box.height for box in lines)
    band = Box.union([value, *row]).padded(0, ABOVE * line)
    if drawn := _drawn_cell(target, page, Box.union(place.box for place in true if place.page == page)):
        margin = AROUND_CELL * line
        cell, its_row = (upright(box).padded(margin, margin) for box in drawn)
        own = Box.union([cell, value.padded(margin, margin)])
        band = Box.union([band, its_row])
    elif _takes_in_another(boxes, value, here(_near(given, target.others))):
        own = value
    else:
        own = _up_to_neighbours(value, line, row)
    return _grade(Box.union(boxes), own, band)


def _grade(given: Box, own: Box, band: Box) -> Closeness:
    if own.contains(given.left, given.top) and own.contains(given.right, given.bottom):
        return "own"
    return "row" if band.top <= given.top and given.bottom <= band.bottom else "block"


def _near(given: Sequence[Place], others: Sequence[Place]) -> list[Place]:
    """Returns the places at the height of the given ones. Turning only these upright grades 3 times as fast."""
    top, bottom = min(place.box.top for place in given), max(place.box.bottom for place in given)
    return [place for place in others if place.box.top <= bottom and top <= place.box.bottom]


def _takes_in_another(given: list[Box], value: Box, others: list[Box]) -> bool:
    """Whether a given box is on another value. What lies between a wrapped value's lines doesn't count."""
    apart = [box for box in others if value.overlap(box) < ON_THE_VALUE * box.area]
    return any(box.overlap(other) > ON_THE_VALUE * other.area for box in given for other in apart)


def _up_to_neighbours(value: Box, line: float, row: list[Box]) -> Box:
    """Returns the room round a value with no grid, where a cell reaches as far as its neighbours in the row."""
    room = value.padded(BESIDE * line, ABOVE * line)
    beside = [box for box in row if box.top < value.bottom and value.top < box.bottom]
    left = max((box.right for box in beside if box.right <= value.left), default=room.left)
    right = min((box.left for box in beside if box.left >= value.right), default=room.right)
    return Box.union([room, Box(left, room.top, right, room.bottom)])


def _drawn_cell(target: CheckedPlace, page: int, value: Box) -> tuple[Box, Box] | None:
    """Returns the cell that a person drew around this printing, and its row."""
    cell = target.label.test and target.label.test.cell
    if cell and cell.page == page and cell.box.contains(*value.centre):
        return cell.box, cell.box
    for grid in target.grids:
        if grid.page == page and (at := cell_at(grid, *value.centre)):
            merged = extent(grid, *at)
            return extent_box(grid, merged), extent_box(grid, Merge(merged.row, 0, merged.rows, shape(grid)[1]))
    return None

"""A grid's cells, and the words that lie in each."""

from bisect import bisect_right

from schema.geometry import Box, Grid, Merge
from schema.page.layout import reading_order
from schema.words import PageWords

Cell = tuple[int, int]
"""A row and a column, counted from 0."""


def shape(grid: Grid) -> tuple[int, int]:
    """Returns how many rows and columns it has."""
    return len(grid.ys) - 1, len(grid.xs) - 1


def covered(merge: Merge) -> list[Cell]:
    rows, columns = range(merge.row, merge.row + merge.rows), range(merge.column, merge.column + merge.columns)
    return [(row, column) for row in rows for column in columns]


def extent(grid: Grid, row: int, column: int) -> Merge:
    """Returns the merged cell that this one is part of, or the cell alone."""
    for merge in grid.merges:
        if 0 <= row - merge.row < merge.rows and 0 <= column - merge.column < merge.columns:
            return merge
    return Merge(row, column, 1, 1)


def extent_box(grid: Grid, cells: Merge) -> Box:
    """Returns the box of a block of cells, in the coordinates of places."""
    row, column, rows, columns = cells
    return Box(grid.xs[column], grid.ys[row], grid.xs[column + columns], grid.ys[row + rows]).turned(-grid.turn)


def cell_box(grid: Grid, row: int, column: int) -> Box:
    """Returns a cell's box in the coordinates of places. For part of a merged cell, it is the whole one's."""
    return extent_box(grid, extent(grid, row, column))


def outline(grid: Grid) -> Box:
    """Returns the box of the whole grid, in the coordinates of places."""
    return extent_box(grid, Merge(0, 0, *shape(grid)))


def upright_point(grid: Grid, x: float, y: float) -> tuple[float, float]:
    """Converts a point from the coordinates of places to those of the dividers."""
    return Box(x, y, x, y).turned(grid.turn)[:2]


def cell_at(grid: Grid, x: float, y: float) -> Cell | None:
    """Returns the cell at a point in the coordinates of places, heedless of merges."""
    x, y = upright_point(grid, x, y)
    if grid.xs[0] <= x < grid.xs[-1] and grid.ys[0] <= y < grid.ys[-1]:
        return bisect_right(grid.ys, y) - 1, bisect_right(grid.xs, x) - 1
    return None


def cell_words(grid: Grid, page: PageWords) -> dict[Cell, list[int]]:
    """Returns each cell's words, by their centres, in reading order.

    A merged cell is keyed by its top left, and a cell without words is left out.
    """
    corners = {cell: (merge.row, merge.column) for merge in grid.merges for cell in covered(merge)}
    cells: dict[Cell, list[int]] = {}
    for index in reading_order(page):
        if cell := cell_at(grid, *page.words[index].box.centre):
            cells.setdefault(corners.get(cell, cell), []).append(index)
    return cells

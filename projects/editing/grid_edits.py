"""The grid that each of a person's edits makes of the one that was there. An edit that can't apply changes nothing."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from schema.geometry import Box
from schema.grid import Grid, Merge
from schema.page.grid_cells import Cell, covered, extent, shape

Axis = Literal["xs", "ys"]

NARROWEST = 0.001
"""The least distance between two dividers, in page widths or heights."""


class Divider(NamedTuple):
    axis: Axis
    number: int
    """The outer edge is 0."""


def single_cell(page: int, region: Box, turn: int = 0) -> Grid:
    box = region.turned(turn)
    return Grid(page=page, xs=(box.left, box.right), ys=(box.top, box.bottom), turn=turn)


def dividers(grid: Grid, axis: Axis) -> tuple[float, ...]:
    return grid.xs if axis == "xs" else grid.ys


def column_names(grid: Grid) -> tuple[str | None, ...]:
    """One for each of the grid's columns, even if it was never given any."""
    count = shape(grid)[1]
    return (*grid.columns, *[None] * count)[:count]


def with_column(grid: Grid, column: int, name: str | None) -> Grid:
    names = column_names(grid)
    return grid.but(columns=(*names[:column], name, *names[column + 1 :]))


def moved(grid: Grid, divider: Divider, to: float) -> Grid:
    """A divider stops short of its neighbours and at the page's edge."""
    lines, at = list(dividers(grid, divider.axis)), divider.number
    low = lines[at - 1] + NARROWEST if at else 0.0
    high = lines[at + 1] - NARROWEST if at + 1 < len(lines) else 1.0
    if low > high:
        return grid
    lines[at] = round(min(max(to, low), high), 6)
    return grid.but(**{divider.axis: tuple(lines)})


def added(grid: Grid, axis: Axis, position: float) -> Grid:
    """Both halves are what the whole was. A divider outside the grid adds a row or a column to it."""
    lines, position = dividers(grid, axis), round(min(max(position, 0.0), 1.0), 6)
    if any(abs(line - position) < NARROWEST for line in lines):
        return grid
    at = bisect_left(lines, position)
    sources: list[list[int]] = [[band] for band in range(len(lines) - 1)]
    sources.insert(min(at, len(sources)), [at - 1] if 0 < at < len(lines) else [])
    return _rebanded(grid, axis, (*lines[:at], position, *lines[at:]), sources)


def removed(grid: Grid, divider: Divider) -> Grid:
    """Its two sides become one. Without an outer edge, the grid ends at the next divider."""
    lines, at = dividers(grid, divider.axis), divider.number
    if len(lines) == 2:
        return grid
    sources = [[band] for band in range(len(lines) - 1)]
    gone = sources.pop(min(at, len(sources) - 1))
    if 0 < at < len(lines) - 1:
        sources[at - 1] += gone
    return _rebanded(grid, divider.axis, (*lines[:at], *lines[at + 1 :]), sources)


def joined(grid: Grid, cells: Merge) -> Grid:
    """Without the dividers between these cells' rows or, if they lie in one row, between their columns."""
    axis: Axis = "ys" if cells.rows > 1 else "xs"
    first, count = (cells.row, cells.rows) if axis == "ys" else (cells.column, cells.columns)
    for _ in range(count - 1):
        grid = removed(grid, Divider(axis, first + 1))
    return grid


def with_headers(grid: Grid, rows: Iterable[int], are_headers: bool = True) -> Grid:
    headers = {*grid.header_rows, *rows} if are_headers else set(grid.header_rows) - set(rows)
    return grid.but(header_rows=tuple(sorted(headers)))


def headers_toggled(grid: Grid, cells: Merge) -> Grid:
    rows = range(cells.row, cells.row + cells.rows)
    return with_headers(grid, rows, not set(rows) <= set(grid.header_rows))


def block(grid: Grid, *corners: Cell) -> Merge:
    """The smallest rectangle that holds these cells and cuts through no merged one."""
    cells = _around([Merge(*corner, 1, 1) for corner in corners])
    while (grown := _around([cells, *(merge for merge in grid.merges if _meet(merge, cells))])) != cells:
        cells = grown
    return cells


def merged(grid: Grid, cells: Merge) -> Grid:
    cells = block(grid, *covered(cells))
    if cells == extent(grid, cells.row, cells.column):
        return grid
    return grid.but(merges=tuple(sorted((*split(grid, cells).merges, cells))))


def split(grid: Grid, cells: Merge) -> Grid:
    return grid.but(merges=tuple(merge for merge in grid.merges if not _meet(merge, cells)))


def _around(blocks: Sequence[Merge]) -> Merge:
    row, column = min(each.row for each in blocks), min(each.column for each in blocks)
    bottom, right = max(each.row + each.rows for each in blocks), max(each.column + each.columns for each in blocks)
    return Merge(row, column, bottom - row, right - column)


def _meet(a: Merge, b: Merge) -> bool:
    return -b.rows < b.row - a.row < a.rows and -b.columns < b.column - a.column < a.columns


def _rebanded(grid: Grid, axis: Axis, lines: tuple[float, ...], sources: list[list[int]]) -> Grid:
    """With other rows or columns. `sources` gives, for each new one, the old ones that it is made of."""
    merges: list[Merge] = []
    for merge in grid.merges:
        first, count = (merge.row, merge.rows) if axis == "ys" else (merge.column, merge.columns)
        bands = [band for band, olds in enumerate(sources) if any(first <= old < first + count for old in olds)]
        if not bands:
            continue
        if axis == "ys":
            wholes = [merge._replace(row=bands[0], rows=len(bands))]
            parts = [merge._replace(row=band, rows=1) for band in bands]
        else:
            wholes = [merge._replace(column=bands[0], columns=len(bands))]
            parts = [merge._replace(column=band, columns=1) for band in bands]
        # A new divider cuts a merged cell that was only one row or column thick, as it cuts the cells beside it.
        for each in parts if count == 1 else wholes:
            if each.rows * each.columns > 1 and not any(_meet(each, other) for other in merges):
                merges.append(each)
    changed = grid.but(merges=tuple(merges), **{axis: lines})
    if axis == "ys":
        headers = (row for row, olds in enumerate(sources) if set(olds) & set(grid.header_rows))
        return changed.but(header_rows=tuple(headers))
    names = column_names(grid)
    return changed.but(columns=tuple(next(filter(None, (names[old] for old in olds)), None) for olds in sources))

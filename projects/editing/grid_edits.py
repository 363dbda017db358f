"""The grid that each of a person's edits makes of the one that was there. An edit that can't apply changes nothing."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from schema.geometry import Box, Grid, Merge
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
    """Returns a name or None for each of the grid's columns, even if it was never given any."""
    count = shape(grid)[1]
    return (*grid.columns, *[None] * count)[:count]


def with_column(grid: Grid, column: int, name: str | None) -> Grid:
    names = column_names(grid)
    return grid.but(columns=(*names[:column], name, *names[column + 1 :]))


def moved(grid: Grid, divider: Divider, to: float) -> Grid:
    """Moves a divider, which stops short of its neighbours and at the page's edge."""
    lines = list(dividers(grid, divider.axis))
    at = divider.number
    low = lines[at - 1] + NARROWEST if at else 0.0
    high = lines[at + 1] - NARROWEST if at + 1 < len(lines) else 1.0
    if low > high:
        return grid
    lines[at] = round(min(max(to, low), high), 6)
    return grid.but(**{divider.axis: tuple(lines)})


def added(grid: Grid, axis: Axis, position: float) -> Grid:
    """Adds a divider. Both halves are what the whole was, and one outside the grid adds a row or a column."""
    lines = dividers(grid, axis)
    position = round(min(max(position, 0.0), 1.0), 6)
    if any(abs(line - position) < NARROWEST for line in lines):
        return grid
    at = bisect_left(lines, position)
    sources: list[list[int]] = [[band] for band in range(len(lines) - 1)]
    sources.insert(min(at, len(sources)), [at - 1] if 0 < at < len(lines) else [])
    return _rebanded(grid, axis, (*lines[:at], position, *lines[at:]), sources)


def removed(grid: Grid, divider: Divider) -> Grid:
    """Removes a divider, whose two sides become one. Without an outer edge, the grid ends at the next divider."""
    lines = dividers(grid, divider.axis)
    at = divider.number
    if len(lines) == 2:
        return grid
    sources = [[band] for band in range(len(lines) - 1)]
    gone = sources.pop(min(at, len(sources) - 1))
    if 0 < at < len(lines) - 1:
        sources[at - 1] += gone
    return _rebanded(grid, divider.axis, (*lines[:at], *lines[at + 1 :]), sources)


def joined(grid: Grid, cells: Merge) -> Grid:
    """Removes the dividers between these cells' rows or, if they lie in one row, between their columns."""
    axis: Axis = "ys" if cells.rows > 1 else "xs"
    bands = _bands(cells, axis)
    for _ in bands[1:]:
        grid = removed(grid, Divider(axis, bands.start + 1))
    return grid


def with_headers(grid: Grid, rows: Iterable[int], are_headers: bool = True) -> Grid:
    headers = {*grid.header_rows, *rows} if are_headers else set(grid.header_rows) - set(rows)
    return grid.but(header_rows=tuple(sorted(headers)))


def headers_toggled(grid: Grid, cells: Merge) -> Grid:
    rows = _bands(cells, "ys")
    return with_headers(grid, rows, not set(rows) <= set(grid.header_rows))


def is_heading(grid: Grid, row: int) -> bool:
    """Returns whether a row is one cell across the grid, and no header."""
    return row not in grid.header_rows and extent(grid, row, 0).columns == shape(grid)[1] > 1


def headings_toggled(grid: Grid, cells: Merge) -> Grid:
    for row in _bands(cells, "ys"):
        across = Merge(row, 0, 1, shape(grid)[1])
        parted = with_headers(split(grid, across), [row], False)
        grid = parted if is_heading(grid, row) else merged(parted, across)
    return grid


def block(grid: Grid, *corners: Cell) -> Merge:
    """Returns the smallest rectangle that holds these cells and cuts through no merged one."""
    cells = _around([Merge(*corner, 1, 1) for corner in corners])
    while True:
        grown = _around([cells, *(merge for merge in grid.merges if _meet(merge, cells))])
        if grown == cells:
            return cells
        cells = grown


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
    """Returns the grid with other rows or columns. `sources` gives, for each new one, the old ones that make it."""
    changed = grid.but(merges=_merges_after(grid, axis, sources), **{axis: lines})
    if axis == "ys":
        headers = (row for row, olds in enumerate(sources) if set(olds) & set(grid.header_rows))
        return changed.but(header_rows=tuple(headers))
    names = column_names(grid)
    return changed.but(columns=tuple(_first_name(names[old] for old in olds) for olds in sources))


def _first_name(names: Iterable[str | None]) -> str | None:
    return next(filter(None, names), None)


def _merges_after(grid: Grid, axis: Axis, sources: list[list[int]]) -> tuple[Merge, ...]:
    merges: list[Merge] = []
    for old in grid.merges:
        for merge in _merge_after(old, axis, sources):
            if merge.rows * merge.columns > 1 and not any(_meet(merge, other) for other in merges):
                merges.append(merge)
    return tuple(merges)


def _merge_after(merge: Merge, axis: Axis, sources: list[list[int]]) -> list[Merge]:
    """Returns what becomes of a merged cell. If it was one row or column thick, a new divider cuts it too."""
    own = _bands(merge, axis)
    bands = [band for band, olds in enumerate(sources) if any(old in own for old in olds)]
    if len(own) == 1:
        return [_in_bands(merge, axis, band, 1) for band in bands]
    return [_in_bands(merge, axis, bands[0], len(bands))] if bands else []


def _bands(cells: Merge, axis: Axis) -> range:
    """Returns the rows or the columns that these cells take."""
    if axis == "ys":
        return range(cells.row, cells.row + cells.rows)
    return range(cells.column, cells.column + cells.columns)


def _in_bands(cells: Merge, axis: Axis, first: int, count: int) -> Merge:
    return cells._replace(row=first, rows=count) if axis == "ys" else cells._replace(column=first, columns=count)

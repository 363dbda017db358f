"""A table that runs on over another page."""

from collections.abc import Sequence
from itertools import pairwise

from projects.editing.grid_edits import column_names, with_headers
from projects.editing.grid_outline import names_a_parent
from schema.fields import TableDef
from schema.geometry import Box, Grid
from schema.page.flows import flow_of
from schema.page.grid_cells import cell_words, shape
from schema.page.layout import reading_order, rows, text_of
from schema.text import letters
from schema.words import PageWords

_ALIKE = 88
"""Of 100. OCR seldom reads a header quite the same twice."""
_END_GAP = 3.0
"""Blank space that ends a table, in text heights."""


def repeated_headers(grid: Grid, page: PageWords, earlier: Grid, earlier_page: PageWords) -> Grid:
    """Marks as a header every row that says what the earlier grid's header says."""
    known = _header_texts(earlier, earlier_page)
    return with_headers(grid, (row for row, words in _row_words(grid, page).items() if _is_among(page, words, known)))


def region_after(
    grid: Grid, page: PageWords, following: PageWords, tables: Sequence[Box], table: TableDef | None = None
) -> Box | None:
    """Returns where the table goes on, given the tables found on the following page. None if nothing is there.

    One with lists inside its rows takes in every small table there, each with its heading.
    """
    shift = _shift(grid, page, following)
    strip = Box(max(grid.xs[0] + shift, 0.0), 0.0, min(grid.xs[-1] + shift, 1.0), 1.0)
    lines = _lines(following, strip.left, strip.right)
    known = _header_texts(grid, page)
    boxes = [box for box, _ in lines]
    headers = [box for box, words in lines if _is_among(following, words, known)]
    found = _small_tables(boxes, headers + _headings(table, grid, following, lines)) if table and table.lists else None
    found = found or _first_table_or_block([box.turned(following.turn) for box in tables], strip, boxes, headers)
    if found is None:
        return None
    return strip._replace(top=found.top, bottom=found.bottom).turned(-following.turn)


def _headings(table: TableDef, grid: Grid, page: PageWords, lines: list[tuple[Box, list[int]]]) -> list[Box]:
    return [box for box, words in lines if names_a_parent(table, grid, flow_of(page, words).text)]


def _small_tables(lines: list[Box], starts: list[Box]) -> Box | None:
    """Returns the extent from the first of the lines that start a table to the end of the last one's table."""
    last = _first_block(lines, max(starts, key=lambda box: box.top)) if starts else None
    return last._replace(top=min(box.top for box in starts)) if last else None


def _first_table_or_block(tables: list[Box], strip: Box, lines: list[Box], headers: list[Box]) -> Box | None:
    header = next(iter(headers), None)
    return _first_table(tables, strip, header) or _first_block(lines, header)


def _first_table(tables: list[Box], strip: Box, header: Box | None) -> Box | None:
    """Returns the highest table that fills most of the strip's width. With a header, it must start there."""
    for table in sorted(tables, key=lambda box: box.top):
        if table.shared_width(strip) <= strip.width / 2:
            continue
        if header is None:
            return table
        if table.top - _END_GAP * header.height < header.bottom < table.bottom:
            return table._replace(top=header.top)
    return None


def _first_block(lines: list[Box], header: Box | None) -> Box | None:
    """Returns the extent of the lines from the header, or from the top, down to the first wide gap."""
    below = [box for box in lines if not header or box.top >= header.top]
    if not below:
        return None
    ends = (above for above, under in pairwise(below) if under.top - above.bottom > _END_GAP * above.height)
    return below[0]._replace(bottom=next(ends, below[-1]).bottom)


def carried(grid: Grid, page: PageWords, proposed: Grid, following: PageWords) -> Grid:
    """Lays this grid's columns over the proposed rows. Only a repeated header is one: a page may begin with data."""
    shift = _shift(grid, page, following)
    shift = min(max(shift, -grid.xs[0]), 1 - grid.xs[-1])
    xs = tuple(round(x + shift, 6) for x in grid.xs)
    result = Grid(page=following.page, xs=xs, ys=proposed.ys, turn=following.turn, columns=column_names(grid))
    return repeated_headers(result, following, grid, page)


def _row_words(grid: Grid, page: PageWords) -> dict[int, list[int]]:
    whole_rows = grid.but(xs=(grid.xs[0], grid.xs[-1]), merges=())
    return {row: words for (row, _), words in cell_words(whole_rows, page).items()}


def _lines(page: PageWords, left: float, right: float) -> list[tuple[Box, list[int]]]:
    """Returns the upright page's lines of text between two edges."""
    words = page.upright.words
    order = {index: at for at, index in enumerate(reading_order(page))}
    lines = ([index for index in row.indices if left <= words[index].box.centre[0] < right] for row in rows(page))
    return [(Box.union(words[i].box for i in line), sorted(line, key=order.__getitem__)) for line in lines if line]


def _header_lines(grid: Grid, page: PageWords) -> list[tuple[Box, list[int]]]:
    spans = [(grid.ys[row], grid.ys[row + 1]) for row in grid.header_rows if row < shape(grid)[0]]
    lines = _lines(page, grid.xs[0], grid.xs[-1])
    if not spans:  # the drag may have begun just under the header
        return [(box, words) for box, words in lines if 0 < grid.ys[0] - box.centre[1] < _END_GAP * box.height]
    return [(box, words) for box, words in lines if any(top <= box.centre[1] < bottom for top, bottom in spans)]


def _header_texts(grid: Grid, page: PageWords) -> list[str]:
    """Returns the header's text row by row and line by line, since another page's dividers may cut it otherwise."""
    by_row = [words for row, words in _row_words(grid, page).items() if row in grid.header_rows]
    by_line = [words for _, words in _header_lines(grid, page)]
    parts = [*by_row, *by_line, [index for words in by_line for index in words]]
    return list(filter(None, (letters(text_of(page, words)) for words in parts)))


def _is_among(page: PageWords, words: Sequence[int], texts: Sequence[str]) -> bool:
    from rapidfuzz.fuzz import ratio

    own = letters(text_of(page, words))
    # Rows of figures differ in few characters, so those must match exactly.
    needed = 100 if 4 * sum(map(str.isdigit, own)) > len(own) else _ALIKE
    return any(ratio(own, text) >= needed for text in texts)


def _shift(grid: Grid, page: PageWords, following: PageWords) -> float:
    """Measures how far the repeated header stands to the right of the first, as on facing pages and scans."""
    headers = _header_lines(grid, page)
    if not headers:
        return 0.0
    box, words = max(headers, key=lambda line: len(line[1]))
    text = [letters(text_of(page, words))]
    repeats = (other for other, own in _lines(following, 0.0, 1.0) if _is_among(following, own, text))
    return next((other.left - box.left for other in repeats), 0.0)

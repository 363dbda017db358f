"""The regions of a page that look like tables."""

from itertools import pairwise
from statistics import median

from projects.pages.source import Source
from projects.structure.phrases import is_value
from schema.geometry import Box
from schema.page.layout import TextRow, rows, text_of
from schema.words import PageWords

PROSE_WORDS = 6
"""A row whose segments mostly have this many words is running text set in columns."""
WIDEST_BREAK = 3.5
"""Between two lines of one table, in text heights."""
MOST_LINES_BETWEEN = 3
"""Wrapped lines and headings between two rows of one table."""
FEWEST_CELLS = 7


def table_regions(source: Source, words: PageWords) -> list[Box]:
    """Returns the likely tables, top down on the upright page."""
    page = words.upright
    boxed = [box.turned(words.turn) for box in _boxed(source, words)]
    found = [box for box in boxed if _holds_cells(page, box)]
    for box in _aligned(page):
        found = _with_region(found, box)
    return sorted(found, key=lambda box: (box.top, box.left))


def _with_region(found: list[Box], box: Box) -> list[Box]:
    """Adds a region that is mostly new, joined with those that it touches: rules may box in only part of a table."""
    touched = [other for other in found if box.overlap(other)]
    if sum(box.overlap(other) for other in touched) >= 0.5 * box.area:
        return found
    return [other for other in found if other not in touched] + [Box.union([box, *touched])]


def _boxed(source: Source, words: PageWords) -> list[Box]:
    """Returns the ruled tables that PyMuPDF finds on a digital page, in the coordinates of places."""
    if not source.is_pdf or words.is_scanned:
        return []
    import pymupdf

    from projects.pages import pdf

    pymupdf.no_recommend_layout()
    # Not the document that is kept open, whose pages must stay turned.
    with pdf.open_pdf(source.path, source.password) as document, pdf.refusing_damage():
        page = document[words.page - 1]
        rotation = page.rotation
        page.set_rotation(0)  # the finder loses the crop box of a turned page
        to_place = pymupdf.Matrix(1 / page.rect.width, 1 / page.rect.height)
        finder = page.find_tables(use_layout=False)
        tables = [table for table in (finder.tables if finder else []) if min(table.row_count, table.col_count) > 1]
        return [Box(*pymupdf.Rect(table.bbox) * to_place).turned(rotation) for table in tables]


def _holds_cells(page: PageWords, box: Box) -> bool:
    """Whether a box holds rows of cells, unlike a chart's grid or a frame round a paragraph."""
    inside = tuple(word for word in page.words if box.contains(*word.box.centre))
    divided = [row for row in rows(PageWords(page.page, inside, page.aspect)) if len(row.segments) > 1]
    return len(divided) > 1 and sum(word.box.area for word in inside) > 0.03 * box.area


def _aligned(page: PageWords) -> list[Box]:
    """Returns a box round each run of lines whose parts line up."""
    if not page.words:
        return []
    height = median(word.box.height for word in page.words)
    boxes = []
    for run in _tabular_runs(page, height):
        if len(run) > 1 and sum(len(line.segments) for line in run) >= FEWEST_CELLS:
            boxes.append(Box.union(line.box for line in run).padded(height / 2 / page.aspect, height / 3))
    return boxes


def _tabular_runs(page: PageWords, height: float) -> list[list[TextRow]]:
    lines = rows(page)
    runs: list[list[TextRow]] = []
    last = 0
    for number, line in enumerate(lines):
        if not _is_tabular(page, line):
            continue
        if runs and _are_close(lines[last : number + 1], height) and _line_up(page, lines[last], line):
            runs[-1].append(line)
        else:
            runs.append([line])
        last = number
    return runs


def _are_close(lines: list[TextRow], height: float) -> bool:
    """Whether few enough lines, and no wide break, lie between the first and the last."""
    breaks = (below.box.top - above.box.bottom for above, below in pairwise(lines))
    return len(lines) - 2 <= MOST_LINES_BETWEEN and all(gap < WIDEST_BREAK * height for gap in breaks)


def _is_tabular(page: PageWords, line: TextRow) -> bool:
    if len(line.segments) == 2:
        return is_value(text_of(page, line.segments[1]))
    return len(line.segments) > 2 and median(map(len, line.segments)) < PROSE_WORDS


def _line_up(page: PageWords, above: TextRow, below: TextRow) -> bool:
    """Whether most of the sparser line's segments stand over or under one of the other's."""

    def extents(line: TextRow) -> list[tuple[float, float]]:
        return [(page.words[part[0]].box.left, page.words[part[-1]].box.right) for part in line.segments]

    few, many = sorted((extents(above), extents(below)), key=len)
    return sum(any(left < end and start < right for start, end in many) for left, right in few) >= 0.6 * len(few)

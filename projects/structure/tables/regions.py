"""The regions of a page that look like tables. For workers only."""

from statistics import median

from projects.pages.source import Source
from projects.structure.tables.sketch import is_value
from schema.geometry import Box
from schema.page.layout import TextRow, rows, text_of
from schema.words import PageWords

PROSE_WORDS = 6
"""A row whose segments mostly have this many words is running text set in columns."""
WIDEST_BREAK = 3.5
"""Between two lines of one table, in text heights."""
MOST_LINES_BETWEEN = 3
"""Wrapped lines and headings between two rows of one table."""


def table_regions(source: Source, words: PageWords) -> list[Box]:
    """Top down on the upright page."""
    page = words.upright
    boxed = [box.turned(words.turn) for box in _boxed(source, words)]
    found = [box for box in boxed if _holds_cells(page, box)]
    for box in _aligned(page):
        touched = [other for other in found if box.overlap(other)]
        # Rules may box in only a table's header, or some of its columns.
        if sum(box.overlap(other) for other in touched) < 0.5 * box.area:
            found = [other for other in found if other not in touched] + [Box.union([box, *touched])]
    return sorted(found, key=lambda box: (box.top, box.left))


def _boxed(source: Source, words: PageWords) -> list[Box]:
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
    """Unlike a chart's grid, or a frame round a paragraph."""
    inside = tuple(word for word in page.words if box.contains(*word.box.centre))
    divided = [row for row in rows(PageWords(page.page, inside, page.aspect)) if len(row.segments) > 1]
    return len(divided) > 1 and sum(word.box.area for word in inside) > 0.03 * box.area


def _aligned(page: PageWords) -> list[Box]:
    if not page.words:
        return []
    height = median(word.box.height for word in page.words)
    lines = rows(page)
    runs: list[list[int]] = []
    for number, line in enumerate(lines):
        if not _is_tabular(page, line):
            continue
        last = runs[-1][-1] if runs else None
        if (
            last is not None
            and number - last <= MOST_LINES_BETWEEN + 1
            and all(lines[n + 1].box.top - lines[n].box.bottom < WIDEST_BREAK * height for n in range(last, number))
            and _line_up(page, lines[last], line)
        ):
            runs[-1].append(number)
        else:
            runs.append([number])
    return [
        Box.union(lines[number].box for number in run).padded(height / 2 / page.aspect, height / 3)
        for run in runs
        if len(run) > 1 and sum(len(lines[number].segments) for number in run) >= 7
    ]


def _is_tabular(page: PageWords, line: TextRow) -> bool:
    if len(line.segments) == 2:
        return is_value(text_of(page, line.segments[1]))
    return len(line.segments) > 2 and median(map(len, line.segments)) < PROSE_WORDS


def _line_up(page: PageWords, above: TextRow, below: TextRow) -> bool:
    """Whether most of the sparser line's segments stand over or under one of the other's."""
    few, many = sorted(
        (
            [(page.words[part[0]].box.left, page.words[part[-1]].box.right) for part in line.segments]
            for line in (above, below)
        ),
        key=len,
    )
    return sum(any(left < end and start < right for start, end in many) for left, right in few) >= 0.6 * len(few)

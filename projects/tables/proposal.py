"""The grid proposed for a table, and where a page's tables are. Run these in a worker."""

from itertools import pairwise

from projects.pages.source import Source
from projects.pages.words import page_words
from schema.geometry import Box
from schema.grid import Grid
from schema.layout import rows
from schema.words import PageWords


def propose_grid(source: Source, page: int, region: Box) -> Grid:
    """`region` is in the coordinates of places."""
    words = page_words(source, page)
    area = region.clamped().turned(words.turn)
    inside = tuple(word for word in words.upright.words if area.contains(*word.box.centre))
    lines = rows(PageWords(page, inside, words.upright.aspect))
    spans = sorted((inside[s[0]].box.left, inside[s[-1]].box.right) for line in lines for s in line.segments)
    xs, reach = [], 1.0
    for number, (left, right) in enumerate(spans):
        if number and left > reach:
            xs.append((left + reach) / 2)
        reach = max(reach, right) if number else right
    ys = sorted({(above.box.centre[1] + below.box.centre[1]) / 2 for above, below in pairwise(lines)})
    xs, ys = [area.left, *xs, area.right], [area.top, *ys, area.bottom]
    return Grid(page=page, xs=tuple(xs), ys=tuple(ys), turn=words.turn, header_rows=(0,) if len(ys) > 2 else ())


def find_tables(source: Source, page: int) -> list[Box]:
    """The regions of likely tables, in the coordinates of places."""
    if not source.is_pdf:
        return []
    from projects.pages import pdf

    with pdf.open_pdf(source.path, source.password) as document:
        sheet = document[page - 1]
        width, height = sheet.rect.width, sheet.rect.height
        boxes = [table.bbox for table in sheet.find_tables(use_layout=False).tables]
    return [
        Box(left / width, top / height, right / width, bottom / height).clamped() for left, top, right, bottom in boxes
    ]

"""The grid proposed for a table, and where a page's tables are. Run these in a worker."""

from projects.pages.source import Source
from projects.pages.words import page_words
from schema.errors import Refusal
from schema.geometry import Box, Grid


def propose_grid(source: Source, page: int, region: Box) -> Grid:
    """Proposes a grid for a region, given in the coordinates of places. Without text it is a single cell."""
    from projects.structure.tables.columns import column_dividers, parted_at
    from projects.structure.tables.frame import sketch_region
    from projects.structure.tables.merges import find_merges
    from projects.structure.tables.rows import find_rows

    if min(region.clamped().width, region.clamped().height) <= 0:
        raise Refusal("That part of the page is empty. Drag round the whole table.")
    words = page_words(source, page)
    area = region.turned(words.turn).clamped()
    sketched = sketch_region(source, words, area)
    if sketched is None:
        return Grid(page=page, xs=(area.left, area.right), ys=(area.top, area.bottom), turn=words.turn)
    sketch, frame = sketched
    xs = column_dividers(sketch)
    sketch = parted_at(sketch, xs)
    rows = find_rows(sketch, xs)
    inner_xs, inner_ys = frame.page_dividers(sketch, xs, 0), frame.page_dividers(sketch, rows.dividers, 1)
    return Grid(
        page=page,
        xs=(area.left, *inner_xs, area.right),
        ys=(area.top, *inner_ys, area.bottom),
        turn=words.turn,
        header_rows=tuple(range(rows.header)),
        merges=tuple(find_merges(sketch, xs, rows)),
    )


def find_tables(source: Source, page: int) -> list[Box]:
    """Returns the regions of likely tables, in the coordinates of places."""
    from projects.structure.tables.regions import table_regions

    words = page_words(source, page)
    return [box.turned(-words.turn).clamped() for box in table_regions(source, words)]

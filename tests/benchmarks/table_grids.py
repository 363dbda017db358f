"""How well the proposed grid matches the tables of the ICDAR 2013 competition. See docs/benchmarks.md.

python -m tests.benchmarks.table_grids [--part development|held-out] [--scans N] [--each]
"""

import argparse
import random
import tempfile
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple
from xml.etree import ElementTree

from projects.pages.probe import probe
from projects.pages.render import page_image
from projects.pages.source import Source
from projects.pages.words import page_words
from projects.structure.tables.proposal import find_tables, propose_grid
from schema.geometry import Box, Merge
from schema.page.grid_cells import cell_words, covered, extent
from schema.page.layout import text_of

DATA = Path(__file__).resolve().parents[3] / "shared" / "data" / "tables"
SLACK = (2, 8)
"""How far a drag overshoots each side of the table's text, in points."""
SCAN_DPI = 200
SCAN_SKEW = 0.7
"""In degrees, at most."""

Cells = dict[Merge, str]


class Table(NamedTuple):
    name: str
    source: Source
    page: int
    region: Box
    cells: Cells


def open_source(path: Path, cache: Path) -> Source:
    return Source(path, probe(path).pages, cache)


def parts() -> dict[str, list[Path]]:
    american = sorted(DATA.glob("us-*.pdf"))
    return {"development": sorted(DATA.glob("eu-*.pdf")) + american[::2], "held-out": american[1::2]}


def true_tables(path: Path, cache: Path) -> Iterator[Table]:
    source = open_source(path, cache)
    for number, region in enumerate(ElementTree.parse(path.with_name(f"{path.stem}-str.xml")).iter("region"), 1):
        page, cells, points = int(region.get("page")), {}, []
        width, height = source.page(page)[:2]
        for cell in region.iter("cell"):
            row, column = int(cell.get("start-row")), int(cell.get("start-col"))
            rows, columns = int(cell.get("end-row", row)) - row + 1, int(cell.get("end-col", column)) - column + 1
            cells[Merge(row, column, rows, columns)] = cell.findtext("content") or ""
            edges = {key: float(value) for key, value in cell.find("bounding-box").items()}
            points += [(edges[f"x{end}"] / width, 1 - edges[f"y{end}"] / height) for end in (1, 2)]
        name = f"{path.stem}/{number}"
        drag, tight = random.Random(name), Box.around(points)
        outwards = (-1 / width, -1 / height, 1 / width, 1 / height)
        loose = Box(*(edge + drag.uniform(*SLACK) * step for edge, step in zip(tight, outwards, strict=True)))
        yield Table(name, source, page, loose.clamped(), cells)


def scanned(table: Table, folder: Path) -> Table:
    """The table's page as a slightly skewed JPEG, turned about the table's middle."""
    image = page_image(table.source, table.page, SCAN_DPI)
    skew = random.Random(table.name).uniform(-SCAN_SKEW, SCAN_SKEW)
    x, y = table.region.centre
    image = image.rotate(skew, resample=3, center=(x * image.width, y * image.height), fillcolor="white")
    path = folder / f"{table.name.replace('/', '-')}.jpg"
    image.convert("L").save(path, quality=75)
    return table._replace(source=open_source(path, folder), page=1)


def relations(cells: Cells) -> Counter:
    """Each cell with text, paired with the nearest such cell to its right and below it."""
    texts = {cell: "".join(filter(str.isalnum, unicodedata.normalize("NFKC", cells[cell]).lower())) for cell in cells}
    owners = {slot: cell for cell in cells if cells[cell].strip() for slot in covered(cell)}
    pairs = set()
    for axis in (0, 1):
        for before, after in pairwise(sorted(owners, key=lambda slot: (slot[axis], slot[1 - axis]))):
            if before[axis] == after[axis] and owners[before] != owners[after]:
                pairs.add((axis, owners[before], owners[after]))
    return Counter((axis, texts[first], texts[second]) for axis, first, second in pairs)


def proposed(table: Table) -> Counter:
    grid, words = propose_grid(table.source, table.page, table.region), page_words(table.source, table.page)
    return relations({extent(grid, *cell): text_of(words, found) for cell, found in cell_words(grid, words).items()})


def finder(**options) -> Callable[[Table], Counter]:
    """PyMuPDF's finder, clipped to the region with room for the outer ruling, and with its own text."""

    def read(table: Table) -> Counter:
        import pymupdf

        found = Counter()
        with pymupdf.open(table.source.path) as document:
            page = document[table.page - 1]
            width, height = page.rect.width, page.rect.height
            clip = pymupdf.Rect(table.region) * pymupdf.Matrix(width, height) + (-15, -15, 15, 15)
            for each in page.find_tables(clip=clip, **options).tables:
                xs, ys = (sorted({cell[axis] for cell in each.cells}) for axis in (0, 1))
                cells = {}
                for row, texts in zip(each.rows, each.extract(), strict=True):
                    for box, text in zip(row.cells, texts, strict=True):
                        if box:
                            rows = sum(box[1] <= y < box[3] - 1 for y in ys)
                            columns = sum(box[0] <= x < box[2] - 1 for x in xs)
                            cells[Merge(ys.index(box[1]), xs.index(box[0]), rows, columns)] = text or ""
                found += relations(cells)
        return found

    return read


def f1(right: float, found: float, true: float) -> float:
    return 2 * right / (found + true)


def report(title: str, tables: list[Table], read: Callable[[Table], Counter], each: bool) -> None:
    counts, seconds = defaultdict(list), []
    for table in tables:
        page_words(table.source, table.page)
        started = time.process_time()
        found, true = read(table), relations(table.cells)
        seconds.append(time.process_time() - started)
        count = ((found & true).total(), found.total(), true.total())
        counts[table.name.split("/")[0]].append(count)
        if each and f1(*count) < 0.98:
            print(f"  {table.name} page {table.page}: {f1(*count):.2f} of {true.total()}")
    documents = [[sum(column) for column in zip(*document, strict=True)] for document in counts.values()]
    right, found, true = (sum(column) for column in zip(*documents, strict=True))
    precision, recall = mean(r / (f or 1) for r, f, _ in documents), mean(r / t for r, _, t in documents)
    print(
        f"{title:38} {len(tables)} tables  precision {right / (found or 1):.3f}  recall {right / true:.3f}"
        f"  F1 {f1(right, found, true):.3f}  by document {2 * precision * recall / (precision + recall or 1):.3f}"
        f"  median {median(seconds):.2f} s"
    )


def report_offers(title: str, tables: list[Table]) -> None:
    """On every page of the documents, with tables or without."""
    offered = right = 0
    for source in {table.source for table in tables}:
        for page in source.page_numbers:
            boxes = find_tables(source, page)
            true = [table.region for table in tables if (table.source, table.page) == (source, page)]
            offered += len(boxes)
            right += sum(any(box.iou(region) > 0.6 for box in boxes) for region in true)
    print(f"{title:38} {right} of {len(tables)} tables among {offered} offers")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["development", "held-out"])
    parser.add_argument("--scans", type=int, default=0, help="also read the first table of this many files by OCR")
    parser.add_argument("--each", action="store_true", help="list the tables with mistakes")
    options = parser.parse_args()
    if not DATA.is_dir():
        raise SystemExit("Skipped: the public documents in ../shared/data are not here.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part, paths in parts().items():
            if options.part not in (None, part):
                continue
            tables = [table for path in paths for table in true_tables(path, folder)]
            report(f"{part}: proposed grid", tables, proposed, options.each)
            report(f"{part}: PyMuPDF, lines", tables, finder(use_layout=False), False)
            report(f"{part}: PyMuPDF, text", tables, finder(use_layout=False, strategy="text"), False)
            report_offers(f"{part}: offered regions", tables)
            if firsts := [table for table in tables if table.name.endswith("/1")][: options.scans]:
                report(f"{part}: proposed grid, scans", [scanned(t, folder) for t in firsts], proposed, options.each)


if __name__ == "__main__":
    main()

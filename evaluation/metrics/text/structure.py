"""A page's text as cells: those of its Markdown, HTML and LaTeX tables, and one for each plain line."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import NamedTuple

import regex

from evaluation.metrics.text.markup import bare, without_controls, without_formatting, without_tags

_WIDEST_SPAN = 200
_TABLE_EDGE = regex.compile(r"<(/?)table\b[^<>]*>", regex.IGNORECASE)
_TABULAR = regex.compile(r"\\begin\{tabular\}\{(?:[^{}]|\{[^{}]*\})*\}(.*?)\\end\{tabular\}", regex.DOTALL)
_PIPE = regex.compile(r"(?<!\\)\|")
_RULE = regex.compile(r"(?=.*-)(?=.*[|+])[\s|:+=-]+")
_COLUMN_GAP = regex.compile(r"\s{2,}|\n")
_FIGURE = regex.compile(r"(?!\d{4}$)\P{L}*\d\P{L}*")
"""A year may be a heading."""


class MarkupCell(NamedTuple):
    """A cell as the markup has it."""

    text: str
    across: int = 1
    down: int = 1


@dataclass(eq=False)
class TextCell:
    text: str
    rows: range
    """Counted through the page, lines and tables alike."""
    columns: range = range(1)
    table: "TextTable | None" = None
    start: int = 0
    """In the page's `text`."""

    def level_with(self, other: "TextCell") -> bool:
        return self.rows.start < other.rows.stop and other.rows.start < self.rows.stop

    def over(self, other: "TextCell") -> bool:
        in_line = self.columns.start < other.columns.stop and other.columns.start < self.columns.stop
        return self.table is other.table and in_line and self.rows.stop <= other.rows.start


@dataclass(eq=False)
class TextTable:
    cells: list[TextCell] = field(default_factory=list)
    body: int = 0
    """The first row under the headings."""

    def headings(self, cell: TextCell) -> list[TextCell]:
        return [each for each in self.cells if each.rows.start < self.body and each.text and each.over(cell)]


class CellStretch(NamedTuple):
    """Part of a cell, or of several if it wraps. The offsets are in the page's `text`."""

    cell: TextCell
    start: int
    end: int
    rest: tuple["CellStretch", ...] = ()
    """Its further lines, where other cells' text stands between them."""

    @property
    def pieces(self) -> tuple["CellStretch", ...]:
        return (self, *self.rest)

    def overlaps(self, other: "CellStretch") -> bool:
        return any(a.start < b.end and b.start < a.end for a in self.pieces for b in other.pieces)

    def holds(self, other: "CellStretch") -> bool:
        """Returns whether the other starts within this."""
        return self.start <= other.start < self.end

    def is_inside(self, other: "CellStretch") -> bool:
        """Returns whether the other has all of this, and more."""
        is_same = (self.start, self.end) == (other.start, other.end)
        return other.start <= self.start and self.end <= other.end and not is_same


class Structure:
    """A page's text as rows of cells."""

    def __init__(self, text: str) -> None:
        self.rows: list[list[TextCell]] = []
        """A cell that spans rows is in each."""
        for block in _blocks(without_controls(text)):
            if isinstance(block, str):
                self.rows.append([TextCell(block, range(len(self.rows), len(self.rows) + 1))])
            else:
                self._add_table(block)
        self.cells = list(dict.fromkeys(cell for row in self.rows for cell in row))
        start = 0
        for cell in self.cells:
            cell.start = start
            start += len(cell.text) + 1
        self.text = "\n".join(cell.text for cell in self.cells)
        self._starts = [cell.start for cell in self.cells]

    def _add_table(self, rows: list[list[MarkupCell]]) -> None:
        table = TextTable()
        first = len(self.rows)
        grid: list[dict[int, TextCell]] = [{} for _ in rows]
        for number, row in enumerate(rows):
            column = 0
            for text, across, down in row:
                while column in grid[number]:
                    column += 1
                spanned = range(first + number, first + min(len(rows), number + down))
                cell = TextCell(text, spanned, range(column, column + across), table)
                table.cells.append(cell)
                for at in spanned:
                    grid[at - first].update(dict.fromkeys(cell.columns, cell))
        self.rows += [list(dict.fromkeys(row[column] for column in sorted(row))) for row in grid]
        table.body = first + _heading_rows(rows)

    def stretch(self, start: int, end: int) -> CellStretch:
        return CellStretch(self.cells[bisect_right(self._starts, start) - 1], start, end)

    def whole(self, cell: TextCell) -> CellStretch:
        return CellStretch(cell, cell.start, cell.start + len(cell.text))

    def read(self, stretch: CellStretch) -> str:
        return " ".join(word for piece in stretch.pieces for word in self.text[piece.start : piece.end].split())

    def lines(self, stretch: CellStretch) -> range:
        """Returns the rows from its first character to its last."""
        last = self.stretch(stretch.pieces[-1].end - 1, 0).cell
        return range(stretch.cell.rows.start, max(stretch.cell.rows.stop, last.rows.stop))

    def beside(self, stretch: CellStretch) -> tuple[str, str]:
        """Returns what its row has before it and after it, with a tab between columns."""
        first, last = self.rows[stretch.cell.rows.start], self.rows[self.lines(stretch)[-1]]
        start, end = min(cell.start for cell in first), max((self.whole(cell).end for cell in last), default=0)
        before, after = self.text[start : stretch.start], self.text[stretch.pieces[-1].end : end]
        return _COLUMN_GAP.sub("\t", before), _COLUMN_GAP.sub("\t", after)

    def trimmed(self, stretch: CellStretch) -> CellStretch:
        """Returns the stretch without the colon that its caption ends in."""
        return stretch._replace(start=stretch.end - len(self.text[stretch.start : stretch.end].lstrip(" :：")))

    def under(self, cell: TextCell) -> list[TextCell]:
        row = self.rows[cell.rows.stop] if cell.rows.stop < len(self.rows) else []
        return [each for each in row if cell.over(each)]

    def above(self, cell: TextCell) -> str:
        """Returns the text of the two rows over a cell."""
        rows = self.rows[max(0, cell.rows.start - 2) : cell.rows.start]
        return " ".join(each.text for row in rows for each in row)

    def row_name(self, cell: TextCell) -> TextCell | None:
        before = (each for each in self.rows[cell.rows.start] if each.columns.start < cell.columns.start)
        return next((each for each in before if any(map(str.isalpha, each.text))), None)

    def where(self, cell: TextCell) -> str:
        if cell.table is None:
            return f"in the line “{' '.join(cell.text.split())[:120]}”"
        name = self.row_name(cell)
        headings = " · ".join(each.text for each in cell.table.headings(cell))
        row = f"the row “{name.text[:80]}”" if name else f"row {cell.rows.start - cell.table.cells[0].rows.start + 1}"
        return f"in {row}, " + (f"under “{headings[:120]}”" if headings else f"column {cell.columns.start + 1}")


def _heading_rows(rows: list[list[MarkupCell]]) -> int:
    """Returns how many rows are headings: those over the first with a figure, or in a table of words, one."""
    return next((at for at, row in enumerate(rows) if any(_FIGURE.fullmatch(cell.text) for cell in row)), 1)


def _blocks(text: str) -> Iterator[str | list[list[MarkupCell]]]:
    text = _TABULAR.sub(lambda table: f"<table>{_tabular_rows(table[1])}</table>", text)
    depth = done = 0
    for edge in _TABLE_EDGE.finditer(text):
        if not edge[1] and not depth:
            yield from _plain_blocks(text[done : edge.start()])
            done = edge.start()
        elif edge[1] and depth == 1:
            yield from _HtmlTable(text[done : edge.end()]).blocks
            done = edge.end()
        depth = max(0, depth + (-1 if edge[1] else 1))
    yield from _HtmlTable(text[done:]).blocks if depth else _plain_blocks(text[done:])


def _tabular_rows(body: str) -> str:
    def cell(text: str) -> str:
        span = regex.search(r"\\multicolumn\{(\d+)\}", text)
        return f"<td colspan={span[1] if span else 1}>{text}"

    return "".join("<tr>" + "".join(map(cell, regex.split(r"(?<!\\)&", row))) for row in body.split("\\\\"))


def _plain_blocks(text: str) -> Iterator[str | list[list[MarkupCell]]]:
    """Yields the lines of a text without HTML tables, and its tables of pipes or tabs."""
    rows: list[list[str]] = []
    lines = text.splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if _is_rule(line, is_second_row=len(rows) == 1):
            continue
        if cells := _cells_of_row(line, following, is_in_table=bool(rows)):
            rows.append(cells)
            continue
        if rows:
            yield _with_spans(rows)
            rows = []
        parts = without_formatting(without_tags(line, "\n")).split("\n")
        yield from (part.rstrip() for part in parts if part.strip())
    if rows:
        yield _with_spans(rows)


def _is_rule(line: str, *, is_second_row: bool) -> bool:
    """Returns whether a line only rules a table. Single dashes do so only under its first row."""
    if _RULE.fullmatch(line) and "--" in line.replace(":", "-"):
        return True
    return is_second_row and bool(regex.fullmatch(r"\|( ?- ?\|)+", line))


def _cells_of_row(line: str, following: str, *, is_in_table: bool) -> list[str] | None:
    """Returns a line's cells, if it is a table's row."""
    is_fenced = line.lstrip().startswith("|") and line.rstrip().endswith("|")
    if _PIPE.search(line) and (is_in_table or is_fenced or _RULE.fullmatch(following)):
        return _PIPE.split(line.strip().removeprefix("|").removesuffix("|"))
    if "\t" in line.strip() and (is_in_table or "\t" in following):
        return line.split("\t")
    return None


def _with_spans(texts: list[list[str]]) -> list[list[MarkupCell]]:
    """Returns a Markdown table's cells. It has no spans, so empty cells after a heading are taken as its own."""
    rows = [[MarkupCell(bare(text)) for text in row] for row in texts]
    for number in range(_heading_rows(rows) - 1):
        below = [text.strip() for text in texts[number + 1]]
        merged: list[MarkupCell] = []
        for column, cell in enumerate(rows[number]):
            if column > 1 and not cell.text and merged[-1].text and any(below[column : column + 1]):
                merged[-1] = merged[-1]._replace(across=merged[-1].across + 1)
            else:
                merged.append(cell)
        rows[number] = merged
    return rows


class _HtmlTable(HTMLParser):
    """A parser of HTML tables. End tags may be left out, and a table inside a cell becomes a table of its own."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self._tables: list[list[list[MarkupCell]]] = []
        self._open: list[list[list[MarkupCell]]] = []
        self._in_cell = False
        self._loose = ""
        self.feed(markup)
        self.close()
        tables = [
            [[cell._replace(text=bare(cell.text)) for cell in row] for row in rows if row] for rows in self._tables
        ]
        blocks: list[str | list[list[MarkupCell]]] = [bare(self._loose), *tables]
        self.blocks = [each for each in blocks if each]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self._open.append([[]])
            self._tables.append(self._open[-1])
            self._in_cell = False
        elif tag == "tr" and self._open:
            self._open[-1].append([])
            self._in_cell = False
        elif tag in ("td", "th") and self._open:
            self._open[-1][-1].append(
                MarkupCell("", *(_span(dict(attrs).get(name)) for name in ("colspan", "rowspan")))
            )
            self._in_cell = True
        else:
            self.handle_data(without_tags(f"<{tag}>"))

    def handle_endtag(self, tag: str) -> None:
        if tag == "table" and self._open:
            self._open.pop()
            self._in_cell = bool(self._open and self._open[-1][-1])

    def handle_data(self, data: str) -> None:
        if self._in_cell:
            row = self._open[-1][-1]
            row[-1] = row[-1]._replace(text=row[-1].text + data)
        else:
            self._loose += data


def _span(given: str | None) -> int:
    digits = regex.match(r"\s*([0-9]{1,4})", given or "")
    return min(_WIDEST_SPAN, max(1, int(digits[1]))) if digits else 1

"""Which cells are one: titles over several columns, and stubs beside several rows."""

from bisect import bisect
from collections import defaultdict
from itertools import pairwise

from projects.structure.tables.rows import Rows, columns_of
from projects.structure.tables.sketch import CellPhrase, Sketch, box_of, level, ruled_share
from schema.grid import Merge


def find_merges(sketch: Sketch, xs: list[float], rows: Rows) -> list[Merge]:
    cells = _Cells(sketch, xs, rows)
    merges: list[Merge] = []
    open_above: dict[range, int] = {}
    for row in range(len(rows.dividers) + 1):
        reaching = {}
        for span in cells.spans(row):
            index = open_above.get(span)
            if index is not None and cells.continues(merges[index].row, row, span):
                merges[index] = merges[index]._replace(rows=merges[index].rows + 1)
            else:
                index = len(merges)
                merges.append(Merge(row, span.start, 1, len(span)))
            reaching[span] = index
        open_above = reaching
    return [
        merge
        for merge in merges
        if merge.rows * merge.columns > 1
        and cells.phrases(range(merge.row, merge.row + merge.rows), range(merge.column, merge.column + merge.columns))
    ]


class _Cells:
    def __init__(self, sketch: Sketch, xs: list[float], rows: Rows) -> None:
        self.sketch, self.xs, self.header = sketch, xs, rows.header
        box = sketch.box
        self.sides = [box.left, *xs, box.right]
        self.ys = [box.top, *rows.dividers, box.bottom]
        self.by_row: dict[int, list[CellPhrase]] = defaultdict(list)
        for line in sketch.lines:
            self.by_row[bisect(rows.dividers, level(line))] += line
        self.inked = list(pairwise(self.sides))
        """The part of each column that its own text covers."""
        for column in range(len(xs) + 1):
            own = [p for line in sketch.lines for p in line if columns_of(p, xs) == range(column, column + 1)]
            if own:
                self.inked[column] = box_of(own)[::2]
        self.ruled_columns = {
            column
            for column in range(1, len(xs) + 1)
            if any(self.is_walled(row, column) for row in range(len(self.ys) - 1))
        }

    def phrases(self, rows: range, span: range) -> list[CellPhrase]:
        return [phrase for row in rows for phrase in self.by_row[row] if columns_of(phrase, self.xs)[0] in span]

    def is_walled(self, row: int, column: int) -> bool:
        """Whether a rule runs down the left of that cell."""
        return ruled_share(self.sketch.down, self.sides[column], *self.ys[row : row + 2]) > 0.5

    def is_roofed(self, row: int, column: int) -> bool:
        return ruled_share(self.sketch.across, self.ys[row], *self.inked[column]) > 0.5

    def spans(self, row: int) -> list[range]:
        """The row's cells, as ranges of columns."""
        count = len(self.xs) + 1
        taken = [columns_of(phrase, self.xs) for phrase in self.by_row[row]]
        joined = {column for span in taken for column in span[1:] if not self.is_walled(row, column)}

        def join(span: range) -> None:
            inside = [own for own in taken if own[0] <= span[-1] and own[-1] >= span[0]]
            is_one = inside and max(own[0] for own in inside) <= min(own[-1] for own in inside)
            if is_one and not any(self.is_walled(row, column) for column in span[1:]):
                joined.update(span[1:])
                taken.append(span)

        walls = [column for column in range(1, count) if self.is_walled(row, column)]
        if walls or row < self.header or not any(phrase.is_value for phrase in self.by_row[row]):
            for start, stop in pairwise([0, *walls, count]):
                if self.ruled_columns.issuperset(range(start + 1, stop)):
                    join(range(start, stop))
        underlined: set[int] = set()
        if row + 1 < self.header:
            for rule in self.sketch.across:
                if rule.at == self.ys[row + 1]:
                    under = [c for c in range(count) if rule.start < sum(self.inked[c]) / 2 < rule.end]
                    if under and under[0]:
                        join(range(under[0], under[-1] + 1))
                        if joined.issuperset(under[1:]):
                            underlined.update(under)
        if row + 1 < self.header or (len(taken) == 1 and len(taken[0]) > 1):
            for phrase in self.by_row[row]:
                if columns_of(phrase, self.xs)[0] not in underlined:
                    join(self._centred_over(phrase, taken, row))
        return [range(*ends) for ends in pairwise([c for c in range(count + 1) if c not in joined])]

    def _centred_over(self, title: CellPhrase, taken: list[range], row: int) -> range:
        """The widest run of free columns that has the title in its middle."""
        own = columns_of(title, self.xs)
        if not own[0]:
            return own
        others = {column for span in taken if own[0] not in span for column in span}
        middle = title.box.centre[0]
        titles = [other.box.centre[0] for other in self.by_row[row] if columns_of(other, self.xs)[0]]
        free = [
            column
            for column in range(1, len(self.inked))
            if column not in others and min(titles, key=lambda x: abs(x - sum(self.inked[column]) / 2)) == middle
        ]
        runs = [
            range(first, last + 1)
            for first in free
            for last in free
            if first <= own[0] <= own[-1] <= last
            and abs((self.inked[first][0] + self.inked[last][1]) / 2 - middle) < 1.5
        ]
        return max(runs, key=len, default=own)

    def continues(self, top: int, row: int, span: range) -> bool:
        """Whether the cell that starts in row `top` goes on into `row`."""
        if row == self.header or any(self.is_roofed(row, column) for column in span):
            return False
        if row < self.header:
            return True
        roofed = sum(self.is_roofed(row, column) for column in range(len(self.inked)))
        # A short rule above a sum says nothing about the cells beside it.
        boxed = self.is_walled(row, max(1, span.start)) if self.xs else False
        if not roofed or not (boxed or (2 * roofed > len(self.inked) and span.start == 0)):
            return False
        above, below = self.phrases(range(top, row), span), self.phrases(range(row, row + 1), span)
        if not above or not below:
            return True
        return not below[0].is_value and box_of(below).top - box_of(above).bottom < 0.8

"""Which cells are one: titles over several columns, and headings beside several rows."""

from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise, product

from projects.structure.phrases import Phrase, box_of
from projects.structure.tables.rows import Rows, columns_of
from projects.structure.tables.sketch import Sketch, level, ruled_share
from schema.geometry import Merge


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
    return [merge for merge in merges if merge.rows * merge.columns > 1 and cells.has_text(merge)]


@dataclass
class _Joins:
    """What is known so far of one row's cells."""

    row: int
    taken: list[range]
    """The columns of each phrase, and of each cell that was widened."""
    joined: set[int]
    """The columns that are one cell with the column before."""


class _Cells:
    def __init__(self, sketch: Sketch, xs: list[float], rows: Rows) -> None:
        self.sketch = sketch
        self.xs = xs
        self.header = rows.header
        self.column_count = len(xs) + 1
        box = sketch.box
        self.sides = [box.left, *xs, box.right]
        self.ys = [box.top, *rows.dividers, box.bottom]
        self.by_row: dict[int, list[Phrase]] = defaultdict(list)
        for line in sketch.lines:
            self.by_row[bisect(rows.dividers, level(line))] += line
        self.inked = [self._inked(column) for column in range(self.column_count)]
        """The left and right of each column's own text."""
        self.ruled_columns = {column for column in range(1, self.column_count) if self._is_ever_walled(column)}

    def _inked(self, column: int) -> tuple[float, float]:
        own = [phrase for phrase in self.sketch.phrases if columns_of(phrase, self.xs) == range(column, column + 1)]
        if not own:
            return self.sides[column], self.sides[column + 1]
        box = box_of(own)
        return box.left, box.right

    def _middle(self, column: int) -> float:
        return sum(self.inked[column]) / 2

    def _is_ever_walled(self, column: int) -> bool:
        return any(self.is_walled(row, column) for row in range(len(self.ys) - 1))

    def has_text(self, merge: Merge) -> bool:
        rows = range(merge.row, merge.row + merge.rows)
        return bool(self.phrases(rows, range(merge.column, merge.column + merge.columns)))

    def phrases(self, rows: range, span: range) -> list[Phrase]:
        return [phrase for row in rows for phrase in self.by_row[row] if columns_of(phrase, self.xs)[0] in span]

    def is_walled(self, row: int, column: int) -> bool:
        """Whether a rule runs down the left of that cell."""
        return ruled_share(self.sketch.down, self.sides[column], *self.ys[row : row + 2]) > 0.5

    def is_roofed(self, row: int, column: int) -> bool:
        """Whether a rule runs along the top of that cell."""
        return ruled_share(self.sketch.across, self.ys[row], *self.inked[column]) > 0.5

    def spans(self, row: int) -> list[range]:
        """Returns the row's cells, as ranges of columns."""
        taken = [columns_of(phrase, self.xs) for phrase in self.by_row[row]]
        crossed = {column for span in taken for column in span[1:] if not self.is_walled(row, column)}
        joins = _Joins(row, taken, crossed)
        self._join_where_rules_are_missing(joins)
        self._join_under_titles(joins)
        edges = [column for column in range(self.column_count + 1) if column not in joins.joined]
        return [range(start, stop) for start, stop in pairwise(edges)]

    def _join(self, joins: _Joins, span: range) -> None:
        """Makes these columns one cell, if they hold one text and no rule parts them."""
        inside = [own for own in joins.taken if own[0] <= span[-1] and own[-1] >= span[0]]
        is_one_text = inside and max(own[0] for own in inside) <= min(own[-1] for own in inside)
        if is_one_text and not any(self.is_walled(joins.row, column) for column in span[1:]):
            joins.joined.update(span[1:])
            joins.taken.append(span)

    def _join_where_rules_are_missing(self, joins: _Joins) -> None:
        """Joins columns that rules part in other rows, but not in this one."""
        row = joins.row
        walls = [column for column in range(1, self.column_count) if self.is_walled(row, column)]
        if not walls and row >= self.header and any(phrase.is_value for phrase in self.by_row[row]):
            return
        for start, stop in pairwise([0, *walls, self.column_count]):
            if self.ruled_columns.issuperset(range(start + 1, stop)):
                self._join(joins, range(start, stop))

    def _join_under_titles(self, joins: _Joins) -> None:
        """Widens each title to the rule under it, or else to the columns that it is centred over."""
        if joins.row + 1 < self.header:
            underlined = self._join_over_rules(joins)
        elif len(joins.taken) == 1 and len(joins.taken[0]) > 1:
            underlined = set()
        else:
            return
        for title in self.by_row[joins.row]:
            if columns_of(title, self.xs)[0] not in underlined:
                self._join(joins, self._centred_over(title, joins))

    def _join_over_rules(self, joins: _Joins) -> set[int]:
        """Joins the columns that one short rule underlines, and returns them all."""
        underlined: set[int] = set()
        for rule in self.sketch.across:
            if rule.at != self.ys[joins.row + 1]:
                continue
            columns = [column for column in range(self.column_count) if rule.start < self._middle(column) < rule.end]
            if columns and columns[0] > 0:
                self._join(joins, range(columns[0], columns[-1] + 1))
                if joins.joined.issuperset(columns[1:]):
                    underlined.update(columns)
        return underlined

    def _centred_over(self, title: Phrase, joins: _Joins) -> range:
        """Returns the widest run of free columns that has the title in its middle."""
        own = columns_of(title, self.xs)
        if own[0] == 0:
            return own
        free = self._free_for(title, joins)
        runs = []
        for first, last in product(free, free):
            middle = (self.inked[first][0] + self.inked[last][1]) / 2
            if first <= own[0] <= own[-1] <= last and abs(middle - title.box.centre[0]) < 1.5:
                runs.append(range(first, last + 1))
        return max(runs, key=len, default=own)

    def _free_for(self, title: Phrase, joins: _Joins) -> list[int]:
        """Returns the columns, but for the first, that no other title takes or is nearer to."""
        start = columns_of(title, self.xs)[0]
        others = {column for span in joins.taken if start not in span for column in span}
        titles = [other.box.centre[0] for other in self.by_row[joins.row] if columns_of(other, self.xs)[0] > 0]

        def is_nearest(column: int) -> bool:
            return min(titles, key=lambda x: abs(x - self._middle(column))) == title.box.centre[0]

        return [column for column in range(1, self.column_count) if column not in others and is_nearest(column)]

    def continues(self, top: int, row: int, span: range) -> bool:
        """Whether the cell that starts in row `top` goes on into `row`."""
        if row == self.header or any(self.is_roofed(row, column) for column in span):
            return False
        if row < self.header:
            return True
        if not self._lacks_its_rule(row, span):
            return False
        above = self.phrases(range(top, row), span)
        below = self.phrases(range(row, row + 1), span)
        if not above or not below:
            return True
        return not below[0].is_value and box_of(below).top - box_of(above).bottom < 0.8

    def _lacks_its_rule(self, row: int, span: range) -> bool:
        """Whether the rules over the rest of the row make it telling that this cell has none."""
        roofed = sum(self.is_roofed(row, column) for column in range(self.column_count))
        if not roofed:
            return False
        is_boxed = bool(self.xs) and self.is_walled(row, max(1, span.start))
        # A short rule above a sum says nothing about the cells beside it.
        return is_boxed or (2 * roofed > self.column_count and span.start == 0)

"""The program's grading of a table's cells: each labelled row is paired with one row of the text."""

from collections import Counter, defaultdict
from itertools import combinations, pairwise

import regex

from evaluation.metrics.text.grade import Grade, Verdict
from evaluation.metrics.text.printed import PrintedValue
from evaluation.metrics.text.search import Transcript
from evaluation.metrics.text.structure import CellStretch, TextCell, TextTable
from schema.fields import FieldDef, TableDef
from schema.labels import Slot
from schema.page.captions import stated_captions
from schema.text import letters

_NAME_WEIGHT = 100
"""A row is known by its words, whatever figures stand beside them."""
_RIGHT_TO_LEFT = regex.compile(r"[\p{Arabic}\p{Hebrew}]")


def grade_rows(page: Transcript, table: TableDef, values: list[PrintedValue]) -> dict[Slot, Grade]:
    return _TableGrader(page, table, values).grades() if values else {}


class _TableGrader:
    def __init__(self, page: Transcript, table: TableDef, values: list[PrintedValue]) -> None:
        self.page = page
        rows: dict[str, list[PrintedValue]] = {}
        for value in values:
            rows.setdefault(value.slot.row, []).append(value)
        self.rows = list(rows.values())
        self.found = {value.slot: page.occurrences(value) for value in values}
        self.misread = self._misread(values)
        self.headings = {column.name: self._headings(column) for column in table.columns}
        self.lines = self._lines_of_rows()
        """The rows of the text that each labelled row is paired with, by its number."""
        self.chosen: dict[Slot, CellStretch] = {}
        """The occurrence that stands for each cell."""
        for number, lines in self.lines.items():
            self._choose(self.rows[number], lines)

    def _misread(self, values: list[PrintedValue]) -> dict[Slot, CellStretch]:
        """Returns what reads like each text that isn't found."""
        misread = {}
        for value in values:
            if not self.found[value.slot] and _is_worded(value) and (near := self.page.alike(value.text)):
                misread[value.slot] = near
        return misread

    def _headings(self, column: FieldDef) -> list[TextCell]:
        captions = self.page.captions(stated_captions(column))
        return [each.cell for each in captions if each.cell.table and self.page.fills(each)]

    def _lines_of_rows(self) -> dict[int, range]:
        pairs = self._pairs()
        taken = set(pairs.values())
        lines = {}
        for number, line in sorted(pairs.items(), key=lambda pair: pair[1]):
            lines[number] = self._grown(self.rows[number], line, taken)
            taken.update(lines[number])
        return lines

    def _pairs(self) -> dict[int, int]:
        """Returns a row of the text for each labelled row, by best assignment, so that a lost row spoils no other."""
        import numpy
        from scipy.optimize import linear_sum_assignment

        weights = numpy.zeros((len(self.rows), len(self.page.rows)))
        for number, row in enumerate(self.rows):
            for value in row:
                weights[number, self._lines_with(value)] += _weight(value)
            if any(map(_is_worded, row)) and len(row) > 1:  # one short figure in common makes no pair
                weights[number, weights[number] <= _weight_by_chance(row)] = 0
        pairs = zip(*linear_sum_assignment(-weights), strict=True)
        return {int(number): int(line) for number, line in pairs if weights[number, line]}

    def _lines_with(self, value: PrintedValue) -> list[int]:
        """Returns the rows of the text that have a cell's value, or its misreading."""
        stretches = [self.misread[value.slot]] if value.slot in self.misread else self.found[value.slot]
        return list({line for each in stretches for line in self.page.lines(each)})

    def _grown(self, row: list[PrintedValue], line: int, taken: set[int]) -> range:
        """Returns the free lines around a row's own that hold most of its cells, as a row may be printed on several."""
        windows = []
        for size in range(1, self._most_lines(row, line) + 1):
            for start in range(line, max(-1, line - size), -1):
                window = range(start, start + size)
                if taken.intersection(window) == {line}:
                    windows.append(window)
        return max(windows, key=lambda window: sum(bool(self._within(value, window)) for value in row))

    def _most_lines(self, row: list[PrintedValue], line: int) -> int:
        """Returns how many lines a row is printed on or, without places, how many it may be."""
        boxes = sorted((place.box for value in row for place in value.label.places), key=lambda box: box.top)
        if boxes:
            return 1 + sum(lower.top > upper.top + upper.height / 2 for upper, lower in pairwise(boxes))
        return 1 if self.page.rows[line][0].table else 2

    def _within(self, value: PrintedValue, lines: range) -> list[CellStretch]:
        return [each for each in self.found[value.slot] if any(line in lines for line in self.page.lines(each))]

    def _choose(self, row: list[PrintedValue], lines: range) -> None:
        """Chooses an occurrence in these lines for each of a row's cells."""
        for value in sorted(row, key=lambda value: (not _is_worded(value), _left(value))):
            best = self._best_free(value, row, lines)
            if best and not (self._misheaded(value, best) and self._is_wanted(best, value, row)):
                self.chosen[value.slot] = best

    def _best_free(self, value: PrintedValue, row: list[PrintedValue], lines: range) -> CellStretch | None:
        """Returns the best occurrence that stands for no other cell yet, unless the labels share their place."""

        def rank(found: CellStretch) -> tuple[bool, bool]:
            # As it was printed, before the same amount written in another way.
            return self._misheaded(value, found), letters(self.page.read(found)) != letters(value.text)

        used = [self.chosen[each.slot] for each in row if each.slot in self.chosen and not _share_places(value, each)]
        free = [each for each in self._within(value, lines) if not any(map(each.overlaps, used))]
        return min(free, key=rank, default=None)

    def _is_wanted(self, found: CellStretch, value: PrintedValue, row: list[PrintedValue]) -> bool:
        return any(found in self.found[each.slot] and not self._misheaded(each, found) for each in row if each != value)

    def _misheaded(self, value: PrintedValue, found: CellStretch) -> bool:
        """Returns whether the table has a column with its heading, and it stands under another."""
        own = [cell for cell in self.headings[value.slot.column] if cell.table is found.cell.table]
        own = [cell for cell in own if cell.table and cell.rows.start < min(cell.table.body, found.cell.rows.start)]
        return bool(own) and not any(cell.over(found.cell) for cell in own)

    def _out_of_column(self) -> set[Slot]:
        """Returns the cells that stand outside the column in which most of their like do."""
        columns: defaultdict[tuple[TextTable, str], list[Slot]] = defaultdict(list)
        for slot, found in self.chosen.items():
            if found.cell.table:
                columns[found.cell.table, slot.column].append(slot)
        strays: set[Slot] = set()
        for slots in columns.values():
            usual, count = Counter(self.chosen[slot].cell.columns.start for slot in slots).most_common(1)[0]
            if count >= 2 * (len(slots) - count):
                strays.update(slot for slot in slots if usual not in self.chosen[slot].cell.columns)
        return strays

    def _swapped(self) -> set[Slot]:
        """Returns the figures that have changed places with another of their row."""
        if _RIGHT_TO_LEFT.search(self.page.text):
            return set()
        swapped = set()
        for row in self.rows:
            figures = [each for each in row if each.slot in self.chosen and each.label.places and not _is_worded(each)]
            for left, right in combinations(sorted(figures, key=_left), 2):
                if self._are_swapped(left, right):
                    swapped |= {left.slot, right.slot}
        return swapped

    def _are_swapped(self, left: PrintedValue, right: PrintedValue) -> bool:
        first, second = self.chosen[left.slot], self.chosen[right.slot]
        box = left.label.places[0].box
        are_level = box.top < right.label.places[0].box.centre[1] < box.bottom and first.cell.level_with(second.cell)
        return are_level and first.start > second.start and second not in self.found[left.slot]

    def grades(self) -> dict[Slot, Grade]:
        strays = self._out_of_column() | self._swapped()
        return {
            value.slot: self._grade(value, self.lines.get(number, range(0)), strays)
            for number, row in enumerate(self.rows)
            for value in row
        }

    def _grade(self, value: PrintedValue, lines: range, strays: set[Slot]) -> Grade:
        if found := self.chosen.get(value.slot):
            if value.slot in strays or self._misheaded(value, found):
                return self._graded("wrong", found, "It stands in the wrong column,")
            return self._graded("correct", found, "It stands")
        if near := self.misread.get(value.slot):
            return self._graded("wrong", near, "It is misread,")
        if rival := self._rival(value, lines):
            return self._graded("wrong", rival, "Another value stands")
        if elsewhere := self._in_another_row(value):
            return self._graded("wrong", elsewhere, "It stands in another row,")
        return Grade("missing", why="Its row in the text doesn't hold it." if lines else "The text lacks its row.")

    def _graded(self, verdict: Verdict, stretch: CellStretch, why: str) -> Grade:
        return Grade(verdict, self.page.read(stretch), f"{why} {self.page.where(stretch.cell)}.")

    def _rival(self, value: PrintedValue, lines: range) -> CellStretch | None:
        """Returns a value of its kind in its lines that stands for no other cell."""
        used = [each for slot, each in self.chosen.items() if slot.row == value.slot.row]
        used += self.misread.values()
        in_lines = (each for each in self.page.shaped(value.field) if each.cell.rows.start in lines)
        free = (each for each in in_lines if not any(map(each.overlaps, used)))
        return next((each for each in free if not self._misheaded(value, each)), None)

    def _in_another_row(self, value: PrintedValue) -> CellStretch | None:
        """Returns an occurrence among the table's rows that stands for no other cell."""
        paired = [line for lines in self.lines.values() for line in lines]
        if not paired:
            return None
        among_rows = (each for each in self.found[value.slot] if min(paired) <= each.cell.rows.start <= max(paired))
        return next((each for each in among_rows if not any(map(each.overlaps, self.chosen.values()))), None)


def _is_worded(value: PrintedValue) -> bool:
    return value.field.kind == "text" and sum(map(str.isalpha, value.text)) > 1


def _weight(value: PrintedValue) -> int:
    """Returns how much a cell counts in pairing its row with a line that has it."""
    return len(letters(value.text)) + (_NAME_WEIGHT if _is_worded(value) else 0)


def _weight_by_chance(row: list[PrintedValue]) -> int:
    return max((_weight(value) for value in row if not _is_worded(value)), default=0)


def _share_places(one: PrintedValue, other: PrintedValue) -> bool:
    return bool(one.label.places) and one.label.places == other.label.places


def _left(value: PrintedValue) -> float:
    return value.label.places[0].box.left if value.label.places else 0.0

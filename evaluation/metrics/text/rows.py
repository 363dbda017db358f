"""The program's grading of a table's cells: each labelled row is paired with one row of the text."""

from collections import Counter
from itertools import combinations, pairwise

import regex

from evaluation.metrics.text.grade import Grade
from evaluation.metrics.text.printed import PrintedValue
from evaluation.metrics.text.search import Transcript
from evaluation.metrics.text.structure import CellStretch
from schema.fields import TableDef
from schema.labels import Slot
from schema.page.captions import captions_of
from schema.text import letters

_NAME_WEIGHT = 100
"""A row is known by its words, whatever figures stand beside them."""
_RIGHT_TO_LEFT = regex.compile(r"[\p{Arabic}\p{Hebrew}]")


def grade_rows(page: Transcript, table: TableDef, values: list[PrintedValue]) -> dict[Slot, Grade]:
    return _Rows(page, table, values).grades() if values else {}


class _Rows:
    def __init__(self, page: Transcript, table: TableDef, values: list[PrintedValue]) -> None:
        self.page, self.values = page, values
        rows: dict[str, list[PrintedValue]] = {}
        for value in values:
            rows.setdefault(value.slot.row, []).append(value)
        self.rows = list(rows.values())
        self.found = {value.slot: page.occurrences(value) for value in values}
        self.near = {
            value.slot: near
            for value in values
            if not self.found[value.slot] and _is_worded(value) and (near := page.alike(value.text))
        }
        self.headings = {
            column.name: [hit.cell for hit in page.captions(captions_of(column)) if hit.cell.table and page.fills(hit)]
            for column in table.columns
        }
        self.lines = self._paired()
        self.chosen: dict[Slot, CellStretch] = {}
        for number, lines in self.lines.items():
            self._choose(self.rows[number], lines)

    def _paired(self) -> dict[int, range]:
        """By best assignment, so that a lost row doesn't spoil the rest."""
        import numpy
        from scipy.optimize import linear_sum_assignment

        weights = numpy.zeros((len(self.rows), len(self.page.rows)))
        for number, row in enumerate(self.rows):
            for value in row:
                found = self.found[value.slot] or ([self.near[value.slot]] if value.slot in self.near else [])
                weight = len(letters(value.text)) + _NAME_WEIGHT * _is_worded(value)
                for line in {line for each in found for line in self.page.lines(each)}:
                    weights[number, line] += weight
            if any(map(_is_worded, row)) and len(row) > 1:  # one short figure in common makes no pair
                weights[number, weights[number] <= self._chance(row)] = 0
        pairs = {
            int(row): int(line)
            for row, line in zip(*linear_sum_assignment(-weights), strict=True)
            if weights[row, line]
        }
        taken, lines = set(pairs.values()), {}
        for number, line in sorted(pairs.items(), key=lambda pair: pair[1]):
            lines[number] = self._grown(self.rows[number], line, taken)
            taken.update(lines[number])
        return lines

    @staticmethod
    def _chance(row: list[PrintedValue]) -> int:
        return max((len(letters(value.text)) for value in row if not _is_worded(value)), default=0)

    def _grown(self, row: list[PrintedValue], line: int, taken: set[int]) -> range:
        """A row that is printed over several lines may be read so."""
        boxes = sorted((place.box for value in row for place in value.label.places), key=lambda box: box.top)
        printed = 1 + sum(b.top > a.top + a.height / 2 for a, b in pairwise(boxes))
        most = printed if boxes else 1 if self.page.rows[line][0].table else 2
        windows = [
            window
            for size in range(1, most + 1)
            for start in range(line, max(-1, line - size), -1)
            if taken.intersection(window := range(start, start + size)) == {line}
        ]
        return max(windows, key=lambda window: sum(bool(self._within(value, window)) for value in row))

    def _within(self, value: PrintedValue, lines: range) -> list[CellStretch]:
        return [each for each in self.found[value.slot] if any(line in lines for line in self.page.lines(each))]

    def _choose(self, row: list[PrintedValue], lines: range) -> None:
        """One printing in the text stands for one cell, unless the labels share their place."""
        for value in sorted(row, key=lambda value: (not _is_worded(value), _left(value))):
            used = [
                self.chosen[other.slot]
                for other in row
                if other.slot in self.chosen and not (value.label.places and other.label.places == value.label.places)
            ]
            free = [each for each in self._within(value, lines) if not any(map(each.overlaps, used))]
            # As it was printed, before the same amount written in another way.
            free.sort(
                key=lambda each: (self._misheaded(value, each), letters(self.page.read(each)) != letters(value.text))
            )
            if free and not (self._misheaded(value, free[0]) and self._is_wanted(free[0], value, row)):
                self.chosen[value.slot] = free[0]

    def _is_wanted(self, found: CellStretch, value: PrintedValue, row: list[PrintedValue]) -> bool:
        return any(found in self.found[each.slot] and not self._misheaded(each, found) for each in row if each != value)

    def _misheaded(self, value: PrintedValue, found: CellStretch) -> bool:
        """Whether the table has a column with its heading, and it stands under another."""
        own = [cell for cell in self.headings[value.slot.column] if cell.table is found.cell.table]
        own = [cell for cell in own if cell.table and cell.rows.start < min(cell.table.body, found.cell.rows.start)]
        return bool(own) and not any(cell.over(found.cell) for cell in own)

    def _strays(self) -> set[Slot]:
        """Cells out of the column that most of their like stand in, or swapped with another figure of their row."""
        strays = set()
        columns: dict[tuple[object, str], Counter[int]] = {}
        for slot, found in self.chosen.items():
            if found.cell.table:
                columns.setdefault((found.cell.table, slot.column), Counter())[found.cell.columns.start] += 1
        for slot, found in self.chosen.items():
            if votes := columns.get((found.cell.table, slot.column)):
                usual, count = votes.most_common(1)[0]
                if usual not in found.cell.columns and count >= 2 * (votes.total() - count):
                    strays.add(slot)
        for row in [] if _RIGHT_TO_LEFT.search(self.page.text) else self.rows:
            figures = [each for each in row if each.slot in self.chosen and each.label.places and not _is_worded(each)]
            for a, b in combinations(sorted(figures, key=_left), 2):
                first, second, box = self.chosen[a.slot], self.chosen[b.slot], a.label.places[0].box
                is_level = box.top < b.label.places[0].box.centre[1] < box.bottom and first.cell.level_with(second.cell)
                if is_level and first.start > second.start and second not in self.found[a.slot]:
                    strays |= {a.slot, b.slot}
        return strays

    def grades(self) -> dict[Slot, Grade]:
        strays = self._strays()
        return {
            value.slot: self._grade(value, self.lines.get(number, range(0)), strays)
            for number, row in enumerate(self.rows)
            for value in row
        }

    def _grade(self, value: PrintedValue, lines: range, strays: set[Slot]) -> Grade:
        page = self.page
        if found := self.chosen.get(value.slot):
            if value.slot in strays or self._misheaded(value, found):
                return Grade("wrong", page.read(found), f"It stands in the wrong column, {page.where(found.cell)}.")
            return Grade("correct", page.read(found), f"It stands {page.where(found.cell)}.")
        if near := self.near.get(value.slot):
            return Grade("wrong", page.read(near), f"It is misread, {page.where(near.cell)}.")
        own = [*(each for slot, each in self.chosen.items() if slot.row == value.slot.row), *self.near.values()]
        for rival in page.shaped(value.field):
            if (
                rival.cell.rows.start in lines
                and not any(map(rival.overlaps, own))
                and not self._misheaded(value, rival)
            ):
                return Grade("wrong", page.read(rival), f"Another value stands {page.where(rival.cell)}.")
        paired = {line for each in self.lines.values() for line in each}
        for found in self.found[value.slot]:
            is_among_rows = bool(paired) and min(paired) <= found.cell.rows.start <= max(paired)
            if is_among_rows and not any(map(found.overlaps, self.chosen.values())):
                return Grade("wrong", page.read(found), f"It stands in another row, {page.where(found.cell)}.")
        return Grade("missing", why="Its row in the text doesn't hold it." if lines else "The text lacks its row.")


def _is_worded(value: PrintedValue) -> bool:
    return value.field.kind == "text" and sum(map(str.isalpha, value.text)) > 1


def _left(value: PrintedValue) -> float:
    return value.label.places[0].box.left if value.label.places else 0.0

"""Which lines of a table make one row, and which rows are its header."""

import re
from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from projects.structure.tables.sketch import CellPhrase, Line, Sketch, box_of, level, ruled_share

LONGEST_HEADER = 8
"""In lines."""
_YEARS = re.compile(r"(19|20)\d\d([-–/]\d{2,4})?\W*")
_AMOUNT = re.compile(r"[^\d<>≤≥]{0,4}\d[\d.,' ]*[^\d+]{0,4}")
_FRACTION = re.compile(r"\W*[\d.,]*\d[.,]\d+\W*")


class Rows(NamedTuple):
    dividers: list[float]
    """The inner ones, ascending."""
    header: int
    """How many rows it has."""


def columns_of(phrase: CellPhrase, xs: list[float]) -> range:
    """The columns that its words lie in."""
    inset = min(0.5, phrase.box.width / 2)
    return range(bisect(xs, phrase.box.left + inset), bisect(xs, phrase.box.right - inset) + 1)


def find_rows(sketch: Sketch, xs: list[float]) -> Rows:
    lines = sketch.lines
    rules = [_rule_between(sketch, above, below) for above, below in pairwise(lines)]
    table = _Table(sketch, xs, rules)
    header = table.header_lines()
    starts = table.header_starts(header) + table.body_starts(header)
    dividers = []
    for start in starts[1:]:
        rule = rules[start - 1]
        middle = (box_of(lines[start - 1]).bottom + box_of(lines[start]).top) / 2
        between = min(max(middle, level(lines[start - 1]) + 0.2), level(lines[start]) - 0.2)
        dividers.append(between if rule is None else rule)
    return Rows(dividers, sum(start < header for start in starts))


def _rule_between(sketch: Sketch, above: Line, below: Line) -> float | None:
    top, bottom, box = level(above), level(below), sketch.box
    between = {rule.at for rule in sketch.across if top < rule.at < bottom}
    shares = {at: ruled_share(sketch.across, at, box.left, box.right) for at in sorted(between)}
    return max((at for at in shares if shares[at] > 0.03), key=shares.__getitem__, default=None)


def _is_amount(text: str) -> bool:
    return bool(_AMOUNT.fullmatch(text)) and not _YEARS.fullmatch(text)


def _runs_on(before: str, after: str) -> bool:
    """Whether the wording shows that one text continues the other."""
    opened = before.count("(") > before.count(")")
    return opened or before[-1] in ",&/" or after[0] == "(" or (after[0].islower() and not before[0].islower())


@dataclass
class _Table:
    sketch: Sketch
    xs: list[float]
    rules: list[float | None]
    """The rule below each line."""

    def __post_init__(self) -> None:
        self.lines = self.sketch.lines
        self.levels = [level(line) for line in self.lines]
        self.cells = [{columns_of(phrase, self.xs)[0]: phrase for phrase in line} for line in self.lines]
        self.values = [{column for column in cells if cells[column].is_value} for cells in self.cells]
        self.widths: dict[int, float] = {}
        for cells in self.cells:
            for column, phrase in cells.items():
                if len(columns_of(phrase, self.xs)) == 1:
                    self.widths[column] = max(self.widths.get(column, 0), phrase.box.width)

    def pitch(self, line: int) -> float:
        """From the line above."""
        return self.levels[line] - self.levels[line - 1]

    def is_ruled_off(self, line: int) -> bool:
        """Whether a rule above it runs the table's whole width."""
        rule, box = self.rules[line - 1], self.sketch.box
        return rule is not None and ruled_share(self.sketch.across, rule, box.left, box.right) > 0.9

    def holds_data(self, line: int) -> bool:
        values = [self.cells[line][column].text for column in self.values[line] if column]
        values = [text for text in values if not _YEARS.fullmatch(text)]
        return bool(values) and (0 in self.cells[line] or 2 * len(values) >= len(self.cells[line]))

    def header_lines(self) -> int:
        count = len(self.lines)
        # A table continued from the page before may have no header, and data taken for one would be left out.
        if count < 2 or any(_is_amount(self.cells[0][column].text) for column in self.values[0] - {0}):
            return 0
        reach = min(count, LONGEST_HEADER + 1)
        first_data = next((line for line in range(reach) if self.holds_data(line)), None)
        for line in range(1, reach):
            # One line of whole numbers may title columns.
            has_fraction = any(_FRACTION.fullmatch(phrase.text) for phrase in self.lines[line - 1])
            if has_fraction or sum(map(self.holds_data, range(line))) > 1:
                break
            titled = {columns_of(phrase, self.xs)[0] for above in self.lines[:line] for phrase in above}
            if self.is_ruled_off(line) and len(titled) >= max(1, 0.7 * len(self.xs)):
                return line
        if first_data is None:
            return 1
        # A heading in the first column, or the start of a wrapped cell, may come before the first numbers.
        while first_data > 1 and len(self.cells[first_data - 1]) == 1 and 0 in self.cells[first_data - 1]:
            first_data -= 1
        return first_data

    def header_starts(self, header: int) -> list[int]:
        """A header's lines are one row, except below a rule or a title of several columns."""
        starts = [0] if header else []
        for line in range(1, header):
            spans = [columns_of(phrase, self.xs) for above in self.lines[starts[-1] : line] for phrase in above]
            below = [columns_of(phrase, self.xs) for phrase in self.lines[line]]
            divided = any(len(span) > 1 and own[0] in span and len(own) < len(span) for span in spans for own in below)
            grouped = len(self.lines[line]) >= 2 * len(spans) + 2 and len(spans) > 1 and self.pitch(line) > 1.2
            if self.rules[line - 1] is not None or divided or (grouped and line + 1 == header and self.values[line]):
                starts.append(line)
        return starts

    def body_starts(self, header: int) -> list[int]:
        body = range(header, len(self.lines))
        tops = [line for line in body if line == header or self.rules[line - 1] is not None]
        bands = [range(top, bottom) for top, bottom in pairwise([*tops, len(self.lines)])]
        split = [self.unruled_starts(band, body) for band in bands]
        records = [self.records(band, starts) for band, starts in zip(bands, split, strict=True)]
        boxed = len({rule.at for rule in self.sketch.down}) >= len(self.xs) + 2
        if (len(bands) > 2 or boxed) and 2 * sum(count > 1 for count in records) < len(bands):
            # Rules divide the rows, so only a band that plainly holds several is divided further.
            split = [starts if count > 2 else starts[:1] for starts, count in zip(split, records, strict=True)]
        return [start for starts in split for start in starts]

    def records(self, band: range, starts: list[int]) -> int:
        """How many of a band's rows have a first column and a number beside it, or every column filled."""
        count = 0
        for top, bottom in pairwise([*starts, band.stop]):
            filled = {column for line in range(top, bottom) for column in self.cells[line]}
            numbered = any(self.values[line] - {0} for line in range(top, bottom))
            count += 0 in filled and (numbered or len(filled) > len(self.xs))
        return count

    def unruled_starts(self, band: range, body: range) -> list[int]:
        pitches = [self.pitch(line) for line in body[1:] if self.pitch(line) > 1.1]
        loose = [self.pitch(line) for line in body[1:] if 0 in self.cells[line] and len(self.cells[line]) > 1]
        usual = median(loose or pitches or [0])
        starts = [band.start]
        for line in band[1:]:
            if self.starts_row(line, range(starts[-1], line), usual):
                starts.append(line)
        return starts

    def starts_row(self, line: int, row: range, usual: float) -> bool:
        """`row` is the lines of the row so far, and `usual` the distance from a row to the next."""
        cells, pitch = self.cells[line], self.pitch(line)
        above = {column: phrase for earlier in row for column, phrase in self.cells[earlier].items()}
        shared = cells.keys() & above.keys()
        clashes = [column for column in shared if cells[column].is_value and above[column].is_value]
        if any(above[column].text[-1] not in ",;" for column in clashes) and (len(cells) > 1 or 0 not in cells):
            return True
        if pitch < 1.1:  # cells of unequal height, centred on each other
            return False
        if pitch > 1.25 * usual and pitch > 2:
            return True
        runs_on = [_runs_on(above[column].text, cells[column].text) for column in shared]
        tight = pitch < 0.85 * usual
        if len(above) == 1 and len(cells) > 1:
            # The line above is a heading, or the start of a cell whose numbers stand on its last line.
            first = next(iter(above))
            wraps = first in cells and self.is_full(above[first], cells[first], first)
            return first in cells and not any(runs_on) and (above[first].text[-1] == ":" or not (wraps and tight))
        if self.values[line] - {0} and 0 in shared:
            return len(cells) > 1 and not (tight and all(runs_on))
        if 0 not in cells:
            return any(len(columns_of(phrase, self.xs)) > 1 for phrase in cells.values()) and pitch > 2.2
        if 0 not in above:
            return not tight and bool(shared or pitch > 2)
        numbered = {column for earlier in row for column in self.values[earlier] if column}
        if len(cells) > 1 and len(numbered - cells.keys()) > max(1, len(numbered) / 2):
            return False  # several cells wrap, beside numbers that don't
        if len(cells) > 1:
            return not tight and 2 * sum(runs_on) <= len(runs_on) and not _runs_on(above[0].text, cells[0].text)
        return not any(runs_on) and self.is_heading(line, above[0], tight)

    def is_full(self, before: CellPhrase, after: CellPhrase, column: int) -> bool:
        """Whether the next word would not have fitted on the line."""
        return before.box.width + after.words[0].box.width + 0.5 > self.widths.get(column, 0)

    def is_heading(self, line: int, above: CellPhrase, tight: bool) -> bool:
        """Whether text alone in the first column belongs to what follows, and not to the row above."""
        own = self.cells[line][0]
        if line + 1 == len(self.lines) or self.rules[line] is not None:
            return False
        if self.pitch(line + 1) < 0.85 * self.pitch(line):
            return True
        if tight or self.pitch(line) < 0.85 * self.pitch(line + 1):
            return False
        below = self.cells[line + 1].get(0)
        leads = below is not None and (below.box.left > own.box.left + 0.5 or _runs_on(own.text, below.text))
        return leads or own.text[-1] == ":" or own.box.left < above.box.left - 0.5

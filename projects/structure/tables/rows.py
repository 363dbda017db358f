"""Which lines of a table make one row, and which rows are its header."""

import re
from bisect import bisect
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from projects.structure.phrases import Phrase, box_of
from projects.structure.tables.sketch import Line, Sketch, level, ruled_share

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


def columns_of(phrase: Phrase, xs: list[float]) -> range:
    """Returns the columns that a phrase's words lie in."""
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
        dividers.append(_midway(lines[start - 1], lines[start]) if rule is None else rule)
    return Rows(dividers, sum(start < header for start in starts))


def _midway(above: Line, below: Line) -> float:
    middle = (box_of(above).bottom + box_of(below).top) / 2
    return min(max(middle, level(above) + 0.2), level(below) - 0.2)


def _rule_between(sketch: Sketch, above: Line, below: Line) -> float | None:
    """Returns the position of the longest rule between two lines, if there is one."""
    top, bottom = level(above), level(below)
    box = sketch.box
    between = {rule.at for rule in sketch.across if top < rule.at < bottom}
    shares = {at: ruled_share(sketch.across, at, box.left, box.right) for at in sorted(between)}
    return max((at for at in shares if shares[at] > 0.03), key=shares.__getitem__, default=None)


def _is_amount(text: str) -> bool:
    return bool(_AMOUNT.fullmatch(text)) and not _YEARS.fullmatch(text)


def _runs_on(before: str, after: str) -> bool:
    """Whether the wording shows that one text continues the other."""
    opened = before.count("(") > before.count(")")
    return opened or before[-1] in ",&/" or after[0] == "(" or (after[0].islower() and not before[0].islower())


class _NextLine(NamedTuple):
    """A line beside the row that it may continue. Cells are by their first columns."""

    number: int
    row: range
    """The row's lines so far."""
    cells: dict[int, Phrase]
    above: dict[int, Phrase]
    """The row's lowest phrase in each column."""
    pitch: float
    is_tight: bool
    """It is closer to the line above than rows usually are."""

    @property
    def shared(self) -> set[int]:
        return self.cells.keys() & self.above.keys()

    @property
    def runs_on(self) -> list[bool]:
        """For each shared column, whether the wording continues the text above."""
        return [_runs_on(self.above[column].text, self.cells[column].text) for column in self.shared]

    @property
    def has_value_under_value(self) -> bool:
        """Whether a value stands under one that ends no list, on a line that has more than a first column."""
        if self.cells.keys() == {0}:
            return False
        pairs = ((self.above[column], self.cells[column]) for column in self.shared)
        return any(upper.is_value and lower.is_value and upper.text[-1] not in ",;" for upper, lower in pairs)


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
        """Returns a line's distance from the line above."""
        return self.levels[line] - self.levels[line - 1]

    def is_ruled_off(self, line: int) -> bool:
        """Whether a rule above the line runs the table's whole width."""
        rule = self.rules[line - 1]
        box = self.sketch.box
        return rule is not None and ruled_share(self.sketch.across, rule, box.left, box.right) > 0.9

    def holds_data(self, line: int) -> bool:
        """Whether the line has values other than years, beside a first column or in most of its cells."""
        values = [self.cells[line][column].text for column in self.values[line] if column]
        values = [text for text in values if not _YEARS.fullmatch(text)]
        return bool(values) and (0 in self.cells[line] or 2 * len(values) >= len(self.cells[line]))

    def header_lines(self) -> int:
        """Counts the lines of the header."""
        count = len(self.lines)
        # A table continued from the page before may have no header, and data taken for one would be left out.
        if count < 2 or any(_is_amount(self.cells[0][column].text) for column in self.values[0] - {0}):
            return 0
        reach = min(count, LONGEST_HEADER + 1)
        return self._lines_above_a_rule(reach) or self._lines_above_data(reach)

    def _lines_above_a_rule(self, reach: int) -> int:
        """Counts the lines above the first full rule that has titles over it. With data over it, there are none."""
        for line in range(1, reach):
            # One line of whole numbers may title columns.
            has_fraction = any(_FRACTION.fullmatch(phrase.text) for phrase in self.lines[line - 1])
            if has_fraction or sum(map(self.holds_data, range(line))) > 1:
                break
            titled = set().union(*self.cells[:line])
            if self.is_ruled_off(line) and len(titled) >= max(1, 0.7 * len(self.xs)):
                return line
        return 0

    def _lines_above_data(self, reach: int) -> int:
        first_data = next(filter(self.holds_data, range(reach)), None)
        if first_data is None:
            return 1
        # A heading in the first column, or the start of a wrapped cell, may come before the first numbers.
        while first_data > 1 and self.cells[first_data - 1].keys() == {0}:
            first_data -= 1
        return first_data

    def header_starts(self, header: int) -> list[int]:
        """Returns the first line of each header row. Lines are one row, except below a rule or a wider title."""
        starts = [0] if header else []
        for line in range(1, header):
            spans = [columns_of(phrase, self.xs) for above in self.lines[starts[-1] : line] for phrase in above]
            is_grouped = line + 1 == header and self._is_grouped_under(line, len(spans))
            if self.rules[line - 1] is not None or self._divides(line, spans) or is_grouped:
                starts.append(line)
        return starts

    def _divides(self, line: int, spans: list[range]) -> bool:
        """Whether the line has a narrower title under one that spans several columns."""
        below = [columns_of(phrase, self.xs) for phrase in self.lines[line]]
        return any(own[0] in span and len(own) < len(span) for span in spans for own in below)

    def _is_grouped_under(self, line: int, titles: int) -> bool:
        """Whether the line has values, such as years, several to each of the titles above."""
        are_many = titles > 1 and len(self.lines[line]) >= 2 * titles + 2
        return are_many and self.pitch(line) > 1.2 and bool(self.values[line])

    def body_starts(self, header: int) -> list[int]:
        """Returns the first line of each row below the header."""
        body = range(header, len(self.lines))
        bands = self._bands(body)
        usual = self._usual_pitch(body)
        split = [self.unruled_starts(band, usual) for band in bands]
        records = list(map(self.records, bands, split))
        if self._rules_divide_rows(records):
            # Only a band that plainly holds several rows is divided further.
            split = [starts if count > 2 else starts[:1] for starts, count in zip(split, records, strict=True)]
        return [start for starts in split for start in starts]

    def _bands(self, body: range) -> list[range]:
        """Returns the runs of lines between rules."""
        tops = [line for line in body if line == body.start or self.rules[line - 1] is not None]
        return [range(top, bottom) for top, bottom in pairwise([*tops, body.stop])]

    def _usual_pitch(self, body: range) -> float:
        """Measures the distance from a row to the next."""
        pitches = [self.pitch(line) for line in body[1:] if self.pitch(line) > 1.1]
        of_records = [self.pitch(line) for line in body[1:] if 0 in self.cells[line] and len(self.cells[line]) > 1]
        return median(of_records or pitches or [0])

    def _rules_divide_rows(self, records: list[int]) -> bool:
        """Whether most bands are one row each, given how many records each holds."""
        is_boxed = len({rule.at for rule in self.sketch.down}) >= len(self.xs) + 2
        return (len(records) > 2 or is_boxed) and 2 * sum(count > 1 for count in records) < len(records)

    def records(self, band: range, starts: list[int]) -> int:
        """Counts the band's rows that have a first column and a number beside it, or every column filled."""
        count = 0
        for top, bottom in pairwise([*starts, band.stop]):
            filled = {column for line in range(top, bottom) for column in self.cells[line]}
            numbered = any(self.values[line] - {0} for line in range(top, bottom))
            count += 0 in filled and (numbered or len(filled) > len(self.xs))
        return count

    def unruled_starts(self, band: range, usual_pitch: float) -> list[int]:
        """Returns the first line of each row in a band that no rule divides."""
        starts = [band.start]
        for line in band[1:]:
            if self.starts_row(line, range(starts[-1], line), usual_pitch):
                starts.append(line)
        return starts

    def starts_row(self, number: int, row: range, usual_pitch: float) -> bool:
        """Whether a line starts a new row, rather than continuing the lines of `row`."""
        pitch = self.pitch(number)
        above = {column: phrase for earlier in row for column, phrase in self.cells[earlier].items()}
        line = _NextLine(number, row, self.cells[number], above, pitch, is_tight=pitch < 0.85 * usual_pitch)
        if line.has_value_under_value:
            return True
        if pitch < 1.1:  # cells of unequal height, centred on each other
            return False
        if pitch > max(2, 1.25 * usual_pitch):
            return True
        if len(above) == 1 and len(line.cells) > 1:
            return self._starts_under_lone_cell(line)
        if 0 in line.shared:
            return self._starts_under_first_cell(line)
        return self._starts_without_first_cell(line)

    def _starts_under_lone_cell(self, line: _NextLine) -> bool:
        """Whether the lone cell above is a heading, and not the start of a cell whose numbers are on its last line."""
        ((column, lone),) = line.above.items()
        if column not in line.cells or any(line.runs_on):
            return False
        wraps = line.is_tight and self.is_full(lone, line.cells[column], column)
        return lone.text[-1] == ":" or not wraps

    def _starts_under_first_cell(self, line: _NextLine) -> bool:
        """Whether a line starts a row, where both it and the row above have a first column."""
        runs_on = line.runs_on
        has_values = bool(self.values[line.number] - {0})
        if len(line.cells) == 1:
            return not any(runs_on) and self.is_heading(line.number, line.above[0], line.is_tight)
        if has_values:
            return not (line.is_tight and all(runs_on))
        if line.is_tight or self._wraps_beside_numbers(line):
            return False
        return 2 * sum(runs_on) <= len(runs_on) and not _runs_on(line.above[0].text, line.cells[0].text)

    def _wraps_beside_numbers(self, line: _NextLine) -> bool:
        """Whether the line leaves most of the row's numbered columns empty, as wrapped cells do."""
        numbered = {column for earlier in line.row for column in self.values[earlier] if column}
        return len(numbered - line.cells.keys()) > max(1, len(numbered) / 2)

    def _starts_without_first_cell(self, line: _NextLine) -> bool:
        """Whether a line starts a row, where it or the row above has no first column."""
        if 0 in line.cells:
            return not line.is_tight and bool(line.shared or line.pitch > 2)
        has_title = any(len(columns_of(phrase, self.xs)) > 1 for phrase in line.cells.values())
        return has_title and line.pitch > 2.2

    def is_full(self, before: Phrase, after: Phrase, column: int) -> bool:
        """Whether the next word would not have fitted on the line."""
        return before.box.width + after.words[0].box.width + 0.5 > self.widths.get(column, 0)

    def is_heading(self, line: int, above: Phrase, tight: bool) -> bool:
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

"""The row and the column headings of a value in a table."""

from dataclasses import dataclass
from typing import NamedTuple

import regex

from projects.structure.forms.layout import FormLayout
from projects.structure.phrases import Phrase, box_of, text_of_all
from schema.geometry import Box

_YEAR = regex.compile(r"(19|20)\d\d([-–/](19|20)?\d\d)?\W?")
_CAPTION = regex.compile(r"\p{Lu}\p{L}{2,}\.? [\p{Lu}\d.-]*\d[.:—–]? .{20}")
"""As in "Table 3. Sales by region and year"."""
_MOST_LINES = 7
"""Of all a column's headings together."""

PhraseRow = list[Phrase]


def row_heading(layout: FormLayout, value: Box) -> Phrase | None:
    """Returns the first cell of the value's row."""
    level = layout.level_with(value)
    before = sorted((each for each in level if each.box.centre[0] < value.left), key=lambda each: each.box.left)
    cell = layout.cell(value)
    first = _first_ruled_cell(layout, value, cell) if cell else None
    if cell and first:
        encloses_one_row = all(each in level for each in layout.within(cell))
        inside = layout.within(first)
        if inside and encloses_one_row:
            return Phrase(text_of_all(inside), first)
        before = _reaching_past(before, first.left)
    return _last_wordy_or_first(before)


def _first_ruled_cell(layout: FormLayout, value: Box, cell: Box) -> Box | None:
    """Returns the cell at the left end of the floor under `cell`, unless that is the value's own."""
    x = value.centre[0]
    floors = layout.floors(x, cell.bottom - layout.line / 2, cell.bottom + layout.line / 2)
    if not floors:
        return None
    left = floors[0].left
    walls = [wall for wall in layout.walls(value) if left + 3 * layout.line < wall < x]
    return Box(left, cell.top, min(walls), cell.bottom) if walls else None


def _reaching_past(phrases: list[Phrase], x: float) -> list[Phrase]:
    """Returns those that end to the right of `x`, or all if none does."""
    return [each for each in phrases if each.box.right > x] or phrases


def _last_wordy_or_first(phrases: list[Phrase]) -> Phrase | None:
    for phrase in reversed(phrases):
        if phrase.is_wordy:
            return phrase
    return phrases[0] if phrases else None


def column_headings(layout: FormLayout, value: Box, row_name: Phrase | None, is_figure: bool) -> list[str]:
    """Returns the headings over a value, the widest first. There are none where the value is in no table."""
    left, right = layout.between_walls(value, value.centre[0])
    is_ruled = left is not None and right is not None and right - left < 0.5
    box = value._replace(left=left, right=right) if is_ruled and left and right else value
    column = _Column(layout, value, box, is_ruled, _rows_above(layout, value))
    start = column.lowest_heading(is_figure)
    if start is None:
        return []
    cells = column.heading_cells(column.last_line(start), row_name)
    return [text_of_all(reversed(cell)) for cell in reversed(cells)]


def _rows_above(layout: FormLayout, value: Box) -> list[PhraseRow]:
    """Returns the rows above a value, nearest first, up to where its table must have ended."""
    found: list[PhraseRow] = []
    top = value.top
    for row in reversed(layout.rows):
        box = box_of(row)
        if box.centre[1] > value.top:
            continue
        if not _is_bridged(layout, box, top, value) and _is_a_break(layout, row, top, value):
            break
        if _is_caption(layout, row, found[-1] if found else None):
            break
        found.append(row)
        top = min(top, box.top)
    return found


def _is_bridged(layout: FormLayout, row: Box, top: float, value: Box) -> bool:
    """Whether a wall runs from a row down to `top`."""
    walls = [line for line in layout.down if line.top < row.bottom + layout.line and line.bottom > top]
    return any(row.left < line.centre[0] < max(row.right, value.right) for line in walls)


def _is_a_break(layout: FormLayout, row: PhraseRow, top: float, value: Box) -> bool:
    """Whether a row lies far above `top`, or has running text over the value."""
    if top - box_of(row).bottom > 4 * layout.line:
        return True
    return any(len(each.text) > 60 and each.box.shared_width(value) > 0 for each in row)


def _is_caption(layout: FormLayout, row: PhraseRow, below: PhraseRow | None) -> bool:
    """Whether a row is one phrase that is worded as a table's caption, or lies just outside a ruled table."""
    if len(row) != 1:
        return False
    is_outside = below is not None and len(layout.walls(below[0].box)) > 2 and not layout.walls(row[0].box)
    return is_outside or bool(_CAPTION.match(row[0].text))


def _in_column(row: PhraseRow, column: Box) -> Phrase | None:
    best = max(row, key=lambda each: each.box.shared_width(column))
    return best if best.box.shared_width(column) > 0 else None


def _under(row: PhraseRow, box: Box) -> list[Phrase]:
    """Returns the row's phrases that share some width with a box."""
    return [each for each in row if each.box.shared_width(box) > 0]


class _Crossing(NamedTuple):
    """A row above the value, and its phrase in or just beside the value's column."""

    number: int
    row: PhraseRow
    phrase: Phrase


@dataclass(frozen=True)
class _Column:
    """A value's column. Rows are numbered upwards from the value."""

    layout: FormLayout
    value: Box
    box: Box
    """The value's, widened to its walls where the column is ruled."""
    is_ruled: bool
    above: list[PhraseRow]

    def lowest_heading(self, is_figure: bool) -> int | None:
        """Returns the number of the row that has the column's lowest heading."""
        crossings = self._crossings()
        if is_figure and (heading := next(filter(self._heads_figures, crossings), None)):
            return heading.number if _in_column(heading.row, self.box) else None
        # Among words, only its place marks a heading: the first row that has several cells.
        wide = list(filter(self._has_several_cells, crossings))
        if wide and (wide[-1].phrase.is_wordy or self.is_ruled or is_figure):
            return self._down_through_header(wide[-1], crossings).number
        return None

    def _crossings(self) -> list[_Crossing]:
        reach = self.box if self.is_ruled else self.box.padded(self.layout.line, 0)
        found = []
        for number, row in enumerate(self.above):
            phrase = _in_column(row, reach)
            if phrase and (self.is_ruled or not any(each.asks for each in row)):
                found.append(_Crossing(number, row, phrase))
        return found

    def _heads_figures(self, crossing: _Crossing) -> bool:
        """Whether a row is words or years, and not the title of a section within the table."""
        number, row, phrase = crossing
        is_wide = phrase.box.width > 3 * max(self.box.width, 3 * self.layout.line)
        if is_wide and len(row) == 1 and number + 1 < len(self.above):
            return False
        figures = sum(not (each.is_wordy or _YEAR.fullmatch(each.text)) for each in row)
        is_years = bool(_YEAR.fullmatch(phrase.text)) and not figures
        return (phrase.is_wordy or is_years) and figures <= len(row) / 3

    def _has_several_cells(self, crossing: _Crossing) -> bool:
        fewest = 2 if self.is_ruled else 3
        return len(crossing.row) >= fewest and _in_column(crossing.row, self.box) is not None

    def _down_through_header(self, heading: _Crossing, crossings: list[_Crossing]) -> _Crossing:
        """Returns the lowest row of the header that begins with `heading`."""
        for lower in reversed(crossings[: crossings.index(heading)]):
            if not (self._goes_on_in(heading.phrase.box, lower) and _in_column(lower.row, self.box)):
                break
            heading = lower
        return heading

    def _goes_on_in(self, heading: Box, lower: _Crossing) -> bool:
        """Whether a lower row divides the heading, or lies in one ruled cell with it."""
        if len(_under(lower.row, heading)) > 1:
            return True
        if not self.is_ruled:
            return False
        layout = self.layout
        if len(layout.walls(heading)) < len(layout.walls(lower.phrase.box)):
            return True
        x, y = lower.phrase.box.centre
        return bool(layout.floors(x, y, self.box.top)) and not layout.floors(x, heading.centre[1], y)

    def last_line(self, start: int) -> int:
        """Returns the row in which a heading ends: it runs on to a floor that comes soon, even through figures."""
        own = _in_column(self.above[start], self.box)
        if own is None:
            return start
        floors = self.layout.floors(self.box.centre[0], own.box.centre[1], self.box.top + self.layout.line / 2)
        if not floors:
            return start
        within = [number for number in range(start) if self.above[number][0].box.centre[1] < floors[0].centre[1]]
        lines = [number for number in within if _in_column(self.above[number], self.box)]
        return min(lines) if 0 < len(lines) <= 2 else start

    def heading_cells(self, start: int, row_name: Phrase | None) -> list[list[Phrase]]:
        """Returns the headings from row `start` upwards, each as its lines from the bottom up."""
        lowest_row = self.above[start]
        cells: list[list[Phrase]] = []
        for row in self.above[start : start + _MOST_LINES]:
            heading = self._over(row, lowest_row) if cells else _in_column(row, self.box)
            if heading is None:
                continue
            if cells and self._is_above_header(heading, row, cells[-1][-1], row_name):
                break
            if cells and _is_same_cell(self.layout, heading, cells[-1][-1], lowest_row):
                cells[-1].append(heading)
            else:
                cells.append([heading])
        return cells

    def _is_above_header(self, heading: Phrase, row: PhraseRow, lower: Phrase, row_name: Phrase | None) -> bool:
        if lower.box.top - heading.box.bottom > 2.2 * self.layout.line or _is_title(heading, row_name, self.value):
            return True
        return row_name is not None and len(row) == 1 and _is_over_table(self.layout, heading, lower, row_name)

    def _over(self, row: PhraseRow, lowest_row: PhraseRow) -> Phrase | None:
        """Returns the phrase of a higher row that stands over the column, perhaps centred over several."""
        if self.is_ruled:
            left, right = self.layout.between_walls(row[0].box, self.box.centre[0])
            if left is not None and right is not None:
                inside = [each for each in row if left < each.box.centre[0] < right]
                return Phrase(text_of_all(inside), box_of(inside)) if inside else None
        return _in_column(row, self.box) or self._underlined_over(row) or self._between_columns(row, lowest_row)

    def _underlined_over(self, row: PhraseRow) -> Phrase | None:
        """Returns the phrase whose own underline reaches over the column."""
        for each in row:
            floors = self.layout.floors(*each.box.centre, each.box.bottom + 1.5 * self.layout.line)
            if floors and floors[0].left <= self.box.centre[0] <= floors[0].right and len(_under(row, floors[0])) == 1:
                return each
        return None

    def _between_columns(self, row: PhraseRow, lowest_row: PhraseRow) -> Phrase | None:
        """Returns the nearest phrase if it stands between columns, and so spans them."""
        x = self.box.centre[0]
        nearest = min(row, key=lambda each: abs(each.box.centre[0] - x))
        is_between = len(_under(lowest_row, nearest.box)) != 1 and nearest.box.left > lowest_row[0].box.left
        is_near = abs(nearest.box.centre[0] - x) < nearest.box.width + 4 * self.layout.line
        return nearest if is_between and is_near else None


def _is_title(heading: Phrase, row_name: Phrase | None, value: Box) -> bool:
    """Whether it reaches back over the rows' own headings, or is neither words nor a year."""
    reaches_back = row_name is not None and heading.box.left < row_name.box.right and heading.box.right > value.left
    return reaches_back or not (heading.is_wordy or _YEAR.match(heading.text))


def _is_over_table(layout: FormLayout, heading: Phrase, lower: Phrase, row_name: Phrase) -> bool:
    """Whether the line under it is the table's top: it runs the whole way, and none like it lies over the heading."""
    floors = layout.floors(row_name.box.centre[0], heading.box.top - 2 * layout.line, lower.box.top)
    whole = [line for line in floors if line.right > lower.box.left]
    return bool(whole) and whole[0].centre[1] > heading.box.centre[1] and not layout.walls(heading.box)


def _is_same_cell(layout: FormLayout, upper: Phrase, lower: Phrase, lowest_row: PhraseRow) -> bool:
    if layout.floors(lower.box.centre[0], upper.box.centre[1], lower.box.centre[1]):
        return False
    spans_several = len(_under(lowest_row, upper.box)) > 1
    return not spans_several and upper.box.shared_width(lower.box) > 0

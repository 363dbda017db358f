"""The row and the column headings of a value in a table."""

import regex

from projects.structure.forms.layout import FormLayout, FormPhrase, shared_height, shared_width
from schema.geometry import Box

_YEAR = regex.compile(r"(19|20)\d\d([-–/](19|20)?\d\d)?\W?")
_CAPTION = regex.compile(r"\p{Lu}\p{L}{2,}\.? [\p{Lu}\d.-]*\d[.:—–]? .{20}")
"""As in "Table 3. Sales by region and year"."""
_MOST_LINES = 7
"""Of all a column's headings together."""


def row_heading(layout: FormLayout, value: Box) -> FormPhrase | None:
    """The first cell of the value's row."""
    x, cell = value.centre[0], layout.cell(value)
    level = [
        each
        for row in layout.rows
        for each in row
        if shared_height(each.box, value) > 0.3 * min(each.box.height, value.height)
    ]
    before = sorted((each for each in level if each.box.centre[0] < value.left), key=lambda each: each.box.left)
    if cell and (floors := layout.floors(x, cell.bottom - layout.line / 2, cell.bottom + layout.line / 2)):
        left = floors[0].left
        if (wall := min((w for w in layout.walls(value) if w > left + 3 * layout.line), default=None)) and wall < x:
            first = Box(left, cell.top, wall, cell.bottom)
            inside = [each for row in layout.rows for each in row if first.contains(*each.box.centre)]
            others = any(cell.contains(*each.box.centre) and each not in level for row in layout.rows for each in row)
            if inside and not others:  # else the lines enclose several rows
                return FormPhrase(" ".join(each.text for each in inside), first)
            before = [each for each in before if each.box.right > left] or before
    return next((each for each in reversed(before) if each.is_wordy), before[0] if before else None)


def column_headings(layout: FormLayout, value: Box, stub: FormPhrase | None, is_figure: bool) -> list[str]:
    """The widest first. None where the value is in no table."""
    above = _rows_above(layout, value)
    left, right = layout.between_walls(value, value.centre[0])
    ruled = left is not None and right is not None and right - left < 0.5
    column = value._replace(left=left, right=right) if ruled and left and right else value
    start = _lowest_heading(layout, above, column, is_figure, ruled)
    if start is None:
        return []
    start = _last_line(layout, above, start, column)
    levels: list[list[FormPhrase]] = []
    for row in above[start : start + _MOST_LINES]:
        lowest = levels[-1][-1] if levels else None
        heading = _over(layout, row, column, above[start], ruled) if lowest else _in_column(row, column)
        if heading is None:
            continue
        if lowest and (lowest.box.top - heading.box.bottom > 2.2 * layout.line or _is_title(heading, stub, value)):
            break
        if lowest and stub and len(row) == 1 and _is_over_table(layout, heading, lowest, stub):
            break
        if lowest and _is_same_cell(layout, heading, lowest, above[start]):
            levels[-1].append(heading)
        else:
            levels.append([heading])
    return [" ".join(each.text for each in reversed(level)) for level in reversed(levels)]


def _rows_above(layout: FormLayout, value: Box) -> list[list[FormPhrase]]:
    """Nearest first, up to a gap that no line down bridges, or to running text."""
    found: list[list[FormPhrase]] = []
    top = value.top
    for row in reversed(layout.rows):
        box = Box.union(each.box for each in row)
        if box.centre[1] > value.top:
            continue
        walls = [line for line in layout.down if line.top < box.bottom + layout.line and line.bottom > top]
        is_bridged = any(box.left < line.centre[0] < max(box.right, value.right) for line in walls)
        if not is_bridged and top - box.bottom > 4 * layout.line:
            break
        if not is_bridged and any(len(each.text) > 60 and shared_width(each.box, value) > 0 for each in row):
            break
        is_outside = found and len(layout.walls(found[-1][0].box)) > 2 and not layout.walls(box)
        if len(row) == 1 and (is_outside or _CAPTION.match(row[0].text)):
            break
        found.append(row)
        top = min(top, box.top)
    return found


def _in_column(row: list[FormPhrase], column: Box) -> FormPhrase | None:
    best = max(row, key=lambda each: shared_width(each.box, column))
    return best if shared_width(best.box, column) > 0 else None


def _lowest_heading(
    layout: FormLayout, above: list[list[FormPhrase]], column: Box, is_figure: bool, ruled: bool
) -> int | None:
    reach = column if ruled else column.padded(layout.line, 0)
    met = [(number, row, own) for number, row in enumerate(above) if (own := _in_column(row, reach))]
    met = [each for each in met if ruled or not any(phrase.asks for phrase in each[1])]
    if is_figure:
        for number, row, own in met:
            figures = sum(not (each.is_wordy or _YEAR.fullmatch(each.text)) for each in row)
            is_section = (
                len(row) == 1 and number + 1 < len(above) and own.box.width > 3 * max(column.width, 3 * layout.line)
            )
            is_years = _YEAR.fullmatch(own.text) and not figures
            if (own.is_wordy or is_years) and figures <= len(row) / 3 and not is_section:
                return number if _in_column(row, column) else None
    # Among words, only its place marks a heading: the first row that has several cells.
    wide = [each for each in met if len(each[1]) >= (2 if ruled else 3) and _in_column(each[1], column)]
    if not wide or not (wide[-1][2].is_wordy or ruled or is_figure):
        return None
    number, _, own = wide[-1]
    for lower, row, other in reversed([each for each in met if each[0] < number]):
        floors = layout.floors(other.box.centre[0], own.box.centre[1], other.box.centre[1])
        has_floor_below = ruled and layout.floors(other.box.centre[0], other.box.centre[1], column.top)
        spans = sum(shared_width(each.box, own.box) > 0 for each in row) > 1 or (
            ruled and len(layout.walls(own.box)) < len(layout.walls(other.box))
        )
        if not (spans or (has_floor_below and not floors)) or not _in_column(row, column):
            break
        number, own = lower, other
    return number


def _over(
    layout: FormLayout, row: list[FormPhrase], column: Box, lowest_row: list[FormPhrase], ruled: bool
) -> FormPhrase | None:
    """The phrase of a higher row that stands over the column, perhaps centred over several."""
    x = column.centre[0]
    if ruled:
        left, right = layout.between_walls(row[0].box, x)
        if left is not None and right is not None:
            inside = [each for each in row if left < each.box.centre[0] < right]
            return (
                FormPhrase(" ".join(each.text for each in inside), Box.union(e.box for e in inside)) if inside else None
            )
    if own := _in_column(row, column):
        return own
    for each in row:
        # A line under a heading shows how far it reaches; without one, a heading between columns spans them.
        for line in layout.floors(each.box.centre[0], each.box.centre[1], each.box.bottom + 1.5 * layout.line)[:1]:
            if line.left <= x <= line.right and sum(shared_width(line, other.box) > 0 for other in row) == 1:
                return each
    nearest = min(row, key=lambda each: abs(each.box.centre[0] - x))
    below = [each for each in lowest_row if shared_width(each.box, nearest.box) > 0]
    is_between = len(below) != 1 and nearest.box.left > lowest_row[0].box.left
    return nearest if is_between and abs(nearest.box.centre[0] - x) < nearest.box.width + 4 * layout.line else None


def _is_title(heading: FormPhrase, stub: FormPhrase | None, column: Box) -> bool:
    """A title reaches back over the rows' own headings."""
    reaches_back = stub is not None and heading.box.left < stub.box.right and heading.box.right > column.left
    return reaches_back or not (heading.is_wordy or _YEAR.match(heading.text))


def _is_over_table(layout: FormLayout, heading: FormPhrase, lower: FormPhrase, stub: FormPhrase) -> bool:
    """Whether the line under it is the table's top: it runs the whole way, and none like it lies over the heading."""
    x, top, bottom = stub.box.centre[0], heading.box.top, heading.box.centre[1]
    whole = [line for line in layout.floors(x, top - 2 * layout.line, lower.box.top) if line.right > lower.box.left]
    return bool(whole) and whole[0].centre[1] > bottom and not layout.walls(heading.box)


def _last_line(layout: FormLayout, above: list[list[FormPhrase]], start: int, column: Box) -> int:
    """A heading runs on down to the line under it, if that comes soon, even where it ends in figures."""
    x, own = column.centre[0], _in_column(above[start], column)
    floors = layout.floors(x, own.box.centre[1], column.top + layout.line / 2) if own else []
    if not floors:
        return start
    within = [n for n in range(start) if above[n][0].box.centre[1] < floors[0].centre[1]]
    lines = [n for n in within if _in_column(above[n], column)]
    return min(lines) if 0 < len(lines) <= 2 else start


def _is_same_cell(layout: FormLayout, upper: FormPhrase, lower: FormPhrase, lowest_row: list[FormPhrase]) -> bool:
    if layout.floors(lower.box.centre[0], upper.box.centre[1], lower.box.centre[1]):
        return False
    spans = sum(shared_width(each.box, upper.box) > 0 for each in lowest_row) > 1
    return not spans and shared_width(upper.box, lower.box) > 0

"""Which lines make up each row: wrapped descriptions, and counts and prices on a line of their own."""

from collections.abc import Sequence
from statistics import median

from projects.suggest.items.body import MOST_LINES, TableLayout
from projects.suggest.items.columns import Cells, extent
from projects.suggest.items.tokens import Token, TokenLine, factors, top_down
from schema.page.layout import ABOVE, BELOW

_NEAR = 3.0
"""The furthest that a row's lines lie apart, in text heights."""
_TIGHT = 1.5
"""The same for the lines of one wrapped cell."""

_UNEVEN = 1.4
"""A line that lies this much further below the last row than the table's lines lie apart is not of the table."""
_NEARER = 0.7
"""A line that lies less than this far from the next row, as a share of the way to the last, is the next row's."""

Group = tuple[Token, list[TokenLine]]
"""A row's anchor and its lines, top down."""


def group_lines(layout: TableLayout, anchors: Sequence[Token]) -> list[Group]:
    """Returns each row's anchor and lines."""
    if not anchors:
        return []
    loose = _LooseLines(layout, anchors)
    groups: list[Group] = []
    for at, anchor in enumerate(anchors):
        lines = loose.take_for(at)
        if groups and not any(line.has_text for line in lines) and _continues(groups[-1], anchor):
            _, earlier = groups.pop()
            lines = earlier + lines
        groups.append((anchor, lines))
    return groups


class _LooseLines:
    """The lines round the anchors, which are handed out to the rows from the top down."""

    def __init__(self, layout: TableLayout, anchors: Sequence[Token]) -> None:
        self._layout = layout
        self._anchors = anchors
        self._taken = {anchor.line for anchor in anchors}
        self._above = [_loose(layout, anchor.line, ABOVE, self._taken) for anchor in anchors]
        self._below = [_loose(layout, anchor.line, BELOW, self._taken) for anchor in anchors]
        inside = layout.lines[anchors[0].line.index : anchors[-1].line.index]
        if inside and self._below[-1]:
            pitch = median(line.distance(layout.lines[line.index + 1]) for line in inside)
            self._below[-1] = _loose(layout, anchors[-1].line, BELOW, self._taken, min(_NEAR, _UNEVEN * pitch))
        self._text_leads = _text_leads(layout, anchors, self._below)

    def take_for(self, at: int) -> list[TokenLine]:
        """Returns the lines of the row of this anchor, top down, and keeps them from later rows."""
        anchor = self._anchors[at]
        following = self._anchors[at + 1] if at + 1 < len(self._anchors) else None
        lines = [anchor.line, *self._own_above(at)]
        for line in self._below[at]:
            if not _explains(line, anchor) and not _stays(line, lines, following, self._text_leads):
                break
            lines.append(line)
        self._taken.update(lines)
        return top_down(lines)

    def _own_above(self, at: int) -> list[TokenLine]:
        """Returns the lines above an anchor that are its row's, nearest first."""
        anchor = self._anchors[at]
        free = [line for line in self._above[at] if line not in self._taken]
        if not free:
            return []
        if self._text_leads and not anchor.line.has_text:
            return free if at > 0 else self._first_description(free)
        nearest = free[0]
        follows_a_row = at > 0 and nearest.index - self._anchors[at - 1].line.index < MOST_LINES
        is_own = _explains(nearest, anchor) or (follows_a_row and _sits_over(nearest, anchor.line))
        return [nearest] if is_own else []

    def _first_description(self, free: list[TokenLine]) -> list[TokenLine]:
        """Returns the first row's lines of words: all up to a header, or else as many as the second row has."""
        if self._layout.lines[free[-1].index - 1] in self._layout.headers:
            return free
        of_second = self._above[1] if len(self._above) > 1 else []
        return free[: len(of_second) or 1]


def _loose(
    layout: TableLayout, start: TokenLine, step: int, anchors: set[TokenLine], near: float = _NEAR
) -> list[TokenLine]:
    """Returns the lines that follow on closely from an anchor, `ABOVE` or `BELOW` it."""
    found = [start]
    while len(found) < MOST_LINES and 0 <= found[-1].index + step < len(layout.lines):
        line = layout.lines[found[-1].index + step]
        is_taken = line in anchors or line in layout.amounts or line in layout.headers or line in layout.summaries
        if is_taken or line.distance(found[-1]) > near:
            break
        found.append(line)
    return found[1:]


def _text_leads(layout: TableLayout, anchors: Sequence[Token], below: list[list[TokenLine]]) -> bool:
    """Returns whether the words come first, where a row's words and numbers are on separate lines."""
    if layout.roles.text:
        for cells in layout.patterns:
            if (shown := _text_leads_in(cells, layout.roles.text.name)) is not None:
                return shown
    bare = [lines for anchor, lines in zip(anchors, below, strict=True) if not anchor.line.has_text]
    return not all(lines and lines[0].has_text for lines in bare)


def _text_leads_in(cells: Cells, text_column: str) -> bool | None:
    """Returns whether a labelled row's words come before its numbers, or None if they share a line."""
    number_lines = [tokens[0].line.index for tokens in cells.values() if tokens[0].number is not None]
    if text_column not in cells or not number_lines:
        return None
    text_line = cells[text_column][0].line.index
    return None if text_line in number_lines else text_line < number_lines[0]


def _explains(line: TokenLine, anchor: Token) -> bool:
    """Returns whether the line has the count and price that the anchor's own line lacks."""
    return not factors(anchor.line.tokens, anchor) and bool(factors(line.tokens, anchor))


def _stays(line: TokenLine, lines: list[TokenLine], following: Token | None, text_leads: bool) -> bool:
    """Returns whether a line under a row is that row's, and not the next one's."""
    if following is None:
        return True
    if _explains(line, following) or (text_leads and not following.line.has_text and line.has_text):
        return False
    last = max(lines, key=lambda each: each.index)
    return not (_sits_over(line, following.line) and line.distance(following.line) < _NEARER * line.distance(last))


def _sits_over(line: TokenLine, anchor_line: TokenLine) -> bool:
    """Returns whether it is the first line of a cell whose row's numbers stand in the middle or at the foot."""
    return line.has_text and line.index + 1 == anchor_line.index and line.distance(anchor_line) < _TIGHT


def _continues(group: Group, anchor: Token) -> bool:
    """Returns whether a line of numbers completes the row right above it, which has no count and price yet."""
    earlier, lines = group
    is_next = lines[-1].index + 1 == anchor.line.index and lines[-1].distance(anchor.line) < _NEAR
    tokens = [token for line in (*lines, anchor.line) for token in line.tokens]
    is_same_sale = earlier.number == anchor.number or bool(factors(tokens, anchor))
    return is_next and is_same_sale and extent([anchor])[1] > extent([earlier])[0] and lines[0].has_text

"""Which lines make up each row: wrapped descriptions, and counts and prices on a line of their own."""

from collections.abc import Sequence
from statistics import median

from projects.suggest.items.body import MOST_LINES, TableLayout
from projects.suggest.items.columns import extent
from projects.suggest.items.tokens import Token, TokenLine, factors

_NEAR = 3.0
"""The furthest that a row's lines lie apart, in text heights."""
_TIGHT = 1.5
"""The same for the lines of one wrapped cell."""

_UNEVEN = 1.4
"""A line that lies this much further below the last row than the table's lines lie apart is not of the table."""

Group = tuple[Token, list[TokenLine]]
"""A row's anchor and its lines, top down."""


def group_lines(layout: TableLayout, anchors: Sequence[Token]) -> list[Group]:
    taken = {anchor.line for anchor in anchors}
    above = [_loose(layout, anchor.line, -1, taken) for anchor in anchors]
    below = [_loose(layout, anchor.line, 1, taken) for anchor in anchors]
    inside = layout.lines[anchors[0].line.index : anchors[-1].line.index] if anchors else []
    if inside and below[-1]:
        pitch = median(line.distance(layout.lines[line.index + 1]) for line in inside)
        below[-1] = _loose(layout, anchors[-1].line, 1, taken, min(_NEAR, _UNEVEN * pitch))
    text_leads = _text_leads(layout, anchors, below)
    groups: list[Group] = []
    for at, anchor in enumerate(anchors):
        lines = [anchor.line]
        free = [line for line in above[at] if line not in taken]
        if not anchor.line.has_text and text_leads:
            is_bounded = at > 0 or (free and layout.lines[free[-1].index - 1] in layout.headers)
            lines += free if is_bounded else free[: max([1, *map(len, above[1:2])])]
        elif free and (
            _explains(free[0], anchor) or (at > 0 and free[0].index - anchors[at - 1].line.index < MOST_LINES)
        ):
            lines += free[:1] if _explains(free[0], anchor) or _sits_over(free[0], anchor.line) else []
        following = anchors[at + 1] if at + 1 < len(anchors) else None
        for line in below[at]:
            if not _explains(line, anchor) and not _stays(line, lines, following, text_leads):
                break
            lines.append(line)
        taken.update(lines)
        lines.sort(key=lambda line: line.index)
        if groups and not any(line.has_text for line in lines) and _continues(groups[-1], anchor):
            groups[-1] = anchor, groups[-1][1] + lines
        else:
            groups.append((anchor, lines))
    return groups


def _loose(
    layout: TableLayout, start: TokenLine, step: int, anchors: set[TokenLine], near: float = _NEAR
) -> list[TokenLine]:
    """The lines that follow on closely from an anchor, upwards or downwards."""
    found = [start]
    while len(found) < MOST_LINES and 0 <= found[-1].index + step < len(layout.lines):
        line = layout.lines[found[-1].index + step]
        is_taken = line in anchors or line in layout.amounts or line in layout.headers or line in layout.summaries
        if is_taken or line.distance(found[-1]) > near:
            break
        found.append(line)
    return found[1:]


def _text_leads(layout: TableLayout, anchors: Sequence[Token], below: list[list[TokenLine]]) -> bool:
    """Where a row's words and numbers are on separate lines, whether the words come first."""
    text = layout.roles.text.name if layout.roles.text else ""
    for cells in layout.patterns:
        numbers = [tokens[0].line.index for tokens in cells.values() if tokens[0].number is not None]
        if text in cells and numbers and cells[text][0].line.index not in numbers:
            return cells[text][0].line.index < numbers[0]
    bare = [lines for anchor, lines in zip(anchors, below, strict=True) if not anchor.line.has_text]
    return not all(lines and lines[0].has_text for lines in bare)


def _explains(line: TokenLine, anchor: Token) -> bool:
    return not factors(anchor.line.tokens, anchor) and bool(factors(line.tokens, anchor))


def _stays(line: TokenLine, lines: list[TokenLine], following: Token | None, text_leads: bool) -> bool:
    """Whether a line under a row is that row's, and not the next one's."""
    if following is None:
        return True
    if _explains(line, following) or (text_leads and not following.line.has_text and line.has_text):
        return False
    last = max(lines, key=lambda each: each.index)
    return not (_sits_over(line, following.line) and line.distance(following.line) < 0.7 * line.distance(last))


def _sits_over(line: TokenLine, anchor_line: TokenLine) -> bool:
    """Whether it is the first line of a cell whose row's numbers stand in the middle or at the foot."""
    return line.has_text and line.index + 1 == anchor_line.index and line.distance(anchor_line) < _TIGHT


def _continues(group: Group, anchor: Token) -> bool:
    """A line with only numbers, right under a row that has no count and price yet, completes it."""
    earlier, lines = group
    is_next = lines[-1].index + 1 == anchor.line.index and lines[-1].distance(anchor.line) < _NEAR
    tokens = [token for line in (*lines, anchor.line) for token in line.tokens]
    is_same_sale = earlier.number == anchor.number or bool(factors(tokens, anchor))
    return is_next and is_same_sale and extent([anchor])[1] > extent([earlier])[0] and lines[0].has_text

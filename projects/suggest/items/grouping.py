"""Which lines make up each row: wrapped descriptions, counts and prices on a line of their own, and add-ons."""

from collections.abc import Sequence
from itertools import takewhile
from statistics import median
from typing import NamedTuple

from projects.suggest.items.columns import Cells, extent
from projects.suggest.items.layout import MOST_LINES, TableLayout
from projects.suggest.items.lines.tokens import Token, TokenLine, factors, top_down
from schema.page.layout import ABOVE, BELOW
from schema.text import has_digit

_NEAR = 3.0
"""The furthest that a row's lines lie apart, in text heights."""
_TIGHT = 1.5
"""The same for the lines of one wrapped cell."""
_MOST_DESCRIBED = 20
"""The most lines of a row under a header."""

_UNEVEN = 1.4
"""A line that lies this much further below the last row than the table's lines lie apart is not of the table."""
_NEARER = 0.7
"""A line that lies less than this far from the next row, as a share of the way to the last, is the next row's."""
_TILL_WIDTH = 33
"""The widest line of a till, in text heights."""
_INDENT = 0.7
"""In text heights."""
_NAME_ROOM = 0.45
"""The share of the way to the next column that a name takes, at least, before it wraps."""
_BULLETS = "-+*>•·~#="


class Group(NamedTuple):
    anchor: Token
    lines: list[TokenLine]
    """Top down."""
    add_ons: list[TokenLine]
    """The lines beneath that have no amount and don't go on with the name, such as a dish's extras."""


def group_lines(layout: TableLayout, anchors: Sequence[Token]) -> list[Group]:
    """Returns each row's anchor and lines."""
    if not anchors:
        return []
    loose = _LooseLines(layout, anchors)
    groups = [Group(anchor, loose.take_for(at), []) for at, anchor in enumerate(anchors)]
    if _is_till_roll(layout, anchors):
        _set_add_ons_apart(groups, has_header=layout.header_over(anchors[0].line) is not None)
    return groups


class _LooseLines:
    """The lines round the anchors, which are handed out to the rows from the top down."""

    def __init__(self, layout: TableLayout, anchors: Sequence[Token]) -> None:
        self._layout = layout
        self._anchors = anchors
        self._taken = {anchor.line for anchor in anchors}
        self._above = [self._loose(anchor.line, ABOVE) for anchor in anchors]
        self._below = [self._loose(anchor.line, BELOW) for anchor in anchors]
        inside = layout.lines[anchors[0].line.index : anchors[-1].line.index]
        if inside and self._below[-1]:
            pitch = median(line.distance(layout.lines[line.index + 1]) for line in inside)
            self._below[-1] = self._loose(anchors[-1].line, BELOW, min(_NEAR, _UNEVEN * pitch))
        self._text_leads = self._does_text_lead()

    def take_for(self, at: int) -> list[TokenLine]:
        """Returns the lines of the row of this anchor, top down, and keeps them from later rows."""
        anchor = self._anchors[at]
        following = self._anchors[at + 1] if at + 1 < len(self._anchors) else None
        lines = [anchor.line, *self._own_above(at)]
        for line in self._below[at]:
            if not _explains(line, anchor) and not self._stays(line, lines, following):
                break
            lines.append(line)
        self._taken.update(lines)
        return top_down(lines)

    def _loose(self, start: TokenLine, step: int, near: float = _NEAR) -> list[TokenLine]:
        """Returns the lines that follow on closely from an anchor, `ABOVE` or `BELOW` it."""
        layout = self._layout
        most = _MOST_DESCRIBED if layout.header_over(start) else MOST_LINES
        found = [start]
        while len(found) < most and 0 <= found[-1].index + step < len(layout.lines):
            line = layout.lines[found[-1].index + step]
            if line.distance(found[-1]) > near or not self._is_loose(line):
                break
            found.append(line)
        return found[1:]

    def _is_loose(self, line: TokenLine) -> bool:
        layout = self._layout
        others = (self._taken, layout.amounts, layout.header_lines, layout.claims.taken, layout.claims.headings)
        if any(line in lines for lines in others):
            return False
        is_other_row = line.has_text and line.tokens[-1].shape == "amount" and line.tokens[-1].stands_alone
        if is_other_row and layout.header_over(line):
            return False
        summary = layout.summary(line)
        return summary is None or not (summary.is_sure or has_digit(line.printed.text))

    def _does_text_lead(self) -> bool:
        """Returns whether the words come first, where a row's words and numbers are on separate lines."""
        if text := self._layout.roles.text:
            for cells in self._layout.patterns:
                if (shown := _text_leads_in(cells, text.name)) is not None:
                    return shown
        bare = [at for at, anchor in enumerate(self._anchors) if not anchor.line.has_text]
        above = [_way_to_name(self._anchors[at].line, self._above[at]) for at in bare]
        below = [_way_to_name(self._anchors[at].line, self._below[at]) for at in bare]
        if bare[:1] == [0] and not self._above[0]:
            return False
        return sum(above) * _NEARER <= sum(below)

    def _own_above(self, at: int) -> list[TokenLine]:
        """Returns the lines above an anchor that are its row's, nearest first."""
        anchor = self._anchors[at]
        free = list(takewhile(lambda line: line not in self._taken, self._above[at]))
        if not free:
            return []
        if opening := next((line for line in free if self._opens_row(line, anchor)), None):
            return free[: free.index(opening) + 1]
        if self._text_leads and not anchor.line.has_text:
            return free if at > 0 else self._first_description(free)
        return free[:1] if _explains(free[0], anchor) or self._leads(at, free[0]) else []

    def _opens_row(self, line: TokenLine, anchor: Token) -> bool:
        """Returns whether a line has the position's number of a row whose amounts stand further down."""
        first = line.tokens[0]
        is_numbered = first.part.text[0].isdecimal() and first.stands_alone and line.has_text
        return is_numbered and first.span[1] < anchor.line.tokens[0].span[0] and bool(self._layout.header_over(line))

    def _leads(self, at: int, line: TokenLine) -> bool:
        """Returns whether a line is the first of a cell whose row's numbers stand in the middle or at the foot."""
        anchor_line, above = self._anchors[at].line, self._layout.lines[line.index - 1]
        if line.distance(anchor_line) >= _TIGHT or not line.has_text or _is_outside(line, [anchor_line]):
            return False
        if at == 0:
            is_centred = bool(self._below[0]) and self._below[0][0].distance(anchor_line) < 1
            return above in self._layout.header_lines and is_centred
        return above in self._taken

    def _first_description(self, free: list[TokenLine]) -> list[TokenLine]:
        """Returns the first row's lines of words: all up to a header, or else as many as the second row has."""
        if self._layout.lines[free[-1].index - 1] in self._layout.header_lines:
            return free
        named = next((at + 1 for at, line in enumerate(free) if line.has_text), 1)
        of_second = self._above[1] if len(self._above) > 1 else []
        return [*free[:named], *takewhile(_may_be_name, free[named : len(of_second)])]

    def _stays(self, line: TokenLine, lines: list[TokenLine], following: Token | None) -> bool:
        """Returns whether a line under a row is that row's, and not the next one's or a section's heading."""
        has_header = self._layout.header_over(line) is not None
        if has_header and _is_outside(line, lines):
            return False
        if following is None:
            return has_header or _may_be_name(line)
        is_nearer = line.distance(following.line) < _NEARER * line.distance(top_down(lines)[-1])
        return not (self._is_part_of(following, line) or (is_nearer and line.index + 1 == following.line.index))

    def _is_part_of(self, anchor: Token, line: TokenLine) -> bool:
        is_its_name = self._text_leads and not anchor.line.has_text and line.has_text
        return is_its_name or _explains(line, anchor) or self._opens_row(line, anchor)


def _may_be_name(line: TokenLine) -> bool:
    return ":" not in line.printed.text and all(token.shape != "date" for token in line.tokens)


def _way_to_name(anchor_line: TokenLine, beside: list[TokenLine]) -> float:
    """Returns how far it is from a line of numbers to a name next to it, or a long way if there is none."""
    name = next((line for line in beside[:2] if line.has_text), None)
    if name is None:
        return 100 * _NEAR
    return anchor_line.distance(name) + (0 if _may_be_name(name) else 10 * _NEAR)


def _is_outside(line: TokenLine, row: list[TokenLine]) -> bool:
    """Returns whether words begin well left of a row's name, and are set off or run on under its numbers."""
    named = next((each for each in top_down(row) if each.has_text), None)
    if named is None or not line.has_text or named.name[0].segment == 0:
        return False
    return line.tokens[0].span[1] < named.name[0].span[0] and (
        line.distance(row[-1]) > _TIGHT or _runs_across(line, named)
    )


def _runs_across(line: TokenLine, named: TokenLine) -> bool:
    beyond = (token for token in named.numbers if token.segment > named.name[0].segment)
    return len(line.segments) == 1 and any(token.span[0] < line.tokens[-1].span[1] for token in beyond)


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


def _is_till_roll(layout: TableLayout, anchors: Sequence[Token]) -> bool:
    """Returns whether the rows are a till's, where few names wrap. On an invoice, all under a name describes it."""
    line = anchors[0].line
    left, right = extent([token for anchor in anchors for token in anchor.line.tokens])
    is_narrow = right - left < _TILL_WIDTH * median(anchor.line.height for anchor in anchors)
    is_typeset = layout.header_over(line) is not None and not line.printed.by_ocr
    return layout.roles.amount is not None and is_narrow and not is_typeset


def _set_add_ons_apart(groups: list[Group], *, has_header: bool) -> None:
    """Takes from each row the lines that are no part of its name. Those above the name are the last row's."""
    room = _room_for_names(groups, has_header=has_header)
    for at, (anchor, lines, add_ons) in enumerate(groups):
        worded = list(filter(_is_worded, lines))
        name = _lines_of_name(worded, anchor, room)
        for line in worded:
            if line in name or line is anchor.line or _explains(line, anchor):
                continue
            lines.remove(line)
            if line.index > name[0].index:
                add_ons.append(line)
            elif at:
                groups[at - 1].add_ons.append(line)


def _room_for_names(groups: list[Group], *, has_header: bool) -> float:
    """Returns how far to the right a name may go: as far as any does, and a good part of the way to the next column."""
    words = [token for group in groups for line in group.lines for token in line.name]
    if not words:
        return 0.0
    left, right = extent(words)
    beyond = [token.span[0] for group in groups for token in group.anchor.line.numbers if token.span[0] > right]
    least = left + _NAME_ROOM * (min(beyond, default=right) - left)
    return least if has_header else max(least, right)


def _is_worded(line: TokenLine) -> bool:
    return line.has_text or [token.shape for token in line.tokens] == ["percent"]


def _lines_of_name(lines: list[TokenLine], anchor: Token, room: float) -> list[TokenLine]:
    """Returns the run of wrapped lines that is at the anchor or just above it, or else the first beneath."""
    name: list[TokenLine] = []
    for line in lines:
        if name and line.has_text and name[-1].has_text and _wraps_to(name[-1], line, room):
            name.append(line)
        elif not name or line.index <= anchor.line.index:
            name = [line]
        else:
            break
    return name


def _wraps_to(upper: TokenLine, lower: TokenLine, room: float) -> bool:
    """Returns whether a name goes on in the next line: its first word found no room, and is not set off."""
    first, name = lower.tokens[0], upper.name
    has_count = first.shape == "integer" and upper.tokens[0].shape == "integer"
    is_indented = first.span[0] - name[0].span[0] > _INDENT * upper.height
    if first.part.text[0] in _BULLETS or has_count or is_indented:
        return False
    return name[-1].span[1] + first.span[1] - first.span[0] + upper.height / 2 > room

"""Finding the lines that a table's rows rest on, one for each row: its anchors."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from projects.suggest.items.columns import Band, fits
from projects.suggest.items.ends import Ending, find_end
from projects.suggest.items.headers import Header
from projects.suggest.items.layout import MOST_LINES, TableLayout
from projects.suggest.items.lines.tokens import Token, TokenLine, factors

_BREAK = 6.0
"""A blank of this many text heights ends a table."""
_SET_OFF = 2.2
_MOST_STARTS = 12
_HEADING_REACH = 2
"""How many lines over a table's header or first row its heading may stand."""

# The evidence that a stretch of anchors is the table.
_PER_ROW, _MOST_ROWS = 0.5, 6
_PER_PURCHASE, _MOST_PURCHASES = 1, 3
_UNDER_HEADER, _PER_TITLE = 2, 0.4
_UNDER_HEADING = 5
_BELOW_SUMMARY = -3
_ROWS_ADD_UP, _ONE_ROW_ADDS_UP = 3, 1
_LATE_START = -1
_AMOUNTS_FOLLOW = 1
_CAPTIONED_START = -1
_MEETS_GIVEN = 100
_ENOUGH_EVIDENCE = 1


class Body(NamedTuple):
    evidence: float
    anchors: list[Token]
    """For each row the token that shows it to be one: its amount, if the table has amounts."""


def find_body(layout: TableLayout) -> Body:
    """Returns the likeliest stretch of rows among the lines that other tables have left."""
    candidates = list(layout.amounts.values())
    if not candidates or (layout.given_lines and not _meets_given(layout, candidates)):
        candidates = _anchors_by_bands(layout)
    free = [anchor for anchor in candidates if anchor.line not in layout.claims.taken]
    bodies = [body for run in _runs(layout, free) for body in _bodies(layout, run)]
    return max(bodies, key=lambda body: body.evidence, default=Body(0, []))


def _meets_given(layout: TableLayout, anchors: Sequence[Token]) -> bool:
    near = {line.index + step for line in layout.given_lines for step in range(-2, 3)}
    return any(anchor.line.index in near for anchor in anchors)


def _anchors_by_bands(layout: TableLayout) -> list[Token]:
    """Returns the anchors of a table without amounts."""
    found = []
    for line in layout.lines:
        bands = [band for band in layout.best_bands(line) if band.column]
        is_row = bands and line not in layout.header_lines and _fills_bands(line, bands)
        if is_row and (token := _key_value(line, bands)):
            found.append(token)
    return found


def _fills_bands(line: TokenLine, bands: list[Band]) -> bool:
    """Returns whether two of a line's segments lie in the bands, or one if they are all of one column."""
    filled = sum(any(band.overlap(segment) > 0 for band in bands) for segment in line.segments)
    return filled >= min(2, len({band.column.name for band in bands if band.column}))


def _key_value(line: TokenLine, bands: list[Band]) -> Token | None:
    """Returns the line's value in the most telling column, which is the leftmost that is not text."""
    key = min(bands, key=lambda band: (band.column is None or band.column.kind == "text", band.left))
    inside = (token for token in line.tokens if key.overlap([token]) > 0)
    return next((token for token in inside if key.column and fits(key.column, token)), None)


def _runs(layout: TableLayout, anchors: Sequence[Token]) -> list[list[Token]]:
    """Returns runs of anchors with little between them. A page's longest goes on below the next page's header."""
    runs: list[list[Token]] = []
    open_run: list[Token] = []
    for _, on_page in groupby(anchors, key=lambda anchor: anchor.line.page):
        own = _runs_on_page(layout, on_page)
        sequel = next((run for run in own if open_run and _goes_on(layout, open_run[-1].line, run[0].line)), None)
        longest = max(own, key=len)
        runs += [run for run in own if run is not sequel]
        if sequel:
            open_run += sequel
        if longest is not sequel:
            open_run = longest
    return runs


def _runs_on_page(layout: TableLayout, anchors: Iterable[Token]) -> list[list[Token]]:
    runs: list[list[Token]] = []
    for anchor in anchors:
        last = runs[-1][-1].line if runs else None
        if last and not _is_letterhead(layout, last, anchor.line) and _follows(layout, last, anchor):
            runs[-1].append(anchor)
        else:
            runs.append([anchor])
    return runs


def _is_letterhead(layout: TableLayout, above: TokenLine, below: TokenLine) -> bool:
    """Returns whether the upper line stands over the header that a new page repeats."""
    earlier = layout.header_over(above)
    return earlier is not None and earlier is not layout.header_over(below) and earlier.lines[0].page < above.page


def _columns_over(layout: TableLayout, line: TokenLine) -> list[str]:
    header = layout.header_over(line)
    return header.columns if header else []


def _is_one_table(layout: TableLayout, above: TokenLine, below: TokenLine) -> bool:
    """Returns whether two lines have like headers, and no other table's heading or rows come between them."""
    between = layout.lines[above.index + 1 : below.index]
    claims = layout.claims
    header = layout.header_over(above)
    may_alternate = header is not None and header.lines[0] in claims.best_headers
    is_parted = any(
        claims.headings.get(line) is False or (line in claims.taken and not may_alternate) for line in between
    )
    is_begun = not claims.is_main and _heading_over(layout, below) and not _is_in_own_section(layout, above)
    return not is_parted and not is_begun and _columns_over(layout, above) == _columns_over(layout, below)


def _goes_on(layout: TableLayout, above: TokenLine, below: TokenLine) -> bool:
    """Returns whether rows on a new page go on from those of the last. If it repeats the header, they are under it."""
    columns = _columns_over(layout, above)
    repeats = (header.lines[0] for header in layout.headers if header.columns == columns)
    first = next((line for line in repeats if line.page == below.page), below)
    return first.index <= below.index and _is_one_table(layout, above, below)


def _follows(layout: TableLayout, above: TokenLine, anchor: Token) -> bool:
    below = anchor.line
    if not _is_one_table(layout, above, below):
        return False
    if layout.header_over(below) and (factors(below.tokens, anchor) or layout.summary(below)):
        return True
    between = layout.lines[above.index : below.index + 1]
    if any(_is_other_header(layout, line) for line in between[1:-1]):
        return False
    return len(between) <= MOST_LINES + 1 and (not _has_break(between) or layout.summary(below) is not None)


def _has_break(lines: Sequence[TokenLine]) -> bool:
    return any(one.distance(other) >= _BREAK for one, other in pairwise(lines))


def _is_other_header(layout: TableLayout, line: TokenLine) -> bool:
    """Returns whether a line is words in several columns, set off from what is above, and not the table's header."""
    is_titles = len(line.segments) > 2 and all(token.shape in ("word", "sign") for token in line.tokens)
    return is_titles and line not in layout.header_lines and line.distance(layout.lines[line.index - 1]) > _SET_OFF


def _bodies(layout: TableLayout, run: list[Token]) -> Iterator[Body]:
    """Yields each stretch of a run that might be the table."""
    for start, anchor in enumerate(run[:_MOST_STARTS]):
        if not _may_start(layout, anchor):
            continue
        ending = find_end(layout, run[start:])
        rest = run[start + ending.length :]
        if ending.rows and _may_claim(layout, ending.rows) and _is_borne_out(layout, ending, rest):
            evidence = _evidence_of_rows(layout, ending) + _evidence_of_place(layout, run, start, ending.length)
            if evidence >= _ENOUGH_EVIDENCE:
                yield Body(evidence, ending.rows)


def _may_start(layout: TableLayout, anchor: Token) -> bool:
    if not (layout.given or _may_claim(layout, [anchor])):
        return False
    summary = layout.summary(anchor.line)
    return summary is None or not summary.is_sure


def _may_claim(layout: TableLayout, rows: list[Token]) -> bool:
    """Returns whether the table may have these rows. Any but the main one needs the page to say so."""
    if _meets_given(layout, rows):
        return True
    heading = _heading_over(layout, rows[0].line)
    if heading is not None:
        return heading
    header = layout.header_over(rows[0].line)
    return layout.claims.is_main or (header is not None and header.lines[0] in layout.claims.best_headers)


def _heading_over(layout: TableLayout, first: TokenLine) -> bool | None:
    """Returns whether the heading just over a first row, or over its header, is the table's. None if there is none."""
    reach = _HEADING_REACH
    for line in reversed(layout.lines[max(0, first.index - MOST_LINES) : first.index]):
        if line in layout.claims.headings:
            return layout.claims.headings[line]
        reach -= line not in layout.header_lines
        if not reach or line in layout.amounts:
            break
    return None


def _is_in_own_section(layout: TableLayout, line: TokenLine) -> bool:
    above = (is_own for heading, is_own in reversed(layout.claims.headings.items()) if heading.index < line.index)
    return next(above, False)


def _evidence_of_rows(layout: TableLayout, ending: Ending) -> float:
    rows = ending.rows
    evidence = _PER_ROW * min(len(rows), _MOST_ROWS)
    evidence += _PER_PURCHASE * min(sum(row.looks_bought for row in rows), _MOST_PURCHASES)
    if ending.adds_up:
        evidence += _ROWS_ADD_UP if len(rows) > 1 else _ONE_ROW_ADDS_UP
    if _meets_given(layout, rows):
        evidence += _MEETS_GIVEN
    if layout.summary(rows[0].line) or ":" in rows[0].line.printed.text:
        evidence += _CAPTIONED_START
    return evidence


def _evidence_of_place(layout: TableLayout, run: list[Token], start: int, length: int) -> float:
    skipped = [layout.summary(anchor.line) for anchor in run[:start]]
    header = _header_just_over(layout, run[0].line)
    evidence = _UNDER_HEADING if _heading_over(layout, run[start].line) else 0.0
    if header and start < 2 and all(skipped):  # rows may start under a sum that was brought forward
        evidence += _UNDER_HEADER + _PER_TITLE * len(header.columns)
    elif start > 0:
        evidence += _LATE_START + _BELOW_SUMMARY * any(summary and summary.is_sure for summary in skipped)
    if start + length < len(run):
        evidence += _AMOUNTS_FOLLOW
    return evidence


def _header_just_over(layout: TableLayout, line: TokenLine) -> Header | None:
    header = layout.header_over(line)
    return header if header and line.index - header.lines[-1].index <= MOST_LINES else None


def _is_borne_out(layout: TableLayout, ending: Ending, rest: list[Token]) -> bool:
    """Returns whether more speaks for the rows than that they end in numbers, as addresses and dates do too.

    Only things bought are known by their looks alone.
    """
    rows, first = ending.rows, ending.rows[0].line
    if ending.adds_up or _meets_given(layout, rows) or _header_just_over(layout, first) or _heading_over(layout, first):
        return True
    are_clear = 2 * sum(map(_is_clear_amount, rows)) > len(rows)
    return layout.lists_purchases and (are_clear or any(layout.summary(anchor.line) for anchor in rest[:2]))


def _is_clear_amount(anchor: Token) -> bool:
    return anchor.shape == "amount" and (anchor.stands_alone or anchor.looks_bought)

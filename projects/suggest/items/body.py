"""Finding the lines that a table's rows rest on, one for each row: its anchors."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, chain, groupby, pairwise
from statistics import median

from projects.suggest.items.columns import Band, Cells, Roles, fits, given_bands, header_bands
from projects.suggest.items.tokens import Token, TokenLine, factors
from projects.suggest.rules.captions import hits
from schema.fields import FieldDef, Schema, TableDef
from schema.page.captions import captions_of
from schema.text import letters

MOST_LINES = 6
"""The most lines that one row takes."""
_ALIGNED = 2.5
"""How far the ends of one column's amounts may differ, in text heights."""
_BREAK = 6.0
"""A blank of this many text heights ends a table."""
_MOST_STARTS = 40
_MOST_PATTERNS = 4
_LONGEST_SUFFIX = 3
"""The letters of a tax mark or a currency after a line's amount."""
_CAPTION_SHARE, _LEADING_CAPTION_SHARE = 0.45, 1 / 3
"""How much of its segment's letters a summary's caption has at least, and one that starts the segment."""
_SUM_REACH = 4
"""Among how many amounts after the rows their sum is looked for."""

# The evidence that a stretch of anchors is the table.
_PER_ROW, _MOST_ROWS = 0.5, 6
_PER_PURCHASE, _MOST_PURCHASES = 1, 3
_UNDER_HEADER = 3
_BELOW_SUMMARY = -3
_ROWS_ADD_UP, _ONE_ROW_ADDS_UP = 3, 1
_LATE_START = -1
_AMOUNTS_FOLLOW = 1
_MEETS_GIVEN = 100
_ENOUGH_EVIDENCE = 1


@dataclass
class TableLayout:
    """A document, as far as one table goes."""

    schema: Schema
    table: TableDef
    roles: Roles
    lines: list[TokenLine]
    given: Sequence[Cells] = ()
    known_sums: Collection[Decimal] = ()
    """The amounts of the document's labelled fields."""

    @cached_property
    def headers(self) -> dict[TokenLine, list[Band]]:
        bands = {line: header_bands(self.table, self.roles, line) for line in self.lines}
        return {line: own for line, own in bands.items() if own}

    @cached_property
    def given_lines(self) -> set[TokenLine]:
        cells = chain.from_iterable(row.values() for row in self.given)
        return {token.line for tokens in cells for token in tokens}

    @cached_property
    def patterns(self) -> list[Cells]:
        """The fullest of the given rows. More would cost time and show little else."""
        return sorted(self.given, key=len, reverse=True)[:_MOST_PATTERNS]

    @cached_property
    def given_bands(self) -> list[Band]:
        return given_bands(self.table, self.patterns)

    @cached_property
    def summaries(self) -> set[TokenLine]:
        """The lines that carry the caption of one of the schema's amounts, such as a subtotal."""
        money = [field for field in self.schema.fields if field.kind == "money"]
        captions = tuple(chain.from_iterable(map(captions_of, money)))
        return {line for line in self.lines if line not in self.given_lines and _is_captioned(line, captions)}

    @cached_property
    def amounts(self) -> dict[TokenLine, Token]:
        """Each line's amount, for those that have one in the column of amounts."""
        return {token.line: token for token in _amounts(self)} if self.roles.amount else {}

    def header_over(self, line: TokenLine) -> TokenLine | None:
        return next((header for header in reversed(self.headers) if header.index < line.index), None)

    def bands_over(self, line: TokenLine) -> list[Band]:
        header = self.header_over(line)
        return self.headers[header] if header else []

    def best_bands(self, line: TokenLine) -> list[Band]:
        """Returns the bands of the given rows, or else those of the header over the line."""
        return self.given_bands or self.bands_over(line)


def find_anchors(layout: TableLayout) -> list[Token]:
    """Returns for each row the token that shows it to be one: its amount, if the table has amounts."""
    candidates = list(layout.amounts.values())
    if not candidates or (layout.given_lines and not _meets_given(layout, candidates)):
        candidates = _anchors_by_bands(layout)
    bodies = [body for run in _runs(layout, candidates) for body in _bodies(layout, run)]
    _, anchors = max(bodies, key=lambda body: body[0], default=(0, []))
    return anchors


def _is_captioned(line: TokenLine, captions: tuple[str, ...]) -> bool:
    """Returns whether a line has one of the captions, and not merely as a word in a product's name."""
    if len(line.numbers) > 2 and factors(line.tokens, line.numbers[-1]):
        return False
    starts_with_count = line.tokens[0].shape == "integer" and len(line.numbers) > 1
    for hit in hits(line.printed, captions):
        segment = line.printed.segment_at(hit.part.start)
        if starts_with_count:
            share = 1.0
        else:
            share = _LEADING_CAPTION_SHARE if hit.part.start == segment.start else _CAPTION_SHARE
        if _letter_count(hit.part.text) >= _letter_count(segment.text) * share:
            return True
    return False


def _letter_count(text: str) -> int:
    return sum(map(str.isalpha, letters(text)))


def _amounts(layout: TableLayout) -> Iterator[Token]:
    """Yields the amounts that stand in one column."""
    clear = _clear_amounts(layout.lines)
    for page, lines in groupby(layout.lines, key=lambda line: line.page):
        edge = _common_edge([token for token in clear if token.line.page == page])
        for line in lines:
            band = _amount_band(layout, line)
            token = _number_in_band(line, band) or _number_at_edge(line, edge)
            if token and _can_be_amount(token, clear, has_band=band is not None):
                yield token


def _clear_amounts(lines: Sequence[TokenLine]) -> list[Token]:
    """Returns the lines' last numbers that are written as amounts, or the long ones if hardly any is."""
    last = [token for token in map(_last_number, lines) if token]
    written_out = [token for token in last if token.shape == "amount"]
    if len(written_out) < min(2, len(last) / 3):  # a currency without cents or grouping
        return [token for token in last if len(token.reading) > 2]
    return written_out


def _amount_band(layout: TableLayout, line: TokenLine) -> Band | None:
    return next((band for band in layout.best_bands(line) if band.column is layout.roles.amount), None)


def _number_in_band(line: TokenLine, band: Band | None) -> Token | None:
    if band is None or not line.numbers:
        return None
    token = max(line.numbers, key=lambda token: band.overlap([token]))
    return token if band.overlap([token]) > -line.height / 2 else None


def _number_at_edge(line: TokenLine, edge: float | None) -> Token | None:
    token = _last_number(line)
    if token is None or edge is None or abs(token.span[1] - edge) > _ALIGNED * line.height:
        return None
    return token


def _can_be_amount(token: Token, clear: Sequence[Token], *, has_band: bool) -> bool:
    """Returns whether a number is written as an amount, or stands apart from the rest of its line as one would."""
    if token.shape == "amount" or token in clear:
        return True
    return token.stands_alone and len(token.line.tokens) > 1 and (has_band or len(token.reading) < 4)


def _last_number(line: TokenLine) -> Token | None:
    """Returns the number that ends a line, but for a tax mark or a currency after it."""
    if not line.numbers:
        return None
    token = line.numbers[-1]
    if len(line.numbers) > 1 and _is_tax_digit(token, line.numbers[-2]):
        token = line.numbers[-2]
    after = line.tokens[line.tokens.index(token) + 1 :]
    return token if sum(len(each.key) for each in after) <= _LONGEST_SUFFIX else None


def _is_tax_digit(token: Token, before: Token) -> bool:
    return len(token.reading) == 1 and before.shape == "amount" and before.segment == token.segment


def _common_edge(tokens: Sequence[Token]) -> float | None:
    """Returns the right edge that most of the tokens share. One further right counts for more."""
    if not tokens:
        return None
    reach = _ALIGNED * median(token.line.height for token in tokens) / 2
    edges = [token.span[1] for token in tokens]
    return max(edges, key=lambda edge: edge * sum(abs(edge - other) < reach for other in edges))


def _meets_given(layout: TableLayout, anchors: Sequence[Token]) -> bool:
    near = {line.index + step for line in layout.given_lines for step in range(-2, 3)}
    return any(anchor.line.index in near for anchor in anchors)


def _anchors_by_bands(layout: TableLayout) -> list[Token]:
    """Returns the anchors of a table without amounts."""
    found = []
    for line in layout.lines:
        bands = [band for band in layout.best_bands(line) if band.column]
        if bands and line not in layout.headers and _fills_bands(line, bands) and (token := _key_value(line, bands)):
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
    """Returns runs of anchors with little between them. A run goes on over a page's end, below a repeated header."""
    runs: list[list[Token]] = []
    for anchor in anchors:
        header = layout.header_over(anchor.line)
        if header and header.page < anchor.line.page and _repeated_below(layout, header, anchor.line):
            continue
        if runs and _follows(layout, runs[-1][-1].line, anchor.line):
            runs[-1].append(anchor)
        else:
            runs.append([anchor])
    return [_without_carried(run) for run in runs]


def _repeated_below(layout: TableLayout, header: TokenLine, line: TokenLine) -> bool:
    return any(
        other.page == line.page and other.index > line.index and _same_columns(layout, header, other)
        for other in layout.headers
    )


def _same_columns(layout: TableLayout, one: TokenLine | None, other: TokenLine | None) -> bool:
    def columns(header: TokenLine | None) -> list[FieldDef | None]:
        return [band.column for band in layout.headers[header]] if header else []

    return columns(one) == columns(other)


def _follows(layout: TableLayout, above: TokenLine, below: TokenLine) -> bool:
    if not _same_columns(layout, layout.header_over(above), layout.header_over(below)):
        return False
    if above.page != below.page:
        return True
    between = layout.lines[above.index : below.index + 1]
    blank = max(one.distance(other) for one, other in pairwise(between))
    return len(between) <= MOST_LINES + 1 and (blank < _BREAK or below in layout.summaries)


def _without_carried(run: list[Token]) -> list[Token]:
    """Leaves out a sum that is carried from the foot of one page to the head of the next."""
    kept: list[Token] = []
    total = Decimal(0)
    for at, anchor in enumerate(run):
        is_sum = len(kept) > 1 and anchor.number == total
        if not (is_sum and at + 1 < len(run) and _is_carried(run[at - 1], anchor, run[at + 1])):
            kept.append(anchor)
            total += anchor.number or 0
    return kept


def _is_carried(before: Token, total: Token, after: Token) -> bool:
    """Returns whether a sum stands at the foot of a page, or at the head of one on which the rows go on."""
    if after.line.page != total.line.page:
        return True
    goes_on = len(after.line.numbers) > 1 or after.number != total.number
    return before.line.page != total.line.page and goes_on


def _bodies(layout: TableLayout, run: list[Token]) -> Iterator[tuple[float, list[Token]]]:
    """Yields each stretch of a run that might be the table, after the evidence for it."""
    starts = [at for at, anchor in enumerate(run) if anchor.line not in layout.summaries]
    for start in starts[:_MOST_STARTS]:
        length, adds_up = _TableEnd(layout, run[start:]).find(is_whole_run=start == 0)
        body = run[start : start + length]
        evidence = _evidence_of_rows(layout, body, adds_up) + _evidence_of_place(layout, run, start, length)
        if evidence >= _ENOUGH_EVIDENCE:
            yield evidence, body


def _evidence_of_rows(layout: TableLayout, body: list[Token], adds_up: bool) -> float:
    evidence = _PER_ROW * min(len(body), _MOST_ROWS)
    evidence += _PER_PURCHASE * min(sum(map(_looks_bought, body)), _MOST_PURCHASES)
    if adds_up:
        evidence += _ROWS_ADD_UP if len(body) > 1 else _ONE_ROW_ADDS_UP
    if _meets_given(layout, body):
        evidence += _MEETS_GIVEN
    return evidence


def _evidence_of_place(layout: TableLayout, run: list[Token], start: int, length: int) -> float:
    line = run[start].line
    header = layout.header_over(line)
    evidence = 0
    if start > 0:
        evidence += _LATE_START
    elif header and line.index - header.index <= MOST_LINES:
        evidence += _UNDER_HEADER
    if any(anchor.line in layout.summaries for anchor in run[:start]):
        evidence += _BELOW_SUMMARY
    if start + length < len(run):
        evidence += _AMOUNTS_FOLLOW
    return evidence


def _looks_bought(anchor: Token) -> bool:
    """Returns whether an anchor's line has a count: one that multiplies to it, starts the line or stands alone."""
    line = anchor.line
    if factors(line.tokens, anchor):
        return True
    counts = [token for token in line.numbers if token.shape == "integer" and token is not anchor]
    return any(token is line.tokens[0] or token.stands_alone for token in counts)


def _is_summary(layout: TableLayout, line: TokenLine) -> bool:
    """Returns whether a line is a summary's. On a skewed page its amount may slip to a line of its own."""
    above = layout.lines[line.index - 1]
    return line in layout.summaries or (not line.has_text and above in layout.summaries and not above.numbers)


class _TableEnd:
    """The search for where a table's rows end, among anchors that begin with its first row."""

    def __init__(self, layout: TableLayout, anchors: list[Token]) -> None:
        self._anchors = anchors
        self._known_sums = layout.known_sums
        self._numbers = [anchor.number or Decimal(0) for anchor in anchors]
        if layout.roles.amount is None and self._numbers[:3] == [1, 2, 3]:  # the third rank is no total
            self._numbers = [Decimal(0)] * len(anchors)
        self._sums = [Decimal(0), *accumulate(self._numbers)]
        """For each count of rows, their sum."""
        self._summaries = [at for at in range(1, len(anchors)) if _is_summary(layout, anchors[at].line)]
        self._stop = self._summaries[0] if self._summaries else len(anchors)

    def find(self, *, is_whole_run: bool) -> tuple[int, bool]:
        """Returns how many of the anchors are rows, and whether their sum bears that out."""
        count = self._before_sum()
        if not count and is_whole_run:
            count = self._before_later_summary()
        count = count or self._making_known_sum()
        if count:
            return count, True
        return (1, True) if self._is_one_row_and_its_sum() else (self._stop, False)

    def _sum_follows(self, count: int, reach: int = 1) -> bool:
        return bool(self._sums[count]) and self._sums[count] in self._numbers[count : count + reach]

    def _before_sum(self) -> int | None:
        """Counts the rows before the first summary if their sum is in it, or else before a sum with no caption."""
        if self._sum_follows(self._stop, _SUM_REACH):
            return self._stop
        counts = range(2, self._stop)
        return next((at for at in counts if self._sum_follows(at) and not _looks_bought(self._anchors[at])), None)

    def _before_later_summary(self) -> int | None:
        """Counts the rows before a later summary that is their sum. A row, such as delivery, may be named like one."""
        later = self._summaries[1:]
        return next((at for at in later if at - 1 not in self._summaries and self._sum_follows(at)), None)

    def _making_known_sum(self) -> int | None:
        """Counts the most rows that add up to a labelled field."""
        for count in range(self._stop, 0, -1):
            total = self._sums[count]
            if total and total in self._known_sums and (count > 1 or self._stop == 1):
                return count
        return None

    def _is_one_row_and_its_sum(self) -> bool:
        """Returns whether two equal amounts are that, and not two rows. After a sum, the charges add up to a total."""
        if self._stop < 2 or not self._sum_follows(1):
            return False
        second = self._anchors[1]
        if not second.line.has_text or _looks_bought(second):
            return False
        if self._stop == len(self._anchors):
            return True
        return any(self._sums[at] - self._sums[1] == self._numbers[at] for at in range(2, self._stop + 1))

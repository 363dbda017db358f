"""Finding the lines that a table's rows rest on, one for each row: its anchors."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from statistics import median

from projects.suggest.items.columns import Band, Cells, Roles, fits, given_bands, header_bands
from projects.suggest.items.tokens import Token, TokenLine, factors
from projects.suggest.rules.captions import hits
from schema.fields import Schema, TableDef
from schema.page.captions import captions_of
from schema.text import letters

MOST_LINES = 6
"""Of one row."""
_ALIGNED = 2.5
"""How far the ends of one column's amounts may differ, in text heights."""
_BREAK = 6.0
"""A blank of this many text heights ends a table."""
_MOST_STARTS = 40
_MOST_PATTERNS = 4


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
        return {line: bands for line in self.lines if (bands := header_bands(self.table, self.roles, line))}

    @cached_property
    def given_lines(self) -> set[TokenLine]:
        return {token.line for cells in self.given for tokens in cells.values() for token in tokens}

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
        captions = tuple(each for field in self.schema.fields if field.kind == "money" for each in captions_of(field))
        return {line for line in self.lines if line not in self.given_lines and _is_captioned(line, captions)}

    @cached_property
    def amounts(self) -> dict[TokenLine, Token]:
        return {token.line: token for token in _amounts(self)} if self.roles.amount else {}

    def header_over(self, line: TokenLine) -> TokenLine | None:
        return next((header for header in reversed(self.headers) if header.index < line.index), None)

    def bands_over(self, line: TokenLine) -> list[Band]:
        return self.headers[header] if (header := self.header_over(line)) else []


def find_anchors(layout: TableLayout) -> list[Token]:
    """For each row, the token that shows it to be one: its amount, if the table has amounts."""
    candidates = list(layout.amounts.values())
    if not candidates or (layout.given_lines and not _meets_given(layout, candidates)):
        candidates = _banded(layout)
    bodies = [body for chain in _chains(layout, candidates) for body in _bodies(layout, chain)]
    return max(bodies, key=lambda body: body[0], default=(0, []))[1]


def _is_captioned(line: TokenLine, captions: tuple[str, ...]) -> bool:
    """A caption that is only a word among others may be part of a product's name."""
    if len(line.numbers) > 2 and factors(line.tokens, line.numbers[-1]):
        return False
    for hit in hits(line.printed, captions):
        segment = line.printed.segment_at(hit.part.start)
        own, every = (sum(map(str.isalpha, letters(part.text))) for part in (hit.part, segment))
        is_counted = line.tokens[0].shape == "integer" and len(line.numbers) > 1 and own < every
        if not is_counted and own >= every * (1 / 3 if hit.part.start == segment.start else 0.45):
            return True
    return False


def _amounts(layout: TableLayout) -> list[Token]:
    """The amounts that stand in one column."""
    last = [token for line in layout.lines if (token := _last_number(line))]
    written_out = [token for token in last if token.shape == "amount"]
    if len(written_out) < len(last) / 3 and len(written_out) < 2:  # a currency without cents or grouping
        written_out = [token for token in last if len(token.reading) > 2]
    found = []
    for _, on_page in groupby(layout.lines, key=lambda line: line.page):
        lines = list(on_page)
        edge = _common_edge([token for token in written_out if token.line.page == lines[0].page])
        for line in lines:
            bands = [
                band for band in layout.given_bands or layout.bands_over(line) if band.column is layout.roles.amount
            ]
            token = max(line.numbers, key=lambda token: bands[0].overlap([token]), default=None) if bands else None
            if not (token and bands[0].overlap([token]) > -line.height / 2):
                token = _last_number(line)
                if token is None or edge is None or abs(token.span[1] - edge) > _ALIGNED * line.height:
                    continue
            stands_alone = [token] in line.segments and (len(token.reading) < 4 or bool(bands))
            if token.shape == "amount" or token in written_out or (stands_alone and len(line.tokens) > 1):
                found.append(token)
    return found


def _last_number(line: TokenLine) -> Token | None:
    """It may be followed by a tax mark or a currency."""
    if not line.numbers:
        return None
    written_out = [token for token in line.numbers[-2:] if token.shape == "amount"]
    has_tax_digit = (
        len(line.numbers[-1].reading) == 1 and written_out and written_out[-1].segment == line.numbers[-1].segment
    )
    token = written_out[-1] if has_tax_digit else line.numbers[-1]
    after = line.tokens[line.tokens.index(token) + 1 :]
    return token if sum(len(each.key) for each in after) <= 3 else None


def _common_edge(tokens: Sequence[Token]) -> float | None:
    if not tokens:
        return None
    reach = _ALIGNED * median(token.line.height for token in tokens) / 2
    edges = [token.span[1] for token in tokens]
    return max(edges, key=lambda edge: edge * sum(abs(edge - other) < reach for other in edges))


def _meets_given(layout: TableLayout, anchors: Sequence[Token]) -> bool:
    near = {line.index + step for line in layout.given_lines for step in range(-2, 3)}
    return any(anchor.line.index in near for anchor in anchors)


def _banded(layout: TableLayout) -> list[Token]:
    """Without amounts, a row is a line with a value in the most telling column, and with others beside it."""
    found = []
    for line in layout.lines:
        bands = [band for band in layout.given_bands or layout.bands_over(line) if band.column]
        if not bands or line in layout.headers:
            continue
        key = min(bands, key=lambda band: (band.column is None or band.column.kind == "text", band.left))
        inside = [token for token in line.tokens if key.column and fits(key.column, token) and key.overlap([token]) > 0]
        filled = sum(any(band.overlap(segment) > 0 for band in bands) for segment in line.segments)
        if inside and filled >= min(2, len({band.column.name for band in bands if band.column})):
            found.append(inside[0])
    return found


def _chains(layout: TableLayout, anchors: Sequence[Token]) -> list[list[Token]]:
    """Runs of anchors with little between them. A run goes on over a page's end, below a repeated header."""
    chains: list[list[Token]] = []
    for anchor in anchors:
        header = layout.header_over(anchor.line)
        if header and header.page < anchor.line.page and _repeated_below(layout, header, anchor.line):
            continue
        if chains and _follows(layout, chains[-1][-1].line, anchor.line):
            chains[-1].append(anchor)
        else:
            chains.append([anchor])
    return [_without_carried(chain) for chain in chains]


def _repeated_below(layout: TableLayout, header: TokenLine, line: TokenLine) -> bool:
    return any(
        other.page == line.page and other.index > line.index and _same_columns(layout, header, other)
        for other in layout.headers
    )


def _same_columns(layout: TableLayout, one: TokenLine | None, other: TokenLine | None) -> bool:
    first, second = ([band.column for band in layout.headers[line]] if line else [] for line in (one, other))
    return first == second


def _follows(layout: TableLayout, above: TokenLine, below: TokenLine) -> bool:
    if not _same_columns(layout, layout.header_over(above), layout.header_over(below)):
        return False
    if above.page != below.page:
        return True
    between = layout.lines[above.index : below.index + 1]
    blank = max(one.distance(other) for one, other in pairwise(between))
    return len(between) <= MOST_LINES + 1 and (blank < _BREAK or below in layout.summaries)


def _without_carried(chain: list[Token]) -> list[Token]:
    """Leaves out a sum that is carried from the foot of one page to the head of the next."""
    kept: list[Token] = []
    total = Decimal(0)
    for before, anchor, after in zip([None, *chain], chain, [*chain[1:], None], strict=False):
        at_page_end = any(other and other.line.page != anchor.line.page for other in (before, after))
        if not (at_page_end and after and len(kept) > 1 and anchor.number == total and _goes_on(anchor, after)):
            kept.append(anchor)
            total += anchor.number or 0
    return kept


def _goes_on(carried: Token, after: Token) -> bool:
    return after.line.page != carried.line.page or len(after.line.numbers) > 1 or after.number != carried.number


def _bodies(layout: TableLayout, chain: list[Token]) -> Iterator[tuple[float, list[Token]]]:
    """Each stretch that might be the table, with the evidence for it."""
    first_summary = min((anchor.line.index for anchor in chain if anchor.line in layout.summaries), default=None)
    starts = [at for at, anchor in enumerate(chain) if anchor.line not in layout.summaries]
    for start in starts[:_MOST_STARTS]:
        length, adds_up = _end(layout, chain[start:], is_whole=not start)
        body, line = chain[start : start + length], chain[start].line
        header = layout.header_over(line)
        is_headed = bool(header and not start and line.index - header.index <= MOST_LINES)
        is_late = first_summary is not None and first_summary < line.index
        evidence = min(len(body), 6) / 2 + min(sum(map(_looks_bought, body)), 3) + 3 * is_headed - 3 * is_late
        evidence += (3 if length > 1 else 1) * adds_up - (start > 0) + (start + length < len(chain))
        if layout.given_lines:
            evidence += 100 * _meets_given(layout, body)
        if evidence >= 1:
            yield evidence, body


def _looks_bought(anchor: Token) -> bool:
    line = anchor.line
    counts = [token for token in line.numbers if token.shape == "integer" and token is not anchor]
    return bool(factors(line.tokens, anchor)) or any(
        token is line.tokens[0] or [token] in line.segments for token in counts
    )


def _is_summary(layout: TableLayout, line: TokenLine) -> bool:
    """On a skewed page an amount may slip to a line of its own, under its caption."""
    above = layout.lines[line.index - 1]
    return line in layout.summaries or (not line.has_text and above in layout.summaries and not above.numbers)


def _end(layout: TableLayout, chain: list[Token], *, is_whole: bool) -> tuple[int, bool]:
    """How many of these anchors are rows, and whether their sum bears that out."""
    numbers = [anchor.number or Decimal(0) for anchor in chain]
    sums = [Decimal(0), *accumulate(numbers)]
    stops = [at for at, anchor in enumerate(chain) if at and _is_summary(layout, anchor.line)]
    stop = stops[0] if stops else len(chain)

    def is_sum(at: int, reach: int = 1) -> bool:
        return bool(sums[at]) and sums[at] in numbers[at : at + reach]

    if stop < len(chain) and is_sum(stop, 4):
        return stop, True
    plain_sums = [at for at in range(2, stop) if is_sum(at) and not _looks_bought(chain[at])]
    if plain_sums:
        return plain_sums[0], True
    # A row may be named like a field, as a delivery charge is. The sum shows that the table goes on.
    for at in stops[1:]:
        if is_whole and at - 1 not in stops and is_sum(at):
            return at, True
    for at in range(stop, 0, -1):
        if sums[at] and sums[at] in layout.known_sums and (at > 1 or stop == 1):
            return at, True
    if stop > 1 and is_sum(1) and chain[1].line.has_text and not _looks_bought(chain[1]):
        # One row and its sum, or two rows at one price? After a sum, the charges add up to a total.
        has_total = any(sums[at] - sums[1] == numbers[at] for at in range(2, min(len(chain), stop + 1)))
        if has_total or stop == len(chain):
            return 1, True
    return stop, False

"""A document as far as one table goes: its headers, its summaries, and the lines with an amount in its column."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import chain, groupby, pairwise
from statistics import median

from projects.suggest.items.columns import Band, Cells, Roles, given_bands, purpose_of, quoted_in, titles_of
from projects.suggest.items.headers import Header, find_headers
from projects.suggest.items.lines.tokens import LONGEST_COUNT, Token, TokenLine, factors
from projects.suggest.items.lines.wording import Summary, SummaryKind, summary_captions, summary_of
from projects.suggest.items.topics import Topic, topic_of
from schema.fields import Schema, TableDef

MOST_LINES = 6
"""The most lines that one row takes, unless a header or count x price shows where the next begins."""
_ALIGNED = 2.5
"""How far the ends of one column's amounts may differ, in text heights."""
_NEXT_LINE = 3.0
_LONGEST_SUFFIX = 3
"""The letters of a tax mark or a currency after a line's amount."""
_MOST_PATTERNS = 4


@dataclass
class Claims:
    """What the schema's other tables leave to one."""

    is_main: bool = True
    """It may take rows that nothing on the page gives to a table."""
    headings: dict[TokenLine, bool] = field(default_factory=dict)
    """The lines that name a table, and whether it is this one."""
    best_headers: set[TokenLine] = field(default_factory=set)
    """The first lines of the headers that fit it better than any other table, or name a column after it."""
    taken: set[TokenLine] = field(default_factory=set)


@dataclass(eq=False)
class TableLayout:
    schema: Schema
    table: TableDef
    roles: Roles
    lines: list[TokenLine]
    given: Sequence[Cells] = ()
    known_sums: Collection[Decimal] = ()
    """The amounts of the document's labelled fields."""
    claims: Claims = field(default_factory=Claims)
    _summaries: dict[TokenLine, Summary | None] = field(default_factory=dict)

    @cached_property
    def topic(self) -> Topic:
        return topic_of(self.table)

    @cached_property
    def lists_purchases(self) -> bool:
        purposes = set(map(purpose_of, self.table.columns))
        return self.topic.name == "items" or "quantity" in purposes or {"description", "line_total"} <= purposes

    @cached_property
    def headers(self) -> list[Header]:
        titles = {column.name: titles_of(column) for column in self.table.columns}
        if self.roles.amount and not quoted_in(self.roles.amount.help):
            titles[self.roles.amount.name] = self.topic.headings + titles[self.roles.amount.name]
        return find_headers(self.table, self.roles, titles, self.lines)

    @cached_property
    def header_lines(self) -> set[TokenLine]:
        return {line for header in self.headers for line in header.lines}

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
    def amounts(self) -> dict[TokenLine, Token]:
        """Each line's amount, for those that have one in the column of amounts."""
        found = list(_amounts(self)) if self.roles.amount else []
        prices = {price for pair in pairwise(found) if (price := _price_among(*pair))}
        return {token.line: token for token in found if token not in prices}

    @cached_property
    def _summary_captions(self) -> dict[SummaryKind, tuple[str, ...]]:
        return summary_captions(self.schema.fields)

    def summary(self, line: TokenLine) -> Summary | None:
        """Returns what kind of summary a line is, if it is one. On a skewed page its amount may slip off it."""
        above = self.lines[max(line.index - 1, 0)]
        has_slipped = not (line.has_text or above.numbers or above in self.header_lines or line in self.given_lines)
        return self._captioned(line) or (self._captioned(above) if has_slipped else None)

    def header_over(self, line: TokenLine) -> Header | None:
        return next((header for header in reversed(self.headers) if header.lines[-1].index < line.index), None)

    def bands_over(self, line: TokenLine) -> list[Band]:
        header = self.header_over(line)
        return header.bands if header else []

    def best_bands(self, line: TokenLine) -> list[Band]:
        """Returns the bands of the given rows, or else those of the header over the line."""
        return self.given_bands or self.bands_over(line)

    def _captioned(self, line: TokenLine) -> Summary | None:
        if line not in self._summaries:
            self._summaries[line] = None if line in self.given_lines else summary_of(line, self._summary_captions)
        return self._summaries[line]


def _amounts(layout: TableLayout) -> Iterator[Token]:
    """Yields the amounts that stand in one column."""
    clear = _clear_amounts(layout.lines)
    for page, lines in groupby(layout.lines, key=lambda line: line.page):
        edge = _common_edge([token for token in clear if token.line.page == page])
        for line in lines:
            if token := _amount_of(layout, line, edge, clear):
                yield token


def _amount_of(layout: TableLayout, line: TokenLine, edge: float | None, clear: set[Token]) -> Token | None:
    bands = layout.best_bands(line)
    band = next((band for band in bands if band.column is layout.roles.amount), None)
    if band is None:
        token = _amount_at_edge(line, edge)
    elif layout.given:
        token = _number_in(band, line) or _amount_at_edge(line, edge)
    else:
        token = _amount_under(line, band, bands, edge)
    return token if token and (token in clear or _can_be_amount(token, has_band=band is not None)) else None


def _clear_amounts(lines: Sequence[TokenLine]) -> set[Token]:
    """Returns the lines' last numbers that are written as amounts, and the long ones if amounts are mostly long."""
    last = list(filter(None, map(_last_number, lines)))
    written_out = {token for token in last if token.shape == "amount"}
    if len(written_out) < max(1, min(2, len(last) / 3)):  # a currency without cents or grouping
        return {token for token in last if len(token.reading) > 2}
    if 2 * sum(map(_is_thousands, written_out)) > len(written_out):
        return written_out | set(filter(_is_thousands, last))
    return written_out


def _is_thousands(token: Token) -> bool:
    return abs(token.number or 0) >= 10**LONGEST_COUNT and token.reading[-3:-2] not in (".", ",")


def _amount_under(line: TokenLine, band: Band, bands: list[Band], edge: float | None) -> Token | None:
    """Returns a line's number in the band of amounts. Titles may sit badly, so a last band takes the last number."""
    last = _last_number(line)
    further = [other for other in bands if other.left >= band.right]
    if last and not further and (last.span[1] > band.left or factors(line.tokens, last)):
        return last
    return _number_in(band, line) or (last if last and _ends_own_column(last, further, edge) else None)


def _number_in(band: Band, line: TokenLine) -> Token | None:
    token = max(line.numbers, key=lambda token: band.overlap([token]), default=None)
    return token if token and band.overlap([token]) > -line.height / 2 else None


def _ends_own_column(token: Token, bands: list[Band], edge: float | None) -> bool:
    return _is_at_edge(token, edge) and not any(band.column is None and band.overlap([token]) > 0 for band in bands)


def _amount_at_edge(line: TokenLine, edge: float | None) -> Token | None:
    """Returns a line's last number if it ends where amounts do, or if the line is plainly a sale wherever it ends."""
    token = _last_number(line)
    return token if token and (_is_at_edge(token, edge) or _ends_sale(token)) else None


def _ends_sale(token: Token) -> bool:
    line = token.line
    if token.part.text.startswith("@") or (token.shape != "amount" and not _is_thousands(token)):
        return False
    is_set_off = (token.stands_alone and token.shape == "amount") or line.tokens[0].shape == "integer"
    return (line.has_text and is_set_off and ":" not in line.printed.text) or bool(factors(line.tokens, token))


def _is_at_edge(token: Token, edge: float | None) -> bool:
    return edge is not None and abs(token.span[1] - edge) <= _ALIGNED * token.line.height


def _can_be_amount(token: Token, *, has_band: bool) -> bool:
    """Returns whether a number is written as an amount, or stands apart from the rest of its line as one would."""
    if token.shape == "amount":
        return True
    is_apart = token.stands_alone or (not token.number and token.line.tokens[0].shape == "integer")
    return is_apart and len(token.line.tokens) > 1 and (has_band or len(token.reading) <= LONGEST_COUNT)


def _last_number(line: TokenLine) -> Token | None:
    """Returns the number that ends a line, but for a tax mark or a currency after it."""
    if not line.numbers:
        return None
    token = line.numbers[-1]
    if len(line.numbers) > 1 and _is_tax_digit(token, line.numbers[-2]):
        token = line.numbers[-2]
    after = line.tokens[line.tokens.index(token) + 1 :]
    is_count = token.part.text[-1] in "xX×"
    return token if sum(len(each.key) for each in after) <= _LONGEST_SUFFIX and not is_count else None


def _is_tax_digit(token: Token, before: Token) -> bool:
    return len(token.reading) == 1 and bool(token.number) and before.shape == "amount"


def _common_edge(tokens: Sequence[Token]) -> float | None:
    """Returns the right edge that most of the tokens share. One further right counts for more."""
    if not tokens:
        return None
    reach = _ALIGNED * median(token.line.height for token in tokens) / 2
    edges = sorted(token.span[1] for token in tokens)
    return max(edges, key=lambda edge: edge * sum(abs(edge - other) < reach for other in edges))


def _price_among(upper: Token, lower: Token) -> Token | None:
    """Returns, of the amounts of two lines that are one sale, the one that is its price."""
    if not _may_be_one_sale(upper, lower):
        return None
    for price, amount in ((lower, upper), (upper, lower)):
        if not price.line.has_text and _is_factor(price, price.line.tokens, amount):
            return price
    is_same_sale = upper.number == lower.number or _is_factor(upper, upper.line.tokens + lower.line.tokens, lower)
    return upper if upper.line.has_text and is_same_sale else None


def _may_be_one_sale(upper: Token, lower: Token) -> bool:
    one, other = upper.line, lower.line
    if other.index != one.index + 1 or one.distance(other) > _NEXT_LINE or (one.has_text and other.has_text):
        return False
    return not factors(one.tokens, upper) and not (factors(other.tokens, lower) and upper.number != lower.number)


def _is_factor(price: Token, among: list[Token], amount: Token) -> bool:
    return price in (factors(among, amount) or ())

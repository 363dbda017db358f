"""Giving one row's tokens to the columns: by labelled cells, then the header, then arithmetic, then kinds."""

from collections.abc import Iterator, Sequence
from itertools import chain, filterfalse, groupby, pairwise

from projects.suggest.items.columns import (
    ONE_TOKEN_KINDS,
    Band,
    Roles,
    fits,
    holds_figures,
    is_figure,
    purpose_of,
)
from projects.suggest.items.counts import CountColumn, clear_counts, is_small_count
from projects.suggest.items.headers import Header
from projects.suggest.items.layout import TableLayout
from projects.suggest.items.lines.tokens import LONGEST_COUNT, Token, TokenLine, factors, letters_of_name, multiplies
from schema.fields import FieldDef
from schema.text import digit_count, has_digit

NO_COLUMN = ""
TIMES_SIGNS = ("x", "X", "×", "@")


class RowReader:
    """Gives one row's tokens to the columns. Each step leaves alone what an earlier one has settled."""

    def __init__(self, layout: TableLayout, anchor: Token, lines: list[TokenLine]) -> None:
        self._layout = layout
        self._roles = _roles_under(layout.roles, layout.header_over(anchor.line))
        self._anchor = anchor
        self._lines = lines
        self._tokens = [token for line in lines for token in line.tokens]
        self.columns: dict[Token, str] = {}
        self._foreign: set[Token] = set()
        """The tokens that belong to no column of the table, such as those under another caption."""

    def read_bands(self, bands: Sequence[Band], *, is_header: bool) -> None:
        """Gives each piece of the row to the column in whose band it lies, the anchor's line first."""
        if not bands:
            return
        lines = sorted(self._lines, key=lambda line: line is not self._anchor.line)
        choose = self._titled_band if is_header else self._given_band
        for segment in chain.from_iterable(line.segments for line in lines):
            for piece in self._pieces(segment, bands):
                if self.columns.keys().isdisjoint(piece) and (band := choose(bands, piece)):
                    self._put_in_band(band, piece)

    def read_numbers(self, counts: CountColumn) -> None:
        """Finds the amount, count and price, and a clear date or code."""
        if self._anchor.number is None:
            return
        self._foreign |= counts.positions
        self._put(self._roles.amount, self._anchor)
        self._read_factors()
        free = [token for token in self._tokens if token not in self.columns and token not in self._foreign]
        self._put(self._roles.quantity, self._likeliest_count(free, counts))
        prices = (token for token in free if token not in self.columns and _is_price(token, self._anchor))
        self._put(self._roles.price, next(prices, None))
        self._read_dates_and_codes(free)

    def read_text(self, wraps: bool) -> None:
        """Finds the description. Unless texts wrap, each keeps only its first line."""
        if column := self._roles.text:
            if not self._is_filled(column):
                self._read_longest(column)
            for line in self._lines:
                for segment in line.segments:
                    self._mend_ends(column, segment)
        if not wraps:
            for column in self._layout.table.columns:
                if column.kind == "text":
                    self._keep_first_line(column)

    def _pieces(self, segment: list[Token], bands: Sequence[Band]) -> list[list[Token]]:
        """Splits off the values at a segment's ends that stand in another band, since close columns share a segment."""
        first, last = 0, len(segment)
        if any(token.is_wordy for token in segment):
            while first < last and self._is_own_cell(segment[first], bands):
                first += 1
            while first < last and self._is_own_cell(segment[last - 1], bands):
                last -= 1
        else:
            first = last
        pieces = [*_singly(segment[:first]), segment[first:last], *_singly(segment[last:])]
        return [piece for piece in pieces if piece and not _is_lone_sign(piece)]

    def _is_own_cell(self, token: Token, bands: Sequence[Band]) -> bool:
        """Returns whether a token at a segment's end is no part of the text beside it."""
        if token.shape == "sign":
            return True
        band = _nearest_band(bands, [token])
        if band.overlap([token]) <= 0 or (band.column and band.column.kind == "text"):
            is_left_of_all = all(token.span[1] < each.left for each in bands)
            return token is self._anchor or (token.shape != "word" and is_left_of_all)
        return _is_value_for(band.column, token)

    def _titled_band(self, bands: Sequence[Band], piece: list[Token]) -> Band | None:
        """Returns the band of the nearest title, unless it would make the amount a price, or another the amount."""
        band, roles = _nearest_band(bands, piece), self._roles
        if band.column and band.column is roles.text:
            return band if self._is_of_name(piece) else None
        if roles.amount is None or self._anchor.number is None:
            return band
        wrong = (None, roles.price, roles.quantity) if self._anchor in piece else (roles.amount,)
        return None if band.column in wrong else band

    def _given_band(self, bands: Sequence[Band], piece: list[Token]) -> Band | None:
        """Returns the band of the labelled cell that a piece lies in and is like, if there is one."""
        suitable = [band for band in bands if band.column and self._is_like_given(band.column, piece)]
        if not suitable:
            return None
        band = _nearest_band(suitable, piece)
        return band if band.overlap(piece) >= -piece[0].line.height / 2 else None

    def _is_like_given(self, column: FieldDef, piece: list[Token]) -> bool:
        """Returns whether a piece is of the kind of a column's labelled cells. Cells may lie over one another."""
        first = piece[0]
        if column.kind == "text":
            return self._is_like_given_text(column, piece)
        shown = [cells[column.name][0] for cells in self._layout.patterns if column.name in cells]
        if not any(token.line.has_text == first.line.has_text for token in shown):
            return False
        if column.kind == "code":
            return has_digit(first.key) or not has_digit(shown[0].key)
        return fits(column, first)

    def _is_like_given_text(self, column: FieldDef, piece: list[Token]) -> bool:
        if is_figure(piece) and holds_figures(column, self._layout.patterns):
            return True
        return piece[0].line.has_text and any(token.is_wordy for token in piece)

    def _put_in_band(self, band: Band, piece: list[Token]) -> None:
        column = band.column
        if column is None:
            self._foreign.update(piece)
        elif column.kind == "text":
            if any(token.is_wordy for token in piece) or band.overlap(piece) > 0:
                self._put_all(column, piece)
        elif column.kind in ONE_TOKEN_KINDS:
            self._put(column, self._value_in(column, piece))
        elif not self._is_filled(column):
            self._put_all(column, piece)

    def _is_of_name(self, piece: list[Token]) -> bool:
        """Returns whether a piece under the description's title is of it. A till prints codes and counts there too."""
        line = piece[0].line
        if not any(each.has_text for each in self._lines):
            return True
        if line is self._anchor.line or factors(line.tokens, self._anchor):
            return line.has_text and any(token.is_wordy for token in piece)
        return True

    def _value_in(self, column: FieldDef, piece: list[Token]) -> Token | None:
        """Returns a piece's first token that fits the column. A percentage is no count where rows have a price."""
        is_count = column is self._roles.quantity and self._roles.price is not None
        values = (token for token in piece if fits(column, token))
        return next((token for token in values if not (is_count and token.shape == "percent")), None)

    def _read_factors(self) -> None:
        """Finds a count and a price that multiply to the amount. They overrule a header, but no labelled row."""
        names = [column.name for column in (self._roles.quantity, self._roles.price) if column]
        placed = [token for token, name in self.columns.items() if name in names]
        pair = None if self._are_settled(placed) else self._factors_among(names, placed)
        if pair is None or (placed and set(placed).isdisjoint(pair)):
            return
        for token in (*placed, *pair):
            self.columns.pop(token, None)
        self._put(self._roles.quantity, pair[0])
        self._put(self._roles.price, pair[1])
        self._foreign.update(pair)

    def _are_settled(self, placed: list[Token]) -> bool:
        if len(placed) != 2:
            return False
        return bool(self._layout.given) or multiplies(placed[0].number, placed[1].number, self._anchor.number)

    def _factors_among(self, names: list[str], placed: list[Token]) -> tuple[Token, Token] | None:
        """Looks among the free tokens and those of these columns. If one is empty, also at a name's ends and beyond."""
        open_to = {NO_COLUMN, *names}
        if self._roles.text and len(placed) < 2 and not self._layout.given:
            open_to.add(self._roles.text.name)
        tokens = [token for token in self._tokens if self.columns.get(token, NO_COLUMN) in open_to]
        tokens = list(filterfalse(_is_amid_words, tokens))
        pair = factors([token for token in tokens if token not in self._foreign], self._anchor)
        return pair if pair or len(placed) == 2 else factors(tokens, self._anchor)

    def _likeliest_count(self, free: list[Token], counts: CountColumn) -> Token | None:
        clear = [token for line in self._lines for token in clear_counts(line, self._anchor) if token in free]
        if clear:
            return min(clear, key=lambda token: (not token.has_times_sign, len(token.reading) == LONGEST_COUNT))
        return next((token for token in free if self._may_be_count(token, counts)), None)

    def _may_be_count(self, token: Token, counts: CountColumn) -> bool:
        if not is_small_count(token) or _is_amid_words(token):
            return False
        if token.line is self._anchor.line and token.span[0] > self._anchor.span[0]:
            return False
        return (counts.is_aligned(token) and token.line is self._anchor.line) or not token.line.has_text

    def _read_dates_and_codes(self, free: list[Token]) -> None:
        for column in self._layout.table.columns:
            if column.kind in ("date", "code"):
                self._put(column, next((token for token in free if _is_clearly(column, token)), None))
            elif purpose_of(column) == "unit":
                counts = self._tokens_of(self._roles.quantity, self._tokens) if self._roles.quantity else []
                units = (after for token, after in pairwise(self._tokens) if token in counts and after.is_unit)
                self._put(column, next(units, None))

    def _read_longest(self, column: FieldDef) -> None:
        """Gives a column the longest run of free words on each of the row's lines."""
        for line in list(filter(self._may_hold_name, self._lines)) or [self._anchor.line]:
            if self._is_filled(column) and factors(line.tokens, self._anchor) and line is not self._anchor.line:
                continue
            run = max(self._free_runs(line), key=letters_of_name, default=[])
            if any(token.is_wordy for token in run):
                self._put_all(column, run)

    def _may_hold_name(self, line: TokenLine) -> bool:
        """Returns whether a line has words, or is a short word or a size that a name has wrapped to."""
        above = self._layout.lines[line.index - 1]
        is_end = not line.numbers and len(line.segments) == 1 and above in self._lines and above.has_text
        return line.has_text or is_end

    def _free_runs(self, line: TokenLine) -> Iterator[list[Token]]:
        for segment in line.segments:
            for is_taken, run in groupby(segment, key=self._is_settled):
                if not is_taken:
                    yield list(run)

    def _is_settled(self, token: Token) -> bool:
        return token in self.columns or (token in self._foreign and token.number is not None and token.stands_alone)

    def _mend_ends(self, column: FieldDef, segment: list[Token]) -> None:
        """Takes a closing bracket into a text, and out of it a count's shortened unit and a times sign at its ends."""
        for before, token in pairwise(segment):
            if token not in self.columns and token.part.text in ")]" and self.columns.get(before) == column.name:
                self.columns[token] = column.name
            if token.is_unit and token.part.text.endswith(".") and self.columns.get(before, column.name) != column.name:
                self.columns[token] = NO_COLUMN
        inside = self._tokens_of(column, segment)
        for token in inside[:1] + inside[-1:]:
            if token.part.text in TIMES_SIGNS:
                self.columns[token] = NO_COLUMN

    def _keep_first_line(self, column: FieldDef) -> None:
        tokens = self._tokens_of(column, self._tokens)
        for token in tokens:
            if token.line is not tokens[0].line:
                self.columns[token] = NO_COLUMN

    def _tokens_of(self, column: FieldDef, among: list[Token]) -> list[Token]:
        return [token for token in among if self.columns.get(token) == column.name]

    def _is_filled(self, column: FieldDef) -> bool:
        return column.name in self.columns.values()

    def _put(self, column: FieldDef | None, token: Token | None) -> None:
        """Gives a token to a column, if both are there and free."""
        if column and token and token not in self.columns and not self._is_filled(column):
            self.columns[token] = column.name

    def _put_all(self, column: FieldDef, tokens: list[Token]) -> None:
        self.columns.update(dict.fromkeys(tokens, column.name))


def _roles_under(roles: Roles, header: Header | None) -> Roles:
    """Takes the count's and the price's role from a column that has it only by its kind, if the header places it."""
    titled = header.columns if header else []
    quantity, price = (
        None if column and column.name in titled and not purpose_of(column) else column
        for column in (roles.quantity, roles.price)
    )
    return roles._replace(quantity=quantity, price=price)


def _nearest_band(bands: Sequence[Band], piece: list[Token]) -> Band:
    return max(bands, key=lambda band: band.overlap(piece))


def _is_value_for(column: FieldDef | None, token: Token) -> bool:
    if token.shape != "word":
        return column is None or fits(column, token)
    return token.is_unit and any(after is token and before.number for before, after in pairwise(token.line.tokens))


def _singly(tokens: list[Token]) -> list[list[Token]]:
    return [[token] for token in tokens]


def _is_lone_sign(piece: list[Token]) -> bool:
    return len(piece) == 1 and piece[0].shape == "sign"


def _is_amid_words(token: Token) -> bool:
    tokens = token.line.tokens
    at = tokens.index(token)
    beside = [each for each in tokens[max(at - 1, 0) : at + 2] if each.segment == token.segment and each.is_wordy]
    return len(beside) == 2


def _is_price(token: Token, anchor: Token) -> bool:
    if token.number is None or _is_amid_words(token):
        return False
    if token.number == anchor.number or token.part.text.startswith("@"):
        return True
    is_beside = token.line is anchor.line or not token.line.has_text
    return bool(token.number) and is_beside and token.shape == anchor.shape == "amount" and _is_no_size(token, anchor)


def _is_no_size(token: Token, anchor: Token) -> bool:
    """Returns whether a number stands apart from a name, or goes into the amount evenly."""
    if not any(each.is_long_word for each in token.segment_tokens):
        return True
    return bool(token.number and anchor.number and anchor.number % token.number == 0)


def _is_clearly(column: FieldDef, token: Token) -> bool:
    """Returns whether a token is a date or a code, as the column asks, even with no header to say so."""
    if column.kind == "date":
        return token.shape == "date"
    is_first = token is token.line.tokens[0] and token.shape in ("code", "integer")
    return is_first and digit_count(token.key) > max(LONGEST_COUNT, len(token.key) / 2)

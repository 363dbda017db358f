"""Drafting rows from the page alone: by labelled cells, then the header, then arithmetic, then kinds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, pairwise, product

from projects.suggest.items.body import TableLayout, find_anchors
from projects.suggest.items.columns import ONE_TOKEN_KINDS, Band, extent, fits, holds_figures, is_figure
from projects.suggest.items.grouping import group_lines
from projects.suggest.items.tokens import LONGEST_COUNT, Token, TokenLine, factors
from projects.suggest.rules.captions import hits
from schema.fields import FieldDef
from schema.page.captions import captions_of
from schema.text import digit_count, has_digit

NO_COLUMN = ""


@dataclass
class DraftRows:
    rows: list[list[TokenLine]] = field(default_factory=list)
    anchors: set[TokenLine] = field(default_factory=set)
    columns: dict[Token, str] = field(default_factory=dict)
    shown: set[Token] = field(default_factory=set)
    """The tokens whose column follows from the rows that a person labelled."""


def draft_rows(layout: TableLayout) -> DraftRows:
    draft = DraftRows()
    groups = group_lines(layout, find_anchors(layout))
    count_edges = list({token.span for anchor, _ in groups for token in _clear_counts(anchor.line, anchor)})
    wraps = _wraps(layout, [lines for _, lines in groups])
    for anchor, lines in groups:
        if draft.rows and (column := _further_amount(layout, anchor.line)):
            draft.columns[anchor] = column.name
            draft.rows[-1] += lines
            continue
        row = _RowReader(layout, anchor, lines)
        row.read_bands(layout.given_bands, is_header=False)
        draft.shown.update(row.columns)
        row.read_bands(layout.bands_over(anchor.line), is_header=True)
        row.read_numbers(count_edges)
        row.read_text(wraps)
        draft.rows.append(lines)
        draft.anchors.add(anchor.line)
        draft.columns.update(row.columns)
    return draft


def _further_amount(layout: TableLayout, line: TokenLine) -> FieldDef | None:
    """Returns the further column of money, such as a discount, whose caption starts a line of the row above."""
    if line in layout.given_lines:
        return None
    for column in layout.table.columns:
        is_further = column.kind == "money" and column not in (layout.roles.amount, layout.roles.price)
        if is_further and any(hit.part.start == 0 for hit in hits(line.printed, captions_of(column, column=True))):
            return column
    return None


def _clear_counts(line: TokenLine, anchor: Token) -> Iterator[Token]:
    """Yields the small whole numbers that begin the anchor's line, stand apart or have a times sign."""
    for token in line.numbers:
        if token is anchor or not _is_small_count(token):
            continue
        starts_row = line is anchor.line and token is line.tokens[0]
        if token.has_times_sign or starts_row or _stands_apart(token):
            yield token


def _is_small_count(token: Token) -> bool:
    return token.shape == "integer" and len(token.reading) <= LONGEST_COUNT and bool(token.number)


def _stands_apart(token: Token) -> bool:
    """Returns whether a token starts its segment, and no more than a unit follows."""
    segment = token.segment_tokens
    return segment[0] is token and not any(each.is_long_word for each in segment)


def _wraps(layout: TableLayout, rows: Sequence[list[TokenLine]]) -> bool:
    """Returns whether texts go on over a row's lines. They do, unless a person left out the words under the first."""
    texts = [column for column in layout.table.columns if column.kind == "text"]
    for cells, column in product(layout.patterns, texts):
        tokens = cells.get(column.name)
        if not tokens:
            continue
        if len({token.line for token in tokens}) > 1:
            return True
        if _has_words_left_out(layout, rows, Band(column, *extent(tokens)), tokens[0].line):
            return False
    return True


def _has_words_left_out(layout: TableLayout, rows: Sequence[list[TokenLine]], band: Band, given: TokenLine) -> bool:
    """Returns whether the row of a given line has another line with words in the band, which no given cell has."""
    own_lines = chain.from_iterable(lines for lines in rows if given in lines)
    return any(line not in layout.given_lines and line.has_text and band.overlap(line.tokens) > 0 for line in own_lines)


class _RowReader:
    """Gives one row's tokens to the columns. Each step leaves alone what an earlier one has settled."""

    def __init__(self, layout: TableLayout, anchor: Token, lines: list[TokenLine]) -> None:
        self._layout = layout
        self._roles = layout.roles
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
        for segment in chain.from_iterable(line.segments for line in lines):
            for piece in self._pieces(segment, bands):
                if any(token in self.columns for token in piece):
                    continue
                band = _nearest_band(bands, piece) if is_header else self._given_band(bands, piece)
                if band:
                    self._put_in_band(band, piece)

    def read_numbers(self, count_edges: Sequence[tuple[float, float]]) -> None:
        """Finds the amount, count and price, and a clear date or code. `count_edges` is where rows have counts."""
        if self._anchor.number is None:
            return
        self._put(self._roles.amount, self._anchor)
        self._read_factors()
        free = [token for token in self._tokens if token not in self.columns and token not in self._foreign]
        self._put(self._roles.quantity, self._likeliest_count(free, count_edges))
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
        return token.shape != "word" and (band.column is None or fits(band.column, token))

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

    def _value_in(self, column: FieldDef, piece: list[Token]) -> Token | None:
        """Returns a piece's first token that fits the column. A percentage is no count where rows have a price."""
        is_count = column is self._roles.quantity and self._roles.price is not None
        values = (token for token in piece if fits(column, token))
        return next((token for token in values if not (is_count and token.shape == "percent")), None)

    def _read_factors(self) -> None:
        """Finds a count and a price that multiply to the amount."""
        open_to = [NO_COLUMN, *(column.name for column in (self._roles.quantity, self._roles.price) if column)]
        candidates = [token for token in self._tokens if self.columns.get(token, NO_COLUMN) in open_to]
        if pair := factors([token for token in candidates if not _is_amid_words(token)], self._anchor):
            count, price = pair
            self._put(self._roles.quantity, count)
            self._put(self._roles.price, price)
            self._foreign.update(token for token in pair if token not in self.columns)

    def _likeliest_count(self, free: list[Token], edges: Sequence[tuple[float, float]]) -> Token | None:
        for line in self._lines:
            for token in _clear_counts(line, self._anchor):
                if token in free:
                    return token
        return next((token for token in free if self._may_be_count(token, edges)), None)

    def _may_be_count(self, token: Token, edges: Sequence[tuple[float, float]]) -> bool:
        if not _is_small_count(token) or _is_amid_words(token):
            return False
        is_aligned = any(left < token.span[1] and token.span[0] < right for left, right in edges)
        return token.has_times_sign or (is_aligned and token.line is self._anchor.line) or not token.line.has_text

    def _read_dates_and_codes(self, free: list[Token]) -> None:
        for column in self._layout.table.columns:
            if column.kind in ("date", "code"):
                self._put(column, next((token for token in free if _is_clearly(column, token)), None))

    def _read_longest(self, column: FieldDef) -> None:
        """Gives a column the longest run of free words on each of the row's lines."""
        for line in self._lines:
            first = line.tokens[0]
            starts_with_value = first.part.text[0].isdecimal() and first.shape != "integer"
            if not line.has_text or (starts_with_value and self._is_filled(column)):
                continue
            run = max(self._free_runs(line), key=_letters_of_words, default=[])
            if any(token.is_wordy for token in run):
                self._put_all(column, run)

    def _free_runs(self, line: TokenLine) -> Iterator[list[Token]]:
        for segment in line.segments:
            for is_taken, run in groupby(segment, key=lambda token: token in self.columns):
                if not is_taken:
                    yield list(run)

    def _mend_ends(self, column: FieldDef, segment: list[Token]) -> None:
        """Takes a closing bracket into a text, and a times sign at either end out of it."""
        for before, token in pairwise(segment):
            if token not in self.columns and token.part.text in ")]" and self.columns.get(before) == column.name:
                self.columns[token] = column.name
        inside = self._tokens_of(column, segment)
        for token in inside[:1] + inside[-1:]:
            if token.shape == "sign" and token.part.text in "xX×@":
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


def _nearest_band(bands: Sequence[Band], piece: list[Token]) -> Band:
    return max(bands, key=lambda band: band.overlap(piece))


def _singly(tokens: list[Token]) -> list[list[Token]]:
    return [[token] for token in tokens]


def _is_lone_sign(piece: list[Token]) -> bool:
    return len(piece) == 1 and piece[0].shape == "sign"


def _letters_of_words(tokens: list[Token]) -> int:
    return sum(len(token.key) for token in tokens if token.is_wordy)


def _is_amid_words(token: Token) -> bool:
    tokens = token.line.tokens
    at = tokens.index(token)
    beside = [each for each in tokens[max(at - 1, 0) : at + 2] if each.segment == token.segment and each.is_wordy]
    return len(beside) == 2


def _is_price(token: Token, anchor: Token) -> bool:
    if token.number is None or _is_amid_words(token):
        return False
    is_beside = token.line is anchor.line or not token.line.has_text
    is_like = (is_beside and token.shape == anchor.shape == "amount") or token.number == anchor.number
    return is_like or (token.part.text.startswith("@") and token.shape == "integer")


def _is_clearly(column: FieldDef, token: Token) -> bool:
    """Returns whether a token is a date or a code, as the column asks, even with no header to say so."""
    if column.kind == "date":
        return token.shape == "date"
    is_first = token is token.line.tokens[0] and token.shape in ("code", "integer")
    return is_first and digit_count(token.key) > max(LONGEST_COUNT, len(token.key) / 2)

"""Reading rows from the page alone: by labelled cells, then the header, then arithmetic, then kinds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from projects.suggest.items.body import TableLayout, find_anchors
from projects.suggest.items.columns import Band, extent, fits
from projects.suggest.items.grouping import group_lines
from projects.suggest.items.tokens import Token, TokenLine, factors
from projects.suggest.rules.captions import hits
from schema.fields import FieldDef
from schema.page.captions import captions_of

NO_COLUMN = ""
_LONGEST_COUNT = 3
"""In digits, where only its place says that a number is a count."""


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
        if draft.rows and _is_addition(layout, anchor, draft):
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


def _is_addition(layout: TableLayout, anchor: Token, draft: DraftRows) -> bool:
    """A line that is captioned as one of the table's further amounts, such as a discount, is the row's above."""
    if anchor.line in layout.given_lines:
        return False
    for column in layout.table.columns:
        is_further = column.kind == "money" and column not in (layout.roles.amount, layout.roles.price)
        if is_further and any(hit.part.start == 0 for hit in hits(anchor.line.printed, captions_of(column))):
            draft.columns[anchor] = column.name
            return True
    return False


def _clear_counts(line: TokenLine, anchor: Token) -> Iterator[Token]:
    """Small whole numbers that begin the line, stand apart or have a times sign."""
    for token in line.numbers:
        is_small = token.shape == "integer" and len(token.reading) <= _LONGEST_COUNT and token.number
        if is_small and token is not anchor:
            segment = next(segment for segment in line.segments if token in segment)
            is_apart = segment[0] is token and not any(each.is_wordy and len(each.key) > 3 for each in segment)
            if token.times or (token is line.tokens[0] and line is anchor.line) or is_apart:
                yield token


def _wraps(layout: TableLayout, rows: Sequence[list[TokenLine]]) -> bool:
    """Not if a person left out the words under a row's first line."""
    for cells in layout.patterns:
        for column in layout.table.columns:
            if column.kind == "text" and (tokens := cells.get(column.name)):
                band = Band(column, *extent(tokens))
                if len({token.line for token in tokens}) > 1:
                    return True
                under = [
                    line
                    for lines in rows
                    if tokens[0].line in lines
                    for line in lines
                    if line not in layout.given_lines
                ]
                if any(line.has_text and band.overlap(line.tokens) > 0 for line in under):
                    return False
    return True


class _RowReader:
    def __init__(self, layout: TableLayout, anchor: Token, lines: list[TokenLine]) -> None:
        self._layout, self._roles, self._anchor, self._lines = layout, layout.roles, anchor, lines
        self._tokens = [token for line in lines for token in line.tokens]
        self.columns: dict[Token, str] = {}
        self._foreign: set[Token] = set()
        """Under a caption that is no column's."""

    def read_bands(self, bands: Sequence[Band], *, is_header: bool) -> None:
        if not bands:
            return
        for line in sorted(self._lines, key=lambda line: line is not self._anchor.line):
            for piece in (piece for segment in line.segments for piece in self._pieces(segment, bands)):
                if any(token in self.columns for token in piece):
                    continue
                usable = bands if is_header else [band for band in bands if self._suits(band, piece)]
                band = max(usable, key=lambda band: band.overlap(piece), default=None)
                if band is None or (not is_header and band.overlap(piece) < -line.height / 2):
                    continue
                if band.column is None:
                    self._foreign.update(piece)
                elif band.column.kind == "text":
                    if any(token.is_wordy for token in piece) or band.overlap(piece) > 0:
                        self.columns.update(dict.fromkeys(piece, band.column.name))
                elif band.column.kind in ("money", "number", "date"):
                    values = (token for token in piece if fits(band.column, token))
                    is_count = band.column is self._roles.count_ and self._roles.price is not None
                    self._put(
                        band.column, next((each for each in values if not is_count or each.shape != "percent"), None)
                    )
                elif band.column.name not in self.columns.values():
                    self.columns.update(dict.fromkeys(piece, band.column.name))

    def _suits(self, band: Band, piece: list[Token]) -> bool:
        """On a row of several lines, cells lie over one another, so a piece must also be of the cell's kind."""
        if band.column is None:
            return False
        if band.column.kind == "text":
            return any(token.is_wordy for token in piece) and piece[0].line.has_text
        shown = [cells[band.column.name] for cells in self._layout.patterns if band.column.name in cells]
        is_like = any(tokens[0].line.has_text == piece[0].line.has_text for tokens in shown)
        if band.column.kind == "code":
            return is_like and any(map(str.isdecimal, piece[0].key)) >= any(map(str.isdecimal, shown[0][0].key))
        return is_like and fits(band.column, piece[0])

    def _pieces(self, segment: list[Token], bands: Sequence[Band]) -> list[list[Token]]:
        """Close columns share a segment, so values at its ends that stand in another band are split off."""

        def is_apart(token: Token) -> bool:
            band = max(bands, key=lambda band: band.overlap([token]))
            if band.overlap([token]) <= 0 or (band.column and band.column.kind == "text"):
                is_before_all = token.shape != "word" and all(token.span[1] < each.left for each in bands)
                return token is self._anchor or token.shape == "sign" or is_before_all
            return token.shape != "word" and (band.column is None or fits(band.column, token) or token.shape == "sign")

        if not any(token.is_wordy for token in segment):
            return [[token] for token in segment if token.shape != "sign"]
        first, last = 0, len(segment)
        while first < last and is_apart(segment[first]):
            first += 1
        while first < last and is_apart(segment[last - 1]):
            last -= 1
        pieces = [*([token] for token in segment[:first]), segment[first:last], *([token] for token in segment[last:])]
        return [piece for piece in pieces if piece and not (len(piece) == 1 and piece[0].shape == "sign")]

    def read_numbers(self, count_edges: Sequence[tuple[float, float]]) -> None:
        anchor, roles = self._anchor, self._roles
        if anchor.number is None:
            return
        self._put(roles.amount, anchor)
        named = [column.name for column in (roles.count_, roles.price) if column]
        candidates = [token for token in self._tokens if self.columns.get(token, NO_COLUMN) in (NO_COLUMN, *named)]
        if pair := factors([token for token in candidates if not _is_amid_words(token)], anchor):
            self._put(roles.count_, pair[0])
            self._put(roles.price, pair[1])
            self._foreign.update(token for token in pair if token not in self.columns)
        free = [token for token in self._tokens if token not in self.columns and token not in self._foreign]
        counts = [token for line in self._lines for token in _clear_counts(line, anchor) if token in free]
        counts += [token for token in free if token.shape == "integer" and self._is_count(token, count_edges)]
        self._put(roles.count_, next(iter(counts), None))
        prices = [token for token in free if token not in self.columns and _is_price(token, anchor)]
        self._put(roles.price, next(iter(prices), None))
        for column in self._layout.table.columns:
            if column.kind in ("date", "code"):
                self._put(column, next((token for token in free if _is_clearly(column, token)), None))

    def _is_count(self, token: Token, edges: Sequence[tuple[float, float]]) -> bool:
        if len(token.reading) > _LONGEST_COUNT or _is_amid_words(token) or not token.number:
            return False
        is_aligned = any(left < token.span[1] and token.span[0] < right for left, right in edges)
        return token.times or (is_aligned and token.line is self._anchor.line) or not token.line.has_text

    def read_text(self, wraps: bool) -> None:
        if column := self._roles.text:
            if column.name not in self.columns.values():
                self._read_longest(column)
            self._complete(column)
        for column in self._layout.table.columns:
            tokens = [token for token in self._tokens if self.columns.get(token) == column.name]
            if column.kind == "text" and not wraps:
                for token in tokens:
                    if token.line is not tokens[0].line:
                        self.columns[token] = NO_COLUMN

    def _read_longest(self, column: FieldDef) -> None:
        for line in self._lines:
            runs = [
                list(run)
                for (is_free, _), run in groupby(
                    line.tokens, key=lambda token: (token not in self.columns, token.segment)
                )
                if is_free
            ]
            run = max(runs, key=lambda run: sum(len(token.key) for token in run if token.is_wordy), default=[])
            is_wrapped = column.name in self.columns.values()
            if is_wrapped and line.tokens[0].part.text[0].isdecimal() and line.tokens[0].shape != "integer":
                continue
            if line.has_text and any(token.is_wordy for token in run):
                self.columns.update(dict.fromkeys(run, column.name))

    def _complete(self, column: FieldDef) -> None:
        """Takes in the signs at its ends, such as a closing bracket, but not a times sign."""
        for segment in (segment for line in self._lines for segment in line.segments):
            for before, token in pairwise(segment):
                if token not in self.columns and token.part.text in ")]" and self.columns.get(before) == column.name:
                    self.columns[token] = column.name
            inside = [token for token in segment if self.columns.get(token) == column.name]
            for token in inside[:1] + inside[-1:]:
                if token.shape == "sign" and token.part.text in "xX×@":
                    self.columns[token] = NO_COLUMN

    def _put(self, column: FieldDef | None, token: Token | None) -> None:
        if column and token and token not in self.columns and column.name not in self.columns.values():
            self.columns[token] = column.name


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
    if column.kind == "date":
        return token.shape == "date"
    is_first = token is token.line.tokens[0] and token.shape in ("code", "integer")
    return is_first and sum(map(str.isdecimal, token.key)) > max(_LONGEST_COUNT, len(token.key) / 2)

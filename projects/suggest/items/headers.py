"""Finding a table's headers, which may take several lines, and the band of each of their titles."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import regex

from projects.suggest.items.columns import Band, Roles, extent, purpose_of, titles_for
from projects.suggest.items.lines.tokens import Token, TokenLine
from projects.suggest.items.lines.wording import Caption, captions_among, letter_count
from schema.fields import FieldDef, TableDef
from schema.normalise import amounts

_USUAL_COLUMNS = ("position", "item_code", "description", "quantity", "unit", "unit_price", "tax_rate", "discount")
"""What a header may name though the table has no such column. Knowing them keeps their values out of the others."""
_VALUE = regex.compile(r"[\d:]")
_STACKED = 1.9
"""The furthest that a header's lines lie apart, in text heights."""
_MOST_WORDS = 6
"""In one title."""

Titles = Mapping[str, tuple[str, ...]]
"""By column, what a header may call it."""


class Header(NamedTuple):
    lines: tuple[TokenLine, ...]
    bands: list[Band]

    @property
    def columns(self) -> list[str]:
        """The names of the table's columns that it has."""
        return [band.column.name for band in self.bands if band.column]


class _Title(NamedTuple):
    caption: Caption
    column: FieldDef | None
    purpose: str


def find_headers(table: TableDef, roles: Roles, titles: Titles, lines: Sequence[TokenLine]) -> list[Header]:
    """Returns the headers: lines without amounts, set out in columns, that name two of the table's."""
    reader = _HeaderReader(table, roles, titles)
    headers: list[Header] = []
    for line in lines:
        last = headers[-1].lines[-1].index if headers else -1
        if line.index <= last or not _may_be_titles(line) or not reader.is_header(line):
            continue
        beside = (lines[at] for at in (line.index - 1, line.index + 1) if last < at < len(lines))
        own = sorted([line, *(each for each in beside if reader.goes_on_in(line, each))], key=lambda each: each.index)
        headers.append(Header(tuple(own), reader.bands(own)))
    return headers


def _may_be_titles(line: TokenLine) -> bool:
    has_values = any(token.shape in ("amount", "date") for token in line.tokens)
    has_values = has_values or any(token.stands_alone for token in line.numbers)
    is_short = len(line.tokens) <= _MOST_WORDS * (len(line.segments) + 1)
    return is_short and not has_values and line.printed.text.count(":") < 2


class _HeaderReader:
    def __init__(self, table: TableDef, roles: Roles, titles: Titles) -> None:
        self._table = table
        self._roles = roles
        self._own = [(column, column.name, titles[column.name]) for column in table.columns]
        had = set(map(purpose_of, table.columns))
        self._foreign = [(None, purpose, titles_for(purpose)) for purpose in _USUAL_COLUMNS if purpose not in had]

    def is_header(self, line: TokenLine) -> bool:
        if not any(captions_among(line.tokens, captions) for _, _, captions in self._own):
            return False
        titles = self._titles(line.segments)
        if len(line.segments) == 1 and len(line.tokens) > 2 * len(titles) + 1:
            return False
        own = sum(title.column is not None for title in titles)
        return own >= min(2, len(self._table.columns)) or (own > 0 and len(titles) > 2)

    def goes_on_in(self, line: TokenLine, other: TokenLine) -> bool:
        """Returns whether the line beside a header's is more of it: further titles, their ends, or currencies."""
        if line.distance(other) > _STACKED or _VALUE.search(other.printed.text) or not _may_be_titles(other):
            return False
        if other.index < line.index and len(other.segments) == 1 and other.tokens[0].span[0] < line.tokens[0].span[1]:
            return False  # a heading
        is_over_numbers = other.tokens[0].span[0] > line.segments[0][-1].span[1] and len(other.segments) > 1
        return is_over_numbers or self._is_mostly_titles(other)

    def _is_mostly_titles(self, line: TokenLine) -> bool:
        known = {token for title in self._titles(line.segments) for token in title.caption.tokens}
        strange = [token for token in line.tokens if token not in known and not _says_little(token)]
        return 2 * letter_count(strange) < max(letter_count(line.tokens), 1)

    def bands(self, lines: Sequence[TokenLine]) -> list[Band]:
        """Returns a band for each title, from left to right. A segment with one title or none is a single band."""
        segments = [segment for line in lines for segment in line.segments]
        titles = self._titles([*segments, *_stacks(segments)])
        titled = {token for title in titles for token in title.caption.tokens}
        bands = [_band_of(title, titles) for title in titles]
        for segment in segments:
            if titled.isdisjoint(segment):
                _add_untitled(bands, segment)
        return sorted(bands, key=lambda band: band.left)

    def _titles(self, runs: Sequence[Sequence[Token]]) -> list[_Title]:
        """Returns the best caption of each column that has one among these runs of words. No words serve two."""
        found = [
            _Title(caption, column, purpose)
            for column, purpose, captions in (*self._own, *self._foreign)
            for run in runs
            for caption in captions_among(run, captions)
        ]
        chosen: list[_Title] = []
        for title in sorted(found, key=self._preference):
            is_inside_another = any(_holds(other.caption, title.caption) for other in found)
            is_taken = any(title.purpose == other.purpose or _share_words(title, other) for other in chosen)
            if not (is_inside_another or is_taken):
                chosen.append(title)
        return chosen

    def _preference(self, title: _Title) -> tuple[bool, bool, bool, float, float]:
        """Returns a key that sorts the best title first. The amount's is seldom first, and of two the later."""
        first = title.caption.tokens[0]
        is_amount = title.column is self._roles.amount
        place = -first.span[0] if is_amount else first.span[0]
        is_amiss = is_amount and first is first.line.tokens[0] and first.line.tokens[-1].segment > 0
        return not title.caption.exact, is_amiss, title.column is None, title.caption.rank, place


def _band_of(title: _Title, titles: list[_Title]) -> Band:
    segment = title.caption.tokens[0].segment_tokens
    is_shared = any(other is not title and other.caption.tokens[0] in segment for other in titles)
    return Band(title.column, *extent([*title.caption.tokens, *([] if is_shared else segment)]))


def _add_untitled(bands: list[Band], segment: list[Token]) -> None:
    """Widens the one band that a segment stands under or over. If there is none, it is a column's that is not known."""
    left, right = extent(segment)
    met = [at for at, band in enumerate(bands) if band.overlap(segment) > 0]
    if not met:
        bands.append(Band(None, left, right))
    elif len(met) == 1:
        band = bands[met[0]]
        bands[met[0]] = Band(band.column, min(band.left, left), max(band.right, right))


def _says_little(token: Token) -> bool:
    word = token.part.text.strip("()[].")
    return len(word) < 3 or amounts.is_currency(word)


def _stacks(segments: Sequence[list[Token]]) -> Iterator[list[Token]]:
    """Yields each segment's words followed by those of a segment beneath it, with which it may make one title."""
    for upper, lower in combinations(segments, 2):
        if Band(None, *extent(upper)).overlap(lower) > 0:
            yield upper + lower


def _holds(one: Caption, other: Caption) -> bool:
    return one.letters > other.letters and one.exact >= other.exact and set(other.tokens) <= set(one.tokens)


def _share_words(one: _Title, other: _Title) -> bool:
    return not set(one.caption.tokens).isdisjoint(other.caption.tokens)

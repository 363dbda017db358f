"""What the tagger sees of each token and line. Names are hashed, so a lesson is a few small arrays."""

from collections.abc import Iterable
from itertools import groupby
from zlib import crc32

import regex

from projects.suggest.items.body import TableLayout
from projects.suggest.items.rules import NO_COLUMN, DraftRows
from projects.suggest.items.tokens import Token, TokenLine

_STEPS = 20
"""Across the page."""


def hashed(names: Iterable[str]) -> list[int]:
    return [crc32(name.encode(errors="replace")) for name in names]


def vocabulary(lines: Iterable[TokenLine]) -> frozenset[int]:
    """Documents that share words tend to share a layout."""
    return frozenset(hashed(token.key for line in lines for token in line.tokens if token.shape == "word"))


class Features:
    def __init__(self, layout: TableLayout, draft: DraftRows) -> None:
        self._layout, self._draft = layout, draft
        self._patterns = [_pattern(line) for line in layout.lines]
        self.starts = {lines[0] for lines in draft.rows}
        self._places = {
            line: f"in{min(at, 2)}{line in draft.anchors}" for lines in draft.rows for at, line in enumerate(lines)
        }
        self._first = min((line.index for line in self._places), default=None)
        self._last = max((line.index for line in self._places), default=0)
        self._titles: list[TokenLine | None] = []
        title = None
        for line in layout.lines:
            self._titles.append(title)
            if line in layout.headers or (len(line.segments) > 2 and not line.numbers and line not in self._places):
                title = line

    def of_line(self, line: TokenLine) -> list[int]:
        place, pattern = self._place(line), self._patterns[line.index]
        before = self._pattern_at(line.index - 1)
        return hashed(
            (f"p{place}", f"s{pattern}", f"ps{place}{pattern}", f"b{before}>{pattern}", f"w{_first_word(line)}")
        )

    def of_tokens(self, line: TokenLine) -> list[list[int]]:
        place, pattern = self._place(line), self._patterns[line.index]
        above, below = self._pattern_at(line.index - 1), self._pattern_at(line.index + 1)
        words = list(dict.fromkeys(token.key for token in line.tokens if token.shape == "word"))[:4]
        aspect = line.printed.page.upright.aspect
        found = []
        for at, token in enumerate(line.tokens):
            drafted, shape = self._draft.columns.get(token, NO_COLUMN), token.shape
            before, after = (_neighbour(token, at + step) for step in (-1, 1))
            left, right = (round(edge / aspect * _STEPS) for edge in token.span)
            start = round(next(each for each in line.tokens if each.segment == token.segment).span[0] / aspect * _STEPS)
            rank = len(line.numbers) - line.numbers.index(token) if token.number is not None else 0
            own = f"{drafted}|{shape}"
            names = [
                f"d{drafted}",
                f"o{own}",
                f"p{own}{place}",
                f"f{drafted}{_form(token)}",
                f"k{token.key if token.is_wordy else token.part.text[:1] + shape}|{drafted}",
                f"n{own}{before}{after}",
                f"b{own}{before}",
                f"a{own}{after}",
                f"s{own}{pattern}{token.segment}",
                f"r{own}{rank}/{len(line.numbers)}",
                f"u{own}{pattern}^{above}",
                f"v{own}{pattern}v{below}",
                f"x{own}{right if rank else left}{place}",
                f"g{own}{start}{pattern}",
                f"t{own}{self._title(token)}{place[:2]}",
                *(f"w{word}|{bool(drafted)}" for word in words),
            ]
            found.append(hashed(names))
        return found

    def _place(self, line: TokenLine) -> str:
        if line in self._places:
            return self._places[line]
        if self._first is None:
            return "nowhere"
        if line.index < self._first:
            return f"above{min(self._first - line.index, 3)}"
        return f"below{min(max(line.index - self._last, 0), 3)}{line in self._layout.summaries}"

    def _pattern_at(self, index: int) -> str:
        return self._patterns[index] if 0 <= index < len(self._patterns) else ""

    def _title(self, token: Token) -> str:
        """The word over it, in the nearest line above that looks like a header in any language."""
        if not (title := self._titles[token.line.index]):
            return ""
        segment = next(segment for segment in token.line.segments if token in segment)
        left, right = (segment[0].span[0], segment[-1].span[1]) if token.is_wordy else token.span
        return max(title.tokens, key=lambda each: min(right, each.span[1]) - max(left, each.span[0])).key


def _pattern(line: TokenLine) -> str:
    """Its shapes, with runs of words as one."""
    return "|".join(
        "".join(shape for shape, _ in groupby("w" if token.is_wordy else token.shape[0] for token in segment))
        for segment in line.segments
    )


def _form(token: Token) -> str:
    return regex.sub(r"(\D)\1+", r"\1", regex.sub(r"\p{L}", "a", regex.sub(r"\d", "9", token.part.text[:20])))


def _neighbour(token: Token, at: int) -> str:
    if not 0 <= at < len(token.line.tokens):
        return "$"
    other = token.line.tokens[at]
    return other.shape + ("" if other.segment == token.segment else "|")


def _first_word(line: TokenLine) -> str:
    return next((token.key for token in line.tokens if token.is_wordy), "")

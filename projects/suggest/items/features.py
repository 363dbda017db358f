"""What the tagger sees of each token and line. Names are hashed, so an example is a few small arrays."""

from collections.abc import Iterable
from itertools import groupby
from zlib import crc32

import regex

from projects.suggest.items.draft import DraftRows
from projects.suggest.items.layout import TableLayout
from projects.suggest.items.lines.tokens import Token, TokenLine
from projects.suggest.items.row_reader import NO_COLUMN

_STEPS = 20
"""Into how many steps the width of the page is divided."""


def hashed(names: Iterable[str]) -> list[int]:
    return [crc32(name.encode(errors="replace")) for name in names]


def vocabulary(lines: Iterable[TokenLine]) -> frozenset[int]:
    """Returns a document's words, hashed. Documents that share words tend to share a layout."""
    return frozenset(hashed(token.key for line in lines for token in line.tokens if token.shape == "word"))


class Features:
    """Describes a document's tokens and lines. A feature's first letter only keeps it apart from the others."""

    def __init__(self, layout: TableLayout, draft: DraftRows) -> None:
        self._layout = layout
        self._draft = draft
        self._patterns = [_pattern(line) for line in layout.lines]
        self._places = {
            line: f"in{min(at, 2)}{line in draft.anchors}" for lines in draft.rows for at, line in enumerate(lines)
        }
        self._places |= dict.fromkeys(draft.add_ons, "add-on")
        self._first = min((line.index for line in self._places), default=None)
        self._last = max((line.index for line in self._places), default=0)
        self._titles = self._titles_over_lines()

    def of_line(self, line: TokenLine) -> list[int]:
        place = self._place(line)
        pattern = self._patterns[line.index]
        before = self._pattern_at(line.index - 1)
        return hashed(
            (f"p{place}", f"s{pattern}", f"ps{place}{pattern}", f"b{before}>{pattern}", f"w{_first_word(line)}")
        )

    def of_tokens(self, line: TokenLine) -> list[list[int]]:
        words = list(dict.fromkeys(token.key for token in line.tokens if token.shape == "word"))[:4]
        return [hashed(self._of_token(token, at, words)) for at, token in enumerate(line.tokens)]

    def _of_token(self, token: Token, at: int, line_words: list[str]) -> list[str]:
        line = token.line
        place = self._place(line)
        pattern = self._patterns[line.index]
        drafted = self._draft.columns.get(token, NO_COLUMN)
        own = f"{drafted}|{token.shape}"
        before = _neighbour(token, at - 1)
        after = _neighbour(token, at + 1)
        left, right = token.span
        segment_left = token.segment_tokens[0].span[0]
        from_the_end = len(line.numbers) - line.numbers.index(token) if token.number is not None else 0
        return [
            f"d{drafted}",
            f"o{own}",
            f"p{own}{place}",
            f"f{drafted}{_form(token)}",
            f"k{token.key if token.is_wordy else token.part.text[:1] + token.shape}|{drafted}",
            f"n{own}{before}{after}",
            f"b{own}{before}",
            f"a{own}{after}",
            f"s{own}{pattern}{token.segment}",
            f"r{own}{from_the_end}/{len(line.numbers)}",
            f"u{own}{pattern}^{self._pattern_at(line.index - 1)}",
            f"v{own}{pattern}v{self._pattern_at(line.index + 1)}",
            f"x{own}{_step(line, right if from_the_end else left)}{place}",
            f"g{own}{_step(line, segment_left)}{pattern}",
            f"t{own}{self._title(token)}{place[:2]}",
            *(f"w{word}|{bool(drafted)}" for word in line_words),
        ]

    def _titles_over_lines(self) -> list[TokenLine | None]:
        """Returns for each line the nearest one above it that looks like a header in any language."""
        titles: list[TokenLine | None] = []
        title = None
        for line in self._layout.lines:
            titles.append(title)
            is_words_in_columns = len(line.segments) > 2 and not line.numbers and line not in self._places
            if line in self._layout.header_lines or is_words_in_columns:
                title = line
        return titles

    def _place(self, line: TokenLine) -> str:
        """Says where a line lies: in one of the draft's rows, or how far above or below them."""
        if line in self._places:
            return self._places[line]
        if self._first is None:
            return "nowhere"
        if line.index < self._first:
            return f"above{min(self._first - line.index, 3)}"
        steps = min(max(line.index - self._last, 0), 3)
        return f"below{steps}{steps < 3 and self._layout.summary(line)}"

    def _pattern_at(self, index: int) -> str:
        return self._patterns[index] if 0 <= index < len(self._patterns) else ""

    def _title(self, token: Token) -> str:
        """Returns the word that stands over a token in its line's title."""
        title = self._titles[token.line.index]
        if title is None:
            return ""
        segment = token.segment_tokens
        left, right = (segment[0].span[0], segment[-1].span[1]) if token.is_wordy else token.span
        return max(title.tokens, key=lambda each: min(right, each.span[1]) - max(left, each.span[0])).key


def _step(line: TokenLine, edge: float) -> int:
    return round(edge / line.printed.page.upright.aspect * _STEPS)


def _pattern(line: TokenLine) -> str:
    """Returns a letter for each run of tokens of one shape, with a bar between segments."""
    segments = []
    for segment in line.segments:
        shapes = ("w" if token.is_wordy else token.shape[0] for token in segment)
        segments.append("".join(shape for shape, _ in groupby(shapes)))
    return "|".join(segments)


def _form(token: Token) -> str:
    """Returns a token's text with 9 for each digit, and one a for each run of letters."""
    form = regex.sub(r"\d", "9", token.part.text[:20])
    form = regex.sub(r"\p{L}", "a", form)
    return regex.sub(r"(\D)\1+", r"\1", form)


def _neighbour(token: Token, at: int) -> str:
    if not 0 <= at < len(token.line.tokens):
        return "$"
    other = token.line.tokens[at]
    return other.shape + ("" if other.segment == token.segment else "|")


def _first_word(line: TokenLine) -> str:
    return next((token.key for token in line.tokens if token.is_wordy), "")

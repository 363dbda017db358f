"""Small raised digits beside a number: its cents, or a footnote's mark."""

from collections import defaultdict
from itertools import chain, product
from statistics import median

import regex

from projects.pages.layer.glyphs import Glyph
from projects.pages.layer.lines import Piece

SMALLER = 0.85
# In ems of the number.
LEAST_RISE, HIGHEST_RISE = 0.12, 0.75
WIDEST_GAP = 0.35

MOST_NEAR = 50
"""More numbers than this on one spot are printed over one another."""

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_CURRENCY = r"\p{Lu}{0,3}|[-−(]?\p{L}{0,3}\p{Sc}-?|[-−]"
_WHOLE_AMOUNT = regex.compile(rf"(?:{_CURRENCY})\d+(?:(?P<group>[.,'’])\d{{3}})*(?P<mark>[.,])?")
_YEAR = regex.compile(r"(?:19|20)\d\d[.,]?")
_CENTS = regex.compile(r"\d\d(?:\p{Sc}|\*)?")

_Position = tuple[list[Piece], int]
"""A line, and a piece's index in it."""


def with_raised_digits(lines: list[list[Piece]]) -> list[list[Piece]]:
    """Joins raised cents to their amount after a decimal mark, and makes a footnote's mark a word such as `¹`."""
    lines = [list(chain.from_iterable(map(_parted, line))) for line in lines]
    numbers = _Numbers(lines)
    for line in lines:
        for at, piece in enumerate(line):
            if found := numbers.before(piece):
                other_line, other_at = found
                other_line[other_at], line[at] = _read_together(other_line[other_at], piece)
    kept = ([piece for piece in line if piece.glyphs] for line in lines)
    return list(filter(None, kept))


class _Numbers:
    """A page's numbers, filed in a grid by where a digit raised after each would start."""

    def __init__(self, lines: list[list[Piece]]) -> None:
        positions = [(line, at) for line in lines for at, piece in enumerate(line) if _ends_a_number(piece.glyphs)]
        ends = [line[at].glyphs[-1] for line, at in positions]
        sizes = [end.size for end in ends]
        self._largest = max(sizes, default=0)
        self._cell = 3 * median(sizes or [1])
        self._by_cell: dict[tuple[int, int], list[_Position]] = defaultdict(list)
        for position, end in zip(positions, ends, strict=True):
            self._file(position, end)

    def _file(self, position: _Position, end: Glyph) -> None:
        columns = self._cells(end.end - WIDEST_GAP * end.size, end.end + WIDEST_GAP * end.size)
        rows = self._cells(end.base - HIGHEST_RISE * end.size, end.base)
        for cell in product(columns, rows):
            if len(self._by_cell[cell]) < MOST_NEAR:
                self._by_cell[cell].append(position)

    def _cells(self, low: float, high: float) -> range:
        return range(int(low // self._cell), int(high // self._cell) + 1)[-20:]

    def before(self, piece: Piece) -> _Position | None:
        """Finds the number after which this piece stands as raised digits."""
        first = piece.glyphs[0]
        if len(piece.glyphs) > 5 or first.size >= SMALLER * self._largest or not first.text.isdigit():
            return None
        for line, at in self._by_cell.get((int(first.start // self._cell), int(first.base // self._cell)), ()):
            glyphs = line[at].glyphs
            if glyphs and _is_raised(first, glyphs[-1]) and _touches(first, glyphs[-1]):
                return line, at
        return None


def _ends_a_number(glyphs: list[Glyph]) -> bool:
    return glyphs[-1].text.isdigit() or (len(glyphs) > 1 and glyphs[-1].text in ".," and glyphs[-2].text.isdigit())


def _is_raised(glyph: Glyph, beside: Glyph) -> bool:
    rise = (beside.base - glyph.base) / beside.size
    return glyph.size < SMALLER * beside.size and LEAST_RISE < rise < HIGHEST_RISE and glyph.angle == beside.angle


def _touches(glyph: Glyph, before: Glyph) -> bool:
    """Whether a glyph starts where another ends. Cents may stand over the decimal mark."""
    return abs(glyph.start - before.end) < WIDEST_GAP * before.size


def _parted(piece: Piece) -> list[Piece]:
    """Cuts a piece where raised digits follow a number, or lead one."""
    glyphs = piece.glyphs
    if len({glyph.base for glyph in glyphs}) < 2:
        return [piece]
    for at in range(1, len(glyphs)):
        before, glyph = glyphs[at - 1], glyphs[at]
        if not glyph.text.isdigit():
            continue
        if _is_raised(glyph, before) and _ends_a_number(glyphs[:at]):
            return _cut_round_small(piece, at)
        if before.text.isdigit() and _is_raised(before, glyph) and not _is_fraction(piece):
            return [_as_mark(piece._replace(glyphs=glyphs[:at])), Piece(glyphs[at:])]
    return [piece]


def _cut_round_small(piece: Piece, start: int) -> list[Piece]:
    """Cuts a piece before and after the small glyphs that begin at `start`."""
    glyphs = piece.glyphs
    limit = SMALLER * glyphs[start - 1].size
    end = next((at for at in range(start, len(glyphs)) if glyphs[at].size >= limit), len(glyphs))
    parts = [piece._replace(glyphs=glyphs[:start]), Piece(glyphs[start:end]), Piece(glyphs[end:])]
    return [part for part in parts if part.glyphs]


def _is_fraction(piece: Piece) -> bool:
    return "/" in piece.text or "⁄" in piece.text


def _read_together(number: Piece, raised: Piece) -> tuple[Piece, Piece]:
    """Returns what becomes of a number and of the raised digits after it."""
    amount = _WHOLE_AMOUNT.fullmatch(number.text)
    if not (amount and _CENTS.fullmatch(raised.text)) or _YEAR.fullmatch(number.text):
        return number, raised if _is_fraction(raised) else _as_mark(raised)
    mark = "," if amount["group"] == "." else "."
    if amount["mark"]:
        mark = ""
    first, *others = raised.glyphs
    return number._replace(glyphs=[*number.glyphs, first._replace(text=mark + first.text), *others]), Piece([])


def _as_mark(piece: Piece) -> Piece:
    return piece._replace(glyphs=[glyph._replace(text=glyph.text.translate(_SUPERSCRIPTS)) for glyph in piece.glyphs])

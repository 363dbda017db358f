"""Small raised digits beside a number: its cents, or a footnote's mark."""

from collections import defaultdict
from itertools import product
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


def with_raised_digits(lines: list[list[Piece]]) -> list[list[Piece]]:
    """Cents join their amount after a decimal mark. A footnote's mark becomes a word of its own, such as `¹`."""
    lines = [[part for piece in line for part in _parted(piece)] for line in lines]
    places = [(line, at) for line in lines for at, piece in enumerate(line) if _ends_a_number(piece.glyphs)]
    ends = [line[at].glyphs[-1] for line, at in places]
    largest = max((end.size for end in ends), default=0)
    cell = 3 * median([end.size for end in ends] or [1])
    by_cell: dict[tuple[int, ...], list[tuple[list[Piece], int]]] = defaultdict(list)
    for place, end in zip(places, ends, strict=True):
        # Where a digit raised after it would start.
        columns = _cells(end.end - WIDEST_GAP * end.size, end.end + WIDEST_GAP * end.size, cell)
        for spot in product(columns, _cells(end.base - HIGHEST_RISE * end.size, end.base, cell)):
            if len(by_cell[spot]) < MOST_NEAR:
                by_cell[spot].append(place)
    for line in lines:
        for at, piece in enumerate(line):
            first = piece.glyphs[0]
            if len(piece.glyphs) > 5 or first.size >= SMALLER * largest or not first.text.isdigit():
                continue
            for other_line, other_at in by_cell.get((int(first.start // cell), int(first.base // cell)), ()):
                number = other_line[other_at]
                if number.glyphs and _is_raised(first, number.glyphs[-1]) and _touches(first, number.glyphs[-1]):
                    other_line[other_at], line[at] = _read_together(number, piece)
                    break
    return [kept for line in lines if (kept := [piece for piece in line if piece.glyphs])]


def _cells(low: float, high: float, cell: float) -> range:
    return range(int(low // cell), int(high // cell) + 1)[-20:]


def _ends_a_number(glyphs: list[Glyph]) -> bool:
    return glyphs[-1].text.isdigit() or (len(glyphs) > 1 and glyphs[-1].text in ".," and glyphs[-2].text.isdigit())


def _is_raised(glyph: Glyph, beside: Glyph) -> bool:
    rise = (beside.base - glyph.base) / beside.size
    return glyph.size < SMALLER * beside.size and LEAST_RISE < rise < HIGHEST_RISE and glyph.angle == beside.angle


def _touches(glyph: Glyph, before: Glyph) -> bool:
    """Cents may stand over the decimal mark."""
    return abs(glyph.start - before.end) < WIDEST_GAP * before.size


def _parted(piece: Piece) -> list[Piece]:
    """Cut where raised digits follow a number, or lead one."""
    glyphs = piece.glyphs
    if len(glyphs) < 2 or len({glyph.base for glyph in glyphs}) == 1:
        return [piece]
    for at in range(1, len(glyphs)):
        before, glyph = glyphs[at - 1], glyphs[at]
        if glyph.text.isdigit() and _is_raised(glyph, before) and _ends_a_number(glyphs[:at]):
            limit = SMALLER * before.size
            small = next((count for count, each in enumerate(glyphs[at:]) if each.size >= limit), len(glyphs) - at)
            parts = [piece._replace(glyphs=glyphs[:at]), Piece(glyphs[at : at + small]), Piece(glyphs[at + small :])]
            return [part for part in parts if part.glyphs]
        is_fraction = "/" in piece.text or "⁄" in piece.text
        if before.text.isdigit() and glyph.text.isdigit() and _is_raised(before, glyph) and not is_fraction:
            return [_as_mark(piece._replace(glyphs=glyphs[:at])), Piece(glyphs[at:])]
    return [piece]


def _read_together(number: Piece, raised: Piece) -> tuple[Piece, Piece]:
    amount = _WHOLE_AMOUNT.fullmatch(number.text)
    if not (amount and _CENTS.fullmatch(raised.text)) or _YEAR.fullmatch(number.text):
        is_fraction = "/" in raised.text or "⁄" in raised.text
        return number, raised if is_fraction else _as_mark(raised)
    mark = "" if amount["mark"] else "," if amount["group"] == "." else "."
    first, *others = raised.glyphs
    return number._replace(glyphs=[*number.glyphs, first._replace(text=mark + first.text), *others]), Piece([])


def _as_mark(piece: Piece) -> Piece:
    return piece._replace(glyphs=[glyph._replace(text=glyph.text.translate(_SUPERSCRIPTS)) for glyph in piece.glyphs])

"""Small raised digits beside a number: its cents, or a footnote's mark."""

from bisect import bisect_left, bisect_right
from itertools import takewhile

import regex

from projects.pages.layer.glyphs import Glyph
from projects.pages.layer.lines import Piece

SMALLER = 0.85
LEAST_RISE = 0.12
"""In ems of the number."""
WIDEST_GAP = 0.35

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_CURRENCY = r"\p{Lu}{0,3}|[-−(]?\p{L}{0,3}\p{Sc}-?|[-−]"
_WHOLE_AMOUNT = regex.compile(rf"(?:{_CURRENCY})\d+(?:(?P<group>[.,'’])\d{{3}})*(?P<mark>[.,])?")
_YEAR = regex.compile(r"(?:19|20)\d\d[.,]?")
_CENTS = regex.compile(r"\d\d(?:\p{Sc}|\*)?")


def with_raised_digits(lines: list[list[Piece]]) -> list[list[Piece]]:
    """Cents join their amount after a decimal mark. A footnote's mark becomes a word of its own, such as `¹`."""
    lines = [[part for piece in line for part in _parted(piece)] for line in lines]
    places = [(line, at) for line in lines for at, piece in enumerate(line) if _ends_a_number(piece.glyphs)]
    places.sort(key=lambda place: place[0][place[1]].glyphs[-1].end)
    ends = [line[at].glyphs[-1].end for line, at in places]
    for line in lines:
        for at, piece in enumerate(line):
            if not (0 < len(piece.glyphs) <= 5 and (first := piece.glyphs[0]).text.isdigit()):
                continue
            near = places[bisect_left(ends, first.start - first.size) : bisect_right(ends, first.start + first.size)]
            for other_line, other_at in near:
                number = other_line[other_at]
                if number.glyphs and _is_raised(first, number.glyphs[-1]) and _touches(first, number.glyphs[-1]):
                    other_line[other_at], line[at] = _read_together(number, piece)
                    break
    return [kept for line in lines if (kept := [piece for piece in line if piece.glyphs])]


def _ends_a_number(glyphs: list[Glyph]) -> bool:
    return glyphs[-1].text.isdigit() or (len(glyphs) > 1 and glyphs[-1].text in ".," and glyphs[-2].text.isdigit())


def _is_raised(glyph: Glyph, beside: Glyph) -> bool:
    rise = (beside.base - glyph.base) / beside.size
    return glyph.size < SMALLER * beside.size and LEAST_RISE < rise < 0.75 and glyph.angle == beside.angle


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
            small = len(list(takewhile(lambda each: each.size < SMALLER * before.size, glyphs[at:])))  # noqa: B023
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

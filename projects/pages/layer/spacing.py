"""Words whose letters are set apart, made whole again."""

from itertools import chain, groupby, pairwise
from statistics import median

import regex

from projects.pages.layer.lines import WIDEST_SPACING, Piece

# In ems.
KERNING = 0.17
"""By how much the gaps within one word may differ."""
LOOSE = 0.04
CELL_GAP = 0.33
"""Bare digits that are further apart may be the cells of a table."""

_AMOUNT = regex.compile(r"[-−(]?\p{Sc}?\d+(?:[.,']\d{3})*[.,]\d\d\)?\p{Sc}?")
_LETTERS = regex.compile(r"\p{L}{4}|[\p{Han}\p{Hangul}]{2}")


def joined(lines: list[list[Piece]]) -> list[list[Piece]]:
    """Joins the letters of each word that is spaced out."""
    runs_by_line = list(map(_runs, lines))
    # What is too short to tell by itself, such as `to` or `14`, is joined if it is spaced like a word that can tell.
    known = {round(_spacing(run), 2) for run in chain.from_iterable(runs_by_line) if _is_spaced_out(run, set())}
    return [_rejoined(runs, known) if runs else line for line, runs in zip(lines, runs_by_line, strict=True)]


def _runs(line: list[Piece]) -> list[list[Piece]]:
    """Cuts a line into runs of loose pieces and of others. A line with no letters apart has none."""
    if not _has_letters_apart(line):
        return []
    return [list(run) for _, run in groupby(line, key=_is_loose)]


def _rejoined(runs: list[list[Piece]], known: set[float]) -> list[Piece]:
    pieces = []
    for run in runs:
        pieces += _words(run) if _is_spaced_out(run, known) else run
    return pieces


def _has_letters_apart(line: list[Piece]) -> bool:
    return len(line) > 1 and any(len(a.glyphs) + len(b.glyphs) <= 3 for a, b in pairwise(line))


def _is_loose(piece: Piece) -> bool:
    """Whether it is a single letter, or a few that kerning drew closer than the others."""
    glyphs = piece.glyphs
    return len(glyphs) == 1 or all(b.start - a.end > LOOSE * b.size for a, b in pairwise(glyphs))


def _gaps(run: list[Piece]) -> list[float]:
    return [(b.glyphs[0].start - a.glyphs[-1].end) / b.glyphs[0].size for a, b in pairwise(run)]


def _spacing(run: list[Piece]) -> float:
    """Returns the usual gap between two letters, which outnumber the gaps between words."""
    glyphs = [glyph for piece in run for glyph in piece.glyphs]
    gaps = sorted((b.start - a.end) / b.size for a, b in pairwise(glyphs))
    return float(median(gaps[: len(gaps) * 3 // 4 + 1]))


def _is_spaced_out(run: list[Piece], known: set[float]) -> bool:
    """Whether a run is words with their letters apart, by what it spells or by having one of the known spacings."""
    if len(run) < 2 or not _is_loose(run[0]):
        return False
    spacing = _spacing(run)
    if spacing > WIDEST_SPACING:
        return False
    if _spells_a_word(run, spacing):
        return True
    may_be_cells = spacing >= CELL_GAP and all(piece.text.isdigit() for piece in run)
    tolerance = 0.011 if may_be_cells else 0.03
    return any(abs(spacing - other) < tolerance for other in known)


def _spells_a_word(run: list[Piece], spacing: float) -> bool:
    words = [word.text for word in _words(run)]
    if any(_LETTERS.search(word) or _AMOUNT.fullmatch(word) for word in words):
        return True
    return spacing < CELL_GAP and not _is_typed_apart(run) and any(sum(map(str.isalnum, word)) >= 3 for word in words)


def _is_typed_apart(run: list[Piece]) -> bool:
    """Whether the file has a space after each letter, and so more between words."""
    return sum(piece.after_space for piece in run[1:]) > 0.7 * (len(run) - 1)


def _words(run: list[Piece]) -> list[Piece]:
    widest = _spacing(run) + KERNING
    typed = _is_typed_apart(run)
    words = [run[0]]
    for piece, gap in zip(run[1:], _gaps(run), strict=True):
        if gap > widest or (piece.after_space and not typed):
            words.append(piece)
        else:
            words[-1] = words[-1]._replace(glyphs=words[-1].glyphs + piece.glyphs)
    return words

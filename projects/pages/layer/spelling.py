"""From glyphs to a page's words."""

from bisect import bisect, insort
from collections import Counter
from collections.abc import Iterable

import numpy as np

from projects.pages.layer.glyphs import Glyph
from projects.pages.layer.lines import Piece, lines_of
from projects.pages.layer.raised import with_raised_digits
from projects.pages.layer.spacing import joined
from schema.geometry import Box
from schema.page.direction import has_right_to_left, spelled_as_read, word_order
from schema.words import PageWords, Word

SHADOW = 0.17
"""How far a word's second printing may be off, in ems. Even the narrowest letter is wider."""
MOST_IN_A_ROW = 100


def spelled(glyphs: Iterable[Glyph], boxes: np.ndarray, page: int, width: float, height: float) -> PageWords:
    """Makes a page's words of these glyphs. `boxes` has a row for each glyph of the page, in points."""
    lines = with_raised_digits(joined(lines_of(glyphs)))
    read = [(text, piece, number) for number, line in enumerate(lines) for text, piece in _as_read(line)]
    around = _around([piece for _, piece, _ in read], boxes)
    places = (around / (width, height, width, height)).clip(0, 1).round(6)
    words: list[Word] = []
    quarter_turns: Counter[int] = Counter()
    corners: dict[str, list[list[float]]] = {}
    for (text, piece, number), place, corner in zip(read, places.tolist(), around[:, 1::-1].tolist(), strict=True):
        has_area = place[0] < place[2] and place[1] < place[3]
        if text and has_area and _is_first(corner, corners.setdefault(text, []), SHADOW * piece.glyphs[0].size):
            words.append(Word(text, Box(*place), number))
            quarter_turns[round(piece.glyphs[0].angle / 90) % 4] += len(text)
    commonest = max(quarter_turns, key=quarter_turns.__getitem__, default=0)
    return PageWords(page, tuple(words), width / height, -90 * commonest % 360)


def _is_first(corner: list[float], earlier: list[list[float]], near: float) -> bool:
    """Whether no earlier printing of a word lies this near, and if so adds its corner to them.

    Bold and shadows are made by printing a word twice. `earlier` has the tops and lefts, in order.
    """
    top, left = corner
    first = bisect(earlier, [top - near])
    for other_top, other_left in earlier[first : first + MOST_IN_A_ROW]:
        if other_top > top + near:
            break
        if abs(other_left - left) < near:
            return False
    insort(earlier, corner)
    return True


def _around(pieces: list[Piece], boxes: np.ndarray) -> np.ndarray:
    if not pieces:
        return np.empty((0, 4))
    own = boxes[[glyph.number for piece in pieces for glyph in piece.glyphs]]
    firsts = np.cumsum([0, *(len(piece.glyphs) for piece in pieces[:-1])])
    return np.hstack([np.minimum.reduceat(own[:, :2], firsts), np.maximum.reduceat(own[:, 2:], firsts)])


def _as_read(line: list[Piece]) -> list[tuple[str, Piece]]:
    texts = [piece.text for piece in line]
    if not has_right_to_left("".join(texts)):
        return list(zip(texts, line, strict=True))
    texts = spelled_as_read([[glyph.text for glyph in piece.glyphs] for piece in line])
    return [(texts[at], line[at]) for at in word_order(texts)]

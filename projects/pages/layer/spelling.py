"""From glyphs to a page's words."""

from collections import Counter
from collections.abc import Iterable

from projects.pages.layer.glyphs import Glyph
from projects.pages.layer.lines import Piece, lines_of
from projects.pages.layer.raised import with_raised_digits
from projects.pages.layer.spacing import joined
from schema.direction import has_right_to_left, spelled_as_read, word_order
from schema.geometry import Box
from schema.words import PageWords, Word


def spelled(glyphs: Iterable[Glyph], page: int, width: float, height: float) -> PageWords:
    words: list[Word] = []
    turns: Counter[int] = Counter()
    printed = set()
    for number, line in enumerate(with_raised_digits(joined(lines_of(glyphs)))):
        turn = -round(line[0].glyphs[0].angle / 90) * 90 % 360
        for text, piece in _as_read(line):
            *_, lefts, tops, rights, bottoms, _ = zip(*piece.glyphs, strict=True)
            left, top, right, bottom = min(lefts), min(tops), max(rights), max(bottoms)
            key = (text, round(left), round(top))  # bold is sometimes made by printing twice
            box = Box(left / width, top / height, right / width, bottom / height).clamped()
            if text and box.area > 0 and key not in printed:
                printed.add(key)
                words.append(Word(text, box, number))
                turns[turn] += len(text)
    return PageWords(page, tuple(words), width / height, max(turns, key=turns.__getitem__, default=0))


def _as_read(line: list[Piece]) -> list[tuple[str, Piece]]:
    texts = [piece.text for piece in line]
    if not has_right_to_left("".join(texts)):
        return list(zip(texts, line, strict=True))
    texts = spelled_as_read([[glyph.text for glyph in piece.glyphs] for piece in line])
    return [(texts[at], line[at]) for at in word_order(texts)]

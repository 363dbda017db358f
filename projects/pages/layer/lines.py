"""Glyphs gathered into lines, and each line cut into the pieces between its spaces."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from unicodedata import category

from projects.pages.layer.glyphs import Glyph
from schema.page.direction import has_right_to_left

# All in ems.
SPACE = 0.15
LINE_BREAK = 0.8
WIDEST_SPACING = 1.25
"""Between the letters of one word."""
SAME_BASELINE = 0.15
SAME_SPOT = 0.1

_SIGNS = ("(", ")", "-", "−")


class Piece(NamedTuple):
    glyphs: list[Glyph]
    after_space: bool = False
    """The file has a space before it, not just a gap."""

    @property
    def text(self) -> str:
        return "".join([glyph.text for glyph in self.glyphs])


def lines_of(glyphs: Iterable[Glyph]) -> list[list[Piece]]:
    """Returns the lines in the order in which they are drawn. Pieces, and their glyphs, lie from left to right."""
    return list(filter(None, map(_pieces, _mended(_as_drawn(glyphs)))))


def is_mark(glyph: Glyph) -> bool:
    """Whether it is an accent or a vowel sign, which takes no room of its own."""
    return glyph.end - glyph.start < 0.01 * glyph.size or (glyph.text > "\u02ff" and category(glyph.text[0]) == "Mn")


def _as_drawn(glyphs: Iterable[Glyph]) -> list[list[Glyph]]:
    """Gathers glyphs that are drawn one after another into lines.

    It runs for every glyph of a page, so the usual case calls no function.
    """
    lines: list[list[Glyph]] = []
    line: list[Glyph] = []
    # Where the next glyph is expected.
    pen = level = math.nan
    heading = following = -1
    for glyph in glyphs:
        _, start, end, base, size, angle, number = glyph
        plainly_next = base == level and -0.1 < (start - pen) / size < 0.5 and number == following and angle == heading
        if not plainly_next:
            if line and _is_twin(glyph, line[-1]) and not is_mark(glyph):
                following = number + 1
                continue
            if not line or _starts_a_line(glyph, line[-1], number > following):
                line = []
                lines.append(line)
        line.append(glyph)
        pen, level, heading, following = end, base, angle, number + 1
    return lines


def _starts_a_line(glyph: Glyph, last: Glyph, after_unseen: bool) -> bool:
    reach, gap = LINE_BREAK * glyph.size, glyph.start - last.end
    if glyph.angle != last.angle or abs(glyph.base - last.base) >= reach:
        return True
    if is_mark(glyph):
        return not last.start - reach < glyph.start < last.end + reach
    if after_unseen and gap < SPACE * glyph.size and glyph.text.isalnum():  # as where a table's cell cuts its text off
        return True
    return abs(gap) >= reach or (glyph.start < last.start - SAME_SPOT * glyph.size and _steps_back(glyph, last))


def _steps_back(glyph: Glyph, last: Glyph) -> bool:
    """Whether a step to the left starts new text, and doesn't set an accent over the letter before."""
    return glyph.text.isalnum() and last.text.isalnum() and not is_mark(last)


def _is_twin(glyph: Glyph, other: Glyph) -> bool:
    """Whether both are one glyph printed twice, as bold is sometimes made."""
    near = SAME_SPOT * glyph.size
    return glyph.text == other.text and abs(glyph.start - other.start) < near and abs(glyph.base - other.base) < near


def _mended(lines: list[list[Glyph]]) -> list[list[Glyph]]:
    """Joins what lies side by side but was not drawn in one go from left to right.

    That is so for right-to-left text, for letters set far apart, for a sign put on later and for digits over a patch.
    """
    line_ends = {line[at].number for line in lines for at in (0, -1)}
    lines = [line for line in lines if _has_ink(line)]
    leftwards = _are_level_with_right_to_left(lines)
    lines = [sorted(line, key=_middle) if mixed else line for line, mixed in zip(lines, leftwards, strict=True)]
    joins = []
    for before, after in _neighbours(lines):
        if _belong_together(lines[before], lines[after], leftwards[before] or leftwards[after], line_ends):
            joins.append((before, after))
    return [_as_one_line(lines, group, leftwards[group[0]]) for group in _groups(len(lines), joins)]


def _has_ink(line: list[Glyph]) -> bool:
    return any(glyph.text != " " for glyph in line)


def _are_level_with_right_to_left(lines: list[list[Glyph]]) -> list[bool]:
    """Says for each line whether it, or another on its baseline, has right-to-left text."""
    bases = {round(line[0].base) for line in lines if has_right_to_left("".join([glyph.text for glyph in line]))}
    near = {base + off for base in bases for off in (-1, 0, 1)}
    return [round(line[0].base) in near for line in lines]


def _belong_together(before: list[Glyph], after: list[Glyph], is_leftward: bool, line_ends: set[int]) -> bool:
    """Whether two neighbours are one line. `line_ends` numbers each glyph that began or ended a line as drawn."""
    last, first = before[-1], after[0]
    gap = (first.start - last.end) / max(last.size, first.size)
    if is_leftward:
        return gap < LINE_BREAK
    if _is_lone(before) and _is_lone(after):
        return gap < WIDEST_SPACING
    if abs(gap) >= SAME_SPOT:
        return False
    is_cut = last.number + 1 not in line_ends or first.number - 1 not in line_ends
    return (
        _is_lone_sign(before, last) or _is_lone_sign(after, first) or (is_cut and _is_numeric(last.text + first.text))
    )


def _is_lone_sign(line: list[Glyph], end: Glyph) -> bool:
    return _is_lone(line) and end.text in _SIGNS


def _groups(count: int, joins: list[tuple[int, int]]) -> list[list[int]]:
    """Gathers the numbers below `count` that are joined, directly or through others."""
    groups = {number: [number] for number in range(count)}
    group_of = list(range(count))
    for before, after in joins:
        first, second = sorted((group_of[before], group_of[after]))
        if first != second:
            for number in groups[second]:
                group_of[number] = first
            groups[first] += groups.pop(second)
    return list(groups.values())


def _as_one_line(lines: list[list[Glyph]], group: list[int], is_leftward: bool) -> list[Glyph]:
    if len(group) == 1 and not is_leftward:
        return lines[group[0]]
    return _by_position([glyph for number in group for glyph in lines[number]])


def _middle(glyph: Glyph) -> float:
    return (glyph.start + glyph.end) / 2


def _is_lone(line: list[Glyph]) -> bool:
    return len(line) <= 3 and sum(glyph.text != " " for glyph in line) == 1


def _is_numeric(text: str) -> bool:
    return all(character in ".," or category(character) in ("Nd", "Sc") for character in text)


def _neighbours(lines: list[list[Glyph]]) -> list[tuple[int, int]]:
    """Pairs each line with those that start near its end, on its baseline."""
    rows = defaultdict(list)
    for number, line in enumerate(lines):
        rows[line[0].angle, round(line[0].base)].append((line[0].start, number))
    for row in rows.values():
        row.sort()
    pairs = []
    for number, line in enumerate(lines):
        last = line[-1]
        off = min(SAME_BASELINE * last.size, 10)
        for base in range(round(last.base - off), round(last.base + off) + 1):
            row = rows.get((last.angle, base), [])
            first = bisect_left(row, (last.end - LINE_BREAK * last.size, 0))
            beyond = bisect_right(row, (last.end + WIDEST_SPACING * last.size, 0))
            pairs += [(number, other) for _, other in row[first : min(beyond, first + 4)] if other != number]
    return pairs


def _by_position(glyphs: list[Glyph]) -> list[Glyph]:
    """Orders glyphs from left to right, with each mark as part of the letter that it is nearest to."""
    letters = _letters_in_order(glyphs)
    if not letters:
        return glyphs
    for mark in sorted(filter(is_mark, glyphs), key=lambda glyph: glyph.number):
        away = [(letter.text == " ", max(letter.start - mark.start, mark.start - letter.end)) for letter in letters]
        nearest = away.index(min(away))
        letters[nearest] = letters[nearest]._replace(text=letters[nearest].text + mark.text.strip())
    return letters


def _letters_in_order(glyphs: list[Glyph]) -> list[Glyph]:
    """Returns all but the marks from left to right, with what is printed twice kept once."""
    letters: list[Glyph] = []
    for glyph in sorted((glyph for glyph in glyphs if not is_mark(glyph)), key=_middle):
        if len(letters) > 1 and letters[-1].text == " " and glyph.start - letters[-2].end < SAME_SPOT / 2 * glyph.size:
            letters.pop()  # some programs put a line's last space over its last letter
        if not (letters and _is_twin(glyph, letters[-1])):
            letters.append(glyph)
    return letters


def _pieces(line: list[Glyph]) -> list[Piece]:
    pieces: list[Piece] = []
    current: list[Glyph] = []
    spaced = False
    pen = 0.0
    for glyph in line:
        text, start, end, _, size, _, _ = glyph
        if text == " ":
            spaced = spaced or end - start > 0.01 * size
            continue
        if spaced or not current or (start - pen > SPACE * size and _is_parted(current[-1], glyph, start - pen)):
            current = []
            pieces.append(Piece(current, spaced))
            spaced = False
            pen = end
        elif end > pen:
            pen = end
        current.append(glyph)
    return pieces


def _is_parted(before: Glyph, after: Glyph, gap: float) -> bool:
    """Whether a gap parts two words. Scripts that write no spaces are often stretched to fill a line."""
    unspaced = before.text >= "\u0e00" and not "\u1e00" <= before.text < "\u2e80"
    return not is_mark(after) and (not unspaced or gap >= LINE_BREAK * after.size)

"""Where a table's columns divide: at its rules, and at the gutters that its lines agree on."""

from bisect import bisect
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from projects.structure.phrases import Phrase, gap_between, split_into_phrases
from projects.structure.tables.sketch import Line, Sketch, level
from schema.words import Word

STEP = 0.1


def column_dividers(sketch: Sketch) -> list[float]:
    """Returns the dividers between the columns, from left to right."""
    ruled = _ruled(sketch)
    dividers = list(ruled)
    while (gutter := _best_gutter(sketch, dividers, ruled)) is not None:
        dividers.append(gutter)
    return [x if x in ruled else _past_leaders(sketch, x) for x in _between_text(sorted(dividers), sketch.phrases)]


def _past_leaders(sketch: Sketch, x: float) -> float:
    """Moves a divider past any leaders, which stay with the text that they lead from."""
    if not any(leader.left - 1 < x < leader.right for leader in sketch.leaders):
        return x
    starts = (phrase.box.left - STEP for phrase in sketch.phrases if phrase.box.left > x + STEP)
    return min(starts, default=x)


def parted_at(sketch: Sketch, xs: list[float]) -> Sketch:
    """Parts, at the divider between them, cells that are set so close that they were taken for one phrase."""

    def in_one_cell(before: Word, after: Word) -> bool:
        is_wide = gap_between(before, after) > 1.3 * sketch.space
        return not is_wide or bisect(xs, before.box.right - 0.3) == bisect(xs, after.box.left + 0.3)

    lines = [
        [part for phrase in line for part in split_into_phrases(phrase.words, belong_together=in_one_cell)]
        for line in sketch.lines
    ]
    return replace(sketch, lines=lines)


def _ruled(sketch: Sketch) -> list[float]:
    """Returns the dividers that rules make.

    Of several with no text between them, such as a rule and the edge of a cell's shading, the longest counts.
    """
    passed = _lines_passed(sketch)
    centres = sorted(phrase.box.centre[0] for phrase in sketch.phrases)
    alike = groupby(passed, key=lambda x: bisect(centres, x))
    return [max(group, key=passed.__getitem__) for before, group in alike if 0 < before < len(centres)]


def _lines_passed(sketch: Sketch) -> dict[float, int]:
    """Counts the lines that each rule runs down through, leaving out rules that mostly cut phrases."""
    found = {}
    levels = [level(line) for line in sketch.lines]
    for x, group in groupby(sketch.down, key=lambda rule: rule.at):
        rules = list(group)
        passed = sum(any(rule.start < y < rule.end for rule in rules) for y in levels)
        crossed = sum(phrase.box.left < x < phrase.box.right for phrase in sketch.phrases)
        if passed > crossed / 2:
            found[x] = passed
    return found


def _between_text(dividers: list[float], phrases: list[Phrase]) -> list[float]:
    """Drops the dividers that would make an empty column."""
    filled = sorted({bisect(dividers, phrase.box.centre[0]) for phrase in phrases})
    return [dividers[column - 1] for column in filled[1:]]


def _best_gutter(sketch: Sketch, dividers: list[float], ruled: list[float]) -> float | None:
    """Finds the position that lies in the most gaps which no divider explains yet, and cuts the fewest phrases."""
    box = sketch.box
    xs = np.arange(box.left, box.right, STEP)
    gaps = _unexplained_gaps(sketch.lines, xs, dividers)
    cuts = _cuts([line for line in sketch.lines if len(line) > 1], xs)
    # A line of one phrase may be a title or a note, which says little about columns.
    lone_cuts = _cuts([line for line in sketch.lines if len(line) == 1], xs)
    filled = _cells_filled(sketch.lines, ruled)
    # Where rules divide columns, a gap is more likely to be loose type, unless most lines have it.
    needed = np.maximum(2, 0.4 * filled[np.searchsorted(ruled, xs)]) if len(ruled) > 1 else 1
    scores = np.where((gaps >= needed) & (gaps > cuts), gaps - cuts - lone_cuts / (lone_cuts + 2), 0)
    if not len(xs) or scores.max() <= 0:
        return None
    best = np.flatnonzero(scores == scores.max())
    widest = max(np.split(best, np.flatnonzero(np.diff(best) > 1) + 1), key=len)
    return float(xs[widest].mean())


def _unexplained_gaps(lines: list[Line], xs: np.ndarray, dividers: list[float]) -> np.ndarray:
    """Counts, at each position, the gaps between phrases that have no divider in them."""
    gaps = np.zeros(len(xs))
    for line in lines:
        for before, after in pairwise(line):
            if not any(before.box.centre[0] < x < after.box.centre[0] for x in dividers):
                gaps[slice(*xs.searchsorted((before.box.right, after.box.left)))] += 1
    return gaps


def _cuts(lines: list[Line], xs: np.ndarray) -> np.ndarray:
    """Counts the phrases that a divider at each position would cut. A cut between words counts half."""
    cuts = np.zeros(len(xs))
    for line in lines:
        for phrase in line:
            for box in (phrase.box, *(word.box for word in phrase.words)):
                cuts[slice(*xs.searchsorted((box.left, box.right)))] += 0.5
    return cuts


def _cells_filled(lines: list[Line], dividers: list[float]) -> np.ndarray:
    """Counts the lines that have text in each column."""
    filled = np.zeros(len(dividers) + 1)
    for line in lines:
        filled[list({bisect(dividers, phrase.box.centre[0]) for phrase in line})] += 1
    return filled

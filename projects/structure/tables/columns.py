"""Where a table's columns divide: at its rules, and at the gutters that its lines agree on."""

from bisect import bisect
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from projects.structure.tables.sketch import CellPhrase, Line, Sketch, level, phrase_of

STEP = 0.1


def column_dividers(sketch: Sketch) -> list[float]:
    """The inner ones, ascending."""
    ruled = _ruled(sketch)
    dividers = list(ruled)
    while (gutter := _best_gutter(sketch, dividers, ruled)) is not None:
        dividers.append(gutter)
    return [x if x in ruled else _past_leaders(sketch, x) for x in _between_text(sorted(dividers), sketch.lines)]


def _past_leaders(sketch: Sketch, x: float) -> float:
    """Leaders stay with the text that they lead from, and out of the amounts."""
    if not any(leader.left - 1 < x < leader.right for leader in sketch.leaders):
        return x
    starts = (phrase.box.left - STEP for line in sketch.lines for phrase in line if phrase.box.left > x + STEP)
    return min(starts, default=x)


def parted_at(sketch: Sketch, xs: list[float]) -> Sketch:
    """Neighbouring cells set so close that they were taken for one phrase part at the divider between them."""

    def parts(phrase: CellPhrase) -> list[CellPhrase]:
        groups = [[phrase.words[0]]]
        for before, after in pairwise(phrase.words):
            is_wide = after.box.left - before.box.right > 1.3 * sketch.space
            if is_wide and bisect(xs, before.box.right - 0.3) != bisect(xs, after.box.left + 0.3):
                groups.append([])
            groups[-1].append(after)
        return [phrase_of(group) for group in groups]

    return replace(sketch, lines=[[part for phrase in line for part in parts(phrase)] for line in sketch.lines])


def _ruled(sketch: Sketch) -> list[float]:
    found = {}
    levels = [level(line) for line in sketch.lines]
    for x, group in groupby(sketch.down, key=lambda rule: rule.at):
        rules = list(group)
        passed = sum(any(rule.start < y < rule.end for rule in rules) for y in levels)
        crossed = sum(phrase.box.left < x < phrase.box.right for line in sketch.lines for phrase in line)
        if passed > crossed / 2:
            found[x] = passed
    # Of several with no text between them, such as a rule and the edge of a cell's shading, the longest.
    centres = sorted(phrase.box.centre[0] for line in sketch.lines for phrase in line)
    alike = groupby(found, key=lambda x: bisect(centres, x))
    return [max(group, key=found.__getitem__) for before, group in alike if 0 < before < len(centres)]


def _between_text(dividers: list[float], lines: list[Line]) -> list[float]:
    """Without those that would make an empty column."""
    filled = sorted({bisect(dividers, phrase.box.centre[0]) for line in lines for phrase in line})
    return [dividers[column - 1] for column in filled[1:]]


def _best_gutter(sketch: Sketch, dividers: list[float], ruled: list[float]) -> float | None:
    """The position that lies in the most gaps which no divider explains yet, and cuts the fewest phrases."""
    box = sketch.box
    xs = np.arange(box.left, box.right, STEP)
    gaps, cuts, lone_cuts = np.zeros((3, len(xs)))
    filled = np.zeros(len(ruled) + 1)
    for line in sketch.lines:
        filled[list({bisect(ruled, phrase.box.centre[0]) for phrase in line})] += 1
        for phrase in line:
            # A line of one phrase may be a title or a note, which says little about columns.
            counts = cuts if len(line) > 1 else lone_cuts
            for part in (phrase.box, *(word.box for word in phrase.words)):  # a cut between words counts half
                counts[slice(*xs.searchsorted((part.left, part.right)))] += 0.5
        for before, after in pairwise(line):
            if not any(before.box.centre[0] < x < after.box.centre[0] for x in dividers):
                gaps[slice(*xs.searchsorted((before.box.right, after.box.left)))] += 1
    # Where rules divide columns, a gap is more likely to be loose type, unless most lines have it.
    needed = np.maximum(2, 0.4 * filled[np.searchsorted(ruled, xs)]) if len(ruled) > 1 else 1
    scores = np.where((gaps >= needed) & (gaps > cuts), gaps - cuts - lone_cuts / (lone_cuts + 2), 0)
    if not len(xs) or scores.max() <= 0:
        return None
    best = np.flatnonzero(scores == scores.max())
    widest = max(np.split(best, np.flatnonzero(np.diff(best) > 1) + 1), key=len)
    return float(xs[widest].mean())

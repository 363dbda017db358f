"""Which scripts a page has, and which stretch of each line is in which."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from projects.ocr.lines import gap_between, ink_of
from projects.ocr.models.scripts import scripts
from projects.ocr.spotter import BLANK, DIGITS, IDEOGRAPHS, LATIN, OWN, spotter
from projects.ocr.spotting import SpottedLine

# Lengths are in steps, of which a line's height holds six and a letter takes two or three.
SURE = 0.95
SURE_STEPS = 8
"""A script is on the page if one line is that sure of it for this long. Shorter and upside-down ones count by half."""
FEWEST_STEPS = 3
LOCALE_STEPS = 60
"""What a locale's word counts for, beside the steps that are seen to be in each script."""
RAREST = 0.3
"""In doubt, the page's commoner script wins, but the odds of a rare one are never cut by more than this."""
CHANGE_AT_SPACE, CHANGE_AT_DIGIT, CHANGE_IN_WORD = 1.5, 5.0, 14.0
"""The evidence, as log odds, that it takes to change script."""


class ScriptStretch(NamedTuple):
    script: str
    """Empty for what the bundled model reads."""
    start: int
    end: int
    """In pixels along the line's strip."""


def page_scripts(lines: list[SpottedLine], expected: str) -> dict[str, float]:
    """Counts the steps in each script that the page has, with Latin always among them.

    The script that the locale expects needs no evidence, unless the page is seen to be in another.
    """
    kinds = spotter().kinds
    steps = sum((line.likelihoods.sum(axis=0) for line in lines), np.ones(len(kinds)))
    written = float(steps[1:].sum()) - len(kinds)
    if expected:
        steps[kinds.index(expected)] += LOCALE_STEPS
    found = _other_scripts(_evidence(lines, steps), min(SURE_STEPS, written / 4), expected)
    if found and any(map(_has_ideographs, lines)):
        found.append(IDEOGRAPHS)
    shares = {name: script.share for name, script in scripts().items()}
    return {kind: float(steps[kinds.index(kind)]) / shares.get(kind, 1) for kind in (LATIN, *found)}


def _evidence(lines: list[SpottedLine], steps: np.ndarray) -> dict[str, float]:
    """Counts the steps that are surely in each other script. `steps` has the page's total for each kind."""
    evidence: dict[str, float] = defaultdict(float)
    for line in lines:
        sure = _surely_foreign(line)
        if len(sure) >= FEWEST_STEPS:
            # A few Greek-looking capitals on a Russian page are no second script.
            kind = spotter().kinds[len(OWN) + int((sure.sum(axis=0) * steps)[len(OWN) :].argmax())]
            is_telling = len(sure) >= SURE_STEPS and line.upright > 0.5
            evidence[kind] += len(sure) if is_telling else len(sure) / 2
    return evidence


def _other_scripts(evidence: dict[str, float], needed: float, expected: str) -> list[str]:
    found = [kind for kind, count in evidence.items() if count >= needed]
    if expected and expected not in found and (not found or expected in evidence):
        found.append(expected)
    return found


def _has_ideographs(line: SpottedLine) -> bool:
    return bool((line.likelihoods[:, spotter().kinds.index(IDEOGRAPHS)] > SURE).sum() >= SURE_STEPS)


def _surely_foreign(line: SpottedLine) -> np.ndarray:
    """Returns the likelihoods of the steps that are surely in another script. A smudge in a Latin word is not."""
    is_sure = line.likelihoods[:, len(OWN) :].sum(axis=1) > SURE
    if is_sure.any():
        for word in line.words():
            letters = line.likelihoods[word].sum(axis=0)
            if letters[len(OWN) :].sum() < letters[OWN.index(LATIN)]:
                is_sure[word] = False
    return line.likelihoods[is_sure]


def stretches(likelihoods: np.ndarray, present: dict[str, float], strip: np.ndarray) -> list[ScriptStretch]:
    """Cuts a line where its script changes, from left to right. `present` is as `page_scripts` gives it."""
    names = _script_of_each_step(likelihoods, present)
    written = np.flatnonzero(likelihoods[:, spotter().kinds.index(BLANK)] < 0.5).tolist()
    ink = ink_of(strip).sum(axis=0)
    stride = len(ink) / len(names)
    found = []
    start = 0
    for before, after in pairwise(written):
        if names[before] != names[after]:
            cut = gap_between(ink, max(0, before - 0.5) * stride, (after + 1.5) * stride)
            found.append(ScriptStretch(names[before], start, cut))
            start = cut
    found.append(ScriptStretch(names[written[-1]] if written else "", start, len(ink)))
    return [stretch for stretch in found if stretch.end > stretch.start]


def _script_of_each_step(likelihoods: np.ndarray, present: dict[str, float]) -> list[str]:
    """Names each step's likeliest script among the page's, or gives nothing for what the bundled model reads."""
    kinds = spotter().kinds
    states = [DIGITS, *present]
    commonest = max(present.values())
    weights = np.array([1, *(max(RAREST, steps / commonest) for steps in present.values())])
    blank = likelihoods[:, kinds.index(BLANK)]
    fits = likelihoods[:, [kinds.index(state) for state in states]]
    # What looks like a script that the page doesn't have is more likely one that it has than Latin.
    fits[:, 1:] += (1 - blank - fits.sum(axis=1)).clip(0)[:, None] * _shares_of_the_rest(list(present))
    fits = fits * weights + blank[:, None] + 1e-5
    return ["" if states[state] in OWN else states[state] for state in _likeliest_path(np.log(fits), blank)]


def _shares_of_the_rest(present: list[str]) -> np.ndarray:
    shares = np.array([RAREST if script in OWN else 1 for script in present])
    return shares / shares.sum()


def _likeliest_path(fits: np.ndarray, blank: np.ndarray) -> list[int]:
    """Finds Viterbi's path through states of which the first is the digits'."""
    states = fits.shape[1]
    in_word = np.full((states, states), CHANGE_IN_WORD)
    in_word[0] = in_word[:, 0] = CHANGE_AT_DIGIT
    best = fits[0]
    choices = []
    for fit, is_space in zip(fits[1:], np.maximum(blank[1:], blank[:-1]), strict=True):
        costs = (is_space * CHANGE_AT_SPACE + (1 - is_space) * in_word) * (1 - np.eye(states))
        ways = best[:, None] - costs
        choices.append(ways.argmax(axis=0))
        best = ways.max(axis=0) + fit
    path = [int(best.argmax())]
    for choice in reversed(choices):
        path.append(int(choice[path[-1]]))
    return path[::-1]

"""Reading a line with the bundled model, and judging meanwhile what script it is in."""

import re
from typing import NamedTuple

import cv2
import numpy as np

from projects.ocr.lines import STEP, SURE_CHARACTER, LineReading, read_line
from projects.ocr.models.scripts import scripts
from projects.ocr.recogniser import WatchedRecogniser, recogniser
from projects.ocr.spotter import BLANK, DIGITS, LATIN, OWN, spotter

SUSPECT_STEPS = 3
"""A line that seems to have so many steps of another script gets a second look."""
UNEXPLAINED_ODDS = 3
"""How much likelier another script is where the bundled model made nothing of the ink."""
ROW_ODDS = 1e-6
"""And where it read one sign over and over: some scripts have a letter like >."""
_ROW = re.compile(r"([^\w\s])\1{2,}|(\w)\2{3,}")
DISPUTED = 0.05, 0.95
"""Between these shares of another script, a word is looked at by itself."""
ALONE = 0.75
"""What that look counts for, beside the look at the whole line."""


class SpottedLine(NamedTuple):
    reading: LineReading
    """By the bundled model."""
    likelihoods: np.ndarray
    """Of each of the spotter's kinds, at each of some even steps along the reading's strip."""
    upright: float
    """How likely it is not to be upside down."""

    @property
    def foreign_share(self) -> float:
        return _foreign_share(self.likelihoods)

    def words(self) -> list[slice]:
        """Returns the runs of steps between spaces."""
        is_written = self.likelihoods[:, OWN.index(BLANK)] < 0.5
        edges = np.flatnonzero(np.diff(is_written, prepend=False, append=False)).tolist()
        return list(map(slice, edges[::2], edges[1::2]))

    def text_at(self, steps: slice) -> str:
        """Returns what the bundled model read there, give or take a step."""
        stride = self.reading.strip.shape[1] / len(self.likelihoods)
        start, end = (steps.start - 1) * stride, (steps.stop + 1) * stride
        return "".join(each.text for each in self.reading.characters if start <= each.x < end).replace(" ", "")


def look_at(pixels: np.ndarray, outlines: list[np.ndarray]) -> list[SpottedLine]:
    """Reads lines and spots their scripts.

    The spotter goes by what the recogniser saw anyway, so an ordinary line costs next to nothing more.
    """
    if not outlines:
        return []
    watched = [WatchedRecogniser() for _ in outlines]
    readings = [read_line(each, pixels, corners) for each, corners in zip(watched, outlines, strict=True)]
    return list(map(_spotted, readings, spotter()([each.first_features for each in watched])))


def _spotted(reading: LineReading, scores: np.ndarray) -> SpottedLine:
    if (np.exp(scores[:, len(OWN) : -1]).sum(axis=1) > 0.5).sum() >= SUSPECT_STEPS:
        second = _scores(reading.strip)
        scores = (cv2.resize(scores, second.shape[::-1]) + second) / 2
    likelihoods = np.exp(scores[:, :-1])
    likelihoods[:, len(OWN) :] *= _odds_by_reading(reading, len(scores))[:, None]
    likelihoods /= likelihoods.sum(axis=1, keepdims=True)
    upside_down = np.average(scores[:, -1], weights=likelihoods[:, 1:].sum(axis=1) + 1e-6)
    return SpottedLine(reading, likelihoods, float(1 - np.tanh(upside_down / 2)) / 2)


def word_by_word(line: SpottedLine, usual: str) -> SpottedLine:
    """Corrects a line's likelihoods word by word, on a page that has another script.

    Such letters colour what the recogniser sees in the Latin beside them, so a disputed word is looked at alone. A word
    such as KACCA looks the same in two scripts, and goes to `usual`, the script of most of the page's letters.
    """
    likelihoods = line.likelihoods.copy()
    strip = line.reading.strip
    stride = strip.shape[1] / len(likelihoods)
    kinds = spotter().kinds
    twins = scripts()[usual].twins if usual in scripts() else ""
    for steps in line.words():
        first, last = max(0, steps.start - 1), min(len(likelihoods), steps.stop + 1)
        word = likelihoods[first:last]
        start, end = round(first * stride), round(last * stride)
        if DISPUTED[0] < _foreign_share(word) < DISPUTED[1] and len(word) < len(likelihoods):
            alone = np.exp(cv2.resize(_scores(strip[:, start:end])[:, :-1], word.shape[::-1]))
            word[:] = alone**ALONE * word ** (1 - ALONE) + 1e-9
            word /= word.sum(axis=1, keepdims=True)
        if twins and re.fullmatch(twins, "".join(filter(str.isalnum, line.text_at(steps)))):
            mistaken = [kinds.index(LATIN), kinds.index(DIGITS)]
            word[:, kinds.index(usual)] += word[:, mistaken].sum(axis=1)
            word[:, mistaken] = 0
    return line._replace(likelihoods=likelihoods)


def _scores(strip: np.ndarray) -> np.ndarray:
    height, length = strip.shape[:2]
    _, features = recogniser().look(cv2.resize(strip, (max(2, round(length / STEP)) * STEP, height)))
    return spotter()([features])[0]


def _foreign_share(likelihoods: np.ndarray) -> float:
    """Returns the share of the steps with writing that are in another script."""
    return float(likelihoods[:, len(OWN) :].sum() / max(1, likelihoods[:, 1:].sum()))


def _odds_by_reading(reading: LineReading, steps: int) -> np.ndarray:
    """Returns, for each step, the odds for another script by the characters that the bundled model is sure of."""
    height, length = reading.strip.shape[:2]
    sure = [each for each in reading.characters if each.confidence >= SURE_CHARACTER and not each.text.isspace()]
    middles = (np.arange(steps) + 0.5) * length / steps
    is_near = np.abs(middles[:, None] - np.array([each.x for each in sure])) <= height / 3
    odds = np.where(is_near.any(axis=1), 1.0, UNEXPLAINED_ODDS)
    for row in _ROW.finditer("".join(each.text[0] for each in sure)):
        odds[is_near[:, row.start() : row.end()].any(axis=1)] = ROW_ODDS
    return odds

"""The network that reads one line of text."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from projects.ocr.networks.alphabet import alphabet_of, narrow_letters
from projects.ocr.networks.sessions import bundled_session, new_session, outputs, run
from projects.ocr.spotter import features_of

PUBLISHED_HEIGHT = 48


class Step(NamedTuple):
    """What the network makes of 8 pixels along a line."""

    letter: str
    """The likeliest. Between characters it is empty."""
    chance: float
    space_chance: float


def steps_of(chances: np.ndarray, alphabet: list[str]) -> list[Step]:
    """Takes a row for each step, with the probability of each letter. The space is the last."""
    best = chances.argmax(axis=1)
    letters = [alphabet[index] for index in best.tolist()]
    return list(map(Step, letters, chances[np.arange(len(best)), best].tolist(), chances[:, -1].tolist()))


class Recogniser:
    def __init__(self) -> None:
        self.session = bundled_session("recogniser")
        self.alphabet = alphabet_of(self.session.get_modelmeta().custom_metadata_map)
        self.narrow = [self.alphabet[index] for index in narrow_letters(self.alphabet)]

    def __call__(self, strip: np.ndarray) -> list[Step]:
        return self._run(strip)[0]

    def look(self, strip: np.ndarray) -> tuple[list[Step], np.ndarray]:
        """Returns the steps, and for each the features that tell scripts apart."""
        steps, taps = self._run(strip)
        return steps, features_of(*taps)

    def _run(self, strip: np.ndarray) -> tuple[list[Step], list[np.ndarray]]:
        narrow, in_doubt, every, *taps = outputs(self.session, strip)
        steps = steps_of(narrow, self.narrow)
        for number, step in zip(in_doubt.tolist(), steps_of(every, self.alphabet), strict=True):
            steps[number] = step
        return steps, taps


class WatchedRecogniser:
    """The bundled network for one line, which keeps the features of its first look."""

    def __init__(self) -> None:
        self.first_features = np.empty(0)

    def __call__(self, strip: np.ndarray) -> list[Step]:
        if self.first_features.size:
            return recogniser()(strip)
        steps, self.first_features = recogniser().look(strip)
        return steps


class PublishedRecogniser:
    """One of RapidOCR's recognisers for another script, run as it is."""

    def __init__(self, path: Path) -> None:
        self.session = new_session(lambda provider: path)
        self.alphabet = alphabet_of(self.session.get_modelmeta().custom_metadata_map)

    def __call__(self, strip: np.ndarray) -> list[Step]:
        steps = steps_of(run(self.session, cv2.resize(strip, (strip.shape[1], PUBLISHED_HEIGHT))), self.alphabet)
        return [step._replace(space_chance=0) for step in steps]  # only the bundled model is known to underrate spaces


@cache
def recogniser() -> Recogniser:
    return Recogniser()

"""Telling which script each step along a line is in, from what the bundled recogniser saw there.

The recogniser is as sure of a Cyrillic г as of the r that it calls it, but its inner layers still tell them apart. Two
small layers on top of those name the script. `tests/benchmarks/support/script_training.py` makes their weights.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

REACH = 3
"""How many steps to each side a verdict looks."""
BLANK, DIGITS, LATIN, IDEOGRAPHS = OWN = ("blank", "digits", "Latin", "ideographs")
"""What the bundled model reads, or is right to pass over."""


class Spotter:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self.kinds: list[str] = weights["kinds"].tolist()
        self.weights = {name: values.astype(np.float32) for name, values in weights.items() if name != "kinds"}

    def __call__(self, lines: list[np.ndarray]) -> list[np.ndarray]:
        """Returns for each step the logarithm of each kind's probability, then the log odds of being upside down.

        It takes each line's features. A page's lines together take a third of the time that they do one by one.
        """
        ends = np.cumsum([len(features) for features in lines])[:-1].tolist()
        scores = self.layers(np.vstack(lines), ends)[-1]
        kinds = scores[:, :-1]
        kinds -= kinds.max(axis=1, keepdims=True)
        kinds -= np.log(np.exp(kinds).sum(axis=1, keepdims=True))
        return np.split(scores, ends)

    def layers(self, features: np.ndarray, ends: Sequence[int] = ()) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """`ends` are the steps at which one line gives way to the next."""
        weights = self.weights
        alone = np.maximum(features @ weights["first"] + weights["first_bias"], 0)
        around = np.vstack([_with_neighbours(line) for line in np.split(alone, ends)])
        joined = np.maximum(around @ weights["second"] + weights["second_bias"], 0)
        return around, joined, joined @ weights["last"] + weights["last_bias"]


def _with_neighbours(steps: np.ndarray) -> np.ndarray:
    padded = np.zeros((len(steps) + 2 * REACH, steps.shape[1]), np.float32)
    padded[REACH:-REACH] = steps
    return np.hstack([padded[shift : shift + len(steps)] for shift in range(2 * REACH + 1)])


@cache
def spotter() -> Spotter:
    with files("resources").joinpath("script_spotter.npz").open("rb") as file:
        return Spotter(dict(np.load(file)))


def features_of(strokes: np.ndarray, letters: np.ndarray, context: np.ndarray) -> np.ndarray:
    """Returns a row for each step, from the recogniser's `TAPS`. The line's upper and lower half stay apart."""
    channels, steps = strokes.shape[1], context.shape[1]
    halves = strokes.reshape(2 * channels, -1, strokes.shape[3])
    columns = halves.mean(axis=1)
    paired = columns[:, 0 : 2 * steps : 2] + columns[:, 1 : 2 * steps : 2]
    return np.vstack([paired, letters[0, :, 0], context[0].T]).T

"""Learning to choose one of several options: a softmax over linear scores."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array, vstack

from projects.suggest.ranking.features import SIZE
from projects.suggest.ranking.starting_weights import Weights
from projects.suggest.softmax import Floats, softmax

_PULL = 0.15
"""How strongly weights are drawn back to the starting ones."""
_TRUST = 0.8
_RIVALS, _OTHERS = 32, 12
"""An example keeps the wrong options that score best, and a spread of the rest."""
_OTHERS_SHARED = 800
"""The first examples keep a wider spread, since the weights can't yet tell which options will be rivals."""
_NEWEST, _NEWEST_WITHOUT_ONE = 400, 100
"""The examples that are fitted, so that fitting takes no longer in a large project."""
_COLD_STEPS, _WARM_STEPS = 40, 12
_EXPECTED = 0.9
"""A new example whose right options get less of the chance calls for a new fit."""


class RankerExample(NamedTuple):
    """Some options' features, and which of the options are right."""

    options: csr_array
    right: NDArray[np.bool_]
    counts: NDArray[np.intp]
    """How many options each stands for, since most wrong ones are left out."""


class Ranker:
    def __init__(self, start: Weights) -> None:
        self.start = self._weights = start
        self._examples: dict[Hashable, RankerExample] = {}
        self._fitted: set[Hashable] = set()
        self._unfitted = 0
        self._got_one_wrong = False
        self._is_cold = True

    def __len__(self) -> int:
        return len(self._examples)

    def example(self, options: csr_array, right: NDArray[np.bool_]) -> RankerExample:
        """Returns an example with only the options that are worth keeping."""
        order = np.argsort(-(options @ self._weights), kind="stable")
        wrong = order[~right[order]]
        best, rest = np.concatenate([order[right[order]][:_OTHERS], wrong[:_RIVALS]]), wrong[_RIVALS:]
        stride = len(rest) // max(_OTHERS, _OTHERS_SHARED // (len(self) + 4)) + 1
        kept = np.concatenate([best, rest[stride // 2 :: stride]])
        counts = np.where(np.arange(len(kept)) < len(best), 1, stride)
        return RankerExample(options[kept], right[kept], counts)

    def add(self, key: Hashable, example: RankerExample) -> None:
        self.remove(key)
        self._examples[key] = example
        self._unfitted += 1
        if not self._got_one_wrong:
            self._got_one_wrong = bool(softmax(example.options @ self._weights)[example.right].sum() < _EXPECTED)

    def remove(self, key: Hashable) -> None:
        if self._examples.pop(key, None) is not None and key in self._fitted:
            self._is_cold = True  # starting from the old weights would keep a trace of it

    def retire(self, key: Hashable) -> None:
        """Drops an example that is old but still true."""
        self._examples.pop(key, None)

    def scores(self, options: csr_array, without: Hashable = None, *, in_haste: bool = False) -> Floats:
        """Returns each option's score, by weights that the example `without` had no part in.

        `in_haste` makes do with older weights while few examples are new, so that teaching many takes few fits.
        """
        if without in self._examples:
            others = [example for key, example in self._examples.items() if key != without]
            return np.asarray(options @ _fit(others[-_NEWEST_WITHOUT_ONE:], self.start, self.start, _COLD_STEPS), float)
        if not in_haste or self._has_many_new:
            self.fit()
        return np.asarray(options @ self._weights, float)

    def cautious_scores(self, options: csr_array, without: Hashable = None, *, in_haste: bool = False) -> Floats:
        """Returns scores that trust the examples a little less: having fitted them all, a model is too sure."""
        at_start = np.asarray(options @ self.start, float)
        return at_start + _TRUST * (self.scores(options, without, in_haste=in_haste) - at_start)

    def fit(self) -> None:
        """Fits the weights, unless the new examples are few and were got right anyway."""
        if self._is_cold or self._got_one_wrong or self._has_many_new:
            steps = _COLD_STEPS if self._is_cold or 4 * self._unfitted > len(self) else _WARM_STEPS
            newest = list(self._examples.values())[-_NEWEST:]
            self._weights = _fit(newest, self.start, self.start if self._is_cold else self._weights, steps)
            self._fitted = set(self._examples)
            self._unfitted = 0
            self._got_one_wrong = False
            self._is_cold = False

    @property
    def _has_many_new(self) -> bool:
        return 10 * self._unfitted > min(len(self), _NEWEST)


class Choices:
    """Several examples end to end, so that scores for all their options are judged at once."""

    def __init__(self, examples: Sequence[RankerExample]) -> None:
        self.sizes = [len(example.right) for example in examples]
        self._firsts = np.cumsum([0, *self.sizes[:-1]])
        self._right = np.concatenate([example.right for example in examples])
        self._boosts = np.log(np.concatenate([example.counts for example in examples]))

    def surprise(self, scores: Floats) -> tuple[Floats, Floats]:
        """Returns minus the log of the chance of each example's right options, and its slope by each score."""
        of_all, expected = self._normalised(scores + self._boosts)
        of_right, wanted = self._normalised(np.where(self._right, scores, -np.inf))
        return of_all - of_right, expected - wanted

    def _normalised(self, scores: Floats) -> tuple[Floats, Floats]:
        """Returns each example's log-sum-exp, and each option's chance within its example."""
        peaks = np.maximum.reduceat(scores, self._firsts)
        odds = np.exp(scores - np.repeat(peaks, self.sizes))
        sums = np.add.reduceat(odds, self._firsts)
        return peaks + np.log(sums), odds / np.repeat(sums, self.sizes)


def _fit(examples: Sequence[RankerExample], start: Weights, latest: Weights, steps: int) -> Weights:
    """Returns the weights near `start` under which the right options are likeliest, searching on from `latest`."""
    weights = start.copy()
    if not examples:
        return weights
    options, used = _without_empty_columns(vstack([example.options for example in examples], format="csr"))
    transposed = options.T
    choices = Choices(examples)
    prior = weights[used].astype(float)

    def loss(trial: Floats) -> tuple[float, Floats]:
        """Returns how unlikely these weights make the right options and are themselves, and the slope of that."""
        surprises, slopes = choices.surprise((options @ trial.astype(np.float32)).astype(float))
        away = trial - prior
        slope = transposed @ slopes.astype(np.float32) + _PULL * away
        return float(surprises.sum()) + _PULL / 2 * float(away @ away), slope

    limits = {"maxiter": steps, "maxcor": 5, "ftol": 1e-4}
    weights[used] = minimize(loss, latest[used].astype(float), jac=True, method="L-BFGS-B", options=limits).x
    return weights


def _without_empty_columns(matrix: csr_array) -> tuple[csr_array, NDArray[np.intp]]:
    """Returns the matrix with only the columns that hold anything, and their numbers in the whole."""
    is_used = np.zeros(SIZE, bool)
    is_used[matrix.indices] = True
    used = np.flatnonzero(is_used)
    renumbered = (np.cumsum(is_used, dtype=np.int32) - 1)[matrix.indices]
    return csr_array((matrix.data, renumbered, matrix.indptr), shape=(matrix.shape[0], len(used))), used

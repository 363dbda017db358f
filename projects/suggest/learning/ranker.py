"""Learning to choose one of several options: a softmax over linear scores."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array, vstack

from projects.suggest.learning.features import PRIOR_WEIGHTS, SIZE
from projects.suggest.softmax import Floats, softmax

_PULL = 0.15
"""How strongly weights are drawn back to the prior ones."""
_RIVALS, _OTHERS = 32, 12
"""An example keeps the wrong options that score best, and a spread of the rest."""
_NEWEST, _NEWEST_WITHOUT_ONE = 400, 100
"""The examples that are fitted, so that fitting takes no longer in a large project."""
_COLD_STEPS, _WARM_STEPS = 40, 12
_EXPECTED = 0.9
"""A new example whose right options get less of the chance calls for a new fit."""


class RankerExample(NamedTuple):
    """Some options' features, and which of the options are right."""

    options: csr_array
    right: NDArray[np.bool_]


class Ranker:
    def __init__(self) -> None:
        self._examples: dict[Hashable, RankerExample] = {}
        self._weights = _prior_weights()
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
        rest = wrong[_RIVALS:]
        kept = np.concatenate([order[right[order]][:_OTHERS], wrong[:_RIVALS], rest[:: len(rest) // _OTHERS + 1]])
        return RankerExample(options[kept], right[kept])

    def add(self, key: Hashable, example: RankerExample) -> None:
        self.remove(key)
        self._examples[key] = example
        self._unfitted += 1
        if not self._got_one_wrong:
            self._got_one_wrong = bool(softmax(example.options @ self._weights)[example.right].sum() < _EXPECTED)

    def remove(self, key: Hashable) -> None:
        if self._examples.pop(key, None) is not None and key in self._fitted:
            # Starting from the old weights would keep a trace of it.
            self._weights = _prior_weights()
            self._fitted = set()
            self._is_cold = True

    def retire(self, key: Hashable) -> None:
        """Drops an example that is old but still true."""
        self._examples.pop(key, None)

    def scores(self, options: csr_array, without: Hashable = None) -> Floats:
        """Returns each option's score, by weights that the example `without` had no part in."""
        if without in self._examples:
            others = [example for key, example in self._examples.items() if key != without]
            return np.asarray(options @ _fit(others[-_NEWEST_WITHOUT_ONE:], _prior_weights(), _COLD_STEPS), float)
        self.fit()
        return np.asarray(options @ self._weights, float)

    def fit(self) -> None:
        """Fits the weights, unless the new examples are few and were got right anyway."""
        if self._is_cold or self._got_one_wrong or 10 * self._unfitted > min(len(self), _NEWEST):
            is_far = self._is_cold or 4 * self._unfitted > len(self)
            newest = list(self._examples.values())[-_NEWEST:]
            self._weights = _fit(newest, self._weights, _COLD_STEPS if is_far else _WARM_STEPS)
            self._fitted = set(self._examples)
            self._unfitted = 0
            self._got_one_wrong = False
            self._is_cold = False


def _prior_weights() -> NDArray[np.float32]:
    weights = np.zeros(SIZE, np.float32)
    weights[: len(PRIOR_WEIGHTS)] = list(PRIOR_WEIGHTS.values())
    return weights


def _fit(examples: Sequence[RankerExample], start: NDArray[np.float32], steps: int) -> NDArray[np.float32]:
    """Returns the weights under which the right options are likeliest, searching on from `start`."""
    weights = _prior_weights()
    if not examples:
        return weights
    options, used = _without_empty_columns(vstack([example.options for example in examples], format="csr"))
    transposed = options.T
    right = np.concatenate([example.right for example in examples])
    sizes = [len(example.right) for example in examples]
    firsts = np.cumsum([0, *sizes[:-1]])
    prior = weights[used].astype(float)

    def normalised(scores: Floats) -> tuple[float, Floats]:
        """Returns the sum over the examples of their log-sum-exp, and each option's chance within its example."""
        peaks = np.maximum.reduceat(scores, firsts)
        odds = np.exp(scores - np.repeat(peaks, sizes))
        sums = np.add.reduceat(odds, firsts)
        return float((peaks + np.log(sums)).sum()), odds / np.repeat(sums, sizes)

    def loss(trial: Floats) -> tuple[float, Floats]:
        """Returns how unlikely these weights make the right options and are themselves, and the slope of that."""
        scores = (options @ trial.astype(np.float32)).astype(float)
        of_all, expected = normalised(scores)
        of_right, wanted = normalised(np.where(right, scores, -np.inf))
        away = trial - prior
        slope = transposed @ (expected - wanted).astype(np.float32) + _PULL * away
        return of_all - of_right + _PULL / 2 * float(away @ away), slope

    limits = {"maxiter": steps, "maxcor": 5, "ftol": 1e-4}
    weights[used] = minimize(loss, start[used].astype(float), jac=True, method="L-BFGS-B", options=limits).x
    return weights


def _without_empty_columns(matrix: csr_array) -> tuple[csr_array, NDArray[np.intp]]:
    """Returns the matrix with only the columns that hold anything, and their numbers in the whole."""
    is_used = np.zeros(SIZE, bool)
    is_used[matrix.indices] = True
    used = np.flatnonzero(is_used)
    renumbered = (np.cumsum(is_used, dtype=np.int32) - 1)[matrix.indices]
    return csr_array((matrix.data, renumbered, matrix.indptr), shape=(matrix.shape[0], len(used))), used

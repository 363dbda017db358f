"""A logistic regression that starts from the rules' choice and learns where people chose otherwise."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

TRUST = 3.0
"""The log odds in favour of the rules' choice before anything is taught."""
_SHRINK = 0.5
_STEPS = 60


class Examples(NamedTuple):
    features: NDArray[np.uint32]
    """Those of every example, one after another."""
    lengths: NDArray[np.int32]
    drafted: NDArray[np.int32]
    """The class that the rules chose."""
    chosen: NDArray[np.int32]
    """The class that a person chose."""

    @classmethod
    def of(cls, features: Sequence[Sequence[int]], drafted: Sequence[int], chosen: Sequence[int] = ()) -> "Examples":
        return cls(
            np.fromiter(chain.from_iterable(features), np.uint32),
            np.array([len(each) for each in features], np.int32),
            np.array(drafted, np.int32),
            np.array(chosen, np.int32),
        )


def chances(taught: Sequence[tuple[Examples, float]], asked: Examples, classes: int) -> NDArray[np.float64]:
    """For each example asked about, the chance of each class. Each lot of taught examples comes with its weight."""
    scores = TRUST * np.eye(classes)[asked.drafted]
    every = Examples(*map(np.concatenate, zip(*(examples for examples, _ in taught), strict=True))) if taught else None
    if every is not None and len(every.lengths):
        known = np.unique(every.features)
        weights = np.concatenate([np.full(len(examples.lengths), weight) for examples, weight in taught])
        scores += _matrix(asked, known) @ _fit(_matrix(every, known), every, weights, classes)
    return _softmax(scores)


def _matrix(examples: Examples, known: NDArray[np.uint32]) -> csr_matrix:
    columns = np.minimum(np.searchsorted(known, examples.features), len(known) - 1)
    present = (known[columns] == examples.features).astype(float)
    return csr_matrix((present, columns, np.r_[0, np.cumsum(examples.lengths)]), (len(examples.lengths), len(known)))


def _fit(matrix: csr_matrix, examples: Examples, weights: NDArray[np.float64], classes: int) -> NDArray[np.float64]:
    """A fixed number of AdaGrad steps, so that the time is bounded."""
    prior, target = TRUST * np.eye(classes)[examples.drafted], np.eye(classes)[examples.chosen]
    transposed = matrix.T.tocsr()
    fitted = np.zeros((matrix.shape[1], classes))
    squares = np.ones_like(fitted)
    for _ in range(_STEPS):
        gradient = transposed @ ((_softmax(prior + matrix @ fitted) - target) * weights[:, None]) + _SHRINK * fitted
        squares += gradient**2
        fitted -= 0.3 * gradient / np.sqrt(squares)
    return fitted


def _softmax(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    odds: NDArray[np.float64] = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds

"""A logistic regression that starts from the rules' choice and learns where people chose otherwise."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from projects.suggest.softmax import Floats, softmax

_TRUST = 3.0
"""The log odds in favour of the rules' choice before anything is taught."""
_SHRINK = 0.5
"""How strongly weights are drawn back to 0."""
_STEPS = 60
_STEP_SIZE = 0.3


class Examples(NamedTuple):
    """Tokens or lines, each with its hashed features and its class."""

    features: NDArray[np.uint32]
    """Those of every example, one after another."""
    lengths: NDArray[np.int32]
    drafted: NDArray[np.int32]
    """The class that the rules chose."""
    chosen: NDArray[np.int32]
    """The class that a person chose. It means nothing in examples that are asked about."""

    @classmethod
    def of(cls, features: Sequence[Sequence[int]], drafted: Sequence[int], chosen: Sequence[int]) -> "Examples":
        return cls(
            np.fromiter(chain.from_iterable(features), np.uint32),
            np.array([len(each) for each in features], np.int32),
            np.array(drafted, np.int32),
            np.array(chosen, np.int32),
        )


def chances(taught: Sequence[tuple[Examples, float]], asked: Examples, classes: int) -> Floats:
    """Returns the chance of each class for each example asked about. Each lot of taught ones comes with its weight."""
    scores = _TRUST * np.eye(classes)[asked.drafted]
    if any(len(examples.lengths) for examples, _ in taught):
        every = _joined([examples for examples, _ in taught])
        known = np.unique(every.features)
        weights = np.concatenate([np.full(len(examples.lengths), weight) for examples, weight in taught])
        scores += _matrix(asked, known) @ _fit(_matrix(every, known), every, weights, classes)
    return softmax(scores)


def _joined(lots: Sequence[Examples]) -> Examples:
    return Examples(*(np.concatenate(arrays) for arrays in zip(*lots, strict=True)))


def _matrix(examples: Examples, known: NDArray[np.uint32]) -> csr_matrix:
    """Returns a row for each example, with a 1 in the column of each of its features that is known."""
    columns = np.minimum(np.searchsorted(known, examples.features), len(known) - 1)
    present = (known[columns] == examples.features).astype(float)
    return csr_matrix((present, columns, np.r_[0, np.cumsum(examples.lengths)]), (len(examples.lengths), len(known)))


def _fit(matrix: csr_matrix, examples: Examples, weights: Floats, classes: int) -> Floats:
    """Returns each feature's weight for each class, after a fixed number of AdaGrad steps that bounds the time."""
    prior = _TRUST * np.eye(classes)[examples.drafted]
    target = np.eye(classes)[examples.chosen]
    transposed = matrix.T.tocsr()
    fitted = np.zeros((matrix.shape[1], classes))
    squares = np.ones_like(fitted)
    for _ in range(_STEPS):
        errors = softmax(prior + matrix @ fitted) - target
        gradient = transposed @ (errors * weights[:, None]) + _SHRINK * fitted
        squares += gradient**2
        fitted -= _STEP_SIZE * gradient / np.sqrt(squares)
    return fitted

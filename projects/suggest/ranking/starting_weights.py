"""The weights that hold before anything is taught, as `python -m tests.benchmarks.starting_weights` fitted them."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from projects.suggest.ranking.features import GUESSED_WEIGHTS, SIZE
from schema.fields import FieldDef
from schema.normalise import AMOUNTS

Weights = NDArray[np.float32]
Tables = Mapping[str, Mapping[str, float]]
"""Weights by name, in the tables of `resources/starting_weights.toml`."""


@cache
def fitted() -> Tables:
    return tomllib.loads(files("resources").joinpath("starting_weights.toml").read_text(encoding="utf-8"))


def family_of(field: FieldDef) -> str:
    """Returns the name of the table that the field shares with like ones."""
    if field.kind in AMOUNTS:
        return "amount"
    if field.choices or field.aliases:
        return "other"
    return field.kind if field.kind in ("text", "code", "date") else "other"


@cache
def starting_weights(family: str = "") -> Weights:
    """Returns a family's weights, or without one the guessed ones. The array is shared, so don't change it."""
    return weights_of(fitted().get(family, {}))


def weights_of(table: Mapping[str, float]) -> Weights:
    """Returns a weight for every column: the table's, or else the guessed one, or else 0."""
    weights = np.zeros(SIZE, np.float32)
    weights[: len(GUESSED_WEIGHTS)] = [table.get(name, guess) for name, guess in GUESSED_WEIGHTS.items()]
    return weights

"""The letters that a recogniser can name."""

import unicodedata
from collections.abc import Mapping

import numpy as np


def alphabet_of(metadata: Mapping[str, str]) -> list[str]:
    """Returns a model's letters, from the blank between characters to the space."""
    return ["", *metadata["character"].splitlines(), " "]


def is_wide(text: str) -> bool:
    """Whether it starts with an ideograph or another letter of East Asia."""
    return bool(text) and unicodedata.east_asian_width(text[0]) == "W"


def narrow_letters(alphabet: list[str]) -> np.ndarray:
    return np.flatnonzero([not is_wide(letter) for letter in alphabet])

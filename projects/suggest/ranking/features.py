"""Features as rows of a sparse matrix, and the weights that they have before anything is taught."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np
import regex
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from schema.text import fold

SIZE = 2**18

GUESSED_WEIGHTS = {
    "rules": 5.0,
    "rules' first": 1.0,
    "prose": 1.0,
    "rules' best guess": 0.0,
    "rules' place": 0.0,
    "crowd": -1.0,
    "on the page": 0.0,
    "absent": 2.5,
    "absent, though required": -2.5,
    "missed": 1.0,
    "its name is beside": 2.0,
    "its name is over": 2.0,
    "its help is in the caption": 1.0,
    "words of the form": -3.0,
    "has a caption": 0.0,
    "has a heading": 0.0,
    "follows a colon": 0.0,
    "on the first page": 0.0,
    "far down": 0.0,
    "among numbers": 0.0,
    "in a column": 0.0,
    "often printed": 0.0,
    "on every page": 0.0,
    "illegible": 0.0,
    "no digit": 0.0,
    "short": 0.0,
    "bare digits": 0.0,
    "share of digits": 0.0,
    "more lines": 0.0,
    "crosses a gap": 0.0,
    "ends in a comma": -1.0,
    "goes on below": 0.0,
    "in a sum": 0.0,
    "adds up those above": 0.0,
    "like the anchor": 6.0,
    "likest the anchor": 3.0,
    "at the anchor": 3.0,
    "neighbours agree": 4.0,
    "remembered": 1.5,
    "neighbour's value": 2.0,
    "off the page": 0.0,
    "cut from its line": -1.0,
    "cut between words": -2.0,
    "misread": -2.0,
    "known spelling": 3.0,
    "look-alikes": 2.0,
    "a slip": -0.5,
    "other digits": -5.0,
    "other words": -3.0,
    "sound words changed": -4.0,
    "guessed": -3.0,
    "guess is short": -1.5,
    "guess is common": 1.0,
    "guess is in company": 2.0,
    "guess was illegible": 1.0,
    "guess was smudged": 3.0,
}
"""The features that mean the same in every project, with the guesses that their starting weights are drawn to."""
_OWN_COLUMNS = {name: at for at, name in enumerate(GUESSED_WEIGHTS)}
_TOKEN = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{M}]+|\d+|[^\w\s]")

Bag = tuple[list[int], list[float]]
"""Some features' columns and their values."""


@lru_cache(maxsize=2**17)
def column(name: str) -> int:
    """Returns a feature's column: its own if it has a starting weight, and otherwise one by its hash."""
    if name in _OWN_COLUMNS:
        return _OWN_COLUMNS[name]
    return len(_OWN_COLUMNS) + crc32(name.encode(errors="replace")) % (SIZE - len(_OWN_COLUMNS))


def bag(role: str, names: Iterable[str], weight: float = 1.0) -> Bag:
    """Returns a feature for each name in a role. Together they weigh the same however many they are."""
    columns = [column(f"{role} {name}") for name in dict.fromkeys(names)]
    return columns, [weight / max(1, len(columns)) ** 0.5] * len(columns)


def measures(values: Mapping[str, float]) -> Bag:
    """Returns the features with their values, but for those of 0."""
    present = [name for name, value in values.items() if value]
    return [column(name) for name in present], [float(values[name]) for name in present]


@lru_cache(maxsize=2**12)
def flags(*names: str, weight: float = 0.5) -> Bag:
    return [column(name) for name in names], [weight] * len(names)


def matrix(rows: Sequence[Sequence[Bag]]) -> csr_array:
    """Returns each row as the sum of its bags. Rows share most of their bags, so each is converted once."""
    bags = list({id(each): each for row in rows for each in row}.values())
    starts = np.cumsum([0, *(len(columns) for columns, _ in bags)], dtype=np.int32)
    columns = np.fromiter(chain.from_iterable(each[0] for each in bags), np.int32, starts[-1])
    values = np.fromiter(chain.from_iterable(each[1] for each in bags), np.float32, starts[-1])
    numbers = {id(each): number for number, each in enumerate(bags)}
    held = np.array([numbers[id(each)] for row in rows for each in row], np.int32)
    firsts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    holding = csr_array((np.ones(len(held), np.float32), held, firsts), shape=(len(rows), len(bags)))
    return holding @ csr_array((values, columns, starts), shape=(len(bags), SIZE))


def table(measured: Mapping[str, ArrayLike]) -> csr_array:
    """Returns the matrix that has, for each feature, its values in all the rows."""
    values = np.column_stack([np.asarray(each, np.float32) for each in measured.values()])
    count, width = values.shape
    columns = np.tile(np.array([column(name) for name in measured], np.int32), count)
    return csr_array((values.ravel(), columns, np.arange(count + 1, dtype=np.int32) * width), shape=(count, SIZE))


@lru_cache(maxsize=2**14)
def tokens(text: str) -> tuple[str, ...]:
    """Returns the words and marks, with each number reduced to its length."""
    return tuple(f"{min(len(each), 9)}#" if each.isdecimal() else each for each in _TOKEN.findall(fold(text)))


def words_of(text: str) -> list[str]:
    return [token for token in tokens(text) if token[0].isalpha()]


def trigrams(text: str) -> list[str]:
    """Returns each three letters in a row. They survive an OCR slip, a lost space and an abbreviation."""
    joined = f"^{''.join(words_of(text))}$"
    return [joined[at : at + 3] for at in range(len(joined) - 2)]


@lru_cache(maxsize=2**14)
def shape(text: str) -> str:
    """Returns a text's shape, such as `A0.00` for `RM12.50`. Letters count once, and digits only after a mark."""
    classes = "".join(map(_character_class, text))
    return regex.sub(r"([Aa])\1+|(?<![0.,])(0)0+", r"\1\2", classes)[:12]


def _character_class(character: str) -> str:
    if character.isdecimal():
        return "0"
    if character.isupper():
        return "A"
    return "a" if character.isalpha() else character


def step(value: float, *edges: float) -> int:
    """Returns how many of the edges the value reaches."""
    return bisect_right(edges, value)

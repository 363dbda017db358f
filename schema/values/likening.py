"""Captions that are only like a field's name and help, as "Deposits/credits" is like `totalCredits`."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import regex

from schema.locales import language_data
from schema.values.meanings import usual_word, words_of_name

_NAMING = language_data("meanings")["names"]
_WORD = regex.compile(r"\p{L}+°?|#|[\t:]|\d+")
_ENDING = regex.compile(rf"(?<=\p{{L}}{{3}})(?:{'|'.join(_NAMING['endings'])})$")
_SHORTEST_CUT = 4
_GENERAL = 0.3
"""What a word such as "number" counts in a name, where one that tells fields apart counts 1."""
_LEAST_SHARE = 0.4
_BY_HELP = 0.35
"""How like the name a caption counts that has a word of the help in place of the name's own."""


class Likeness(NamedTuple):
    start: int
    end: int
    share: float
    """How much of the name the words say, up to 1."""


class _Wording(NamedTuple):
    weights: dict[str, float]
    """Each word of the name, with how much it says."""
    helping: frozenset[str]


@lru_cache(maxsize=65536)
def likenesses(text: str, name: str, help_text: str) -> tuple[Likeness, ...]:
    """Returns each run of words in a line, with tabs between its segments, that says enough of a field's name."""
    return tuple(_likenesses(text, name, help_text))


def _likenesses(text: str, name: str, help_text: str) -> Iterator[Likeness]:
    wording = _wording(name, help_text)
    said = [(word, _said_by(word[0], name, help_text)) for word in _WORD.finditer(text)]
    for is_known, run in groupby(said, key=lambda pair: pair[1] is not None):
        words, meant = zip(*run, strict=True)
        if is_known and (share := _share(set(meant), wording)):
            yield Likeness(words[0].start(), words[-1].end(), share)


def _share(said: set[str], wording: _Wording) -> float:
    weights = [weight for word, weight in wording.weights.items() if word in said]
    if not weights:
        return 0.0
    if max(weights) < max(wording.weights.values()):
        return _BY_HELP if said & wording.helping else 0.0
    share = sum(weights) / sum(wording.weights.values())
    return share if share >= _LEAST_SHARE else 0.0


@lru_cache(maxsize=65536)
def _said_by(printed: str, name: str, help_text: str) -> str | None:
    """Returns the word of the name or help that a printed word is a form of, or itself if any caption may have it."""
    word = usual_word(printed)
    wording = _wording(name, help_text)
    known = next((each for each in (*wording.weights, *sorted(wording.helping)) if _is_same(word, each)), None)
    return known or (word if word in _NAMING["joining_words"] else None)


@lru_cache(maxsize=1024)
def _wording(name: str, help_text: str) -> _Wording:
    """Weighs a name's words. Those of its group, as in `policy.holder`, say little."""
    group, _, key = name.rpartition(".")
    slight = {*_NAMING["general_words"], *_NAMING["joining_words"], *map(usual_word, words_of_name(group))}
    own = [usual_word(word) for word in words_of_name(key)]
    weights = {word: _GENERAL if word in slight else 1.0 for word in own}
    first_sentence = regex.split(r"[;(]|\. |e\.g", help_text)[0]
    helping = {usual_word(word) for word in words_of_name(f"{group} {first_sentence}") if len(word) > 2}
    return _Wording(weights, frozenset(helping - set(own) - set(_NAMING["joining_words"])))


def _is_same(one: str, other: str) -> bool:
    """Returns whether two words are forms of one, or one is the other cut short."""
    if one[:2] != other[:2]:
        return False
    short, long = sorted((one, other), key=len)
    is_cut = len(short) >= _SHORTEST_CUT and long.startswith(short)
    return is_cut or _ENDING.sub("", one) == _ENDING.sub("", other)

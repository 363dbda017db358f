"""What a field means, told from its name and help, and what documents call that in each language."""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any, NamedTuple

import regex

from schema.fields import FieldDef, Position
from schema.locales import captions_meaning, language_data
from schema.text import fold

_WORD_OF_NAME = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\d+")
_END_OF_CLAUSE = regex.compile(r"[.,;:(]")
_STANDS_IN_FOR = {
    "number": ("money", "code", "percent"),
    "money": ("number",),
    "code": ("text",),
    "choice": ("text", "code"),
}
"""The other kinds of meaning that a field of a kind may have. A text may have any."""


class Meaning(NamedTuple):
    """An entry of `resources/locales/meanings.toml`."""

    name: str
    kind: str
    is_column: bool
    position: Position | None
    captions: tuple[str, ...]
    """Of all languages, best first."""
    not_captions: tuple[str, ...]


def meaning_of(field: FieldDef, *, column: bool = False) -> Meaning | None:
    """Returns what a field or a table's column means, if its name or the start of its help says so.

    Every word must fit: `grossAmount` is a total, and `totalCredits` is not.
    """
    if field.kind in ("currency", "iban"):
        return meaning_named(field.kind)
    return _meaning(field.name, field.help, field.kind, column)


def means(field: FieldDef, *names: str) -> bool:
    """Returns whether a field has one of these meanings."""
    meaning = meaning_of(field)
    return meaning is not None and meaning.name in names


@cache
def meaning_named(name: str) -> Meaning:
    entry = _entries()[name]
    captions = tuple(captions_meaning(name))
    not_captions = tuple(entry.get("not_captions", ()))
    return Meaning(name, entry["kind"], entry.get("column", False), entry.get("position"), captions, not_captions)


def end_of_period(field: FieldDef) -> int | None:
    """Returns 0 if a field's name says that it is the start of some period, as `stay_from` does, and 1 for the end."""
    return _end_of_period(field.name) if field.kind == "date" else None


@cache
def every_caption() -> tuple[str, ...]:
    return tuple(caption for name in _entries() for caption in meaning_named(name).captions)


@lru_cache(maxsize=65536)
def usual_word(word: str) -> str:
    """Returns a word in lower case and without accents, or the one that stands for all its synonyms."""
    bare = _letters([fold(word)])
    return _synonyms().get(bare, bare)


def words_of_name(name: str) -> list[str]:
    """Returns the words of a name, split at capitals, dots and underscores, in lower case."""
    return [fold(word) for word in _WORD_OF_NAME.findall(name)]


def telling_words(words: list[str]) -> list[str]:
    """Returns a name's words but for those that any name may have, such as `amount`."""
    return [word for word in words if word not in language_data("meanings")["names"]["fillers"]] or words


def _entries() -> dict[str, dict[str, Any]]:
    entries: dict[str, dict[str, Any]] = language_data("meanings")["meaning"]
    return entries


@lru_cache(maxsize=4096)
def _meaning(name: str, help_text: str, kind: str, column: bool) -> Meaning | None:
    for words in _wordings(name, help_text):
        named = _by_name().get(_gist(words), []) + _by_caption().get(_letters(words), [])
        fitting = [meaning for meaning in named if _fits(kind, meaning)]
        if column:  # a column may also be what a field is, such as a date
            fitting.sort(key=lambda meaning: not meaning.is_column)
        else:
            fitting = [meaning for meaning in fitting if not meaning.is_column]
        if fitting:
            return fitting[0]
    return None


def _wordings(name: str, help_text: str) -> Iterator[list[str]]:
    """Yields the words that may say what a field is, the surest first."""
    yield words_of_name(name)
    last_key = words_of_name(name.rpartition(".")[2])
    is_buyers = "buyer" in _gist(words_of_name(name))
    if len(last_key) > 1 and not is_buyers:  # a single word, as in `patient.name`, needs its group
        yield last_key
    ends = language_data("meanings")["names"]["ends_of_help"]
    clause = words_of_name(_END_OF_CLAUSE.split(help_text)[0])
    if said := list(takewhile(lambda word: word not in ends, clause)):
        yield said


def _fits(kind: str, meaning: Meaning) -> bool:
    return kind in ("text", meaning.kind) or meaning.kind in _STANDS_IN_FOR.get(kind, ())


def _gist(words: list[str]) -> frozenset[str]:
    """Returns the words that tell names apart, with one word for all its synonyms."""
    return frozenset(map(usual_word, telling_words(words)))


@cache
def _synonyms() -> dict[str, str]:
    synonyms = language_data("meanings")["names"]["synonyms"]
    return {other: word for word, others in synonyms.items() for other in others}


@lru_cache(maxsize=4096)
def _end_of_period(name: str) -> int | None:
    words = [word for word in words_of_name(name) if word != "date"]
    ends = language_data("meanings")["names"]["ends_of_periods"]
    return next((at for at, each in enumerate(ends) if set(words[:1] + words[-1:]) & set(each)), None)


def _letters(words: list[str]) -> str:
    """Returns the words as one, without the accents that names seldom have."""
    return regex.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", "".join(words)))


@cache
def _by_name() -> dict[frozenset[str], list[Meaning]]:
    index: dict[frozenset[str], list[Meaning]] = {}
    for name, entry in _entries().items():
        for wording in entry["names"]:
            index.setdefault(_gist(wording.split()), []).append(meaning_named(name))
    return index


@cache
def _by_caption() -> dict[str, list[Meaning]]:
    """Returns the meanings by their captions' letters. An English name has to be among `names`."""
    index: dict[str, list[Meaning]] = {}
    for name, entry in _entries().items():
        english = entry.get("captions", {}).get("en", [])
        for caption in meaning_named(name).captions:
            if caption not in english:
                index.setdefault(_letters(words_of_name(caption)), []).append(meaning_named(name))
    return index

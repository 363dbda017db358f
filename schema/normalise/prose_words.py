"""The words of `resources/locales/prose.toml`, with all its languages together."""

from functools import cache

from schema.locales import language_data
from schema.text import fold

_STEM_LETTERS = 5


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(word for language in language_data("prose").values() for word in fold(language[name]).split())


@cache
def asking_for(sort: str) -> frozenset[str]:
    """Returns the words that ask for a sort of value."""
    languages = language_data("prose").values()
    return frozenset(word for language in languages for word in fold(language["asks"][sort]).split())


@cache
def counting(name: str) -> dict[str, int]:
    """Returns each word of a list that counts, with its place in it from 1."""
    places: dict[str, int] = {}
    for language in language_data("prose").values():
        for place, words in enumerate(fold(language[name]).split(), 1):
            places |= dict.fromkeys(words.split("/"), place)
    return places


@cache
def alike(word: str) -> frozenset[str]:
    """Returns the stems that share a topic with this one."""
    topics = (fold(topic).split() for language in language_data("prose").values() for topic in language["alike"])
    stemmed = [set(map(stem, topic)) for topic in topics]
    return frozenset(each for topic in stemmed if word in topic for each in topic)


def stem(word: str) -> str:
    """Returns what a folded word shares with its other forms, roughly. All numbers are one word."""
    if word[0].isdecimal():
        return "0"
    return (word.removesuffix("s") if len(word) > 3 else word)[:_STEM_LETTERS]

"""What a table is about, by its name and help, and which headings on a page name it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from projects.suggest.items.columns import quoted_in
from projects.suggest.items.lines.tokens import Token
from projects.suggest.items.lines.wording import captions_among, captions_named, letter_count
from schema.fields import TableDef
from schema.locales import language_data
from schema.page.captions import find_captions
from schema.values.meanings import words_of_name

_HEADING_SHARE = 0.6
"""How much of a heading's letters must name a table."""
_STEM = 5
_SHORTEST_WORD = 4


class Topic(NamedTuple):
    name: str
    """An entry of `resources/locales/tables.toml`, or empty."""
    headings: tuple[str, ...]
    rows: tuple[str, ...]
    """The captions that mark its rows wherever they stand."""
    stems: frozenset[str]
    """How the words of the table's name and help begin."""
    lists_add_ons: bool


def topic_of(table: TableDef) -> Topic:
    return _topic(table.name, table.help)


def naming_strength(topic: Topic, segment: Sequence[Token]) -> int:
    """Returns 2 if a segment is the table's name or a heading of its topic, 1 if its help has the words, or else 0."""
    letters = letter_count(segment)
    if not letters:
        return 0
    if any(caption.letters >= _HEADING_SHARE * letters for caption in captions_among(segment, topic.headings)):
        return 2
    known = [token for token in segment if token.is_wordy and token.key[:_STEM] in topic.stems]
    return int(letter_count(known) >= _HEADING_SHARE * letters)


@lru_cache(maxsize=256)
def _topic(table_name: str, help_text: str) -> Topic:
    data = language_data("tables")
    own = words_of_name(table_name.rpartition(".")[2])
    opening = words_of_name(regex.split(r"[.,;:(]", help_text)[0])
    named = (name for words in (own, opening) for name, entry in data["topic"].items() if _has(entry["names"], words))
    name = next(named, "")
    entry = data["topic"].get(name, {})
    headings = (" ".join(own), *quoted_in(help_text), *entry.get("headings", ()))
    stems = frozenset(word[:_STEM] for word in own + opening if len(word) >= _SHORTEST_WORD)
    lists_add_ons = bool(find_captions(help_text, data["add_ons"]))
    return Topic(name, headings, captions_named(*entry.get("rows", ())), stems, lists_add_ons)


def _has(names: list[str], words: list[str]) -> bool:
    return not set(names).isdisjoint(words)

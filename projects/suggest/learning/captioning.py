"""The words that stand as an option's caption, and whether they are those of the field's name and help."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import regex

from projects.suggest.learning.document_text import DocumentText
from projects.suggest.learning.options import Option
from projects.suggest.ranking.features import words_of
from projects.suggest.softmax import Floats
from schema.fields import FieldDef
from schema.page.layout import ABOVE
from schema.page.lines import LinePart
from schema.text import has_digit
from schema.values.meanings import telling_words, words_of_name

_MOST_WORDS = 4
_STEM = 5
_SHORTEST_TELLING = 4
"""Shorter words of a help text are mostly articles and prepositions."""
_LAST_WORDS = regex.compile(r"(?r)[^\d\t]*\p{L}[^\d\t]*")


class Captioning(NamedTuple):
    beside: tuple[str, ...]
    """The last words before it on its line."""
    is_adjacent: bool
    """No number stands between those words and it."""
    over: tuple[str, ...]
    """The words over it, if they could be a heading."""


def captioning(document: DocumentText, part: LinePart) -> Captioning:
    return document.once(("captioning", part.line, part.start), partial(_captioning, document, part))


def _captioning(document: DocumentText, part: LinePart) -> Captioning:
    line = part.line
    before = line.in_columns[: part.start]
    last = _LAST_WORDS.search(before)
    beside = tuple(words_of(last[0])[-_MOST_WORDS:]) if last else ()
    above = document.neighbour(line.segment_at(part.start), ABOVE)
    over = tuple(words_of(above.text)) if above and not has_digit(above.text) else ()
    is_adjacent = last is not None and not has_digit(before[last.end() :])
    return Captioning(beside, is_adjacent, over if len(over) <= _MOST_WORDS else ())


def by_wording(field: FieldDef, document: DocumentText, options: Sequence[Option]) -> dict[str, Floats]:
    """Returns how many of the words of the field's name, and of its help, each option's caption has."""
    if field.captions:  # the rules know better: not every "total" is the total
        return {}
    name = _stems(tuple(telling_words(words_of_name(field.name))))
    help_text = _stems(tuple(word for word in words_of(field.help) if len(word) >= _SHORTEST_TELLING)) - name
    beside, over, helped = np.zeros((3, len(options)))
    for at, option in enumerate(options):
        if option.parts and not document.in_paragraph(option.parts):
            words = captioning(document, option.parts[0])
            beside[at] = len(name & _stems(words.beside)) / (len(name) or 1)
            over[at] = len(name & _stems(words.over)) / (len(name) or 1)
            helped[at] = min(1, len(help_text & _stems(words.beside + words.over)) / 2)
    return {"its name is beside": beside, "its name is over": over, "its help is in the caption": helped}


@lru_cache(maxsize=2**12)
def _stems(words: tuple[str, ...]) -> frozenset[str]:
    return frozenset(word[:_STEM] for word in words)

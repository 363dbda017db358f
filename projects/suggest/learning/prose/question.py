"""What a field's name and help ask of a text, and how well a span answers. It needs no teaching."""

import math
from bisect import bisect_left

import regex

from projects.suggest.learning.options import is_free_text
from projects.suggest.learning.prose.spans import ProseSpan
from projects.suggest.learning.prose.text import Prose, Sentence
from projects.suggest.learning.prose.vocabulary import asking_for, listed, stem
from schema.fields import FieldDef
from schema.text import fold

_WORD = regex.compile(r"\p{Lu}?\p{Ll}+|\p{L}+?(?=\p{Lu}\p{Ll}|\b|_|\d)")
_EXAMPLES = regex.compile(r"\([^)]*\)")
_FITS = {
    "date": {"date": 0.0},
    "duration": {"duration": 0.0},
    "place": {"name": 0.0},
    "name": {"firm": 0.0, "name": -2.0},
    "": {"firm": -2.0, "name": -2.5, "duration": -2.0, "quantity": -2.5, "date": -2.5, "sentence": -2.0},
}
"""For each sort that a text may be asked for, what the sorts of span score."""
_MISFIT = -7.0
_REACH = 12
"""The tokens over which a word's bearing on a span falls to a third."""
_OPENING_TOKENS = 250
_NAMING_REACH, _DEFINING_REACH = 5, 25
_WEIGHTS = {
    "in prose": 1.5,
    "sort asked for": 1.0,
    "near the field's words": 3.0,
    "named as the field": 3.0,
    "under the field's heading": 1.0,
    "repeats the question": -3.0,
    "opens the text": 3.0,
    "given a short name": 1.5,
    "after a word for a place": 2.0,
    "rewritten": 1.0,
}


class Question:
    """One field, asked of one text."""

    def __init__(self, field: FieldDef, prose: Prose) -> None:
        self._prose = prose
        self._is_free_text = is_free_text(field)
        name = _words(field.name.rpartition(".")[2])
        help_words = _words(_EXAMPLES.sub("", field.help))
        self._sort = _sort_asked(name + help_words) if self._is_free_text else field.kind
        self._names = [_stems(words) for words in (name, *map(_words, field.captions))]
        own = {each for stems in self._names for each in stems}
        asked = dict.fromkeys([*sorted(own), *_stems(help_words)])
        self._weights = {each: self._rarity(each) for each in asked if each in prose.printings}
        strongest = sum(sorted(self._weights.values())[-3:]) or 1
        self._weights = {each: weight / strongest for each, weight in self._weights.items()}

    def bearing(self, sentence: Sentence) -> float:
        """Returns how likely a sentence is to hold the answer, from 0 to about 2."""
        stems = {*self._stems_in(sentence.tokens), *self._stems_in(sentence.heading)}
        return sum(weight for each, weight in self._weights.items() if each in stems) + _opening(sentence.tokens)

    def evidence(self, span: ProseSpan) -> dict[str, float]:
        """Returns what speaks for a span, and as `prose` what all that comes to."""
        tokens = self._prose.tokens(span.start, span.end)
        own = self._stems_in(tokens)
        heading = self._stems_in(self._prose.sentence_at(span.start).heading)
        is_name = span.sort in ("name", "firm")
        evidence: dict[str, float] = {
            "in prose": 1,
            "sort asked for": _FITS[self._sort].get(span.sort, _MISFIT) if self._is_free_text else 0,
            "near the field's words": sum(self._nearness(each, tokens) * self._weights[each] for each in self._weights),
            "named as the field": self._is_named(tokens),
            "under the field's heading": any(stems and set(stems) <= set(heading) for stems in self._names),
            "repeats the question": span.sort == "name" and not self._weights.keys().isdisjoint(own),
            "opens the text": _opening(tokens) if self._sort in ("date", "name", "money") else 0,
            "given a short name": is_name and self._sort == "name" and self._is_defined(tokens),
            "after a word for a place": is_name and self._sort == "place" and self._follows_a_place_word(tokens),
            "rewritten": span.is_rewritten,
        }
        total = sum(_WEIGHTS[name] * value for name, value in evidence.items())
        return evidence | {"sort asked for": 0, "prose": total}

    def _stems_in(self, tokens: range) -> list[str]:
        return self._prose.stems_of(tokens.start, tokens.stop)

    def _rarity(self, word: str) -> float:
        return math.log1p(len(self._prose.sentences) / len(self._prose.printings[word]))

    def _nearness(self, word: str, tokens: range) -> float:
        """Returns 1 for a word that touches the tokens, and less the further off its nearest printing is."""
        printings = self._prose.printings[word]
        after = bisect_left(printings, tokens.start)
        distances = [max(tokens.start - at - 1, at - tokens.stop, 0) for at in printings[max(0, after - 1) : after + 1]]
        return math.exp(-min(distances) / _REACH)

    def _is_named(self, tokens: range) -> bool:
        """Returns whether the field's name stands right by: Acme Ltd, as Borrower; the “Start Date” is 1 May 2020."""
        for stems in filter(None, self._names):
            reach = _NAMING_REACH + len(stems)
            before = self._prose.stems_of(tokens.start - reach, tokens.start)
            after = self._prose.stems_of(tokens.stop, tokens.stop + reach)
            if any(f" {' '.join(stems)} " in f" {' '.join(words)} " for words in (before, after)):
                return True
        return False

    def _is_defined(self, tokens: range) -> bool:
        """Returns whether a short name in brackets follows, as one does where a text introduces someone."""
        after = " ".join(self._prose.stems_of(tokens.stop, tokens.stop + _DEFINING_REACH))
        return bool(regex.match(r'(?:[.,] )*(?:an? [^("]*)?\( (?:\w+ ){0,4}"', after))

    def _follows_a_place_word(self, tokens: range) -> bool:
        return not set(_stems(list(asking_for("place")))).isdisjoint(
            self._prose.stems_of(tokens.start - 2, tokens.start)
        )


def _words(text: str) -> list[str]:
    return [fold(word) for word in _WORD.findall(text)]


def _stems(words: list[str]) -> list[str]:
    return [stem(word) for word in words if word not in listed("small") and len(word) > 1]


def _sort_asked(words: list[str]) -> str:
    """Returns the sort of value that the first telling word asks for, or nothing."""
    return next((sort for word in words for sort in _FITS if sort and word in asking_for(sort)), "")


def _opening(tokens: range) -> float:
    """Returns 1 at the start of the text, where it says who and when, and less further on."""
    return math.exp(-tokens.start / _OPENING_TOKENS)

"""What a field's name and help ask of a text, and how well a span answers. It needs no teaching."""

import math
from bisect import bisect_left

import regex

from projects.suggest.prose.spans import ProseSpan
from projects.suggest.prose.text import Prose, Sentence
from schema.fields import FieldDef
from schema.normalise.prose_words import alike, asking_for, listed, stem
from schema.text import fold

_WORD = regex.compile(r"\p{Lu}?\p{Ll}+|\p{L}+?(?=\p{Lu}\p{Ll}|\b|_|\d)")
_EXAMPLES = regex.compile(r"\([^)]*\)")
_FITS = {
    "date": {"date": 0.0},
    "duration": {"duration": 0.7, "quantity": -2.0},
    "money": {"money": 1.0, "large amount": 1.0, "bare number": -4.0, "quantity": -4.0},
    "place": {"name": -1.0},
    "name": {"firm": 0.3, "name": -1.7},
}
"""For each sort that a field may ask for, what the sorts of span score."""
_ANY_FITS = {"name": -2.5, "firm": -2.0, "sentence": -2.0, "duration": -1.5, "quantity": -1.5, "bare number": -3.0}
"""The same where the field doesn't tell. Whatever has the shape of its kind scores 0."""
_MISFIT, _UNKNOWN_FIT = -10.0, -2.0
_ALIKE = 0.7
"""What a word of the same topic counts for, beside one of the field's own."""
_REACH = 12
"""The tokens over which a word's bearing on a span falls to a third."""
_OPENING_TOKENS = 250
_NAMING_REACH, _DEFINING_REACH = 5, 40
_WEIGHTS = {
    "in prose": -1.0,
    "near the field's words": 2.5,
    "named as the field": 1.5,
    "under the field's heading": 1.0,
    "opens the text": 2.5,
    "repeats the question": -3.0,
    "printed often": -1.0,
    "no proper name": -3.0,
    "part of a longer name": -2.0,
    "given a short name": 3.0,
    "has an initial": 2.0,
    "after a word for a place": 2.2,
    "touches a field's word": 1.0,
    "not rewritten": -3.0,
}


class Question:
    """One field, asked of one text."""

    def __init__(self, field: FieldDef, prose: Prose) -> None:
        self._prose = prose
        self._sentence_starts = {sentence.tokens.start for sentence in prose.sentences}
        name = _words(field.name.rpartition(".")[2])
        help_words = _words(_EXAMPLES.sub("", field.help))
        self._sort = _sort_asked(field, name + help_words)
        self._kind = field.kind
        self._names = [_stems(words) for words in (name, *map(_words, field.captions))]
        asked = {each for stems in self._names for each in stems} | set(_stems(help_words))
        shares = {other: _ALIKE for each in asked for other in alike(each)} | dict.fromkeys(asked, 1.0)
        weights = {each: shares[each] * self._rarity(each) for each in sorted(shares) if each in prose.printings}
        self._weights = {each: weight / math.log1p(len(prose.sentences)) for each, weight in weights.items()}

    def bearing(self, sentence: Sentence) -> float:
        """Returns how likely a sentence is to hold the answer, from 0 to about 2."""
        stems = {*self._stems_in(sentence.tokens), *self._stems_in(sentence.heading)}
        return sum(weight for each, weight in self._weights.items() if each in stems) + _opening(sentence.tokens)

    def evidence(self, span: ProseSpan) -> dict[str, float]:
        """Returns what speaks for a span, and as `prose` what all that comes to."""
        tokens = self._prose.tokens(span.start, span.end)
        heading = self._stems_in(self._prose.sentence_at(span.start).heading)
        evidence: dict[str, float] = {
            "in prose": 1,
            "near the field's words": sum(self._nearness(each, tokens) * self._weights[each] for each in self._weights),
            "named as the field": sum(self._is_named(tokens, reach) for reach in (2, _NAMING_REACH)),
            "under the field's heading": any(stems and set(stems) <= set(heading) for stems in self._names),
            "opens the text": _opening(tokens) if self._sort in ("date", "name", "money") else 0,
            "not rewritten": span.has_other_form,
        }
        if span.sort == "other":
            evidence["repeats the question"] = not self._weights.keys().isdisjoint(self._stems_in(tokens))
        elif span.sort in ("name", "firm"):
            evidence |= self._of_a_name(span, tokens)
        fit = self._fit(span.sort)
        return evidence | {"prose": fit + sum(_WEIGHTS[name] * value for name, value in evidence.items())}

    def _fit(self, sort: str) -> float:
        if sort == self._kind:
            return 0.0
        if self._sort and sort != "other":
            return _FITS[self._sort].get(sort, _MISFIT)
        return _ANY_FITS.get(sort, _UNKNOWN_FIT)

    def _of_a_name(self, span: ProseSpan, tokens: range) -> dict[str, float]:
        is_place = self._sort == "place" and self._follows_a_place_word(tokens)
        evidence: dict[str, float] = {
            "touches a field's word": not self._weights.keys().isdisjoint(self._beside(tokens)),
            "after a word for a place": is_place,
        }
        own = self._stems_in(tokens)
        if span.sort == "name":
            evidence["repeats the question"] = not self._weights.keys().isdisjoint(own)
            evidence["no proper name"] = self._may_be_common(tokens)
            # All printings of a value add up, and a word that the text keeps using is not therefore the answer.
            printings = min((len(self._prose.printings[each]) for each in own), default=1)
            evidence["printed often"] = 0 if is_place else min(math.log(printings) / 2, 2.0)
        if self._sort == "name":
            evidence["part of a longer name"] = self._follows_a_joiner(tokens)
            evidence["given a short name"] = self._is_defined(tokens, is_firm=span.sort == "firm")
            evidence["has an initial"] = span.sort == "name" and "." in own[2:-1]
        return evidence

    def _beside(self, tokens: range) -> list[str]:
        """Returns the word before and the word after. A joiner is passed over, as in "laws of Iowa"."""
        before = self._prose.stems_of(tokens.start - 2, tokens.start)
        before = [each for each in before if each not in listed("joiners")]
        return before[-1:] + self._prose.stems_of(tokens.stop, tokens.stop + 1)

    def _may_be_common(self, tokens: range) -> bool:
        """Returns whether the words may have capitals for another reason: "Nothing shall", "the Board", "Section 4"."""
        starts_sentence = len(tokens) == 1 and tokens.start in self._sentence_starts
        before = self._prose.stems_of(tokens.start - 1, tokens.start)
        after = self._prose.stems_of(tokens.stop, tokens.stop + 1)
        return starts_sentence or after == ["0"] or not listed("articles").isdisjoint(before)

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

    def _is_named(self, tokens: range, gap: int) -> bool:
        """Returns whether the field's name stands right by: Acme Ltd, as Borrower; the “Start Date” is 1 May 2020."""
        for stems in filter(None, self._names):
            reach = gap + len(stems)
            # A role before a comma is that of the name before this one.
            before = " ".join(self._prose.stems_of(tokens.start - reach, tokens.start)).rpartition(",")[2]
            after = " ".join(self._prose.stems_of(tokens.stop, tokens.stop + reach))
            if any(f" {' '.join(stems)} " in f" {words} " for words in (before, after)):
                return True
        return False

    def _is_defined(self, tokens: range, *, is_firm: bool) -> bool:
        """Returns whether a short name in brackets follows. A firm's seat and address may come between."""
        reach = _DEFINING_REACH if is_firm else 2
        after = self._prose.stems_of(tokens.stop, tokens.stop + reach)
        if "(" not in after:
            return False
        bracket = tokens.stop + after.index("(")
        return '"' in self._prose.stems_of(bracket, bracket + _NAMING_REACH)

    def _follows_a_joiner(self, tokens: range) -> bool:
        return not listed("joiners").isdisjoint(self._prose.stems_of(tokens.start - 1, tokens.start))

    def _follows_a_place_word(self, tokens: range) -> bool:
        before = self._prose.stems_of(tokens.start - 2, tokens.start - 1)
        return self._follows_a_joiner(tokens) and any(stem(word) in before for word in asking_for("place"))


def _words(text: str) -> list[str]:
    return [fold(word) for word in _WORD.findall(text)]


def _stems(words: list[str]) -> list[str]:
    return [stem(word) for word in words if word not in listed("small") and len(word) > 1]


def _sort_asked(field: FieldDef, words: list[str]) -> str:
    """Returns the sort of value that the kind or else the first telling word asks for, or nothing."""
    if field.kind in _FITS:
        return field.kind
    sorts = {"text": list(_FITS), "number": ["money"]}.get(field.kind, [])
    return next((sort for word in words for sort in sorts if word in asking_for(sort)), "")


def _opening(tokens: range) -> float:
    """Returns 1 at the start of the text, where it says who and when, and less further on."""
    return math.exp(-tokens.start / _OPENING_TOKENS)

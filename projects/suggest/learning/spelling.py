"""The ways in which text that OCR read may really be spelt, going by the values that were checked."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from projects.suggest.ranking.features import Bag, measures, step
from schema.normalise.text_keys import text_key
from schema.page.lookalikes import fold_lookalikes
from schema.text import fold
from schema.words import Word

ALIKE = 80
"""Of 100: how like a checked value some text must be to be taken for a misreading of it."""
ROUGHLY_ALIKE = 70
"""The same, for being taken as the place where that value is printed."""
_WORD = regex.compile(r"[\p{L}\p{M}\d]+")
_ZERO = regex.compile(r"(?<=\d\d)[Oo](?![\p{L}])|(?<=\d)[Oo](?=\d)")
_ELL = regex.compile(r"(?<=\p{Ll})[I1](?=\p{Ll})(?!n)|(?<=^\p{Lu})[I1](?=\p{Ll})")
_OH = regex.compile(r"(?<=\p{L}\p{L})0(?=\p{L})|(?<=\p{L})0(?=\p{L}\p{L})")
_SHORTEST_GUESSED = 3
_SMUDGED_WORD = regex.compile(r"[\p{L}\p{M}\d]+(?:[!_|:;?][\p{L}\p{M}]+)*")


class Respelling(NamedTuple):
    text: str | None
    """None stands for every spelling that is not on offer."""
    features: list[Bag]


_Facts = dict[str, float]
"""Features by name."""


class _Guess(NamedTuple):
    """A known word in place of one that OCR read."""

    read: regex.Match[str]
    known: str
    facts: _Facts
    is_sure: bool

    def applied_to(self, text: str) -> str:
        return text[: self.read.start()] + _cased(self.known, self.read[0]) + text[self.read.end() :]


class Vocabulary:
    """The values that were checked for one field."""

    def __init__(self, values: Sequence[str]) -> None:
        self.counts = Counter(map(text_key, values))
        self.texts = {text_key(value): value for value in values}
        self.words: Counter[str] = Counter()
        self._pairs: Counter[tuple[str, str]] = Counter()
        for value in self.texts.values():
            words = _WORD.findall(fold(value))
            self.words.update(words)
            self._pairs.update(pairwise(words))
        self._by_look = {_look(word): word for word, _ in reversed(self.words.most_common())}
        self._guessable = [word for word in self.words if word.isalpha() and len(word) >= _SHORTEST_GUESSED]
        self._letters = set("".join(self.words))

    def spellings(self, text: str, words: Sequence[Word], nearby: dict[str, float]) -> list[Respelling]:
        """Returns the ways to spell a text, from the text as read to one that stands for all others.

        `nearby` gives the values of like layouts, by key, with how like they are.
        """
        legibility = min((word.confidence for word in words), default=1.0)
        doubt = f"legible {step(legibility, 0.7, 0.85, 0.93, 0.98)}"
        found = []
        for key, (spelt, facts) in self._offers(text, words, doubt).items():
            if count := self.counts[key]:
                facts |= {"known spelling": 1, "times checked": math.log(count) / 2, "nearby": nearby.get(key, 0)}
            found.append(Respelling(spelt, [measures(facts)]))
        length = f"length {step(len(text_key(text)), 15, 40, 80)}"
        return [*found, Respelling(None, [measures({"misread": 1, f"misread, {doubt}": 0.7, length: 0.5})])]

    def _offers(self, text: str, words: Sequence[Word], doubt: str) -> dict[str, tuple[str, _Facts]]:
        """Returns the text as read, with look-alikes mended, with words guessed, and as checked before, by key."""
        key = text_key(text)
        mended = _WORD.sub(lambda word: self._mend_lookalikes(word[0]), text)
        offers: dict[str, tuple[str, _Facts]] = {key: (text, {})}
        offers.setdefault(text_key(mended), (mended, {"look-alikes": 1}))
        for guess, facts in self._guessed_texts(mended, words):
            offers.setdefault(text_key(guess), (guess, facts))
        for other, _, _ in process.extract(key, list(self.counts), scorer=fuzz.ratio, score_cutoff=ALIKE, limit=4):
            if other == key:
                continue
            checked = self.texts[other]
            if other == text_key(mended):
                offers[other] = checked, {"look-alikes": 1}
            else:
                offers[other] = checked, self._describe_change(mended, checked) | {f"mends, {doubt}": 0.5}
        return offers

    def _describe_change(self, read: str, checked: str) -> _Facts:
        """Returns how a checked value differs from a text. OCR garbles a word, but seldom into another known one."""
        read_key, checked_key = text_key(read), text_key(checked)
        facts = _differences(read_key, checked_key)
        is_sound = all(word in self.words or word in checked_key for word in _WORD.findall(fold(read)))
        facts["sound words changed"] = is_sound and read_key != checked_key and "look-alike" not in facts
        return facts

    def _mend_lookalikes(self, word: str) -> str:
        """Mends the characters that OCR cannot tell apart, but their company can."""
        if fold(word) in self.words:
            return word
        if len(word) > 2 and not word.isdecimal() and (known := self._by_look.get(_look(word))):
            return _cased(known, word)
        mended = _ELL.sub("l", _ZERO.sub("0", word))
        mended = _OH.sub("O" if word.isupper() else "o", mended)
        return "".join(each if each.isascii() or fold(each) in self._letters else _bare(each) for each in mended)

    def _guessed_texts(self, text: str, words: Sequence[Word]) -> Iterator[tuple[str, _Facts]]:
        """Yields the text with an unknown word taken for a known one: each alone, and then the surest together."""
        matches = list(_SMUDGED_WORD.finditer(text))
        folded = ["", *(fold(match[0]) for match in matches), ""]
        sure = []
        for before, word, after, match in zip(folded, folded[1:], folded[2:], matches, strict=False):
            # OCR seldom makes one slip twice.
            if self._is_unknown(word) and folded.count(word) == 1:
                guess = self._guess(match, before, after, words)
                if guess:
                    yield guess.applied_to(text), guess.facts
                    if guess.is_sure:
                        sure.append(guess)
        if len(sure) > 1:
            summed: Counter[str] = Counter()
            for guess in reversed(sure):
                text = guess.applied_to(text)
                summed.update(guess.facts)
            yield text, dict(summed)

    def _is_unknown(self, word: str) -> bool:
        if len(word) < _SHORTEST_GUESSED or word.isdecimal():
            return False
        return any(piece not in self.words for piece in _WORD.findall(word))

    def _guess(self, read: regex.Match[str], before: str, after: str, words: Sequence[Word]) -> _Guess | None:
        """Returns the known word a letter away that most often stands beside these two, if there is one."""
        word = fold(read[0])
        near = process.extract(word, self._guessable, scorer=Levenshtein.distance, score_cutoff=1)
        company = {each: self._pairs[before, each] + self._pairs[each, after] for each, _, _ in near}
        if not company:
            return None
        known = max(company, key=lambda each: (company[each], self.words[each]))
        legibility = min((each.confidence for each in words if read[0] in each.text), default=1.0)
        facts = {
            "guessed": 1.0,
            "guess is short": len(word) < 5,
            "guess is common": min(1.5, math.log(self.words[known]) / 2),
            "guess is in company": min(1.5, company[known] ** 0.5),
            "guess was illegible": min(1.5, 10 * (1 - legibility)),
            "guess was smudged": not word.isalpha(),
        }
        return _Guess(read, known, facts, is_sure=company[known] > 0 or not word.isalpha())


def _differences(read: str, checked: str) -> _Facts:
    facts: _Facts = {"recalled": 1}
    for edit in Levenshtein.opcodes(read, checked):
        if edit.tag == "equal":
            continue
        old = read[edit.src_start : edit.src_end]
        new = checked[edit.dest_start : edit.dest_end]
        kind, amount = _kind_of_edit(old, new)
        facts[kind] = facts.get(kind, 0) + amount
        facts[f"{old[:3]} for {new[:3]}"] = 0.5
    return facts


def _kind_of_edit(old: str, new: str) -> tuple[str, float]:
    """Returns the feature that an edit counts towards, and how much."""
    if _look(old) == _look(new):
        return "look-alike", 1
    if (old + new).isdecimal():
        return "other digits", 1
    size = max(len(old), len(new))
    return ("a slip", 1) if size < 3 else ("other words", size / 3)


def _bare(character: str) -> str:
    """Returns the character without its accent, if that leaves a Latin letter."""
    first = unicodedata.normalize("NFD", character)[0]
    return first if first.isascii() else character


def _look(word: str) -> str:
    """Returns a key that words share if they look alike."""
    return fold_lookalikes("".join(map(_bare, fold(word))), "words")


def _cased(word: str, like: str) -> str:
    if sum(map(str.islower, like)) <= len(like) // 4:
        return word.upper()
    return word.capitalize() if like[0].isupper() else word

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

from projects.suggest.learning.features import Bag, measures, step
from schema.normalise.text_keys import text_key
from schema.text import fold
from schema.words import Word

ALIKE = 80
"""Of 100: how like a checked value some text must be to be taken for a misreading of it."""
_WORD = regex.compile(r"[\p{L}\p{M}\d]+")
_LOOKALIKES = str.maketrans("01i5", "olls")
_ZERO = regex.compile(r"(?<=\d\d)[Oo](?![\p{L}])|(?<=\d)[Oo](?=\d)")
_ELL = regex.compile(r"(?<=\p{Ll})[I1](?=\p{Ll})(?!n)|(?<=^\p{Lu})[I1](?=\p{Ll})")
_OH = regex.compile(r"(?<=\p{L}\p{L})0(?=\p{L})|(?<=\p{L})0(?=\p{L}\p{L})")
_SHORTEST_GUESSED = 3
_SMUDGED_WORD = regex.compile(r"[\p{L}\p{M}\d]+(?:[!_|:;?][\p{L}\p{M}]+)*")


class Respelling(NamedTuple):
    text: str | None
    """None stands for every spelling that is not on offer."""
    features: list[Bag]


class Vocabulary:
    """The values that were checked for one field."""

    def __init__(self, values: Sequence[str]) -> None:
        self.counts = Counter(text_key(value) for value in values)
        self.texts = {text_key(value): value for value in values}
        self.words = Counter(word for value in self.texts.values() for word in _WORD.findall(fold(value)))
        self._pairs = Counter(pair for value in self.texts.values() for pair in pairwise(_WORD.findall(fold(value))))
        self._by_look = {_look(word): word for word, _ in reversed(self.words.most_common())}
        self._guessable = [word for word in self.words if word.isalpha() and len(word) >= _SHORTEST_GUESSED]
        self._letters = set("".join(self.words))

    def spellings(self, text: str, words: Sequence[Word], nearby: dict[str, float]) -> list[Respelling]:
        """As read comes first. `nearby` gives the values of like layouts, by key, with how like they are."""
        key = text_key(text)
        legibility = min((word.confidence for word in words), default=1.0)
        doubt = f"legible {step(legibility, 0.7, 0.85, 0.93, 0.98)}"
        plain = _WORD.sub(lambda word: self._by_looks(word[0]), text)
        offers: dict[str, tuple[str, dict[str, float]]] = {key: (text, {})}
        offers.setdefault(text_key(plain), (plain, {"look-alikes": 1}))
        for guess, facts in self._guesses(plain, words):
            offers.setdefault(text_key(guess), (guess, facts))
        for other, _, _ in process.extract(key, list(self.counts), scorer=fuzz.ratio, score_cutoff=ALIKE, limit=4):
            if other == text_key(plain) != key:
                offers[other] = self.texts[other], {"look-alikes": 1}
            elif other != key:
                offers[other] = self.texts[other], self._mending(plain, self.texts[other]) | {f"mends, {doubt}": 0.5}
        found = []
        for other, (spelt, facts) in offers.items():
            if count := self.counts[other]:
                facts |= {"known spelling": 1, "times checked": math.log(count) / 2, "nearby": nearby.get(other, 0)}
            found.append(Respelling(spelt, [measures(facts)]))
        length = f"length {step(len(key), 15, 40, 80)}"
        return [*found, Respelling(None, [measures({"misread": 1, f"misread, {doubt}": 0.7, length: 0.5})])]

    def _mending(self, read: str, checked: str) -> dict[str, float]:
        """OCR garbles a word. It doesn't turn it into another known word, and seldom drops a whole one."""
        facts = _differences(text_key(read), text_key(checked))
        strange = [
            word for word in _WORD.findall(fold(read)) if word not in self.words and word not in text_key(checked)
        ]
        facts["sound words changed"] = not strange and text_key(read) != text_key(checked) and "look-alike" not in facts
        return facts

    def _by_looks(self, word: str) -> str:
        """With the characters mended that OCR cannot tell apart, but their company can."""
        if fold(word) in self.words:
            return word
        if len(word) > 2 and not word.isdecimal() and (known := self._by_look.get(_look(word))):
            return _cased(known, word)
        mended = _OH.sub("O" if word.isupper() else "o", _ELL.sub("l", _ZERO.sub("0", word)))
        return "".join(c if c.isascii() or fold(c) in self._letters else _bare(c) for c in mended)

    def _guesses(self, text: str, words: Sequence[Word]) -> Iterator[tuple[str, dict[str, float]]]:
        """With unknown words taken for known ones that are a letter away: each alone, and the surest together."""
        sure = []
        matches = list(_SMUDGED_WORD.finditer(text))
        folded = ["", *(fold(match[0]) for match in matches), ""]
        for before, word, after, match in zip(folded, folded[1:], folded[2:], matches, strict=False):
            if len(word) < _SHORTEST_GUESSED or word.isdecimal() or all(w in self.words for w in _WORD.findall(word)):
                continue
            if folded.count(word) > 1:  # OCR seldom makes one slip twice
                continue
            near = process.extract(word, self._guessable, scorer=Levenshtein.distance, score_cutoff=1)
            company = {each: self._pairs[before, each] + self._pairs[each, after] for each, _, _ in near}
            if not company:
                continue
            known = max(company, key=lambda each: (company[each], self.words[each]))
            legibility = min((each.confidence for each in words if match[0] in each.text), default=1.0)
            facts = {
                "guessed": 1.0,
                "guess is short": len(word) < 5,
                "guess is common": min(1.5, math.log(self.words[known]) / 2),
                "guess is in company": min(1.5, company[known] ** 0.5),
                "guess was illegible": min(1.5, 10 * (1 - legibility)),
                "guess was smudged": not word.isalpha(),
            }
            yield text[: match.start()] + _cased(known, match[0]) + text[match.end() :], facts
            if company[known] or not word.isalpha():
                sure.append((match, known, facts))
        if len(sure) > 1:
            summed: Counter[str] = Counter()
            for match, known, facts in reversed(sure):
                text = text[: match.start()] + _cased(known, match[0]) + text[match.end() :]
                summed.update(facts)
            yield text, dict(summed)


def _differences(read: str, checked: str) -> dict[str, float]:
    facts: dict[str, float] = {"recalled": 1}
    for edit in Levenshtein.opcodes(read, checked):
        old, new = read[edit.src_start : edit.src_end], checked[edit.dest_start : edit.dest_end]
        if edit.tag == "equal":
            continue
        if _look(old) == _look(new):
            kind = "look-alike"
        elif (old + new).isdecimal():
            kind = "other digits"
        else:
            kind = "a slip" if max(len(old), len(new)) < 3 else "other words"
        facts[kind] = facts.get(kind, 0) + (max(len(old), len(new)) / 3 if kind == "other words" else 1)
        facts[f"{old[:3]} for {new[:3]}"] = 0.5
    return facts


def _bare(character: str) -> str:
    """Without its accent, if that leaves a Latin letter."""
    first = unicodedata.normalize("NFD", character)[0]
    return first if first.isascii() else character


def _look(word: str) -> str:
    return "".join(map(_bare, fold(word))).translate(_LOOKALIKES)


def _cased(word: str, like: str) -> str:
    if sum(map(str.islower, like)) <= len(like) // 4:
        return word.upper()
    return word.capitalize() if like[0].isupper() else word

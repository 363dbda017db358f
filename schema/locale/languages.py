"""Tells a document's language by its script and its common words."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Set
from functools import cache
from typing import NamedTuple

from schema.locales import language_data

_ACCENTS = re.compile("[\u0300-\u036f]")
_UNDECOMPOSED = str.maketrans("ıłđø", "ildo")
_WORD = re.compile(r"[^\W_]+")
_LETTERS = re.compile(r"(?:[^\W\d_][\u0900-\u0e7f]*){3,}|[\u3040-\ud7af]{2,}")
"""Shorter runs are what OCR makes of specks."""
_FEWEST_WORDS = 2
_FEWEST_LETTERS = 8
_SHARE_OF_SCRIPT = 0.3
"""Less is a menu's dishes or a name, on a page in another language."""


class Language(NamedTuple):
    code: str
    countries: frozenset[str]
    """Where documents are written in it, or in a language that fits as well. Empty if that is anywhere."""


def bare_words(text: str) -> list[str]:
    """Returns the words without case and accents, which capitals and OCR lose."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    return _WORD.findall(text.casefold().translate(_UNDECOMPOSED))


def language_of(text: str) -> Language | None:
    """Returns the language that the text is mainly in, if it shows."""
    languages = language_data("languages")
    if written := _languages_of_script(text):
        folded = text.casefold()
        scores = {code: float(sum(map(folded.count, languages[code].get("words", "").split()))) for code in written}
    else:
        scores = scores_by_words(text)
        if max(scores.values(), default=0) < _FEWEST_WORDS:
            return None
    best = max(scores, key=scores.__getitem__)
    close = [languages[code]["countries"] for code, score in scores.items() if 1.5 * score >= scores[best]]
    return Language(best, frozenset().union(*close) if all(close) else frozenset())


def _languages_of_script(text: str) -> list[str]:
    """Returns the languages that are written in the text's main script, unless that is Latin."""
    if text.isascii():
        return []
    letters: Counter[str] = Counter()
    for character, count in Counter("".join(_LETTERS.findall(text))).items():
        letters[unicodedata.name(character, "?").split()[0].title().replace("Cjk", "Han")] += count
    latin = letters.pop("Latin", 0)
    if letters.total() < max(_FEWEST_LETTERS, _SHARE_OF_SCRIPT * (latin + letters.total())):
        return []
    script = letters.most_common(1)[0][0]
    scripts = {script}
    if script == "Han":  # Japanese has these too, and a receipt may have few kana
        has_kana = 10 * (letters["Hiragana"] + letters["Katakana"]) > letters["Han"]
        scripts = {"Hiragana"} if has_kana else {"Hiragana", "Han"}
    return [code for code, each in language_data("languages").items() if scripts & set(each.get("scripts", ()))]


def scores_by_words(text: str) -> dict[str, float]:
    """Returns how many of each language's words the text has. Languages that share a word share its count."""
    scores: dict[str, float] = defaultdict(float)
    known = _languages_by_word()
    for word in sorted(known.keys() & set(bare_words(text))):
        for code in known[word]:
            scores[code] += 1 / len(known[word]) / (2 if len(word) < 4 else 1)  # OCR's noise makes short words
    return scores


def common_words() -> Set[str]:
    """Returns the bare words that receipts and invoices often print, in every language of Latin script."""
    return _languages_by_word().keys()


@cache
def _languages_by_word() -> dict[str, list[str]]:
    known = defaultdict(list)
    for code, language in language_data("languages").items():
        if "scripts" not in language:
            for word in set(bare_words(f"{language['words']} {language.get('calendar', '')}")):
                known[word].append(code)
    return dict(known)

"""Cleaning text, and the keys by which it is compared."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex

_INVISIBLE = regex.compile(r"[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\x00-\x08\x0e-\x1b\x7f]")
_DASHES = dict.fromkeys("‐‑‒–—―−﹣", "-")
_PLAIN = {**_DASHES, "’": "'", "‘": "'", "ʼ": "'", "´": "'", "٫": ".", "٬": "'"}
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_RAISED = regex.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹⁺⁻])")
_FRACTION = regex.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_WORD_CHARACTER = regex.compile(rf"(?![{UNSPACED_SCRIPTS}])[\p{{L}}\p{{M}}\p{{N}}]")


def clean(raw: str) -> str:
    """Returns the text on one line with single spaces, keeping its case."""
    if not (raw.isascii() and raw.isprintable()):
        raw = unicodedata.normalize("NFC", _INVISIBLE.sub("", raw))
    return " ".join(raw.split())


def storable(text: str) -> str:
    """Returns the text with ? for each half of a surrogate pair.

    That is also how a file's name holds bytes that aren't UTF-8.
    """
    return text.encode(errors="replace").decode()


def fold(text: str) -> str:
    """Returns the text without case, ligatures and full-width forms."""
    if text.isascii():
        return text.lower()
    folded = unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")  # Turkish İ folds to i and a dot
    return unicodedata.normalize("NFKC", folded)


def letters(text: str) -> str:
    """Returns the folded letters, marks, digits and symbols, without spaces or punctuation."""
    if text.isascii():
        return text.encode().lower().translate(None, _ASCII_UNCOUNTED).decode()
    return "".join(filter(_counts, fold(text)))


def cased_letters(text: str) -> str:
    """Returns the letters that have a case, in that case."""
    letters = unicodedata.normalize("NFKC", text)
    return "".join(each.casefold() if each.islower() else each for each in letters if each.islower() or each.isupper())


def has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def digit_count(text: str) -> int:
    return sum(map(str.isdecimal, text))


def code_key(text: str) -> str:
    """Returns a key that is equal for codes which differ only in letter case, spaces and the forms of characters."""
    return "".join(plain(fold(numerals_apart(text))).split())


def numerals_apart(text: str) -> str:
    """Returns the text ready for folding, which would run 10² into 102, and 1½ into 11/2."""
    return text if text.isascii() else _FRACTION.sub(",", _RAISED.sub("^", text))


def plain(text: str) -> str:
    """Returns the text with ASCII for its digits, dashes and full-width forms. Offsets into it still hold."""
    return text if text.isascii() else "".join(map(_plain_character, text))


class KeyedText(NamedTuple):
    """A text's `letters`, and where in the text each of them starts and ends."""

    key: str
    starts: tuple[int, ...]
    ends: tuple[int, ...]

    def stretch(self, start: int, end: int) -> tuple[int, int]:
        """Returns the stretch of the text that a stretch of the key came from."""
        return self.starts[start], self.ends[end - 1]

    def find(self, key: str, *, overlapped: bool = True) -> Iterator[tuple[int, int]]:
        """Yields each stretch of the text that has this key."""
        step = 1 if overlapped else len(key)
        at = self.key.find(key) if key else -1
        while at >= 0:
            yield self.stretch(at, at + len(key))
            at = self.key.find(key, at + step)


@lru_cache(maxsize=8192)
def keyed(text: str) -> KeyedText:
    parts: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for cluster in regex.finditer(r"\X", text):
        part = letters(cluster[0])
        parts.append(part)
        starts += [cluster.start()] * len(part)
        ends += [cluster.end()] * len(part)
    return KeyedText("".join(parts), tuple(starts), tuple(ends))


def is_word_edge(text: str, at: int) -> bool:
    """Returns whether a word may start or end here. In scripts written without spaces, it may anywhere."""
    return at <= 0 or at >= len(text) or not (_WORD_CHARACTER.match(text[at - 1]) and _WORD_CHARACTER.match(text[at]))


def is_whole_words(text: str, start: int, end: int) -> bool:
    return is_word_edge(text, start) and is_word_edge(text, end)


def find_phrase(text: str, phrase: str) -> list[tuple[int, int]]:
    """Returns where a phrase stands in the text as whole words, whatever its case, spaces and punctuation."""
    wanted = keyed(phrase).key
    if not wanted:
        return [match.span() for match in regex.finditer(rf"(?<!\S){regex.escape(phrase)}(?!\S)", text) if phrase]
    keyed_text = keyed(text)
    if wanted not in keyed_text.key:  # the usual case, and quicker so
        return []
    return [(start, end) for start, end in keyed_text.find(wanted) if is_whole_words(text, start, end)]


@lru_cache(maxsize=4096)
def _counts(character: str) -> bool:
    category = unicodedata.category(character)
    return category[0] in "LMN" or (category[0] == "S" and category != "Sk" and character not in "|~")


_ASCII_UNCOUNTED = bytes(code for code in range(128) if not _counts(chr(code)))


@lru_cache(maxsize=4096)
def _plain_character(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if "！" <= character <= "～":
        return unicodedata.normalize("NFKC", character)
    return _PLAIN.get(character, character)


def unmistakable(stored: str) -> str:
    """Returns a stored amount for a file that others read: with a further zero where 1.459 could be taken for 1459."""
    return stored + "0" if re.fullmatch(r"-?[1-9][0-9]{0,2}\.[0-9]{3}", stored) else stored

"""Finding a schema's captions in lines, through OCR's slips and lost spaces."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import regex
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from projects.suggest.rules.lines import Line, LinePart
from schema.fields import FieldDef, Schema
from schema.text import fold

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"(?:(?![{_UNSPACED}])[\p{{L}}\p{{M}}])"
_TOKEN = regex.compile(rf"[{_UNSPACED}]|[nN]°|[#№]|{_LETTER}+(?:[015]{_LETTER}+)*|\d+")
_LOOKALIKES = str.maketrans({"0": "o", "1": "i", "l": "i", "5": "s", "°": "o", "#": "no"})
_SHORTEST_MISREAD = 5
"""One slip turns a shorter caption into some other word."""


class Hit(NamedTuple):
    part: LinePart
    phrase: str
    rank: float
    """From 0 for the first in its list towards 1 for the last."""
    exact: bool

    def covers(self, other: "Hit") -> bool:
        return self.part.start <= other.part.start and other.part.end <= self.part.end


def words_in(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if not token.isdecimal()]


def captions_of(field: FieldDef) -> tuple[str, ...]:
    return field.captions or (regex.sub(r"(?<=\p{Ll})(?=\p{Lu})|_", " ", field.name),)


def own_hits(schema: Schema, field: FieldDef, line: Line) -> list[Hit]:
    """The field's captions, but for those inside a longer one: "due date" is not also "date"."""
    found = hits(line, captions_of(field))
    if not found:
        return []
    every = found + [hit for other in schema.fields if other is not field for hit in hits(line, captions_of(other))]
    return [hit for hit in found if not any(_beats(other, hit) for other in every)]


def is_ruled_out(field: FieldDef, part: LinePart, caption: Hit | None = None) -> bool:
    """Whether one of the field's `not_captions` stands in this part, other than within the caption itself."""
    return any(
        hit.part.start < part.end
        and part.start < hit.part.end
        and not (caption and caption.covers(hit) and _beats(caption, hit))
        and (hit.exact or not caption or not caption.exact or hit.part != caption.part)
        for hit in hits(part.line, field.not_captions)
    )


def hits(line: Line, phrases: tuple[str, ...]) -> list[Hit]:
    found = _matches(line.text, phrases, line.by_ocr) if phrases else ()
    return [Hit(LinePart(line, start, end), phrases[at], at / len(phrases), exact) for start, end, at, exact in found]


def _beats(one: Hit, other: Hit) -> bool:
    if one.part == other.part:
        return one.exact and not other.exact
    return one.covers(other)


@lru_cache(maxsize=65536)
def _key(token: str) -> str:
    bare = "".join(c for c in unicodedata.normalize("NFKD", fold(token)) if not "\u0300" <= c <= "\u036f")
    return bare if bare.isdecimal() else bare.translate(_LOOKALIKES)


@lru_cache(maxsize=1024)
def _index(phrases: tuple[str, ...]) -> tuple[dict[str, int], list[str], int]:
    ranks: dict[str, int] = {}
    for at, phrase in enumerate(phrases):
        ranks.setdefault("".join(map(_key, _TOKEN.findall(phrase))), at)
    return ranks, [key for key in ranks if len(key) >= _SHORTEST_MISREAD], max(map(len, ranks))


def _runs_of_words(text: str, longest: int) -> Iterator[tuple[int, int, str]]:
    tokens = [(*match.span(), _key(match[0])) for match in _TOKEN.finditer(text)]
    for first, (start, _, _) in enumerate(tokens):
        key = ""
        for _, end, token in tokens[first : first + longest]:
            if key and len(key + token) > longest + 1:
                break
            key += token
            yield start, end, key


@lru_cache(maxsize=32768)
def _matches(text: str, phrases: tuple[str, ...], misread: bool) -> tuple[tuple[int, int, int, bool], ...]:
    ranks, long_keys, longest = _index(phrases)
    exact, near = [], []
    for start, end, key in _runs_of_words(text, longest):
        if key in ranks:
            exact.append((start, end, ranks[key], True))
        elif misread and len(key) >= _SHORTEST_MISREAD - 1 and not any(map(str.isdecimal, key)):
            slips = 2 if len(key) >= 14 else 1
            if best := process.extractOne(key, long_keys, scorer=Levenshtein.distance, score_cutoff=slips):
                if len(key) >= 8 or (key[0] == best[0][0] and len(key) <= len(best[0])) or key == best[0][1:]:
                    near.append((start, end, ranks[best[0]], False))
            elif text[start:end].isalpha() and (glued := max(filter(key.startswith, long_keys), key=len, default="")):
                near.append((start, min(end, start + len(glued)), ranks[glued], False))
    apart = [n for n in near if not any(e[2] == n[2] and e[0] < n[1] and n[0] < e[1] for e in exact)]
    return tuple(exact + apart)

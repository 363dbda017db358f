"""Finding captions in a text, and telling what they say of a field."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from schema.fields import FieldDef
from schema.locales import language_data
from schema.page.lookalikes import fold_lookalikes
from schema.text import UNSPACED_SCRIPTS, find_phrase, fold
from schema.values.meanings import meaning_named, meaning_of, words_of_name

Forgiving = Literal["punctuation", "lookalikes", "slips"]
"""How a caption may differ. Each forgives what the one before does:

- punctuation: letter case, spaces and punctuation
- lookalikes: accents, characters that look alike, and a number that follows without a space
- slips: a wrong, lost or extra letter, and a word that follows without a space
"""

_LETTER = rf"(?:(?![{UNSPACED_SCRIPTS}])[\p{{L}}\p{{M}}])"
_TOKEN = regex.compile(rf"[{UNSPACED_SCRIPTS}]|[nN]°|[#№]|{_LETTER}+(?:[015]{_LETTER}+)*|\d+")
_BETWEEN_WORDS_OF_NAME = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|_")
_QUOTED = regex.compile(r"""(?<!\w)[("'“«]([\p{L}#][\p{L}\p{M} .#°/-]{1,40})[)"'”»,](?!\w)""")
_EXAMPLES = regex.compile(r"(?i)\b(?:e\.g\b|such as|for example|like|not|never|exclude|without|one of|either)\b")
_SHORTEST_MISREAD = 5
"""One slip turns a shorter caption into some other word."""
_SHORTEST_WITH_ANY_SLIP = 8
_SHORTEST_WITH_TWO_SLIPS = 14
_FEWEST_WRITTEN_OUT = 8
"""A list with so many of its meaning's captions was written out from a shared one, so its order is nobody's wish."""
_MOST_RANKS = 32
"""The captions of a longer list share so many ranks."""


class CaptionMatch(NamedTuple):
    start: int
    end: int
    rank: int
    """The caption's index among those that were looked for."""
    exact: bool = True
    """It has no slip."""

    def covers(self, other: "CaptionMatch") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "CaptionMatch") -> bool:
        return self.start < other.end and other.start < self.end


def stated_captions(field: FieldDef) -> tuple[str, ...]:
    """Returns the schema's captions for a field or, if it has none, its name as words. Scores rest on these alone."""
    return field.captions or (_as_words(field.name),)


@lru_cache(maxsize=1024)
def _as_words(name: str) -> str:
    return _BETWEEN_WORDS_OF_NAME.sub(" ", name)


def captions_of(field: FieldDef, *, column: bool = False) -> tuple[str, ...]:
    """Returns the captions of a field or a table's column, best first: the stated ones, then those of its meaning."""
    meaning = meaning_of(field, column=column)
    stated = field.captions or stated_captions(field) + _quoted(field.help)
    if meaning is None:
        return stated
    return _with_meanings(stated, bool(field.captions), field.not_captions, meaning.name)


def not_captions_of(field: FieldDef) -> tuple[str, ...]:
    """Returns the look-alikes that mark something else: the field's own, its meaning's, and its name's opposite."""
    meaning = meaning_of(field)
    return _with_look_alikes(field.not_captions, field.captions, field.name, meaning.name if meaning else None)


@lru_cache(maxsize=1024)
def _quoted(help_text: str) -> tuple[str, ...]:
    """Returns the captions that a help text gives in brackets or quotes, as in "The gross pay (Total Brut)"."""
    return tuple(_QUOTED.findall(_EXAMPLES.split(help_text)[0]))


@lru_cache(maxsize=1024)
def _with_meanings(stated: tuple[str, ...], is_listed: bool, unwanted: tuple[str, ...], name: str) -> tuple[str, ...]:
    known = _without(meaning_named(name).captions, unwanted)
    new = _without(stated, known)
    keeps_order = is_listed and len(stated) - len(new) < _FEWEST_WRITTEN_OUT
    first = stated if keeps_order else new
    return first + _without(known, first)


@lru_cache(maxsize=1024)
def _with_look_alikes(own: tuple[str, ...], wanted: tuple[str, ...], name: str, meant: str | None) -> tuple[str, ...]:
    opposites = language_data("meanings")["names"]["opposites"]
    known = tuple(opposites[word] for word in words_of_name(name) if word in opposites and not wanted)
    known += meaning_named(meant).not_captions if meant else ()
    return own + _without(known, own + wanted)


def _without(captions: tuple[str, ...], others: tuple[str, ...]) -> tuple[str, ...]:
    keys = _keys_of(others).ranks
    return tuple(caption for caption in captions if _key(caption) not in keys)


def find_captions(text: str, captions: Iterable[str], forgiving: Forgiving = "punctuation") -> list[CaptionMatch]:
    """Returns where any of the captions stands in the text. The matches may overlap."""
    if forgiving != "punctuation":
        return list(_by_tokens(text, tuple(captions), forgiving == "slips"))
    return [
        CaptionMatch(start, end, rank)
        for rank, caption in enumerate(captions)
        for start, end in find_phrase(text, caption)
    ]


def is_caption_of(field: FieldDef, text: str) -> bool:
    """Returns whether the text has one of the field's captions, and none of its `not_captions`."""
    return not find_captions(text, field.not_captions) and bool(find_captions(text, stated_captions(field)))


@lru_cache(maxsize=8192)
def caption_strength(text: str, captions: tuple[str, ...], not_captions: tuple[str, ...]) -> float:
    """Returns how well a text names a field: from 1 for its best caption alone, to -1 for one of its `not_captions`.

    The caption nearest the end of the text decides, and of two that overlap, the longer.
    """
    found = find_captions(text, captions + not_captions)
    if not found:
        return 0.0
    last = max(found, key=lambda each: (each.end, -each.start))
    against = [each for each in found if each.rank >= len(captions)]
    shares_segment = (each for each in against if "\t" not in text[each.end : last.start])
    if last in against or not all(map(last.covers, shares_segment)):
        return -1.0
    own_segment = text[text.rfind("\t", 0, last.start) + 1 :]
    share = sum(map(str.isalpha, text[last.start : last.end])) / max(1, sum(map(str.isalpha, own_segment)))
    rank = last.rank * min(1, _MOST_RANKS / len(captions))
    return 1 / (1 + 0.15 * rank) * (0.5 + 0.5 * share)  # "Total" says more than "Total savings"


def caption_words(text: str) -> list[str]:
    """Returns the words of a text that could be part of a caption, which leaves out its numbers."""
    return [token for token in _TOKEN.findall(text) if not token.isdecimal()]


def caption_starts(captions: tuple[str, ...]) -> frozenset[str]:
    """Returns keys of which a text's `word_keys` have one, if it has any of the captions without a slip."""
    return _keys_of(captions).starts


@lru_cache(maxsize=4096)
def word_keys(text: str) -> frozenset[str]:
    return frozenset(key for _, _, key in _tokens(text))


class _CaptionKeys(NamedTuple):
    ranks: dict[str, int]
    """By key."""
    long: list[str]
    """The keys that are long enough to be known with a slip."""
    longest: int
    starts: frozenset[str]
    """Each start of each key."""


@lru_cache(maxsize=1024)
def _keys_of(captions: tuple[str, ...]) -> _CaptionKeys:
    ranks: dict[str, int] = {}
    for rank, caption in enumerate(captions):
        ranks.setdefault(_key(caption), rank)
    long = [key for key in ranks if len(key) >= _SHORTEST_MISREAD]
    starts = frozenset(key[:end] for key in ranks for end in range(len(key) + 1))
    return _CaptionKeys(ranks, long, max(map(len, ranks), default=0), starts)


def _key(caption: str) -> str:
    return "".join(map(_token_key, _TOKEN.findall(caption)))


@lru_cache(maxsize=65536)
def _token_key(token: str) -> str:
    bare = "".join(each for each in unicodedata.normalize("NFKD", fold(token)) if not "\u0300" <= each <= "\u036f")
    return bare if bare.isdecimal() else fold_lookalikes(bare, "captions")


@lru_cache(maxsize=32768)
def _by_tokens(text: str, captions: tuple[str, ...], with_slips: bool) -> tuple[CaptionMatch, ...]:
    keys = _keys_of(captions)
    exact, near = [], []
    for start, end, key in _runs_of_tokens(text, keys, with_slips):
        if key in keys.ranks:
            exact.append(CaptionMatch(start, end, keys.ranks[key]))
        elif with_slips and (match := _with_slip(text, start, end, key, keys)):
            near.append(match)
    apart = [match for match in near if not any(each.rank == match.rank and each.overlaps(match) for each in exact)]
    return tuple(exact + apart)


def _runs_of_tokens(text: str, keys: _CaptionKeys, with_slips: bool) -> Iterator[tuple[int, int, str]]:
    """Yields the start, end and key of each run of words that could be a caption."""
    tokens = _tokens(text)
    for first, (start, _, opening) in enumerate(tokens):
        if not (with_slips or opening in keys.starts):
            continue
        key = ""
        for _, end, token in tokens[first : first + keys.longest]:
            is_too_long = key and len(key + token) > keys.longest + 1
            key += token
            if is_too_long or not (with_slips or key in keys.starts):
                break
            yield start, end, key


@lru_cache(maxsize=4096)
def _tokens(text: str) -> list[tuple[int, int, str]]:
    return [(*match.span(), _token_key(match[0])) for match in _TOKEN.finditer(text)]


def _with_slip(text: str, start: int, end: int, key: str, keys: _CaptionKeys) -> CaptionMatch | None:
    """Returns the caption that a run of words is but for a slip, or that it begins with."""
    if len(key) < _SHORTEST_MISREAD - 1 or any(map(str.isdecimal, key)):
        return None
    if nearest := _nearest_key(key, keys.long):
        return CaptionMatch(start, end, keys.ranks[nearest], False) if _is_likely_slip(key, nearest) else None
    if key[:_SHORTEST_MISREAD] not in keys.starts:
        return None
    glued = max(filter(key.startswith, keys.long), key=len, default="")
    if glued and text[start:end].isalpha():
        return CaptionMatch(start, min(end, start + len(glued)), keys.ranks[glued], False)
    return None


def _nearest_key(key: str, among: list[str]) -> str | None:
    from rapidfuzz import distance, process

    slips = 2 if len(key) >= _SHORTEST_WITH_TWO_SLIPS else 1
    best = process.extractOne(key, among, scorer=distance.Levenshtein.distance, score_cutoff=slips)
    return best[0] if best else None


def _is_likely_slip(read: str, caption: str) -> bool:
    """Returns whether OCR made one key of the other. A short word that grew or begins otherwise is another word."""
    if len(read) >= _SHORTEST_WITH_ANY_SLIP or read == caption[1:]:
        return True
    return read[0] == caption[0] and len(read) <= len(caption)

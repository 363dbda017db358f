"""Glyphs that don't stand for what they show, told by their shapes and not by any language's words."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import regex

from projects.pages.layer.glyphs import Glyph, GlyphTable, is_unknown
from projects.pages.layer.shapes import COMMON, Outline, are_bars, likeness, most_like, shapes
from schema.page.lookalikes import are_drawn_alike

SAMPLED = 5
"""A font's commonest glyphs that are looked at first, beside its digits."""
LEAST_GLYPHS = 3
"""A font with fewer kinds on the page may be one of bullets or ticks."""
# Likenesses. A glyph of an ordinary font has over 0.85 to its own character, and about 0.5 to another.
UNLIKE = 0.55
LIKE = 0.8
ALIKE = 0.91
CLEAR_LEAD = 0.3
LEAD = 0.13

_MODELLED = regex.compile(r"[\p{Latin}\p{Greek}\p{Cyrillic}!-~¡-ÿ€]")
_HAS_ONE_MODEL = regex.compile(r"[\p{Arabic}\p{Hebrew}\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}\p{Thai}\p{Nd}]")
_IN_MANY_SCRIPTS = "lIi1oO0DnuUTL"


class _Look(NamedTuple):
    outline: Outline
    text: str
    shape: np.ndarray
    own: float | None
    """Its likeness to what it stands for, if there are models enough for that to tell."""
    other: str
    best: float
    """Its likeness to `other`, the common letter or digit that it is most like."""

    @property
    def is_doubtful(self) -> bool:
        if self.own is None:
            return self.best >= LIKE
        return self.own < UNLIKE or self._is_another(LIKE, LEAD)

    @property
    def is_latin(self) -> bool:
        return self.best >= ALIKE and self.other not in _IN_MANY_SCRIPTS

    @property
    def is_plainly_another(self) -> bool:
        among_digits = self.text.isdigit() and self.other.isdigit()
        return self.text in COMMON and self._is_another(ALIKE, LEAD if among_digits else CLEAR_LEAD)

    def is_false(self, *, in_font_of_text: bool) -> bool:
        """Whether it is plainly another character, or stands for nothing and is no ornament.

        In a font of text, a glyph that stands for nothing is a ligature, a digit or a sign.
        """
        if in_font_of_text:
            return self.is_plainly_another or is_unknown(self.text)
        if is_unknown(self.text):
            return self.best >= ALIKE and self.other in "23456789"
        return self.is_plainly_another and self.other.isdigit()

    def _is_another(self, like: float, lead: float) -> bool:
        if self.own is None or self.best < like or self.best - self.own < lead:
            return False
        return not are_drawn_alike(self.text, self.other)


def false_glyphs(table: GlyphTable, fonts: Sequence[Any], seen: np.ndarray) -> np.ndarray:
    """Says for each glyph whether it stands for something other than what it shows."""
    false = np.zeros(len(seen), bool)
    by_font = _kinds_by_font(table, fonts, seen)
    for font in _doubtful(by_font):
        looks = _looks(by_font[font])
        in_font = seen & (table.font == font)
        if _is_false(looks) and _spells_words(table, in_font):
            false |= in_font
        else:
            false |= in_font & np.isin(table.gid, _false_among_true(looks))
    # The file may give the text of a cluster in which such a glyph is one.
    for number in np.flatnonzero(false).tolist():
        false[number] = len(table.glyphs[number].text) > 0
    return false


def _kinds_by_font(table: GlyphTable, fonts: Sequence[Any], seen: np.ndarray) -> dict[int, list[tuple[Outline, str]]]:
    """Returns each font's kinds of glyph with what they stand for, commonest first."""
    numbers = np.flatnonzero(seen)
    keys = table.font[numbers] << 32 | table.gid[numbers]
    kinds, first, counts = np.unique(keys, return_index=True, return_counts=True)
    by_font: dict[int, list[tuple[Outline, str]]] = {}
    for kind in np.argsort(-counts, kind="stable").tolist():
        font = int(kinds[kind] >> 32)
        glyph = table.glyphs[numbers[first[kind]]]
        if _has_telling_shape(glyph, table.ink[glyph.number]):
            outline = Outline(fonts[font], int(table.gid[glyph.number]), bool(table.mirrored[glyph.number]))
            by_font.setdefault(font, []).append((outline, glyph.text))
    return by_font


def _has_telling_shape(glyph: Glyph, ink: np.ndarray) -> bool:
    """Whether it is one character with enough shape to judge by, which points and dashes lack."""
    left, top, right, bottom = ink
    height = right - left if glyph.angle % 180 == 90 else bottom - top
    return len(glyph.text) == 1 and (is_unknown(glyph.text) or (height > 0.35 * glyph.size and glyph.text != " "))


def _doubtful(by_font: dict[int, list[tuple[Outline, str]]]) -> set[int]:
    """Returns the fonts that a sample doesn't clear."""
    sample = []
    for font, glyphs in by_font.items():
        for rank, (outline, text) in enumerate(glyphs):
            if rank < SAMPLED or text.isdigit() or is_unknown(text):
                sample.append((font, (outline, text)))
    looks = _looks([glyph for _, glyph in sample])
    return {font for (font, _), look in zip(sample, looks, strict=True) if look.own is None or look.is_doubtful}


def _looks(glyphs: list[tuple[Outline, str]]) -> list[_Look]:
    if not glyphs:
        return []
    found = shapes([outline for outline, _ in glyphs])
    return [
        _Look(outline, text, shape, likeness(shape, text) if _MODELLED.match(text) else None, *nearest)
        for (outline, text), shape, nearest in zip(glyphs, found, most_like(found), strict=True)
    ]


def _is_false(looks: list[_Look]) -> bool:
    """Whether a whole font's glyphs stand for the wrong characters, or for none."""
    if len(looks) < LEAST_GLYPHS or are_bars([look.outline for look in looks]):
        return False
    modelled = [look for look in looks if look.own is not None]
    others = [look for look in looks if look.own is None and not is_unknown(look.text)]
    unknown = len(looks) - len(modelled) - len(others)
    return unknown > len(looks) / 2 or _are_doubtful(modelled) or _are_latin(others) or _is_shuffled(others)


def _are_doubtful(looks: list[_Look]) -> bool:
    return sum(look.is_doubtful for look in looks) >= max(LEAST_GLYPHS, 0.4 * len(looks))


def _are_latin(looks: list[_Look]) -> bool:
    return sum(look.is_latin for look in looks) >= max(LEAST_GLYPHS, 0.5 * len(looks))


def _is_shuffled(looks: list[_Look]) -> bool:
    """Whether glyphs of scripts with one model only are no more like their own characters than like the others'."""
    looks = [look for look in looks if look.text.isalnum() and _HAS_ONE_MODEL.match(look.text)][:24]
    if len(looks) < 10:
        return False
    scores = np.array([[likeness(look.shape, other.text) or 0 for other in looks] for look in looks])
    outdone_by = (scores > scores.diagonal()[:, None]).mean(axis=1)
    return bool(np.median(outdone_by) > 0.12)


def _spells_words(table: GlyphTable, in_font: np.ndarray) -> bool:
    """Whether a font has different glyphs side by side, unlike one of symbols."""
    pairs = np.flatnonzero(in_font[:-1] & in_font[1:] & (table.gid[:-1] != table.gid[1:]))
    beside = (abs(table.glyphs[at + 1].start - table.glyphs[at].end) < 0.5 * table.size[at] for at in pairs.tolist())
    return sum(beside) >= LEAST_GLYPHS - 1


def _false_among_true(looks: list[_Look]) -> list[int]:
    """Returns the false glyphs of a font that is otherwise true."""
    is_text = sum(look.text.isalnum() and not look.is_doubtful for look in looks) >= LEAST_GLYPHS
    return [look.outline.gid for look in looks if look.is_false(in_font_of_text=is_text)]

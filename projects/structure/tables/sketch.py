"""A table's phrases and rules, straightened and measured in text heights, so that no limit depends on size."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, quantiles
from typing import NamedTuple

from schema.geometry import Box
from schema.words import Word

WORD_GAP = 0.9
NUMBER_GAP = 0.55
SAME_LINE = 0.5
_LEADER = re.compile(r"[.·…_]{4,}$|…{2,}$")
_BULLET = re.compile(r"[•▪■●○◦‣\ue000-\uf8ff]")
_NO_VALUE = re.compile(r"[-–—−.†‡#*]+|n[./]?a\.?", re.IGNORECASE)


class RuledLine(NamedTuple):
    """A ruled line or the edge of a shaded area."""

    at: float
    start: float
    end: float


class CellPhrase(NamedTuple):
    """Words side by side that belong in one cell."""

    words: tuple[Word, ...]
    box: Box

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def is_value(self) -> bool:
        return is_value(self.text)


Line = list[CellPhrase]


@dataclass(frozen=True)
class Sketch:
    lines: list[Line]
    """Top down, each left to right."""
    across: list[RuledLine]
    down: list[RuledLine]
    space: float
    """The usual gap between words."""
    leaders: list[Box]

    @property
    def box(self) -> Box:
        return box_of(phrase for line in self.lines for phrase in line)


def phrase_of(words: Sequence[Word]) -> CellPhrase:
    return CellPhrase(tuple(words), Box.union(word.box for word in words))


def box_of(phrases: Iterable[CellPhrase]) -> Box:
    return Box.union(phrase.box for phrase in phrases)


def level(line: Line) -> float:
    return median(word.box.centre[1] for phrase in line for word in phrase.words)


def is_value(text: str) -> bool:
    """A number, a date or a mark for none: something that doesn't wrap."""
    return sum(map(str.isdigit, text)) > sum(map(str.isalpha, text)) or bool(_NO_VALUE.fullmatch(text))


def ruled_share(rules: Iterable[RuledLine], at: float, start: float, end: float) -> float:
    """How much of a stretch the rules at one position cover."""
    lengths = (min(end, rule.end) - max(start, rule.start) for rule in rules if rule.at == at)
    return sum(length for length in lengths if length > 0) / max(end - start, 1e-9)


def sketch_of(words: Sequence[Word], across: list[RuledLine], down: list[RuledLine]) -> Sketch:
    lines = [kept for line in _lines(words) if (kept := _without_leaders(line))]
    leaders = [word.box for word in words if word.text == "." or _LEADER.search(word.text)]
    spaces = [
        after.box.left - before.box.right
        for line in lines
        for before, after in pairwise(line)
        if before.text[-1].isalpha() and after.text[0].isalpha() and after.box.left - before.box.right < 1.4
    ]
    # Monospaced type has wide spaces. The lower quartile, as some of these gaps are between columns.
    space = quantiles(spaces)[0] if len(spaces) > 2 else WORD_GAP / 2
    widest = max(WORD_GAP, 1.6 * space)
    return Sketch([_phrases(line, down, widest) for line in lines], across, down, space, leaders)


def _lines(words: Sequence[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.box.centre[1]):
        if lines and word.box.centre[1] - median(other.box.centre[1] for other in lines[-1]) < SAME_LINE:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.box.left) for line in lines]


def _without_leaders(line: list[Word]) -> list[Word]:
    """Dots that lead the eye, and rules typed as dashes, fill the very gaps that show the columns."""
    if re.fullmatch(r"[-=_*]{12,}", "".join(word.text for word in line)):
        return []
    dots = [not word.text.strip(".·…") for word in line]
    kept = []
    for index, word in enumerate(line):
        neighbours = [line[other] for other in (index - 1, index + 1) if 0 <= other < len(line) and dots[other]]
        if dots[index] and any(word.box.padded(1.2, 0).overlap(other.box) for other in neighbours):
            continue
        if text := _LEADER.sub("", word.text):
            right = word.box.right if text == word.text else min(word.box.right, word.box.left + 0.65 * len(text))
            kept.append(word._replace(text=text, box=word.box._replace(right=right)))
    return kept


def _is_currency(word: Word) -> bool:
    return len(word.text) <= 3 and unicodedata.category(word.text[-1]) == "Sc" and not word.text[0].isdigit()


def _phrases(line: list[Word], down: list[RuledLine], widest: float) -> Line:
    signs = [index for index, word in enumerate(line) if _is_currency(word)]
    signs_lead = all(index + 1 < len(line) and is_value(line[index + 1].text) for index in signs)

    def belong_together(before: Word, after: Word) -> bool:
        (left, y), gap = before.box.centre, after.box.left - before.box.right
        if any(left < rule.at < after.box.centre[0] and rule.start < y < rule.end for rule in down):
            return False
        if _BULLET.fullmatch(before.text) and after.text[0].isalpha():
            return True
        if signs_lead and _is_currency(before):
            return True
        if is_value(before.text) and _is_currency(after):
            return not signs_lead and gap < 3
        if all(is_value(word.text) and any(map(str.isdigit, word.text)) for word in (before, after)):
            thousands = re.search(r"(?<![\d.,])\d{1,3}$", before.text) and re.match(r"\d{3}(?!\d)", after.text)
            return gap < (widest if thousands or before.text[-1] in ",;" else NUMBER_GAP)
        return gap < widest

    groups = [[line[0]]]
    for before, after in pairwise(line):
        if not belong_together(before, after):
            groups.append([])
        groups[-1].append(after)
    return [phrase_of(group) for group in groups]

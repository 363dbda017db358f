"""A table's phrases and rules, straightened and measured in text heights, so that no limit depends on size."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import median, quantiles

from projects.structure.phrases import Phrase, box_of, gap_between, is_value, split_into_phrases
from projects.structure.ruled_lines import RuledLine
from schema.geometry import Box
from schema.page.layout import rows
from schema.words import PageWords, Word

WORD_GAP = 0.9
NUMBER_GAP = 0.55
_LEADER = re.compile(r"[.·…_]{4,}$|…{2,}$")
_BULLET = re.compile(r"[•▪■●○◦‣\ue000-\uf8ff]")
_TYPED_RULE = re.compile(r"[-=_*]{12,}")


Line = list[Phrase]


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
    def phrases(self) -> list[Phrase]:
        return [phrase for line in self.lines for phrase in line]

    @property
    def box(self) -> Box:
        return box_of(self.phrases)


def level(line: Line) -> float:
    """Returns how far down the table a line lies."""
    return median(word.box.centre[1] for phrase in line for word in phrase.words)


def ruled_share(rules: Iterable[RuledLine], at: float, start: float, end: float) -> float:
    """Returns how much of a stretch the rules at one position cover."""
    lengths = (min(end, rule.end) - max(start, rule.start) for rule in rules if rule.at == at)
    return sum(length for length in lengths if length > 0) / max(end - start, 1e-9)


def sketch_of(words: Sequence[Word], across: list[RuledLine], down: list[RuledLine]) -> Sketch:
    """Groups a table's words into lines and phrases."""
    lines = list(filter(None, map(_without_leaders, _lines(words))))
    leaders = [word.box for word in words if word.text == "." or _LEADER.search(word.text)]
    space = _usual_space(lines)
    widest = max(WORD_GAP, 1.6 * space)
    return Sketch([_phrases(line, down, widest) for line in lines], across, down, space, leaders)


def _usual_space(lines: list[list[Word]]) -> float:
    """Measures the gap between words, which is wide in monospaced type."""
    spaces = []
    for line in lines:
        for before, after in pairwise(line):
            gap = gap_between(before, after)
            if before.text[-1].isalpha() and after.text[0].isalpha() and gap < 1.4:
                spaces.append(gap)
    # The lower quartile, as some of these gaps are between columns.
    return quantiles(spaces)[0] if len(spaces) > 2 else WORD_GAP / 2


def _lines(words: Sequence[Word]) -> list[list[Word]]:
    """Groups words into lines, as a page's are. Both axes have one unit here, so the aspect is 1."""
    return [[words[index] for index in row.indices] for row in rows(PageWords(1, tuple(words), aspect=1.0))]


def _without_leaders(line: list[Word]) -> list[Word]:
    """Drops dots that lead the eye and rules typed as dashes, which fill the very gaps that show the columns."""
    if _TYPED_RULE.fullmatch("".join(word.text for word in line)):
        return []
    kept = []
    for index, word in enumerate(line):
        text = _LEADER.sub("", word.text)
        if not text or _is_among_dots(line, index):
            continue
        right = word.box.right if text == word.text else min(word.box.right, word.box.left + 0.65 * len(text))
        kept.append(word._replace(text=text, box=word.box._replace(right=right)))
    return kept


def _is_among_dots(line: list[Word], index: int) -> bool:
    """Whether that word is only dots, and so is a close neighbour."""
    word = line[index]
    if not _is_dots(word):
        return False
    neighbours = [line[other] for other in (index - 1, index + 1) if 0 <= other < len(line)]
    return any(_is_dots(other) and word.box.padded(1.2, 0).overlap(other.box) for other in neighbours)


def _is_dots(word: Word) -> bool:
    return not word.text.strip(".·…")


def _is_currency(word: Word) -> bool:
    return len(word.text) <= 3 and unicodedata.category(word.text[-1]) == "Sc" and not word.text[0].isdigit()


def _phrases(line: list[Word], down: list[RuledLine], widest: float) -> Line:
    signs = [index for index, word in enumerate(line) if _is_currency(word)]
    signs_lead = all(index + 1 < len(line) and is_value(line[index + 1].text) for index in signs)

    def walls(before: Word, _after: Word) -> list[float]:
        y = before.box.centre[1]
        return [rule.at for rule in down if rule.start < y < rule.end]

    in_one_cell = partial(_are_in_one_cell, widest=widest, signs_lead=signs_lead)
    return split_into_phrases(line, belong_together=in_one_cell, walls=walls)


def _are_in_one_cell(before: Word, after: Word, *, widest: float, signs_lead: bool) -> bool:
    """Whether two neighbours are in one cell. `signs_lead` says that currency signs stand before their amounts."""
    gap = gap_between(before, after)
    if _BULLET.fullmatch(before.text) and after.text[0].isalpha():
        return True
    if signs_lead and _is_currency(before):
        return True
    if is_value(before.text) and _is_currency(after):
        return not signs_lead and gap < 3
    if _are_separate_numbers(before.text, after.text):
        return gap < NUMBER_GAP
    return gap < widest


def _are_separate_numbers(before: str, after: str) -> bool:
    """Whether both are numbers, and neither the thousands of one number nor the items of a list."""
    if not all(is_value(text) and any(map(str.isdigit, text)) for text in (before, after)):
        return False
    are_thousands = re.search(r"(?<![\d.,])\d{1,3}$", before) and re.match(r"\d{3}(?!\d)", after)
    return not are_thousands and before[-1] not in ",;"

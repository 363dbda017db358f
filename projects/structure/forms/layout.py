"""A form's phrases and ruled lines, and the cell that they make round a value.

Boxes here are on the upright page, with both axes in page heights, so that gaps across and down compare. A wall is a
ruled line that runs down, and a floor one that runs across.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import median

import regex

from projects.structure.phrases import Phrase, asks, gap_between, split_into_phrases, text_of_all
from schema.geometry import Box
from schema.page.layout import as_read, rows, span_box
from schema.words import PageWords, Word

_FILLER = regex.compile(r"[_…]+|\.{3,}|-{3,}|^\W?\.$|[☐☑☒□❏❑|]|\[ ?[xX]? ?\]|\( ?X? ?\)")
_CAPTION_IN_WORD = regex.compile(r"\P{N}*\p{L}\P{N}*[:：]")
_PHRASE_GAP = 0.9
"""In text heights."""


class FormLayout:
    def __init__(
        self, page: PageWords, rules: Iterable[Box], values: Sequence[Box], fields: Sequence[Box] = ()
    ) -> None:
        """Takes boxes in the coordinates of places. What is printed in `values` or `fields` is in no phrase."""
        self._turn = page.turn
        self._aspect = page.upright.aspect
        self.line = median([word.box.height for word in page.upright.words] or [0.012])
        """The height of ordinary text."""
        lines = list(map(self.upright, rules))
        self.across = [line for line in lines if line.width > line.height]
        self.down = [line for line in lines if line.width <= line.height]
        self._left_out = [self.upright(box) for box in (*values, *fields)]
        self.rows = list(filter(None, (self._split(page, row.indices) for row in rows(page))))
        self.phrases = list(chain.from_iterable(self.rows))

    def upright(self, place: Box) -> Box:
        left, top, right, bottom = place.turned(self._turn)
        return Box(left * self._aspect, top, right * self._aspect, bottom)

    def place(self, box: Box) -> Box:
        return Box(box.left / self._aspect, box.top, box.right / self._aspect, box.bottom).turned(-self._turn).clamped()

    def _split(self, page: PageWords, indices: Sequence[int]) -> list[Phrase]:
        """Splits a row into phrases. A word that is left out ends one."""
        runs: list[dict[int, Word]] = [{}]
        for index in indices:
            if word := self._word(page, index):
                runs[-1][index] = word
            else:
                runs.append({})
        return [phrase for run in filter(None, runs) for phrase in self._phrases_of(page, run)]

    def _phrases_of(self, page: PageWords, run: dict[int, Word]) -> Iterator[Phrase]:
        """Yields the phrases of words side by side, each with its text in the order in which it is read."""
        indices = iter(run)
        line = list(run.values())
        for phrase in split_into_phrases(line, belong_together=self._belong_together, walls=self._walls_at_gap):
            own = as_read(page, list(islice(indices, len(phrase.words))))
            yield Phrase(text_of_all(run[index] for index in own), phrase.box)

    def _word(self, page: PageWords, index: int) -> Word | None:
        """Returns a word without fillers and without what is left out, or None if nothing remains of it."""
        word = page.words[index]
        text, box = word.text, self.upright(word.box)
        if any(out.overlap(box) > 0.3 * min(box.area, out.area) for out in self._left_out):
            # A value may be the end of a word, as in Total:9.00, and OCR may join a checkbox to a word.
            if caption := _CAPTION_IN_WORD.match(text):
                text, box = caption[0], self.upright(span_box(page, [index], *caption.span()))
            if any(out.overlap(box) > 0.5 * box.area for out in self._left_out):
                return None
        text = " ".join(_FILLER.sub(" ", text).split())
        return word._replace(text=text, box=box) if text else None

    def _belong_together(self, before: Word, after: Word) -> bool:
        if asks(before.text) and after.text != ":":
            return False
        return gap_between(before, after) <= _PHRASE_GAP * max(before.box.height, after.box.height, self.line)

    def _walls_at_gap(self, before: Word, after: Word) -> list[float]:
        return self.walls(after.box) if gap_between(before, after) > 0 else []

    def level_with(self, box: Box) -> list[Phrase]:
        """Returns the phrases that lie at this box's height."""
        return [each for each in self.phrases if each.box.shared_height(box) > 0.3 * min(each.box.height, box.height)]

    def within(self, box: Box) -> list[Phrase]:
        """Returns the phrases whose centres lie in this box."""
        return [each for each in self.phrases if box.contains(*each.box.centre)]

    def walls(self, box: Box) -> list[float]:
        """Returns the positions of the walls at this box's level."""
        y = box.centre[1]
        return [line.centre[0] for line in self.down if line.top < y < line.bottom and line.height > 1.3 * box.height]

    def between_walls(self, box: Box, x: float) -> tuple[float | None, float | None]:
        """Returns the nearest wall to the left of `x` and the nearest to its right, at this box's level."""
        walls = self.walls(box)
        return max((w for w in walls if w < x), default=None), min((w for w in walls if w >= x), default=None)

    def floors(self, x: float, top: float, bottom: float) -> list[Box]:
        """Returns the floors that are met on the way down at `x`."""
        found = (line for line in self.across if line.left <= x <= line.right and top < line.centre[1] < bottom)
        return sorted(found, key=lambda line: line.centre[1])

    def cell(self, value: Box) -> Box | None:
        """Returns the ruled cell round a value. An open-sided table's outer cells end where their lines do."""
        x = value.centre[0]
        slack = 0.4 * min(self.line, value.height)
        over = self.floors(x, 0, value.top + slack)
        under = self.floors(x, value.bottom - slack, 1)
        left, right = self.between_walls(value, x)
        if not (over and under) or (left is None and right is None):
            return None
        roof, floor = over[-1], under[0]
        cell = Box(floor.left if left is None else left, roof.centre[1], right or floor.right, floor.centre[1])
        if floor.left > cell.left + self.line or floor.right < cell.right - self.line:
            return None  # an underline inside a frame
        return cell if cell.height < value.height + 8 * self.line else None

    def underline(self, value: Box) -> Box | None:
        """Returns the blank that a value is written on, if it has one."""
        slack = 0.4 * min(self.line, value.height)
        for line in self.floors(value.centre[0], value.bottom - slack, value.bottom + self.line):
            beside = (phrase.box for phrase in self.phrases if phrase.box.shared_height(value) > slack)
            if not any(box.shared_width(line) > box.width / 2 for box in beside):
                return Box.union([value, line])
        return None

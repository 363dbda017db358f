"""A form's phrases and ruling lines, and the cell that they make round a value.

Boxes here are on the upright page, with both axes in page heights, so that gaps across and down compare.
"""

from collections.abc import Iterable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

import regex

from schema.geometry import Box
from schema.page.layout import as_read, rows, span_box, text_of
from schema.words import PageWords

_FILLER = regex.compile(r"[_…]+|\.{3,}|-{3,}|^\W?\.$|[☐☑☒□❏❑|]|\[ ?[xX]? ?\]|\( ?X? ?\)")
_NO_VALUE = regex.compile(r"(?i)n\.?/?a\.?|nil|none|x|\W*\d[\d\W]*\p{Ll}{0,3}\W*|\p{Lu}{1,3} ?\d+[.,]\d\d")
_PHRASE_GAP = 0.9
"""In text heights."""


class FormPhrase(NamedTuple):
    text: str
    box: Box

    @property
    def is_wordy(self) -> bool:
        """Rather than a figure, or something that stands in for one."""
        return any(map(str.isalpha, self.text)) and not _NO_VALUE.fullmatch(self.text)

    @property
    def asks(self) -> bool:
        return self.text.endswith((":", "：", "?", "？"))


def shared_width(a: Box, b: Box) -> float:
    return min(a.right, b.right) - max(a.left, b.left)


def shared_height(a: Box, b: Box) -> float:
    return min(a.bottom, b.bottom) - max(a.top, b.top)


class FormLayout:
    def __init__(
        self, page: PageWords, rules: Iterable[Box], values: Sequence[Box], fields: Sequence[Box] = ()
    ) -> None:
        """Given boxes are places. What is printed in `values` or in the form's `fields` is in no phrase."""
        self._turn, self._aspect = page.turn, page.upright.aspect
        self.line = median([word.box.height for word in page.upright.words] or [0.012])
        """The height of ordinary text."""
        lines = [self.upright(rule) for rule in rules]
        self.across = [line for line in lines if line.width > line.height]
        self.down = [line for line in lines if line.width <= line.height]
        self._left_out = [self.upright(box) for box in (*values, *fields)]
        self.rows = [phrases for row in rows(page) if (phrases := list(self._phrases(page, row.indices)))]

    def upright(self, place: Box) -> Box:
        left, top, right, bottom = place.turned(self._turn)
        return Box(left * self._aspect, top, right * self._aspect, bottom)

    def place(self, box: Box) -> Box:
        return Box(box.left / self._aspect, box.top, box.right / self._aspect, box.bottom).turned(-self._turn).clamped()

    def _phrases(self, page: PageWords, indices: Sequence[int]) -> Iterator[FormPhrase]:
        groups: list[list[tuple[int, FormPhrase]]] = [[]]
        for index in indices:
            word = self._word(page, index)
            if word is None or (groups[-1] and self._parted(groups[-1][-1][1], word)):
                groups.append([])
            if word:
                groups[-1].append((index, word))
        for group in map(dict, filter(None, groups)):
            text = " ".join(group[index].text for index in as_read(page, list(group)))
            yield FormPhrase(text, Box.union(word.box for word in group.values()))

    def _word(self, page: PageWords, index: int) -> FormPhrase | None:
        text, box = text_of(page, [index]), self.upright(page.words[index].box)
        if any(out.overlap(box) > 0.3 * min(box.area, out.area) for out in self._left_out):
            # A value may be the end of a word, as in Total:9.00, and OCR may join a checkbox to a word.
            if caption := regex.match(r"\P{N}*\p{L}\P{N}*[:：]", text):
                text, box = caption[0], self.upright(span_box(page, [index], *caption.span()))
            if any(out.overlap(box) > 0.5 * box.area for out in self._left_out):
                return None
        text = " ".join(_FILLER.sub(" ", text).split())
        return FormPhrase(text, box) if text else None

    def _parted(self, before: FormPhrase, after: FormPhrase) -> bool:
        gap, height = after.box.left - before.box.right, max(before.box.height, after.box.height, self.line)
        if gap > _PHRASE_GAP * height or (before.asks and after.text != ":"):
            return True
        return any(before.box.centre[0] < x < after.box.centre[0] for x in self.walls(after.box) if gap > 0)

    def walls(self, box: Box) -> list[float]:
        """Where lines run down through this box's level."""
        y = box.centre[1]
        return [line.centre[0] for line in self.down if line.top < y < line.bottom and line.height > 1.3 * box.height]

    def between_walls(self, box: Box, x: float) -> tuple[float | None, float | None]:
        walls = self.walls(box)
        return max((w for w in walls if w < x), default=None), min((w for w in walls if w >= x), default=None)

    def floors(self, x: float, top: float, bottom: float) -> list[Box]:
        """Lines across that are met on the way down."""
        found = (line for line in self.across if line.left <= x <= line.right and top < line.centre[1] < bottom)
        return sorted(found, key=lambda line: line.centre[1])

    def cell(self, value: Box) -> Box | None:
        """The ruled cell round a value. An open-sided table's outer cells end where their lines do."""
        x, slack = value.centre[0], 0.4 * min(self.line, value.height)
        over, under = self.floors(x, 0, value.top + slack), self.floors(x, value.bottom - slack, 1)
        left, right = self.between_walls(value, x)
        if not (over and under) or (left is None and right is None):
            return None
        roof, floor = over[-1], under[0]
        if (left is not None and floor.left > left + self.line) or (
            right is not None and floor.right < right - self.line
        ):
            return None  # an underline inside a frame
        cell = Box(floor.left if left is None else left, roof.centre[1], right or floor.right, floor.centre[1])
        return cell if cell.height < value.height + 8 * self.line else None

    def underline(self, value: Box) -> Box | None:
        """The blank that a value is written on."""
        slack = 0.4 * min(self.line, value.height)
        for line in self.floors(value.centre[0], value.bottom - slack, value.bottom + self.line):
            beside = (phrase.box for row in self.rows for phrase in row if shared_height(phrase.box, value) > slack)
            if not any(shared_width(box, line) > box.width / 2 for box in beside):
                return Box.union([value, line])
        return None

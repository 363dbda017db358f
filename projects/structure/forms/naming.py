"""What a value on a form could be called, and the cell that it sits in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from projects.editing.extra_fields import JOINT, LONGEST_NAME
from projects.pages.source import Source
from projects.pages.words import page_words
from projects.structure.forms.checkboxes import checkboxes
from projects.structure.forms.fillable import Fillable, fillables
from projects.structure.forms.headings import column_headings, row_heading
from projects.structure.forms.layout import FormLayout
from projects.structure.phrases import Phrase
from schema.fields import Kind
from schema.geometry import Box
from schema.labels import Place, first_printing
from schema.page.layout import text_of
from schema.page.picking import words_in
from schema.values.kinds import likely_kind
from schema.words import PageWords

_NUMBERING = regex.compile(r"^(?:0\d|\d{1,2}[a-z]?[.)]|\p{L}[.)]|\(\w{1,2}\)|[•·*-])\s+(?=\p{L}{2})")
_LONGEST_CAPTION = 70
"""Longer text is a sentence, unless it ends as a question does."""
_LEFT, _RIGHT = -1, 1


class Spot(NamedTuple):
    names: list[str]
    """Best first. Empty where nothing is printed nearby."""
    cell: Place | None
    kind: Kind


def describe(source: Source, page: int, places: tuple[Place, ...]) -> Spot:
    """Proposes names, a cell and a kind for the value at these places. Run it in a worker."""
    from projects.structure.forms.ink import page_ink

    boxes = [place.box for place in first_printing(places) if place.page == page]
    if not boxes:
        return Spot([], None, "text")
    marks = [each.box for each in checkboxes(source, page)]
    return describe_among(page_words(source, page), boxes, page_ink(source, page).rules, fillables(source, page), marks)


def describe_among(
    words: PageWords,
    boxes: Sequence[Box],
    rules: Sequence[Box] = (),
    fields: Sequence[Fillable] = (),
    marks: Sequence[Box] = (),
) -> Spot:
    """Does the work of `describe`, given the page's words, ruled lines, declared form fields and checkboxes."""
    whole = Box.union(boxes)
    mark = _checkbox_under(whole, marks)
    field = next((each for each in fields if each.box.contains(*boxes[0].centre)), None)
    kind = _kind_of(words, boxes, mark)
    layout = FormLayout(words, rules, boxes, [*(each.box for each in fields), *marks])
    value = layout.upright(whole)
    ruled_cell = layout.cell(value)
    own_box = field.box if field else mark
    if own_box:
        start = layout.upright(own_box)
        cell: Box | None = start
    else:
        start = layout.upright(boxes[0])
        cell = ruled_cell or layout.underline(value)
    if kind == "checkbox":
        names = _checkbox_names(layout, start)
    else:
        names = _ValueOnForm(layout, start, ruled_cell, is_declared=field is not None).names(kind)
    place = Place(page=words.page, box=layout.place(cell)) if cell else None
    return Spot(_distinct_names(names, field), place, kind)


def _checkbox_under(value: Box, marks: Sequence[Box]) -> Box | None:
    return next((box for box in marks if box.overlap(value) > 0.5 * value.area or box.iou(value) > 0.3), None)


def _kind_of(words: PageWords, boxes: Sequence[Box], mark: Box | None) -> Kind:
    printed = " ".join(text_of(words, words_in(words, box)) for box in boxes)
    if mark is not None and (len(printed) <= 3 or mark == Box.union(boxes)):
        return "checkbox"
    return likely_kind(regex.sub(r"^\D+:", "", printed))


def _distinct_names(printed: list[str], field: Fillable | None) -> list[str]:
    """Tidies the names, with a declared field's own last, and drops empty and repeated ones."""
    names = [*printed, field.name] if field else printed
    return list(dict.fromkeys(filter(None, map(_tidy, names))))


@dataclass(frozen=True)
class _ValueOnForm:
    """A value that is no checkbox. Its possible names are scored from 0 to 1."""

    layout: FormLayout
    box: Box
    cell: Box | None
    is_declared: bool
    """The PDF has a form field there."""

    def names(self, kind: Kind) -> list[str]:
        """Returns the caption to the left, the one above and the table's headings, best first."""
        left = _beside(self.layout, self.box, _LEFT)
        above = _above(self.layout, self.box)
        scored = []
        if left:
            scored.append((self._score_left(left), _with_first_line(self.layout, left)))
        if above:
            scored.append((self._score_above(above, left), above.text))
        scored += self._scored_headings(kind, left)
        return [name for _, name in sorted(scored, key=lambda each: -each[0])]

    def _score_left(self, left: Phrase) -> float:
        if not left.is_wordy:
            return 0.05
        if left.asks:
            return 0.9
        is_near = self.box.left - left.box.right < 12 * self.layout.line
        return 0.6 if is_near else 0.4

    def _score_above(self, above: Phrase, left: Phrase | None) -> float:
        if not _may_be_caption(above):
            return 0.1
        if self._is_only_caption_in_cell(above, left):
            is_smaller = above.box.height < 0.9 * self.box.height
            return 0.85 if above.asks or is_smaller or self.is_declared else 0.65
        is_aligned = abs(above.box.left - self.box.left) < 2 * self.layout.line or self.is_declared
        score = 0.5 if is_aligned else 0.3
        return score + 0.15 if above.asks else score

    def _is_only_caption_in_cell(self, above: Phrase, left: Phrase | None) -> bool:
        if self.cell is None or self.cell.height >= 5 * self.layout.line:
            return False
        return self.cell.contains(*above.box.centre) and not (left and self.cell.contains(*left.box.centre))

    def _scored_headings(self, kind: Kind, left: Phrase | None) -> list[tuple[float, str]]:
        row = row_heading(self.layout, self.box)
        columns = column_headings(self.layout, self.box, row, is_figure=kind != "text")
        if not columns:
            return []
        parts = [row.text, *columns] if row else columns
        is_captioned_field = self.is_declared and left and left.is_wordy and not self.cell
        in_full = JOINT.join(filter(None, map(_tidy, parts)))
        scored = [(0.55 if is_captioned_field else 0.8, in_full), (0.35, JOINT.join(columns))]
        if row:
            scored.append((0.45, row.text))
        return scored


def _may_be_caption(phrase: Phrase) -> bool:
    return phrase.is_wordy and (phrase.asks or len(phrase.text) < _LONGEST_CAPTION)


def _checkbox_names(layout: FormLayout, mark: Box) -> list[str]:
    """Returns a checkbox's captions, its question and its table's headings, best first."""
    in_table = _names_in_table(layout, mark)
    captions = _captions_beside(layout, mark)
    if not captions:
        above = _above(layout, mark)
        return [*in_table, above.text] if above else in_table
    gap, nearest = captions[0]
    own = _with_question(layout, mark, nearest)
    if in_table and gap > 2 * layout.line and layout.cell(mark):
        return [*in_table, *own]
    return [*own, *(caption.text for _, caption in captions[1:]), *in_table]


def _names_in_table(layout: FormLayout, mark: Box) -> list[str]:
    """Returns the one name that a checkbox's row and column give it, if it has both."""
    row = row_heading(layout, mark)
    if row and (columns := column_headings(layout, mark, row, is_figure=True)):
        return [JOINT.join(map(_tidy, (row.text, *columns)))]
    return []


def _captions_beside(layout: FormLayout, mark: Box) -> list[tuple[float, Phrase]]:
    """Returns the phrase on each side of a checkbox with its distance, nearest first."""
    captions = []
    if left := _beside(layout, mark, _LEFT):
        # Captions follow their boxes more often than they lead them.
        captions.append((mark.left - left.box.right + 0.3 * layout.line, left))
    right = _beside(layout, mark, _RIGHT)
    if right and not right.asks:
        captions.append((right.box.left - mark.right, right))
    return sorted(captions)


def _with_question(layout: FormLayout, mark: Box, caption: Phrase) -> list[str]:
    """Returns the caption alone and after its question, best first: "Yes" says little by itself."""
    questions = _questions_before(layout, mark, caption)

    def after(question: Phrase) -> str:
        return f"{_tidy(question.text)}{JOINT}{_tidy(caption.text)}"

    if level := [each for each in questions if each.box.shared_height(mark) > 0]:
        return [after(level[-1]), caption.text]
    over = [each for each in questions if 0 <= mark.top - each.box.bottom < 3 * layout.line]
    if not over:
        return [caption.text]
    return [after(over[-1]), caption.text] if len(caption.text) <= 3 else [caption.text, after(over[-1])]


def _questions_before(layout: FormLayout, mark: Box, caption: Phrase) -> list[Phrase]:
    return [each for each in layout.phrases if each.asks and each != caption and each.box.left < mark.right]


def _beside(layout: FormLayout, value: Box, side: int) -> Phrase | None:
    """Returns the nearest phrase with letters or digits on that side."""
    edge = value.right if side == _RIGHT else value.left
    on_side = [each for each in layout.level_with(value) if side * (each.box.centre[0] - edge) > 0]
    written = [each for each in on_side if any(map(str.isalnum, each.text))]
    return min(written, key=lambda each: side * each.box.centre[0], default=None)


def _above(layout: FormLayout, value: Box) -> Phrase | None:
    """Returns the first phrase of the nearest line just over a value."""
    reach = value.padded(layout.line, 0)
    near = [each for each in layout.phrases if each.box.centre[1] < value.top < each.box.bottom + 3 * layout.line]
    over = [each for each in near if each.box.shared_width(reach) > 0]
    lowest = max((each.box.centre[1] for each in over), default=0)
    return next((each for each in over if each.box.centre[1] > lowest - layout.line / 2), None)


def _with_first_line(layout: FormLayout, caption: Phrase) -> str:
    """Returns a caption's text, after the line before if it starts in lower case and began there."""
    first = _above(layout, caption.box) if caption.text[0].islower() else None
    if first is None or first.asks or not first.text[0].isupper():
        return caption.text
    is_aligned = abs(first.box.left - caption.box.left) < layout.line
    is_close = caption.box.top - first.box.bottom < layout.line
    return f"{first.text} {caption.text}" if is_aligned and is_close else caption.text


def _tidy(name: str) -> str:
    return _NUMBERING.sub("", name.strip()).strip(" :：*")[:LONGEST_NAME]

"""Checkboxes that are printed as characters, and the captions and choices that they belong to."""

import regex

from projects.suggest.rules import captions
from projects.suggest.rules.candidate import Candidate
from projects.suggest.rules.captions import Hit, stray_words
from schema.fields import FieldDef, Schema
from schema.locales import language_data
from schema.normalise import Value
from schema.page.captions import caption_words
from schema.page.lines import LinePart

_Mark = tuple[LinePart, Value]
"""A box, or a word such as yes, with what it says."""

_WORDS = language_data("rules")
_BOX = "|".join(map(regex.escape, [*_WORDS["ticked_boxes"], *_WORDS["empty_boxes"]]))
_BOX_AT_START = regex.compile(rf"\s*({_BOX})")
_BOX_AT_END = regex.compile(rf"({_BOX})\s*$")
_MOST_STRAY_WORDS = 2


def ticks_by(schema: Schema, field: FieldDef, hit: Hit) -> list[Candidate]:
    """Returns the state of the box that belongs to a caption."""
    line = hit.part.line
    if captions.is_ruled_out(field, line.segment_at(hit.part.start), hit):
        return []
    return [Candidate(value, (part,), 0.0) for part, value in _own_marks(hit.part, line.whole.values(schema, field))]


def is_ticked(choice: LinePart) -> bool | None:
    """Returns whether the box that belongs to a printed choice is ticked, or None if it has no box."""
    text = choice.line.text
    before = _BOX_AT_END.search(text[: choice.start])
    after = _BOX_AT_START.match(text[choice.end :])
    boxes_come_after = _BOX_AT_END.search(text) or not before
    box = after if after and boxes_come_after else before
    return box[1] in _WORDS["ticked_boxes"] if box else None


def _own_marks(caption: LinePart, marks: list[_Mark]) -> list[_Mark]:
    after = [(part, value) for part, value in marks if part.start >= caption.end]
    answers = [value for part, value in after if part.text.casefold() in _WORDS["answers_with_boxes"]]
    if len(answers) == 2:
        return _ticked_answers(after, answers)
    if before := _mark_before(caption, marks, has_mark_after=bool(after)):
        return [before]
    if after and stray_words(caption.line.text[caption.end : after[0][0].start]) <= _MOST_STRAY_WORDS:
        return after[:1]
    return []


def _ticked_answers(marks: list[_Mark], answers: list[Value]) -> list[_Mark]:
    """Returns each ticked box with its answer, where there is a box for yes and a box for no."""
    boxes = [(part, state) for part, state in marks if regex.fullmatch(_BOX, part.text)]
    if len(boxes) != len(answers):
        return []
    return [(box, answer) for (box, state), answer in zip(boxes, answers, strict=True) if state.key == "yes"]


def _mark_before(caption: LinePart, marks: list[_Mark], *, has_mark_after: bool) -> _Mark | None:
    """Returns the mark just before a caption, unless the line starts with words and so has its marks after them."""
    line = caption.line
    before = [(part, value) for part, value in marks if part.end <= caption.start]
    if not before or caption_words(line.text[before[-1][0].end : caption.start]):
        return None
    leading = line.text[line.segment_at(caption.start).start : before[0][0].start]
    return None if has_mark_after and caption_words(leading) else before[-1]

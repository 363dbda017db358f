"""What a value on a form could be called, and the cell that it sits in. Light to import; `describe` is for workers."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from projects.editing.extra_fields import JOINT, LONGEST_NAME
from projects.pages.source import Source
from projects.pages.words import page_words
from projects.structure.forms.checkboxes import checkboxes
from projects.structure.forms.fillable import Fillable, fillables
from projects.structure.forms.headings import column_headings, row_heading
from projects.structure.forms.layout import FormLayout, FormPhrase, shared_height, shared_width
from schema.fields import Kind
from schema.geometry import Box
from schema.labels import Place
from schema.page.layout import text_of
from schema.page.picking import words_in
from schema.values.kinds import likely_kind
from schema.words import PageWords

_NUMBERING = regex.compile(r"^(?:0\d|\d{1,2}[a-z]?[.)]|\p{L}[.)]|\(\w{1,2}\)|[•·*-])\s+(?=\p{L}{2})")
_LONGEST_LABEL = 70
"""Longer text is a sentence, unless it ends as a question does."""


class Spot(NamedTuple):
    names: list[str]
    """Best first. Empty where nothing is printed nearby."""
    cell: Place | None
    kind: Kind


def describe(source: Source, page: int, places: tuple[Place, ...]) -> Spot:
    from projects.structure.forms.ink import page_ink

    boxes = [place.box for place in places if place.page == page and place.printing == places[0].printing]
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
    """`describe`, given the page's words, ruling lines, declared form fields and checkboxes."""
    whole = Box.union(boxes)
    mark = next((box for box in marks if box.overlap(whole) > 0.5 * whole.area or box.iou(whole) > 0.3), None)
    field = next((each for each in fields if each.box.contains(*boxes[0].centre)), None)
    printed = " ".join(text_of(words, words_in(words, box)) for box in boxes)
    is_mark = mark is not None and (len(printed) <= 3 or mark == whole)
    kind = "checkbox" if is_mark else likely_kind(regex.sub(r"^\D+:", "", printed))
    layout = FormLayout(words, rules, boxes, [*(each.box for each in fields), *marks])
    value = layout.upright(whole)
    ruled = layout.cell(value)
    own = field.box if field else mark
    cell = layout.upright(own) if own else ruled or layout.underline(value)
    start = layout.upright(own or boxes[0])
    names = _checkbox_names(layout, start) if kind == "checkbox" else _names(layout, start, ruled, kind, bool(field))
    tidied = (_tidy(name) for name in (*names, *([field.name] if field else [])))
    return Spot(
        list(dict.fromkeys(filter(None, tidied))), cell and Place(page=words.page, box=layout.place(cell)), kind
    )


def _names(layout: FormLayout, value: Box, cell: Box | None, kind: Kind, is_declared: bool) -> list[str]:
    left, above = _beside(layout, value, -1), _above(layout, value)
    ranked: list[tuple[float, str]] = []
    if left:
        is_near = value.left - left.box.right < 12 * layout.line
        score = 0.9 if left.asks else 0.6 if is_near else 0.4
        ranked.append((score if left.is_wordy else 0.05, _with_first_line(layout, left)))
    if above:
        in_cell = (
            cell is not None and cell.contains(*above.box.centre) and above.is_wordy and cell.height < 5 * layout.line
        )
        is_aligned = abs(above.box.left - value.left) < 2 * layout.line or is_declared
        score = 0.5 if is_aligned else 0.3
        if in_cell and not (left and cell and cell.contains(*left.box.centre)):
            score = 0.85 if above.asks or above.box.height < 0.9 * value.height or is_declared else 0.65
        elif above.asks:
            score += 0.15
        ranked.append(
            (score if above.is_wordy and (above.asks or len(above.text) < _LONGEST_LABEL) else 0.1, above.text)
        )
    row = row_heading(layout, value)
    if columns := column_headings(layout, value, row, kind != "text"):
        parts = [_tidy(part) for part in (*([row.text] if row else []), *columns)]
        score = 0.55 if is_declared and left and left.is_wordy and not cell else 0.8
        ranked += [(score, JOINT.join(filter(None, parts))), (0.35, JOINT.join(columns))]
        ranked += [(0.45, row.text)] if row else []
    return [name for _, name in sorted(ranked, key=lambda each: -each[0])]


def _checkbox_names(layout: FormLayout, mark: Box) -> list[str]:
    left, right = (
        each if each and any(map(str.isalnum, each.text)) else None
        for each in (_beside(layout, mark, -1), _beside(layout, mark, 1))
    )
    # Labels follow their boxes more often than they lead them.
    gaps = [(mark.left - left.box.right + 0.3 * layout.line, left)] if left else []
    gaps += [(right.box.left - mark.right, right)] if right and not right.asks else []
    near = [phrase for _, phrase in sorted(gaps)]
    in_table = []
    if (row := row_heading(layout, mark)) and (columns := column_headings(layout, mark, row, True)):
        in_table = [JOINT.join(map(_tidy, (row.text, *columns)))]
    if not near:
        return [*in_table, *([above.text] if (above := _above(layout, mark)) else [])]
    # "Yes" says little without the question that it answers.
    earlier = [
        each for row in layout.rows for each in row if each.asks and each != near[0] and each.box.left < mark.right
    ]
    level = [each for each in earlier if shared_height(each.box, mark) > 0]
    over = [each for each in earlier if 0 <= mark.top - each.box.bottom < 3 * layout.line]
    asked = [f"{_tidy(question.text)}{JOINT}{_tidy(near[0].text)}" for question in (level or over)[-1:]]
    own = [*asked, near[0].text] if level or len(near[0].text) <= 3 else [near[0].text, *asked]
    is_apart = min(gaps)[0] > 2 * layout.line and layout.cell(mark) is not None
    return [*in_table, *own] if is_apart and in_table else [*own, *(each.text for each in near[1:]), *in_table]


def _beside(layout: FormLayout, value: Box, side: int) -> FormPhrase | None:
    level = (
        each
        for row in layout.rows
        for each in row
        if shared_height(each.box, value) > 0.3 * min(each.box.height, value.height)
        and side * (each.box.centre[0] - (value.right if side > 0 else value.left)) > 0
        and any(map(str.isalnum, each.text))
    )
    return min(level, key=lambda each: side * each.box.centre[0], default=None)


def _above(layout: FormLayout, value: Box) -> FormPhrase | None:
    reach = value.padded(layout.line, 0)
    over = [
        each
        for row in layout.rows
        for each in row
        if each.box.centre[1] < value.top < each.box.bottom + 3 * layout.line and shared_width(each.box, reach) > 0
    ]
    lowest = max((each.box.centre[1] for each in over), default=0)
    return next((each for each in over if each.box.centre[1] > lowest - layout.line / 2), None)


def _with_first_line(layout: FormLayout, label: FormPhrase) -> str:
    """A label that starts in lower case may have begun on the line before."""
    first = _above(layout, label.box) if label.text[0].islower() else None
    is_start = (
        first and not first.asks and first.text[0].isupper() and abs(first.box.left - label.box.left) < layout.line
    )
    return (
        f"{first.text} {label.text}"
        if first and is_start and label.box.top - first.box.bottom < layout.line
        else label.text
    )


def _tidy(name: str) -> str:
    return _NUMBERING.sub("", name.strip()).strip(" :：*")[:LONGEST_NAME]

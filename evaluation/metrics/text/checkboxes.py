"""Finding the box that belongs to a caption in a page's text."""

import regex

from evaluation.metrics.text.structure import CellStretch, Structure
from schema.normalise.checkboxes import MARK, answer_pattern

_FILLER = " \t\n:?.-_*"
"""What may stand between a box and its caption."""


def box_at(page: Structure, caption: CellStretch) -> CellStretch | None:
    """Returns the box next to a caption, or else the yes or no that ends its row."""
    row = page.rows[caption.cell.rows.start]
    start, end = min(cell.start for cell in row), max(page.whole(cell).end for cell in row)
    if box := _adjacent_box(page, caption, start, end):
        return box
    word = regex.match(rf" ?[:?\n][\s:]*({answer_pattern()})[ .]*$", page.text, pos=caption.end, endpos=end)
    return page.stretch(*word.span(1)) if word else None


def _adjacent_box(page: Structure, caption: CellStretch, row_start: int, row_end: int) -> CellStretch | None:
    """Returns the box just before or after a caption. Between two, the row's last box shows which side is meant."""

    def is_blank(start: int, end: int) -> bool:
        return start <= end and not page.text[start:end].strip(_FILLER)

    boxes = [page.stretch(*mark.span()) for mark in MARK.finditer(page.text, row_start, row_end)]
    before = next((box for box in boxes if is_blank(box.end, caption.start)), None)
    after = next((box for box in boxes if is_blank(caption.end, box.start)), None)
    if before and after:
        return after if is_blank(boxes[-1].end, row_end) else before
    return before or after

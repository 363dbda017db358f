"""The checkboxes of a page, and whether each is ticked. Light to import; the functions are for workers."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from projects.pages.source import Source
from projects.pages.words import cached_words, page_words, seen_text
from projects.structure.forms.fillable import fillables
from schema.geometry import Box
from schema.page.layout import rows, span_box
from schema.words import PageWords

_GLYPH = regex.compile(r"(?P<ticked>[☑☒⊠⊗◉⦿✓✔✗✘]|\[ ?[xX✓✔] ?\]|\( ?[X✓✔] ?\))|[☐□❏❐❑❒▢◻○◯]|\[ ?\]|\( \)")
_WRITING = regex.compile(r"[\p{L}\p{N}]")
_LOOKS_LIKE_A_BOX = frozenset("口囗ロ回区凶xXvVoO0DQ")
"""What OCR makes of boxes and ticks."""
_CLICK_REACH = 0.4
"""In sizes of the checkbox."""
SMALLEST_DRAG = 0.005


class Checkbox(NamedTuple):
    box: Box
    ticked: bool

    @property
    def value(self) -> str:
        """As a label stores it."""
        return "yes" if self.ticked else "no"


def checkboxes(source: Source, page: int) -> list[Checkbox]:
    """A PDF's own, drawn or scanned squares and circles, and characters such as ☒ and [ ], from the top down."""
    return _checkboxes(source, page, page_words(source, page))


def checkbox_at(source: Source, page: int, region: Box) -> Checkbox | None:
    """The checkbox that a click or a drag means. A drag round no known one is ticked if it holds any ink."""
    from projects.structure.forms.ink import page_ink

    region = Box.around([region[:2], region[2:]]).clamped()
    found = _checkboxes(source, page, cached_words(source, page) or seen_text(source, page))  # never waits for OCR
    x, y = region.centre
    is_drag = min(region.width, region.height) >= SMALLEST_DRAG

    def is_meant(box: Box) -> bool:
        reach = box.padded(_CLICK_REACH * box.width, _CLICK_REACH * box.height)
        return reach.contains(x, y) or (is_drag and region.overlap(box) > box.area / 2)

    if meant := [each for each in found if is_meant(each.box)]:
        return min(meant, key=lambda each: (each.box.centre[0] - x) ** 2 + (each.box.centre[1] - y) ** 2)
    if not is_drag:
        return None
    ink = page_ink(source, page)
    inked = ink.inked(region)
    # Ink with an empty middle is an outline too broken to be recognised.
    return Checkbox(inked or region, inked is not None and ink.is_ticked(inked))


def _checkboxes(source: Source, page: int, words: PageWords) -> list[Checkbox]:
    from projects.structure.forms.ink import page_ink

    ink, fields = page_ink(source, page), fillables(source, page)
    # Declared ones are judged by their ink too: the truth is what the page shows.
    declared = [Checkbox(field.box, ink.is_ticked(field.box)) for field in fields if field.is_checkbox]
    texts = [field.box for field in fields if not field.is_checkbox]
    drawn = [
        Checkbox(box, ink.is_ticked(box))
        for box in ink.outlines
        if not _is_writing(box, words) and not any(text.iou(box) > 0.5 for text in texts)
    ]
    # An empty box's character may have been ticked over, by a pen or by another character.
    typed = [
        each._replace(ticked=each.ticked or (is_square and ink.is_ticked(each.box)))
        for each, is_square in _glyphs(words)
    ]
    kept: list[Checkbox] = []
    for each in (*declared, *drawn, *typed):
        if not any(other.box.overlap(each.box) > 0.3 * min(other.box.area, each.box.area) for other in kept):
            kept.append(each)
    return sorted(kept, key=lambda each: (round(each.box.turned(words.turn).top, 2), each.box.turned(words.turn).left))


def _glyphs(words: PageWords) -> Iterator[tuple[Checkbox, bool]]:
    """Each with whether its box lies exactly round one outline."""
    for row in rows(words):
        for match in _GLYPH.finditer(row.text):
            box = span_box(words, row.indices, *match.span())
            is_exact = not words.is_scanned and len(match[0]) == 1 and any(word.box == box for word in words.words)
            yield Checkbox(box.clamped(), bool(match["ticked"])), is_exact


def _is_writing(box: Box, words: PageWords) -> bool:
    """Whether an outline is a letter in a word, or a frame round one."""
    for word in words.words:
        letters = _WRITING.findall(word.text)
        if not letters or not (shared := word.box.overlap(box)):
            continue
        is_mark = set(letters) <= _LOOKS_LIKE_A_BOX and len(letters) == 1
        if shared > 0.7 * word.box.area and not is_mark and (len(letters) > 1 or not words.is_scanned):
            return True
        if shared > 0.8 * box.area:
            # OCR often takes a box into the word beside it, where it stands at one end.
            own, whole = box.turned(words.turn), word.box.turned(words.turn)
            inner = min(own.left - whole.left, whole.right - own.right) > own.width / 2
            end = word.text[0 if own.centre[0] < whole.centre[0] else -1]
            is_letter = end.isalnum() and own.width * words.upright.aspect < 1.2 * own.height and end in "OoDQ069"
            if (
                inner
                or (is_letter and len(letters) > 1)
                or (not words.is_scanned and not _GLYPH.search(word.text) and word.text not in "xX")
            ):
                return True
    return False

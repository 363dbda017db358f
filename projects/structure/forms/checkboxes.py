"""The checkboxes of a page, and whether each is ticked."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import regex

from projects.pages.source import Source
from projects.pages.words import cached_words, page_words, seen_text
from projects.structure.forms.fillable import Fillable, fillables
from schema.geometry import Box
from schema.page.layout import rows, span_box
from schema.words import PageWords, Word

if TYPE_CHECKING:
    from projects.structure.forms.ink import Ink

_GLYPH = regex.compile(r"(?P<ticked>[☑☒⊠⊗◉⦿✓✔✗✘]|\[ ?[xX✓✔] ?\]|\( ?[X✓✔] ?\))|[☐□❏❐❑❒▢◻○◯]|\[ ?\]|\( \)")
_WRITING = regex.compile(r"[\p{L}\p{N}]")
_LOOKS_LIKE_A_BOX = frozenset("口囗ロ回区凶xXvVoO0DQ")
"""What OCR makes of boxes and ticks."""
_ROUND_CHARACTERS = "OoDQ069"
_CLICK_REACH = 0.4
"""In sizes of the checkbox."""
SMALLEST_DRAG = 0.005


class Checkbox(NamedTuple):
    box: Box
    ticked: bool

    @property
    def value(self) -> str:
        """Its state as a label stores it."""
        return "yes" if self.ticked else "no"


def checkboxes(source: Source, page: int) -> list[Checkbox]:
    """Returns a page's checkboxes from the top down. Run it in a worker.

    They are a PDF's own, drawn or scanned squares and circles, and characters such as ☒ and [ ].
    """
    return _checkboxes(source, page, page_words(source, page))


def checkbox_at(source: Source, page: int, region: Box) -> Checkbox | None:
    """Returns the checkbox that a click or a drag means. Run it in a worker.

    A drag round no known checkbox gives one that is ticked if it holds any ink.
    """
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

    ink = page_ink(source, page)
    kept: list[Checkbox] = []
    for each in (*_declared_or_drawn(ink, fillables(source, page), words), *_typed(ink, words)):
        if not any(other.box.overlap(each.box) > 0.3 * min(other.box.area, each.box.area) for other in kept):
            kept.append(each)

    def position(checkbox: Checkbox) -> tuple[float, float]:
        upright = checkbox.box.turned(words.turn)
        return round(upright.top, 2), upright.left

    return sorted(kept, key=position)


def _declared_or_drawn(ink: "Ink", fields: list[Fillable], words: PageWords) -> list[Checkbox]:
    """Returns the PDF's own checkboxes, then the outlines. All are judged by their ink, which is what a person sees."""
    boxes = [field.box for field in fields if field.is_checkbox]
    text_fields = [field.box for field in fields if not field.is_checkbox]
    for box in ink.outlines:
        if not _is_writing(box, words) and not any(field.iou(box) > 0.5 for field in text_fields):
            boxes.append(box)
    return [Checkbox(box, ink.is_ticked(box)) for box in boxes]


def _typed(ink: "Ink", words: PageWords) -> Iterator[Checkbox]:
    """Yields the checkboxes that are characters."""
    for row in rows(words):
        for match in _GLYPH.finditer(row.text):
            box = span_box(words, row.indices, *match.span())
            is_exact = not words.is_scanned and len(match[0]) == 1 and any(word.box == box for word in words.words)
            # An empty box's character may have been ticked over, by a pen or by another character.
            is_ticked_over = is_exact and ink.is_ticked(box)
            yield Checkbox(box.clamped(), bool(match["ticked"]) or is_ticked_over)


def _is_writing(box: Box, words: PageWords) -> bool:
    """Whether an outline is a letter in a word, or a frame round one."""
    for word in words.words:
        shared = word.box.overlap(box)
        if not shared or not _WRITING.search(word.text):
            continue
        if shared > 0.7 * word.box.area and _is_more_than_a_mark(word, words.is_scanned):
            return True
        if shared > 0.8 * box.area and _is_part_of_word(box, word, words):
            return True
    return False


def _is_more_than_a_mark(word: Word, is_scanned: bool) -> bool:
    letters = _WRITING.findall(word.text)
    return len(letters) > 1 or not (is_scanned or letters[0] in _LOOKS_LIKE_A_BOX)


def _is_part_of_word(box: Box, word: Word, words: PageWords) -> bool:
    """Whether an outline within a word's box is one of its letters. OCR often takes a box into a word's end."""
    if not (words.is_scanned or _GLYPH.search(word.text) or word.text in "xX"):
        return True
    own, whole = box.turned(words.turn), word.box.turned(words.turn)
    if min(own.left - whole.left, whole.right - own.right) > own.width / 2:
        return True
    end = word.text[0] if own.centre[0] < whole.centre[0] else word.text[-1]
    is_narrow = own.width * words.upright.aspect < 1.2 * own.height
    return end in _ROUND_CHARACTERS and is_narrow and len(_WRITING.findall(word.text)) > 1

"""What a page holds where a person pointed at no word."""

from typing import NamedTuple

from projects.pages.source import Source
from projects.pages.words import page_words, words_afresh
from projects.structure.forms.checkboxes import SMALLEST_DRAG, Checkbox, checkbox_at, checkboxes
from projects.structure.forms.fillable import fillables
from projects.structure.forms.layout import FormLayout
from schema.fields import FieldDef, Kind, Schema
from schema.geometry import Box
from schema.labels import Place
from schema.page.picking import pick, words_in
from schema.values.kinds import likely_kind
from schema.words import PageWords

_BOX_SIDE = 0.05
"""The most that a drag round an unrecognised checkbox measures, in page heights."""


class SpotContent(NamedTuple):
    text: str
    """Empty where the form was left empty."""
    printed: str
    places: tuple[Place, ...]
    kind: Kind
    unread: bool = False
    """There is ink that could not be read, so it must not pass for empty."""


def read_spot(source: Source, place: Place) -> SpotContent:
    """Reads a checkbox, or else the text in the dragged region or the clicked blank. Run it in a worker."""
    from projects.structure.forms.ink import page_ink

    page, box = place.page, place.box
    words = page_words(source, page)
    mark = checkbox_at(source, page, box)
    if mark and mark in checkboxes(source, page):
        return _checkbox(place, mark)
    if min(box.width, box.height) < SMALLEST_DRAG:
        box = _blank_at(source, words, box)
    if indices := words_in(words, box):
        return _text(words, indices)
    empty = SpotContent("", "", (place.but(box=box),), "text")
    if not page_ink(source, page).inked(box):
        return empty
    read = words_afresh(source, page, box)
    if mark and _is_only_a_tick(read, box, words.aspect):
        return _checkbox(place, mark)
    if read.words:
        return _text(read, list(range(len(read.words))))
    return empty._replace(unread=True)


def _is_only_a_tick(read: PageWords, box: Box, aspect: float) -> bool:
    """Whether a region is as small as a checkbox, and OCR found no more than a cross in it."""
    text = "".join(word.text for word in read.words).strip("xX")
    return max(box.width * aspect, box.height) < _BOX_SIDE and not any(map(str.isalnum, text))


def _checkbox(place: Place, mark: Checkbox) -> SpotContent:
    return SpotContent(mark.value, "", (place.but(box=mark.box),), "checkbox")


def _text(words: PageWords, indices: list[int]) -> SpotContent:
    found = pick(Schema(), FieldDef(name="spot"), words, indices)
    return SpotContent(found.printed, found.printed, found.places, likely_kind(found.printed))


def _blank_at(source: Source, words: PageWords, click: Box) -> Box:
    """Returns the form field, cell or underline that was clicked, or else room for a word."""
    from projects.structure.forms.ink import page_ink

    for field in fillables(source, words.page):
        if field.box.contains(*click.centre):
            return field.box
    layout = FormLayout(words, page_ink(source, words.page).rules, [])
    point = layout.upright(click).padded(layout.line / 2, layout.line / 2)
    cell = layout.cell(point)
    # A cell that holds its own caption is more than the blank.
    if cell and not any(phrase.is_wordy for phrase in layout.within(cell)):
        return layout.place(cell.padded(-0.2 * layout.line, -0.2 * layout.line))
    return layout.place(layout.underline(point) or point)

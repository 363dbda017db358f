"""What clicks and drags on the page do."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.typing import Typing
from projects.editing import gestures
from projects.editing.summing import Outcome, Summed, is_sum, summed
from projects.pages.words import words_afresh
from projects.structure.forms.checkboxes import checkbox_at
from schema.fields import FieldDef
from schema.geometry import Box
from schema.labels import Label, Place, Slot
from schema.nesting.titles import title_of
from schema.page.layout import rows
from schema.page.picking import Found, pick, word_at, words_in
from schema.words import PageWords

_ANY_TEXT = FieldDef(name="extra")
_CLICK_REACH = 0.002


class _EarlyClick(NamedTuple):
    """A click on a page whose words were still being read."""

    whereabouts: object
    x: float
    y: float
    adds: bool


def _runs_on(page: PageWords, index: int) -> bool:
    """Returns whether the word has a neighbour close by on its line."""
    return any(index in segment and len(segment) > 1 for row in rows(page) for segment in row.segments)


def _round_point(x: float, y: float) -> Box:
    return Box(x, y, x, y).padded(_CLICK_REACH, _CLICK_REACH).clamped()


def _sum_news(title: str, old: Label, result: Summed) -> str:
    amounts, value = " + ".join(result.amounts), result.label.value
    added = f"{title} is now the sum {old.value} + {amounts} = {value}."
    news: dict[Outcome, str] = {
        "added": f"{added} Ctrl+Z takes that back.",
        "added_equal": f"{added} If it is only printed twice, Shift+click it again.",
        "printed_again": f"{title} stays {value}, printed twice. To add the two up, Shift+click it again.",
        "taken_out": f"{amounts} is out of the sum, so {title} is {value}.",
        "two_ways": "Nothing was added, since an amount reads two ways. Set the locale (Ctrl+L), or type the sum.",
        "other_unit": f"Nothing was added to {title}, since {amounts} is in another currency or unit.",
    }
    return news[result.outcome]


class Picker(QObject):
    extra_field_wanted = Signal(tuple, str)
    """With the places of the new extra field's value, and the text there."""

    def __init__(self, editor: LabelEditor, typing: Typing) -> None:
        super().__init__(editor)
        self._editor, self._typing = editor, typing
        self._last_picked: Slot | None = None
        self._filled_row_at: Slot | None = None
        """The cell whose pick has just filled its row."""
        self._early_click: _EarlyClick | None = None
        editor.leaving.connect(self._forget_last)
        editor.session.words.arrived.connect(self._click_late)

    def _forget_last(self) -> None:
        self._last_picked = self._filled_row_at = None
        self._forget_click()

    def _forget_click(self) -> None:
        self._early_click = None

    def click(self, x: float, y: float, adds: bool) -> None:
        editor, words = self._editor, self._editor.words
        index = word_at(words, x, y) if words else None
        indices = [] if index is None else [index]
        if editor.mode == "extra_field":
            self._add_extra_field(_round_point(x, y), indices, (x, y))
        elif editor.mode == "afresh" and words and indices:
            self.drag_afresh(words.words[indices[0]].box, adds)
        elif editor.mode == "pick" and (field := self._field()):
            self._click_for(field, indices, x, y, adds)

    def _click_for(self, field: FieldDef, indices: list[int], x: float, y: float, adds: bool) -> None:
        editor = self._editor
        if field.kind == "checkbox" and not adds:
            self._read_checkbox(_round_point(x, y), indices)
        elif editor.words is None:
            self._click_early(x, y, adds)
        elif not indices:
            self._tell_of_unread(_round_point(x, y))
        else:
            self._pick(editor.words, indices, adds, (x, y))
            if field.kind == "text" and not adds:
                self._tell_of_neighbours(field, indices[0])

    def _tell_of_neighbours(self, field: FieldDef, index: int) -> None:
        editor = self._editor
        if not editor.warnings and editor.words and _runs_on(editor.words, index):
            name = editor.slot.name if editor.slot and editor.table and editor.table.is_plain else field.name
            more = "Shift+click adds more; a drag takes several."
            editor.session.said.emit(f"{title_of(name)} has that one word. {more}")

    def _click_early(self, x: float, y: float, adds: bool) -> None:
        editor = self._editor
        if editor.document and editor.session.words.failure(editor.document, editor.page):
            editor.session.said.emit("This page's words could not be read. Drag round the value, or type it.")
        else:
            self._early_click = _EarlyClick(self._whereabouts(), x, y, adds)
            editor.session.said.emit("This page's words are still being read. The word is taken when they are.")

    def _click_late(self) -> None:
        editor = self._editor
        if self._early_click and editor.words:
            click = self._early_click
            self._forget_click()
            editor.session.said.emit("")
            if click.whereabouts == self._whereabouts() and editor.mode == "pick" and self._typing.text is None:
                self.click(click.x, click.y, click.adds)
                editor.target_changed.emit()

    def _whereabouts(self) -> object:
        """Returns a value that changes once the person has moved on."""
        editor = self._editor
        return (editor.document and editor.document.id, editor.page, editor.slot, editor.label)

    def _tell_of_unread(self, box: Box) -> None:
        words = self._editor.words
        if words and words.has_unread(box):
            self._editor.session.said.emit(f"⚠ Writing there is unread, so type it. {words.notice}")

    def drag(self, box: Box, adds: bool) -> None:
        editor = self._editor
        self._forget_click()
        indices = words_in(editor.words, box) if editor.words else []
        if editor.mode == "extra_field":
            self._add_extra_field(box, indices)
        elif field := self._field():
            self._drag_for(field, indices, box, adds)

    def _drag_for(self, field: FieldDef, indices: list[int], box: Box, adds: bool) -> None:
        editor = self._editor
        place = Place(page=editor.page, box=box)
        if editor.mode == "cell":
            editor.mode = "pick"
            editor.change(lambda label, _: gestures.in_cell(label, place), "draw cell")
        elif editor.mode == "box":
            self._draw(place, adds)
        elif field.kind == "checkbox" and not adds:
            self._read_checkbox(box, indices)
        elif editor.words and indices and editor.mode != "afresh":
            self._pick(editor.words, indices, adds)
            self._tell_of_unread(box)
        else:
            self.drag_afresh(box, adds)

    def drag_afresh(self, box: Box, adds: bool) -> None:
        """Takes what OCR reads in that part of the picture, whatever words the page has there."""
        editor = self._editor
        self._forget_click()
        editor.set_mode("pick")
        if box.area and self._field():
            place = Place(page=editor.page, box=box)
            self._read(words_afresh, box, lambda words: self._region_read(words, place, adds))

    def move_box(self, slot: Slot, index: int, box: Box) -> None:
        if label := self._editor.labels.shown(slot):
            moved = gestures.place_moved(label, index, label.places[index].but(box=box))
            self._editor.save(slot, lambda _: moved, "move box")

    def _field(self) -> FieldDef | None:
        """Returns the field that a pick fills. On a table as a whole, it first begins a new row."""
        editor = self._editor
        if editor.slot and editor.labels.is_table(editor.slot):
            last = self._last_picked  # Shift still adds to it
            editor.select(editor.labels.first_cell(editor.slot.name))
            self._last_picked = last
        return editor.field

    def _pick(self, words: PageWords, indices: list[int], adds: bool, point: tuple[float, float] | None = None) -> None:
        # A pick moves on, so Shift adds to the field that was picked last.
        if not adds and self._editor.slot and self._begins_next_row(self._editor.slot, words, indices):
            self._editor.begin_item(self._editor.slot, "")
        editor, labels = self._editor, self._editor.labels
        slot = self._last_picked if adds and self._last_picked else editor.slot
        if slot is None or (field := labels.field(slot)) is None:
            return
        if adds and (old := labels.shown(slot)) and old.value:
            self._add(slot, field, old, words, indices)
        else:
            self._take(slot, field, pick(labels.schema, field, words, indices, point))

    def _begins_next_row(self, slot: Slot, words: PageWords, indices: list[int]) -> bool:
        """Returns whether a pick lies under the start of a row that has just been filled, and so replaces nothing."""
        table, last = self._editor.table, self._editor.label
        if not (table and last and last.places) or table.definition.lists or slot != self._filled_row_at:
            return False
        own = [place.box.turned(words.turn) for place in table.row(slot.row).places if place.page == words.page]
        if not own:
            return words.page > last.places[0].page
        picked = Box.union([words.words[index].box for index in indices]).turned(words.turn)
        is_in_its_column = (
            picked.left < (column := last.places[0].box.turned(words.turn)).right and picked.right > column.left
        )
        return picked.centre[1] > Box.union(own).bottom and not is_in_its_column

    def _add(self, slot: Slot, field: FieldDef, old: Label, words: PageWords, indices: list[int]) -> None:
        editor, schema, title = self._editor, self._editor.labels.schema, title_of(field.name)
        if result := summed(schema, field, old, words, indices):
            if result.label == old or editor.save(slot, lambda _: result.label, "add up"):
                news, warning = _sum_news(title, old, result), editor.warnings.get(slot)
                editor.session.said.emit(f"{news} ⚠ {warning}" if warning else news)
        elif is_sum(old):
            editor.session.said.emit(f"There is no amount there to add to {title}.")
        else:
            editor.save(slot, lambda _: gestures.extended(schema, field, old, words, indices), "add words")

    def _take(self, slot: Slot, field: FieldDef, found: Found) -> None:
        editor = self._editor
        if not found.value:
            return
        if slot.name == editor.labels.schema.class_field:
            editor.session.said.emit("The class is not picked from the page. Press K to choose it.")
            return
        label = gestures.picked(editor.labels.schema, field, editor.labels.label(slot), found)
        if not editor.save(slot, lambda _: label, "pick") or slot != editor.slot:
            return
        # A value that doesn't fit its kind, or that reads two ways, stays current. A row asks when it is checked.
        needs_a_look = not found.fits or (not slot.row and editor.labels.to_choose(slot))
        if not editor.moves_on or needs_a_look:
            return
        if editor.fill_next(slot):
            self._last_picked = slot
        elif slot.row:
            self._filled_row_at = slot

    def _read(self, reader: Callable[..., Any], box: Box, then: Callable[[Any], object]) -> None:
        """Has a worker look at part of the page, and goes on if the person is still there."""
        editor = self._editor
        assert editor.document
        asked, slot = self._whereabouts(), editor.slot

        def arrived(result: object) -> None:
            if asked == self._whereabouts():
                editor.session.said.emit("")
                then(result)
                if editor.slot != slot:
                    editor.target_changed.emit()
            else:
                editor.session.said.emit("That region was not taken, since you had moved on.")

        editor.session.said.emit("Reading that region…")
        editor.session.words.look_at(reader, editor.document, editor.page, box, arrived)

    def _region_read(self, words: PageWords | None, place: Place, adds: bool) -> None:
        said = self._editor.session.said.emit
        notice = words.notice if words and words.unread else ""
        if words and words.words:
            self._pick(words, list(range(len(words.words))), adds)
            if notice:
                said(f"⚠ Writing there is unread, so type it. {notice}")
        else:
            said(f"No text could be read there. The box is kept for what you type. {notice}".strip())
            self._draw(place, adds)

    def _read_checkbox(self, box: Box, indices: list[int]) -> None:
        editor = self._editor

        def arrived(checkbox: Any) -> None:
            assert editor.slot and editor.field
            written = None
            if editor.words and indices:
                written = pick(editor.labels.schema, editor.field, editor.words, indices)
            if written and written.fits:
                self._take(editor.slot, editor.field, written)
            elif checkbox:
                place = Place(page=editor.page, box=checkbox.box)
                self._take(editor.slot, editor.field, Found("yes" if checkbox.ticked else "no", "", (place,), True))
            else:
                editor.session.said.emit("No checkbox is there. Drag round it, or press Y to tick and untick.")

        self._read(checkbox_at, box, arrived)

    def _draw(self, place: Place, adds: bool) -> None:
        editor = self._editor
        editor.mode = "pick"
        label = editor.shown
        if editor.slot and label and label.value:
            moved = label.moved((*label.places, place) if adds else (place,))
            editor.save(editor.slot, lambda _: moved, "draw box")
        else:
            editor.drawn = (place,)
            editor.typing_wanted.emit()
        editor.changed.emit()

    def _add_extra_field(self, box: Box, indices: list[int], point: tuple[float, float] | None = None) -> None:
        editor = self._editor
        editor.set_mode("pick")
        if editor.words and indices:
            found = pick(editor.labels.schema, _ANY_TEXT, editor.words, indices, point)
            self.extra_field_wanted.emit(found.places, found.printed)
        else:
            self.extra_field_wanted.emit((Place(page=editor.page, box=box),), "")

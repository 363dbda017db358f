"""What clicks and drags on the page do."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.typing import Typing
from projects.editing import gestures
from projects.pages.words import words_afresh
from projects.structure.forms.checkboxes import checkbox_at
from schema.fields import FieldDef
from schema.geometry import Box
from schema.labels import Place, Slot
from schema.page.layout import rows
from schema.page.picking import Found, pick, word_at, words_in
from schema.words import PageWords

_ANY_TEXT = FieldDef(name="test")
_CLICK_REACH = 0.002


def _runs_on(page: PageWords, index: int) -> bool:
    return any(index in segment and len(segment) > 1 for row in rows(page) for segment in row.segments)


class Picker(QObject):
    test_wanted = Signal(tuple, str)
    """With the places of the new test's value, and the text there."""

    def __init__(self, label_editor: LabelEditor, typing: Typing) -> None:
        super().__init__(label_editor)
        self._label_editor, self._typing = label_editor, typing
        self._last_picked: Slot | None = None
        self._early_click: tuple[object, tuple[float, float, bool]] | None = None
        """Where the person was, and their last click on a page whose words were still being read."""
        label_editor.leaving.connect(self._forget_last)
        label_editor.session.words.arrived.connect(self._click_late)

    def _forget_last(self) -> None:
        self._last_picked = None
        self._forget_click()

    def _forget_click(self) -> None:
        self._early_click = None

    def click(self, x: float, y: float, adds: bool) -> None:
        label_editor = self._label_editor
        index = word_at(label_editor.words, x, y) if label_editor.words else None
        spot = Box(x, y, x, y).padded(_CLICK_REACH, _CLICK_REACH).clamped()
        if label_editor.mode == "test":
            self._add_test(spot, [] if index is None else [index], (x, y))
        elif label_editor.mode == "afresh" and label_editor.words and index is not None:
            self.drag_afresh(label_editor.words.words[index].box, adds)
        elif label_editor.mode != "pick" or not (field := self._field()):
            return
        elif field.kind == "checkbox" and not adds:
            self._read_checkbox(spot, [] if index is None else [index])
        elif label_editor.words is None:
            self._click_early(x, y, adds)
        elif index is None:
            self._tell_of_unread(spot)
        else:
            self._pick(label_editor.words, [index], adds, (x, y))
            if field.kind == "text" and not adds and not label_editor.warnings and _runs_on(label_editor.words, index):
                label_editor.session.said.emit(
                    f"{field.name} has that one word. Shift+click adds more; a drag takes several."
                )

    def _click_early(self, x: float, y: float, adds: bool) -> None:
        label_editor = self._label_editor
        if label_editor.document and label_editor.session.words.failure(label_editor.document, label_editor.page):
            label_editor.session.said.emit("This page's words could not be read. Drag round the value, or type it.")
        else:
            self._early_click = (self._whereabouts(), (x, y, adds))
            label_editor.session.said.emit("This page's words are still being read. The word is taken when they are.")

    def _click_late(self) -> None:
        label_editor = self._label_editor
        if self._early_click and label_editor.words:
            (asked, click), self._early_click = self._early_click, None
            label_editor.session.said.emit("")
            if asked == self._whereabouts() and label_editor.mode == "pick" and self._typing.text is None:
                self.click(*click)
                label_editor.surprised.emit()

    def _whereabouts(self) -> object:
        label_editor = self._label_editor
        return (
            label_editor.document and label_editor.document.id,
            label_editor.page,
            label_editor.slot,
            label_editor.label,
        )

    def _tell_of_unread(self, box: Box) -> None:
        words = self._label_editor.words
        if words and words.has_unread(box):
            self._label_editor.session.said.emit(f"⚠ Writing there is unread, so type it. {words.notice}")

    def drag(self, box: Box, adds: bool) -> None:
        label_editor = self._label_editor
        self._forget_click()
        place, indices = (
            Place(page=label_editor.page, box=box),
            words_in(label_editor.words, box) if label_editor.words else [],
        )
        if label_editor.mode == "test":
            self._add_test(box, indices)
        elif not (field := self._field()):
            return
        elif label_editor.mode == "cell":
            label_editor.mode = "pick"
            label_editor.change(lambda label, _: gestures.in_cell(label, place), "draw cell")
        elif label_editor.mode == "box":
            self._draw(place, adds)
        elif field.kind == "checkbox" and not adds:
            self._read_checkbox(box, indices)
        elif label_editor.words and indices and label_editor.mode != "afresh":
            self._pick(label_editor.words, indices, adds)
            self._tell_of_unread(box)
        else:
            self.drag_afresh(box, adds)

    def drag_afresh(self, box: Box, adds: bool) -> None:
        """Takes what OCR reads in that part of the picture, whatever words the page has there."""
        label_editor = self._label_editor
        self._forget_click()
        label_editor.set_mode("pick")
        if box.area and self._field():
            place = Place(page=label_editor.page, box=box)
            self._read(words_afresh, box, lambda words: self._region_read(words, place, adds))

    def move_box(self, slot: Slot, index: int, box: Box) -> None:
        if label := self._label_editor.sheet.shown(slot):
            moved = gestures.place_moved(label, index, label.places[index].but(box=box))
            self._label_editor.save(slot, lambda _: moved, "move box")

    def _field(self) -> FieldDef | None:
        """Picking for a table as a whole begins a new row."""
        label_editor = self._label_editor
        if label_editor.slot and (table := label_editor.table) and not label_editor.slot.row:
            label_editor.select(Slot(label_editor.slot.name, table.blank.id, table.definition.columns[0].name))
        return label_editor.field

    def _pick(self, words: PageWords, indices: list[int], adds: bool, point: tuple[float, float] | None = None) -> None:
        # A pick moves on, so Shift adds to the field that was picked last.
        label_editor, sheet = self._label_editor, self._label_editor.sheet
        slot = (self._last_picked if adds else None) or label_editor.slot
        if slot is None or (field := sheet.field(slot)) is None:
            return
        if adds and (old := sheet.shown(slot)) and old.value:
            label_editor.save(slot, lambda _: gestures.extended(sheet.schema, field, old, words, indices), "add words")
        else:
            self._take(slot, field, pick(sheet.schema, field, words, indices, point))

    def _take(self, slot: Slot, field: FieldDef, found: Found) -> None:
        label_editor = self._label_editor
        if not found.value:
            return
        label = gestures.picked(label_editor.sheet.schema, field, label_editor.sheet.label(slot), found)
        if not label_editor.save(slot, lambda _: label, "pick") or slot != label_editor.slot:
            return
        # A value that doesn't fit its kind, or that reads two ways, stays current. A row asks when it is checked.
        needs_a_look = not found.fits or (not slot.row and label_editor.sheet.to_choose(slot))
        if label_editor.moves_on and not needs_a_look and (following := label_editor.sheet.next_to_fill(slot)):
            label_editor.select(following)
            self._last_picked = slot

    def _read(self, reader: Callable[..., Any], box: Box, then: Callable[[Any], object]) -> None:
        """Has a worker look at part of the page, and goes on if the person is still there."""
        label_editor = self._label_editor
        assert label_editor.document
        asked, slot = self._whereabouts(), label_editor.slot

        def arrived(result: object) -> None:
            if asked == self._whereabouts():
                label_editor.session.said.emit("")
                then(result)
                if label_editor.slot != slot:
                    label_editor.surprised.emit()
            else:
                label_editor.session.said.emit("That region was not taken, since you had moved on.")

        label_editor.session.said.emit("Reading that region…")
        label_editor.session.words.look_at(reader, label_editor.document, label_editor.page, box, arrived)

    def _region_read(self, words: PageWords | None, place: Place, adds: bool) -> None:
        said = self._label_editor.session.said.emit
        notice = words.notice if words and words.unread else ""
        if words and words.words:
            self._pick(words, list(range(len(words.words))), adds)
            if notice:
                said(f"⚠ Writing there is unread, so type it. {notice}")
        else:
            said(f"No text could be read there. The box is kept for what you type. {notice}".strip())
            self._draw(place, adds)

    def _read_checkbox(self, box: Box, indices: list[int]) -> None:
        label_editor = self._label_editor

        def arrived(checkbox: Any) -> None:
            assert label_editor.slot and label_editor.field
            written = (
                label_editor.words
                and indices
                and pick(label_editor.sheet.schema, label_editor.field, label_editor.words, indices)
            )
            if written and written.fits:
                self._take(label_editor.slot, label_editor.field, written)
            elif checkbox:
                place = Place(page=label_editor.page, box=checkbox.box)
                self._take(
                    label_editor.slot, label_editor.field, Found("yes" if checkbox.ticked else "no", "", (place,), True)
                )
            else:
                label_editor.session.said.emit("No checkbox is there. Drag round it, or press Y to tick and untick.")

        self._read(checkbox_at, box, arrived)

    def _draw(self, place: Place, adds: bool) -> None:
        label_editor = self._label_editor
        label_editor.mode = "pick"
        if label_editor.slot and (label := label_editor.shown) and label.value:
            label_editor.save(
                label_editor.slot, lambda _: label.moved((*label.places, place) if adds else (place,)), "draw box"
            )
        else:
            label_editor.drawn = (place,)
            label_editor.typing_wanted.emit()
        label_editor.changed.emit()

    def _add_test(self, box: Box, indices: list[int], point: tuple[float, float] | None = None) -> None:
        label_editor = self._label_editor
        label_editor.set_mode("pick")
        if label_editor.words and indices:
            found = pick(label_editor.sheet.schema, _ANY_TEXT, label_editor.words, indices, point)
            self.test_wanted.emit(found.places, found.printed)
        else:
            self.test_wanted.emit((Place(page=label_editor.page, box=box),), "")

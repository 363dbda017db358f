"""What clicks and drags on the page do."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal

from labeler.window.labelling.desk import Desk
from labeler.window.labelling.typing import Typing
from projects.pages.checkboxes import checkbox_at
from projects.pages.words import words_afresh
from schema import gestures
from schema.fields import FieldDef
from schema.geometry import Box
from schema.labels import Place
from schema.layout import rows
from schema.picking import Found, pick, word_at, words_in
from schema.sheet import Slot
from schema.words import PageWords

_ANY_TEXT = FieldDef(name="test")
_CLICK_REACH = 0.002


def _runs_on(page: PageWords, index: int) -> bool:
    return any(index in segment and len(segment) > 1 for row in rows(page) for segment in row.segments)


class Picker(QObject):
    test_wanted = Signal(tuple, str)
    """With the places of the new test's value, and the text there."""

    def __init__(self, desk: Desk, typing: Typing) -> None:
        super().__init__(desk)
        self._desk, self._typing = desk, typing
        self._last_picked: Slot | None = None
        self._early_click: tuple[object, tuple[float, float, bool]] | None = None
        """Where the person was, and their last click on a page whose words were still being read."""
        desk.leaving.connect(self._forget_last)
        desk.session.words.arrived.connect(self._click_late)

    def _forget_last(self) -> None:
        self._last_picked = None
        self._forget_click()

    def _forget_click(self) -> None:
        self._early_click = None

    def click(self, x: float, y: float, adds: bool) -> None:
        desk = self._desk
        index = word_at(desk.words, x, y) if desk.words else None
        spot = Box(x, y, x, y).padded(_CLICK_REACH, _CLICK_REACH).clamped()
        if desk.mode == "test":
            self._add_test(spot, [] if index is None else [index], (x, y))
        elif desk.mode == "afresh" and desk.words and index is not None:
            self.drag_afresh(desk.words.words[index].box, adds)
        elif desk.mode != "pick" or not (field := self._field()):
            return
        elif field.kind == "checkbox" and not adds:
            self._read_checkbox(spot, [] if index is None else [index])
        elif desk.words is None:
            self._click_early(x, y, adds)
        elif index is None:
            self._tell_of_unread(spot)
        else:
            self._pick(desk.words, [index], adds, (x, y))
            if field.kind == "text" and not adds and not desk.warnings and _runs_on(desk.words, index):
                desk.session.said.emit(f"{field.name} has that one word. Shift+click adds more; a drag takes several.")

    def _click_early(self, x: float, y: float, adds: bool) -> None:
        desk = self._desk
        if desk.document and desk.session.words.failure(desk.document, desk.page):
            desk.session.said.emit("This page's words could not be read. Drag round the value, or type it.")
        else:
            self._early_click = (self._whereabouts(), (x, y, adds))
            desk.session.said.emit("This page's words are still being read. The word is taken when they are.")

    def _click_late(self) -> None:
        desk = self._desk
        if self._early_click and desk.words:
            (asked, click), self._early_click = self._early_click, None
            desk.session.said.emit("")
            if asked == self._whereabouts() and desk.mode == "pick" and self._typing.text is None:
                self.click(*click)
                desk.surprised.emit()

    def _whereabouts(self) -> object:
        desk = self._desk
        return desk.document and desk.document.id, desk.page, desk.slot, desk.label

    def _tell_of_unread(self, box: Box) -> None:
        words = self._desk.words
        if words and words.has_unread(box):
            self._desk.session.said.emit(f"⚠ Writing there is unread, so type it. {words.notice}")

    def drag(self, box: Box, adds: bool) -> None:
        desk = self._desk
        self._forget_click()
        place, indices = Place(page=desk.page, box=box), words_in(desk.words, box) if desk.words else []
        if desk.mode == "test":
            self._add_test(box, indices)
        elif not (field := self._field()):
            return
        elif desk.mode == "cell":
            desk.mode = "pick"
            desk.change(lambda label, _: gestures.in_cell(label, place), "draw cell")
        elif desk.mode == "box":
            self._draw(place, adds)
        elif field.kind == "checkbox" and not adds:
            self._read_checkbox(box, indices)
        elif desk.words and indices and desk.mode != "afresh":
            self._pick(desk.words, indices, adds)
            self._tell_of_unread(box)
        else:
            self.drag_afresh(box, adds)

    def drag_afresh(self, box: Box, adds: bool) -> None:
        """Takes what OCR reads in that part of the picture, whatever words the page has there."""
        desk = self._desk
        self._forget_click()
        desk.set_mode("pick")
        if box.area and self._field():
            place = Place(page=desk.page, box=box)
            self._read(words_afresh, box, lambda words: self._region_read(words, place, adds))

    def move_box(self, slot: Slot, index: int, box: Box) -> None:
        if label := self._desk.sheet.shown(slot):
            moved = gestures.place_moved(label, index, label.places[index].but(box=box))
            self._desk.save(slot, lambda _: moved, "move box")

    def _field(self) -> FieldDef | None:
        """Picking for a table as a whole begins a new row."""
        desk = self._desk
        if desk.slot and (table := desk.table) and not desk.slot.row:
            desk.select(Slot(desk.slot.name, table.blank.id, table.definition.columns[0].name))
        return desk.field

    def _pick(self, words: PageWords, indices: list[int], adds: bool, point: tuple[float, float] | None = None) -> None:
        # A pick moves on, so Shift adds to the field that was picked last.
        desk, sheet = self._desk, self._desk.sheet
        slot = (self._last_picked if adds else None) or desk.slot
        if slot is None or (field := sheet.field(slot)) is None:
            return
        if adds and (old := sheet.shown(slot)) and old.value:
            desk.save(slot, lambda _: gestures.extended(sheet.schema, field, old, words, indices), "add words")
        else:
            self._take(slot, field, pick(sheet.schema, field, words, indices, point))

    def _take(self, slot: Slot, field: FieldDef, found: Found) -> None:
        desk = self._desk
        if not found.value:
            return
        label = gestures.picked(desk.sheet.schema, field, desk.sheet.label(slot), found)
        if not desk.save(slot, lambda _: label, "pick") or slot != desk.slot:
            return
        # A value that doesn't fit its kind, or that reads two ways, stays current. A row asks when it is checked.
        needs_a_look = not found.fits or (not slot.row and desk.sheet.to_choose(slot))
        if desk.moves_on and not needs_a_look and (following := desk.sheet.next_to_fill(slot)):
            desk.select(following)
            self._last_picked = slot

    def _read(self, reader: Callable[..., Any], box: Box, then: Callable[[Any], object]) -> None:
        """Has a worker look at part of the page, and goes on if the person is still there."""
        desk = self._desk
        assert desk.document
        asked, slot = self._whereabouts(), desk.slot

        def arrived(result: object) -> None:
            if asked == self._whereabouts():
                desk.session.said.emit("")
                then(result)
                if desk.slot != slot:
                    desk.surprised.emit()
            else:
                desk.session.said.emit("That region was not taken, since you had moved on.")

        desk.session.said.emit("Reading that region…")
        desk.session.words.look_at(reader, desk.document, desk.page, box, arrived)

    def _region_read(self, words: PageWords | None, place: Place, adds: bool) -> None:
        said = self._desk.session.said.emit
        notice = words.notice if words and words.unread else ""
        if words and words.words:
            self._pick(words, list(range(len(words.words))), adds)
            if notice:
                said(f"⚠ Writing there is unread, so type it. {notice}")
        else:
            said(f"No text could be read there. The box is kept for what you type. {notice}".strip())
            self._draw(place, adds)

    def _read_checkbox(self, box: Box, indices: list[int]) -> None:
        desk = self._desk

        def arrived(checkbox: Any) -> None:
            assert desk.slot and desk.field
            written = desk.words and indices and pick(desk.sheet.schema, desk.field, desk.words, indices)
            if written and written.fits:
                self._take(desk.slot, desk.field, written)
            elif checkbox:
                place = Place(page=desk.page, box=checkbox.box)
                self._take(desk.slot, desk.field, Found("yes" if checkbox.ticked else "no", "", (place,), True))
            else:
                desk.session.said.emit("No checkbox is there. Drag round it, or press Y to tick and untick.")

        self._read(checkbox_at, box, arrived)

    def _draw(self, place: Place, adds: bool) -> None:
        desk = self._desk
        desk.mode = "pick"
        if desk.slot and (label := desk.shown) and label.value:
            desk.save(desk.slot, lambda _: label.moved((*label.places, place) if adds else (place,)), "draw box")
        else:
            desk.drawn = (place,)
            desk.typing_wanted.emit()
        desk.changed.emit()

    def _add_test(self, box: Box, indices: list[int], point: tuple[float, float] | None = None) -> None:
        desk = self._desk
        desk.set_mode("pick")
        if desk.words and indices:
            found = pick(desk.sheet.schema, _ANY_TEXT, desk.words, indices, point)
            self.test_wanted.emit(found.places, found.printed)
        else:
            self.test_wanted.emit((Place(page=desk.page, box=box),), "")

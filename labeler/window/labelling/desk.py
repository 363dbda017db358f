"""The open document, the current field, and what a person does to them. Widgets draw it and call it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, Signal

from labeler.window.session import Remark, Session
from schema import gestures
from schema.documents import Document
from schema.fields import FieldDef, Reason
from schema.geometry import Box
from schema.labels import Changes, Label, Place, Truth
from schema.picking import Found, pick, word_at, words_in
from schema.sheet import Sheet, Slot
from schema.words import PageWords


class Desk(QObject):
    changed = Signal()
    revealed = Signal(object)
    """With a box on the shown page that should come into view."""
    typing_wanted = Signal()
    leaving = Signal()
    """The current field is about to change."""
    finished = Signal()
    """The person is done with this document and wants the next."""

    def __init__(self, session: Session, parent: QObject, *, moves_on: bool = True) -> None:
        super().__init__(parent)
        self.session = session
        self.document: Document | None = None
        self.sheet = Sheet(session.schema, Truth())
        self.slot: Slot | None = None
        self.page = 1
        self.remarks: Sequence[Remark] = ()
        self._ahead: Sequence[Document] = ()
        self.box_only = False
        """The next drag sets the current label's place and leaves its value."""
        self.drawn: tuple[Place, ...] = ()
        """A box that waits for a value to be typed."""
        self._moves_on = moves_on
        self._last_picked: Slot | None = None
        session.labels_changed.connect(self._labels_changed)
        session.documents_changed.connect(self.reload)
        session.words.arrived.connect(self._words_arrived)

    @property
    def field(self) -> FieldDef | None:
        return self.sheet.field(self.slot) if self.slot and self.document else None

    @property
    def label(self) -> Label | None:
        return self.sheet.label(self.slot) if self.slot else None

    @property
    def words(self) -> PageWords | None:
        return self.session.words.of_page(self.document, self.page) if self.document else None

    def open(self, document: Document | None, name: str = "", remarks: Sequence[Remark] = ()) -> None:
        self.leaving.emit()
        self.document, self.remarks, self.page, self.slot = document, remarks, 1, None
        self._load_truth()
        slot = Slot(name) if Slot(name) in self.sheet.slots else self.sheet.next_open(None)
        self.select(slot or next(iter(self.sheet.slots), None))

    def reload(self) -> None:
        if self.document:
            before = self.document.pages
            self.document = next(iter(self.session.project.documents.many([self.document.id])), None)
            self._load_truth()
            if self.slot not in self.sheet.slots:
                self.slot = next(iter(self.sheet.slots), None)
            if self.document and self.document.pages != before:
                self._want_words()
            self.changed.emit()

    def _load_truth(self) -> None:
        truth = self.session.project.labels.get(self.document.id) if self.document else Truth()
        self.sheet = Sheet(self.session.schema, truth)

    def _labels_changed(self, document_ids: list[int]) -> None:
        if self.document and self.document.id in document_ids:
            self.reload()

    def _words_arrived(self, document_id: int, _page: int) -> None:
        if self.document and self.document.id == document_id:
            self.changed.emit()

    def _want_words(self) -> None:
        if self.document:
            self.session.words.want(self.document, self.page, self._ahead)

    def look_ahead(self, documents: Sequence[Document]) -> None:
        """Names the documents that are likely to be opened next, so that their words are ready by then."""
        self._ahead = documents
        self._want_words()

    def select(self, slot: Slot | None) -> None:
        self.leaving.emit()
        opening = self.slot is None
        self.slot, self._last_picked, self.box_only, self.drawn = slot, None, False, ()
        self.show_places(self.label.places if self.label else (), opening=opening)

    def show_places(self, places: Sequence[Place], *, opening: bool = False) -> None:
        here = [] if opening else [place for place in places if place.page == self.page]
        place = next(iter(here or places), None)
        if opening or (place and place.page != self.page):
            self.show_page(place.page if place else 1)
        else:
            self.changed.emit()
        if place:
            self.revealed.emit(place.box)

    def show_page(self, page: int) -> None:
        self.page = min(max(page, 1), len(self.document.pages)) if self.document else 1
        self._want_words()
        self.changed.emit()

    def step(self, by: int) -> None:
        if others := self.sheet.after(self.slot):
            self.select(others[0 if by > 0 else -1])

    def save(self, slot: Slot, make: Callable[[str], Label | None], action: str) -> bool:
        sheet = self.sheet
        return self.edit(lambda who: sheet.put(slot, make(who)), action)

    def edit(self, make: Callable[[str], Changes], action: str) -> bool:
        return self.document is not None and self.session.edit(self.document.id, self.sheet.truth, make, action)

    def settle(self, label: Label, action: str) -> bool:
        """Stores the current field's label as checked by the person, and moves on."""
        saved = self.slot is not None and self.save(self.slot, label.checked_by, action)
        if saved and self._moves_on and (following := self.sheet.next_open(self.slot)):
            self.select(following)
        return saved

    def accept(self) -> None:
        if not (self.slot and self.document):
            return
        if self.label is None:
            self.typing_wanted.emit()
        elif self.sheet.is_open(self.slot) or not self._moves_on:
            self.settle(self.label, "check")
        elif following := self.sheet.next_open(self.slot):
            self.select(following)
        else:
            self.finished.emit()

    def check_value(self) -> None:
        if self.slot and (label := self.label):
            self.save(self.slot, lambda who: label.checked_by(who, place=False), "check value")

    def uncheck(self) -> None:
        if self.slot and (label := self.label):
            self.save(self.slot, lambda _: label.but(checks=()), "uncheck")

    def finish(self) -> None:
        if not self.edit(self.sheet.all_checked_by, "check"):
            return
        if unlabelled := self.sheet.next_open(None):
            self.select(unlabelled)
            self.session.said.emit(f"{unlabelled.name} has no label yet. Label it, or press D to leave it for later.")
        else:
            self.finished.emit()

    def mark_absent(self, reason: Reason) -> None:
        if not (field := self.field):
            return
        if reason in field.absent:
            self.settle(Label.absent(reason), "mark absent")
        else:
            allowed = " or ".join(each.replace("_", " ") for each in field.absent)
            rule = f"may only be absent as {allowed}" if allowed else "may not be absent"
            self.session.said.emit(f"By the schema, {field.name} {rule}. File > Edit schema changes that.")

    def toggle_inferred(self) -> None:
        if self.slot and (label := self.label) and label.value:
            self.save(self.slot, lambda _: gestures.inferred(label, label.state != "inferred"), "mark inferred")

    def clear(self) -> None:
        if self.slot and self.label:
            self.save(self.slot, lambda _: None, "clear")

    def remove_box(self) -> None:
        if self.slot and (label := self.label):
            self.save(self.slot, lambda _: label.moved(()), "remove box")

    def toggle_box_only(self) -> None:
        self.box_only = not self.box_only
        self.changed.emit()

    def move_box(self, slot: Slot, index: int, box: Box) -> None:
        if label := self.sheet.label(slot):
            moved = gestures.place_moved(label, index, label.places[index].but(box=box))
            self.save(slot, lambda _: moved, "move box")

    def click(self, x: float, y: float, adds: bool) -> None:
        if not self.field:
            return
        if (words := self.words) is None:
            self.session.said.emit("This page's words are still being read. Drag round the value, or type it.")
        elif (index := word_at(words, x, y)) is not None:
            self._pick(words, [index], adds, (x, y))

    def drag(self, box: Box, adds: bool) -> None:
        if not (self.document and self.slot):
            return
        if self.box_only:
            self._draw(Place(page=self.page, box=box), adds)
        elif (words := self.words) and (indices := words_in(words, box)):
            self._pick(words, indices, adds)
        elif box.area:
            self._read_region(self.document, self.slot, Place(page=self.page, box=box), adds)

    def _pick(self, words: PageWords, indices: list[int], adds: bool, point: tuple[float, float] | None = None) -> None:
        # A pick moves on, so Shift adds to the field that was picked last.
        slot = (self._last_picked if adds else None) or self.slot
        assert slot
        schema, field, old = self.sheet.schema, self.sheet.field(slot), self.sheet.label(slot)
        if adds and old and old.value:
            self.save(slot, lambda _: gestures.extended(schema, field, old, words, indices), "add words")
        else:
            self._take(slot, pick(schema, field, words, indices, point))

    def _take(self, slot: Slot, found: Found) -> None:
        if not found.value:
            return
        label = gestures.picked(self.sheet.schema, self.sheet.field(slot), self.sheet.label(slot), found)
        if not self.save(slot, lambda _: label, "pick") or slot != self.slot:
            return
        # A value that doesn't fit its kind needs a look, so it stays current.
        empty = (other for other in self.sheet.after(slot) if self.sheet.label(other) is None)
        if self._moves_on and found.fits and (following := next(empty, None)):
            self.select(following)
            self._last_picked = slot

    def _read_region(self, document: Document, slot: Slot, place: Place, adds: bool) -> None:
        before = self.sheet.label(slot)

        def arrived(words: PageWords) -> None:
            if not self.document or (self.document.id, self.slot, self.label) != (document.id, slot, before):
                self.session.said.emit(f"The region was not taken for {slot.name}, since you had moved on.")
            elif words.words:
                self.session.said.emit("")
                self._pick(words, list(range(len(words.words))), adds)
            else:
                self.session.said.emit("No text could be read there. The box is kept for what you type.")
                self._draw(place, adds)

        self.session.said.emit("Reading that region…")
        self.session.words.read_region(document, place.page, place.box, arrived)

    def _draw(self, place: Place, adds: bool) -> None:
        self.box_only = False
        if self.slot and (label := self.label) and label.value:
            self.save(self.slot, lambda _: label.moved((*label.places, place) if adds else (place,)), "draw box")
        else:
            self.drawn = (place,)
            self.typing_wanted.emit()
        self.changed.emit()

    def turn_page(self, degrees: int) -> None:
        if document := self.document:
            turn = document.pages[self.page - 1].turn + degrees
            self.session.write(lambda project: project.documents.set_turn(document.id, self.page, turn))

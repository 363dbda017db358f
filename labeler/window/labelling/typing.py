"""Typing a value: finding it on the page as it is typed, and taking one of the matches."""

from PySide6.QtCore import QObject, Signal

from labeler.window.labelling.desk import Desk
from schema import gestures
from schema.correcting import as_meant, is_correction, keeps_its_place, place_of
from schema.labels import Label
from schema.normalise import normalise
from schema.picking import Found, search


class Typing(QObject):
    changed = Signal()
    ended = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk = desk
        self.text: str | None = None
        """None until something is typed."""
        self.matches: list[Found] = []
        self.chosen: int | None = None
        """The match that Enter takes. With none, it takes the text as typed."""
        self.infers = False
        """The person has said that the value to be typed is inferred."""
        self._mending = False
        desk.leaving.connect(self.leave)
        desk.dropped.connect(self._drop)
        desk.session.words.arrived.connect(self._words_arrived)

    @property
    def match(self) -> Found | None:
        return None if self.chosen is None else self.matches[self.chosen]

    def type(self, text: str, *, mending: bool) -> None:
        """`mending` says that the old value is being corrected, not replaced, so that it keeps its box."""
        desk = self._desk
        if not (desk.document and (field := desk.field)):
            return
        self.text, self._mending = text, mending
        pages = desk.session.words.of_document(desk.document)
        self.matches = as_meant(field, search(desk.sheet.schema, field, pages, text), text)
        old = desk.shown if mending else desk.label
        is_anchored = old and old.places and (mending or keeps_its_place(desk.sheet.schema, field, old))
        stays = self.infers or desk.drawn or is_anchored
        self._choose(0 if self.matches and not stays else None)

    def _words_arrived(self, document_id: int, _page: int) -> None:
        if self.text and not self.matches and self._desk.document and self._desk.document.id == document_id:
            self.type(self.text, mending=self._mending)
            if self.match:
                self._desk.surprised.emit()

    def _drop(self) -> None:
        """The text must not end up in whichever field is current next."""
        if self.text:
            self._desk.session.said.emit(f"“{self.text}” was not stored: its field has gone.")
            self.cancel()

    def cycle(self, by: int) -> None:
        options = [*range(len(self.matches)), None]
        self._choose(options[(options.index(self.chosen) + by) % len(options)])

    def _choose(self, chosen: int | None) -> None:
        self.chosen = chosen
        self._desk.show_places(self.match.places if self.match else ())
        self.changed.emit()

    def label(self, *, as_typed: bool = False) -> Label | None:
        """What taking would store."""
        desk = self._desk
        if not (self.text and (field := desk.field) and normalise(desk.sheet.schema, field, self.text).text):
            return None
        if self.match and not as_typed:
            return gestures.picked(desk.sheet.schema, field, None, self.match)
        misread = not self.matches and desk.shown and is_correction(self.text, desk.shown)
        old = desk.shown if self._mending or misread else desk.label
        places = desk.drawn or (old.places if old else ()) or place_of(self.text, self.matches)
        return gestures.typed(desk.sheet.schema, field, desk.label, self.text, places)

    def take(self, *, as_typed: bool = False, inferred: bool = False) -> bool:
        """False if there was nothing to take, or it could not be saved; then the text stays."""
        if (label := self.label(as_typed=as_typed)) is None:
            return False
        text, self.text = self.text, None
        if not self._desk.settle(gestures.inferred(label, True) if inferred or self.infers else label, "type"):
            self.text = text
            return False
        self.cancel()
        return True

    def leave(self) -> None:
        """What was typed into an empty field is kept, unchecked. It never replaces a label without Enter."""
        desk, label = self._desk, self.label(as_typed=True)
        self.cancel()
        if label and desk.slot and desk.label is None:
            desk.save(desk.slot, lambda _: label, "type")
        elif label and desk.slot and label != desk.label:
            desk.session.said.emit(f"{desk.slot.name} is unchanged: Enter takes what you type.")

    def cancel(self) -> None:
        was_typing = self.text is not None or bool(self.matches)
        self.text, self.matches, self.chosen, self.infers = None, [], None, False
        self.ended.emit()
        if was_typing:
            self.changed.emit()

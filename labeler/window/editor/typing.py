"""Typing a value. What is typed is what is stored; the page gives it a box, and offers a completion."""

from PySide6.QtCore import QObject, QTimer, Signal

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.looks import slot_title
from projects.editing import gestures
from projects.editing.correcting import is_correction, keeps_its_place, match_for_row, match_within, mends_misreading
from schema.fields import FieldDef
from schema.labels import Label, Place
from schema.nesting.titles import title_of
from schema.normalise import Value
from schema.page.picking import Found, words_in
from schema.page.searching import PageSearch, TypedMatch
from schema.text import clean
from schema.values.stored import NO_VALUE, value_of


class Typing(QObject):
    changed = Signal()
    completed = Signal(str)
    """With the text that the value's box is to show."""
    ended = Signal()

    def __init__(self, editor: LabelEditor) -> None:
        super().__init__(editor)
        self._editor = editor
        self.text: str | None = None
        """None until something is typed."""
        self.matches: list[TypedMatch] = []
        self.chosen: int | None = None
        """The match whose box the value gets."""
        self.value: Value = NO_VALUE
        """What the text means."""
        self._completed: Found | None = None
        """The completion that the person has taken, until they type on."""
        self.infers = False
        """The person has said that the value to be typed is inferred."""
        self._mending = False
        self._search: PageSearch | None = None
        self._between_keys = QTimer(self, interval=0)
        self._between_keys.timeout.connect(self._search_on)
        editor.leaving.connect(self.leave)
        editor.dropped.connect(self._drop)
        editor.session.words.arrived.connect(self._words_arrived)

    @property
    def match(self) -> TypedMatch | None:
        return None if self.chosen is None else self.matches[self.chosen]

    @property
    def is_searching(self) -> bool:
        """Whether pages are still to be searched for the text."""
        return self._between_keys.isActive()

    @property
    def completion(self) -> Found | None:
        """What the chosen match could be completed to, if that is more than is typed."""
        match = self.match
        found = match.completion if match else None
        if not (match and found) or self._completed:
            return None
        return found if self._adds_something(match, found) else None

    def _adds_something(self, match: TypedMatch, completion: Found) -> bool:
        if completion.value == self.value.text or completion.printed == clean(self.text or ""):
            return False
        field = self._editor.field
        is_the_value = match.places == completion.places and match.in_full
        return not (is_the_value and field and field.kind != "text")

    @property
    def is_unfinished(self) -> bool:
        """Whether the text is no value of its kind, but only part of one that is printed, as `vi` is of Visa."""
        return not self.value.fits and self.completion is not None and self.completion.fits

    def type(self, text: str, *, mending: bool) -> None:
        """Takes the text so far and looks for it on the page. With `mending`, the old value keeps its box."""
        editor = self._editor
        if not (editor.document and (field := editor.field)):
            return
        self.text = text
        self._mending = mending
        self._completed = None
        schema = editor.labels.schema
        pages = editor.session.words.of_document(editor.document)
        self._search = search = PageSearch(schema, field, pages, text, editor.page)
        # While a value waits for a choice, the box shows it as it is printed, and not as it is stored.
        stored = None if editor.to_choose else editor.shown
        self.value = gestures.typed_value(schema, field, stored, text, search.likeliest_pages, edited=mending)
        search.go_on()
        if search.is_done:
            self._between_keys.stop()
        else:
            self._between_keys.start()
        self.matches = search.matches()
        self._choose(self._likely_match(field))

    def _search_on(self) -> None:
        """Searches some more pages. It shows what was found after the likeliest ones, and after the last."""
        search, field = self._search, self._editor.field
        assert search and field
        was_past_likeliest, before = search.is_past_likeliest, self.places
        search.go_on()
        if search.is_done:
            self._between_keys.stop()
        elif search.is_past_likeliest == was_past_likeliest:
            return
        self.matches = search.matches()
        self.chosen = self._likely_match(field)
        if self.places != before:
            self._editor.show_places(self.places)
            self._editor.target_changed.emit()
        self.changed.emit()

    def _likely_match(self, field: FieldDef) -> int | None:
        """Returns the index of the match whose box the value should get, or None if it keeps the box that it has."""
        editor = self._editor
        if self.infers or editor.drawn:
            return None
        old = editor.shown if self._mending else editor.label
        if old and old.places:
            if keeps_its_place(editor.labels.schema, field, old):
                return None
            if self._mending:
                return self._match_within(old)
        if editor.shown and self._is_misread(field):
            return self._match_within(editor.shown)
        if (table := editor.table) and editor.slot and self.matches:
            return match_for_row(table, table.row(editor.slot.row), self.matches)
        return 0 if self.matches else None

    def _is_misread(self, field: FieldDef) -> bool:
        """Returns whether the text corrects what OCR read in the box that is shown."""
        shown, words = self._editor.shown, self._editor.session.words
        if not (self.text and shown and shown.places and (document := self._editor.document)):
            return False
        page = words.of_page(document, shown.places[0].page)
        is_from_ocr = page is not None and page.may_misread(words_in(page, shown.places[0].box))
        return is_from_ocr and mends_misreading(self.text, field, shown)

    def _match_within(self, old: Label) -> int | None:
        part = match_within(old, self.matches) if self.value.text != old.value else None
        return self.matches.index(part) if part else None

    def complete(self) -> None:
        """Puts the completion in place of the text. Enter then stores it."""
        if (found := self.completion) and (field := self._editor.field):
            self._between_keys.stop()
            self.text, self._completed = found.printed, found
            self.value = value_of(field, found.label())
            self.completed.emit(found.printed)
            self.changed.emit()

    @property
    def places(self) -> tuple[Place, ...]:
        """The chosen match's places, or its completion's once that is taken."""
        source = self._completed or self.match
        return source.places if source else ()

    def _words_arrived(self, document_id: int, _page: int) -> None:
        if self.text and not self.matches and self._editor.document and self._editor.document.id == document_id:
            self.type(self.text, mending=self._mending)
            if self.match:
                self._editor.target_changed.emit()

    def _drop(self) -> None:
        """Discards the text, which must not end up in whichever field is current next."""
        if self.text:
            self._editor.session.said.emit(f"“{self.text}” was not stored: its field has gone.")
            self.cancel()

    def cycle(self, by: int) -> None:
        if self._completed and self.text:
            self.type(self.text, mending=False)
        self._between_keys.stop()  # the person chooses among these
        options = [*range(len(self.matches)), None]
        self._choose(options[(options.index(self.chosen) + by) % len(options)])

    def _choose(self, chosen: int | None) -> None:
        self.chosen = chosen
        self._editor.show_places(self.match.places if self.match else ())
        self.changed.emit()

    def label(self) -> Label | None:
        """Returns the label that `take` would store."""
        editor = self._editor
        if not (self.text and self.value.text and (field := editor.field)):
            return None
        if self._completed:
            return gestures.picked(editor.labels.schema, field, None, self._completed)
        old, match = editor.label, self.match
        if match is None:
            return gestures.typed(
                editor.labels.schema, field, old, self.text, self._old_places(self.text), self.value, ""
            )
        if old and old.places != match.places:
            old = None
        return gestures.typed(editor.labels.schema, field, old, self.text, match.places, self.value, match.printed)

    def _old_places(self, text: str) -> tuple[Place, ...]:
        editor = self._editor
        is_nowhere = not self.matches and editor.shown and is_correction(text, editor.shown)
        misread = is_nowhere or (editor.field and self._is_misread(editor.field))
        old = editor.shown if self._mending or misread else editor.label
        in_full = next((match.places for match in self.matches if match.in_full), ())
        old_places = old.places if old else ()
        return editor.drawn or old_places or in_full

    def take(self, *, even_unfinished: bool = False, inferred: bool = False) -> bool:
        """Stores and checks what is typed, and returns whether it did. If not, the text stays."""
        if (label := self.label()) is None:
            return False
        if self.is_unfinished and self.completion and not even_unfinished:
            ways = f"→ completes it to {self.completion.printed}, and Shift+Enter keeps it as it is."
            self._editor.session.said.emit(f"“{self.text}” is not a whole value. {ways}")
            return False
        field = self._editor.field
        if field and field.choices and not (self.value.fits or even_unfinished):
            ways = "Click one of them, or press Shift+Enter to keep it as it is."
            self._editor.session.said.emit(f"⚠ “{self.text}” is none of the choices of {title_of(field.name)}. {ways}")
            return False
        if inferred or self.infers:
            label = gestures.inferred(label, True)
        text = self.text
        self.text = None  # or moving on would store it a second time
        if not self._editor.check_and_advance(label, "type"):
            self.text = text
            return False
        self.cancel()
        return True

    def pick_choice(self, choice: str) -> None:
        """Stores one of the field's choices. It is checked unless it comes with a box that nobody has looked at."""
        editor = self._editor
        seen = editor.shown_places
        self.type(choice, mending=False)
        if not (editor.slot and (label := self.label())):
            return
        if label.places in ((), seen):
            self.take(even_unfinished=True)
            return
        self.cancel()
        if editor.save(editor.slot, lambda _: label, "type"):
            editor.session.said.emit(f"{choice} is printed in the box shown. If that is right, Enter checks it.")

    def leave(self) -> None:
        """Ends typing. An empty field keeps what was typed, unchecked; a label is never replaced without Enter."""
        editor, label = self._editor, self.label()
        self.cancel()
        if label and editor.slot and editor.label is None:
            editor.save(editor.slot, lambda _: label, "type")
        elif label and editor.slot and label != editor.label:
            editor.session.said.emit(f"{slot_title(editor.slot)} is unchanged: Enter takes what you type.")

    def cancel(self) -> None:
        was_typing = self.text is not None or bool(self.matches)
        self._between_keys.stop()
        self.text = self.chosen = self._completed = self._search = None
        self.matches = []
        self.infers = False
        self.value = NO_VALUE
        self.ended.emit()
        if was_typing:
            self.changed.emit()

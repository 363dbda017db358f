"""The open document, the current field, and what a person does to them. Widgets draw it and call it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

from PySide6.QtCore import QObject, Signal

from labeler.window.editor.looks import absence_rule, quoted_accepted
from labeler.window.editor.reading_buttons import choice_request
from labeler.window.session.session import Remark, Session
from projects.editing import gestures
from projects.editing.document_labels import DocumentLabels
from projects.editing.editor import Step
from projects.editing.outline_rows import adopted
from projects.editing.table_labels import NewItem, TableLabels
from projects.editing.warnings import warnings
from projects.review.disagreements import rejection_text, rejections
from schema.documents import Document
from schema.fields import FieldDef, Reason
from schema.labels import Changes, Label, Place, Slot, Truth
from schema.nesting.numbering import holds_values
from schema.normalise import Value
from schema.values.stored import value_of
from schema.wording import plural, some
from schema.words import PageWords

Mode = Literal["pick", "afresh", "box", "extra_field", "cell"]
"""What the next gesture does: fill the field (from words or afresh), set its box, add an extra field, or its cell."""


class LabelEditor(QObject):
    changed = Signal()
    opened = Signal()
    edited = Signal(list)
    """With the names that the person has just changed here."""
    revealed = Signal(object)
    """With a box on the shown page that should come into view."""
    typing_wanted = Signal()
    leaving = Signal()
    """The current field is about to change."""
    dropped = Signal()
    """The current field has gone, with its row, its document or its place in the schema."""
    target_changed = Signal()
    """What Enter would check has just changed, and not by the person's choice."""
    read_anew = Signal()
    """The open document has another locale, class or source of words, so what was made of those is stale."""
    finished = Signal()
    """The person is done with this document and wants the next."""
    finish_verb = "finish"
    """What the key hints call Ctrl+Enter."""

    def __init__(self, session: Session, parent: QObject, *, moves_on: bool = True) -> None:
        super().__init__(parent)
        self.session = session
        self.moves_on = moves_on
        self.document: Document | None = None
        self.labels = DocumentLabels(session.schema, Truth())
        self.slot: Slot | None = None
        self.page = 1
        self.remarks: Sequence[Remark] = ()
        self.mode: Mode = "pick"
        self.drawn: tuple[Place, ...] = ()
        """A box that waits for a value to be typed."""
        self._warnings: dict[Slot, str] | None = None
        self.awaits_suggestions = False
        self._ahead: Sequence[Document] = ()
        session.labels_changed.connect(self._labels_changed)
        session.documents_changed.connect(self.reload)
        session.words.arrived.connect(self._words_arrived)
        session.words.forgotten.connect(self._read_again)

    @property
    def field(self) -> FieldDef | None:
        return self.labels.field(self.slot) if self.slot and self.document else None

    @property
    def class_name(self) -> str | None:
        return self.labels.truth.class_name(self.labels.schema)

    @property
    def is_at_class(self) -> bool:
        return self.slot is not None and self.slot.name == self.labels.schema.class_field

    @property
    def table(self) -> TableLabels | None:
        return self.labels.tables.get(self.slot.name) if self.slot and self.document else None

    @property
    def label(self) -> Label | None:
        return self.labels.label(self.slot) if self.slot else None

    @property
    def shown(self) -> Label | None:
        """The current label, or the suggestion that stands in its place."""
        return self.labels.shown(self.slot) if self.slot else None

    @property
    def shown_places(self) -> tuple[Place, ...]:
        shown = self.shown
        return shown.places if shown else ()

    @property
    def to_choose(self) -> tuple[Value, ...]:
        """Both readings of the current value, if it waits for a choice."""
        return self.labels.to_choose(self.slot) if self.slot else ()

    @property
    def warnings(self) -> dict[Slot, str]:
        """The warning of each slot that has one. They are worked out when first asked for, after the page is drawn."""
        if self._warnings is None:
            self._warnings = self._find_warnings()
        return self._warnings

    @property
    def words(self) -> PageWords | None:
        return self.session.words.of_page(self.document, self.page) if self.document else None

    def is_in_current_row(self, slot: Slot) -> bool:
        current = self.slot
        return bool(slot.row) and current is not None and (slot.name, slot.row) == (current.name, current.row)

    def open(self, document: Document | None, at: str | Slot = "", remarks: Sequence[Remark] = ()) -> None:
        self.leaving.emit()
        self.document = document
        self.remarks = remarks
        self.page = 1
        self.slot = None
        self.labels = DocumentLabels(self.session.schema, Truth())
        self._load_truth()
        wanted = Slot(at) if isinstance(at, str) else at
        slot = wanted if wanted in self.labels.slots else self.labels.next_open(None)
        self.select(slot or next(iter(self.labels.lines), None))
        self.opened.emit()

    def prefetch(self, document: Document) -> Sequence[Place]:
        """Does the slow part of opening a document beforehand. Gives the places of the field that it would open on."""
        turns = tuple(page.turn for page in document.pages)
        truth = self._stored(document)
        labels = DocumentLabels(self.session.schema_for(document, truth), truth, turns=turns)
        warnings(labels.schema, labels.truth, self.session.words.of_document(document))  # the words keep what it finds
        slot = labels.next_open(None) or next(iter(labels.lines), None)
        label = labels.shown(slot) if slot else None
        return label.places if label else ()

    def reload(self) -> None:
        if self.document:
            before, class_before = self.document, self.class_name
            self.document = next(iter(self.session.project.documents.many([self.document.id])), None)
            self._load_truth()
            if self.document is None:
                self.dropped.emit()
            if self.document and (self.document.pages, self.document.locale) != (before.pages, before.locale):
                self._read_again()
            elif self.document and self.class_name != class_before:
                self._read_again()
                self._tell_of_hidden_labels()
            else:
                self.show_labels(self.labels)

    def _tell_of_hidden_labels(self) -> None:
        if hidden := sorted(self.labels.truth.entries.keys() - {slot.name for slot in self.labels.lines}):
            self.session.said.emit(f"Not in this class, and kept in case you change it back: {some(hidden)}.")

    def _read_again(self) -> None:
        self._want_words()
        self._warnings = None
        self.show_labels(self.labels)
        self.read_anew.emit()

    def show_labels(self, labels: DocumentLabels) -> None:
        """Shows labels with other suggestions. If the current row has gone, its table's next open one follows."""
        self.labels = labels
        if self.slot not in labels.slots:
            self.mode = "pick"
            self.drawn = ()
            near = [slot for slot in labels.slots if self.slot and slot.name == self.slot.name]
            self.slot = labels.first_open(near) or next(iter(near[-1:] or labels.lines), None)
            self.dropped.emit()
        self.changed.emit()

    def _load_truth(self) -> None:
        document = self.document
        truth = self._stored(document) if document else Truth()
        turns = tuple(page.turn for page in document.pages) if document else ()
        self.labels = replace(self.labels, schema=self.session.schema_for(document, truth), truth=truth, turns=turns)
        self._warnings = None

    def _stored(self, document: Document) -> Truth:
        return self.session.project.labels.get(document.id)

    def _store(self, document: Document, make: Callable[[str], Changes], action: str) -> bool:
        return self.session.edit(document.id, self.labels.truth, make, action)

    def _rejected(self) -> dict[Slot, str]:
        found = rejections(self.session.project, self.document.id, self.labels.truth) if self.document else []
        return {Slot(each.name): rejection_text(each) for each in found}

    def _find_warnings(self) -> dict[Slot, str]:
        pages = self.session.words.of_document(self.document) if self.document else []
        found = self._rejected()
        for name, row, column, text in warnings(self.labels.schema, self.labels.truth, pages):
            slot = Slot(name, row, column if row else "")
            found[slot] = f"{found[slot]} {text}" if slot in found else text
        return found

    def _labels_changed(self, document_ids: list[int]) -> None:
        if self.document and self.document.id in document_ids and self._stored(self.document) != self.labels.truth:
            self.reload()

    def _words_arrived(self, document_id: int, _page: int) -> None:
        if self.document and self.document.id == document_id:
            self._follow_locale()
            self._warnings = None
            self.changed.emit()

    def _follow_locale(self) -> None:
        if (schema := self.session.schema_for(self.document, self.labels.truth)).locale != self.labels.schema.locale:
            self.labels = replace(self.labels, schema=schema)
            self._warnings = None

    def _want_words(self) -> None:
        if self.document:
            unread = self.words is None
            self.session.words.want(self, self.document, self.page, self._ahead)
            self._follow_locale()  # words may come from the cache before they are said to have arrived
            if unread and self.words:
                self._warnings = None

    def look_ahead(self, documents: Sequence[Document]) -> None:
        """Names the documents that are likely to be opened next, so that their words are ready by then."""
        self._ahead = documents
        self._want_words()

    def select(self, slot: Slot | None) -> None:
        self.leaving.emit()
        opening = self.slot is None
        if self.labels.choices:
            self.labels = replace(self.labels, choices={})
        if (asked := self.labels.new_item) and (slot is None or (slot.name, slot.row) != (asked.table, asked.row)):
            self.labels = replace(self.labels, new_item=None)
        self.slot = slot
        self.mode = "pick"
        self.drawn = ()
        self.show_places(self.shown_places, opening=opening)

    def select_change(self, step: Step) -> None:
        """Goes to the first field or cell that an undone or redone step has changed."""
        name = next(iter(step.after))
        slot = self.labels.first_difference(name, step.before[name], step.after[name])
        if slot in self.labels.slots:
            self.select(slot)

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

    def step(self, by: int, *, by_row: bool = False) -> None:
        find = self.labels.in_next_row if by_row else self.labels.beside
        if other := find(self.slot, by):
            self.select(other)

    def set_mode(self, mode: Mode) -> None:
        self.mode = "pick" if mode == self.mode else mode
        self.changed.emit()

    def save(self, slot: Slot, make: Callable[[str], Label | None], action: str) -> bool:
        labels = self.labels
        if not self.edit(lambda who: labels.put(slot, make(who)), action):
            return False
        self._tell_of_lost_accepted(slot, labels.label(slot))
        return True

    def _tell_of_lost_accepted(self, slot: Slot, old: Label | None) -> None:
        """Says so where a new value has ended the old one's accepted values."""
        new = self.labels.label(slot) if old and old.also else None
        if old and new and not new.also:
            lost = f"{slot.column or slot.name} no longer accepts {quoted_accepted(old)}"
            self.session.said.emit(f"⚠ {lost}. Ctrl+Z brings the old label back.")

    def edit(self, make: Callable[[str], Changes], action: str) -> bool:
        truth = self.labels.truth
        before = truth.entries
        warned = set(self.warnings.values())
        if self.document is None or not self._store(self.document, make, action):
            return False
        after = self.labels.truth.entries
        if self.labels.choices:
            self.show_labels(replace(self.labels, choices={}))
        self._tell_of_new_warning(warned)
        self._tell_of_adopted(truth)
        self.edited.emit([name for name in before.keys() | after.keys() if before.get(name) != after.get(name)])
        return True

    def _tell_of_new_warning(self, known: set[str]) -> None:
        """Puts the first new warning in the status bar, since the person may already be looking at the next field."""
        for slot, text in self.warnings.items():
            if text not in known:
                self.session.said.emit(f"⚠ {slot.column or slot.name}: {text}")
                return

    def _tell_of_adopted(self, before: Truth) -> None:
        for table in self.labels.schema.tables:
            if numbers := adopted(table, before.rows(table.name), self.labels.truth.rows(table.name)):
                moved = f"{plural(len(numbers), 'row')} went under another parent, from {numbers[0]} on"
                self.session.said.emit(f"⚠ {table.name}: {moved}. Ctrl+Z undoes that.")

    def check_and_advance(self, label: Label, action: str) -> bool:
        """Stores the current field's label as checked by the person, and moves on. One that reads two ways waits."""
        slot = self.slot
        if slot is None:
            return False
        if self.field and value_of(self.field, label).ambiguous:
            return self.save(slot, lambda _: label, action) and self.asks_for_choice()
        if not self.save(slot, label.checked_by, action):
            return False
        self._advance_from(slot)
        return True

    def _advance_from(self, slot: Slot) -> None:
        if not slot.row or (not self.fill_next(slot) and not self.labels.is_open(slot)):
            self.move_on()

    def fill_next(self, slot: Slot) -> bool:
        """Goes to where the value after this one belongs. Returns whether there is such a place."""
        table, field = self.labels.tables.get(slot.name), self.labels.field(slot)
        if self.moves_on and table and field and field.within and holds_values(table.definition, field.within):
            self.begin_item(slot, field.within)
        elif following := self.labels.next_to_fill(slot):
            self.select(following)
        else:
            return False
        return True

    def begin_item(self, after: Slot, list_name: str) -> None:
        """Goes to a blank row that starts an item of this list, after the item that the slot lies in."""
        self.leaving.emit()
        table = self.labels.tables[after.name]
        asked = NewItem(after.name, table.blank.id, after.row, list_name)
        if after.row == table.blank.id:
            at = table.indices[after.row]
            asked = asked._replace(after=table.rows[at - 1].id if at else "")
        self.labels = replace(self.labels, new_item=asked)
        self.select(self.labels.first_cell(after.name))

    def asks_for_choice(self) -> bool:
        """Takes the person to the value in this field or row that waits for a choice. Returns whether there is one."""
        if not (slot := self.slot and self.labels.unchosen(self.slot)):
            return False
        if slot != self.slot:
            self.select(slot)
            self.target_changed.emit()
        self.session.said.emit(choice_request(slot.column or slot.name, self.labels.to_choose(slot)))
        return True

    def move_on(self, slot: Slot | None = None) -> None:
        if self.moves_on and (following := self.labels.next_open(slot or self.slot)):
            self.select(following)

    def accept(self) -> None:
        if not (self.slot and self.document):
            return
        if suggestion := self.labels.suggestion(self.slot):
            self.check_and_advance(suggestion.label, "accept")
        elif self.slot == self.labels.missing_class:
            self.typing_wanted.emit()
        elif self.label is None and self.awaits_suggestions:
            self.session.said.emit(
                "The suggestions are on their way. Click the value, or press E, if you'd rather not wait."
            )
        elif self.label is None:
            self.typing_wanted.emit()
        elif self.labels.is_open(self.slot) or not self.moves_on:
            self.check_and_advance(self.label, "check")
        else:
            self.go_on()

    def go_on(self) -> None:
        if self.labels.next_open(self.slot):
            self.move_on()
        else:
            self.finished.emit()

    def change(self, make: Callable[[Label, str], Label], action: str) -> None:
        """Changes the current label, if there is one. `make` also gets the person's name."""
        if self.slot and (label := self.label):
            self.save(self.slot, lambda who: make(label, who), action)

    def finish(self, seen: Callable[[Label], bool]) -> None:
        if rejected := next(iter(self._rejected()), None):
            self.select(rejected)
            self.target_changed.emit()
            self.session.said.emit(f"{rejected.name} was rejected. Mend it, or press Enter to uphold it.")
            return
        if not self.edit(lambda who: self.labels.all_checked_by(who, seen), "check"):
            return
        if not (unfinished := self.labels.missing_class or self.labels.unfinished()):
            self.finished.emit()
            return
        self.select(unfinished)
        if self.asks_for_choice():
            self.target_changed.emit()
        elif unfinished == self.labels.missing_class:
            self.session.said.emit("The document has no class yet. Press K to choose one.")
        elif self.label:
            self.target_changed.emit()
            self.session.said.emit(f"{unfinished.name} had not been in view. Look at it, then press Ctrl+Enter again.")
        else:
            todo = "Enter accepts the suggestion" if self.labels.suggestion(unfinished) else "Label it"
            self.session.said.emit(f"{unfinished.name} is not done. {todo}, or D leaves it for later.")

    def mark_absent(self, reason: Reason) -> None:
        field, slot, old = self.field, self.slot, self.label
        if not (field and slot):
            return
        say = self.session.said.emit
        if reason not in field.absent:
            say(f"{absence_rule(field)} Press I if it follows from what is printed, or use File > Edit schema.")
        elif self.moves_on and old and old.value and old.checks:
            self._replace_checked_with_absent(slot, f"{field.name} was checked as “{old.value}”", reason)
        elif self.check_and_advance(Label.absent(reason), "mark absent") and reason != "not_printed":
            say(f"{field.name} is absent: {reason.replace('_', ' ')}. Ctrl+Z undoes that, and E types a value.")

    def _replace_checked_with_absent(self, slot: Slot, what_was: str, reason: Reason) -> None:
        """Saves it unchecked and stays, since the key may be the first letter of a word that was typed without E."""
        if self.save(slot, lambda _: Label.absent(reason), "mark absent"):
            self.session.said.emit(f"⚠ {what_was}. Enter checks it as absent; Ctrl+Z brings it back.")

    def toggle_inferred(self) -> None:
        if self.slot and (label := self.shown) and label.value:
            self.save(self.slot, lambda _: gestures.inferred(label, label.state != "inferred"), "mark inferred")

    def toggle_tick(self) -> None:
        if self.slot:
            label = gestures.toggled(self.shown)
            self.save(self.slot, lambda _: label, "tick")

    def clear(self) -> None:
        slot, table = self.slot, self.table
        if slot is None or not (self.label or table):
            return
        loses_rows = table is not None and not slot.row and bool(table.stored)
        if self.save(slot, lambda _: None, "clear") and loses_rows:
            self.session.said.emit("The whole table was cleared. Ctrl+Z brings its rows back.")

    def turn_page(self, degrees: int) -> None:
        if document := self.document:
            turn = document.pages[self.page - 1].turn + degrees
            self.session.write(lambda project: project.documents.set_turn(document.id, self.page, turn))

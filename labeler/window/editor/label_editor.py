"""What a person does to the open document's labels. Widgets draw it and call it."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from labeler.window.editor.looks import absence_rule, quoted_accepted, slot_title
from labeler.window.editor.open_document import OpenDocument
from labeler.window.editor.reading_buttons import choice_request
from labeler.window.session.session import Session
from projects.editing import gestures
from projects.editing.outline_rows import adopted
from projects.editing.table_labels import NewItem
from schema.documents import Document
from schema.fields import Reason
from schema.labels import Changes, Label, Slot, Truth
from schema.nesting.numbering import holds_values
from schema.nesting.titles import title_of
from schema.values.stored import value_of
from schema.wording import plural


class LabelEditor(OpenDocument):
    edited = Signal(list)
    """With the names that the person has just changed here."""
    typing_wanted = Signal()
    target_changed = Signal()
    """What Enter would check has just changed, and not by the person's choice."""
    finished = Signal()
    """The person is done with this document and wants the next."""
    finish_verb = "finish"
    """What the key hints call Ctrl+Enter."""

    def __init__(self, session: Session, parent: QObject, *, moves_on: bool = True) -> None:
        super().__init__(session, parent)
        self.moves_on = moves_on
        self.awaits_suggestions = False

    def _store(self, document: Document, make: Callable[[str], Changes], action: str) -> bool:
        return self.session.edit(document.id, self.labels.truth, make, action)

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
            lost = f"{slot_title(slot)} no longer accepts {quoted_accepted(old)}"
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
        if known and not self.warnings:
            self.session.said.emit("")
        for slot, text in self.warnings.items():
            if text not in known:
                self.session.said.emit(f"⚠ {slot_title(slot)}: {text}")
                return

    def _tell_of_adopted(self, before: Truth) -> None:
        for table in self.labels.schema.tables:
            if numbers := adopted(table, before.rows(table.name), self.labels.truth.rows(table.name)):
                moved = f"{plural(len(numbers), 'row')} went under another parent, from {numbers[0]} on"
                self.session.said.emit(f"⚠ {title_of(table.name)}: {moved}. Ctrl+Z undoes that.")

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
        if slot.row and self.fill_next(slot):
            return
        if not slot.row or not self.labels.is_open(slot):
            self.move_on()
        elif self.moves_on and (following := self.labels.beside(slot, 1)) and following[:2] == slot[:2]:
            self.select(following)  # as after an empty cell, so that typing on never replaces what was just typed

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
        self.session.said.emit(choice_request(slot_title(slot), self.labels.to_choose(slot)))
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
            self.session.said.emit(
                f"A reviewer rejected {slot_title(rejected)}. Correct it, or press Enter to keep it."
            )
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
            self.session.said.emit(
                f"{slot_title(unfinished)} had not been in view. Look at it, then press Ctrl+Enter again."
            )
        else:
            todo = "Enter accepts the suggestion" if self.labels.suggestion(unfinished) else "Label it"
            self.session.said.emit(f"{slot_title(unfinished)} is not done. {todo}, or D leaves it for later.")

    def mark_absent(self, reason: Reason) -> None:
        field, slot, old = self.field, self.slot, self.label
        if not (field and slot):
            return
        say = self.session.said.emit
        if reason not in field.absent:
            say(f"{absence_rule(field)} Press I if it follows from what is printed, or Ctrl+E to change that rule.")
        elif self.moves_on and old and old.value and old.checks:
            self._replace_checked_with_absent(slot, f"{title_of(field.name)} was checked as “{old.value}”", reason)
        elif self.check_and_advance(Label.absent(reason), "mark absent") and reason != "not_printed":
            say(f"{slot_title(slot)} is absent: {reason.replace('_', ' ')}. Ctrl+Z undoes that, and E types a value.")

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

"""The current field: its enlarged crop right above its value, so that checking is one glance."""

from collections.abc import Callable
from textwrap import shorten

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSizePolicy, QWidget

from labeler.window.canvas.crop import Crop
from labeler.window.editor.label_editor import LabelEditor
from labeler.window.editor.looks import (
    dispute_lines,
    editable_text,
    printed_note,
    provenance,
    quoted_accepted,
    slot_look,
    slot_text,
    stored_words,
    suggestion_look,
    unit_text,
    value_text,
)
from labeler.window.editor.reading_buttons import ReadingButtons, other_reading_hint
from labeler.window.editor.typing import Typing
from labeler.window.editor.value_box import ValueBox
from labeler.window.kit.layouts import column, fill, row
from labeler.window.kit.widgets import Line, Text, icon_button, tool_button, tooltip
from labeler.window.labelling.side import card_words
from labeler.window.labelling.side.choice_picker import ChoicePicker, choices_of
from labeler.window.look.sizes import GAP, TIGHT, WIDE, font
from labeler.window.look.theme import Tone
from projects.editing.correcting import keeps_its_place
from projects.editing.table_labels import TableLabels
from schema.fields import FieldDef
from schema.labels import Label, Slot
from schema.nesting.headings import column_headings
from schema.nesting.titles import title_of
from schema.values.readings import in_words

_MOST_PARTIES = 4
_LONGEST_HELP = 300
_CROP_HEIGHT, _LOWEST_CROP = 92, 52
_OF_CLASS = "What kind of document is this?"


class FieldCard(QWidget):
    def __init__(
        self, editor: LabelEditor, typing: Typing, action: Callable[[str], QAction], notes: QWidget | None
    ) -> None:
        """Without the strip of `notes` it is compact, to stand under a page."""
        super().__init__()
        self._compact = compact = notes is None
        self._editor, self._typing = editor, typing
        self._between_notes = "     " if compact else "\n"
        self.title, self.state = Line(bold=True), Text(size="small")
        self.note = Line(size="small") if compact else Text(wrap=True, size="small")
        self.help = Text(wrap=True, size="small")
        self.accepted, self.dispute = Text(wrap=True, size="small"), Text(wrap=True, size="small")
        self.crop = Crop(editor.session.pictures, editor.session.words)
        self.crop.setMinimumHeight(_LOWEST_CROP)
        self.value = ValueBox()
        self.value.setFont(font("large"))
        self.value.typed.connect(lambda text, mending: typing.type(text, mending=mending))
        self.value.completion_wanted.connect(typing.complete)
        typing.completed.connect(self.value.setText)
        self.unit, self.readings = Text(size="large"), ReadingButtons()
        self.unit.setToolTip("An answer that gives another unit or currency is wrong.")
        self.choices = ChoicePicker(typing.pick_choice)
        for text in (self.note, self.help, self.accepted, self.dispute):
            text.setMinimumWidth(1)
        said = column(self.accepted, self.note, self.readings, self.dispute, self.help, None, spacing=1)
        said.setMinimumHeight((1 if compact else 3) * self.note.fontMetrics().lineSpacing() + 3)
        heading = row(self.title, self.state, stretch=self.title)
        value, buttons = row(self.value, self.unit), self._buttons(action)
        if notes:
            parts = [heading, notes, self.crop, value, self.choices, buttons, said]
        else:
            parts = [heading, self.crop, row(value, buttons, stretch=value), self.choices, said]
        layout = fill(self, *parts, stretch=self.crop)
        self._steady_height = sum(each.sizeHint().height() + TIGHT + 1 for each in (heading, buttons))
        self._steady_height += said.minimumHeight() + _CROP_HEIGHT + 3 * TIGHT + GAP + 2
        layout.setContentsMargins(WIDE, GAP, WIDE, TIGHT)
        layout.setSpacing(TIGHT + 1)
        for widget in (self.crop, self.help):
            widget.setVisible(not compact)

    def _buttons(self, action: Callable[[str], QAction]) -> QWidget:
        captions = {"accept": "Check", "not_printed": "Not printed", "type": "Type"}
        self.buttons = {name: tool_button(caption, action(name)) for name, caption in captions.items()}
        self.buttons["accept"].setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.buttons["accept"].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        self.more = icon_button("ellipsis", "More for this field")
        return row(*self.buttons.values(), self.more, spacing=TIGHT)

    def refresh(self) -> None:
        editor = self._editor
        self.setVisible(editor.document is not None and editor.slot is not None)
        if editor.document is None or (slot := editor.slot) is None:
            return
        style, table = slot_look(editor.labels, slot), editor.table
        self.title.say(self._title(slot))
        self.state.say(style.state, style.tone)
        self.value.setEnabled(editor.field is not None)
        self.buttons["accept"].setText(self._accept_caption(slot))
        readings = editor.labels.to_choose(slot) if self._typing.text is None else ()
        self.readings.offer(readings)
        shown = editor.shown
        self.choices.offer(() if editor.is_at_class else choices_of(editor.field), shown.value if shown else None)
        self.buttons["not_printed"].setText(self._absent_caption(slot))
        says_the_same = table is not None and not slot.row and bool(table.stored) and not table.proposed
        self.buttons["not_printed"].setVisible(not says_the_same)
        self.buttons["type"].setVisible(not self._compact and (table is None or table.is_plain or bool(slot.row)))
        self.unit.say(unit_text(self._typing.label() or editor.shown, editor.field), "muted")
        self.unit.setVisible(bool(self.unit.text()))
        self._show_accepted(editor.label)
        self._show_dispute(slot)
        if editor.field:
            self._show_field(editor.field, slot, style.tone)
        elif table:
            self._show_table(table, slot, style.tone)
        for text in (self.title, self.note, self.help):
            text.explain_on_hover()
        self.title.setToolTip(tooltip(".".join(filter(None, (slot.name, slot.column)))))
        self.note.setVisible(bool(self.note.text()) and not readings)
        self.help.setText(shorten(self.help.text(), _LONGEST_HELP, placeholder="…"))
        self._keep_steady()

    def _keep_steady(self) -> None:
        """Has the crop make room for choices and notes, so that the buttons and the list don't move under the mouse."""
        if not self._compact:
            self.setMinimumHeight(self._steady_height + self.value.height())

    def _show_accepted(self, label: Label | None) -> None:
        self.accepted.setVisible(bool(label and label.also))
        if label and label.also:
            self.accepted.say(f"Also accepted: {quoted_accepted(label)}")

    def _show_dispute(self, slot: Slot) -> None:
        lines = dispute_lines(self._editor.labels, slot)
        self.dispute.setVisible(bool(lines))
        self.dispute.say("\n".join(lines[:_MOST_PARTIES]), "suggested")
        self.dispute.setToolTip(tooltip(*lines))

    def _title(self, slot: Slot) -> str:
        title = f"{self._editor.labels.number(slot)}  {title_of(slot.name)}"
        table, field = self._editor.table, self._editor.field
        if not (table and field):
            return title
        number = table.number(slot.row)
        if table.is_plain:
            return f"{title} · value {number}"
        return f"{title} · row {number} · {title_of(column_headings(table.definition)[field.name])}"

    def _accept_caption(self, slot: Slot) -> str:
        table = self._editor.table
        if table and table.is_plain:
            return "That's all" if table.stored and not table.row(slot.row).cells else "Check"
        if slot.row:
            return "Check row"
        if table:
            return card_words.table_caption(table)
        if slot == self._editor.labels.missing_class and not self._editor.shown:
            return "Choose the class…"
        if self._editor.labels.suggestion(slot):
            return "Accept"
        is_done = self._editor.moves_on and self._typing.text is None and not self._editor.labels.is_open(slot)
        return "Next" if is_done else "Check"

    def _absent_caption(self, slot: Slot) -> str:
        table = self._editor.table
        if table is None:
            return "Not printed"
        if slot.row and (table.row(slot.row).cells or table.definition.lists):
            return "Empty cell"
        items = "values" if table.is_plain else "rows"
        return f"No more {items}" if table.stored else f"No {items}"

    def _show_field(self, field: FieldDef, slot: Slot, tone: Tone) -> None:
        editor, label = self._editor, self._editor.shown
        table = editor.table
        parents = card_words.parents_note(table, slot.row) if table and table.definition.lists else ""
        about_list = table.definition.help if table and table.is_plain and not field.help else ""
        self.help.say(parents + card_words.help_text(field, slot, label) + about_list, "muted")
        self.value.setPlaceholderText(value_text(label) or "Or type it here")
        if editor.is_at_class:
            self._show_class(field)
        self._show_crop(slot, tone)
        if self._typing.text is not None:
            self.note.say(*self._typing_note(field))
            return
        self.value.show_value(editable_text(label, waits_for_choice=bool(editor.to_choose)))
        note, note_tone = self._note(slot)
        other = other_reading_hint(editor.labels.readings.offered(field, label))
        unbroken = other.replace(" ", "\u00a0")
        self.note.say(f"{note} {unbroken}".strip(), note_tone)

    def _show_class(self, field: FieldDef) -> None:
        self.help.say(field.help or "The class decides which fields the document has.", "muted")
        self.value.setPlaceholderText(value_text(self._editor.shown) or "Press K to choose the class")

    def _show_crop(self, slot: Slot, tone: Tone) -> None:
        editor = self._editor
        if pending := self._typing.label():
            unplaced = "Searching the other pages…" if self._typing.is_searching else "Not found on the page."
            self.crop.show_places(editor.document, pending.places, "open", unplaced)
            return
        # Enter checks a whole row, so the whole row is what must be seen.
        rows = editor.table.checked_together(slot.row) if editor.table else ()
        places = editor.drawn or tuple(place for row in rows for place in row.places) or editor.shown_places
        empty = _OF_CLASS if editor.is_at_class else card_words.no_box_text(editor.shown)
        self.crop.show_places(editor.document, places, tone, empty, current=editor.shown_places)

    def _show_table(self, table: TableLabels, slot: Slot, tone: Tone) -> None:
        editor = self._editor
        self.value.show_value(slot_text(editor.labels, slot))
        self.value.setPlaceholderText("")
        if table.is_plain:  # its values may lie pages apart, and the last one is what was just picked
            places = [place for row in table.rows[-2:] for place in row.places]
            first_step = "Click each value, or drag round it."
        else:
            places = [place for row in table.rows for place in row.places]
            first_step = "Click the first row's values, or press G to draw a grid."
        self.crop.show_places(editor.document, places, tone, first_step)
        optional = "" if table.definition.needs_label else "A table that nobody labels is not scored."
        self.help.say(table.definition.help or optional, "muted")
        warning = next((text for each, text in editor.warnings.items() if each.name == slot.name), None)
        self.note.say(*((f"⚠ {warning}", "warning") if warning else card_words.table_note(table)))

    def _typing_note(self, field: FieldDef) -> tuple[str, Tone]:
        typing = self._typing
        value, completion = typing.value, typing.completion
        if not value.text:
            return "", "muted"
        which = ""
        if typing.chosen is not None and len(typing.matches) > 1:
            which = f" (match {typing.chosen + 1} of {len(typing.matches)})"
        if typing.places and (document := self._editor.document) and len(document.pages) > 1:
            which = f", found on page {typing.places[0].page}{which}"
        completes = f"→ completes it to {completion.printed}" if completion else ""
        if typing.is_unfinished:
            return f"{completes}{which}", "open"
        if field.choices and not value.fits:
            return "⚠ That is none of the choices. Shift+Enter stores it anyway.", "warning"
        if value.ambiguous:
            return f"Enter asks which: {in_words(value)}. {completes}", "open"
        inferred = " as inferred" if typing.infers else ""
        warning = f"⚠ {value.note}" if value.note else ""
        stores = f"Enter stores {stored_words(field.kind, value)}{inferred}{which}  {warning}".strip()
        return f"{stores}{self._between_notes}{completes}".strip(), "warning" if value.note else "open"

    def _note(self, slot: Slot) -> tuple[str, Tone]:
        editor, labels = self._editor, self._editor.labels
        if suggestion := labels.suggestion(slot):
            return card_words.suggestion_note(labels, slot, suggestion), suggestion_look(suggestion).tone
        label, field = editor.label, editor.field
        if warning := editor.warnings.get(slot):
            if label and field and label.places and keeps_its_place(labels.schema, field, label):
                warning += " Press E to type the value; the box stays."
            return f"⚠ {warning}", "warning"
        if label:
            return printed_note(label) + provenance(label), "muted"
        if guesses := labels.suggestions.fields.get(slot.name):
            shown = "the one guess" if len(guesses) == 1 else f"{len(guesses)} guesses"
            return f"Nothing is likely enough to suggest. S shows {shown}.", "muted"
        if editor.awaits_suggestions:
            return "Reading the page. Its suggestions will be here in a moment…", "suggested"
        return "", "muted"

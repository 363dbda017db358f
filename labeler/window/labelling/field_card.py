"""The current field: its enlarged crop right above its value, so that checking is one glance."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from labeler.window.canvas.crop import Crop
from labeler.window.labelling.desk import Desk
from labeler.window.labelling.looks import provenance, slot_look, slot_text, suggested_by, suggestion_look, value_text
from labeler.window.labelling.typing import Typing
from labeler.window.theme import Tone
from labeler.window.widgets import Text, tool_button
from schema.correcting import keeps_its_place
from schema.fields import FieldDef
from schema.normalise import normalise
from schema.sheet import Sheet, Slot
from schema.suggestions import Suggestion
from schema.table_sheet import TableSheet


class ValueBox(QLineEdit):
    typed = Signal(str, bool)
    """With whether some of the old value was kept."""
    focus_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Value")
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 1.25)
        self.setFont(font)
        self._replaced = False
        self.textEdited.connect(lambda text: self.typed.emit(text, not self._replaced))

    def show_value(self, value: str) -> None:
        if value != self.text():
            self.setText(value)
            self.setCursorPosition(0)
        self._replaced = not value

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._replaced |= bool(event.text()) and self.selectedText() == self.text()
        super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.focus_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.focus_changed.emit()


class FieldCard(QWidget):
    def __init__(self, desk: Desk, typing: Typing, action: Callable[[str], QAction], *, compact: bool) -> None:
        super().__init__()
        self._desk, self._typing = desk, typing
        self.title, self.state, self.note, self.help = Text(bold=True), Text(), Text(wrap=True), Text(wrap=True)
        self.crop = Crop(desk.session.pictures)
        self.value = ValueBox()
        self.value.typed.connect(lambda text, mending: typing.type(text, mending=mending))
        line = self.fontMetrics().lineSpacing()
        self.crop.setFixedHeight(104)
        self.title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for text in (self.note, self.help):
            text.setFixedHeight((1 if compact else 2) * line + 2)
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
        heading = QHBoxLayout()
        heading.addWidget(self.title, 1)
        heading.addWidget(self.state)
        column = QVBoxLayout(self)
        column.setContentsMargins(10, 8, 10, 4)
        column.setSpacing(5)
        column.addLayout(heading)
        for widget in (self.crop, self.value, self.note):
            column.addWidget(widget)
        column.addLayout(self._buttons(action))
        column.addWidget(self.help)
        for widget in (self.crop, self.help):
            widget.setVisible(not compact)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def _buttons(self, action: Callable[[str], QAction]) -> QHBoxLayout:
        self.buttons = {
            name: tool_button(caption, action(name))
            for name, caption in (("accept", "Check"), ("inferred", "Inferred"), ("clear", "Clear"))
        }
        absent = self.buttons["absent"] = QToolButton()
        absent.setText("Absent  ")
        absent.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        absent.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        absent.setMenu(QMenu(absent))
        absent.menu().addActions([action(reason) for reason in ("not_printed", "cut_off", "unreadable")])
        row = QHBoxLayout()
        for name in ("accept", "absent", "inferred", "clear"):
            self.buttons[name].setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            row.addWidget(self.buttons[name])
        return row

    def refresh(self) -> None:
        desk = self._desk
        self.setVisible(desk.document is not None and desk.slot is not None)
        if desk.document is None or (slot := desk.slot) is None:
            return
        style, table = slot_look(desk.sheet, slot), desk.table
        row = f" · row {table.numbers[table.row(slot.row).id]} · {slot.column}" if table and slot.row else ""
        self.title.say(f"{desk.sheet.number(slot)}  {slot.name}{row}")
        self.state.say(style.state, style.tone)
        self.value.setEnabled(desk.field is not None)
        self.buttons["accept"].setText(
            "Check row" if slot.row else "Accept" if desk.sheet.suggestion(slot) else "Check"
        )
        if desk.field:
            self._show_field(desk.field, slot, style.tone)
        elif table:
            self._show_table(table, slot, style.tone)
        for text in (self.title, self.note, self.help):
            text.explain_on_hover()

    def _show_field(self, field: FieldDef, slot: Slot, tone: Tone) -> None:
        desk, typing, label = self._desk, self._typing, self._desk.shown
        kind = f"One of {', '.join(field.choices)}" if field.choices else field.kind.capitalize()
        about = slot.name if label and label.test else field.help  # a test's name may be too long for the title
        self.help.say(f"{kind}{', required' if field.required else ''}. {about}", "muted")
        if typing.text is None:
            self.value.show_value((label and label.value) or "")
        self.value.setPlaceholderText(value_text(label) or "Press E to type")
        if pending := typing.label():
            self.crop.show_places(desk.document, pending.places, "warning", "Not found on the page.")
        else:
            # Enter checks a whole row, so the whole row is what must be seen.
            row = desk.table.row(slot.row).places if desk.table else ()
            empty = "No box. Press B, then drag." if label and label.value else "Click the value, or drag round it."
            empty = value_text(label).capitalize() if label and label.reason else empty
            self.crop.show_places(desk.document, desk.drawn or row or (label.places if label else ()), tone, empty)
        self.note.say(*(self._typing_note(field) if typing.text is not None else self._note(slot)))

    def _show_table(self, table: TableSheet, slot: Slot, tone: Tone) -> None:
        desk = self._desk
        self.value.show_value(slot_text(desk.sheet, slot))
        self.value.setPlaceholderText("")
        places = [place for row in table.rows for place in row.places]
        self.crop.show_places(desk.document, places, tone, "Click the first row's values, or press G to draw a grid.")
        self.help.say(table.definition.help or "A table that nobody labels is not scored.", "muted")
        if warning := desk.warnings.get(slot):
            self.note.say(f"⚠ {warning}", "warning")
        elif table.proposed:
            self.note.say("Enter goes to the proposed rows. N says that there are no more.", "suggested")
        elif table.is_open:
            self.note.say(f"Enter says that {'these are all the' if table.stored else 'there are no'} rows.", "open")
        else:
            self.note.say("" if table.label else "N says that there are no rows.", "muted")

    def _typing_note(self, field: FieldDef) -> tuple[str, Tone]:
        typing = self._typing
        if match := typing.match:
            which = f" (match {(typing.chosen or 0) + 1} of {len(typing.matches)})" if len(typing.matches) > 1 else ""
            return f"Enter takes {match.value}{which}", "warning"
        value = normalise(self._desk.sheet.schema, field, typing.text or "")
        if not value.text:
            return "", "muted"
        stores = f"Enter stores {value.text}{' as inferred' * typing.infers}"
        return f"{stores}  {value.note}", "warning" if value.note else "open"

    def _note(self, slot: Slot) -> tuple[str, Tone]:
        desk, sheet = self._desk, self._desk.sheet
        if suggestion := sheet.suggestion(slot):
            return _suggestion_note(sheet, slot, suggestion), suggestion_look(suggestion).tone
        if warning := desk.warnings.get(slot):
            stays = (
                desk.label
                and desk.field
                and desk.label.places
                and keeps_its_place(sheet.schema, desk.field, desk.label)
            )
            return f"⚠ {warning}{' Press E to type the value; the box stays.' * bool(stays)}", "warning"
        if label := desk.label:
            printed = f"Printed as {label.printed}. " if label.printed and label.printed != label.value else ""
            return printed + provenance(label), "muted"
        return "", "muted"


def _suggestion_note(sheet: Sheet, slot: Slot, suggestion: Suggestion) -> str:
    options = sheet.suggestions.fields.get(slot.name, ())
    parts = ["From memory, not from this page's words." if suggestion.from_memory else ""]
    sure = "" if suggestion.confidence is None else f", {min(suggestion.confidence, 0.99):.0%} sure"
    parts.append(f"{suggested_by(suggestion)}{sure}.")
    if len(options) > 1:
        parts.append(f"S: next ({options.index(suggestion) + 1} of {len(options)}).")
    return " ".join(filter(None, parts))

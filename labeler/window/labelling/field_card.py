"""The current field: its enlarged crop right above its value, so that checking is one glance."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QMenu, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from labeler.window.canvas.crop import Crop
from labeler.window.labelling.desk import Desk
from labeler.window.labelling.looks import look, provenance, value_text
from labeler.window.labelling.typing import Typing
from labeler.window.theme import Tone
from labeler.window.widgets import Text, tool_button
from schema.fields import FieldDef
from schema.normalise import normalise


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
        desk, typing = self._desk, self._typing
        field, label = desk.field, desk.label
        self.setVisible(field is not None)
        if field is None or desk.slot is None:
            return
        style = look(label)
        self.title.say(f"{desk.sheet.number(desk.slot)}  {field.name}")
        self.state.say(style.state, style.tone)
        kind = f"One of {', '.join(field.choices)}" if field.choices else field.kind.capitalize()
        self.help.say(f"{kind}{', required' if field.required else ''}. {field.help}", "muted")
        self.help.explain_on_hover()
        if typing.text is None:
            self.value.show_value((label and label.value) or "")
        self.value.setPlaceholderText(value_text(label) or "Press E to type")
        if pending := typing.label():
            self.crop.show_places(desk.document, pending.places, "warning", "Not found on the page.")
        else:
            empty = "No box. Press B, then drag." if label and label.value else "Click the value, or drag round it."
            empty = value_text(label).capitalize() if label and label.reason else empty
            self.crop.show_places(desk.document, desk.drawn or (label.places if label else ()), style.tone, empty)
        self.note.say(*self._note(field))
        self.note.explain_on_hover()

    def _note(self, field: FieldDef) -> tuple[str, Tone]:
        desk, typing = self._desk, self._typing
        if match := typing.match:
            which = f" (match {(typing.chosen or 0) + 1} of {len(typing.matches)})" if len(typing.matches) > 1 else ""
            return f"Enter takes {match.value}{which}", "warning"
        text = typing.text if typing.text is not None else desk.label and desk.label.value
        value = normalise(desk.sheet.schema, field, text) if text else None
        if value and typing.text is not None:
            return (
                f"Enter stores {value.text}{' as inferred' * typing.infers}  {value.note}",
                "warning" if value.note else "open",
            )
        if value and value.note:
            return f"⚠ {value.note}", "warning"
        if label := desk.label:
            printed = f"Printed as {label.printed}. " if label.printed and label.printed != label.value else ""
            return printed + provenance(label), "muted"
        return "", "muted"

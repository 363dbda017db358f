"""A form for the members of a settings model, so that a reader's new option can be edited as soon as it exists."""

from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from html import escape
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QPlainTextEdit, QWidget

from labeler.window.kit.controls import Changed, control
from labeler.window.kit.widgets import Text


class MemberForm(QWidget):
    """Each row has a place for its error. Keystrokes go to the values, valid or not, so nothing typed is lost."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._rows = QFormLayout(self)
        self._rows.setContentsMargins(0, 0, 6, 0)
        self._rows.setVerticalSpacing(4)
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.controls: dict[str, Any] = {}
        self.errors: dict[str, Text] = {}

    def add_heading(self, title: str) -> None:
        heading = Text(title, bold=True)
        heading.setContentsMargins(0, 8, 0, 0)
        self._rows.addRow(heading)

    def add_note(self, note: QWidget) -> None:
        self._rows.addRow("", note)

    def add(self, key: str, caption: str, widget: QWidget, tip: str = "") -> None:
        (widget.focusProxy() or widget).setAccessibleName(caption)
        widget.setToolTip(f"<p>{escape(tip)}</p>" if tip else "")
        self.controls[key], self.errors[key] = widget, Text("", "bad", wrap=True)
        self._rows.addRow(caption, widget)
        self._rows.addRow("", self.errors[key])
        self._rows.setRowVisible(self.errors[key], False)

    def add_member(self, key: str, member: FieldInfo, values: dict[str, Any], caption: str = "", tip: str = "") -> None:
        """`key` ends in the member's name, as in `options.model`."""
        name, tip = key.rpartition(".")[2], tip or member.description or ""
        value = values.get(name, None if member.is_required() else member.get_default(call_default_factory=True))
        if widget := member_control(member.annotation, value, partial(self.set, values, name), tip):
            self.add(key, caption or member.title or name.replace("_", " ").capitalize(), widget, tip)

    def set(self, values: dict[str, Any], name: str, value: Any) -> None:
        values[name] = value
        self.edited.emit()

    def show_problems(self, problems: Mapping[str, str]) -> None:
        for key, label in self.errors.items():
            label.setText(f"⚠ {problems[key]}" if key in problems else "")
            self._rows.setRowVisible(label, key in problems)


def one_of(choices: Mapping[str, Any], value: Any, changed: Changed) -> QComboBox:
    """`choices` holds each value under its caption."""
    box, values = QComboBox(), list(choices.values())
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.addItems(list(choices))
    box.setCurrentIndex(values.index(value) if value in values else -1)
    box.currentIndexChanged.connect(lambda index: changed(values[index]))
    return box


def member_control(annotation: Any, value: Any, changed: Changed, hint: str) -> QWidget | None:
    if annotation == bool | None:
        return one_of({"automatic": None, "on": True, "off": False}, value, changed)
    if annotation == dict[str, str]:
        return _pairs(value, changed)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    try:
        return control(str if annotation is Decimal else annotation, value, changed, hint)
    except ValueError:  # a stored choice that this version doesn't offer
        return control(str, value, changed, hint)


def _pairs(pairs: Any, changed: Changed) -> QWidget:
    box = QPlainTextEdit(tabChangesFocus=True, placeholderText="name: value, one a line")
    box.setPlainText("\n".join(f"{name}: {value}" for name, value in pairs.items()) if isinstance(pairs, dict) else "")
    box.setFixedHeight(box.fontMetrics().lineSpacing() * 2 + 14)

    def read() -> None:
        lines = (line.partition(":") for line in box.toPlainText().splitlines() if line.strip())
        changed({name.strip(): value.strip() for name, _, value in lines})

    box.textChanged.connect(read)
    return box

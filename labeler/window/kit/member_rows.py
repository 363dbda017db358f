"""A form's rows for the members of a pydantic model, so that a new member can be edited as soon as it exists."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from PySide6.QtWidgets import QFormLayout, QWidget

from labeler.window.kit.controls import Changed, control
from labeler.window.kit.widgets import Text, tooltip


def members(model: type[BaseModel], first: Iterable[str] = ()) -> dict[str, FieldInfo]:
    """Returns the model's members by name: those in `first` in that order, then the rest."""
    every = model.model_fields
    return {name: every[name] for name in first if name in every} | every


def default_of(member: FieldInfo) -> Any:
    return None if member.is_required() else member.get_default(call_default_factory=True)


def caption_of(name: str, member: FieldInfo) -> str:
    return member.title or name.replace("_", " ").capitalize()


class MemberRows:
    """Adds controls to a form. Every keystroke is reported, valid or not, so that nothing typed is lost."""

    def __init__(self, form: QFormLayout, *, with_errors: bool = False) -> None:
        """`with_errors` gives each control a line under it, for `show_problems`."""
        self._form = form
        self._with_errors = with_errors
        self.controls: dict[str, Any] = {}
        self.errors: dict[str, Text] = {}

    def add(self, key: str, caption: str, widget: QWidget, tip: str = "") -> None:
        (widget.focusProxy() or widget).setAccessibleName(caption)
        widget.setToolTip(tooltip(tip))
        self.controls[key] = widget
        self._form.addRow(caption, widget)
        if self._with_errors:
            self.errors[key] = Text("", "bad", wrap=True)
            self._form.addRow("", self.errors[key])
            self._form.setRowVisible(self.errors[key], False)

    def add_member(
        self, key: str, member: FieldInfo, value: Any, changed: Changed, caption: str = "", tip: str = ""
    ) -> None:
        """Adds the control for a member's type, if there is one. `key` ends in its name, as `options.model` does."""
        tip = tip or member.description or ""
        if widget := control(member.annotation, value, changed, tip):
            self.add(key, caption or caption_of(key.rpartition(".")[2], member), widget, tip)

    def show_problems(self, problems: Mapping[str, str]) -> None:
        for key, label in self.errors.items():
            label.setText(f"⚠ {problems[key]}" if key in problems else "")
            self._form.setRowVisible(label, key in problems)

    def clear(self) -> None:
        for widget in (*self.controls.values(), *self.errors.values()):
            self._form.removeRow(widget)
        self.controls.clear()
        self.errors.clear()

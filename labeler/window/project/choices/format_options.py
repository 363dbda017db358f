"""The controls for a format's settings, made from its model."""

from functools import partial
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from labeler.window.kit.controls import Changed, control
from labeler.window.kit.forms import Browse, FormDialog, PathBox
from labeler.window.kit.member_rows import MemberRows, caption_of, default_of
from labeler.window.project.choices.format_choice import FormatChoice


class FormatOptions(QObject):
    """Keeps the chosen format's rows at the end of a dialog. Each format remembers what was typed for it."""

    edited = Signal()

    def __init__(self, dialog: FormDialog, choice: FormatChoice, without: tuple[str, ...] = ()) -> None:
        super().__init__(dialog)
        self._choice, self._without = choice, without
        self._typed: dict[str, dict[str, Any]] = {}
        self._rows = MemberRows(dialog.rows)
        self.controls = self._rows.controls
        choice.currentIndexChanged.connect(self._build)
        self._build()

    @property
    def values(self) -> dict[str, Any]:
        """The settings that were given. An emptied control means the default."""
        typed = self._typed.get(self._choice.currentData(), {})
        return {name: value for name, value in typed.items() if value not in (None, "")}

    def fill(self, format: str, settings: dict[str, Any]) -> None:
        """Gives a format these settings, as if they had been typed."""
        self._typed[format] = dict(settings)
        self._build()
        self.edited.emit()

    def _set(self, name: str, value: Any) -> None:
        self._typed.setdefault(self._choice.currentData(), {})[name] = value
        self.edited.emit()

    def _build(self) -> None:
        self._rows.clear()
        model = self._choice.chosen.options_model()
        if model is None:
            return
        for name, member in model.model_fields.items():
            if name in self._without:
                continue
            value = self.values.get(name, default_of(member))
            if widget := _control(name, member, value, partial(self._set, name)):
                self._rows.add(name, caption_of(name, member), widget, member.description or "")


def _control(name: str, member: FieldInfo, value: Any, changed: Changed) -> QWidget | None:
    """Returns the control for a setting. One whose type has none is typed, as on the command line."""
    hint = member.description or ""
    if member.annotation in (Path, Path | None):
        also: tuple[Browse, ...] = ("Folder…",) if name == "json_schema" else ()  # with one for each class
        box = PathBox(_browse_button(name, member), *also, text=str(value or ""), hint=hint)
        box.changed.connect(lambda: changed(box.path))
        return box
    if member.annotation is bool:
        hint = ""  # a tick box can't wrap its text
    widget = control(member.annotation, value, changed, hint) or control(str, value, changed, hint)
    if hint and isinstance(widget, QPlainTextEdit):
        widget.setPlaceholderText(hint)
    return widget


def _browse_button(name: str, member: FieldInfo) -> Browse:
    if "folder" in name or member.json_schema_extra == {"folder": True}:
        return "Folder…"
    return "Save as…" if name.startswith("write_") else "File…"

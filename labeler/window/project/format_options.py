"""The controls for a format's settings, made from its model."""

from html import escape
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from labeler.window.kit.forms import FormDialog, PathBox
from labeler.window.kit.member_form import member_control
from labeler.window.project.format_choice import FormatChoice


class FormatOptions(QObject):
    """Keeps the chosen format's rows at the end of a dialog. Each format remembers what was typed for it."""

    edited = Signal()

    def __init__(self, dialog: FormDialog, choice: FormatChoice, without: tuple[str, ...] = ()) -> None:
        super().__init__(dialog)
        self._dialog, self._choice, self._without = dialog, choice, without
        self._typed: dict[str, dict[str, Any]] = {}
        self.controls: dict[str, Any] = {}
        choice.currentIndexChanged.connect(self._build)
        self._build()

    @property
    def values(self) -> dict[str, Any]:
        """An emptied control means the default."""
        typed = self._typed.get(self._choice.currentData(), {})
        return {name: value for name, value in typed.items() if value not in (None, "")}

    def _set(self, name: str, value: Any) -> None:
        self._typed.setdefault(self._choice.currentData(), {})[name] = value
        self.edited.emit()

    def _build(self) -> None:
        for widget in self.controls.values():
            self._dialog.rows.removeRow(widget)
        self.controls = {}
        model = self._choice.chosen.options_model()
        for name, member in model.model_fields.items() if model else ():
            default = None if member.is_required() else member.get_default(call_default_factory=True)
            value, hint = self.values.get(name, default), member.description or ""
            if name not in self._without and (widget := self._control(name, member, value)):
                widget.setToolTip(f"<p>{escape(hint)}</p>" if hint else "")
                self._dialog.add(member.title or name.replace("_", " ").capitalize(), widget)
                self.controls[name] = widget

    def _control(self, name: str, member: FieldInfo, value: Any) -> QWidget | None:
        annotation, hint = member.annotation, member.description or ""

        def changed(new: Any) -> None:
            self._set(name, new)

        if annotation in (Path, Path | None):
            is_folder = "folder" in f"{name} {member.title}".lower()
            box = PathBox("Folder…" if is_folder else "Save as…" if name.startswith("write_") else "File…", hint=hint)
            box.line.setText(str(value or ""))
            box.changed.connect(lambda: changed(box.path))
            return box
        shown = "" if annotation is bool else hint  # a tick box can't wrap its text
        return member_control(annotation, value, changed, shown) or member_control(str, value, changed, hint)

"""The members of one part of a schema, as a form."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from labeler.window.kit.layouts import form_layout
from labeler.window.kit.member_rows import MemberRows, members
from labeler.window.kit.widgets import Text
from labeler.window.schema_editor.draft import SchemaPart
from schema.fields import Schema

# Each member's caption and hint, in the form's order. Members that aren't here follow, under their own names.
_MEMBERS = {
    "name": ("Name", ""),
    "kind": ("Kind", ""),
    "help": ("Help", "Shown to whoever labels it"),
    "choices": ("Choices", "One a line"),
    "date_order": ("Date order", "as in the schema"),
    "decimal_mark": ("Decimal mark", "as in the schema"),
    "required": ("Required", "A document is complete only if this is right"),
    "absent": ("May be absent as", ""),
    "absent_means": ("Counts as no answer", "Where the field is absent, such as 0.00"),
    "pattern": ("Pattern", r"A regular expression, such as INV-\d+"),
    "aliases": ("Aliases", ""),
    "match": ("Match", "Whether a choice, alias or pattern is the whole value, or may stand anywhere in it"),
    "captions": ("Captions", "Words printed beside or above the value: one a line, best first"),
    "not_captions": ("Not these captions", "Captions that look alike but mark something else: one a line"),
    "position": ("Position if no caption", "anywhere"),
    "lines": ("Lines at most", "How many lines the text may wrap over"),
    "add_up": ("Add up", "The sum of all amounts with its captions, such as several taxes"),
}
_ABOUT_CAPTIONS = "The built-in readers and first suggestions find a value by its captions or position."


class PartForm(QWidget):
    """Writes each keystroke to the part, valid or not, so that nothing typed is lost."""

    edited = Signal()

    def __init__(self, part: SchemaPart) -> None:
        super().__init__()
        self._part = part
        self._form = form_layout(self)
        rows = MemberRows(self._form)
        self.controls = rows.controls
        for name, member in members(part.model, first=_MEMBERS).items():
            caption, hint = _MEMBERS.get(name, ("", ""))
            if part.model is Schema:  # the hints are worded for a field
                hint = ""
            if name == "captions":
                about = Text(_ABOUT_CAPTIONS, "muted", wrap=True)
                about.setAlignment(Qt.AlignmentFlag.AlignBottom)
                self._form.addRow(about)
            rows.add_member(name, member, part.get(name), partial(self._set, name), caption, hint)
        self._show_what_applies()

    def add_section(self, section: QWidget) -> None:
        self._form.addRow(section)

    def _set(self, member: str, value: Any) -> None:
        self._part.set(member, value)
        if member in ("kind", "aliases", "pattern"):
            self._show_what_applies()
        self.edited.emit()

    def _show_what_applies(self) -> None:
        for member, widget in self.controls.items():
            self._form.setRowVisible(widget, self._part.shows(member))

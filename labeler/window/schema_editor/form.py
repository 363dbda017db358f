"""The members of one part of a schema, as a form."""

from functools import partial
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from labeler.window.kit.controls import control, one_of
from labeler.window.kit.layouts import form_layout
from labeler.window.kit.member_rows import MemberRows, members
from labeler.window.kit.widgets import Text
from labeler.window.schema_editor.classes import ClassTicks
from labeler.window.schema_editor.parts import ClassDraft, SchemaPart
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
    "tolerance": ("Tolerance", "How far off an answer may be: an amount, percentage points or days"),
    "tolerance_percent": ("Tolerance in percent", "Of the true amount"),
    "likeness": ("Likeness", "How alike an answer must be, such as 0.9"),
    "case_counts": ("Case counts", "An answer in other capitals is wrong"),
    "unsigned": ("Unsigned", "A minus doesn't count, as for a discount"),
    "plain": ("Plain values", "Each item is one value, not a row of several"),
    "needs_label": ("Always labelled", "A document is finished only once this is labelled, if only as empty"),
    "ordered": ("Order counts", "An item is right only in its turn"),
    "captions": ("Captions", "Words printed beside or above the value: one a line, best first"),
    "not_captions": ("Not these captions", "Captions that look alike but mark something else: one a line"),
    "position": ("Position if no caption", "anywhere"),
    "lines": ("Lines at most", "How many lines the text may wrap over"),
    "add_up": ("Add up", "The sum of all amounts with its captions, such as several taxes"),
}
_ABOUT_CAPTIONS = "The built-in readers and first suggestions find a value by its captions or position."

_LOOSER_RULES = ("tolerance", "tolerance_percent", "likeness")
"""Numbers whose box is empty while matching is strict."""
_SET_OTHERWISE = ("within", "classes", "class_field")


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
            if name not in _SET_OTHERWISE:
                self._add_member(rows, name, member)
            if name == "help":
                self._add_placing(rows)
        self._show_what_applies()

    def _add_member(self, rows: MemberRows, name: str, member: FieldInfo) -> None:
        caption, hint = _MEMBERS.get(name, ("", ""))
        if self._part.model is Schema:  # the hints are worded for a field
            hint = ""
        if name == "captions" and not self._part.is_class_field:
            about = Text(_ABOUT_CAPTIONS, "muted", wrap=True)
            about.setAlignment(Qt.AlignmentFlag.AlignBottom)
            self._form.addRow(about)
        value = self._part.get(name)
        if name in _LOOSER_RULES:
            shown = None if value == member.default else value
            rows.add_member(name, member, shown, partial(self._set_rule, name, member.default), caption, hint)
        else:
            rows.add_member(name, member, value, partial(self._set, name), caption, hint)

    def _add_placing(self, rows: MemberRows) -> None:
        """Adds the rows for the group or list that it is in, its classes, and its place in JSON."""
        part = self._part
        if part.parent is None or part.is_holder or part.is_class_field:
            return
        if holders := part.parent.holders:
            choices: dict[str, SchemaPart | None] = {"no group" if part.parent is part.root else part.parent.name: None}
            named = {f"{each.name} ({each.noun})": each for each in (*holders, *part.way)}
            rows.add("within", "In", one_of(choices | named, part.holder, self._move_into))
        self._add_classes(rows)
        if path := part.get("form").path:
            self._form.addRow("Key in JSON", Text(" › ".join(path)))

    def _add_classes(self, rows: MemberRows) -> None:
        part = self._part
        if part.parent is part.root and part.root.classes:
            ticks = ClassTicks(part)
            ticks.edited.connect(self.edited)
            rows.add("classes", "Classes", ticks)
        for each, own in part.in_class.items():
            line = control(str, own.help, partial(self._set_help_in, each), "")
            if line and each in part.root.classes:
                rows.add(f"in_class.{each.name}", f"Help in {each.name}", line)

    def _move_into(self, holder: SchemaPart | None) -> None:
        self._part.members["name"] = self._part.members["name"] or "value"
        self._part.holder = holder
        self._part.is_prefixed = True
        self.edited.emit()

    def _set_help_in(self, each: ClassDraft, text: str) -> None:
        self._part.in_class[each] = self._part.in_class[each].but(help=text)
        self.edited.emit()

    def _set_rule(self, member: str, strict: object, text: str) -> None:
        self._set(member, text.replace(",", ".").strip(" %") or strict)

    def add_section(self, section: QWidget) -> None:
        self._form.addRow(section)

    def _set(self, member: str, value: Any) -> None:
        self._part.set(member, value)
        if member in ("kind", "aliases", "pattern"):
            self._show_what_applies()
        self.edited.emit()

    def _show_what_applies(self) -> None:
        for member, widget in self.controls.items():
            if member in self._part.model.model_fields and member not in _SET_OTHERWISE:
                self._form.setRowVisible(widget, self._part.shows(member))

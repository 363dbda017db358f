"""The members of one part of a schema, as a form: the common ones first, and the rest folded."""

from functools import partial
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from labeler.window.kit.controls import control, one_of
from labeler.window.kit.fold import Fold
from labeler.window.kit.layouts import form_layout
from labeler.window.kit.member_rows import MemberRows, caption_of, default_of, members
from labeler.window.kit.widgets import Line, Text
from labeler.window.look.sizes import APART, WIDE
from labeler.window.schema_editor.classes import ClassTicks
from labeler.window.schema_editor.parts import ClassDraft, SchemaPart
from schema.fields import FieldDef, Schema
from schema.nesting.titles import title_of

_FINDING, _READING, _SCORING = "Finding it on the page", "What it may be", "Scoring an answer"
# Each member's caption and hint, under its fold's title and in the form's order. The first are always in view.
_FOLDS = {
    "": {
        "name": ("Name", ""),
        "kind": ("Kind", ""),
        "help": ("Help", "Shown to whoever labels it"),
        "choices": ("Choices", "One a line"),
        "required": ("Required", "A document is complete only if this is right"),
        "plain": ("Plain values", "Each item is one value, not a row of several"),
        "needs_label": ("Always labelled", "A document is finished only once this is labelled, if only as empty"),
    },
    _FINDING: {
        "captions": ("Captions", "Words printed beside or above the value: one a line, best first"),
        "not_captions": ("Not these captions", "Captions that look alike but mark something else: one a line"),
        "position": ("Position if no caption", "anywhere"),
        "lines": ("Lines at most", "How many lines the text may wrap over"),
        "add_up": ("Add up", "The sum of all amounts with its captions, such as several taxes"),
    },
    _READING: {
        "date_order": ("Date order", "as in the schema"),
        "decimal_mark": ("Decimal mark", "as in the schema"),
        "absent": ("May be absent as", ""),
        "pattern": ("Pattern", r"A regular expression, such as INV-\d+"),
        "aliases": ("Other spellings", ""),
        "match": ("Match", "Whether a choice, spelling or pattern is the whole value, or may stand anywhere in it"),
    },
    _SCORING: {
        "absent_means": ("Counts as no answer", "Where the field is absent, such as 0.00"),
        "tolerance": ("Tolerance", "How far off an answer may be: an amount, percentage points or days"),
        "tolerance_percent": ("Tolerance in percent", "Of the true amount"),
        "likeness": ("Likeness", "How alike an answer must be, such as 0.9"),
        "case_counts": ("Case counts", "An answer in other capitals is wrong"),
        "unsigned": ("Unsigned", "A minus doesn't count, as for a discount"),
        "ordered": ("Order counts", "An item is right only in its turn"),
    },
}
_MEMBERS = {name: words for fold in _FOLDS.values() for name, words in fold.items()}
"""Members that aren't here follow in the last fold, under their own names."""
_ABOUT_CAPTIONS = "The built-in readers and first suggestions find a value by its captions or position."
_CAPTION_LETTERS = 19

_LOOSER_RULES = ("tolerance", "tolerance_percent", "likeness")
"""Numbers whose box is empty while matching is strict."""
_SET_OTHERWISE = ("within", "classes", "class_field")


class PartForm(QWidget):
    """Writes each keystroke to the part, valid or not, so that nothing typed is lost."""

    edited = Signal()

    def __init__(self, part: SchemaPart, opened: set[str]) -> None:
        """`opened` holds the titles of the folds that are open. It outlives the form, so they stay open."""
        super().__init__()
        self._part, self._opened = part, opened
        self._folds: dict[str, Fold] = {}
        self._folded: dict[QWidget, Fold] = {}
        self._form = form_layout(self)
        self._form.setContentsMargins(APART, WIDE, APART, WIDE)
        self._heading = Line(bold=True, size="large")
        self._form.addRow(self._heading)
        rows = MemberRows(self._form)
        self.controls = rows.controls
        for name, member in members(part.model, first=_MEMBERS).items():
            if name not in _SET_OTHERWISE:
                self._add_member(rows, name, member)
            if name == "help":
                self._add_placing(rows)
        for widget in self.controls.values():  # or opening a fold would shift them all
            self._form.labelForField(widget).setMinimumWidth(_CAPTION_LETTERS * self.fontMetrics().averageCharWidth())
        self._show_what_applies()

    def _fold_for(self, member: str) -> Fold | None:
        """Returns the fold that a member is in, and starts that if it is new. Only a field has enough to need any."""
        title = next((title for title, fold in _FOLDS.items() if member in fold), _SCORING)
        return self._fold(title) if title and self._part.model is FieldDef else None

    def _fold(self, title: str) -> Fold:
        if title not in self._folds:
            self._folds[title] = fold = Fold(title, is_open=title in self._opened)
            fold.toggled.connect(partial(self._toggled, title))
            self._form.addRow(fold)
        return self._folds[title]

    def _toggled(self, title: str, is_open: bool) -> None:
        (self._opened.add if is_open else self._opened.discard)(title)
        self._show_what_applies()

    def _add_member(self, rows: MemberRows, name: str, member: FieldInfo) -> None:
        caption, hint = _MEMBERS.get(name, ("", ""))
        if self._part.model is Schema:  # the hints are worded for a field
            hint = ""
        fold = self._fold_for(name)
        if name == "captions" and fold and not self._part.is_class_field:
            about = Text(_ABOUT_CAPTIONS, "muted", wrap=True)
            self._form.addRow(about)
            self._folded[about] = fold
        value = self._part.get(name)
        if name in _LOOSER_RULES:
            shown = None if value == member.default else value
            rows.add_member(name, member, shown, partial(self._set_rule, name, member.default), caption, hint)
        else:
            rows.add_member(name, member, value, partial(self._set, name), caption, hint)
        if fold and name in self.controls:
            self._folded[self.controls[name]] = fold

    def _add_placing(self, rows: MemberRows) -> None:
        """Adds the rows for the group or list that it is in, its classes, and its place in JSON."""
        part = self._part
        if part.parent is None or part.is_holder or part.is_class_field:
            return
        if holders := part.parent.holders:
            choices: dict[str, SchemaPart | None] = {
                "no group" if part.parent is part.root else title_of(part.parent.name): None
            }
            named = {f"{title_of(each.name)} ({each.noun})": each for each in (*holders, *part.way)}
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

    def add_section(self, title: str, section: QWidget, summary: str) -> None:
        self._folded[section] = fold = self._fold(title)
        fold.summary.setText(summary)
        self._form.addRow(section)
        self._show_what_applies()

    def _set(self, member: str, value: Any) -> None:
        self._part.set(member, value)
        self._show_what_applies()
        self.edited.emit()

    def _show_what_applies(self) -> None:
        part = self._part
        self._heading.setText(title_of(part.name) or f"A {part.noun} without a name")
        shown = {widget: fold.is_open for widget, fold in self._folded.items()}
        applying: dict[Fold, list[str]] = {}
        for name, widget in self.controls.items():
            if name in part.model.model_fields and name not in _SET_OTHERWISE:
                shown[widget] = shown.get(widget, True) and part.shows(name)
                if part.shows(name) and widget in self._folded:
                    applying.setdefault(self._folded[widget], []).append(name)
        if part.model is FieldDef:
            for fold in self._folds.values():
                shown[fold] = fold in applying
                fold.summary.setText(self._summary(applying.get(fold, [])))
        for widget, is_shown in shown.items():
            self._form.setRowVisible(widget, is_shown)

    def _summary(self, names: list[str]) -> str:
        """Says which of a fold's members are set, so that none has an effect unseen."""
        model = self._part.model.model_fields
        changed = [name for name in names if self._part.get(name) != default_of(model[name])]
        captions = [_MEMBERS[name][0] if name in _MEMBERS else caption_of(name, model[name]) for name in changed]
        return f"Set: {', '.join(captions).lower()}" if captions else ""

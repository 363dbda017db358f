"""The schema editor."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QFileDialog,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from labeler.window.kit.dialog import Dialog
from labeler.window.kit.forms import ReportDialog
from labeler.window.kit.layouts import Scrolling
from labeler.window.kit.waiting import wait_for
from labeler.window.kit.widgets import Text, button, confirm
from labeler.window.schema_editor.classes import ClassesForm
from labeler.window.schema_editor.draft import SchemaDraft, table_of
from labeler.window.schema_editor.form import PartForm
from labeler.window.schema_editor.losses import LossDialog, cost
from labeler.window.schema_editor.misfits import misfit_note
from labeler.window.schema_editor.part_tree import PartTree
from labeler.window.schema_editor.parts import SchemaPart
from labeler.window.schema_editor.sums import SumsForm
from labeler.window.session.session import Session
from projects.formats.schema_sources import read_schema
from projects.outputs import refuse_protected
from projects.safety.steps import backed_up
from projects.store.schemas import NO_RENAMES, Loss
from projects.system.paths import portable
from projects.system.progress import Cancelled, Monitor
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.json_schema.writing import json_schema_text
from schema.normalise import normalise
from schema.schema_file import schema_toml
from schema.values.renames import Renames

SCHEMA_FILES = "Schemas (*.json *.toml);;All files (*)"
_AS_JSON = "JSON Schema (*.json)"
_ABOUT_LISTS = "Several values under one name. In a table, each row has such a list."


class SchemaEditor(Dialog):
    """Edits a draft of the schema. Nothing reaches the project before Save."""

    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Schema")
        self.resize(1120, 680)
        self._session = session
        self.draft = SchemaDraft(session.project.schema)
        self.part = self.draft.root
        self._given_up: set[Loss] = set()
        self.message = Text(wrap=True)

        sides = QHBoxLayout()
        sides.addLayout(self._list_side(), 2)
        sides.addLayout(self._form_side(), 3)
        buttons = QDialogButtonBox()
        buttons.addButton(button("Load file…", self._load), QDialogButtonBox.ButtonRole.ResetRole)
        buttons.addButton(button("Export file…", self._export), QDialogButtonBox.ButtonRole.ResetRole)
        buttons.addButton(button("Save", self._save), QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(button("Cancel", self.reject), QDialogButtonBox.ButtonRole.RejectRole)
        column = QVBoxLayout(self)
        column.addLayout(sides, 1)
        column.addWidget(self.message)
        column.addWidget(buttons)
        self._buttons = buttons
        self._list(next(iter(self.draft.root.children), self.draft.root))

    def _list_side(self) -> QVBoxLayout:
        self.tree = PartTree()
        self.tree.chosen.connect(self._list)
        self._add_column = button("Add column", self._new_column)
        self._up = button("Move up", lambda: self._move(-1))
        self._down = button("Move down", lambda: self._move(1))
        self._remove = button("Remove", self._remove_part)
        add_field = button("Add field", lambda: self._added(self.draft.add_field(self.part)))
        add_table = button("Add table", lambda: self._added(self.draft.add_table(self.part)))
        add_group = button("Add group", lambda: self._added(self.draft.add_group(self.part)), "Fields under one name")
        add_list = button("Add list", lambda: self._added(self.draft.add_list(self.part)), _ABOUT_LISTS)
        sums = button("Sums", self._show_sums, "Amounts that should add up")
        classes = button("Classes", self._show_classes, "Kinds of document with fields of their own")
        lines = (
            (add_field, add_group, add_list),
            (add_table, self._add_column, self._remove),
            (self._up, self._down),
            (sums, classes),
        )
        grid = QGridLayout()
        for row, line in enumerate(lines):
            for column, each in enumerate(line):
                grid.addWidget(each, row, column)
        side = QVBoxLayout()
        side.addWidget(self.tree)
        side.addLayout(grid)
        return side

    def _form_side(self) -> QVBoxLayout:
        self._scroll = Scrolling()
        self.problem = Text(tone="bad", wrap=True)
        self.misfits = Text(tone="warning", wrap=True)
        self.trial = QLineEdit(placeholderText="As a document prints it")
        self.trial.setAccessibleName("Try a value")
        self.trial.textChanged.connect(self._try)
        self.outcome = Text(wrap=True)
        self._trying = QWidget()
        row = QHBoxLayout(self._trying)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(Text("Try a value"))
        row.addWidget(self.trial, 2)
        row.addWidget(self.outcome, 3)
        side = QVBoxLayout()
        side.addWidget(self._scroll, 1)
        side.addWidget(self.problem)
        side.addWidget(self.misfits)
        side.addWidget(self._trying)
        return side

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # The button box makes Save the default, but Enter in a text box must not close the editor.
        for each in self._buttons.buttons():
            each.setProperty("default", False)

    def _list(self, current: SchemaPart) -> None:
        self.part = current
        self.form = PartForm(self.part)
        self.form.edited.connect(self._refresh)
        if self.part is self.draft.root:
            self.sums = SumsForm(self.draft)
            self.sums.edited.connect(self._refresh)
            self.form.add_section(self.sums)
            self.classes = ClassesForm(self.draft)
            self.classes.edited.connect(self._refresh)
            self.form.add_section(self.classes)
        self._scroll.setWidget(self.form)
        self.form.show()
        self._refresh()

    def _refresh(self) -> None:
        self._problems = self.draft.problems()
        self.tree.show_parts(list(self.draft.parts()), self.part, self._problems)
        self.problem.say(self._problems.get(self.part, ""), "bad")
        self.problem.setVisible(self.part in self._problems)
        sound = self.part.model is FieldDef and self.part not in self._problems
        self.misfits.say(misfit_note(self._session.project, self.draft, self.part) if sound else "", "warning")
        self.misfits.setVisible(bool(self.misfits.text()))
        self.message.say("" if self.draft.root.children else "Add a field for each value that you want to label.")
        self._add_column.setEnabled(table_of(self.part) is not None)
        self._up.setEnabled(self.draft.can_move(self.part, -1))
        self._down.setEnabled(self.draft.can_move(self.part, 1))
        self._remove.setEnabled(self.part is not self.draft.root)
        self._trying.setVisible(self.part.model is FieldDef)
        self._try()

    def _try(self) -> None:
        if self.part.model is not FieldDef or self.part in self._problems or not self.trial.text().strip():
            self.outcome.say("")
            return
        value = normalise(self.draft.settings(), self.part.build(), self.trial.text())
        stored = " or ".join(each.text for each in value.readings or (value,))
        if not value.fits:
            self.outcome.say(f"✗ {value.note}", "bad")
        elif value.ambiguous:
            self.outcome.say(f"→ {stored}".strip(), "warning")
        else:
            self.outcome.say(f"→ {stored}  {value.note}".strip(), "good")

    def _new_column(self) -> None:
        if table := table_of(self.part):
            self._added(self.draft.add_column(table, self.part))

    def _added(self, part: SchemaPart) -> None:
        self._list(part)
        if isinstance(name := self.form.controls["name"], QLineEdit):
            name.setFocus()
            name.selectAll()

    def _show_sums(self) -> None:
        self._list(self.draft.root)
        self.sums.add.setFocus()

    def _show_classes(self) -> None:
        self._list(self.draft.root)
        self.classes.add.setFocus()

    def _move(self, step: int) -> None:
        self.draft.move(self.part, step)
        self._list(self.part)

    def _remove_part(self) -> None:
        part = self.part
        try:
            losses = self._losses(self.draft.saved_without(part))
        except Cancelled:
            return
        for loss in losses:
            question = (
                f"Removing {loss.name} removes {cost(loss)} when you save. They stay only in the project's history."
                f"\n\nTo keep them, rename the {part.noun} instead."
            )
            if not confirm(self, question, "Remove"):
                return
            self._given_up.add(loss)
        parts = list(self.draft.parts())
        about_sums = self.draft.remove(part)
        left = set(self.draft.parts())
        self._list(next(each for each in reversed(parts[: parts.index(part)]) if each in left))
        if about_sums:
            self.message.say(" ".join(about_sums), "warning")

    def _load(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self, "Load a schema", "", SCHEMA_FILES)
        if not path:
            return
        try:
            schema, notes = read_schema(path)
        except Refusal as refusal:
            self.message.say(str(refusal), "bad")
            return
        if self.draft.changed and not confirm(self, f"Replace your unsaved changes with {Path(path).name}?", "Replace"):
            return
        self.draft.load(schema)
        self._given_up.clear()
        self._list(self.draft.root)
        gone = ", ".join(each.title for each in self.draft.gone())
        lacks = f" It lacks {gone}. Save asks whether those with labels were renamed." if gone else ""
        self.message.say(f"Loaded {Path(path).name}, not saved yet.{lacks}", "warning" if gone else None)
        if notes:
            ReportDialog(self, "Notes on the schema", f"What was made of {Path(path).name}", "\n".join(notes)).show()

    def _export(self) -> None:
        if not self._is_valid():
            return
        schema = self.draft.schema()
        usual = f"{portable(schema.name)}.toml"
        path, chosen = QFileDialog.getSaveFileName(self, "Export the schema", usual, f"TOML (*.toml);;{_AS_JSON}")
        if path:
            is_json = Path(path).suffix.lower() == ".json"
            try:
                if chosen == _AS_JSON and not is_json:
                    raise Refusal("A JSON Schema's name must end in .json.")
                refuse_protected(Path(path))
                Path(path).write_text(json_schema_text(schema) if is_json else schema_toml(schema), encoding="utf-8")
                self.message.say(f"Wrote {path}.", "good")
            except OSError as error:
                self.message.say(f"{path} can't be written: {error.strerror}.", "bad")
            except Refusal as refusal:
                self.message.say(str(refusal), "bad")

    def _is_valid(self) -> bool:
        if problems := list(self._problems):
            self._list(problems[0])
            self.message.say("Mend what is marked ⚠ first.", "bad")
        return not problems

    def _save(self) -> None:
        self.tree.setFocus()  # ends the editing of a cell
        if not self._is_valid():
            return
        if not self.draft.changed:
            self.accept()
            return
        project = self._session.project
        elsewhere = "The schema was changed elsewhere while you were editing. Replace it with yours?"
        if project.schema != self.draft.saved and not confirm(self, elsewhere, "Replace"):
            return
        try:
            if not (who := self._session.who()) or not self._losses_agreed():
                return
            schema = self.draft.schema()
            renames = self.draft.renames()
            accepted = bool(self._given_up)
            change = partial(project.schemas.change, schema, who, renames, accept_losses=accepted)
            said = ["Schema saved."]
            step = backed_up(project, "before-schema-change", Monitor(), said.append) if accepted else nullcontext()
            wait_for(self, "Saving the schema", change, writes_to=project, around=step)
        except Cancelled:
            self.message.say("Stopped. The project's schema is as it was.", "muted")
            return
        except Refusal as refusal:
            self.message.say(str(refusal), "bad")
            return
        self._session.refresh()
        self._session.said.emit(" ".join(said))
        self.accept()

    def _losses(self, schema: Schema, renames: Renames = NO_RENAMES) -> list[Loss]:
        return wait_for(self, "Counting labels", partial(self._session.project.schemas.losses, schema, renames))

    def _losses_agreed(self) -> bool:
        """Asks again when an answer brings a new cost to light, as a renamed table's columns may."""
        while True:
            losses = self._losses(self.draft.schema(), self.draft.renames())
            if self._given_up.issuperset(losses):
                return True
            dialog = LossDialog(self, self.draft, losses)
            agreed = dialog.exec()
            dialog.deleteLater()
            if not agreed:
                return False
            self._given_up = set(dialog.given_up)
            self._refresh()

    def reject(self) -> None:
        if not self.draft.changed or confirm(self, "Discard your changes to the schema?", "Discard"):
            super().reject()


def open_editor(session: Session, parent: QWidget) -> SchemaEditor:
    editor = SchemaEditor(session, parent)
    editor.finished.connect(editor.deleteLater)
    editor.open()
    return editor

"""The schema editor."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QFileDialog,
    QHBoxLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from labeler.window.kit.actions import bind, bound_action, context_menu, on_right_click
from labeler.window.kit.dialog import Dialog
from labeler.window.kit.forms import ReportDialog
from labeler.window.kit.layouts import Pane, Rule, Scrolling, column, fill, row
from labeler.window.kit.waiting import wait_for
from labeler.window.kit.widgets import Text, button, confirm
from labeler.window.look.sizes import APART, GAP, WIDE
from labeler.window.schema_editor.classes import ClassesForm
from labeler.window.schema_editor.draft import SchemaDraft, table_of
from labeler.window.schema_editor.form import PartForm
from labeler.window.schema_editor.losses import LossDialog, cost
from labeler.window.schema_editor.misfits import misfit_note
from labeler.window.schema_editor.part_tree import PartTree
from labeler.window.schema_editor.parts import SchemaPart
from labeler.window.schema_editor.sums import SumsForm
from labeler.window.schema_editor.tools import ADDING, ARRANGING, SECTIONS, SchemaTools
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
from schema.nesting.titles import title_of
from schema.normalise import normalise
from schema.schema_file import schema_toml
from schema.values.renames import Renames

SCHEMA_FILES = "Schemas (*.json *.toml);;All files (*)"
_AS_JSON = "JSON Schema (*.json)"


class SchemaEditor(Dialog):
    """Edits a draft of the schema. Nothing reaches the project before Save."""

    def __init__(self, session: Session, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Schema: the fields and tables to label")
        self.resize(1120, 680)
        self._session = session
        self.draft = SchemaDraft(session.project.schema)
        self.part = self.draft.root
        self._given_up: set[Loss] = set()
        self.message = Text(wrap=True)

        self._opened: set[str] = set()
        bind((*ADDING, *ARRANGING, *SECTIONS), self)
        self._tools = SchemaTools(self)
        self.tree = PartTree()
        self.tree.chosen.connect(self._list)
        on_right_click(self.tree, self.tree.setCurrentIndex, self._open_menu)

        sides = QHBoxLayout()
        sides.addWidget(self.tree, 2)
        sides.addWidget(Rule(upright=True))
        sides.addLayout(self._form_side(), 3)
        buttons = QDialogButtonBox()
        buttons.addButton(button("Save", self._save, primary=True), QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.addButton(button("Cancel", self.reject), QDialogButtonBox.ButtonRole.RejectRole)
        foot = Pane()
        files = button("Load file…", self._load), button("Export file…", self._export)
        fill(foot, row(*files, self.message, buttons, stretch=self.message)).setContentsMargins(WIDE, GAP, WIDE, GAP)
        whole = fill(self, self._tools, Rule(), Rule(), foot)
        whole.setSpacing(0)
        whole.insertLayout(2, sides, 1)
        self._buttons = buttons
        self.tree.setFocus()
        self._list(next(iter(self.draft.root.children), self.draft.root))

    def _open_menu(self, at: QPoint) -> None:
        groups = ([bound_action(self, action.id) for action in group] for group in (ADDING, ARRANGING))
        context_menu(self, at, *groups)

    def _form_side(self) -> QVBoxLayout:
        self._scroll = Scrolling()
        self.problem = Text(tone="bad", wrap=True)
        self.misfits = Text(tone="warning", wrap=True)
        self.trial = QLineEdit(placeholderText="As a document prints it")
        self.trial.setAccessibleName("Try a value")
        self.trial.textChanged.connect(self._try)
        self.outcome = Text(wrap=True)
        self._trying = QWidget()
        trying = QHBoxLayout(self._trying)
        trying.setContentsMargins(0, 0, 0, 0)
        trying.addWidget(Text("Try a value"))
        trying.addWidget(self.trial, 2)
        trying.addWidget(self.outcome, 3)
        beneath = column(self.problem, self.misfits, self._trying)
        beneath.setContentsMargins(APART, GAP, APART, GAP)
        side = QVBoxLayout()
        side.addWidget(self._scroll, 1)
        side.addWidget(beneath)
        return side

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # The button box makes Save the default, but Enter in a text box must not close the editor.
        for each in self._buttons.buttons():
            each.setProperty("default", False)

    def _list(self, current: SchemaPart) -> None:
        self.part = current
        self.form = PartForm(self.part, self._opened)
        self.form.edited.connect(self._refresh)
        if self.part is self.draft.root:
            self.sums = SumsForm(self.draft)
            self.sums.edited.connect(self._refresh)
            self.form.add_section("Sums", self.sums, "Amounts that should add up")
            self.classes = ClassesForm(self.draft)
            self.classes.edited.connect(self._refresh)
            self.form.add_section("Classes", self.classes, "Kinds of document with fields of their own")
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
        self._tools.refresh()
        self._trying.setVisible(self.part.model is FieldDef)
        self._try()

    def _try(self) -> None:
        if self.part.model is not FieldDef or self.part in self._problems or not self.trial.text().strip():
            self.outcome.say("")
            return
        value = normalise(self.draft.settings(), self.part.build(), self.trial.text())
        stored = " or ".join(each.text for each in value.readings or (value,))
        if not value.fits:
            self.outcome.say(f"× {value.note}", "bad")
        elif value.ambiguous:
            self.outcome.say(f"⚠ It could mean {stored}", "warning")
        else:
            self.outcome.say(f"Stored as {stored}  {value.note}".strip())

    def add_column(self) -> None:
        if table := table_of(self.part):
            self.added(self.draft.add_column(table, self.part))

    def added(self, part: SchemaPart) -> None:
        self._list(part)
        if isinstance(name := self.form.controls["name"], QLineEdit):
            name.setFocus()
            name.selectAll()

    def show_sums(self) -> None:
        self._opened.add("Sums")
        self._list(self.draft.root)
        self.sums.add.setFocus()

    def show_classes(self) -> None:
        self._opened.add("Classes")
        self._opened.discard("Sums")  # they would push the classes out of view
        self._list(self.draft.root)
        self.classes.add.setFocus()

    def move_part(self, step: int) -> None:
        self.draft.move(self.part, step)
        self._list(self.part)

    def remove_part(self) -> None:
        part = self.part
        try:
            losses = self._losses(self.draft.saved_without(part))
        except Cancelled:
            return
        for loss in losses:
            question = (
                f"Removing {title_of(loss.name)} removes {cost(loss)} when you save. They stay only in the history."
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
            self.message.say(f"⚠ {' '.join(about_sums)}", "warning")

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
        lacks = f" ⚠ It lacks {gone}. Save asks whether those with labels were renamed." if gone else ""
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
                self.message.say(f"Wrote {path}.")
            except OSError as error:
                self.message.say(f"{path} can't be written: {error.strerror}.", "bad")
            except Refusal as refusal:
                self.message.say(str(refusal), "bad")

    def _is_valid(self) -> bool:
        if problems := list(self._problems):
            self._list(problems[0])
            self.message.say("Correct what is marked ⚠ first.", "bad")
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

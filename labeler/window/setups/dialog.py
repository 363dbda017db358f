"""The Setups dialog: the project's setups on the left, and the chosen one's form on the right."""

from PySide6.QtWidgets import (
    QListWidget,
    QWidget,
)

from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.layouts import Scrolling, column, row
from labeler.window.kit.widgets import Hint, Text, button, confirm
from labeler.window.look.sizes import TIGHT, WIDE
from labeler.window.session.session import Session
from labeler.window.setups.draft import SetupDraft, SetupDrafts
from labeler.window.setups.editor import SetupEditor
from schema.errors import Refusal
from schema.runs import Setup

_WHAT = "A setup is a reader with its settings: a model's endpoint, your own command, or OCR at another DPI."
_NONE = "The built-in readers need none. Make one to measure your own model or program."


class SetupsDialog(Dialog):
    """Edits drafts of the project's setups. Nothing changes in the project until Save."""

    def __init__(self, parent: QWidget, session: Session, chosen: str = "", *, new: bool = False) -> None:
        """`chosen` is a setup to show or, with `new`, a reader to make one for."""
        super().__init__(parent)
        self.resize(900, 660)
        self._session, self.drafts = session, SetupDrafts(session.project)
        self.editor: SetupEditor | None = None
        self._tried = False
        """Empty boxes are errors only once the person has tried to save."""
        self.list = QListWidget()
        self.list.setAccessibleName("Setups")
        self._form = Scrolling()
        self.message = Text("", "bad", wrap=True)
        self._copy, self._delete = button("Copy", self.copy, icon="copy"), button("Delete", self.delete, icon="trash-2")
        tools = row(button("New", self.add, icon="plus"), self._copy, self._delete, spacing=TIGHT)
        self._side = column(self.list, tools)
        self._buttons = Buttons(self, "Save", self.save)
        sides = row(self._side, self._form, stretch=self._form, spacing=WIDE)
        self.lay_out("Setups", _WHAT, sides, row(self.message, self._buttons, stretch=self.message), stretch=sides)
        self.list.currentRowChanged.connect(self._show_form)
        self.finished.connect(self.deleteLater)
        self._show_list(next((at for at, draft in enumerate(self.drafts.all) if draft.name == chosen), 0))
        if new:
            self.add(chosen)

    @property
    def draft(self) -> SetupDraft | None:
        at = self.list.currentRow()
        return self.drafts.all[at] if at >= 0 else None

    def _show_list(self, at: int) -> None:
        self.list.blockSignals(True)
        self.list.clear()
        self.list.addItems([draft.name for draft in self.drafts.all])
        self.list.setCurrentRow(min(at, self.list.count() - 1))
        self.list.blockSignals(False)
        self._show_form()

    def _show_form(self) -> None:
        draft = self.draft
        if old := self._form.takeWidget():
            old.setParent(self)  # it may be the sender of the signal that is being handled
            old.deleteLater()
        self.editor = SetupEditor(self._session, self.drafts, draft) if draft else None
        self._form.setWidget(self.editor or Hint("No setups yet", _NONE, ("Make a setup", self.add), icon="settings"))
        if self.editor:
            self.editor.edited.connect(self._show_problems)
            self.editor.reader_changed.connect(self._follow_reader)
        for each in (self._copy, self._delete):
            each.setEnabled(draft is not None)
        has_something = bool(self.drafts.all or self.drafts.changed)
        self._side.setVisible(has_something)
        self._buttons.primary.setEnabled(has_something)
        self._show_problems()

    def _follow_reader(self) -> None:
        self._show_form()
        self._focus("reader")

    def _focus(self, key: str) -> None:
        if self.editor and (control := self.editor.rows.controls.get(key)):
            control.setFocus()
            self._form.ensureWidgetVisible(control)
            if key == "name":
                control.selectAll()

    def _problems(self, draft: SetupDraft) -> dict[str, str]:
        problems = self.drafts.problems(draft)
        return {key: problem.text for key, problem in problems.items() if self._tried or not problem.is_empty}

    def _show_problems(self) -> None:
        for at, draft in enumerate(self.drafts.all):
            sign = "⚠ " if self._problems(draft) else ""
            self.list.item(at).setText(f"{sign}{draft.name}  ({draft.reader})")
        rowless = []
        if self.draft and self.editor:
            problems = self._problems(self.draft)
            self.editor.rows.show_problems(problems)
            rowless = [f"{key}: {text}" for key, text in problems.items() if key not in self.editor.rows.errors]
        self.message.setText(" ".join(rowless))

    def add(self, reader: str = "vision") -> None:
        self._append(SetupDraft(self.drafts.free_name(f"my-{reader}"), Setup(reader=reader)))

    def copy(self) -> None:
        if self.draft:
            self._append(self.draft.copy(self.drafts.free_name(self.draft.name.strip())))

    def _append(self, draft: SetupDraft) -> None:
        self.drafts.all.append(draft)
        self._tried = False
        self._show_list(len(self.drafts.all) - 1)
        self._focus("name")

    def delete(self) -> None:
        if self.draft:
            self.drafts.all.remove(self.draft)
            self._show_list(self.list.currentRow())

    def save(self) -> None:
        self._tried = True
        for at, draft in enumerate(self.drafts.all):
            problems = self.drafts.problems(draft)
            if problems and (draft.changed or draft.vision):
                self.list.setCurrentRow(at)
                self._show_problems()
                self._focus(next(iter(problems)))
                self.message.setText(self.message.text() or "Nothing was saved. Mend what is marked ⚠.")
                return
        try:
            self.drafts.save()
        except Refusal as refusal:
            self.message.setText(f"Nothing was saved. {refusal}")
            return
        self._session.refresh()
        self.accept()

    def reject(self) -> None:
        if not self.drafts.changed or confirm(self, "Discard the changes to the setups?", "Discard"):
            super().reject()

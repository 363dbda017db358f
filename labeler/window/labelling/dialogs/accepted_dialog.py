"""Adding and removing the other values that a label accepts."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.layouts import row
from labeler.window.kit.widgets import Text, button
from projects.editing.accepted import stored_accepted, with_accepted
from schema.errors import Refusal
from schema.fields import FieldDef
from schema.labels import Label, Slot
from schema.nesting.titles import title_of

_LONGEST_QUOTED = 200
_LONGEST_TYPED = 10_000_000
"""Qt would cut a pasted passage short at 32,767 characters."""


def edit_accepted(editor: LabelEditor, parent: QWidget) -> None:
    """Opens the dialog for the current label, or says why it can have no accepted values."""
    slot, field, label = editor.slot, editor.field, editor.label
    if slot and field and label and label.value:
        AcceptedDialog(editor, slot, field, label, parent).open()
    else:
        editor.session.said.emit("Only a label with a value can accept others. Give it one first.")


class AcceptedDialog(Dialog):
    def __init__(self, editor: LabelEditor, slot: Slot, field: FieldDef, label: Label, parent: QWidget) -> None:
        super().__init__(parent)
        self._editor, self._slot, self._field, self._label = editor, slot, field, label
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(520, 340)
        self.typed = QLineEdit(placeholderText="Another value that is right", maxLength=_LONGEST_TYPED)
        self.typed.setAccessibleName("Another value")
        self.values = QListWidget()
        self.values.setAccessibleName("Accepted values")
        self.values.addItems(label.also)
        self.problem = Text("", "bad", wrap=True)
        remove = button("&Remove", self._remove, "Del", icon="trash-2")
        remove.setEnabled(False)
        self.values.currentRowChanged.connect(lambda current: remove.setEnabled(current >= 0))
        QShortcut(QKeySequence.StandardKey.Delete, self.values, self._remove, context=Qt.ShortcutContext.WidgetShortcut)
        about = f"In this document, these are right too, besides “{(label.value or '')[:_LONGEST_QUOTED]}”."
        title = f"Other right answers for {title_of(field.name)}"
        adding = row(self.typed, button("&Add", self._add, icon="plus"), remove)
        self.lay_out(title, about, adding, self.values, self.problem, Buttons(self, "Save"), stretch=self.values)
        self.typed.setFocus()

    def _listed(self) -> tuple[str, ...]:
        return tuple(self.values.item(at).text() for at in range(self.values.count()))

    def _add(self) -> bool:
        label = self._label.but(also=self._listed())
        try:
            stored = stored_accepted(self._editor.labels.schema, self._field, label, self.typed.text())
        except Refusal as refusal:
            self.problem.setText(str(refusal))
            return False
        self.values.addItem(stored)
        self.problem.clear()
        self.typed.clear()
        self.typed.setFocus()
        return True

    def _remove(self) -> None:
        self.values.takeItem(self.values.currentRow())

    def accept(self) -> None:
        """Saves the list, with what is typed and not yet added."""
        if self.typed.text().strip() and not self._add():
            return
        editor, slot = self._editor, self._slot
        if editor.labels.label(slot) != self._label:
            self.problem.setText("Not saved: the label has changed elsewhere. Cancel, and look at it again.")
            return
        also = self._listed()
        if editor.edit(lambda who: editor.labels.put(slot, with_accepted(self._label, also, who)), "accepted values"):
            super().accept()

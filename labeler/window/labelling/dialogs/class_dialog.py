"""Setting the class of the open document, the selected ones, or all that are listed."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.labelling.dialogs.scopes import Scope, ScopeChoice
from schema.labels import Slot
from schema.nesting.titles import title_of
from schema.values.class_labels import with_class
from schema.wording import plural

_EXPLAINED = "What kind of document is this? Labels of fields that the class doesn't have are kept, but don't count."


class ClassDialog(Dialog):
    def __init__(self, editor: LabelEditor, scopes: Sequence[Scope], parent: QWidget) -> None:
        """The first scope is chosen, and the open document's class, or else the one suggested."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(460, 380)
        self._editor = editor
        self._schema = schema = editor.session.schema
        self._slot = Slot(schema.class_field or "")
        shown = editor.labels.shown(self._slot)
        self.classes = QListWidget()
        self.classes.setAccessibleName("Classes")
        self.classes.addItems([title_of(name) for name in schema.classes])
        if shown and shown.value in schema.classes:
            self.classes.setCurrentRow(schema.classes.index(shown.value))
        self.scope = ScopeChoice(scopes)
        self.lay_out("Set the class", _EXPLAINED, self.classes, self.scope, Buttons(self, "Set"), stretch=self.classes)
        self.classes.doubleClicked.connect(self.accept)
        self.classes.setFocus()

    def accept(self) -> None:
        if not self.classes.selectedItems():
            return
        editor, name = self._editor, self._schema.classes[self.classes.currentRow()]
        chosen = list(self.scope.chosen.ids())
        ids = [key for key in chosen if key not in editor.session.project.covered]  # a blind sample's stay as they are
        super().accept()
        if editor.document and chosen == [editor.document.id]:
            is_saved = editor.edit(lambda who: with_class(self._schema, editor.labels.truth, name, who), "set class")
        elif is_saved := editor.session.act(lambda who: editor.session.editor.set_class(ids, name, who)):
            editor.session.said.emit(
                f"The class of {plural(len(ids), 'document')} is now {title_of(name)}. Ctrl+Z undoes that."
            )
        if is_saved and editor.slot == self._slot:
            editor.move_on()

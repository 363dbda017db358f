"""The schema's classes, and those that have a field or table, as forms."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from labeler.window.kit.widgets import Text, button
from labeler.window.schema_editor.draft import SchemaDraft
from labeler.window.schema_editor.parts import ClassDraft, SchemaPart

_ABOUT = "Kinds of document, such as hotel bills and train tickets. Each field and table says which of them have it."
_TICKS_A_LINE = 3


class ClassesForm(QWidget):
    edited = Signal()

    def __init__(self, draft: SchemaDraft) -> None:
        super().__init__()
        self._draft = draft
        self.names: list[QLineEdit] = []
        self.add = button("Add class", self._add, icon="plus")
        self._lines = QVBoxLayout()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(Text(_ABOUT, "muted", wrap=True))
        column.addLayout(self._lines)
        last = QHBoxLayout()
        last.addWidget(self.add)
        last.addStretch()
        column.addLayout(last)
        for each in draft.root.classes:
            self._add_line(each)

    def _add_line(self, each: ClassDraft) -> QLineEdit:
        name = QLineEdit(each.name)
        name.setAccessibleName("Class")
        name.textChanged.connect(partial(self._rename, each))
        line = QWidget()
        row = QHBoxLayout(line)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(name)
        row.addWidget(button("Remove class", partial(self._remove, each, name, line)))
        self._lines.addWidget(line)
        self.names.append(name)
        return name

    def _add(self) -> None:
        name = self._add_line(self._draft.add_class())
        name.setFocus()
        name.selectAll()
        self.edited.emit()

    def _rename(self, each: ClassDraft, name: str) -> None:
        each.name = name
        self.edited.emit()

    def _remove(self, each: ClassDraft, name: QLineEdit, line: QWidget) -> None:
        self._draft.remove_class(each)
        self.names.remove(name)
        line.hide()
        line.deleteLater()
        self.edited.emit()


class ClassTicks(QWidget):
    """Chooses the classes that have one field or table. With none ticked all have it, also those added later."""

    edited = Signal()

    def __init__(self, part: SchemaPart) -> None:
        super().__init__()
        self._part = part
        self.every = QCheckBox("all classes")
        self.every.clicked.connect(self._choose_all)
        self.ticks = {each: QCheckBox(each.name.replace("&", "&&")) for each in part.root.classes}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for at, tick in enumerate((self.every, *self.ticks.values())):
            grid.addWidget(tick, *divmod(at, _TICKS_A_LINE))
        for tick in self.ticks.values():
            tick.clicked.connect(self._choose_ticked)
        self._show()

    def _show(self) -> None:
        self.every.setChecked(not self._part.classes)
        for each, tick in self.ticks.items():
            tick.setChecked(each in self._part.classes)

    def _choose_all(self) -> None:
        self._choose([])

    def _choose_ticked(self) -> None:
        self._choose([each for each, tick in self.ticks.items() if tick.isChecked()])

    def _choose(self, classes: list[ClassDraft]) -> None:
        self._part.classes = classes
        self._show()
        self.edited.emit()

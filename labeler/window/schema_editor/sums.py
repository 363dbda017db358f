"""The schema's sums, as a form."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QGroupBox, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from labeler.window.schema_editor.draft import Draft, Part, Sum
from labeler.window.widgets import Text, button

_USES = {"not used": None, "+ added": False, "− taken off": True}


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling through the sums must not change them


class SumBox(QGroupBox):
    edited = Signal()
    removed = Signal()

    def __init__(self, rule: Sum, amounts: list[Part]) -> None:
        super().__init__()
        self._rule = rule
        # What is no amount any more stays on offer, so that it can be taken out.
        self._amounts = list(dict.fromkeys([*amounts, rule.total, *rule.parts]))
        self.formula = Text(bold=True, wrap=True)
        head = QHBoxLayout()
        head.addWidget(self.formula, 1)
        head.addWidget(button("Remove sum", self.removed.emit))
        self._rows = QFormLayout(self)
        self._rows.addRow(head)
        self.total = _Choice()
        self.total.addItems([part.title for part in self._amounts])
        self.total.setCurrentIndex(self._amounts.index(rule.total))
        self.total.currentIndexChanged.connect(self._set_total)
        self._add_row("Total", self.total)
        self.uses = {part: _Choice() for part in self._amounts}
        for part, box in self.uses.items():
            box.addItems(list(_USES))
            box.setCurrentIndex(list(_USES.values()).index(rule.parts.get(part)))
            box.currentTextChanged.connect(partial(self._set_use, part))
            self._add_row(part.title, box)
        self.tolerance = QLineEdit(rule.tolerance, placeholderText="A difference to let pass, such as 0.05")
        self.tolerance.textChanged.connect(self._set_tolerance)
        self._add_row("Tolerance", self.tolerance)
        self._changed()

    def _add_row(self, caption: str, control: QWidget) -> None:
        control.setAccessibleName(caption)
        self._rows.addRow(Text(caption), control)

    def _set_total(self, index: int) -> None:
        self._rule.total = self._amounts[index]
        self.uses[self._rule.total].setCurrentIndex(0)
        self._changed()

    def _set_use(self, part: Part, use: str) -> None:
        if (minus := _USES[use]) is None:
            self._rule.parts.pop(part, None)
        else:
            self._rule.parts[part] = minus
        self._changed()

    def _set_tolerance(self, text: str) -> None:
        self._rule.tolerance = text
        self._changed()

    def _changed(self) -> None:
        self.formula.say(str(self._rule) if self._rule.parts else f"… = {self._rule.total.title}")
        for part, box in self.uses.items():
            self._rows.setRowVisible(box, part is not self._rule.total)
        self.edited.emit()


class SumsForm(QWidget):
    edited = Signal()

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self.boxes: list[SumBox] = []
        self.add = button("Add sum", self._add)
        self.add.setEnabled(len(draft.amounts()) > 1)
        about = "A sum that is broken warns while you label. A column is added up over its rows."
        head = QHBoxLayout()
        head.addWidget(Text("Sums", bold=True))
        head.addWidget(Text(about if self.add.isEnabled() else "A sum needs two amounts.", "muted", wrap=True), 1)
        head.addWidget(self.add)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 10, 0, 0)
        self._column.addLayout(head)
        for rule in draft.root.sums:
            self._column.addWidget(self._box(rule))

    def _box(self, rule: Sum) -> SumBox:
        box = SumBox(rule, self._draft.amounts())
        box.edited.connect(self.edited)
        box.removed.connect(lambda: self._remove(rule, box))
        self.boxes.append(box)
        return box

    def _add(self) -> None:
        amounts = self._draft.amounts()
        rule = Sum(([part for part in amounts if part.noun == "field"] or amounts)[-1], {})
        self._draft.root.sums.append(rule)
        self._column.insertWidget(1, box := self._box(rule))
        box.total.setFocus()
        self.edited.emit()

    def _remove(self, rule: Sum, box: SumBox) -> None:
        self._draft.root.sums.remove(rule)
        self.boxes.remove(box)
        box.hide()
        box.deleteLater()
        self.edited.emit()

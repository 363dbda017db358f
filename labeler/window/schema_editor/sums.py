"""The schema's sums, as a form."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QGroupBox, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from labeler.window.kit.choice import WheelProofComboBox
from labeler.window.kit.controls import lines_box
from labeler.window.kit.widgets import Text, button
from labeler.window.schema_editor.draft import SchemaDraft
from labeler.window.schema_editor.parts import SchemaPart, SumDraft, Way
from schema.locales import language_data
from schema.nesting.titles import title_of

_USES = {"not used": None, "+ added": False, "− taken off": True}


class SumBox(QGroupBox):
    """Edits one sum. Its ways are listed, and the parts shown are those of the chosen one."""

    edited = Signal()
    removed = Signal()

    def __init__(self, rule: SumDraft, amounts: list[SchemaPart]) -> None:
        super().__init__()
        self._rule = rule
        # What is no amount any more stays on offer, so that it can be taken out.
        self._amounts = list(dict.fromkeys([*amounts, rule.total, *rule.parts]))
        self.formula = Text(wrap=True)
        self._rows = QFormLayout(self)
        self._rows.addRow(_side_by_side(self.formula, button("Remove sum", self.removed.emit)))
        self.total = WheelProofComboBox()
        self.total.addItems([title_of(part.title) for part in self._amounts])
        self.total.setCurrentIndex(self._amounts.index(rule.total))
        self.total.currentIndexChanged.connect(self._set_total)
        self._add_row("Total", self.total)
        self._add_way_row()
        self.uses = {part: WheelProofComboBox() for part in self._amounts}
        self.needs = {part: QCheckBox("Needed") for part in self._amounts}
        self._part_rows = {part: self._add_part_row(part) for part in self._amounts}
        self._add_allowances()
        self._show_way()

    def _add_row(self, caption: str, control: QWidget) -> None:
        control.setAccessibleName(caption)
        self._rows.addRow(Text(caption), control)

    def _add_way_row(self) -> None:
        self.way = WheelProofComboBox()
        self.way.setAccessibleName("Way")
        self.way.addItems([_way_title(number) for number in range(len(self._rule.ways))])
        self.way.currentIndexChanged.connect(self._show_way)
        self._remove = button("Remove way", self._remove_way)
        add = button("Add way", self._add_way, "Another way in which documents add up")
        self._rows.addRow(Text("Way to add up"), _side_by_side(self.way, add, self._remove))

    def _add_part_row(self, part: SchemaPart) -> QHBoxLayout:
        use, need = self.uses[part], self.needs[part]
        use.addItems(list(_USES))
        use.setAccessibleName(part.title)
        use.currentTextChanged.connect(partial(self._set_use, part))
        need.setAccessibleName(f"{part.title} is needed")
        need.setToolTip("Where it is not printed, it isn't zero: the ways that use it are passed over.")
        need.setChecked(part in self._rule.needs)
        need.toggled.connect(partial(self._set_need, part))
        row = _side_by_side(use, need)
        self._rows.addRow(Text(title_of(part.title)), row)
        return row

    def _add_allowances(self) -> None:
        self.extras = lines_box(self._rule.extras, partial(self._set, "extras"), "One caption a line")
        self._add_row("Extras", self.extras)
        about = (
            "Captions of printed amounts that are in no field. A minus in front takes one off. "
            f"These are known in many languages: {', '.join(language_data('extras'))}."
        )
        self._rows.addRow("", Text(about, "muted", wrap=True))
        self.rounding = QCheckBox("Amounts may be rounded to the smallest coin")
        self.rounding.setChecked(self._rule.rounding)
        self.rounding.toggled.connect(partial(self._set, "rounding"))
        self._add_row("Rounding", self.rounding)
        self.tolerance = QLineEdit(self._rule.tolerance, placeholderText="A difference to let pass, such as 0.05")
        self.tolerance.textChanged.connect(partial(self._set, "tolerance"))
        self._add_row("Tolerance", self.tolerance)

    @property
    def _way(self) -> Way:
        return self._rule.ways[self.way.currentIndex()]

    def _show_way(self) -> None:
        for part, box in self.uses.items():
            box.setCurrentIndex(list(_USES.values()).index(self._way.get(part)))
        self._changed()

    def _add_way(self) -> None:
        """Adds a copy of the chosen way, since ways mostly differ by a part."""
        self._rule.ways.append(dict(self._way))
        self.way.addItem(_way_title(self.way.count()))
        self.way.setCurrentIndex(self.way.count() - 1)

    def _remove_way(self) -> None:
        number = self.way.currentIndex()
        self.way.setCurrentIndex(0)
        del self._rule.ways[number]
        self.way.removeItem(self.way.count() - 1)
        self._show_way()

    def _set_total(self, index: int) -> None:
        self._rule.total = self._amounts[index]
        for way in self._rule.ways:
            way.pop(self._rule.total, None)
        self._show_way()

    def _set_use(self, part: SchemaPart, use: str) -> None:
        if (minus := _USES[use]) is None:
            self._way.pop(part, None)
        else:
            self._way[part] = minus
        self._changed()

    def _set_need(self, part: SchemaPart, is_needed: bool) -> None:
        others = [each for each in self._rule.needs if each is not part]
        self._set("needs", [*others, part] if is_needed else others)

    def _set(self, member: str, value: object) -> None:
        setattr(self._rule, member, value)
        self._changed()

    def _changed(self) -> None:
        rule = self._rule
        self.formula.say("\nor ".join(map(rule.formula, rule.ways)))
        self._remove.setEnabled(len(rule.ways) > 1)
        for part, row in self._part_rows.items():
            self._rows.setRowVisible(row, part is not rule.total)
            self.needs[part].setEnabled(part in rule.parts and part.noun == "field")
        self.edited.emit()


def _way_title(index: int) -> str:
    return f"Way {index + 1}"


def _side_by_side(wide: QWidget, *others: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    row.addWidget(wide, 1)
    for widget in others:
        row.addWidget(widget)
    return row


class SumsForm(QWidget):
    edited = Signal()

    def __init__(self, draft: SchemaDraft) -> None:
        super().__init__()
        self._draft = draft
        self.boxes: list[SumBox] = []
        self.add = button("Add sum", self._add, icon="plus")
        self.add.setEnabled(len(draft.amounts()) > 1)
        about = "While you label, amounts that don't add up get a warning. A column is added up over its rows."
        head = QHBoxLayout()
        head.addWidget(Text(about if self.add.isEnabled() else "A sum needs two amounts.", "muted", wrap=True), 1)
        head.addWidget(self.add)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.addLayout(head)
        for rule in draft.root.sums:
            self._column.addWidget(self._box(rule))

    def _box(self, rule: SumDraft) -> SumBox:
        box = SumBox(rule, self._draft.amounts())
        box.edited.connect(self.edited)
        box.removed.connect(lambda: self._remove(rule, box))
        self.boxes.append(box)
        return box

    def _add(self) -> None:
        amounts = self._draft.amounts()
        fields = [part for part in amounts if part.noun == "field"]
        rule = SumDraft(total=(fields or amounts)[-1], ways=[{}])
        self._draft.root.sums.append(rule)
        box = self._box(rule)
        self._column.insertWidget(1, box)
        box.total.setFocus()
        self.edited.emit()

    def _remove(self, rule: SumDraft, box: SumBox) -> None:
        self._draft.root.sums.remove(rule)
        self.boxes.remove(box)
        box.hide()
        box.deleteLater()
        self.edited.emit()

"""The table in which a person says which of another system's fields answers which of ours."""

from PySide6.QtCore import QAbstractItemModel, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from labeler.window.kit.list_model import Index
from labeler.window.kit.widgets import tooltip
from projects.formats.answers.mapping import Pairs, targets
from projects.formats.answers.survey import Survey, TheirField
from schema.nesting.titles import title_of

LEFT_OUT = "(left out)"
OURS = 3


class MappingTable(QTableWidget):
    chosen = Signal(str, str)
    """Their name, and ours or nothing."""

    def __init__(self) -> None:
        super().__init__(0, 4)
        self.fields: list[TheirField] = []
        self.pairs: Pairs = {}
        self._survey: Survey | None = None
        self.setAccessibleName("Field mapping")
        self.setHorizontalHeaderLabels(["Their field", "Example", "Documents", "Our field or column"])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSectionResizeMode(2, QHeaderView.ResizeMode.ResizeToContents)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setItemDelegateForColumn(OURS, _Chooser(self))
        self.cellClicked.connect(lambda row, column: self._choose(row) if column == OURS else None)

    def list_fields(self, survey: Survey, pairs: Pairs) -> None:
        """Lists their fields, the mapped ones first and in the schema's order. Rows then stay where they are."""
        self._survey = survey
        order = {title: at for at, title in enumerate(targets(survey.schema))}
        self.fields = sorted(survey.fields, key=lambda each: (order.get(pairs[each.name], len(order)), -each.documents))
        self.setRowCount(0)
        self.setRowCount(len(self.fields))
        for row, field in enumerate(self.fields):
            for column, text in enumerate((field.name, field.example[:200], f"{field.documents:,}", "")):
                item = QTableWidgetItem(text)
                item.setToolTip(tooltip(text))
                self.setItem(row, column, item)

    def show_pairs(self, pairs: Pairs) -> None:
        self.pairs = pairs
        for row, field in enumerate(self.fields):
            if item := self.item(row, OURS):
                item.setText(f"▾ {title_of(pairs[field.name]) or LEFT_OUT}")

    def options(self, row: int) -> list[str]:
        return self._survey.options(self.fields[row]) if self._survey else []

    def _choose(self, row: int) -> None:
        if item := self.item(row, OURS):
            self.setCurrentItem(item)
            self.editItem(item)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_F2):
            self._choose(self.currentRow())
        else:
            super().keyPressEvent(event)


class _Chooser(QStyledItemDelegate):
    def __init__(self, table: MappingTable) -> None:
        super().__init__(table)
        self._table = table

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        name, box = self._table.fields[index.row()].name, QComboBox(parent)
        box.setAccessibleName(f"Our field for {name}")
        box.addItem(LEFT_OUT, "")
        for target in self._table.options(index.row()):
            box.addItem(title_of(target), target)
        box.setCurrentIndex(box.findData(self._table.pairs[name]))

        def activated() -> None:
            target = box.currentData()
            self.closeEditor.emit(box)
            if target != self._table.pairs[name]:
                self._table.chosen.emit(name, target)

        box.activated.connect(activated)
        QTimer.singleShot(0, box, box.showPopup)
        return box

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Does nothing: the cell only shows the mapping, which the dialog holds."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        """Does nothing: a choice goes out through `chosen`."""

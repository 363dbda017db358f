"""The cases behind the chosen number."""

from html import escape
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from evaluation.cases import Case, CaseKey, case
from evaluation.scores import Scores
from labeler.window.evaluate import looks
from labeler.window.theme import colour
from schema.fields import Schema
from schema.text import clean

Index = QModelIndex | QPersistentModelIndex
_ROLE = Qt.ItemDataRole
_COLUMNS = ("Outcome", "Document", "Field", "True", "Read")
_LONGEST_SHOWN = 500


class CaseModel(QAbstractTableModel):
    """Holds only the cases' keys, so that a mended case keeps its row and shows its new outcome."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.scores = Scores(Schema())
        self.keys: list[CaseKey] = []

    def show_cases(self, scores: Scores, keys: list[CaseKey]) -> None:
        self.beginResetModel()
        self.scores, self.keys = scores, keys
        self.endResetModel()

    def catch_up(self, scores: Scores, keys: list[CaseKey]) -> None:
        """Cases that are new go to the end, and none leaves."""
        self.scores, known = scores, set(self.keys)
        if added := [key for key in keys if key not in known]:
            self.beginInsertRows(QModelIndex(), len(self.keys), len(self.keys) + len(added) - 1)
            self.keys += added
            self.endInsertRows()
        if self.keys:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.keys) - 1, len(_COLUMNS) - 1))

    def case(self, row: int) -> Case:
        return case(self.scores, self.keys[row])

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.keys)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        return _COLUMNS[section] if role == _ROLE.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role == _ROLE.ForegroundRole and index.column() == 0:
            return colour(looks.tone(self.case(index.row()).standing))
        if role not in (_ROLE.DisplayRole, _ROLE.ToolTipRole):
            return None
        shown = self.case(index.row())
        outcome = f"{looks.sign(shown.standing)} {shown.verdict}"
        read = shown.why if shown.standing == "error" else shown.answer_text
        text = clean((outcome, shown.document, shown.field, shown.true_text, read)[index.column()][:_LONGEST_SHOWN])
        return text if role == _ROLE.DisplayRole else f"<p>{escape(text or shown.why)}</p>"


class CaseList(QTableView):
    moved = Signal()
    """Another case has become the current one."""
    picked = Signal()
    """The person wants to work on the current case."""

    def __init__(self) -> None:
        super().__init__()
        self.cases = CaseModel(self)
        self.setModel(self.cases)
        self.setAccessibleName("Cases")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        line = self.fontMetrics().height() + 7
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(line)
        self.verticalHeader().setDefaultSectionSize(line)
        self.setMinimumHeight(4 * line + 6)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("✓ correct absent") + 20)
        for column in (1, 3, 4):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self.selectionModel().currentRowChanged.connect(lambda: self.moved.emit())
        self.clicked.connect(lambda: self.picked.emit())

    @property
    def row(self) -> int:
        return self.currentIndex().row()

    def go_to(self, row: int) -> None:
        self.setCurrentIndex(self.cases.index(row, 0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.picked.emit()
        else:
            super().keyPressEvent(event)

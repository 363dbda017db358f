"""The cases or findings behind the chosen number."""

from dataclasses import dataclass, field
from html import escape
from itertools import filterfalse
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from evaluation.scoring.cases import Case, CaseKey, CaseOutcome
from evaluation.scoring.field_cases import case
from evaluation.scoring.scores import Scores
from labeler.window.evaluate import looks
from labeler.window.kit.theme import colour
from schema.fields import Schema
from schema.text import clean

Index = QModelIndex | QPersistentModelIndex
_ROLE = Qt.ItemDataRole
_COLUMNS = ("Outcome", "Run", "Document", "Field", "True", "Read")
_RUN, _WIDEST, _ROWS_MEASURED = 1, 170, 50
_LONGEST_SHOWN = 500
_GONE = "Since the last change, it no longer belongs in this list."
_LIKE: dict[str, CaseOutcome] = {"missing": "missing", "invented": "invented", "extra": "invented", "error": "error"}


Item = CaseKey | Case


@dataclass
class CaseListing:
    """One view's list, and the person's place in it."""

    title: str = ""
    items: list[Item] = field(default_factory=list)
    row: int = 0
    _known: set[Item] | None = None

    def catch_up(self, items: list[Item]) -> None:
        """A case keeps its row and shows its new outcome. So does the current finding, if it has gone."""
        current = self.items[self.row] if 0 <= self.row < len(self.items) else None
        if current is None:
            self.items, self.row, self._known = items, 0, None
        elif isinstance(current, CaseKey):
            if self._known is None or len(self._known) != len(self.items):
                self._known = set(self.items)
            if new := [*filterfalse(self._known.__contains__, items)]:
                self.items = self.items + new
                self._known.update(new)
        elif rows := [row for row, item in enumerate(items) if _is_same(item, current)]:
            self.items, self.row = items, min(rows, key=lambda row: (items[row] != current, abs(row - self.row)))
        else:
            gone = current._replace(verdict="was listed", failed=False, true="", why=_GONE, pointers=())
            self.row = min(self.row, len(items))
            self.items = [*items[: self.row], gone, *items[self.row :]]


def _is_same(item: Item, finding: Case) -> bool:
    return isinstance(item, Case) and all(
        getattr(item, name) == getattr(finding, name) for name in ("document_id", "slot", "run", "read")
    )


def standing(finding: Case) -> CaseOutcome:
    """Whose sign and colour it takes."""
    if finding.why == _GONE:
        return "removed"
    if not finding.failed:
        return "correct"
    return _LIKE.get(finding.verdict, "wrong")


def slot_name(finding: Case) -> str:
    return ".".join(filter(None, (finding.slot.name, finding.slot.column))) if finding.slot else ""


class CaseModel(QAbstractTableModel):
    """Of a case it holds only the key, and looks up how it stands."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.scores = Scores(Schema())
        self.items: list[Item] = []

    def show_items(self, items: list[Item]) -> None:
        self.beginResetModel()
        self.items = items
        self.endResetModel()

    def _line(self, row: int) -> tuple[CaseOutcome, tuple[str, ...]]:
        """Its standing, the text of each column, and why."""
        if isinstance(item := self.items[row], Case):
            read = item.read or (item.why if item.verdict == "error" else "")
            return standing(item), (item.verdict, item.run, item.document, slot_name(item), item.true, read, item.why)
        shown = case(self.scores, item)
        read = shown.why if shown.outcome == "error" else shown.read
        return shown.outcome or "removed", (shown.verdict, "", shown.document, shown.field, shown.true, read, shown.why)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.items)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        return _COLUMNS[section] if role == _ROLE.DisplayRole and orientation == Qt.Orientation.Horizontal else None

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role == _ROLE.ForegroundRole and index.column() == 0:
            return colour(looks.tone(self._line(index.row())[0]))
        if role not in (_ROLE.DisplayRole, _ROLE.ToolTipRole):
            return None
        stands, texts = self._line(index.row())
        text = clean(texts[index.column()][:_LONGEST_SHOWN])
        if role == _ROLE.ToolTipRole:
            return f"<p>{escape(text or texts[-1])}</p>"
        return text if index.column() else f"{looks.sign(stands)} {text}"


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
        header.setResizeContentsPrecision(_ROWS_MEASURED)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setColumnHidden(_RUN, True)
        for column in (2, 4, 5):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self.selectionModel().currentRowChanged.connect(lambda: self.moved.emit())
        self.clicked.connect(lambda: self.picked.emit())

    @property
    def row(self) -> int:
        return self.currentIndex().row()

    def show_items(self, items: list[Item], row: int) -> None:
        """Without moving the list more than need be, and without `moved`."""
        scrolled = self.verticalScrollBar().value()
        self.cases.show_items(items)
        self._fit_columns(items)
        with QSignalBlocker(self):
            self.updateGeometries()
            self.verticalScrollBar().setValue(scrolled)
            self.go_to(row)

    def _fit_columns(self, items: list[Item]) -> None:
        """The list's title and the card name a single run, so only several runs get a column."""
        findings = items if items and isinstance(items[0], Case) else ()
        self.setColumnHidden(_RUN, len({item.run for item in findings if isinstance(item, Case)}) < 2)
        usual = self.fontMetrics().horizontalAdvance("✓ correct absent") + 12
        for column in (0, _RUN, 3):
            self.setColumnWidth(column, min(max(self.sizeHintForColumn(column) + 8, usual), _WIDEST))

    def go_to(self, row: int) -> None:
        self.setCurrentIndex(self.cases.index(row, 0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.picked.emit()
        else:
            super().keyPressEvent(event)

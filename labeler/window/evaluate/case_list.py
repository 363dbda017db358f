"""The list of the cases behind the chosen figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, TypeVar

from PySide6.QtCore import QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView

from evaluation.metrics import titles
from evaluation.scoring.cases import Case, CaseKey, CasesOnDemand
from evaluation.scoring.field_cases import case
from evaluation.scoring.scores import Scores
from labeler.window.evaluate import looks
from labeler.window.kit.list_model import ListModel, Role
from labeler.window.kit.table import ListTable
from labeler.window.kit.widgets import tooltip
from labeler.window.look.sizes import GAP
from labeler.window.look.theme import colour
from schema.fields import Schema
from schema.nesting.titles import title_of
from schema.text import clean

_COLUMNS = ("Outcome", "Run", "Document", "Field", "True", "Read")
_OUTCOME, _RUN, _DOCUMENT, _FIELD, _TRUE, _READ = range(len(_COLUMNS))
_WIDEST = 150
_ROWS_MEASURED = 8
"""Few, since a case is made from its document's labels and answers."""
_LONGEST_SHOWN = 500
_MOST_IN_VIEW = 100
_NEAR = 2000
"""How many rows to either side a case is looked for after a change."""
_GONE = "Since the last change, it no longer belongs at this place in the list."

Key = TypeVar("Key")
Item = CaseKey | Case
"""A key is looked up in the run's scores each time that it is shown, so it follows a mended label."""


@dataclass
class CaseListing:
    """One view's list, and the person's place in it."""

    title: str = ""
    items: Sequence[Item] = ()
    row: int = 0
    seen: Item | None = None
    """The current item as it was last shown. Made again after a change, it may be another."""

    def catch_up(self, items: Sequence[Item]) -> None:
        """Takes the list as it is after a change, and keeps the person's place in it."""
        current = self.seen
        if current is None or not self.items:
            self.items = items
            self.row = 0
        elif isinstance(current, CaseKey):
            self.items = with_new(self.items, items)
        else:
            self._replace_around(current, items)

    def _replace_around(self, current: Case, items: Sequence[Any]) -> None:
        """Takes the new cases and finds the current one among them. If it has gone, it keeps its row and says so."""
        cases = items if isinstance(items, CasesOnDemand) else _on_demand(items)
        near = range(len(cases))[max(0, self.row - _NEAR) : self.row + _NEAR]
        rows = [row for row in near if cases.document_at(row) == current.document_id and _is_same(cases[row], current)]
        if rows:
            self.row = min(rows, key=lambda row: (cases[row] != current, abs(row - self.row)))
            self.items = items
        else:
            gone = current._replace(
                verdict="was listed", failed=False, true="", why=_GONE, pointers=(), outcome="removed"
            )
            self.row = min(self.row, len(cases))
            self.items = _inserted(cases, self.row, gone)


def _on_demand(cases: Sequence[Case]) -> CasesOnDemand:
    return CasesOnDemand(len(cases), cases.__getitem__, lambda at: cases[at].document_id)


def _inserted(cases: CasesOnDemand, row: int, case: Case) -> CasesOnDemand:
    def at(index: int) -> Case:
        return case if index == row else cases[index - (index > row)]

    return CasesOnDemand(len(cases) + 1, at, lambda index: at(index).document_id)


def with_new(listed: Sequence[Key], found: Sequence[Key]) -> Sequence[Key]:
    """Returns the listed keys, and after them the found ones that are new."""
    if found[: len(listed)] == listed:  # 3 ms for 450,000 that only grew, where the set takes 70
        return found
    new = set(found).difference(listed)
    return [*listed, *(each for each in found if each in new)] if new else listed


def _is_same(item: Case, other: Case) -> bool:
    return (item.document_id, item.slot, item.run, item.read) == (other.document_id, other.slot, other.run, other.read)


class CaseModel(ListModel[Item]):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent, _COLUMNS)
        self.show_scores(Scores(Schema()))

    def show_scores(self, scores: Scores) -> None:
        """Takes the scores as they are now. A row's case is made once, and not for each cell and role."""
        self._case_of = lru_cache(_MOST_IN_VIEW)(partial(case, scores))

    def cell(self, item: Item, column: int, role: int) -> Any:
        is_colour = role == Role.ForegroundRole and column == _OUTCOME
        if not is_colour and role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        shown = item if isinstance(item, Case) else self._case_of(item)
        if is_colour:
            return colour(looks.tone(looks.outcome_of(shown)))
        text = clean(_texts(shown)[column][:_LONGEST_SHOWN])
        if role == Role.ToolTipRole:
            return tooltip(text or shown.why)
        return f"{looks.sign(looks.outcome_of(shown))} {text}" if column == _OUTCOME else text


def _texts(shown: Case) -> tuple[str, ...]:
    """Returns the text of each column. An error's cause stands where nothing was read."""
    read = shown.why if shown.verdict == "error" and not shown.read else shown.read
    return titles.verdict_words(shown.verdict), shown.run, shown.document, title_of(shown.field), shown.true, read


class CaseList(ListTable):
    moved = Signal()
    """Another case has become the current one."""
    picked = Signal()
    """The person wants to work on the current case."""
    menu_wanted = Signal(QPoint)

    def __init__(self) -> None:
        super().__init__("Cases")
        self.cases = CaseModel(self)
        self.setModel(self.cases)
        line = self.fontMetrics().height() + 7
        self.verticalHeader().setMinimumSectionSize(line)
        self.verticalHeader().setDefaultSectionSize(line)
        self.setMinimumHeight(4 * line)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAlternatingRowColors(False)
        header = self.horizontalHeader()
        header.setResizeContentsPrecision(_ROWS_MEASURED)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setColumnHidden(_RUN, True)
        for column in (_TRUE, _READ):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self.selectionModel().currentRowChanged.connect(lambda: self.moved.emit())
        self.clicked.connect(lambda: self.picked.emit())

    @property
    def row(self) -> int:
        return self.currentIndex().row()

    def show_items(self, items: Sequence[Item], row: int) -> None:
        """Shows the items with this row current. It scrolls no more than need be, and doesn't send `moved`."""
        scrolled = self.verticalScrollBar().value()
        self.cases.replace(items)
        self._fit_columns(items)
        with QSignalBlocker(self):
            self.updateGeometries()
            self.verticalScrollBar().setValue(scrolled)
            self.go_to(row)

    def _fit_columns(self, items: Sequence[Item]) -> None:
        """Fits the narrow columns. The list's title and the card name a single run, so only several get a column."""
        cases = items[:2]  # several runs come in turn
        self.setColumnHidden(_RUN, len({item.run for item in cases if isinstance(item, Case)}) < 2)
        usual = self.fontMetrics().horizontalAdvance("+ invented") + 12
        for column in (_OUTCOME, _RUN, _DOCUMENT, _FIELD):
            self.setColumnWidth(column, min(max(self.sizeHintForColumn(column) + GAP, usual), _WIDEST))

    def go_to(self, row: int) -> None:
        self.setCurrentIndex(self.cases.index(row, 0))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.row >= 0:
            self.menu_wanted.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.picked.emit()
        else:
            super().keyPressEvent(event)

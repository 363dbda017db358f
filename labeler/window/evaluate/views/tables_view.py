"""Tables: counts by column, and the shown document's grid with its failing cells."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout

from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.figures import Counted, Figure, Matrix
from evaluation.scoring.precision import F1_COLUMNS
from evaluation.scoring.scores import Scores
from evaluation.scoring.table_cases import Compared
from evaluation.scoring.tables import TableScores
from labeler.window.evaluate.arranging import with_columns
from labeler.window.evaluate.views.counts_view import CountsView
from labeler.window.evaluate.views.tables_grid import GridView
from labeler.window.kit.choice import NameDropDown
from labeler.window.kit.widgets import Text
from labeler.window.session.session import Session
from projects.pairing.row_pairing import RowPair
from projects.system.progress import Monitor
from schema.labels import Slot
from schema.nesting.titles import title_of
from schema.runs import Run


class TablesView(CountsView):
    metric_name = "tables"
    takes_class = True
    nothing = "No table is scored"
    failures = Figure("", selection=Selection(verdicts=("wrong", "missing", "extra")), title="failing cells")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._document_id: int | None = None
        self._clicked: Case | None = None
        self.matrix.setAccessibleName("Cells by column")
        self.grid = GridView()
        self.caption = Text("", "muted", size="small")
        self.tables = NameDropDown("Table")
        self.grid.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.matrix.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        over = QHBoxLayout()
        column = QVBoxLayout()
        over.addWidget(self.caption, 1)
        over.addWidget(self.tables)
        column.addLayout(over)
        column.addWidget(self.grid, 1)
        self.middle.addLayout(column, 4)
        self.middle.setStretch(0, 3)
        self.grid.chosen.connect(self._go_to_cell)
        self.tables.activated.connect(lambda: self._show_grid(self.tables.currentData()))

    def choose_class(self, name: str | None) -> None:
        super().choose_class(name)
        self._listed, self._is_listed = self.failures, False

    def options(self, run: Run) -> dict[str, Any]:
        return {"class": self.class_name} if self.class_name else {}

    def count_scores(self, scores: Scores) -> Callable[[Monitor], Counted]:
        documents = dict(scores.documents)
        return lambda _: TableScores(scores.schema, documents)

    def matrix_of(self, result: Counted) -> Matrix:
        """Leaves out precision, recall and F1, which the Matrix has by outcome, so that the grid has room."""
        whole = result.matrix()
        return with_columns(whole, [at for at, name in enumerate(whole.columns) if name not in F1_COLUMNS])

    def show_result(self, result: Counted) -> None:
        super().show_result(result)
        self.matrix.setMinimumWidth(self.matrix.whole_width)
        self._show_grid(self.tables.currentData())

    def listed_cases(self, result: Counted, selection: Selection | None) -> Sequence[Case]:
        """Returns the listed figure's cases. Among one document's, the cell that was clicked comes first."""
        cases = super().listed_cases(result, selection)
        if selection and selection.document is not None:
            return sorted(cases, key=lambda case: case != self._clicked)
        return cases

    def show_document(self, document_id: int | None) -> None:
        if document_id != self._document_id:
            self._document_id = document_id
            self._show_grid("")

    def show_slot(self, slot: Slot) -> None:
        self._show_grid(slot.name)
        self.grid.reveal(slot)

    def _show_grid(self, wanted: str | None) -> None:
        """Shows one of the document's tables: the one that is wanted, or else the first with a failure."""
        own = self.result.compared_in(self._document_id or 0) if isinstance(self.result, TableScores) else []
        shown = min(
            own,
            key=lambda each: (each.table.name != wanted, all(pair.verdict == "whole" for pair in each.pairs)),
            default=None,
        )
        self.tables.clear()
        for each in own:
            self.tables.addItem(title_of(each.table.name), each.table.name)
        self.tables.setCurrentIndex(own.index(shown) if shown else -1)
        self.tables.setVisible(len(own) > 1)
        self.grid.show_table(shown)
        self.caption.setText(self._describe(shown))
        self.caption.explain_on_hover()

    def _describe(self, shown: Compared | None) -> str:
        if shown is None:
            return "This document has no scored table." if self._document_id else "Click a number to see its tables."
        if not shown.pairs:
            return f"{shown.subject.name} has no rows, and the reader gave none."
        return f"{shown.subject.name}: a red cell has the true value over what was read"

    def _go_to_cell(self, pair: RowPair, column: str) -> None:
        shown = self.grid.cells.compared
        if shown is None:
            return
        self._clicked = shown.cell_case(pair, column)
        self.choose(Figure("", selection=Selection(document=shown.subject.key), title="this document's cells"))

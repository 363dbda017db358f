"""KILE and LIR: their figures by field type, beside the precision-recall plot."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QHeaderView, QTableWidget, QTableWidgetItem, QVBoxLayout

from evaluation.metrics.docile.boxes import TASKS, Task
from evaluation.metrics.docile.scoring import RULES, DocileScores, Options, measure, shown
from evaluation.metrics.docile.tally import FIGURES, Figure, MatchCounts
from evaluation.scoring.cases import Case
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.view import View
from labeler.window.evaluate.views.plot import Plot
from labeler.window.kit.choice import NameDropDown
from labeler.window.kit.theme import colour
from labeler.window.kit.widgets import Text
from labeler.window.session.session import Session
from projects.system.progress import Monitor
from schema.runs import Run

_MOST_POINTS = 400
_TITLES: dict[Task, str] = {"kile": "KILE: fields", "lir": "LIR: line items"}
_Key = tuple[Task, str | None]
"""A task, and one of its field types or all."""


class DocileView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._run: Run | None = None
        self._tallies: dict[_Key, MatchCounts] = {}
        self._plotted: dict[str, tuple[_Key, list[int]]] = {}
        self._listed: tuple[_Key, Callable[[MatchCounts], list[Case]]] | None = None
        self.rule, self.same_text = NameDropDown("Matching rule"), QCheckBox("The text must be the same too")
        for name, title in RULES.items():
            self.rule.addItem(title, name)
        self.table, self.plot, self.notes = self._table(), Plot("Recall", "Precision"), Text(wrap=True)
        self.plot.empty_text = "No predictions to plot."
        top, middle, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for widget in (Text("Boxes match by"), self.rule, self.same_text):
            top.addWidget(widget)
        top.addStretch()
        middle.addWidget(self.table, 9)
        middle.addWidget(self.plot, 4)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(top)
        column.addLayout(middle, 1)
        column.addWidget(self.notes)
        self.rule.currentIndexChanged.connect(self._measure)
        self.same_text.toggled.connect(self._measure)
        self.table.cellClicked.connect(self._figure_chosen)
        self.table.cellActivated.connect(self._figure_chosen)
        self.plot.point_chosen.connect(self._point_chosen)

    def _table(self) -> QTableWidget:
        table = QTableWidget(0, len(FIGURES) + 1)
        table.setShowGrid(False)
        table.setAlternatingRowColors(True)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("KILE and LIR by field type")
        table.setHorizontalHeaderLabels(["Field type", *FIGURES.values()])
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        table.setWordWrap(False)
        table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        table.horizontalHeader().setHighlightSections(False)
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        return table

    def show_run(self, run: Run, scores: Scores) -> None:
        if self._run is None or self._run.id != run.id:
            self._listed = None
            self.table.setRowCount(0)
            self.plot.show_curves({})
            self.notes.say("Matching boxes. Pages that have not been read yet are read first.", "muted")
        self._run = run
        self._measure()

    def _measure(self) -> None:
        if (run := self._run) is None:
            return
        project, options = (
            self.session.project,
            Options(matching=self.rule.currentData(), text=self.same_text.isChecked()),
        )

        def work(monitor: Monitor) -> DocileScores:
            measured = measure(project, run, options, monitor)
            measured.to_json()  # tallies every type here, off the window's thread
            return measured

        self.work(work, self._measured)

    def _measured(self, measured: DocileScores) -> None:
        self._tallies = {(task, None): measured.tallies[task] for task in TASKS}
        self._tallies |= {(task, type): own for task in TASKS for type, own in measured.tallies[task].by_type.items()}
        self.table.setRowCount(len(self._tallies))
        for row, (key, tally) in enumerate(self._tallies.items()):
            for column, text in enumerate((_title(key), *(shown(*each) for each in tally.figures.items()))):
                item, font = QTableWidgetItem(text), self.font()
                font.setBold(key[1] is None)
                item.setFont(font)
                if column:
                    item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                    item.setForeground(colour("open"))
                self.table.setItem(row, column, item)
        for column in range(1, self.table.columnCount()):
            self.table.resizeColumnToContents(column)
        notes = measured.notes()
        hint = "The official ranking is by AP for KILE and by F1 for LIR. Click a figure or a point for its cases."
        self.notes.say(" ".join(notes) or hint, "warning" if notes else "muted")
        self._plot()
        if self._listed:
            key, find = self._listed
            self.relisted.emit(find(self._tallies[key]) if key in self._tallies else [])

    def _plot(self) -> None:
        """Both tasks, or the field type whose cases are listed."""
        keys: list[_Key] = [(task, None) for task in TASKS]
        if self._listed and self._listed[0][1] and self._listed[0] in self._tallies:
            keys = [self._listed[0]]
        self._plotted = {key[1] or key[0].upper(): (key, _ranks(self._tallies[key].predictions)) for key in keys}
        self.plot.show_curves(
            {
                name: [self._tallies[key].curve[rank - 1] for rank in ranks]
                for name, (key, ranks) in self._plotted.items()
            }
        )

    def _figure_chosen(self, row: int, column: int) -> None:
        key = list(self._tallies)[row]
        figure: Figure = list(FIGURES)[column - 1] if column else "f1"
        self._list(key, FIGURES[figure], lambda tally: tally.findings(figure))
        self._plot()

    def _point_chosen(self, name: str, index: int) -> None:
        key, ranks = self._plotted[name]
        self._list(key, f"The first {ranks[index]:,} by score", lambda tally: tally.findings_to(ranks[index]))

    def _list(self, key: _Key, what: str, find: Callable[[MatchCounts], list[Case]]) -> None:
        self._listed = key, find
        self.listed.emit(f"{key[1] or key[0].upper()} · {what}", find(self._tallies[key]))


def _title(key: _Key) -> str:
    return key[1] or _TITLES[key[0]]


def _ranks(count: int) -> list[int]:
    """Evenly spread, and ending on the last."""
    return list(range(count, 0, -(count // _MOST_POINTS + 1)))[::-1]

"""KILE and LIR: their figures by field type, beside the precision-recall plot."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QVBoxLayout

from evaluation.metrics.docile.boxes import TASKS
from evaluation.metrics.docile.counts import FIGURES, MatchCounts
from evaluation.metrics.docile.scoring import RULES, DocileScores, Options, figure_text, measure
from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.figures import Figure, Matrix, MatrixRow
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.figure_table import FigureTable
from labeler.window.evaluate.figures import WarningLines
from labeler.window.evaluate.view import View
from labeler.window.evaluate.views.plot import Plot
from labeler.window.kit.choice import NameDropDown
from labeler.window.kit.forms import without_flags
from labeler.window.kit.widgets import Text
from labeler.window.session.session import Session
from projects.system.progress import Monitor
from schema.nesting.titles import title_of
from schema.runs import Run

_PLOT_LINES = 13
_MOST_POINTS = 400
_TITLES = {"kile": "KILE: fields", "lir": "LIR: line items"}
_CURVE = "curve"


class DocileView(View):
    """In its selections, `slice` is the task, `field` a field type, and `what` one of `FIGURES` or the curve."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._run: Run | None = None
        self._rows: dict[Selection, MatchCounts] = {}
        """The counts of each task and field type."""
        self._plotted: dict[str, Selection] = {}
        """The row of each curve."""
        self._listed: Selection | None = None
        self.rule = NameDropDown("Matching rule")
        self.same_text = QCheckBox("The text must be the same too")
        for name, title in RULES.items():
            self.rule.addItem(title, name)
        self.table = FigureTable("KILE and LIR by field type", "numbers")
        self.plot = Plot("Recall", "Precision")
        self.notes = Text("", "muted", size="small")
        self.warnings = WarningLines()
        self.plot.empty_text = "No predictions to plot."
        top = QHBoxLayout()
        middle = QHBoxLayout()
        column = QVBoxLayout(self)
        for widget in (Text("Boxes match by"), self.rule, self.same_text):
            top.addWidget(widget)
        top.addStretch()
        middle.addWidget(self.table, 9)
        middle.addWidget(self.plot, 4, Qt.AlignmentFlag.AlignTop)
        self.plot.setFixedHeight(_PLOT_LINES * self.fontMetrics().height())
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(top)
        column.addLayout(middle, 1)
        column.addWidget(self.notes)
        column.addWidget(self.warnings)
        self.warnings.hide()
        self.rule.currentIndexChanged.connect(self._measure)
        self.same_text.toggled.connect(self._measure)
        self.table.chosen.connect(self._figure_chosen)
        self.table.title_chosen.connect(self._title_chosen)
        self.plot.point_chosen.connect(self._point_chosen)

    def show_run(self, run: Run, scores: Scores) -> None:
        if self._run is None or self._run.id != run.id:
            self._listed = None
            self.table.show_matrix(_matrix({}))
            self.plot.show_curves({})
            self.notes.say("Matching boxes. Pages that have not been read yet are read first.", "muted")
        self._run = run
        self._measure()

    def _measure(self) -> None:
        run = self._run
        if run is None:
            return
        project = self.session.project
        options = Options(matching=self.rule.currentData(), text=self.same_text.isChecked())

        def work(monitor: Monitor) -> DocileScores:
            measured = measure(project, run, options, monitor)
            measured.to_json()  # counts every type here, off the window's thread
            return measured

        self.work(work, self._measured)

    def _measured(self, measured: DocileScores) -> None:
        self._rows = _rows(measured)
        self.table.show_matrix(_matrix(self._rows))
        self.table.mark(self._listed)
        self.warnings.show_warnings(map(without_flags, measured.notes()))
        hint = "The official ranking is by AP for KILE and by F1 for LIR. Click a figure or a point for its cases."
        self.notes.say(hint, "muted")
        self._plot()
        if self._listed:
            self.relisted.emit(self._select(self._listed))

    def _plot(self) -> None:
        """Plots both tasks, or the field type whose cases are listed."""
        rows = [Selection(slice=task) for task in TASKS]
        if self._listed and self._listed.field and _row_of(self._listed) in self._rows:
            rows = [_row_of(self._listed)]
        self._plotted = {_name(row): row for row in rows}
        self.plot.show_curves({_name(row): _points(self._rows[row]) for row in rows})

    def _select(self, selection: Selection) -> Sequence[Case]:
        counts = self._rows.get(_row_of(selection))
        if counts is None:
            return []
        if selection.what == _CURVE:
            return counts.cases_to(int(selection.cutoff))
        return counts.cases(next(name for name in FIGURES if name == selection.what))

    def _figure_chosen(self, figure: Figure) -> None:
        if figure.selection:
            self._list(figure.selection, figure.title)
            self._plot()

    def _title_chosen(self, number: int) -> None:
        row = list(self._rows)[number]
        self._list(replace(row, what="f1"), FIGURES["f1"])
        self._plot()

    def _point_chosen(self, name: str, index: int) -> None:
        row = self._plotted[name]
        rank = _ranks(self._rows[row])[index]
        self._list(replace(row, what=_CURVE, cutoff=rank), f"The first {rank:,} by score")

    def _list(self, selection: Selection, title: str) -> None:
        self._listed = selection
        self.table.mark(selection)
        self.listed.emit(f"{_name(selection)} · {title}", self._select(selection))


def _rows(measured: DocileScores) -> dict[Selection, MatchCounts]:
    """Returns the counts of both tasks, and then those of each field type."""
    rows = {Selection(slice=task): measured.counts[task] for task in TASKS}
    for task in TASKS:
        for field_type, counts in measured.counts[task].by_type.items():
            rows[Selection(field=field_type, slice=task)] = counts
    return rows


def _row_of(selection: Selection) -> Selection:
    return Selection(field=selection.field, slice=selection.slice)


def _name(selection: Selection) -> str:
    return title_of(selection.field) if selection.field else str(selection.slice).upper()


def _matrix(rows: dict[Selection, MatchCounts]) -> Matrix:
    lines = []
    for row, counts in rows.items():
        is_task = row.field is None
        figures = [
            Figure(figure_text(name, value), selection=replace(row, what=name), title=FIGURES[name], strong=is_task)
            for name, value in counts.figures.items()
        ]
        lines.append(MatrixRow.of(_TITLES[str(row.slice)] if is_task else _name(row), figures, summary=is_task))
    return Matrix(list(FIGURES.values()), lines, corner="Field type")


def _points(counts: MatchCounts) -> list[tuple[float, float]]:
    return counts.curve(_ranks(counts))


def _ranks(counts: MatchCounts) -> list[int]:
    """Returns the ranks that are plotted: evenly spread, and ending on the last."""
    step = counts.predictions // _MOST_POINTS + 1
    return list(range(counts.predictions, 0, -step))[::-1]

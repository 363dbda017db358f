"""What the Tables and Boxes views share: a headline, a matrix and what was left out, all of it clickable."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QHBoxLayout, QStackedLayout, QVBoxLayout, QWidget

from evaluation.metrics.registry import measure
from evaluation.metrics.titles import list_title
from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.figures import Counted, Figure, Matrix
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.arranging import totals_first
from labeler.window.evaluate.figures import FigureButton, FigureRow, FigureTile, Legend, WarningLines
from labeler.window.evaluate.matrix_view import MatrixView
from labeler.window.evaluate.view import View
from labeler.window.kit.widgets import Hint, Text
from labeler.window.look.sizes import TIGHT
from labeler.window.session.session import Session
from projects.system.progress import Monitor
from schema.runs import Run

_FIRST_REPEAT = "These counts are of the first repeat, not of the one that is chosen above."


class CountsView(View):
    metric_name: str
    nothing: str
    """The title over the reason why nothing was counted."""
    failures: Figure
    """What is listed until the person clicks a figure."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.result: Counted | None = None
        self._run: Run | None = None
        self._scores: Scores | None = None
        self._listed = self.failures
        self._is_listed = False
        self.headline = FigureRow(FigureTile)
        self.left_out = FigureRow(FigureButton)
        self.matrix = MatrixView()
        self.left_out_caption = Text("", "muted", size="small")
        self.legend = Legend()
        self.warnings = WarningLines()
        self.hint = Hint("Counting…", "")
        self.middle = QHBoxLayout()
        self.foot = QHBoxLayout()
        numbers = QWidget()
        beside = QVBoxLayout()
        beside.addWidget(self.matrix, 1)
        beside.addStretch()
        self.middle.addLayout(beside, 2)
        self.foot.addWidget(self.left_out_caption)
        self.foot.addWidget(self.left_out)
        self.foot.addStretch()
        column = QVBoxLayout(numbers)
        outer = QVBoxLayout(self)
        column.addWidget(self.headline)
        column.addLayout(self.middle, 1)
        column.addWidget(self.legend)
        column.addWidget(self.warnings)
        self._pages = QStackedLayout()
        outer.addLayout(self._pages, 1)  # first, or a page would flash up as a window of its own
        self._pages.addWidget(self.hint)
        self._pages.addWidget(numbers)
        outer.addLayout(self.foot)
        for layout in (column, outer):
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(TIGHT)
        for source in (self.headline, self.left_out, self.matrix):
            source.chosen.connect(self.choose)

    def options(self, run: Run) -> dict[str, Any]:
        return {}

    def count_scores(self, scores: Scores) -> Callable[[Monitor], Counted] | None:
        """Returns the work of counting, if the matrix's scores are enough for it. Else the metric is measured."""
        return None

    def forget_cases(self) -> None:
        self._scores = None

    def show_run(self, run: Run, scores: Scores) -> None:
        if self._run is None or (self._run.id, self._run.name) != (run.id, run.name):
            self.result = None
            self._is_listed = False
            self._say("Counting…", "")
        self._run, self._scores = run, scores
        self.count()

    def count(self) -> None:
        if run := self._run:
            work = self.count_scores(self._scores) if self._scores and run.repeats == 1 else None
            project, options = self.session.project, self.options(run)
            self.work(work or partial(measure, project, run.name, self.metric_name, options), self._counted)

    def _counted(self, result: Counted) -> None:
        self.result = result
        self._show_and_list()

    def choose(self, figure: Figure) -> None:
        self._listed, self._is_listed = figure, False
        self._show_and_list()

    def _show_and_list(self) -> None:
        result, figure = self.result, self._listed
        if result is None:
            return

        def found(cases: Sequence[Case]) -> None:
            if result is self.result and figure is self._listed:
                was_listed, self._is_listed = self._is_listed, True
                if was_listed:
                    self.relisted.emit(cases)
                else:
                    self.listed.emit(list_title(figure.title), cases)

        self.show_result(result)
        self.work_aside("cases", lambda _: self.listed_cases(result, figure.selection), found)

    def matrix_of(self, result: Counted) -> Matrix:
        return result.matrix()

    def listed_cases(self, result: Counted, selection: Selection | None) -> Sequence[Case]:
        return result.select(selection) if selection else []

    def show_result(self, result: Counted) -> None:
        listed = self._listed.selection
        left_out = result.left_out_figures()
        self.left_out.show_figures(left_out, listed)
        none_left_out = "" if result.why_empty else "Nothing is left out."
        self.left_out_caption.setText("Left out:" if left_out else none_left_out)
        if result.why_empty:
            self._say(self.nothing, result.why_empty)
            return
        self._pages.setCurrentIndex(1)
        self.headline.show_figures(result.headline(), listed)
        matrix = totals_first(self.matrix_of(result))
        self.matrix.show_matrix(matrix, listed)
        self.legend.explain(matrix)
        warnings = list(result.warnings)
        if self.repeat > 1:
            warnings.append(_FIRST_REPEAT)
        self.warnings.show_warnings(warnings)

    def _say(self, title: str, text: str) -> None:
        self.hint.title.setText(title)
        self.hint.text.setText(text)
        self._pages.setCurrentIndex(0)

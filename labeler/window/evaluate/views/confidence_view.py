"""Confidence: what would pass at a threshold, by field, and the bins of the calibration."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QDoubleSpinBox

from evaluation.metrics.values.confidence import WRONG_PASSING, Confidences, Options
from evaluation.scoring.figures import Counted, Figure
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.figure_table import FigureTable
from labeler.window.evaluate.views.counts_view import CountsView
from labeler.window.kit.widgets import Text
from labeler.window.session.session import Session
from projects.system.progress import Monitor
from schema.runs import Run


class ConfidenceView(CountsView):
    metric_name = "confidence"
    nothing = "No confidences"
    failures = Figure("", selection=WRONG_PASSING, title="wrong values that would pass")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.matrix.setAccessibleName("What would pass, by field")
        self.bins = FigureTable("Values by confidence", "numbers")
        self.threshold = QDoubleSpinBox(decimals=3, minimum=0, maximum=1, singleStep=0.01, value=Options().threshold)
        self.threshold.setAccessibleName("Confidence at which a value passes")
        self.threshold.setKeyboardTracking(False)
        self.middle.addWidget(self.bins, 1)
        self.foot.addWidget(Text("Pass at", "muted"))
        self.foot.addWidget(self.threshold)
        self.bins.chosen.connect(self.choose)
        self.threshold.valueChanged.connect(lambda: self.count())

    def options(self, run: Run) -> dict[str, Any]:
        return {"threshold": self.threshold.value()}

    def count_scores(self, scores: Scores) -> Callable[[Monitor], Counted]:
        return partial(Confidences, scores, self.threshold.value())

    def show_result(self, result: Counted) -> None:
        super().show_result(result)
        if isinstance(result, Confidences):
            self.bins.show_matrix(result.bins())
            self.bins.mark(self._listed.selection)

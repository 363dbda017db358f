"""Confidence: what would pass at a threshold, by field, and the bins of the calibration."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QDoubleSpinBox, QVBoxLayout

from evaluation.metrics.values.confidence import WRONG_PASSING, Confidences, Options, with_short_threshold
from evaluation.scoring.figures import Counted, Figure, Matrix
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.views.counts_view import CountsView
from labeler.window.kit.choice import NameDropDown
from labeler.window.kit.layouts import row
from labeler.window.kit.widgets import Text
from labeler.window.session.session import Session
from projects.system.progress import Monitor
from schema.runs import Run

_REMARKS = (
    "Calibration error is how far the reader's confidence lies from the share that it has right. 0 is best.",
    "A reader's confidence can be trusted where its mean is close to the share that is correct.",
)


class ConfidenceView(CountsView):
    metric_name = "confidence"
    nothing = "This run gives no confidences"
    failures = Figure("", selection=WRONG_PASSING, title="wrong values that would pass")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.matrix.setAccessibleName("What would pass, by field")
        self.threshold = QDoubleSpinBox(decimals=3, minimum=0, maximum=1, singleStep=0.01, value=Options().threshold)
        self.threshold.setAccessibleName("Confidence at which a value passes")
        self.threshold.setKeyboardTracking(False)
        self.down = NameDropDown("What runs down the table")
        self.down.addItems(["By field", "By confidence"])
        self.remark = Text("", "muted", wrap=True, size="small")
        question = row(Text("If values pass without review from a confidence of"), self.threshold, None, self.down)
        outer = self.layout()
        assert isinstance(outer, QVBoxLayout)
        outer.insertWidget(0, question)
        outer.insertWidget(2, self.remark)
        self.threshold.valueChanged.connect(lambda: self.count())
        self.down.activated.connect(self._turn)

    def _turn(self) -> None:
        if self.result:
            self.show_result(self.result)

    def options(self, run: Run) -> dict[str, Any]:
        return {"threshold": self.threshold.value()}

    def count_scores(self, scores: Scores) -> Callable[[Monitor], Counted]:
        return partial(Confidences, scores, self.threshold.value())

    def matrix_of(self, result: Counted) -> Matrix:
        if self.down.currentIndex() and isinstance(result, Confidences):
            return result.bins()
        return result.matrix().map(with_short_threshold)

    def show_result(self, result: Counted) -> None:
        super().show_result(result)
        self.remark.setText("" if result.why_empty else _REMARKS[self.down.currentIndex()])

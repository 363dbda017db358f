"""Values boxed: grades by field. A case shows the reader's box beside the true one."""

from typing import Any

from PySide6.QtWidgets import QCheckBox

from evaluation.metrics.boxes.grading import GRADES
from evaluation.metrics.boxes.metric import BoxScores
from evaluation.scoring.cases import Selection
from evaluation.scoring.figures import Counted, Figure
from labeler.window.evaluate.views.counts_view import CountsView
from labeler.window.session.session import Session
from schema.runs import Run


class BoxesView(CountsView):
    metric_name = "boxes"
    nothing = "No boxes are graded"
    failures = Figure(
        "", selection=Selection(verdicts=tuple(each for each in GRADES if each != "own")), title="values not boxed"
    )

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.matrix.setAccessibleName("Grades of boxes by field")
        self._saw_images: set[str] = set()
        """The imported runs of which the person has said so."""
        self.page_images = QCheckBox("The reader saw only page images")
        self.page_images.clicked.connect(self._say_what_it_saw)
        self.foot.addWidget(self.page_images)
        self.page_images.hide()

    def options(self, run: Run) -> dict[str, Any]:
        self.page_images.setChecked(run.name in self._saw_images)
        return {"page_images": run.name in self._saw_images}

    def _say_what_it_saw(self) -> None:
        if self._run:
            self._saw_images ^= {self._run.name}
            self._is_listed = False
            self.count()

    def show_result(self, result: Counted) -> None:
        super().show_result(result)
        self.page_images.setVisible(isinstance(result, BoxScores) and result.input_unknown)
